// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/uploader.h"

#include <algorithm>
#include <cstring>

namespace gr::cuband
{

uploader::uploader(device& on, std::size_t piece_bytes)
    : d_device(on),
      d_piece_bytes(piece_bytes),
      d_queues{ on.make_queue(), on.make_queue() }
{
    for (auto& each : d_pieces)
        each.arrival = on.make_event();
}

void uploader::start(const ring& from)
{
    d_ring = from;
    d_piece_items = std::max<std::size_t>(1, d_piece_bytes / from.item_bytes);
    d_oldest = d_next = d_sent = d_arrived = 0;
    d_lock = d_device.lock_pages(from.base, 2 * from.items * from.item_bytes);
    if (staged())
        for (auto& each : d_pieces)
            each.staging =
                d_device.allocate_pinned<std::byte>(d_piece_items * from.item_bytes);
}

void uploader::stop()
{
    const auto lock = std::move(d_lock);
    for (const auto& each : d_queues)
        each->finish();
}

std::size_t uploader::send(std::byte* to, std::size_t room, std::size_t waiting)
{
    std::size_t done = 0;
    while (done < std::min(room, waiting) && d_next - d_oldest < d_pieces.size()) {
        const std::size_t whole = std::min(d_piece_items, room - done);
        const std::size_t count = std::min(whole, waiting - done);
        // Short copies waste the link, so let them grow while it has work.
        if (count < whole && d_next - d_oldest >= d_queues.size())
            break;
        const std::size_t bytes = count * d_ring.item_bytes;
        piece& next = piece_number(d_next);
        const void* from = d_ring.at(d_sent);
        if (staged())
            from = std::memcpy(next.staging.data(), from, bytes);
        queue_for(d_next).copy(to + done * d_ring.item_bytes, from, bytes);
        queue_for(d_next).record(*next.arrival);
        done += count;
        d_sent += count;
        next.end = d_sent;
        ++d_next;
    }
    return done;
}

void uploader::poll()
{
    while (busy() && piece_number(d_oldest).arrival->done())
        d_arrived = piece_number(d_oldest++).end;
}

void uploader::wait_briefly() { piece_number(d_oldest).arrival->wait_briefly(); }

void uploader::record(event& arrival)
{
    queue& last = queue_for(d_next - 1);
    if (d_next - d_oldest >= 2)
        last.wait_for(*piece_number(d_next - 2).arrival);
    last.record(arrival);
}

} // namespace gr::cuband
