// SPDX-License-Identifier: GPL-3.0-or-later
// Seeds are the patches of 64 cells whose power stands out from the background.
#pragma once

#include "stages/search/lasting.h"

namespace gr::cuband::search
{

/// Bits of an index: scale, shape, row of tiles and column of tiles.
struct alignas(8) seed {
    float value; ///< its mean ratio to the background; 0 once it is explained
    std::uint32_t index;

    CUBAND_SHARED static std::uint32_t index_of(int scale, int shape, int row, int column)
    {
        return unsigned(scale) << 30 | shape << 27 | row << 14 | column;
    }
    /// The fifth shape is made of the fourth one's tiles.
    CUBAND_SHARED static int tile_shape(int shape)
    {
        return least(shape, tile_shapes - 1);
    }

    CUBAND_SHARED int scale() const { return int(index >> 30); }
    CUBAND_SHARED int shape() const { return int(index >> 27 & 7); }
    CUBAND_SHARED range frames() const
    {
        const int first = int(index >> 14 & 0x1fff) * (16 >> tile_shape(shape()));
        return { first, first + (32 >> shape()) };
    }
    CUBAND_SHARED range bins() const
    {
        const int first = int(index & 0x3fff) << tile_shape(shape());
        return { first, first + (2 << shape()) };
    }
};

/// The windows of two chunks in one batch.
struct burst_windows {
    floor_work noise; ///< from the start of the first window
    int count;
    bool ends_segment; ///< with the last window
    occupancy occupied_by;
    int lasting_windows;
    int first_chunk; ///< counted from the start of the first lasting window
    float* backgrounds;
    int* seed_counts; ///< may pass max_seeds
    seed* seeds;
    thresholds limits;

    CUBAND_SHARED const plan& sizes() const { return noise.view.sizes; }
    CUBAND_SHARED cell_view view(int window) const
    {
        return noise.view.part(window * sizes().chunk(), 2 * sizes().chunk());
    }
    /// A window answers for its middle half, and for the ends of the segment.
    CUBAND_SHARED range middle(int window) const
    {
        const int half = sizes().chunk() / 2;
        return { window == 0 && noise.begins_segment ? 0 : half,
                 window == count - 1 && ends_segment ? 4 * half : 3 * half };
    }

    CUBAND_SHARED static int background_length(const plan& sizes)
    {
        return 3 * (sizes.size(sizes.top) + dc_frame + sizes.size(0));
    }
    /// The noise and the lasting signals before the gain, summed over the bins of each
    /// tile of \p shape. After the last shape come the inverses of the first.
    CUBAND_SHARED float* background(int window, int scale, int shape) const
    {
        const int size = sizes().size(scale);
        const int before = scale == 0             ? 0
                           : scale == sizes().top ? sizes().size(0) + dc_frame
                                                  : sizes().size(0);
        return backgrounds + std::size_t(window) * background_length(sizes()) +
               3 * before +
               (shape == tile_shapes ? 2 * size : 2 * (size - (size >> shape)));
    }
    /// A window that is full of bursts has about half as many local maxima.
    CUBAND_SHARED static int max_seeds(const plan& sizes) { return sizes.chunk() / 4; }
    CUBAND_SHARED seed* seeds_of(int window) const
    {
        return seeds + std::size_t(window) * max_seeds(sizes());
    }
};

/// Fills the backgrounds, and lists the seeds that are local maxima of their shape.
void find_seeds(queue& on, const burst_windows& windows);

} // namespace gr::cuband::search
