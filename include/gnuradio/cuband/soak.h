// SPDX-License-Identifier: GPL-3.0-or-later
// A radio's stand-in, and the sinks that judge what becomes of its samples.
#pragma once

#include <gnuradio/cuband/api.h>
#include <gnuradio/sync_block.h>

#include <atomic>
#include <chrono>
#include <string_view>

namespace gr::cuband::soak
{

/// An endless stream: a background that repeats, and at intervals a mark in its place.
class CUBAND_API pattern
{
public:
    /// A mark comes every \p interval items, the first at item 0.
    /// \throws std::invalid_argument unless both hold whole items, and the mark fits
    pattern(std::size_t item_bytes, std::string background, std::string mark,
            std::uint64_t interval);

    std::size_t item_bytes() const { return d_item_bytes; }
    std::size_t period() const { return d_background.size() / d_item_bytes; }
    std::size_t mark_items() const { return d_mark.size() / d_item_bytes; }
    std::uint64_t interval() const { return d_interval; }
    /// The bytes of item \p first and of those that lie behind it, up to \p end.
    std::string_view stretch(std::uint64_t first, std::uint64_t end) const;

private:
    std::size_t d_item_bytes;
    std::string d_background;
    std::string d_mark;
    std::uint64_t d_interval;
};

/*!
 * \brief Gives out a pattern by the clock, in packets of 100 microseconds.
 *
 * When its buffer cannot hold what has come due, it counts an overflow. Where a radio
 * would drop those samples it sets its clock back, so that later output can be checked.
 * If the buffer is a whole number of periods long, it writes little but the marks: a
 * radio's samples do not come through a core either.
 */
class CUBAND_API paced_source : public gr::sync_block
{
public:
    using clock = std::chrono::steady_clock;

    /// \throws std::invalid_argument for a rate that is not from 1e-3 to 1e11
    paced_source(pattern samples, double sample_rate);

    std::uint64_t overflows() const { return d_overflows; }
    /// The length of its buffer, and the most that was ever waiting in it.
    double buffer_seconds() const { return double(d_lap) / d_rate; }
    double fullest_seconds() const { return double(d_fullest) / d_rate; }
    std::uint64_t samples_played() const { return d_played; }
    /// Ends the stream, so that later blocks finish their work.
    void finish() { d_finishing = true; }

    std::uint64_t packet_items() const { return d_packet_items; }
    /// When the packet that holds \p item is complete.
    clock::time_point arrival_of(std::uint64_t item) const;

    bool start() override;
    int work(int noutput_items, gr_vector_const_void_star& input_items,
             gr_vector_void_star& output_items) override;

private:
    clock::duration time_for(std::uint64_t items) const;
    std::uint64_t items_due() const;
    void write(std::uint64_t first, std::uint64_t end);

    pattern d_samples;
    double d_rate;
    std::uint64_t d_packet_items;
    std::atomic<clock::time_point> d_epoch{ clock::time_point() };
    std::atomic<std::uint64_t> d_lap{ 0 };
    std::atomic<std::uint64_t> d_played{ 0 };
    std::atomic<std::uint64_t> d_fullest{ 0 };
    std::atomic<std::uint64_t> d_overflows{ 0 };
    std::atomic<bool> d_finishing{ false };
};

/// Compares every float that it gets with a pattern's.
class CUBAND_API checker : public gr::sync_block
{
public:
    /// Items before \p first are not judged.
    checker(pattern expected, float tolerance, std::uint64_t first);

    std::uint64_t items_seen() const { return d_seen; }
    std::uint64_t wrong_values() const { return d_wrong; }

    int work(int noutput_items, gr_vector_const_void_star& input_items,
             gr_vector_void_star& output_items) override;

private:
    pattern d_expected;
    float d_tolerance;
    std::uint64_t d_first;
    std::atomic<std::uint64_t> d_seen{ 0 };
    std::atomic<std::uint64_t> d_wrong{ 0 };
};

/// Times each output from the arrival of the last sample that it is made from.
class CUBAND_API latency_probe : public gr::sync_block
{
public:
    /// \p decimation is that of the blocks between \p source and this.
    latency_probe(std::shared_ptr<const paced_source> source, int item_bytes,
                  std::uint64_t decimation);

    /// How many outputs took 0, 1, 2... microseconds; the last count has all that took
    /// longer. Call it once the flowgraph has ended.
    std::vector<std::uint64_t> histogram() const { return d_histogram; }

    int work(int noutput_items, gr_vector_const_void_star& input_items,
             gr_vector_void_star& output_items) override;

private:
    std::shared_ptr<const paced_source> d_source;
    std::uint64_t d_decimation;
    std::vector<std::uint64_t> d_histogram;
};

} // namespace gr::cuband::soak
