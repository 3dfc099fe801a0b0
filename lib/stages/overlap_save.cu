// SPDX-License-Identifier: GPL-3.0-or-later
//
// A batch is cut into overlapping segments of one FFT each. The power of two in the
// decimation is taken out by folding the spectrum, which shrinks the inverse FFT. Real
// segments travel in pairs, as the two parts of one complex segment.
#include "device/host_loops.h"
#include "stages/fir.h"

#include <gnuradio/cuband/kernel.h>

#include <algorithm>
#include <numeric>

namespace gr::cuband
{
namespace
{

struct segment_layout {
    int size;
    int fold;
    int overlap; // samples before the first output of a segment; a multiple of the fold
    int outputs; // of each segment
    int decimation;
    int width;
};

segment_layout lay_out(const fir_spec& spec, std::size_t width)
{
    const std::size_t size = overlap_save_size(spec.taps.size());
    const std::size_t fold = std::gcd(spec.decimation, size / 16);
    const std::size_t overlap = divide_up(spec.taps.size() - 1, fold) * fold;
    return { int(size),
             int(fold),
             int(overlap),
             int(divide_up(size - overlap, spec.decimation)),
             int(spec.decimation),
             int(width) };
}

template <class Sample>
constexpr int segments_per_row = sizeof(cf32) / sizeof(Sample);

/// Rows are transforms: all channels of the first segment, then those of the next.
template <class Sample>
struct gather_kernel {
    const Sample* first; // the newest sample of the batch's first output
    cf32* rows;
    segment_layout layout;
    // What no output depends on is left out: it may be stale, or not yet there.
    int earliest;
    int latest;

    CUBAND_SHARED int start_of(int segment) const
    {
        return segment * layout.outputs * layout.decimation - layout.overlap;
    }

    CUBAND_SHARED Sample sample(int segment, int channel, int column) const
    {
        const int at = start_of(segment) + column;
        return at >= earliest && at <= latest
                   ? first[std::int64_t(at) * layout.width + channel]
                   : Sample{};
    }

    bool whole_row(int row) const
    {
        const int start = start_of(row * segments_per_row<Sample>);
        const int second =
            start_of(row * segments_per_row<Sample> + segments_per_row<Sample> - 1);
        if (layout.width != 1 || start < earliest || second + layout.size - 1 > latest)
            return false;
        cf32* to = rows + std::size_t(row) * layout.size;
        if constexpr (segments_per_row<Sample> == 1)
            std::copy_n(first + start, layout.size, to);
        else
            host_interleave(first + start, first + second, to, layout.size);
        return true;
    }

    CUBAND_SHARED void operator()(int row, int column) const
    {
        const int segment = row / layout.width * segments_per_row<Sample>;
        const int channel = row % layout.width;
        cf32& to = rows[std::size_t(row) * layout.size + column];
        if constexpr (segments_per_row<Sample> == 1)
            to = sample(segment, channel, column);
        else
            to = { sample(segment, channel, column),
                   sample(segment + 1, channel, column) };
    }
};

struct fold_kernel {
    cf32* spectra; // spoilt
    const cf32* response;
    cf32* products;
    std::size_t size;
    std::size_t folded_size;

    bool whole_row(int row) const
    {
        cf32* spectrum = spectra + row * size;
        cf32* to = products + row * folded_size;
        host_multiply(spectrum, response, size == folded_size ? to : spectrum, int(size));
        for (std::size_t half = size / 2; half >= folded_size; half /= 2)
            host_add(spectrum, spectrum + half, half == folded_size ? to : spectrum,
                     int(half));
        return true;
    }

    CUBAND_SHARED void operator()(int row, int bin) const
    {
        cf32 total{};
        for (std::size_t alias = bin; alias < size; alias += folded_size)
            total += spectra[row * size + alias] * response[alias];
        products[row * folded_size + bin] = total;
    }
};

template <class Sample>
struct extract_kernel {
    const cf32* first; // the first output of the first row
    Sample* to;
    segment_layout layout;
    int row_size;
    int step;
    int outputs;

    bool whole_row(int row) const
    {
        const int output = row * segments_per_row<Sample> * layout.outputs;
        if (layout.width != 1 || step != 1 ||
            output + segments_per_row<Sample> * layout.outputs > outputs)
            return false;
        const cf32* from = first + std::size_t(row) * row_size;
        if constexpr (segments_per_row<Sample> == 1)
            std::copy_n(from, layout.outputs, to + output);
        else
            host_deinterleave(from, to + output, to + output + layout.outputs,
                              layout.outputs);
        return true;
    }

    CUBAND_SHARED void operator()(int row, int column) const
    {
        const std::size_t width = layout.width;
        const int channel = row % layout.width;
        const int output =
            row / layout.width * segments_per_row<Sample> * layout.outputs + column;
        if (output >= outputs)
            return;
        const cf32 value =
            first[std::size_t(row) * row_size + std::size_t(column) * step];
        if constexpr (segments_per_row<Sample> == 1) {
            to[output * width + channel] = value;
        } else {
            to[output * width + channel] = value.re;
            if (output + layout.outputs < outputs)
                to[(output + layout.outputs) * width + channel] = value.im;
        }
    }
};

template <class Sample>
class overlap_save : public stage_runner
{
public:
    overlap_save(const stage_site& site, const fir_spec& spec)
        : d_layout(lay_out(spec, site.input.width)),
          d_taps(int(spec.taps.size())),
          d_time(site.device.allocate<cf32>(rows_for(site.max_outputs) * d_layout.size)),
          d_frequency(site.device.allocate<cf32>(d_time.size())),
          d_response(site.device.allocate<cf32>(d_layout.size)),
          d_forward(site.device.plan_fft(d_layout.size, rows_for(site.max_outputs),
                                         fft_direction::forward)),
          d_inverse(site.device.plan_fft(d_layout.size / d_layout.fold,
                                         rows_for(site.max_outputs),
                                         fft_direction::inverse))
    {
        auto scaled = spec.taps;
        for (auto& tap : scaled)
            tap /= float(d_layout.size);
        site.device.write(d_time.data(), scaled.data(), scaled.size() * sizeof(cf32));
        const auto once = site.device.make_queue();
        d_forward->run(*once, d_time.data(), d_response.data(), 1);
        once->finish();
    }

    void process(const batch& work) override
    {
        const std::size_t rows = rows_for(work.outputs);
        const std::size_t size = d_layout.size;
        const std::size_t folded_size = size / d_layout.fold;
        const auto outputs = int(work.outputs);
        const Sample* first =
            static_cast<const Sample*>(work.input) +
            first_output_sample(work, d_layout.decimation) * d_layout.width;

        for_each(work.queue, rows, size,
                 gather_kernel<Sample>{ first, d_time.data(), d_layout, 1 - d_taps,
                                        (outputs - 1) * d_layout.decimation });
        d_forward->run(work.queue, d_time.data(), d_frequency.data(), rows);
        for_each(work.queue, rows, folded_size,
                 fold_kernel{ d_frequency.data(), d_response.data(), d_time.data(), size,
                              folded_size });
        d_inverse->run(work.queue, d_time.data(), d_frequency.data(), rows);
        for_each(work.queue, rows, d_layout.outputs,
                 extract_kernel<Sample>{
                     d_frequency.data() + d_layout.overlap / d_layout.fold,
                     static_cast<Sample*>(work.output), d_layout, int(folded_size),
                     d_layout.decimation / d_layout.fold, outputs });
    }

private:
    std::size_t rows_for(std::size_t outputs) const
    {
        return divide_up<std::size_t>(outputs,
                                      d_layout.outputs * segments_per_row<Sample>) *
               d_layout.width;
    }

    segment_layout d_layout;
    int d_taps;
    buffer<cf32> d_time;
    buffer<cf32> d_frequency;
    buffer<cf32> d_response;
    std::unique_ptr<fft_plan> d_forward;
    std::unique_ptr<fft_plan> d_inverse;
};

} // namespace

// Four times the taps wastes a quarter on overlap. Past the caches, twice is faster.
std::size_t overlap_save_size(std::size_t taps)
{
    std::size_t size = 1024;
    while (size < 2 * taps || (size < 4 * taps && size < (1 << 16)))
        size *= 2;
    return size;
}

std::unique_ptr<stage_runner> make_overlap_save(const stage_site& site,
                                                const fir_spec& spec)
{
    if (site.input.type == sample_type::f32)
        return std::make_unique<overlap_save<float>>(site, spec);
    return std::make_unique<overlap_save<cf32>>(site, spec);
}

} // namespace gr::cuband
