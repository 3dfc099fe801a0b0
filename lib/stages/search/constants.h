// SPDX-License-Identifier: GPL-3.0-or-later
// Every tuned number of the search. docs/search.md describes the method.
// A cell is one bin of one frame, and so one unit of time-bandwidth area.
#pragma once

namespace gr::cuband::search
{

// Sizes.

/// Hz. The default resolution, which separates the channels of any usual raster.
constexpr double default_resolution = 1000;
/// Seconds. Fading and drift leave little to gain from a longer sum.
constexpr double default_integration = 1;
/// Seconds. The stream advances by no more between two looks, so that a signal is
/// reported within 100 ms.
constexpr double longest_wait = 0.07;

// The noise floor.

/// Power ratio. A level this far above its surroundings is a signal's, not a ripple.
constexpr float occupied = 1.6F;
/// Share of the band. A wider rise is a passband, unless it has noise on both sides.
constexpr float passband_share = 0.35F;
/// Share of the band. The narrowest stretch that can show that it is flat noise.
constexpr float flat_share = 0.03F;
/// Share of the band. A change of gain lifts all of the band but this much.
constexpr float unmoved_share = 0.12F;
/// Power ratio. Further below a passband lies a stop band, with a filter's ripples.
constexpr float stop_band = 1e-4F;
/// Power ratio. Further below the strongest band lie rounding errors.
constexpr float dynamic_range = 1e-11F;
/// Share of the band. The floor follows ripples that are wider; narrower rises are
/// signals.
constexpr float ripple_share = 0.05F;

// Where a signal ends.

/// Cells. A smaller gap is a run of equal symbols or a null of the spectrum.
constexpr float bridged_cells = 40;
/// Share of a burst's width. A narrower gap is the notch of an echo.
constexpr float bridged_share = 0.1F;
/// Power ratio. A burst ends where it falls below this share of its level.
constexpr float burst_edge = 0.03F;
/// Power ratio. A lasting signal ends where it falls to this share of its level.
constexpr float valley = 0.125F;
/// Power ratio. The side lobes of a rectangular pulse, taken back to the edges of its
/// main lobe. No transmitter has wider skirts.
constexpr float unshaped_skirt = 0.1F;
/// Share of the power that lies beyond each of the reported edges.
constexpr float tail_share = 0.005F;
/// Power ratio. A model of what a signal explains is raised by this for its own error.
constexpr float model_margin = 4;

// LTE, from 3GPP TS 36.211.

constexpr float lte_slot_seconds = 0.0005F;
/// Hz. Six resource blocks.
constexpr float lte_narrowest = 1.08e6F;

// Which parts are one transmission.

/// Bins. A narrower signal is a line, whose width the spectrum does not resolve.
constexpr float line_bins = 5;
/// Share of their duration within which two parts start and stop together.
constexpr float coincidence = 0.1F;
/// Intersection over union in frequency from which two sightings are of one signal.
constexpr float same_band = 0.25F;
/// Hz. The sidebands of speech lie this near their carrier, in AM and in narrow FM.
constexpr double speech_reach = 4500;
/// Ratio to the noise. A weaker signal may fade from sight, and makes no seeds.
constexpr float faint_level = 2.2F;
/// Ratio to the noise. A weaker flash across the whole band is a click.
constexpr float click_level = 50;

} // namespace gr::cuband::search
