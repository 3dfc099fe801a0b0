// SPDX-License-Identifier: GPL-3.0-or-later
//
// A row may span many batches, and a batch many rows. Frames are first combined in short
// groups, which gives a long row enough threads; then the groups of each row are.
#include <gnuradio/cuband/stages/spectrum.h>

#include "stages/checks.h"
#include "stages/frames.h"

#include <numeric>

namespace gr::cuband::stage
{
namespace
{

constexpr std::int64_t group_frames = 32;

/// Frames and groups are counted from the start of the batch's first row.
struct row_layout {
    std::int64_t average;
    std::int64_t first_frame;
    std::int64_t end_frame;
    std::size_t size; // of the spectra of all channels together
    bool max_hold;

    CUBAND_SHARED std::int64_t row_groups() const
    {
        return divide_up(average, group_frames);
    }
    CUBAND_SHARED std::int64_t group_of(std::int64_t frame) const
    {
        return frame / average * row_groups() + frame % average / group_frames;
    }

    // Written so that a NaN shows in a held row too.
    template <class T>
    CUBAND_SHARED T combine(T so_far, T next) const
    {
        if (!max_hold)
            return so_far + next;
        return next > so_far || std::isnan(next) ? next : so_far;
    }
};

struct group_kernel {
    const cf32* spectra;
    float* groups;
    row_layout layout;
    std::int64_t first_group;

    CUBAND_SHARED void operator()(int index, int bin) const
    {
        const std::int64_t group = first_group + index;
        const std::int64_t row_start = group / layout.row_groups() * layout.average;
        const std::int64_t start = row_start + group % layout.row_groups() * group_frames;
        const std::int64_t end = least(
            least(start + group_frames, row_start + layout.average), layout.end_frame);
        const auto count = int(end - layout.first_frame);
        float total = 0;
        for (auto frame = int(most(start, layout.first_frame) - layout.first_frame);
             frame < count; ++frame)
            total = layout.combine(total, power(spectra[frame * layout.size + bin]));
        groups[index * layout.size + bin] = total;
    }
};

struct row_kernel {
    const float* groups;
    const double* carried_in; // the row that earlier batches left unfinished
    double* carried_out;
    float* rows;
    row_layout layout;
    std::int64_t first_group;
    std::int64_t end_group;
    int bins; // of one channel
    int shift;
    bool decibels;

    CUBAND_SHARED void operator()(int row, int bin) const
    {
        double total = row == 0 && layout.first_frame != 0 ? carried_in[bin] : 0;
        const std::int64_t end = least((row + 1) * layout.row_groups(), end_group);
        for (auto group = most(row * layout.row_groups(), first_group); group < end;
             ++group)
            total = layout.combine<double>(
                total, groups[(group - first_group) * layout.size + bin]);
        if ((row + 1) * layout.average > layout.end_frame) {
            carried_out[bin] = total;
            return;
        }
        const float value = float(total) / (layout.max_hold ? 1 : float(layout.average));
        // Silence reads -370 dB, since plots choke on infinity.
        rows[row * layout.size + bin - bin % bins + (bin + shift) % bins] =
            decibels ? 10 * log10f(value + 1e-37F) : value;
    }
};

class runner : public stage_runner
{
public:
    runner(const stage_site& site, const spectrum_settings& settings)
        : d_settings(settings),
          d_size(settings.size),
          d_width(site.input.width),
          d_hop(settings.size - settings.overlap),
          d_window(site.device.upload(settings.window)),
          d_frames(site.device.allocate<cf32>(divide_up(site.max_inputs, d_hop) *
                                              d_width * d_size)),
          d_spectra(site.device.allocate<cf32>(d_frames.size())),
          d_carried(site.device.allocate<double>(2 * d_width * d_size)),
          d_fft(site.device.plan_fft(d_size, d_frames.size() / d_size,
                                     fft_direction::forward))
    {
    }

    void process(const batch& work) override
    {
        const std::int64_t first = frames_after(work.first_input);
        const std::int64_t frames = frames_after(work.first_input + work.inputs) - first;
        if (frames == 0)
            return;
        const auto start = static_cast<std::int64_t>(first * d_hop - work.first_input);
        for_each(work.queue, frames * d_width, d_size,
                 frame_kernel{ static_cast<const cf32*>(work.input) +
                                   start * std::int64_t(d_width),
                               d_window.data(), d_frames.data(), int(d_size), int(d_hop),
                               int(d_width), 0 });
        d_fft->run(work.queue, d_frames.data(), d_spectra.data(), frames * d_width);
        reduce(work, first % d_settings.average, frames);
    }

private:
    std::int64_t frames_after(std::uint64_t inputs) const
    {
        return inputs < d_size ? 0 : std::int64_t((inputs - d_size) / d_hop + 1);
    }

    void reduce(const batch& work, std::int64_t first, std::int64_t frames)
    {
        const row_layout layout{ d_settings.average, first, first + frames,
                                 d_width * d_size, d_settings.max_hold };
        const std::int64_t first_group = layout.group_of(first);
        const std::int64_t end_group = layout.group_of(first + frames - 1) + 1;
        auto* groups = reinterpret_cast<float*>(d_frames.data());
        for_each(work.queue, end_group - first_group, layout.size,
                 group_kernel{ d_spectra.data(), groups, layout, first_group });

        const double* carried_in = d_carried.data() + d_carried_half * layout.size;
        d_carried_half = 1 - d_carried_half;
        for_each(work.queue, divide_up(layout.end_frame, layout.average), layout.size,
                 row_kernel{
                     groups, carried_in, d_carried.data() + d_carried_half * layout.size,
                     static_cast<float*>(work.output), layout, first_group, end_group,
                     int(d_size), d_settings.shift ? int(d_size / 2) : 0,
                     d_settings.decibels });
    }

    spectrum_settings d_settings;
    std::size_t d_size;
    std::size_t d_width;
    std::size_t d_hop;
    buffer<float> d_window;
    buffer<cf32> d_frames;
    buffer<cf32> d_spectra;
    buffer<double> d_carried;
    std::size_t d_carried_half = 0;
    std::unique_ptr<fft_plan> d_fft;
};

std::vector<float> blackman_harris(std::size_t size)
{
    std::vector<float> window(size);
    for (std::size_t n = 0; n < size; ++n) {
        const double angle = 2 * M_PI * double(n) / double(size);
        window[n] = float(0.35875 - 0.48829 * std::cos(angle) +
                          0.14128 * std::cos(2 * angle) - 0.01168 * std::cos(3 * angle));
    }
    return window;
}

} // namespace

spectrum::spectrum(spectrum_settings settings) : d_settings(std::move(settings))
{
    const std::size_t size =
        checked_range("spectrum", "size", d_settings.size, 2, max_size);
    checked_range("spectrum", "average", d_settings.average, 1, max_average);
    checked_range("spectrum", "overlap", d_settings.overlap, 0, d_settings.size - 1);

    std::vector<float>& window = d_settings.window;
    if (window.empty())
        window = blackman_harris(size);
    check_window("spectrum", window, size);
    const double gain = std::accumulate(window.begin(), window.end(), 0.0);
    if (gain == 0)
        refuse("spectrum", "the sum of window", gain, "other than 0");
    for (float& weight : window)
        weight = float(weight / gain);
}

stage_geometry spectrum::geometry(const stream_format& input) const
{
    require_complex(input);
    const std::size_t size = d_settings.size;
    const std::size_t hop = size - d_settings.overlap;
    stage_geometry shape;
    shape.output = spectra_of(input, sample_type::f32, size);
    shape.decimation = hop * d_settings.average;
    shape.lag = d_settings.overlap;
    shape.history = size;
    shape.expansion = divide_up(size, hop);
    return shape;
}

std::unique_ptr<stage_runner> spectrum::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site, d_settings);
}

} // namespace gr::cuband::stage
