// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/uploader.h"

#include <algorithm>
#include <cstring>

namespace gr::cuband
{

uploader::uploader(device& on, std::size_t piece_bytes)
    : d_device(on), d_piece_bytes(piece_bytes), d_queue(on.make_queue())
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
    d_queue->finish();
}

std::size_t uploader::send(std::byte* to, std::size_t items)
{
    std::size_t done = 0;
    while (done < items && d_next - d_oldest < d_pieces.size()) {
        const std::size_t count = std::min(d_piece_items, items - done);
        const std::size_t bytes = count * d_ring.item_bytes;
        piece& next = piece_number(d_next);
        const void* from = d_ring.at(d_sent);
        if (staged())
            from = std::memcpy(next.staging.data(), from, bytes);
        d_queue->copy(to + done * d_ring.item_bytes, from, bytes);
        d_queue->record(*next.arrival);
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

void uploader::precede(queue& other)
{
    if (busy())
        other.wait_for(*piece_number(d_next - 1).arrival);
}

} // namespace gr::cuband
