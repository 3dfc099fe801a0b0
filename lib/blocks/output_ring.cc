// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/output_ring.h"

#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/cuband/stream_block.h>

#include <sys/mman.h>
#include <unistd.h>

#include <format>
#include <numeric>
#include <system_error>
#include <utility>

namespace gr::cuband
{
namespace
{

char* map_twice(std::size_t bytes)
{
    const int file = memfd_create("cuband-ring", MFD_CLOEXEC);
    auto* start = static_cast<char*>(
        mmap(nullptr, 2 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    const auto map_at = [&](char* place) {
        return mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                    0) == place;
    };
    const bool mapped = file >= 0 && start != MAP_FAILED &&
                        ftruncate(file, static_cast<off_t>(bytes)) == 0 &&
                        map_at(start) && map_at(start + bytes);
    const int cause = errno;
    if (file >= 0)
        close(file);
    if (mapped)
        return start;
    if (start != MAP_FAILED)
        munmap(start, 2 * bytes);
    throw std::system_error(cause, std::generic_category(),
                            std::format("cuband cannot map an output buffer of {} bytes "
                                        "(each port takes two of vm.max_map_count)",
                                        bytes));
}

} // namespace

gr::buffer_type output_ring::type()
{
    static const gr::buftype<gr::buffer_double_mapped, output_ring> kind;
    return kind;
}

gr::buffer_sptr output_ring::make_buffer(int items, std::size_t item_bytes,
                                         std::uint64_t downstream_lcm,
                                         std::uint32_t downstream_multiple,
                                         gr::block_sptr link,
                                         const gr::block_sptr& /*owner*/)
{
    const std::size_t wanted = std::max<std::size_t>(
        items, dynamic_cast<const stream_block&>(*link).output_ring_items());
    const std::size_t page = sysconf(_SC_PAGESIZE);
    const std::size_t whole_pages = page / std::gcd(page, item_bytes);
    return std::make_shared<output_ring>(
        (wanted + whole_pages - 1) / whole_pages * whole_pages, item_bytes,
        downstream_lcm, downstream_multiple, std::move(link));
}

output_ring::output_ring(std::size_t items, std::size_t item_bytes,
                         std::uint64_t downstream_lcm, std::uint32_t downstream_multiple,
                         gr::block_sptr link)
    : gr::buffer(gr::buffer_mapping_type::double_mapped, static_cast<int>(items),
                 item_bytes, downstream_lcm, downstream_multiple, std::move(link))
{
    d_bufsize = items;
    d_base = map_twice(items * item_bytes);
}

output_ring::~output_ring() { munmap(d_base, 2 * d_sizeof_item * d_bufsize); }

int output_ring::space_available()
{
    int unread = 0;
    std::uint64_t slowest = d_abs_write_offset;
    for (const auto* each : d_readers) {
        unread = std::max(unread, each->items_available());
        slowest = std::min(slowest, each->nitems_read());
    }
    // One step behind, because a reader may still look at the tags of its last call.
    if (slowest != d_last_min_items_read)
        prune_tags(std::min(slowest, std::exchange(d_last_min_items_read, slowest)));
    // A full ring would look empty.
    return static_cast<int>(d_bufsize) - 1 - unread;
}

} // namespace gr::cuband
