// SPDX-License-Identifier: GPL-3.0-or-later
// Samples the power of one band over a window, to tell when its signal was on.
#pragma once

#include "stages/search/mean_spectra.h"
#include "stages/search/measures.h"

namespace gr::cuband::search
{

constexpr int max_probes = 128;

/// Probe i stands for the frames from `first_frame(i)` to `first_frame(i + 1)`, and
/// holds the mean of the first few of them. It is 0 if they are silent.
struct probes {
    float* values;
    int count;
    int scale;
    int frames;
    float cells; ///< in one probe
    float mean;
    float variance; ///< relative to the square of the mean

    CUBAND_SHARED int first_frame(int i) const
    {
        return int(std::int64_t(i) * frames / count);
    }
};

/// \p wanted is the number of cells in a probe.
CUBAND_SHARED inline probes take_probes(team<32> warp, const spectra_view& spectra,
                                        int window, int scale, float low, float high,
                                        int wanted, float* storage)
{
    const int step = spectra.view.sizes.step();
    const cell_view view = spectra.view.part(window * step, 2 * step);
    const range bins = bins_between(view, scale, low, high);
    const int frames = view.frames(scale);
    const int count = least(frames, max_probes);
    const int depth = clamped(wanted / bins.count(), 1, frames / count);
    probes result{ storage, count, scale, frames, float(depth * bins.count()), 0, 0 };
    const float* weights[2] = { spectra.step(window).weights(),
                                spectra.step(window + 1).weights() };
    const float unit = spectra.unit(window);
    const int shift = view.sizes.bits(view.sizes.finest) - view.sizes.bits(scale);
    float total = 0;
    float squares = 0;
    float plain_total = 0;
    float plain_squares = 0;
    int sound = 0;
    warp.sync();
    for (int i = warp.lane(); i < count; i += warp.lanes()) {
        const int first = result.first_frame(i);
        float sum = 0;
        for (int frame = first; frame < first + depth; ++frame)
            sum += sum_of_bins(view, scale, frame, bins);
        const int slab = first >> shift;
        const float value =
            sum / result.cells *
            (slab < step_frames ? weights[0] : weights[1])[slab % step_frames];
        storage[i] = value;
        total += value;
        squares += value * value;
        const float plain = sum / result.cells / unit;
        plain_total += plain;
        plain_squares += plain * plain;
        sound += int(value > 0);
    }
    warp.sync();
    const auto usable = float(most(warp.sum(sound), 1));
    result.mean = warp.sum(total) / usable;
    // In a full band the measured gains may vary where the true one does not.
    const float plain_mean = warp.sum(plain_total) / usable;
    result.variance = least(warp.sum(squares) / (result.mean * result.mean),
                            warp.sum(plain_squares) / (plain_mean * plain_mean)) /
                          usable -
                      1;
    return result;
}

struct on_time {
    range probes;
    float level;
    float evidence;
};

/// The first stretch from probe \p from on in which the level is \p high rather than
/// \p low. A pause ends it if it is worth \p pause nats. Half of that keeps it from
/// reaching an end of the window.
CUBAND_SHARED inline on_time next_on_time(const probes& taken, int from, float low,
                                          float high, float pause)
{
    const float boundary = boundary_between(low, high);
    const float weight = taken.cells * independent_share * (1 / low - 1 / high);
    range found{ from, from };
    float score = from == 0 ? pause / 4 : 0;
    float best = 0;
    int first = from;
    int i = from;
    for (; i < taken.count; ++i) {
        score += weight * (least(taken.values[i], model_margin * high) - boundary);
        if (score > best) {
            best = score;
            found = { first, i + 1 };
        }
        if (score <= 0 && best < pause) {
            score = 0;
            first = i + 1;
        }
        if (best - score >= pause)
            break;
    }
    if (i == taken.count && first == found.first && best - score < pause / 4)
        found.end = taken.count;
    float total = 0;
    for (int each = found.first; each < found.end; ++each)
        total += taken.values[each];
    return { found, total / float(most(found.count(), 1)), best };
}

} // namespace gr::cuband::search
