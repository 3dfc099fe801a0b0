// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/backends.h"
#include "device/cuda_plans.h"
#include "device/cuda_status.h"
#include "device/faults.h"
#include "device/host_memory.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

namespace gr::cuband
{
namespace
{

class cuda_event : public event
{
public:
    cuda_event()
    {
        check(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming),
              "creating an event");
    }
    ~cuda_event() override { report(cudaEventDestroy(handle), "freeing an event"); }

    bool done() override
    {
        const cudaError_t status = cudaEventQuery(handle);
        if (status != cudaErrorNotReady)
            check(status, "processing a batch");
        return status == cudaSuccess;
    }

    // Spins at first: a sleeping thread wakes later than a typical transfer ends.
    void wait_briefly() override
    {
        using namespace std::chrono_literals;
        const auto start = clock::now();
        awaited_since = awaited_since.value_or(start);
        if (start - *awaited_since > 500us)
            return std::this_thread::sleep_for(10us);
        while (!done() && clock::now() < start + 5us)
            std::this_thread::yield();
    }

    using clock = std::chrono::steady_clock;
    cudaEvent_t handle = nullptr;
    std::optional<clock::time_point> awaited_since; // as last recorded
};

class cuda_queue : public queue
{
public:
    /// A lower \p priority goes first, and the usual one is 0.
    explicit cuda_queue(int priority) : d_owns_stream(true)
    {
        check(cudaStreamCreateWithPriority(&d_stream, cudaStreamNonBlocking, priority),
              "creating a stream");
    }
    // Kernels take a null stream for the CPU's, so the default one goes by its other
    // name.
    explicit cuda_queue(cudaStream_t borrowed)
        : d_stream(borrowed == nullptr ? cudaStreamLegacy : borrowed)
    {
    }
    ~cuda_queue() override
    {
        if (!d_owns_stream)
            return;
        report(cudaStreamSynchronize(d_stream), "ending a stream");
        report(cudaStreamDestroy(d_stream), "freeing a stream");
    }

    void copy(void* to, const void* from, std::size_t bytes) override
    {
        fault_point(operation::copy);
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, d_stream), "copying");
    }

    void zero(void* to, std::size_t bytes) override
    {
        check(cudaMemsetAsync(to, 0, bytes, d_stream), "clearing memory");
    }

    void launch(std::function<void(void*)> work) override
    {
        fault_point(operation::launch);
        work(d_stream);
        check(cudaGetLastError(), "launching a kernel");
    }

    void record(event& point) override
    {
        auto& recorded = static_cast<cuda_event&>(point);
        recorded.awaited_since.reset();
        check(cudaEventRecord(recorded.handle, d_stream), "recording an event");
    }

    void wait_for(event& point) override
    {
        check(cudaStreamWaitEvent(d_stream, static_cast<cuda_event&>(point).handle, 0),
              "ordering streams");
    }

    void finish() override
    {
        check(cudaStreamSynchronize(d_stream), "processing a batch");
    }

private:
    cudaStream_t d_stream = nullptr;
    bool d_owns_stream = false;
};

/// CUDA registers a range only once, yet a ring has a writer and any number of readers.
class page_registry
{
public:
    bool add(void* start, std::size_t bytes)
    {
        const std::lock_guard lock(d_mutex);
        if (!d_users.contains(start) && !register_range(start, bytes))
            return false;
        ++d_users[start];
        return true;
    }

    void remove(void* start)
    {
        const std::lock_guard lock(d_mutex);
        if (--d_users[start] == 0) {
            d_users.erase(start);
            report(cudaHostUnregister(start), "unlocking a buffer");
        }
    }

private:
    static bool register_range(void* start, std::size_t bytes)
    {
        if (cudaHostRegister(start, bytes,
                             cudaHostRegisterPortable | cudaHostRegisterMapped) ==
            cudaSuccess)
            return true;
        static_cast<void>(cudaGetLastError());
        return false;
    }

    std::mutex d_mutex;
    std::map<void*, int> d_users;
};

class cuda_device : public device
{
public:
    cuda_device(int index, device_info info) : d_index(index), d_info(std::move(info))
    {
        cuda_device::activate();
        check_kernel_image();
    }

    device_info info() const override { return d_info; }
    bool is_gpu() const override { return true; }
    void activate() const override { check(cudaSetDevice(d_index), "opening the GPU"); }

    std::size_t free_memory() const override
    {
        std::size_t free = 0;
        std::size_t total = 0;
        activate();
        check(cudaMemGetInfo(&free, &total), "asking for free memory");
        int integrated = 0;
        check(cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, d_index),
              "asking for free memory");
        // A Jetson's GPU has the host's memory, and CUDA counts the page cache as used.
        return integrated != 0 ? std::max(free, available_host_memory()) : free;
    }

    void write(void* to, const void* from, std::size_t bytes) override
    {
        fault_point(operation::copy);
        check(
            cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
            "uploading a table");
        check(cudaStreamSynchronize(cudaStreamPerThread), "uploading a table");
    }

    std::shared_ptr<void> lock_pages(void* start, std::size_t bytes) override
    {
        static const auto registry = std::make_shared<page_registry>();
        if (!may_lock_pages() || !registry->add(start, bytes))
            return nullptr;
        std::shared_ptr<void> lock(
            start, [owner = registry](void* locked) { owner->remove(locked); });
        void* mapped = nullptr;
        if (cudaHostGetDevicePointer(&mapped, start, 0) == cudaSuccess)
            return { lock, mapped };
        static_cast<void>(cudaGetLastError());
        return nullptr;
    }

    std::unique_ptr<queue> make_queue() override
    {
        return std::make_unique<cuda_queue>(0);
    }
    std::unique_ptr<queue> make_urgent_queue() override
    {
        return std::make_unique<cuda_queue>(-1);
    }
    std::unique_ptr<queue> borrow_queue(void* stream) override
    {
        return std::make_unique<cuda_queue>(static_cast<cudaStream_t>(stream));
    }
    std::unique_ptr<event> make_event() override
    {
        return std::make_unique<cuda_event>();
    }

    std::unique_ptr<fft_plan> plan_fft(const fft_kind& kind,
                                       std::size_t max_count) override
    {
        fault_point(operation::plan);
        return plan_cufft(*this, kind, max_count);
    }

    std::unique_ptr<matrix_plan> plan_matrix(std::size_t rows, std::size_t columns,
                                             sample_type type) override
    {
        fault_point(operation::plan);
        return plan_cublas(*this, rows, columns, type);
    }

protected:
    std::shared_ptr<void> allocate_bytes(std::size_t bytes) override
    {
        void* raw = nullptr;
        check(cudaMalloc(&raw, bytes), "allocating device memory");
        std::shared_ptr<void> memory(
            raw, [](void* unused) { report(cudaFree(unused), "freeing device memory"); });
        check(cudaMemsetAsync(raw, 0, bytes, cudaStreamPerThread), "clearing memory");
        check(cudaStreamSynchronize(cudaStreamPerThread), "clearing memory");
        return memory;
    }

    std::shared_ptr<void> allocate_pinned_bytes(std::size_t bytes) override
    {
        fault_point(operation::allocate);
        void* raw = nullptr;
        check(cudaHostAlloc(&raw, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
              "allocating page-locked memory");
        return { raw, [](void* unused) {
                    report(cudaFreeHost(unused), "freeing page-locked memory");
                } };
    }

private:
    int d_index;
    device_info d_info;
};

} // namespace

std::unique_ptr<device> open_gpu(int index, const device_info& info)
{
    return std::make_unique<cuda_device>(index, info);
}

} // namespace gr::cuband
