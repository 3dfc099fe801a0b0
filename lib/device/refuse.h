// SPDX-License-Identifier: GPL-3.0-or-later
// The one form of message for a bad parameter: who, which, its value, what is allowed.
#pragma once

#include <cstdint>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <string>

namespace gr::cuband
{

template <class Value>
[[noreturn]] void refuse(const std::string& owner, const std::string& parameter,
                         const Value& value, const std::string& allowed)
{
    std::ostringstream text;
    text << std::setprecision(12) << owner << ": " << parameter << " is " << value
         << "; it must be " << allowed;
    throw std::invalid_argument(text.str());
}

inline std::size_t checked_range(const std::string& owner, const std::string& parameter,
                                 std::int64_t value, std::int64_t low, std::int64_t high)
{
    if (value < low || value > high)
        refuse(owner, parameter, value,
               "from " + std::to_string(low) + " to " + std::to_string(high));
    return static_cast<std::size_t>(value);
}

} // namespace gr::cuband
