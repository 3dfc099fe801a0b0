// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/api.h>

#include <vector>

namespace gr::cuband
{

/*!
 * \brief Designs a Kaiser low-pass of odd length and gain 1.
 * \param sample_rate in the unit of the next two
 * \param cutoff where the gain is one half
 * \param transition the width between pass band and stop band
 * \param attenuation_db in the stop band, 50 to 140
 */
CUBAND_API std::vector<float> lowpass(double sample_rate, double cutoff,
                                      double transition, double attenuation_db = 80);

} // namespace gr::cuband
