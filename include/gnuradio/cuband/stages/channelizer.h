// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <vector>

namespace gr::cuband::stage
{

/// Splits one complex stream into equal channels. See gr::cuband::channelizer.
class CUBAND_API channelizer : public basic_stage
{
public:
    static constexpr std::int64_t max_channels = 65536;
    static constexpr std::size_t max_taps = 1 << 24;

    explicit channelizer(std::int64_t channels, std::vector<float> taps = {},
                         double oversample = 1, std::vector<int> select = {});

    /// Flat to 0.4 of the channel spacing and 95 dB down from 0.6.
    static std::vector<float> default_taps(std::size_t channels);

    const std::vector<float>& taps() const { return d_taps; }
    std::vector<int> select() const;
    void set_select(const std::vector<int>& select);

    std::string name() const override { return "channelizer"; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::size_t d_channels;
    std::size_t d_hop; // inputs for each output
    std::vector<float> d_taps;
    std::vector<int> d_select;
};

} // namespace gr::cuband::stage
