// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/workshop.h"

#include "stages/weighted_runner.h"
#include "stream/pipeline.h"

#include <gnuradio/cuband/kernel.h>

#include <algorithm>
#include <bit>
#include <iostream>

namespace gr::cuband::array
{
namespace
{

constexpr std::size_t slots = 2;
constexpr std::size_t kept_stations = 16;
/// Beside the latest, stations may hold this part of the device's memory.
constexpr std::size_t kept_share = 16;

// In values. A batch in place is long enough to hide its launches; one that is copied on
// a GPU stays in its cache.
constexpr std::size_t longest_batch = 1 << 26;
constexpr std::size_t card_bytes_per_value = 1024;
constexpr std::size_t copied_on_gpu = 1 << 22;
constexpr std::size_t cpu_lane_batch = 1 << 16;
/// The ends of a signal, which need zeros beside them. Also the least batch planned.
constexpr std::size_t end_piece = 1 << 16;

} // namespace

workshop::workshop(const std::string& device_name)
    : d_device(device::open(device_name)),
      d_info(d_device->info()),
      d_ended(d_device->make_event()),
      d_queue(d_device->make_queue()),
      d_courier(*d_device)
{
}

workshop::~workshop()
{
    try {
        work().wait_for(*d_ended);
        work().finish();
    } catch (const std::exception& error) {
        std::cerr << "cuband.array: " << error.what() << '\n';
    }
}

void workshop::begin(std::optional<void*> stream)
{
    if (stream)
        d_borrowed = d_device->borrow_queue(*stream);
    work().wait_for(*d_ended);
}

void workshop::end()
{
    d_courier.deliver();
    if (d_borrowed)
        d_borrowed->record(*d_ended);
    else
        d_queue->finish();
    d_borrowed.reset();
}

std::shared_ptr<const recipe> workshop::recall(const std::string& key) const
{
    for (const station& each : d_stations)
        if (each.what->key == key)
            return each.what;
    return nullptr;
}

workshop::sizes workshop::sizes_for(const recipe& what, const pass& job) const
{
    const auto in_place = [&](const table& values, const stream_format& format) {
        return !job.is_part && d_courier.reaches(values) && values.is_stream_of(format);
    };
    const bool reads = in_place(job.input, what.input) && !what.spoils_input;
    const bool writes = !job.output || in_place(*job.output, what.shape.output);
    const bool crosses_link = job.input.gpu < 0 || (job.output && job.output->gpu < 0);

    const std::size_t ample =
        std::min(longest_batch, d_info.memory_bytes / card_bytes_per_value);
    std::size_t values = reads && writes ? ample : copied_on_gpu;
    if (crosses_link)
        values = courier::piece_bytes / sample_bytes(what.input.type);
    if (what.shape.parallel_batch > 1)
        values = std::min(what.shape.parallel_batch, ample / 2);
    if (!d_device->is_gpu())
        values = cpu_lane_batch * d_device->lanes();

    const std::size_t swelling =
        std::max(what.input.width * what.shape.expansion,
                 what.shape.output.width / std::size_t(what.shape.decimation));
    const std::size_t least = std::max(end_piece / swelling, what.shape.efficient_batch);
    const std::size_t batch = std::max(
        std::min(std::bit_ceil(std::size_t(job.inputs)), values / swelling), least);
    const std::size_t ends =
        what.shape.history == 0 ? 0 : std::max(least, what.shape.history);
    return { .batch = batch,
             .copied = reads ? std::min(batch, ends) : batch,
             .reads_in_place = reads,
             .writes_in_place = writes };
}

void workshop::prepare(const std::shared_ptr<const recipe>& what, const pass& job)
{
    const sizes wanted = sizes_for(*what, job);
    const std::size_t limit = d_device->memory_limit();
    const auto kept = std::ranges::find_if(d_stations, [&](const station& each) {
        return each.what == what && each.wanted == wanted && each.memory_limit == limit;
    });
    if (kept != d_stations.end())
        d_stations.splice(d_stations.begin(), d_stations, kept);
    else
        build(what, wanted);
    evict_beyond(kept_stations, limit != 0 ? limit : d_info.memory_bytes / kept_share);
}

void workshop::build(const std::shared_ptr<const recipe>& what, const sizes& wanted)
{
    const stage_geometry& shape = what->shape;
    for (sizes granted = wanted;;) {
        try {
            const std::size_t outputs = shape.most_outputs(granted.batch);
            const std::size_t copied =
                granted.copied == 0 ? 0 : shape.history + granted.copied;
            auto input = d_device->allocate<std::byte>(copied * what->input.item_bytes());
            auto output = d_device->allocate<std::byte>(
                granted.writes_in_place ? 0 : outputs * shape.output.item_bytes());
            auto runner = make_runner_in_lanes(
                *what, { *d_device, what->input, granted.batch, outputs, slots });
            d_stations.push_front({ what, wanted, d_device->memory_limit(), granted,
                                    std::move(input), std::move(output),
                                    std::move(runner) });
            return;
        } catch (const out_of_memory&) {
            if (!d_stations.empty()) {
                work().finish();
                d_stations.clear();
                continue;
            }
            if (granted.batch <= shape.efficient_batch)
                throw;
            granted.batch = std::max(granted.batch / 2, shape.efficient_batch);
            granted.copied = std::min(granted.copied, granted.batch);
        }
    }
}

void workshop::evict_beyond(std::size_t stations, std::size_t bytes)
{
    while (d_stations.size() > 1 &&
           (d_stations.size() > stations || d_device->memory_in_use() > bytes)) {
        work().finish();
        d_stations.pop_back();
    }
}

void workshop::give_weights(stage_runner& runner, const slice& weights)
{
    const auto order =
        d_courier.reaches(weights.of) ? weights.dense_order() : std::nullopt;
    each_lane(runner, [&](stage_runner& lane) {
        auto& weighted = static_cast<weighted_runner&>(lane);
        if (order && weighted.borrow_weights(weights.of.data, *order))
            return;
        d_courier.carry(work(), weights, weighted.weights(), motion::fetch);
        weighted.take_weights(work());
    });
}

void workshop::run(const pass& job)
{
    const station& at = d_stations.front();
    const stream_format& format = at.what->input;
    const stage_geometry& shape = at.what->shape;
    const auto history = std::int64_t(shape.history);
    if (job.weights)
        give_weights(*at.runner, *job.weights);
    if (shape.has_side_results) {
        work().finish();
        at.runner->reset(work());
    }

    std::vector<stream_note> notes;
    std::size_t batches = 0;
    for (std::int64_t done = 0, items = 0; done < job.inputs; done += items, ++batches) {
        const std::int64_t row = job.first_row + done;
        const std::byte* from = at.input.data() + history * format.item_bytes();
        if (at.granted.reads_in_place && row >= history && row < job.input.rows) {
            items = std::min({ std::int64_t(at.granted.batch), job.inputs - done,
                               job.input.rows - row });
            from = job.input.row(row);
        } else {
            items = std::min(std::int64_t(at.granted.copied), job.inputs - done);
            d_courier.carry(work(),
                            { job.input, row - history, history + items,
                              std::int64_t(format.width), format.type },
                            at.input.data(), motion::fetch);
        }

        const auto first_output = std::int64_t(shape.outputs_after(done));
        const std::size_t outputs = shape.outputs_after(done + items) - first_output;
        std::byte* to = at.output.data();
        if (job.output && at.granted.writes_in_place)
            to = job.output->row(first_output);
        at.runner->process({ .queue = work(),
                             .input = from,
                             .inputs = std::size_t(items),
                             .first_input = std::uint64_t(done),
                             .output = to,
                             .outputs = outputs,
                             .first_output = std::uint64_t(first_output),
                             .slot = batches % slots,
                             .ends_segment = done + items == job.inputs,
                             .notes = notes });
        if (job.scale != 1)
            scale(work(), to, shape.output.type, outputs * shape.output.item_bytes(),
                  job.scale);
        if (!at.granted.writes_in_place)
            d_courier.carry(work(),
                            { job.output.value(), first_output, std::int64_t(outputs),
                              std::int64_t(shape.output.width), shape.output.type },
                            to, job.way);
        if (batches > 0)
            at.runner->collect((batches - 1) % slots);
    }
    if (batches > 0)
        at.runner->collect((batches - 1) % slots);
}

} // namespace gr::cuband::array
