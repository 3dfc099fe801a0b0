// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

namespace gr::cuband::stage
{

/// Transforms vectors or, given channels, each \p size samples of each. See
/// gr::cuband::fft.
class CUBAND_API fft : public basic_stage
{
public:
    static constexpr std::int64_t max_size = 1 << 24;

    explicit fft(std::int64_t size, bool forward = true, std::vector<float> window = {},
                 bool shift = false);

    /// \p window has `size` weights, or none.
    void set_window(std::vector<float> window);

    std::string name() const override { return "fft"; }
    std::size_t input_width() const override { return 0; }
    std::size_t input_bins() const override { return d_size; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::size_t d_size;
    bool d_forward;
    bool d_shift;
    std::vector<float> d_window;
};

} // namespace gr::cuband::stage
