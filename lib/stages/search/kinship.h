// SPDX-License-Identifier: GPL-3.0-or-later
// Decides whether a new box is a signal of its own or a part of a stronger one: the
// sidebands of a carrier, the other lobe of an FSK signal, or a skirt.
#pragma once

#include "stages/search/box_fit.h"

namespace gr::cuband::search
{

struct known_signal {
    fitted_box fit;
    float reach_low; // how far its parts and skirts extend
    float reach_high;
};

enum class relation { none, lobe, part };

struct verdict {
    relation kind;
    int parent;
};

class kinship
{
public:
    CUBAND_SHARED kinship(const scene& view, const fitted_box& candidate,
                          cell_total* storage)
        : d_view(view), d_fit(candidate), d_box(candidate.box), d_storage(storage)
    {
    }

    CUBAND_SHARED verdict among(const known_signal* known, int count) const
    {
        // Measuring costs time, so only the likeliest relatives are tried.
        ranking around;
        ranking below;
        ranking above;
        ranking loudest;
        for (int i = d_view.all.lane(); i < count; i += d_view.all.lanes()) {
            const fitted_box& other = known[i].fit;
            if (!during(other))
                continue;
            const float apart = other.box.centre() - d_box.centre();
            if (encloses(other) || lies_in(other.box))
                around.offer(i, other.box.energy);
            else if (concurrent(other.box))
                (apart < 0 ? below : above).offer(i, 1 / fabsf(apart));
            loudest.offer(i, sidelobe_bound(known[i]));
        }
        if (const int i = around.best(d_view.all); i >= 0) {
            const bool is_equal = 4 * d_box.energy > known[i].fit.box.energy;
            return { is_equal ? relation::lobe : relation::part, i };
        }
        const int neighbours[] = { below.best(d_view.all), above.best(d_view.all) };
        for (const int i : neighbours)
            if (i >= 0 && is_other_lobe(known[i].fit.box))
                return { relation::lobe, i };
        if (const int i = loudest.best(d_view.all); i >= 0 && is_skirt(known[i]))
            return { relation::part, i };
        return { relation::none, -1 };
    }

private:
    CUBAND_SHARED int shared_time(const sighting& other, int slack) const
    {
        return least(d_box.end, other.end + slack) -
               most(d_box.start, other.start - slack);
    }

    CUBAND_SHARED bool during(const fitted_box& other) const
    {
        const int slack = most(other.time_step, d_fit.time_step);
        return 10 * shared_time(other.box, slack) >= 7 * d_box.duration();
    }

    CUBAND_SHARED bool concurrent(const sighting& other) const
    {
        return 10 * shared_time(other, 0) >= 6 * other.duration();
    }

    CUBAND_SHARED bool encloses(const fitted_box& other) const
    {
        return concurrent(other.box) &&
               fabsf(other.box.centre() - d_box.centre()) < d_box.width() / 2;
    }

    CUBAND_SHARED bool lies_in(const sighting& other) const
    {
        return least(d_box.high, other.high) - most(d_box.low, other.low) >
               d_box.width() / 2;
    }

    CUBAND_SHARED float gap_to(float low, float high) const
    {
        return most(low - d_fit.to, d_fit.from - high);
    }

    /// What a keyed signal with no shaping at all could put here.
    CUBAND_SHARED float sidelobe_bound(const known_signal& other) const
    {
        const float apart = most(fabsf(other.fit.middle - d_box.centre()), 1e-6F);
        const float relative = (other.fit.to - other.fit.from) / apart;
        return 0.4F * other.fit.level * least(relative * relative, 4.F);
    }

    /// An FSK signal has constant power, so what one lobe gains the other loses.
    CUBAND_SHARED bool is_other_lobe(const sighting& other) const
    {
        const float widest = most(d_box.width(), other.width());
        if (gap_to(other.low, other.high) > 24 * widest ||
            d_box.energy < other.energy / 8)
            return false;
        const correlation with_it =
            correlation_with(other, other.centre(), other.width(), false);
        const bool twins = d_box.energy > other.energy / 2.5F && with_it.frames >= 12;
        return with_it.beyond(-4.2F) || (twins && with_it.value < -0.6F);
    }

    CUBAND_SHARED bool is_skirt(const known_signal& other) const
    {
        const sighting& parent = other.fit.box;
        if ((d_fit.level > other.fit.level / 3 && !other.fit.is_line) ||
            d_box.energy > parent.energy)
            return false;
        const int scale = scale_for_duration(parent.duration());
        const float touching =
            (2 + powf(40 * level_at(parent, scale), 1 / 6.F)) / float(size_of(scale));
        if (gap_to(other.reach_low, other.reach_high) < touching &&
            d_fit.level < other.fit.level / 10 && concurrent(parent) &&
            falls_away_from(parent))
            return true;

        if (gap_to(other.fit.middle, other.fit.middle) < 0)
            return is_slice_of_pedestal(parent, scale);

        const bool faint_beside =
            d_box.snr() < 1.5F && parent.snr() > 50 && concurrent(parent) &&
            gap_to(other.reach_low, other.reach_high) < parent.width();
        if (faint_beside || is_distortion(other))
            return true;

        // Modulation spreads evenly to both sides, and for as long as the signal lasts.
        const float mirror = wrapped(2 * other.fit.middle - d_box.centre());
        const float here = excess(parent, scale, d_box.centre(), d_box.width());
        const float doubt = 1 / sqrtf(float(parent.duration()) * d_box.width());
        const float there = excess(parent, scale, mirror, d_box.width());
        if (d_box.snr() > 10 * here || there + doubt < here / 4 || there > 4 * here)
            return false;
        const correlation with_mirror =
            correlation_with(parent, mirror, d_box.width(), true);
        if (with_mirror.beyond(4.2F))
            return true;
        // Equal neighbours on both sides look much the same, but are as wide as the
        // parent.
        const bool unlike_a_neighbour =
            here < 4 || d_fit.to - d_fit.from < 0.7F * (other.fit.to - other.fit.from);
        return unlike_a_neighbour && here < sidelobe_bound(other);
    }

    /// An overdriven receiver adds faint, narrow products that last exactly as long as
    /// the burst, and not evenly on both sides.
    CUBAND_SHARED bool is_distortion(const known_signal& other) const
    {
        const sighting& parent = other.fit.box;
        const int apart = abs(parent.start - d_box.start) + abs(parent.end - d_box.end);
        return parent.duration() < chunk_samples / 4 && 5 * apart < parent.duration() &&
               d_box.width() < 0.3F * parent.width() && d_box.snr() < parent.snr() / 30 &&
               d_box.snr() < sidelobe_bound(other);
    }

    /// A burst that crosses the parent stands out at its far end. Skirts do not.
    CUBAND_SHARED bool is_slice_of_pedestal(const sighting& parent, int scale) const
    {
        const float quarter = (d_fit.to - d_fit.from) / 4;
        const float far_end = parent.centre() < d_box.centre() ? d_fit.to - quarter / 2
                                                               : d_fit.from + quarter / 2;
        return excess(d_box, scale_for_duration(d_box.duration()), far_end, quarter) <
               2.5F * excess(parent, scale, far_end, quarter);
    }

    CUBAND_SHARED float wrapped(float frequency) const
    {
        frequency -= floorf(frequency + 0.5F);
        return d_view.real_samples ? fabsf(frequency) : frequency;
    }

    CUBAND_SHARED patch band(int start, int end, int scale, float centre,
                             float width) const
    {
        return d_view.patch_of(
            { start, end, centre - width / 2, centre + width / 2, 0, 0 }, scale);
    }

    CUBAND_SHARED float excess(const sighting& when, int scale, float centre,
                               float width) const
    {
        return d_view.total_of(band(when.start, when.end, scale, centre, width), unmasked)
                   .mean() -
               1;
    }

    CUBAND_SHARED bool falls_away_from(const sighting& parent) const
    {
        const int scale = scale_for_duration(d_box.duration());
        const float third = d_box.width() / 3;
        const float toward = parent.centre() < d_box.centre() ? -third : third;
        const float near = excess(d_box, scale, d_box.centre() + toward, third);
        return near > 1.5F * most(excess(d_box, scale, d_box.centre(), third),
                                  excess(d_box, scale, d_box.centre() - toward, third));
    }

    struct correlation {
        float value;
        int frames;

        /// Whether it is clear, and so many deviations from zero in that direction.
        CUBAND_SHARED bool beyond(float deviations) const
        {
            return fabsf(value) > 0.15F && frames >= 20 &&
                   value * sqrtf(float(frames)) / deviations > 1;
        }
    };

    /// Whether the power here and in another band rise and fall together.
    CUBAND_SHARED correlation correlation_with(const sighting& parent, float centre,
                                               float width, bool beware_of_leakage) const
    {
        const int start = most(d_box.start, parent.start);
        const int end = least(d_box.end, parent.end);
        int scale = 0;
        while (scale < finest && !resolves(parent, scale, beware_of_leakage))
            ++scale;
        patch mine = band(start, end, scale, d_box.centre(), d_box.width());
        patch other = band(start, end, scale, centre, width);
        // The first and last frames share the step of switching on.
        mine.frames = mine.frames.widened(-1);
        mine.frames.end = least(mine.frames.end, mine.frames.first + profile_length);
        other.frames = mine.frames;
        if (mine.frames.count() < 2)
            return {};
        return correlate_changes(
            d_view.profile_of(mine, axis::time, unmasked, d_storage),
            d_view.profile_of(other, axis::time, unmasked, d_storage + profile_length));
    }

    CUBAND_SHARED bool resolves(const sighting& parent, int scale,
                                bool beware_of_leakage) const
    {
        const float bins =
            fabsf(parent.centre() - d_box.centre()) * float(size_of(scale));
        const float beyond_edge = bins - parent.width() * float(size_of(scale)) / 2;
        return bins >= 2.5F &&
               (!beware_of_leakage ||
                level_at(parent, scale) * leakage(beyond_edge) < level_at(d_box, scale));
    }

    // Changes ignore slow trends, and their roots keep one shared event from deciding.
    CUBAND_SHARED correlation correlate_changes(const profile& a, const profile& b) const
    {
        const finder_team all = d_view.all;
        float both = 0;
        float first = 0;
        float second = 0;
        for (int i = 1 + all.lane(); i < a.count; i += all.lanes()) {
            const float da = a.elements[i].ratios - a.elements[i - 1].ratios;
            const float db = b.elements[i].ratios - b.elements[i - 1].ratios;
            both += copysignf(sqrtf(fabsf(da)) * sqrtf(fabsf(db)), da < 0 ? -db : db);
            first += fabsf(da);
            second += fabsf(db);
        }
        const float scale = most(sqrtf(all.sum(first)) * sqrtf(all.sum(second)), 1e-6F);
        return { all.sum(both) / scale, a.count };
    }

    const scene& d_view;
    const fitted_box& d_fit;
    const sighting& d_box;
    cell_total* d_storage;
};

} // namespace gr::cuband::search
