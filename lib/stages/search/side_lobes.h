// SPDX-License-Identifier: GPL-3.0-or-later
// Unshaped keying makes a row of side lobes, each of which looks like a signal.
#pragma once

#include "stages/search/observation.h"

namespace gr::cuband::search
{

/// A quick test, by the part whose low edge is the next above that of \p source.
inline bool may_have_side_lobes(const observation& source, const observation& next)
{
    return source.power > 0 && !source.is(sighting::faint) &&
           next.edges.low - source.edges.high <
               2 * std::max(source.edges.width(), next.edges.width());
}

/// If \p source has side lobes in the window, gives it their skirt, drops them and
/// returns true.
bool join_side_lobes(observation& source, window_parts& window);

/// Drops the parts that lie under the skirt of \p source.
void drop_skirt(const observation& source, window_parts& window);

} // namespace gr::cuband::search
