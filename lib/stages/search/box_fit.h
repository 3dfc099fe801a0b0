// SPDX-License-Identifier: GPL-3.0-or-later
// Grows a seed into the box of its burst, in time and in frequency by turns.
#pragma once

#include "stages/search/profile.h"
#include "stages/search/valleys.h"

namespace gr::cuband::search
{

struct box {
    int start; ///< samples from the start of the window
    int end;
    int blur;  ///< the samples to which those two are known
    float low; ///< cycles per sample, holding 99% of the power
    float high;
    float outer_low; ///< as far as it shows above the noise
    float outer_high;
    float level; ///< the mean ratio to the background between the inner edges
    float cells; ///< that were measured there
    std::uint16_t traits;

    CUBAND_SHARED int duration() const { return end - start; }
    CUBAND_SHARED float width() const { return high - low; }
    CUBAND_SHARED float area() const { return float(duration()) * width(); }
};

class box_fit
{
public:
    CUBAND_SHARED box_fit(const burst_window& window, const seed& from, float evidence)
        : d_window(window),
          d_view(window.view),
          d_evidence(evidence),
          d_shortest_pause(float(window.view.sizes.size(from.scale())) * bridged_cells /
                           float(from.bins().count()))
    {
        const int size = d_view.sizes.size(from.scale());
        const range bins = from.bins();
        d_box.start = from.frames().first * size;
        d_box.end = least(from.frames().end * size, d_view.samples);
        d_box.outer_low = d_box.low = frequency_of(float(bins.first), size);
        d_box.outer_high = d_box.high = frequency_of(float(bins.end), size);
        d_box.level = from.value;
        d_box.blur = size;
        d_background = 0;
        for (int bin = bins.first; bin < bins.end; ++bin)
            d_background +=
                1 / window.inverse_background[from.scale()][bin] / float(bins.count());
        d_hidden = 1 / (d_background * most(model_margin, from.value / model_margin));
    }

    CUBAND_SHARED box run()
    {
        find_pulse();
        settle();
        // A piece of a chirp fills no more cells than this.
        constexpr float piece_area = 16 * seed_cells;
        if (d_box.area() < piece_area)
            for (int round = 0; round < 4 && follow(); ++round)
                settle();
        sharpen_ends();
        return d_box;
    }

    CUBAND_SHARED sighting describe(const noise_model& floor) const
    {
        const int slab = d_view.sizes.size(d_view.sizes.top);
        const range slabs{ d_box.start / slab, divide_up(d_box.end, slab) };
        float gain = 0;
        for (int i = slabs.first; i < slabs.end; ++i)
            gain += 1 / d_window.inverse_gain[i] / float(slabs.count());
        sighting seen{};
        seen.start = d_box.start;
        seen.end = d_box.end;
        seen.low = d_box.low;
        seen.high = d_box.high;
        seen.power = (d_box.level - 1) * d_box.width() * d_background * gain;
        const range under =
            range{ int((seen.low + 0.5F) * bands), int((seen.high + 0.5F) * bands) + 1 }
                .within({ 0, bands });
        // The background holds the lasting signals too.
        seen.noise =
            gain *
            least(d_background,
                  highest_in(floor.level,
                             under.count() > 0 ? under : range{ bands - 1, bands }));
        seen.traits = d_box.traits;
        if ((seen.traits & sighting::flat) != 0 || d_box.level * unshaped_skirt < 1)
            return seen;
        const int scale = frequency_scale();
        const range frames = frames_between(d_view, scale, d_box.start, d_box.end);
        measure_skirt(seen, d_box.level - 1, [&](float low, float high) {
            if (high < -0.5F || low > 0.5F)
                return NAN;
            const cell_total total = d_window.total(
                { scale, frames, bins_between(d_view, scale, low, high) }, d_hidden);
            return total.count > 0 ? total.ratios / total.count - 1 : NAN;
        });
        return seen;
    }

private:
    /// Elements of a profile, and whether the walk to each side found no end in it.
    struct stretch {
        range elements;
        bool open_below;
        bool open_above;
    };

    /// A narrow seed may hold the carriers of several bursts, and its bandwidth says
    /// nothing of how long their pauses can be. So a strong one is first cut down to one
    /// pulse, at the coarsest scale that shows it.
    CUBAND_SHARED void find_pulse()
    {
        const int usual = time_scale(d_box.width());
        int scale = 0;
        while (scale < usual &&
               (d_box.level - 1) * d_box.width() * float(d_view.sizes.size(scale)) <
                   2 / valley)
            ++scale;
        if (scale == usual || is_mostly_masked(scale))
            return;
        const patch area{ scale, frames_between(d_view, scale, d_box.start, d_box.end),
                          bins_between(d_view, scale, d_box.low, d_box.high) };
        const profile made = d_window.profile_of(area, axis::time, d_hidden);
        range pulse = walk_down_to(valley, made, { 0, made.count }, 0, 0).elements;
        pulse = walk_down_to(valley, made, pulse, 0, 0).elements;
        set_time(made, pulse, d_view.sizes.size(scale));
        d_pulse = d_box.duration();
    }

    CUBAND_ONE_COPY CUBAND_SHARED void settle()
    {
        for (int round = 0; round < 4; ++round) {
            const box before = d_box;
            fit_time(round == 0);
            fit_frequency(round == 0);
            if (round > 0 &&
                fabsf(d_box.area() - before.area()) < coincidence * before.area())
                break;
        }
    }

    /// The coarsest that resolves the band, unless its frames would outlast the box.
    CUBAND_SHARED int time_scale(float width) const
    {
        int scale = 0;
        while (scale < d_view.sizes.top &&
               width * float(d_view.sizes.size(scale)) < 1.5F &&
               d_view.sizes.size(scale + 1) * 3 <= d_box.duration())
            ++scale;
        return scale;
    }

    /// The finest whose frames fit into the box.
    CUBAND_SHARED int frequency_scale() const
    {
        int scale = d_view.sizes.top;
        while (scale > 0 && 3 * d_view.sizes.size(scale) > 2 * d_box.duration())
            --scale;
        return scale;
    }

    CUBAND_SHARED static int strongest(const profile& along, range among, float boundary)
    {
        return place_of_highest(burst_team{}, among,
                                [&](int i) { return along.score(i, boundary); });
    }

    CUBAND_ONE_COPY CUBAND_SHARED static cusum_result
    walk_from(profile along, int first, int way, float boundary, float enough)
    {
        return cusum(
            burst_team{}, way < 0 ? first + 1 : along.count - first, enough,
            [&](int steps) { return along.score(first + way * steps, boundary); });
    }

    /// Walks outward from the strongest element of \p from, and ends each side where the
    /// sum of `ratio - boundary` has fallen from its maximum by a gap of \p gap cells.
    CUBAND_ONE_COPY CUBAND_SHARED static stretch walk(const profile& along, range from,
                                                      float boundary, float gap)
    {
        const int top = strongest(along, from, boundary);
        const float enough = gap * (boundary - 1);
        const cusum_result below = walk_from(along, top - 1, -1, boundary, enough);
        const cusum_result above = walk_from(along, top + 1, 1, boundary, enough);
        return { { top - below.steps, top + 1 + above.steps }, below.open, above.open };
    }

    CUBAND_SHARED static float level_of(const cell_total& total)
    {
        return most(total.count > 0 ? total.ratios / total.count : 0,
                    1 + (faint_level - 1) / 4);
    }

    /// The walk that ends where the level falls to \p share of that in \p from.
    CUBAND_ONE_COPY CUBAND_SHARED stretch walk_down_to(float share, const profile& along,
                                                       range from, float gap,
                                                       float gap_share) const
    {
        const cell_total total = along.total(from);
        const float level = level_of(total);
        return walk(along, from, most(boundary_between(1, level), share * level),
                    most(most(gap, gap_share * total.count), telling_cells(level)));
    }

    /// Whether what lies between the ends of \p core and those of \p whole is another
    /// signal: a wide one on which the burst stands, or a neighbour. Such a one also
    /// shows beside the box, along the other axis.
    CUBAND_SHARED bool is_other_signal(patch area, axis along, const profile& made,
                                       range core, range whole) const
    {
        const bool in_time = along == axis::time;
        if (!in_time && whole.count() > 3 * core.count() + 2 * taper_terms)
            return true;
        const range before{ whole.first, core.first };
        const range after{ core.end, whole.end };
        const range longer = before.count() > after.count() ? before : after;
        const cell_total inside = made.total(longer);
        if (longer.count() < (in_time ? 3 : core.count() / 2) ||
            inside.count < seed_cells)
            return false;
        const range cells{ made.first + longer.first * made.group,
                           made.first + longer.end * made.group };
        if (in_time) {
            area.frames = cells.within(area.frames);
        } else {
            const int size = d_view.sizes.size(area.scale);
            const float low = frequency_of(float(cells.first), size);
            const float high = frequency_of(float(cells.end), size);
            area.scale = time_scale(high - low);
            area.bins = bins_between(d_view, area.scale, low, high);
            area.frames = frames_between(d_view, area.scale, d_box.start, d_box.end);
        }
        range& across = in_time ? area.bins : area.frames;
        const range own = across.widened(in_time ? 2 : 1);
        const int depth = in_time ? across.count() : most(across.count() / 8, 1);
        for (const range side : { range{ own.first - depth, own.first },
                                  range{ own.end, own.end + depth } }) {
            across = side.within(in_time ? d_view.bins(area.scale)
                                         : range{ 0, d_view.frames(area.scale) });
            if (2 * across.count() >= depth &&
                level_of(d_window.total(area, d_hidden)) - 1 >
                    most((level_of(inside) - 1) / 2, 1.F))
                return true;
        }
        return false;
    }

    /// The cells of noise that are needed to tell a gap from a signal of this level.
    CUBAND_SHARED float telling_cells(float level) const
    {
        return d_evidence / 2 / (independent_share * most(divergence(1 / level), 0.02F));
    }

    /// Makes the profile of \p area along one axis with a margin, widens that until both
    /// ends of the signal are in it, and returns the signal's elements.
    CUBAND_ONE_COPY CUBAND_SHARED range find_ends(patch area, axis along, float gap,
                                                  bool grows, profile& made) const
    {
        const bool in_time = along == axis::time;
        range& cells = in_time ? area.frames : area.bins;
        const range limits =
            in_time ? range{ 0, d_view.frames(area.scale) } : d_view.bins(area.scale);
        const auto across = float((in_time ? area.bins : area.frames).count());
        range signal = cells;
        for (int round = 0;; ++round) {
            const int margin = int(2 * most(gap, telling_cells(d_box.level)) / across) +
                               2 +
                               (grows || round > 0 ? 2 * signal.count()
                                                   : signal.count() / (in_time ? 4 : 1));
            cells = signal.widened(margin).within(limits);
            made = d_window.profile_of(area, along, d_hidden);
            // One frame may be lost to a broken sample or to the guard interval of a
            // symbol.
            const float lost = area.scale == 0 && d_view.sizes.join_gap < 0 ? 1.3F : 0;
            const auto down_to = [&](float share, range from) {
                return walk_down_to(share, made, from, gap,
                                    in_time
                                        ? lost / float(made.group * most(from.count(), 1))
                                        : bridged_share);
            };
            const range start = made.elements_of(signal);
            stretch core = down_to(valley, start);
            if (abs(core.elements.first - start.first) +
                    abs(core.elements.end - start.end) >
                start.count() / 8)
                core = down_to(valley, core.elements);
            stretch found = down_to(burst_edge, core.elements);
            if (is_other_signal(area, along, made, core.elements, found.elements))
                found = core;
            const range now = range{ made.first + found.elements.first * made.group,
                                     made.first + found.elements.end * made.group }
                                  .within(limits);
            const bool open = (found.open_below && cells.first > limits.first) ||
                              (found.open_above && cells.end < limits.end);
            if (!open || round == 8 || (round > 0 && now.count() <= signal.count()))
                return found.elements;
            signal = now;
        }
    }

    CUBAND_ONE_COPY CUBAND_SHARED bool is_mostly_masked(int scale) const
    {
        // A few frames from the middle tell.
        const range frames = frames_between(d_view, scale, d_box.start, d_box.end);
        const int middle = (frames.first + frames.end) / 2;
        const patch area{ scale,
                          range{ middle, middle + 1 }.widened(step_frames).within(frames),
                          bins_between(d_view, scale, d_box.low, d_box.high) };
        return (area.bins.count() < 2 * taper_terms || scale == frequency_scale()) &&
               d_window.total(area, d_hidden).count <
                   0.6F * float(area.frames.count() * area.bins.count());
    }

    CUBAND_SHARED void fit_time(bool grows)
    {
        // A stronger neighbour masks more of the band at a coarser scale.
        int scale = time_scale(d_box.width());
        while (scale < frequency_scale() && is_mostly_masked(scale) &&
               !is_mostly_masked(frequency_scale()))
            ++scale;
        const int size = d_view.sizes.size(scale);
        const range bins = bins_between(d_view, scale, d_box.low, d_box.high);
        const float join_gap = d_view.sizes.join_gap;
        const float longest_run =
            float(most(d_pulse * 8, d_box.duration())) / float(size);
        const float gap = join_gap >= 0
                              ? least(join_gap, float(d_view.sizes.chunk())) /
                                    float(size) * float(bins.count())
                              : least(bridged_cells, longest_run * float(bins.count()));
        profile made{};
        range frames = frames_between(d_view, scale, d_box.start, d_box.end);
        // Longer frames or a narrower band hid the pauses that show now, so the box grows
        // anew.
        const float pause = most(gap / float(bins.count()), 1.F) * float(size);
        if ((1 + 2 * coincidence) * pause < d_shortest_pause &&
            frames.count() > profile_length / 4) {
            made = d_window.profile_of({ scale, frames, bins }, axis::time, d_hidden);
            const int middle =
                made.first + made.group * strongest(made, { 0, made.count }, 1);
            frames = range{ middle, middle }.widened(profile_length / 32).within(frames);
            grows = true;
        }
        d_shortest_pause = least(d_shortest_pause, pause);
        const range found =
            find_ends({ scale, frames, bins }, axis::time, gap, grows, made);
        set_time(made, found, size);
    }

    /// An element at an end is filled as far as its excess is of that of the rest.
    CUBAND_ONE_COPY CUBAND_SHARED void set_time(const profile& made, range found,
                                                int size)
    {
        const range inner = found.count() > 2 ? found.widened(-1) : found;
        const cell_total total = made.total(inner);
        const float excess = total.ratios / most(total.count, 1.F) - 1;
        const auto unfilled = [&](int i) {
            return found.count() > 2 ? 1 - clamped((made.mean(i) - 1) / excess, 0.F, 1.F)
                                     : 0;
        };
        const auto element = float(made.group * size);
        d_box.blur = made.group * size;
        const int last = d_view.samples / size * size;
        d_box.start = made.first * size +
                      int((float(found.first) + unfilled(found.first)) * element);
        d_box.end = least(made.first * size +
                              int((float(found.end) - unfilled(found.end - 1)) * element),
                          last);
        if (made.first + found.first == 0)
            d_box.start = 0;
        if (made.first * size + found.end * made.group * size >= last)
            d_box.end = d_view.samples;
    }

    /// A strong, narrow signal still shows at the next coarser scale, which tells to a
    /// fraction of a frame where it starts and stops.
    CUBAND_SHARED void sharpen_ends()
    {
        const int scale = time_scale(d_box.width()) - 1;
        if (scale < 0)
            return;
        const int size = d_view.sizes.size(scale);
        const range bins = bins_between(d_view, scale, d_box.low, d_box.high);
        const float excess =
            (d_box.level - 1) * d_box.width() * float(size) / float(bins.count());
        if (excess < 1 / valley || d_box.duration() <= 2 * d_box.blur)
            return;
        for (const int way : { -1, 1 }) {
            int& edge = way < 0 ? d_box.start : d_box.end;
            if (edge == 0 || edge == d_view.samples)
                continue;
            const profile made = d_window.profile_of(
                { scale,
                  frames_between(d_view, scale, edge - d_box.blur, edge + d_box.blur),
                  bins },
                axis::time, d_hidden);
            const int filled =
                walk_from(made, way < 0 ? made.count - 1 : 0, way,
                          most(boundary_between(1, 1 + excess), valley / 2 * excess),
                          INFINITY)
                    .steps;
            // A neighbour that goes on fills the whole profile, and a mask none of it.
            if (filled > 0 && filled < made.count)
                edge =
                    (made.first + (way < 0 ? made.count - filled : filled) * made.group) *
                    size;
        }
    }

    CUBAND_ONE_COPY CUBAND_SHARED void fit_frequency(bool grows)
    {
        const int scale = frequency_scale();
        const int size = d_view.sizes.size(scale);
        profile made{};
        const range found =
            find_ends({ scale, frames_between(d_view, scale, d_box.start, d_box.end),
                        bins_between(d_view, scale, d_box.low, d_box.high) },
                      axis::frequency, bridged_cells / 2, grows, made);
        const auto frequency = [&](float element) {
            return frequency_of(float(made.first) + element * float(made.group), size);
        };
        const auto ratio = [&](int i) {
            return i >= 0 && i < made.count ? made.mean(i) : 1;
        };
        valleys around = valleys_around(found, [&](range elements) {
            return elements.count() == 1 ? ratio(elements.first)
                                         : sum_over(burst_team{}, elements, ratio);
        });
        around.extent = around.extent.within({ 0, made.count });
        // The skirts of a weak signal are lost in the noise.
        const float level = level_of(made.total(found));
        if (level * valley < model_margin)
            around = { found, { 1, 1 } };
        const float base =
            least(least(around.base[0], around.base[1]), most(valley * level, 1.F));
        const band_edges edges =
            edges_of(burst_team{}, around.extent, float(made.group), [&](int i) {
                return most(made.mean(i), base > 1 ? base : 0) - base;
            });
        d_box.low = frequency(edges.low);
        d_box.high = frequency(edges.high);
        d_box.outer_low = least(frequency(float(around.extent.first)), d_box.low);
        d_box.outer_high = most(frequency(float(around.extent.end)), d_box.high);
        d_box.level = 1 + edges.total / (edges.high - edges.low);
        d_box.cells = made.total(found).count *
                      least((edges.high - edges.low) / float(found.count()), 1.F);
        d_box.traits = edges.traits;
    }

    /// A chirp or a slow FSK leaves its band and takes its power along. Widens the box if
    /// a band five times as wide holds the same power, and for much longer.
    CUBAND_SHARED bool follow()
    {
        constexpr float widening = 5;
        const float margin = (widening - 1) / 2 * d_box.width();
        const int scale = time_scale(widening * d_box.width());
        const int size = d_view.sizes.size(scale);
        const range bins =
            bins_between(d_view, scale, d_box.low - margin, d_box.high + margin);
        const float excess =
            (d_box.level - 1) * d_box.width() * float(size) / float(bins.count());
        if (excess < 1 || float(bins.count()) < 2 * d_box.width() * float(size))
            return false;
        const range own = frames_between(d_view, scale, d_box.start, d_box.end);
        const profile made = d_window.profile_of(
            { scale, own.widened(3 * own.count()).within({ 0, d_view.frames(scale) }),
              bins },
            axis::time, d_hidden);
        const range before = made.elements_of(own);
        const range found = walk(made, before, 1 + excess / 2, bridged_cells).elements;
        const auto is_alike = [&](range elements) {
            const cell_total total = made.total(elements);
            return total.ratios < (1 + occupied * excess) * total.count;
        };
        if (2 * found.count() < 5 * before.count() || !is_alike(before) ||
            !is_alike(found))
            return false;
        set_time(made, found, size);
        fit_frequency(true);
        return true;
    }

    const burst_window& d_window;
    const cell_view& d_view;
    float d_evidence;
    float d_background;
    float d_hidden;
    int d_pulse = longest_chunk; // samples
    float d_shortest_pause;      // in samples, that a fit so far would have stopped at
    box d_box{};
};

} // namespace gr::cuband::search
