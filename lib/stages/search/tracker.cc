// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/tracker.h"

#include "stages/search/constants.h"
#include "stages/search/parts.h"
#include "stages/search/speech.h"

#include <cmath>

namespace gr::cuband::search
{
namespace
{

/// The bursts of a step that fill half a window or more, joined over their windows.
std::vector<observation> long_bursts(const step_report& report,
                                     std::span<const std::vector<observation>> bursts)
{
    std::vector<observation> found;
    for (std::size_t i = 0; i < bursts.size(); ++i) {
        const interval& whole = report.bursts[i].whole;
        for (observation each : bursts[i]) {
            if (4 * each.time.length() < whole.length())
                continue;
            // What leaves the first or the last window is taken to go on.
            if (i == 0 && each.time.start <= whole.start)
                each.time.start = report.lasting.whole.start;
            if (i + 1 == bursts.size() && each.time.end >= whole.end)
                each.time.end = report.lasting.whole.end;
            const auto same = std::ranges::find_if(found, [&](const observation& known) {
                return known.time.overlap(each.time) > 0 &&
                       known.edges.likeness(each.edges) > 2 * same_band;
            });
            if (same == found.end()) {
                found.push_back(each);
            } else {
                same->time = same->time.joined(each.time);
                same->skirt = std::max(same->skirt, each.skirt);
            }
        }
    }
    return found;
}

} // namespace

void tracker::clear()
{
    d_tracks.clear();
    d_faint.clear();
    d_history.clear();
}

/// Lists the tracks to which an observation from \p since on could belong.
void tracker::index(std::int64_t since)
{
    d_index.clear();
    d_with_skirts.clear();
    for (const auto& each : d_tracks) {
        const auto is_over = [&] {
            const double pause =
                std::max({ double(allowed_pause(*each)),
                           2 * bridged_cells / each->latest.edges.width(),
                           coincidence * double(each->time.length()) });
            return double(since - each->time.end) > pause;
        };
        if (each->is_absorbed || (each->time.end < since && is_over()))
            continue;
        d_index.push_back(
            { .reach = reach_of(*each), .highest = 0, .signal = each.get() });
        if (each->latest.skirt > 0)
            d_with_skirts.push_back(each.get());
    }
    const auto low = [](const entry& each) { return each.reach.low; };
    if (!std::ranges::is_sorted(d_index, {}, low))
        std::ranges::stable_sort(d_index, {}, low);
    double highest = -1;
    for (entry& each : d_index)
        each.highest = highest = std::max(highest, each.reach.high);
    d_indexed = d_tracks.size();
    d_cursor = 0;
}

template <class Visit>
void tracker::each_near(const band& where, const Visit& visit) const
{
    // Observations mostly come in the order of the index.
    const auto is_first = [&](std::size_t i) {
        return i < d_index.size() && d_index[i].highest >= where.low &&
               (i == 0 || d_index[i - 1].highest < where.low);
    };
    if (!is_first(d_cursor) && !is_first(++d_cursor))
        d_cursor = std::ranges::lower_bound(d_index, where.low, {}, &entry::highest) -
                   d_index.begin();
    for (std::size_t i = d_cursor;
         i < d_index.size() && d_index[i].reach.low < where.high; ++i)
        if (d_index[i].reach.high > where.low && !d_index[i].signal->is_absorbed)
            visit(*d_index[i].signal);
    for (const auto& each : std::span(d_tracks).subspan(d_indexed))
        if (!each->is_absorbed && reach_of(*each).overlap(where) > 0)
            visit(*each);
}

std::int64_t tracker::allowed_pause(const track& signal, double other_snr) const
{
    if (d_sizes.join_gap >= 0)
        return std::int64_t(d_sizes.join_gap);
    const std::int64_t length = signal.time.length();
    if (signal.latest.is(sighting::faint))
        return std::min(2 * length, d_sizes.integration());
    // A weak signal that has lasted may fade.
    const bool fades = length > d_sizes.chunk() / 8 &&
                       std::min(signal.snr(), other_snr) < 1 / coincidence;
    const double cells = fades ? bridged_cells / valley : bridged_cells;
    return std::min({ std::int64_t(cells / signal.latest.edges.width()), 2 * length / 3,
                      std::int64_t(d_sizes.step()) });
}

bool tracker::has_ended(const track& signal) const
{
    if (signal.is_absorbed || signal.time.end >= d_decided_until)
        return signal.is_absorbed;
    // The next window may see the end a little later, or only a longer sum may show more.
    const std::int64_t doubt =
        signal.latest.is(sighting::faint)
            ? d_sizes.integration() + std::int64_t(2) * d_sizes.step()
            : std::min<std::int64_t>(signal.time.length() / 4, d_sizes.step() / 2);
    return signal.time.end + allowed_pause(signal) + doubt < d_decided_until;
}

void tracker::remove_ended(bool all)
{
    if (all)
        return clear();
    std::erase_if(d_tracks, [&](const auto& each) {
        if (!has_ended(*each))
            return false;
        if (!each->is_absorbed)
            d_history.push_back({ .time = each->time,
                                  .edges = each->edges(),
                                  .energy = each->power() * double(each->time.length()),
                                  .is_keyed = each->is_keyed() });
        return true;
    });
    const std::int64_t needed =
        d_decided_until - d_sizes.integration() - std::int64_t(2) * d_sizes.step();
    while (!d_history.empty() && d_history.front().time.end < needed)
        d_history.pop_front();
}

void tracker::add(const step_report& report)
{
    const double bin = 1. / d_sizes.size(d_sizes.finest);
    // In this order the index seldom needs sorting.
    const auto low = [](const auto& each) { return reach_of(*each).low; };
    if (!std::ranges::is_sorted(d_tracks, {}, low))
        std::ranges::stable_sort(d_tracks, {}, low);
    d_is_first_window = report.lasting.middle.start == report.lasting.whole.start;
    std::vector<sighting> carriers;
    std::ranges::copy_if(
        report.lasting.sightings, std::back_inserter(carriers),
        [](const sighting& each) { return (each.traits & sighting::line) != 0; });
    const double reach = speech_reach / d_sizes.sample_rate;
    std::vector<std::vector<observation>> bursts;
    bursts.reserve(report.bursts.size());
    for (const window_report& window : report.bursts)
        bursts.push_back(
            join_parts(window, 1. / d_sizes.size(d_sizes.top),
                       { .bursts = {}, .carriers = carriers, .speech_reach = reach }));
    std::vector<observation> lasting = join_parts(report.lasting, bin,
                                                  { .bursts = long_bursts(report, bursts),
                                                    .carriers = carriers,
                                                    .speech_reach = reach });
    const interval& middle = report.lasting.middle;
    std::erase_if(lasting, [&](const observation& each) {
        if (each.time.overlap(middle) > 0 && each.is(sighting::faint))
            d_faint.push_back({ .seen = each, .middle = middle, .is_long = false });
        return each.time.overlap(middle) <= 0 || each.is(sighting::faint);
    });
    follow(lasting, middle);

    for (std::size_t i = 0; i < bursts.size(); ++i)
        follow(bursts[i], report.bursts[i].middle);
    d_decided_until = std::min(middle.end, report.bursts.back().middle.end);
    absorb_carriers(middle);
    join_speech(d_tracks, d_sizes);

    for (const window_report& sum : report.long_sums)
        for (const observation& each : join_parts(sum, bin))
            d_faint.push_back({ .seen = each, .middle = sum.whole, .is_long = true });
    weigh_faint(d_decided_until);
}

void tracker::finish() { weigh_faint(INT64_MAX); }

void tracker::follow(std::vector<observation>& window, const interval& middle)
{
    if (window.empty())
        return;
    const std::int64_t since = std::ranges::min(window, {}, [](const observation& each) {
                                   return each.time.start;
                               }).time.start;
    index(since);
    std::vector<track*> beside_others;
    std::erase_if(window, [&](const observation& each) {
        return (each.has_parts && covers_stations(each, middle)) ||
               continue_track(each, middle, beside_others);
    });
    for (track* each : beside_others)
        if (!each->is_absorbed)
            absorb_pieces(*each, each->latest);
    if (window.empty())
        return;
    std::ranges::stable_sort(window, std::greater{}, &observation::energy);
    index(since);
    for (const observation& each : window)
        if (!join_track(each, middle))
            d_tracks.push_back(std::make_unique<track>(each, middle));
}

/// Adds \p seen to the track of the same band that it overlaps in time. If other tracks
/// share that band, it is listed in \p beside_others.
bool tracker::continue_track(const observation& seen, const interval& middle,
                             std::vector<track*>& beside_others)
{
    int sharing = 0;
    track* best = nullptr;
    double best_likeness = same_band;
    each_near(seen.edges, [&](track& each) {
        const double likeness = each.latest.edges.likeness(seen.edges);
        sharing += int(likeness > 0);
        // Two bursts in a row may both touch the edge of one that an earlier window saw.
        const std::int64_t needed = std::min(seen.time.length(), each.time.length()) / 4;
        const std::int64_t overlap = each.time.overlap(seen.time);
        if (likeness > best_likeness && each.seen_at != middle.end &&
            overlap > std::min<std::int64_t>(needed, d_sizes.chunk() / 8)) {
            best = &each;
            best_likeness = likeness;
        }
    });
    if (best == nullptr)
        return false;
    best->add(seen, middle);
    if (sharing > 1)
        beside_others.push_back(best);
    return true;
}

/// The mean spectrum shows the carrier of a long burst, and the bursts only its
/// sidebands.
void tracker::absorb_carriers(const interval& middle)
{
    const auto frame = std::int64_t(d_sizes.size(d_sizes.finest));
    bool is_indexed = false;
    for (const auto& line : d_tracks) {
        const observation& seen = line->latest;
        if (line->is_absorbed || line->converter || line->seen_at != middle.end ||
            !seen.is(sighting::line) || !seen.is(sighting::lasting) ||
            line->time.length() > std::int64_t(2) * d_sizes.step())
            continue;
        if (!std::exchange(is_indexed, true))
            index(middle.start);
        each_near(seen.edges, [&](track& whole) {
            const band edges = whole.edges();
            if (!line->is_absorbed && !whole.is_lasting &&
                !whole.latest.is(sighting::line) &&
                std::abs(edges.centre() - seen.edges.centre()) < edges.width() / 4 &&
                whole.time.overlap(line->time) > line->time.overlap(middle) / 2 &&
                whole.power() > 2 * tail_share * line->power() &&
                (whole.has_carrier ||
                 std::abs(whole.time.start - line->time.start) <= 2 * frame))
                whole.absorb_carrier(*line);
        });
    }
}

/// One window may fail to part stations that others have told apart. They then go on as
/// they were.
bool tracker::covers_stations(const observation& seen, const interval& middle)
{
    std::vector<track*> covered;
    each_near(seen.edges, [&](track& each) {
        const observation& known = each.latest;
        if (seen.is(sighting::lasting) && known.is(sighting::lasting) &&
            each.seen_at == middle.start && each.time.end > middle.start &&
            seen.edges.overlap(known.edges) > known.edges.width() / 2 &&
            known.density() < seen.density() / valley)
            covered.push_back(&each);
    });
    if (covered.size() < 2)
        return false;
    for (track* each : covered) {
        observation again = each->latest;
        again.time = seen.time;
        each->add(again, middle);
    }
    return true;
}

/// Finds a track that explains \p seen in another way.
bool tracker::join_track(const observation& seen, const interval& middle)
{
    const double snr = seen.density() / seen.noise;
    const double bin =
        1. / d_sizes.size(seen.is(sighting::lasting) ? d_sizes.finest : d_sizes.top);
    const auto is_during = [&](const track& each) {
        const std::int64_t slack = seen.time.length() / 4;
        return each.time.overlap(seen.time) >= seen.time.overlap(middle) - slack &&
               each.time.start <= seen.time.start + slack + d_sizes.size(d_sizes.finest);
    };
    // The window before showed all that began earlier, and found this one explained.
    const bool has_no_start = seen.is(sighting::lasting) && !d_is_first_window &&
                              seen.time.start <= middle.start - d_sizes.step() / 2;
    track* found = nullptr;
    bool is_part = false;
    each_near(seen.edges.widened(bin), [&](track& each) {
        const bool is_current = each.seen_at > middle.start;
        const bool goes_on = is_carrier_after(each, seen);
        if ((is_click_of(each, seen) &&
             !are_alike(seen.power, each.latest.power, model_margin / occupied)) ||
            (!goes_on && is_current && is_during(each) && is_part_of(each, seen, bin))) {
            is_part = true;
            return;
        }
        const std::int64_t pause = -each.time.overlap(seen.time);
        const bool is_next = each.latest.edges.likeness(seen.edges) > same_band &&
                             pause <= allowed_pause(each, snr);
        const bool resumes = is_next && is_level_with(each.latest, seen, d_sizes);
        // What is left on for a moment after a burst is its tail.
        is_part = is_part || (is_next && !resumes && seen.power < each.latest.power &&
                              seen.time.length() < 2 * each.time.length());
        const bool was_due = !is_current && pause < 0 && each.time.end >= middle.start;
        if ((resumes || goes_on || (was_due && is_other_view(each.latest, seen)) ||
             each.latest.drifts_into(seen) ||
             (!is_during(each) &&
              (is_next_sweep(each, seen) || is_click_of(each, seen)))) &&
            (found == nullptr || each.power() > found->power()))
            found = &each;
    });
    if (found == nullptr)
        return is_part || std::ranges::any_of(d_with_skirts, [&](const track* each) {
                   return is_during(*each) &&
                          (each->latest.could_splatter(seen, bin) ||
                           (has_no_start && could_be_lobe(each->latest, seen)));
               });

    // A piece of a signal does not change its band.
    observation whole = seen;
    const observation& known = found->latest;
    if (is_click_of(*found, seen) ||
        (seen.edges.width() < known.edges.width() &&
         (known.has_parts || (found->time.length() > seen.time.length() &&
                              (found->seen_at == middle.end ||
                               2 * seen.edges.width() < known.edges.width()))))) {
        whole.span = whole.edges = known.edges;
        whole.power = std::max(seen.power, known.power);
        whole.traits = known.traits;
    }
    found->has_carrier = found->has_carrier || is_carrier_after(*found, seen);
    found->add(whole, middle);
    absorb_pieces(*found, seen);
    return true;
}

/// What \p seen covers or links, now that it is added to \p whole, was seen in pieces.
void tracker::absorb_pieces(track& whole, const observation& seen)
{
    const double snr = seen.density() / seen.noise;
    each_near(whole.latest.edges, [&](track& each) {
        const observation& piece = each.latest;
        const bool is_covered =
            each.seen_at < whole.seen_at && each.time.overlap(seen.time) > 0 &&
            each.time.length() <= std::int64_t(2) * d_sizes.step() &&
            seen.edges.overlap(piece.edges) > piece.edges.width() / 2 &&
            (seen.has_parts ? piece.power < seen.power
                            : piece.density() < model_margin * seen.density());
        const bool is_next = piece.edges.likeness(whole.latest.edges) > 2 * same_band &&
                             -each.time.overlap(seen.time) <= allowed_pause(each, snr) &&
                             is_level_with(piece, seen, d_sizes);
        const bool is_sweep = whole.time.overlap(each.time) <
                                  std::min(each.time.length(), whole.time.length()) / 2 &&
                              is_next_sweep(each, whole.latest);
        // Two windows may group the lines of one signal differently.
        const bool is_regrouped = piece.has_parts && seen.has_parts &&
                                  each.time.overlap(seen.time) > 0 &&
                                  piece.edges.likeness(seen.edges) > same_band;
        if (&each != &whole && !each.converter &&
            (is_covered || is_next || is_sweep || is_regrouped))
            whole.absorb(each);
    });
}

bool tracker::is_explained(const observation& seen, const track* own) const
{
    // A measured floor has ripples, which are higher the wider they are.
    if (d_sizes.noise_floor == 0 &&
        seen.density() / seen.noise <
            valley * std::min(seen.edges.width() / ripple_share, 2.))
        return true;
    // The taper spreads a strong line over a few bins.
    const band where = seen.edges.widened(std::max<double>(
        seen.edges.width() / 2, line_bins / float(d_sizes.size(d_sizes.finest))));
    double energy = 0;
    each_near(where, [&](const track& each) {
        if (!each.is_keyed() && &each != own)
            energy += each.energy_in(seen.time, where);
    });
    for (const auto& each : d_tracks)
        if (each->power() * dynamic_range > coincidence * seen.power)
            return true; // by its rounding errors
        else if (!each->is_absorbed && each->is_keyed() && each.get() != own)
            energy += each->energy_in(seen.time, where);
    for (auto each = d_history.rbegin(); each != d_history.rend(); ++each) {
        energy += each->energy *
                  share_in(each->time, each->edges, seen.time, where, each->is_keyed);
        // They are in the order in which they were given up, which is near that of their
        // ends.
        if (each->time.end <
            seen.time.start - std::int64_t(4) * d_sizes.step() - d_sizes.integration())
            break;
    }
    return energy > seen.energy() / model_margin;
}

void tracker::weigh_faint(std::int64_t until)
{
    if (std::ranges::none_of(
            d_faint, [&](const waiting& each) { return each.seen.time.end <= until; }))
        return;
    index(0);
    std::erase_if(d_faint, [&](const waiting& each) {
        if (each.seen.time.end > until)
            return false;
        track* same = nullptr;
        each_near(each.seen.edges, [&](track& other) {
            // A signal near the threshold shows as a burst in one window and faint in the
            // next.
            const bool is_as_weak =
                !each.is_long && other.time.overlap(each.seen.time) > 0 &&
                are_alike(other.latest.power, each.seen.power, occupied);
            if ((other.is_lasting || is_as_weak) &&
                other.latest.edges.likeness(each.seen.edges) > same_band &&
                -other.time.overlap(each.seen.time) <= allowed_pause(other)) {
                // A longer sum links what the windows saw now and then.
                if (same != nullptr && each.is_long && other.latest.is(sighting::faint) &&
                    !other.converter)
                    same->absorb(other);
                else
                    same = &other;
            }
        });
        const double energy = each.seen.energy();
        const band where = each.seen.edges.widened(each.seen.edges.width() / 2);
        const bool adds_nothing =
            same != nullptr && each.is_long &&
            std::sqrt(occupied) * same->energy_in(each.seen.time, where) > energy;
        if (adds_nothing || ((same == nullptr || same->latest.is(sighting::faint)) &&
                             is_explained(each.seen, same)))
            return true;
        if (same != nullptr)
            same->add(each.seen, each.middle);
        else if (!join_track(each.seen, each.middle))
            d_tracks.push_back(std::make_unique<track>(each.seen, each.middle));
        return true;
    });
}

} // namespace gr::cuband::search
