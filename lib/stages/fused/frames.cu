// SPDX-License-Identifier: GPL-3.0-or-later
// Window and FFT, and for a spectrum the sum of a group's powers.
#include "stages/fused/block_fft.h"

namespace gr::cuband::fused
{
namespace
{

template <class Fft>
__device__ __forceinline__ void load(Fft& fft, const frame_source<float>& source,
                                     int frame, int channel)
{
    const cf32* start = source.start_of(frame, channel);
    if (source.width == 1 && source.rotation == 0)
        fft.each([&](int n, cf32& value) { value = start[n] * source.window[n]; });
    else
        fft.each([&](int n, cf32& value) { value = source.at(start, n); });
}

template <int Size>
struct transform_job : job<transform_work, block_fft<Size>, 64> {
    using fft = block_fft<Size>;

    static int blocks(const transform_work& work)
    {
        return divide_up(work.rows, fft::per_block);
    }

    __device__ static void run(const transform_work& work, void* shared)
    {
        const int row = least(fft::index(), work.rows - 1);
        const float sign = work.inverse ? -1.F : 1.F;
        fft mine;
        load(mine, work.source, row / work.source.width, row % work.source.width);
        mine.each([&](int /*n*/, cf32& value) { value.im *= sign; });
        mine.run(shared);
        cf32* to = work.to + std::size_t(row) * Size;
        if (row == fft::index())
            mine.each(
                [&](int bin, cf32 value) { to[bin] = { value.re, value.im * sign }; });
    }
};

template <int Size>
struct spectrum_job : job<group_work<float>, block_fft<Size>, 128> {
    using fft = block_fft<Size>;

    CUBAND_SHARED static int count(const group_work<float>& work)
    {
        return work.layout.groups() * work.source.width;
    }

    static int blocks(const group_work<float>& work)
    {
        return divide_up(count(work), fft::per_block);
    }

    __device__ static void run(const group_work<float>& work, void* shared)
    {
        const int index = least(fft::index(), count(work) - 1);
        const auto frames = work.layout.frames_of(index / work.source.width);
        // Side by side, short groups must keep step with long ones.
        const int steps =
            fft::per_block == 1
                ? frames.end - frames.first
                : int(least<std::int64_t>(work.layout.average, row_layout::group_frames));
        float totals[fft::per_thread] = {};
        for (int frame = frames.first; frame < frames.first + steps; ++frame) {
            fft mine;
            load(mine, work.source, least(frame, frames.end - 1),
                 index % work.source.width);
            mine.run(shared);
            if (frame >= frames.end)
                continue;
            CUBAND_UNROLL
            for (int i = 0; i < fft::per_thread; ++i)
                totals[i] = work.layout.combine(totals[i], power(mine.values[i]));
        }
        if (index != fft::index())
            return;
        CUBAND_UNROLL
        for (int i = 0; i < fft::per_thread; ++i)
            work.groups[std::size_t(index) * Size + threadIdx.x + i * fft::stride] =
                totals[i];
    }
};

} // namespace

kernel<transform_work> find_transform(const device& on, std::size_t size)
{
    return find<transform_job, 16, 16384>(on, size);
}

kernel<group_work<float>> find_spectrum(const device& on, std::size_t size)
{
    return find<spectrum_job, 32, 8192>(on, size);
}

} // namespace gr::cuband::fused
