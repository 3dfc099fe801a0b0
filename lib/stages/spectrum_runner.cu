// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/spectrum_runner.h"

#include "stages/fused/kernels.h"

#include <numbers>
#include <numeric>

namespace gr::cuband
{
namespace
{

template <class Real>
struct group_kernel {
    const complex_of<Real>* spectra;
    Real* groups;
    row_layout layout;

    bool whole_row(int index) const
    {
        const auto frames = layout.frames_of(index);
        Real* __restrict totals = groups + index * layout.size;
        std::fill_n(totals, layout.size, 0);
        for (int frame = frames.first; frame < frames.end; ++frame)
            for (std::size_t bin = 0; bin < layout.size; ++bin)
                totals[bin] = layout.combine(totals[bin],
                                             power(spectra[frame * layout.size + bin]));
        return true;
    }

    CUBAND_SHARED void operator()(int index, int bin) const
    {
        const auto frames = layout.frames_of(index);
        Real total = 0;
        CUBAND_OVERLAP
        for (int frame = frames.first; frame < frames.end; ++frame)
            total = layout.combine(total, power(spectra[frame * layout.size + bin]));
        groups[index * layout.size + bin] = total;
    }
};

template <class Real>
struct row_kernel {
    const Real* groups;
    const double* carried_in; // the row that earlier batches left unfinished
    double* carried_out;
    Real* rows;
    row_layout layout;
    int bins; // of one channel
    int shift;
    bool decibels;

    CUBAND_SHARED void operator()(int row, int bin) const
    {
        const auto first =
            int(most<std::int64_t>(row * layout.row_groups - layout.first_group, 0));
        const auto end = int(least((row + 1) * layout.row_groups, layout.end_group) -
                             layout.first_group);
        double total = row == 0 && layout.first_frame != 0 ? carried_in[bin] : 0;
        CUBAND_OVERLAP
        for (int group = first; group < end; ++group)
            total = layout.combine<double>(total, groups[group * layout.size + bin]);
        if ((row + 1) * layout.average > layout.end_frame) {
            carried_out[bin] = total;
            return;
        }
        const Real value = Real(total) / (layout.max_hold ? 1 : Real(layout.average));
        const int place = bin + shift - (bin % bins + shift >= bins ? bins : 0);
        // Silence reads -370 dB, since plots choke on infinity.
        rows[row * layout.size + place] =
            decibels ? 10 * std::log10(value + Real(1e-37)) : value;
    }
};

template <class Real>
class runner : public stage_runner
{
public:
    runner(const stage_site& site, const spectrum_settings& settings,
           const std::vector<double>& window)
        : d_settings(settings),
          d_size(settings.size),
          d_width(site.input.width),
          d_hop(settings.size - settings.overlap),
          d_window(site.device.upload(std::vector<Real>(window.begin(), window.end()))),
          d_carried(site.device.allocate<double>(2 * d_width * d_size))
    {
        const std::size_t frames = divide_up(site.max_inputs, d_hop);
        // A row's last group may be short, and a batch may cut one at each end.
        const std::size_t groups = std::min(frames, frames / row_layout::group_frames +
                                                        frames / settings.average + 3);
        d_groups = site.device.allocate<Real>(groups * d_width * d_size);
        if constexpr (std::is_same_v<Real, float>)
            d_fused = fused::find_spectrum(site.device, d_size);
        if (d_fused)
            return;
        d_frames = site.device.allocate<complex>(frames * d_width * d_size);
        d_spectra = site.device.allocate<complex>(d_frames.size());
        d_fft = site.device.plan_fft({ d_size, fft_direction::forward, site.input.type },
                                     frames * d_width);
    }

    void process(const batch& work) override
    {
        const std::int64_t first = frames_after(work.first_input);
        const std::int64_t frames = frames_after(work.first_input + work.inputs) - first;
        if (frames == 0)
            return;
        const auto start = static_cast<std::int64_t>(first * d_hop - work.first_input);
        const std::int64_t in_row = first % d_settings.average;
        const row_layout layout{ d_settings.average, in_row, in_row + frames,
                                 d_width * d_size, d_settings.max_hold };
        make_groups(
            work.queue,
            { { static_cast<const complex*>(work.input) + start * std::int64_t(d_width),
                d_window.data(), int(d_size), int(d_hop), int(d_width), 0 },
              layout,
              d_groups.data() });

        const double* carried_in = d_carried.data() + d_carried_half * layout.size;
        d_carried_half = 1 - d_carried_half;
        for_each(work.queue, divide_up(layout.end_frame, layout.average), layout.size,
                 row_kernel<Real>{ d_groups.data(), carried_in,
                                   d_carried.data() + d_carried_half * layout.size,
                                   static_cast<Real*>(work.output), layout, int(d_size),
                                   d_settings.shift ? int(d_size / 2) : 0,
                                   d_settings.decibels });
    }

private:
    using complex = complex_of<Real>;

    std::int64_t frames_after(std::uint64_t inputs) const
    {
        return inputs < d_size ? 0 : std::int64_t((inputs - d_size) / d_hop + 1);
    }

    void make_groups(queue& on, const group_work<Real>& work)
    {
        if (d_fused)
            return d_fused(on, work);
        const std::size_t rows =
            (work.layout.end_frame - work.layout.first_frame) * d_width;
        for_each(on, rows, d_size, frame_kernel<Real>{ work.source, d_frames.data() });
        d_fft->run(on, d_frames.data(), d_spectra.data(), rows);
        for_each(on, work.layout.groups(), work.layout.size,
                 group_kernel<Real>{ d_spectra.data(), work.groups, work.layout });
    }

    spectrum_settings d_settings;
    std::size_t d_size;
    std::size_t d_width;
    std::size_t d_hop;
    buffer<Real> d_window;
    buffer<double> d_carried;
    std::size_t d_carried_half = 0;
    buffer<Real> d_groups;
    fused::kernel<group_work<Real>> d_fused = nullptr;
    buffer<complex> d_frames;
    buffer<complex> d_spectra;
    std::unique_ptr<fft_plan> d_fft;
};

std::vector<double> blackman_harris(std::size_t size)
{
    std::vector<double> window(size);
    for (std::size_t n = 0; n < size; ++n) {
        const double angle = 2 * std::numbers::pi * double(n) / double(size);
        window[n] = 0.35875 - 0.48829 * std::cos(angle) + 0.14128 * std::cos(2 * angle) -
                    0.01168 * std::cos(3 * angle);
    }
    return window;
}

} // namespace

std::unique_ptr<stage_runner> make_spectrum_runner(const stage_site& site,
                                                   const spectrum_settings& settings,
                                                   std::vector<double> window)
{
    if (window.empty())
        window = blackman_harris(settings.size);
    const double gain = std::accumulate(window.begin(), window.end(), 0.0);
    for (double& weight : window)
        weight /= gain;
    if (is_double(site.input.type))
        return std::make_unique<runner<double>>(site, settings, window);
    return std::make_unique<runner<float>>(site, settings, window);
}

} // namespace gr::cuband
