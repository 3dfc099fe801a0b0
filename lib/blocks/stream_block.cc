// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stream_block.h>

#include "blocks/output_ring.h"
#include "device/refuse.h"
#include "stream/executor.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>

#include <deque>
#include <limits>
#include <utility>

namespace gr::cuband
{
namespace
{

// Each port is a buffer and each reader a thread.
constexpr std::size_t max_ports = 4096;

ring ring_of(gr::buffer& buffer, const void* first_item)
{
    if (buffer.get_mapping_type() != gr::buffer_mapping_type::double_mapped)
        throw std::runtime_error("a neighbouring block uses a custom buffer; put a "
                                 "blocks.copy between the two");
    const std::size_t item_bytes = buffer.get_sizeof_item();
    const std::size_t first =
        (static_cast<const char*>(first_item) - buffer.base()) / item_bytes;
    return { reinterpret_cast<std::byte*>(const_cast<char*>(buffer.base())),
             buffer.bufsize(), item_bytes, first };
}

} // namespace

/*!
 * Joins an executor to the scheduler.
 *
 * Input is consumed as soon as it is on the device, which keeps the source's ring small.
 * But the last item taken stays unconsumed until everything has been delivered: as long
 * as it is there, the scheduler keeps calling, also after the source has ended.
 */
class stream_block::driver
{
public:
    driver(stream_block& block, const std::vector<basic_stage::sptr>& stages,
           output_layout layout, const block_options& options)
        : engine(stages, options, layout == output_layout::ports), d_block(block)
    {
    }

    /// Outputs that may wait for tags which later inputs could still bring them.
    std::size_t most_held_outputs() const { return engine.max_batch_outputs() / 2 + 1; }

    void start()
    {
        const auto detail = d_block.detail();
        d_reader = detail->input(0);
        std::vector<ring> outputs;
        for (int port = 0; port < detail->noutputs(); ++port) {
            d_outputs.push_back(detail->output(port));
            outputs.push_back(
                ring_of(*d_outputs.back(), d_outputs.back()->write_pointer()));
        }
        d_read_before = d_reader->nitems_read();
        d_written_before = d_outputs.empty() ? 0 : d_outputs.front()->nitems_written();
        d_available = d_consumed = d_produced = 0;
        d_input_ended = d_flushed = false;
        d_breaks.clear();
        engine.start(ring_of(*d_reader->buffer(), d_reader->read_pointer()), outputs);
        d_block.stream_started();
    }

    void stop()
    {
        // The rings must outlive the executor's use of them.
        const auto reader = std::move(d_reader);
        const auto outputs = std::exchange(d_outputs, {});
        engine.stop();
    }

    int items_required()
    {
        if (!d_reader)
            return 1;
        const gr::thread::scoped_lock lock(*d_reader->mutex());
        const bool has_work = !engine.idle() || deliverable() != 0 || d_reader->done() ||
                              engine.taken() != d_available;
        return has_work ? 1 : static_cast<int>(d_available - d_consumed) + 1;
    }

    // Stays until a batch finishes: returning with nothing would make the scheduler wait
    // for every reader to leave its own work().
    int work(std::size_t most)
    {
        const std::uint64_t writable = d_produced + output_space();
        const std::uint64_t batches = engine.batches_finished();
        for (;;) {
            look_at_input();
            advance(writable);
            if (deliverable() != 0 || engine.batches_finished() != batches ||
                !engine.in_flight())
                break;
            if (consume())
                d_block.detail()->d_tpb.notify_upstream(d_block.detail().get());
            engine.wait_briefly();
        }
        if (engine.batches_finished() != batches)
            d_block.batches_finished(d_flushed && engine.idle());
        const std::size_t count = std::min<std::uint64_t>(most, deliverable());
        d_produced += count;
        consume();
        if (d_flushed && d_consumed == d_available && count == 0)
            return WORK_DONE;
        return static_cast<int>(count);
    }

    /// Runs \p step; a failure is logged and kept, and the result is false.
    template <class Step>
    bool attempt(const Step& step)
    {
        try {
            step();
            return true;
        } catch (const std::exception& error) {
            if (!std::exchange(failed, true)) {
                d_block.d_logger->error("{}", error.what());
                const std::lock_guard lock(d_error_mutex);
                d_error = error.what();
            }
            return false;
        }
    }

    std::string last_error() const
    {
        const std::lock_guard lock(d_error_mutex);
        return d_error;
    }

    executor engine;
    bool failed = false;

private:
    std::size_t output_space() const
    {
        int space = std::numeric_limits<int>::max();
        for (const auto& each : d_outputs) {
            const gr::thread::scoped_lock lock(*each->mutex());
            space = std::min(space, each->space_available());
        }
        return space;
    }

    void look_at_input()
    {
        if (d_input_ended)
            return;
        const std::uint64_t seen = d_available;
        {
            const gr::thread::scoped_lock lock(*d_reader->mutex());
            d_available = d_consumed + d_reader->items_available();
            // A sibling reader that finishes sets the flag too, while the source still
            // writes. The stream ends here all the same.
            d_input_ended = d_reader->done();
        }
        if (d_available != seen)
            pass_tags(seen, d_available);
    }

    void pass_tags(std::uint64_t begin, std::uint64_t end)
    {
        // The scheduler shifts both the range and the offsets by the declared delay.
        const unsigned delay = d_reader->sample_delay();
        const std::uint64_t shift = d_read_before + delay;
        d_block.get_tags_in_range(d_tags, 0, begin + shift, end + shift);
        for (gr::tag_t& tag : d_tags) {
            tag.offset -= shift;
            if (d_block.input_tag(tag) &&
                (d_breaks.empty() || d_breaks.back() != tag.offset))
                d_breaks.push_back(tag.offset);
            tag.offset =
                d_written_before +
                std::max(d_produced, engine.stages().tag_position(tag.offset, delay));
            for (const auto& each : d_outputs)
                each->add_item_tag(tag);
        }
    }

    void advance(std::uint64_t writable)
    {
        while (!d_breaks.empty()) {
            if (!engine.advance(d_breaks.front(), writable, true))
                return;
            d_breaks.pop_front();
        }
        if (engine.advance(d_available, writable, d_input_ended && !d_flushed))
            d_flushed = true;
    }

    // Rounding can put the tag of a sample still to come on an output that is complete.
    std::uint64_t deliverable() const
    {
        std::uint64_t end = engine.finished();
        if (!d_input_ended) {
            const std::uint64_t open_to_tags =
                engine.stages().tag_position(d_available, 0);
            end -= std::min(end - std::min(end, open_to_tags), most_held_outputs());
        }
        return end - std::min(end, d_produced);
    }

    bool consume()
    {
        const bool settled = engine.idle() && engine.finished() == d_produced &&
                             (d_flushed || !engine.stages().has_side_results());
        std::uint64_t end = engine.released();
        if (!settled && end == d_available && end != 0)
            --end;
        if (end <= d_consumed)
            return false;
        d_block.consume_each(static_cast<int>(end - d_consumed));
        d_consumed = end;
        return true;
    }

    stream_block& d_block;
    gr::buffer_reader_sptr d_reader;
    std::vector<gr::buffer_sptr> d_outputs;
    std::uint64_t d_read_before = 0;
    std::uint64_t d_written_before = 0;
    std::uint64_t d_available = 0;
    std::uint64_t d_consumed = 0;
    std::uint64_t d_produced = 0;
    bool d_input_ended = false;
    bool d_flushed = false;
    std::deque<std::uint64_t> d_breaks;
    std::vector<gr::tag_t> d_tags;
    mutable std::mutex d_error_mutex;
    std::string d_error;
};

stream_block::stream_block(const std::string& name,
                           const std::vector<basic_stage::sptr>& stages,
                           output_layout layout, const block_options& options)
    : gr::block(name, gr::io_signature::make(0, 0, 0), gr::io_signature::make(0, 0, 0)),
      d_driver(std::make_unique<driver>(*this, stages, layout, options))
{
    const executor& engine = d_driver->engine;
    const stream_format& output = engine.stages().output();
    const std::size_t ports = layout == output_layout::ports ? output.width : 1;
    if (ports > max_ports)
        refuse(name, "the number of output ports", ports,
               "at most " + std::to_string(max_ports) +
                   "; set vector_output or select fewer channels");
    set_input_signature(gr::io_signature::make(
        1, 1, static_cast<int>(engine.stages().input().item_bytes())));
    set_output_signature(gr::io_signature::make(
        layout == output_layout::optional_vectors ? 0 : static_cast<int>(ports),
        static_cast<int>(ports), static_cast<int>(output.item_bytes() / ports),
        output_ring::type()));
    set_tag_propagation_policy(TPP_DONT);
    // Or the scheduler caps each call at the size that it would have given the ring.
    set_max_noutput_items(std::numeric_limits<int>::max());
    // With this much room the next batch can always be launched.
    set_min_noutput_items(
        static_cast<int>(engine.max_batch_outputs() + d_driver->most_held_outputs()));
    static std::atomic_flag told = ATOMIC_FLAG_INIT;
    if (const std::string& why = engine.where().fallback_reason();
        !why.empty() && !told.test_and_set())
        d_logger->warn("running on the CPU: {}", why);
}

stream_block::~stream_block() = default;

block_stats stream_block::stats() const
{
    block_stats current = d_driver->engine.stats();
    current.last_error = d_driver->last_error();
    return current;
}

std::size_t stream_block::output_ring_items() const
{
    return tuning::output_ring_batches * d_driver->engine.max_batch_outputs();
}

// Rings are sized after this call, to twice the input that one output seems to need.
bool stream_block::check_topology(int /*ninputs*/, int /*noutputs*/)
{
    set_relative_rate(1, d_driver->engine.input_ring_items() / 2);
    return true;
}

// An exception out of start(), stop() or general_work() would hang or abort the
// flowgraph.
bool stream_block::start()
{
    // The scheduler sizes a sink's calls by this rate, and nothing else reads it.
    set_relative_rate(1, 1);
    d_driver->failed = false;
    return d_driver->attempt([this] { d_driver->start(); });
}

bool stream_block::stop()
{
    return d_driver->attempt([this] { d_driver->stop(); });
}

void stream_block::forecast(int /*noutput_items*/, gr_vector_int& ninput_items_required)
{
    ninput_items_required[0] = d_driver->failed ? 0 : d_driver->items_required();
}

int stream_block::general_work(int noutput_items, gr_vector_int& /*ninput_items*/,
                               gr_vector_const_void_star& /*input_items*/,
                               gr_vector_void_star& /*output_items*/)
{
    int produced = WORK_DONE;
    if (!d_driver->failed)
        d_driver->attempt([&] { produced = d_driver->work(noutput_items); });
    return produced;
}

} // namespace gr::cuband
