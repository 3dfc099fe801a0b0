// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/faults.h"
#include "tests/support.h"

#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft_filter.h>
#include <gnuradio/cuband/wideband_search.h>
#include <gnuradio/top_block.h>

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

} // namespace

class test_faults : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_faults);
    CPPUNIT_TEST(nothing_is_allocated_or_planned_while_streaming);
    CPPUNIT_TEST(a_failure_ends_an_endless_flowgraph);
    CPPUNIT_TEST(what_came_out_before_a_failure_is_right);
    CPPUNIT_TEST(a_refused_ring_is_staged);
    CPPUNIT_TEST(a_failure_at_the_start_ends_the_flowgraph);
    CPPUNIT_TEST(every_failure_in_construction_is_an_exception);
    CPPUNIT_TEST_SUITE_END();

public:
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

    void what_came_out_before_a_failure_is_right()
    {
        std::mt19937 random(1);
        const samples x = noise(3000000, random);
        for (const operation kind : { operation::copy, operation::launch }) {
            for (int skip = 0; skip < 10; ++skip) {
                const auto block = fft_filter::make(1, std::vector<float>{ 1 });
                inject_fault(kind, skip);
                const samples y = run(block, x);
                CPPUNIT_ASSERT(y.size() < x.size() && !block->stats().last_error.empty());
                CPPUNIT_ASSERT(std::equal(y.begin(), y.end(), x.begin()));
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

    void every_failure_in_construction_is_an_exception()
    {
        const auto make = [] { return fft_filter::make(2, std::vector<float>(1000, 1)); };
        for (const operation kind : { operation::allocate, operation::plan }) {
            const auto before = operation_count(kind);
            make();
            const auto needed = operation_count(kind) - before;
            CPPUNIT_ASSERT(needed > 0);
            for (std::int64_t skip = 0; skip < needed; ++skip) {
                inject_fault(kind, skip);
                CPPUNIT_ASSERT_THROW(make(), device_error);
            }
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_faults);
