// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/dot.h"

#include <volk/volk.h>

namespace gr::cuband
{
namespace
{

const lv_32fc_t* as_volk(const cf32* values)
{
    return reinterpret_cast<const lv_32fc_t*>(values);
}

} // namespace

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

} // namespace gr::cuband
