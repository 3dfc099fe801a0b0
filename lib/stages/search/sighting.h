// SPDX-License-Identifier: GPL-3.0-or-later
// What the device tells the host of a signal.
#pragma once

#include <gnuradio/cuband/kernel.h>

namespace gr::cuband::search
{

/// One signal as one window sees it.
struct sighting {
    enum trait : std::uint16_t {
        lasting = 1,           ///< found in the mean spectrum
        faint = 2,             ///< too weak to show when it was on
        line = 4,              ///< narrower than the spectrum resolves
        constant_envelope = 8, ///< so no part of it is missing
        flat = 16,             ///< with steep sides
        textured = 32,         ///< the peaks on it are its own
        surrounded = 64,       ///< the noise is raised far to both sides of it
        pulsed = 128,          ///< with the reference symbols of LTE
    };

    int start; ///< samples from the start of the window
    int end;
    float low; ///< cycles per sample, holding 99% of the power
    float high;
    float power; ///< per sample
    float noise; ///< the floor under it, as a power per sample
    /// The power density just outside it, as a share of that inside.
    float skirt;
    /// The centre of another signal that is on whenever this one is off; NaN if none.
    float partner;
    /// Of a lasting signal, in edge_units: how far inside the edges the density
    /// passes a quarter of its peak, and a thirty-second. Low side first.
    std::int8_t shoulder[2];
    std::int8_t foot[2];
    std::uint16_t traits;

    CUBAND_SHARED int duration() const { return end - start; }
    CUBAND_SHARED float width() const { return high - low; }
    CUBAND_SHARED float centre() const { return (low + high) / 2; }
    CUBAND_SHARED bool precedes(const sighting& other) const
    {
        return low != other.low       ? low < other.low
               : start != other.start ? start < other.start
                                      : high < other.high;
    }
};

/// The unit of sighting::shoulder and sighting::foot, as a share of the width.
constexpr float edge_unit = 1 / 128.F;

struct tally {
    int count;
    int left_out; ///< places above the threshold that a limit left unexamined
};

/// The sightings of several windows, in memory that the host can read.
struct sighting_table {
    tally* tallies;
    sighting* rows;
    int capacity; ///< of one window

    CUBAND_SHARED sighting* of(int window) const
    {
        return rows + std::size_t(window) * capacity;
    }
};

} // namespace gr::cuband::search
