// SPDX-License-Identifier: GPL-3.0-or-later
// Random flowgraphs. CUBAND_TEST_RUNS says how many, and CUBAND_TEST_SEED the first.
#include "device/faults.h"
#include "tests/rig.h"

#include <thread>

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

class random_flowgraph
{
public:
    explicit random_flowgraph(unsigned seed) : d_random(seed), d_long(one_in(40))
    {
        d_format = std::array{ "cf32", "cf32", "cs16", "cs8" }[d_random() % 4];
        draw_subjects();
        const std::size_t width = d_subjects[0].input_width;
        // Long ones go round every ring.
        d_items = (d_long ? 1000000 + d_random() % 3000000
                          : draw_size(d_random, 0, one_in(2) ? 30000 : 300) +
                                (one_in(2) ? d_random() % 10000 : 0)) /
                  width;
        d_input.emplace(d_subjects[0], d_format, d_items, draw_manners());
        for (const subject& each : d_subjects) {
            d_input.value().connect(*d_flowgraph, each);
            if (!d_long && one_in(5))
                each.block->set_max_noutput_items(int(draw_size(d_random, 4, 1000)));
            do
                d_witnesses.emplace_back(*d_flowgraph, each, draw_manners(), one_in(6));
            while (!d_long && one_in(4));
        }
    }

    void run_and_judge(const std::string& name)
    {
        if (one_in(5))
            inject_fault(operation::lock_pages, std::int64_t(d_random() % 3));
        const bool sets = one_in(2);
        // GNU Radio's System V rings fail if another thread maps memory while they are
        // made.
        without_hanging(name, [this] { d_flowgraph->start(); });
        std::vector<std::jthread> setters;
        for (unsigned index = 0; sets && index <= d_subjects.size(); ++index)
            setters.emplace_back(keep_setting, d_subjects[index % d_subjects.size()],
                                 d_random());
        without_hanging(name, [this] { d_flowgraph->wait(); });
        setters.clear();
        clear_faults();

        for (const subject& each : d_subjects)
            CPPUNIT_ASSERT_EQUAL(std::string(), each.block->stats().last_error);
        for (const witness& each : d_witnesses)
            each.judge(d_input.value(), true, sets);
        CPPUNIT_ASSERT_EQUAL(std::int64_t(0), locked_rings());
    }

private:
    bool one_in(unsigned cases) { return d_random() % cases == 0; }

    /// The search is rarer, since it costs as much as ten others.
    kind draw_kind(int among)
    {
        for (;;)
            if (const auto drawn = kind(d_random() % among);
                drawn != kind::search || one_in(4))
                return drawn;
    }

    void draw_subjects()
    {
        kind which = draw_kind(kinds);
        unsigned seed = d_random();
        const bool capped = one_in(2);
        do {
            const std::size_t least = which == kind::search ? 1 << 27
                                      : d_long              ? 1 << 20
                                                            : 1 << 13;
            const std::size_t cap = capped ? draw_size(d_random, least, 1 << 27) : 0;
            d_subjects.push_back(draw_subject(
                which, seed, { "auto", d_format, std::int64_t(cap) }, d_long));
            // The next shares the sources, so it must take the same.
            if (which <= kind::search) {
                which = draw_kind(int(kind::search) + 1);
                seed = d_random();
            }
        } while (d_subjects.size() < 4 && one_in(3));
    }

    manners draw_manners()
    {
        manners how{ SIZE_MAX, one_in(2) ? unsigned(d_random() % 12) : 0,
                     unsigned(d_random()) };
        if (!one_in(3))
            how.longest_call = draw_size(d_random, d_items / 20 + 1, d_items + 1);
        return how;
    }

    static void keep_setting(const std::stop_token& stop, const subject& target,
                             unsigned seed)
    {
        std::mt19937 random(seed);
        while (!stop.stop_requested()) {
            try {
                target.set(random() % 2 == 0);
            } catch (const out_of_memory&) { // NOLINT(bugprone-empty-catch)
                // Under a tight cap there is no room for a second filter; the first
                // stays.
            }
            std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
        }
    }

    std::mt19937 d_random;
    bool d_long;
    std::string d_format;
    std::size_t d_items = 0;
    gr::top_block_sptr d_flowgraph = gr::make_top_block("test");
    std::vector<subject> d_subjects;
    std::optional<stimulus> d_input;
    std::vector<witness> d_witnesses;
};

} // namespace

class test_scheduler : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_scheduler);
    CPPUNIT_TEST(random_flowgraphs_give_every_sample_and_tag);
    CPPUNIT_TEST(readers_of_one_source_share_its_upload);
    CPPUNIT_TEST_SUITE_END();

    void random_flowgraphs_give_every_sample_and_tag()
    {
        const unsigned first = setting("CUBAND_TEST_SEED", 0);
        const unsigned runs = setting("CUBAND_TEST_RUNS", 200);
        for (unsigned seed = first; seed < first + runs; ++seed) {
            const std::string name = "CUBAND_TEST_SEED=" + std::to_string(seed);
            CPPUNIT_ASSERT_NO_THROW_MESSAGE(name,
                                            random_flowgraph(seed).run_and_judge(name));
        }
    }

    void readers_of_one_source_share_its_upload()
    {
        const std::vector<subject> readers{
            draw_subject(kind::filter, 1, {}, true),
            draw_subject(kind::tuners, 2, {}, true),
            draw_subject(kind::filter, 3, { "auto", "cf32", 1 << 24 }, true)
        };
        const auto flowgraph = gr::make_top_block("test");
        const stimulus input(readers[0], "cf32", 5000000, { 1000000 });
        std::vector<witness> witnesses;
        for (const subject& each : readers) {
            input.connect(*flowgraph, each);
            witnesses.emplace_back(*flowgraph, each, manners{ 100000, 20 });
        }
        without_hanging("three readers", [&] { flowgraph->run(); });
        for (std::size_t index = 0; index < readers.size(); ++index) {
            witnesses[index].judge(input, true);
            CPPUNIT_ASSERT_EQUAL(index < 2, readers[index].block->stats().shared_upload);
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_scheduler);
