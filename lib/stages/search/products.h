// SPDX-License-Identifier: GPL-3.0-or-later
// Drops what transmitters, receivers and the spectra themselves add to a signal.
#pragma once

#include "stages/search/observation.h"

namespace gr::cuband::search
{

/// Drops what the removal of the DC offset leaves of it, and rounding errors.
void drop_artefacts(window_parts& window);

/// A bare line that is keyed with a modulated signal is that transmitter's spur,
/// however strong it is.
void drop_spurs(window_parts& window);

/// The swings of a station may seem to come and go on its side.
void drop_swings(window_parts& window);

/// Drops the splatter and the products that have less than \p share of the power of
/// their source.
void drop_splatter(window_parts& window, double share);

/// A line may run from one transmission of several parts into the next. What starts
/// with one and stops with another is theirs.
void drop_bridges(window_parts& window);

/// In long frames, a line of one burst's splatter seems to last into that of the next.
void drop_long_products(window_parts& window);

} // namespace gr::cuband::search
