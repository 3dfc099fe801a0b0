// SPDX-License-Identifier: GPL-3.0-or-later
// One signal over time, and the ways in which an observation may belong to it.
#pragma once

#include "stages/search/extractor.h"
#include "stages/search/observation.h"

namespace gr::cuband::search
{

/// One signal. Each window adds what it saw in the part that it answers for.
class track
{
public:
    track(const observation& first, const interval& middle);

    void add(const observation& seen, const interval& middle);
    /// Takes in a track that has turned out to be a part of this one.
    void absorb(track& part);

    /// The same for a line in its middle, which adds nothing to its band.
    void absorb_carrier(track& line);
    /// The same for a sideband of this carrier.
    void absorb_sideband(track& part);
    bool has_sidebands() const { return d_sideband_energy > 0; }

    band edges() const;
    /// That of the carrier, if it has absorbed sidebands.
    double centre() const { return d_centres / d_energy; }
    double power() const { return (d_energy + d_sideband_energy) / d_duration; }
    double snr() const
    {
        return (d_energy + d_sideband_energy) / d_noise / edges().width();
    }
    bool is_keyed() const
    {
        return was_burst || latest.skirt > 0 || latest.has_parts || has_sidebands();
    }
    /// The energy that lies in a box, if it is spread evenly.
    double energy_in(const interval& when, const band& where) const;

    interval time;
    observation latest;
    std::int64_t seen_at = 0; ///< the end of the middle of the last window that showed it
    bool is_lasting = false;  ///< a mean spectrum has shown it
    bool was_burst = false;
    bool is_absorbed = false;
    bool has_carrier = false;

    // What has been handed out so far.
    std::optional<std::uint64_t> id;
    std::optional<std::int64_t> reported_at;
    std::optional<down_converter> converter;
    std::int64_t next_cut = 0;
    std::uint64_t pieces = 0;

private:
    double d_duration = 0;
    double d_noise = 0;
    double d_energy = 0;
    // These three are weighted by the energy.
    double d_widths = 0;
    double d_centres = 0;
    double d_squared_centres = 0;
    double d_sideband_energy = 0;
    band d_sidebands;
};

/// The share of a box's energy that lies in another box. A keyed signal may have side
/// lobes that are too weak to show while it is on.
double share_in(const interval& time, const band& edges, const interval& when,
                const band& where, bool is_keyed);

/// A signal's band with the skirts into which its modulation may swing.
inline band reach_of(const track& signal)
{
    return signal.latest.span.widened(signal.latest.edges.width());
}

/// Whether \p seen, which lies within the time of \p signal, is made by it.
bool is_part_of(const track& signal, const observation& seen, double bin);

/// Whether \p seen is weak enough for a side lobe of a signal that is known to have some.
bool could_be_lobe(const observation& source, const observation& seen);

/// A start or an end makes a click, which may fall just outside the signal's box.
bool is_click_of(const track& signal, const observation& seen);

/// When its modulation pauses, a signal goes on as a line of the same power.
bool is_carrier_after(const track& signal, const observation& seen);

/// Two windows may see more or less of one signal's band.
bool is_other_view(const observation& known, const observation& seen);

/// A signal ends where its level falls far, unless the user says what to join.
bool is_level_with(const observation& one, const observation& other, const plan& sizes);

/// Some sweeps of a chirp hold its power in a part of its band, right next to the rest.
bool is_next_sweep(const track& signal, const observation& seen);

} // namespace gr::cuband::search
