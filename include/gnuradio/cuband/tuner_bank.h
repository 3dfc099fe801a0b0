// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/tuner_bank.h>

namespace gr::cuband
{

/*!
 * \brief Up to 4,096 filter.freq_xlating_fir_filter_ccf at once, with exact oscillators.
 *
 * A retune keeps the phase and puts a "freq" tag on that channel; switching puts an
 * "enabled" tag. A channel that is off gives zeros. The message port "command" takes a
 * dictionary of "channel" and either or both of "freq" and "enabled".
 */
class CUBAND_API tuner_bank : public preset<stage::tuner_bank>
{
public:
    using sptr = std::shared_ptr<tuner_bank>;

    /*!
     * \param sample_rate in Hz
     * \param frequencies offsets from the centre in Hz, one for each channel
     * \param decimation 1 to 262,144
     * \param taps a low-pass at the input rate; empty designs one
     * \param vector_output one port of vectors in place of a port for each channel
     * \param options device, input format and memory cap
     */
    static sptr make(double sample_rate, const std::vector<double>& frequencies,
                     std::int64_t decimation, const std::vector<float>& taps = {},
                     bool vector_output = false, const block_options& options = {});

    std::vector<float> taps() const { return d_stage->taps(); }
    std::vector<double> frequencies() const { return d_stage->frequencies(); }
    void set_frequency(std::int64_t channel, double hertz)
    {
        d_stage->set_frequency(channel, hertz);
    }
    void set_frequencies(const std::vector<double>& hertz)
    {
        d_stage->set_frequencies(hertz);
    }
    void set_enabled(std::int64_t channel, bool enabled)
    {
        d_stage->set_enabled(channel, enabled);
    }

private:
    using preset::preset;
};

} // namespace gr::cuband
