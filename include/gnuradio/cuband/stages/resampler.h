// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

namespace gr::cuband::stage
{

/// Changes the rate of every channel by a ratio. See gr::cuband::resampler.
class CUBAND_API resampler : public basic_stage
{
public:
    static constexpr std::int64_t max_factor = 65536;
    static constexpr std::size_t max_taps = 1 << 23;

    resampler(std::int64_t interpolation, std::int64_t decimation,
              std::vector<float> taps = {});

    std::size_t interpolation() const { return d_interpolation; }
    std::size_t decimation() const { return d_decimation; }
    const std::vector<float>& taps() const { return d_taps; }

    std::string name() const override { return "resampler"; }
    bool takes_real_samples() const override { return true; }
    std::size_t input_width() const override { return 0; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::size_t d_interpolation;
    std::size_t d_decimation;
    std::vector<float> d_taps;
};

} // namespace gr::cuband::stage
