// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/seeds.h"

#include <boost/math/special_functions/gamma.hpp>

#include <array>

namespace gr::cuband::search
{

// The power of noise in a seed is close to gamma distributed. Neighbouring bins share
// some of it through the taper, so a wide seed has fewer degrees of freedom.
seed_thresholds thresholds_for(double false_alarm_rate)
{
    constexpr std::array<double, 4> bin_correlation{ 56 / 172., 33 / 172., 12 / 172.,
                                                     10 / 172. };
    constexpr double seeds_per_sample = seed_kinds / 16.;
    seed_thresholds thresholds{};
    for (int shape = 0; shape < seed_shapes; ++shape) {
        const int bins = 2 << shape;
        double variance = 1;
        for (int apart = 1; apart < bins && apart <= 4; ++apart)
            variance += 2 * (1 - double(apart) / bins) *
                        std::pow(bin_correlation.at(apart - 1), 2);
        const double freedom = seed_cells / variance;
        thresholds.of_shape[shape] = static_cast<float>(
            boost::math::gamma_q_inv(freedom, false_alarm_rate / seeds_per_sample) /
            freedom);
    }
    return thresholds;
}

} // namespace gr::cuband::search
