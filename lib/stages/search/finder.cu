// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/finder.h"

#include "stages/search/footprint.h"
#include "stages/search/kinship.h"
#include "stages/search/seed_pool.h"

namespace gr::cuband::search
{

struct finder_workspace {
    window_mask mask;
    known_signal known[max_sightings];
    int doubtful[max_seeds];
};

namespace
{

constexpr int max_rounds = 4 * max_sightings;
/// A box with less is noise at the scale that resolves it, whatever its seed said.
constexpr float least_evidence = 10;
/// Real noise wanders by this much.
constexpr float least_snr = 0.8F;
/// It has clicks too: something within one short frame must be stronger than this.
constexpr float loudest_click = 50;

/// Takes the strongest seed, fits its box, masks what that explains, and starts again.
class window_search
{
public:
    CUBAND_SHARED window_search(const scene& view, seed_pool& seeds, known_signal* known,
                                cell_total* storage)
        : d_view(view), d_seeds(seeds), d_known(known), d_storage(storage)
    {
    }

    CUBAND_SHARED void run(window_report& report)
    {
        int failures = 0;
        for (int round = 0; round < max_rounds && d_count < max_sightings; ++round) {
            const seed strongest = d_seeds.take_strongest();
            if (strongest.score == 0)
                break;
            if (round == 0)
                clear_mask();
            // A tile knows only the floor at its middle, so steps in that make false
            // seeds.
            if (const float score = d_seeds.score_of(strongest); score > 0)
                examine({ strongest.place, score });
            else if (++failures == 8)
                d_seeds.revise([](const patch& /*area*/) { return fate::doubtful; });
        }
        write(report);
    }

private:
    CUBAND_SHARED void clear_mask() const
    {
        using word = packed<std::uint64_t, 2>;
        auto* words = reinterpret_cast<word*>(&d_view.mask);
        for (int i = d_view.all.lane(); i < int(sizeof(window_mask) / sizeof(word));
             i += d_view.all.lanes())
            words[i] = {};
        d_view.all.sync();
    }

    CUBAND_SHARED void examine(const seed& start)
    {
        const fitted_box fit =
            box_fit(d_view, d_storage).grow(seed_pool::patch_of(start), start.score);
        if (fit.evidence < least_evidence)
            return;
        if (fit.box.duration() <= size_of(0) && fit.level < loudest_click)
            ++d_clicks;
        else if (least(fit.level - 1, fit.box.snr()) > least_snr)
            enrol(fit);
        explain(fit);
    }

    CUBAND_SHARED void enrol(const fitted_box& fit)
    {
        const verdict family = kinship(d_view, fit, d_storage).among(d_known, d_count);
        known_signal entry{ fit, fit.skirt_low, fit.skirt_high };
        int place = d_count;
        if (family.kind != relation::none) {
            // Two faint lines far apart are not one signal, whatever they share.
            const known_signal both = joined(d_known[family.parent], fit, family.kind);
            if (both.fit.box.snr() > least_snr) {
                entry = both;
                place = family.parent;
            }
        }
        d_count = most(d_count, place + 1);
        d_view.all.sync();
        if (d_view.all.lane() == 0)
            d_known[place] = entry;
        d_view.all.sync();
    }

    /// A part widens the signal only if it holds much of the power. Otherwise the side
    /// lobes of unshaped keying would make it as wide as the band.
    CUBAND_SHARED static known_signal joined(known_signal parent, const fitted_box& child,
                                             relation kind)
    {
        fitted_box& fit = parent.fit;
        const float share = child.box.energy / fit.box.energy;
        if (kind == relation::lobe || share > (fit.is_line ? 0.04F : 0.25F)) {
            fit.box.low = least(fit.box.low, child.box.low);
            fit.box.high = most(fit.box.high, child.box.high);
            fit.box.energy += child.box.energy;
            fit.from = least(fit.from, child.from);
            fit.to = most(fit.to, child.to);
            fit.level = 1 + fit.box.snr();
        }
        if (kind == relation::lobe)
            fit.middle = (fit.from + fit.to) / 2;
        parent.reach_low = least(parent.reach_low, child.skirt_low);
        parent.reach_high = most(parent.reach_high, child.skirt_high);
        return parent;
    }

    CUBAND_SHARED void explain(const fitted_box& fit)
    {
        const footprint prints[scales] = { { d_view, fit, 0 },
                                           { d_view, fit, 1 },
                                           { d_view, fit, 2 } };
        for (const footprint& print : prints)
            print.mark(d_view);
        d_seeds.revise([&](const patch& area) {
            const footprint& print = prints[area.scale];
            if (!print.touches(area))
                return fate::untouched;
            const bool inside =
                print.core.frames.holds(area.frames) && print.core.bins.holds(area.bins);
            return inside ? fate::explained : fate::doubtful;
        });
    }

    /// What is left of a receiver's DC offset, which wanders a little.
    CUBAND_SHARED static bool is_dc_line(const fitted_box& fit)
    {
        const auto bins = float(size_of(fit.scale));
        return fabsf(fit.box.centre()) * bins < 1 && fit.box.width() * bins < 5;
    }

    /// Where clicks are many, some fall close together.
    CUBAND_SHARED bool may_be_clicks(const fitted_box& fit) const
    {
        return d_clicks >= 8 && fit.box.duration() <= 8 * size_of(0) && fit.level < 8;
    }

    CUBAND_SHARED void write(window_report& report) const
    {
        const int left = d_seeds.left();
        if (d_view.all.lane() != 0)
            return;
        int count = 0;
        for (int i = 0; i < d_count; ++i) {
            const sighting box = d_known[i].fit.box;
            if (box.end > window_samples / 4 && box.start < 3 * window_samples / 4 &&
                !is_dc_line(d_known[i].fit) && !may_be_clicks(d_known[i].fit))
                report.sightings[count++] = box;
        }
        report.count = count;
        report.unexamined = left;
    }

    const scene& d_view;
    seed_pool& d_seeds;
    known_signal* d_known;
    int d_count = 0;
    int d_clicks = 0;
    cell_total* d_storage;
};

struct finder_kernel {
    static constexpr int lanes = finder_lanes;
    struct scratch {
        noise_model model;
        cell_total profiles[2 * profile_length];
        int doubts;
    };

    const chunk* chunks;
    const noise_model* models;
    seed_list* lists;
    finder_workspace* workspaces;
    window_report* reports;
    seed_thresholds thresholds;
    bool real_samples;

    CUBAND_SHARED void operator()(finder_team all, scratch& shared, int window) const
    {
        const auto* from = reinterpret_cast<const float*>(models + window);
        for (int i = all.lane(); i < int(sizeof(noise_model) / sizeof(float));
             i += all.lanes())
            reinterpret_cast<float*>(&shared.model)[i] = from[i];
        all.sync();
        const scene view{ all, chunks + window, shared.model, workspaces[window].mask,
                          real_samples };
        seed_pool seeds(view, lists[window], thresholds,
                        { shared.doubts, workspaces[window].doubtful });
        window_search(view, seeds, workspaces[window].known, shared.profiles)
            .run(reports[window]);
        if (all.lane() == 0)
            lists[window].count = 0;
    }
};

} // namespace

finder::finder(device& on, std::size_t max_windows, bool real_samples)
    : d_seeds(on.allocate<seed_list>(max_windows)),
      d_workspaces(on.allocate<finder_workspace>(max_windows)),
      d_real_samples(real_samples)
{
}

void finder::find(queue& on, const chunk* chunks, const noise_model* models,
                  const seed_thresholds& thresholds, window_report* reports,
                  std::size_t windows)
{
    find_seeds(on, chunks, models, d_seeds.data(), windows, thresholds, d_real_samples);
    for_each_team(on, windows,
                  finder_kernel{ chunks, models, d_seeds.data(), d_workspaces.data(),
                                 reports, thresholds, d_real_samples });
}

void finder::reset(queue& on)
{
    on.zero(d_seeds.data(), d_seeds.size() * sizeof(seed_list));
}

} // namespace gr::cuband::search
