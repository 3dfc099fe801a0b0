// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/recording_source.h>

#include "blocks/feasible_ring.h"
#include "blocks/log.h"
#include "blocks/pmt_values.h"
#include "device/refuse.h"
#include "recording/clues.h"
#include "recording/reader.h"

#include <gnuradio/io_signature.h>

#include <algorithm>
#include <format>
#include <limits>

namespace gr::cuband
{
namespace
{

constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();
/// Long enough calls that the threads' waking is small beside their reading.
constexpr std::size_t ring_bytes = std::size_t(64) << 20;
constexpr std::size_t call_bytes = std::size_t(24) << 20;

sample_type choose_type(const recording& opened, const std::string& wanted)
{
    const sample_type nearest = opened.stored.nearest_type();
    if (wanted == "cf32")
        return sample_type::cf32;
    if (!wanted.empty() && wanted != to_string(nearest))
        refuse("recording_source", "output_format", wanted,
               "cf32 or, for " + opened.data_path + ", " + to_string(nearest));
    return nearest;
}

std::uint64_t to_samples(const char* parameter, double seconds, double rate)
{
    if (!(seconds >= 0 && seconds * rate < 0x1p62))
        refuse("recording_source", parameter, seconds, "0 seconds or more, and finite");
    return std::llround(seconds * rate);
}

} // namespace

recording_source::sptr recording_source::make(const std::string& path,
                                              const recording_hints& hints,
                                              const playback& play)
{
    return sptr(new recording_source(recording::open(path, hints), play));
}

recording_source::recording_source(recording opened, const playback& play)
    : gr::sync_block(
          "recording_source", gr::io_signature::make(0, 0, 0),
          gr::io_signature::make(
              1, 1, int(sample_bytes(choose_type(opened, play.output_format))))),
      d_recording(std::move(opened)),
      d_output_type(choose_type(d_recording, play.output_format)),
      d_repeat(play.repeat),
      d_tuned(std::ranges::any_of(
          d_recording.captures,
          [](const capture& each) { return each.center_frequency.has_value(); })),
      d_first(to_samples("start", play.start, d_recording.sample_rate)),
      d_end(d_recording.samples.value_or(endless)),
      d_position(d_recording.samples ? d_first : 0),
      d_reader(std::make_unique<recording_reader>(d_recording, d_output_type))
{
    if (d_first != 0 && d_first >= d_end)
        refuse("recording_source", "start", play.start,
               std::format("before the end of the recording, at {} s",
                           double(d_end) / d_recording.sample_rate));
    if (play.duration)
        d_end = std::min(d_end, d_first + to_samples("duration", *play.duration,
                                                     d_recording.sample_rate));
    if (d_repeat && !d_recording.samples)
        refuse("recording_source", "repeat", "true", "false for a pipe");
    const std::size_t item_bytes = sample_bytes(d_output_type);
    if (d_recording.samples > 4 * ring_bytes / item_bytes || d_repeat) {
        set_min_output_buffer(
            0, long(feasible_ring_items(ring_bytes / item_bytes, item_bytes)));
        set_max_noutput_items(int(call_bytes / item_bytes));
    }
    for (const std::string& warning : d_recording.warnings)
        log_line(*d_logger, spdlog::level::warn, "{}: {}", d_recording.data_path,
                 warning);
}

recording_source::~recording_source() = default;

std::optional<std::uint64_t> recording_source::end_sample() const
{
    return d_end == endless ? std::nullopt : std::optional(d_end);
}

std::string recording_source::last_error() const
{
    const std::lock_guard lock(d_error_mutex);
    return d_error;
}

int recording_source::work(int noutput_items, gr_vector_const_void_star& /*input_items*/,
                           gr_vector_void_star& output_items)
{
    if (d_position == d_end && d_repeat)
        d_position = d_first;
    if (d_position == d_end || d_finishing)
        return WORK_DONE;
    try {
        return play(noutput_items, output_items[0]);
    } catch (const std::exception& error) {
        const std::lock_guard lock(d_error_mutex);
        d_error = d_recording.data_path + ": " + error.what();
        log_line(*d_logger, spdlog::level::err, "{}", d_error);
        return WORK_DONE;
    }
}

int recording_source::play(std::size_t most, void* to)
{
    const auto& captures = d_recording.captures;
    const auto next = std::ranges::partition_point(
        captures, [&](const capture& each) { return each.first_sample <= d_position; });
    const capture& within = *std::prev(next);
    // A pipe cannot seek: what comes before the start is read and dropped.
    const bool skips = d_position < d_first;
    const std::uint64_t end =
        skips ? d_first
              : std::min(d_end, next == captures.end() ? endless : next->first_sample);
    std::optional<std::size_t> count = std::min<std::uint64_t>(most, end - d_position);
    if (d_recording.samples)
        d_reader->read(within, d_position, *count, to);
    else
        count = d_reader->read_next(*count, to);
    if (!count) {
        if (d_reader->leftover_bytes() != 0)
            log_line(*d_logger, spdlog::level::warn, "{}: its last sample is cut off",
                     d_recording.data_path);
        return WORK_DONE;
    }

    const std::size_t played = skips ? 0 : *count;
    if (played != 0 && (d_position == d_first || d_position == within.first_sample ||
                        nitems_written(0) == 0))
        tag(within);
    d_position += *count;
    d_played += played;
    return int(played);
}

void recording_source::tag(const capture& within)
{
    const auto add = [this](const char* key, const pmt::pmt_t& value) {
        add_item_tag(0, nitems_written(0), pmt::mp(key), value, alias_pmt());
    };
    add("rx_rate", pmt::from_double(d_recording.sample_rate));
    // A capture with no frequency does not inherit the one before.
    if (d_tuned)
        add("rx_freq", pmt::from_double(within.center_frequency.value_or(0)));
    const long double later = static_cast<long double>(d_position - within.first_sample) /
                              d_recording.sample_rate;
    if (const auto time = within.time ? date_after(*within.time, later) : std::nullopt)
        add("rx_time", to_pmt(*time));
}

} // namespace gr::cuband
