// SPDX-License-Identifier: GPL-3.0-or-later
// The light stages whose output needs no more of the past than one sample.
#include <gnuradio/cuband/stages/light.h>

#include "stages/checks.h"
#include "stages/oscillator.h"

#include <gnuradio/cuband/kernel.h>

namespace gr::cuband::stage
{
namespace
{

/// \p Rule gives an output from a pointer to its input, and its index in the batch.
template <class In, class Out, class Rule>
struct map_kernel {
    const In* from;
    Out* to;
    Rule rule;

    CUBAND_SHARED void operator()(int /*row*/, int i) const { to[i] = rule(from + i, i); }
};

/// \p RuleFor makes the rule for each batch. An item has \p width values.
template <class In, class Out, class RuleFor>
class map_runner : public stage_runner
{
public:
    map_runner(std::size_t width, RuleFor rule_for)
        : d_width(width), d_rule_for(std::move(rule_for))
    {
    }

    void process(const batch& work) override
    {
        const auto rule = d_rule_for(work);
        for_each(work.queue, 1, work.inputs * d_width,
                 map_kernel<In, Out, std::remove_const_t<decltype(rule)>>{
                     static_cast<const In*>(work.input), static_cast<Out*>(work.output),
                     rule });
    }

private:
    std::size_t d_width;
    RuleFor d_rule_for;
};

template <class In, class Out, class RuleFor>
std::unique_ptr<stage_runner> mapping(std::size_t width, RuleFor rule_for)
{
    return std::make_unique<map_runner<In, Out, RuleFor>>(width, std::move(rule_for));
}

std::size_t floats_in(const stream_format& format)
{
    return format.item_bytes() / sizeof(float);
}

struct turn {
    std::uint64_t phase;
    std::uint64_t step;
    int width;
    CUBAND_SHARED cf32 operator()(const cf32* x, int i) const
    {
        return *x * phasor(phase + i / width * step);
    }
};

struct scale {
    float factor;
    CUBAND_SHARED float operator()(const float* x, int /*i*/) const
    {
        return *x * factor;
    }
};

struct modulus {
    bool squared;
    CUBAND_SHARED float operator()(const cf32* x, int /*i*/) const
    {
        return squared ? cuband::power(*x) : sqrtf(cuband::power(*x));
    }
};

struct phase_step {
    float gain;
    int width;
    CUBAND_SHARED float operator()(const cf32* x, int /*i*/) const
    {
        const cf32 turned = *x * conjugate(x[-width]);
        return turned.re == 0 && turned.im == 0 ? 0 : gain * atan2f(turned.im, turned.re);
    }
};

template <class Integer>
struct saturate {
    CUBAND_SHARED Integer operator()(const float* x, int /*i*/) const
    {
        constexpr float full_scale = 1 << (8 * sizeof(Integer) - 1);
        return std::isnan(*x) ? 0
                              : Integer(rintf(clamped(*x * full_scale, -full_scale,
                                                      full_scale - 1)));
    }
};

sample_type packed_type(const std::string& format)
{
    if (format != "cs16" && format != "cs8" && format != "s16")
        refuse("pack", "format", std::quoted(format), "cs16, cs8 or s16");
    return parse_sample_type(format);
}

} // namespace

light_stage::light_stage(std::string name, takes input, std::optional<sample_type> gives,
                         double input_rate)
    : d_name(std::move(name)), d_takes(input), d_gives(gives), d_input_rate(input_rate)
{
}

stage_geometry light_stage::geometry(const stream_format& input) const
{
    if (d_takes == takes::complex)
        require_complex(input);
    if (d_takes == takes::real && input.type != sample_type::f32)
        throw std::invalid_argument("it takes f32");
    require_floats(input);
    stage_geometry shape;
    shape.output = { d_gives.value_or(input.type), input.width, input.bins };
    shape.input_rate = d_input_rate;
    return shape;
}

frequency_shift::frequency_shift(double sample_rate, double frequency)
    : light_stage("frequency_shift", takes::complex, {}, sample_rate),
      d_sample_rate(sample_rate)
{
    check_rate("frequency_shift", sample_rate);
    set_frequency(frequency);
}

void frequency_shift::set_frequency(double frequency)
{
    *d_live = checked_finite("frequency_shift", "frequency", frequency);
}

std::unique_ptr<stage_runner> frequency_shift::make_runner(const stage_site& site) const
{
    const auto width = int(site.input.width);
    auto rule_for = [frequency = d_live, rate = d_sample_rate, width,
                     next = std::uint64_t(0)](const batch& work) mutable {
        const turn rule{ work.first_input == 0 ? 0 : next,
                         to_phase(static_cast<long double>(*frequency) / rate), width };
        next = rule.phase + work.inputs * rule.step;
        return rule;
    };
    return mapping<cf32, cf32>(width, rule_for);
}

gain::gain(double factor) : light_stage("gain", takes::both, {}) { set_factor(factor); }

void gain::set_factor(double factor)
{
    *d_live = checked_finite("gain", "factor", factor);
}

std::unique_ptr<stage_runner> gain::make_runner(const stage_site& site) const
{
    return mapping<float, float>(floats_in(site.input), [factor = d_live](const batch&) {
        return scale{ float(*factor) };
    });
}

magnitude::magnitude() : light_stage("magnitude", takes::complex, sample_type::f32) {}

std::unique_ptr<stage_runner> magnitude::make_runner(const stage_site& site) const
{
    return mapping<cf32, float>(site.input.width,
                                [](const batch&) { return modulus{ false }; });
}

power::power() : light_stage("power", takes::complex, sample_type::f32) {}

std::unique_ptr<stage_runner> power::make_runner(const stage_site& site) const
{
    return mapping<cf32, float>(site.input.width,
                                [](const batch&) { return modulus{ true }; });
}

fm_demod::fm_demod(double gain)
    : light_stage("fm_demod", takes::complex, sample_type::f32)
{
    *d_live = checked_finite("fm_demod", "gain", gain);
}

stage_geometry fm_demod::geometry(const stream_format& input) const
{
    stage_geometry shape = light_stage::geometry(input);
    shape.history = 1;
    return shape;
}

std::unique_ptr<stage_runner> fm_demod::make_runner(const stage_site& site) const
{
    const phase_step rule{ float(*d_live), int(site.input.width) };
    return mapping<cf32, float>(site.input.width, [rule](const batch&) { return rule; });
}

pack::pack(const std::string& format)
    : light_stage("pack", format == "s16" ? takes::real : takes::complex,
                  packed_type(format))
{
}

std::unique_ptr<stage_runner> pack::make_runner(const stage_site& site) const
{
    if (geometry(site.input).output.type == sample_type::cs8)
        return mapping<float, std::int8_t>(
            floats_in(site.input), [](const batch&) { return saturate<std::int8_t>{}; });
    return mapping<float, std::int16_t>(
        floats_in(site.input), [](const batch&) { return saturate<std::int16_t>{}; });
}

} // namespace gr::cuband::stage
