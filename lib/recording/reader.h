// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/device.h>
#include <gnuradio/cuband/recording.h>

#include "recording/open_file.h"

#include <span>

namespace gr::cuband
{

/// Reads a recording's samples as one type.
class recording_reader
{
public:
    recording_reader(const recording& from, sample_type type);

    /// For a file: reads exactly \p count samples of one capture. One thread's copy from
    /// the page cache fills a tenth of a GPU's link, so several share the work.
    void read(const capture& within, std::uint64_t first, std::size_t count, void* to);

    /// For a pipe: reads what has come, waiting only a moment. Null at its end.
    std::optional<std::size_t> read_next(std::size_t most, void* to);
    /// What a pipe that has ended gave of one more sample.
    std::size_t leftover_bytes() const { return d_leftover; }

private:
    struct worker {
        std::vector<std::byte> undecoded;
        std::unique_ptr<queue> thread;
    };

    void read_part(worker& by, std::uint64_t byte, std::size_t count,
                   std::byte* to) const;
    void read_bytes(std::uint64_t byte, std::span<std::byte> to) const;
    void decode_from(const worker& by, std::size_t count, void* to) const;

    const recording& d_recording;
    sample_type d_type;
    bool d_same_type; // as the samples are stored
    bool d_as_stored; // and no other channel lies between them
    open_file d_file;
    std::size_t d_leftover = 0;
    std::vector<worker> d_workers;
};

} // namespace gr::cuband
