// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/tuner_bank.h>

#include "stages/checks.h"
#include "stages/fir.h"
#include "stages/oscillator.h"
#include "stages/tuners/method.h"

#include <gnuradio/cuband/lowpass.h>

#include <format>
#include <utility>

namespace gr::cuband::stage
{
namespace
{

/// Keeps the oscillators, and leaves the arithmetic to a method.
class runner : public stage_runner
{
public:
    runner(const stage_site& site, const tuners::bank& spec, double sample_rate,
           std::vector<double> frequencies, std::vector<bool> enabled)
        : d_sample_rate(sample_rate),
          d_decimation(spec.decimation),
          d_length(spec.reversed_taps.size()),
          d_frequencies(std::move(frequencies)),
          d_enabled(std::move(enabled)),
          d_offsets(spec.channels),
          d_method(is_direct(spec) ? make_direct(site, spec)
                                   : make_shared_fft(site, spec))
    {
        for (std::size_t channel = 0; channel < spec.channels; ++channel)
            tune(channel);
    }

    void reset(queue& /*on*/) override
    {
        d_next_output = 0;
        d_notes.clear();
        for (std::size_t channel = 0; channel < d_offsets.size(); ++channel)
            if (std::exchange(d_offsets[channel], 0) != 0)
                tune(channel);
    }

    void change(const std::vector<double>& frequencies, const std::vector<bool>& enabled)
    {
        for (std::size_t channel = 0; channel < frequencies.size(); ++channel) {
            const std::size_t notes = d_notes.size();
            const double old =
                std::exchange(d_frequencies[channel], frequencies[channel]);
            if (old != frequencies[channel]) {
                // The phase runs on at the sample under the middle of the taps.
                d_offsets[channel] += (step_of(old) - step_of(frequencies[channel])) *
                                      d_next_output * d_decimation;
                d_notes.push_back(
                    { d_next_output, channel, "freq", frequencies[channel] });
            }
            if (d_enabled[channel] != enabled[channel])
                d_notes.push_back(
                    { d_next_output, channel, "enabled", bool(enabled[channel]) });
            d_enabled[channel] = enabled[channel];
            if (d_notes.size() != notes)
                tune(channel);
        }
    }

    void process(const batch& work) override
    {
        work.notes.insert(work.notes.end(), d_notes.begin(), d_notes.end());
        d_notes.clear();
        d_next_output = work.first_output + work.outputs;
        const std::int64_t oldest =
            first_output_sample(work, d_decimation) - std::int64_t(d_length - 1);
        d_method->run(work.queue, static_cast<const cf32*>(work.input) + oldest,
                      work.first_input + oldest, static_cast<cf32*>(work.output),
                      work.outputs);
    }

private:
    static bool is_direct(const tuners::bank& spec)
    {
        const std::size_t length = spec.reversed_taps.size();
        return (spec.channels <= 12 && length <= 4096) || length <= 8;
    }

    std::uint64_t step_of(double frequency) const
    {
        return to_phase(static_cast<long double>(frequency) / d_sample_rate);
    }

    void tune(std::size_t channel)
    {
        const long double frequency = d_frequencies[channel];
        const std::uint64_t lead =
            to_phase(frequency / d_sample_rate * (d_length - 1) / 2);
        d_method->tune(channel, { step_of(d_frequencies[channel]),
                                  lead + d_offsets[channel], d_enabled[channel] });
    }

    double d_sample_rate;
    std::size_t d_decimation;
    std::size_t d_length;
    std::vector<double> d_frequencies;
    std::vector<bool> d_enabled;
    std::vector<std::uint64_t> d_offsets; // of phase, left by retunes
    std::unique_ptr<tuners::method> d_method;
    std::uint64_t d_next_output = 0;
    std::vector<stream_note> d_notes;
};

} // namespace

tuner_bank::tuner_bank(double sample_rate, std::vector<double> frequencies,
                       std::int64_t decimation, std::vector<float> taps)
    : d_sample_rate(sample_rate),
      d_frequencies(std::move(frequencies)),
      d_enabled(d_frequencies.size(), true),
      d_decimation(
          checked_range("tuner_bank", "decimation", decimation, 1, max_decimation)),
      d_taps(std::move(taps))
{
    check_rate("tuner_bank", sample_rate);
    check_values("tuner_bank", "frequencies", d_frequencies, max_channels);
    for (std::size_t channel = 0; channel < d_frequencies.size(); ++channel)
        check_frequency(channel, d_frequencies[channel]);
    if (d_taps.empty())
        d_taps = decimation == 1 ? std::vector<float>{ 1 }
                                 : lowpass(double(decimation), 0.5, 0.3, 62);
    check_values("tuner_bank", "taps", d_taps, max_taps);
}

void tuner_bank::check_frequency(std::size_t channel, double hertz) const
{
    if (!(std::abs(hertz) <= d_sample_rate / 2))
        refuse(
            "tuner_bank", std::format("frequencies[{}]", channel), hertz,
            std::format("an offset from the centre of at most half the sample rate, {}",
                        d_sample_rate / 2));
}

std::vector<double> tuner_bank::frequencies() const
{
    const auto lock = lock_parameters();
    return d_frequencies;
}

void tuner_bank::set_channel(std::int64_t channel, std::optional<double> frequency,
                             std::optional<bool> enabled)
{
    const auto lock = lock_parameters();
    checked_range("tuner_bank", "channel", channel, 0,
                  std::int64_t(d_frequencies.size()) - 1);
    check_frequency(channel, frequency.value_or(0));
    d_frequencies[channel] = frequency.value_or(d_frequencies[channel]);
    d_enabled[channel] = enabled.value_or(d_enabled[channel]);
    apply();
}

void tuner_bank::set_frequencies(const std::vector<double>& frequencies)
{
    const auto lock = lock_parameters();
    if (frequencies.size() != d_frequencies.size())
        refuse("tuner_bank", "the length of frequencies", frequencies.size(),
               std::format("{}, as at construction", d_frequencies.size()));
    for (std::size_t channel = 0; channel < frequencies.size(); ++channel)
        check_frequency(channel, frequencies[channel]);
    d_frequencies = frequencies;
    apply();
}

void tuner_bank::apply()
{
    update_runner<runner>(
        [this](runner& running) { running.change(d_frequencies, d_enabled); });
}

stage_geometry tuner_bank::geometry(const stream_format& input) const
{
    require_complex(input);
    stage_geometry shape;
    shape.output = { sample_type::cf32, d_frequencies.size() };
    shape.decimation = d_decimation;
    shape.history = d_taps.size() + d_decimation;
    // Not memory but time: it keeps a batch of a long filter from taking seconds.
    shape.expansion = 1 + d_taps.size() / d_decimation / 32;
    shape.input_rate = d_sample_rate;
    return shape;
}

std::unique_ptr<stage_runner> tuner_bank::make_runner(const stage_site& site) const
{
    const tuners::bank spec{ d_frequencies.size(),
                             d_decimation,
                             { d_taps.rbegin(), d_taps.rend() } };
    return std::make_unique<runner>(site, spec, d_sample_rate, d_frequencies, d_enabled);
}

} // namespace gr::cuband::stage
