// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/tracker.h"

#include <algorithm>
#include <tuple>

namespace gr::cuband::search
{
namespace
{

constexpr float finest_bin = 1.F / size_of(finest);

/// Bands are compared as if no narrower than the spectrogram can show.
float blurred_width(const sighting& seen)
{
    return std::max(seen.width(), 3 * finest_bin);
}

} // namespace

track::track(std::uint64_t id, const sighting& first, std::int64_t window_start)
    : id(id),
      start(window_start + first.start),
      end(window_start + first.end),
      reported_until(start),
      d_latest(first),
      d_latest_window(window_start)
{
    add(first, window_start);
}

std::int64_t track::patience() const
{
    // A steady signal near the threshold is missed by some windows.
    if (end - start >= chunk_samples / 2 && snr() < 4)
        return longest_pause;
    return std::int64_t(bridged_cells / blurred_width(d_latest));
}

float track::likeness(const sighting& seen, std::int64_t window_start) const
{
    const auto [narrow, wide] =
        std::minmax({ blurred_width(seen), blurred_width(d_latest) });
    const float apart = std::abs(seen.centre() - d_latest.centre());
    const float shared = std::min((narrow + wide) / 2 - apart, narrow);
    const std::int64_t pause =
        std::max(window_start + seen.start - end, start - (window_start + seen.end));
    if (shared < narrow / 2 || wide > 4 * narrow || pause > patience())
        return 0;
    return shared / (narrow + wide - shared);
}

void track::add(const sighting& seen, std::int64_t window_start)
{
    start = std::min(start, window_start + seen.start);
    end = std::max(end, window_start + seen.end);
    if (window_start != d_latest_window || seen.energy > d_latest.energy)
        d_latest = seen;
    d_latest_window = window_start;

    const double duration = std::min(seen.end, 3 * window_samples / 4) -
                            std::max(seen.start, window_samples / 4);
    const double energy = seen.energy * duration / seen.duration();
    d_duration += duration;
    d_area += duration * seen.width();
    d_energy += energy;
    d_absolute_energy += energy * seen.noise;
    d_widths += energy * seen.width();
    d_centres += energy * seen.centre();
    d_squared_centres += energy * seen.centre() * seen.centre();
}

// A signal that drifts evenly covers sqrt(12) deviations of its centre more.
double track::width() const
{
    const double drift = std::max(d_squared_centres / d_energy - centre() * centre(), 0.);
    return d_widths / d_energy + std::sqrt(12 * drift);
}

void follow(std::list<track>& tracks, const window_report& report,
            std::int64_t window_start, std::uint64_t& next_id)
{
    std::vector<sighting> sightings(report.sightings, report.sightings + report.count);
    std::sort(sightings.begin(), sightings.end(),
              [](const sighting& a, const sighting& b) {
                  return std::tie(a.start, a.low) < std::tie(b.start, b.low);
              });
    for (const sighting& seen : sightings) {
        track* best = nullptr;
        float best_likeness = 0;
        for (track& each : tracks) {
            if (const float likeness = each.likeness(seen, window_start);
                likeness > best_likeness) {
                best = &each;
                best_likeness = likeness;
            }
        }
        if (best != nullptr)
            best->add(seen, window_start);
        else
            tracks.emplace_back(next_id++, seen, window_start);
    }
}

} // namespace gr::cuband::search
