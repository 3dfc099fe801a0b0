// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/chain_shape.h>

#include "device/refuse.h"

#include <gnuradio/cuband/stages/channelizer.h>

#include <cmath>
#include <format>

namespace gr::cuband
{
namespace
{

std::string count_channels(std::size_t count)
{
    return std::format("{} channel{}", count, count == 1 ? "" : "s");
}

std::string describe(const stream_format& format)
{
    if (format.bins)
        return std::format("vectors of {} {} bins", format.width, to_string(format.type));
    return std::format("{} of {}", count_channels(format.width), to_string(format.type));
}

stream_format input_for(const std::vector<basic_stage::sptr>& stages, sample_type type,
                        std::size_t channels)
{
    if (channels == 0 && stages.front()->input_bins() != 0)
        return { .type = type, .width = stages.front()->input_bins(), .bins = true };
    for (auto stage = stages.begin(); channels == 0 && stage != stages.end(); ++stage)
        channels = (*stage)->input_bins() != 0 ? 1 : (*stage)->input_width();
    return { type, std::max<std::size_t>(channels, 1) };
}

} // namespace

chain_shape::chain_shape(const std::vector<basic_stage::sptr>& stages, sample_type type,
                         std::int64_t channels)
{
    checked_range("chain", "the number of stages", std::int64_t(stages.size()), 1,
                  max_stages);
    const auto name_of = [&](std::size_t index) {
        return std::format("{} (stage {})", stages[index]->name(), index + 1);
    };
    for (std::size_t index = 0; index < stages.size(); ++index)
        if (!stages[index])
            refuse("chain", std::format("stage {}", index + 1), "missing", "a stage");
    packed_input = input_for(stages, type,
                             checked_range("chain", "channels", channels, 0,
                                           stage::channelizer::max_channels));

    stream_format format = packed_input;
    const bool stays_real = !is_complex(type) && stages.front()->takes_real_samples();
    format.type = stays_real ? sample_type::f32 : sample_type::cf32;
    double rate = 0;
    std::size_t rate_giver = 0;
    std::size_t items = 1; // the most that one input item can give
    for (std::size_t index = 0; index < stages.size(); ++index) {
        const basic_stage& stage = *stages[index];
        const auto lock = stage.lock_parameters();
        try {
            if (const std::size_t width = stage.input_width();
                width != 0 && width != format.width)
                throw std::invalid_argument("it takes " + count_channels(width));
            geometries.push_back(stage.geometry(format));
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(
                std::format("{} cannot follow {}, which gives {}: {}", name_of(index),
                            index == 0 ? "the input" : name_of(index - 1),
                            describe(format), error.what()));
        }
        const stage_geometry& shape = geometries.back();
        if (shape.input_rate != 0 && rate != 0 &&
            std::abs(shape.input_rate / rate - 1) > 1e-6)
            refuse(
                "chain", "the sample_rate of " + name_of(index), shape.input_rate,
                std::format("{:.12g}, which follows from {}", rate, name_of(rate_giver)));
        if (shape.input_rate != 0) {
            rate = shape.input_rate;
            rate_giver = index;
        }
        rate *= double(shape.interpolation) / double(shape.decimation);
        items = shape.most_outputs(items);
        if (items > (1 << 28) / shape.output.item_bytes())
            refuse("chain", "what " + name_of(index) + " makes of one input item",
                   std::format("{} items of {}", items, describe(shape.output)),
                   "at most 256 MiB");
        inputs.push_back(format);
        format = shape.output;
    }
}

} // namespace gr::cuband
