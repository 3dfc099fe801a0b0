// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/seeds.h"

namespace gr::cuband::search
{
namespace
{

/// Columns of tiles to a thread. No scale and shape has fewer.
constexpr int strip = 8;

/// A thread scores two rows of placements, one tile apart, of one kind of seed.
struct seed_kernel {
    const chunk* chunks;
    const noise_model* models;
    seed_list* lists;
    seed_thresholds thresholds;
    bool real_samples;

    CUBAND_SHARED void operator()(int row, int index) const
    {
        const int kind = row % seed_kinds;
        if (kind == seed_kinds - 1)
            score<4, 1>(row / seed_kinds, kind, index);
        else
            score<2, 2>(row / seed_kinds, kind, index);
    }

    /// The seed is \p Across by \p Down tiles.
    template <int Across, int Down>
    CUBAND_SHARED void score(int window, int kind, int index) const
    {
        const seed sort = seed::at(kind, 0, 0, 0);
        const int scale = sort.scale();
        const int shape = least(sort.shape(), tile_shapes - 1);
        const int column_bits = size_bits(scale) - shape;
        const int columns = 1 << column_bits;
        const int rows = 2 * chunk_tiles >> column_bits;
        const int column = strip * index & (columns - 1);
        const int row = 2 * (strip * index >> column_bits);
        const int tile_frames = 16 >> shape;
        // Tiles outside the window count against any seed that would take them in.
        constexpr int width = strip + Across - 1;
        const noise_model& model = models[window];
        float levels[width];
        CUBAND_UNROLL
        for (int x = 0; x < width; ++x)
            levels[x] = model.at_bin(
                scale, (2 * least(column + x, columns - 1) + 1) << shape >> 1);
        const bool has_more = column + strip < columns;
        float tiles[Down + 1][width];
        CUBAND_UNROLL
        for (int y = 0; y <= Down; ++y) {
            const int tile_row = least(row + y, rows - 1);
            const unsigned place = (tile_row << column_bits) + column;
            const float* from = chunks[window + place / chunk_tiles].tiles[scale][shape] +
                                place % chunk_tiles;
            const auto own = *reinterpret_cast<const packed<float, strip>*>(from);
            const float gain =
                model.at_frame(scale, tile_row * tile_frames + tile_frames / 2);
            CUBAND_UNROLL
            for (int x = 0; x < width; ++x) {
                const float tile = x < strip ? own.at[x % strip] : from[has_more ? x : 0];
                const bool inside = row + y < rows && (x < strip || has_more);
                tiles[y][x] = inside ? tile * levels[x] * gain : -INFINITY;
            }
        }

        const float threshold =
            seed_cells * thresholds.of_shape[sort.shape()] * model.doubt;
        CUBAND_UNROLL
        for (int left = 0; left < strip; left += 2) {
            float highest = 0;
            int at = 0;
            CUBAND_UNROLL
            for (int placement = 0; placement < 4; ++placement) {
                const int y = placement / 2;
                const int x = left + placement % 2;
                float total = 0;
                CUBAND_UNROLL
                for (int i = 0; i < Across * Down; ++i)
                    total += tiles[y + i / Across][x + i % Across];
                at = total > highest ? placement : at;
                highest = most(highest, total);
            }
            if (highest > threshold && !(real_samples && column + left < columns / 2))
                lists[window].seeds[take_ticket(lists[window].count)] =
                    seed::at(kind, (row + at / 2) * tile_frames,
                             (column + left + at % 2) << shape, highest / seed_cells);
        }
    }
};

} // namespace

void find_seeds(queue& on, const chunk* chunks, const noise_model* models,
                seed_list* lists, std::size_t windows, const seed_thresholds& thresholds,
                bool real_samples)
{
    for_each(on, windows * seed_kinds, chunk_tiles / strip,
             seed_kernel{ chunks, models, lists, thresholds, real_samples });
}

} // namespace gr::cuband::search
