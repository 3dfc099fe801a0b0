// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "values.h"

#include <gnuradio/cuband/channelizer.h>
#include <gnuradio/cuband/fft_filter.h>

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
    bound.def("taps", &channelizer::taps, "Return the prototype in use.")
        .def("select", &channelizer::select, without_gil(),
             "Return the channel on each output.")
        .def("set_select", &channelizer::set_select, py::arg("select"), without_gil(),
             "Choose other channels, as many as before. No output is lost.");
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
    bound
        .def("taps", &fft_filter::taps, without_gil(),
             "Return the taps, as complex values.")
        .def(
            "set_taps",
            [](fft_filter& block, const py::object& taps) {
                with_taps(taps, [&](const auto& values) {
                    const py::gil_scoped_release release;
                    block.set_taps(values);
                });
            },
            py::arg("taps"), "Change to taps of any length between two outputs.");
}

} // namespace

void bind_blocks(py::module& module)
{
    bind_channelizer(module);
    bind_fft_filter(module);
}

} // namespace gr::cuband::python
