// SPDX-License-Identifier: GPL-3.0-or-later
//
// With M channels and hop D, y[n] is the sum over m of h[n - m D] v_m[(n + D) mod M],
// where v_m is the inverse FFT of item m.
#include <gnuradio/cuband/stages/synthesizer.h>

#include "stages/checks.h"

#include <gnuradio/cuband/kernel.h>
#include <gnuradio/cuband/lowpass.h>
#include <gnuradio/cuband/stages/channelizer.h>

#include <algorithm>

namespace gr::cuband::stage
{
namespace
{

struct spread_kernel {
    const cf32* from;
    const int* input_of; // for each channel; negative if it is empty
    cf32* to;
    std::size_t width;
    std::size_t channels;

    CUBAND_SHARED void operator()(int item, int channel) const
    {
        const int input = input_of[channel];
        to[item * channels + channel] = input < 0 ? cf32{} : from[item * width + input];
    }
};

struct interpolate_kernel {
    const cf32* branches; // of the batch's first item, with the earlier ones before
    const float* taps;
    cf32* to;
    int channels;
    int hop;
    int rows;
    int rotation; // of the batch's first output

    CUBAND_SHARED void operator()(int item, int phase) const
    {
        const cf32* newest = branches + std::ptrdiff_t(item) * channels +
                             (rotation + item * hop + phase) % channels;
        cf32 total{};
        for (std::ptrdiff_t row = 0; row < rows; ++row)
            total += newest[-row * channels] * taps[row * hop + phase];
        to[std::size_t(item) * hop + phase] = total;
    }
};

class runner : public stage_runner
{
public:
    runner(const stage_site& site, std::size_t channels, std::size_t hop,
           std::vector<float> taps, const std::vector<int>& select)
        : d_channels(channels),
          d_hop(hop),
          d_width(select.size()),
          d_history(divide_up(taps.size(), hop) - 1),
          d_branches(site.device.allocate<cf32>((d_history + site.max_inputs) * channels))
    {
        taps.resize((d_history + 1) * hop);
        d_taps = site.device.upload(taps);
        if (d_width != channels || !std::ranges::is_sorted(select)) {
            std::vector<int> input_of(channels, -1);
            for (std::size_t input = 0; input < d_width; ++input)
                input_of[select[input]] = int(input);
            d_input_of = site.device.upload(input_of);
            d_spread = site.device.allocate<cf32>(d_branches.size());
        }
        d_fft = site.device.plan_fft(channels, d_history + site.max_inputs,
                                     fft_direction::inverse);
    }

    void process(const batch& work) override
    {
        const std::size_t items = d_history + work.inputs;
        const cf32* from = static_cast<const cf32*>(work.input) - d_history * d_width;
        if (d_spread.size() != 0) {
            for_each(work.queue, items, d_channels,
                     spread_kernel{ from, d_input_of.data(), d_spread.data(), d_width,
                                    d_channels });
            from = d_spread.data();
        }
        d_fft->run(work.queue, from, d_branches.data(), items);
        for_each(work.queue, work.inputs, d_hop,
                 interpolate_kernel{ d_branches.data() + d_history * d_channels,
                                     d_taps.data(), static_cast<cf32*>(work.output),
                                     int(d_channels), int(d_hop), int(d_history + 1),
                                     int((work.first_output + d_hop) % d_channels) });
    }

private:
    std::size_t d_channels;
    std::size_t d_hop;
    std::size_t d_width;
    std::size_t d_history;
    buffer<cf32> d_branches;
    buffer<float> d_taps;
    buffer<int> d_input_of;
    buffer<cf32> d_spread;
    std::unique_ptr<fft_plan> d_fft;
};

/// Flat over all that the channelizer's default prototype passes, if the oversampling
/// leaves room. The pair's delay must be the hop modulo the channels, or images survive.
std::vector<float> default_taps(std::size_t channels, std::size_t hop)
{
    const double oversample = double(channels) / double(hop);
    const double transition = std::max(oversample - 1.2, oversample > 1.21 ? 0.01 : 0.2);
    std::vector<float> taps = lowpass(double(channels), oversample / 2, transition, 90);
    for (float& tap : taps)
        tap *= float(hop);
    const std::size_t delay =
        channelizer::default_taps(channels).size() / 2 + taps.size() / 2;
    taps.insert(taps.begin(), (hop + channels - delay % channels) % channels, 0);
    return taps;
}

} // namespace

synthesizer::synthesizer(std::int64_t channels, std::vector<float> taps,
                         double oversample, std::vector<int> select)
    : d_channels(checked_range("synthesizer", "channels", channels, 2,
                               channelizer::max_channels)),
      d_hop(checked_hop("synthesizer", d_channels, oversample)),
      d_taps(taps.empty() ? default_taps(d_channels, d_hop) : std::move(taps)),
      d_select(checked_select("synthesizer", std::move(select), d_channels))
{
    check_values("synthesizer", "taps", d_taps, channelizer::max_taps);
    std::vector<bool> taken(d_channels);
    for (std::size_t i = 0; i < d_select.size(); taken[d_select[i++]] = true)
        if (taken[d_select[i]])
            refuse("synthesizer", "select[" + std::to_string(i) + "]", d_select[i],
                   "a channel that no other input has");
}

stage_geometry synthesizer::geometry(const stream_format& input) const
{
    require_complex(input);
    stage_geometry shape;
    shape.interpolation = d_hop;
    shape.history = divide_up(d_taps.size(), d_hop) - 1;
    shape.efficient_batch = shape.history + 1;
    shape.expansion = divide_up(d_channels, d_select.size());
    shape.stateless = true;
    return shape;
}

std::unique_ptr<stage_runner> synthesizer::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site, d_channels, d_hop, d_taps, d_select);
}

} // namespace gr::cuband::stage
