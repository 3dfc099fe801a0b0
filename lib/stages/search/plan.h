// SPDX-License-Identifier: GPL-3.0-or-later
// The sizes of a search, and the thresholds that follow from its false-alarm rate.
#pragma once

#include <gnuradio/cuband/kernel.h>
#include <gnuradio/cuband/stages/wideband_search.h>

namespace gr::cuband::search
{

/// Bursts are found in spectrograms of up to so many sizes. A finer one may follow them.
constexpr int burst_scales = 3;
/// The logarithms of the shortest frame, and of the ratio between two burst scales.
constexpr int fewest_bits = 6;
constexpr int scale_bits = 4;
constexpr int most_burst_bits = fewest_bits + scale_bits * (burst_scales - 1);
constexpr int longest_burst_frame = 1 << most_burst_bits;
/// A step has so many frames of the finest scale, and a chunk of the finest burst scale.
constexpr int step_frames = 16;
constexpr int longest_chunk = step_frames * longest_burst_frame;
constexpr int max_long_sums = 4;

/// Bursts are sought in windows of two chunks, and lasting signals in windows of two
/// steps. Windows overlap by half. All lengths are powers of two, in samples.
struct plan {
    int finest_bits; ///< the logarithm of the longest frame
    int top;         ///< the finest scale of the bursts
    int finest;      ///< top, or the one after it
    int level_scale; ///< the one on which the noise floor is measured
    int long_sums;
    int long_steps[max_long_sums]; ///< the steps in each longer sum of spectra, rising
    bool real_samples;
    float noise_floor; ///< a power per sample; 0 to measure it
    float join_gap;    ///< samples; negative to go by the bandwidth
    float sample_rate; ///< for which it is made
    float lte_slot;    ///< samples

    /// The logarithm of a scale's size.
    CUBAND_SHARED int bits(int scale) const
    {
        return scale > top ? finest_bits
                           : least(fewest_bits + scale_bits * scale, finest_bits);
    }
    /// Both the bins of a frame and its length.
    CUBAND_SHARED int size(int scale) const { return 1 << bits(scale); }
    CUBAND_SHARED int first_bin(int scale) const
    {
        return real_samples ? size(scale) / 2 : 0;
    }
    CUBAND_SHARED int chunk() const { return step_frames * size(top); }
    CUBAND_SHARED int step() const { return step_frames * size(finest); }
    /// The samples that are transformed together.
    CUBAND_SHARED int unit() const { return most(chunk(), size(finest)); }
    /// The length of the longest sum.
    std::int64_t integration() const
    {
        return std::int64_t(step()) * (long_sums == 0 ? 2 : long_steps[long_sums - 1]);
    }
};

/// \throws std::invalid_argument for a setting that is out of range
plan plan_for(double sample_rate, const search_choices& choices, bool real_samples);
/// Where the windows of \p main are too long for a live user, a plan with short ones.
std::optional<plan> early_plan_for(const plan& main, double sample_rate);

/// Sums of 16 cells, from 1 bin by 16 frames up to 8 bins by 2 frames.
constexpr int tile_shapes = 4;
/// A seed is 2 by 2 tiles. The coarsest scale also has 4 of the flattest side by side.
constexpr int seed_shapes = tile_shapes + 1;
constexpr int seed_cells = 64;

struct thresholds {
    /// The mean ratio to the background that a seed must pass.
    float of_seed[seed_shapes];
    /// The log-likelihood ratio, in nats, that noise reaches at the false-alarm rate.
    float evidence;
};

thresholds thresholds_for(double false_alarm_rate);

} // namespace gr::cuband::search
