// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/fused/kernels.h"

#include <vector>

namespace gr::cuband::search
{

/// Turns samples into the cells and tiles of each scale, and the levels of the bands.
class spectrogram
{
public:
    spectrogram(device& on, const plan& sizes, std::size_t max_samples);

    /// For cell_view::row_bits.
    int row_bits() const { return d_row_bits; }
    /// \p to begins with a unit.
    void compute(queue& on, const cf32* from, const cell_view& to, bool begins_segment);

private:
    /// The scales run side by side: the long FFTs are bound by arithmetic, the rest by
    /// memory, and none has enough threads to fill a large GPU to its end.
    struct lane {
        fused::kernel<cell_work> fused = nullptr;
        buffer<float> taper;
        buffer<near_dc> kept;
        buffer<cf32> spectra;
        std::unique_ptr<fft_plan> fft;
        std::unique_ptr<event> done;
        std::unique_ptr<queue> work;
    };

    void through_spectra(const lane& mine, const cell_work& work);
    void in_one_pass(const lane& mine, const cell_work& work);
    void measure_dc(queue& on, const cf32* bins, std::size_t stride,
                    const cell_work& work);

    int d_row_bits = 0;
    bool d_begins_segment = true; // the batch that is being queued
    std::unique_ptr<event> d_samples_ready;
    std::unique_ptr<event> d_dc_ready;
    std::vector<lane> d_lanes;
};

} // namespace gr::cuband::search
