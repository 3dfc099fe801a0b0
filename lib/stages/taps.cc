// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/taps.h"

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/sinc.hpp>

#include <numeric>

namespace gr::cuband
{

std::vector<float> design_lowpass(double cutoff, double transition, double attenuation_db)
{
    using boost::math::double_constants::two_pi;
    const boost::math::policies::policy<boost::math::policies::promote_double<false>>
        fast;
    // Kaiser's formulas, which hold above 50 dB.
    const double beta = 0.1102 * (attenuation_db - 8.7);
    const auto half = static_cast<std::size_t>(
        std::ceil((attenuation_db - 7.95) / (2.285 * two_pi * transition) / 2));

    std::vector<float> taps(2 * half + 1);
    for (std::size_t n = 0; n <= half; ++n) {
        const double edge = double(n) / double(half);
        taps[half - n] = taps[half + n] = static_cast<float>(
            boost::math::sinc_pi(two_pi * cutoff * double(n), fast) *
            boost::math::cyl_bessel_i(0, beta * std::sqrt(1 - edge * edge), fast));
    }
    const double gain = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (float& tap : taps)
        tap = static_cast<float>(tap / gain);
    return taps;
}

} // namespace gr::cuband
