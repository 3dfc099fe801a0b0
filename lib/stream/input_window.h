// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/device.h>

namespace gr::cuband
{

/*!
 * \brief A stage's input on the device: each batch, with its history directly before it.
 *
 * Batches are appended. At the end of the memory the history is copied to the front and a
 * new lap begins. What the last lap left behind is the reserve for a longer history.
 */
class input_window
{
public:
    input_window(device& on, std::size_t item_bytes, std::size_t history,
                 std::size_t reserve, std::size_t max_batch);

    std::size_t history() const { return d_history; }

    /// Returns the place of the next \p items, which the caller must fill.
    void* append(queue& on, std::size_t items);
    /// Back to the start of a stream, with a history of zeros.
    void clear(queue& on);
    /// For a new window: takes over as much of \p old's past as it holds and there is
    /// room for.
    void inherit(queue& on, const input_window& old);

private:
    std::byte* at(std::size_t item) const
    {
        return d_memory.data() + item * d_item_bytes;
    }

    std::size_t d_item_bytes;
    std::size_t d_history;
    std::size_t d_capacity;
    buffer<std::byte> d_memory;
    std::size_t d_end;              // of the newest item
    std::size_t d_last_lap_end = 0; // of the item before the one at the front
};

} // namespace gr::cuband
