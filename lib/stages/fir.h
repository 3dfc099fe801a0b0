// SPDX-License-Identifier: GPL-3.0-or-later
// The two ways to run y[m] = sum over l of h[l] x[m D - l].
#pragma once

#include <gnuradio/cuband/stage.h>

#include <complex>
#include <vector>

namespace gr::cuband
{

struct fir_spec {
    std::vector<std::complex<float>> taps;
    bool real_taps;
    std::size_t decimation;
    // Direct form only: a resampler's first output already has all its taps on the
    // stream.
    std::size_t interpolation = 1;
    bool starts_on_zeros = true;
};

/// How far into the batch the newest sample of its first output lies; often negative.
inline std::int64_t first_output_sample(const batch& work, std::size_t decimation)
{
    return static_cast<std::int64_t>(work.first_output * decimation - work.first_input);
}

std::unique_ptr<stage_runner> make_direct_fir(const stage_site& site,
                                              const fir_spec& spec);

/// The FFT size that overlap-save uses.
std::size_t overlap_save_size(std::size_t taps);
std::unique_ptr<stage_runner> make_overlap_save(const stage_site& site,
                                                const fir_spec& spec);

} // namespace gr::cuband
