// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stream/moves.h"
#include "stream/tuning.h"

#include <array>

namespace gr::cuband
{

/// Brings batches back into rings: straight in if all can be page-locked, else through
/// pinned buffers. One ring takes whole items; several take a channel each.
class downloader
{
public:
    /// What one batch puts out.
    struct load {
        std::size_t slot = 0;
        std::uint64_t first = 0;
        std::size_t items = 0;
    };

    downloader(device& on, const stream_format& format, bool to_ports);

    void allocate(std::size_t max_items);
    void start(const std::vector<ring>& to);
    /// Waits for the copies in flight and lets go of the rings.
    void stop();
    bool connected() const { return !d_rings.empty(); }
    bool staged() const { return d_locks.size() != d_rings.size(); }

    /// Fetches from \p from once \p computed is reached, then records \p returned.
    void fetch(const std::byte* from, const load& batch, event& computed,
               event& returned);
    /// After \p returned is done, makes sure that the items are in the rings.
    void complete(const load& batch);

private:
    ring staging_ring(std::size_t slot, std::size_t port) const;
    void lock_rings();
    void describe_destinations();

    device& d_device;
    stream_format d_format;
    bool d_to_ports;
    std::size_t d_max_items = 0;
    std::vector<ring> d_rings;
    std::vector<std::shared_ptr<void>> d_locks;
    buffer<std::byte> d_staging;
    buffer<ring> d_destinations;    // for each slot and port
    std::unique_ptr<queue> d_queue; // last, so that it ends before what it uses
};

} // namespace gr::cuband
