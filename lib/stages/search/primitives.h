// SPDX-License-Identifier: GPL-3.0-or-later
// Small tools that the search's kernels share.
#pragma once

#include <gnuradio/cuband/kernel.h>

#include <cmath>
#include <cstring>

/// Keeps a function from being inlined, where a long kernel would overflow the
/// instruction cache.
#ifdef __CUDA_ARCH__
#define CUBAND_ONE_COPY __noinline__
#else
#define CUBAND_ONE_COPY
#endif

namespace gr::cuband::search
{

template <class To, class From>
CUBAND_SHARED To same_bits(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

/// Values that one instruction loads.
template <class T, int Count>
struct alignas(least<std::size_t>(sizeof(T) * Count, 16)) packed {
    T at[Count];
};

/// The whole numbers from \p first up to, but without, \p end.
struct range {
    int first;
    int end;

    CUBAND_SHARED int count() const { return end - first; }
    CUBAND_SHARED bool holds(int index) const { return first <= index && index < end; }
    CUBAND_SHARED range widened(int by) const { return { first - by, end + by }; }
    CUBAND_SHARED range within(range limits) const
    {
        const int from = clamped(first, limits.first, limits.end);
        return { from, clamped(end, from, limits.end) };
    }
};

/// Other threads may change \p place too. Neither value is negative.
CUBAND_SHARED inline void raise_to(float& place, float value)
{
#ifdef __CUDA_ARCH__
    atomicMax(reinterpret_cast<int*>(&place), same_bits<int>(value));
#else
    place = most(place, value);
#endif
}

/// Other threads may change \p place too. Neither value is negative.
CUBAND_SHARED inline void lower_to(float& place, float value)
{
#ifdef __CUDA_ARCH__
    atomicMin(reinterpret_cast<int*>(&place), same_bits<int>(value));
#else
    place = least(place, value);
#endif
}

/// Whether \p values[index] has at most \p rank values below it.
CUBAND_SHARED inline bool within_rank(const float* values, int count, int index, int rank)
{
    int below = 0;
    for (int other = 0; other < count; ++other)
        below += int(values[other] < values[index]);
    return below <= rank;
}

/// The value that sorting would put at \p rank.
template <class Team>
CUBAND_SHARED float ranked(Team all, const float* values, int count, int rank)
{
    float highest = -INFINITY;
    for (int i = all.lane(); i < count; i += all.lanes())
        if (within_rank(values, count, i, rank))
            highest = most(highest, values[i]);
    return all.max(highest);
}

CUBAND_SHARED inline float lowest_in(const float* values, range where)
{
    float lowest = INFINITY;
    for (int i = where.first; i < where.end; ++i)
        lowest = least(lowest, values[i]);
    return lowest;
}

CUBAND_SHARED inline float highest_in(const float* values, range where)
{
    float highest = 0;
    for (int i = where.first; i < where.end; ++i)
        highest = most(highest, values[i]);
    return highest;
}

/// The log-likelihood ratio, for each degree of freedom, of a mean power \p level against
/// one of 1.
CUBAND_SHARED inline float divergence(float level) { return level - 1 - logf(level); }

/// The power at which two mean levels are equally likely.
CUBAND_SHARED inline float boundary_between(float low, float high)
{
    const float ratio = most(high / low, 1.001F);
    return low * ratio * logf(ratio) / (ratio - 1);
}

} // namespace gr::cuband::search
