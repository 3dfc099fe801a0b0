// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/kernel.h>

namespace gr::cuband
{

/// Cuts windowed frames out of interleaved channels. A row is a frame of one channel; all
/// channels of a frame come before the next frame.
struct frame_kernel {
    const cf32* first;
    const float* window;
    cf32* frames;
    int size;
    int hop;
    int width;
    int rotation; ///< the sample that comes first in each row

    CUBAND_SHARED void operator()(int row, int column) const
    {
        const int n = column + rotation - (column + rotation >= size ? size : 0);
        const std::size_t item = std::size_t(row / width) * hop + n;
        frames[std::size_t(row) * size + column] =
            first[item * width + row % width] * window[n];
    }
};

} // namespace gr::cuband
