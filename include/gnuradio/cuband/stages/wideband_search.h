// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/detection.h>
#include <gnuradio/cuband/stage.h>

#include <optional>
#include <utility>

namespace gr::cuband
{

/// From one frequency in Hz to a higher one, tuning included.
using frequency_range = std::pair<double, double>;

/// Which signals are reported. All of it can change while running.
struct search_criteria {
    /// Sets the threshold: false detections per sample of noise, 1e-30 to 1e-4.
    double false_alarm_rate = 1e-9;
    double min_snr_db = -100;
    double min_bandwidth = 0; ///< Hz
    double min_duration = 0;  ///< seconds
    /// A signal whose centre lies in one of these is left out.
    std::vector<frequency_range> ignored_ranges;
};

/// Each of these is chosen from the sample rate unless it is given.
struct search_choices {
    /// Hz. The finest bins are this wide or narrower.
    std::optional<double> resolution;
    /// Seconds. The longest time over which a faint signal is summed.
    std::optional<double> integration;
    /// dB of full scale. The power of the noise in the whole band, which is then not
    /// measured.
    std::optional<double> noise_floor;
    /// Seconds. A signal that pauses for no longer is one detection.
    std::optional<double> join_gap;
    /// Seconds between the reports of a signal that lasts. Infinity leaves only the final
    /// ones.
    std::optional<double> report_interval;
};

struct search_settings {
    search_criteria criteria;
    /// In one piece, 16 to 524,288. The default fits pdu_to_tagged_stream's default
    /// buffer.
    std::int64_t max_burst_samples = 4096;
    std::int64_t spectrum_size = 1024;
    double spectrum_rate =
        20; ///< rows per second of the stream, at the first sample rate
    bool spectrum_max_hold = false;
    search_choices choices = {}; // NOLINT(readability-redundant-member-init)
};

struct search_results {
    std::vector<detection> detections;
    std::vector<burst_piece> bursts;
    /// Stretches that held more signals than the limit, so that the weakest were left
    /// out.
    std::uint64_t overloads = 0;
};

namespace search
{
class reporter;
}

namespace stage
{

/// Finds signals; its stream output is spectrum rows. See gr::cuband::wideband_search.
class CUBAND_API wideband_search : public basic_stage
{
public:
    /// With \p real_samples there is no imaginary part, so only half the band counts.
    wideband_search(double sample_rate, double center_frequency,
                    const search_settings& settings, bool real_samples);

    search_criteria criteria() const;
    /// Calls \p change on the criteria and, if they are valid then, applies them.
    void change_criteria(const std::function<void(search_criteria&)>& change);

    /// \name For the thread that runs the stream
    /// The note functions take samples that have not gone up yet, in order. Where one
    /// returns true, the segment must end just before that sample.
    /// @{
    void extract_bursts(bool wanted);
    bool note_center_frequency(std::uint64_t sample, double frequency);
    bool note_sample_rate(std::uint64_t sample, double rate);
    bool note_time(std::uint64_t sample, utc_time time);
    search_results take_results();
    /// @}

    std::string name() const override { return "wideband_search"; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::shared_ptr<search::reporter> d_reporter;
    basic_stage::sptr d_display;
};

} // namespace stage
} // namespace gr::cuband
