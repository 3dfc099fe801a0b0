// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/utc_time.h>

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace gr::cuband
{

/// A signal that the search has found. Frequencies are in Hz and include the tuning.
struct detection {
    std::uint64_t id = 0;
    bool final = true; ///< false while it lasts; later reports then have the same id
    std::uint64_t start_sample = 0;
    std::uint64_t length = 0;
    double low_frequency = 0; ///< the two edges hold 99% of its power
    double high_frequency = 0;
    double power_db = 0;          ///< relative to full scale
    double snr_db = 0;            ///< over the noise between its edges
    double sample_rate = 0;       ///< of the input
    double tuned_frequency = 0;   ///< the centre of the input
    std::optional<utc_time> time; ///< of its first sample

    double center_frequency() const { return (low_frequency + high_frequency) / 2; }
    double bandwidth() const { return high_frequency - low_frequency; }
};

/// A stretch of one signal's samples, mixed to 0 Hz, filtered and decimated.
struct burst_piece {
    detection signal;        ///< as known when the piece was cut
    std::uint64_t piece = 0; ///< counts from 0; each follows the last without a gap
    bool final = false;
    std::uint64_t start_sample = 0; ///< the input sample on which the first one lies
    std::uint64_t decimation = 1;
    double center_frequency = 0;  ///< what is now at 0 Hz
    std::optional<utc_time> time; ///< of the first sample
    std::vector<std::complex<float>> samples;

    double sample_rate() const { return signal.sample_rate / double(decimation); }
};

} // namespace gr::cuband
