// SPDX-License-Identifier: GPL-3.0-or-later
// Running sums and searches along a row of values, shared by the lanes of a team.
#pragma once

#include "stages/search/primitives.h"

namespace gr::cuband::search
{

struct scanned {
    float so_far; ///< of the lanes up to and with this one
    float whole;  ///< of all lanes
};

/// An inclusive scan of one value from each lane. \p combine must leave 0 unchanged.
template <int Lanes, class Combine>
CUBAND_SHARED scanned scan([[maybe_unused]] team<Lanes> all, float value,
                           [[maybe_unused]] const Combine& combine)
{
#ifdef __CUDA_ARCH__
    const int lane = threadIdx.x % 32;
    const auto along_warp = [&](float mine, int count) {
        for (int distance = 1; distance < count; distance *= 2) {
            const float before = __shfl_up_sync(~0U, mine, distance);
            mine = lane >= distance ? combine(before, mine) : mine;
        }
        return mine;
    };
    value = along_warp(value, 32);
    if constexpr (Lanes == 32) {
        return { value, all.of_lane(31, value) };
    } else {
        __shared__ float of_warp[Lanes / 32];
        const int warp = threadIdx.x / 32;
        all.sync();
        if (lane == 31)
            of_warp[warp] = value;
        all.sync();
        const float warps = along_warp(lane < Lanes / 32 ? of_warp[lane] : 0, Lanes / 32);
        const float before = __shfl_sync(~0U, warps, most(warp - 1, 0));
        return { warp == 0 ? value : combine(before, value),
                 __shfl_sync(~0U, warps, Lanes / 32 - 1) };
    }
#else
    return { value, value };
#endif
}

template <int Lanes>
CUBAND_SHARED scanned running_sum(team<Lanes> all, float value)
{
    return scan(all, value, [](float a, float b) { return a + b; });
}

/// The sum of `value(i)` over \p among.
template <int Lanes, class Value>
CUBAND_SHARED float sum_over(team<Lanes> all, range among, const Value& value)
{
    float total = 0;
    for (int i = among.first + all.lane(); i < among.end; i += all.lanes())
        total += value(i);
    return all.sum(total);
}

/// The first index in \p among with the highest `value(i)`.
template <int Lanes, class Value>
CUBAND_SHARED int place_of_highest(team<Lanes> all, range among, const Value& value)
{
    int place = among.first;
    float highest = -INFINITY;
    for (int i = among.first + all.lane(); i < among.end; i += all.lanes()) {
        const float here = value(i);
        place = here > highest ? i : place;
        highest = most(highest, here);
    }
    // The bits of a float, turned so that they are in the order of the values.
    const auto bits = same_bits<std::uint32_t>(highest);
    const std::uint32_t rank = (bits >> 31) != 0 ? ~bits : bits | 1U << 31;
    return int(~std::uint32_t(all.max(1ULL * rank << 32 | ~std::uint32_t(place))));
}

struct cusum_result {
    int steps; ///< the number of values up to the highest sum
    bool open; ///< the values ran out before the sum fell
};

/// Page's cumulative sum test: adds up `value(0)`, `value(1)` and so on, until the sum
/// has fallen by \p enough from its highest.
template <int Lanes, class Value>
CUBAND_SHARED cusum_result cusum(team<Lanes> all, int count, float enough,
                                 const Value& value)
{
    int steps = 0;
    float fall = 0;
    for (int first = 0; first < count; first += all.lanes()) {
        const int i = first + all.lane();
        const float mine = i < count ? value(i) : 0;
        const scanned sums = running_sum(all, mine);
        const float sum = sums.so_far - fall;
        const scanned highest =
            scan(all, most(sum, 0.F), [](float a, float b) { return most(a, b); });
        const bool is_record = mine > 0 && sum > 0 && sum == highest.so_far;
        const int end = -all.max(highest.so_far - sum >= enough ? -i : -count);
        if (highest.whole > 0)
            steps = all.max(i < end && is_record ? i + 1 : steps);
        if (end < count)
            return { steps, false };
        fall = highest.whole - (sums.whole - fall);
    }
    return { steps, true };
}

} // namespace gr::cuband::search
