// SPDX-License-Identifier: GPL-3.0-or-later
#include "setters.h"

#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft.h>
#include <gnuradio/cuband/fft_filter.h>
#include <gnuradio/cuband/matrix_multiply.h>
#include <gnuradio/cuband/resampler.h>
#include <gnuradio/cuband/spectrum.h>
#include <gnuradio/cuband/synthesizer.h>
#include <gnuradio/cuband/tuner_bank.h>

namespace gr::cuband::python
{
namespace
{

void bind_channelizer(py::module& module)
{
    block_class<channelizer> bound(module, "channelizer", R"(
Split a stream into equally spaced channels, as filter.pfb.channelizer_ccf does.

channels: 2 to 65,536. Channel k is centred on k/channels of the sample rate.
taps: the low-pass prototype at the input rate; empty designs one.
oversample: any ratio from 1 up for which channels/oversample is whole.
select: the channel on each output, repeats allowed; empty means all.
vector_output: one port of vectors in place of a port for each output.)");
    def_constructor(
        bound,
        +[](const block_options& options, std::int64_t channels, const py::object& taps,
            double oversample, const std::vector<int>& select, bool vector_output) {
            return channelizer::make(channels, real_taps(taps), oversample, select,
                                     vector_output, options);
        },
        py::arg("channels"), py::arg("taps") = py::list(), py::arg("oversample") = 1,
        py::arg("select") = py::list(), py::arg("vector_output") = false, py::kw_only());
    def_channelizer_methods(bound);
}

void bind_fft_filter(py::module& module)
{
    block_class<fft_filter> bound(module, "fft_filter", R"(
A decimating FIR filter with the samples of filter.fir_filter.

decimation: 1 to 16,777,216.
taps: 1 to 4,194,304 real or complex values. The output is real if both the taps and
    input_format are.)");
    def_constructor(
        bound,
        +[](const block_options& options, std::int64_t decimation,
            const py::object& taps) {
            return with_taps(taps, [&](const auto& values) {
                return fft_filter::make(decimation, values, options);
            });
        },
        py::arg("decimation"), py::arg("taps"), py::kw_only());
    def_filter_methods(bound);
}

void bind_chain(py::module& module)
{
    block_class<chain> bound(module, "chain", R"(
Run stages from cuband.stage in a row, with one upload and one download.

stages: after one that makes many channels, the next ones run on all of them. Their setters
    work while the chain runs.
vector_output, vector_input: one port of vectors in place of a port for each channel.
channels: of the input; 0 takes what the stages need, or else 1.)");
    def_constructor(
        bound,
        +[](const block_options& options, const std::vector<basic_stage::sptr>& stages,
            bool vector_output, bool vector_input, std::int64_t channels) {
            return chain::make(stages, { vector_input, vector_output, channels },
                               options);
        },
        "stages"_a, py::kw_only(), "vector_output"_a = false, "vector_input"_a = false,
        "channels"_a = 0);
}

void bind_fft(py::module& module)
{
    block_class<fft> bound(module, "fft", R"(
Transform vectors, unscaled, as fft.fft_vcc does; with a real input_format, as fft_vfc.

size: 1 to 2^24. window: that many weights, or none.
shift: 0 Hz is in the middle of a forward output or of an inverse input.)");
    def_constructor(
        bound,
        +[](const block_options& options, std::int64_t size, bool forward,
            const py::object& window, bool shift) {
            return fft::make(size, forward, real_window(window), shift, options);
        },
        "size"_a, "forward"_a = true, "window"_a = py::list(), "shift"_a = false,
        py::kw_only());
    def_fft_methods(bound);
}

void bind_spectrum(py::module& module)
{
    block_class<spectrum> bound(module, "spectrum", R"(
Turn a stream into power spectra that use every sample.

A row is |FFT(window * frame)|^2 / sum(window)^2: a tone of amplitude 1 reads 1, or 0 dB.

size: 2 to 2^24 bins. average: frames in a row. overlap: samples shared by two frames.
window: size weights; empty means Blackman-Harris. max_hold: the maximum, not the mean.
decibels: dB in place of linear power. shift: 0 Hz in the middle.)");
    def_constructor(
        bound,
        +[](const block_options& options, std::int64_t size, std::int64_t average,
            std::int64_t overlap, const py::object& window, bool max_hold, bool decibels,
            bool shift) {
            return spectrum::make({ size, average, overlap, real_window(window), max_hold,
                                    decibels, shift },
                                  options);
        },
        "size"_a, "average"_a = 1, "overlap"_a = 0, py::kw_only(),
        "window"_a = py::list(), "max_hold"_a = false, "decibels"_a = true,
        "shift"_a = true);
}

void bind_tuner_bank(py::module& module)
{
    block_class<tuner_bank> bound(module, "tuner_bank", R"(
Up to 4,096 frequency-translating filters at once, with oscillators that never drift.

frequencies: offsets from the centre in Hz, one for each channel.
taps: a low-pass at the input rate; empty designs one.
vector_output: one port of vectors in place of a port for each channel.

The message port "command" takes a dictionary of channel, and freq or enabled or both.)");
    def_constructor(
        bound,
        +[](const block_options& options, double sample_rate,
            const std::vector<double>& frequencies, std::int64_t decimation,
            const py::object& taps, bool vector_output) {
            return tuner_bank::make(sample_rate, frequencies, decimation, real_taps(taps),
                                    vector_output, options);
        },
        "sample_rate"_a, "frequencies"_a, "decimation"_a, "taps"_a = py::list(),
        "vector_output"_a = false, py::kw_only());
    def_tuner_methods(bound);
}

void bind_resampler(py::module& module)
{
    block_class<resampler> bound(module, "resampler", R"(
Change the rate by interpolation/decimation, as filter.rational_resampler does.

taps: a low-pass at the interpolated rate; empty designs one. Real samples give real ones.)");
    def_constructor(
        bound,
        +[](const block_options& options, std::int64_t interpolation,
            std::int64_t decimation, const py::object& taps) {
            return resampler::make(interpolation, decimation, real_taps(taps), options);
        },
        "interpolation"_a, "decimation"_a, "taps"_a = py::list(), py::kw_only());
    def_taps(bound);
}

void bind_synthesizer(py::module& module)
{
    block_class<synthesizer> bound(module, "synthesizer", R"(
Join channels into one stream, as filter.pfb_synthesizer_ccf does.

taps: the low-pass prototype at the output rate; empty designs one.
oversample: of the inputs. From 1.25 up, it undoes a channelizer with default taps.
select: the channel of each input; empty means all, in order.
vector_input: one port of vectors in place of a port for each input.)");
    def_constructor(
        bound,
        +[](const block_options& options, std::int64_t channels, const py::object& taps,
            double oversample, const std::vector<int>& select, bool vector_input) {
            return synthesizer::make(channels, real_taps(taps), oversample, select,
                                     vector_input, options);
        },
        "channels"_a, "taps"_a = py::list(), "oversample"_a = 1, "select"_a = py::list(),
        "vector_input"_a = false, py::kw_only());
    def_taps(bound);
}

void bind_matrix_multiply(py::module& module)
{
    block_class<matrix_multiply> bound(module, "matrix_multiply", R"(
Make each output a weighted sum of the inputs, as blocks.multiply_matrix_cc does.

matrix: a row for each output and a column for each input.
vector_input, vector_output: one port of vectors in place of a port for each stream.)");
    def_constructor(
        bound,
        +[](const block_options& options, const matrix_multiply::matrix_type& matrix,
            bool vector_input, bool vector_output) {
            return matrix_multiply::make(matrix, vector_input, vector_output, options);
        },
        "matrix"_a, py::kw_only(), "vector_input"_a = false, "vector_output"_a = false);
    def_matrix_methods(bound);
}

} // namespace

void bind_blocks(py::module& module)
{
    bind_chain(module);
    bind_channelizer(module);
    bind_fft(module);
    bind_fft_filter(module);
    bind_matrix_multiply(module);
    bind_resampler(module);
    bind_spectrum(module);
    bind_synthesizer(module);
    bind_tuner_bank(module);
}

} // namespace gr::cuband::python
