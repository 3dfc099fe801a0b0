// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/peaks.h"

#include "stages/search/constants.h"

namespace gr::cuband::search
{
namespace
{

/// The walk down one side of a maximum, by a cumulative sum of log-likelihood ratios.
struct flank {
    int edge;    // the last cell of the core
    float total; // of the ratios from the maximum to there, without the maximum
    float outer_total;
    int outer_cells; // 0 if the side did not fall
};

struct peak_search {
    spectra_view spectra;
    float evidence;
    peak_table to;

    /// Past the ends of the band lies noise.
    CUBAND_SHARED static float ratio_at(const pyramid& here, int cell)
    {
        return cell >= 0 && cell < here.count ? here.ratio[cell] : 1;
    }

    CUBAND_SHARED flank walk(const pyramid& here, int top, int way) const
    {
        const float high = here.ratio[top];
        const float low = most(1.F, valley * high);
        const float boundary = boundary_between(low, high);
        const float enough = evidence / (here.freedom[top] * (1 / low - 1 / high));
        flank result{ top, 0, 0, 0 };
        float total = 0;
        float best = 0;
        for (int steps = 1; steps <= pyramid::reach + pyramid::reach / 2; ++steps) {
            const float value = ratio_at(here, top + way * steps);
            if (value > high || (value == high && way < 0))
                break;
            total += value;
            const float score = total - boundary * float(steps);
            if (score > best) {
                best = score;
                result.edge = top + way * steps;
                result.total = total;
            } else if (best - score >= enough) {
                result.outer_total = total - result.total;
                result.outer_cells = steps - way * (result.edge - top);
                break;
            }
        }
        return result;
    }

    /// Tests whether \p top is the highest cell of a peak. If so, records the peak and
    /// takes it out.
    CUBAND_SHARED void examine(int spectrum, int level, const pyramid& here,
                               int top) const
    {
        const float high = here.ratio[top];
        const float freedom = here.freedom[top];
        // A peak that is no wider than 4 cells has a quarter of its evidence in one, and
        // a wider one shows at the next level.
        if (high <= 1 || (high - 1) * (high - 1) * freedom < evidence / 2 ||
            ratio_at(here, top - 1) >= high || ratio_at(here, top + 1) > high)
            return;
        const flank left = walk(here, top, -1);
        if (left.outer_cells == 0)
            return;
        const flank right = walk(here, top, 1);
        const range core = range{ left.edge, right.edge + 1 }.within({ 0, here.count });
        if (right.outer_cells == 0 || core.count() > pyramid::reach)
            return;

        const auto inner = float(core.count());
        const auto outer = float(left.outer_cells + right.outer_cells);
        const float mean = (left.total + high + right.total) / inner;
        const float beside = most((left.outer_total + right.outer_total) / outer, 1.F);
        const float pooled = (inner * mean + outer * beside) / (inner + outer);
        const float found = freedom * (inner * divergence(mean / pooled) +
                                       outer * divergence(beside / pooled));
        // The wider a rise is, the higher a ripple of the floor could make it.
        const float ripple =
            (occupied - 1) / 2 * least(inner / float(here.count) / ripple_share, 1.F);
        if (mean < beside + ripple || found < evidence)
            return;

        valleys around = valleys_around(core, [&](range cells) {
            float total = 0;
            for (int cell = cells.first; cell < cells.end; ++cell)
                total += ratio_at(here, cell);
            return total;
        });
        around.extent = around.extent.within({ 0, here.count });
        // A shallow valley is a dip in one signal, which a coarser level will show whole.
        if (most(around.base[0], around.base[1]) > most(occupied, 2 * valley * mean))
            return;
        peak result{ level, core, around, mean, high, 0, level == 0 ? mean : 0, found };
        for (int cell = core.first; cell < core.end && level > 0; ++cell) {
            result.covered += here.covered[cell] / inner;
            result.whole += here.whole[cell] / inner;
        }
        for (int cell = around.extent.first; cell < around.extent.end; ++cell)
            lower_to(here.rest[cell], around.base_at(float(cell) + 0.5F));
        if (const int index = take_ticket(to.counts[spectrum]); index < to.capacity)
            to.of(spectrum)[index] = result;
    }

    /// Makes one cell of the level after \p here.
    CUBAND_SHARED static void reduce(int level, const pyramid& here, int cell)
    {
        float rest = 0;
        float freedom = 0;
        float covered = 0;
        float whole = 0;
        CUBAND_UNROLL
        for (int i = 4 * cell; i < 4 * cell + 4; ++i) {
            rest += here.rest[i];
            whole += level == 0 ? here.ratio[i] : here.whole[i];
            freedom += here.freedom[i];
            covered += here.rest[i] < here.ratio[i] ? 1
                       : level == 0                 ? 0
                                                    : here.covered[i];
        }
        const pyramid next = here.coarser();
        next.ratio[cell] = next.rest[cell] = rest / 4;
        next.freedom[cell] = freedom;
        next.whole[cell] = whole / 4;
        next.covered[cell] = covered / 4;
    }
};

/// A thread examines 4 cells of one level.
struct examine_kernel {
    peak_search search;
    int level;

    CUBAND_SHARED void operator()(int spectrum, int column) const
    {
        const pyramid here = search.spectra.pyramid_of(spectrum).coarser(level);
        for (int cell = 4 * column; cell < 4 * column + 4; ++cell)
            search.examine(spectrum, level, here, cell);
    }
};

/// A thread makes one cell of the next level.
struct reduce_kernel {
    spectra_view spectra;
    int level;

    CUBAND_SHARED void operator()(int spectrum, int cell) const
    {
        peak_search::reduce(level, spectra.pyramid_of(spectrum).coarser(level), cell);
    }
};

/// A team does all the levels of one spectrum that are too short for launches of their
/// own.
struct short_levels_kernel {
    static constexpr int lanes = 512;
    static constexpr int longest = 8 * lanes;
    struct scratch {
    };

    peak_search search;
    int first_level;

    CUBAND_SHARED void operator()(team<lanes> all, scratch& /*none*/, int spectrum) const
    {
        pyramid here = search.spectra.pyramid_of(spectrum).coarser(first_level);
        for (int level = first_level;; ++level, here = here.coarser()) {
            for (int cell = all.lane(); cell < here.count; cell += all.lanes())
                search.examine(spectrum, level, here, cell);
            if (here.is_last())
                return;
            all.sync();
            for (int cell = all.lane(); cell < here.count / 4; cell += all.lanes())
                peak_search::reduce(level, here, cell);
            all.sync();
        }
    }
};

} // namespace

void find_peaks(queue& on, const spectra_view& spectra, float evidence,
                const peak_table& to)
{
    const peak_search search{ spectra, evidence, to };
    int level = 0;
    for (int cells = spectra.bins(); cells > short_levels_kernel::longest;
         cells /= 4, ++level) {
        for_each(on, spectra.count, cells / 4, examine_kernel{ search, level });
        for_each(on, spectra.count, cells / 4, reduce_kernel{ spectra, level });
    }
    for_each_team(on, spectra.count, short_levels_kernel{ search, level });
}

} // namespace gr::cuband::search
