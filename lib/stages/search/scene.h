// SPDX-License-Identifier: GPL-3.0-or-later
// One window as the team that searches it sees it: cells as ratios to the noise, less
// what the signals found so far explain.
#pragma once

#include "stages/search/grid.h"

namespace gr::cuband::search
{

constexpr int finder_lanes = 512;
using finder_team = team<finder_lanes>;

/// Frames or bins, from first to before end.
struct range {
    int first;
    int end;

    CUBAND_SHARED int count() const { return most(end - first, 0); }
    CUBAND_SHARED range within(range other) const
    {
        return { most(first, other.first), least(end, other.end) };
    }
    CUBAND_SHARED range widened(int by) const { return { first - by, end + by }; }
    CUBAND_SHARED bool holds(range other) const
    {
        return first <= other.first && other.end <= end;
    }
};

struct patch {
    int scale;
    range frames;
    range bins;

    /// `visit(frame, bin)`, in one loop so that a thread's loads can overlap.
    template <class Visit>
    CUBAND_SHARED void each_cell(const Visit& visit, int frame_step = 1,
                                 int bin_step = 1) const
    {
        const int cells =
            divide_up(frames.count(), frame_step) * divide_up(bins.count(), bin_step);
        int frame = frames.first;
        int bin = bins.first;
        CUBAND_OVERLAP
        for (int i = 0; i < cells; ++i) {
            visit(frame, bin);
            const bool wraps = bin + bin_step >= bins.end;
            bin = wraps ? bins.first : bin + bin_step;
            frame += wraps ? frame_step : 0;
        }
    }
};

/// The frequency, in cycles per sample, at which \p bin begins.
CUBAND_SHARED inline float edge_of(int scale, float bin)
{
    return (bin - 0.5F) / float(size_of(scale)) - 0.5F;
}

/// The inverse: bin k spans k to k + 1.
CUBAND_SHARED inline float bin_at(int scale, float frequency)
{
    return (frequency + 0.5F) * float(size_of(scale)) + 0.5F;
}

/// The cells that lie mostly between \p from and \p to; at least one.
CUBAND_SHARED inline range cells_between(float from, float to)
{
    const range inside{ int(floorf(from + 0.5F)), int(floorf(to + 0.5F)) };
    const auto middle = int(floorf((from + to) / 2));
    return inside.count() > 0 ? inside : range{ middle, middle + 1 };
}

CUBAND_SHARED inline range bins_between(int scale, float low, float high)
{
    return cells_between(bin_at(scale, low), bin_at(scale, high));
}

CUBAND_SHARED inline range frames_between(int scale, int start, int end)
{
    const auto size = float(size_of(scale));
    return cells_between(float(start) / size, float(end) / size);
}

CUBAND_SHARED inline range frames_touching(int scale, int start, int end)
{
    return { start >> size_bits(scale), ((end - 1) >> size_bits(scale)) + 1 };
}

/// The scale that resolves the spectrum of something this long best.
CUBAND_SHARED inline int scale_for_duration(int samples)
{
    int scale = finest;
    while (scale > 0 && size_of(scale) > samples)
        --scale;
    return scale;
}

/// How far a signal lifts the cells of a scale, which dilute what they do not resolve.
CUBAND_SHARED inline float level_at(const sighting& box, int scale)
{
    const auto size = float(size_of(scale));
    return box.snr() * least(1.F, float(box.duration()) / size) *
           least(1.F, box.width() * size);
}

/// A cell counts as new only if its ratio is above 2 to this power; 0 lets all count.
using mask_level = std::uint8_t;
constexpr mask_level explained = 127;

struct alignas(16) window_mask {
    mask_level levels[scales][window_samples];
};

/// As a lowest bar, this lets every cell count.
constexpr float unmasked = INFINITY;

struct cell_total {
    float ratios;
    float count;

    CUBAND_SHARED cell_total operator+(cell_total other) const
    {
        return { ratios + other.ratios, count + other.count };
    }
    CUBAND_SHARED float mean() const { return count > 0 ? ratios / count : 0; }
};

constexpr int profile_length = 1024;
enum class axis { time, frequency };

/// Totals along one axis, \p group frames or bins to an element.
struct profile {
    cell_total* elements;
    int first;
    int group;
    int count;

    CUBAND_SHARED int element_of(int cell) const
    {
        return clamped((cell - first) / group, 0, count - 1);
    }
};

struct scene {
    finder_team all;
    const chunk* chunks;
    const noise_model& model;
    window_mask& mask;
    bool real_samples;

    CUBAND_SHARED static range all_frames(int scale)
    {
        return { 0, window_samples >> size_bits(scale) };
    }
    CUBAND_SHARED range all_bins(int scale) const
    {
        return { real_samples ? size_of(scale) / 2 : 0, size_of(scale) };
    }
    CUBAND_SHARED patch clipped(patch area) const
    {
        return { area.scale, area.frames.within(all_frames(area.scale)),
                 area.bins.within(all_bins(area.scale)) };
    }
    CUBAND_SHARED patch patch_of(const sighting& box, int scale) const
    {
        return clipped({ scale, frames_between(scale, box.start, box.end),
                         bins_between(scale, box.low, box.high) });
    }

    /// 0 for silence.
    CUBAND_SHARED float ratio(int scale, int frame, int bin) const
    {
        const int place = (frame << size_bits(scale)) + bin;
        return power_of(chunks[place >> chunk_bits]
                            .cells[scale][place & (chunk_samples - 1)]) *
               model.at_bin(scale, bin) * model.at_frame(scale, frame);
    }

    /// The ratio that a cell must pass to count.
    CUBAND_SHARED float bar(int scale, int frame, int bin) const
    {
        const std::uint32_t level = mask.levels[scale][(frame << size_bits(scale)) + bin];
        return level == 0 ? 0 : same_bits<float>((level + 127) << 23);
    }

    /// A bar below \p lowest_bar is ignored: next to a strong signal, a faint footprint
    /// hides nothing.
    CUBAND_SHARED void add_cell(cell_total& total, int scale, int frame, int bin,
                                float lowest_bar) const
    {
        const float value = ratio(scale, frame, bin);
        const float needed = bar(scale, frame, bin);
        const bool counts = value > (needed < lowest_bar ? 0 : needed);
        total.ratios += counts ? value : 0;
        total.count += counts ? 1.F : 0.F;
    }

    /// Shares the cells of \p area out among the lanes: `visit(frame, bin)`.
    template <class Visit>
    CUBAND_SHARED void share_out(const patch& area, const Visit& visit) const
    {
        const int across = least(area.bins.count(), all.lanes());
        if (across == 0 || all.lane() >= all.lanes() / across * across)
            return;
        patch mine = area;
        mine.frames.first += all.lane() / across;
        mine.bins.first += all.lane() % across;
        mine.each_cell(visit, all.lanes() / across, across);
    }

    CUBAND_SHARED cell_total total_of(const patch& area, float lowest_bar) const
    {
        cell_total mine{};
        share_out(area, [&](int frame, int bin) {
            add_cell(mine, area.scale, frame, bin, lowest_bar);
        });
        return { all.sum(mine.ratios), all.sum(mine.count) };
    }

    /// Fills \p storage, which holds profile_length elements.
    CUBAND_SHARED profile profile_of(const patch& area, axis along, float lowest_bar,
                                     cell_total* storage) const
    {
        const range whole = along == axis::time ? area.frames : area.bins;
        const int group = most(divide_up(whole.count(), profile_length), 1);
        const profile result{ storage, whole.first, group,
                              divide_up(whole.count(), group) };
        all.sync();
        for (int i = all.lane(); i < result.count; i += all.lanes()) {
            const int first = whole.first + i * group;
            patch part = area;
            (along == axis::time ? part.frames : part.bins) =
                range{ first, first + group }.within(whole);
            cell_total total{};
            part.each_cell([&](int frame, int bin) {
                add_cell(total, area.scale, frame, bin, lowest_bar);
            });
            storage[i] = total;
        }
        all.sync();
        return result;
    }
};

} // namespace gr::cuband::search
