// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stages/wideband_search.h>

#include "stages/search/tracker.h"
#include "stages/search/tuning_log.h"

namespace gr::cuband::search
{

/// The host's half of the search: turns the reports of steps into detections and cuts. It
/// decides only at the ends of steps, so the split into batches cannot show.
class reporter
{
public:
    reporter(double sample_rate, double center_frequency, const search_settings& settings,
             bool real_samples);

    /// How far before the end of the last window a cut may begin.
    std::int64_t depth() const;
    void set_criteria(const search_criteria& criteria);
    void restart();
    /// \p segment is the stretch with one tuning and no gap, as far as it is known.
    void add_step(const step_report& report, const interval& segment);
    /// For a step of the early plan.
    void add_early_step(const step_report& report, const interval& segment);
    void end_segment(const interval& segment);
    /// Whether the early plan suits the rate at \p sample, which a tag may have raised.
    bool reports_early(std::int64_t sample) const;

    tuning_log tuning; // first, as it checks the sample rate
    const plan sizes;
    const std::optional<plan> early_sizes;
    /// Held by whoever uses any other member.
    std::mutex mutex;
    search_criteria criteria;
    thresholds limits{};
    bool extracts = false;
    search_results results;
    /// Pieces that still lack their samples, and the cut for each.
    struct orders {
        std::vector<burst_piece> pieces;
        std::vector<cut> cuts;
    } to_cut;

private:
    /// A signal that was reported from the early plan, and has no track yet.
    struct announcement {
        std::uint64_t id;
        interval time;
        band edges;
    };

    void hand_out_all(const interval& segment, bool ends_segment);
    void hand_out(track& signal, const interval& segment, bool ended);
    bool is_due(const track& signal, std::int64_t now) const;
    void name(track& signal);
    detection describe(const track& signal, const interval& segment, bool ended) const;
    bool is_dc_offset(const track& signal, const interval& segment, bool ended) const;
    bool wanted(const detection& found) const;
    void cut_until(track& signal, const detection& found, const interval& segment,
                   std::int64_t end, bool ended);

    std::int64_t d_max_piece;
    double d_planned_rate;
    double d_report_interval; // in seconds
    tracker d_tracker;
    tracker d_early_tracker;
    std::vector<announcement> d_announced;
    std::int64_t d_searched = 0; // the end of the last window
    std::uint64_t d_next_id = 0;
};

} // namespace gr::cuband::search
