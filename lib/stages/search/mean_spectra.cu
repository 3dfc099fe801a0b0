// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/mean_spectra.h"

#include "stages/search/constants.h"

namespace gr::cuband::search
{
namespace
{

/// With fewer frames a spectrum cannot tell a lasting signal from a row of bursts.
constexpr float fewest_frames = 4;

/// A team finds the unit of each frame of a step, and sums the noise floor in that unit.
struct unit_kernel {
    static constexpr int lanes = bands;
    struct scratch {
        float units[step_frames]; // 0 for a silent frame
    };

    spectra_view spectra;
    floor_work noise;
    int first;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& s, int index) const
    {
        const cell_view& view = spectra.view;
        const int finest = view.sizes.finest;
        const int size = view.sizes.size(finest);
        const int first_frame = (first + index) * step_frames;
        const spectrum_sums to = spectra.step(first + index);
        for (int i = all.lane(); i < step_frames; i += all.lanes()) {
            const int frame = first_frame + i;
            const float unit = mean_unit(
                range{ frame * size, (frame + 1) * size }.within({ 0, view.samples }));
            const bool sound =
                frame < view.frames(finest) && unit > 0 &&
                (view.frame(finest, frame)[1] | view.frame(finest, frame)[size - 1]) != 0;
            to.weights()[i] = unit > 0 ? 1 / unit : 0;
            s.units[i] = sound ? unit : 0;
        }
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            float floors = 0;
            float frames = 0;
            float units = 0;
            for (int i = 0; i < step_frames; ++i) {
                if (s.units[i] == 0)
                    continue;
                int slab = 0;
                const noise_model& model = noise.model_at((first_frame + i) * size, slab);
                floors += model.anchor > 0 ? model.remembered[band] / model.anchor : 1;
                frames += 1;
                units += s.units[i];
            }
            to.floors()[band] = floors;
            if (band == 0) {
                to.frames() = frames;
                to.units() = units;
            }
        }
    }

    CUBAND_SHARED float mean_unit(range samples) const
    {
        const int slab_samples = noise.view.sizes.chunk() / chunk_slabs;
        float total = 0;
        for (int sample = samples.first; sample < samples.end; sample += slab_samples) {
            int slab = 0;
            const noise_model& model = noise.model_at(sample, slab);
            total += model.anchor * model.gain[slab];
        }
        return total / float(most(divide_up(samples.count(), slab_samples), 1));
    }
};

/// A thread sums 8 bins over the frames of a step.
struct step_kernel {
    spectra_view spectra;
    int first;

    CUBAND_SHARED void operator()(int index, int column) const
    {
        const cell_view& view = spectra.view;
        const int finest = view.sizes.finest;
        const spectrum_sums to = spectra.step(first + index);
        const int first_frame = (first + index) * step_frames;
        const int frames = least(view.frames(finest) - first_frame, step_frames);
        // Neighbouring threads take the same places of neighbouring rows, so that they
        // write neighbouring bins.
        const int row_bits = finest > view.sizes.top ? view.row_bits : 0;
        const int row = column & ((1 << row_bits) - 1);
        const int place = column >> row_bits << 3;
        const int offset = (row << (view.sizes.bits(finest) - row_bits)) + place;
        float powers[8] = {};
        float squares[8] = {};
        CUBAND_OVERLAP
        for (int frame = 0; frame < frames; ++frame) {
            const auto cells = *reinterpret_cast<const packed<cell, 8>*>(
                view.frame(finest, first_frame + frame) + offset);
            const float weight = to.weights()[frame];
            CUBAND_UNROLL
            for (int i = 0; i < 8; ++i) {
                const float value = power_of(cells.at[i]) * weight;
                powers[i] += value;
                squares[i] += value * value;
            }
        }
        CUBAND_UNROLL
        for (int i = 0; i < 8; ++i) {
            to.powers()[((place + i) << row_bits) + row] = powers[i];
            to.squares()[((place + i) << row_bits) + row] = squares[i];
        }
    }
};

/// A thread adds one value of each new step to a running sum, and hands that on whenever
/// it holds \p length steps.
struct long_sum_kernel {
    spectra_view spectra;
    range steps;
    int length;
    int held; // by the running sum
    bool ends_segment;
    float* running;
    int first_result;

    CUBAND_SHARED void operator()(int /*row*/, int index) const
    {
        float sum = held == 0 ? 0 : running[index];
        int result = first_result;
        for (int step = steps.first, count = held; step < steps.end; ++step) {
            sum += spectra.step(step).values[index];
            if (++count == length || (ends_segment && step == steps.end - 1)) {
                spectra.part(result++, 0).values[index] = sum;
                sum = 0;
                count = 0;
            }
        }
        running[index] = sum;
    }
};

/// The mean of 4 bins of a spectrum, times its frames.
CUBAND_SHARED float group_sum(const spectrum_sums& one, const spectrum_sums& other,
                              int group)
{
    const auto a = reinterpret_cast<const packed<float, 4>*>(one.powers())[group];
    const auto b = reinterpret_cast<const packed<float, 4>*>(other.powers())[group];
    return (a.at[0] + a.at[1] + a.at[2] + a.at[3] + b.at[0] + b.at[1] + b.at[2] +
            b.at[3]) /
           4;
}

/// A recording that is played in a loop repeats its noise, which then averages out no
/// further. A team tells from the roughness of a spectrum how many frames are
/// independent.
struct repetition_kernel {
    static constexpr int lanes = bands;
    struct scratch {
        float roughness[bands];
    };

    spectra_view spectra;
    float* independent_frames;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& s, int spectrum) const
    {
        const spectrum_sums one = spectra.part(spectrum, 0);
        const spectrum_sums other = spectra.part(spectrum, 1);
        const int groups = spectra.bins() / bands / 4;
        const int pairs = least(groups - 1, 15);
        float frames = spectra.frames(spectrum);
        if (pairs == 15) {
            for (int band = all.lane(); band < bands; band += all.lanes()) {
                float total = 0;
                for (int i = band * groups; i < band * groups + pairs; ++i) {
                    const float a = group_sum(one, other, i);
                    const float b = group_sum(one, other, i + 1);
                    total += a + b > 0 ? (a - b) * (a - b) / ((a + b) * (a + b)) : 1;
                }
                s.roughness[band] = total / float(pairs);
            }
            all.sync();
            // The smoothest bands hold noise alone, and scatter by up to this factor.
            const float limit = model_margin * ranked(all, s.roughness, bands,
                                                      int(unmoved_share * bands));
            float total = 0;
            int count = 0;
            for (int band = all.lane(); band < bands; band += all.lanes()) {
                total += s.roughness[band] <= limit ? s.roughness[band] : 0;
                count += int(s.roughness[band] <= limit);
            }
            // Two gamma variables of n degrees of freedom have a roughness of 1 / (2n +
            // 1).
            const float freedom = (float(all.sum(count)) / all.sum(total) - 1) / 2;
            const float measured = freedom / (4 * independent_share);
            // No noise is rougher than one frame of it, but a full raster is.
            if (measured > 1 / occupied && measured * sqrtf(occupied) < frames)
                frames = most(measured, 1.F);
        }
        if (all.lane() == 0)
            independent_frames[spectrum] = frames;
    }
};

/// A warp finds the level of one band between its signals: the mean of the lowest cluster
/// of its bins. In a full raster that lies far below the floor of the coarser scales.
struct quiet_kernel {
    spectra_view spectra;
    const float* independent_frames;
    float* levels;

    CUBAND_SHARED void operator()(team<32> warp, int index) const
    {
        const int spectrum = index / bands;
        const int band = index % bands;
        const spectrum_sums one = spectra.part(spectrum, 0);
        const spectrum_sums other = spectra.part(spectrum, 1);
        const float frames = most(spectra.frames(spectrum), 1.F);
        const float floor = (one.floors()[band] + other.floors()[band]) / frames;
        // Groups of 4 bins, so that chance leaves no deep holes.
        const int groups = spectra.bins() / bands / 4;
        const auto level_of = [&](int group) {
            return group_sum(one, other, band * groups + group) / frames;
        };
        float level = floor;
        if (groups >= 4 && spectra.view.sizes.noise_floor == 0) {
            const float reach =
                most(occupied, 1 + 3.5F / sqrtf(most(independent_frames[spectrum], 1.F)));
            float lowest = INFINITY;
            float mean = 0;
            for (int group = warp.lane(); group < groups; group += warp.lanes()) {
                lowest = least(lowest, level_of(group));
                mean += level_of(group) / float(groups);
            }
            mean = warp.sum(mean);
            level = -warp.max(-lowest);
            for (int round = 0; round < 3; ++round) {
                float total = 0;
                int count = 0;
                for (int group = warp.lane(); group < groups; group += warp.lanes())
                    if (const float value = level_of(group); value <= reach * level) {
                        total += value;
                        ++count;
                    }
                level = warp.sum(total) / float(most(warp.sum(count), 1));
            }
            // A band that lies below the floor as a whole is a stop band.
            level = level > sqrtf(occupied) * floor || mean * occupied < floor ? floor
                                                                               : level;
        }
        if (warp.lane() == 0)
            levels[index] = level;
    }
};

/// A team smooths the levels of one spectrum into its floor. An opening cuts off the
/// signals that fill a few bands, and a running median those that barely show. Slopes
/// and filter edges pass through both unchanged.
struct floor_kernel {
    static constexpr int lanes = bands;
    static constexpr int reach = int(ripple_share * bands);
    struct scratch {
        float one[bands];
        float other[bands];
    };

    spectra_view spectra;
    const float* levels;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& s, int spectrum) const
    {
        const float* level = levels + std::ptrdiff_t(spectrum) * bands;
        const auto around = [](int band, int by) {
            return range{ band, band + 1 }.widened(by).within({ 0, bands });
        };
        for (int band = all.lane(); band < bands; band += all.lanes())
            s.one[band] = lowest_in(level, around(band, reach / 2));
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const float opened = highest_in(s.one, around(band, reach / 2));
            s.other[band] = level[band] > occupied * opened ? opened : level[band];
        }
        all.sync();
        float highest = 0;
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            const range near = around(band, least(reach, least(band, bands - 1 - band)));
            float median = 0;
            for (int i = 0; i < near.count(); ++i)
                if (within_rank(s.other + near.first, near.count(), i, near.count() / 2))
                    median = most(median, s.other[near.first + i]);
            s.one[band] = median;
            highest = most(highest, median);
        }
        highest = all.max(highest);
        all.sync();
        for (int band = all.lane(); band < bands; band += all.lanes()) {
            // The edge of a filter may lie anywhere in a band.
            float near = highest_in(s.one, around(band, 2));
            if (band == 0 || band == bands - 1) // the two ends of the band meet
                near = most(near, s.one[bands - 1 - band]);
            spectra.floors[spectrum * bands + band] =
                most(near > (1 + coincidence) * s.one[band] ? near : s.one[band],
                     stop_band * highest);
        }
    }
};

/// A thread fills one bin of the finest level. Where a few frames hold most of the power,
/// the squares show it, and the mean has so much fewer degrees of freedom.
struct ratio_kernel {
    spectra_view spectra;
    const float* independent_frames;

    CUBAND_SHARED void operator()(int spectrum, int column) const
    {
        const spectrum_sums one = spectra.part(spectrum, 0);
        const spectrum_sums other = spectra.part(spectrum, 1);
        const float frames = one.frames() + other.frames();
        const pyramid to = spectra.pyramid_of(spectrum);
        using four = packed<float, 4>;
        const auto at = [column](float* values) -> four& {
            return reinterpret_cast<four*>(values)[column];
        };
        const four powers[2] = { at(one.powers()), at(other.powers()) };
        const four squares[2] = { at(one.squares()), at(other.squares()) };
        const float floor = frames * spectra.floor_at(spectrum, 4 * column);
        const bool counts =
            frames >= fewest_frames && floor > 0 &&
            4 * column >= spectra.view.bins(spectra.view.sizes.finest).first;
        four ratio;
        four freedom;
        CUBAND_UNROLL
        for (int i = 0; i < 4; ++i) {
            const float sum = powers[0].at[i] + powers[1].at[i];
            const float square = squares[0].at[i] + squares[1].at[i];
            ratio.at[i] = counts ? sum / floor : 1;
            freedom.at[i] = independent_share *
                            (square > 0 ? clamped(2 * sum * (sum / square) - 1, 1.F,
                                                  independent_frames[spectrum])
                                        : 1);
        }
        at(to.ratio) = ratio;
        at(to.rest) = ratio;
        at(to.freedom) = freedom;
    }
};

int spectra_for(const plan& sizes, int max_steps)
{
    int count = max_steps;
    for (int i = 0; i < sizes.long_sums; ++i)
        count += max_steps / sizes.long_steps[i] + 2;
    return count;
}

} // namespace

mean_spectra::mean_spectra(device& on, const plan& sizes, int max_steps)
    : d_step_capacity(max_steps + 1), d_capacity(spectra_for(sizes, max_steps))
{
    const int bins = sizes.size(sizes.finest);
    const std::size_t length = spectrum_sums::length(bins);
    d_steps = on.allocate<float>((d_step_capacity + 1) * length);
    d_running = on.allocate<float>(sizes.long_sums * length);
    d_longer = on.allocate<float>((d_capacity - max_steps) * length);
    d_quiet_levels = on.allocate<float>(std::size_t(d_capacity) * bands);
    d_independent_frames = on.allocate<float>(d_capacity);
    d_floors = on.allocate<float>(std::size_t(d_capacity) * bands);
    d_pyramids = on.allocate<float>(std::size_t(pyramid::arrays) * d_capacity *
                                    pyramid::length(bins));
}

spectra_view mean_spectra::compute(queue& on, const floor_work& noise,
                                   const step_range& steps)
{
    const plan& sizes = noise.view.sizes;
    spectra_view spectra{ .view = noise.view,
                          .windows = steps.windows(),
                          .count = steps.windows(),
                          .steps = d_steps.data(),
                          .step_capacity = d_step_capacity,
                          .first_step = int(steps.first_window() % d_step_capacity),
                          .longer = d_longer.data(),
                          .floors = d_floors.data(),
                          .pyramids = d_pyramids.data() };
    const range fresh{ int(steps.first - steps.first_window()),
                       int(steps.end - steps.first_window()) };
    for_each_team(on, fresh.count(), unit_kernel{ spectra, noise, fresh.first });
    for_each(on, fresh.count(), spectra.bins() / 8, step_kernel{ spectra, fresh.first });

    const std::size_t length = spectrum_sums::length(spectra.bins());
    for (int i = 0; i < sizes.long_sums; ++i) {
        const int sum_steps = sizes.long_steps[i];
        for_each(on, 1, length,
                 long_sum_kernel{ .spectra = spectra,
                                  .steps = fresh,
                                  .length = sum_steps,
                                  .held = int(steps.first % sum_steps),
                                  .ends_segment = steps.ends_segment,
                                  .running = d_running.data() + i * length,
                                  .first_result = spectra.count });
        spectra.count += steps.sums(sum_steps);
    }

    float* independent = d_independent_frames.data();
    for_each_team(on, spectra.count, repetition_kernel{ spectra, independent });
    for_each_warp(on, std::size_t(spectra.count) * bands,
                  quiet_kernel{ spectra, independent, d_quiet_levels.data() });
    for_each_team(on, spectra.count, floor_kernel{ spectra, d_quiet_levels.data() });
    for_each(on, spectra.count, spectra.bins() / 4, ratio_kernel{ spectra, independent });
    return spectra;
}

} // namespace gr::cuband::search
