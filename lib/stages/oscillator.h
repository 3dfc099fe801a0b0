// SPDX-License-Identifier: GPL-3.0-or-later
// Phases are 64-bit fractions of a turn. They wrap by themselves, so the phase of any
// sample is one exact multiplication away and never drifts.
#pragma once

#include <gnuradio/cuband/sample.h>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace gr::cuband
{

inline std::uint64_t to_phase(long double turns)
{
    const long double fraction = turns - std::floor(turns);
    return fraction < 1 ? static_cast<std::uint64_t>(fraction * 0x1p64L) : 0;
}

/// exp(2 pi j phase)
CUBAND_SHARED inline cf32 phasor(std::uint64_t phase)
{
    const float angle =
        float(std::int32_t(phase >> 32)) * float(std::numbers::pi / 0x1p31);
    return { cosf(angle), sinf(angle) };
}

} // namespace gr::cuband
