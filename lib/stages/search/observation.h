// SPDX-License-Identifier: GPL-3.0-or-later
// What the host knows of a signal from one window.
#pragma once

#include "stages/search/detector.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gr::cuband::search
{

/// Frequencies in cycles per sample.
struct band {
    double low = 0;
    double high = 0;

    double width() const { return high - low; }
    double centre() const { return (low + high) / 2; }
    /// Negative for a gap.
    double overlap(const band& other) const
    {
        return std::min(high, other.high) - std::max(low, other.low);
    }
    band joined(const band& other) const
    {
        return { .low = std::min(low, other.low), .high = std::max(high, other.high) };
    }
    /// Intersection over union.
    double likeness(const band& other) const
    {
        return overlap(other) / joined(other).width();
    }
    /// The share of a skirt's level at the edges that is left at \p other. Skirts fall
    /// with the square of the distance, and come back in at the other end of the band.
    double skirt_at(const band& other) const
    {
        const double distance =
            std::sin(std::numbers::pi * (other.centre() - centre())) / std::numbers::pi;
        return std::min(width() * width() / (4 * distance * distance), 1.);
    }
    band widened(double by) const { return { .low = low - by, .high = high + by }; }
};

inline bool are_alike(double one, double other, double factor)
{
    return one < factor * other && other < factor * one;
}

/// A whole transmission as one window sees it.
struct observation {
    interval time;
    band edges;
    band span;    ///< with the weak parts that lie beyond the edges
    double power; ///< per sample
    double noise;
    double skirt; ///< as sighting::skirt
    unsigned traits;
    bool has_parts = false;      ///< lines or lobes, with gaps between them
    bool has_side_lobes = false; ///< which were seen, so the skirt is certain

    bool is(sighting::trait trait) const { return (traits & trait) != 0; }
    double energy() const { return power * double(time.length()); }
    double density() const { return power / edges.width(); }
    /// Whether \p other is weak enough to be splatter of this one. \p bin is the width of
    /// a bin of the spectrum that showed it.
    bool could_splatter(const observation& other, double bin) const;
    /// Whether \p next takes the same power on into a band that touches this one.
    bool drifts_into(const observation& next) const;
};

/// The samples by which the ends of two parts of one transmission may differ.
double slack(const observation& one, const observation& other);
/// Whether two parts start and stop together.
bool coincide(const observation& one, const observation& other);

/// The observations of one window. A power of 0 marks one as gone.
struct window_parts {
    interval whole;
    double bin; ///< the width of a bin of the window's finest spectrum
    std::vector<observation> parts; ///< in the order of their low edges

    /// A signal that fills the window was not seen to start or to stop.
    bool is_keyed(const observation& part) const
    {
        return part.time.length() < whole.length();
    }
};

} // namespace gr::cuband::search
