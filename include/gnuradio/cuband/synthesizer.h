// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/synthesizer.h>

namespace gr::cuband
{

/*!
 * \brief Joins channels into one stream: the channelizer's inverse.
 *
 * It equals filter.pfb_synthesizer_ccf; that block's `twox` is oversample 2 with twice
 * its channels. With default taps on both and an oversampling of 1.25 or more, a
 * channelizer followed by this gives back the signal, delayed.
 */
class CUBAND_API synthesizer : public preset<stage::synthesizer>
{
public:
    using sptr = std::shared_ptr<synthesizer>;

    /*!
     * \param channels 2 to 65,536
     * \param taps the low-pass prototype at the output rate; empty designs one
     * \param oversample of the inputs; each gives channels/oversample outputs
     * \param select the channel of each input; empty means all, in order
     * \param vector_input one port of vectors in place of a port for each input
     * \param options device, input format and memory cap
     */
    static sptr make(std::int64_t channels, const std::vector<float>& taps = {},
                     double oversample = 1, const std::vector<int>& select = {},
                     bool vector_input = false, const block_options& options = {});

    std::vector<float> taps() const { return d_stage->taps(); }

private:
    using preset::preset;
};

} // namespace gr::cuband
