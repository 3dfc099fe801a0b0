// SPDX-License-Identifier: GPL-3.0-or-later
// Overlap-save. A row that fits a block is transformed, multiplied and transformed back
// in its registers. A longer one is split by one step of Cooley and Tukey into parts that
// fit, which takes three passes over memory.
#include "stages/fused/block_fft.h"

namespace gr::cuband::fused
{
namespace
{

using filter_work = segment_work<float>;

template <class Values>
__device__ __forceinline__ void load(Values& mine, const filter_work& work, int row)
{
    if (const cf32* from = work.source.plain(row))
        mine.each([&](int n, cf32& value) { value = from[n]; });
    else
        mine.each([&](int n, cf32& value) { value = work.source.at(row, n); });
}

/// \p mine holds the conjugates of the outputs.
template <class Values>
__device__ __forceinline__ void store(Values& mine, const filter_work& work, int row)
{
    const int overlap = work.sink.layout.overlap;
    const int step = work.sink.layout.decimation;
    if (cf32* to = work.sink.plain(row))
        mine.each([&](int n, cf32 value) {
            if (n >= overlap)
                to[n - overlap] = conjugate(value);
        });
    else
        mine.each([&](int n, cf32 value) {
            const int index =
                step == 1 ? n - overlap : int(unsigned(n - overlap) / unsigned(step));
            if (n >= overlap && index * step == n - overlap)
                work.sink.put(row, index, conjugate(value));
        });
}

template <class Fft>
__device__ __forceinline__ void convolve(Fft& mine, const cf32* response, void* shared)
{
    mine.run(shared);
    mine.each([&](int bin, cf32& value) { value = conjugate(value * response[bin]); });
    mine.run(shared);
}

template <int Size>
using row_fft = block_fft<Size, 16, 1>;

template <int Size>
struct row_job : job<filter_work, row_fft<Size>> {
    static int blocks(const filter_work& work) { return work.rows; }

    __device__ static void run(const filter_work& work, void* shared)
    {
        row_fft<Size> mine;
        load(mine, work, blockIdx.x);
        convolve(mine, work.response, shared);
        store(mine, work, blockIdx.x);
    }
};

/// The aliases of a bin are just those that its thread holds.
template <int Size>
struct folding_job : job<filter_work, row_fft<Size>, 64> {
    static_assert(row_fft<Size>::per_thread == filter_fold);

    static int blocks(const filter_work& work) { return work.rows; }

    __device__ static void run(const filter_work& work, void* shared)
    {
        row_fft<Size> mine;
        load(mine, work, blockIdx.x);
        mine.run(shared);
        cf32 total{};
        mine.each([&](int bin, cf32 value) { total += value * work.response[bin]; });
        work.scratch[std::size_t(blockIdx.x) * (Size / filter_fold) + threadIdx.x] =
            total;
    }
};

template <int Parts, bool Splits>
struct column_job : job<filter_work, column_fft<Parts, filter_part>, 128> {
    using fft = column_fft<Parts, filter_part>;

    static int blocks(const filter_work& work) { return work.rows * fft::row_blocks; }

    __device__ static void run(const filter_work& work, void* /*shared*/)
    {
        cf32* parts = work.scratch + std::size_t(fft::row()) * Parts * filter_part;
        fft mine;
        if constexpr (Splits) {
            load(mine, work, fft::row());
            mine.run();
            mine.twiddle();
            mine.each([&](int n, cf32 value) { parts[n] = value; });
        } else {
            mine.each([&](int n, cf32& value) { value = parts[n]; });
            mine.twiddle();
            mine.run();
            store(mine, work, fft::row());
        }
    }
};

struct part_job : job<filter_work, row_fft<filter_part>> {
    CUBAND_SHARED static int parts(const filter_work& work)
    {
        return work.source.layout.size / filter_part;
    }
    static int blocks(const filter_work& work) { return work.rows * parts(work); }

    __device__ static void run(const filter_work& work, void* shared)
    {
        cf32* part = work.scratch + std::size_t(blockIdx.x) * filter_part;
        fft mine;
        mine.each([&](int n, cf32& value) { value = part[n]; });
        convolve(mine, work.response + blockIdx.x % parts(work) * filter_part, shared);
        mine.each([&](int n, cf32 value) { part[n] = value; });
    }
};

template <int Parts>
void launch_in_parts(queue& on, const filter_work& work)
{
    launch<column_job<Parts, true>>(on, work);
    launch<part_job>(on, work);
    launch<column_job<Parts, false>>(on, work);
}

template <int Parts = 4>
kernel<filter_work> find_in_parts(std::size_t size)
{
    if (size == Parts * filter_part && prepare<column_job<Parts, true>>() &&
        prepare<part_job>() && prepare<column_job<Parts, false>>())
        return launch_in_parts<Parts>;
    if constexpr (Parts < 32)
        return find_in_parts<2 * Parts>(size);
    else
        return nullptr;
}

} // namespace

kernel<filter_work> find_filter(const device& on, std::size_t size, bool folds)
{
    if (folds)
        return find<folding_job, 1024, filter_part, 4>(on, size);
    if (size <= filter_part)
        return find<row_job, 1024, filter_part, 4>(on, size);
    return on.is_gpu() ? find_in_parts(size) : nullptr;
}

} // namespace gr::cuband::fused
