// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/backends.h"
#include "device/cpu_fft.h"
#include "device/cpu_queue.h"
#include "device/faults.h"
#include "device/float_types.h"
#include "device/host_loops.h"
#include "device/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace gr::cuband
{
namespace
{

template <class Value>
class dot_products : public matrix_plan
{
public:
    dot_products(std::size_t rows, std::size_t columns) : d_rows(rows), d_columns(columns)
    {
    }

    void run(queue& on, const void* matrix, const void* from, void* to,
             std::size_t count) override
    {
        on.launch([=, this](void*) {
            for (std::size_t item = 0; item < count; ++item)
                for (std::size_t row = 0; row < d_rows; ++row)
                    static_cast<Value*>(to)[item * d_rows + row] =
                        dot(static_cast<const Value*>(from) + item * d_columns,
                            static_cast<const Value*>(matrix) + row * d_columns,
                            int(d_columns));
        });
    }

private:
    static Value dot(const Value* a, const Value* b, int count)
    {
        // A short sum takes the plain loop: the call into VOLK would take longer.
        return count > 8 ? host_dot(a, b, count) : host_dot<Value, Value>(a, b, count);
    }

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

    std::size_t free_memory() const override { return available_host_memory(); }

    void write(void* to, const void* from, std::size_t bytes) override
    {
        fault_point(operation::copy);
        std::memcpy(to, from, bytes);
    }

    std::shared_ptr<void> lock_pages(void* start, std::size_t /*bytes*/) override
    {
        if (!may_lock_pages())
            return nullptr;
        return { start, [](void*) {} };
    }

    std::unique_ptr<queue> make_queue() override { return make_cpu_queue(); }
    std::unique_ptr<queue> borrow_queue(void* /*stream*/) override
    {
        return make_cpu_queue();
    }
    std::unique_ptr<event> make_event() override { return make_cpu_event(); }

    std::unique_ptr<fft_plan> plan_fft(const fft_kind& kind,
                                       std::size_t /*max_count*/) override
    {
        fault_point(operation::plan);
        return plan_fftw(kind);
    }

    std::unique_ptr<matrix_plan> plan_matrix(std::size_t rows, std::size_t columns,
                                             sample_type type) override
    {
        fault_point(operation::plan);
        return with_float_type(type, [&](auto value) -> std::unique_ptr<matrix_plan> {
            return std::make_unique<dot_products<decltype(value)>>(rows, columns);
        });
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
