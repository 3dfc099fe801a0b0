// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/port_set.h"

#include "device/faults.h"

#include <cstring>

namespace gr::cuband
{

port_set::port_set(device& on, const stream_format& format, std::size_t places,
                   direction way)
    : d_device(on), d_format(format), d_places(places), d_way(way)
{
}

void port_set::allocate_table()
{
    if (d_table.size() == 0)
        d_table = d_device.allocate<ring>(d_places * d_format.width);
}

void port_set::attach(const std::vector<ring>& rings, std::size_t max_items)
{
    detach();
    d_rings = rings;
    d_max_items = max_items;
    for (const ring& each : d_rings) {
        d_locks.push_back(
            tracked(d_device.lock_pages(each.base, 2 * each.items * each.item_bytes)));
        if (!d_locks.back()) {
            d_locks.clear();
            d_staging = d_device.allocate_pinned<std::byte>(d_places * max_items *
                                                            d_format.item_bytes());
            break;
        }
    }
    if (d_rings.size() <= 1)
        return;
    std::vector<ring> table;
    for (std::size_t place = 0; place < d_places; ++place)
        for (std::size_t port = 0; port < d_rings.size(); ++port) {
            table.push_back(reachable(place, port));
            if (!staged()) // kernels reach a ring at the address that its lock gives
                table.back().base = static_cast<std::byte*>(d_locks[port].get());
        }
    d_device.write(d_table.data(), table.data(), table.size() * sizeof(ring));
}

bool port_set::share_uploads()
{
    if (!staged())
        d_mirror = ring_mirror::of(d_device, d_rings.front());
    return d_mirror != nullptr;
}

void port_set::detach()
{
    d_mirror.reset();
    d_locks.clear();
    d_rings.clear();
    d_staging = {};
}

ring port_set::reachable(std::size_t place, std::size_t port) const
{
    if (!staged())
        return d_rings[port];
    // A ring of one item: wherever a transfer stands in the stream, it starts at the
    // base.
    const std::size_t item_bytes = d_rings[port].item_bytes;
    return { d_staging.data() +
                 (place * d_rings.size() + port) * d_max_items * item_bytes,
             1, item_bytes, 0 };
}

void port_set::transfer(queue& on, std::byte* on_device, std::uint64_t first,
                        std::size_t items, std::size_t place) const
{
    if (items == 0)
        return;
    if (d_mirror)
        return d_mirror->copy(on, on_device, first, items);
    if (d_rings.size() > 1) {
        const ring* table = d_table.data() + place * d_rings.size();
        (d_way == direction::up ? gather : scatter)(on, on_device, d_format, items, table,
                                                    first);
        return;
    }
    std::byte* on_host = reachable(place, 0).at(first);
    if (d_way == direction::up)
        on.copy(on_device, on_host, items * d_format.item_bytes());
    else
        on.copy(on_host, on_device, items * d_format.item_bytes());
}

void port_set::stage(std::uint64_t first, std::size_t items, std::size_t place) const
{
    for (std::size_t port = 0; staged() && port < d_rings.size(); ++port) {
        std::byte* to = reachable(place, port).base;
        std::byte* from = d_rings[port].at(first);
        if (d_way == direction::down)
            std::swap(to, from);
        std::memcpy(to, from, items * d_rings[port].item_bytes);
    }
}

} // namespace gr::cuband
