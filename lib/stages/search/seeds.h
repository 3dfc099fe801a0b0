// SPDX-License-Identifier: GPL-3.0-or-later
// Seeds are patches of 64 cells whose power passes the threshold. Every detection grows
// from one, so they alone set the false-alarm rate.
#pragma once

#include "stages/search/grid.h"

namespace gr::cuband::search
{

/// 2 bins by 32 frames up to 16 by 4 at each scale, then 32 by 2 at the coarsest.
constexpr int seed_kinds = scales * tile_shapes + 1;
constexpr int seed_shapes = tile_shapes + 1;
constexpr int seed_cells = 64;
/// Only the best of each two by two placements is kept.
constexpr int placement_groups = 2 * chunk_tiles / 4;
constexpr int max_seeds = seed_kinds * placement_groups;

struct alignas(8) seed {
    std::uint32_t place; // kind, frame and bin
    float score;         // mean ratio to the noise; 0 once it is explained

    CUBAND_SHARED static seed at(int kind, int frame, int bin, float score)
    {
        return { std::uint32_t(kind) << 27 | std::uint32_t(frame) << 14 | bin, score };
    }
    CUBAND_SHARED int kind() const { return int(place >> 27); }
    CUBAND_SHARED int frame() const { return int(place >> 14 & 0x1fff); }
    CUBAND_SHARED int bin() const { return int(place & 0x3fff); }
    CUBAND_SHARED int scale() const { return kind() / tile_shapes % scales; }
    CUBAND_SHARED int shape() const
    {
        return kind() == seed_kinds - 1 ? tile_shapes : kind() % tile_shapes;
    }
    CUBAND_SHARED int bins() const { return 2 << shape(); }
    CUBAND_SHARED int frames() const { return 32 >> shape(); }
};

struct seed_list {
    int count;
    seed seeds[max_seeds];
};

struct seed_thresholds {
    float of_shape[seed_shapes];
};

/// \param false_alarm_rate false detections per sample of noise
seed_thresholds thresholds_for(double false_alarm_rate);

/// Adds to each window's list, which must be empty.
void find_seeds(queue& on, const chunk* chunks, const noise_model* models,
                seed_list* lists, std::size_t windows, const seed_thresholds& thresholds,
                bool real_samples);

} // namespace gr::cuband::search
