// SPDX-License-Identifier: GPL-3.0-or-later
// VOLK's inner loops for the CPU device, behind a header that nvcc can read.
#pragma once

#include <gnuradio/cuband/sample.h>

namespace gr::cuband
{

cf32 host_dot(const cf32* samples, const cf32* taps, int count);
cf32 host_dot(const cf32* samples, const float* taps, int count);
float host_dot(const float* samples, const float* taps, int count);

void host_multiply(const cf32* a, const cf32* b, cf32* to, int count);
void host_add(const cf32* a, const cf32* b, cf32* to, int count);
void host_interleave(const float* re, const float* im, cf32* to, int count);
void host_deinterleave(const cf32* from, float* re, float* im, int count);

} // namespace gr::cuband
