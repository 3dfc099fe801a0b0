// SPDX-License-Identifier: GPL-3.0-or-later
// The spectrograms of the search: their taper, and where their cells are kept.
#pragma once

#include "stages/search/plan.h"
#include "stages/search/primitives.h"

namespace gr::cuband::search
{

/// The taper is flat but for the ends of a frame. It keeps 77% of the information where a
/// Hann window keeps 51%, and its leakage falls as fast.
constexpr int taper_terms = 4;
constexpr float independent_share = 0.77F;

/// The weight of the bins at this distance.
CUBAND_SHARED constexpr float taper_term(int distance)
{
    return distance == 0 ? 12.F : float(distance - taper_terms);
}

/// Scales a tapered bin's power to a cell. The weights' squares add up to 172.
CUBAND_SHARED constexpr float taper_unit(int size) { return 1 / (172.F * float(size)); }

/// A bound on the share of a signal's level that shows \p bins beyond its edge.
CUBAND_SHARED inline float leakage(float bins)
{
    const float square = most(bins * bins, 0.01F);
    return least(1.F, least(0.6F / square, 8 / (square * square * square)));
}

/// The bins beyond which a signal of this \p level leaks less than 1.
CUBAND_SHARED inline float leakage_reach(float level)
{
    return least(sqrtf(0.6F * level), sqrtf(cbrtf(8 * level)));
}

/// A power as the upper half of its float, scaled so that white noise gives its power per
/// sample. Zero stands for silence or a broken sample.
using cell = std::uint16_t;

CUBAND_SHARED inline cell to_cell(float power)
{
    return power < 1e32F ? cell((same_bits<std::uint32_t>(power) + 0x8000) >> 16)
                         : cell(0);
}

CUBAND_SHARED inline float power_of(cell value)
{
    return same_bits<float>(std::uint32_t(value) << 16);
}

/// The noise floor is the product of a level for each band and a gain for each slab.
constexpr int bands = 256;
constexpr int chunk_slabs = 16;

struct chunk_levels {
    float of[chunk_slabs][bands]; ///< negative if partly silent
    cf32 dc_median;               ///< of the means of its frames
    float dc_scatter; ///< their median squared distance from it; 0 if the chunk is silent
    cf32 dc_offset;
    /// The scatter of the noise alone; 0 while the segment has been silent.
    float dc_noise;
};

/// A stretch of the spectrograms. They lie in rings with one cell for each sample, frame
/// by frame, and their bins run from the lowest frequency up.
struct cell_view {
    plan sizes;
    cell* cells;  ///< a ring for each scale
    float* tiles; ///< a ring for each burst scale and shape, row by row
    chunk_levels* levels;
    int ring;   ///< its length in samples
    int origin; ///< where this stretch begins in it
    int samples;
    /// A frame of the finest scale holds its bins in 2^this rows, by their remainders.
    int row_bits;

    CUBAND_SHARED int place(int sample) const
    {
        return origin + sample - (origin + sample >= ring ? ring : 0);
    }
    /// At most \p length samples from \p start on.
    CUBAND_SHARED cell_view part(int start, int length) const
    {
        cell_view result = *this;
        result.origin = place(start);
        result.samples = least(length, samples - start);
        return result;
    }

    CUBAND_SHARED int frames(int scale) const { return samples >> sizes.bits(scale); }
    CUBAND_SHARED range bins(int scale) const
    {
        return { sizes.first_bin(scale), sizes.size(scale) };
    }
    CUBAND_SHARED cell* cells_at(int scale, int sample) const
    {
        return cells + std::size_t(scale) * ring + place(sample);
    }
    CUBAND_SHARED cell* frame(int scale, int index) const
    {
        return cells_at(scale, index << sizes.bits(scale));
    }
    /// Where a frame of \p scale keeps \p bin.
    CUBAND_SHARED int column(int scale, int bin) const
    {
        const int bits = scale > sizes.top ? row_bits : 0;
        return ((bin & ((1 << bits) - 1)) << (sizes.bits(scale) - bits)) + (bin >> bits);
    }
    /// The row of tiles that begins with frame \p first.
    CUBAND_SHARED float* tile_row(int scale, int shape, int first) const
    {
        return tiles + (ring / 16 * (scale * tile_shapes + shape) +
                        place(first << sizes.bits(scale)) / 16);
    }
    /// Where the rings that have an entry for each chunk keep that of \p sample.
    CUBAND_SHARED int chunk_index(int sample) const
    {
        return place(sample) / step_frames >> sizes.bits(sizes.top);
    }
    CUBAND_SHARED chunk_levels& chunk_at(int sample) const
    {
        return levels[chunk_index(sample)];
    }
    /// Frames are written in whole rows of the tallest tiles, silent past the samples.
    CUBAND_SHARED int padded_frames(int scale) const
    {
        return scale > sizes.top ? frames(scale) : divide_up(frames(scale), 16) * 16;
    }
};

/// The size of the frames on which a fused kernel measures the DC offset.
constexpr int dc_frame = 1024;

/// That kernel makes its cells before the offset is known, and keeps this of each frame
/// to measure it and to mend them.
struct near_dc {
    static constexpr int reach = taper_terms - 1;

    cf32 sum;
    cf32 varying; ///< 0 if the frame is constant
    cf32 tapered[2 * reach + 1];
};

/// The frames of one scale in one batch.
struct cell_work {
    const cf32* samples;
    const float* taper;
    cell_view to;
    int scale;
    near_dc* kept;
    cf32* spectra; ///< scratch memory as long as the samples

    /// The mean offset of the chunks under a frame.
    CUBAND_SHARED cf32 dc_offset(int frame) const
    {
        const int size = to.sizes.size(scale);
        const int chunks = most(size / to.sizes.chunk(), 1);
        cf32 sum{};
        for (int i = 0; i < chunks; ++i)
            sum += to.chunk_at(frame * size + i * to.sizes.chunk()).dc_offset;
        return sum * (1 / float(chunks));
    }
};

} // namespace gr::cuband::search
