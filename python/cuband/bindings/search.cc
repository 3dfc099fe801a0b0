// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/cuband/wideband_search.h>

namespace gr::cuband::python
{
namespace
{

using namespace pybind11::literals;

wideband_search::sptr
make_search(const block_options& options, double sample_rate, double center_frequency,
            std::optional<double> resolution, std::optional<double> integration,
            std::optional<double> noise_floor, std::optional<double> join_gap,
            std::optional<double> report_interval, double false_alarm_rate,
            double min_snr_db, double min_bandwidth, double min_duration,
            const std::vector<frequency_range>& ignored_ranges,
            std::int64_t max_burst_samples, std::int64_t spectrum_size,
            double spectrum_rate, bool spectrum_max_hold)
{
    return wideband_search::make(
        sample_rate, center_frequency,
        { { false_alarm_rate, min_snr_db, min_bandwidth, min_duration, ignored_ranges },
          max_burst_samples,
          spectrum_size,
          spectrum_rate,
          spectrum_max_hold,
          { resolution, integration, noise_floor, join_gap, report_interval } },
        options);
}

py::dict criteria_of(const wideband_search& block)
{
    const search_criteria now = block.criteria();
    return py::dict(
        "false_alarm_rate"_a = now.false_alarm_rate, "min_snr_db"_a = now.min_snr_db,
        "min_bandwidth"_a = now.min_bandwidth, "min_duration"_a = now.min_duration,
        "ignored_ranges"_a = now.ignored_ranges);
}

} // namespace

void bind_search(py::module& module)
{
    block_class<wideband_search> bound(module, "wideband_search", R"(
Find the signals in a stream and hand back only those.

The message port "detections" gives a dictionary for each signal, "bursts" its samples as
PDUs, and "command" takes new criteria. The optional stream output is spectrum rows in dB.

sample_rate, center_frequency: in Hz, until rx_rate and rx_freq tags say otherwise.
resolution (Hz), integration (s): the finest bins, and the longest sum for faint signals.
noise_floor: the noise in the whole band, in dB of full scale; it is then not measured.
join_gap (s): a signal that pauses for no longer is one detection.
report_interval (s): between the reports of a signal that lasts; inf gives only final ones.
  Each of these five is chosen from the sample rate if it is None.
false_alarm_rate: false detections per sample of noise; it sets the threshold.
min_snr_db, min_bandwidth (Hz), min_duration (s): signals below these are left out.
ignored_ranges: (low, high) pairs in Hz; a signal centred in one is left out.
max_burst_samples: the longest PDU. A longer signal comes in numbered pieces.
spectrum_size, spectrum_rate (rows a second), spectrum_max_hold: for the stream output.)");
    const search_settings usual;
    def_constructor(bound, &make_search, py::arg("sample_rate"),
                    "center_frequency"_a = 0.0, "resolution"_a = py::none(),
                    "integration"_a = py::none(), "noise_floor"_a = py::none(),
                    "join_gap"_a = py::none(), "report_interval"_a = py::none(),
                    py::kw_only(), "false_alarm_rate"_a = usual.criteria.false_alarm_rate,
                    "min_snr_db"_a = usual.criteria.min_snr_db,
                    "min_bandwidth"_a = usual.criteria.min_bandwidth,
                    "min_duration"_a = usual.criteria.min_duration,
                    "ignored_ranges"_a = usual.criteria.ignored_ranges,
                    "max_burst_samples"_a = usual.max_burst_samples,
                    "spectrum_size"_a = usual.spectrum_size,
                    "spectrum_rate"_a = usual.spectrum_rate,
                    "spectrum_max_hold"_a = usual.spectrum_max_hold);
    bound.def("criteria", &criteria_of, "Return the criteria in force, as a dictionary.")
        .def("set_false_alarm_rate", &wideband_search::set_false_alarm_rate,
             "per_sample"_a,
             "Set the threshold, as false detections per sample of noise.")
        .def("set_min_snr_db", &wideband_search::set_min_snr_db, "decibels"_a,
             "Leave out weaker signals.")
        .def("set_min_bandwidth", &wideband_search::set_min_bandwidth, "hertz"_a,
             "Leave out narrower signals.")
        .def("set_min_duration", &wideband_search::set_min_duration, "seconds"_a,
             "Leave out shorter signals.")
        .def("set_ignored_ranges", &wideband_search::set_ignored_ranges, "ranges"_a,
             "Leave out signals centred in these (low, high) pairs, in Hz.")
        .def("set_center_frequency", &wideband_search::set_center_frequency, "hertz"_a,
             "Follow a source that sends no rx_freq tags.")
        .def("overloads", &wideband_search::overloads,
             "Return how often there were too many signals at once to report them all.");
}

} // namespace gr::cuband::python
