// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/pipeline.h"
#include "tests/support.h"

#include <gnuradio/cuband/stages/channelizer.h>
#include <gnuradio/cuband/stages/fft_filter.h>

#include <numbers>

using namespace gr::cuband;
using namespace gr::cuband::test;

namespace
{

/// Runs \p x through in batches of random lengths, and checks that no batch writes past
/// its own outputs.
samples run_in_random_batches(const std::vector<basic_stage::sptr>& stages,
                              const samples& x, std::size_t width, std::size_t max_batch,
                              std::mt19937& random)
{
    const std::complex<float> guard(1234, 5678);
    const auto on = device::open();
    const auto work = on->make_queue();
    pipeline row(*on, *work, stages,
                 chain_shape(stages, sample_type::cf32, std::int64_t(width)));
    std::vector<stream_note> notes;
    row.allocate(max_batch, 1);
    row.reset();

    const auto input = on->upload(x);
    const samples guards((row.most_outputs(max_batch) + 64) * row.output().width, guard);
    const auto output = on->upload(guards);
    samples y;
    for (std::size_t at = 0; at < x.size() / width;) {
        const std::size_t items =
            std::min(random() % (max_batch + 1), x.size() / width - at);
        on->write(output.data(), guards.data(), guards.size() * sizeof guard);
        row.run(input.data() + at * width, items, output.data(), 0, false, notes);
        at += items;
        const samples got = download(*on, *work, output);
        const auto end =
            got.begin() +
            std::ptrdiff_t(row.outputs_after(at) * row.output().width - y.size());
        CPPUNIT_ASSERT(std::equal(end, got.end(), guards.begin()));
        y.insert(y.end(), got.begin(), end);
    }
    return y;
}

exact_samples channelize(const samples& x, const std::vector<float>& taps,
                         std::size_t channels, std::size_t hop)
{
    exact_samples y(x.size() / hop * channels);
    for (std::size_t i = 0; i < y.size(); ++i) {
        const std::size_t newest = (i / channels + 1) * hop - 1;
        for (std::size_t l = 0; l < std::min(taps.size(), newest + 1); ++l) {
            const std::size_t turns = i % channels * (newest - l + hop + 1) % channels;
            y[i] +=
                double(taps[l]) * std::complex<double>(x[newest - l]) *
                std::polar(1., -2 * std::numbers::pi * double(turns) / double(channels));
        }
    }
    return y;
}

std::vector<float> real_noise(std::size_t count, std::mt19937& random)
{
    std::vector<float> values;
    for (const auto& each : noise(count, random))
        values.push_back(each.real());
    return values;
}

} // namespace

class test_pipeline : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(test_pipeline);
    CPPUNIT_TEST(filters_of_random_sizes);
    CPPUNIT_TEST(channelizers_of_random_sizes);
    CPPUNIT_TEST(a_filter_runs_on_every_channel_of_a_channelizer);
    CPPUNIT_TEST(a_stage_serves_one_pipeline_at_a_time);
    CPPUNIT_TEST(counts_and_tags_hold_past_32_bits);
    CPPUNIT_TEST_SUITE_END();

    void filters_of_random_sizes()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 24; ++round) {
            const std::size_t width = 1 + random() % 3;
            const std::size_t decimation = 1 + random() % (round % 2 == 0 ? 4 : 40);
            const samples taps = noise(1 + random() % (4 << round % 9), random);
            const samples x = noise(6000 * width, random);
            const auto filter = std::make_shared<stage::fft_filter>(decimation, taps);
            assert_close(
                run_in_random_batches({ filter }, x, width, 50 + random() % 3000, random),
                fir(x, taps, decimation, width));
        }
    }

    void channelizers_of_random_sizes()
    {
        std::mt19937 random(2);
        for (int round = 0; round < 16; ++round) {
            const std::size_t channels = 2 + random() % 15;
            const std::size_t hop = round % 2 == 0 ? channels : 1 + random() % channels;
            const auto taps = real_noise(1 + random() % 100, random);
            const samples x = noise(2000, random);
            const auto split = std::make_shared<stage::channelizer>(
                channels, taps, double(channels) / double(hop));
            assert_close(
                run_in_random_batches({ split }, x, 1, 20 + random() % 600, random),
                channelize(x, taps, channels, hop));
        }
    }

    void a_filter_runs_on_every_channel_of_a_channelizer()
    {
        std::mt19937 random(3);
        const auto prototype = real_noise(30, random);
        const samples taps = noise(300, random);
        const samples x = noise(20000, random);
        const exact_samples channels = channelize(x, prototype, 6, 3);
        assert_close(
            run_in_random_batches({ std::make_shared<stage::channelizer>(6, prototype, 2),
                                    std::make_shared<stage::fft_filter>(2, taps) },
                                  x, 1, 5000, random),
            fir({ channels.begin(), channels.end() }, taps, 2, 6));
    }

    void a_stage_serves_one_pipeline_at_a_time()
    {
        const auto on = device::open();
        const auto work = on->make_queue();
        const auto split = std::make_shared<stage::channelizer>(4);
        const chain_shape shape({ split }, sample_type::cf32);
        auto first = std::make_unique<pipeline>(
            *on, *work, std::vector<basic_stage::sptr>{ split }, shape);
        CPPUNIT_ASSERT_THROW(pipeline(*on, *work, { split }, shape),
                             std::invalid_argument);
        first.reset();
        CPPUNIT_ASSERT_EQUAL(std::size_t(4),
                             pipeline(*on, *work, { split }, shape).output().width);
    }

    void counts_and_tags_hold_past_32_bits()
    {
        const stage_geometry shape = stage::channelizer(8, {}, 2).geometry({});
        constexpr std::uint64_t far = std::uint64_t(1) << 62;
        CPPUNIT_ASSERT_EQUAL(far / 4 + 1, shape.outputs_after(far + 7));
        CPPUNIT_ASSERT_EQUAL(far / 4, shape.tag_position(far + 3, 0));
        CPPUNIT_ASSERT_EQUAL(far / 4 + 8, shape.tag_position(far + 4, 3));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(test_pipeline);
