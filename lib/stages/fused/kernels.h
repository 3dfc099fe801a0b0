// SPDX-License-Identifier: GPL-3.0-or-later
// Kernels that do a stage's FFT and the work around it in one pass over memory. They
// are built on cuFFTDx, for cf32 and powers of two. Each function gives null where it has
// none for the device or the size; the stage then goes through the device's fft_plan.
#pragma once

#include "stages/branches.h"
#include "stages/search/cells.h"
#include "stages/segments.h"
#include "stages/spectrum_rows.h"

namespace gr::cuband::fused
{

template <class Work>
using kernel = void (*)(queue& on, const Work& work);

kernel<transform_work> find_transform(const device& on, std::size_t size);
kernel<group_work<float>> find_spectrum(const device& on, std::size_t size);
kernel<channel_work<float>> find_channelizer(const device& on, std::size_t channels);
kernel<search::cell_work> find_cells(const device& on, std::size_t size);
/// A frame of the search that is longer than any block's FFT comes in rows of this size.
constexpr int cell_row = 4096;

/// A longer row is filtered in parts of this size, by way of the scratch memory.
constexpr int filter_part = 4096;
constexpr int filter_fold = 16;

/// One that \p folds leaves the folded spectra in the scratch memory and stops there.
kernel<segment_work<float>> find_filter(const device& on, std::size_t size, bool folds);

} // namespace gr::cuband::fused
