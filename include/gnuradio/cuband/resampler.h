// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/resampler.h>

namespace gr::cuband
{

/*!
 * \brief Changes the rate by interpolation/decimation, as filter.rational_resampler does.
 *
 * Like that block it begins when its taps are full, with no ramp from zero. Real samples
 * give real ones.
 */
class CUBAND_API resampler : public preset<stage::resampler>
{
public:
    using sptr = std::shared_ptr<resampler>;

    /// Both factors are 1 to 65,536. \p taps are at the interpolated rate; with none, the
    /// ratio is reduced and a low-pass designed that keeps 80% of the narrower band.
    static sptr make(std::int64_t interpolation, std::int64_t decimation,
                     const std::vector<float>& taps = {},
                     const block_options& options = {});

    std::vector<float> taps() const { return d_stage->taps(); }

private:
    using preset::preset;
};

} // namespace gr::cuband
