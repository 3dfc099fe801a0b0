// SPDX-License-Identifier: GPL-3.0-or-later
// From samples to the search's cells.
#include "stages/fused/block_fft.h"

namespace gr::cuband::fused
{
namespace
{

using namespace search;

/// A block transforms whole frames.
template <int Size>
struct cell_job : job<cell_work, block_fft<Size>, 64> {
    using fft = block_fft<Size>;
    static constexpr bool measures_dc = Size == dc_frame;

    static int blocks(const cell_work& work)
    {
        return divide_up(work.to.padded_frames(work.scale), fft::per_block);
    }

    __device__ static void run(const cell_work& work, void* shared)
    {
        // Digital silence is any constant.
        __shared__ int varies[fft::per_block];
        __shared__ cf32 warp_sums[fft::per_block][2];
        const int frame = fft::index();
        const int frames = work.to.samples / Size;
        if (threadIdx.x == 0)
            varies[threadIdx.y] = 0;
        __syncthreads();

        fft mine{};
        if (frame < frames) {
            const cf32* samples = work.samples + std::size_t(frame) * Size;
            const cf32 first = samples[0];
            const cf32 dc =
                measures_dc ? cf32{} : work.to.chunk_at(frame * Size).dc_offset;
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
            if (const int next = successor<cell_job>::block(); next < frames)
                successor<cell_job>::prefetch(work.samples + std::size_t(next) * Size,
                                              Size);
        mine.run(shared);
        __syncthreads();

        // A block's last frames may lie past the padded ones, but in the same chunk.
        const float unit = varies[threadIdx.y] != 0 ? taper_unit(Size) : 0;
        cell* cells = work.to.frame(work.scale, frame);
        mine.each(
            [&](int bin, cf32 value) { cells[bin] = to_cell(power(value) * unit); });
        if (!measures_dc || frame >= frames)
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

// A longer frame is transformed in two steps, as a matrix: short transforms down its
// columns, then one along each row. Row r then holds the bins r, r + Rows, r + 2 Rows...

/// A thread tapers one column, transforms it, and leaves it in the scratch memory.
template <int Rows>
struct cell_column_job : job<cell_work, column_fft<Rows, cell_row>, 128> {
    using fft = column_fft<Rows, cell_row>;
    static constexpr int size = Rows * cell_row;

    static int blocks(const cell_work& work)
    {
        return work.to.frames(work.scale) * fft::row_blocks;
    }

    __device__ static void run(const cell_work& work, void* /*shared*/)
    {
        const std::size_t start = std::size_t(fft::row()) * size;
        const cf32 first = work.samples[start];
        const cf32 dc = work.to.chunk_at(int(start)).dc_offset;
        fft mine;
        bool differs = false;
        mine.each([&](int n, cf32& value) { value = work.samples[start + n]; });
        mine.each([&](int n, cf32& value) {
            differs |= value.re != first.re || value.im != first.im;
            value = (value - dc) * work.taper[n];
        });
        // Digital silence is any constant.
        const float unit = __syncthreads_or(differs) != 0 ? 1 : 0;
        mine.run();
        mine.twiddle();
        mine.each([&](int n, cf32 value) { work.spectra[start + n] = value * unit; });
    }
};

/// A block transforms one row into cells.
struct cell_row_job : job<cell_work, block_fft<cell_row>, 64> {
    static int blocks(const cell_work& work)
    {
        return work.to.frames(work.scale) * (work.to.sizes.size(work.scale) / cell_row);
    }

    __device__ static void run(const cell_work& work, void* shared)
    {
        const int start = fft::index() * cell_row;
        fft mine;
        mine.each([&](int n, cf32& value) { value = work.spectra[start + n]; });
        mine.run(shared);
        cell* cells = work.to.cells_at(work.scale, start);
        const float unit = taper_unit(work.to.sizes.size(work.scale));
        mine.each([&](int n, cf32 value) { cells[n] = to_cell(power(value) * unit); });
    }
};

template <int Rows>
void launch_in_rows(queue& on, const cell_work& work)
{
    launch<cell_column_job<Rows>>(on, work);
    launch<cell_row_job>(on, work);
}

template <int Rows>
kernel<cell_work> find_in_rows(std::size_t size)
{
    if (size == Rows * cell_row)
        return prepare<cell_column_job<Rows>>() && prepare<cell_row_job>()
                   ? launch_in_rows<Rows>
                   : nullptr;
    if constexpr (Rows < 32)
        return find_in_rows<2 * Rows>(size);
    else
        return nullptr;
}

} // namespace

kernel<cell_work> find_cells(const device& on, std::size_t size)
{
    if (size > longest_burst_frame)
        return on.is_gpu() ? find_in_rows<2 * longest_burst_frame / cell_row>(size)
                           : nullptr;
    return find<cell_job, 64, longest_burst_frame, 16>(on, size);
}

} // namespace gr::cuband::fused
