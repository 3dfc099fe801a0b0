// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/pipeline.h"

#include "device/backends.h"
#include "stream/input_window.h"
#include "stream/moves.h"
#include "stream/shared_runner.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace gr::cuband
{

std::unique_ptr<stage_runner> make_runner_in_lanes(const basic_stage& stage,
                                                   const stage_site& site)
{
    const stage_geometry shape = stage.geometry(site.input);
    // A smaller part is not worth a thread's waking.
    const std::size_t least_part =
        std::max(shape.efficient_batch, 16384 / site.input.width + 1);
    const std::size_t lanes = std::min(site.device.lanes(), site.max_inputs / least_part);
    if (shape.stateless && lanes > 1)
        return std::make_unique<shared_runner>(stage, site, lanes);
    return stage.make_runner(site);
}

void each_lane(stage_runner& runner, const std::function<void(stage_runner&)>& visit)
{
    if (auto* shared = dynamic_cast<shared_runner*>(&runner))
        shared->each_runner(visit);
    else
        visit(runner);
}

/// One stage at its place in the row.
class pipeline::link : public stage_host
{
public:
    link(pipeline& owner, basic_stage::sptr stage, const stream_format& input,
         const stage_geometry& geometry)
        : input(input),
          geometry(geometry),
          keeps_channels(stage->input_width() == 0 &&
                         input.width == geometry.output.width),
          d_owner(owner),
          d_stage(std::move(stage))
    {
        const auto lock = d_stage->lock_parameters();
        if (d_stage->d_host != nullptr)
            throw std::invalid_argument("this " + d_stage->name() +
                                        " stage is already in use; make another");
        d_stage->d_host = this;
    }

    ~link() override
    {
        const auto lock = d_stage->lock_parameters();
        d_stage->d_host = nullptr;
    }

    void allocate(std::size_t max_inputs, std::size_t slots)
    {
        const auto lock = d_stage->lock_parameters();
        d_max_inputs = max_inputs;
        d_slots = slots;
        window = make_window(d_stage->geometry(input).history);
        runner = make_runner();
    }

    void release()
    {
        const auto lock = d_stage->lock_parameters();
        runner.reset();
        window.reset();
    }

    // The slow part, allocating and planning, runs while the stream goes on.
    void rebuild() override
    {
        if (!runner)
            return;
        const auto callers_gpu = visit(d_owner.d_device);
        std::optional<input_window> longer;
        if (const auto history = d_stage->geometry(input).history;
            history > window.value().history())
            longer = make_window(history);
        auto successor = make_runner();

        const std::lock_guard lock(d_owner.d_mutex);
        if (longer)
            longer->inherit(d_owner.d_queue, window.value());
        d_owner.d_queue.finish();
        if (longer)
            window.swap(longer);
        runner.swap(successor);
    }

    void update(const std::function<void(stage_runner&)>& change) override
    {
        if (!runner)
            return;
        const auto callers_gpu = visit(d_owner.d_device);
        const std::lock_guard lock(d_owner.d_mutex);
        d_owner.d_queue.finish();
        try {
            each_lane(*runner, change);
        } catch (const device_error&) {
            d_owner.d_half_changed = std::current_exception();
            throw;
        }
    }

    const stream_format input;
    const stage_geometry geometry; // as at construction: setters change only the history
    const bool keeps_channels;
    std::optional<input_window> window;
    std::unique_ptr<stage_runner> runner;
    std::uint64_t position = 0;

private:
    input_window make_window(std::size_t history) const
    {
        device& on = d_owner.d_device;
        std::size_t reserve = geometry.reserve_history;
        if (on.memory_limit() != 0)
            reserve = std::min(reserve, on.memory_limit() / 8 / input.item_bytes());
        return { on, input.item_bytes(), history, reserve, d_max_inputs };
    }

    std::unique_ptr<stage_runner> make_runner() const
    {
        return make_runner_in_lanes(*d_stage,
                                    { d_owner.d_device, input, d_max_inputs,
                                      geometry.most_outputs(d_max_inputs), d_slots });
    }

    pipeline& d_owner;
    basic_stage::sptr d_stage;
    std::size_t d_max_inputs = 0;
    std::size_t d_slots = 0;
};

pipeline::pipeline(device& on, queue& compute,
                   const std::vector<basic_stage::sptr>& stages, const chain_shape& shape)
    : d_device(on), d_queue(compute), d_input(shape.packed_input)
{
    for (std::size_t index = 0; index < stages.size(); ++index)
        d_links.push_back(std::make_unique<link>(
            *this, stages[index], shape.inputs[index], shape.geometries[index]));
}

pipeline::~pipeline() = default;

const stream_format& pipeline::output() const { return d_links.back()->geometry.output; }

std::uint64_t pipeline::outputs_after(std::uint64_t inputs) const
{
    for (const auto& each : d_links)
        inputs = each->geometry.outputs_after(inputs);
    return inputs;
}

std::size_t pipeline::most_outputs(std::size_t inputs) const
{
    for (const auto& each : d_links)
        inputs = each->geometry.most_outputs(inputs);
    return inputs;
}

std::uint64_t pipeline::tag_position(std::uint64_t offset, unsigned delay) const
{
    for (const auto& each : d_links)
        offset = each->geometry.tag_position(offset, std::exchange(delay, 0));
    return offset;
}

bool pipeline::has_side_results() const
{
    return std::ranges::any_of(
        d_links, [](const auto& each) { return each->geometry.has_side_results; });
}

bool pipeline::may_rebuild() const
{
    return std::ranges::any_of(
        d_links, [](const auto& each) { return each->geometry.reserve_history != 0; });
}

std::size_t pipeline::suitable_batch(std::size_t wanted) const
{
    // Beyond this a long block gains less than its memory costs.
    constexpr double longest_batch = 1 << 23;
    double items = 1; // at the current stage, for each input item
    double swelling = 1;
    double efficient = 1;
    for (const auto& each : d_links) {
        const stage_geometry& shape = each->geometry;
        const double values = items * double(each->input.width) / double(d_input.width);
        swelling = std::max(swelling, values * double(shape.expansion));
        const std::size_t lanes = shape.stateless ? d_device.lanes() : 1;
        efficient = std::max(efficient, double(shape.efficient_batch * lanes) / items);
        items *= double(shape.interpolation) / double(shape.decimation);
    }
    efficient = std::min(efficient, longest_batch / double(d_input.width));
    return std::size_t(std::ceil(std::max(double(wanted) / swelling, efficient)));
}

std::size_t pipeline::parallel_batch() const
{
    double batch = 1;
    for (auto each = d_links.rbegin(); each != d_links.rend(); ++each) {
        const stage_geometry& shape = (*each)->geometry;
        if (batch > 1)
            batch *= double(shape.decimation) / double(shape.interpolation);
        batch = std::max(batch, double(shape.parallel_batch));
    }
    return std::size_t(batch);
}

void pipeline::allocate(std::size_t max_batch, std::size_t slots)
{
    for (const auto& each : d_links) {
        each->allocate(max_batch, slots);
        max_batch = each->geometry.most_outputs(max_batch);
    }
}

void pipeline::release()
{
    for (const auto& each : d_links)
        each->release();
}

void pipeline::reset()
{
    const std::lock_guard lock(d_mutex);
    d_queue.finish();
    for (const auto& each : d_links) {
        each->position = 0;
        each->window.value().clear(d_queue);
        each->runner->reset(d_queue);
    }
}

void pipeline::run(const void* input, std::size_t items, void* output, std::size_t slot,
                   bool ends_segment, std::vector<stream_note>& notes)
{
    const std::lock_guard lock(d_mutex);
    if (d_half_changed)
        std::rethrow_exception(d_half_changed);
    void* from = d_links.front()->window.value().append(d_queue, items);
    unpack(d_queue, input, d_input.type, from, d_links.front()->input.type,
           items * d_input.width);
    for (std::size_t index = 0; index < d_links.size(); ++index) {
        link& here = *d_links[index];
        const std::uint64_t first_output = here.geometry.outputs_after(here.position);
        const std::size_t outputs =
            here.geometry.outputs_after(here.position + items) - first_output;
        void* to = index + 1 < d_links.size()
                       ? d_links[index + 1]->window.value().append(d_queue, outputs)
                       : output;
        for (stream_note& note : notes) {
            note.output =
                std::max(here.geometry.tag_position(note.output, 0), first_output);
            note.channel = here.keeps_channels ? note.channel : all_channels;
        }
        here.runner->process({ .queue = d_queue,
                               .input = from,
                               .inputs = items,
                               .first_input = here.position,
                               .output = to,
                               .outputs = outputs,
                               .first_output = first_output,
                               .slot = slot,
                               .ends_segment = ends_segment,
                               .notes = notes });
        here.position += items;
        from = to;
        items = outputs;
    }
}

std::size_t pipeline::collect(std::size_t slot)
{
    const std::lock_guard lock(d_mutex);
    std::size_t bytes = 0;
    for (const auto& each : d_links)
        bytes += each->runner->collect(slot);
    return bytes;
}

} // namespace gr::cuband
