// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/peaks.h"
#include "stages/search/sighting.h"

namespace gr::cuband::search
{

/// What the lasting signals of each window add to the noise, in the unit of its spectrum.
struct occupancy {
    float* values;
    plan sizes;

    /// Two arrays of the top scale, for signals and for skirts, then the coarser scales.
    CUBAND_SHARED int length() const { return 3 * sizes.size(sizes.top) + sizes.size(0); }
    CUBAND_SHARED float* of(int window, int scale) const
    {
        const int top = sizes.size(sizes.top);
        return values + std::size_t(window) * length() +
               (scale == sizes.top ? 0
                : scale == 0       ? 3 * top
                                   : 2 * top);
    }
    CUBAND_SHARED float* skirts(int window) const
    {
        return of(window, sizes.top) + sizes.size(sizes.top);
    }
};

/// The sightings of each spectrum, on the device.
struct sighting_list {
    int* counts; ///< may pass the capacity
    sighting* rows;
    int capacity; ///< for one spectrum

    CUBAND_SHARED sighting* of(int spectrum) const
    {
        return rows + std::size_t(spectrum) * capacity;
    }
    CUBAND_SHARED void add(int spectrum, const sighting& seen) const
    {
        if (const int index = take_ticket(counts[spectrum]); index < capacity)
            of(spectrum)[index] = seen;
    }
};

/// Finds the signals of the mean spectra that last, and leaves the rest to the bursts.
class lasting_detector
{
public:
    lasting_detector(device& on, const plan& sizes, int max_spectra, int max_windows);

    /// The most sightings of one spectrum.
    static int capacity_for(const plan& sizes);
    occupancy find(queue& on, const spectra_view& spectra, float evidence,
                   const sighting_table& to);

private:
    buffer<int> d_counts; // of peaks, then of sightings
    buffer<peak> d_peaks;
    buffer<sighting> d_sightings;
    buffer<float> d_occupancy;
};

} // namespace gr::cuband::search
