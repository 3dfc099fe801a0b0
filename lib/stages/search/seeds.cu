// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/seeds.h"

namespace gr::cuband::search
{
namespace
{

/// A thread makes the background of 8 bins of one scale.
struct background_kernel {
    burst_windows windows;

    CUBAND_SHARED void operator()(int window, int column) const
    {
        const plan& sizes = windows.sizes();
        int scale = sizes.top;
        for (; column >= sizes.size(scale) / 8; --scale)
            column -= sizes.size(scale) / 8;
        const noise_model& model = windows.noise.model(window);
        const float* floors = scale == 0 ? model.coarse_level : model.level;
        const int chunks = sizes.step() / sizes.chunk();
        const float* lasting = windows.occupied_by.of(
            clamped((windows.first_chunk + window - chunks / 2) / chunks, 0,
                    windows.lasting_windows - 1),
            scale);
        packed<float, 8> sums;
        packed<float, 8> inverses;
        CUBAND_UNROLL
        for (int i = 0; i < 8; ++i) {
            const int bin = 8 * column + i;
            const float sum =
                floors[bin * bands >> sizes.bits(scale)] + lasting[bin] * model.anchor;
            const bool counts = bin >= sizes.first_bin(scale) && sum > 1e-32F;
            inverses.at[i] = counts ? 1 / sum : 0;
            sums.at[i] = counts ? sum : INFINITY;
        }
        reinterpret_cast<packed<float, 8>*>(
            windows.background(window, scale, tile_shapes))[column] = inverses;
        store_sums(sums, window, scale, 0, column);
    }

    /// Stores the sums for \p shape, and those of their pairs for the next.
    template <int Across>
    CUBAND_SHARED void store_sums(const packed<float, Across>& sums, int window,
                                  int scale, int shape, int column) const
    {
        reinterpret_cast<packed<float, Across>*>(
            windows.background(window, scale, shape))[column] = sums;
        if constexpr (Across > 1) {
            packed<float, Across / 2> pairs;
            CUBAND_UNROLL
            for (int i = 0; i < Across / 2; ++i)
                pairs.at[i] = sums.at[2 * i] + sums.at[2 * i + 1];
            store_sums(pairs, window, scale, shape + 1, column);
        }
    }
};

/// The seeds of one shape in one window.
struct seed_map {
    cell_view view;
    const float* tiles; // the ring of this shape
    const float* background;
    const float* gains;
    int row_bits; // the logarithm of a row's samples
    int columns;  // of tiles
    int across;   // tiles in a seed
    int down;
    int rows; // of tiles

    CUBAND_SHARED const float* row_of(int row) const
    {
        return tiles + view.place(row << row_bits) / 16;
    }
    /// The highest gain in a row of seeds, times their frames. The mean would overrate
    /// how much the noise averages out where the gain steps.
    CUBAND_SHARED float gain_of(int row, int frames) const
    {
        const int slab_bits = view.sizes.bits(view.sizes.top);
        const int last =
            least((((row + down) << row_bits) - 1) >> slab_bits, window_slabs - 1);
        float highest = 0;
        for (int slab = row << row_bits >> slab_bits; slab <= last; ++slab)
            highest = most(highest, gains[slab]);
        return highest * float(down * frames);
    }
    CUBAND_SHARED float sum_across(const float* values, int column) const
    {
        const float pair = values[column] + values[column + 1];
        return across == 2 ? pair : pair + values[column + 2] + values[column + 3];
    }
    CUBAND_SHARED float value(int row, int column, int frames) const
    {
        if (row < 0 || row + down > most(rows, down) || column < 0 ||
            column + across > columns)
            return 0;
        float total = sum_across(row_of(row), column);
        if (down == 2 && row + 1 < rows)
            total += sum_across(row_of(row + 1), column);
        return total / (gain_of(row, frames) * sum_across(background, column));
    }
};

/// A thread tests the seeds of one shape in 4 columns of a few rows.
struct seed_kernel {
    static constexpr int rows_per_thread = 8;

    burst_windows windows;

    /// The same for every scale and shape, as each has a tile for 16 samples.
    CUBAND_SHARED static int threads_per_map(const plan& sizes)
    {
        return sizes.chunk() / 16 / 4 / rows_per_thread;
    }
    CUBAND_SHARED static int maps(const plan& sizes)
    {
        return (sizes.top + 1) * tile_shapes + 1;
    }

    CUBAND_SHARED void operator()(int index, int thread) const
    {
        const plan& sizes = windows.sizes();
        const int window = index / maps(sizes);
        const int kind = index % maps(sizes);
        const int scale = kind == 0 ? 0 : (kind - 1) / tile_shapes;
        const int shape = kind == 0 ? tile_shapes : (kind - 1) % tile_shapes;
        const int tile = seed::tile_shape(shape);
        const int frames = 16 >> tile;
        const cell_view view = windows.view(window);
        const noise_model& model = windows.noise.model(window);
        const seed_map map{ view,
                            view.tiles + view.ring / 16 * (scale * tile_shapes + tile),
                            windows.background(window, scale, tile),
                            model.gain,
                            sizes.bits(scale) + 4 - tile,
                            sizes.size(scale) >> tile,
                            shape == tile ? 2 : 4,
                            shape == tile ? 2 : 1,
                            (view.frames(scale) + frames - 1) >> (4 - tile) };
        const range middle = windows.middle(window);
        const range rows =
            range{ (middle.first >> map.row_bits) - map.down + 1,
                   ((middle.end - 1) >> map.row_bits) + 1 }
                .within({ 0, map.rows == 0 ? 0 : most(map.rows - map.down + 1, 1) });
        const float threshold = windows.limits.of_seed[shape] * model.doubt;
        const int strip_bits = sizes.bits(scale) - tile - 2;
        const int groups = most(threads_per_map(sizes) >> strip_bits, 1);
        const int depth = divide_up(rows.count(), groups);
        const int first = rows.first + (thread >> strip_bits) * depth;
        for (int strip = thread & ((1 << strip_bits) - 1); strip < 1 << strip_bits;
             strip += threads_per_map(sizes))
            scan(map, range{ first, first + depth }.within(rows), 4 * strip, frames,
                 threshold, window, seed::index_of(scale, shape, 0, 0));
    }

    /// The sums across of a row's tiles or of the background, from 4 columns on.
    CUBAND_SHARED static packed<float, 4> sums_at(const seed_map& map,
                                                  const float* values, int column)
    {
        using four = packed<float, 4>;
        const four a = *reinterpret_cast<const four*>(values + column);
        const four b = column + 4 < map.columns
                           ? *reinterpret_cast<const four*>(values + column + 4)
                           : four{};
        const float x[7] = {
            a.at[0], a.at[1], a.at[2], a.at[3], b.at[0], b.at[1], b.at[2]
        };
        four sums;
        CUBAND_UNROLL
        for (int i = 0; i < 4; ++i)
            sums.at[i] = x[i] + x[i + 1] + (map.across == 4 ? x[i + 2] + x[i + 3] : 0);
        return sums;
    }

    CUBAND_SHARED void scan(const seed_map& map, range rows, int column, int frames,
                            float threshold, int window, std::uint32_t kind) const
    {
        if (rows.count() == 0)
            return;
        const auto background = sums_at(map, map.background, column);
        packed<float, 4> before{};
        if (map.down == 2)
            before = sums_at(map, map.row_of(rows.first), column);
        for (int row = rows.first; row < rows.end; ++row) {
            const int last = row + map.down - 1;
            const auto sums = last < map.rows ? sums_at(map, map.row_of(last), column)
                                              : packed<float, 4>{};
            const float limit = threshold * map.gain_of(row, frames);
            const auto total = [&](int i) { return sums.at[i] + before.at[i]; };
            const auto passes = [&](int i, int other) {
                return other < 0 || other > 3 ||
                       !(total(other) / background.at[other] >
                         1.001F * total(i) / background.at[i]) ||
                       column + other + map.across > map.columns;
            };
            // Most that are no local maxima are known without another load.
            unsigned offered = 0;
            CUBAND_UNROLL
            for (int i = 0; i < 4; ++i)
                if (total(i) > limit * background.at[i] && passes(i, i - 1) &&
                    passes(i, i + 1))
                    offered |= 1U << i;
            for (; offered != 0; offered &= offered - 1)
                offer(map, row,
                      column + ((offered & 3) != 0 ? 1 - int(offered & 1)
                                                   : 3 - int(offered >> 2 & 1)),
                      frames, window, kind);
            if (map.down == 2)
                before = sums;
        }
    }

    CUBAND_SHARED void offer(const seed_map& map, int row, int column, int frames,
                             int window, std::uint32_t kind) const
    {
        const float value = map.value(row, column, frames);
        if (!(value > 0) || map.value(row, column - 1, frames) >= value ||
            map.value(row, column + 1, frames) > value)
            return;
        // Rows of the flattest shape do not overlap, so each may hold a burst of its own.
        if (map.down == 2 && (map.value(row - 1, column, frames) >= value ||
                              map.value(row + 1, column, frames) > value))
            return;
        if (const int index = take_ticket(windows.seed_counts[window]);
            index < burst_windows::max_seeds(windows.sizes()))
            windows.seeds_of(
                window)[index] = { value, kind | seed::index_of(0, 0, row, column) };
    }
};

} // namespace

void find_seeds(queue& on, const burst_windows& windows)
{
    const plan& sizes = windows.sizes();
    int bins = 0;
    for (int scale = 0; scale <= sizes.top; ++scale)
        bins += sizes.size(scale);
    on.zero(windows.seed_counts, windows.count * sizeof(int));
    for_each(on, windows.count, bins / 8, background_kernel{ windows });
    for_each(on, std::size_t(windows.count) * seed_kernel::maps(sizes),
             seed_kernel::threads_per_map(sizes), seed_kernel{ windows });
}

} // namespace gr::cuband::search
