// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/spectrogram.h"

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

/// The median of the frames' means, which a burst at 0 Hz does not pull.
struct dc_kernel {
    static constexpr int scale = dc_scale;
    static constexpr int lanes = chunk_samples / size_of(scale);
    struct scratch {
        float part[2][lanes];
    };

    const cf32* spectra; // of each, bin 0 and a bin that is 0 if the frame is constant
    std::size_t stride;
    chunk* chunks;
    int frames;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& means, int index) const
    {
        int usable = 0;
        for (int i = all.lane(); i < lanes; i += all.lanes()) {
            const int frame = index * lanes + i;
            const cf32* bins = spectra + frame * stride;
            const bool sound =
                frame < frames && power(bins[0]) < 1e32F && power(bins[1]) > 0;
            means.part[0][i] = sound ? bins[0].re / size_of(scale) : INFINITY;
            means.part[1][i] = sound ? bins[0].im / size_of(scale) : INFINITY;
            usable += int(sound);
        }
        usable = all.sum(usable);
        all.sync();
        const cf32 median{ ranked(all, means.part[0], lanes, usable / 2),
                           ranked(all, means.part[1], lanes, usable / 2) };
        if (all.lane() == 0)
            chunks[index].dc_offset = usable == 0 ? cf32{} : median;
    }
};

/// Takes the offset out of the few cells that it reaches.
struct mend_kernel {
    const near_dc* kept;
    chunk* chunks;

    CUBAND_SHARED void operator()(int frame, int index) const
    {
        constexpr int size = size_of(dc_scale);
        constexpr int chunk_frames = chunk_samples / size;
        chunk& here = chunks[frame / chunk_frames];
        const int bin = index - near_dc::reach;
        const cf32 value = kept[frame].tapered[index] -
                           here.dc_offset * (float(size) * taper_term(abs(bin)));
        here.cells[dc_scale][place_of(dc_scale, frame % chunk_frames, size / 2 + bin)] =
            to_cell(power(value) * taper_unit(size) * kept[frame].varying.re);
    }
};

/// A thread makes the 8 tiles of each shape in 8 bins of 16 frames, and first those cells
/// unless a fused kernel has.
template <bool MakesCells>
struct tile_kernel {
    struct running_tiles {
        packed<float, 8> tall;
        packed<float, 4> upright;
        packed<float, 2> square;
        packed<float, 1> flat;
    };

    const cf32* spectra;
    chunk* chunks;
    int scale;
    int frames;

    CUBAND_SHARED void operator()(int index, int patch) const
    {
        chunk& here = chunks[index];
        const int size = size_of(scale);
        const int first_bin = patch * 8 & (size - 1);
        const int first_frame = (patch * 8 >> size_bits(scale)) * 16;
        [[maybe_unused]] const int frames_before =
            index * (chunk_samples >> size_bits(scale));
        [[maybe_unused]] const cf32 dc = here.dc_offset * float(size);

        running_tiles sums{};
        // Unrolled further, the loop takes so many registers that few threads fit.
#ifdef __CUDA_ARCH__
#pragma unroll(MakesCells ? 2 : 16)
#endif
        for (int step = 0; step < 16; ++step) {
            const int frame = first_frame + step;
            auto* place = reinterpret_cast<packed<cell, 8>*>(
                here.cells[scale] + place_of(scale, frame, first_bin));
            packed<cell, 8> cells;
            if constexpr (MakesCells) {
                const bool exists = frames_before + frame < frames;
                // Loading without a branch lets the loads of two frames overlap.
                const cf32* bins =
                    spectra + std::size_t(exists ? frames_before + frame : 0) * size;
                *place = cells = tapered(bins, first_bin + size / 2, dc, exists);
            } else {
                cells = load_constant(place);
            }
            float part[8];
            CUBAND_UNROLL
            for (int bin = 0; bin < 8; ++bin)
                part[bin] = power_of(cells.at[bin]);
            add<0>(part, sums.tall, here, frame, first_bin);
            add<1>(part, sums.upright, here, frame, first_bin);
            add<2>(part, sums.square, here, frame, first_bin);
            add<3>(part, sums.flat, here, frame, first_bin);
        }
    }

    /// Tapers in the frequency domain, so that the FFT can read the samples where they
    /// lie.
    CUBAND_SHARED packed<cell, 8> tapered(const cf32* bins, int first, cf32 dc,
                                          bool exists) const
    {
        const int size = size_of(scale);
        cf32 x[16];
        CUBAND_UNROLL
        for (int i = 0; i < 16; i += 2) {
            const int bin = (first + i - 4) & (size - 1);
            const bin_pair pair =
                load_constant(reinterpret_cast<const bin_pair*>(bins + bin));
            x[i] = i % 8 == 4 && bin == 0 ? pair.at[0] - dc : pair.at[0];
            x[i + 1] = pair.at[1];
        }
        // Digital silence is any constant, and a constant has nothing outside bin 0.
        float varying = (first & (size - 1)) == 0 ? 0 : power(x[4]);
        CUBAND_UNROLL
        for (int i = 5; i < 12; ++i)
            varying += power(x[i]);
        const bool sound = exists && varying != 0;
        const float unit = sound ? taper_unit(size) : 0;
        packed<cell, 8> cells;
        CUBAND_UNROLL
        for (int i = 4; i < 12; ++i) {
            cf32 sum = x[i] * taper_term(0);
            CUBAND_UNROLL
            for (int term = 1; term < taper_terms; ++term)
                sum += (x[i - term] + x[i + term]) * taper_term(term);
            cells.at[i - 4] = to_cell(power(sum) * unit);
        }
        return cells;
    }

    /// Adds a frame's \p part to the tiles of one shape, and writes them if that
    /// completes them. Then pairs it up for the next shape.
    template <int Shape>
    CUBAND_SHARED void add(float* part, packed<float, (8 >> Shape)>& tiles, chunk& to,
                           int frame, int first_bin) const
    {
        constexpr int across = 8 >> Shape;
        CUBAND_UNROLL
        for (int i = 0; i < across; ++i)
            tiles.at[i] += part[i];
        if ((frame + 1) % (16 >> Shape) == 0) {
            const int place =
                ((frame >> (4 - Shape)) * size_of(scale) + first_bin) >> Shape;
            *reinterpret_cast<packed<float, across>*>(to.tiles[scale][Shape] + place) =
                tiles;
            tiles = {};
        }
        CUBAND_UNROLL
        for (int i = 0; i < across / 2; ++i)
            part[i] = part[2 * i] + part[2 * i + 1];
    }
};

/// The level of a band in a slab: the mean of its 16 frames, without those that a burst
/// lifts far above the others.
struct level_kernel {
    static constexpr int scale = 1;
    chunk* chunks;

    CUBAND_SHARED void operator()(int row, int band) const
    {
        chunk& here = chunks[row / chunk_slabs];
        const int slab = row % chunk_slabs;
        float frames[16];
        std::uint32_t exponents = 0;
        int sound = 0;
        CUBAND_UNROLL
        for (int i = 0; i < 16; ++i) {
            const auto cells = *reinterpret_cast<const packed<cell, 4>*>(
                here.cells[scale] + place_of(scale, slab * 16 + i, band * 4));
            frames[i] = power_of(cells.at[0]) + power_of(cells.at[1]) +
                        power_of(cells.at[2]) + power_of(cells.at[3]);
            exponents += same_bits<std::uint32_t>(frames[i]) >> 4;
            sound += int(frames[i] > 0);
        }
        // The bits of a float are close to its logarithm, so this is the geometric mean.
        const float typical = same_bits<float>(exponents / most(sound, 1) << 4);
        float total = 0;
        int kept = 0;
        CUBAND_UNROLL
        for (const float each : frames) {
            const bool keep = each > 0 && each < 4.5F * typical;
            total += keep ? each : 0;
            kept += int(keep);
        }
        // A thinly filled slab is marked by its sign: it serves only if there is no
        // other.
        const float level = total / float(4 * most(kept, 1));
        here.levels[slab][band] = sound >= 12 ? level : -level;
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
                      std::cos(2 * M_PI * double(term * n) / double(size));
        weights[n] = float(n % 2 == 0 ? weight : -weight);
    }
    return weights;
}

} // namespace

spectrogram::spectrogram(device& on, std::size_t max_chunks)
    : d_samples_ready(on.make_event()), d_dc_ready(on.make_event())
{
    const std::size_t samples = max_chunks * chunk_samples;
    for (int scale = 0; scale < scales; ++scale) {
        const std::size_t size = size_of(scale);
        lane& mine = d_lanes.at(scale);
        mine.fused = fused::find_cells(on, size);
        if (mine.fused) {
            mine.taper = on.upload(taper_in_time(size));
            mine.kept = on.allocate<near_dc>(scale == dc_scale ? samples / size : 0);
        } else {
            mine.spectra = on.allocate<cf32>(samples);
            mine.fft = on.plan_fft(size, samples / size, fft_direction::forward);
        }
        mine.done = on.make_event();
        mine.work = on.make_queue();
    }
}

void spectrogram::compute(queue& on, const cf32* from, std::size_t samples, chunk* to,
                          std::size_t count)
{
    on.record(*d_samples_ready);
    for (const int scale : { dc_scale, finest, 0 }) {
        const lane& mine = d_lanes.at(scale);
        const cell_work work{ from,
                              mine.taper.data(),
                              to,
                              int(count),
                              scale,
                              int(samples / size_of(scale)),
                              mine.kept.data() };
        mine.work->wait_for(*d_samples_ready);
        if (mine.fused)
            in_one_pass(mine, work);
        else
            through_spectra(mine, work);
        if (scale == level_kernel::scale)
            for_each(*mine.work, count * chunk_slabs, bands, level_kernel{ to });
        mine.work->record(*mine.done);
    }
    for (const lane& each : d_lanes)
        on.wait_for(*each.done);
}

void spectrogram::through_spectra(const lane& mine, const cell_work& work)
{
    queue& on = *mine.work;
    cf32* spectra = mine.spectra.data();
    mine.fft->run(on, work.samples, spectra, work.frames);
    if (work.scale == dc_scale)
        measure_dc(on, spectra, size_of(dc_scale), work);
    on.wait_for(*d_dc_ready);
    for_each(on, work.count, chunk_samples / 128,
             tile_kernel<true>{ spectra, work.chunks, work.scale, work.frames });
}

void spectrogram::in_one_pass(const lane& mine, const cell_work& work)
{
    queue& on = *mine.work;
    if (work.scale != dc_scale)
        on.wait_for(*d_dc_ready);
    mine.fused(on, work);
    if (work.scale == dc_scale) {
        measure_dc(on, reinterpret_cast<const cf32*>(work.kept),
                   sizeof(near_dc) / sizeof(cf32), work);
        for_each(on, work.frames, 2 * near_dc::reach + 1,
                 mend_kernel{ work.kept, work.chunks });
    }
    for_each(on, work.count, chunk_samples / 128,
             tile_kernel<false>{ nullptr, work.chunks, work.scale, work.frames });
}

void spectrogram::measure_dc(queue& on, const cf32* bins, std::size_t stride,
                             const cell_work& work)
{
    for_each_team(on, work.count, dc_kernel{ bins, stride, work.chunks, work.frames });
    on.record(*d_dc_ready);
}

} // namespace gr::cuband::search
