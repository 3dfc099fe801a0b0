// SPDX-License-Identifier: GPL-3.0-or-later
// The seeds of a window that no signal explains yet.
#pragma once

#include "stages/search/scene.h"
#include "stages/search/seeds.h"

namespace gr::cuband::search
{

/// What a new signal means for a seed.
enum class fate { untouched, doubtful, explained };

/// Doubtful seeds are few and cost much, so they are shared out anew among the warps.
struct doubt_list {
    int& count; ///< in the team's scratch
    int* indices;
};

/// Each lane keeps the seeds whose indices are its own number and multiples of the team's
/// size above it.
class seed_pool
{
public:
    CUBAND_SHARED seed_pool(const scene& view, seed_list& list,
                            const seed_thresholds& thresholds, doubt_list doubts)
        : d_view(view),
          d_seeds(list.seeds),
          d_own(divide_up(most(list.count - view.all.lane(), 0), view.all.lanes())),
          d_thresholds(thresholds),
          d_doubts(doubts)
    {
    }

    CUBAND_SHARED static patch patch_of(const seed& one)
    {
        return { one.scale(),
                 { one.frame(), one.frame() + one.frames() },
                 { one.bin(), one.bin() + one.bins() } };
    }

    /// Its score is 0 if there is none. Ties go by place, so the order in which the list
    /// was filled does not matter.
    CUBAND_SHARED seed take_strongest()
    {
        unsigned long long mine = 0;
        int index = 0;
        CUBAND_OVERLAP
        for (int n = 0; n < d_own; ++n) {
            const auto key = priority(d_seeds[own(n)]);
            index = key > mine ? own(n) : index;
            mine = most(mine, key);
        }
        const unsigned long long best = d_view.all.max(mine);
        if (mine == best && best != 0)
            d_seeds[index] = {};
        return same_bits<seed>(best);
    }

    /// The seed's score from its cells, or 0 if that is under the threshold. For the
    /// lanes of a warp together.
    CUBAND_SHARED float score_of(const seed& one) const
    {
        const team<32> warp;
        float total = 0;
        CUBAND_UNROLL
        for (int turn = 0; turn < seed_cells / warp.lanes(); ++turn) {
            const int i = warp.lane() + turn * warp.lanes();
            const int frame = one.frame() + (i >> (one.shape() + 1));
            const int bin = one.bin() + (i & (one.bins() - 1));
            const float ratio = d_view.ratio(one.scale(), frame, bin);
            const mask_level level = d_view.mask_at<1>(one.scale(), frame, bin).at[0];
            // What a mask covers counts as noise at least.
            total += level == 0 ? ratio : most(ratio * inverse_bar_of(level), 1.F);
        }
        const float score = warp.sum(total) / seed_cells;
        const float threshold = d_thresholds.of_shape[one.shape()] * d_view.model.doubt;
        return score > threshold ? score : 0;
    }

    /// Drops the seeds that `fate_of(patch)` calls explained, and scores the doubtful
    /// ones anew.
    template <class Fate>
    CUBAND_SHARED void revise(const Fate& fate_of)
    {
        const finder_team all = d_view.all;
        if (all.lane() == 0)
            d_doubts.count = 0;
        all.sync();
        int kept = 0;
        each_loaded<seed>(
            d_own, [&](int n) { return d_seeds[own(n)]; },
            [&](int n, const seed& one) {
                const fate what =
                    one.score > 0 ? fate_of(patch_of(one)) : fate::explained;
                if (what == fate::explained)
                    return;
                if (kept != n)
                    d_seeds[own(kept)] = one;
                if (what == fate::doubtful)
                    d_doubts.indices[take_ticket(d_doubts.count)] = own(kept);
                ++kept;
            });
        d_own = kept;
        all.sync();
        rescore_doubtful();
        all.sync();
    }

    CUBAND_SHARED int left() const
    {
        int count = 0;
        for (int n = 0; n < d_own; ++n)
            count += int(d_seeds[own(n)].score > 0);
        return d_view.all.sum(count);
    }

private:
    CUBAND_SHARED int own(int n) const
    {
        return d_view.all.lane() + n * d_view.all.lanes();
    }

    /// Among strong seeds the coarse go first: they take in a carrier's sidebands and
    /// pauses, where a fine one would see only the line.
    CUBAND_SHARED static unsigned long long priority(const seed& one)
    {
        const float bonus =
            float((1 << 3 * (finest - one.scale())) - 1) * most(one.score - 8, 0.F);
        return same_bits<unsigned long long>(
            one.score > 0 ? seed{ one.place, one.score + bonus } : seed{});
    }

    /// Each lane fetches a seed, and its warp scores them in turn.
    CUBAND_ONE_COPY CUBAND_SHARED void rescore_doubtful() const
    {
        const team<32> warp;
        const int count = d_doubts.count;
        for (int first = d_view.all.lane() - warp.lane(); first < count;
             first += d_view.all.lanes()) {
            seed& mine = d_seeds[d_doubts.indices[least(first + warp.lane(), count - 1)]];
            const std::uint32_t place = mine.place;
            float score = 0;
            CUBAND_OVERLAP
            for (int lane = 0; lane < warp.lanes(); ++lane) {
                const float found = score_of({ warp.of_lane(lane, place), 0 });
                score = lane == warp.lane() ? found : score;
            }
            if (first + warp.lane() < count)
                mine.score = score;
        }
    }

    const scene& d_view;
    seed* d_seeds;
    int d_own; // how many this lane keeps
    const seed_thresholds& d_thresholds;
    doubt_list d_doubts;
};

} // namespace gr::cuband::search
