// SPDX-License-Identifier: GPL-3.0-or-later
// The time-frequency grids of the search, and what its kernels hand to each other.
// docs/search.md describes the method.
#pragma once

#include <gnuradio/cuband/kernel.h>

#include <cmath>
#include <cstring>

namespace gr::cuband::search
{

/// Three spectrograms, of 64, 1,024 and 16,384 bins. Bins run from the lowest frequency
/// up.
constexpr int scales = 3;
constexpr int finest = scales - 1;
CUBAND_SHARED constexpr int size_bits(int scale) { return 6 + 4 * scale; }
/// Both the bins of a frame and its length in samples.
CUBAND_SHARED constexpr int size_of(int scale) { return 1 << size_bits(scale); }

/// The scale that resolves the spectrum of something this long best.
CUBAND_SHARED constexpr int scale_for_duration(int samples)
{
    int scale = finest;
    while (scale > 0 && size_of(scale) > samples)
        --scale;
    return scale;
}

/// The stream is cut into chunks. Each two neighbours are searched together as a window,
/// which reports the signals that reach into its middle half.
constexpr int chunk_bits = 18;
constexpr int chunk_samples = 1 << chunk_bits;
constexpr int window_samples = 2 * chunk_samples;

/// Where a cell is kept, among those of its scale. They go frame by frame, but at the
/// coarsest scale in blocks of 8 frames by 8 bins: else a long, narrow signal would touch
/// every cache line.
CUBAND_SHARED constexpr unsigned place_of(int scale, unsigned frame, unsigned bin)
{
    return scale == 0 ? (frame / 8 * 8 + bin / 8) * 64 + frame % 8 * 8 + bin % 8
                      : (frame << size_bits(scale)) + bin;
}

/// The noise floor is the product of a level for each band and a gain for each slab.
constexpr int bands = 256;
constexpr int slab_bits = 14;
constexpr int chunk_slabs = chunk_samples >> slab_bits;
constexpr int window_slabs = 2 * chunk_slabs;

/// Sums of 16 cells, in four shapes: 1 bin by 16 frames up to 8 bins by 2 frames.
constexpr int tile_shapes = 4;
constexpr int chunk_tiles = chunk_samples / 16;

/// The share of cells that count as independent, given the taper.
constexpr float independent_share = 0.77F;
/// Parts of a signal may lie this many cells of time-bandwidth area apart.
constexpr float bridged_cells = 40;
/// However wide it is, they may lie this many samples apart.
constexpr int bridged_samples = 100;

/// A power as the upper half of its float. Zero stands for silence or a broken sample.
using cell = std::uint16_t;

template <class To, class From>
CUBAND_SHARED To same_bits(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/// Values that one instruction loads.
template <class T, int Count>
struct alignas(least<std::size_t>(sizeof(T) * Count, 16)) packed {
    T at[Count];
};

/// `use(i, load(i))` for each i below \p count. Several loads go ahead of their uses,
/// which the compiler will not do where a use stores.
template <class Value, class Load, class Use>
CUBAND_SHARED void each_loaded(int count, const Load& load, const Use& use)
{
    constexpr int ahead = 8;
    for (int first = 0; first < count; first += ahead) {
        Value values[ahead];
        CUBAND_UNROLL
        for (int i = 0; i < ahead; ++i)
            values[i] = load(least(first + i, count - 1));
        CUBAND_UNROLL
        for (int i = 0; i < ahead; ++i)
            if (first + i < count)
                use(first + i, values[i]);
    }
}

CUBAND_SHARED inline cell to_cell(float power)
{
    return power < 1e32F ? cell((same_bits<std::uint32_t>(power) + 0x8000) >> 16)
                         : cell(0);
}

CUBAND_SHARED inline float power_of(cell value)
{
    return same_bits<float>(std::uint32_t(value) << 16);
}

/// A bound on the share of a signal's level that shows \p bins beyond its edge.
CUBAND_SHARED inline float leakage(float bins)
{
    const float square = most(bins * bins, 0.01F);
    return least(1.F, least(0.6F / square, 8 / (square * square * square)));
}

/// Whether \p values[index] has at most \p rank values below it.
CUBAND_SHARED inline bool within_rank(const float* values, int count, int index, int rank)
{
    int below = 0;
    for (int other = 0; other < count; ++other)
        below += int(values[other] < values[index]);
    return below <= rank;
}

/// The value that sorting would put at \p rank.
template <class Team>
CUBAND_SHARED float ranked(Team all, const float* values, int count, int rank)
{
    float highest = -INFINITY;
    for (int i = all.lane(); i < count; i += all.lanes())
        if (within_rank(values, count, i, rank))
            highest = most(highest, values[i]);
    return all.max(highest);
}

/// The index with the highest merit among those that a team's lanes offer.
struct ranking {
    unsigned long long key = 0;

    /// \p merit is not negative. Of equals, the lowest index wins.
    CUBAND_SHARED void offer(int index, float merit)
    {
        key = most(key, 1ULL * same_bits<std::uint32_t>(merit) << 32 | ~unsigned(index));
    }

    /// -1 if none was offered.
    template <class Team>
    CUBAND_SHARED int best(Team all) const
    {
        return ~int(all.max(key) & 0xffffffff);
    }
};

/// The noise level in each band, before the slabs' gains.
struct floor_shape {
    float level[bands];
    float anchor; ///< the level of the quietest bands; 0 if there is no estimate
};

/// Cells are scaled so that white noise gives its power per sample.
struct alignas(16) chunk {
    cell cells[scales][chunk_samples];
    float tiles[scales][tile_shapes][chunk_tiles]; // row by row
    float levels[chunk_slabs][bands];              // negative if partly silent
    cf32 dc_offset;
    // Of the window that ends with this chunk: by itself, and with earlier ones in mind.
    floor_shape measured;
    floor_shape remembered;
};

/// Multiplies a cell into a ratio to the noise.
struct noise_model {
    float inverse_level[scales][bands];
    float inverse_gain[window_slabs];
    float doubt; ///< thresholds are raised by this factor for the floor's own error

    CUBAND_SHARED float at_bin(int scale, int bin) const
    {
        return inverse_level[scale][bin * bands >> size_bits(scale)];
    }
    CUBAND_SHARED float at_frame(int scale, int frame) const
    {
        return inverse_gain[frame << size_bits(scale) >> slab_bits];
    }
};

/// One signal as one window sees it.
struct sighting {
    int start; ///< samples from the start of the window
    int end;
    float low; ///< cycles per sample
    float high;
    float energy; ///< above the noise, in cells of noise
    float noise;  ///< the floor under it, as a power per sample

    CUBAND_SHARED int duration() const { return end - start; }
    CUBAND_SHARED float width() const { return high - low; }
    CUBAND_SHARED float centre() const { return (low + high) / 2; }
    CUBAND_SHARED float snr() const { return energy / (float(duration()) * width()); }
};

constexpr int max_sightings = 2048;

/// What comes back of a window.
struct window_report {
    int count;
    int unexamined; ///< places above the threshold that a limit left unlooked at
    sighting sightings[max_sightings];
};

} // namespace gr::cuband::search
