// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/side_lobes.h"

#include "stages/search/constants.h"

#include <span>

namespace gr::cuband::search
{
namespace
{

/// Two parts at the same distance on both sides of a source.
struct lobe_pair {
    observation* below;
    observation* above;

    double distance() const
    {
        return (above->edges.centre() - below->edges.centre()) / 2;
    }
    double power() const { return (below->power + above->power) / 2; }
    double width() const { return (below->edges.width() + above->edges.width()) / 2; }
};

double low_edge(const observation& part) { return part.edges.low; }

/// A weak lobe's ends are uncertain, but it is on for most of its source's time.
bool is_weaker_with(const observation& source, const observation& other)
{
    const std::int64_t shared = source.time.overlap(other.time);
    return other.power > 0 && other.power < source.power &&
           4 * shared > 3 * other.time.length() && 2 * shared > source.time.length();
}

/// The part below \p source that mirrors \p above, if any.
observation* mirror_of(std::span<observation> parts, const observation& source,
                       const observation& above, double bin)
{
    const double distance = above.edges.centre() - source.edges.centre();
    const double place = source.edges.centre() - distance;
    const double slack = std::min(above.edges.width(), distance) / 2 + bin;
    auto each = std::ranges::lower_bound(parts, place - slack - above.edges.width(), {},
                                         low_edge);
    for (; each != parts.end() && each->edges.low < place + slack; ++each)
        if (std::abs(each->edges.centre() - place) < slack &&
            is_weaker_with(source, *each) && are_alike(each->power, above.power, 2) &&
            are_alike(each->edges.width(), above.edges.width(), 2))
            return &*each;
    return nullptr;
}

/// The pairs that follow each other outward from a source, with powers that fall at least
/// as their distance grows. A side lobe is half as wide as a main lobe, where the
/// stations of a raster are all as wide.
std::vector<lobe_pair> find_pairs(const observation& source, std::span<observation> parts,
                                  double bin)
{
    const bool is_line = source.is(sighting::line);
    double reached = source.edges.high;
    double stride = source.edges.width();
    std::vector<lobe_pair> pairs;
    const auto first =
        std::ranges::upper_bound(parts, source.edges.centre(), {}, low_edge);
    for (observation& above : std::span(first, parts.end())) {
        const double gap = above.edges.low - reached;
        if (gap > 2 * stride && !(is_line && pairs.empty() && gap < above.edges.width()))
            break;
        if (above.edges.centre() < reached || above.power == 0 ||
            source.time.overlap(above.time) < source.time.length() / 2)
            continue;
        if (above.power > source.power)
            break;
        if (!is_weaker_with(source, above) ||
            (!is_line &&
             above.edges.width() > (1 - 2 * coincidence) * source.edges.width()))
            continue;
        const lobe_pair next{ .below = mirror_of(parts, source, above, bin),
                              .above = &above };
        if (next.below == nullptr ||
            (!is_line && next.width() > 0.7 * source.edges.width()) ||
            (!pairs.empty() && next.power() * next.distance() >
                                   pairs.back().power() * pairs.back().distance()))
            continue;
        stride = std::max(next.width(), next.distance() / double(pairs.size() + 2));
        reached = above.edges.high;
        pairs.push_back(next);
    }
    return pairs;
}

/// The lobes next to a carrier hold its data. The others give the level of its skirt.
void take_in(observation& source, std::span<const lobe_pair> pairs)
{
    const double strongest = source.power;
    for (const lobe_pair& each : pairs) {
        if (each.power() >
            strongest * (source.is(sighting::line) ? 2 * tail_share : valley)) {
            source.edges =
                source.edges.joined(each.below->edges).joined(each.above->edges);
            source.span = source.span.joined(source.edges);
            source.power += 2 * each.power();
            source.traits &= ~unsigned(sighting::line | sighting::flat);
            source.has_parts = true;
        } else {

            source.skirt = std::clamp(each.power() / each.width() / source.density() /
                                          source.edges.skirt_at(each.above->edges),
                                      source.skirt, std::max(source.skirt, 1.));
        }
        each.below->power = each.above->power = 0;
    }
    source.skirt = std::max<double>(source.skirt, unshaped_skirt);
    source.has_side_lobes = true;
}

} // namespace

bool join_side_lobes(observation& source, window_parts& window)
{
    const std::vector<lobe_pair> pairs = find_pairs(source, window.parts, window.bin);
    // Stations make one pair by chance, but are not keyed with their neighbour.

    // Nor do they touch a carrier from both sides.
    const bool is_carrier = source.is(sighting::line) && !pairs.empty() &&
                            !pairs[0].above->is(sighting::line) &&
                            pairs[0].distance() < pairs[0].width();
    if (pairs.size() <
        (window.is_keyed(source) || source.skirt > 0 || is_carrier ? 1U : 2U))
        return false;
    take_in(source, pairs);
    drop_skirt(source, window);
    return true;
}

void drop_skirt(const observation& source, window_parts& window)
{
    for (observation& other : window.parts)
        if (source.skirt > 0 && other.power < source.power / model_margin &&
            2 * source.time.overlap(other.time) > other.time.length() &&
            source.could_splatter(other, window.bin))
            other.power = 0;
}

} // namespace gr::cuband::search
