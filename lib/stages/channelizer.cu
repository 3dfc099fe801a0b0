// SPDX-License-Identifier: GPL-3.0-or-later
//
// With M channels and hop D, output m is the FFT of M branch sums. The taps are cut into
// rows of M and laid over the input that ends on sample (m + 1) D - 1; a branch is one
// column. Rotating the branches by (m + 2) D + 1 gives the stock block's phase.
#include <gnuradio/cuband/stages/channelizer.h>

#include "stages/checks.h"

#include <gnuradio/cuband/kernel.h>
#include <gnuradio/cuband/lowpass.h>

#include <algorithm>

namespace gr::cuband::stage
{
namespace
{

constexpr int rows_at_once = 4;
constexpr int outputs_at_once = 8;

std::size_t tap_rows(std::size_t taps, std::size_t channels)
{
    return divide_up<std::size_t>(divide_up(taps, channels), rows_at_once) * rows_at_once;
}

/// Each thread sums one branch for a few outputs that lie M inputs apart. Those read the
/// same samples one row further on, so most loads serve several sums.
struct branch_kernel {
    const cf32* oldest; // the first sample under the taps of the batch's first output
    const float* taps;  // reversed, in rows
    cf32* branches;
    int channels;
    int hop;
    int rows;
    int outputs;
    int spacing;  // outputs in M inputs; 0 to sum each output by itself
    int rotation; // of the batch's first output

    /// A CPU's vectors run along the row, so it takes outputs one by one.
    bool whole_row(int output) const
    {
        const std::size_t stride = channels;
        const int place = (rotation + output * hop) % channels;
        const cf32* samples = oldest + std::size_t(output) * hop;
        sum_columns(samples, taps, branches + output * stride + place, channels - place);
        sum_columns(samples + channels - place, taps + channels - place,
                    branches + output * stride, place);
        return true;
    }

    void sum_columns(const cf32* __restrict samples, const float* __restrict weights,
                     cf32* __restrict to, int count) const
    {
        const std::size_t stride = channels;
        std::fill_n(to, count, cf32{});
        for (int row = 0; row < rows; row += rows_at_once)
            for (int column = 0; column < count; ++column) {
                cf32 total = to[column];
                for (int r = 0; r < rows_at_once; ++r)
                    total += samples[(row + r) * stride + column] *
                             weights[(row + r) * stride + column];
                to[column].re = total.re;
                to[column].im = total.im;
            }
    }

    CUBAND_SHARED void operator()(int group, int column) const
    {
        if (spacing == 0) {
            sum<1>(group, column);
            return;
        }
        const int first = group / spacing * spacing * outputs_at_once + group % spacing;
        if (first + (outputs_at_once - 1) * spacing < outputs) {
            sum<outputs_at_once>(first, column);
            return;
        }
        for (int output = first; output < outputs; output += spacing)
            sum<1>(output, column);
    }

    template <int Count>
    CUBAND_SHARED void sum(int first, int column) const
    {
        const std::size_t stride = channels;
        const cf32* samples = oldest + std::size_t(first) * hop + column;
        cf32 window[Count + rows_at_once - 1];
        cf32 total[Count] = {};
        CUBAND_UNROLL
        for (int i = 0; i < Count - 1; ++i)
            window[i + rows_at_once] = samples[i * stride];

        for (int row = 0; row < rows; row += rows_at_once) {
            CUBAND_UNROLL
            for (int i = 0; i < Count - 1; ++i)
                window[i] = window[i + rows_at_once];
            CUBAND_UNROLL
            for (int i = Count - 1; i < Count + rows_at_once - 1; ++i)
                window[i] = samples[(row + i) * stride];
            CUBAND_UNROLL
            for (int r = 0; r < rows_at_once; ++r) {
                const float tap = taps[(row + r) * stride + column];
                CUBAND_UNROLL
                for (int i = 0; i < Count; ++i)
                    total[i] += window[i + r] * tap;
            }
        }

        const int place = (rotation + first * hop + column) % channels;
        CUBAND_UNROLL
        for (int i = 0; i < Count; ++i)
            branches[(first + i * spacing) * stride + place] = total[i];
    }
};

struct select_kernel {
    const cf32* all;
    const int* chosen;
    cf32* to;
    std::size_t channels;
    std::size_t width;

    CUBAND_SHARED void operator()(int output, int port) const
    {
        to[output * width + port] = all[output * channels + chosen[port]];
    }
};

class runner : public stage_runner
{
public:
    runner(const stage_site& site, std::size_t channels, std::size_t hop,
           const std::vector<float>& taps, const std::vector<int>& select)
        : d_device(site.device),
          d_channels(channels),
          d_hop(hop),
          d_branches(d_device.allocate<cf32>(site.max_outputs * channels)),
          d_spectra(d_device.allocate<cf32>(site.max_outputs * channels)),
          d_select(d_device.allocate<int>(select.size()))
    {
        std::vector<float> reversed(tap_rows(taps.size(), channels) * channels);
        std::copy(taps.begin(), taps.end(), reversed.rbegin());
        d_taps = d_device.upload(reversed);
        d_fft = d_device.plan_fft(channels, site.max_outputs, fft_direction::forward);
        choose(select);
    }

    void choose(const std::vector<int>& select)
    {
        d_device.write(d_select.data(), select.data(), select.size() * sizeof(int));
        d_takes_all = select.size() == d_channels &&
                      std::adjacent_find(select.begin(), select.end(),
                                         std::greater_equal<>()) == select.end();
    }

    void process(const batch& work) override
    {
        sum_branches(work);
        auto* output = static_cast<cf32*>(work.output);
        d_fft->run(work.queue, d_branches.data(), d_takes_all ? output : d_spectra.data(),
                   work.outputs);
        if (!d_takes_all)
            for_each(work.queue, work.outputs, d_select.size(),
                     select_kernel{ d_spectra.data(), d_select.data(), output, d_channels,
                                    d_select.size() });
    }

private:
    void sum_branches(const batch& work)
    {
        const std::uint64_t end = (work.first_output + 1) * d_hop;
        const std::size_t spacing =
            d_device.is_gpu() && d_channels % d_hop == 0 ? d_channels / d_hop : 0;
        const std::size_t groups =
            spacing == 0 ? work.outputs
                         : divide_up(work.outputs, spacing * outputs_at_once) * spacing;
        const cf32* oldest = static_cast<const cf32*>(work.input) +
                             (end - work.first_input) - d_taps.size();
        for_each(work.queue, std::min(groups, work.outputs), d_channels,
                 branch_kernel{ oldest, d_taps.data(), d_branches.data(), int(d_channels),
                                int(d_hop), int(d_taps.size() / d_channels),
                                int(work.outputs), int(spacing),
                                int((end + d_hop + 1) % d_channels) });
    }

    device& d_device;
    std::size_t d_channels;
    std::size_t d_hop;
    buffer<cf32> d_branches;
    buffer<cf32> d_spectra;
    buffer<int> d_select;
    buffer<float> d_taps;
    std::unique_ptr<fft_plan> d_fft;
    bool d_takes_all = false;
};

} // namespace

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
        refuse("channelizer", "the length of select", select.size(),
               std::to_string(d_select.size()) +
                   ", the number of outputs it was made with");
    update_runner<runner>([&](runner& running) { running.choose(chosen); });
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
    return std::make_unique<runner>(site, d_channels, d_hop, d_taps, d_select);
}

} // namespace gr::cuband::stage
