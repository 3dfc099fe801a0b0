// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/products.h"

#include "stages/search/constants.h"

#include <ranges>

namespace gr::cuband::search
{
namespace
{

/// The faults of a transmitter or a receiver make products that are keyed with a
/// signal and far weaker: spurs, its mirror image, and the noise of an overdriven
/// stage.
bool is_product(const window_parts& window, const observation& source,
                const observation& other)
{
    if (!window.is_keyed(source) || other.energy() > source.energy() / model_margin)
        return false;
    const bool is_overdriven =
        source.skirt > unshaped_skirt / model_margin || source.is(sighting::surrounded);
    const bool is_whole =
        other.is(sighting::flat) && other.edges.width() < 1 - passband_share &&
        other.edges.width() * double(other.time.length()) > seed_cells / coincidence;
    if (!is_whole && other.edges.width() > 2 * source.edges.width() &&
        other.energy() < coincidence * source.energy() &&
        (other.edges.overlap(source.edges) > 0 ||
         (is_overdriven && other.density() < burst_edge * source.density())))
        return true;
    const band image{ .low = -source.edges.high, .high = -source.edges.low };
    if (source.has_parts && source.is(sighting::surrounded) && !is_whole &&
        3 * other.time.length() > source.time.length() &&
        other.power < burst_edge * source.power)
        return true;
    return coincide(source, other) &&
           (other.is(sighting::line) || (source.has_parts && !is_whole) ||
            (other.power < burst_edge * source.power &&
             (image.likeness(other.edges) > 2 * same_band ||
              (is_overdriven && !other.is(sighting::flat)))));
}

} // namespace

void drop_artefacts(window_parts& window)
{
    const double strongest =
        std::ranges::max(window.parts, {}, &observation::power).power;
    for (observation& each : window.parts)
        if (each.power < dynamic_range / coincidence * strongest ||
            (each.is(sighting::line) &&
             (each.is(sighting::lasting) ||
              4 * each.time.length() > window.whole.length()) &&
             std::abs(each.edges.centre()) < window.bin &&
             coincidence * each.density() < each.noise))
            each.power = 0;
    // The taper's skirts may show a line again at a coarser level.
    for (std::size_t i = 1; i < window.parts.size(); ++i) {
        observation& one = window.parts[i - 1];
        observation& other = window.parts[i];
        if (one.is(sighting::line) && other.is(sighting::line) &&
            one.is(sighting::lasting) &&
            other.edges.centre() - one.edges.centre() < line_bins * window.bin &&
            coincide(one, other)) {
            if (other.power < one.power)
                std::swap(one, other);
            one.power = 0;
        }
    }
}

void drop_spurs(window_parts& window)
{
    for (observation& line : window.parts) {
        if (!line.is(sighting::line) || line.power == 0 || !window.is_keyed(line))
            continue;
        bool has_signal = false;
        bool has_sidebands = false;
        for (const observation& each : window.parts) {
            if (each.power == 0 || each.is(sighting::line) || !coincide(line, each) ||
                each.edges.width() < line.edges.width() / burst_edge)
                continue;
            has_signal = has_signal || each.density() > each.noise;
            has_sidebands =
                has_sidebands ||
                (each.edges.widened(each.edges.width() / 2).overlap(line.edges) > 0 &&
                 each.power > 2 * tail_share * line.power);
        }
        if (has_signal && !has_sidebands)
            line.power = 0;
    }
}

void drop_swings(window_parts& window)
{
    const auto drop_after_stations = [&](auto&& parts) {
        const observation* station = nullptr;
        for (observation& each : parts) {
            if (each.is(sighting::constant_envelope) && !each.is(sighting::line))
                station = &each;
            else if (station != nullptr && window.is_keyed(each) &&
                     station->edges.overlap(each.edges) > 0 &&
                     each.density() < valley * station->density())
                each.power = 0;
        }
    };
    drop_after_stations(window.parts);
    drop_after_stations(window.parts | std::views::reverse);
}

void drop_splatter(window_parts& window, double share)
{
    std::vector<observation*> all;
    std::vector<observation*> but_stations;
    for (observation& source : window.parts) {
        if (source.power == 0 ||
            !(source.skirt > 0 || source.is(sighting::line) || window.is_keyed(source)))
            continue;
        for (std::size_t i = all.size(); i < window.parts.size(); ++i) {
            observation& each = *all.emplace_back(&window.parts[i]);
            if (!each.is(sighting::constant_envelope) || each.is(sighting::line))
                but_stations.push_back(&each);
        }
        // A station has no products, and its skirt makes no other stations.
        const bool is_station =
            !window.is_keyed(source) && !source.has_parts && !source.has_side_lobes;
        for (observation* each : is_station ? but_stations : all) {
            observation& other = *each;
            if (other.power >= share * source.power || other.power == 0)
                continue;
            const auto length = double(other.time.length());
            const double outside = length - double(source.time.overlap(other.time));
            if (outside <= length / 2 &&
                outside <= std::max(slack(source, other), length / 4) &&
                (source.could_splatter(other, window.bin) ||
                 is_product(window, source, other)))
                other.power = 0;
        }
    }
}

void drop_bridges(window_parts& window)
{
    std::vector<const observation*> groups;
    for (const observation& each : window.parts)
        if (each.has_parts && each.power > 0)
            groups.push_back(&each);
    for (observation& each : window.parts) {
        const auto shares = [&](std::int64_t interval::* edge) {
            return std::ranges::any_of(groups, [&](const observation* group) {
                return group->power > each.power && group->span.overlap(each.edges) > 0 &&
                       double(std::abs(group->time.*edge - each.time.*edge)) <
                           burst_edge * double(each.time.length());
            });
        };
        if (!each.has_parts && window.is_keyed(each) &&
            (each.is(sighting::line)
                 ? shares(&interval::start) || shares(&interval::end)
                 : shares(&interval::start) && shares(&interval::end)))
            each.power = 0;
    }
}

void drop_long_products(window_parts& window)
{
    for (observation& line : window.parts) {
        if (line.power == 0 || !window.is_keyed(line) || line.is(sighting::lasting) ||
            line.edges.width() > ripple_share)
            continue;
        const auto makes_it = [&](const observation& source) {
            const auto meets = [&](std::int64_t interval::* edge) {
                return double(std::abs(source.time.*edge - line.time.*edge)) *
                           window.bin <
                       1;
            };
            return line.power < burst_edge * source.power &&
                   line.edges.width() < coincidence * source.edges.width() &&
                   line.time.length() > source.time.length() &&
                   (meets(&interval::start) || meets(&interval::end)) &&
                   line.energy() < model_margin * source.skirt *
                                       source.edges.skirt_at(line.edges) *
                                       source.energy();
        };
        if (std::ranges::any_of(window.parts, makes_it))
            line.power = 0;
    }
}

} // namespace gr::cuband::search
