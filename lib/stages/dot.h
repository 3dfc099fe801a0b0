// SPDX-License-Identifier: GPL-3.0-or-later
// The inner loop of direct-form filters: a warp on a GPU, VOLK on the CPU.
#pragma once

#include <gnuradio/cuband/kernel.h>

namespace gr::cuband
{

cf32 host_dot(const cf32* samples, const cf32* taps, int count);
cf32 host_dot(const cf32* samples, const float* taps, int count);
float host_dot(const float* samples, const float* taps, int count);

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
