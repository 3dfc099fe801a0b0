// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stream/moves.h"
#include "stream/tuning.h"

#include <array>

namespace gr::cuband
{

/// Takes a ring's items up in pieces: straight from the ring if that can be page-locked,
/// else through pinned buffers.
class uploader
{
public:
    uploader(device& on, std::size_t piece_bytes);

    void start(const ring& from);
    /// Waits for the copies in flight and lets go of the ring.
    void stop();
    bool staged() const { return !d_lock; }

    /// Sends what it can of the next \p items to \p to, and returns how many that was.
    std::size_t send(std::byte* to, std::size_t items);
    /// Notes the pieces that have arrived.
    void poll();
    void wait_briefly();
    /// Holds \p other back until all that was sent has arrived.
    void precede(queue& other);

    std::uint64_t sent() const { return d_sent; }
    /// Items before this one may be overwritten in the ring.
    std::uint64_t released() const { return staged() ? d_sent : d_arrived; }
    bool busy() const { return d_oldest != d_next; }

private:
    struct piece {
        std::unique_ptr<event> arrival;
        std::uint64_t end = 0;
        buffer<std::byte> staging;
    };
    piece& piece_number(std::uint64_t number)
    {
        return d_pieces[number % d_pieces.size()];
    }

    device& d_device;
    std::size_t d_piece_bytes;
    std::array<piece, tuning::pieces_in_flight> d_pieces;
    ring d_ring;
    std::shared_ptr<void> d_lock;
    std::size_t d_piece_items = 0;
    std::uint64_t d_oldest = 0;
    std::uint64_t d_next = 0;
    std::uint64_t d_sent = 0;
    std::uint64_t d_arrived = 0;
    std::unique_ptr<queue> d_queue; // last, so that it ends before what it uses
};

} // namespace gr::cuband
