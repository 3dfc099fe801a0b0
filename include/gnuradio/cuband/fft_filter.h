// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/fft_filter.h>

namespace gr::cuband
{

/*!
 * \brief A decimating FIR filter: y[m] = sum over l of taps[l] x[m * decimation - l].
 *
 * Samples and tags are those of filter.fir_filter. It runs by FFT or in direct form,
 * whichever is faster. The output is real if both the input format and the taps are.
 */
class CUBAND_API fft_filter : public preset<stage::fft_filter>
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
    using preset::preset;
};

} // namespace gr::cuband
