// SPDX-License-Identifier: GPL-3.0-or-later
// What both detectors measure of a signal.
#pragma once

#include "stages/search/cells.h"
#include "stages/search/constants.h"
#include "stages/search/scans.h"
#include "stages/search/sighting.h"

namespace gr::cuband::search
{

/// The bins of \p scale whose centres lie between two frequencies; at least one.
CUBAND_SHARED inline range bins_between(const cell_view& view, int scale, float low,
                                        float high)
{
    const auto size = float(view.sizes.size(scale));
    const range all = view.bins(scale);
    const int first = clamped(int(ceilf((low + 0.5F) * size)), all.first, all.end - 1);
    const int end = least(int(floorf((high + 0.5F) * size)) + 1, all.end);
    if (first < end)
        return { first, end };
    const int nearest =
        clamped(int(rintf(((low + high) / 2 + 0.5F) * size)), all.first, all.end - 1);
    return { nearest, nearest + 1 };
}

/// \p place counts bins, and bin k reaches from k to k + 1.
CUBAND_SHARED inline float frequency_of(float place, int size)
{
    return (place - 0.5F) / float(size) - 0.5F;
}

/// The frames of \p scale whose middles lie between two samples; at least one, if any.
CUBAND_SHARED inline range frames_between(const cell_view& view, int scale, int start,
                                          int end)
{
    const int bits = view.sizes.bits(scale);
    const int half = view.sizes.size(scale) / 2;
    const range all{ 0, view.frames(scale) };
    const range found = range{ (start + half) >> bits, (end + half) >> bits }.within(all);
    const int nearest = least((start + end) / 2 >> bits, all.end - 1);
    return found.count() > 0 ? found : range{ nearest, nearest + 1 }.within(all);
}

struct band_edges {
    float low; ///< in elements, of which element i reaches from i to i + 1
    float high;
    float total;
    std::uint16_t traits;
};

/// The places beyond which a share of the power lies on each side.
struct quantiles {
    float tail; ///< the power beyond each
    float low = INFINITY;
    float high = -INFINITY;

    /// For element \p i, which has the power \p below and \p above it.
    CUBAND_SHARED void offer(int i, float value, float below, float above)
    {
        if (below + value >= tail && low == INFINITY)
            low = float(i) + most(tail - below, 0.F) / value;
        if (above + value >= tail)
            high = float(i + 1) - (above < tail ? (tail - above) / value : 0);
    }
    template <class Team>
    CUBAND_SHARED void gather(Team all, range extent)
    {
        low = -all.max(-low);
        high = all.max(high);
        low = low == INFINITY ? float(extent.first) : low;
        high = high == -INFINITY ? float(extent.end) : high;
    }
    CUBAND_SHARED float width() const { return high - low; }
    CUBAND_SHARED float centre() const { return (low + high) / 2; }
};

/// The band that holds 99% of `excess(i)`, less what the taper adds to its width. An
/// element is \p bins wide.
template <class Team, class Excess>
CUBAND_SHARED band_edges edges_of(Team all, range extent, float bins,
                                  const Excess& excess)
{
    const float total = sum_over(all, extent, excess);
    // A line has 99% of its power within the taper's reach. The middle 80% of a flat
    // signal is hardly widened at all.
    quantiles outer{ tail_share * total };
    quantiles inner{ 0.1F * total };
    quantiles quartiles{ 0.25F * total };
    float before = 0;
    for (int first = extent.first; first < extent.end; first += all.lanes()) {
        const int i = first + all.lane();
        const float value = i < extent.end ? excess(i) : 0;
        const scanned sums = running_sum(all, value);
        const float below = before + sums.so_far - value;
        if (value > 0) {
            outer.offer(i, value, below, total - below - value);
            inner.offer(i, value, below, total - below - value);
            quartiles.offer(i, value, below, total - below - value);
        }
        before += sums.whole;
    }
    outer.gather(all, extent);
    inner.gather(all, extent);
    quartiles.gather(all, extent);

    const float taper = 2 * (taper_terms - 0.5F) / bins;
    const float narrowed =
        sqrtf(most(outer.width() * outer.width() - taper * taper, 0.F));
    const float flat = most(inner.width() / 0.8F, 1 / bins);
    const bool is_line = flat * bins < line_bins && narrowed * bins < 2 * line_bins;
    const bool by_outer = narrowed > flat && !is_line;
    const float centre = by_outer ? outer.centre() : inner.centre();
    const float width = by_outer ? narrowed : flat;
    const bool is_flat = !is_line && narrowed < (1 + 2 * coincidence) * flat &&
                         fabsf(2 * quartiles.width() - flat) < 2 * coincidence * flat;
    return { centre - width / 2, centre + width / 2, total,
             std::uint16_t((is_line ? sighting::line : 0) |
                           (is_flat ? sighting::flat : 0)) };
}

/// Side lobes fall with the square of the distance on both sides, which neighbours and
/// pedestals do not. Sets the skirt of \p seen from `excess(low, high)`, the mean excess
/// ratio between two frequencies, or NaN if that is unknown.
template <class Excess>
CUBAND_SHARED void measure_skirt(sighting& seen, float level, const Excess& excess)
{
    const float half = seen.width() / 2;
    // The ring from `from` to twice as many half widths, scaled back to the edge.
    const auto ring = [&](float from, float way) {
        const float inner = seen.centre() + way * from * half;
        const float outer = seen.centre() + way * 2 * from * half;
        return 2 * from * from * excess(least(inner, outer), most(inner, outer));
    };
    constexpr float near = 1.5F;
    constexpr float far = 2 * near;
    const float rings[4] = { ring(near, -1), ring(near, 1), ring(far, -1), ring(far, 1) };
    const float lowest = fminf(fminf(rings[0], rings[1]), fminf(rings[2], rings[3]));
    const float highest = fmaxf(fmaxf(rings[0], rings[1]), fmaxf(rings[2], rings[3]));
    const float inner = fminf(rings[0], rings[1]);
    if (fminf(rings[2], rings[3]) > 2 * far * far * faint_level)
        seen.traits |= sighting::surrounded;
    // The far rings are scaled up with their noise.
    const float tolerance = 2 * far * far * coincidence;
    if ((seen.traits & sighting::flat) != 0 || !(inner > 1))
        return;
    // The neighbours of a lasting signal are as likely to fill its rings. Those of a
    // burst would have to start and stop with it.
    if (highest < 2.5F * lowest + tolerance)
        seen.skirt = least(highest / level, model_margin * unshaped_skirt);
    else if ((seen.traits & sighting::lasting) == 0)
        seen.skirt = least(inner / level, unshaped_skirt);
}

CUBAND_SHARED inline float sum_of_bins(const cell_view& view, int scale, int frame,
                                       range bins)
{
    const cell* cells = view.frame(scale, frame);
    float total = 0;
    CUBAND_OVERLAP
    for (int bin = bins.first; bin < bins.end; ++bin)
        total += power_of(cells[view.column(scale, bin)]);
    return total;
}

/// Whether two signals could be lobes: round, of like power, and keyed together.
CUBAND_SHARED inline bool could_alternate(const sighting& one, const sighting& other)
{
    const float slack = 2 * coincidence * float(most(one.duration(), other.duration()));
    return (one.traits & other.traits & sighting::flat) == 0 &&
           most(one.width(), other.width()) <
               1 / burst_edge * least(one.width(), other.width()) &&
           float(abs(one.start - other.start)) <= slack &&
           float(abs(one.end - other.end)) <= slack &&
           most(one.power, other.power) < 1 / coincidence * least(one.power, other.power);
}

/// Whether one of two signals is strong whenever the other is weak, as the lobes of FSK
/// are. Unrelated signals never do that, whatever the gain and the fading.
template <class Team>
CUBAND_SHARED bool alternate(Team all, const cell_view& view, const sighting& one,
                             const sighting& other, float evidence)
{
    constexpr int most_frames = 256;
    const float gap = most(one.low - other.high, other.low - one.high);
    const float apart = most(fabsf(one.centre() - other.centre()) / 2, gap);
    int scale = 0;
    while (scale < view.sizes.finest && apart * float(view.sizes.size(scale)) < 1)
        ++scale;
    const range frames = frames_between(view, scale, most(one.start, other.start),
                                        least(one.end, other.end));
    const int count = least(frames.count(), most_frames);
    const range first = bins_between(view, scale, one.low, one.high);
    const range second = bins_between(view, scale, other.low, other.high);
    const float unit = 1 / ((one.power + other.power) * float(view.sizes.size(scale)));
    float sums[5] = {};
    for (int i = all.lane(); i < count; i += all.lanes()) {
        const int frame = frames.first + int(std::int64_t(i) * frames.count() / count);
        const float a = unit * sum_of_bins(view, scale, frame, first);
        const float b = unit * sum_of_bins(view, scale, frame, second);
        sums[0] += a;
        sums[1] += b;
        sums[2] += a * a;
        sums[3] += b * b;
        sums[4] += a * b;
    }
    for (float& each : sums)
        each = all.sum(each) / float(most(count, 1));
    const float correlation =
        (sums[4] - sums[0] * sums[1]) /
        sqrtf((sums[2] - sums[0] * sums[0]) * (sums[3] - sums[1] * sums[1]));
    return correlation < -0.5F &&
           -float(count - 2) * logf(most(1 - correlation * correlation, 1e-6F)) >
               evidence;
}

} // namespace gr::cuband::search
