// SPDX-License-Identifier: GPL-3.0-or-later
// An LTE downlink with little traffic sends its reference symbols and nothing between
// them. Its spectrum is a comb, so it is found by their timing.
#pragma once

#include "stages/search/lasting.h"

namespace gr::cuband::search
{

/// Adds the carriers of each window to \p found, and to the background of the bursts.
void find_lte_carriers(queue& on, const spectra_view& spectra, float evidence,
                       const sighting_list& found, const occupancy& occupied_by);

} // namespace gr::cuband::search
