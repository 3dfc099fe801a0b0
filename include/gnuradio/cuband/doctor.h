// SPDX-License-Identifier: GPL-3.0-or-later
/*!
 * \file
 * What `cuband doctor` measures with.
 */
#pragma once

#include <gnuradio/cuband/device.h>

#include <cstdint>
#include <map>

namespace gr::cuband::doctor
{

/// Of gr-cuband, driver, toolkit and cuFFT. What is absent is left out.
CUBAND_API std::map<std::string, std::string> versions();

/// Cause and remedy; empty if there is a GPU.
CUBAND_API std::string why_no_gpu();

/// Bytes per second each way between page-locked memory and the device: the median of
/// several rounds.
CUBAND_API double link_rate(const std::string& device_name, bool duplex);

/// The Lucas-Lehmer sequence from 4, modulo 2^exponent - 1. It is squared by a weighted
/// transform in double precision, so a single wrong bit changes all later values.
class CUBAND_API lucas_lehmer
{
public:
    /// \p exponent is from 89 to 2^28.
    explicit lucas_lehmer(std::int64_t exponent, const std::string& device_name = "auto");

    /// Squares and subtracts 2, so many times.
    void advance(std::int64_t iterations);
    /// The low 64 bits of the value.
    std::uint64_t residue();
    /// The furthest that any product has lain from a whole number. Near 0.5, it was
    /// wrong.
    double round_off();
    /// The points of the transform.
    std::size_t size() const { return d_size; }

private:
    std::uint64_t d_exponent;
    std::size_t d_size;
    std::shared_ptr<void> d_callers_gpu; // while it is being made
    std::unique_ptr<device> d_device;
    buffer<double> d_words;
    buffer<double> d_spare;
    buffer<int> d_round_off;
    std::unique_ptr<fft_plan> d_forward;
    std::unique_ptr<fft_plan> d_inverse;
    std::unique_ptr<queue> d_queue;
};

} // namespace gr::cuband::doctor
