// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/seeds.h"

namespace gr::cuband::search
{
namespace
{

/// A thread scores two by two placements, one tile apart, of one kind of seed.
struct seed_kernel {
    const chunk* chunks;
    const noise_model* models;
    seed_list* lists;
    seed_thresholds thresholds;
    bool real_samples;

    CUBAND_SHARED void operator()(int row, int group) const
    {
        const int kind = row % seed_kinds;
        if (kind == seed_kinds - 1)
            score<4, 1>(row / seed_kinds, kind, group);
        else
            score<2, 2>(row / seed_kinds, kind, group);
    }

    /// The seed is \p Across by \p Down tiles.
    template <int Across, int Down>
    CUBAND_SHARED void score(int window, int kind, int group) const
    {
        const seed sort = seed::at(kind, 0, 0, 0);
        const int scale = sort.scale();
        const int shape = least(sort.shape(), tile_shapes - 1);
        const int column_bits = size_bits(scale) - shape;
        const int columns = 1 << column_bits;
        const int rows = 2 * chunk_tiles >> column_bits;
        const int column = 2 * group & (columns - 1);
        const int row = 2 * (2 * group >> column_bits);
        const int tile_frames = 16 >> shape;
        if (real_samples && column < columns / 2)
            return;

        // Tiles outside the window count against any seed that would take them in.
        const noise_model& model = models[window];
        int tile_columns[Across + 1];
        float levels[Across + 1];
        CUBAND_UNROLL
        for (int x = 0; x <= Across; ++x) {
            tile_columns[x] = least(column + x, columns - 1);
            levels[x] = model.at_bin(scale, (2 * tile_columns[x] + 1) << shape >> 1);
        }
        float tiles[Down + 1][Across + 1];
        CUBAND_UNROLL
        for (int y = 0; y <= Down; ++y) {
            const int tile_row = least(row + y, rows - 1);
            const unsigned place = tile_row << column_bits;
            const float* from = chunks[window + place / chunk_tiles].tiles[scale][shape] +
                                place % chunk_tiles;
            const float gain =
                model.at_frame(scale, tile_row * tile_frames + tile_frames / 2);
            CUBAND_UNROLL
            for (int x = 0; x <= Across; ++x) {
                const float ratios = from[tile_columns[x]] * levels[x] * gain;
                tiles[y][x] = row + y < rows && column + x < columns ? ratios : -INFINITY;
            }
        }

        float highest = 0;
        int at = 0;
        CUBAND_UNROLL
        for (int placement = 0; placement < 4; ++placement) {
            const int y = placement / 2;
            const int x = placement % 2;
            float total = 0;
            CUBAND_UNROLL
            for (int i = 0; i < Across * Down; ++i)
                total += tiles[y + i / Across][x + i % Across];
            at = total > highest ? placement : at;
            highest = most(highest, total);
        }
        if (highest > seed_cells * thresholds.of_shape[sort.shape()] * model.doubt)
            lists[window].seeds[take_ticket(lists[window].count)] =
                seed::at(kind, (row + at / 2) * tile_frames, (column + at % 2) << shape,
                         highest / seed_cells);
    }
};

} // namespace

void find_seeds(queue& on, const chunk* chunks, const noise_model* models,
                seed_list* lists, std::size_t windows, const seed_thresholds& thresholds,
                bool real_samples)
{
    for_each(on, windows * seed_kinds, placement_groups,
             seed_kernel{ chunks, models, lists, thresholds, real_samples });
}

} // namespace gr::cuband::search
