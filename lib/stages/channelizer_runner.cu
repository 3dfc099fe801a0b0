// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/channelizer_runner.h"

#include "stages/fused/kernels.h"

#include <algorithm>

namespace gr::cuband
{
namespace
{

constexpr int outputs_at_once = 8;

template <class Real>
struct branch_kernel {
    using complex = complex_of<Real>;

    branch_sums<Real> sums;
    complex* branches;

    /// A CPU's vectors run along the row, so it takes outputs one by one.
    bool whole_row(int group) const
    {
        const int channels = sums.channels;
        int output = sums.template first_of<outputs_at_once>(group);
        for (int i = 0; i < outputs_at_once && output < sums.outputs;
             ++i, output += sums.spacing) {
            const int place = (sums.rotation + output * sums.hop) % channels;
            const complex* samples = sums.oldest + std::size_t(output) * sums.hop;
            complex* to = branches + std::size_t(output) * channels;
            sum_columns(samples, sums.taps, to + place, channels - place);
            sum_columns(samples + channels - place, sums.taps + channels - place, to,
                        place);
        }
        return true;
    }

    void sum_columns(const complex* __restrict samples, const Real* __restrict weights,
                     complex* __restrict to, int count) const
    {
        const std::size_t stride = sums.channels;
        std::fill_n(to, count, complex{});
        for (int row = 0; row < sums.rows; row += rows_at_once)
            for (int column = 0; column < count; ++column) {
                complex total = to[column];
                for (int r = 0; r < rows_at_once; ++r)
                    total += samples[(row + r) * stride + column] *
                             weights[(row + r) * stride + column];
                to[column].re = total.re;
                to[column].im = total.im;
            }
    }

    CUBAND_SHARED void operator()(int group, int column) const
    {
        const int first = sums.template first_of<outputs_at_once>(group);
        sums.template sum_group<outputs_at_once>(
            first, column, sums.channels, [&](int i, int place, complex total) {
                branches[std::size_t(first + i * sums.spacing) * sums.channels + place] =
                    total;
            });
    }
};

template <class Complex>
struct select_kernel {
    const Complex* all;
    const int* chosen;
    Complex* to;
    std::size_t channels;
    std::size_t width;

    CUBAND_SHARED void operator()(int output, int port) const
    {
        to[output * width + port] = all[output * channels + chosen[port]];
    }
};

template <class Real>
class runner : public channelizer_runner
{
public:
    runner(const stage_site& site, std::size_t channels, std::size_t hop,
           const std::vector<double>& taps, const std::vector<int>& select)
        : d_device(site.device),
          d_channels(channels),
          d_hop(hop),
          d_select(d_device.allocate<int>(select.size()))
    {
        std::vector<Real> reversed(tap_rows(taps.size(), channels) * channels);
        std::ranges::copy(taps, reversed.rbegin());
        d_taps = d_device.upload(reversed);
        runner::choose(select);
        if constexpr (std::is_same_v<Real, float>)
            d_fused = fused::find_channelizer(d_device, channels);
        if (d_fused)
            return;
        d_branches = d_device.allocate<complex>(site.max_outputs * channels);
        d_spectra = d_device.allocate<complex>(site.max_outputs * channels);
        d_fft = d_device.plan_fft({ channels, fft_direction::forward, site.input.type },
                                  site.max_outputs);
    }

    void choose(const std::vector<int>& select) override
    {
        d_device.write(d_select.data(), select.data(), select.size() * sizeof(int));
        d_takes_all =
            select.size() == d_channels &&
            std::ranges::adjacent_find(select, std::greater_equal<>()) == select.end();
    }

    void process(const batch& work) override
    {
        const std::uint64_t end = (work.first_output + 1) * d_hop;
        const branch_sums<Real> sums{ static_cast<const complex*>(work.input) +
                                          (end - work.first_input) - d_taps.size(),
                                      d_taps.data(),
                                      int(d_channels),
                                      int(d_hop),
                                      int(d_taps.size() / d_channels),
                                      int(work.outputs),
                                      int((end + d_hop + 1) % d_channels) };
        auto* output = static_cast<complex*>(work.output);
        if (d_fused)
            return d_fused(work.queue,
                           { sums, output, d_takes_all ? nullptr : d_select.data(),
                             int(d_select.size()) });

        for_each(work.queue, sums.template groups<outputs_at_once>(), d_channels,
                 branch_kernel<Real>{ sums, d_branches.data() });
        d_fft->run(work.queue, d_branches.data(), d_takes_all ? output : d_spectra.data(),
                   work.outputs);
        if (!d_takes_all)
            for_each(work.queue, work.outputs, d_select.size(),
                     select_kernel<complex>{ d_spectra.data(), d_select.data(), output,
                                             d_channels, d_select.size() });
    }

private:
    using complex = complex_of<Real>;

    device& d_device;
    std::size_t d_channels;
    std::size_t d_hop;
    buffer<int> d_select;
    buffer<Real> d_taps;
    bool d_takes_all = false;
    fused::kernel<channel_work<Real>> d_fused = nullptr;
    buffer<complex> d_branches;
    buffer<complex> d_spectra;
    std::unique_ptr<fft_plan> d_fft;
};

} // namespace

std::unique_ptr<channelizer_runner>
make_channelizer_runner(const stage_site& site, std::size_t channels, std::size_t hop,
                        const std::vector<double>& taps, const std::vector<int>& select)
{
    if (is_double(site.input.type))
        return std::make_unique<runner<double>>(site, channels, hop, taps, select);
    return std::make_unique<runner<float>>(site, channels, hop, taps, select);
}

} // namespace gr::cuband
