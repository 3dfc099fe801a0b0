// SPDX-License-Identifier: GPL-3.0-or-later
// Grows a seed into the box that its signal fills. The edges in frequency and those in
// time are fitted in turn, each at the scale that resolves them best. All lanes get the
// result.
#pragma once

#include "stages/search/scene.h"

namespace gr::cuband::search
{

struct fitted_box {
    sighting box; // its frequency edges hold 99% of the power
    float from;   // the frequency edges as fitted, which are a little wider
    float to;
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

    CUBAND_SHARED fitted_box grow(const patch& seed_area)
    {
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
    CUBAND_SHARED static float edge_level(float mean)
    {
        const float level = most(mean, 2.F);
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
        return d_view.total_of(d_view.patch_of(d_box, scale), true);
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

    CUBAND_SHARED void fit_frequency(int scale)
    {
        const range bins = fit(d_view.patch_of(d_box, scale), axis::frequency);
        if (bins.count() == 0)
            return;
        d_box.low = edge_of(scale, float(bins.first));
        d_box.high = edge_of(scale, float(bins.end));
    }

    CUBAND_SHARED void fit_time(int scale)
    {
        const range frames = fit(d_view.patch_of(d_box, scale), axis::time);
        if (frames.count() == 0)
            return;
        d_box.start = frames.first * size_of(scale);
        d_box.end = frames.end * size_of(scale);
        d_time_step = size_of(scale) * d_group;
    }

    /// Returns the new extent of \p area along one axis; empty if nothing shows there.
    CUBAND_SHARED range fit(const patch& area, axis along)
    {
        const range now = along == axis::time ? area.frames : area.bins;
        const int depth = (along == axis::time ? area.bins : area.frames).count();
        if (now.count() == 0 || depth == 0)
            return {};
        patch wider = area;
        (along == axis::time ? wider.frames : wider.bins) =
            now.widened(most(2 * now.count(), 2 + int(2 * bridged_cells) / depth));
        wider = d_view.clipped(wider);
        const profile line = d_view.profile_of(wider, along, true, d_storage);

        cell_total inside{};
        int peak = -1;
        float highest = 0;
        for (int i = line.element_of(now.first); i <= line.element_of(now.end - 1); ++i) {
            const cell_total element = line.elements[i];
            inside = { inside.ratios + element.ratios, inside.count + element.count };
            if (element.ratios - element.count > highest) {
                highest = element.ratios - element.count;
                peak = i;
            }
        }
        if (peak < 0)
            return {};

        // A spectrum may have narrow dips whatever the signal's length.
        const float dips =
            along == axis::frequency ? 0.04F * float(now.count() * depth) : 0;
        // Narrow things that hide a part of it are stepped over; its equals are not.
        const int hidden =
            along == axis::frequency ? most(now.count() / line.group, 2) : line.count;
        const walk rules{ edge_level(inside.mean()), most(bridged_cells, dips), hidden };
        d_group = line.group;
        return range{ line.first + rules.last_step(line, peak, -1) * line.group,
                      line.first + (rules.last_step(line, peak, 1) + 1) * line.group }
            .within(along == axis::time ? wider.frames : wider.bins);
    }

    /// Goes outward while the evidence for the signal adds up. A cell of noise counts -1.
    struct walk {
        float edge_level;
        float patience;
        int longest_hidden;

        CUBAND_SHARED int last_step(const profile& line, int from, int direction) const
        {
            const float unit = 1 / (edge_level - 1);
            int best = from;
            float deficit = 0;
            int hidden = 0;
            for (int i = from + direction; i >= 0 && i < line.count &&
                                           deficit < patience && hidden <= longest_hidden;
                 i += direction) {
                const cell_total element = line.elements[i];
                hidden = element.count == 0 ? hidden + 1 : 0;
                deficit -= clamped((element.ratios - edge_level * element.count) * unit,
                                   -1.5F * element.count, 16 * element.count);
                if (deficit < 0) {
                    deficit = 0;
                    best = i;
                }
            }
            return best;
        }
    };

    CUBAND_SHARED fitted_box measure()
    {
        const int scale = frequency_scale();
        const patch area = d_view.patch_of(d_box, scale);
        fitted_box result{ d_box, d_box.low, d_box.high, d_time_step, 0 };
        const cell_total inside = d_view.total_of(area, true);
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
        trim_to_power(area, result.box);
        return result;
    }

    /// Cells that cannot be seen are taken to be like the rest.
    CUBAND_SHARED float energy(int scale) const
    {
        const patch area =
            d_view.clipped({ scale, frames_touching(scale, d_box.start, d_box.end),
                             bins_between(scale, d_box.low, d_box.high).widened(1) });
        const float mean = d_view.total_of(area, true).mean();
        return most(mean - 1, 1e-3F) * float(area.frames.count() * area.bins.count());
    }

    CUBAND_SHARED void trim_to_power(const patch& area, sighting& box) const
    {
        const profile line = d_view.profile_of(area, axis::frequency, true, d_storage);
        float total = 0;
        for (int i = 0; i < line.count; ++i)
            total += excess(line, i);
        const auto group = float(line.group);
        const float low =
            float(line.first) + group * elements_holding(line, total / 200, 0, 1);
        const float high =
            least(float(line.first) + group * float(line.count), float(area.bins.end)) -
            group * elements_holding(line, total / 200, line.count - 1, -1);
        // The taper widens a signal by about this much on each side.
        const float blur = clamped((high - low - 1) / 2, 0.F, 0.4F);
        box.low = edge_of(area.scale, low + blur);
        box.high = edge_of(area.scale, most(high - blur, low + blur + 0.5F));
    }

    CUBAND_SHARED static float excess(const profile& line, int i)
    {
        return most(line.elements[i].ratios - line.elements[i].count, 0.F);
    }

    CUBAND_SHARED static float elements_holding(const profile& line, float amount,
                                                int from, int direction)
    {
        for (int n = 0; n < line.count; ++n) {
            const float here = excess(line, from + n * direction);
            if (here > amount)
                return float(n) + amount / here;
            amount -= here;
        }
        return 0;
    }

    const scene& d_view;
    cell_total* d_storage;
    sighting d_box{};
    int d_time_step = 0;
    int d_group = 1;
};

} // namespace gr::cuband::search
