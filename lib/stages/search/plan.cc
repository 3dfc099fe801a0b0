// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/plan.h"

#include "device/refuse.h"
#include "stages/search/constants.h"

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>

namespace gr::cuband::search
{
namespace
{

const char* const owner = "wideband_search";
constexpr int most_bits = 22;

void set_scales(plan& sizes, int finest_bits)
{
    const int top_bits = std::min(finest_bits, most_burst_bits);
    sizes.finest_bits = finest_bits;
    sizes.top = divide_up(top_bits - fewest_bits, scale_bits);
    sizes.finest = finest_bits > top_bits ? sizes.top + 1 : sizes.top;
    sizes.level_scale = top_bits >= fewest_bits + scale_bits ? 1 : 0;
}

int finest_bits_for(double sample_rate, const std::optional<double>& resolution)
{
    const double finest = std::ldexp(sample_rate, -most_bits);
    if (resolution && !(*resolution >= finest))
        refuse(owner, "resolution", *resolution,
               std::format("at least {:g} Hz, which is sample_rate / 2^{}", finest,
                           most_bits));
    const double bins = resolution ? sample_rate / *resolution
                                   : std::max<double>(sample_rate / default_resolution,
                                                      longest_burst_frame);
    return int(std::clamp<double>(std::ceil(std::log2(bins)), fewest_bits, most_bits));
}

/// Each sum is four times as long as the one before, as the window's is at least twice.
void set_long_sums(plan& sizes, double sample_rate, const std::optional<double>& seconds)
{
    constexpr double most_steps = 1 << 20;
    const double step_seconds = sizes.step() / sample_rate;
    if (seconds && !(*seconds > 0 && *seconds <= most_steps * step_seconds))
        refuse(owner, "integration", *seconds,
               std::format("above 0 and at most {:g} s", most_steps * step_seconds));
    const double steps = seconds ? *seconds / step_seconds
                                 : std::max(default_integration / step_seconds, 8.);
    const int ratio = std::max(4, int(std::pow(steps / 2, 1. / max_long_sums)));
    for (auto length = int(std::lround(std::min(steps, most_steps)));
         length >= 4 && sizes.long_sums < max_long_sums; length /= ratio)
        sizes.long_steps[sizes.long_sums++] = length;
    std::reverse(sizes.long_steps, sizes.long_steps + sizes.long_sums);
}

} // namespace

plan plan_for(double sample_rate, const search_choices& choices, bool real_samples)
{
    plan sizes{};
    sizes.real_samples = real_samples;
    sizes.sample_rate = float(sample_rate);
    sizes.lte_slot = float(sample_rate * lte_slot_seconds);
    set_scales(sizes, finest_bits_for(sample_rate, choices.resolution));
    set_long_sums(sizes, sample_rate, choices.integration);
    if (const auto decibels = choices.noise_floor) {
        if (!(std::abs(*decibels) <= 200))
            refuse(owner, "noise_floor", *decibels, "from -200 to 200 dB");
        sizes.noise_floor = float(std::pow(10, *decibels / 10));
    }
    if (choices.join_gap && !(*choices.join_gap >= 0 && *choices.join_gap <= 3600))
        refuse(owner, "join_gap", *choices.join_gap, "from 0 to 3600 s");
    sizes.join_gap = choices.join_gap ? float(*choices.join_gap * sample_rate) : -1;
    return sizes;
}

std::optional<plan> early_plan_for(const plan& main, double sample_rate)
{
    // A signal waits for up to one and a half steps until it is in a window's middle.
    const double samples = longest_wait * sample_rate;
    if (1.5 * main.step() <= samples || main.finest_bits == fewest_bits)
        return std::nullopt;
    plan early = main;
    early.long_sums = 0;
    set_scales(early, int(std::clamp<double>(
                          std::floor(std::log2(samples / step_frames)), fewest_bits,
                          std::min(main.finest_bits - 1, most_burst_bits))));
    return early;
}

// The power of noise in a seed is close to gamma distributed. Neighbouring bins share
// some of it through the taper, so a wide seed has fewer degrees of freedom.
thresholds thresholds_for(double false_alarm_rate)
{
    constexpr std::array<double, 4> bin_correlation{ 56 / 172., 33 / 172., 12 / 172.,
                                                     10 / 172. };
    constexpr double seeds_per_sample = (burst_scales * tile_shapes + 1) / 16.;
    thresholds result{};
    for (int shape = 0; shape < seed_shapes; ++shape) {
        const int bins = 2 << shape;
        double variance = 1;
        for (int apart = 1; apart < bins && apart <= 4; ++apart)
            variance += 2 * (1 - double(apart) / bins) *
                        std::pow(bin_correlation.at(apart - 1), 2);
        const double freedom = seed_cells / variance;
        result.of_seed[shape] = static_cast<float>(
            boost::math::gamma_q_inv(freedom, false_alarm_rate / seeds_per_sample) /
            freedom);
    }
    result.evidence = float(-std::log(false_alarm_rate));
    return result;
}

} // namespace gr::cuband::search
