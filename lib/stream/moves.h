// SPDX-License-Identifier: GPL-3.0-or-later
// The kernels at the two ends of a pipeline.
#pragma once

#include <gnuradio/cuband/device.h>

#include <cstdint>

namespace gr::cuband
{

/// Host memory that is mapped twice in a row, so any stretch of it is contiguous.
struct ring {
    std::byte* base = nullptr;
    std::size_t items = 0;
    std::size_t item_bytes = 0;
    std::size_t first = 0; ///< where item 0 of the stream lies

    CUBAND_SHARED std::byte* at(std::uint64_t item) const
    {
        return base + (first + item) % items * item_bytes;
    }
};

/// Converts \p count samples to cf32, or real ones to f32.
void unpack(queue& on, const void* from, sample_type from_type, void* to,
            sample_type to_type, std::size_t count);

/// Deals \p items of \p format out to a ring for each channel. Kernels must be able to
/// address \p rings and the memory they describe.
void scatter(queue& on, void* interleaved, const stream_format& format, std::size_t items,
             const ring* rings, std::uint64_t first_item);
/// The reverse.
void gather(queue& on, void* interleaved, const stream_format& format, std::size_t items,
            const ring* rings, std::uint64_t first_item);

} // namespace gr::cuband
