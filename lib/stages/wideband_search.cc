// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/wideband_search.h>

#include "device/refuse.h"
#include "stages/search/reporter.h"

#include <gnuradio/cuband/stages/spectrum.h>

#include <algorithm>

namespace gr::cuband::stage
{
namespace
{

using namespace search;

std::size_t bytes_of(const step_report& report)
{
    const auto of_window = [](const window_report& each) {
        return sizeof(tally) + each.sightings.size_bytes();
    };
    std::size_t bytes = of_window(report.lasting);
    for (const auto* windows : { &report.bursts, &report.long_sums })
        for (const window_report& each : *windows)
            bytes += of_window(each);
    return bytes;
}

class runner : public stage_runner
{
public:
    runner(const stage_site& site, std::shared_ptr<reporter> host,
           const basic_stage& display)
        : d_reporter(std::move(host)),
          d_extractor(site,
                      d_reporter->depth() + std::size_t(2) * d_reporter->sizes.unit()),
          d_display(display.make_runner(site)),
          d_in_flight(site.slots),
          d_detector(site, d_reporter->sizes)
    {
        if (d_reporter->early_sizes)
            d_early.emplace(site, *d_reporter->early_sizes);
    }

    void reset(queue& on) override
    {
        d_detector.reset();
        if (d_early)
            d_early->reset();
        d_display->reset(on);
        d_segment_start = 0;
        const std::lock_guard lock(d_reporter->mutex);
        d_reporter->restart();
    }

    void process(const batch& work) override
    {
        std::unique_lock lock(d_reporter->mutex);
        const thresholds limits = d_reporter->limits;
        const bool extracts = d_reporter->extracts;
        const bool reports_early = d_reporter->reports_early(d_segment_start);
        lock.unlock();
        if (extracts)
            d_extractor.keep(work);
        if (work.output != nullptr)
            d_display->process(work);
        d_detector.process(work, limits);
        if (d_early && reports_early)
            d_early->process(work, limits);
        else if (d_early)
            d_early->skip(work);

        const auto end = std::int64_t(work.first_input + work.inputs);
        d_in_flight[work.slot] = { .segment = { .start = d_segment_start, .end = end },
                                   .ends_segment = work.ends_segment };
        if (work.ends_segment)
            d_segment_start = end;
    }

    std::size_t collect(std::size_t slot) override
    {
        const auto& [segment, ends_segment] = d_in_flight[slot];
        const std::vector<step_report> steps = d_detector.collect(slot);
        std::vector<step_report> early =
            d_early ? d_early->collect(slot) : std::vector<step_report>{};
        // The final reports follow at once on a segment's last early window.
        if (ends_segment && !early.empty())
            early.pop_back();

        std::unique_lock lock(d_reporter->mutex);
        std::size_t bytes = 0;
        auto next = early.begin();
        const auto add_early_until = [&](std::int64_t end) {
            for (; next != early.end() && next->lasting.whole.end < end; ++next) {
                d_reporter->add_early_step(*next, segment);
                bytes += bytes_of(*next);
            }
        };
        for (const step_report& step : steps) {
            add_early_until(step.lasting.whole.end);
            d_reporter->add_step(step, segment);
            bytes += bytes_of(step);
        }
        add_early_until(INT64_MAX);
        if (ends_segment)
            d_reporter->end_segment(segment);

        reporter::orders wanted = std::exchange(d_reporter->to_cut, {});
        lock.unlock();
        bytes += d_extractor.run(wanted.cuts, wanted.pieces.data());
        lock.lock();
        std::ranges::move(wanted.pieces, std::back_inserter(d_reporter->results.bursts));
        return bytes;
    }

private:
    struct in_flight {
        interval segment;
        bool ends_segment = false;
    };

    std::shared_ptr<reporter> d_reporter;
    extractor d_extractor;
    std::unique_ptr<stage_runner> d_display;
    std::vector<in_flight> d_in_flight;
    std::int64_t d_segment_start = 0;
    detector d_detector;
    std::optional<detector> d_early;
};

basic_stage::sptr make_display(double sample_rate, const search_settings& settings)
{
    if (!(settings.spectrum_rate > 0))
        refuse("wideband_search", "spectrum_rate", settings.spectrum_rate, "above 0");
    checked_range("wideband_search", "spectrum_size", settings.spectrum_size, 2,
                  longest_chunk);
    spectrum_settings rows;
    rows.size = settings.spectrum_size;
    rows.average =
        std::llround(std::clamp(sample_rate / settings.spectrum_rate / double(rows.size),
                                1., double(spectrum::max_average)));
    rows.max_hold = settings.spectrum_max_hold;
    return std::make_shared<spectrum>(rows);
}

} // namespace

wideband_search::wideband_search(double sample_rate, double center_frequency,
                                 const search_settings& settings, bool real_samples)
    : d_reporter(std::make_shared<reporter>(sample_rate, center_frequency, settings,
                                            real_samples)),
      d_display(make_display(sample_rate, settings))
{
}

search_criteria wideband_search::criteria() const
{
    const std::lock_guard lock(d_reporter->mutex);
    return d_reporter->criteria;
}

void wideband_search::change_criteria(const std::function<void(search_criteria&)>& change)
{
    const std::lock_guard lock(d_reporter->mutex);
    search_criteria changed = d_reporter->criteria;
    change(changed);
    d_reporter->set_criteria(changed);
}

void wideband_search::extract_bursts(bool wanted)
{
    const std::lock_guard lock(d_reporter->mutex);
    d_reporter->extracts = wanted;
}

bool wideband_search::note_center_frequency(std::uint64_t sample, double frequency)
{
    const std::lock_guard lock(d_reporter->mutex);
    return d_reporter->tuning.note_center_frequency(sample, frequency);
}

bool wideband_search::note_sample_rate(std::uint64_t sample, double rate)
{
    const std::lock_guard lock(d_reporter->mutex);
    return d_reporter->tuning.note_sample_rate(sample, rate);
}

bool wideband_search::note_time(std::uint64_t sample, utc_time time)
{
    const std::lock_guard lock(d_reporter->mutex);
    return d_reporter->tuning.note_time(sample, time);
}

search_results wideband_search::take_results()
{
    const std::lock_guard lock(d_reporter->mutex);
    return std::exchange(d_reporter->results, {});
}

stage_geometry wideband_search::geometry(const stream_format& input) const
{
    stage_geometry shape = d_display->geometry(input);
    const std::size_t unit = d_reporter->sizes.unit();
    shape.history = std::max(shape.history, unit);
    shape.efficient_batch = unit;
    // A team for each window of bursts.
    shape.parallel_batch = std::max(128 * std::size_t(d_reporter->sizes.chunk()), unit);
    shape.has_side_results = true;
    return shape;
}

std::unique_ptr<stage_runner> wideband_search::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site, d_reporter, *d_display);
}

} // namespace gr::cuband::stage
