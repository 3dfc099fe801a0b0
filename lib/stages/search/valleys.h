// SPDX-License-Identifier: GPL-3.0-or-later
// Follows the skirts of a peak in a spectrum down to its valleys.
#pragma once

#include "stages/search/cells.h"
#include "stages/search/constants.h"

namespace gr::cuband::search
{

struct valleys {
    range extent;  ///< the cells between them
    float base[2]; ///< the ratio in each, low side first

    CUBAND_SHARED float base_at(float cell) const
    {
        return 2 * cell < float(extent.first + extent.end) ? base[0] : base[1];
    }
};

/// Goes outward from \p core while the ratio falls, first by stretches, so that a lumpy
/// skirt does not stop it, then cell by cell. `sum(range)` must take any cells.
template <class Sum>
CUBAND_SHARED valleys valleys_around(range core, const Sum& sum)
{
    const int stretch = most(core.count() / 8, 2);
    const int furthest = core.count() + 2 * taper_terms;
    valleys result{};
    for (int side = 0; side < 2; ++side) {
        const int way = 2 * side - 1;
        const int start = side == 0 ? core.first - 1 : core.end;
        const auto mean_from = [&](int steps, int count) {
            const int first = side == 0 ? start - steps - count + 1 : start + steps;
            return sum(range{ first, first + count }) / float(count);
        };
        int steps = 0;
        for (float here = mean_from(0, stretch); steps < furthest && here > occupied;
             steps += stretch) {
            const float next = mean_from(steps + stretch, stretch);
            if (next * sqrtf(occupied) > here)
                break;
            here = next;
        }
        for (const int last = steps + stretch + taper_terms; steps < last; ++steps) {
            const float here = mean_from(steps, 1);
            if (here <= 1 ||
                least(mean_from(steps + 1, 1), mean_from(steps + 2, 1)) >= here)
                break;
        }
        const float lowest = mean_from(steps, 1);
        result.base[side] =
            most(least(mean_from(steps, stretch), occupied * lowest), 1.F);
        (side == 0 ? result.extent.first : result.extent.end) =
            start + way * steps + 1 - side;
    }
    return result;
}

} // namespace gr::cuband::search
