// SPDX-License-Identifier: GPL-3.0-or-later
// Starts, rewirings and lives without number. CUBAND_TEST_CYCLES says how many of each.
#include "device/faults.h"
#include "tests/rig.h"

#include <malloc.h>

#include <filesystem>
#include <fstream>
#include <thread>

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

constexpr std::size_t items = 20000;
constexpr std::int64_t mib = 1 << 20;

std::int64_t entries_of(const char* folder)
{
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

std::int64_t mapped_rings()
{
    std::ifstream maps("/proc/self/maps");
    std::int64_t count = 0;
    for (std::string line; std::getline(maps, line);)
        for (const char* name : { "cuband-ring", "SYSV", "gnuradio-" })
            count += line.contains(name) && line.contains("(deleted)");
    return count;
}

struct holdings {
    std::int64_t threads = entries_of("/proc/self/task");
    std::int64_t files = entries_of("/proc/self/fd");
    std::int64_t rings = mapped_rings();
    std::int64_t heap = std::int64_t(mallinfo2().uordblks + mallinfo2().hblkhd);
    std::int64_t card = 0;

    holdings()
    {
        if (const auto here = device::open(); here->is_gpu())
            card = -std::int64_t(here->free_memory());
    }
};

/// Runs \p cycles of a kind. A first round fills the caches of GNU Radio, FFTW and CUDA.
void assert_no_leak(const std::string& name, const std::function<void(unsigned)>& cycles)
{
    const auto holdings_after = [&](unsigned count) {
        cycles(count);
        // A thread that has been joined stays listed for a moment.
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return holdings();
    };
    const unsigned count = setting("CUBAND_TEST_CYCLES", 30);
    const holdings before = holdings_after(kinds);
    const holdings after = holdings_after(count);
    std::cout << count << " cycles of " << name << ": the heap grew by "
              << after.heap - before.heap << " bytes, the card's use by "
              << after.card - before.card << '\n';
    CPPUNIT_ASSERT_EQUAL(std::int64_t(0), locked_rings());
    CPPUNIT_ASSERT_EQUAL(before.threads, after.threads);
    CPPUNIT_ASSERT_EQUAL(before.files, after.files);
    CPPUNIT_ASSERT_EQUAL(before.rings, after.rings);
    CPPUNIT_ASSERT_LESS(mib, after.heap - before.heap);
    CPPUNIT_ASSERT_LESS(4 * mib, after.card - before.card);
}

/// Blocks of three kinds on a source that pauses and never ends.
class station
{
public:
    station() : d_input(d_subjects[0], "cf32", items, { items })
    {
        d_input.sources[0]->stays_open = true;
    }

    /// Puts one or two of the blocks to work, and returns what watched the last.
    std::vector<witness> rewire(unsigned cycle)
    {
        flowgraph->disconnect_all();
        d_due.clear();
        std::vector<witness> watching;
        for (unsigned index = cycle; index <= cycle + cycle % 2; ++index) {
            const subject& chosen = d_subjects[index % d_subjects.size()];
            d_input.connect(*flowgraph, chosen);
            watching.emplace_back(*flowgraph, chosen, manners{});
            d_due.push_back(chosen.definition(d_input.x, false).size() /
                            chosen.output_width);
        }
        return std::exchange(d_watching, watching);
    }

    /// Every other stream is cut short while its samples are on their way.
    void let_it_run(unsigned cycle)
    {
        if (cycle % 4 < 2)
            return std::this_thread::sleep_for(
                std::chrono::microseconds(cycle * 37 % 1000));
        for (std::size_t index = 0; index < d_due.size(); ++index)
            while (d_watching[index].items_seen() < d_due[index])
                std::this_thread::sleep_for(std::chrono::microseconds(200));
    }

    void judge(const std::vector<witness>& finished) const
    {
        for (const witness& each : finished)
            each.judge(d_input, false);
        for (const subject& each : d_subjects)
            CPPUNIT_ASSERT_EQUAL(std::string(), each.block->stats().last_error);
    }

    void stop() const
    {
        flowgraph->stop();
        flowgraph->wait();
        CPPUNIT_ASSERT_EQUAL(std::int64_t(0), locked_rings());
    }

    const gr::top_block_sptr flowgraph = gr::make_top_block("test");

private:
    std::vector<subject> d_subjects{ draw_subject(kind::filter, 1, {}),
                                     draw_subject(kind::chain, 2, {}),
                                     draw_subject(kind::resampler, 3, {}) };
    stimulus d_input;
    std::vector<witness> d_watching;
    std::vector<std::size_t> d_due;
};

} // namespace

class test_cycles : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_cycles);
    CPPUNIT_TEST(start_and_stop);
    CPPUNIT_TEST(lock_rewire_and_unlock);
    CPPUNIT_TEST(create_and_destroy);
    CPPUNIT_TEST_SUITE_END();

    void start_and_stop()
    {
        station radio;
        assert_no_leak("start and stop", [&](unsigned count) {
            for (unsigned cycle = count; cycle-- != 0;) {
                radio.judge(radio.rewire(cycle));
                without_hanging("start and stop", [&] {
                    radio.flowgraph->start();
                    radio.let_it_run(cycle);
                    radio.stop();
                });
            }
        });
    }

    void lock_rewire_and_unlock()
    {
        station radio;
        assert_no_leak("lock and unlock", [&](unsigned count) {
            radio.rewire(count);
            radio.flowgraph->start();
            for (unsigned cycle = count; cycle-- != 0;) {
                without_hanging("lock and unlock", [&] {
                    radio.flowgraph->lock();
                    const std::vector<witness> finished = radio.rewire(cycle);
                    radio.flowgraph->unlock();
                    radio.judge(finished);
                    radio.let_it_run(cycle);
                });
            }
            radio.stop();
        });
    }

    void create_and_destroy()
    {
        assert_no_leak("create and destroy", [](unsigned count) {
            for (unsigned cycle = 0; cycle < count; ++cycle) {
                const subject made = draw_subject(kind(cycle % kinds), 1, {});
                const auto flowgraph = gr::make_top_block("test");
                const stimulus input(made, "cf32", 1000, {});
                input.connect(*flowgraph, made);
                const witness watching(*flowgraph, made, {});
                without_hanging(made.description, [&] { flowgraph->run(); });
                watching.judge(input, true);
            }
        });
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_cycles);
