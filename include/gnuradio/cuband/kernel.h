// SPDX-License-Identifier: GPL-3.0-or-later
/*!
 * \file
 * Kernels written once for both devices. A kernel is a struct with a CUBAND_SHARED call
 * operator. Compile the file that launches it with nvcc to run it on a GPU.
 */
#pragma once

#include <gnuradio/cuband/device.h>

#include <climits>
#include <cstdint>
#include <memory>

/// Unrolls a loop of constant length, so that the arrays it indexes stay in registers.
#ifdef __CUDA_ARCH__
#define CUBAND_UNROLL _Pragma("unroll")
/// Lets the loads of several turns of any loop overlap.
#define CUBAND_OVERLAP _Pragma("unroll 8")
#else
#define CUBAND_UNROLL
#define CUBAND_OVERLAP
#endif

namespace gr::cuband
{

template <class T>
CUBAND_SHARED constexpr T least(T a, T b)
{
    return b < a ? b : a;
}

template <class T>
CUBAND_SHARED constexpr T most(T a, T b)
{
    return a < b ? b : a;
}

template <class T>
CUBAND_SHARED constexpr T clamped(T value, T low, T high)
{
    return least(most(value, low), high);
}

/// For a non-negative \p value.
template <class T>
CUBAND_SHARED constexpr T divide_up(T value, T divisor)
{
    return (value + divisor - 1) / divisor;
}

/// Adds one to a counter that other threads add to as well, and returns its old value.
CUBAND_SHARED inline int take_ticket(int& counter)
{
#ifdef __CUDA_ARCH__
    return atomicAdd(&counter, 1);
#else
    return counter++;
#endif
}

/*!
 * \brief The threads that share one piece of work: \p Lanes on a GPU, one on the CPU.
 *
 * Loop with `for (i = team.lane(); i < n; i += team.lanes())`. Every lane must reach
 * every sync(), sum() and max(), and every lane gets their result.
 */
template <int Lanes>
struct team {
    static_assert(Lanes % 32 == 0 && Lanes <= 1024, "a team is made of whole warps");

#ifdef __CUDA_ARCH__
    __device__ int lane() const { return threadIdx.x % Lanes; }
    __device__ static constexpr int lanes() { return Lanes; }
    __device__ void sync() const
    {
        if constexpr (Lanes == 32)
            __syncwarp();
        else
            __syncthreads();
    }

    /// The \p value that one lane of a warp holds.
    template <class T>
    __device__ T of_lane(int lane, T value) const
    {
        static_assert(Lanes == 32);
        return __shfl_sync(~0U, value, lane);
    }

    template <class T, class Combine>
    __device__ T reduce(T value, Combine combine) const
    {
        for (int distance = 16; distance > 0; distance /= 2)
            value = combine(value, __shfl_xor_sync(~0U, value, distance));
        if constexpr (Lanes > 32) {
            __shared__ T of_warp[Lanes / 32];
            __syncthreads();
            if (threadIdx.x % 32 == 0)
                of_warp[threadIdx.x / 32] = value;
            __syncthreads();
            value = of_warp[0];
            for (int warp = 1; warp < Lanes / 32; ++warp)
                value = combine(value, of_warp[warp]);
        }
        return value;
    }
#else
    CUBAND_SHARED int lane() const { return 0; }
    CUBAND_SHARED static constexpr int lanes() { return 1; }
    CUBAND_SHARED void sync() const {}

    /// The \p value that one lane of a warp holds.
    template <class T>
    CUBAND_SHARED T of_lane(int /*lane*/, T value) const
    {
        return value;
    }

    template <class T, class Combine>
    CUBAND_SHARED T reduce(T value, Combine /*combine*/) const
    {
        return value;
    }
#endif

    template <class T>
    CUBAND_SHARED T sum(T value) const
    {
        return reduce(value, [](T a, T b) { return a + b; });
    }
    template <class Real>
    CUBAND_SHARED complex_of<Real> sum(complex_of<Real> value) const
    {
        return { sum(value.re), sum(value.im) };
    }

    template <class T>
    CUBAND_SHARED T max(T value) const
    {
        return reduce(value, [](T a, T b) { return most(a, b); });
    }
};

namespace detail
{

constexpr int block_threads = 256;

#ifdef __CUDACC__
// Without this a kernel that indexes an array member copies itself to local memory.
// CUDA 12 builds for Maxwell unless told otherwise, and that lacks it.
#if CUDART_VERSION >= 11070 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define CUBAND_ARGUMENT __grid_constant__ const
#else
#define CUBAND_ARGUMENT const
#endif

template <class Kernel>
__global__ void __launch_bounds__(block_threads)
    each_element(unsigned count, unsigned columns, CUBAND_ARGUMENT Kernel kernel)
{
    const unsigned index = blockIdx.x * block_threads + threadIdx.x;
    if (index < count)
        kernel(int(index / columns), int(index % columns));
}

template <class Kernel>
__global__ void __launch_bounds__(block_threads)
    each_warp(unsigned count, CUBAND_ARGUMENT Kernel kernel)
{
    const unsigned index = blockIdx.x * (block_threads / 32) + threadIdx.x / 32;
    if (index < count)
        kernel(team<32>{}, int(index));
}

// The teams that share a multiprocessor's registers, unless the kernel says. A large team
// has them to itself, and 0 leaves it to the compiler.
template <class Kernel, class = int>
constexpr int resident_teams = Kernel::lanes >= 512 ? 1 : 0;
template <class Kernel>
constexpr int resident_teams<Kernel, decltype(+Kernel::resident_teams)> =
    Kernel::resident_teams;

template <class Kernel>
__global__ void __launch_bounds__(Kernel::lanes, resident_teams<Kernel>)
    each_block(CUBAND_ARGUMENT Kernel kernel)
{
    __shared__ typename Kernel::scratch scratch;
    kernel(team<Kernel::lanes>{}, scratch, int(blockIdx.x));
}
#else
[[noreturn]] inline void refuse_gpu()
{
    throw device_error("this stage was compiled without nvcc and cannot run on a GPU");
}
#endif

template <class Loop>
struct cpu_loop {
#ifdef __x86_64__
    // Packages are built for baseline x86-64, so the wider copy is chosen at run time.
    __attribute__((target("avx2,fma"), flatten)) static void wide(Loop loop) { loop(); }
    static void run(const Loop& loop)
    {
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
            wide(loop);
        else
            loop();
    }
#else
    static void run(const Loop& loop) { loop(); }
#endif
};

template <class Loop>
void run_on_cpu(const Loop& loop)
{
    cpu_loop<Loop>::run(loop);
}

template <class Kernel>
auto did_whole_row(const Kernel& kernel, int row, int /*preferred*/)
    -> decltype(kernel.whole_row(row))
{
    return kernel.whole_row(row);
}

template <class Kernel>
bool did_whole_row(const Kernel& /*kernel*/, int /*row*/, long /*otherwise*/)
{
    return false;
}

template <class Kernel>
void each_on_cpu(int rows, int columns, const Kernel& kernel)
{
    run_on_cpu([=] {
        for (int row = 0; row < rows; ++row)
            if (!did_whole_row(kernel, row, 0))
                for (int column = 0; column < columns; ++column)
                    kernel(row, column);
    });
}

inline int checked_count(std::size_t count)
{
    if (count > INT_MAX)
        throw device_error("a kernel was given " + std::to_string(count) +
                           " elements; the limit is 2^31 - 1");
    return static_cast<int>(count);
}

} // namespace detail

/// Calls `kernel(row, column)` for every element, in no set order. Make the column the
/// index that walks through memory. The CPU first offers each row to the kernel's
/// `bool whole_row(row)`, if it has one: the place for memcpy and VOLK.
template <class Kernel>
void for_each(queue& on, std::size_t rows, std::size_t columns, const Kernel& kernel)
{
    const int count = detail::checked_count(rows * columns);
    if (count == 0)
        return;
    on.launch([count, width = static_cast<int>(columns), kernel](void* stream) {
        if (stream == nullptr) {
            detail::each_on_cpu(count / width, width, kernel);
            return;
        }
#ifdef __CUDACC__
        constexpr unsigned threads = detail::block_threads;
        detail::each_element<<<divide_up<unsigned>(count, threads), threads, 0,
                               cudaStream_t(stream)>>>(count, width, kernel);
#else
        detail::refuse_gpu();
#endif
    });
}

/// Calls `kernel(team<32>, index)` for every index below \p count.
template <class Kernel>
void for_each_warp(queue& on, std::size_t count, const Kernel& kernel)
{
    if (count == 0)
        return;
    on.launch([teams = detail::checked_count(count), kernel](void* stream) {
        if (stream == nullptr) {
            detail::run_on_cpu([=] {
                for (int index = 0; index < teams; ++index)
                    kernel(team<32>{}, index);
            });
            return;
        }
#ifdef __CUDACC__
        constexpr unsigned threads = detail::block_threads;
        detail::each_warp<<<divide_up<unsigned>(teams, threads / 32), threads, 0,
                            cudaStream_t(stream)>>>(teams, kernel);
#else
        detail::refuse_gpu();
#endif
    });
}

/// Calls `kernel(team<Kernel::lanes>, scratch, index)` for every index below \p count.
/// The team shares `Kernel::scratch`, a plain struct of at most 40 KiB that starts unset.
template <class Kernel>
void for_each_team(queue& on, std::size_t count, const Kernel& kernel)
{
    if (count == 0)
        return;
    on.launch([teams = detail::checked_count(count), kernel](void* stream) {
        if (stream == nullptr) {
            detail::run_on_cpu([=] {
                typename Kernel::scratch scratch;
                for (int index = 0; index < teams; ++index)
                    kernel(team<Kernel::lanes>{}, scratch, index);
            });
            return;
        }
#ifdef __CUDACC__
        detail::each_block<<<teams, Kernel::lanes, 0, cudaStream_t(stream)>>>(kernel);
#else
        detail::refuse_gpu();
#endif
    });
}

} // namespace gr::cuband
