// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/executor.h"

#include "device/backends.h"
#include "device/cpu_queue.h"
#include "device/refuse.h"

#include <algorithm>
#include <format>
#include <thread>
#include <utility>

namespace gr::cuband
{
namespace
{

std::unique_ptr<device> open_device(const block_options& options)
{
    if (options.max_memory < 0)
        refuse("cuband", "max_memory", options.max_memory,
               "a number of bytes, or 0 for no cap");
    auto opened = device::open(options.device);
    opened->set_memory_limit(options.max_memory);
    return opened;
}

std::size_t ports_for(const stream_format& format, bool split, const std::string& side)
{
    // Each port is a buffer, and each of its readers a thread.
    constexpr std::size_t max_ports = 4096;
    const std::size_t ports = split && !format.bins ? format.width : 1;
    if (ports > max_ports)
        refuse("cuband", "the number of " + side + " ports", ports,
               std::format("at most {}; set vector_{}", max_ports, side));
    return ports;
}

/// Runs every step even if some throw, and returns the first failure.
std::exception_ptr
attempt_all(std::initializer_list<std::function<void()>> steps) noexcept
{
    std::exception_ptr first_failure;
    for (const auto& step : steps) {
        try {
            step();
        } catch (...) {
            if (!first_failure)
                first_failure = std::current_exception();
        }
    }
    return first_failure;
}

} // namespace

executor::executor(const std::vector<basic_stage::sptr>& stages,
                   const block_options& options, const ports& layout)
    : d_callers_gpu(keep_current_gpu(options.device)),
      d_device(open_device(options)),
      d_tuning(d_device->is_gpu() ? gpu_tuning : cpu_tuning(d_device->lanes())),
      d_compute(d_device->make_queue()),
      d_pipeline(
          *d_device, *d_compute, stages,
          chain_shape(stages, parse_sample_type(options.input_format), layout.channels)),
      d_input_ports(ports_for(d_pipeline.input(), layout.split_input, "input")),
      d_output_ports(ports_for(d_pipeline.output(), layout.split_output, "output")),
      d_piece_items(items_in(d_tuning.piece_bytes, d_pipeline.input(), d_input_ports)),
      d_uploader(*d_device, d_pipeline.input(), d_piece_items),
      d_outputs(*d_device, d_pipeline.output(), tuning::slots, port_set::direction::down),
      d_downloads{ d_device->make_queue(), d_device->make_queue() }
{
    for (auto& each : d_slots) {
        each.helper_done = make_cpu_event();
        each.uploaded = d_device->make_event();
        each.computed = d_device->make_event();
        each.returned = d_device->make_event();
    }
    fit_into_memory(wanted_batch());
    d_stats.device = d_device->info().id;
    d_stats.device_name = d_device->info().name;
    d_callers_gpu.reset();
}

// The queue must be idle before the memory that it works on goes.
executor::~executor()
{
    d_helper.reset();
    attempt_all({ [this] { d_callers_gpu = visit(*d_device); },
                  [this] { d_compute->finish(); } });
}

// With many ports the scheduler's cost for each call dominates, so calls must be long.
std::size_t executor::items_in(std::size_t bytes, const stream_format& format,
                               std::size_t ports) const
{
    bytes =
        std::max(bytes, std::min(ports * d_tuning.port_bytes, tuning::all_ports_bytes));
    return std::max<std::size_t>(1, bytes / format.item_bytes());
}

std::size_t executor::link_batch() const
{
    return items_in(d_tuning.batch_bytes, d_pipeline.input(), most_ports());
}

std::size_t executor::wanted_batch() const
{
    const std::size_t output_items =
        items_in(d_tuning.output_bytes, d_pipeline.output(), d_output_ports);
    const std::size_t card_bytes = d_device->is_gpu() ? d_device->free_memory() : 0;
    const std::size_t affordable =
        card_bytes / tuning::card_bytes_per_sample / d_pipeline.input().width;
    std::size_t batch = d_pipeline.suitable_batch(
        std::max(link_batch(), std::min(d_pipeline.parallel_batch(), affordable)));
    const std::size_t shortest = d_pipeline.suitable_batch(1);
    while (batch > shortest && d_pipeline.most_outputs(batch) > output_items)
        batch = std::max(shortest, batch / 2);
    return batch;
}

void executor::fit_into_memory(std::size_t batch)
{
    // Other blocks, and the driver, need room as well.
    const std::size_t share =
        d_device->is_gpu() ? d_device->free_memory() / tuning::block_share : SIZE_MAX;
    const std::size_t item_bytes = d_pipeline.input().item_bytes();
    const std::size_t modest =
        d_pipeline.suitable_batch(tuning::modest_batch_bytes / item_bytes);
    batch = std::min(batch, std::max(modest, share / d_slots.size() / item_bytes));
    for (;; batch /= 2) {
        // Keep room for a setter's second runner, unless batches get absurd for it.
        const bool keep_room =
            d_pipeline.may_rebuild() && d_device->memory_limit() != 0 && batch > 4096;
        try {
            allocate(batch);
            const std::size_t used = d_device->memory_in_use();
            if ((!keep_room || used <= d_device->memory_limit() / 2) &&
                (used <= share || batch / 2 < modest))
                return warm_up();
        } catch (const out_of_memory& error) {
            if (batch == 1 && d_device->memory_limit() == 0)
                throw;
            if (batch == 1)
                refuse("cuband", "max_memory", d_device->memory_limit(),
                       std::string("larger: even in the smallest batch, ") +
                           error.what());
        }
        d_pipeline.release();
        for (auto& each : d_slots) {
            each.input = {};
            each.output = {};
        }
    }
}

void executor::allocate(std::size_t batch)
{
    d_max_batch = batch;
    d_ample_batch = d_pipeline.suitable_batch(link_batch());
    if (d_input_ports > 1)
        d_uploader.ports().allocate_table();
    if (d_output_ports > 1)
        d_outputs.allocate_table();
    for (auto& each : d_slots) {
        each.input =
            d_device->allocate<std::byte>(batch * d_pipeline.input().item_bytes());
        each.output = d_device->allocate<std::byte>(max_batch_outputs() *
                                                    d_pipeline.output().item_bytes());
    }
    d_pipeline.allocate(batch, d_slots.size());
}

// CUDA loads a kernel on its first launch. That takes time and memory, and both belong in
// the constructor.
void executor::warm_up()
{
    if (!d_device->is_gpu())
        return;
    slot& first = d_slots.front();
    d_pipeline.run(first.input.data(), d_max_batch, first.output.data(), 0, true,
                   first.notes);
    d_pipeline.reset();
    d_compute->finish();
}

std::size_t executor::input_ring_items() const
{
    return tuning::input_ring_pieces *
           items_in(d_tuning.piece_bytes, d_pipeline.input(), most_ports());
}

// A mirror would be memory beyond the cap.
bool executor::can_share_uploads(const executor& other) const
{
    const auto is_free = [](const executor& each) {
        return each.d_input_ports == 1 && each.d_device->memory_limit() == 0;
    };
    return is_free(*this) && is_free(other) &&
           d_device->info().id == other.d_device->info().id;
}

void executor::start(const std::vector<ring>& inputs, const std::vector<ring>& outputs,
                     bool shares_input)
{
    d_device->activate();
    d_helper = make_cpu_queue();
    d_oldest = d_returned = d_next = d_filled = d_launched_outputs = d_finished = 0;
    d_notes.clear();
    d_uploader.start(inputs);
    const bool shares = shares_input && d_uploader.ports().share_uploads();
    d_outputs.attach(outputs, max_batch_outputs());
    d_pipeline.reset();
    // A ring that was made before this block was wired to it may be short.
    const std::size_t ring_piece = inputs.front().items / tuning::input_ring_pieces;
    d_pacer.start(std::min({ d_piece_items, ring_piece, d_max_batch }) / 2);
    d_gathering = false;

    const bool mixed = d_outputs.connected() && d_uploader.staged() != d_outputs.staged();
    const std::lock_guard lock(d_stats_mutex);
    d_stats.transfer = mixed ? "mixed" : d_uploader.staged() ? "staged" : "page-locked";
    d_stats.shared_upload = shares;
    d_accounted_until = clock::now();
    d_was_busy = false;
}

void executor::stop()
{
    d_helper.reset();
    account_time();
    {
        const std::lock_guard lock(d_stats_mutex);
        d_accounted_until.reset();
    }
    if (const auto failure = attempt_all(
            { [this] { d_device->activate(); }, [this] { d_uploader.finish(); },
              [this] { d_compute->finish(); }, [this] { d_downloads[0]->finish(); },
              [this] { d_downloads[1]->finish(); },
              [this] {
                  d_uploader.ports().detach();
                  d_outputs.detach();
              } }))
        std::rethrow_exception(failure);
}

bool executor::advance(std::uint64_t available, std::uint64_t writable, bool ends_segment)
{
    d_uploader.poll();
    retire_batches();
    bool ended = false;
    d_gathering = !ends_segment && worth_gathering(available);
    while (!d_gathering && !ended && d_next - d_oldest < d_slots.size()) {
        if (d_filled == 0)
            d_filling_since = clock::now();
        std::byte* const free =
            slot_of(d_next).input.data() + d_filled * d_pipeline.input().item_bytes();
        d_filled += d_uploader.send(free, d_max_batch - d_filled, available - taken());

        const bool last = ends_segment && taken() == available;
        const bool fits =
            !d_outputs.connected() || d_pipeline.outputs_after(taken()) <= writable;
        if (!fits || !(last || worth_launching(available)))
            break;
        launch(last);
        ended = last;
    }
    account_time();
    return ended;
}

bool executor::worth_gathering(std::uint64_t available) const
{
    const std::size_t waiting = d_filled + (available - taken());
    return waiting != 0 && d_pacer.few(waiting) &&
           (d_oldest != d_next || !d_pacer.batch_due());
}

bool executor::worth_launching(std::uint64_t available) const
{
    if (d_filled == d_max_batch)
        return true;
    if (d_filled >= d_ample_batch && d_next - d_oldest < tuning::backlog_batches)
        return true;
    if (d_filled == 0 || d_oldest != d_next)
        return false;
    const bool starved =
        taken() == available && (!d_uploader.busy() || d_pacer.few(d_filled));
    return starved || clock::now() - d_filling_since > tuning::longest_wait;
}

void executor::launch(bool ends_segment)
{
    const std::size_t index = d_next % d_slots.size();
    slot& next = d_slots[index];
    const std::uint64_t end =
        d_outputs.connected() ? d_pipeline.outputs_after(taken()) : 0;
    next.inputs = std::exchange(d_filled, 0);
    next.first_output = d_launched_outputs;
    next.outputs = end - d_launched_outputs;
    next.notes.clear();
    d_launched_outputs = end;

    d_uploader.record(*next.uploaded);
    const auto queue_batch = [this, &next, index, ends_segment] {
        d_compute->wait_for(*next.uploaded);
        d_pipeline.run(next.input.data(), next.inputs,
                       d_outputs.connected() ? next.output.data() : nullptr, index,
                       ends_segment, next.notes);
        d_compute->record(*next.computed);
        queue& download = *d_downloads[index % d_downloads.size()];
        download.wait_for(*next.computed);
        d_outputs.transfer(download, next.output.data(), next.first_output, next.outputs,
                           index);
        download.record(*next.returned);
    };
    d_pacer.note_launch(next.inputs);
    // With time to spare and the helper idle, waking it would cost more than it saves.
    if (d_pacer.few(next.inputs) && d_oldest == d_next)
        queue_batch();
    else
        hand_to_helper(next, queue_batch);
    ++d_next;
}

void executor::hand_to_helper(slot& batch, const std::function<void()>& task)
{
    d_helper->launch([this, task](void*) {
        d_device->activate();
        task();
    });
    d_helper->record(*batch.helper_done);
}

void executor::retire_batches()
{
    for (; d_returned != d_next; ++d_returned) {
        slot& back = slot_of(d_returned);
        if (!back.helper_done->done() || !back.returned->done())
            break;
        if (!d_pipeline.has_side_results() && !d_outputs.staged())
            continue;
        const auto collect = [this, &back, index = d_returned % d_slots.size()] {
            d_outputs.stage(back.first_output, back.outputs, index);
            back.side_bytes = d_pipeline.collect(index);
        };
        // This can take milliseconds, so only a far slower stream's ring outlasts it.
        if (d_pacer.few(8 * back.inputs) && d_oldest + 1 == d_next)
            collect();
        else
            hand_to_helper(back, collect);
    }
    while (d_oldest != d_returned && slot_of(d_oldest).helper_done->done()) {
        const slot& oldest = slot_of(d_oldest);
        d_finished += oldest.outputs;
        d_notes.insert(d_notes.end(), oldest.notes.begin(), oldest.notes.end());
        ++d_oldest;

        const std::lock_guard lock(d_stats_mutex);
        ++d_stats.batches;
        d_stats.items_in += oldest.inputs;
        d_stats.items_out += oldest.outputs;
        d_stats.bytes_up += oldest.inputs * d_pipeline.input().item_bytes();
        d_stats.bytes_down +=
            oldest.outputs * d_pipeline.output().item_bytes() + oldest.side_bytes;
    }
}

void executor::wait_briefly()
{
    if (!in_flight()) {
        d_pacer.sleep_until_due();
    } else if (d_pacer.slow() && d_device->is_gpu()) {
        d_pacer.doze();
    } else if (d_uploader.busy()) {
        d_uploader.wait_briefly();
    } else {
        const slot& oldest = slot_of(d_oldest);
        if (oldest.helper_done->done())
            oldest.returned->wait_briefly();
        else if (d_device->is_gpu())
            std::this_thread::yield();
        else
            oldest.helper_done->wait_briefly();
    }
}

void executor::account_time()
{
    const std::lock_guard lock(d_stats_mutex);
    if (!d_accounted_until)
        return;
    const auto now = clock::now();
    d_running_time += now - *d_accounted_until;
    if (d_was_busy)
        d_busy_time += now - *d_accounted_until;
    d_accounted_until = now;
    d_was_busy = in_flight();
}

block_stats executor::stats() const
{
    const std::lock_guard lock(d_stats_mutex);
    block_stats current = d_stats;
    current.device_memory = d_device->memory_in_use();
    const auto open =
        d_accounted_until ? clock::now() - *d_accounted_until : clock::duration{};
    const auto running = d_running_time + open;
    const auto busy = d_was_busy ? d_busy_time + open : d_busy_time;
    if (running.count() > 0)
        current.busy = double(busy.count()) / double(running.count());
    return current;
}

} // namespace gr::cuband
