// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/spectrogram.h"

#include "stages/search/constants.h"

#include <bit>
#include <numbers>

namespace gr::cuband::search
{
namespace
{

using bin_pair = packed<cf32, 2>;

/// For memory that the kernel does not write, so that loads may pass its stores.
template <class SixteenBytes>
CUBAND_SHARED SixteenBytes load_constant(const SixteenBytes* from)
{
#ifdef __CUDA_ARCH__
    return same_bits<SixteenBytes>(__ldg(reinterpret_cast<const float4*>(from)));
#else
    return *from;
#endif
}

int chunks_in(const cell_view& view)
{
    return divide_up(view.samples, view.sizes.chunk());
}

/// A team takes the median of the means of a chunk's frames, which a burst at 0 Hz does
/// not pull.
struct dc_kernel {
    static constexpr int lanes = longest_chunk / dc_frame;
    struct scratch {
        float part[2][lanes];
    };

    const cf32* spectra; // of each, bin 0 and a bin that is 0 if the frame is constant
    std::size_t stride;
    cell_view to;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& means, int index) const
    {
        const int scale = to.sizes.level_scale;
        const int count = to.sizes.chunk() >> to.sizes.bits(scale);
        const auto size = float(to.sizes.size(scale));
        int usable = 0;
        for (int i = all.lane(); i < count; i += all.lanes()) {
            const int frame = index * count + i;
            const cf32* bins = spectra + frame * stride;
            const bool sound =
                frame < to.frames(scale) && power(bins[0]) < 1e32F && power(bins[1]) > 0;
            means.part[0][i] = sound ? bins[0].re / size : INFINITY;
            means.part[1][i] = sound ? bins[0].im / size : INFINITY;
            usable += int(sound);
        }
        usable = all.sum(usable);
        all.sync();
        const cf32 median{ ranked(all, means.part[0], count, usable / 2),
                           ranked(all, means.part[1], count, usable / 2) };
        all.sync();
        for (int i = all.lane(); i < count; i += all.lanes())
            means.part[0][i] =
                means.part[0][i] < INFINITY
                    ? power(cf32{ means.part[0][i], means.part[1][i] } - median)
                    : INFINITY;
        all.sync();
        const float scatter = ranked(all, means.part[0], count, usable / 2);
        if (all.lane() == 0) {
            chunk_levels& chunk = to.chunk_at(index * to.sizes.chunk());
            chunk.dc_median = median;
            chunk.dc_scatter =
                usable == 0 ? 0 : most(scatter, dynamic_range * power(median));
        }
    }
};

/// The offset follows the medians while they drift, or when they fall to near nothing. A
/// jump is a carrier on the tuned frequency, which must be left in. A warp goes through
/// the chunks, and each lane keeps the result for the one that it loaded.
struct follow_dc_kernel {
    cell_view view;
    int chunks;
    bool begins_segment;

    CUBAND_SHARED void operator()(team<32> warp, int /*index*/) const
    {
        const int length = view.sizes.chunk();
        const chunk_levels& before = view.chunk_at(view.ring - length);
        float noise = begins_segment ? 0 : before.dc_noise;
        cf32 offset = begins_segment ? cf32{} : before.dc_offset;
        for (int first = 0; first < chunks; first += warp.lanes()) {
            chunk_levels& mine =
                view.chunk_at(least(first + warp.lane(), chunks - 1) * length);
            const cf32 own_median = mine.dc_median;
            const float own_scatter = mine.dc_scatter;
            for (int i = 0; i < least(warp.lanes(), chunks - first); ++i) {
                const cf32 median{ warp.of_lane(i, own_median.re),
                                   warp.of_lane(i, own_median.im) };
                const float scatter = warp.of_lane(i, own_scatter);
                if (scatter > 0 &&
                    (noise == 0 || power(median) < valley * power(offset))) {
                    offset = median;
                    noise = noise == 0 ? scatter : noise;
                } else if (scatter > 0 && power(median - offset) < noise) {
                    offset += (median - offset) * 0.5F;
                    noise = least(scatter, occupied * noise);
                }
                if (i == warp.lane()) {
                    mine.dc_offset = offset;
                    mine.dc_noise = noise;
                }
            }
        }
    }
};

/// A thread takes the offset out of one of the few cells that it reaches.
struct mend_kernel {
    cell_work work;

    CUBAND_SHARED void operator()(int frame, int index) const
    {
        const int bin = index - near_dc::reach;
        const cf32 value =
            work.kept[frame].tapered[index] -
            work.dc_offset(frame) * (float(dc_frame) * taper_term(abs(bin)));
        work.to.frame(work.scale, frame)[dc_frame / 2 + bin] =
            to_cell(power(value) * taper_unit(dc_frame) * work.kept[frame].varying.re);
    }
};

/// A thread makes 8 cells of a frame from its spectrum. It tapers in the frequency
/// domain, so that the FFT can read the samples where they lie.
struct cell_kernel {
    cell_work work;

    CUBAND_SHARED void operator()(int frame, int column) const
    {
        auto* to = reinterpret_cast<packed<cell, 8>*>(work.to.frame(work.scale, frame));
        if (frame >= work.to.frames(work.scale)) {
            to[column] = {};
            return;
        }
        const int size = work.to.sizes.size(work.scale);
        const cf32* bins = work.spectra + std::size_t(frame) * size;
        const int first = (8 * column + size / 2) & (size - 1);
        cf32 x[16];
        CUBAND_UNROLL
        for (int i = 0; i < 16; i += 2) {
            const bin_pair pair = load_constant(
                reinterpret_cast<const bin_pair*>(bins + ((first + i - 4) & (size - 1))));
            x[i] = pair.at[0];
            x[i + 1] = pair.at[1];
        }
        if (first == 0)
            x[4] = x[4] - work.dc_offset(frame) * float(size);
        if (first == size - 8)
            x[12] = x[12] - work.dc_offset(frame) * float(size);
        const float unit = unit_of(bins, size);
        packed<cell, 8> cells;
        CUBAND_UNROLL
        for (int i = 0; i < 8; ++i)
            cells.at[i] = tapered(x + 4 + i, unit);
        to[column] = cells;
    }

    /// The same for a whole frame, in a loop that the compiler can vectorize.
    bool whole_row(int frame) const
    {
        if (frame >= work.to.frames(work.scale))
            return false;
        const int size = work.to.sizes.size(work.scale);
        const cf32* bins = work.spectra + std::size_t(frame) * size;
        cell* to = work.to.frame(work.scale, frame);
        const float unit = unit_of(bins, size);
        const int half = size / 2;
        for (int bin = 8; bin < half; ++bin)
            to[half + bin] = tapered(bins + bin, unit);
        for (int bin = 0; bin < half - 8; ++bin)
            to[bin] = tapered(bins + half + bin, unit);
        (*this)(frame, half / 8 - 1);
        (*this)(frame, half / 8);
        return true;
    }

    /// Digital silence is any constant, and a constant has nothing outside bin 0.
    CUBAND_SHARED static float unit_of(const cf32* bins, int size)
    {
        return power(bins[1]) + power(bins[2]) + power(bins[size / 2]) != 0
                   ? taper_unit(size)
                   : 0;
    }

    CUBAND_SHARED static cell tapered(const cf32* bin, float unit)
    {
        cf32 sum = *bin * taper_term(0);
        CUBAND_UNROLL
        for (int term = 1; term < taper_terms; ++term)
            sum += (bin[-term] + bin[term]) * taper_term(term);
        return to_cell(power(sum) * unit);
    }
};

/// A thread makes the 8 tiles of each shape in 8 bins of 16 frames.
struct tile_kernel {
    cell_view view;
    int scale;

    CUBAND_SHARED void operator()(int row, int column) const
    {
        const int size = view.sizes.size(scale);
        const cell* cells = view.frame(scale, 16 * row) + 8 * column;
        float* tiles = view.tile_row(scale, 0, 16 * row);
        packed<float, 8> tall{};
        packed<float, 4> upright{};
        packed<float, 2> square{};
        packed<float, 1> flat{};
        CUBAND_UNROLL
        for (int frame = 0; frame < 16; ++frame) {
            const auto loaded = load_constant(
                reinterpret_cast<const packed<cell, 8>*>(cells + frame * size));
            float part[8];
            CUBAND_UNROLL
            for (int bin = 0; bin < 8; ++bin)
                part[bin] = power_of(loaded.at[bin]);
            add<0>(part, tall, tiles, frame, column);
            add<1>(part, upright, tiles, frame, column);
            add<2>(part, square, tiles, frame, column);
            add<3>(part, flat, tiles, frame, column);
        }
    }

    /// Adds a frame's \p part to the tiles of one shape, and writes them if that
    /// completes them. Then pairs it up for the next shape.
    template <int Shape>
    CUBAND_SHARED void add(float* part, packed<float, (8 >> Shape)>& sums, float* tiles,
                           int frame, int column) const
    {
        constexpr int across = 8 >> Shape;
        CUBAND_UNROLL
        for (int i = 0; i < across; ++i)
            sums.at[i] += part[i];
        if ((frame + 1) % (16 >> Shape) == 0) {
            float* row = tiles + view.ring / 16 * Shape +
                         (frame >> (4 - Shape)) * (view.sizes.size(scale) >> Shape);
            reinterpret_cast<packed<float, across>*>(row)[column] = sums;
            sums = {};
        }
        CUBAND_UNROLL
        for (int i = 0; i < across / 2; ++i)
            part[i] = part[2 * i] + part[2 * i + 1];
    }
};

/// A thread measures one band in one slab: the mean of 4 bins in 16 frames, without the
/// frames that a burst lifts far above the others.
struct level_kernel {
    /// Noise passes this multiple of its geometric mean in one frame of 10,000.
    static constexpr float outlier = 4.5F;

    cell_view view;

    CUBAND_SHARED void operator()(int slab, int band) const
    {
        const int scale = view.sizes.level_scale;
        const int size = view.sizes.size(scale);
        const int start = slab * (view.sizes.chunk() / chunk_slabs);
        const int first = (start >> view.sizes.bits(scale)) / 16 * 16;
        float& result = view.chunk_at(start).of[slab % chunk_slabs][band];
        if (first >= view.frames(scale)) {
            result = 0;
            return;
        }
        const cell* column = view.frame(scale, first) + band * size / bands / 4 * 4;
        float frames[16];
        std::uint32_t exponents = 0;
        int sound = 0;
        CUBAND_UNROLL
        for (int i = 0; i < 16; ++i) {
            const auto cells =
                *reinterpret_cast<const packed<cell, 4>*>(column + i * size);
            frames[i] = power_of(cells.at[0]) + power_of(cells.at[1]) +
                        power_of(cells.at[2]) + power_of(cells.at[3]);
            exponents += same_bits<std::uint32_t>(frames[i]) >> 4;
            sound += int(frames[i] > 0);
        }
        // The bits of a float are close to its logarithm, so this is the geometric mean.
        const auto typical = same_bits<float>(exponents / most(sound, 1) << 4);
        float total = 0;
        int kept = 0;
        CUBAND_UNROLL
        for (const float each : frames) {
            const bool keep = each > 0 && each < outlier * typical;
            total += keep ? each : 0;
            kept += int(keep);
        }
        // A thinly filled slab is marked by its sign: it serves only if there is no
        // other.
        const float level = total / float(4 * most(kept, 1));
        result = sound >= 12 ? level : -level;
    }
};

/// With every other sign turned, which puts the lowest frequency first.
std::vector<float> taper_in_time(std::size_t size)
{
    std::vector<float> weights(size);
    for (std::size_t n = 0; n < size; ++n) {
        double weight = taper_term(0);
        for (int term = 1; term < taper_terms; ++term)
            weight += 2 * taper_term(term) *
                      std::cos(2 * std::numbers::pi * double(term * n) / double(size));
        weights[n] = float(n % 2 == 0 ? weight : -weight);
    }
    return weights;
}

} // namespace

spectrogram::spectrogram(device& on, const plan& sizes, std::size_t max_samples)
    : d_samples_ready(on.make_event()),
      d_dc_ready(on.make_event()),
      d_lanes(sizes.finest + 1)
{
    for (int scale = 0; scale <= sizes.finest; ++scale) {
        const std::size_t size = sizes.size(scale);
        const bool in_rows = scale > sizes.top;
        lane& mine = d_lanes.at(scale);
        if (sizes.chunk() == longest_chunk)
            mine.fused = fused::find_cells(on, size);
        if (!mine.fused || in_rows)
            mine.spectra = on.allocate<cf32>(max_samples);
        if (mine.fused) {
            mine.taper = on.upload(taper_in_time(size));
            mine.kept = on.allocate<near_dc>(size == dc_frame ? max_samples / size : 0);
            d_row_bits = in_rows ? std::countr_zero(size / fused::cell_row) : 0;
        } else {
            mine.fft = on.plan_fft(size, max_samples / size, fft_direction::forward);
        }
        mine.done = on.make_event();
        mine.work = on.make_queue();
    }
}

void spectrogram::compute(queue& on, const cf32* from, const cell_view& to,
                          bool begins_segment)
{
    const plan& sizes = to.sizes;
    d_begins_segment = begins_segment;
    const auto start = [&](int scale) {
        const lane& mine = d_lanes.at(scale);
        const cell_work work{ .samples = from,
                              .taper = mine.taper.data(),
                              .to = to,
                              .scale = scale,
                              .kept = mine.kept.data(),
                              .spectra = mine.spectra.data() };
        mine.work->wait_for(*d_samples_ready);
        if (mine.fused)
            in_one_pass(mine, work);
        else
            through_spectra(mine, work);
        if (scale <= sizes.top)
            for_each(*mine.work, to.padded_frames(scale) / 16, sizes.size(scale) / 8,
                     tile_kernel{ to, scale });
        if (scale == sizes.level_scale)
            for_each(*mine.work, chunks_in(to) * chunk_slabs, bands, level_kernel{ to });
        mine.work->record(*mine.done);
    };
    on.record(*d_samples_ready);
    start(sizes.level_scale); // the others need its DC offset
    for (int scale = sizes.finest; scale >= 0; --scale)
        if (scale != sizes.level_scale)
            start(scale);
    for (const lane& each : d_lanes)
        on.wait_for(*each.done);
}

void spectrogram::through_spectra(const lane& mine, const cell_work& work)
{
    queue& on = *mine.work;
    const int size = work.to.sizes.size(work.scale);
    mine.fft->run(on, work.samples, work.spectra, work.to.frames(work.scale));
    if (work.scale == work.to.sizes.level_scale)
        measure_dc(on, work.spectra, size, work);
    on.wait_for(*d_dc_ready);
    for_each(on, work.to.padded_frames(work.scale), size / 8, cell_kernel{ work });
}

void spectrogram::in_one_pass(const lane& mine, const cell_work& work)
{
    queue& on = *mine.work;
    const bool measures_dc = work.scale == work.to.sizes.level_scale;
    if (!measures_dc)
        on.wait_for(*d_dc_ready);
    mine.fused(on, work);
    if (measures_dc) {
        measure_dc(on, reinterpret_cast<const cf32*>(work.kept),
                   sizeof(near_dc) / sizeof(cf32), work);
        for_each(on, work.to.frames(work.scale), 2 * near_dc::reach + 1,
                 mend_kernel{ work });
    }
}

void spectrogram::measure_dc(queue& on, const cf32* bins, std::size_t stride,
                             const cell_work& work)
{
    for_each_team(on, chunks_in(work.to), dc_kernel{ bins, stride, work.to });
    for_each_warp(on, 1,
                  follow_dc_kernel{ work.to, chunks_in(work.to), d_begins_segment });
    on.record(*d_dc_ready);
}

} // namespace gr::cuband::search
