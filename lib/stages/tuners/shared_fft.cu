// SPDX-License-Identifier: GPL-3.0-or-later
//
// An output is the spectrum of (samples times taps) at the channel's frequency. So one
// zero-padded FFT serves all channels: each reads its value off between the bins, with a
// Kaiser-Bessel kernel whose droop the taps have made up for. The cost hardly grows with
// the channels, and a retune changes nine weights. Long taps are cut into rows, each with
// an FFT that fits on the chip.
#include "stages/oscillator.h"
#include "stages/tuners/method.h"

#include <gnuradio/cuband/kernel.h>

#include <algorithm>
#include <numbers>

namespace gr::cuband::tuners
{
namespace
{

// With these the interpolation errs by about 1e-7.
constexpr int kernel_bins = 9;
constexpr double padding = 1.49;
constexpr double beta = 0.99 * std::numbers::pi * kernel_bins * (1 - 1 / (2 * padding));

struct row_layout {
    int size;   // of an FFT
    int length; // taps in a row
    int rows;

    /// The taps' middle goes to the FFT's first sample.
    CUBAND_SHARED int middle() const { return length / 2; }
};

row_layout lay_out(std::size_t taps)
{
    row_layout best{};
    double least_cost = INFINITY;
    for (int power = 16; power <= 4096; power *= 2) {
        for (const int size : { power, 3 * power / 2 }) {
            const auto rows =
                int(divide_up<std::size_t>(taps, std::size_t(size / padding)));
            // Each row also costs every channel its interpolation.
            if (const double cost = rows * (size + 512.); cost < least_cost) {
                least_cost = cost;
                best = { size, int(divide_up<std::size_t>(taps, rows)), rows };
            }
        }
    }
    return best;
}

struct channel {
    oscillator tuning;
    int first_bin;
    float weights[kernel_bins];
};

/// Leaves the padding alone: it was zero when allocated, and the FFT does not write
/// there. A thread does one tap for several outputs.
struct weigh_kernel {
    static constexpr int at_once = 4;
    const cf32* oldest;
    const float* taps;
    cf32* frames;
    row_layout layout;
    int outputs;
    std::size_t decimation;

    CUBAND_SHARED void operator()(int group, int tap) const
    {
        const int turned = tap % layout.length - layout.middle();
        cf32* to = frames + tap / layout.length * layout.size + turned +
                   (turned < 0 ? layout.size : 0);
        const float weight = taps[tap];
        cf32 samples[at_once];
        CUBAND_UNROLL
        for (int i = 0; i < at_once; ++i)
            samples[i] =
                oldest[least(group * at_once + i, outputs - 1) * decimation + tap];
        CUBAND_UNROLL
        for (int i = 0; i < at_once; ++i)
            if (const int output = group * at_once + i; output < outputs)
                to[std::size_t(output) * layout.rows * layout.size] = samples[i] * weight;
    }
};

struct read_off_kernel {
    const cf32* spectra;
    const channel* channels;
    cf32* to;
    row_layout layout;
    std::uint64_t index;
    std::size_t decimation;
    std::size_t width;

    CUBAND_SHARED void operator()(int output, int which) const
    {
        const channel mine = channels[which];
        cf32 total{};
        for (int row = 0; row < layout.rows && mine.tuning.enabled; ++row) {
            const cf32* bins =
                spectra + std::size_t(output * layout.rows + row) * layout.size;
            cf32 value{};
            CUBAND_UNROLL
            for (int i = 0; i < kernel_bins; ++i) {
                const int bin = mine.first_bin + i;
                value +=
                    bins[bin - (bin >= layout.size ? layout.size : 0)] * mine.weights[i];
            }
            const std::uint64_t middle = index + output * decimation +
                                         std::size_t(row) * layout.length +
                                         layout.middle();
            total += value * phasor(-(mine.tuning.phase + middle * mine.tuning.step));
        }
        to[output * width + which] = total;
    }
};

class shared_fft : public method
{
public:
    shared_fft(const stage_site& site, const bank& spec)
        : d_device(site.device),
          d_layout(lay_out(spec.reversed_taps.size())),
          d_decimation(spec.decimation),
          d_outputs_at_once(outputs_at_once(site)),
          d_frames(
              d_device.allocate<cf32>(d_outputs_at_once * d_layout.rows * d_layout.size)),
          d_spectra(d_device.allocate<cf32>(d_frames.size())),
          d_channels(d_device.allocate<channel>(spec.channels)),
          d_fft(d_device.plan_fft(d_layout.size, d_outputs_at_once * d_layout.rows,
                                  fft_direction::forward))
    {
        std::vector<float> taps = spec.reversed_taps;
        for (std::size_t i = 0; i < taps.size(); ++i) {
            const double place = int(i % d_layout.length) - d_layout.middle();
            const double root = std::sqrt(
                beta * beta -
                std::pow(std::numbers::pi * kernel_bins * place / d_layout.size, 2));
            taps[i] = float(taps[i] * d_peak * root / (kernel_bins * std::sinh(root)));
        }
        d_taps = d_device.upload(taps);
    }

    void tune(std::size_t which, const oscillator& to) override
    {
        const double bin = double(to.step) * 0x1p-64 * d_layout.size;
        const auto first = int(std::ceil(bin - kernel_bins / 2.));
        channel tuned{ to, (first + d_layout.size) % d_layout.size, {} };
        for (int i = 0; i < kernel_bins; ++i) {
            const double edge = 2 * (first + i - bin) / kernel_bins;
            tuned.weights[i] = float(
                std::cyl_bessel_i(0., beta * std::sqrt(std::max(1 - edge * edge, 0.))) /
                d_peak);
        }
        d_device.write(d_channels.data() + which, &tuned, sizeof tuned);
    }

    void run(queue& on, const cf32* oldest, std::uint64_t index, cf32* to,
             std::size_t outputs) override
    {
        const std::size_t width = d_channels.size();
        for (std::size_t done = 0; done < outputs; done += d_outputs_at_once) {
            const std::size_t count = std::min(d_outputs_at_once, outputs - done);
            const std::size_t frames = count * d_layout.rows;
            for_each(on, divide_up<std::size_t>(count, weigh_kernel::at_once),
                     d_taps.size(),
                     weigh_kernel{ oldest + done * d_decimation, d_taps.data(),
                                   d_frames.data(), d_layout, int(count), d_decimation });
            d_fft->run(on, d_frames.data(), d_spectra.data(), frames);
            for_each(on, count, width,
                     read_off_kernel{ d_spectra.data(), d_channels.data(),
                                      to + done * width, d_layout,
                                      index + done * d_decimation, d_decimation, width });
        }
    }

private:
    /// A power of two, for which there is an exact plan. A CPU's must stay in its cache.
    std::size_t outputs_at_once(const stage_site& site) const
    {
        const std::size_t points = site.device.is_gpu() ? 1 << 24 : 1 << 15;
        std::size_t outputs = 1;
        while (2 * outputs * d_layout.rows * d_layout.size <= points &&
               outputs < site.max_outputs)
            outputs *= 2;
        return outputs;
    }

    const double d_peak = std::cyl_bessel_i(0., beta);
    device& d_device;
    row_layout d_layout;
    std::size_t d_decimation;
    std::size_t d_outputs_at_once;
    buffer<cf32> d_frames;
    buffer<cf32> d_spectra;
    buffer<channel> d_channels;
    buffer<float> d_taps;
    std::unique_ptr<fft_plan> d_fft;
};

} // namespace

std::unique_ptr<method> make_shared_fft(const stage_site& site, const bank& spec)
{
    return std::make_unique<shared_fft>(site, spec);
}

} // namespace gr::cuband::tuners
