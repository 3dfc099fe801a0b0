// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording/reader.h"

#include "device/cpu_queue.h"
#include "recording/encoding.h"

#include <poll.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

namespace gr::cuband
{
namespace
{

constexpr std::size_t most_threads = 12;
/// Less than this is not worth waking a thread for.
constexpr std::size_t part_bytes = 1 << 18;

[[noreturn]] void fail_reading()
{
    throw std::system_error(errno, std::generic_category(), "reading failed");
}

} // namespace

recording_reader::recording_reader(const recording& from, sample_type type)
    : d_recording(from),
      d_type(type),
      d_same_type(is_stored_as(from.stored, type)),
      d_as_stored(d_same_type && from.channels == 1),
      d_file(from.data_path),
      d_workers(from.samples
                    ? std::clamp<std::size_t>(std::thread::hardware_concurrency() * 3 / 4,
                                              2, most_threads)
                    : 1)
{
    for (worker& each : d_workers) {
        each.undecoded.resize(std::max(part_bytes, from.frame_bytes()));
        each.thread = make_cpu_queue();
    }
    // A pipe holds 64 KiB by default: 13 ms of the slowest radio. Refusal does no harm.
    if (!from.samples)
        fcntl(d_file.descriptor, F_SETPIPE_SZ, 1 << 20);
}

void recording_reader::read(const capture& within, std::uint64_t first, std::size_t count,
                            void* to)
{
    const std::size_t frame = d_recording.frame_bytes();
    const std::size_t parts =
        std::clamp<std::size_t>(count * frame / part_bytes, 1, d_workers.size());
    std::vector<std::future<void>> results;
    for (std::size_t part = 0; part < parts; ++part) {
        const std::size_t begin = count * part / parts;
        const std::size_t end = count * (part + 1) / parts;
        const auto task = std::make_shared<std::packaged_task<void()>>([=, this,
                                                                        &within] {
            read_part(d_workers[part],
                      within.first_byte + (first + begin - within.first_sample) * frame,
                      end - begin,
                      static_cast<std::byte*>(to) + begin * sample_bytes(d_type));
        });
        results.push_back(task->get_future());
        d_workers[part].thread->launch([task](void*) { (*task)(); });
    }
    // All must be done with the buffer before any failure is passed on.
    for (const auto& each : results)
        each.wait();
    for (auto& each : results)
        each.get();
}

void recording_reader::read_part(worker& by, std::uint64_t byte, std::size_t count,
                                 std::byte* to) const
{
    const std::size_t frame = d_recording.frame_bytes();
    if (d_as_stored)
        return read_bytes(byte, { to, count * frame });
    for (std::size_t done = 0; done < count;) {
        const std::size_t now = std::min(count - done, by.undecoded.size() / frame);
        read_bytes(byte + done * frame, std::span(by.undecoded).first(now * frame));
        decode_from(by, now, to + done * sample_bytes(d_type));
        done += now;
    }
}

void recording_reader::read_bytes(std::uint64_t byte, std::span<std::byte> to) const
{
    for (std::size_t done = 0; done < to.size();) {
        const ssize_t got =
            pread(d_file.descriptor, &to[done], to.size() - done, off_t(byte + done));
        if (got == 0)
            throw std::runtime_error("it has become shorter while being read");
        if (got < 0 && errno != EINTR)
            fail_reading();
        done += std::max<ssize_t>(got, 0);
    }
}

void recording_reader::decode_from(const worker& by, std::size_t count, void* to) const
{
    const std::size_t bytes = d_recording.stored.sample_bytes();
    const std::size_t frame = d_recording.frame_bytes();
    const std::byte* first = by.undecoded.data() + d_recording.channel * bytes;
    if (d_as_stored)
        std::memcpy(to, first, count * bytes);
    else if (d_same_type)
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(static_cast<std::byte*>(to) + i * bytes, first + i * frame,
                        bytes);
    else
        decode(first, d_recording.stored, frame, count, d_type, to);
}

std::optional<std::size_t> recording_reader::read_next(std::size_t most, void* to)
{
    pollfd waiting{ d_file.descriptor, POLLIN, 0 };
    if (poll(&waiting, 1, 50) <= 0)
        return 0;
    const std::size_t frame = d_recording.frame_bytes();
    worker& only = d_workers.front();
    std::byte* bytes = only.undecoded.data();
    const ssize_t got =
        ::read(d_file.descriptor, bytes + d_leftover,
               std::min(most * frame, only.undecoded.size()) - d_leftover);
    if (got == 0)
        return std::nullopt;
    if (got < 0 && errno != EINTR && errno != EAGAIN)
        fail_reading();
    const std::size_t held = d_leftover + std::max<ssize_t>(got, 0);
    decode_from(only, held / frame, to);
    d_leftover = held % frame;
    std::memmove(bytes, bytes + held - d_leftover, d_leftover);
    return held / frame;
}

} // namespace gr::cuband
