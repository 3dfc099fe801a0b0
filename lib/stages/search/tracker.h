// SPDX-License-Identifier: GPL-3.0-or-later
// Joins what successive windows show into signals.
#pragma once

#include "stages/search/track.h"

#include <deque>
#include <memory>

namespace gr::cuband::search
{

class tracker
{
public:
    explicit tracker(const plan& sizes) : d_sizes(sizes) {}

    void add(const step_report& report);
    /// At the end of a segment, weighs the faint signals that are still waiting.
    void finish();
    void clear();

    /// All before this sample has been searched.
    std::int64_t decided_until() const { return d_decided_until; }
    bool has_ended(const track& signal) const;

    const std::vector<std::unique_ptr<track>>& tracks() const { return d_tracks; }
    /// Forgets the tracks that have ended, or all.
    void remove_ended(bool all);

private:
    /// A faint observation may be no more than the energy of bursts, so it waits until
    /// those of its whole time are known.
    struct waiting {
        observation seen;
        interval middle;
        bool is_long;
    };
    struct entry {
        band reach;
        double highest; ///< end of this reach and of those before it
        track* signal;
    };
    struct ended {
        interval time;
        band edges;
        double energy;
        bool is_keyed;
    };

    void follow(std::vector<observation>& window, const interval& middle);
    bool continue_track(const observation& seen, const interval& middle,
                        std::vector<track*>& beside_others);
    void absorb_pieces(track& whole, const observation& seen);
    void absorb_carriers(const interval& middle);

    bool covers_stations(const observation& seen, const interval& middle);
    bool join_track(const observation& seen, const interval& middle);
    void weigh_faint(std::int64_t until);
    /// By the floor, or by the signals other than \p own.
    bool is_explained(const observation& seen, const track* own) const;
    std::int64_t allowed_pause(const track& signal, double other_snr = 0) const;
    void index(std::int64_t since);
    template <class Visit>
    void each_near(const band& where, const Visit& visit) const;

    plan d_sizes;

    bool d_is_first_window = true; // of the segment
    std::int64_t d_decided_until = 0;
    std::vector<std::unique_ptr<track>> d_tracks;
    std::vector<entry> d_index; // in the order of their low ends
    std::size_t d_indexed = 0;  // the tracks that there were when it was made
    mutable std::size_t d_cursor = 0;
    std::vector<const track*> d_with_skirts;
    std::vector<waiting> d_faint;
    std::deque<ended> d_history;
};

} // namespace gr::cuband::search
