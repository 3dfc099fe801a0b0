// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/dot.h"
#include "stages/fir.h"

namespace gr::cuband
{
namespace
{

/// VOLK 2.5 crashes on real taps that are not aligned, also in its unaligned kernels.
CUBAND_SHARED std::size_t phase_stride(std::size_t length)
{
    return divide_up<std::size_t>(length, 16) * 16;
}

template <class Sample, class Tap>
struct fir_kernel {
    const Sample* oldest; // the first sample under the taps of the batch's first output
    const Tap* taps;      // phase by phase, each reversed
    Sample* to;
    int length; // of one phase
    unsigned first_phase;
    unsigned interpolation;
    std::size_t decimation;
    std::size_t width;

    struct operands {
        const Sample* samples;
        const Tap* taps;
    };

    CUBAND_SHARED operands operands_of(int output) const
    {
        const std::size_t step = first_phase + output * decimation;
        if (interpolation == 1)
            return { oldest + step * width, taps };
        return { oldest + step / interpolation * width,
                 taps + step % interpolation * phase_stride(length) };
    }

    /// A thread for each output of each channel.
    CUBAND_SHARED void operator()(int output, int channel) const
    {
        const operands mine = operands_of(output);
        Sample total{};
        for (int i = 0; i < length; ++i)
            total += mine.samples[i * width + channel] * mine.taps[i];
        to[output * width + channel] = total;
    }

    /// A warp for each output of a single channel.
    CUBAND_SHARED void operator()(team<32> warp, int output) const
    {
        const operands mine = operands_of(output);
        const Sample total = dot(warp, mine.samples, mine.taps, length);
        if (warp.lane() == 0)
            to[output] = total;
    }
};

template <class Sample, class Tap>
class direct_fir : public stage_runner
{
public:
    direct_fir(const stage_site& site, const fir_spec& spec)
        : d_interpolation(spec.interpolation),
          d_decimation(spec.decimation),
          d_width(site.input.width),
          d_length(divide_up(spec.taps.size(), d_interpolation)),
          d_preloaded(spec.starts_on_zeros ? d_length - 1 : 0)
    {
        std::vector<Tap> phases(d_interpolation * phase_stride(d_length));
        for (std::size_t i = 0; i < spec.taps.size(); ++i) {
            Tap& tap = phases[i % d_interpolation * phase_stride(d_length) + d_length -
                              1 - i / d_interpolation];
            if constexpr (std::is_same_v<Tap, float>)
                tap = spec.taps[i].real();
            else
                tap = { spec.taps[i].real(), spec.taps[i].imag() };
        }
        d_taps = site.device.upload(phases);
        // Threads that start far apart would each read memory of their own.
        const bool scattered = d_decimation >= 4 || d_interpolation >= 8;
        d_warp_per_output =
            d_width == 1 &&
            (site.device.is_gpu() ? scattered && d_length >= 40 : d_length > 8);
    }

    void process(const batch& work) override
    {
        // In two parts, so that the product stays within 64 bits.
        const std::uint64_t rest = work.first_output % d_interpolation * d_decimation;
        const std::uint64_t start =
            work.first_output / d_interpolation * d_decimation + rest / d_interpolation;
        const auto oldest =
            static_cast<std::int64_t>(start - d_preloaded - work.first_input);
        const fir_kernel<Sample, Tap> kernel{ static_cast<const Sample*>(work.input) +
                                                  oldest * std::int64_t(d_width),
                                              d_taps.data(),
                                              static_cast<Sample*>(work.output),
                                              int(d_length),
                                              unsigned(rest % d_interpolation),
                                              unsigned(d_interpolation),
                                              d_decimation,
                                              d_width };
        if (d_warp_per_output)
            for_each_warp(work.queue, work.outputs, kernel);
        else
            for_each(work.queue, work.outputs, d_width, kernel);
    }

private:
    std::size_t d_interpolation;
    std::size_t d_decimation;
    std::size_t d_width;
    std::size_t d_length;
    std::size_t d_preloaded;
    buffer<Tap> d_taps;
    bool d_warp_per_output;
};

} // namespace

std::unique_ptr<stage_runner> make_direct_fir(const stage_site& site,
                                              const fir_spec& spec)
{
    if (site.input.type == sample_type::f32)
        return std::make_unique<direct_fir<float, float>>(site, spec);
    if (spec.real_taps)
        return std::make_unique<direct_fir<cf32, float>>(site, spec);
    return std::make_unique<direct_fir<cf32, cf32>>(site, spec);
}

} // namespace gr::cuband
