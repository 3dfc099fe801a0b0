// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "array/courier.h"
#include "array/recipe.h"

#include <list>

namespace gr::cuband::array
{

/// One run of a stage over the rows of a table.
struct pass {
    table input;
    std::int64_t inputs;
    std::optional<table> output;
    std::int64_t first_row = 0;
    /// For a weighted_runner.
    std::optional<slice> weights = {};
    /// One of several that make the result together; all go through the same memory.
    bool is_part = false;
    motion way = motion::store;
    double scale = 1;
};

/// A device, and the runners that recent calls have used on it. One thread at a time.
class workshop
{
public:
    explicit workshop(const std::string& device_name);
    ~workshop();

    device& where() const { return *d_device; }
    const device_info& info() const { return d_info; }
    queue& work() const { return d_borrowed ? *d_borrowed : *d_queue; }
    courier& transport() { return d_courier; }

    /// From here to end(), work goes into the caller's \p stream, if there is one.
    void begin(std::optional<void*> stream);
    /// Results on the host are then complete. It waits for the rest unless that is in the
    /// caller's stream.
    void end();

    /// Null unless a runner of it is kept.
    std::shared_ptr<const recipe> recall(const std::string& key) const;
    /// Plans and allocates. \throws out_of_memory, and stays fit for use
    void prepare(const std::shared_ptr<const recipe>& what, const pass& job);
    /// Queues a pass like the one last prepared.
    void run(const pass& job);

private:
    struct sizes {
        std::size_t batch;  // items that the runner takes at once
        std::size_t copied; // of those, where the input cannot be read in place
        bool reads_in_place;
        bool writes_in_place;

        bool operator==(const sizes&) const = default;
    };

    struct station {
        std::shared_ptr<const recipe> what;
        sizes wanted;
        std::size_t memory_limit;
        sizes granted;
        buffer<std::byte> input;
        buffer<std::byte> output;
        std::unique_ptr<stage_runner> runner;
    };

    sizes sizes_for(const recipe& what, const pass& job) const;
    void build(const std::shared_ptr<const recipe>& what, const sizes& wanted);
    void evict_beyond(std::size_t stations, std::size_t bytes);
    void give_weights(stage_runner& runner, const slice& weights);

    std::unique_ptr<device> d_device;
    device_info d_info;
    std::unique_ptr<event> d_ended; // the last call in a caller's stream
    std::unique_ptr<queue> d_queue;
    std::unique_ptr<queue> d_borrowed;
    courier d_courier;
    std::list<station> d_stations; // the latest first
};

} // namespace gr::cuband::array
