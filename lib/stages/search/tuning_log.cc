// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/tuning_log.h"

#include "stages/checks.h"

#include <cmath>

namespace gr::cuband::search
{
namespace
{

template <class Log>
auto in_force(Log& log, std::uint64_t sample)
{
    const auto after = log.upper_bound(sample);
    return after == log.begin() ? after : std::prev(after);
}

bool note(std::map<std::uint64_t, double>& log, std::uint64_t sample, double value)
{
    if (!log.empty() && in_force(log, sample)->second == value)
        return false;
    log[sample] = value;
    return sample != 0;
}

} // namespace

tuning_log::tuning_log(double sample_rate, double center_frequency)
    : d_times{ { 0, std::nullopt } }
{
    note_sample_rate(0, sample_rate);
    note_center_frequency(0, center_frequency);
}

bool tuning_log::note_center_frequency(std::uint64_t sample, double frequency)
{
    checked_finite("wideband_search", "center_frequency", frequency);
    return note(d_frequencies, sample, frequency);
}

bool tuning_log::note_sample_rate(std::uint64_t sample, double rate)
{
    check_rate("wideband_search", rate);
    const auto clock = time(sample);
    const bool changed = note(d_rates, sample, rate);
    if (changed)
        d_times[sample] = clock;
    return changed;
}

bool tuning_log::note_time(std::uint64_t sample, utc_time time)
{
    if (!(std::abs(time.fraction) < 1e9))
        refuse("wideband_search", "the fraction of rx_time", time.fraction,
               "from 0 to 1");
    const auto expected = this->time(sample);
    if (expected) {
        const double jump = double(std::int64_t(time.seconds - expected->seconds)) +
                            time.fraction - expected->fraction;
        if (std::abs(jump) * sample_rate(sample) < 1.5)
            return false;
    }
    d_times[sample] = time;
    return expected && sample != 0;
}

double tuning_log::center_frequency(std::uint64_t sample) const
{
    return in_force(d_frequencies, sample)->second;
}

double tuning_log::sample_rate(std::uint64_t sample) const
{
    return in_force(d_rates, sample)->second;
}

std::optional<utc_time> tuning_log::time(std::uint64_t sample) const
{
    const auto& [since, clock] = *in_force(d_times, sample);
    if (!clock)
        return std::nullopt;
    return clock->plus(static_cast<long double>(sample - since) / sample_rate(sample));
}

void tuning_log::forget_before(std::uint64_t sample)
{
    d_frequencies.erase(d_frequencies.begin(), in_force(d_frequencies, sample));
    d_rates.erase(d_rates.begin(), in_force(d_rates, sample));
    d_times.erase(d_times.begin(), in_force(d_times, sample));
}

void tuning_log::restart()
{
    *this = tuning_log(d_rates.rbegin()->second, d_frequencies.rbegin()->second);
}

} // namespace gr::cuband::search
