// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/rig.h"

#include <gnuradio/cuband/fft_filter.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <future>
#include <set>
#include <thread>

namespace gr::cuband::test
{
namespace
{

std::size_t length_of_call(manners& how, std::mt19937& random, std::size_t offered)
{
    if (how.naps != 0) {
        --how.naps;
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
    }
    return how.longest_call == SIZE_MAX
               ? offered
               : std::min(offered, draw_size(random, 1, how.longest_call));
}

template <class Part>
void append(std::string& bytes, std::complex<float> sample, float full_scale)
{
    const std::array parts{ Part(sample.real() * full_scale),
                            Part(sample.imag() * full_scale) };
    bytes.append(reinterpret_cast<const char*>(parts.data()), sizeof parts);
}

samples noise_and_burst(std::size_t count, std::mt19937& random)
{
    constexpr std::array<float, 4> tone{ 60, 0, -60, 0 };
    samples x(count);
    for (std::size_t n = 0; n < count; ++n) {
        const auto bits = random();
        x[n] = { float(bits & 127) - 63, float(bits >> 8 & 127) - 63 };
        if (n > count / 3 && n < count / 2)
            x[n] += std::complex(tone[n % 4], tone[(n + 3) % 4]);
        x[n] /= 128;
    }
    return x;
}

} // namespace

unsigned setting(const char* name, unsigned usual)
{
    const char* value = std::getenv(name);
    return value == nullptr ? usual : std::stoul(value);
}

void without_hanging(const std::string& description, const std::function<void()>& step)
{
    auto done = std::async(std::launch::async, step);
    if (done.wait_for(std::chrono::minutes(2)) == std::future_status::timeout) {
        std::cerr << "it hangs: " << description << '\n';
        std::abort();
    }
    done.get();
}

unruly_source::unruly_source(std::size_t item_bytes, std::string items,
                             std::vector<gr::tag_t> tags, const manners& how)
    : gr::sync_block("unruly_source", gr::io_signature::make(0, 0, 0),
                     gr::io_signature::make(1, 1, int(item_bytes))),
      d_item_bytes(item_bytes),
      d_items(std::move(items)),
      d_tags(std::move(tags)),
      d_how(how),
      d_random(how.seed)
{
}

bool unruly_source::start()
{
    d_position = 0;
    return true;
}

int unruly_source::work(int items, gr_vector_const_void_star&,
                        gr_vector_void_star& outputs)
{
    const std::size_t length = d_items.size() / d_item_bytes;
    if (d_position == length && stays_open)
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    if (d_position == length)
        return stays_open ? 0 : WORK_DONE;
    if (d_position == length / 2)
        halfway();
    std::size_t left = (d_position < length / 2 ? length / 2 : length) - d_position;
    // A pause just before a tag lets out the outputs on which rounding might put it.
    for (const gr::tag_t& tag : d_tags)
        if (d_how.naps != 0 && tag.offset > d_position)
            left = std::min(left, tag.offset - d_position);
    const std::size_t count =
        length_of_call(d_how, d_random, std::min<std::size_t>(items, left));
    std::memcpy(outputs[0], &d_items[d_position * d_item_bytes], count * d_item_bytes);
    for (const gr::tag_t& tag : d_tags)
        if (tag.offset >= d_position && tag.offset < d_position + count)
            add_item_tag(0, tag);
    d_position += count;
    return int(count);
}

unruly_sink::unruly_sink(std::size_t item_bytes, const manners& how)
    : gr::sync_block("unruly_sink", gr::io_signature::make(1, 1, int(item_bytes)),
                     gr::io_signature::make(0, 0, 0)),
      d_how(how),
      d_random(how.seed)
{
}

int unruly_sink::work(int items, gr_vector_const_void_star& inputs, gr_vector_void_star&)
{
    const std::size_t count = length_of_call(d_how, d_random, items);
    const auto* first = static_cast<const float*>(inputs[0]);
    const std::size_t width = input_signature()->sizeof_stream_item(0) / sizeof(float);
    values.insert(values.end(), first, first + count * width);
    std::vector<gr::tag_t> found;
    get_tags_in_window(found, 0, 0, count);
    tags.insert(tags.end(), found.begin(), found.end());
    items_seen += count;
    return int(count);
}

stimulus::stimulus(const subject& shape, const std::string& format, std::size_t items,
                   const manners& how)
{
    std::mt19937 random(how.seed);
    x = noise_and_burst(items * shape.input_width, random);
    const std::size_t ports = shape.block->input_signature()->max_streams();
    const auto pack = format == "cs8"    ? append<std::int8_t>
                      : format == "cs16" ? append<std::int16_t>
                                         : append<float>;
    const float full_scale = format == "cs8" ? 128 : format == "cs16" ? 32768 : 1;
    for (std::size_t port = 0; port < ports; ++port) {
        std::string bytes;
        for (std::size_t n = port; n < x.size(); n += ports)
            pack(bytes, x[n], full_scale);
        std::vector<gr::tag_t> own(items == 0 ? 0 : draw_size(random, 0, 40));
        for (gr::tag_t& tag : own) {
            // Often at either end. A retune makes the search end a segment.
            const std::size_t drawn =
                random() % 2 ? random() % items : draw_size(random, 0, items - 1);
            tag.offset = random() % 2 ? drawn : items - 1 - drawn;
            tag.key = pmt::mp(tags.size() < 2 ? "rx_freq" : "mark");
            tag.value = pmt::from_uint64(tags.size());
            tags.push_back(tag);
        }
        sources.push_back(std::make_shared<unruly_source>(
            shape.block->input_signature()->sizeof_stream_item(0), std::move(bytes), own,
            manners{ how.longest_call, how.naps, unsigned(random()) }));
    }
}

void stimulus::connect(gr::top_block& flowgraph, const subject& to) const
{
    for (std::size_t port = 0; port < sources.size(); ++port)
        flowgraph.connect(sources[port], 0, to.block, int(port));
}

witness::witness(gr::top_block& flowgraph, const subject& of, const manners& how,
                 bool relay)
    : d_subject(of)
{
    const auto signature = of.block->output_signature();
    const std::size_t item_bytes = signature->sizeof_stream_item(0);
    for (int port = 0; port < signature->max_streams(); ++port) {
        d_sinks.push_back(std::make_shared<unruly_sink>(
            item_bytes, manners{ how.longest_call, how.naps, how.seed + port }));
        if (relay && port == 0 && item_bytes == sizeof(gr_complex)) {
            const auto copy =
                fft_filter::make(1, std::vector<float>{ 1 }, { "auto", "cf32", 1 << 21 });
            flowgraph.connect(of.block, port, copy, 0);
            flowgraph.connect(copy, 0, d_sinks.back(), 0);
        } else {
            flowgraph.connect(of.block, port, d_sinks.back(), 0);
        }
    }
}

std::size_t witness::items_seen() const
{
    std::size_t fewest = SIZE_MAX;
    for (const auto& sink : d_sinks)
        fewest = std::min<std::size_t>(fewest, sink->items_seen);
    return fewest;
}

std::complex<double> witness::value(std::size_t item, std::size_t channel) const
{
    const unruly_sink& sink = *d_sinks[channel % d_sinks.size()];
    const std::size_t on_port = d_subject.output_width / d_sinks.size();
    const std::size_t index = item * on_port + channel / d_sinks.size();
    if (sink.values.size() == 2 * on_port * sink.items_seen)
        return { sink.values[2 * index], sink.values[2 * index + 1] };
    return d_subject.decibels ? std::pow(10., sink.values[index] / 10.)
                              : sink.values[index];
}

void witness::judge(const stimulus& input, bool whole, bool set) const
{
    const std::size_t width = d_subject.output_width;
    std::vector<exact_samples> allowed{ d_subject.definition(input.x, false) };
    if (set)
        allowed.push_back(d_subject.definition(input.x, true));
    // Where a stream has few outputs, all may be far below its samples and taps.
    double peak_power = 0.25;
    for (const auto& definition : allowed)
        for (const auto& each : definition)
            peak_power = std::max(peak_power, std::norm(each));

    const std::size_t due = allowed[0].size() / width;
    for (const auto& sink : d_sinks) {
        CPPUNIT_ASSERT_EQUAL_MESSAGE(d_subject.description,
                                     whole ? due : std::min(due, sink->items_seen.load()),
                                     sink->items_seen.load());
        judge_tags(input, *sink);
    }
    for (std::size_t item = 0, seen = items_seen(); item < seen; ++item) {
        const auto gives_it = [&](const exact_samples& definition) {
            for (std::size_t channel = 0; channel < width; ++channel)
                if (!(std::norm(value(item, channel) -
                                definition[item * width + channel]) <=
                      1e-10 * peak_power))
                    return false;
            return true;
        };
        if (std::ranges::none_of(allowed, gives_it))
            CPPUNIT_FAIL(std::format("{}: item {} of {} is wrong", d_subject.description,
                                     item, due));
    }
}

void witness::judge_tags(const stimulus& input, const unruly_sink& sink) const
{
    using places = std::multiset<std::pair<std::uint64_t, std::uint64_t>>;
    places due;
    for (const gr::tag_t& tag : input.tags)
        if (const auto at = d_subject.tag_position(tag.offset); at < sink.items_seen)
            due.emplace(pmt::to_uint64(tag.value), at);
    places found;
    for (const gr::tag_t& tag : sink.tags)
        if (!pmt::eq(tag.key, pmt::mp("enabled")))
            found.emplace(pmt::to_uint64(tag.value), tag.offset);
    CPPUNIT_ASSERT_MESSAGE(d_subject.description + ": a tag is misplaced", due == found);
}

} // namespace gr::cuband::test
