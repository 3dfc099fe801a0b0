// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/extractor.h"
#include "stages/search/grid.h"

#include <list>

namespace gr::cuband::search
{

/// One signal, joined from what successive windows saw of it.
class track
{
public:
    /// The longest pause that a track is ever kept open for.
    static constexpr std::int64_t longest_pause = std::int64_t(4) * chunk_samples;

    track(std::uint64_t id, const sighting& first, std::int64_t window_start);

    /// How well \p seen continues this track, from 0 (not at all) to 1.
    float likeness(const sighting& seen, std::int64_t window_start) const;
    void add(const sighting& seen, std::int64_t window_start);
    /// Whether \p seen is what the last window showed of this track, whole or in part.
    bool seen_again(const sighting& seen, std::int64_t window_start) const;
    /// Takes in a track that has turned out to be a part of this one.
    void absorb(const track& part);
    /// How long after its end it may still be continued.
    std::int64_t patience(bool may_fade = true) const;

    /// In cycles per sample.
    double centre() const { return d_centres / d_energy; }
    double width() const;
    double snr() const { return d_energy / d_area; }
    double power() const { return d_absolute_energy / d_duration; }

    std::uint64_t id;
    std::int64_t start;
    std::int64_t end;

    // What has been handed out so far.
    std::int64_t reported_until;
    bool reported = false;
    std::optional<down_converter> converter;
    std::int64_t next_cut = 0;
    std::uint64_t pieces = 0;

private:
    bool sweeps_into(const sighting& seen, std::int64_t window_start) const;

    sighting d_latest; // of the last window that had any, the one that ends last
    sighting d_before; // the same for the window before that
    std::int64_t d_first_window;
    std::int64_t d_latest_window;
    // Sums over the parts of the sightings that lie in their windows' middle halves.
    double d_duration = 0;
    double d_area = 0;
    double d_energy = 0;
    double d_absolute_energy = 0;
    double d_widths = 0; // these three weighted by energy
    double d_centres = 0;
    double d_squared_centres = 0;
};

/// Continues \p tracks with a window's sightings, and starts new ones for the others.
void follow(std::list<track>& tracks, const window_report& report,
            std::int64_t window_start, std::uint64_t& next_id);

} // namespace gr::cuband::search
