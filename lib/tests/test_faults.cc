// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/faults.h"
#include "tests/rig.h"

#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft_filter.h>
#include <gnuradio/cuband/wideband_search.h>
#include <gnuradio/top_block.h>

#include <format>
#include <thread>

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

samples run(const gr::block_sptr& block, const samples& x)
{
    const auto flowgraph = gr::make_top_block("test");
    const auto sink = gr::blocks::vector_sink_c::make();
    flowgraph->connect(gr::blocks::vector_source_c::make(x), 0, block, 0);
    flowgraph->connect(block, 0, sink, 0);
    flowgraph->run();
    return sink->data();
}

gr::top_block_sptr endless_flowgraph(const gr::block_sptr& block)
{
    auto flowgraph = gr::make_top_block("test");
    flowgraph->connect(gr::blocks::null_source::make(sizeof(gr_complex)), 0, block, 0);
    const auto outputs = block->output_signature();
    for (int port = 0; port < outputs->max_streams(); ++port)
        flowgraph->connect(block, port,
                           gr::blocks::null_sink::make(outputs->sizeof_stream_item(port)),
                           0);
    return flowgraph;
}

std::vector<std::shared_ptr<stream_block>> one_of_each()
{
    return { fft_filter::make(2, std::vector<float>(1000, 1)), channelizer::make(5),
             wideband_search::make(1e6) };
}

void wait_for_items(const stream_block& block, std::uint64_t items)
{
    while (block.stats().items_in < items && block.stats().last_error.empty())
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Makes blocks, runs them and calls a setter. A fault must be told where it struck.
void live(kind which, const block_options& options, std::size_t readers,
          std::size_t length)
{
    const std::string injected = "injected device fault";
    std::vector<subject> subjects;
    try {
        while (subjects.size() < readers)
            subjects.push_back(draw_subject(which, 5, options, length > 100000));
    } catch (const device_error& error) {
        CPPUNIT_ASSERT_EQUAL(injected, std::string(error.what()));
        return;
    }
    const subject& first = subjects[0];
    const auto flowgraph = gr::make_top_block("test");
    const stimulus input(first, "cf32", length / first.input_width, {});
    input.sources[0]->halfway = [&] {
        try {
            first.set(true);
        } catch (const device_error&) { // NOLINT(bugprone-empty-catch)
            // The caller knows, and the output must still be one setting's or the
            // other's.
        }
    };
    std::vector<witness> witnesses;
    for (const subject& each : subjects) {
        input.connect(*flowgraph, each);
        witnesses.emplace_back(*flowgraph, each, manners{});
    }
    if (which == kind::search)
        flowgraph->msg_connect(first.block, "bursts", gr::blocks::message_debug::make(),
                               "store");
    without_hanging(first.description, [&] { flowgraph->run(); });

    std::string errors;
    for (const subject& each : subjects)
        errors += each.block->stats().last_error;
    CPPUNIT_ASSERT(errors.empty() || errors == injected);
    for (const witness& each : witnesses)
        each.judge(input, errors.empty(), true);
    CPPUNIT_ASSERT_EQUAL(std::int64_t(0), locked_rings());
}

void fail_in_turn(kind which, const block_options& options, std::size_t readers,
                  std::size_t length)
{
    for (const auto& [failing, how] : { std::pair(operation::allocate, fault::broken),
                                        std::pair(operation::allocate, fault::full),
                                        std::pair(operation::lock_pages, fault::broken),
                                        std::pair(operation::plan, fault::broken),
                                        std::pair(operation::plan, fault::full),
                                        std::pair(operation::copy, fault::broken),
                                        std::pair(operation::launch, fault::broken) }) {
        for (std::int64_t skip = 0;; ++skip) {
            const std::int64_t before = operation_count(failing);
            inject_fault(failing, skip, how);
            CPPUNIT_ASSERT_NO_THROW_MESSAGE(
                std::format("operation {} after {}", int(failing), skip),
                live(which, options, readers, length));
            clear_faults();
            if (operation_count(failing) <= before + skip)
                break;
        }
    }
}

} // namespace

class test_faults : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_faults);
    CPPUNIT_TEST(nothing_is_allocated_or_planned_while_streaming);
    CPPUNIT_TEST(a_failure_ends_an_endless_flowgraph);
    CPPUNIT_TEST(a_refused_ring_is_staged);
    CPPUNIT_TEST(a_failure_at_the_start_ends_the_flowgraph);
    CPPUNIT_TEST(every_operation_of_every_block_fails_in_turn);
    CPPUNIT_TEST(every_operation_of_a_shared_upload_fails_in_turn);
    CPPUNIT_TEST_SUITE_END();

public:
    void setUp() override
    {
        gr::logging::singleton().set_default_level(gr::log_level::off);
    }
    void tearDown() override { clear_faults(); }

private:
    void nothing_is_allocated_or_planned_while_streaming()
    {
        for (const auto& block : one_of_each()) {
            const auto allocations = operation_count(operation::allocate);
            const auto plans = operation_count(operation::plan);
            const auto flowgraph = endless_flowgraph(block);
            flowgraph->start();
            wait_for_items(*block, 5000000);
            flowgraph->stop();
            flowgraph->wait();
            CPPUNIT_ASSERT_EQUAL(std::string(), block->stats().last_error);
            CPPUNIT_ASSERT_EQUAL(allocations, operation_count(operation::allocate));
            CPPUNIT_ASSERT_EQUAL(plans, operation_count(operation::plan));
        }
    }

    void a_failure_ends_an_endless_flowgraph()
    {
        for (const operation kind : { operation::copy, operation::launch }) {
            for (const auto& block : one_of_each()) {
                inject_fault(kind, 40);
                endless_flowgraph(block)->run();
                CPPUNIT_ASSERT_EQUAL(std::string("injected device fault"),
                                     block->stats().last_error);
            }
        }
    }

    void a_refused_ring_is_staged()
    {
        std::mt19937 random(2);
        const samples x = noise(2000000, random);
        const samples taps = noise(3, random);
        for (const int ring : { 0, 1 }) {
            const auto block = fft_filter::make(1, taps);
            inject_fault(operation::lock_pages, ring);
            assert_close(run(block, x), fir(x, taps, 1));
            CPPUNIT_ASSERT_EQUAL(std::string("mixed"), block->stats().transfer);
        }
    }

    void a_failure_at_the_start_ends_the_flowgraph()
    {
        const auto block = channelizer::make(4);
        inject_fault(operation::lock_pages, 0);
        inject_fault(operation::allocate, 0);
        endless_flowgraph(block)->run();
        CPPUNIT_ASSERT_EQUAL(std::string("injected device fault"),
                             block->stats().last_error);
    }

    void every_operation_of_every_block_fails_in_turn()
    {
        for (int which = 0; which < kinds; ++which) {
            // Caps keep these many lives short.
            const std::int64_t cap = kind(which) == kind::search ? 1 << 27 : 1 << 21;
            fail_in_turn(kind(which), { "auto", "cf32", cap }, 1, 12000);
        }
    }

    void every_operation_of_a_shared_upload_fails_in_turn()
    {
        // Long enough for the CPU device to share a batch among its cores.
        fail_in_turn(kind::filter, {}, 2, 250000);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_faults);
