// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/seeds.h"

namespace gr::cuband::search
{

/// Finds the signals that start or stop within a window of two chunks.
class burst_detector
{
public:
    burst_detector(device& on, const plan& sizes, int max_windows);

    /// The most sightings of one window.
    static int capacity_for(const plan& sizes) { return most(sizes.chunk() / 128, 64); }
    /// Supplies the memory that \p windows names.
    /// The seeds are found on \p on, which then goes on, and boxes are fitted to them on
    /// fits().
    void find(queue& on, burst_windows windows, const sighting_table& to);
    queue& fits() const { return *d_fits; }

private:
    buffer<float> d_backgrounds;
    buffer<int> d_seed_counts;
    buffer<seed> d_seeds;
    buffer<std::uint8_t> d_masks;
    buffer<sighting> d_found;
    std::unique_ptr<event> d_seeded;
    std::unique_ptr<queue> d_fits; // last, so that it ends before any memory goes
};

} // namespace gr::cuband::search
