// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/bursts.h"

#include "stages/search/box_fit.h"

#include <numbers>

namespace gr::cuband::search
{
namespace
{

/// A team fits boxes to the seeds of one window, strongest first. Each box explains the
/// seeds that touch it and those that its leakage and splatter could have made.
struct burst_kernel {
    static constexpr int lanes = burst_lanes;
    static constexpr int resident_teams = 2; // one from each of two batches
    struct scratch {
        cell_total profile[profile_length + lanes];
        float inverse_gain[window_slabs];
        burst_window window;
    };

    burst_windows windows;
    std::uint8_t* masks;
    sighting* found;
    sighting_table to;

    CUBAND_SHARED void operator()(burst_team all, scratch& s, int index) const
    {
        const int seeds =
            least(windows.seed_counts[index], burst_windows::max_seeds(windows.sizes()));
        tally result{ 0, windows.seed_counts[index] - seeds };
        if (seeds != 0)
            search(all, s, index, seeds, result);
        if (all.lane() == 0)
            to.tallies[index] = result;
    }

    CUBAND_SHARED void search(burst_team all, scratch& s, int index, int seeds,
                              tally& result) const
    {
        const plan& sizes = windows.sizes();
        const int mask_bytes = burst_window::mask_bytes(sizes);
        const burst_window& window = s.window;
        if (all.lane() == 0) {
            s.window = { all,
                         windows.view(index),
                         {},
                         s.inverse_gain,
                         masks + std::size_t(index) * mask_bytes,
                         s.profile };
            for (int scale = 0; scale <= sizes.top; ++scale)
                s.window.inverse_background[scale] =
                    windows.background(index, scale, tile_shapes);
        }
        all.sync();
        for (int slab = all.lane(); slab < window_slabs; slab += all.lanes())
            s.inverse_gain[slab] = 1 / windows.noise.model(index).gain[slab];
        for (int i = all.lane(); i < mask_bytes / 16; i += all.lanes())
            reinterpret_cast<packed<int, 4>*>(window.masks)[i] = {};

        sighting* earlier = found + std::size_t(index) * to.capacity;
        seed* list = windows.seeds_of(index);
        const range middle = windows.middle(index);
        seed next = strongest(all, list, seeds, [](seed&) {});
        for (int fits = 0; next.value > 0; ++fits) {
            if (result.count == to.capacity || fits == 2 * to.capacity) {
                ++result.left_out;
                break;
            }
            box_fit fit(window, next, windows.limits.evidence);
            const box burst = fit.run();
            const bool is_real =
                burst.level > 1 && burst.cells > burst.area() / model_margin &&
                burst.cells * divergence(burst.level) > windows.limits.evidence;
            sighting seen = fit.describe(windows.noise.model(index));
            if (is_real && !is_click(burst) && burst.end > middle.first &&
                burst.start < middle.end) {
                seen.partner = partner_of(window, seen, earlier, result.count);
                all.sync();
                if (all.lane() == 0)
                    to.of(index)[result.count] = earlier[result.count] = seen;
                ++result.count;
            }
            all.sync();
            // A flash that is no signal would draw the next fit to itself too.
            if (is_real || burst.area() < model_margin * seed_cells)
                mask(window, burst);
            next = strongest(all, list, seeds, [&](seed& each) {
                if (each.index == next.index || (!is_real && touch(each, next)))
                    each.value = 0;
                else if (is_real)
                    explain(window, burst, seen.skirt, each);
            });
        }
    }

    /// After `change(seed)` on all that are left. Of equals, the highest index wins. Each
    /// lane closes up its own share of the list, and has its own \p end.
    template <class Change>
    CUBAND_SHARED static seed strongest(burst_team all, seed* list, int& end,
                                        const Change& change)
    {
        constexpr int ahead = 4; // loads that are in flight together
        unsigned long long key = 0;
        int kept = all.lane();
        for (int first = all.lane(); first < end; first += ahead * all.lanes()) {
            seed loaded[ahead];
            CUBAND_UNROLL
            for (int i = 0; i < ahead; ++i)
                loaded[i] = first + i * all.lanes() < end ? list[first + i * all.lanes()]
                                                          : seed{};
            CUBAND_UNROLL
            for (seed& each : loaded) {
                if (each.value != 0)
                    change(each);
                if (each.value == 0)
                    continue;
                list[kept] = each;
                kept += all.lanes();
                key = most(key, 1ULL * same_bits<std::uint32_t>(each.value) << 32 |
                                    each.index);
            }
        }
        end = kept;
        key = all.max(key);
        return { same_bits<float>(std::uint32_t(key >> 32)), std::uint32_t(key) };
    }

    CUBAND_SHARED bool touch(const seed& one, const seed& other) const
    {
        const int own = windows.sizes().bits(one.scale());
        const int others = windows.sizes().bits(other.scale());
        const auto meet = [](range a, int a_shift, range b, int b_shift) {
            return a.first << a_shift < b.end << b_shift &&
                   b.first << b_shift < a.end << a_shift;
        };
        return meet(one.frames(), own, other.frames(), others) &&
               meet(one.bins(), most_burst_bits - own, other.bins(),
                    most_burst_bits - others);
    }

    CUBAND_SHARED bool is_click(const box& burst) const
    {
        // Several clicks in a row fill the whole band, which a weak burst does not.
        const float frames = burst.width() > 1 - passband_share / 2 ? step_frames : 1.5F;
        return burst.level < click_level &&
               float(burst.duration()) <= frames * float(windows.sizes().size(0));
    }

    /// Only the nearest of the signals that could alternate with \p seen is tried.
    CUBAND_SHARED float partner_of(const burst_window& window, const sighting& seen,
                                   const sighting* earlier, int count) const
    {
        unsigned long long key = 0;
        for (int i = window.all.lane(); i < count; i += window.all.lanes())
            if (could_alternate(seen, earlier[i]))
                key = most(key, 1ULL * same_bits<unsigned>(
                                           2 - fabsf(earlier[i].centre() - seen.centre()))
                                        << 32 |
                                    unsigned(i));
        key = window.all.max(key);
        if (key == 0)
            return NAN;
        const sighting other = earlier[unsigned(key)];
        cell_view view = window.view;
        view.sizes.finest = view.sizes.top; // a window need not begin with a finer frame
        return alternate(window.all, view, seen, other, windows.limits.evidence)
                   ? other.centre()
                   : NAN;
    }

    CUBAND_SHARED static void mask(const burst_window& window, const box& burst)
    {
        const cell_view& view = window.view;
        for (int scale = 0; scale <= view.sizes.top; ++scale) {
            const int size = view.sizes.size(scale);
            const float level = (burst.level - 1) *
                                least(burst.width() * float(size), 1.F) *
                                least(float(burst.duration()) / float(size), 1.F);
            if (level < faint_level - 1 && burst.level > faint_level + 1)
                continue;
            const float reach = leakage_reach(level / model_margin) / float(size);
            window.mask(
                { scale,
                  range{ burst.start / size, divide_up(burst.end, size) }.within(
                      { 0, view.frames(scale) }),
                  bins_between(view, scale, least(burst.outer_low, burst.low - reach),
                               most(burst.outer_high, burst.high + reach)) });
        }
    }

    CUBAND_SHARED void explain(const burst_window& window, const box& burst, float skirt,
                               seed& each) const
    {
        const int bits = window.view.sizes.bits(each.scale());
        const range frames = each.frames();
        const int slack = burst.blur / 2;
        const range during = range{ burst.start - slack, burst.end + slack }.within(
            { frames.first << bits, frames.end << bits });
        if (during.count() == 0)
            return;
        const auto size = float(1 << bits);
        const range bins = each.bins();
        const float low = frequency_of(float(bins.first), 1 << bits);
        const float high = frequency_of(float(bins.end), 1 << bits);
        if (high > burst.outer_low && low < burst.outer_high &&
            // A single pulse says nothing of the long seeds that it touches.
            (burst.area() > seed_cells / model_margin ||
             float(during.count()) > burst_edge * float(frames.count() << bits))) {
            each.value = 0;
            return;
        }
        const float excess = burst.level - 1;
        const float apart = most(most(low - burst.high, burst.low - high), 0.F);
        const float falls = burst.width() / (burst.width() + 2 * apart);
        const float steady = model_margin * excess *
                             (least(burst.width() * size, 1.F) *
                                  leakage(apart > 0 ? apart * size + 1 : 0) +
                              skirt * falls * falls);
        // An abrupt start or end spreads the energy of a step.
        const float turns = 2 * std::numbers::pi_v<float> * (apart + burst.width() / 2);
        const int edges = int(during.first <= burst.start) + int(during.end >= burst.end);
        const float clicks =
            model_margin * float(edges) * excess * burst.width() / (turns * turns);
        each.value -=
            (steady * float(during.count()) + clicks) / float(frames.count() << bits);
        if (each.value < windows.limits.of_seed[each.shape()])
            each.value = 0;
    }
};

} // namespace

burst_detector::burst_detector(device& on, const plan& sizes, int max_windows)
    : d_seeded(on.make_event()), d_fits(on.make_urgent_queue())
{
    const auto count = std::size_t(max_windows);
    d_backgrounds = on.allocate<float>(count * burst_windows::background_length(sizes));
    d_seed_counts = on.allocate<int>(count);
    d_seeds = on.allocate<seed>(count * burst_windows::max_seeds(sizes));
    d_masks = on.allocate<std::uint8_t>(count * burst_window::mask_bytes(sizes));
    d_found = on.allocate<sighting>(count * capacity_for(sizes));
}

void burst_detector::find(queue& on, burst_windows windows, const sighting_table& to)
{
    windows.backgrounds = d_backgrounds.data();
    windows.seed_counts = d_seed_counts.data();
    windows.seeds = d_seeds.data();
    find_seeds(on, windows);
    on.record(*d_seeded);
    d_fits->wait_for(*d_seeded);
    for_each_team(*d_fits, windows.count,
                  burst_kernel{ windows, d_masks.data(), d_found.data(), to });
}

} // namespace gr::cuband::search
