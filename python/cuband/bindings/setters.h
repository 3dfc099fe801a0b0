// SPDX-License-Identifier: GPL-3.0-or-later
// The methods that a stage and the block around it have in common.
#pragma once

#include "bindings.h"
#include "values.h"

namespace gr::cuband::python
{

using namespace pybind11::literals;

template <class Bound>
void def_taps(Bound& bound)
{
    bound.def("taps", &Bound::type::taps, without_gil(), "Return the taps in use.");
}

template <class Bound>
void def_channelizer_methods(Bound& bound)
{
    def_taps(bound);
    bound
        .def("select", &Bound::type::select, without_gil(),
             "Return the channel on each output.")
        .def("set_select", &Bound::type::set_select, "select"_a, without_gil(),
             "Choose other channels, as many as before. No output is lost.");
}

template <class Bound>
void def_filter_methods(Bound& bound)
{
    def_taps(bound);
    bound.def(
        "set_taps",
        [](Bound::type& filter, const py::object& taps) {
            with_taps(taps, [&](const auto& values) {
                const py::gil_scoped_release release;
                filter.set_taps(values);
            });
        },
        "taps"_a, "Change to taps of any length between two outputs.");
}

template <class Bound>
void def_fft_methods(Bound& bound)
{
    bound.def("set_window", &Bound::type::set_window, "window"_a, without_gil(),
              "Change the window between two transforms.");
}

template <class Bound>
void def_matrix_methods(Bound& bound)
{
    bound.def("set_matrix", &Bound::type::set_matrix, "matrix"_a, without_gil(),
              "Change the weights between two items. The shape must stay.");
}

template <class Bound>
void def_tuner_methods(Bound& bound)
{
    using tuners = Bound::type;
    def_taps(bound);
    bound
        .def("frequencies", &tuners::frequencies, without_gil(),
             "Return each channel's offset in Hz.")
        .def("set_frequency", &tuners::set_frequency, "channel"_a, "hertz"_a,
             without_gil(),
             "Retune one channel. Its phase runs on, and it gets a freq tag.")
        .def("set_frequencies", &tuners::set_frequencies, "frequencies"_a, without_gil(),
             "Retune all channels at once.")
        .def("set_enabled", &tuners::set_enabled, "channel"_a, "enabled"_a, without_gil(),
             "Switch a channel on or off. Off, it gives zeros. It gets an enabled tag.");
}

} // namespace gr::cuband::python
