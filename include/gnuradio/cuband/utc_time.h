// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>
#include <cstdint>

namespace gr::cuband
{

/// Time since 1970, as `rx_time` tags carry it.
struct utc_time {
    std::uint64_t seconds = 0;
    double fraction = 0;

    utc_time plus(long double later) const
    {
        const long double whole = std::floor(fraction + later);
        return { seconds + std::int64_t(whole), double(fraction + later - whole) };
    }
};

} // namespace gr::cuband
