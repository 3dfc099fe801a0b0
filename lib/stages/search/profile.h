// SPDX-License-Identifier: GPL-3.0-or-later
// The cells of one window as ratios to their background, summed along one axis.
#pragma once

#include "stages/search/measures.h"
#include "stages/search/seeds.h"

namespace gr::cuband::search
{

/// A fit waits more than it computes, so more lanes gain nothing.
constexpr int burst_lanes = 256;
using burst_team = team<burst_lanes>;
constexpr int profile_length = 1024;

enum class axis { time, frequency };

struct patch {
    int scale;
    range frames;
    range bins;
};

struct cell_total {
    float ratios;
    float count;
};

/// Both sums travel in one word, so that the lanes meet once.
CUBAND_SHARED inline cell_total team_total(cell_total mine)
{
    using word = unsigned long long;
    return same_bits<cell_total>(
        burst_team{}.reduce(same_bits<word>(mine), [](word a, word b) {
            const auto one = same_bits<cell_total>(a);
            const auto other = same_bits<cell_total>(b);
            return same_bits<word>(
                cell_total{ one.ratios + other.ratios, one.count + other.count });
        }));
}

/// Element i holds \p group frames or bins from `first + i * group` on.
struct profile {
    const cell_total* of;
    int first;
    int group;
    int count;

    CUBAND_SHARED float mean(int i) const
    {
        return of[i].count > 0 ? of[i].ratios / of[i].count : 1;
    }
    CUBAND_SHARED range elements_of(range cells) const
    {
        return range{ (cells.first - first) / group, divide_up(cells.end - first, group) }
            .within({ 0, count });
    }
    /// The whole team calls it.
    CUBAND_ONE_COPY CUBAND_SHARED cell_total total(range elements) const
    {
        const burst_team all;
        cell_total sum{};
        for (int i = elements.first + all.lane(); i < elements.end; i += all.lanes()) {
            sum.ratios += of[i].ratios;
            sum.count += of[i].count;
        }
        return team_total(sum);
    }
    /// How far element \p i lies above a ratio of \p boundary, times its cells.
    CUBAND_SHARED float score(int i, float boundary) const
    {
        return of[i].ratios - boundary * of[i].count;
    }
};

/// One window as the team that searches it sees it.
struct burst_window {
    burst_team all;
    cell_view view;
    const float* inverse_background[burst_scales];
    const float* inverse_gain;
    std::uint8_t* masks; ///< a bit for each cell that an earlier box explains
    cell_total* storage; ///< for a profile, and behind it for a sum from each lane

    CUBAND_SHARED static int mask_bytes(const plan& sizes)
    {
        return burst_scales * 2 * sizes.chunk() / 8;
    }
    CUBAND_SHARED std::uint8_t* mask_row(int scale, int frame) const
    {
        return masks +
               (scale * 2 * view.sizes.chunk() + (frame << view.sizes.bits(scale))) / 8;
    }
    CUBAND_SHARED float inverse_gain_at(int scale, int frame) const
    {
        return inverse_gain[frame << view.sizes.bits(scale) >>
                            view.sizes.bits(view.sizes.top)];
    }

    /// Cells count unless they are masked, or 1 over their background is below
    /// \p hidden: a lasting signal there would hide the one that is being measured.
    CUBAND_ONE_COPY CUBAND_SHARED profile profile_of(patch area, axis along,
                                                     float hidden) const
    {
        const range whole = along == axis::time ? area.frames : area.bins;
        const int group = most(divide_up(whole.count(), profile_length), 1);
        const int count = divide_up(whole.count(), group);
        // The lanes of a short profile share each element's frames or bins.
        const range across = along == axis::time ? area.bins : area.frames;
        const int parts =
            clamped(all.lanes() / most(count, 1), 1, most(across.count() / 4, 1));
        cell_total* sums = parts == 1 ? storage : storage + profile_length;
        all.sync();
        for (int i = all.lane(); i < count * parts; i += all.lanes()) {
            const int first = whole.first + i % count * group;
            const range mine{ first, least(first + group, whole.end) };
            const range share{ across.first + i / count * across.count() / parts,
                               across.first + (i / count + 1) * across.count() / parts };
            const bool in_time = along == axis::time;
            sums[i] = total_of(
                { area.scale, in_time ? mine : share, in_time ? share : mine }, hidden);
        }
        all.sync();
        for (int i = all.lane(); parts > 1 && i < count; i += all.lanes()) {
            storage[i] = {};
            for (int part = 0; part < parts; ++part) {
                storage[i].ratios += sums[part * count + i].ratios;
                storage[i].count += sums[part * count + i].count;
            }
        }
        all.sync();
        return { storage, whole.first, group, count };
    }

    CUBAND_ONE_COPY CUBAND_SHARED cell_total total(patch area, float hidden) const
    {
        // The lanes share the longer side.
        const bool in_time = area.frames.count() * 8 > area.bins.count();
        range& cells = in_time ? area.frames : area.bins;
        const int each = divide_up(cells.count(), all.lanes());
        cells = range{ cells.first + all.lane() * each,
                       cells.first + (all.lane() + 1) * each }
                    .within(cells);
        return team_total(total_of(area, hidden));
    }

    CUBAND_SHARED void mask(patch area) const
    {
        const int first = area.bins.first / 8;
        const int bytes = divide_up(area.bins.end, 8) - first;
        for (int i = all.lane(); i < bytes * area.frames.count(); i += all.lanes()) {
            const int byte = first + i % bytes;
            const range bits =
                range{ area.bins.first - 8 * byte, area.bins.end - 8 * byte }.within(
                    { 0, 8 });
            mask_row(area.scale, area.frames.first + i / bytes)[byte] |=
                std::uint8_t((1 << bits.end) - (1 << bits.first));
        }
    }

private:
    CUBAND_ONE_COPY CUBAND_SHARED cell_total total_of(patch area, float hidden) const
    {
        const float* backgrounds = inverse_background[area.scale];
        cell_total total{};
        if (area.bins.count() < 4) {
            for (int bin = area.bins.first; bin < area.bins.end; ++bin) {
                const float background = backgrounds[bin] < hidden ? 0 : backgrounds[bin];
                CUBAND_OVERLAP
                for (int frame = area.frames.first; frame < area.frames.end; ++frame) {
                    const bool masked =
                        (mask_row(area.scale, frame)[bin / 8] >> bin % 8 & 1) != 0;
                    const float value = power_of(view.frame(area.scale, frame)[bin]) *
                                        background * inverse_gain_at(area.scale, frame);
                    total.ratios += masked ? 0 : value;
                    total.count += masked || background == 0 ? 0.F : 1.F;
                }
            }
            return total;
        }
        for (int column = area.bins.first / 8; 8 * column < area.bins.end; ++column) {
            float weights[8]; // 0 beside the area
            float ratios[8] = {};
            float counts[8] = {};
            CUBAND_UNROLL
            for (int i = 0; i < 8; ++i) {
                const float background = backgrounds[8 * column + i];
                weights[i] = area.bins.holds(8 * column + i) && background >= hidden
                                 ? background
                                 : 0;
            }
            CUBAND_OVERLAP
            for (int frame = area.frames.first; frame < area.frames.end; ++frame) {
                const auto cells = reinterpret_cast<const packed<cell, 8>*>(
                    view.frame(area.scale, frame))[column];
                const unsigned masked = mask_row(area.scale, frame)[column];
                const float gain = inverse_gain_at(area.scale, frame);
                CUBAND_UNROLL
                for (int i = 0; i < 8; ++i) {
                    const float weight = (masked & 1U << i) != 0 ? 0 : weights[i];
                    ratios[i] += power_of(cells.at[i]) * weight * gain;
                    counts[i] += weight > 0 ? 1.F : 0.F;
                }
            }
            CUBAND_UNROLL
            for (int i = 0; i < 8; ++i) {
                total.ratios += ratios[i];
                total.count += counts[i];
            }
        }
        return total;
    }
};

} // namespace gr::cuband::search
