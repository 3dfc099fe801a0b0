// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/detection.h>

#include <map>

namespace gr::cuband::search
{

/// The sample rate, centre frequency and clock at each point of a stream.
class tuning_log
{
public:
    tuning_log(double sample_rate, double center_frequency);

    /// Each returns whether this breaks with what held before.
    bool note_center_frequency(std::uint64_t sample, double frequency);
    bool note_sample_rate(std::uint64_t sample, double rate);
    bool note_time(std::uint64_t sample, utc_time time);

    double center_frequency(std::uint64_t sample) const;
    double sample_rate(std::uint64_t sample) const;
    std::optional<utc_time> time(std::uint64_t sample) const;

    void forget_before(std::uint64_t sample);
    /// For a new stream, which keeps the last tuning but has no clock.
    void restart();

private:
    std::map<std::uint64_t, double> d_frequencies;
    std::map<std::uint64_t, double> d_rates;
    std::map<std::uint64_t, std::optional<utc_time>> d_times;
};

} // namespace gr::cuband::search
