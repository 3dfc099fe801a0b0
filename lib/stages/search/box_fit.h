// SPDX-License-Identifier: GPL-3.0-or-later
// Grows a seed into the box that its signal fills. The edges in frequency and those in
// time are fitted in turn, each at the scale that resolves them best. All lanes get the
// result.
#pragma once

#include "stages/search/scene.h"

namespace gr::cuband::search
{

/// A box narrower than this is a carrier, or too narrow to tell from one.
constexpr int line_bins = 8;

struct fitted_box {
    sighting box; // its frequency edges hold 99% of the power
    float from;   // the frequency edges as fitted, which are a little wider
    float to;
    float middle;    // half of the power lies on each side
    float skirt_low; // how far it stands above the noise
    float skirt_high;
    float skirt_level; // the most that its skirts hold
    float level;       // the mean ratio between the fitted edges
    int scale;         // at which they were fitted
    bool is_line;
    int time_step;  // how well start and end are known
    float evidence; // log-likelihood ratio against noise
};

class box_fit
{
public:
    CUBAND_SHARED box_fit(const scene& view, cell_total* storage)
        : d_view(view), d_storage(storage)
    {
    }

    CUBAND_SHARED fitted_box grow(const patch& seed_area, float score)
    {
        d_lowest_bar = score / 4;
        d_least_level = clamped(0.8F * score, 2.F, 12.F);
        const int scale = seed_area.scale;
        d_box = { seed_area.frames.first * size_of(scale),
                  seed_area.frames.end * size_of(scale),
                  edge_of(scale, float(seed_area.bins.first)),
                  edge_of(scale, float(seed_area.bins.end)),
                  0,
                  0 };
        d_time_step = size_of(scale);
        for (int round = 0; round < 10; ++round) {
            const sighting before = d_box;
            fit_frequency(round == 0 ? scale : frequency_scale());
            fit_time(time_scale());
            if (round > 0 && settled(before))
                break;
        }
        return measure();
    }

private:
    /// A signal ends where its level falls to a twentieth, or where noise becomes the
    /// likelier explanation, whichever comes first.
    CUBAND_SHARED float edge_level(float mean) const
    {
        const float level = most(mean, d_least_level);
        return most(level * logf(level) / (level - 1), level / 20);
    }

    CUBAND_SHARED bool settled(const sighting& before) const
    {
        const float moved =
            fabsf(d_box.low - before.low) + fabsf(d_box.high - before.high);
        const int shifted = abs(d_box.start - before.start) + abs(d_box.end - before.end);
        return moved <= 0.05F * d_box.width() && 20 * shifted <= d_box.duration();
    }

    CUBAND_SHARED cell_total seen_at(int scale) const
    {
        return d_view.total_of(d_view.patch_of(d_box, scale), d_lowest_bar);
    }

    /// Whether enough of the box is visible there, past silence and stronger signals.
    CUBAND_SHARED bool visible_at(int scale) const
    {
        const patch area = d_view.patch_of(d_box, scale);
        return 4 * seen_at(scale).count > float(area.frames.count() * area.bins.count());
    }

    CUBAND_SHARED int frequency_scale() const
    {
        int scale = scale_for_duration(d_box.duration());
        while (scale > 0 && !visible_at(scale))
            --scale;
        return scale;
    }

    CUBAND_SHARED int time_scale() const
    {
        int scale = 0;
        while (scale < finest &&
               (d_box.width() * float(size_of(scale)) < 1.5F || !visible_at(scale)))
            ++scale;
        // A short plain carrier is narrow only because it is unmodulated.
        if (scale > 0 && d_box.duration() < 6 * size_of(scale) && visible_at(scale - 1) &&
            seen_at(scale - 1).mean() > 6)
            --scale;
        return scale;
    }

    struct extent {
        range cells; // empty if nothing shows there
        range peak;
        int group;
        float deepest_dip;
    };

    enum class edges { in_time, in_frequency, at_guard_bands };

    CUBAND_SHARED void fit_frequency(int scale)
    {
        const patch area = d_view.patch_of(d_box, scale);
        const extent whole = fit(area, edges::in_frequency);
        if (whole.cells.count() == 0)
            return;
        const range bins = whole.deepest_dip > bridged_cells
                               ? strongest_station(area, whole)
                               : whole.cells;
        d_is_line = bins.count() < line_bins;
        d_box.low = edge_of(scale, float(bins.first));
        d_box.high = edge_of(scale, float(bins.end));
    }

    /// A coarser scale takes a row of stations for one signal, and their guard bands are
    /// narrow dips beside the whole row. They are not beside one station, so that is
    /// grown again from the peak. A row of lines is left whole: it is one periodic
    /// signal.
    CUBAND_SHARED range strongest_station(patch area, const extent& whole) const
    {
        area.bins = whole.peak;
        for (int round = 0; round < 10; ++round) {
            const range bins = fit(area, edges::at_guard_bands).cells;
            if (bins.count() == 0 || bins.holds(whole.cells))
                return whole.cells;
            const bool grew = bins.count() > area.bins.count();
            area.bins = bins;
            if (round > 0 && !grew)
                break;
        }
        const range station = area.bins.within(whole.cells);
        return station.count() < line_bins ? whole.cells : station;
    }

    CUBAND_SHARED void fit_time(int scale)
    {
        const extent found = fit(d_view.patch_of(d_box, scale), edges::in_time);
        if (found.cells.count() == 0)
            return;
        d_box.start = found.cells.first * size_of(scale);
        d_box.end = found.cells.end * size_of(scale);
        d_time_step = size_of(scale) * found.group;
    }

    CUBAND_ONE_COPY CUBAND_SHARED extent fit(patch area, edges sought) const
    {
        const axis along = sought == edges::in_time ? axis::time : axis::frequency;
        const range now = along == axis::time ? area.frames : area.bins;
        const int depth = (along == axis::time ? area.bins : area.frames).count();
        if (now.count() == 0 || depth == 0)
            return {};
        patch wider = area;
        (along == axis::time ? wider.frames : wider.bins) =
            now.widened(most(2 * now.count(), 2 + int(2 * bridged_cells) / depth));
        wider = d_view.clipped(wider);
        const profile line = d_view.profile_of(wider, along, d_lowest_bar, d_storage);
        const auto [inside, peak] = line.summary_of(now);
        if (peak < 0)
            return {};

        // Narrow things that hide a part of the spectrum are stepped over; equals are
        // not.
        const int hidden =
            along == axis::frequency ? most(now.count() / line.group, 2) : line.count;
        // A guard band is empty, and the sides of an echo's notch are not.
        const float edge = sought == edges::at_guard_bands
                               ? most(1.35F, inside.mean() / 30)
                               : edge_level(inside.mean());
        const walk outward{ line, edge, patience(area, sought, inside.mean()), hidden };
        const walk::outcome low = outward.from(peak, -1);
        const walk::outcome high = outward.from(peak, 1);
        const range limits = along == axis::time ? wider.frames : wider.bins;
        return { line.cells_of(low.last, high.last).within(limits),
                 line.cells_of(peak, peak).within(limits), line.group,
                 most(low.deepest_dip, high.deepest_dip) };
    }

    /// How many cells of noise a walk crosses.
    CUBAND_SHARED float patience(const patch& area, edges sought, float level) const
    {
        // A spectrum may have narrow dips whatever the signal's length.
        if (sought != edges::in_time)
            return most(bridged_cells,
                        (sought == edges::in_frequency ? 0.04F : 0.085F) *
                            float(area.bins.count() * area.frames.count()));
        const float width = float(area.bins.count()) / float(size_of(area.scale));
        const float cells = most(bridged_cells, bridged_samples * width);
        // A strong line may be only the carrier of something wider, so its long pauses
        // are left to the tracker, which knows the whole width.
        return level > 30 && d_is_line
                   ? least(cells, most(2048 * width, 2.F * float(area.bins.count())))
                   : cells;
    }

    CUBAND_SHARED fitted_box measure()
    {
        const int scale = frequency_scale();
        const patch area = d_view.patch_of(d_box, scale);
        const cell_total inside = d_view.total_of(area, d_lowest_bar);
        fitted_box result{ d_box, d_box.low,     d_box.high, 0,         0,           0,
                           0,     inside.mean(), scale,      d_is_line, d_time_step, 0 };
        if (inside.mean() <= 1)
            return result;
        result.evidence =
            independent_share * inside.count * (inside.mean() - 1 - logf(inside.mean()));
        result.box.energy = energy(area.frames.count() >= 4 ? scale : time_scale());
        // Half of a real signal's power lies at the negative frequencies.
        result.box.noise =
            (d_view.real_samples ? 2.F : 1.F) /
            (d_view.model.at_bin(finest, clamped(int(bin_at(finest, d_box.centre())), 0,
                                                 size_of(finest) - 1)) *
             d_view.model.at_frame(scale, (area.frames.first + area.frames.end) / 2));
        const patch skirted = with_skirts(area);
        const int slack = area.bins.count() / 128;
        result.skirt_low = edge_of(scale, float(skirted.bins.first - slack));
        result.skirt_high = edge_of(scale, float(skirted.bins.end + slack));
        result.skirt_level = edge_level(inside.mean());
        // Unshaped keying has skirts that would make it several times as wide.
        trim_to_power(
            { scale, area.frames,
              d_is_line ? skirted.bins
                        : skirted.bins.within(area.bins.widened(area.bins.count() / 3)) },
            result);
        return result;
    }

    CUBAND_SHARED patch with_skirts(patch area) const
    {
        patch wider = area;
        wider.bins = area.bins.widened(most(4 * area.bins.count(), 64));
        wider = d_view.clipped(wider);
        const profile line =
            d_view.profile_of(wider, axis::frequency, d_lowest_bar, d_storage);
        const int step = divide_up(
            most(area.bins.count() / 16, divide_up(48, area.frames.count())), line.group);
        const int low = skirt_end(line, line.element_of(area.bins.first), -1, step);
        const int high = skirt_end(line, line.element_of(area.bins.end - 1), 1, step);
        area.bins = line.cells_of(low, high).within(wider.bins);
        return area;
    }

    /// A skirt ends in the noise, or in the valley before a neighbour.
    CUBAND_SHARED static int skirt_end(const profile& line, int edge, int direction,
                                       int step)
    {
        float valley = INFINITY;
        int valley_end = edge;
        for (int end = edge;; end += direction * step) {
            cell_total next{};
            for (int n = 1, i = end + direction; n <= step && i >= 0 && i < line.count;
                 ++n, i += direction)
                next = next + line.elements[i];
            if (next.mean() > 3 * valley)
                return valley_end;
            if (next.mean() < 1.4F)
                return clamped(end, 0, line.count - 1);
            if (next.mean() < valley) {
                valley = next.mean();
                valley_end = end;
            }
        }
    }

    /// Cells that cannot be seen are taken to be like the rest.
    CUBAND_SHARED float energy(int scale) const
    {
        const patch area =
            d_view.clipped({ scale, frames_touching(scale, d_box.start, d_box.end),
                             bins_between(scale, d_box.low, d_box.high).widened(1) });
        const float mean = d_view.total_of(area, d_lowest_bar).mean();
        return most(mean - 1, 1e-3F) * float(area.frames.count() * area.bins.count());
    }

    CUBAND_SHARED void trim_to_power(const patch& area, fitted_box& fit) const
    {
        const profile line =
            d_view.profile_of(area, axis::frequency, d_lowest_bar, d_storage);
        const float total = line.excess();
        const auto group = float(line.group);
        const float low =
            float(line.first) + group * line.elements_holding(total / 200, 1);
        const float high =
            least(float(line.first) + group * float(line.count), float(area.bins.end)) -
            group * line.elements_holding(total / 200, -1);
        // The taper widens a signal by about this much on each side.
        const float blur = clamped((high - low - 1) / 2, 0.F, 0.4F);
        fit.middle = edge_of(area.scale, float(line.first) +
                                             group * line.elements_holding(total / 2, 1));
        fit.box.low = edge_of(area.scale, low + blur);
        fit.box.high = edge_of(area.scale, most(high - blur, low + blur + 0.5F));
    }

    const scene& d_view;
    cell_total* d_storage;
    sighting d_box{};
    // Keeps a box from creeping out over a slight rise, which lowers its mean as it goes.
    float d_least_level = 0;
    float d_lowest_bar = 0;
    int d_time_step = 0;
    bool d_is_line = true;
};

} // namespace gr::cuband::search
