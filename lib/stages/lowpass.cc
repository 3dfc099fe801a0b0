// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/lowpass.h>

#include "stages/checks.h"

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/sinc.hpp>

#include <numeric>

namespace gr::cuband
{

std::vector<float> lowpass(double sample_rate, double cutoff, double transition,
                           double attenuation_db)
{
    check_rate("lowpass", sample_rate);
    if (!(cutoff > 0 && cutoff <= sample_rate / 2))
        refuse("lowpass", "cutoff", cutoff, "above 0 and at most half the sample rate");
    if (!(transition >= 1e-6 * sample_rate && transition <= sample_rate))
        refuse("lowpass", "transition", transition,
               "from a millionth of the sample rate up to it");
    if (!(attenuation_db >= 50 && attenuation_db <= 140))
        refuse("lowpass", "attenuation_db", attenuation_db, "from 50 to 140");
    cutoff /= sample_rate;
    transition /= sample_rate;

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
