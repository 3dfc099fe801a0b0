// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/parts.h"

#include "stages/search/constants.h"
#include "stages/search/products.h"
#include "stages/search/side_lobes.h"

#include <bitset>
#include <numeric>
#include <ranges>

namespace gr::cuband::search
{
namespace
{

observation observe(const sighting& seen, const window_report& report)
{
    const band edges{ .low = seen.low, .high = seen.high };
    const bool is_timed = seen.end > seen.start;
    return { .time = is_timed ? interval{ report.whole.start + seen.start,
                                          report.whole.start + seen.end }
                              : report.whole,
             .edges = edges,
             .span = edges,
             .power = seen.power,
             .noise = seen.noise,
             .skirt = seen.skirt,
             .traits = seen.traits };
}

/// Sorts one window's sightings into groups, by the rules of docs/search.md.
class grouping
{
public:
    grouping(const window_report& report, double bin)
        : d_window{ .whole = report.whole, .bin = bin, .parts = {} },
          d_seen(report.sightings.begin(), report.sightings.end())
    {
        if (!std::ranges::is_sorted(d_seen, &sighting::precedes))
            std::ranges::sort(d_seen, &sighting::precedes);
        d_parts.reserve(d_seen.size());
        for (const sighting& each : d_seen)
            d_parts.push_back(observe(each, report));
        d_leader.resize(d_parts.size());
        std::iota(d_leader.begin(), d_leader.end(), 0);
    }

    std::vector<observation> result(const other_detector& other)
    {
        drop_artefacts(d_window);
        const std::vector<observation> syllables = take_syllables(other);
        join_pulsed();
        for (observation each : other.bursts) {
            join_side_lobes(each, d_window);
            drop_skirt(each, d_window);
        }
        join_all_side_lobes();
        drop_spurs(d_window);
        drop_swings(d_window);
        join_halves();
        join_texture();
        join_partners();
        join_twins(other.carriers);
        drop_splatter(d_window, burst_edge);
        join_lobes();
        join_lines(other.speech_reach);
        join_overdriven();
        join_sweeps();
        merge_groups();
        join_carriers();
        if (d_changed) {
            sort_parts();
            join_all_side_lobes();
        }
        drop_splatter(d_window, 1);
        drop_bridges(d_window);
        drop_long_products(d_window);
        std::erase_if(d_parts, [](const observation& each) { return each.power == 0; });
        d_parts.insert(d_parts.end(), syllables.begin(), syllables.end());
        if (d_changed || !syllables.empty())
            sort_parts();
        return std::move(d_parts);
    }

private:
    /// What comes and goes beside a steady carrier is left to the tracks. In a band full
    /// of speech, some of it would be keyed together by chance.
    std::vector<observation> take_syllables(const other_detector& other)
    {
        std::vector<observation> taken;
        for (std::size_t i = 0; i < d_parts.size() && !other.carriers.empty(); ++i) {
            observation& part = d_parts[i];
            const bool is_keyed = d_window.is_keyed(part);
            if (part.power == 0 || (!is_keyed && std::isnan(d_seen[i].partner)) ||
                part.edges.width() > 2 * other.speech_reach)
                continue;
            const band near = band{ part.edges.centre(), part.edges.centre() }.widened(
                other.speech_reach);
            for (auto each = std::ranges::lower_bound(other.carriers, near.low, {},
                                                      &sighting::centre);
                 each != other.carriers.end() && each->centre() < near.high &&
                 part.power > 0;
                 ++each)
                if ((is_keyed ? 1 : valley) * each->power > part.power &&
                    (each->traits & sighting::constant_envelope) != 0) {
                    taken.push_back(part);
                    part.power = 0;
                }
        }
        return taken;
    }

    void sort_parts()
    {
        std::ranges::stable_sort(d_parts, {},
                                 [](const observation& each) { return each.edges.low; });
    }
    void join_all_side_lobes()
    {
        for (std::size_t i = 1; i + 1 < d_parts.size(); ++i)
            if (may_have_side_lobes(d_parts[i], d_parts[i + 1]) &&
                join_side_lobes(d_parts[i], d_window))
                d_changed = true;
    }

    std::size_t leader_of(std::size_t part)
    {
        while (d_leader[part] != part)
            part = d_leader[part] = d_leader[d_leader[part]];
        return part;
    }

    void join(std::size_t one, std::size_t other)
    {
        d_leader[leader_of(one)] = leader_of(other);
        d_changed = true;
    }

    /// The lines and plateaus of an LTE carrier are its own. Plateaus that fill it have
    /// the sharper edges, and may be several carriers that are timed alike.
    void join_pulsed()
    {
        std::vector<observation*> plateaus;
        for (std::size_t i = 0; i < d_parts.size(); ++i) {
            observation& whole = d_parts[i];
            if ((d_seen[i].traits & sighting::pulsed) == 0)
                continue;
            const band reach = whole.edges.widened(bridged_share * whole.edges.width());
            double filled = 0;
            plateaus.clear();
            for (observation& each : d_parts) {
                if (each.power == 0 || each.is(sighting::pulsed) ||
                    reach.overlap(each.edges) < each.edges.width() / 2 ||
                    burst_edge * each.density() > whole.density())
                    continue;
                if (each.is(sighting::flat) && !each.is(sighting::faint) &&
                    each.edges.width() > coincidence * whole.edges.width()) {
                    filled += each.edges.width();
                    plateaus.push_back(&each);
                } else {
                    each.power = 0;
                }
            }
            const bool is_filled = filled > (1 - 2 * coincidence) * whole.edges.width();
            whole.power = is_filled ? 0 : whole.power;
            for (observation* each : plateaus) {
                each->traits |= sighting::pulsed;
                each->power = is_filled ? each->power : 0;
            }
        }
    }

    /// Two lasting signals of like width cannot overlap. They are one with a lumpy
    /// spectrum.
    void join_halves()
    {
        observation* before = nullptr;
        for (observation& each : d_parts) {
            if (each.power == 0 || !each.is(sighting::lasting) || each.is(sighting::line))
                continue;
            if (before == nullptr ||
                !are_alike(before->edges.width(), each.edges.width(), 2) ||
                before->edges.likeness(each.edges) < coincidence ||
                !coincide(*before, each)) {
                before = &each;
                continue;
            }
            before->span = before->edges = before->edges.joined(each.edges);
            before->power = std::max(before->power, std::exchange(each.power, 0));
            before->traits = ((before->traits | each.traits) &
                              ~unsigned(sighting::faint | sighting::textured)) |
                             (before->traits & each.traits & sighting::faint);
        }
    }

    /// In how many sixteenths of \p whole the peaks lie. The parts of one narrow signal
    /// share one or two.
    static std::size_t places_of(std::span<observation* const> peaks, const band& whole)
    {
        constexpr int places = 16;
        std::bitset<places> taken;
        for (const observation* each : peaks)
            taken.set(std::clamp(
                int(places * (each->edges.centre() - whole.low) / whole.width()), 0,
                places - 1));
        return taken.count();
    }

    /// A few peaks on a lasting signal are other signals. Many are its own texture,
    /// unless they are whole signals whose skirts meet.
    void join_texture()
    {
        constexpr std::size_t many = 4;
        std::vector<observation*> peaks;
        for (std::size_t i = 0; i < d_parts.size(); ++i) {
            observation& whole = d_parts[i];
            if (!whole.is(sighting::lasting) || whole.is(sighting::line) ||
                whole.power == 0)
                continue;
            const bool is_textured = whole.is(sighting::textured);
            const band reach =
                whole.edges.widened(is_textured ? whole.edges.width() / 4 : 0);
            std::size_t k = i;
            while (k > 0 && d_parts[k - 1].edges.low > reach.low)
                --k;
            peaks.clear();
            for (; k < d_parts.size() && d_parts[k].edges.low < reach.high; ++k)
                if (k != i && d_parts[k].power > 0 &&
                    d_parts[k].edges.high < reach.high &&
                    d_parts[k].edges.width() < whole.edges.width() &&
                    d_parts[k].power < whole.power)
                    peaks.push_back(&d_parts[k]);
            const std::size_t stations =
                std::ranges::count_if(peaks, [&](const observation* each) {
                    return each->is(sighting::constant_envelope) &&
                           !each->is(sighting::line) &&
                           each->edges.width() < whole.edges.width() / occupied;
                });
            if (is_textured && many * stations > peaks.size() && peaks.size() > 1) {
                whole.power = 0;
            } else if (is_textured ||
                       ((peaks.size() - stations >= many || peaks.size() >= 2 * many) &&
                        (!whole.is(sighting::flat) ||
                         places_of(peaks, whole.edges) >= many))) {
                whole.has_parts = true;
                whole.span = whole.edges.widened(bridged_share * whole.edges.width());
                for (observation* each : peaks)
                    each->power = 0;
            }
        }
    }

    void join_partners()
    {
        for (std::size_t i = 0; i < d_seen.size(); ++i)
            for (std::size_t k = 0; !std::isnan(d_seen[i].partner) && k < d_seen.size();
                 ++k)
                if (std::abs(d_seen[k].centre() - d_seen[i].partner) < d_window.bin / 4 &&
                    d_parts[i].power > 0 && d_parts[k].time.overlap(d_parts[i].time) > 0)
                    join(i, k);
    }

    /// The lobes of FSK that is faster than a frame do not alternate. They have skirts,
    /// and are alike in all but frequency. Two boxes of one density that overlap are one
    /// signal too.
    void join_twins(std::span<const sighting> carriers)
    {

        for (std::size_t i = 0; i < d_parts.size(); ++i) {
            const observation& one = d_parts[i];
            if (one.power == 0 || one.is(sighting::lasting))
                continue;
            const double reach = one.edges.high + 2 * one.edges.width();
            for (std::size_t k = i + 1; k < d_parts.size() && d_seen[k].low < reach;
                 ++k) {
                const observation& other = d_parts[k];
                if (other.power == 0)
                    continue;
                const double shared = double(one.time.overlap(other.time)) /
                                      double(one.time.joined(other.time).length());
                const double narrower = std::min(one.edges.width(), other.edges.width());
                const bool are_sidebands =
                    -one.edges.overlap(other.edges) < narrower &&
                    std::ranges::any_of(
                        carriers,
                        [&](const sighting& each) {
                            return one.edges.high < each.centre() &&
                                   each.centre() < other.edges.low;
                        });
                const bool are_twins =
                    !one.is(sighting::flat) && !other.is(sighting::flat) &&
                    (are_sidebands || (one.skirt > 0 && other.skirt > 0)) &&
                    shared > 1 - coincidence &&
                    are_alike(one.power, other.power, occupied) &&
                    are_alike(one.edges.width(), other.edges.width(), occupied);
                if (are_twins || one.drifts_into(other) || other.drifts_into(one) ||
                    (shared > 1 - 3 * coincidence &&
                     one.edges.overlap(other.edges) > same_band * narrower &&
                     are_alike(one.density(), other.density(), 2)))
                    join(i, k);
            }
        }
    }

    /// Two lobes of one spectrum are round and meet in a cusp, where two stations have
    /// steep sides, a gap, or each a constant envelope.
    void join_lobes()
    {
        const auto at = [](const sighting& seen, const std::int8_t (&insets)[2]) {
            return band{ .low = seen.low + insets[0] * edge_unit * seen.width(),
                         .high = seen.high - insets[1] * edge_unit * seen.width() };
        };
        const auto is_lobe = [](const sighting& seen) {
            return (seen.traits & (sighting::lasting | sighting::line | sighting::flat |
                                   sighting::constant_envelope)) == sighting::lasting;
        };
        for (std::size_t i = 0, before = SIZE_MAX; i < d_seen.size(); ++i) {
            if (!is_lobe(d_seen[i]) || d_parts[i].power == 0)
                continue;
            if (before != SIZE_MAX && coincide(d_parts[before], d_parts[i])) {
                const sighting& one = d_seen[before];
                const sighting& other = d_seen[i];
                const band left = at(one, one.shoulder);
                const band right = at(other, other.shoulder);
                const double gap = -left.overlap(right);
                const double deep_gap = -at(one, one.foot).overlap(at(other, other.foot));
                const double width = std::min(left.width(), right.width());
                if (deep_gap < 0.55 * gap && gap > 0.3 * width && gap < 1.5 * width)
                    join(before, i);
            }
            before = i;
        }
    }

    /// Three lines or more are one transmission if they are keyed together, or if they
    /// are evenly spaced and their powers mirror each other.
    void join_lines(double speech_reach)
    {
        std::vector<std::size_t> lines;
        for (std::size_t i = 0; i < d_parts.size(); ++i)
            if (d_parts[i].is(sighting::line) && d_parts[i].power > 0)
                lines.push_back(i);
        std::vector<std::size_t> together;
        for (const std::size_t first : lines) {
            if (!d_window.is_keyed(d_parts[first]) || d_leader[first] != first)
                continue;
            together.clear();
            for (const std::size_t other : lines)
                if (d_window.is_keyed(d_parts[other]) &&
                    coincide(d_parts[first], d_parts[other]))
                    together.push_back(other);
            // A receiver's spurs, all over the band, stop together when a signal hides
            // them.
            const auto are_spurs = [&] {
                return d_parts[first].time.start == d_window.whole.start &&
                       d_parts[together.back()].edges.low -
                               d_parts[together.front()].edges.high >
                           passband_share;
            };
            if (together.size() >= 3 && !are_spurs())
                for (const std::size_t other : together)
                    join(other, together.back());
        }
        for (std::size_t middle = 1; middle + 1 < lines.size(); ++middle)
            join_side_bands(lines, middle);
        join_combs(lines, speech_reach);
    }

    /// No raster of stations is finer than \p widest, so a comb of five lines or more is
    /// one signal that repeats itself.
    void join_combs(const std::vector<std::size_t>& lines, double widest)
    {
        const auto gap_before = [&](std::size_t i) {
            return d_parts[lines[i]].edges.centre() -
                   d_parts[lines[i - 1]].edges.centre();
        };
        for (std::size_t first = 0; first + 4 < lines.size(); ++first) {
            const double spacing = std::min(gap_before(first + 1), gap_before(first + 2));
            std::size_t end = first + 1;
            while (spacing < widest && end < lines.size() &&
                   gap_before(end) < 4.5 * spacing &&
                   std::abs(std::remainder(gap_before(end), spacing)) <
                       std::min(d_window.bin / 2, coincidence * spacing) &&
                   d_parts[lines[end]].time.overlap(d_parts[lines[first]].time) > 0)
                ++end;
            for (std::size_t i = first + 1; end - first >= 5 && i < end; ++i)
                join(lines[i], lines[first]);
        }
    }

    void join_side_bands(const std::vector<std::size_t>& lines, std::size_t middle)
    {
        const auto line = [&](std::ptrdiff_t k) {
            const std::size_t index = middle + k;
            return index < lines.size() ? &d_parts[lines[index]] : nullptr;
        };
        const observation& carrier = *line(0);
        const auto offset = [&](const observation& each) {
            return each.edges.centre() - carrier.edges.centre();
        };
        const auto is_on_comb = [&](const observation* each, std::ptrdiff_t k) {
            return each != nullptr &&
                   std::abs(std::remainder(offset(*each), offset(*line(1)))) <
                       double(k) * d_window.bin;
        };
        std::ptrdiff_t pairs = 0;
        bool varies = false;
        for (std::ptrdiff_t k = 1; is_on_comb(line(k), k) && line(-k) != nullptr;
             pairs = k++) {
            const observation& below = *line(-k);
            const observation& above = *line(k);
            // Modulation makes them equal, but for the noise.
            const double tolerance =
                1 + coincidence + std::sqrt(above.noise / above.density());
            if (std::abs(offset(below) + offset(above)) > d_window.bin ||
                !are_alike(below.power, above.power, tolerance) ||
                !coincide(below, above))
                break;
            varies = varies || !are_alike(above.power, carrier.power, model_margin / 2);
        }
        // A row of equal carriers is a raster, and so is one that goes on unevenly. One
        // pair that is as strong as the carrier is chance.
        const auto goes_on = [&](std::ptrdiff_t way) {
            const observation* next = line(way * (pairs + 1));
            return is_on_comb(next, pairs + 1) &&
                   std::abs(offset(*next)) < (double(pairs) + 1.5) * offset(*line(1)) &&
                   next->power > line(pairs)->power / model_margin;
        };
        if (!varies || (pairs == 1 && line(1)->power > carrier.power / 3) ||
            goes_on(-1) || goes_on(1))
            return;
        for (std::size_t k = middle - pairs; k <= middle + pairs; ++k)
            join(lines[k], lines[middle]);
    }

    /// A signal that overdrives the receiver fills the band for as long as it is on. All
    /// that is keyed with that noise is the signal.
    void join_overdriven()
    {
        for (std::size_t i = 0; i < d_parts.size(); ++i) {
            const observation& noise = d_parts[i];
            if (noise.edges.width() < 1 - passband_share || !d_window.is_keyed(noise))
                continue;
            for (std::size_t k = 0; k < d_parts.size(); ++k)
                if (k != i && d_parts[k].power > 0 &&
                    d_parts[k].density() > noise.density() && coincide(noise, d_parts[k]))
                    join(i, k);
        }
    }

    /// A piece that is as thin as a sweep may be followed by a jump, as in LoRa.
    double jump_between(const observation& one, const observation& other) const
    {
        const auto area = [](const observation& each) {
            return each.edges.width() * double(each.time.length());
        };
        if (std::min(area(one), area(other)) < seed_cells)
            return (std::max(area(one), area(other)) < 2 * seed_cells
                        ? std::max(one.edges.width(), other.edges.width())
                        : std::min(one.edges.width(), other.edges.width())) /
                   valley;
        // The sweep goes on in the time between the two.
        const bool is_sweep = std::max(area(one), area(other)) < 3 * seed_cells;
        const double pause =
            double(is_sweep ? std::max<std::int64_t>(-one.time.overlap(other.time), 0)
                            : 0) /
            double(one.time.length());
        return d_window.bin +
               (bridged_share + pause) * std::min(one.edges.width(), other.edges.width());
    }

    /// Where one piece ends, another of the same power begins close by: a drift or a
    /// chirp.
    void join_sweeps()
    {
        std::vector<std::size_t> pieces;
        for (std::size_t i = 0; i < d_parts.size(); ++i)
            if (d_parts[i].power > 0 && d_window.is_keyed(d_parts[i]))
                pieces.push_back(i);
        const auto start_of = [&](std::size_t i) { return d_parts[i].time.start; };
        std::ranges::stable_sort(pieces, {}, start_of);
        for (const std::size_t i : pieces) {
            const observation& one = d_parts[i];
            const auto blur =
                std::int64_t(std::min(bridged_cells / one.edges.width(),
                                      3 * coincidence * double(one.time.length())));
            for (auto k =
                     std::ranges::lower_bound(pieces, one.time.end - blur, {}, start_of);
                 k != pieces.end() && start_of(*k) <= one.time.end + blur; ++k) {
                const observation& other = d_parts[*k];
                // In the same band it is the next burst, or the walk would have gone on.
                if (*k != i && are_alike(one.power, other.power, occupied) &&
                    !(one.is(sighting::line) && other.is(sighting::line) &&
                      !are_alike(one.energy(), other.energy(), 1 / burst_edge)) &&
                    one.edges.likeness(other.edges) < 0.8 &&
                    -one.edges.overlap(other.edges) < jump_between(one, other))
                    join(i, *k);
            }
        }
    }

    /// The edges of a group are those of its parts that hold more than the tails do.
    void merge_groups()
    {
        if (!d_changed)
            return;
        std::vector<std::vector<std::size_t>> groups(d_parts.size());
        for (std::size_t i = 0; i < d_parts.size(); ++i)
            groups[leader_of(i)].push_back(i);
        for (const auto& members : groups) {
            if (members.size() < 2)
                continue;
            const std::size_t strongest =
                std::ranges::max(members, {}, [&](std::size_t i) {
                    return d_parts[i].energy() *
                           (d_parts[i].edges.width() < 1 - passband_share ? 1
                                                                          : burst_edge);
                });
            observation whole = d_parts[strongest];
            double energy = 0;
            double densest = 0;
            for (const std::size_t i : members) {
                energy += d_parts[i].energy();
                densest = std::max(densest, d_parts[i].density());
            }
            for (const std::size_t i : members) {
                const observation& part = d_parts[i];
                whole.span = whole.span.joined(part.span);
                if (d_parts[i].energy() > 2 * tail_share * energy &&
                    part.density() > burst_edge * burst_edge * densest &&
                    // The width of a line is that of its bins.
                    !(part.is(sighting::line) && !whole.is(sighting::line) &&
                      part.edges.overlap(whole.edges) > whole.edges.width() / 2) &&
                    (part.edges.width() < 1 - passband_share || i == strongest))
                    whole.edges = whole.edges.joined(part.edges);
                if (part.power > coincidence * whole.power)
                    whole.time = whole.time.joined(part.time);
                d_parts[i].power = 0;
            }
            whole.power = energy / double(whole.time.length());
            whole.traits &=
                ~unsigned(sighting::line | sighting::flat | sighting::constant_envelope);
            whole.skirt = unshaped_skirt;
            whole.has_parts = true;
            d_parts[strongest] = whole;
        }
    }

    /// A line in the very middle of a signal is its carrier. So is any part of a keyed
    /// signal that is keyed with it.
    void join_carriers()
    {
        for (std::size_t i = 0; i < d_parts.size(); ++i) {
            observation& whole = d_parts[i];
            const double end = whole.edges.high;
            for (std::size_t k = i + 1;
                 whole.power > 0 && k < d_parts.size() && d_seen[k].low < end; ++k) {
                observation& part = d_parts[k];
                if (part.power == 0 || part.edges.centre() > end ||
                    !coincide(whole, part))
                    continue;
                const bool is_centred =
                    std::abs(part.edges.centre() - whole.edges.centre()) <
                    coincidence * whole.edges.width() + d_window.bin;
                const bool is_carrier = is_centred && part.is(sighting::line);
                // Side lobes that the spectrum does not resolve are a round pedestal.
                if (is_centred && !whole.is(sighting::flat) && !is_carrier &&
                    whole.power < part.power / model_margin) {
                    whole.power = 0;
                    part.skirt = std::max<double>(part.skirt, unshaped_skirt);
                    break;
                }
                if (!is_carrier && !d_window.is_keyed(whole) &&
                    part.density() > whole.density())
                    continue;
                // What lies all around a far stronger signal is its splatter.
                if (whole.edges.width() > 1 - passband_share &&
                            part.edges.width() < passband_share
                        ? whole.power < part.power
                        : whole.power < (is_carrier ? 2 * tail_share : 1 / model_margin) *
                                            part.power) {
                    whole.power = 0;
                    part.traits |= sighting::surrounded;
                    break;
                }
                whole.power += std::exchange(part.power, 0);
                whole.skirt = std::max(whole.skirt, part.skirt);
                whole.traits &= ~unsigned(sighting::flat);
                whole.has_parts = true;
            }
        }
    }

    window_parts d_window;
    std::vector<observation>& d_parts = d_window.parts;
    std::vector<sighting> d_seen; // in the order of the parts
    std::vector<std::size_t> d_leader;
    bool d_changed = false;
};

} // namespace

std::vector<observation> join_parts(const window_report& report, double bin,
                                    const other_detector& other)
{
    return report.sightings.empty() ? std::vector<observation>{}
                                    : grouping(report, bin).result(other);
}

} // namespace gr::cuband::search
