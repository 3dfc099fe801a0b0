// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/wideband_search.h>

#include "blocks/log.h"
#include "blocks/message_outlet.h"
#include "blocks/pmt_values.h"
#include "stages/checks.h"

#include <algorithm>

namespace gr::cuband
{
namespace
{

// Below the 8,192 at which the scheduler starts to drop messages.
constexpr std::size_t queued_messages = 1024;
constexpr std::size_t queued_samples = 1 << 22;

pmt::pmt_t dictionary(std::initializer_list<std::pair<const char*, pmt::pmt_t>> entries,
                      const std::optional<utc_time>& time)
{
    pmt::pmt_t result = pmt::make_dict();
    if (time)
        result = pmt::dict_add(result, pmt::mp("rx_time"), to_pmt(*time));
    for (const auto& [key, value] : entries)
        result = pmt::dict_add(result, pmt::mp(key), value);
    return result;
}

pmt::pmt_t to_message(const detection& found)
{
    return dictionary(
        { { "id", pmt::from_uint64(found.id) },
          { "final", pmt::from_bool(found.final) },
          { "start_sample", pmt::from_uint64(found.start_sample) },
          { "length", pmt::from_uint64(found.length) },
          { "center_frequency", pmt::from_double(found.center_frequency()) },
          { "bandwidth", pmt::from_double(found.bandwidth()) },
          { "low_frequency", pmt::from_double(found.low_frequency) },
          { "high_frequency", pmt::from_double(found.high_frequency) },
          { "power_db", pmt::from_double(found.power_db) },
          { "snr_db", pmt::from_double(found.snr_db) },
          { "sample_rate", pmt::from_double(found.sample_rate) },
          { "tuned_frequency", pmt::from_double(found.tuned_frequency) } },
        found.time);
}

pmt::pmt_t to_message(const burst_piece& piece)
{
    return pmt::cons(
        dictionary({ { "id", pmt::from_uint64(piece.signal.id) },
                     { "piece", pmt::from_uint64(piece.piece) },
                     { "final", pmt::from_bool(piece.final) },
                     { "start_sample", pmt::from_uint64(piece.start_sample) },
                     { "decimation", pmt::from_uint64(piece.decimation) },
                     { "sample_rate", pmt::from_double(piece.sample_rate()) },
                     { "center_frequency", pmt::from_double(piece.center_frequency) },
                     { "bandwidth", pmt::from_double(piece.signal.bandwidth()) },
                     { "snr_db", pmt::from_double(piece.signal.snr_db) } },
                   piece.time),
        pmt::init_c32vector(piece.samples.size(), piece.samples));
}

/// Tuples, vectors and lists nest in any way; the numbers in them count, in order.
void flatten(const pmt::pmt_t& value,
             std::vector<double>& numbers) // NOLINT(misc-no-recursion)
{
    if (pmt::is_pair(value)) {
        flatten(pmt::car(value), numbers);
        flatten(pmt::cdr(value), numbers);
    } else if (pmt::is_tuple(value) || pmt::is_vector(value)) {
        const pmt::pmt_t tuple = pmt::to_tuple(value);
        for (std::size_t i = 0; i < pmt::length(tuple); ++i)
            flatten(pmt::tuple_ref(tuple, i), numbers);
    } else if (pmt::is_f64vector(value)) {
        for (const double number : pmt::f64vector_elements(value))
            numbers.push_back(number);
    } else if (!pmt::is_null(value)) {
        numbers.push_back(to_number(value));
    }
}

std::vector<frequency_range> to_ranges(const pmt::pmt_t& value)
{
    std::vector<double> edges;
    flatten(value, edges);
    if (edges.size() % 2 != 0)
        refuse("wideband_search", "ignored_ranges", value, "pairs of frequencies");
    std::vector<frequency_range> ranges;
    for (std::size_t i = 0; i < edges.size(); i += 2)
        ranges.emplace_back(edges[i], edges[i + 1]);
    return ranges;
}

void apply(const std::string& key, const pmt::pmt_t& value, search_criteria& criteria)
{
    if (key == "false_alarm_rate")
        criteria.false_alarm_rate = to_number(value);
    else if (key == "min_snr_db")
        criteria.min_snr_db = to_number(value);
    else if (key == "min_bandwidth")
        criteria.min_bandwidth = to_number(value);
    else if (key == "min_duration")
        criteria.min_duration = to_number(value);
    else if (key == "ignored_ranges")
        criteria.ignored_ranges = to_ranges(value);
    else
        refuse("wideband_search", "a key", key,
               "false_alarm_rate, min_snr_db, min_bandwidth, min_duration or "
               "ignored_ranges");
}

} // namespace

wideband_search::sptr wideband_search::make(double sample_rate, double center_frequency,
                                            const search_settings& settings,
                                            const block_options& options)
{
    const bool real_samples = !is_complex(parse_sample_type(options.input_format));
    return sptr(
        new wideband_search(std::make_shared<stage::wideband_search>(
                                sample_rate, center_frequency, settings, real_samples),
                            options));
}

wideband_search::wideband_search(std::shared_ptr<stage::wideband_search> stage,
                                 const block_options& options)
    : stream_block("wideband_search", { stage }, { false, true, 0, true }, options),
      d_stage(std::move(stage))
{
    message_port_register_out(pmt::mp("detections"));
    message_port_register_out(pmt::mp("bursts"));
    take_commands([this](const pmt::pmt_t& command) { obey(command); });
}

void wideband_search::set_false_alarm_rate(double per_sample)
{
    d_stage->change_criteria(
        [=](search_criteria& now) { now.false_alarm_rate = per_sample; });
}

void wideband_search::set_min_snr_db(double decibels)
{
    d_stage->change_criteria([=](search_criteria& now) { now.min_snr_db = decibels; });
}

void wideband_search::set_min_bandwidth(double hertz)
{
    d_stage->change_criteria([=](search_criteria& now) { now.min_bandwidth = hertz; });
}

void wideband_search::set_min_duration(double seconds)
{
    d_stage->change_criteria([=](search_criteria& now) { now.min_duration = seconds; });
}

void wideband_search::set_ignored_ranges(const std::vector<frequency_range>& ranges)
{
    d_stage->change_criteria([&](search_criteria& now) { now.ignored_ranges = ranges; });
}

void wideband_search::set_center_frequency(double hertz)
{
    d_retune = checked_finite("wideband_search", "center_frequency", hertz);
}

// Takes one (key . value) pair or a dictionary, and applies all of it or nothing.
void wideband_search::obey(const pmt::pmt_t& command)
{
    d_stage->change_criteria([&](search_criteria& now) {
        pmt::pmt_t rest =
            pmt::is_symbol(pmt::car(command)) ? pmt::list1(command) : command;
        for (; !pmt::is_null(rest); rest = pmt::cdr(rest))
            apply(pmt::symbol_to_string(pmt::caar(rest)), pmt::cdar(rest), now);
    });
}

void wideband_search::stream_started()
{
    d_stage->extract_bursts(message_outlet(*this, pmt::mp("bursts")).connected());
}

bool wideband_search::input_arrived(std::uint64_t first)
{
    const double hertz = d_retune.exchange(NAN);
    return !std::isnan(hertz) && d_stage->note_center_frequency(first, hertz);
}

bool wideband_search::input_tag(const gr::tag_t& tag)
{
    const std::string key = pmt::is_symbol(tag.key) ? pmt::symbol_to_string(tag.key) : "";
    try {
        if (key == "rx_freq")
            return d_stage->note_center_frequency(tag.offset, to_number(tag.value));
        if (key == "rx_rate")
            return d_stage->note_sample_rate(tag.offset, to_number(tag.value));
        if (key == "rx_time")
            return d_stage->note_time(tag.offset, to_time(tag.value));
    } catch (const std::exception& error) {
        log_line(*d_logger, spdlog::level::warn,
                 "ignoring the {} tag on sample {}: {:.400}", key, tag.offset,
                 error.what());
    }
    return false;
}

void wideband_search::batches_finished(bool stream_ended)
{
    const search_results results = d_stage->take_results();
    if (results.overloads != 0) {
        d_overloads += results.overloads;
        log_line(*d_logger, spdlog::level::warn,
                 "too many signals at once: the weakest are not reported");
    }
    if (results.detections.empty() && results.bursts.empty() && !stream_ended)
        return;

    message_outlet detections(*this, pmt::mp("detections"));
    message_outlet bursts(*this, pmt::mp("bursts"));
    for (const burst_piece& piece : results.bursts)
        bursts.publish(to_message(piece),
                       std::min(queued_messages, queued_samples / piece.samples.size()));
    for (const detection& found : results.detections)
        detections.publish(to_message(found), queued_messages);
    if (stream_ended) {
        bursts.wait_until_taken();
        detections.wait_until_taken();
    }
}

} // namespace gr::cuband
