// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/noise_floor.h"

namespace gr::cuband::search
{
namespace
{

using band_team = team<bands>;

/// A level this far above what surrounds it, in frequency or in time, is a signal's.
constexpr float occupied = 1.6F;
/// The same for a floor that is then held, so that no chance error can lock itself in.
constexpr float lasting_rise = 2.2F;
/// A rise is noise if it is this wide, as a filter's passband is.
constexpr float passband_share = 0.35F;
/// A gain change lifts all of the band but at most this share.
constexpr float unmoved_share = 0.12F;
/// Relative standard deviation of one level of noise.
constexpr float level_spread = 0.145F;
/// Below this share of the strongest band lie rounding errors.
constexpr float dynamic_range = 1e-11F;
/// Below this share of the highest floor lies a stop band, with a filter's ripples.
constexpr float stop_band = 1e-4F;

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

    chunk* chunks;
    noise_model* models;
    bool real_samples;

    struct window {
        const chunk* first;
        bool thin; // no slab is whole, so partly silent ones must do

        CUBAND_SHARED float level(int slab, int band) const
        {
            const float value =
                first[slab / chunk_slabs].levels[slab % chunk_slabs][band];
            return thin ? fabsf(value) : most(value, 0.F);
        }
    };

    CUBAND_SHARED void operator()(band_team all, scratch& s, int index) const
    {
        window here{ chunks + index, false };
        const int slabs = count_slabs(all, here);
        here.thin = slabs == 0;

        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes())
            s.gain[slab] = 1;
        for (int band = all.lane(); band < bands; band += all.lanes())
            s.shape[band] = 0;
        quiet_levels(all, s, here);
        find_gains(all, s, here);
        quiet_levels(all, s, here);
        const float spread = level_spread / sqrtf(here.thin ? 0.25F : float(slabs));
        const float rounding = dynamic_range * highest_of(all, s.shape);
        remove_steady_signals(all, s, spread, rounding);
        spread_gains(all, s, models[index]);
        cap_by_pauses(all, s, here);
        fill_stop_bands(all, s, rounding);

        floor_shape& result = chunks[index + 1].measured;
        const float anchor = ranked(all, s.shape, bands, int(unmoved_share * bands));
        for (int band = all.lane(); band < bands; band += all.lanes())
            result.level[band] = s.shape[band];
        if (all.lane() == 0) {
            result.anchor = here.thin ? 0 : anchor;
            models[index].doubt = 1 + spread;
        }
    }

    CUBAND_SHARED static int count_slabs(band_team all, const window& here)
    {
        int slabs = 0;
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            int whole = 0;
            for (int slab = 0; slab < window_slabs; ++slab)
                whole += int(here.level(slab, band) > 0);
            slabs = most(slabs, whole);
        }
        return all.max(slabs);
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
            const float start = second < 4 * lowest ? second : lowest;
            // A band that does not follow the gains must not sink through them.
            s.shape[band] =
                most(mean_below(levels, occupied * mean_below(levels, 2 * start)),
                     0.9F * s.shape[band]);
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
                    most(lasting, lowest_in(s.gain, window_slabs, first, first + 3));
            s.lasting_gain[slab] = lasting;
        }
        all.sync();
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes()) {
            const float before = s.lasting_gain[most(slab - 1, 0)];
            const float after = s.lasting_gain[least(slab + 1, window_slabs - 1)];
            model.inverse_gain[slab] =
                1 / most(s.lasting_gain[slab], most(before, after));
        }
        all.sync();
    }

    CUBAND_SHARED static float lowest_in(const float* values, int count, int first,
                                         int end)
    {
        float lowest = INFINITY;
        for (int i = most(first, 0); i < least(end, count); ++i)
            lowest = least(lowest, values[i]);
        return lowest;
    }

    /// Cuts off every peak that is narrower than a passband, by a morphological opening.
    /// Slopes and filter edges pass through that unchanged.
    CUBAND_SHARED void remove_steady_signals(band_team all, scratch& s, float spread,
                                             float rounding) const
    {
        const int span = int(passband_share * (real_samples ? bands / 2 : bands));
        const int overhang = span - 6;
        float* const lowest = s.ratios; // of each placement of the span
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            // A receiver's notch at 0 Hz must not cut its passband in two.
            const bool at_dc =
                !real_samples && (band == bands / 2 || band == bands / 2 - 1);
            s.spare[band] =
                at_dc ? most(s.shape[band], s.shape[bands / 2 + 1]) : s.shape[band];
        }
        all.sync();
        for (int i = all.lane(); i <= bands - span + 2 * overhang; i += all.lanes())
            lowest[i] = lowest_in(s.spare, bands, i - overhang, i - overhang + span);
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            float opened = 0;
            const int last = least(band + overhang, bands - span + 2 * overhang);
            for (int i = most(band + overhang - span + 1, 0); i <= last; ++i)
                opened = most(opened, lowest[i]);
            opened *= 1 + 2.2F * spread; // the lowest of many is biased
            const float smooth = median_of_five(s.spare, band);
            s.shape[band] = most(smooth > occupied * opened ? opened : smooth, rounding);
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
    CUBAND_SHARED static void cap_by_pauses(band_team all, scratch& s, const window& here)
    {
        constexpr int columns = size_of(0) / 8;
        constexpr int column_bands = bands / columns;
        for (int column = 0; column < columns; ++column) {
            float* shape = s.shape + column * column_bands;
            float mean = 0;
            for (int band = 0; band < column_bands; ++band)
                mean += shape[band] / column_bands;
            pauses found = find_pauses(all, here, column, mean / 30);
            // One quiet stretch alone may be a filter's start-up.
            if (found.count < 4 || found.spread < 32)
                continue;
            for (int round = 0; round < 3; ++round)
                found = find_pauses(all, here, column, 2 * found.level);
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

    CUBAND_SHARED static void fill_stop_bands(band_team all, scratch& s, float rounding)
    {
        const float highest = highest_of(all, s.shape);
        for (int band = all.lane(); band < bands; band += all.lanes())
            s.shape[band] = most(s.shape[band], most(stop_band * highest, rounding));
        all.sync();
    }

    struct pauses {
        int count;
        int spread; // in tiles, from the first to the last
        float level;
    };

    CUBAND_SHARED static pauses find_pauses(band_team all, const window& here, int column,
                                            float limit)
    {
        constexpr int chunk_rows = chunk_samples / size_of(0) / 2;
        int count = 0;
        int first = 2 * chunk_rows;
        int last = 0;
        float total = 0;
        const auto row_of = [&](int turn) { return all.lane() + turn * all.lanes(); };
        const auto level_of = [&](int turn) {
            const int row = row_of(turn);
            const chunk& part = here.first[row / chunk_rows];
            return part.tiles[0][3][row % chunk_rows * 8 + column] / 16;
        };
        each_loaded<float>(
            2 * chunk_rows / all.lanes(), level_of, [&](int turn, float level) {
                const int row = row_of(turn);
                if (level > 0 && level < limit && row > 0 && row < 2 * chunk_rows - 1 &&
                    !near_silence(here, 2 * row, 8 * column)) {
                    ++count;
                    total += level;
                    first = least(first, row);
                    last = row;
                }
            });
        count = all.sum(count);
        if (count == 0)
            return { 0, 0, limit };
        return { count, all.max(last) + all.max(-first), all.sum(total) / float(count) };
    }

    CUBAND_SHARED static bool near_silence(const window& here, int frame, int bin)
    {
        for (int near = frame - 1; near <= frame + 2; ++near) {
            const unsigned place = place_of(0, near, bin);
            if (here.first[place >> chunk_bits].cells[0][place % chunk_samples] == 0)
                return true;
        }
        return false;
    }
};

/// A signal too wide to tell from a passband is known by having started: a band keeps its
/// earlier floor while it stands far above it. Each team replays the windows up to its
/// own.
struct remember_kernel {
    static constexpr int lanes = bands;
    struct scratch {
        float level[bands];
    };

    chunk* chunks;
    noise_model* models;

    CUBAND_SHARED void operator()(band_team all, scratch& s, int index) const
    {
        floor_shape& result = chunks[index + 1].remembered;
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            float level = chunks[0].remembered.level[band];
            each_loaded<step>(
                index + 1, [&](int i) { return step_to(chunks + i + 1, band); },
                [&](int /*i*/, const step& next) { level = next.from(level); });
            s.level[band] = result.level[band] = level;
        }
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const float fine = with_leakage<1>(s.level, band, 0);
            const float coarse =
                with_leakage<64>(s.level, band, float(size_of(0)) / bands);
            for (int scale = 0; scale < scales; ++scale) {
                const float level = scale == 0 ? coarse : fine;
                models[index].inverse_level[scale][band] = level > 1e-32F ? 1 / level : 0;
            }
        }
    }

    /// From one window to the next, in one band.
    struct step {
        float anchor_before;
        float anchor;
        float level;

        CUBAND_SHARED float from(float earlier) const
        {
            const float moved = earlier * (anchor / anchor_before);
            const bool holds = anchor_before != 0 && anchor != 0 &&
                               level > lasting_rise * most(earlier, moved);
            return holds ? moved : level;
        }
    };

    CUBAND_SHARED static step step_to(const chunk* last, int band)
    {
        return { last[-1].measured.anchor, last->measured.anchor,
                 last->measured.level[band] };
    }

    /// On a steep slope a cell holds more than its band's level.
    template <int Reach>
    CUBAND_SHARED static float with_leakage(const float* levels, int band,
                                            float bins_per_band)
    {
        float highest = 0;
        CUBAND_UNROLL
        for (int offset = -Reach; offset <= Reach; ++offset)
            highest = most(highest, levels[(band + offset) & (bands - 1)] *
                                        leakage(float(offset) * bins_per_band));
        return highest;
    }
};

} // namespace

void estimate_noise(queue& on, chunk* chunks, noise_model* models, std::size_t windows,
                    bool real_samples)
{
    for_each_team(on, windows, measure_kernel{ chunks, models, real_samples });
    for_each_team(on, windows, remember_kernel{ chunks, models });
}

} // namespace gr::cuband::search
