// SPDX-License-Identifier: GPL-3.0-or-later
// The two ways to run a bank of tuners.
#pragma once

#include <gnuradio/cuband/stage.h>

namespace gr::cuband::tuners
{

/// Sample n is turned back by phase + n step.
struct oscillator {
    std::uint64_t step;
    std::uint64_t phase;
    bool enabled;
};

class method
{
public:
    virtual ~method() = default;
    /// The queue is idle.
    virtual void tune(std::size_t channel, const oscillator& to) = 0;
    /// \p oldest is the first sample under the taps of the first output, and \p index its
    /// number in the stream.
    virtual void run(queue& on, const cf32* oldest, std::uint64_t index, cf32* to,
                     std::size_t outputs) = 0;
};

struct bank {
    std::size_t channels;
    std::size_t decimation;
    std::vector<float> reversed_taps;
};

/// A product with each channel's own taps. For a few channels, or a few taps.
std::unique_ptr<method> make_direct(const stage_site& site, const bank& spec);
/// One FFT for each output, shared by all channels.
std::unique_ptr<method> make_shared_fft(const stage_site& site, const bank& spec);

} // namespace gr::cuband::tuners
