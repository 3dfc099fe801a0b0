// SPDX-License-Identifier: GPL-3.0-or-later
// Simulates what differs on other platforms: under WSL2 kernels reach a locked ring at
// an address of their own, and a Jetson's GPU shares the host's memory.
#include "device/host_memory.h"
#include "stream/port_set.h"
#include "tests/support.h"

#include <unistd.h>

#include <array>
#include <numeric>

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

struct {
    bool integrated = false;
    std::ptrdiff_t address_shift = 0;
} simulated;

/// A device on which kernels see other memory than the host at a locked range. So a
/// kernel that is given the host's address gives a wrong result.
class remapping_device : public device
{
public:
    std::shared_ptr<void> lock_pages(void* /*start*/, std::size_t bytes) override
    {
        views.push_back(d_real->allocate_pinned<float>(bytes / sizeof(float)));
        return { views.back().data(), [](void*) {} };
    }

    device_info info() const override { return d_real->info(); }
    bool is_gpu() const override { return d_real->is_gpu(); }
    void activate() const override { d_real->activate(); }
    std::size_t free_memory() const override { return d_real->free_memory(); }
    void write(void* to, const void* from, std::size_t bytes) override
    {
        d_real->write(to, from, bytes);
    }
    std::unique_ptr<queue> make_queue() override { return d_real->make_queue(); }
    std::unique_ptr<queue> borrow_queue(void*) override { return nullptr; }
    std::unique_ptr<event> make_event() override { return nullptr; }
    std::unique_ptr<fft_plan> plan_fft(const fft_kind&, std::size_t) override
    {
        return nullptr;
    }
    std::unique_ptr<matrix_plan> plan_matrix(std::size_t, std::size_t,
                                             sample_type) override
    {
        return nullptr;
    }

    std::vector<buffer<float>> views; ///< what kernels see of each locked range

protected:
    std::shared_ptr<void> allocate_bytes(std::size_t bytes) override
    {
        return allocate_pinned_bytes(bytes);
    }
    std::shared_ptr<void> allocate_pinned_bytes(std::size_t bytes) override
    {
        const auto owner = std::make_shared<buffer<std::byte>>(
            d_real->allocate_pinned<std::byte>(bytes));
        return { owner, owner->data() };
    }

private:
    std::unique_ptr<device> d_real = device::open();
};

} // namespace

#ifdef CUBAND_WITH_CUDA
#include <cuda_runtime_api.h>

// The linker sends the library's calls of these three here.
extern "C" {
decltype(cudaDeviceGetAttribute) __real_cudaDeviceGetAttribute;
decltype(cudaHostGetDevicePointer) __real_cudaHostGetDevicePointer;
decltype(cudaMemGetInfo) __real_cudaMemGetInfo;

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int gpu)
{
    const cudaError_t status = __real_cudaDeviceGetAttribute(value, which, gpu);
    if (simulated.integrated && which == cudaDevAttrIntegrated)
        *value = 1;
    return status;
}

cudaError_t __wrap_cudaHostGetDevicePointer(void** mapped, void* host, unsigned flags)
{
    const cudaError_t status = __real_cudaHostGetDevicePointer(mapped, host, flags);
    *mapped = static_cast<std::byte*>(*mapped) + simulated.address_shift;
    return status;
}

cudaError_t __wrap_cudaMemGetInfo(std::size_t* free, std::size_t* total)
{
    const cudaError_t status = __real_cudaMemGetInfo(free, total);
    if (simulated.integrated)
        *free = 4096; // the page cache has the rest
    return status;
}
}
#endif

class test_platforms : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_platforms);
    CPPUNIT_TEST(a_ring_is_locked_wherever_the_driver_maps_it);
    CPPUNIT_TEST(kernels_reach_rings_at_the_drivers_address);
    CPPUNIT_TEST(the_page_cache_counts_as_free_where_memory_is_shared);
    CPPUNIT_TEST_SUITE_END();

public:
    void tearDown() override { simulated = {}; }

private:
    void a_ring_is_locked_wherever_the_driver_maps_it()
    {
        alignas(4096) static std::array<std::byte, 8192> pages;
        const auto on = device::open();
        auto* const usual =
            static_cast<std::byte*>(on->lock_pages(pages.data(), pages.size()).get());
        simulated.address_shift = on->is_gpu() ? 4096 : 0;
        CPPUNIT_ASSERT(usual != nullptr);
        CPPUNIT_ASSERT_EQUAL(static_cast<void*>(usual + simulated.address_shift),
                             on->lock_pages(pages.data(), pages.size()).get());
    }

    void kernels_reach_rings_at_the_drivers_address()
    {
        constexpr std::size_t ports = 3;
        constexpr std::size_t items = 100;
        remapping_device on;
        std::array<std::array<float, 2 * items>, ports> host{};
        std::vector<ring> rings;
        rings.reserve(ports);
        for (auto& each : host)
            rings.push_back({ .base = reinterpret_cast<std::byte*>(each.data()),
                              .items = items,
                              .item_bytes = sizeof(float) });
        port_set outputs(on, { .type = sample_type::f32, .width = ports }, 1,
                         port_set::direction::down);
        outputs.allocate_table();
        outputs.attach(rings, items);
        CPPUNIT_ASSERT(!outputs.staged());

        const auto values = on.allocate<float>(ports * items);
        std::iota(values.data(), values.data() + values.size(), 1.F);
        const auto work = on.make_queue();
        outputs.transfer(*work, reinterpret_cast<std::byte*>(values.data()), 0, items, 0);
        work->finish();
        for (std::size_t i = 0; i < values.size(); ++i)
            CPPUNIT_ASSERT_EQUAL(float(i + 1), on.views[i % ports].data()[i / ports]);
    }

    void the_page_cache_counts_as_free_where_memory_is_shared()
    {
        simulated.integrated = true;
        const auto available = double(available_host_memory());
        const auto unused = double(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
        CPPUNIT_ASSERT_GREATER(0.8 * unused, available);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(available, double(device::open()->free_memory()),
                                     0.2 * available);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_platforms);
