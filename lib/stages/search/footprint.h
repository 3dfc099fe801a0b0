// SPDX-License-Identifier: GPL-3.0-or-later
// The cells that a signal explains, at one scale: its own, those it leaks into, and those
// that the clicks of its start and end reach.
#pragma once

#include "stages/search/box_fit.h"

namespace gr::cuband::search
{

class footprint
{
public:
    CUBAND_SHARED footprint(const scene& view, const fitted_box& fit, int scale)
        : d_low(bin_at(scale, fit.from)), d_high(bin_at(scale, fit.to))
    {
        const sighting& box = fit.box;
        const auto size = float(size_of(scale));
        const int blur = fit.time_step;
        d_level = level_at(box, scale);
        // A click's spectrum falls with the square of the distance.
        d_click = 1.5F * box.snr() / (4 * float(M_PI * M_PI));
        d_bins = box.width() * size;

        const range frames = frames_touching(scale, box.start - blur, box.end + blur);
        const range bins{ int(floorf(d_low)), int(ceilf(d_high)) };
        const bool shows = d_level > faint;
        const int leak_reach = int(powf(8 * d_level / faint, 1 / 6.F));
        const int click_reach = int(least(
            size, sqrtf(d_bins * d_bins / 4 + d_click * d_bins / faint) - d_bins / 2));
        core = view.clipped({ scale, shows ? frames : range{}, bins });
        d_parts[0] = view.clipped({ scale, core.frames, bins.widened(leak_reach) });
        const range skirts{ int(floorf(bin_at(scale, fit.skirt_low))),
                            int(ceilf(bin_at(scale, fit.skirt_high))) };
        d_parts[3] = view.clipped({ scale, core.frames, skirts });
        d_skirt_level = fit.skirt_level * least(1.F, d_level / box.snr());
        const int edges[] = { box.start, box.end };
        for (int i = 0; i < 2; ++i) {
            const bool is_edge =
                click_reach > 0 && edges[i] > 0 && edges[i] < window_samples;
            d_parts[1 + i] = view.clipped(
                { scale,
                  is_edge ? frames_touching(scale, edges[i] - blur, edges[i] + blur)
                          : range{},
                  bins.widened(click_reach) });
        }
        for (const patch& part : d_parts)
            if (part.frames.count() > 0)
                d_reach = { least(d_reach.first, part.bins.first),
                            most(d_reach.end, part.bins.end) };
    }

    CUBAND_ONE_COPY CUBAND_SHARED void mark(const scene& view) const
    {
        for (int part = 0; part < 4; ++part) {
            d_parts[part].each_column<wide_column>(
                view.all.lane(), view.all.lanes(),
                [&](const column& mine) { mark(view, part, mine); });
            view.all.sync();
        }
    }

    CUBAND_SHARED bool touches(const patch& area) const
    {
        if (area.bins.within(d_reach).count() == 0)
            return false;
        for (const patch& part : d_parts)
            if (part.meets(area))
                return true;
        return false;
    }

    patch core;

private:
    /// A rise this small makes no seed.
    static constexpr float faint = 0.2F;

    CUBAND_SHARED void mark(const scene& view, int part, const column& mine) const
    {
        using levels = packed<mask_level, wide_column>;
        levels wanted;
        CUBAND_UNROLL
        for (int i = 0; i < wide_column; ++i)
            wanted.at[i] = level_for(part, mine.first_bin + i);
        const auto place = [&](int row) -> levels& {
            return view.mask_at<wide_column>(core.scale, mine.frame(row), mine.first_bin);
        };
        each_loaded<levels>(mine.frames, place, [&](int row, levels marked) {
            CUBAND_UNROLL
            for (int i = 0; i < wide_column; ++i)
                marked.at[i] = most(marked.at[i], wanted.at[i]);
            place(row) = marked;
        });
    }

    CUBAND_SHARED mask_level level_for(int part, int bin) const
    {
        if (!d_parts[part].bins.holds(bin))
            return 0;
        const float away = most(d_low - float(bin) - 0.5F, float(bin) + 0.5F - d_high);
        if (away <= 0.5F)
            return explained;
        const float expected = part == 0   ? d_level * leakage(away)
                               : part == 3 ? d_skirt_level
                                           : d_click * d_bins / (away * (away + d_bins));
        return mask_level(least(ilogbf(32 * (1 + expected)), int(explained)));
    }

    float d_low;
    float d_high;
    float d_level;
    float d_click;
    float d_bins;
    float d_skirt_level;
    patch d_parts[4];
    range d_reach{ size_of(finest), 0 }; // the bins of all parts
};

} // namespace gr::cuband::search
