// SPDX-License-Identifier: GPL-3.0-or-later
// The chain, and the blocks that are a chain of one stage.
#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft.h>
#include <gnuradio/cuband/fft_filter.h>
#include <gnuradio/cuband/matrix_multiply.h>
#include <gnuradio/cuband/resampler.h>
#include <gnuradio/cuband/spectrum.h>
#include <gnuradio/cuband/synthesizer.h>
#include <gnuradio/cuband/tuner_bank.h>

#include "blocks/pmt_values.h"

namespace gr::cuband
{
namespace
{

void obey(stage::tuner_bank& tuners, const pmt::pmt_t& command)
{
    const auto entry = [&](const char* key) {
        return pmt::dict_ref(command, pmt::mp(key), pmt::PMT_NIL);
    };
    const pmt::pmt_t frequency = entry("freq");
    const pmt::pmt_t enabled = entry("enabled");
    if (pmt::is_null(entry("channel")) ||
        (pmt::is_null(frequency) && pmt::is_null(enabled)))
        throw std::invalid_argument(
            "it must be a dictionary of channel, and freq or enabled");
    tuners.set_channel(
        std::int64_t(pmt::to_uint64(entry("channel"))),
        pmt::is_null(frequency) ? std::nullopt : std::optional(to_number(frequency)),
        pmt::is_null(enabled) ? std::nullopt : std::optional(pmt::to_bool(enabled)));
}

} // namespace

chain::sptr chain::make(const std::vector<basic_stage::sptr>& stages,
                        const port_layout& layout, const block_options& options)
{
    return sptr(new chain("chain", stages, layout, options));
}

chain::chain(const std::string& name, const std::vector<basic_stage::sptr>& stages,
             const port_layout& layout, const block_options& options)
    : stream_block(name, stages, layout, options)
{
    for (const auto& each : stages) {
        if (const auto tuners = std::dynamic_pointer_cast<stage::tuner_bank>(each)) {
            take_commands(
                [tuners](const pmt::pmt_t& command) { obey(*tuners, command); });
            return;
        }
    }
}

channelizer::sptr channelizer::make(std::int64_t channels, const std::vector<float>& taps,
                                    double oversample, const std::vector<int>& select,
                                    bool vector_output, const block_options& options)
{
    return build<channelizer>({ false, vector_output }, options, channels, taps,
                              oversample, select);
}

fft::sptr fft::make(std::int64_t size, bool forward, const std::vector<float>& window,
                    bool shift, const block_options& options)
{
    return build<fft>({}, options, size, forward, window, shift);
}

fft_filter::sptr fft_filter::make(std::int64_t decimation, const std::vector<float>& taps,
                                  const block_options& options)
{
    return build<fft_filter>({}, options, decimation, taps);
}

fft_filter::sptr fft_filter::make(std::int64_t decimation,
                                  const std::vector<gr_complex>& taps,
                                  const block_options& options)
{
    return build<fft_filter>({}, options, decimation, taps);
}

matrix_multiply::sptr matrix_multiply::make(const matrix_type& matrix, bool vector_input,
                                            bool vector_output,
                                            const block_options& options)
{
    return build<matrix_multiply>({ vector_input, vector_output }, options, matrix);
}

resampler::sptr resampler::make(std::int64_t interpolation, std::int64_t decimation,
                                const std::vector<float>& taps,
                                const block_options& options)
{
    return build<resampler>({}, options, interpolation, decimation, taps);
}

spectrum::sptr spectrum::make(const spectrum_settings& settings,
                              const block_options& options)
{
    return build<spectrum>({}, options, settings);
}

synthesizer::sptr synthesizer::make(std::int64_t channels, const std::vector<float>& taps,
                                    double oversample, const std::vector<int>& select,
                                    bool vector_input, const block_options& options)
{
    return build<synthesizer>({ vector_input }, options, channels, taps, oversample,
                              select);
}

tuner_bank::sptr tuner_bank::make(double sample_rate,
                                  const std::vector<double>& frequencies,
                                  std::int64_t decimation, const std::vector<float>& taps,
                                  bool vector_output, const block_options& options)
{
    return build<tuner_bank>({ false, vector_output }, options, sample_rate, frequencies,
                             decimation, taps);
}

} // namespace gr::cuband
