// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/search/speech.h"

#include "stages/search/constants.h"

namespace gr::cuband::search
{
namespace
{

struct placed {
    double centre;
    track* signal;
};

/// Whether \p one lies on both sides of a carrier at \p centre, or has its mirror image
/// among \p others. The carrier lasts for \p longest samples.
bool is_symmetric(const track& one, double centre, std::int64_t longest,
                  std::span<track* const> others)
{
    const band edges = one.edges();
    if (std::abs(edges.centre() - centre) < edges.width() / 4)
        return !one.latest.is(sighting::line);
    const band image{ .low = 2 * centre - edges.high, .high = 2 * centre - edges.low };
    return std::ranges::any_of(others, [&](const track* other) {
        const double shared = double(one.time.overlap(other->time)) /
                              double(one.time.joined(other->time).length());
        // The two sides of FM are less alike than those of AM.
        const bool is_brief = 2 * one.time.length() < longest;
        return other != &one &&
               image.likeness(other->edges()) > (is_brief ? 1 : 2) * same_band &&
               shared > 0.5 &&
               are_alike(one.power(), other->power(), is_brief ? model_margin : occupied);
    });
}

void absorb_sidebands(track& carrier, double centre, std::span<const placed> near,
                      const plan& sizes)
{
    const std::int64_t blur = sizes.size(sizes.finest);
    std::vector<track*> parts;
    bool is_speech =
        carrier.has_sidebands() || carrier.has_carrier || carrier.latest.has_parts;
    for (const auto& [place, each] : near) {
        const bool is_during =
            2 * (carrier.time.overlap(each->time) + blur) > each->time.length();
        // In FM the carrier gives all its power to a syllable, and takes it back after.
        const bool is_next =
            std::abs(place - centre) <
                each->edges().width() / 4 + carrier.latest.edges.width() / 2 &&
            -carrier.time.overlap(each->time) < blur &&
            are_alike(each->power(), carrier.power(), model_margin);
        if (each != &carrier && !each->is_absorbed && !each->converter &&
            each->edges().width() * sizes.sample_rate < 3 * speech_reach &&
            (is_next || (is_during && each->power() < occupied * carrier.power())))
            parts.push_back(each);
    }
    is_speech = is_speech || std::ranges::any_of(parts, [&](const track* each) {
                    // Stations on both sides of a carrier were there before it, or last
                    // as long.
                    return (!each->latest.is(sighting::line) ||
                            2 * each->time.length() < carrier.time.length()) &&
                           is_symmetric(*each, centre, carrier.time.length(), parts);
                });
    if (is_speech)
        for (track* each : parts)
            carrier.absorb_sideband(*each);
}

} // namespace

void join_speech(std::span<const std::unique_ptr<track>> tracks, const plan& sizes)
{
    const double reach = speech_reach / sizes.sample_rate;
    std::vector<placed> carriers;
    for (const auto& each : tracks)
        if (!each->is_absorbed &&
            (each->has_sidebands() || each->has_carrier ||
             each->latest.is(sighting::line) ||
             (each->latest.has_parts && each->latest.edges.width() < 2 * reach)) &&
            each->time.length() > std::int64_t(2) * sizes.size(sizes.finest))
            carriers.push_back({ .centre = each->centre(), .signal = each.get() });
    if (carriers.empty())
        return;
    std::vector<placed> all;
    for (const auto& each : tracks)
        all.push_back({ .centre = each->centre(), .signal = each.get() });
    std::ranges::stable_sort(all, {}, &placed::centre);
    std::ranges::stable_sort(carriers, std::greater{}, [](const placed& each) {
        return each.signal->power() * double(each.signal->time.length());
    });

    for (const auto& [centre, carrier] : carriers) {
        const auto first =
            std::ranges::lower_bound(all, centre - reach, {}, &placed::centre);
        const auto end =
            std::ranges::upper_bound(all, centre + reach, {}, &placed::centre);
        if (!carrier->is_absorbed && end - first > 1)
            absorb_sidebands(*carrier, centre, { first, end }, sizes);
    }
}

} // namespace gr::cuband::search
