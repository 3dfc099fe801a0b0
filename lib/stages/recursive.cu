// SPDX-License-Identifier: GPL-3.0-or-later
//
// The light stages with a state s[n] = pole s[n-1] + u[n]. A batch is cut into runs.
// First each run is summed from a state of zero, all at once; then the true states
// between the runs follow in one short pass; then each run is done again from its true
// state.
#include <gnuradio/cuband/stages/light.h>

#include "stages/checks.h"

#include <gnuradio/cuband/kernel.h>

#include <numbers>
#include <sstream>

namespace gr::cuband::stage
{
namespace
{

/// A \p Rule has the types `in` and `out`, a `pole`, `drive(x)` for u, and `result(x,
/// s)`.
template <class Rule>
struct run_kernel {
    const Rule::in* from;
    Rule::out* to;  // null in the first pass
    double* states; // for each run and channel
    Rule rule;
    int items;
    int run_length;
    std::size_t width;

    CUBAND_SHARED void operator()(int run, int channel) const
    {
        double state = to == nullptr ? 0 : states[run * width + channel];
        const int end = least((run + 1) * run_length, items);
        for (int item = run * run_length; item < end; ++item) {
            const auto* x = from + item * width + channel;
            const double drive = rule.drive(x);
            // One broken sample must not stay in the state for ever.
            state = rule.pole * state + (std::isfinite(drive) ? drive : 0);
            if (to != nullptr)
                to[item * width + channel] = rule.result(x, state);
        }
        if (to == nullptr)
            states[run * width + channel] = state;
    }
};

/// Replaces each run's own sum with the state in which it starts.
struct carry_kernel {
    double* states;
    double* carried;
    double decay;      // over a whole run
    double last_decay; // over the last, which may be shorter
    int runs;
    std::size_t width;
    bool wraps; // the state is a phase in turns

    CUBAND_SHARED void operator()(int /*row*/, int channel) const
    {
        constexpr int at_once = 8; // so that loads need not wait for each other
        double state = carried[channel];
        for (int first = 0; first < runs; first += at_once) {
            double sums[at_once];
            CUBAND_UNROLL
            for (int i = 0; i < at_once; ++i)
                sums[i] = states[least(first + i, runs - 1) * width + channel];
            CUBAND_UNROLL
            for (int i = 0; i < at_once; ++i) {
                if (first + i >= runs)
                    break;
                states[(first + i) * width + channel] = state;
                state = state * (first + i == runs - 1 ? last_decay : decay) + sums[i];
            }
        }
        carried[channel] = wraps ? state - floor(state) : state;
    }
};

template <class Rule>
class runner : public stage_runner
{
public:
    runner(const stage_site& site, std::function<Rule()> current_rule)
        : d_current_rule(std::move(current_rule)),
          d_width(site.input.width),
          d_run_length(std::max(16, int(std::sqrt(double(site.max_inputs)) / 4))),
          d_states(site.device.allocate<double>(
              divide_up<std::size_t>(site.max_inputs, d_run_length) * d_width)),
          d_carried(site.device.allocate<double>(d_width))
    {
    }

    void reset(queue& on) override
    {
        on.zero(d_carried.data(), d_width * sizeof(double));
    }

    void process(const batch& work) override
    {
        const auto items = int(work.inputs);
        const int runs = divide_up(items, d_run_length);
        run_kernel<Rule> kernel{ static_cast<const Rule::in*>(work.input),
                                 nullptr,
                                 d_states.data(),
                                 d_current_rule(),
                                 items,
                                 d_run_length,
                                 d_width };
        const double pole = kernel.rule.pole;
        for_each(work.queue, runs, d_width, kernel);
        for_each(work.queue, 1, d_width,
                 carry_kernel{ d_states.data(), d_carried.data(),
                               std::pow(pole, d_run_length),
                               std::pow(pole, items - (runs - 1) * d_run_length), runs,
                               d_width, pole == 1 });
        kernel.to = static_cast<Rule::out*>(work.output);
        for_each(work.queue, runs, d_width, kernel);
    }

private:
    std::function<Rule()> d_current_rule;
    std::size_t d_width;
    int d_run_length;
    buffer<double> d_states;
    buffer<double> d_carried;
};

template <class Rule>
std::unique_ptr<stage_runner> with_fixed(const stage_site& site, const Rule& rule)
{
    return std::make_unique<runner<Rule>>(site, [rule] { return rule; });
}

struct envelope_rule {
    using in = cf32;
    using out = float;
    double pole;

    CUBAND_SHARED double drive(const cf32* x) const
    {
        return (1 - pole) * sqrtf(cuband::power(*x));
    }
    CUBAND_SHARED static float result(const cf32* x, double carrier)
    {
        return sqrtf(cuband::power(*x)) - float(carrier);
    }
};

struct phase_rule {
    using in = float;
    using out = cf32;
    double pole;
    double turns_per_unit;

    CUBAND_SHARED double drive(const float* x) const { return turns_per_unit * *x; }
    CUBAND_SHARED static cf32 result(const float* /*x*/, double turns)
    {
        const auto angle = float(2 * std::numbers::pi * (turns - rint(turns)));
        return { cosf(angle), sinf(angle) };
    }
};

struct deemphasis_rule {
    using in = float;
    using out = float;
    double pole;
    int width;

    CUBAND_SHARED double drive(const float* x) const
    {
        return (1 - pole) / 2 * (*x + x[-width]);
    }
    CUBAND_SHARED static float result(const float* /*x*/, double state)
    {
        return float(state);
    }
};

struct squelch_rule {
    using in = cf32;
    using out = cf32;
    double pole;
    double threshold;

    CUBAND_SHARED double drive(const cf32* x) const
    {
        return (1 - pole) * cuband::power(*x);
    }
    CUBAND_SHARED cf32 result(const cf32* x, double level) const
    {
        return level < threshold ? cf32{} : *x;
    }
};

double checked_alpha(const std::string& owner, double alpha)
{
    if (!(alpha >= 1e-12 && alpha <= 1))
        refuse(owner, "alpha", alpha, "from 1e-12 to 1");
    return alpha;
}

} // namespace

am_demod::am_demod(double alpha)
    : light_stage("am_demod", takes::complex, sample_type::f32),
      d_alpha(checked_alpha("am_demod", alpha))
{
}

std::unique_ptr<stage_runner> am_demod::make_runner(const stage_site& site) const
{
    return with_fixed(site, envelope_rule{ 1 - d_alpha });
}

fm_mod::fm_mod(double sensitivity)
    : light_stage("fm_mod", takes::real, sample_type::cf32),
      d_sensitivity(checked_finite("fm_mod", "sensitivity", sensitivity))
{
}

std::unique_ptr<stage_runner> fm_mod::make_runner(const stage_site& site) const
{
    return with_fixed(site, phase_rule{ 1, d_sensitivity / (2 * std::numbers::pi) });
}

deemphasis::deemphasis(double sample_rate, double tau)
    : light_stage("deemphasis", takes::real, {}, sample_rate)
{
    check_rate("deemphasis", sample_rate);
    if (!(tau * sample_rate * std::numbers::pi > 1 && tau * sample_rate < 1e9))
        refuse("deemphasis", "tau", tau,
               (std::ostringstream() << "from " << 1 / (std::numbers::pi * sample_rate)
                                     << " s to 10^9 samples")
                   .str());
    // The bilinear transform, with the corner frequency kept in its place.
    const double warped = std::tan(1 / (2 * tau * sample_rate));
    d_pole = (1 - warped) / (1 + warped);
}

stage_geometry deemphasis::geometry(const stream_format& input) const
{
    stage_geometry shape = light_stage::geometry(input);
    shape.history = 1;
    return shape;
}

std::unique_ptr<stage_runner> deemphasis::make_runner(const stage_site& site) const
{
    return with_fixed(site, deemphasis_rule{ d_pole, int(site.input.width) });
}

squelch::squelch(double threshold_db, double alpha)
    : light_stage("squelch", takes::complex, {}), d_alpha(checked_alpha("squelch", alpha))
{
    set_threshold(threshold_db);
}

void squelch::set_threshold(double threshold_db)
{
    *d_live = std::pow(10., checked_finite("squelch", "threshold_db", threshold_db) / 10);
}

std::unique_ptr<stage_runner> squelch::make_runner(const stage_site& site) const
{
    return std::make_unique<runner<squelch_rule>>(
        site, [pole = 1 - d_alpha, threshold = d_live] {
            return squelch_rule{ pole, *threshold };
        });
}

} // namespace gr::cuband::stage
