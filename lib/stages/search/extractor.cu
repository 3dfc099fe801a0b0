// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/extractor.h"

#include "stages/dot.h"
#include "stages/oscillator.h"

#include <cmath>

namespace gr::cuband::search
{
namespace
{

constexpr double narrowest = 1 / 4096.;
constexpr int longest_filter = 2 * 6 * 4096 + 1;
constexpr int tap_capacity = 1 << 19;
constexpr int cut_capacity = 1024;
constexpr double full_turn = 4294967296.;

CUBAND_SHARED cf32 turned_back(std::uint32_t phase)
{
    return phasor(-(std::uint64_t(phase) << 32));
}

/// The ring repeats its start behind its end, so that no filter meets the seam.
struct keep_kernel {
    const cf32* from;
    cf32* ring;
    int first;
    int capacity;

    CUBAND_SHARED void operator()(int /*row*/, int i) const
    {
        const int place = first + i - (first + i >= capacity ? capacity : 0);
        ring[place] = from[i];
        if (place < longest_filter)
            ring[capacity + place] = from[i];
    }
};

struct copy_kernel {
    const cut* from;
    cut* to;

    CUBAND_SHARED void operator()(int /*row*/, int i) const { to[i] = from[i]; }
};

/// A Blackman low-pass, moved to the signal's frequency.
struct taps_kernel {
    static constexpr int lanes = 256;
    struct scratch {
    };
    const cut* cuts;
    cf32* taps;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& /*none*/, int index) const
    {
        const cut job = cuts[index];
        const down_converter& filter = job.converter;
        const auto pi = float(M_PI);
        for (int k = all.lane() - filter.reach; job.makes_taps && k <= filter.reach;
             k += all.lanes()) {
            const float edge = pi * float(k) / float(filter.reach + 1);
            const float sinc =
                k == 0 ? 2 * filter.cutoff
                       : sinf(2 * pi * filter.cutoff * float(k)) / (pi * float(k));
            taps[job.first_tap + filter.reach + k] =
                turned_back(filter.phase_step * std::uint32_t(k)) *
                (sinc * (0.42F + 0.5F * cosf(edge) + 0.08F * cosf(2 * edge)));
        }
    }
};

/// A warp makes one output of one of the cuts.
struct cut_kernel {
    const cf32* ring;
    const cf32* taps;
    const cut* cuts;
    cf32* output;
    int count;
    int capacity;

    CUBAND_SHARED void operator()(team<32> warp, int index) const
    {
        int low = 0;
        for (int high = count; high - low > 1;)
            (cuts[(low + high) / 2].first_output <= index ? low : high) =
                (low + high) / 2;
        const cut& job = cuts[low];
        const down_converter& filter = job.converter;
        const std::int64_t middle =
            job.first_sample + std::int64_t(index - job.first_output) * filter.decimation;
        const std::int64_t first = most(middle - filter.reach, job.segment_start);
        const std::int64_t end = least(middle + filter.reach + 1, job.segment_end);
        const cf32 total =
            dot(warp, ring + first % capacity,
                taps + job.first_tap + (first - middle + filter.reach), int(end - first));
        if (warp.lane() == 0)
            output[index] =
                total * turned_back(filter.phase_step * std::uint32_t(middle));
    }
};

} // namespace

// Flat to 0.6 of the width from the centre and closed from 1.05, at 2.5 samples per width
// or more. A signal too wide for that is only mixed.
down_converter::down_converter(double centre, double width)
    : phase_step(std::uint32_t(std::llround(centre * full_turn)))
{
    width = std::max(width, narrowest);
    cutoff = float(std::min(0.82 * width, 0.5));
    reach = cutoff < 0.5F ? int(6 / width) : 0;
    decimation = std::max(int(1 / (2.5 * width)), 1);
}

double down_converter::frequency() const { return std::int32_t(phase_step) / full_turn; }

extractor::extractor(const stage_site& site, std::size_t depth)
    : d_capacity(depth + longest_filter + site.slots * site.max_inputs),
      d_samples(site.device.allocate<cf32>(d_capacity + longest_filter)),
      d_taps(site.device.allocate<cf32>(tap_capacity)),
      d_cuts(site.device.allocate<cut>(cut_capacity)),
      d_placed(site.device.allocate_pinned<cut>(cut_capacity)),
      d_output(site.device.allocate_pinned<cf32>(max_piece)),
      d_results(site.device.allocate<cf32>(max_piece)),
      d_queue(site.device.make_queue())
{
}

void extractor::keep(const batch& work)
{
    for_each(work.queue, 1, work.inputs,
             keep_kernel{ static_cast<const cf32*>(work.input), d_samples.data(),
                          int(work.first_input % d_capacity), int(d_capacity) });
}

/// Lays out as many cuts as the buffers hold, and returns how many.
std::size_t extractor::place(const std::vector<cut>& cuts, std::size_t first)
{
    int outputs = 0;
    int taps = 0;
    std::size_t count = 0;
    for (; first + count < cuts.size() && count < cut_capacity; ++count) {
        cut job = cuts[first + count];
        const cut* before = count == 0 ? nullptr : d_placed.data() + count - 1;
        job.makes_taps = before == nullptr ||
                         before->converter.cutoff != job.converter.cutoff ||
                         before->converter.reach != job.converter.reach ||
                         before->converter.phase_step != job.converter.phase_step;
        job.first_tap = job.makes_taps ? taps : before->first_tap;
        job.first_output = outputs;
        taps += job.makes_taps ? 2 * job.converter.reach + 1 : 0;
        outputs += job.outputs;
        if (taps > tap_capacity || outputs > max_piece)
            break;
        d_placed.data()[count] = job;
    }
    return count;
}

std::size_t extractor::run(const std::vector<cut>& cuts, burst_piece* pieces)
{
    std::size_t bytes = 0;
    for (std::size_t first = 0; first < cuts.size();) {
        const std::size_t count = place(cuts, first);
        const cut* placed = d_placed.data();
        const std::size_t outputs =
            placed[count - 1].first_output + placed[count - 1].outputs;
        // A kernel, since a copy would wait its turn behind the stream's uploads.
        for_each(*d_queue, 1, count, copy_kernel{ placed, d_cuts.data() });
        for_each_team(*d_queue, count, taps_kernel{ d_cuts.data(), d_taps.data() });
        for_each_warp(*d_queue, outputs,
                      cut_kernel{ d_samples.data(), d_taps.data(), d_cuts.data(),
                                  d_results.data(), int(count), int(d_capacity) });
        d_queue->copy(d_output.data(), d_results.data(), outputs * sizeof(cf32));
        d_queue->finish();

        const auto* samples =
            reinterpret_cast<const std::complex<float>*>(d_output.data());
        for (const cut* job = placed; job != placed + count; ++job)
            pieces[first++].samples.assign(samples + job->first_output,
                                           samples + job->first_output + job->outputs);
        bytes += outputs * sizeof(cf32);
    }
    return bytes;
}

} // namespace gr::cuband::search
