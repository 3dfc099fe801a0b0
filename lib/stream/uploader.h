// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stream/port_set.h"
#include "stream/tuning.h"

#include <array>

namespace gr::cuband
{

/// Takes the input rings' items up in pieces, and tells how far they may be overwritten.
class uploader
{
public:
    uploader(device& on, const stream_format& format, std::size_t piece_items);

    port_set& ports() { return d_ports; }
    void start(const std::vector<ring>& from);
    /// Waits for the copies in flight.
    void finish();
    bool staged() const { return d_ports.staged(); }

    /// Sends what it can of the \p waiting items to a place with \p room for so many, and
    /// returns how many that was.
    std::size_t send(std::byte* to, std::size_t room, std::size_t waiting);
    /// Notes the pieces that have arrived.
    void poll();
    void wait_briefly();
    /// \p arrival is reached when all that was sent so far has arrived.
    void record(event& arrival);

    std::uint64_t sent() const { return d_sent; }
    /// Items before this one may be overwritten in the ring.
    std::uint64_t released() const { return staged() ? d_sent : d_arrived; }
    bool busy() const { return d_oldest != d_next; }

private:
    struct piece {
        std::unique_ptr<event> arrival;
        std::uint64_t end = 0;
    };
    piece& piece_number(std::uint64_t number)
    {
        return d_pieces[number % d_pieces.size()];
    }

    queue& queue_for(std::uint64_t number) { return *d_queues[number % d_queues.size()]; }

    port_set d_ports;
    std::size_t d_item_bytes;
    std::size_t d_piece_items;
    std::array<piece, tuning::pieces_in_flight> d_pieces;
    std::uint64_t d_oldest = 0;
    std::uint64_t d_next = 0;
    std::uint64_t d_sent = 0;
    std::uint64_t d_arrived = 0;
    // Pieces alternate, so that one is set up while the other runs. Last, so that the
    // queues end before what they use.
    std::array<std::unique_ptr<queue>, 2> d_queues;
};

} // namespace gr::cuband
