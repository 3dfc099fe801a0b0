// SPDX-License-Identifier: GPL-3.0-or-later
// The inner loop of direct-form filters: a warp on a GPU, VOLK on the CPU.
#pragma once

#include "device/host_loops.h"

#include <gnuradio/cuband/kernel.h>

namespace gr::cuband
{

template <class Sample, class Tap>
CUBAND_SHARED Sample dot([[maybe_unused]] team<32> warp, const Sample* samples,
                         const Tap* taps, int count)
{
#ifdef __CUDA_ARCH__
    Sample total{};
    for (int i = warp.lane(); i < count; i += warp.lanes())
        total += samples[i] * taps[i];
    return warp.sum(total);
#else
    return host_dot(samples, taps, count);
#endif
}

} // namespace gr::cuband
