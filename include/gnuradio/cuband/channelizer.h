// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/channelizer.h>

namespace gr::cuband
{

/*!
 * \brief Splits a stream into equally spaced channels.
 *
 * Samples, phase, channel order and tags are those of filter.pfb.channelizer_ccf: channel
 * k is centred on k/channels of the sample rate, so the upper half are the negative
 * frequencies. N inputs give floor(N * oversample / channels) outputs.
 */
class CUBAND_API channelizer : public preset<stage::channelizer>
{
public:
    using sptr = std::shared_ptr<channelizer>;

    /*!
     * \param channels 2 to 65,536
     * \param taps the low-pass prototype at the input rate; empty designs one
     * \param oversample any ratio from 1 up for which channels/oversample is whole
     * \param select the channel on each output, repeats allowed; empty means all
     * \param vector_output one port of vectors in place of a port for each output
     * \param options device, input format and memory cap
     */
    static sptr make(std::int64_t channels, const std::vector<float>& taps = {},
                     double oversample = 1, const std::vector<int>& select = {},
                     bool vector_output = false, const block_options& options = {});

    std::vector<float> taps() const { return d_stage->taps(); }
    std::vector<int> select() const { return d_stage->select(); }
    /// Takes effect between two outputs, on all ports at once. The length must not
    /// change.
    void set_select(const std::vector<int>& select) { d_stage->set_select(select); }

private:
    using preset::preset;
};

} // namespace gr::cuband
