// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/grid.h"

#include <array>

namespace gr::cuband::search
{

/// Fills chunks with cells, tiles and levels.
class spectrogram
{
public:
    spectrogram(device& on, std::size_t max_chunks);

    /// Whatever lies past \p samples in the \p count chunks becomes silence.
    void compute(queue& on, const cf32* from, std::size_t samples, chunk* to,
                 std::size_t count);

private:
    buffer<cf32> d_spectra;
    std::array<std::unique_ptr<fft_plan>, scales> d_ffts;
};

} // namespace gr::cuband::search
