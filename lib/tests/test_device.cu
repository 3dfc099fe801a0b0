// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support.h"

#include <gnuradio/cuband/kernel.h>

#include <sys/mman.h>

#include <numbers>

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

struct number_kernel {
    int* to;
    CUBAND_SHARED void operator()(int row, int column) const
    {
        to[row * 7 + column] += row - column;
    }
};

struct sum_kernel {
    static constexpr int lanes = 128;
    struct scratch {
        int values[1000];
    };
    int* to;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& shared, int index) const
    {
        for (int i = all.lane(); i < 1000; i += all.lanes())
            shared.values[999 - i] = i * index;
        all.sync();
        int total = 0;
        int highest = 0;
        for (int i = all.lane(); i < 1000; i += all.lanes()) {
            total += shared.values[i];
            highest = most(highest, shared.values[i]);
        }
        total = all.sum(total) + all.max(highest);
        if (all.lane() == all.lanes() - 1)
            to[index] = total;
    }
};

} // namespace

class test_device : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_device);
    CPPUNIT_TEST(kernels_visit_each_element_once);
    CPPUNIT_TEST(teams_share_and_reduce);
    CPPUNIT_TEST(one_plan_serves_every_count);
    CPPUNIT_TEST(memory_is_counted_and_capped);
    CPPUNIT_TEST(a_range_stays_locked_until_its_last_user_leaves);
    CPPUNIT_TEST_SUITE_END();

    void kernels_visit_each_element_once()
    {
        const auto on = device::open();
        const auto work = on->make_queue();
        const auto values = on->allocate<int>(7 * 100 + 1);
        for_each(*work, 100, 7, number_kernel{ values.data() });
        const auto got = download(*on, *work, values);
        for (int i = 0; i < 700; ++i)
            CPPUNIT_ASSERT_EQUAL(i / 7 - i % 7, got[i]);
        CPPUNIT_ASSERT_EQUAL(0, got.back());
    }

    void teams_share_and_reduce()
    {
        const auto on = device::open();
        const auto work = on->make_queue();
        const auto values = on->allocate<int>(5);
        for_each_team(*work, 5, sum_kernel{ values.data() });
        const auto got = download(*on, *work, values);
        for (int i = 0; i < 5; ++i)
            CPPUNIT_ASSERT_EQUAL(i * (499500 + 999), got[i]);
    }

    void one_plan_serves_every_count()
    {
        constexpr std::size_t size = 15;
        constexpr std::size_t most_transforms = 23;
        std::mt19937 random(1);
        const auto on = device::open();
        const auto work = on->make_queue();
        const samples x = noise(size * most_transforms, random);
        const auto input = on->upload(x);
        const auto plan = on->plan_fft(size, most_transforms, fft_direction::inverse);
        for (std::size_t count = 1; count <= most_transforms; ++count) {
            const auto output = on->allocate<std::complex<float>>(x.size());
            plan->run(*work, reinterpret_cast<const cf32*>(input.data()),
                      reinterpret_cast<cf32*>(output.data()), count);
            exact_samples want(x.size());
            for (std::size_t i = 0; i < count * size; ++i)
                for (std::size_t n = 0; n < size; ++n)
                    want[i] +=
                        std::complex<double>(x[i / size * size + n]) *
                        std::polar(1., 2 * std::numbers::pi * double(n * i) / size);
            assert_close(download(*on, *work, output), want);
        }
    }

    void memory_is_counted_and_capped()
    {
        const auto on = device::open();
        on->set_memory_limit(1000);
        auto first = on->allocate<char>(600);
        CPPUNIT_ASSERT_THROW(on->allocate<char>(401), out_of_memory);
        CPPUNIT_ASSERT_EQUAL(std::size_t(600), on->memory_in_use());
        first = {};
        CPPUNIT_ASSERT_EQUAL(std::size_t(1000), on->allocate<char>(1000).size());
        CPPUNIT_ASSERT_EQUAL(std::size_t(0), on->memory_in_use());
    }

    void a_range_stays_locked_until_its_last_user_leaves()
    {
        constexpr std::size_t bytes = 1 << 16;
        auto* pages = static_cast<int*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        const auto on = device::open();
        const auto work = on->make_queue();
        for (int round = 1; round <= 2; ++round) {
            auto first = device::open()->lock_pages(pages, bytes);
            const auto second = on->lock_pages(pages, bytes);
            CPPUNIT_ASSERT(first && second);
            first.reset();
            for_each(*work, 3, 7, number_kernel{ static_cast<int*>(second.get()) });
            work->finish();
            CPPUNIT_ASSERT_EQUAL(2 * round, pages[14]);
        }
        munmap(pages, bytes);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_device);
