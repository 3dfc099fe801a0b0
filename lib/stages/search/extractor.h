// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/detection.h>
#include <gnuradio/cuband/stage.h>

namespace gr::cuband::search
{

/// How one signal is brought down to its own rate.
struct down_converter {
    /// \param centre and \p width are in cycles per sample
    down_converter(double centre, double width);
    down_converter() = default;

    double frequency() const;

    std::uint32_t phase_step = 0; // exact, so that the pieces join in phase
    float cutoff = 0;
    int reach = 0; // taps on each side of the middle one
    int decimation = 1;
};

/// A piece to be cut. Samples outside the segment count as zero.
struct cut {
    down_converter converter;
    std::int64_t first_sample;
    std::int64_t segment_start;
    std::int64_t segment_end;
    int outputs;
    // Places in the extractor's own buffers.
    int first_output = 0;
    int first_tap = 0;
    bool makes_taps = false;
};

/// Holds the recent input on the device and cuts signals out of it.
class extractor
{
public:
    static constexpr int max_piece = 1 << 19;

    /// \param depth how far behind the end of a collected batch a cut may reach
    extractor(const stage_site& site, std::size_t depth);

    void keep(const batch& work);
    /// Fills each of \p pieces with the samples of the cut at the same index. Waits, but
    /// not for the stream's own queue. Returns the bytes brought back.
    std::size_t run(const std::vector<cut>& cuts, burst_piece* pieces);

private:
    std::size_t place(const std::vector<cut>& cuts, std::size_t first);

    std::size_t d_capacity;
    buffer<cf32> d_samples;
    buffer<cf32> d_taps;
    buffer<cut> d_cuts;
    buffer<cut> d_placed;  // pinned
    buffer<cf32> d_output; // pinned
    buffer<cf32> d_results;
    std::unique_ptr<queue> d_queue;
};

} // namespace gr::cuband::search
