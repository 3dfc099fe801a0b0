// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

namespace gr::cuband::stage
{

/// Joins channels into one stream. See gr::cuband::synthesizer.
class CUBAND_API synthesizer : public basic_stage
{
public:
    explicit synthesizer(std::int64_t channels, std::vector<float> taps = {},
                         double oversample = 1, std::vector<int> select = {});

    const std::vector<float>& taps() const { return d_taps; }

    std::string name() const override { return "synthesizer"; }
    std::size_t input_width() const override { return d_select.size(); }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::size_t d_channels;
    std::size_t d_hop; // outputs for each input
    std::vector<float> d_taps;
    std::vector<int> d_select;
};

} // namespace gr::cuband::stage
