// SPDX-License-Identifier: GPL-3.0-or-later
// Joins the parts of one transmission among the sightings of a window.
#pragma once

#include "stages/search/observation.h"

#include <span>

namespace gr::cuband::search
{

/// Each detector may see only a part of a long burst.
struct other_detector {
    std::span<const observation> bursts; ///< whose side lobes the mean spectrum may show
    std::span<const sighting> carriers; ///< lines in order, whose sidebands may be bursts
    double speech_reach = 0;            ///< in cycles per sample
};

/// \p bin is the width of a bin of the window's finest spectrum. The result is in the
/// order of the low edges.
std::vector<observation> join_parts(const window_report& report, double bin,
                                    const other_detector& other = {});

} // namespace gr::cuband::search
