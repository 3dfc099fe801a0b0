// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <optional>

namespace gr::cuband::stage
{

/// Tunes to any number of frequencies at once. See gr::cuband::tuner_bank.
class CUBAND_API tuner_bank : public basic_stage
{
public:
    static constexpr std::size_t max_channels = 4096;
    static constexpr std::int64_t max_decimation = 1 << 18;
    static constexpr std::size_t max_taps = 1 << 22;

    tuner_bank(double sample_rate, std::vector<double> frequencies,
               std::int64_t decimation, std::vector<float> taps = {});

    const std::vector<float>& taps() const { return d_taps; }
    std::vector<double> frequencies() const;
    /// Changes what is given, together and between two outputs.
    void set_channel(std::int64_t channel, std::optional<double> frequency,
                     std::optional<bool> enabled);
    void set_frequency(std::int64_t channel, double hertz)
    {
        set_channel(channel, hertz, {});
    }
    void set_enabled(std::int64_t channel, bool enabled)
    {
        set_channel(channel, {}, enabled);
    }
    /// One for each channel.
    void set_frequencies(const std::vector<double>& frequencies);

    std::string name() const override { return "tuner_bank"; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    void check_frequency(std::size_t channel, double hertz) const;
    void apply();

    double d_sample_rate;
    std::vector<double> d_frequencies;
    std::vector<bool> d_enabled;
    std::size_t d_decimation;
    std::vector<float> d_taps;
};

} // namespace gr::cuband::stage
