// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/cells.h"

namespace gr::cuband::search
{

constexpr int window_slabs = 2 * chunk_slabs;

/// The noise in a window of two chunks: a level for each band times a gain for each slab.
struct noise_model {
    float measured[bands]; ///< in this window alone
    float anchor;          ///< the level of the quietest bands; 0 if there is no estimate
    float remembered[bands];   ///< with earlier windows in mind
    float level[bands];        ///< with what the taper leaks from other bands
    float coarse_level[bands]; ///< the same at the coarsest scale
    float gain[window_slabs];
    float doubt; ///< thresholds are raised by this factor for the floor's own error
};

/// The windows of one batch: window i begins with chunk `first + i` of the view.
struct floor_work {
    cell_view view;
    noise_model* models; ///< a ring with one for each chunk, by where its window begins
    bool begins_segment; ///< with the view

    CUBAND_SHARED noise_model& model(int window) const
    {
        const int sample = window * view.sizes.chunk();
        return models[view.chunk_index(window < 0 ? view.ring + sample : sample)];
    }

    /// The model that ends with the chunk of \p sample, or else the first of the segment.
    /// \p slab is set to the slab of that sample in it.
    CUBAND_SHARED const noise_model& model_at(int sample, int& slab) const
    {
        const int slabs = sample >> view.sizes.bits(view.sizes.top);
        const int window = most(slabs / chunk_slabs - 1, begins_segment ? 0 : -1);
        slab = slabs - window * chunk_slabs;
        return model(window);
    }
};

/// Fills the models of the first \p windows.
void estimate_noise(queue& on, const floor_work& work, int windows);

} // namespace gr::cuband::search
