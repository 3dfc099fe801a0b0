// SPDX-License-Identifier: GPL-3.0-or-later
// The layer under cuband.array, which hands it buffers and DLPack capsules of the four
// floating-point types, and keeps them alive.
#include "bindings.h"

#include <gnuradio/cuband/array.h>

#include <dlpack/dlpack.h>

namespace gr::cuband::python
{
namespace
{

using namespace pybind11::literals;
using array::view;

view view_of_capsule(const py::handle& capsule)
{
    const auto* managed =
        static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    if (managed == nullptr)
        throw py::error_already_set();
    const DLTensor& tensor = managed->dl_tensor;
    const bool complex = tensor.dtype.code == kDLComplex;
    array::extents strides;
    for (int axis = 0; tensor.strides != nullptr && axis < tensor.ndim; ++axis)
        strides.push_back(tensor.strides[axis] * (tensor.dtype.bits / 8));
    return { static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
             float_type(complex, tensor.dtype.bits == (complex ? 128 : 64)),
             { tensor.shape, tensor.shape + tensor.ndim },
             strides,
             tensor.device.device_id };
}

view view_of(const py::handle& values)
{
    if (PyCapsule_CheckExact(values.ptr()))
        return view_of_capsule(values);
    const py::buffer_info buffer = values.cast<py::buffer>().request();
    const bool complex = buffer.format.contains('Z');
    return { buffer.ptr,
             float_type(complex, buffer.itemsize == (complex ? 16 : 8)),
             { buffer.shape.begin(), buffer.shape.end() },
             { buffer.strides.begin(), buffer.strides.end() } };
}

std::optional<view> optional_view_of(const py::handle& values)
{
    return values.is_none() ? std::nullopt : std::optional(view_of(values));
}

array::options options_of(const py::handle& call)
{
    return { call.attr("device").cast<std::string>(),
             call.attr("max_memory").cast<std::int64_t>(),
             PyLong_AsVoidPtr(call.attr("stream").ptr()) };
}

/// Calls `function(destination, options)` without the GIL.
template <class Function>
void run(const py::handle& call, const Function& function)
{
    const array::options how = options_of(call);
    const array::destination out = [&](sample_type type, const array::extents& shape) {
        const py::gil_scoped_acquire held;
        return view_of(call.attr("place_result")(to_string(type), shape));
    };
    const py::gil_scoped_release released;
    function(out, how);
}

void def_transform(py::module& module, const char* name, decltype(array::fft)* transform)
{
    module.def(name, [transform](py::handle call, py::handle values,
                                 std::optional<std::int64_t> n, std::int64_t axis,
                                 const std::string& norm) {
        run(call, [&, input = view_of(values)](const auto& out, const auto& how) {
            transform(input, out, { n, axis, norm }, how);
        });
    });
}

py::tuple search(py::handle call, py::handle signal, double sample_rate,
                 double center_frequency, double false_alarm_rate, double min_snr_db,
                 double min_bandwidth, double min_duration,
                 const std::vector<frequency_range>& ignored_ranges,
                 std::optional<double> resolution, std::optional<double> integration,
                 std::optional<double> noise_floor, std::optional<double> join_gap,
                 std::optional<double> report_interval)
{
    array::findings found;
    run(call, [&, samples = view_of(signal)](const auto& /*out*/, const auto& how) {
        found = array::search(
            samples, sample_rate, center_frequency,
            { false_alarm_rate, min_snr_db, min_bandwidth, min_duration, ignored_ranges },
            how, { resolution, integration, noise_floor, join_gap, report_interval });
    });
    py::list detections;
    for (const detection& each : found.detections)
        detections.append(py::dict(
            "start_sample"_a = each.start_sample, "length"_a = each.length,
            "center_frequency"_a = each.center_frequency(),
            "bandwidth"_a = each.bandwidth(), "low_frequency"_a = each.low_frequency,
            "high_frequency"_a = each.high_frequency, "power_db"_a = each.power_db,
            "snr_db"_a = each.snr_db));
    return py::make_tuple(detections, found.overloads);
}

} // namespace

void bind_array(py::module& parent)
{
    py::module module = parent.def_submodule("_array");
    module.def("convolve", [](py::handle call, py::handle signal, py::handle kernel,
                              const std::string& mode) {
        run(call, [&, x = view_of(signal), h = view_of(kernel)](const auto& out,
                                                                const auto& how) {
            array::convolve(x, h, out, mode, how);
        });
    });
    def_transform(module, "fft", array::fft);
    def_transform(module, "ifft", array::ifft);
    def_transform(module, "rfft", array::rfft);
    def_transform(module, "irfft", array::irfft);
    module.def("channelize", [](py::handle call, py::handle signal, std::int64_t channels,
                                py::handle taps, double oversample,
                                const std::vector<int>& select) {
        const array::channelize_settings settings{ channels, optional_view_of(taps),
                                                   oversample, select };
        run(call, [&, x = view_of(signal)](const auto& out, const auto& how) {
            array::channelize(x, out, settings, how);
        });
    });
    module.def("spectrum", [](py::handle call, py::handle signal, std::int64_t size,
                              std::int64_t average, std::int64_t overlap,
                              py::handle window, bool max_hold, bool decibels,
                              bool shift) {
        run(call, [&, x = view_of(signal),
                   weights = optional_view_of(window)](const auto& out, const auto& how) {
            array::spectrum(x, out,
                            { size, average, overlap, {}, max_hold, decibels, shift },
                            weights, how);
        });
    });
    module.def("search", &search);
    module.def("matmul", [](py::handle call, py::handle a, py::handle b) {
        run(call,
            [left = view_of(a), right = view_of(b)](const auto& out, const auto& how) {
                array::matmul(left, right, out, how);
            });
    });
    module.def("clear_cache", &array::clear_cache, without_gil());
    module.def("cached_bytes", &array::cached_bytes, without_gil());
}

} // namespace gr::cuband::python
