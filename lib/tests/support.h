// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/device.h>

#include <cppunit/extensions/HelperMacros.h>

#include <algorithm>
#include <complex>
#include <random>

namespace gr::cuband::test
{

using samples = std::vector<std::complex<float>>;
using exact_samples = std::vector<std::complex<double>>;

inline samples noise(std::size_t count, std::mt19937& random)
{
    std::normal_distribution<float> normal;
    samples values(count);
    for (auto& each : values)
        each = { normal(random), normal(random) };
    return values;
}

template <class T>
std::vector<T> download(device& from, queue& on, const buffer<T>& values)
{
    const auto pinned = from.allocate_pinned<T>(values.size());
    on.copy(pinned.data(), values.data(), values.size() * sizeof(T));
    on.finish();
    return { pinned.data(), pinned.data() + values.size() };
}

/// The same length, and within 1e-5 of the peak.
inline void assert_close(const samples& got, const exact_samples& want)
{
    CPPUNIT_ASSERT_EQUAL(want.size(), got.size());
    double peak = 0;
    for (const auto& each : want)
        peak = std::max(peak, std::abs(each));
    for (std::size_t i = 0; i < want.size(); ++i)
        CPPUNIT_ASSERT_LESSEQUAL(1e-5 * peak,
                                 std::abs(want[i] - std::complex<double>(got[i])));
}

/// Filters each of \p width interleaved channels.
inline exact_samples fir(const samples& x, const samples& taps, std::size_t decimation,
                         std::size_t width = 1)
{
    exact_samples y(x.size() / width / decimation * width);
    for (std::size_t i = 0; i < y.size(); ++i) {
        const std::size_t newest = i / width * decimation;
        for (std::size_t l = 0; l < std::min(taps.size(), newest + 1); ++l)
            y[i] += std::complex<double>(taps[l]) *
                    std::complex<double>(x[(newest - l) * width + i % width]);
    }
    return y;
}

} // namespace gr::cuband::test
