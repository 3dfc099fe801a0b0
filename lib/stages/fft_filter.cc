// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/fft_filter.h>

#include "stages/checks.h"
#include "stages/fir.h"

#include <algorithm>

namespace gr::cuband::stage
{
namespace
{

using complex_taps = std::vector<std::complex<float>>;

complex_taps widened(const std::vector<float>& taps)
{
    check_values("fft_filter", "taps", taps, fft_filter::max_taps);
    return { taps.begin(), taps.end() };
}

bool all_real(const complex_taps& taps)
{
    return std::ranges::all_of(taps, [](auto tap) { return tap.imag() == 0; });
}

fir_spec spec_of(const complex_taps& taps, std::size_t decimation)
{
    return { taps.size(), all_real(taps), decimation };
}

} // namespace

fft_filter::fft_filter(std::int64_t decimation, const std::vector<float>& taps)
    : fft_filter(decimation, widened(taps))
{
    d_made_complex = false;
}

fft_filter::fft_filter(std::int64_t decimation, complex_taps taps)
    : d_decimation(
          checked_range("fft_filter", "decimation", decimation, 1, max_decimation)),
      d_taps(std::move(taps))
{
    check_values("fft_filter", "taps", d_taps, max_taps);
}

complex_taps fft_filter::taps() const
{
    const auto lock = lock_parameters();
    return d_taps;
}

void fft_filter::set_taps(const std::vector<float>& taps) { set_taps(widened(taps)); }

void fft_filter::set_taps(complex_taps taps)
{
    check_values("fft_filter", "taps", taps, max_taps);
    const auto lock = lock_parameters();
    rebuild_with(d_taps, std::move(taps));
}

stage_geometry fft_filter::geometry(const stream_format& input) const
{
    require_floats(input);
    if (input.type == sample_type::f32 && !all_real(d_taps))
        refuse("fft_filter", "taps", "complex",
               "real, as the samples and the output are");
    stage_geometry shape = fir_geometry(input, spec_of(d_taps, d_decimation));
    shape.reserve_history = max_taps / input.width + d_decimation;
    return shape;
}

std::unique_ptr<stage_runner> fft_filter::make_runner(const stage_site& site) const
{
    const fir_spec spec = spec_of(d_taps, d_decimation);
    auto runner = make_fir(site, spec);
    if (spec.real_taps) {
        std::vector<float> parts(d_taps.size());
        std::ranges::transform(d_taps, parts.begin(),
                               [](auto tap) { return tap.real(); });
        runner->write_weights(site.device, parts);
    } else {
        runner->write_weights(site.device, d_taps);
    }
    return runner;
}

} // namespace gr::cuband::stage
