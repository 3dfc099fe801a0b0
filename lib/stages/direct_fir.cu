// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/dot.h"
#include "stages/fir.h"

#include <algorithm>

namespace gr::cuband
{
namespace
{

template <class Sample, class Tap>
struct fir_kernel {
    const Sample* oldest; // the first sample under the taps of the batch's first output
    const Tap* taps;      // reversed
    Sample* to;
    int length;
    std::size_t decimation;
    std::size_t width;

    /// A thread for each output of each channel.
    CUBAND_SHARED void operator()(int output, int channel) const
    {
        const Sample* samples = oldest + output * decimation * width + channel;
        Sample total{};
        for (int i = 0; i < length; ++i)
            total += samples[i * width] * taps[i];
        to[output * width + channel] = total;
    }

    /// A warp for each output of a single channel.
    CUBAND_SHARED void operator()(team<32> warp, int output) const
    {
        const Sample total = dot(warp, oldest + output * decimation, taps, length);
        if (warp.lane() == 0)
            to[output] = total;
    }
};

template <class Sample, class Tap>
class direct_fir : public stage_runner
{
public:
    direct_fir(const stage_site& site, const fir_spec& spec)
        : d_decimation(spec.decimation), d_width(site.input.width)
    {
        std::vector<Tap> reversed(spec.taps.size());
        std::transform(spec.taps.rbegin(), spec.taps.rend(), reversed.begin(),
                       [](auto tap) {
                           if constexpr (std::is_same_v<Tap, float>)
                               return tap.real();
                           else
                               return cf32{ tap.real(), tap.imag() };
                       });
        d_taps = site.device.upload(reversed);
        // Threads that start far apart would each read memory of their own.
        d_warp_per_output =
            d_width == 1 &&
            (site.device.is_gpu() ? d_decimation >= 4 && d_taps.size() >= 64
                                  : d_taps.size() > 8);
    }

    void process(const batch& work) override
    {
        const auto length = static_cast<int>(d_taps.size());
        const std::int64_t oldest =
            first_output_sample(work, d_decimation) - (length - 1);
        const fir_kernel<Sample, Tap> kernel{ static_cast<const Sample*>(work.input) +
                                                  oldest * std::int64_t(d_width),
                                              d_taps.data(),
                                              static_cast<Sample*>(work.output),
                                              length,
                                              d_decimation,
                                              d_width };
        if (d_warp_per_output)
            for_each_warp(work.queue, work.outputs, kernel);
        else
            for_each(work.queue, work.outputs, d_width, kernel);
    }

private:
    std::size_t d_decimation;
    std::size_t d_width;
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
