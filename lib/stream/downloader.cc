// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/downloader.h"

#include <cstring>

namespace gr::cuband
{

downloader::downloader(device& on, const stream_format& format, bool to_ports)
    : d_device(on), d_format(format), d_to_ports(to_ports), d_queue(on.make_queue())
{
}

void downloader::allocate(std::size_t max_items)
{
    d_max_items = max_items;
    if (d_to_ports && d_destinations.size() == 0)
        d_destinations = d_device.allocate<ring>(tuning::slots * d_format.width);
}

void downloader::start(const std::vector<ring>& to)
{
    d_rings = to;
    lock_rings();
    if (staged())
        d_staging = d_device.allocate_pinned<std::byte>(tuning::slots * d_max_items *
                                                        d_format.item_bytes());
    if (d_rings.size() > 1)
        describe_destinations();
}

void downloader::lock_rings()
{
    d_locks.clear();
    for (const ring& each : d_rings) {
        d_locks.push_back(
            d_device.lock_pages(each.base, 2 * each.items * each.item_bytes));
        if (!d_locks.back()) {
            d_locks.clear();
            return;
        }
    }
}

void downloader::describe_destinations()
{
    std::vector<ring> destinations;
    for (std::size_t slot = 0; slot < tuning::slots; ++slot)
        for (std::size_t port = 0; port < d_rings.size(); ++port)
            destinations.push_back(staged() ? staging_ring(slot, port) : d_rings[port]);
    d_device.write(d_destinations.data(), destinations.data(),
                   destinations.size() * sizeof(ring));
}

// A ring of one item: wherever a batch stands in the stream, it starts at the base.
ring downloader::staging_ring(std::size_t slot, std::size_t port) const
{
    const std::size_t item_bytes = d_rings[port].item_bytes;
    const std::size_t place = slot * d_rings.size() + port;
    return { d_staging.data() + place * d_max_items * item_bytes, 1, item_bytes, 0 };
}

void downloader::stop()
{
    const auto locks = std::move(d_locks);
    d_locks.clear();
    d_rings.clear();
    d_queue->finish();
}

void downloader::fetch(const std::byte* from, const load& batch, event& computed,
                       event& returned)
{
    d_queue->wait_for(computed);
    if (d_rings.size() > 1) {
        scatter(*d_queue, from, d_format, batch.items,
                d_destinations.data() + batch.slot * d_rings.size(), batch.first);
    } else if (connected() && batch.items != 0) {
        const ring to = staged() ? staging_ring(batch.slot, 0) : d_rings.front();
        d_queue->copy(to.at(batch.first), from, batch.items * to.item_bytes);
    }
    d_queue->record(returned);
}

void downloader::complete(const load& batch)
{
    if (!staged())
        return;
    for (std::size_t port = 0; port < d_rings.size(); ++port)
        std::memcpy(d_rings[port].at(batch.first), staging_ring(batch.slot, port).base,
                    batch.items * d_rings[port].item_bytes);
}

} // namespace gr::cuband
