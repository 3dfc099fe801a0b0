// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stages/fft_filter.h>
#include <gnuradio/cuband/stream_block.h>

namespace gr::cuband
{

/*!
 * \brief A decimating FIR filter: y[m] = sum over l of taps[l] x[m * decimation - l].
 *
 * Samples and tags are those of filter.fir_filter. It runs by FFT or in direct form,
 * whichever is faster. The output is real if both the input format and the taps are.
 */
class CUBAND_API fft_filter : public stream_block
{
public:
    using sptr = std::shared_ptr<fft_filter>;

    /*!
     * \param decimation 1 to 16,777,216
     * \param taps 1 to 4,194,304 of them
     * \param options device, input format and memory cap
     */
    static sptr make(std::int64_t decimation, const std::vector<float>& taps,
                     const block_options& options = {});
    static sptr make(std::int64_t decimation, const std::vector<gr_complex>& taps,
                     const block_options& options = {});

    std::vector<gr_complex> taps() const { return d_stage->taps(); }
    /// Takes effect between two outputs. The new taps, of any length, see the true past
    /// of the input. If it throws, the old ones stay.
    void set_taps(const std::vector<float>& taps) { d_stage->set_taps(taps); }
    void set_taps(const std::vector<gr_complex>& taps) { d_stage->set_taps(taps); }

private:
    fft_filter(std::shared_ptr<stage::fft_filter> stage, const block_options& options);

    std::shared_ptr<stage::fft_filter> d_stage;
};

} // namespace gr::cuband
