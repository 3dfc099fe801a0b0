// SPDX-License-Identifier: GPL-3.0-or-later
// A block sums the branches of some outputs into shared memory, and transforms them
// there.
#include "stages/fused/block_fft.h"

namespace gr::cuband::fused
{
namespace
{

/// \p Count outputs make a group.
template <int Channels, int Count, int PerThread, int PerBlock, int Registers>
struct tile_job
    : job<channel_work<float>, block_fft<Channels, PerThread, PerBlock>, Registers> {
    using fft = block_fft<Channels, PerThread, PerBlock>;
    static constexpr int groups = PerBlock / Count;
    /// Short transforms share a warp; the padding keeps them on different banks.
    static constexpr int pitch = Channels + (fft::stride < 16 ? fft::stride : 0);
    static constexpr int shared_bytes =
        most<int>(fft::shared_bytes, PerBlock * pitch * sizeof(cf32));

    static int blocks(const channel_work<float>& work)
    {
        return divide_up(work.sums.groups<Count>(), groups);
    }

    /// The output that a row of the tile stands for. It may lie past the batch.
    __device__ static int output_of(const channel_work<float>& work, int row)
    {
        return work.sums.first_of<Count>(blockIdx.x * groups + row / Count) +
               row % Count * work.sums.spacing;
    }

    __device__ static void run(const channel_work<float>& work, void* shared)
    {
        auto* tile = static_cast<cf32*>(shared);
        const int thread = threadIdx.y * fft::stride + threadIdx.x;
#pragma unroll 1
        for (int branch = thread; branch < groups * Channels; branch += fft::threads) {
            const int row = branch / Channels * Count;
            work.sums.sum_group<Count>(output_of(work, row), branch % Channels, Channels,
                                       [&](int i, int place, cf32 total) {
                                           tile[(row + i) * pitch + place] = total;
                                       });
        }
        if constexpr (Channels >= 512)
            prefetch(work.sums);
        __syncthreads();
        fft mine;
        cf32* row = tile + threadIdx.y * pitch;
        mine.each([&](int n, cf32& value) { value = row[n]; });
        __syncthreads();
        mine.run(shared);

        const int output = output_of(work, threadIdx.y);
        if (work.chosen == nullptr && fft::stride >= 4) {
            if (output < work.sums.outputs)
                mine.each([&](int bin, cf32 value) {
                    work.to[std::size_t(output) * Channels + bin] = value;
                });
            return;
        }
        __syncthreads();
        mine.each([&](int bin, cf32 value) { row[bin] = value; });
        __syncthreads();
        if (work.chosen == nullptr)
            copy_out(work, tile, thread, Channels, [](int port) { return port; });
        else
            copy_out(work, tile, thread, work.width,
                     [&](int port) { return work.chosen[port]; });
    }

    /// The rows that are new to the successor's group.
    __device__ static void prefetch(const branch_sums<float>& sums)
    {
        const int first = sums.first_of<Count>(successor<tile_job>::block());
        if (sums.slides && first + Count * sums.spacing < sums.outputs)
            successor<tile_job>::prefetch(sums.oldest + std::size_t(first) * sums.hop +
                                              (sums.rows - 1) * Channels,
                                          Count * Channels);
    }

    template <class Choose>
    __device__ __forceinline__ static void copy_out(const channel_work<float>& work,
                                                    const cf32* tile, int thread,
                                                    int width, const Choose& channel_of)
    {
        for (int i = thread; i < PerBlock * width; i += fft::threads)
            if (const int output = output_of(work, i / width); output < work.sums.outputs)
                work.to[std::size_t(output) * width + i % width] =
                    tile[i / width * pitch + channel_of(i % width)];
    }
};

/// The fastest shapes on an H100. The shortest transforms each take a single thread.
template <int Channels>
using channelizer_job = std::conditional_t<
    (Channels <= 16), tile_job<Channels, 16, Channels, 128, 128>,
    tile_job<Channels, 8, (Channels >= 1024 ? 16 : 8), most(2048 / Channels, 8), 64>>;

} // namespace

kernel<channel_work<float>> find_channelizer(const device& on, std::size_t channels)
{
    return find<channelizer_job, 8, 2048>(on, channels);
}

} // namespace gr::cuband::fused
