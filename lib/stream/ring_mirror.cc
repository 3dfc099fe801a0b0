// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/ring_mirror.h"

#include "stream/tuning.h"

#include <algorithm>
#include <map>

namespace gr::cuband
{

std::shared_ptr<ring_mirror> ring_mirror::of(const device& reader, const ring& host)
{
    static std::mutex mutex;
    static std::map<std::pair<std::string, std::byte*>, std::weak_ptr<ring_mirror>> known;
    const std::lock_guard lock(mutex);
    std::erase_if(known, [](const auto& each) { return each.second.expired(); });

    auto& entry = known[{ reader.info().id, host.base }];
    auto mirror = entry.lock();
    const std::size_t bytes = host.items * host.item_bytes;
    if (mirror ||
        (reader.is_gpu() && bytes > reader.free_memory() / tuning::mirror_share))
        return mirror;
    try {
        entry = mirror = std::make_shared<ring_mirror>(reader.info().id, host);
    } catch (const out_of_memory&) {
        return nullptr;
    }
    return mirror;
}

ring_mirror::ring_mirror(const std::string& device_id, const ring& host)
    : d_device(device::open(device_id)),
      d_host(host),
      d_memory(d_device->allocate<std::byte>(host.items * host.item_bytes)),
      d_queue(d_device->make_queue())
{
    for (upload& each : d_uploads)
        each.arrival = d_device->make_event();
}

template <class Visit>
void ring_mirror::each_part(std::uint64_t first, std::uint64_t end,
                            const Visit& visit) const
{
    while (first < end) {
        const std::size_t place = first % d_host.items;
        const std::size_t count =
            std::min<std::uint64_t>(end - first, d_host.items - place);
        visit(first, d_memory.data() + place * d_host.item_bytes,
              count * d_host.item_bytes);
        first += count;
    }
}

void ring_mirror::copy(queue& on, std::byte* to, std::uint64_t first, std::size_t items)
{
    const std::uint64_t end = first + items;
    std::unique_lock lock(d_mutex);
    if (end > d_uploads.back().end) {
        each_part(d_uploads.back().end, end,
                  [&](std::uint64_t item, std::byte* place, std::size_t bytes) {
                      d_queue->copy(place, d_host.at(item), bytes);
                  });
        d_queue->record(*d_uploads.front().arrival);
        d_uploads.front().end = end;
        std::ranges::rotate(d_uploads, d_uploads.begin() + 1);
    }
    on.wait_for(*std::ranges::find_if(d_uploads, [&](const upload& each) {
                     return each.end >= end;
                 })->arrival);
    lock.unlock();
    each_part(first, end, [&](std::uint64_t item, std::byte* place, std::size_t bytes) {
        on.copy(to + (item - first) * d_host.item_bytes, place, bytes);
    });
}

} // namespace gr::cuband
