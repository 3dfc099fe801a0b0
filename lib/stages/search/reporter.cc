// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/reporter.h"

#include "device/refuse.h"

#include <algorithm>
#include <format>

namespace gr::cuband::search
{
namespace
{

const char* const owner = "wideband_search";

void check(const search_criteria& criteria)
{
    if (!(criteria.false_alarm_rate >= 1e-30 && criteria.false_alarm_rate <= 1e-4))
        refuse(owner, "false_alarm_rate", criteria.false_alarm_rate,
               "from 1e-30 to 1e-4");
    if (std::isnan(criteria.min_snr_db))
        refuse(owner, "min_snr_db", criteria.min_snr_db, "a number");
    if (!(criteria.min_bandwidth >= 0))
        refuse(owner, "min_bandwidth", criteria.min_bandwidth, "0 or more");
    if (!(criteria.min_duration >= 0))
        refuse(owner, "min_duration", criteria.min_duration, "0 or more");
    for (const auto& [low, high] : criteria.ignored_ranges)
        if (!(low <= high))
            refuse(owner, "the end of one of ignored_ranges", high,
                   std::format("no lower than its start, {}", low));
}

std::int64_t margin_of(const track& signal)
{
    const std::int64_t decimation = signal.converter.value().decimation;
    const std::int64_t tenth = (signal.end - signal.start) / 10;
    return std::min<std::int64_t>(std::clamp(tenth, 64 * decimation, 256 * decimation),
                                  chunk_samples / 4);
}

} // namespace

reporter::reporter(double sample_rate, double center_frequency,
                   const search_settings& settings)
    : tuning(sample_rate, center_frequency),
      d_max_piece(std::int64_t(checked_range(owner, "max_burst_samples",
                                             settings.max_burst_samples, 16,
                                             extractor::max_piece)))
{
    set_criteria(settings.criteria);
}

void reporter::set_criteria(const search_criteria& new_criteria)
{
    check(new_criteria);
    thresholds = thresholds_for(new_criteria.false_alarm_rate);
    criteria = new_criteria;
}

void reporter::restart()
{
    tuning.restart();
    results = {};
    to_cut = {};
    d_tracks.clear();
}

void reporter::add_window(const window_report& report, std::int64_t window_start,
                          segment within)
{
    results.overloads += report.unexamined > 0 ? 1 : 0;
    follow(d_tracks, report, window_start, d_next_id);
    const std::int64_t decided_until = window_start + 3 * window_samples / 4;
    for (auto each = d_tracks.begin(); each != d_tracks.end();) {
        const bool ended = each->end + each->patience() < decided_until;
        hand_out(*each, within, decided_until, ended);
        each = ended ? d_tracks.erase(each) : std::next(each);
    }
}

void reporter::end_segment(segment ended)
{
    for (track& each : d_tracks)
        hand_out(each, ended, ended.end, true);
    d_tracks.clear();
    tuning.forget_before(ended.end);
}

void reporter::hand_out(track& signal, segment within, std::int64_t decided_until,
                        bool ended)
{
    // A short signal is handed out once, whole.
    if (!ended && signal.start > decided_until - chunk_samples)
        return;
    const detection found = describe(signal, within, ended);
    const bool passes = wanted(found);

    // Whatever was begun is finished, even if the criteria have changed since.
    const auto interval = std::max<double>(found.sample_rate, window_samples);
    if (ended ? passes || signal.reported
              : passes && double(signal.end - signal.reported_until) >= interval) {
        results.detections.push_back(found);
        signal.reported = true;
        signal.reported_until = signal.end;
    }

    if (extracts && passes && !signal.converter) {
        signal.converter.emplace(signal.centre(), signal.width());
        signal.next_cut = std::max({ signal.start - margin_of(signal), within.start,
                                     decided_until + chunk_samples - depth });
    }
    if (signal.converter)
        cut_until(signal, found, within,
                  ended ? std::min(signal.end + margin_of(signal), within.end)
                        : std::min({ signal.end, decided_until, within.end }) -
                              signal.converter->decimation,
                  ended);
}

detection reporter::describe(const track& signal, segment within, bool ended) const
{
    detection found;
    found.id = signal.id;
    found.final = ended;
    found.start_sample = std::max(signal.start, within.start);
    found.length = std::min(signal.end, within.end) - found.start_sample;
    found.sample_rate = tuning.sample_rate(found.start_sample);
    found.tuned_frequency = tuning.center_frequency(found.start_sample);
    const auto in_hertz = [&](double frequency) {
        return found.tuned_frequency +
               std::clamp(frequency, -0.5, 0.5) * found.sample_rate;
    };
    found.low_frequency = in_hertz(signal.centre() - signal.width() / 2);
    found.high_frequency = in_hertz(signal.centre() + signal.width() / 2);
    found.power_db = 10 * std::log10(signal.power());
    found.snr_db = 10 * std::log10(signal.snr());
    found.time = tuning.time(found.start_sample);
    return found;
}

bool reporter::wanted(const detection& found) const
{
    const double centre = found.center_frequency();
    return found.snr_db >= criteria.min_snr_db &&
           found.bandwidth() >= criteria.min_bandwidth &&
           double(found.length) / found.sample_rate >= criteria.min_duration &&
           std::none_of(criteria.ignored_ranges.begin(), criteria.ignored_ranges.end(),
                        [&](const frequency_range& range) {
                            return range.first <= centre && centre <= range.second;
                        });
}

void reporter::cut_until(track& signal, const detection& found, segment within,
                         std::int64_t end, bool ended)
{
    const down_converter& converter = signal.converter.value();
    while (signal.next_cut < end) {
        const std::int64_t outputs =
            std::min(divide_up<std::int64_t>(end - signal.next_cut, converter.decimation),
                     d_max_piece);
        to_cut.cuts.push_back(
            { converter, signal.next_cut, within.start, within.end, int(outputs) });

        burst_piece& piece = to_cut.pieces.emplace_back();
        piece.signal = found;
        piece.piece = signal.pieces++;
        piece.start_sample = signal.next_cut;
        piece.decimation = converter.decimation;
        piece.center_frequency =
            found.tuned_frequency + converter.frequency() * found.sample_rate;
        piece.time = tuning.time(piece.start_sample);
        signal.next_cut += outputs * converter.decimation;
        piece.final = ended && signal.next_cut >= end;
    }
}

} // namespace gr::cuband::search
