// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/wideband_search.h>

#include "device/refuse.h"
#include "stages/search/finder.h"
#include "stages/search/noise_floor.h"
#include "stages/search/reporter.h"
#include "stages/search/spectrogram.h"

#include <gnuradio/cuband/stages/spectrum.h>

#include <algorithm>

namespace gr::cuband::stage
{
namespace
{

using namespace search;

// Windows lag half a chunk, so the end of a segment is padded by that much.
std::size_t chunks_to_flush(std::size_t samples)
{
    return divide_up<std::size_t>(samples + chunk_samples / 2, chunk_samples);
}

/// What a batch needs from its spectrograms on. A team for each window leaves much of a
/// GPU idle, so two take turns: each overlaps the other, and the next batch's FFTs.
struct lane {
    lane(device& on, std::size_t max_windows, bool real_samples)
        : chunks(on.allocate<chunk>(1 + max_windows)),
          models(on.allocate<noise_model>(max_windows)),
          signals(on, max_windows, real_samples),
          carried_over(on.make_event()),
          floor_known(on.make_event()),
          searched(on.make_event())
    {
    }

    buffer<chunk> chunks; // the first is the last of the batch before
    buffer<noise_model> models;
    finder signals;
    std::unique_ptr<event> carried_over;
    std::unique_ptr<event> floor_known;
    std::unique_ptr<event> searched;
};

class runner : public stage_runner
{
public:
    runner(const stage_site& site, std::shared_ptr<reporter> host,
           const basic_stage& display, bool real_samples)
        : d_reporter(std::move(host)),
          d_real_samples(real_samples),
          d_max_windows(chunks_to_flush(site.max_inputs + chunk_samples - 1)),
          d_lanes{ lane(site.device, d_max_windows, real_samples),
                   lane(site.device, d_max_windows, real_samples) },
          d_extractor(site, reporter::depth + 2 * std::size_t(chunk_samples)),
          d_spectrogram(site.device,
                        divide_up<std::size_t>(site.max_inputs, chunk_samples) + 1),
          d_display(display.make_runner(site)),
          d_reports(
              site.device.allocate_pinned<window_report>(site.slots * d_max_windows)),
          d_in_flight(site.slots),
          d_transformed(site.device.make_event()),
          d_sides{ site.device.make_queue(), site.device.make_queue() }
    {
        for (auto& each : d_in_flight)
            each.reported = site.device.make_event();
    }

    void reset(queue& on) override
    {
        for (std::size_t turn = 0; turn < d_lanes.size(); ++turn) {
            d_lanes.at(turn).signals.reset(*d_sides.at(turn));
            d_sides.at(turn)->finish();
        }
        d_display->reset(on);
        begin_segment(0);
        const std::lock_guard lock(d_reporter->mutex);
        d_reporter->restart();
    }

    void process(const batch& work) override
    {
        const auto end = std::int64_t(work.first_input + work.inputs);
        std::unique_lock lock(d_reporter->mutex);
        d_thresholds = d_reporter->thresholds;
        const bool extracts = d_reporter->extracts;
        lock.unlock();
        if (extracts)
            d_extractor.keep(work);
        if (work.output != nullptr)
            d_display->process(work);

        const std::size_t waiting = end - d_searched;
        const bool flushes = work.ends_segment && end != d_segment_start;
        const std::size_t windows =
            flushes ? chunks_to_flush(waiting) : waiting / chunk_samples;
        searched& entry = d_in_flight[work.slot];
        entry = { d_searched - chunk_samples,
                  windows,
                  { d_segment_start, end },
                  flushes,
                  std::move(entry.reported) };
        if (windows != 0)
            search_windows(work, std::min<std::size_t>(waiting, windows * chunk_samples),
                           windows);
        if (flushes)
            begin_segment(end);
        d_sides.at(d_turn)->record(*entry.reported);
    }

    std::size_t collect(std::size_t slot) override
    {
        const searched& done = d_in_flight[slot];
        done.reported->wait();
        std::unique_lock lock(d_reporter->mutex);
        std::size_t bytes = 0;
        for (std::size_t index = 0; index < done.windows; ++index) {
            const window_report& report = reports_of(slot)[index];
            d_reporter->add_window(
                report, done.first_window + std::int64_t(index) * chunk_samples,
                done.within);
            bytes += offsetof(window_report, sightings) + report.count * sizeof(sighting);
        }
        if (done.ends_segment)
            d_reporter->end_segment(done.within);

        reporter::orders wanted = std::exchange(d_reporter->to_cut, {});
        lock.unlock();
        bytes += d_extractor.run(wanted.cuts, wanted.pieces.data());
        lock.lock();
        std::move(wanted.pieces.begin(), wanted.pieces.end(),
                  std::back_inserter(d_reporter->results.bursts));
        return bytes;
    }

private:
    struct searched {
        std::int64_t first_window;
        std::size_t windows;
        segment within;
        bool ends_segment;
        std::unique_ptr<event> reported;
    };

    window_report* reports_of(std::size_t slot) const
    {
        return d_reports.data() + slot * d_max_windows;
    }

    void begin_segment(std::int64_t start)
    {
        d_last_chunk = nullptr;
        d_segment_start = d_searched = start;
    }

    void search_windows(const batch& work, std::size_t samples, std::size_t windows)
    {
        const lane& before = d_lanes.at(std::exchange(d_turn, 1 - d_turn));
        lane& mine = d_lanes.at(d_turn);
        chunk* chunks = mine.chunks.data();
        const cf32* first = static_cast<const cf32*>(work.input) +
                            (d_searched - std::int64_t(work.first_input));
        work.queue.wait_for(*mine.searched);
        work.queue.wait_for(*before.carried_over);
        d_spectrogram.compute(work.queue, first, samples, chunks + 1, windows);
        work.queue.record(*d_transformed);

        queue& side = *d_sides.at(d_turn);
        side.wait_for(*before.floor_known);
        if (d_last_chunk == nullptr)
            side.zero(chunks, sizeof(chunk));
        else
            side.copy(chunks, d_last_chunk, sizeof(chunk));
        side.record(*mine.carried_over);
        side.wait_for(*d_transformed);
        estimate_noise(side, chunks, mine.models.data(), windows, d_real_samples);
        side.record(*mine.floor_known);
        mine.signals.find(side, chunks, mine.models.data(), d_thresholds,
                          reports_of(work.slot), windows);
        side.record(*mine.searched);
        d_last_chunk = chunks + windows;
        d_searched += std::int64_t(samples);
    }

    std::shared_ptr<reporter> d_reporter;
    bool d_real_samples;
    std::size_t d_max_windows;
    std::array<lane, 2> d_lanes;
    extractor d_extractor;
    spectrogram d_spectrogram;
    std::unique_ptr<stage_runner> d_display;
    buffer<window_report> d_reports;
    std::vector<searched> d_in_flight;
    seed_thresholds d_thresholds{};
    std::int64_t d_segment_start = 0;
    std::int64_t d_searched = 0;
    std::unique_ptr<event> d_transformed;
    const chunk* d_last_chunk = nullptr; // of this segment
    std::size_t d_turn = 0;
    // One for each lane. They are last, so that they end before any memory goes.
    std::array<std::unique_ptr<queue>, 2> d_sides;
};

basic_stage::sptr make_display(double sample_rate, const search_settings& settings)
{
    if (!(settings.spectrum_rate > 0))
        refuse("wideband_search", "spectrum_rate", settings.spectrum_rate, "above 0");
    checked_range("wideband_search", "spectrum_size", settings.spectrum_size, 2,
                  chunk_samples);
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
    : d_reporter(std::make_shared<reporter>(sample_rate, center_frequency, settings)),
      d_display(make_display(sample_rate, settings)),
      d_real_samples(real_samples)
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
    shape.history = chunk_samples;
    shape.efficient_batch = chunk_samples;
    shape.parallel_batch = 128 * std::size_t(chunk_samples); // a team for each window
    shape.has_side_results = true;
    return shape;
}

std::unique_ptr<stage_runner> wideband_search::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site, d_reporter, *d_display, d_real_samples);
}

} // namespace gr::cuband::stage
