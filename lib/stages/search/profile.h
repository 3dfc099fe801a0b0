// SPDX-License-Identifier: GPL-3.0-or-later
// A patch summed along one axis, and the walks along it that find a signal's edges. Each
// warp of a team works them out for itself, so that none waits for another.
#pragma once

#include "stages/search/patch.h"

namespace gr::cuband::search
{

struct cell_total {
    float ratios;
    float count;

    CUBAND_SHARED cell_total operator+(cell_total other) const
    {
        return { ratios + other.ratios, count + other.count };
    }
    CUBAND_SHARED float mean() const { return count > 0 ? ratios / count : 0; }
    CUBAND_SHARED float excess() const { return most(ratios - count, 0.F); }
};

constexpr int profile_length = 1024;
enum class axis { time, frequency };

/// Totals along one axis, \p group frames or bins to an element.
struct profile {
    cell_total* elements;
    int first;
    int group;
    int count;

    struct summary {
        cell_total total;
        int peak; ///< the element with the most excess; -1 if none has any
    };

    CUBAND_SHARED int element_of(int cell) const
    {
        return clamped((cell - first) / group, 0, count - 1);
    }

    /// The cells of the elements from \p low to \p high.
    CUBAND_SHARED range cells_of(int low, int high) const
    {
        return { first + low * group, first + (high + 1) * group };
    }

    CUBAND_SHARED summary summary_of(range cells) const
    {
        const team<32> warp;
        cell_total total{};
        ranking peak;
        const int last = element_of(cells.end - 1);
        for (int i = element_of(cells.first) + warp.lane(); i <= last;
             i += warp.lanes()) {
            total = total + elements[i];
            if (elements[i].excess() > 0)
                peak.offer(i, elements[i].excess());
        }
        return { { warp.sum(total.ratios), warp.sum(total.count) }, peak.best(warp) };
    }

    CUBAND_SHARED float excess() const
    {
        const team<32> warp;
        float total = 0;
        for (int i = warp.lane(); i < count; i += warp.lanes())
            total += elements[i].excess();
        return warp.sum(total);
    }

    /// How many elements, counted from one end, hold so much excess.
    CUBAND_SHARED float elements_holding(float amount, int direction) const
    {
        for (int n = 0; n < count; ++n) {
            const float here = elements[direction > 0 ? n : count - 1 - n].excess();
            if (here > amount)
                return float(n) + amount / here;
            amount -= here;
        }
        return 0;
    }
};

/// Goes outward while the evidence for a signal adds up. A cell of noise counts -1.
struct walk {
    const profile& line;
    float edge_level;
    float patience;
    int longest_hidden;
    float unit = 1 / (edge_level - 1);

    struct outcome {
        int last;          ///< the signal's outermost element
        float deepest_dip; ///< of those on the way there, in cells of noise
    };

    CUBAND_SHARED outcome from(int start, int direction) const
    {
        constexpr int long_run = 16;
        outcome best{ end_of_run(start, direction), 0 };
        float deficit = 0;
        float deepest = 0;
        int hidden = 0;
        int run = 0;
        for (int i = best.last + direction;
             i >= 0 && i < line.count && deficit < patience && hidden <= longest_hidden;
             i += direction) {
            hidden = line.elements[i].count == 0 ? hidden + 1 : 0;
            deficit -= evidence(i);
            deepest = most(deepest, deficit);
            run = deficit < 0 ? run + 1 : 0;
            if (deficit < 0) {
                deficit = 0;
                i = run % long_run == 0 ? end_of_run(i, direction) : i;
                best = { i, deepest };
            }
        }
        return best;
    }

private:
    CUBAND_SHARED float evidence(int index) const
    {
        const cell_total element = line.elements[index];
        return clamped((element.ratios - edge_level * element.count) * unit,
                       -1.5F * element.count, 16 * element.count);
    }

    /// Leaps over the elements that all speak for the signal.
    CUBAND_SHARED int end_of_run(int start, int direction) const
    {
        const team<32> warp;
        const int room = direction > 0 ? line.count - 1 - start : start;
        int steps = warp.lane();
        while (steps < room && evidence(start + (steps + 1) * direction) > 0)
            steps += warp.lanes();
        return start - warp.max(-least(steps, room)) * direction;
    }
};

} // namespace gr::cuband::search
