// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/backends.h"
#include "device/cpu_queue.h"
#include "device/faults.h"
#include "device/host_loops.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace gr::cuband
{
namespace
{

fftwf_complex* as_fftw(const cf32* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<cf32*>(samples));
}

std::shared_ptr<void> aligned_memory(std::size_t bytes)
{
    void* memory = nullptr;
    if (posix_memalign(&memory, 64, bytes) != 0)
        throw out_of_memory("the host has no " + std::to_string(bytes) + " bytes free");
    return { memory, std::free };
}

class fftw_transforms : public fft_plan
{
public:
    fftw_transforms(std::size_t size, fft_direction direction)
        : d_size(size),
          d_aligned(plan(size, direction, best_effort(size, direction))),
          d_unaligned(plan(size, direction, FFTW_ESTIMATE | FFTW_UNALIGNED))
    {
    }

    void run(queue& on, const cf32* from, cf32* to, std::size_t count) override
    {
        on.launch([=](void*) {
            for (std::size_t at = 0; at < count * d_size; at += d_size) {
                fftwf_complex* in = as_fftw(from + at);
                fftwf_complex* out = as_fftw(to + at);
                const bool aligned =
                    fftwf_alignment_of(*in) + fftwf_alignment_of(*out) == 0;
                fftwf_execute_dft((aligned ? d_aligned : d_unaligned).get(), in, out);
            }
        });
    }

private:
    // Measured plans are faster by half, but take seconds to make. GNU Radio's own FFT
    // keeps them on disk, and so teaches them to FFTW at no cost from the second time on.
    static unsigned best_effort(std::size_t size, fft_direction direction)
    {
        if ((size & (size - 1)) != 0 || size > (1 << 16))
            return FFTW_ESTIMATE;
        if (direction == fft_direction::forward)
            ::gr::fft::fft_complex_fwd{ static_cast<int>(size) };
        else
            ::gr::fft::fft_complex_rev{ static_cast<int>(size) };
        return FFTW_MEASURE;
    }

    // FFTW's planner is not thread-safe, and the stock blocks use it too.
    static std::shared_ptr<fftwf_plan_s> plan(std::size_t size, fft_direction direction,
                                              unsigned flags)
    {
        const auto from = aligned_memory(size * sizeof(cf32));
        const auto to = aligned_memory(size * sizeof(cf32));
        const std::lock_guard lock(::gr::fft::planner::mutex());
        fftwf_plan made = fftwf_plan_dft_1d(
            static_cast<int>(size), static_cast<fftwf_complex*>(from.get()),
            static_cast<fftwf_complex*>(to.get()),
            direction == fft_direction::forward ? FFTW_FORWARD : FFTW_BACKWARD, flags);
        if (made == nullptr)
            throw device_error("FFTW cannot plan " + std::to_string(size) + " points");
        return { made, [](fftwf_plan unused) {
                    const std::lock_guard held(::gr::fft::planner::mutex());
                    fftwf_destroy_plan(unused);
                } };
    }

    std::size_t d_size;
    std::shared_ptr<fftwf_plan_s> d_aligned;
    std::shared_ptr<fftwf_plan_s> d_unaligned;
};

class volk_products : public matrix_plan
{
public:
    volk_products(std::size_t rows, std::size_t columns)
        : d_rows(rows), d_columns(columns)
    {
    }

    void run(queue& on, const cf32* matrix, const cf32* from, cf32* to,
             std::size_t count) override
    {
        on.launch([=](void*) {
            for (std::size_t item = 0; item < count; ++item)
                for (std::size_t row = 0; row < d_rows; ++row)
                    to[item * d_rows + row] =
                        host_dot(from + item * d_columns, matrix + row * d_columns,
                                 int(d_columns));
        });
    }

private:
    std::size_t d_rows;
    std::size_t d_columns;
};

class cpu_device : public device
{
public:
    device_info info() const override
    {
        return { "cpu", "CPU (FFTW and VOLK)",
                 static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) *
                                          sysconf(_SC_PAGESIZE)) };
    }

    bool is_gpu() const override { return false; }
    std::size_t lanes() const override
    {
        return std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    }
    void activate() const override {}

    void write(void* to, const void* from, std::size_t bytes) override
    {
        std::memcpy(to, from, bytes);
    }

    std::shared_ptr<void> lock_pages(void* start, std::size_t /*bytes*/) override
    {
        if (!may_lock_pages())
            return nullptr;
        return { start, [](void*) {} };
    }

    std::unique_ptr<queue> make_queue() override { return make_cpu_queue(); }
    std::unique_ptr<event> make_event() override { return make_cpu_event(); }

    std::unique_ptr<fft_plan> plan_fft(std::size_t size, std::size_t /*max_count*/,
                                       fft_direction direction) override
    {
        fault_point(operation::plan);
        return std::make_unique<fftw_transforms>(size, direction);
    }

    std::unique_ptr<matrix_plan> plan_matrix(std::size_t rows,
                                             std::size_t columns) override
    {
        fault_point(operation::plan);
        return std::make_unique<volk_products>(rows, columns);
    }

protected:
    std::shared_ptr<void> allocate_bytes(std::size_t bytes) override
    {
        auto memory = aligned_memory(bytes);
        std::memset(memory.get(), 0, bytes);
        return memory;
    }

    std::shared_ptr<void> allocate_pinned_bytes(std::size_t bytes) override
    {
        fault_point(operation::allocate);
        return aligned_memory(bytes);
    }
};

} // namespace

std::unique_ptr<device> open_cpu() { return std::make_unique<cpu_device>(); }

} // namespace gr::cuband
