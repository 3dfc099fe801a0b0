// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/noise_floor.h"

#include "stages/search/constants.h"

namespace gr::cuband::search
{
namespace
{

using band_team = team<bands>;

CUBAND_SHARED constexpr range all_bands() { return { 0, bands }; }

/// The relative standard deviation of one level of noise, which is a mean of 64 cells.
constexpr float level_spread = 0.145F;
/// The lowest of a hundred means lies so many standard deviations below the truth.
constexpr float lowest_bias = 2.2F;

/// A team measures the floor of one window from that window alone.
struct measure_kernel {
    static constexpr int lanes = bands;
    static constexpr int groups = 64;
    struct scratch {
        float shape[bands];
        float spare[bands];
        float ratios[window_slabs * groups];
        float gain[window_slabs];
        float lasting_gain[window_slabs];
    };

    floor_work work;

    struct window {
        const chunk_levels* chunks[2]; // the second is null past the end of the segment
        bool thin;                     // no slab is whole, so partly silent ones must do

        CUBAND_SHARED float level(int slab, int band) const
        {
            const chunk_levels* chunk = slab < chunk_slabs ? chunks[0] : chunks[1];
            const float value = chunk ? chunk->of[slab % chunk_slabs][band] : 0;
            return thin ? fabsf(value) : most(value, 0.F);
        }
    };

    CUBAND_SHARED void operator()(band_team all, scratch& s, int index) const
    {
        const int chunk = work.view.sizes.chunk();
        const cell_view view = work.view.part(index * chunk, 2 * chunk);
        noise_model& model = work.model(index);
        if (view.sizes.noise_floor > 0)
            return take_given(all, model, view.sizes.noise_floor);

        window here{ { &view.chunk_at(0),
                       view.samples > chunk ? &view.chunk_at(chunk) : nullptr },
                     false };
        const int slabs = count_slabs(all, here);
        here.thin = slabs == 0;

        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes())
            s.gain[slab] = 1;
        for (int band = all.lane(); band < bands; band += all.lanes())
            s.shape[band] = 0;
        quiet_levels(all, s, here);
        find_gains(all, s, here);
        quiet_levels(all, s, here);
        const float spread = pool_bands(all, s, view, slabs);
        const float rounding = dynamic_range * highest_of(all, s.shape);
        const float ripples = most(rounding, ripple_level(all, s));
        remove_steady_signals(all, s, view.sizes, spread, rounding);
        spread_gains(all, s, model);
        cap_by_pauses(all, s, view);

        const float lowest = most(stop_band * highest_of(all, s.shape), ripples);
        for (int band = all.lane(); band < bands; band += all.lanes())
            model.measured[band] = s.shape[band] = most(s.shape[band], lowest);
        all.sync();
        const float anchor = ranked(all, s.shape, bands, int(unmoved_share * bands));
        if (all.lane() == 0) {
            model.anchor = anchor;
            model.doubt = 1 + spread;
        }
    }

    CUBAND_SHARED static void take_given(band_team all, noise_model& model, float level)
    {
        for (int band = all.lane(); band < bands; band += all.lanes())
            model.measured[band] = level;
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes())
            model.gain[slab] = 1;
        if (all.lane() == 0) {
            model.anchor = level;
            model.doubt = 1;
        }
    }

    CUBAND_SHARED static int count_slabs(band_team all, const window& here)
    {
        int slabs = 0;
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes())
            slabs += int(here.level(slab, 3 * bands / 4) > 0);
        return all.sum(slabs);
    }

    /// Each band's level while nothing is on in it: the mean of the lowest cluster.
    CUBAND_SHARED static void quiet_levels(band_team all, scratch& s, const window& here)
    {
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            float levels[window_slabs];
            float lowest = INFINITY;
            float second = INFINITY;
            CUBAND_UNROLL
            for (int slab = 0; slab < window_slabs; ++slab) {
                levels[slab] = here.level(slab, band) / s.gain[slab];
                const float level = levels[slab] > 0 ? levels[slab] : INFINITY;
                second = least(second, most(lowest, level));
                lowest = least(lowest, level);
            }
            // One level a little below the rest is chance. Far below, it is the only
            // pause.
            const float start = second < model_margin * lowest ? second : lowest;
            // A band that does not follow the gains must not sink through them.
            s.shape[band] =
                most(mean_below(levels, occupied * mean_below(levels, 2 * start)),
                     (1 - level_spread) * s.shape[band]);
        }
        all.sync();
    }

    CUBAND_SHARED static float mean_below(const float (&levels)[window_slabs],
                                          float limit)
    {
        float total = 0;
        int count = 0;
        CUBAND_UNROLL
        for (const float level : levels) {
            total += level < limit ? level : 0;
            count += int(level > 0 && level < limit);
        }
        return total / float(most(count, 1));
    }

    /// A short capture has too few cells in a band, so each band takes the mean of its
    /// neighbours, but for those that a signal lifts. Returns the relative standard
    /// deviation of the result.
    CUBAND_SHARED static float pool_bands(band_team all, scratch& s,
                                          const cell_view& view, int slabs)
    {
        const int scale = view.sizes.level_scale;
        const int slab_frames = view.sizes.size(view.sizes.top) >> view.sizes.bits(scale);
        const int frames =
            most(least(view.frames(scale), most(slabs * slab_frames, 8)), 1);
        const float spread = level_spread * sqrtf(16 / float(frames));
        const int reach = 32 / frames;
        if (reach == 0)
            return spread;
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const range near = range{ band, band + 1 }.widened(reach).within(all_bands());
            // A band that has faded by chance would find no neighbours like itself.
            const float own = most(s.shape[band], median_of_five(s.shape, band));
            float total = 0;
            int count = 0;
            for (int other = near.first; other < near.end; ++other) {
                const float ratio = s.shape[other] / own;
                const float limit = expf(6 * spread);
                if (ratio < limit && ratio * limit > 1) {
                    total += s.shape[other];
                    ++count;
                }
            }
            s.spare[band] = total / float(most(count, 1));
        }
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes())
            s.shape[band] = s.spare[band];
        all.sync();
        return spread / sqrtf(float(reach + 1));
    }

    /// A slab's gain is how far its least raised bands stand above their quiet levels.
    CUBAND_SHARED static void find_gains(band_team all, scratch& s, const window& here)
    {
        constexpr int group_bands = bands / groups;
        // What little is in a stop band need not follow the gain.
        const float lowest = most(
            stop_band * ranked(all, s.shape, bands, int((1 - passband_share) * bands)),
            dynamic_range * highest_of(all, s.shape));
        int usable = 0;
        for (int i = all.lane(); i < window_slabs * groups; i += all.lanes()) {
            float total = 0;
            for (int band = i % groups * group_bands, n = 0; n < group_bands; ++band, ++n)
                total += s.shape[band] > lowest
                             ? here.level(i / groups, band) / s.shape[band]
                             : INFINITY;
            s.ratios[i] = total / group_bands;
            usable += int(i < groups && total < INFINITY);
        }
        const auto rank = int(unmoved_share * float(all.sum(usable)));
        all.sync();
        // Eight lanes to a slab.
        for (int i = all.lane(); i < bands; i += all.lanes()) {
            const float* ratios = s.ratios + std::ptrdiff_t(i / 8) * groups;
            s.spare[i] = 0;
            for (int group = i % 8; group < groups; group += 8)
                if (within_rank(ratios, groups, group, rank))
                    s.spare[i] = most(s.spare[i], ratios[group]);
        }
        all.sync();
        float highest_inverse = 0;
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes()) {
            float gain = 0;
            for (int i = 0; i < 8; ++i)
                gain = most(gain, s.spare[8 * slab + i]);
            s.gain[slab] = gain;
            highest_inverse = most(highest_inverse, gain > 0 ? 1 / gain : 0);
        }
        highest_inverse = all.max(highest_inverse);
        // Silent slabs get an endless gain: they neither lower the floor nor end a rise.
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes())
            s.gain[slab] = s.gain[slab] > 0 && highest_inverse > 0
                               ? s.gain[slab] * highest_inverse
                               : INFINITY;
    }

    /// A gain counts if it lasts three slabs; a shorter rise is a signal that fills the
    /// band. It then covers its neighbours too, in one of which the step lies.
    CUBAND_SHARED static void spread_gains(band_team all, scratch& s, noise_model& model)
    {
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes()) {
            float lasting = 1;
            for (int first = slab - 2; first <= slab && s.gain[slab] < INFINITY; ++first)
                lasting =
                    most(lasting, lowest_in(s.gain, range{ first, first + 3 }.within(
                                                        { 0, window_slabs })));
            s.lasting_gain[slab] = lasting;
        }
        all.sync();
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes()) {
            const float before = s.lasting_gain[most(slab - 1, 0)];
            const float after = s.lasting_gain[least(slab + 1, window_slabs - 1)];
            model.gain[slab] = most(s.lasting_gain[slab], most(before, after));
        }
        all.sync();
    }

    /// A morphological opening of \p from: it cuts off every peak that is narrower than
    /// \p span. Slopes and filter edges pass through unchanged.
    CUBAND_SHARED static void open(band_team all, const float* from, int span,
                                   float* lowest, float* to)
    {
        const int overhang = span - int(flat_share * bands);
        const int last = bands - span + 2 * overhang;
        all.sync();
        for (int i = all.lane(); i <= last; i += all.lanes())
            lowest[i] = lowest_in(
                from, range{ i - overhang, i - overhang + span }.within(all_bands()));
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes())
            to[band] = highest_in(
                lowest, range{ band + overhang - span + 1, band + overhang + 1 }.within(
                            { 0, last + 1 }));
        all.sync();
    }

    /// Where little of the band is flat noise, a narrow passband may stand in a stop
    /// band. Returns the level below which that has its ripples.
    CUBAND_SHARED static float ripple_level(band_team all, scratch& s)
    {
        if (ranked(all, s.shape, bands, int(passband_share * bands)) <
            occupied * ranked(all, s.shape, bands, int(flat_share * bands)))
            return 0;
        float passband = 0;
        for (int band = all.lane(); band < bands; band += all.lanes())
            passband = most(passband,
                            lowest_in(s.shape, range{ band, band + 1 }
                                                   .widened(int(flat_share * bands) / 2)
                                                   .within(all_bands())));
        return stop_band / 10 * all.max(passband);
    }

    /// Every narrow peak is a signal. One of up to a passband's width is a signal if both
    /// its sides are steep; else it is a slope that ends at a filter's edge.
    CUBAND_SHARED static void remove_steady_signals(band_team all, scratch& s,
                                                    const plan& sizes, float spread,
                                                    float rounding)
    {
        const int span = int(passband_share * (sizes.real_samples ? bands / 2 : bands));
        float* const narrow = s.ratios + 2 * bands;
        float* const wide = s.ratios + 3 * bands;
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            // A receiver's notch at 0 Hz must not cut its passband in two.
            const bool at_dc =
                !sizes.real_samples && (band == bands / 2 || band == bands / 2 - 1);
            s.spare[band] =
                at_dc ? most(s.shape[band], s.shape[bands / 2 + 1]) : s.shape[band];
        }
        open(all, s.spare, span / 3, s.ratios, narrow);
        open(all, s.spare, span, s.ratios, wide);
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const auto distance_to_side = [&](int way) {
                constexpr int steep = int(flat_share * bands) / 2;
                int steps = 0;
                for (int i = band; steps < span && all_bands().holds(i + way * steep);
                     i += way, ++steps)
                    if (narrow[i] > occupied * narrow[i + way * steep])
                        return steps;
                return span;
            };
            const bool is_signal = narrow[band] > occupied * wide[band] &&
                                   distance_to_side(-1) + distance_to_side(1) < span;
            const float opened =
                (is_signal ? wide : narrow)[band] * (1 + lowest_bias * spread);
            const float smooth = median_of_five(s.spare, band);
            s.shape[band] = most(smooth > occupied * opened ? opened : smooth, rounding);
        }
        all.sync();
        remove_plateaus(all, s, sizes, spread);
    }

    /// A rise of any width is a signal if it climbs steeply from flat noise on both
    /// sides.
    CUBAND_SHARED static void remove_plateaus(band_team all, scratch& s,
                                              const plan& sizes, float spread)
    {
        constexpr int flat = int(flat_share * bands);
        // The level of the flat stretch that ends, or begins, at the foot of a climb.
        float* const rising = s.ratios;
        float* const falling = s.ratios + bands;
        const range usable{ sizes.real_samples ? bands / 2 : 0, bands };
        const float tolerance = 1 + (occupied - 1) / 4 + 2 * spread;
        const float deepest = stop_band * highest_of(all, s.shape);
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const range here{ band, least(band + flat, bands) };
            const float highest = highest_in(s.shape, here);
            const bool is_flat = here.count() == flat && usable.holds(band) &&
                                 highest > deepest &&
                                 highest < tolerance * lowest_in(s.shape, here);
            const auto climbs_to = [&](int other) {
                return is_flat && usable.holds(other) &&
                       s.shape[other] > sqrtf(occupied) * tolerance * highest;
            };
            rising[band] =
                (climbs_to(band + flat + flat / 2) || climbs_to(band + flat + 1))
                    ? highest
                    : INFINITY;
            falling[band] = (climbs_to(band - 1 - flat / 2) || climbs_to(band - 2))
                                ? highest
                                : INFINITY;
        }
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const float noise =
                most(lowest_in(rising, { 0, band }), lowest_in(falling, { band, bands }));
            s.shape[band] = least(s.shape[band], noise);
        }
        all.sync();
    }

    CUBAND_SHARED static float median_of_five(const float* values, int band)
    {
        float near[5];
        CUBAND_UNROLL
        for (int i = 0; i < 5; ++i)
            near[i] = values[clamped(band + i - 2, 0, bands - 1)];
        float median = 0;
        CUBAND_UNROLL
        for (int i = 0; i < 5; ++i)
            median = within_rank(near, 5, i, 2) ? most(median, near[i]) : median;
        return median;
    }

    /// Where wide bursts follow each other closely, the noise shows only in pauses that
    /// are shorter than the frames behind the levels. Those set a cap on the floor.
    CUBAND_SHARED static void cap_by_pauses(band_team all, scratch& s,
                                            const cell_view& view)
    {
        constexpr int columns = 8; // of the flattest tiles at the coarsest scale
        constexpr int column_bands = bands / columns;
        // A tile of noise is never this far below its mean.
        constexpr float deep = 1 / 30.F;
        for (int column = 0; column < columns; ++column) {
            float* shape = s.shape + std::ptrdiff_t(column) * column_bands;
            float mean = 0;
            for (int band = 0; band < column_bands; ++band)
                mean += shape[band] / column_bands;
            pauses found = find_pauses(all, view, column, deep * mean);
            // One quiet stretch alone may be a filter's start-up.
            if (found.count < 4 || found.spread < 32)
                continue;
            for (int round = 0; round < 3; ++round)
                found = find_pauses(all, view, column, 2 * found.level);
            for (int band = all.lane(); band < column_bands; band += all.lanes())
                shape[band] = least(shape[band], occupied * found.level);
        }
        all.sync();
    }

    CUBAND_SHARED static float highest_of(band_team all, const float* shape)
    {
        float highest = 0;
        for (int band = all.lane(); band < bands; band += all.lanes())
            highest = most(highest, shape[band]);
        return all.max(highest);
    }

    struct pauses {
        int count;
        int spread; // in tiles, from the first to the last
        float level;
    };

    CUBAND_SHARED static pauses find_pauses(band_team all, const cell_view& view,
                                            int column, float limit)
    {
        const int rows = view.frames(0) / 2;
        int count = 0;
        int first = rows;
        int last = 0;
        float total = 0;
        CUBAND_OVERLAP
        for (int row = 1 + all.lane(); row < rows - 1; row += all.lanes()) {
            const float level = view.tile_row(0, tile_shapes - 1, 2 * row)[column] / 16;
            if (level > 0 && level < limit && !near_silence(view, 2 * row, 8 * column)) {
                ++count;
                total += level;
                first = least(first, row);
                last = row;
            }
        }
        count = all.sum(count);
        if (count == 0)
            return { 0, 0, limit };
        return { count, all.max(last) + all.max(-first), all.sum(total) / float(count) };
    }

    CUBAND_SHARED static bool near_silence(const cell_view& view, int frame, int bin)
    {
        for (int near = frame - 1; near <= frame + 2; ++near)
            if (view.frame(0, near)[bin] == 0)
                return true;
        return false;
    }
};

/// A signal too wide to tell from a passband is known by having started: a band keeps its
/// earlier floor while it stands far above it. A thread follows one band through the
/// windows.
struct remember_kernel {
    floor_work work;
    int windows;

    CUBAND_SHARED void operator()(int /*row*/, int band) const
    {
        // The floor is held, so the rise must be too large for a chance error.
        constexpr float rise = faint_level;
        float level = work.begins_segment ? 0 : work.model(-1).remembered[band];
        float anchor = work.begins_segment ? 0 : work.model(-1).anchor;
        constexpr int ahead = 8; // loads that are in flight together
        for (int first = 0; first < windows; first += ahead) {
            float measured[ahead];
            float anchors[ahead];
            CUBAND_UNROLL
            for (int i = 0; i < ahead; ++i) {
                const noise_model& model = work.model(least(first + i, windows - 1));
                measured[i] = model.measured[band];
                anchors[i] = model.anchor;
            }
            CUBAND_UNROLL
            for (int i = 0; i < ahead; ++i) {
                const float moved = level * (anchors[i] / anchor);
                const bool holds = anchor > 0 && anchors[i] > 0 &&
                                   measured[i] > rise * most(level, moved);
                level = holds ? moved : measured[i];
                anchor = anchors[i];
                if (first + i < windows)
                    work.model(first + i).remembered[band] = level;
            }
        }
    }
};

/// On a steep slope a cell holds more than its band's level. A thread raises one band.
struct leakage_kernel {
    floor_work work;

    CUBAND_SHARED void operator()(int window, int band) const
    {
        noise_model& model = work.model(window);
        const plan& sizes = work.view.sizes;
        const float coarse_bins = float(sizes.size(0)) / bands;
        // A level is measured on 4 bins, and the edge of a filter may lie anywhere in
        // them.
        const int reach = most(4 * bands / sizes.size(sizes.level_scale), 1);
        float level = 0;
        float rim = 0;
        float coarse = 0;
        for (int offset = -bands / 4; offset <= bands / 4; ++offset) {
            const float other = model.remembered[(band + offset) & (bands - 1)];
            level = most(level, abs(offset) <= reach ? other : 0);
            rim = most(rim, abs(offset) <= int(flat_share * bands) ? other : 0);
            coarse = most(coarse, other * leakage(float(offset) * coarse_bins));
        }
        // The foot of a filter's slope does not follow the gain as its passband does.
        level = rim > model_margin * model.remembered[band] ? rim : level;
        model.level[band] = level;
        model.coarse_level[band] = most(coarse, level);
    }
};

} // namespace

void estimate_noise(queue& on, const floor_work& work, int windows)
{
    for_each_team(on, windows, measure_kernel{ work });
    for_each(on, windows == 0 ? 0 : 1, bands, remember_kernel{ work, windows });
    for_each(on, windows, bands, leakage_kernel{ work });
}

} // namespace gr::cuband::search
