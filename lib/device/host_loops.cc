// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_loops.h"

#include <gnuradio/cuband/device.h>

#include <volk/volk.h>

#include <cstdlib>
#include <format>

namespace gr::cuband
{
namespace
{

const lv_32fc_t* as_volk(const cf32* values)
{
    return reinterpret_cast<const lv_32fc_t*>(values);
}

lv_32fc_t* as_volk(cf32* values) { return reinterpret_cast<lv_32fc_t*>(values); }

} // namespace

std::shared_ptr<void> aligned_memory(std::size_t bytes)
{
    void* memory = nullptr;
    if (posix_memalign(&memory, 64, bytes) != 0)
        throw out_of_memory(std::format("the host has no {} bytes free", bytes));
    return { memory, std::free };
}

cf32 host_dot(const cf32* samples, const cf32* taps, int count)
{
    lv_32fc_t total;
    volk_32fc_x2_dot_prod_32fc(&total, as_volk(samples), as_volk(taps), count);
    return { total.real(), total.imag() };
}

cf32 host_dot(const cf32* samples, const float* taps, int count)
{
    lv_32fc_t total;
    volk_32fc_32f_dot_prod_32fc(&total, as_volk(samples), taps, count);
    return { total.real(), total.imag() };
}

float host_dot(const float* samples, const float* taps, int count)
{
    float total = 0;
    volk_32f_x2_dot_prod_32f(&total, samples, taps, count);
    return total;
}

void host_multiply(const cf32* a, const cf32* b, cf32* to, int count)
{
    volk_32fc_x2_multiply_32fc(as_volk(to), as_volk(a), as_volk(b), count);
}

void host_add(const cf32* a, const cf32* b, cf32* to, int count)
{
    volk_32fc_x2_add_32fc(as_volk(to), as_volk(a), as_volk(b), count);
}

void host_interleave(const float* re, const float* im, cf32* to, int count)
{
    volk_32f_x2_interleave_32fc(as_volk(to), re, im, count);
}

void host_deinterleave(const cf32* from, float* re, float* im, int count)
{
    volk_32fc_deinterleave_32f_x2(re, im, as_volk(from), count);
}

} // namespace gr::cuband
