// SPDX-License-Identifier: GPL-3.0-or-later
// The functions that play a signal through a block's stage. That stage checks the
// parameters and gives the geometry, in either precision.
#include "array/call.h"
#include "device/refuse.h"
#include "stages/channelizer_runner.h"
#include "stages/spectrum_runner.h"

#include <gnuradio/cuband/stages/channelizer.h>

#include <algorithm>

namespace gr::cuband::array
{
namespace
{

/// Double if the signal is, or if a float would round a weight.
sample_type type_for(const view& signal, const std::vector<double>& weights)
{
    const auto exact = [](double weight) { return double(float(weight)) == weight; };
    return float_type(true,
                      is_double(signal.type) || !std::ranges::all_of(weights, exact));
}

std::shared_ptr<recipe> recipe_of(const basic_stage& stage, sample_type type,
                                  recipe::maker make)
{
    stage_geometry shape = stage.geometry({});
    shape.output.type = float_type(is_complex(shape.output.type), is_double(type));
    return std::make_shared<recipe>(stream_format{ type }, shape, std::move(make));
}

void play(call& here, const std::shared_ptr<const recipe>& what, const view& signal,
          const destination& out)
{
    const stream_format& item = what->shape.output;
    const auto outputs = std::int64_t(what->shape.outputs_after(signal.shape[0]));
    const table output(here.result(out, item.type, { outputs, std::int64_t(item.width) }),
                       1);
    here.run(what, { table(signal), outputs == 0 ? 0 : signal.shape[0], output });
    here.finish();
}

} // namespace

void channelize(const view& signal, const destination& out,
                const channelize_settings& settings, const options& how)
{
    length_of("channelize", "signal", signal);
    view samples = signal;
    call here("channelize", how, { &samples });
    std::vector<double> taps =
        settings.taps ? here.read(*settings.taps, "taps") : std::vector<double>();
    const sample_type type = type_for(signal, taps);
    const recipe_key key("channelize", type, settings.channels, settings.oversample,
                         settings.select, taps);
    const auto what = here.recipe_for(key, [&] {
        const stage::channelizer bank(settings.channels, { taps.begin(), taps.end() },
                                      settings.oversample, settings.select);
        if (taps.empty())
            taps.assign(bank.taps().begin(), bank.taps().end());
        return recipe_of(
            bank, type,
            [channels = settings.channels, hop = bank.geometry({}).decimation, taps,
             select = bank.select()](const stage_site& site) {
                return make_channelizer_runner(site, channels, hop, taps, select);
            });
    });
    play(here, what, samples, out);
}

void spectrum(const view& signal, const destination& out,
              const spectrum_settings& settings, const std::optional<view>& window,
              const options& how)
{
    length_of("spectrum", "signal", signal);
    view samples = signal;
    call here("spectrum", how, { &samples });
    const std::vector<double> weights =
        here.read(window.value_or(settings.window), "window");
    const sample_type type = type_for(signal, weights);
    const recipe_key key("spectrum", type, settings.size, settings.average,
                         settings.overlap, settings.max_hold, settings.decibels,
                         settings.shift, weights);
    const auto what = here.recipe_for(key, [&] {
        spectrum_settings rounded = settings;
        rounded.window.assign(weights.begin(), weights.end());
        return recipe_of(stage::spectrum(rounded), type,
                         [rounded, weights](const stage_site& site) {
                             return make_spectrum_runner(site, rounded, weights);
                         });
    });
    play(here, what, samples, out);
}

findings search(const view& signal, double sample_rate, double center_frequency,
                const search_criteria& criteria, const options& how,
                const search_choices& choices)
{
    const std::int64_t length = length_of("search", "signal", signal);
    if (is_double(signal.type))
        refuse("search", "the type of signal", cuband::to_string(signal.type),
               "cf32 or f32");
    view samples = signal;
    call here("search", how, { &samples });
    const bool real_samples = !is_complex(signal.type);
    search_settings settings;
    settings.choices = choices;
    // Only final reports are returned. A bad interval stays, to be refused.
    if (choices.report_interval.value_or(1) > 0)
        settings.choices.report_interval = INFINITY;
    const auto what = here.recipe_for(
        recipe_key("search", real_samples, sample_rate, center_frequency,
                   choices.resolution, choices.integration, choices.noise_floor,
                   choices.join_gap, settings.choices.report_interval),
        [&] {
            const auto made = std::make_shared<stage::wideband_search>(
                sample_rate, center_frequency, settings, real_samples);
            auto result =
                recipe_of(*made, sample_type::cf32, [made](const stage_site& site) {
                    return made->make_runner(site);
                });
            result->collector = made;
            return result;
        });
    auto& finder = static_cast<stage::wideband_search&>(*what->collector);
    finder.change_criteria([&](search_criteria& now) { now = criteria; });
    here.run(what, { table(samples), length, std::nullopt });
    here.finish();

    const search_results results = finder.take_results();
    findings found{ {}, results.overloads };
    std::ranges::copy_if(results.detections, std::back_inserter(found.detections),
                         &detection::final);
    std::ranges::stable_sort(found.detections, {}, &detection::start_sample);
    for (std::size_t i = 0; i < found.detections.size(); ++i)
        found.detections[i].id = i;
    return found;
}

} // namespace gr::cuband::array
