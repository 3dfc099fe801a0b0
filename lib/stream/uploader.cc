// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/uploader.h"

#include <algorithm>

namespace gr::cuband
{

uploader::uploader(device& on, const stream_format& format, std::size_t piece_items)
    : d_ports(on, format, tuning::pieces_in_flight, port_set::direction::up),
      d_item_bytes(format.item_bytes()),
      d_piece_items(piece_items),
      d_queues{ on.make_queue(), on.make_queue() }
{
    for (auto& each : d_pieces)
        each.arrival = on.make_event();
}

void uploader::start(const std::vector<ring>& from)
{
    d_oldest = d_next = d_sent = d_arrived = 0;
    d_ports.attach(from, d_piece_items);
}

void uploader::finish()
{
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
        piece& next = piece_number(d_next);
        d_ports.stage(d_sent, count, d_next % d_pieces.size());
        d_ports.transfer(queue_for(d_next), to + done * d_item_bytes, d_sent, count,
                         d_next % d_pieces.size());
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
