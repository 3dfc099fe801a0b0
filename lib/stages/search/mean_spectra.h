// SPDX-License-Identifier: GPL-3.0-or-later
// Mean spectra of the finest scale, over windows of two steps and over longer times.
#pragma once

#include "stages/search/noise_floor.h"

namespace gr::cuband::search
{

/// The sums over the frames of one step or more. Each frame counts in units of the noise
/// at its time, so that a change of gain does not show.
struct spectrum_sums {
    float* values;
    int bins;

    static constexpr int beside_bins = bands + 2 * step_frames;
    CUBAND_SHARED static int length(int bins) { return 2 * bins + beside_bins; }

    CUBAND_SHARED float* powers() const { return values; }
    CUBAND_SHARED float* squares() const { return values + bins; }
    CUBAND_SHARED float* floors() const { return squares() + bins; }
    /// Of a single step: 1 over the unit of each frame.
    CUBAND_SHARED float* weights() const { return floors() + bands; }
    /// How many frames are not silent, and the sum of their units.
    CUBAND_SHARED float& frames() const { return weights()[step_frames]; }
    CUBAND_SHARED float& units() const { return weights()[step_frames + 1]; }
};

/// A mean spectrum at resolutions that fall by 4 from level to level.
struct pyramid {
    float* ratio;   ///< to the floor, without the peaks of the finer levels
    float* freedom; ///< the degrees of freedom of that ratio
    float* covered; ///< the share of the cell that those peaks took
    float* rest;    ///< the ratio without this level's peaks too
    float* whole;   ///< the ratio with all peaks
    int count;

    /// A signal of the whole band is within the reach of a peak at the last level.
    static constexpr int reach = 64;
    static constexpr int arrays = 5;
    CUBAND_SHARED static int length(int bins) { return bins + bins / 2; }
    CUBAND_SHARED bool is_last() const { return count <= reach; }
    CUBAND_SHARED pyramid coarser(int levels = 1) const
    {
        pyramid result = *this;
        for (; levels > 0; --levels)
            result = { result.ratio + result.count,   result.freedom + result.count,
                       result.covered + result.count, result.rest + result.count,
                       result.whole + result.count,   result.count / 4 };
        return result;
    }
};

/// The mean spectra of one batch: first those of its windows, then the longer ones.
struct spectra_view {
    cell_view view; ///< from the start of the first window
    int windows;
    int count;
    float* steps; ///< a ring of sums, and a last one of zeros
    int step_capacity;
    int first_step; ///< the place of the first window's first step
    float* longer;  ///< the sums of the longer spectra
    float* floors;  ///< of each spectrum and band
    float* pyramids;

    CUBAND_SHARED int bins() const { return view.sizes.size(view.sizes.finest); }
    CUBAND_SHARED spectrum_sums sums_at(float* all, int index) const
    {
        return { all + std::size_t(index) * spectrum_sums::length(bins()), bins() };
    }
    /// Zeros if it lies past the samples.
    CUBAND_SHARED spectrum_sums step(int index) const
    {
        const bool exists = std::int64_t(index) * view.sizes.step() < view.samples;
        return sums_at(steps,
                       exists ? (first_step + index) % step_capacity : step_capacity);
    }
    /// A spectrum is the sum of its parts 0 and 1.
    CUBAND_SHARED spectrum_sums part(int spectrum, int which) const
    {
        if (spectrum < windows)
            return step(spectrum + which);
        return which == 0 ? sums_at(longer, spectrum - windows)
                          : sums_at(steps, step_capacity);
    }
    CUBAND_SHARED float frames(int spectrum) const
    {
        return part(spectrum, 0).frames() + part(spectrum, 1).frames();
    }
    /// The mean power per sample in which a spectrum and its floor count.
    CUBAND_SHARED float unit(int spectrum) const
    {
        return (part(spectrum, 0).units() + part(spectrum, 1).units()) / frames(spectrum);
    }
    CUBAND_SHARED float floor_at(int spectrum, int bin) const
    {
        return floors[spectrum * bands + int(std::int64_t(bin) * bands / bins())];
    }
    CUBAND_SHARED pyramid pyramid_of(int spectrum) const
    {
        const std::size_t length = pyramid::length(bins());
        float* first = pyramids + pyramid::arrays * length * spectrum;
        return { first,
                 first + length,
                 first + 2 * length,
                 first + 3 * length,
                 first + 4 * length,
                 bins() };
    }
};

/// The steps of a segment that one batch completes.
struct step_range {
    std::int64_t first;
    std::int64_t end;
    bool ends_segment;

    /// A window takes two steps, or the only one.
    std::int64_t first_window() const { return most<std::int64_t>(first - 1, 0); }
    int windows() const
    {
        return first == end ? 0 : int(most<std::int64_t>(end - 1, 1) - first_window());
    }
    /// The sums of \p length steps that it completes. The end completes the last.
    int sums(int length) const
    {
        return int((ends_segment ? divide_up<std::int64_t>(end, length) : end / length) -
                   first / length);
    }
};

/// Makes the mean spectra, their floors, and the finest level of their pyramids.
class mean_spectra
{
public:
    mean_spectra(device& on, const plan& sizes, int max_steps);

    int capacity() const { return d_capacity; }
    /// \p noise begins with the first window of \p steps.
    spectra_view compute(queue& on, const floor_work& noise, const step_range& steps);

private:
    int d_step_capacity;
    int d_capacity;
    buffer<float> d_steps;
    buffer<float> d_running; // a sum for each length
    buffer<float> d_longer;
    buffer<float> d_quiet_levels;
    buffer<float> d_independent_frames;
    buffer<float> d_floors;
    buffer<float> d_pyramids;
};

} // namespace gr::cuband::search
