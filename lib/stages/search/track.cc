// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/track.h"

#include "stages/search/constants.h"

namespace gr::cuband::search
{

track::track(const observation& first, const interval& middle)
    : time(first.time), latest(first)
{
    add(first, middle);
}

void track::add(const observation& seen, const interval& middle)
{
    // Beyond its middle, a window defers to its neighbours.
    const bool is_settled = time.start < middle.start && seen_at < middle.end;
    time.start = is_settled ? time.start : std::min(time.start, seen.time.start);
    time.end = seen_at >= middle.end || seen.is(sighting::faint)
                   ? std::max(time.end, seen.time.end)
                   : seen.time.end;

    const auto duration = double(std::max<std::int64_t>(seen.time.overlap(middle), 1));
    const double energy = seen.power * duration;
    d_duration += duration;
    d_noise += seen.noise * duration;
    d_energy += energy;
    d_widths += energy * seen.edges.width();
    d_centres += energy * seen.edges.centre();
    d_squared_centres += energy * seen.edges.centre() * seen.edges.centre();

    const observation before = std::exchange(latest, seen);
    if (before.has_parts &&
        before.span.overlap(seen.edges) > (1 - coincidence) * seen.edges.width()) {
        latest.span = latest.span.joined(before.span);
        latest.has_parts = true;
    }
    // Not every window shows the skirt. Neighbours may feign that of a lasting signal.
    if (before.has_side_lobes || before.has_parts || !before.is(sighting::lasting))
        latest.skirt = std::max(latest.skirt, before.skirt);
    latest.has_side_lobes = latest.has_side_lobes || before.has_side_lobes;
    seen_at = std::max(seen_at, middle.end);
    (seen.is(sighting::lasting) ? is_lasting : was_burst) = true;
}

void track::absorb(track& part)
{
    const std::int64_t shared = std::max<std::int64_t>(time.overlap(part.time), 0);
    const double apart =
        1 - double(shared) / double(std::max<std::int64_t>(part.time.length(), 1));
    time = time.joined(part.time);
    d_duration += apart * part.d_duration;
    d_noise += apart * part.d_noise;
    d_energy += part.d_energy;
    d_widths += part.d_widths;
    d_centres += part.d_centres;
    d_squared_centres += part.d_squared_centres;
    if (part.has_sidebands())
        d_sidebands =
            has_sidebands() ? d_sidebands.joined(part.d_sidebands) : part.d_sidebands;
    d_sideband_energy += part.d_sideband_energy;
    if (!id)
        id = part.id;
    part.is_absorbed = true;
}

void track::absorb_carrier(track& line)
{
    const double growth = 1 + line.d_energy / d_energy;
    for (double* each : { &d_energy, &d_widths, &d_centres, &d_squared_centres })
        *each *= growth;
    if (!id)
        id = line.id;
    has_carrier = line.is_absorbed = true;
}

void track::absorb_sideband(track& part)
{
    if (part.power() > burst_edge * tail_share * power() || !has_sidebands())
        d_sidebands = has_sidebands() ? d_sidebands.joined(part.edges()) : part.edges();
    d_sideband_energy += part.d_energy + part.d_sideband_energy;
    time = time.joined(part.time);
    part.is_absorbed = true;
}

// A drift widens the band as a flat signal of the same variance would.
band track::edges() const
{
    const double centre = this->centre();
    const double drift = std::max(d_squared_centres / d_energy - centre * centre, 0.);
    const double width = std::hypot(d_widths / d_energy, std::sqrt(12 * drift));
    const band own{ .low = centre - width / 2, .high = centre + width / 2 };
    return d_sideband_energy > 2 * tail_share * d_energy ? own.joined(d_sidebands) : own;
}

double track::energy_in(const interval& when, const band& where) const
{
    return power() * double(time.length()) *
           share_in(time, edges(), when, where, is_keyed());
}

double share_in(const interval& time, const band& edges, const interval& when,
                const band& where, bool is_keyed)
{

    const double lobes =
        is_keyed ? model_margin * unshaped_skirt * edges.skirt_at(where) * where.width()
                 : 0;
    // A carrier holds much of the energy in a single bin.
    const bool has_middle = is_keyed && std::abs(where.centre() - edges.centre()) <
                                            coincidence * edges.width();
    const double inside = edges.overlap(where) * (is_keyed ? 1 / valley : 1);
    return double(std::max<std::int64_t>(time.overlap(when), 0)) / double(time.length()) *
           (has_middle ? 1 : std::min(std::max(inside, lobes) / edges.width(), 1.));
}

bool is_part_of(const track& signal, const observation& seen, double bin)
{
    const observation& known = signal.latest;
    const double shared = known.span.overlap(seen.edges);
    const bool is_inside = shared > seen.edges.width() / 2;
    // Traffic is far denser than the mean of a carrier that has little of it.
    if (known.is(sighting::pulsed) && burst_edge * seen.density() < known.density() &&
        known.edges.widened(bridged_share * known.edges.width()).overlap(seen.edges) >
            seen.edges.width() / 2)
        return true;
    // Its symbols change with a click.
    if (known.is(sighting::pulsed) && seen.density() < valley * known.density() &&
        seen.edges.width() * double(seen.time.length()) < seed_cells / coincidence)
        return true;
    if (is_inside && (seen.density() < model_margin * known.density() ||
                      (known.has_parts && seen.power < 2 * signal.power())))
        return true;

    const double skirts = known.edges.width() /
                          (seen.power < burst_edge * burst_edge * known.power ? 1 : 2);
    if ((seen.is(sighting::lasting) && !seen.is(sighting::faint)) ||
        known.edges.widened(skirts + bin).overlap(seen.edges) <= seen.edges.width() / 2)
        return false;
    // A swing of the frequency takes at most all of the signal's power along. A flat
    // signal has none, but its sides leak.
    const bool touches = shared > -bridged_share * known.edges.width();
    const bool is_swing =
        seen.edges.width() * double(seen.time.length()) < seed_cells / model_margin;
    // A flat signal has swings only if it is a chirp, whose sweeps are thin.
    const bool is_thin = seen.edges.width() * double(seen.time.length()) < 2 * seed_cells;
    if (known.is(sighting::flat)
            ? known.is(sighting::constant_envelope) && is_thin
            : known.is(sighting::constant_envelope) || touches || is_swing)
        return seen.power < occupied * known.power;
    return (!known.is(sighting::flat) || (touches && !is_inside)) &&
           seen.power < burst_edge * known.power;
}

bool could_be_lobe(const observation& source, const observation& seen)
{
    return (source.has_side_lobes || source.has_parts) &&
           seen.power < occupied * source.power &&
           seen.density() < model_margin *
                                std::max<double>(source.skirt, unshaped_skirt) *
                                source.edges.skirt_at(seen.edges) * source.density();
}

bool is_click_of(const track& signal, const observation& seen)
{
    const auto length = double(signal.time.length());
    const auto blur = std::int64_t(1 / signal.latest.edges.width() +
                                   coincidence * coincidence * length);
    const auto is_at = [&](std::int64_t edge) {
        return seen.time.overlap({ .start = edge - blur, .end = edge + blur }) >
               seen.time.length() / 2;
    };
    return signal.latest.span.overlap(seen.edges) > 0 &&
           seen.power < model_margin * signal.latest.power &&
           double(seen.time.length()) < coincidence * length &&
           (is_at(signal.time.start) || is_at(signal.time.end));
}

bool is_carrier_after(const track& signal, const observation& seen)
{
    const observation& known = signal.latest;
    return (seen.is(sighting::line) ||
            (!known.is(sighting::flat) &&
             seen.edges.width() < valley * known.edges.width())) &&
           signal.time.overlap(seen.time) > 0 &&
           seen.time.end - signal.time.end > seen.time.length() / 4 &&
           std::abs(seen.edges.centre() - known.edges.centre()) <
               coincidence * known.edges.width() &&
           are_alike(seen.power, known.power, model_margin / occupied);
}

bool is_other_view(const observation& known, const observation& seen)
{
    const double shared = known.span.overlap(seen.edges);
    // Beside a station, the bursts see only the far side of a narrow signal.
    if (seen.is(sighting::lasting) && known.is(sighting::line) &&
        !known.is(sighting::lasting) && shared > 0 && known.power < seen.power)
        return true;
    return shared > std::min(known.edges.width(), seen.edges.width()) / 2 &&
           (are_alike(seen.power, known.power, model_margin) ||
            are_alike(seen.density(), known.density(), model_margin) ||
            (known.has_parts && shared > seen.edges.width() / 2));
}

bool is_level_with(const observation& one, const observation& other, const plan& sizes)
{
    return sizes.join_gap >= 0 || are_alike(one.power, other.power, 1 / burst_edge);
}

bool is_next_sweep(const track& signal, const observation& seen)
{
    const bool is_piece = seen.edges.width() < signal.latest.edges.width();
    const observation& piece = is_piece ? seen : signal.latest;
    const observation& whole = is_piece ? signal.latest : seen;
    const std::int64_t length = is_piece ? signal.time.length() : seen.time.length();
    const double share = piece.edges.width() / whole.edges.width();
    const double pause = double(-signal.time.overlap(seen.time)) * whole.edges.width();
    // A hop across a wide packet is far denser, and the packet far shorter than a chirp.
    return whole.edges.overlap(piece.edges) > piece.edges.width() / 2 &&
           share < 1 - 3 * coincidence &&
           are_alike(piece.power, whole.power, model_margin / occupied) &&
           pause < 2 * bridged_cells &&
           double(piece.time.length()) <
               double(length) * (share > valley ? 1 : coincidence);
}

} // namespace gr::cuband::search
