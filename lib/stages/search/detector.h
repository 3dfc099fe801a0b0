// SPDX-License-Identifier: GPL-3.0-or-later
// The device's half of the search, for one plan.
#pragma once

#include "stages/search/bursts.h"
#include "stages/search/spectrogram.h"

#include <gnuradio/cuband/stage.h>

#include <span>

namespace gr::cuband::search
{

/// Samples of the stream, from \p start up to \p end.
struct interval {
    std::int64_t start = 0;
    std::int64_t end = 0;

    std::int64_t length() const { return end - start; }
    interval joined(const interval& other) const
    {
        return { .start = std::min(start, other.start), .end = std::max(end, other.end) };
    }
    /// Negative for a pause.
    std::int64_t overlap(const interval& other) const
    {
        return std::min(end, other.end) - std::max(start, other.start);
    }
};

/// What one window shows.
struct window_report {
    interval whole;
    interval middle; ///< the part that it answers for
    std::span<const sighting> sightings;
    int left_out;
};

/// What becomes known when a step is complete.
struct step_report {
    window_report lasting;
    std::vector<window_report> bursts;
    std::vector<window_report> long_sums;
};

/// Cuts the stream into windows and runs the kernels on them. Windows are counted from
/// the start of a segment, so the split into batches cannot show.
class detector
{
public:
    detector(const stage_site& site, const plan& sizes);

    /// A batch reads up to a unit of its history.
    void process(const batch& work, const thresholds& limits);
    /// Leaves a batch out, and begins a segment after it.
    void skip(const batch& work);
    /// Waits for a batch. The reports are valid until its slot is used again.
    std::vector<step_report> collect(std::size_t slot);
    void reset();

private:
    struct slot {
        std::int64_t segment_start = 0;
        std::int64_t samples = 0; // of the segment that are searched
        step_range steps{};
        std::unique_ptr<event> reported;
    };
    struct pinned_table {
        pinned_table(device& on, std::size_t slots, int windows, int capacity);
        sighting_table of(std::size_t slot) const;

        int windows;
        int capacity;
        buffer<tally> tallies;
        buffer<sighting> rows;
    };

    cell_view view_from(std::int64_t sample, std::int64_t end) const;
    floor_work noise_from(std::int64_t sample) const;
    /// The first window of bursts that goes with a window of lasting signals.
    std::int64_t first_burst_window(std::int64_t window) const;
    std::int64_t end_of_burst_windows(const slot& batch, std::int64_t window) const;
    void search(slot& batch, std::size_t index, const thresholds& limits);
    void begin_segment(std::int64_t start);

    plan d_sizes;
    int d_max_samples; // that one batch transforms
    int d_max_steps;
    int d_max_windows;
    int d_ring;
    buffer<cell> d_cells;
    buffer<float> d_tiles;
    buffer<chunk_levels> d_levels;
    buffer<noise_model> d_models;
    mean_spectra d_spectra;
    lasting_detector d_lasting;

    pinned_table d_lasting_table;
    pinned_table d_burst_table;
    std::vector<slot> d_slots;

    std::int64_t d_segment_start = 0;
    std::int64_t d_origin = 0; // of the segment in the ring
    std::int64_t d_transformed = 0;
    std::int64_t d_floors = 0;
    std::int64_t d_steps = 0;
    std::size_t d_turn = 0;
    std::unique_ptr<event> d_cells_ready;
    std::unique_ptr<event> d_side_done;
    std::array<std::unique_ptr<event>, 2> d_searched; // the last two batches
    // These hold queues. They are last, so that they end before any memory goes.
    spectrogram d_spectrogram;
    /// Fits take long and leave most of the device idle, so those of two batches overlap.
    std::array<burst_detector, 2> d_bursts;
    std::unique_ptr<queue> d_side; // searches one batch while the next is transformed
};

} // namespace gr::cuband::search
