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
    return std::all_of(taps.begin(), taps.end(),
                       [](auto tap) { return tap.imag() == 0; });
}

bool direct_form_is_faster(const stage_site& site, const fir_spec& spec)
{
    // Longer float32 sums would lose accuracy.
    constexpr std::size_t longest_sum = 4096;
    if (spec.taps.size() > longest_sum)
        return false;
    // Both in real products per input sample; a CPU also pays for each output's call.
    const double products = double(spec.taps.size()) * (spec.real_taps ? 1 : 2);
    const double overhead = site.device.is_gpu() || spec.taps.size() <= 8 ? 0 : 48;
    const double break_even = site.device.is_gpu() ? 96 : 14;
    return (products + overhead) / double(spec.decimation) <= break_even;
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
    stage_geometry shape;
    shape.output = input;
    shape.decimation = d_decimation;
    shape.stateless = true;
    shape.history = d_taps.size() + d_decimation;
    shape.reserve_history = max_taps / input.width + d_decimation;
    shape.efficient_batch = overlap_save_size(d_taps.size()) - d_taps.size();
    return shape;
}

std::unique_ptr<stage_runner> fft_filter::make_runner(const stage_site& site) const
{
    const fir_spec spec{ d_taps, all_real(d_taps), d_decimation };
    return direct_form_is_faster(site, spec) ? make_direct_fir(site, spec)
                                             : make_overlap_save(site, spec);
}

} // namespace gr::cuband::stage
