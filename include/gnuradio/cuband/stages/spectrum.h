// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <vector>

namespace gr::cuband
{

struct spectrum_settings {
    std::int64_t size = 1024;  ///< bins, 2 to 2^24
    std::int64_t average = 1;  ///< frames in each row
    std::int64_t overlap = 0;  ///< samples that a frame shares with the next
    std::vector<float> window; ///< `size` weights; empty means Blackman-Harris
    bool max_hold = false;     ///< keep each bin's largest power in place of its mean
    bool decibels = true;
    bool shift = true; ///< 0 Hz in the middle
};

namespace stage
{

/// Turns each channel into rows of |FFT(window * frame)|^2 / sum(window)^2, so that a
/// complex tone of amplitude 1 in the middle of a bin reads 1, or 0 dB.
class CUBAND_API spectrum : public basic_stage
{
public:
    static constexpr std::int64_t max_size = 1 << 24;
    static constexpr std::int64_t max_average = std::int64_t(1) << 32;

    explicit spectrum(spectrum_settings settings);

    std::string name() const override { return "spectrum"; }
    std::size_t input_width() const override { return 0; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    spectrum_settings d_settings;
};

} // namespace stage
} // namespace gr::cuband
