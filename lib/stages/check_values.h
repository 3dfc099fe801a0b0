// SPDX-License-Identifier: GPL-3.0-or-later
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

} // namespace gr::cuband
