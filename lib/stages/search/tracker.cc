// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/tracker.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace gr::cuband::search
{
namespace
{

/// A ratio of levels at which two things are not one signal.
constexpr double dwarfed = 50;
constexpr float finest_bin = 1.F / size_of(finest);

/// Bands are compared as if no narrower than the spectrogram can show.
float blurred_width(const sighting& seen)
{
    return std::max(seen.width(), 3 * finest_bin);
}

/// Negative for the gap between them.
float shared_width(const sighting& a, const sighting& b)
{
    const float reach = (blurred_width(a) + blurred_width(b)) / 2;
    return std::min({ reach - std::abs(a.centre() - b.centre()), blurred_width(a),
                      blurred_width(b) });
}

} // namespace

track::track(std::uint64_t id, const sighting& first, std::int64_t window_start)
    : id(id),
      start(window_start + first.start),
      end(window_start + first.end),
      reported_until(start),
      d_latest(first),
      d_before(first),
      d_first_window(window_start),
      d_latest_window(window_start)
{
    add(first, window_start);
}

// Over a long time a weak signal can fade into the noise and come back.
std::int64_t track::patience(bool may_fade) const
{
    const std::int64_t fade =
        may_fade && end - start >= chunk_samples / 8 ? (end - start) * 2 / 3 : 0;
    // A steady signal near the threshold is missed by some windows.
    if (end - start >= chunk_samples / 2 && snr() < 4)
        return longest_pause;
    return std::clamp<std::int64_t>(
        std::max<std::int64_t>(fade,
                               std::int64_t(bridged_cells / blurred_width(d_latest))),
        bridged_samples, longest_pause);
}

bool track::seen_again(const sighting& seen, std::int64_t window_start) const
{
    // Both windows cover the first chunk of this one.
    const sighting& before = window_start == d_latest_window ? d_before : d_latest;
    const auto [first, second] = std::minmax(
        { std::max<std::int64_t>(start - window_start, 0), std::int64_t(seen.start) });
    const auto [sooner, last] =
        std::minmax({ std::min<std::int64_t>(end - window_start, chunk_samples),
                      std::int64_t(std::min(seen.end, chunk_samples)) });
    return d_first_window < window_start &&
           10 * (sooner - second) > 7 * std::abs(last - first) &&
           shared_width(seen, before) >
               0.7F * std::min(blurred_width(seen), blurred_width(before));
}

// A slow drift shows as long boxes that meet at their corners. Short ones that do are
// more likely packets on neighbouring channels.
bool track::sweeps_into(const sighting& seen, std::int64_t window_start) const
{
    const std::int64_t pause =
        window_start + seen.start - (d_latest_window + d_latest.end);
    const int shorter = std::min(seen.duration(), d_latest.duration());
    const float wider = std::max(seen.width(), d_latest.width());
    const float contrast = seen.snr() / d_latest.snr();
    return std::max(seen.duration(), d_latest.duration()) > chunk_samples / 8 &&
           4 * pause < shorter && -4 * pause < 3 * shorter && contrast > 0.03F &&
           contrast < 30 && std::abs(seen.centre() - d_latest.centre()) > 0.3F * wider &&
           shared_width(seen, d_latest) > -0.3F * wider;
}

float track::likeness(const sighting& seen, std::int64_t window_start) const
{
    const auto [narrow, wide] =
        std::minmax({ blurred_width(seen), blurred_width(d_latest) });
    const float shared = shared_width(seen, d_latest);
    if (shared < -wide && shared_width(seen, d_before) < 0)
        return 0; // as most are, in a band full of stations
    const std::int64_t pause =
        std::max(window_start + seen.start - end, start - (window_start + seen.end));
    // Something far weaker that goes on for long is another signal.
    const double contrast = seen.snr() / snr();
    const std::int64_t joint = std::max(end, window_start + seen.end) -
                               std::min(start, window_start + seen.start);
    const bool outlasts = 3 * joint > 4 * (contrast < 1 ? end - start : seen.duration());
    const bool is_tail = contrast < 1 / dwarfed && !outlasts;
    const bool unlike = (wide > 4 * narrow && !is_tail) ||
                        (outlasts && std::max(contrast, 1 / contrast) > dwarfed);
    const bool may_fade = std::min<double>(seen.snr(), snr()) < 10;
    if (shared >= narrow / 2 && pause <= patience(may_fade) && !unlike)
        return shared / (narrow + wide - shared);
    if (seen_again(seen, window_start))
        return 0.02F;
    return wide <= 6 * narrow && sweeps_into(seen, window_start) ? 0.01F : 0;
}

void track::absorb(const track& part)
{
    start = std::min(start, part.start);
    end = std::max(end, part.end);
}

void track::add(const sighting& seen, std::int64_t window_start)
{
    if (d_energy > 0 && seen.snr() * dwarfed < snr() &&
        seen.duration() < chunk_samples / 8)
        return;
    start = std::min(start, window_start + seen.start);
    end = std::max(end, window_start + seen.end);
    if (window_start != d_latest_window)
        d_before = std::exchange(d_latest, seen);
    const int later = seen.end - d_latest.end;
    if (std::abs(later) > seen.duration() / 4 ? later > 0 : seen.energy > d_latest.energy)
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
        if (best == nullptr) {
            tracks.emplace_back(next_id++, seen, window_start);
            continue;
        }
        // The last window may have seen too little of a signal to join its lobes.
        tracks.remove_if([&](const track& other) {
            const bool is_part =
                &other != best && other.start >= window_start && !other.reported &&
                !other.converter && other.width() < seen.width() &&
                other.snr() < 10 * best->snr() && other.seen_again(seen, window_start);
            if (is_part)
                best->absorb(other);
            return is_part;
        });
        best->add(seen, window_start);
    }
}

} // namespace gr::cuband::search
