// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/channelizer.h>

#include "stages/branches.h"
#include "stages/channelizer_runner.h"
#include "stages/checks.h"

#include <gnuradio/cuband/lowpass.h>

#include <format>

namespace gr::cuband::stage
{

channelizer::channelizer(std::int64_t channels, std::vector<float> taps,
                         double oversample, std::vector<int> select)
    : d_channels(checked_range("channelizer", "channels", channels, 2, max_channels)),
      d_hop(checked_hop("channelizer", d_channels, oversample)),
      d_taps(std::move(taps)),
      d_select(checked_select("channelizer", std::move(select), d_channels))
{
    if (d_taps.empty())
        d_taps = default_taps(d_channels);
    check_values("channelizer", "taps", d_taps, max_taps);
}

std::vector<float> channelizer::default_taps(std::size_t channels)
{
    return lowpass(double(channels), 0.5, 0.2, 99);
}

std::vector<int> channelizer::select() const
{
    const auto lock = lock_parameters();
    return d_select;
}

void channelizer::set_select(const std::vector<int>& select)
{
    auto chosen = checked_select("channelizer", select, d_channels);
    const auto lock = lock_parameters();
    if (chosen.size() != d_select.size())
        refuse(
            "channelizer", "the length of select", select.size(),
            std::format("{}, the number of outputs it was made with", d_select.size()));
    update_runner<channelizer_runner>(
        [&](channelizer_runner& running) { running.choose(chosen); });
    d_select = std::move(chosen);
}

stage_geometry channelizer::geometry(const stream_format& input) const
{
    require_complex(input);
    stage_geometry shape;
    shape.output = { sample_type::cf32, d_select.size() };
    shape.decimation = d_hop;
    shape.history = tap_rows(d_taps.size(), d_channels) * d_channels;
    shape.stateless = true;
    shape.tag_grid = d_channels;
    shape.expansion = divide_up(std::max(d_channels, d_select.size()), d_hop);
    return shape;
}

std::unique_ptr<stage_runner> channelizer::make_runner(const stage_site& site) const
{
    return make_channelizer_runner(site, d_channels, d_hop,
                                   { d_taps.begin(), d_taps.end() }, d_select);
}

} // namespace gr::cuband::stage
