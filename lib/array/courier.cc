// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/courier.h"

#include "device/backends.h"

#include <gnuradio/cuband/kernel.h>

#include <sys/mman.h>

#include <thread>

namespace gr::cuband::array
{
namespace
{

constexpr std::size_t slot_bytes = courier::piece_bytes / 8 * 9;
/// Less is not worth waking threads for.
constexpr std::size_t shared_bytes = 128 << 10;

/// Some cores are left over, since each copy waits for its slowest thread.
int copying_threads()
{
    const auto cores = int(std::thread::hardware_concurrency());
    return clamped(cores - cores / 4, 1, 12);
}

} // namespace

courier::courier(device& on) : d_device(on), d_threads(copying_threads())
{
    for (slot& each : d_slots)
        each.used = on.make_event();
}

bool courier::reaches(const table& values) const
{
    return d_device.is_gpu() ? values.gpu >= 0 : may_lock_pages();
}

void courier::carry(queue& on, const slice& whole, void* dense, motion way)
{
    if (whole.dense_bytes() == 0)
        return;
    if (reaches(whole.of))
        return move(on, whole, dense, way);

    for (const slice& part : whole.flattened().split(slot_bytes)) {
        slot& mine = d_slots.at(d_next++ % d_slots.size());
        empty(mine);
        mine.used->wait();
        if (mine.pinned.size() == 0)
            mine.pinned = d_device.allocate_pinned<std::byte>(slot_bytes);
        std::byte* there = static_cast<std::byte*>(dense) + part.dense_offset;
        if (way == motion::fetch) {
            move_on_host(part, mine.pinned.data(), way);
            on.copy(there, mine.pinned.data(), part.dense_bytes());
        } else {
            on.copy(mine.pinned.data(), there, part.dense_bytes());
            mine.undelivered = part;
            mine.way = way;
        }
        on.record(*mine.used);
    }
}

void courier::deliver()
{
    for (std::size_t later = 0; later < d_slots.size(); ++later)
        empty(d_slots.at((d_next + later) % d_slots.size()));
    d_mapped_until = nullptr;
    d_next = 0; // small calls then keep to buffers that are in the cache
}

void courier::empty(slot& full)
{
    if (!full.undelivered)
        return;
    map_ahead(*full.undelivered);
    full.used->wait();
    move_on_host(*full.undelivered, full.pinned.data(), full.way);
    full.undelivered.reset();
}

// A new array gets its memory when it is first written. The threads of one copy would all
// wait for the same huge page to be cleared, so they first map one each.
void courier::map_ahead(const slice& part)
{
    constexpr std::int64_t huge_page = 2 << 20;
    constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older headers lack
    const table& all = part.of;
    const auto value_bytes = std::int64_t(sample_bytes(all.type));
    if (all.rows != 1 || all.column_stride != value_bytes ||
        all.columns * value_bytes < 4 * huge_page)
        return;
    std::byte* first =
        std::max(all.data + part.first_column * value_bytes, d_mapped_until);
    if (first >= all.data + (part.first_column + part.columns) * value_bytes)
        return;
    first += -reinterpret_cast<std::uintptr_t>(first) % huge_page;
    const auto pages = clamped<std::int64_t>(
        (all.data + all.columns * value_bytes - first) / huge_page, 0, 2 * d_threads);
#pragma omp parallel for num_threads(d_threads)
    for (std::int64_t page = 0; page < pages; ++page)
        madvise(first + page * huge_page, huge_page, populate_write); // only a hint
    d_mapped_until = first + pages * huge_page;
}

// One thread copies a tenth of what the link carries.
void courier::move_on_host(const slice& part, std::byte* dense, motion way) const
{
    if (part.dense_bytes() < shared_bytes)
        return move_here(part, dense, way);
    const std::size_t line = 64;
    const std::vector<slice> shares =
        part.split(divide_up(part.dense_bytes(), d_threads * line) * line);
#pragma omp parallel for num_threads(d_threads)
    for (std::size_t i = 0; i < shares.size(); ++i)
        move_here(shares[i], dense + shares[i].dense_offset, way);
}

} // namespace gr::cuband::array
