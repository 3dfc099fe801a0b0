// SPDX-License-Identifier: GPL-3.0-or-later
// From samples to the search's cells.
#include "stages/fused/block_fft.h"

namespace gr::cuband::fused
{
namespace
{

using namespace search;

template <int Size>
struct cell_job : job<cell_work, block_fft<Size>, 64> {
    using fft = block_fft<Size>;
    static constexpr int chunk_frames = chunk_samples / Size;
    static constexpr int scale = scale_for_duration(Size);
    static constexpr bool measures_dc = scale == dc_scale;

    static int blocks(const cell_work& work)
    {
        return work.count * chunk_frames / fft::per_block;
    }

    __device__ static void run(const cell_work& work, void* shared)
    {
        // Digital silence is any constant.
        __shared__ int varies[fft::per_block];
        __shared__ cf32 warp_sums[fft::per_block][2];
        const int frame = fft::index();
        chunk& here = work.chunks[frame / chunk_frames];
        if (threadIdx.x == 0)
            varies[threadIdx.y] = 0;
        __syncthreads();

        fft mine{};
        if (frame < work.frames) {
            const cf32* samples = work.samples + std::size_t(frame) * Size;
            const cf32 first = samples[0];
            const cf32 dc = measures_dc ? cf32{} : here.dc_offset;
            bool differs = false;
            cf32 sum{};
            mine.each([&](int n, cf32& value) { value = samples[n]; });
            mine.each([&](int n, cf32& value) {
                differs |= value.re != first.re || value.im != first.im;
                sum += value;
                value = (value - dc) * work.taper[n];
            });
            if (differs)
                atomicOr(&varies[threadIdx.y], 1);
            if constexpr (measures_dc) {
                static_assert(fft::stride == 2 * 32);
                sum = team<32>{}.sum(sum);
                if (threadIdx.x % 32 == 0)
                    warp_sums[threadIdx.y][threadIdx.x / 32] = sum;
            }
        }
        if constexpr (cell_job::resident_blocks == 1)
            if (const int next = successor<cell_job>::block(); next < work.frames)
                successor<cell_job>::prefetch(work.samples + std::size_t(next) * Size,
                                              Size);
        mine.run(shared);
        __syncthreads();

        const float unit = varies[threadIdx.y] != 0 ? taper_unit(Size) : 0;
        mine.each([&](int bin, cf32 value) {
            here.cells[scale][place_of(scale, frame % chunk_frames, bin)] =
                to_cell(power(value) * unit);
        });
        if (!measures_dc || frame >= work.frames)
            return;
        near_dc& kept = work.kept[frame];
        if (threadIdx.x == 0) {
            kept.sum = warp_sums[threadIdx.y][0] + warp_sums[threadIdx.y][1];
            kept.varying = { float(varies[threadIdx.y]), 0 };
        }
        mine.each([&](int bin, cf32 value) {
            if (abs(bin - Size / 2) <= near_dc::reach)
                kept.tapered[bin - Size / 2 + near_dc::reach] = value;
        });
    }
};

} // namespace

kernel<cell_work> find_cells(const device& on, std::size_t size)
{
    return find<cell_job, size_of(0), size_of(finest), size_of(1) / size_of(0)>(on, size);
}

} // namespace gr::cuband::fused
