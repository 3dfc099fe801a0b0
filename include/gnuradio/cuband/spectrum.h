// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/spectrum.h>

namespace gr::cuband
{

/*!
 * \brief Power spectra that use every sample: a stream in, vectors of floats out.
 *
 * A row is the mean or maximum of |FFT(window * frame)|^2 / sum(window)^2 over its
 * frames, so a complex tone of amplitude 1 in the middle of a bin reads 1, or 0 dB.
 */
class CUBAND_API spectrum : public preset<stage::spectrum>
{
public:
    using sptr = std::shared_ptr<spectrum>;

    static sptr make(const spectrum_settings& settings,
                     const block_options& options = {});

private:
    using preset::preset;
};

} // namespace gr::cuband
