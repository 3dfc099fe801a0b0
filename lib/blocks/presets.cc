// SPDX-License-Identifier: GPL-3.0-or-later
// The blocks that are one stage and nothing more.
#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft_filter.h>

namespace gr::cuband
{

channelizer::sptr channelizer::make(std::int64_t channels, const std::vector<float>& taps,
                                    double oversample, const std::vector<int>& select,
                                    bool vector_output, const block_options& options)
{
    return sptr(new channelizer(
        std::make_shared<stage::channelizer>(channels, taps, oversample, select),
        vector_output, options));
}

channelizer::channelizer(std::shared_ptr<stage::channelizer> stage, bool vector_output,
                         const block_options& options)
    : stream_block("channelizer", { stage },
                   vector_output ? output_layout::vectors : output_layout::ports,
                   options),
      d_stage(std::move(stage))
{
}

fft_filter::sptr fft_filter::make(std::int64_t decimation, const std::vector<float>& taps,
                                  const block_options& options)
{
    return sptr(
        new fft_filter(std::make_shared<stage::fft_filter>(decimation, taps), options));
}

fft_filter::sptr fft_filter::make(std::int64_t decimation,
                                  const std::vector<gr_complex>& taps,
                                  const block_options& options)
{
    return sptr(
        new fft_filter(std::make_shared<stage::fft_filter>(decimation, taps), options));
}

fft_filter::fft_filter(std::shared_ptr<stage::fft_filter> stage,
                       const block_options& options)
    : stream_block("fft_filter", { stage }, output_layout::vectors, options),
      d_stage(std::move(stage))
{
}

} // namespace gr::cuband
