// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/lte.h"

#include "stages/search/measures.h"

namespace gr::cuband::search
{
namespace
{

/// A slot of 7 symbols is sampled at every half symbol, so that one phase lies well
/// inside each.
constexpr int phases = 14;
/// The slots that are sampled in a window, and the cells that are summed for each value.
constexpr int most_slots = 32;
constexpr int summed_cells = 4;
/// Symbols 0 and 4 carry reference signals, and 3 and 5 do not. Of four values of noise,
/// two given ones are the highest with this probability.
constexpr float chance = 1 / 6.F;
/// The mean of the lower of two sums of 4 cells, as a share of the mean of either.
constexpr float lower_of_two = 0.73F;

/// A team folds one window at the length of a slot.
struct fold_kernel {
    static constexpr int lanes = bands;
    struct scratch {
        /// The slots in which the reference symbols are the highest.
        std::uint8_t hits[phases][bands];
        float on[phases][bands];  // the level of the reference symbols
        float off[phases][bands]; // and of those beside them
        float mean[bands];
    };

    spectra_view spectra;
    float evidence;
    sighting_list found;
    occupancy occupied_by;

    CUBAND_SHARED const plan& sizes() const { return spectra.view.sizes; }
    /// The finer scale serves where its frames fit into a quarter of a symbol.
    CUBAND_SHARED int scale() const
    {
        return sizes().top > 0 && sizes().size(1) == summed_cells * bands &&
                       float(2 * phases * sizes().size(1)) <= sizes().lte_slot
                   ? 1
                   : 0;
    }
    CUBAND_SHARED int band_count() const
    {
        return scale() == 0 ? sizes().size(0) : bands;
    }
    CUBAND_SHARED float frequency(float band) const
    {
        const int size = sizes().size(scale());
        return frequency_of(band * float(size) / float(band_count()), size);
    }

    CUBAND_SHARED void operator()(team<lanes> all, scratch& s, int window) const
    {
        const cell_view view =
            spectra.view.part(window * sizes().step(), 2 * sizes().step());
        const int slots = int(float(view.samples) / sizes().lte_slot) - 1;
        const int taken = least(slots, most_slots);
        if (taken < most_slots / 2)
            return;
        const int count = band_count();
        for (int band = all.lane(); band < count; band += all.lanes())
            if (scale() == 0)
                fold<0>(s, view, band, slots, taken);
            else
                fold<1>(s, view, band, slots, taken);

        // The narrowest carrier gives two bands or more, which are independent.
        const float band_hertz = sizes().sample_rate / float(count);
        const int narrowest = clamped(int(lte_narrowest / band_hertz), 2, count / 2);
        const int first = sizes().real_samples ? count / 2 : 0;
        const auto excess_if_pulsed = [&](int place) {
            const int phase = place / count;
            const range here{ place % count, place % count + narrowest };
            if (here.first < first || here.end > count)
                return 0.F;
            if (float(s.hits[phase][here.first]) <= 2 * chance * float(taken))
                return 0.F;
            int hits = 0;
            for (int band = here.first; band < here.end; ++band)
                hits += s.hits[phase][band];
            const float share = float(hits) / float(taken * narrowest);
            if (share <= 2 * chance || float(taken) * surprise(share) < evidence)
                return 0.F;
            const auto mean_of = [&](const auto& value) {
                float total = 0;
                for (int band = here.first; band < here.end; ++band)
                    total += value(band);
                return total / float(narrowest);
            };
            const float own = mean_of([&](int band) { return excess(s, phase, band); });
            // Pulses that are evenly spaced fit the pattern at other phases too.
            for (int shift = 3; shift <= phases - 3; ++shift) {
                const int other = (phase + shift) % phases;
                if (occupied * mean_of([&](int band) { return excess(s, other, band); }) >
                        own &&
                    sqrtf(occupied) * mean_of([&](int band) {
                        return float(s.hits[other][band]);
                    }) > share * float(taken))
                    return 0.F;
            }
            return own;
        };
        for (;;) {
            all.sync();
            const int place =
                place_of_highest(all, { 0, phases * count }, excess_if_pulsed);
            const float level = excess_if_pulsed(place);
            if (!(level > 0))
                return;
            const range seed{ place % count, place % count + narrowest };
            const range carrier =
                grow(all, s, place / count, seed, level, { first, count }, taken);
            record(all, s, window, view.samples, place / count, carrier);
            all.sync();
            explain(all, s, carrier, level);
        }
    }

    /// The log-likelihood ratio, for each slot, of so many hits against chance.
    CUBAND_SHARED static float surprise(float share)
    {
        const float misses = most(1 - share, 1e-6F);
        return share * logf(share / chance) + misses * logf(misses / (1 - chance));
    }
    CUBAND_SHARED static float excess(const scratch& s, int phase, int band)
    {
        return s.on[phase][band] - s.off[phase][band];
    }

    /// The mean of 4 bins at the finer scale. At the coarser, 4 cells are spread over 1,
    /// 2 or 4 \p frames.
    template <int Scale>
    CUBAND_SHARED static float level_at(const cell_view& view, int sample, int band,
                                        int frames)
    {
        const int frame = sample >> (fewest_bits + Scale * scale_bits);
        packed<cell, summed_cells> cells;
        if constexpr (Scale == 0) {
            const int beside = frames == 1 ? 1 : 0;
            CUBAND_UNROLL
            for (int i = 0; i < summed_cells; ++i)
                cells.at[i] = view.frame(
                    0, frame + (i & (frames - 1)))[(band - beside + (i >> frames / 2)) &
                                                   ((1 << fewest_bits) - 1)];
        } else {
            cells = reinterpret_cast<const decltype(cells)*>(view.frame(1, frame))[band];
        }
        return (power_of(cells.at[0]) + power_of(cells.at[1]) + power_of(cells.at[2]) +
                power_of(cells.at[3])) /
               summed_cells;
    }

    /// Ranks and the lower of two values are deaf to traffic and to other signals.
    template <int Scale>
    CUBAND_SHARED void fold(scratch& s, const cell_view& view, int band, int slots,
                            int taken) const
    {
        float hits[phases] = {};
        float on[phases] = {};
        float off[phases] = {};
        float total = 0;
        const int fitting = int(sizes().lte_slot) / phases >> fewest_bits;
        const int frames = fitting >= 4 ? 4 : clamped(fitting, 1, 2);
        for (int i = 0; i < taken; ++i) {
            const int slot = i * slots / taken;
            float levels[phases];
            CUBAND_UNROLL
            for (int phase = 0; phase < phases; ++phase)
                levels[phase] = level_at<Scale>(
                    view, int((float(slot) + float(phase) / phases) * sizes().lte_slot),
                    band, frames);
            CUBAND_UNROLL
            for (int phase = 0; phase < phases; ++phase) {
                const auto symbol = [&](int n) {
                    return levels[(phase + 2 * n) % phases];
                };
                const float reference = least(symbol(0), symbol(4));
                hits[phase] += reference > most(symbol(3), symbol(5)) ? 1.F : 0.F;
                on[phase] += reference;
                off[phase] += least(symbol(3), symbol(5));
                total += symbol(0);
            }
        }
        CUBAND_UNROLL
        for (int phase = 0; phase < phases; ++phase) {
            s.hits[phase][band] = std::uint8_t(hits[phase]);
            s.on[phase][band] = on[phase] / float(taken) / lower_of_two;
            s.off[phase][band] = off[phase] / float(taken) / lower_of_two;
        }
        s.mean[band] = total / float(phases * taken);
    }

    /// A carrier goes on past a fade that is narrower than the narrowest carrier.
    CUBAND_SHARED static range grow(team<lanes> all, const scratch& s, int phase,
                                    range seed, float level, range limits, int taken)
    {
        const auto steps = [&](int from, int way, int count) {
            return cusum(all, count, chance * float(seed.count() + 1),
                         [&](int i) {
                             const int band = from + way * i;
                             const bool shows =
                                 excess(s, phase, band) > burst_edge * level;
                             return (shows ? float(s.hits[phase][band]) / float(taken)
                                           : chance) -
                                    2 * chance;
                         })
                .steps;
        };
        return { seed.first - steps(seed.first - 1, -1, seed.first - limits.first),
                 seed.end + steps(seed.end, 1, limits.end - seed.end) };
    }

    CUBAND_SHARED void record(team<lanes> all, const scratch& s, int window, int samples,
                              int phase, range carrier) const
    {
        const float unit = spectra.unit(window);
        const int band_bins = spectra.bins() / band_count();
        // Where the carrier fills the band, the floor is too high, and under much
        // traffic the level between the reference symbols is.
        const float noise =
            sum_over(all, carrier,
                     [&](int band) {
                         return least(s.off[phase][band],
                                      unit * spectra.floor_at(window, band * band_bins));
                     }) /
            float(carrier.count());
        const float mean =
            sum_over(all, carrier, [&](int band) { return s.mean[band]; }) /
            float(carrier.count());
        sighting seen{};
        seen.end = samples;
        seen.low = frequency(float(carrier.first));
        seen.high = frequency(float(carrier.end));
        seen.noise = noise;
        seen.power = most(mean - noise, coincidence * noise) * seen.width();
        seen.partner = NAN;
        seen.traits = sighting::lasting | sighting::flat | sighting::pulsed;
        if (all.lane() == 0)
            found.add(window, seen);

        const int top = sizes().top;
        const range bins =
            bins_between(spectra.view, top, frequency(float(carrier.first - 1)),
                         frequency(float(carrier.end + 1)));
        for (int bin = bins.first + all.lane(); bin < bins.end; bin += all.lanes()) {
            const int band =
                least(bin * band_count() / sizes().size(top), band_count() - 1);
            raise_to(occupied_by.of(window, top)[bin],
                     model_margin *
                         s.on[phase][clamped(band, carrier.first, carrier.end - 1)] /
                         unit);
        }
    }

    /// Clears the hits of a carrier, and those that its side lobes make.
    CUBAND_SHARED void explain(team<lanes> all, scratch& s, range carrier,
                               float level) const
    {
        for (int band = all.lane(); band < band_count(); band += all.lanes()) {
            const int apart = most(carrier.first - band, band + 1 - carrier.end);
            const float lobes = apart <= 0 ? INFINITY : level * leakage(float(apart));
            for (int phase = 0; phase < phases; ++phase)
                if (excess(s, phase, band) < most(lobes, burst_edge * burst_edge * level))
                    s.hits[phase][band] = 0;
        }
    }
};

} // namespace

void find_lte_carriers(queue& on, const spectra_view& spectra, float evidence,
                       const sighting_list& found, const occupancy& occupied_by)
{
    const plan& sizes = spectra.view.sizes;
    if (sizes.sample_rate > lte_narrowest / (1 - coincidence))
        for_each_team(on, spectra.windows,
                      fold_kernel{ spectra, evidence, found, occupied_by });
}

} // namespace gr::cuband::search
