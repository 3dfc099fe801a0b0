// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/detector.h"

namespace gr::cuband::search
{
namespace
{

template <class T>
T round_up(T value, T multiple)
{
    return divide_up(value, multiple) * multiple;
}

window_report report_of(const sighting_table& table, int index, interval whole,
                        interval middle)
{
    const tally found = table.tallies[index];
    return { .whole = whole,
             .middle = middle,
             .sightings = { table.of(index), std::size_t(found.count) },
             .left_out = found.left_out };
}

} // namespace

detector::pinned_table::pinned_table(device& on, std::size_t slots, int windows,
                                     int capacity)
    : windows(windows),
      capacity(capacity),
      tallies(on.allocate_pinned<tally>(slots * windows)),
      rows(on.allocate_pinned<sighting>(tallies.size() * capacity))
{
}

sighting_table detector::pinned_table::of(std::size_t slot) const
{
    return { .tallies = tallies.data() + slot * windows,
             .rows = rows.data() + slot * windows * capacity,
             .capacity = capacity };
}

// The ring holds the batch that is being transformed, the one that is being searched, and
// the two steps before that.
detector::detector(const stage_site& site, const plan& sizes)
    : d_sizes(sizes),
      d_max_samples(round_up(int(site.max_inputs), sizes.unit()) + sizes.unit()),
      d_max_steps(divide_up(d_max_samples, sizes.step()) + 1),
      d_max_windows((d_max_samples + 2 * sizes.step()) / sizes.chunk()),
      d_ring(2 * d_max_samples + 2 * sizes.step() + sizes.unit()),
      d_cells(site.device.allocate<cell>(std::size_t(d_ring) * (sizes.finest + 1))),
      d_tiles(site.device.allocate<float>(std::size_t(d_ring) / 16 * tile_shapes *
                                          (sizes.top + 1))),
      d_levels(site.device.allocate<chunk_levels>(d_ring / sizes.chunk())),
      d_models(site.device.allocate<noise_model>(d_levels.size())),
      d_spectra(site.device, sizes, d_max_steps),
      d_lasting(site.device, sizes, d_spectra.capacity(), d_max_steps),

      d_lasting_table(site.device, site.slots, d_spectra.capacity(),
                      lasting_detector::capacity_for(sizes)),
      d_burst_table(site.device, site.slots, d_max_windows,
                    burst_detector::capacity_for(sizes)),
      d_slots(site.slots),
      d_cells_ready(site.device.make_event()),
      d_side_done(site.device.make_event()),
      d_searched{ site.device.make_event(), site.device.make_event() },
      d_spectrogram(site.device, sizes, d_max_samples),
      d_bursts{ burst_detector(site.device, sizes, d_max_windows),
                burst_detector(site.device, sizes, d_max_windows) },
      d_side(site.device.make_urgent_queue())
{
    for (slot& each : d_slots)
        each.reported = site.device.make_event();
}

void detector::reset()
{
    d_side->finish();
    for (const burst_detector& each : d_bursts)
        each.fits().finish();
    begin_segment(0);
}

void detector::begin_segment(std::int64_t start)
{
    d_origin =
        (d_origin + round_up<std::int64_t>(d_transformed, d_sizes.unit())) % d_ring;
    d_segment_start = start;
    d_transformed = d_floors = d_steps = 0;
}

cell_view detector::view_from(std::int64_t sample, std::int64_t end) const
{
    return { .sizes = d_sizes,
             .cells = d_cells.data(),
             .tiles = d_tiles.data(),
             .levels = d_levels.data(),
             .ring = d_ring,
             .origin = int((d_origin + sample) % d_ring),
             .samples = int(end - sample),
             .row_bits = d_spectrogram.row_bits() };
}

floor_work detector::noise_from(std::int64_t sample) const
{
    return { .view = view_from(sample, d_transformed),
             .models = d_models.data(),
             .begins_segment = sample == 0 };
}

std::int64_t detector::first_burst_window(std::int64_t window) const
{
    const int chunks = d_sizes.step() / d_sizes.chunk();
    return window == 0 ? 0 : window * chunks + chunks / 2;
}

std::int64_t detector::end_of_burst_windows(const slot& batch, std::int64_t window) const
{
    const bool is_last = batch.steps.ends_segment &&
                         window == batch.steps.first_window() + batch.steps.windows() - 1;
    return is_last ? most<std::int64_t>(
                         divide_up<std::int64_t>(batch.samples, d_sizes.chunk()) - 1, 1)
                   : first_burst_window(window + 1);
}

void detector::process(const batch& work, const thresholds& limits)
{
    const auto end = std::int64_t(work.first_input + work.inputs);
    const std::int64_t length = end - d_segment_start;
    // A unit waits for one more sample, so the end of a segment always makes a last
    // window.
    const std::int64_t ready = work.ends_segment ? length
                                                 : most<std::int64_t>(length - 1, 0) /
                                                       d_sizes.unit() * d_sizes.unit();
    slot& entry = d_slots[work.slot];
    entry.segment_start = d_segment_start;
    entry.samples = ready;
    entry.steps = { .first = d_steps, .end = d_steps, .ends_segment = work.ends_segment };
    if (ready > d_transformed) {
        const cf32* first =
            static_cast<const cf32*>(work.input) +
            (d_segment_start + d_transformed - std::int64_t(work.first_input));
        d_turn = 1 - d_turn;
        work.queue.wait_for(*d_searched.at(d_turn));
        d_spectrogram.compute(work.queue, first, view_from(d_transformed, ready),
                              d_transformed == 0);
        work.queue.record(*d_cells_ready);
        d_transformed = ready;
        d_side->wait_for(*d_cells_ready);
        search(entry, work.slot, limits);
        d_side->record(*d_side_done);
        queue& last = d_bursts.at(d_turn).fits();
        last.wait_for(*d_side_done);
        last.record(*d_searched.at(d_turn));
        if (entry.steps.windows() != 0)
            last.record(*entry.reported);
    }
    if (work.ends_segment)
        begin_segment(end);
}

void detector::skip(const batch& work)
{
    d_slots[work.slot].steps = {};
    begin_segment(std::int64_t(work.first_input + work.inputs));
}

void detector::search(slot& batch, std::size_t index, const thresholds& limits)
{
    const auto whole = [&](std::int64_t length) {
        return batch.steps.ends_segment ? divide_up(d_transformed, length)
                                        : d_transformed / length;
    };
    const std::int64_t steps = whole(d_sizes.step());
    if (steps == d_steps || (steps < 2 && !batch.steps.ends_segment))
        return;
    batch.steps.end = d_steps = steps;

    const std::int64_t floors = most<std::int64_t>(whole(d_sizes.chunk()) - 1, 1);
    estimate_noise(*d_side, noise_from(d_floors * d_sizes.chunk()),
                   int(floors - d_floors));
    d_floors = floors;

    const std::int64_t window = batch.steps.first_window();
    const spectra_view spectra =
        d_spectra.compute(*d_side, noise_from(window * d_sizes.step()), batch.steps);
    const occupancy occupied_by =
        d_lasting.find(*d_side, spectra, limits.evidence, d_lasting_table.of(index));

    const std::int64_t first = first_burst_window(window);
    burst_windows windows{};
    windows.noise = noise_from(first * d_sizes.chunk());
    windows.count =
        int(end_of_burst_windows(batch, window + spectra.windows - 1) - first);
    windows.ends_segment = batch.steps.ends_segment;
    windows.occupied_by = occupied_by;
    windows.lasting_windows = spectra.windows;
    windows.first_chunk = int(first - window * (d_sizes.step() / d_sizes.chunk()));
    windows.limits = limits;
    d_bursts.at(d_turn).find(*d_side, windows, d_burst_table.of(index));
}

std::vector<step_report> detector::collect(std::size_t slot)
{
    const auto& done = d_slots[slot];
    std::vector<step_report> reports(done.steps.windows());
    if (reports.empty())
        return reports;
    done.reported->wait();

    const auto in_stream = [&](std::int64_t start, std::int64_t end) {
        return interval{ .start = done.segment_start + start,
                         .end = done.segment_start + std::min(end, done.samples) };
    };
    const auto window_of = [&](const sighting_table& table, int index,
                               std::int64_t window, std::int64_t hop, bool is_last) {
        const std::int64_t start = window * hop;
        return report_of(table, index, in_stream(start, start + 2 * hop),
                         in_stream(window == 0 ? 0 : start + hop / 2,
                                   start + (is_last ? 2 * hop : 3 * hop / 2)));
    };
    const sighting_table lasting = d_lasting_table.of(slot);
    const std::int64_t first = done.steps.first_window();
    int bursts = 0;
    for (int i = 0; i < done.steps.windows(); ++i) {
        const bool is_last = done.steps.ends_segment && i == done.steps.windows() - 1;
        reports[i].lasting = window_of(lasting, i, first + i, d_sizes.step(), is_last);
        const std::int64_t end = end_of_burst_windows(done, first + i);
        for (std::int64_t window = first_burst_window(first + i); window < end; ++window)
            reports[i].bursts.push_back(window_of(d_burst_table.of(slot), bursts++,
                                                  window, d_sizes.chunk(),
                                                  is_last && window == end - 1));
    }

    int index = done.steps.windows();
    for (const std::int64_t length : std::span(d_sizes.long_steps, d_sizes.long_sums))
        for (int i = 0; i < done.steps.sums(int(length)); ++i, ++index) {
            const std::int64_t start = (done.steps.first / length + i) * length;
            const std::int64_t end = std::min(start + length, done.steps.end);
            const interval time = in_stream(start * d_sizes.step(), end * d_sizes.step());
            if (end - start > 2)
                reports[end - 2 - first].long_sums.push_back(
                    report_of(lasting, index, time, time));
        }
    return reports;
}

} // namespace gr::cuband::search
