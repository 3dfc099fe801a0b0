// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/reporter.h"

#include "device/refuse.h"

#include <algorithm>
#include <cmath>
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

std::int64_t margin_of(const track& signal, const down_converter& converter)
{
    const std::int64_t decimation = converter.decimation;
    return std::min<std::int64_t>(
        std::clamp(signal.time.length() / 10, 64 * decimation, 256 * decimation),
        longest_chunk / 4);
}

double checked_interval(double seconds)
{
    if (!(seconds > 0))
        refuse(owner, "report_interval", seconds,
               "above 0, or inf for final reports only");
    return seconds;
}

} // namespace

reporter::reporter(double sample_rate, double center_frequency,
                   const search_settings& settings, bool real_samples)
    : tuning(sample_rate, center_frequency),
      sizes(plan_for(sample_rate, settings.choices, real_samples)),
      early_sizes(std::isinf(settings.choices.report_interval.value_or(0))
                      ? std::nullopt
                      : early_plan_for(sizes, sample_rate)),
      d_max_piece(std::int64_t(checked_range(owner, "max_burst_samples",
                                             settings.max_burst_samples, 16,
                                             extractor::max_piece))),
      d_planned_rate(sample_rate),
      d_report_interval(checked_interval(settings.choices.report_interval.value_or(1))),
      d_tracker(sizes),
      d_early_tracker(early_sizes.value_or(sizes))
{
    set_criteria(settings.criteria);
}

// A faint signal is reported up to four steps after its start.
std::int64_t reporter::depth() const
{
    return std::int64_t(4) * sizes.step() + longest_chunk;
}

// Windows of a quarter of the time would make four times the work and show no more.
bool reporter::reports_early(std::int64_t sample) const
{
    return early_sizes && tuning.sample_rate(sample) < 4 * d_planned_rate;
}

void reporter::set_criteria(const search_criteria& new_criteria)
{
    check(new_criteria);
    limits = thresholds_for(new_criteria.false_alarm_rate);
    criteria = new_criteria;
}

void reporter::restart()
{
    tuning.restart();
    results = {};
    to_cut = {};
    d_tracker.clear();
    d_early_tracker.clear();
    d_announced.clear();
}

void reporter::add_step(const step_report& report, const interval& segment)
{
    results.overloads += report.lasting.left_out > 0 ? 1 : 0;
    for (const window_report& window : report.bursts)
        results.overloads += window.left_out > 0 ? 1 : 0;
    d_searched = report.lasting.whole.end;
    d_tracker.add(report);
    if (report.lasting.middle.end < d_searched)
        hand_out_all(segment, false);
}

void reporter::add_early_step(const step_report& report, const interval& segment)
{
    d_early_tracker.add(report);
    const std::int64_t now = report.lasting.whole.end;
    for (const auto& each : d_early_tracker.tracks()) {
        if (each->is_absorbed || !is_due(*each, now))
            continue;
        const band edges = each->edges();
        // Short windows may show in pieces what the long ones show whole.
        const auto is_near = [&](const interval& time, const band& other) {
            return other.overlap(edges) > 0 && time.overlap(each->time) > 0;
        };
        const bool is_tracked =
            std::ranges::any_of(d_tracker.tracks(), [&](const auto& known) {
                const bool is_open = known->time.end >= d_tracker.decided_until();
                return is_near({ known->time.start, is_open ? now : known->time.end },
                               known->latest.span);
            });
        const auto announced =
            std::ranges::find_if(d_announced, [&](const announcement& known) {
                return known.id == each->id || is_near(known.time, known.edges);
            });
        const detection found = describe(*each, segment, false);
        if (is_tracked || (announced != d_announced.end() && announced->id != each->id) ||
            !wanted(found) || is_dc_offset(*each, segment, false))
            continue;
        if (!each->id) {
            each->id = d_next_id++;
            d_announced.push_back(
                { .id = *each->id, .time = each->time, .edges = edges });
        }
        results.detections.push_back(found);
        results.detections.back().id = *each->id;
        each->reported_at = now;
    }
    d_early_tracker.remove_ended(false);
}

void reporter::end_segment(const interval& segment)
{
    d_tracker.finish();
    hand_out_all(segment, true);
    d_early_tracker.clear();
    d_announced.clear();
    tuning.forget_before(segment.end);
}

void reporter::hand_out_all(const interval& segment, bool ends_segment)
{
    std::vector<track*> due;
    for (const auto& each : d_tracker.tracks())
        if (!each->is_absorbed &&
            (ends_segment || extracts || d_tracker.has_ended(*each) ||
             is_due(*each, d_searched)))
            due.push_back(each.get());
    std::ranges::stable_sort(due, {}, [](const track* each) { return each->time.start; });
    for (track* each : due)
        hand_out(*each, segment, ends_segment || d_tracker.has_ended(*each));
    d_tracker.remove_ended(ends_segment);
    std::erase_if(d_announced, [&](const announcement& each) {
        return each.time.end < d_tracker.decided_until() - depth();
    });
}

bool reporter::is_due(const track& signal, std::int64_t now) const
{
    return !std::isinf(d_report_interval) &&
           (!signal.reported_at ||
            (double(now - *signal.reported_at) >=
                 d_report_interval * tuning.sample_rate(signal.time.start) &&
             signal.time.end > *signal.reported_at));
}

/// A track takes the id under which the early plan announced it.
void reporter::name(track& signal)
{
    const band edges = signal.latest.span.joined(signal.edges());
    const auto fit = [&](const announcement& each) {
        return each.time.overlap(signal.time) > 0
                   ? each.edges.likeness(edges) * double(each.time.overlap(signal.time)) /
                         double(each.time.length())
                   : 0;
    };
    const auto best = std::ranges::max_element(d_announced, {}, fit);
    if (best == d_announced.end() || fit(*best) <= 0) {
        signal.id = d_next_id++;
        return;
    }
    signal.id = best->id;
    signal.reported_at = best->time.end;
    d_announced.erase(best);
}

void reporter::hand_out(track& signal, const interval& segment, bool ended)
{
    detection found = describe(signal, segment, ended);
    const bool passes = wanted(found) && !is_dc_offset(signal, segment, ended);
    if (passes && !signal.id)
        name(signal);
    found.id = signal.id.value_or(0);

    // Whatever was begun is finished, even if the criteria have changed since.
    if (ended ? passes || signal.reported_at : passes && is_due(signal, d_searched)) {
        results.detections.push_back(found);
        signal.reported_at = d_searched;
    }

    // A short signal is cut once, whole.
    const std::int64_t decided = d_tracker.decided_until();
    const std::int64_t oldest = d_searched - depth();
    if (extracts && passes && !signal.converter &&
        (ended || signal.time.start <= decided - sizes.step())) {
        const band edges = signal.edges();
        signal.converter.emplace(edges.centre(), edges.width());
        signal.next_cut =
            std::max({ signal.time.start - margin_of(signal, *signal.converter),
                       segment.start, oldest });
    }
    if (!signal.converter)
        return;
    // The samples of a long pause are cut before they are lost. One output is always left
    // for the final piece.
    const down_converter& converter = *signal.converter;
    const std::int64_t end =
        ended ? std::min(std::max(signal.time.end + margin_of(signal, converter),
                                  signal.next_cut + 1),
                         segment.end)
              : std::max(std::min(signal.time.end, decided) - converter.decimation,
                         oldest + sizes.step());
    cut_until(signal, found, segment, end, ended);
}

detection reporter::describe(const track& signal, const interval& segment,
                             bool ended) const
{
    detection found;
    found.final = ended;
    found.start_sample = signal.time.start;
    found.length = std::min(signal.time.end, segment.end) - signal.time.start;
    found.sample_rate = tuning.sample_rate(found.start_sample);
    found.tuned_frequency = tuning.center_frequency(found.start_sample);
    const auto in_hertz = [&](double frequency) {
        return found.tuned_frequency +
               std::clamp(frequency, -0.5, 0.5) * found.sample_rate;
    };
    const band edges = signal.edges();
    found.low_frequency = in_hertz(edges.low);
    found.high_frequency = in_hertz(edges.high);
    found.power_db = 10 * std::log10(signal.power() * (sizes.real_samples ? 2 : 1));
    found.snr_db = 10 * std::log10(signal.snr());
    found.time = tuning.time(found.start_sample);
    return found;
}

/// A bare line at 0 Hz is a signal only if it was seen to start and to stop.
bool reporter::is_dc_offset(const track& signal, const interval& segment,
                            bool ended) const
{
    const band edges = signal.edges();
    const std::int64_t frame = sizes.size(sizes.top);
    const bool is_line = signal.latest.is(sighting::line) && !signal.has_sidebands();
    return is_line &&
           std::abs(edges.centre()) <
               std::max(edges.width() / 2, 1. / sizes.size(sizes.finest)) &&
           (!ended || !signal.was_burst || signal.time.start < segment.start + frame ||
            signal.time.end > std::min(segment.end, d_searched) - frame);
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

void reporter::cut_until(track& signal, const detection& found, const interval& segment,
                         std::int64_t end, bool ended)
{
    const down_converter& converter = signal.converter.value();
    while (signal.next_cut < end) {
        const std::int64_t outputs =
            std::min(divide_up<std::int64_t>(end - signal.next_cut, converter.decimation),
                     d_max_piece);
        to_cut.cuts.push_back(
            { converter, signal.next_cut, segment.start, segment.end, int(outputs) });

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
