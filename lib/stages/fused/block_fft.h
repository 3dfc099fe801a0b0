// SPDX-License-Identifier: GPL-3.0-or-later
// cuFFTDx's transforms, and the launching of jobs around them. A job is a struct with a
// `work` type, an `fft` that gives its block's shape, `blocks(work)` and `run(work,
// shared)`.
#pragma once

#include "device/cuda_status.h"
#include "stages/fused/kernels.h"

#include <cufftdx.hpp>

namespace gr::cuband::fused
{

/// Only forward ones are built: the inverse is the same between two conjugations. The
/// architecture named here sets limits, not code.
template <int Size>
using forward_fft =
    decltype(cufftdx::Size<Size>() + cufftdx::Type<cufftdx::fft_type::c2c>() +
             cufftdx::Direction<cufftdx::fft_direction::forward>() +
             cufftdx::Precision<float>() + cufftdx::SM<800>());

template <class Fft, int Count, class... Shared>
__device__ __forceinline__ void execute(cf32 (&values)[Count], Shared... shared)
{
    typename Fft::value_type data[Fft::storage_size];
    CUBAND_UNROLL
    for (int i = 0; i < Count; ++i)
        data[i] = typename Fft::value_type(values[i].re, values[i].im);
    Fft().execute(data, shared...);
    CUBAND_UNROLL
    for (int i = 0; i < Count; ++i)
        values[i] = { data[i].x, data[i].y };
}

/// A thread's share of one of the transforms that its block does side by side.
template <int Size,
          int PerThread = (Size >= 256  ? 16
                           : Size >= 64 ? 8
                                        : 4),
          int PerBlock = most(256 * PerThread / Size, 1)>
struct block_fft {
    using library = decltype(forward_fft<Size>() + cufftdx::Block() +
                             cufftdx::ElementsPerThread<PerThread>() +
                             cufftdx::FFTsPerBlock<PerBlock>());
    static constexpr int per_thread = PerThread;
    static constexpr int per_block = PerBlock;
    static constexpr int stride = Size / PerThread;
    static constexpr int threads = stride * PerBlock;
    static constexpr int shared_bytes = library::shared_memory_size;

    /// Which of the launch's transforms this is.
    __device__ static int index() { return blockIdx.x * PerBlock + threadIdx.y; }

    /// `visit(place, value)`, with the place in time before run() and the bin after it.
    template <class Visit>
    __device__ __forceinline__ void each(const Visit& visit)
    {
        CUBAND_UNROLL
        for (int i = 0; i < PerThread; ++i)
            visit(int(threadIdx.x) + i * stride, values[i]);
    }

    /// Every thread of the block must call it.
    __device__ __forceinline__ void run(void* shared)
    {
        execute<library>(values, shared);
    }

    cf32 values[PerThread];
};

/// One value from each part of a long row, all in one thread.
template <int Parts, int Part>
struct column_fft {
    static constexpr int per_block = 1;
    static constexpr int stride = 128;
    static constexpr int threads = stride;
    static constexpr int shared_bytes = 0;
    static constexpr int row_blocks = Part / threads;

    __device__ static int row() { return blockIdx.x / row_blocks; }
    __device__ static int column()
    {
        return blockIdx.x % row_blocks * threads + threadIdx.x;
    }

    template <class Visit>
    __device__ __forceinline__ void each(const Visit& visit)
    {
        CUBAND_UNROLL
        for (int part = 0; part < Parts; ++part)
            visit(column() + part * Part, values[part]);
    }

    __device__ __forceinline__ void twiddle()
    {
        CUBAND_UNROLL
        for (int part = 1; part < Parts; ++part) {
            cf32 turn;
            sincospif(float(part * column()) * (-2.F / (Parts * Part)), &turn.im,
                      &turn.re);
            values[part] = values[part] * turn;
        }
    }

    __device__ __forceinline__ void run()
    {
        execute<decltype(forward_fft<Parts>() + cufftdx::Thread())>(values);
    }

    cf32 values[Parts];
};

/// A block that has its multiprocessor nearly to itself cannot hide its loads behind
/// other blocks' arithmetic. It fetches into the L2 cache for the block that will take
/// its place.
template <class Job>
struct successor {
    __device__ static int block()
    {
        unsigned multiprocessors = 0;
        asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
        return blockIdx.x + multiprocessors * Job::resident_blocks;
    }

    __device__ static void prefetch(const cf32* samples, int count)
    {
        constexpr int line = 128 / sizeof(cf32);
        const int thread = threadIdx.y * Job::fft::stride + threadIdx.x;
        for (int i = thread * line; i < count; i += Job::fft::threads * line)
            asm volatile("prefetch.global.L2 [%0];" : : "l"(samples + i));
    }
};

/// What most jobs have in common. \p Registers bounds a thread's, so that enough blocks
/// fit.
template <class Work, class Fft, int Registers = 80>
struct job {
    using work = Work;
    using fft = Fft;
    static constexpr int shared_bytes = Fft::shared_bytes;
    static constexpr int resident_blocks =
        clamped(65536 / Registers / Fft::threads, 1, 8);
};

template <class Job>
__global__ void __launch_bounds__(Job::fft::threads, Job::resident_blocks)
    run_job(CUBAND_ARGUMENT typename Job::work work)
{
    extern __shared__ __align__(16) unsigned char shared[];
    Job::run(work, shared);
}

template <class Job>
void launch(queue& on, const typename Job::work& work)
{
    const dim3 block(Job::fft::stride, Job::fft::per_block);
    if (const int blocks = Job::blocks(work); blocks != 0)
        on.launch([&](void* stream) {
            run_job<Job>
                <<<blocks, block, Job::shared_bytes, cudaStream_t(stream)>>>(work);
        });
}

/// Loads the job onto the current GPU. False if that has too little shared memory.
template <class Job>
bool prepare()
{
    int gpu = 0;
    int limit = 0;
    check(cudaGetDevice(&gpu), "loading the kernels");
    check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu),
          "loading the kernels");
    cudaFuncAttributes facts{};
    check(cudaFuncGetAttributes(&facts, run_job<Job>), "loading the kernels");
    if (Job::shared_bytes + int(facts.sharedSizeBytes) > limit)
        return false;
    check(cudaFuncSetAttribute(run_job<Job>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               Job::shared_bytes),
          "loading the kernels");
    return true;
}

/// The job for \p size, among every \p Step-th size from \p Size to \p Last.
template <template <int> class Job, int Size, int Last, int Step = 2>
kernel<typename Job<Size>::work> find(const device& on, std::size_t size)
{
    if (size == Size)
        return on.is_gpu() && prepare<Job<Size>>() ? launch<Job<Size>> : nullptr;
    if constexpr (Size < Last)
        return find<Job, Size * Step, Last, Step>(on, size);
    else
        return nullptr;
}

} // namespace gr::cuband::fused
