// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/dot.h"
#include "stages/oscillator.h"
#include "stages/tuners/method.h"

namespace gr::cuband::tuners
{
namespace
{

struct tuner_kernel {
    const cf32* oldest;
    const cf32* taps; // each channel's, turned by its oscillator
    const oscillator* oscillators;
    cf32* to;
    std::uint64_t index;
    std::size_t decimation;
    int channels;
    int length;

    CUBAND_SHARED void operator()(team<32> warp, int job) const
    {
        const std::size_t start = job / channels * decimation;
        const oscillator mine = oscillators[job % channels];
        const cf32 total =
            dot(warp, oldest + start, taps + std::size_t(job % channels) * length,
                mine.enabled ? length : 0);
        if (warp.lane() == 0)
            to[job] = total * phasor(-(mine.phase + (index + start) * mine.step));
    }
};

class direct : public method
{
public:
    direct(const stage_site& site, const bank& spec)
        : d_device(site.device),
          d_spec(spec),
          d_taps(d_device.allocate<cf32>(spec.channels * spec.reversed_taps.size())),
          d_oscillators(d_device.allocate<oscillator>(spec.channels))
    {
    }

    void tune(std::size_t channel, const oscillator& to) override
    {
        std::vector<cf32> turned;
        turned.reserve(d_spec.reversed_taps.size());
        for (const float tap : d_spec.reversed_taps)
            turned.push_back(phasor(-turned.size() * to.step) * tap);
        d_device.write(d_taps.data() + channel * turned.size(), turned.data(),
                       turned.size() * sizeof(cf32));
        d_device.write(d_oscillators.data() + channel, &to, sizeof to);
    }

    void run(queue& on, const cf32* oldest, std::uint64_t index, cf32* to,
             std::size_t outputs) override
    {
        for_each_warp(on, outputs * d_spec.channels,
                      tuner_kernel{ oldest, d_taps.data(), d_oscillators.data(), to,
                                    index, d_spec.decimation, int(d_spec.channels),
                                    int(d_spec.reversed_taps.size()) });
    }

private:
    device& d_device;
    bank d_spec;
    buffer<cf32> d_taps;
    buffer<oscillator> d_oscillators;
};

} // namespace

std::unique_ptr<method> make_direct(const stage_site& site, const bank& spec)
{
    return std::make_unique<direct>(site, spec);
}

} // namespace gr::cuband::tuners
