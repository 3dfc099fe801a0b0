// SPDX-License-Identifier: GPL-3.0-or-later
// One window as the team that searches it sees it: cells as ratios to the noise, less
// what the signals found so far explain.
#pragma once

#include "stages/search/profile.h"

/// Inlined at every call, the passes over cells would overflow the instruction cache.
#ifdef __CUDA_ARCH__
#define CUBAND_ONE_COPY __noinline__
#else
#define CUBAND_ONE_COPY
#endif

namespace gr::cuband::search
{

constexpr int finder_lanes = 512;
using finder_team = team<finder_lanes>;

/// Bins that a lane takes at once, where it does not need them apart.
constexpr int wide_column = 8;

/// A cell counts as new only if its ratio is above 2 to this power; 0 lets all count.
using mask_level = std::uint8_t;
constexpr mask_level explained = 127;

CUBAND_SHARED inline float bar_of(std::uint32_t level)
{
    return level == 0 ? 0 : same_bits<float>((level + 127) << 23);
}

CUBAND_SHARED inline float inverse_bar_of(std::uint32_t level)
{
    return same_bits<float>((127 - level) << 23);
}

struct alignas(16) window_mask {
    mask_level levels[scales][window_samples];
};

/// As a lowest bar, this lets every cell count.
constexpr float unmasked = INFINITY;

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

    template <int Width>
    CUBAND_SHARED packed<mask_level, Width>& mask_at(int scale, int frame, int bin) const
    {
        return *reinterpret_cast<packed<mask_level, Width>*>(mask.levels[scale] +
                                                             place_of(scale, frame, bin));
    }

    /// 0 for silence.
    CUBAND_SHARED float ratio(int scale, int frame, int bin) const
    {
        return power_of(cells_at<1>(scale, frame, bin).at[0]) * model.at_bin(scale, bin) *
               model.at_frame(scale, frame);
    }

    /// A bar below \p lowest_bar is ignored: next to a strong signal, a faint footprint
    /// hides nothing.
    CUBAND_ONE_COPY CUBAND_SHARED cell_total total_of(patch area, float lowest_bar) const
    {
        const cell_total mine =
            share_of<wide_column>(area, all.lane(), all.lanes(), lowest_bar);
        return { all.sum(mine.ratios), all.sum(mine.count) };
    }

    /// Fills \p storage, which holds profile_length elements.
    CUBAND_ONE_COPY CUBAND_SHARED profile profile_of(patch area, axis along,
                                                     float lowest_bar,
                                                     cell_total* storage) const
    {
        const range whole = along == axis::time ? area.frames : area.bins;
        const int group = most(divide_up(whole.count(), profile_length), 1);
        const profile result{ storage, whole.first, group,
                              divide_up(whole.count(), group) };
        all.sync();
        for (int i = all.lane(); i < result.count; i += all.lanes()) {
            patch part = area;
            (along == axis::time ? part.frames : part.bins) =
                result.cells_of(i, i).within(whole);
            storage[i] = part.bins.count() > 3
                             ? share_of<wide_column>(part, 0, 1, lowest_bar)
                             : share_of<1>(part, 0, 1, lowest_bar);
        }
        all.sync();
        return result;
    }

private:
    template <int Width>
    CUBAND_SHARED packed<cell, Width> cells_at(int scale, int frame, int bin) const
    {
        const unsigned place = place_of(scale, frame, bin);
        return *reinterpret_cast<const packed<cell, Width>*>(
            chunks[place / chunk_samples].cells[scale] + place % chunk_samples);
    }

    template <int Width>
    CUBAND_SHARED cell_total share_of(const patch& area, int lane, int lanes,
                                      float lowest_bar) const
    {
        cell_total total{};
        area.each_column<Width>(lane, lanes, [&](const column& mine) {
            add_column<Width>(total, area, mine, lowest_bar);
        });
        return total;
    }

    template <int Width>
    CUBAND_SHARED void add_column(cell_total& total, const patch& area,
                                  const column& mine, float lowest_bar) const
    {
        const int scale = area.scale;
        float levels[Width]; // 0 beside the area, which makes those cells silent
        CUBAND_UNROLL
        for (int i = 0; i < Width; ++i)
            levels[i] = area.bins.holds(mine.first_bin + i)
                            ? model.at_bin(scale, mine.first_bin + i)
                            : 0;
        CUBAND_OVERLAP
        for (int row = 0; row < mine.frames; ++row) {
            const int frame = mine.frame(row);
            const auto cells = cells_at<Width>(scale, frame, mine.first_bin);
            const auto marks = mask_at<Width>(scale, frame, mine.first_bin);
            const float gain = model.at_frame(scale, frame);
            CUBAND_UNROLL
            for (int i = 0; i < Width; ++i) {
                const float value = power_of(cells.at[i]) * levels[i] * gain;
                const float bar = bar_of(marks.at[i]);
                const bool counts = value > (bar < lowest_bar ? 0 : bar);
                total.ratios += counts ? value : 0;
                total.count += counts ? 1.F : 0.F;
            }
        }
    }
};

} // namespace gr::cuband::search
