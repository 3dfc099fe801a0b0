// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <complex>
#include <vector>

namespace gr::cuband::stage
{

/// A decimating FIR filter, on every channel alike. See gr::cuband::fft_filter.
class CUBAND_API fft_filter : public basic_stage
{
public:
    static constexpr std::size_t max_taps = 1 << 22;
    static constexpr std::int64_t max_decimation = 1 << 24;

    fft_filter(std::int64_t decimation, const std::vector<float>& taps);
    fft_filter(std::int64_t decimation, std::vector<std::complex<float>> taps);

    std::vector<std::complex<float>> taps() const;
    void set_taps(const std::vector<float>& taps);
    void set_taps(std::vector<std::complex<float>> taps);

    std::string name() const override { return "fft_filter"; }
    bool takes_real_samples() const override { return !d_made_complex; }
    std::size_t input_width() const override { return 0; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::size_t d_decimation;
    bool d_made_complex = true;
    std::vector<std::complex<float>> d_taps;
};

} // namespace gr::cuband::stage
