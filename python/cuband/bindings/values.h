// SPDX-License-Identifier: GPL-3.0-or-later
// Taps and windows as users have them: lists, tuples or arrays of any number type.
#pragma once

#include <pybind11/numpy.h>

#include <complex>
#include <vector>

namespace gr::cuband::python
{

inline bool holds_complex(const pybind11::object& values)
{
    return pybind11::module::import("numpy").attr("iscomplexobj")(values).cast<bool>();
}

template <class T>
std::vector<T> to_vector(const pybind11::object& values, const std::string& parameter)
{
    if (std::is_floating_point_v<T> && holds_complex(values))
        throw pybind11::value_error(parameter + " is complex; it must be real");
    const auto array =
        pybind11::array_t<T, pybind11::array::c_style |
                                 pybind11::array::forcecast>::ensure(values);
    if (!array || array.ndim() != 1)
        throw pybind11::value_error(parameter + " is " +
                                    std::string(pybind11::repr(values)).substr(0, 60) +
                                    "; it must be a flat sequence of numbers");
    return { array.data(), array.data() + array.size() };
}

inline std::vector<float> real_taps(const pybind11::object& taps)
{
    return to_vector<float>(taps, "taps");
}

inline std::vector<float> real_window(const pybind11::object& window)
{
    return to_vector<float>(window, "window");
}

/// Calls \p use with a vector of float or of complex, as \p taps are.
template <class Use>
auto with_taps(const pybind11::object& taps, const Use& use)
{
    if (holds_complex(taps))
        return use(to_vector<std::complex<float>>(taps, "taps"));
    return use(real_taps(taps));
}

} // namespace gr::cuband::python
