// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/observation.h"

#include "stages/search/constants.h"

namespace gr::cuband::search
{

bool observation::drifts_into(const observation& next) const
{
    const double shared = double(time.overlap(next.time)) /
                          double(std::min(time.length(), next.time.length()));
    if (next.time.start <= time.start || next.time.end <= time.end ||
        shared < -coincidence || shared > 0.75 ||
        !are_alike(power, next.power, std::sqrt(occupied)))
        return false;
    // In the same band it is the next burst, unless a piece of a sweep is missing.
    if (edges.likeness(next.edges) > 2 * same_band)
        return (has_parts || next.has_parts) && shared > -coincidence / 2;
    // Boxes that share some time must share some of the sweep too.
    const double common =
        edges.overlap(next.edges) / std::min(edges.width(), next.edges.width());
    return are_alike(edges.width(), next.edges.width(), 1 / valley) &&
           common > (shared > coincidence ? bridged_share : -bridged_share);
}

bool observation::could_splatter(const observation& other, double bin) const
{
    if (has_parts && span.overlap(other.edges) > other.edges.width() / 2)
        return other.power < power;
    if (!has_side_lobes && other.is(sighting::constant_envelope) &&
        !other.is(sighting::line))
        return false;
    const double apart = std::max(-edges.overlap(other.edges), 0.);

    // Side lobes that are near the noise do not show in the rings that measure the skirt.
    const bool could_hide =
        (!is(sighting::flat) || other.power < burst_edge * burst_edge * power) &&
        !is(sighting::lasting) && other.density() < model_margin * other.noise;
    const double share = (could_hide ? std::max<double>(skirt, unshaped_skirt) : skirt) *
                             edges.skirt_at(other.edges) +
                         leakage(float(apart / bin));
    // A line's power is as that of a side lobe, which may be much wider.
    const double width = std::max(other.edges.width(), has_parts ? edges.width() / 8 : 0);
    return apart > 0 && other.power / width < model_margin * share * density();
}

double slack(const observation& one, const observation& other)
{
    // A narrow part takes longer to rise.
    return coincidence * double(std::max(one.time.length(), other.time.length())) +
           1 / std::min(one.edges.width(), other.edges.width());
}

bool coincide(const observation& one, const observation& other)
{
    const double within = slack(one, other);
    return double(std::abs(one.time.start - other.time.start)) <= within &&
           double(std::abs(one.time.end - other.time.end)) <= within;
}

} // namespace gr::cuband::search
