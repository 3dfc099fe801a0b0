// SPDX-License-Identifier: GPL-3.0-or-later
// Rectangles of cells, and their places in samples and frequencies.
#pragma once

#include "stages/search/grid.h"

namespace gr::cuband::search
{

/// Frames or bins, from first to before end.
struct range {
    int first;
    int end;

    CUBAND_SHARED int count() const { return most(end - first, 0); }
    CUBAND_SHARED range within(range other) const
    {
        return { most(first, other.first), least(end, other.end) };
    }
    CUBAND_SHARED range widened(int by) const { return { first - by, end + by }; }
    CUBAND_SHARED bool holds(int one) const { return first <= one && one < end; }
    CUBAND_SHARED bool holds(range other) const
    {
        return first <= other.first && other.end <= end;
    }
};

/// Some frames of a few neighbouring bins, which one load fetches together.
struct column {
    int first_bin;
    int first_frame;
    int frame_step;
    int frames;

    CUBAND_SHARED int frame(int index) const { return first_frame + index * frame_step; }
};

struct patch {
    int scale;
    range frames;
    range bins;

    CUBAND_SHARED bool meets(const patch& other) const
    {
        return bins.within(other.bins).count() > 0 &&
               frames.within(other.frames).count() > 0;
    }

    /// `visit(column)` for the share of one of several lanes. Columns start at multiples
    /// of \p Width, so the outer ones may reach past the patch.
    template <int Width, class Visit>
    CUBAND_SHARED void each_column(int lane, int lanes, const Visit& visit) const
    {
        if (bins.count() == 0 || frames.count() == 0)
            return;
        const range columns{ bins.first / Width, divide_up(bins.end, Width) };
        const int across = least(columns.count(), lanes);
        const int down = lanes / across;
        const int row = lane / across;
        if (row >= least(down, frames.count()))
            return;
        const int rows = divide_up(frames.count() - row, down);
        for (int i = columns.first + lane % across; i < columns.end; i += across)
            visit(column{ i * Width, frames.first + row, down, rows });
    }
};

/// The frequency, in cycles per sample, at which \p bin begins.
CUBAND_SHARED inline float edge_of(int scale, float bin)
{
    return (bin - 0.5F) / float(size_of(scale)) - 0.5F;
}

/// The inverse: bin k spans k to k + 1.
CUBAND_SHARED inline float bin_at(int scale, float frequency)
{
    return (frequency + 0.5F) * float(size_of(scale)) + 0.5F;
}

/// The cells that lie mostly between \p from and \p to; at least one.
CUBAND_SHARED inline range cells_between(float from, float to)
{
    const range inside{ int(floorf(from + 0.5F)), int(floorf(to + 0.5F)) };
    const auto middle = int(floorf((from + to) / 2));
    return inside.count() > 0 ? inside : range{ middle, middle + 1 };
}

CUBAND_SHARED inline range bins_between(int scale, float low, float high)
{
    return cells_between(bin_at(scale, low), bin_at(scale, high));
}

CUBAND_SHARED inline range frames_between(int scale, int start, int end)
{
    const auto size = float(size_of(scale));
    return cells_between(float(start) / size, float(end) / size);
}

CUBAND_SHARED inline range frames_touching(int scale, int start, int end)
{
    return { start >> size_bits(scale), ((end - 1) >> size_bits(scale)) + 1 };
}

/// How far a signal lifts the cells of a scale, which dilute what they do not resolve.
CUBAND_SHARED inline float level_at(const sighting& box, int scale)
{
    const auto size = float(size_of(scale));
    return box.snr() * least(1.F, float(box.duration()) / size) *
           least(1.F, box.width() * size);
}

} // namespace gr::cuband::search
