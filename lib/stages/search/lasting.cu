// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/lasting.h"

#include "stages/search/lte.h"
#include "stages/search/probes.h"

namespace gr::cuband::search
{
namespace
{

/// Teams that share the peaks of one spectrum.
constexpr int teams = 256;

struct lasting_work {
    spectra_view spectra;
    peak_table peaks;
    sighting_list sightings;
    occupancy occupied_by;
    float evidence;

    CUBAND_SHARED int peak_count(int spectrum) const
    {
        return least(peaks.counts[spectrum], peaks.capacity);
    }
    CUBAND_SHARED float frequency(float cell, int level) const
    {
        return frequency_of(cell * float(1 << 2 * level), spectra.bins());
    }
    CUBAND_SHARED float floor_under(int spectrum, const peak& found) const
    {
        return spectra.floor_at(spectrum, (found.core.first + found.core.end) / 2
                                              << 2 * found.level);
    }

    /// Raises the background of the bursts over a peak, by a margin for the swings of a
    /// modulated signal. \p excess is its highest density.
    CUBAND_SHARED void occupy(team<32> warp, int spectrum, const peak& found,
                              float excess, bool swings, float* to) const
    {
        const cell_view& view = spectra.view;
        const int top = view.sizes.top;
        const pyramid here = spectra.pyramid_of(spectrum).coarser(found.level);
        const float cell_bins = float(view.sizes.size(top)) / float(here.count);
        const float floor = floor_under(spectrum, found);
        // Noise is no wider than the signal is strong.
        const float margin = clamped(excess, 1.F, model_margin / 2);
        const float level =
            margin * excess * least(float(found.core.count()) * cell_bins, 1.F);
        const range core = found.core.widened(found.core.count() / 8);
        const auto bins_of = [&](range cells) {
            return bins_between(view, top, frequency(float(cells.first), found.level),
                                frequency(float(cells.end), found.level));
        };
        const range inner = bins_of(core);
        // The skirts of FM are rare swings of all its power, far above their mean.
        const range outer =
            bins_of(found.around.extent.widened(swings ? found.core.count() / 4 : 0));
        const float skirt_margin = swings ? 1 / burst_edge : model_margin;
        const range all =
            range{ least(inner.first, outer.first), most(inner.end, outer.end) }
                .widened(int(leakage_reach(level * model_margin)) + 1)
                .within(view.bins(top));
        for (int bin = all.first + warp.lane(); bin < all.end; bin += warp.lanes()) {
            const int beyond = most(inner.first - bin, bin - inner.end + 1);
            float value = beyond <= 0 ? level : level * leakage(float(beyond) - 0.5F);
            if (outer.holds(bin)) {
                const int cell = clamped(int((float(bin) + 0.5F / cell_bins) / cell_bins),
                                         0, here.count - 1);
                value = most(value, least(level, skirt_margin * (here.ratio[cell] - 1)));
            }
            raise_to(to[bin], value * floor);
        }
    }
};

/// A warp measures one peak after another, and tells whether its signal lasts.
struct measure_kernel {
    static constexpr int lanes = 32;
    struct scratch {
        float probes[max_probes];
    };

    lasting_work work;

    CUBAND_SHARED void operator()(team<lanes> warp, scratch& s, int index) const
    {
        const int spectrum = index / teams;
        for (int i = index % teams; i < work.peak_count(spectrum); i += teams)
            if (const peak found = work.peaks.of(spectrum)[i]; !found.is_skirt())
                examine(warp, s, spectrum, found);
    }

    CUBAND_SHARED void examine(team<32> warp, scratch& s, int spectrum,
                               const peak& found) const
    {
        const spectra_view& spectra = work.spectra;
        const float base = most(found.around.base[0], found.around.base[1]);
        const bool is_long = spectrum >= spectra.windows;
        // The windows have shown all that is stronger.
        if (is_long && found.mean > model_margin * base)
            return;
        sighting seen = in_frequency(warp, spectrum, found);
        if (!(seen.power / seen.noise / seen.width() >
              (found.mean - base) / model_margin))
            return;
        if (!is_long)
            return in_time(warp, s, spectrum, found, seen);
        seen.traits |= sighting::faint;
        record(warp, spectrum, seen);
    }

    CUBAND_SHARED sighting in_frequency(team<32> warp, int spectrum,
                                        const peak& found) const
    {
        // Edges are read where the signal spans enough cells.
        constexpr int enough_cells = 16;
        int down = 0;
        while (down < found.level && found.core.count() << 2 * down < enough_cells)
            ++down;
        const int level = found.level - down;
        const pyramid here = work.spectra.pyramid_of(spectrum).coarser(level);
        const float* ratios = found.is_crowded() ? (level == 0 ? here.ratio : here.whole)
                              : down == 0        ? here.ratio
                                                 : here.rest;
        const auto scaled = float(1 << 2 * down);
        const auto excess = [&](int i) {
            return ratios[i] - found.around.base_at((float(i) + 0.5F) / scaled);
        };
        range extent{ found.around.extent.first << 2 * down,
                      found.around.extent.end << 2 * down };
        const float base = (found.around.base[0] + found.around.base[1]) / 2;
        if (found.mean < model_margin * base)
            extent = likeliest(extent.widened(1 << 2 * down).within({ 0, here.count }),
                               excess, boundary_between(base, found.mean) - base);
        const band_edges edges = edges_of(warp, extent, float(1 << 2 * level), excess);

        const float floor =
            work.spectra.unit(spectrum) * work.floor_under(spectrum, found);
        sighting seen{};
        seen.low = work.frequency(edges.low, level);
        seen.high = work.frequency(edges.high, level);
        seen.power = floor * edges.total / float(here.count);
        seen.noise = floor;
        seen.partner = NAN;
        seen.traits = sighting::lasting | edges.traits |
                      (found.is_crowded() ? sighting::textured : 0);
        if (found.mean * unshaped_skirt > base)
            measure_skirt(
                seen, edges.total / (edges.high - edges.low), [&](float low, float high) {
                    const range cells =
                        range{ int(rintf((low + 0.5F) * float(here.count))),
                               int((high + 0.5F) * float(here.count) + 1) }
                            .within({ 0, here.count });
                    const float* ratios = level == 0 ? here.ratio : here.whole;
                    return sum_over(warp, cells, [&](int i) { return ratios[i]; }) /
                               float(cells.count()) -
                           1; // NaN past the end of the band
                });

        const float top = found.mean - 1;
        const auto inset = [&](float share, bool from_below) {
            const int way = from_below ? 1 : -1;
            const int from = from_below ? extent.first : extent.end - 1;
            // nvcc 13.0 drops a loop that walks in from an end while the extent holds the
            // next cell, so the steps are counted.
            int steps = extent.count() - 1;
            for (int k = warp.lane(); k < steps; k += warp.lanes())
                steps = ratios[from + way * k] - 1 < share * top ? steps : k;
            const int i = from + way * most(-warp.max(-steps), 0);
            const float outside =
                extent.widened(1).within({ 0, here.count }).holds(i - way)
                    ? ratios[i - way] - 1
                    : 0;
            const float past = clamped((ratios[i] - 1 - share * top) /
                                           most(ratios[i] - 1 - outside, 1e-9F),
                                       0.F, 1.F);
            const float place = float(i) + 0.5F - float(way) * past;
            const float inside = from_below ? place - edges.low : edges.high - place;
            return std::int8_t(clamped(
                rintf(inside / (edges.high - edges.low) / edge_unit), -127.F, 127.F));
        };
        for (int side = 0; side < 2; ++side) {
            seen.shoulder[side] = inset(1 / 4.F, side == 0);
            seen.foot[side] = inset(1 / 32.F, side == 0);
        }
        return seen;
    }

    /// The stretch in which the excess lies furthest above \p boundary.
    template <class Excess>
    CUBAND_SHARED static range likeliest(range within, const Excess& excess,
                                         float boundary)
    {
        range best = within;
        float best_score = 0;
        float score = 0;
        for (int i = within.first, first = i; i < within.end; ++i) {
            score += excess(i) - boundary;
            if (score > best_score) {
                best_score = score;
                best = { first, i + 1 };
            } else if (score < 0) {
                score = 0;
                first = i + 1;
            }
        }
        return best;
    }

    /// The longest stretch of the core on which no finer peak stands.
    CUBAND_SHARED static range free_stretch(const pyramid& here, const peak& found)
    {
        range best{ found.core.first, found.core.first };
        for (int i = found.core.first, first = i; i < found.core.end; ++i) {
            if (here.covered[i] > 0)
                first = i + 1;
            else if (i + 1 - first > best.count())
                best = { first, i + 1 };
        }
        return best.count() > 0 ? best : found.core;
    }

    CUBAND_SHARED void in_time(team<32> warp, scratch& s, int window, const peak& found,
                               sighting seen) const
    {
        const spectra_view& spectra = work.spectra;
        const plan& sizes = spectra.view.sizes;
        const pyramid here = spectra.pyramid_of(window).coarser(found.level);
        const float floor = work.floor_under(window, found);
        const float base = floor * most(found.around.base[0], found.around.base[1]);
        float low = seen.low;
        float high = seen.high;
        float excess = floor * seen.power / seen.noise / seen.width();
        if (found.covered > 0 && !found.is_crowded()) {
            const range cells = free_stretch(here, found);
            low = work.frequency(float(cells.first), found.level);
            high = work.frequency(float(cells.end), found.level);
            excess = -base;
            for (int i = cells.first; i < cells.end; ++i)
                excess += floor * here.ratio[i] / float(cells.count());
        }

        // The coarsest scale at which the band is resolved and no neighbour leaks into
        // it.
        const int wanted = excess < base ? model_margin * seed_cells : seed_cells;
        int scale = 0;
        while (scale < sizes.finest &&
               (high - low) * float(sizes.size(scale)) < line_bins)
            ++scale;
        if (scale > 1 && is_minor_part(window, seen))
            for (int shorter = 1; shorter < scale; ++shorter)
                if (is_gone_in_pauses(warp, s, window, shorter, seen, floor))
                    return;
        probes taken =
            take_probes(warp, spectra, window, scale, low, high, wanted, s.probes);
        while (scale < sizes.finest && taken.mean > occupied * (base + excess) &&
               (high - low) * float(sizes.size(scale + 1)) < 4 * float(wanted))
            taken =
                take_probes(warp, spectra, window, ++scale, low, high, wanted, s.probes);

        // A line has only most of its power in the bins that are probed.
        const float on = base + most(excess / occupied, taken.mean - base);
        const float off = most(base, burst_edge * on);
        const float pause = work.evidence;
        const int samples =
            least(2 * sizes.step(), spectra.view.samples - window * sizes.step());
        const auto sample_of = [&](int probe) {
            return probe == taken.count ? samples
                                        : taken.first_frame(probe) << sizes.bits(scale);
        };

        int longest = 0;
        float level = on;
        for (on_time run = next_on_time(taken, 0, off, on, pause); run.probes.count() > 0;
             run = next_on_time(taken, run.probes.end, off, on, pause))
            if (run.probes.count() > longest) {
                longest = run.probes.count();
                level = run.level;
            }
        const bool steady = longest == taken.count;
        const bool faint = level < faint_level * floor;
        constexpr auto keyed_carrier = sighting::line | sighting::surrounded;
        // The bursts cannot resolve a signal that needs the finest scale.
        const bool too_narrow =
            scale > sizes.top &&
            seen.width() * float(sizes.size(sizes.top)) < 2 * line_bins &&
            // They time a short one better, and find a carrier together with its
            // sidebands.
            longest * taken.frames >= (step_frames / 2 - 2) * taken.count &&
            (seen.traits & keyed_carrier) != keyed_carrier;
        if (longest == 0 || !(steady || faint || too_narrow))
            return;

        if (faint || (found.evidence < 2 * work.evidence && level < model_margin * floor))
            seen.traits |= sighting::faint;
        const float duty = steady ? 1 : least((taken.mean - base) / (level - base), 1.F);
        const float mean_power = seen.power;
        for (on_time run = next_on_time(taken, 0, off, steady ? on : level, pause);
             run.probes.count() > 0;
             run = next_on_time(taken, run.probes.end, off, level, pause)) {
            seen.start = sample_of(run.probes.first);
            seen.end = sample_of(run.probes.end);
            seen.power = mean_power / most(duty, float(longest) / float(taken.count));
            if (steady && !faint &&
                has_constant_envelope(warp, s, window, taken, seen,
                                      low > seen.low || high < seen.high))
                seen.traits |= sighting::constant_envelope;
            if (steady || run.evidence > work.evidence / 2)
                record(warp, window, seen);
            if (steady)
                break;
        }
        work.occupy(warp, window, found,
                    (most((found.mean + found.highest) / 2,
                          found.is_crowded() ? found.whole : 0) -
                     base / floor) *
                        seen.power / mean_power,
                    (seen.traits & (sighting::constant_envelope | sighting::flat)) ==
                        sighting::constant_envelope,
                    work.occupied_by.of(window, sizes.top));
    }

    /// Whether most of the power around \p seen is not its own.
    CUBAND_SHARED bool is_minor_part(int window, const sighting& seen) const
    {
        pyramid wide = work.spectra.pyramid_of(window).coarser();
        while (wide.count > dc_frame)
            wide = wide.coarser();
        const int cell =
            clamped(int((seen.centre() + 0.5F) * float(wide.count)), 1, wide.count - 2);
        const float around =
            wide.whole[cell - 1] + wide.whole[cell] + wide.whole[cell + 1] - 3;
        return around / float(wide.count) > model_margin * seen.power / seen.noise;
    }

    /// A wide burst that repeats has narrow peaks in its mean spectrum, whose frames are
    /// too long for its pauses. The frames of \p scale show that nothing is left in
    /// those.
    CUBAND_SHARED bool is_gone_in_pauses(team<32> warp, scratch& s, int window, int scale,
                                         const sighting& seen, float floor) const
    {
        constexpr int bins = 2;
        const auto size = float(work.spectra.view.sizes.size(scale));
        // What the peak adds to the bins on both sides of it, as a ratio to the floor.
        const float own = seen.power / seen.noise * least(size / bins, 1 / seen.width());
        const float half = 0.5F * bins / size;
        const probes taken =
            take_probes(warp, work.spectra, window, scale, seen.centre() - half,
                        seen.centre() + half, bins * bins, s.probes);
        const auto in_pause = [&](int i) {
            const float ratio = taken.values[i] / floor;
            return ratio < 3 * (1 + own) ? ratio : 0;
        };
        const range all{ 0, taken.count };
        const float pauses =
            sum_over(warp, all, [&](int i) { return in_pause(i) > 0 ? 1.F : 0.F; });
        const float level = sum_over(warp, all, in_pause) / most(pauses, 1.F);
        return level < 1 + most(own / 2, least(own, 1.F)) &&
               pauses * taken.cells * independent_share * divergence(level / (1 + own)) >
                   work.evidence / 4;
    }

    /// Whether the power in the whole band varies by less than half as much as noise
    /// would. A chirp shows that only with the bins into which it leaks at its turns.
    CUBAND_SHARED bool has_constant_envelope(team<32> warp, scratch& s, int window,
                                             probes taken, const sighting& seen,
                                             bool is_partial) const
    {
        const auto is_constant = [&] {
            return taken.variance * taken.cells * independent_share < 0.5F;
        };
        const plan& sizes = work.spectra.view.sizes;
        const float margin = 2 / float(sizes.size(taken.scale));
        if (is_partial || (!is_constant() && taken.scale < sizes.top))
            taken =
                take_probes(warp, work.spectra, window, taken.scale, seen.low - margin,
                            seen.high + margin, seed_cells, s.probes);
        return is_constant();
    }

    CUBAND_SHARED void record(team<32> warp, int spectrum, const sighting& seen) const
    {
        if (warp.lane() == 0)
            work.sightings.add(spectrum, seen);
    }
};

/// A warp adds the skirts of lasting signals to the background, and hands sightings to
/// the host in order, with their partners.
struct finish_kernel {
    lasting_work work;
    sighting_table to;

    CUBAND_SHARED void operator()(team<32> warp, int index) const
    {
        const int spectrum = index / teams;
        const int count = least(work.sightings.counts[spectrum], work.sightings.capacity);
        const sighting* all = work.sightings.of(spectrum);
        if (index % teams == 0 && warp.lane() == 0)
            to.tallies[spectrum] = { count, work.sightings.counts[spectrum] - count +
                                                work.peaks.counts[spectrum] -
                                                work.peak_count(spectrum) };
        for (int i = index % teams; i < count; i += teams) {
            sighting seen = all[i];
            if (spectrum < work.spectra.windows)
                seen.partner = partner_of(warp, spectrum, seen, all, count);
            int rank = 0;
            for (int k = warp.lane(); k < count; k += warp.lanes())
                rank += int(k < i ? !seen.precedes(all[k]) : all[k].precedes(seen));
            rank = warp.sum(rank);
            if (warp.lane() == 0)
                to.of(spectrum)[rank] = seen;
        }
        for (int i = index % teams;
             spectrum < work.spectra.windows && i < work.peak_count(spectrum); i += teams)
            if (const peak found = work.peaks.of(spectrum)[i]; found.is_skirt())
                add_skirt(warp, spectrum, found);
    }

    CUBAND_SHARED float partner_of(team<32> warp, int window, const sighting& seen,
                                   const sighting* all, int count) const
    {
        constexpr auto whole = sighting::constant_envelope | sighting::faint;
        if ((seen.traits & whole) != 0)
            return NAN;
        // The nearest above it: the highest key has the lowest frequency.
        unsigned long long key = 0;
        for (int i = warp.lane(); i < count; i += warp.lanes())
            if (all[i].low > seen.high && could_alternate(seen, all[i]))
                key = most(key, 1ULL * same_bits<unsigned>(1 - all[i].low) << 32 |
                                    unsigned(i));
        key = warp.max(key);
        const sighting other = all[unsigned(key)];
        const int step = work.spectra.view.sizes.step();
        return key != 0 && (other.traits & whole) == 0 &&
                       alternate(warp, work.spectra.view.part(window * step, 2 * step),
                                 seen, other, work.evidence)
                   ? other.centre()
                   : NAN;
    }

    /// It belongs to lasting signals if those on it have more power than it.
    CUBAND_SHARED void add_skirt(team<32> warp, int window, const peak& found) const
    {
        const cell_view& view = work.spectra.view;
        const range bins = bins_between(
            view, view.sizes.top, work.frequency(float(found.core.first), found.level),
            work.frequency(float(found.core.end), found.level));
        const float* signals = work.occupied_by.of(window, view.sizes.top);
        float total = 0;
        for (int bin = bins.first + warp.lane(); bin < bins.end; bin += warp.lanes())
            total += signals[bin];
        if (warp.sum(total) >
            float(bins.count()) * (found.mean - 1) * work.floor_under(window, found))
            work.occupy(warp, window, found, found.highest - 1, false,
                        work.occupied_by.skirts(window));
    }
};

/// A team brings the occupancy of one window to the coarser scales, with their leakage.
struct coarsen_kernel {
    static constexpr int lanes = 1024;
    struct scratch {
        float means[dc_frame];
    };

    occupancy occupied_by;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& s, int window) const
    {
        const plan& sizes = occupied_by.sizes;
        float* top = occupied_by.of(window, sizes.top);
        float highest = 0;
        for (int bin = all.lane(); bin < sizes.size(sizes.top); bin += all.lanes()) {
            top[bin] += occupied_by.skirts(window)[bin];
            highest = most(highest, top[bin]);
        }
        if (all.max(highest) == 0)
            return;
        for (int scale = 0; scale < sizes.top; ++scale) {
            const int size = sizes.size(scale);
            const int group = sizes.size(sizes.top) / size;
            all.sync();
            for (int bin = all.lane(); bin < size; bin += all.lanes()) {
                float total = 0;
                CUBAND_OVERLAP
                for (int i = 0; i < group; ++i)
                    total += top[(bin * group + i - group / 2) & (size * group - 1)];
                s.means[bin] = total / float(group);
            }
            all.sync();
            const int reach = sizes.size(0) / 2;
            for (int bin = all.lane(); bin < size; bin += all.lanes()) {
                float level = 0;
                for (int offset = -reach; offset < reach; ++offset)
                    level = most(level, s.means[(bin + offset) & (size - 1)] *
                                            leakage(most(fabsf(float(offset)) - 1, 0.F)));
                occupied_by.of(window, scale)[bin] = level;
            }
        }
    }
};

} // namespace

int lasting_detector::capacity_for(const plan& sizes)
{
    return least(sizes.size(sizes.finest) / 8, 1 << 14);
}

lasting_detector::lasting_detector(device& on, const plan& sizes, int max_spectra,
                                   int max_windows)
    : d_counts(on.allocate<int>(std::size_t(2) * max_spectra)),
      d_peaks(on.allocate<peak>(std::size_t(max_spectra) * capacity_for(sizes))),
      d_sightings(on.allocate<sighting>(d_peaks.size())),
      d_occupancy(on.allocate<float>(std::size_t(max_windows) *
                                     occupancy{ nullptr, sizes }.length()))
{
}

occupancy lasting_detector::find(queue& on, const spectra_view& spectra, float evidence,
                                 const sighting_table& to)
{
    const occupancy occupied_by{ d_occupancy.data(), spectra.view.sizes };
    const lasting_work work{ .spectra = spectra,
                             .peaks = { d_counts.data(), d_peaks.data(), to.capacity },
                             .sightings = { d_counts.data() + spectra.count,
                                            d_sightings.data(), to.capacity },
                             .occupied_by = occupied_by,
                             .evidence = evidence };
    on.zero(d_counts.data(), 2 * sizeof(int) * spectra.count);
    on.zero(occupied_by.values, sizeof(float) * occupied_by.length() * spectra.windows);
    find_peaks(on, spectra, evidence, work.peaks);
    for_each_team(on, std::size_t(spectra.count) * teams, measure_kernel{ work });
    find_lte_carriers(on, spectra, evidence, work.sightings, occupied_by);
    for_each_warp(on, std::size_t(spectra.count) * teams, finish_kernel{ work, to });
    for_each_team(on, spectra.windows, coarsen_kernel{ occupied_by });
    return occupied_by;
}

} // namespace gr::cuband::search
