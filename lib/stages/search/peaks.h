// SPDX-License-Identifier: GPL-3.0-or-later
// Splits mean spectra into peaks.
#pragma once

#include "stages/search/mean_spectra.h"
#include "stages/search/valleys.h"

namespace gr::cuband::search
{

/// A stretch of one level of a pyramid that stands out on both sides.
struct peak {
    int level;
    range core; ///< the cells from shoulder to shoulder
    valleys around;
    float mean;    ///< of the ratios in the core
    float highest; ///< of those
    float covered; ///< the share of the core that finer peaks took
    float whole;   ///< the mean with those peaks
    float evidence;

    /// What remains under finer peaks is their skirts, unless it holds much of the power.
    /// Then they are the texture of one signal, which repeats itself or has echoes.
    CUBAND_SHARED bool is_crowded() const { return covered > 1 / 3.F; }
    CUBAND_SHARED bool is_skirt() const
    {
        return is_crowded() && mean - 1 < valley * (whole - 1);
    }
};

struct peak_table {
    int* counts; ///< may pass the capacity
    peak* rows;
    int capacity; ///< for one spectrum

    CUBAND_SHARED peak* of(int spectrum) const
    {
        return rows + std::size_t(spectrum) * capacity;
    }
};

/// Goes from the finest level to the coarsest. Each level's peaks are taken out before
/// the next is made, so a plateau is found without the narrow signals that stand on it.
/// The counts of \p to must be zero.
void find_peaks(queue& on, const spectra_view& spectra, float evidence,
                const peak_table& to);

} // namespace gr::cuband::search
