// SPDX-License-Identifier: GPL-3.0-or-later
// Checking and designing filter taps.
#pragma once

#include "device/refuse.h"

#include <cmath>
#include <complex>
#include <vector>

namespace gr::cuband
{

/// Refuses an empty, overlong or not finite set of values.
template <class Value>
void check_values(const std::string& owner, const std::string& parameter,
                  const std::vector<Value>& values, std::size_t longest)
{
    checked_range(owner, "the length of " + parameter,
                  static_cast<std::int64_t>(values.size()), 1,
                  static_cast<std::int64_t>(longest));
    for (std::size_t i = 0; i < values.size(); ++i)
        if (!std::isfinite(std::real(values[i])) || !std::isfinite(std::imag(values[i])))
            refuse(owner, parameter + "[" + std::to_string(i) + "]", values[i], "finite");
}

/*!
 * \brief A Kaiser low-pass of odd length and gain 1.
 * \param cutoff where the gain is one half, in cycles per sample
 * \param transition the width between pass band and stop band, likewise
 */
std::vector<float> design_lowpass(double cutoff, double transition,
                                  double attenuation_db);

} // namespace gr::cuband
