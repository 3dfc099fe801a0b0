// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stream_block.h>

#include "blocks/feasible_ring.h"
#include "blocks/log.h"
#include "blocks/output_ring.h"
#include "stream/executor.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <utility>

namespace gr::cuband
{
namespace
{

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
           const port_layout& layout, const block_options& options)
        : engine(stages, options,
                 { layout.channels, !layout.vector_input, !layout.vector_output }),
          d_block(block)
    {
    }

    /// Outputs that may wait for tags which later inputs could still bring them.
    std::size_t most_held_outputs() const { return engine.max_batch_outputs() / 2 + 1; }

    void start()
    {
        const auto detail = d_block.detail();
        std::vector<ring> inputs;
        for (int port = 0; port < detail->ninputs(); ++port) {
            const auto reader = detail->input(port);
            d_inputs.push_back({ reader, reader->nitems_read() });
            inputs.push_back(ring_of(*reader->buffer(), reader->read_pointer()));
        }
        std::vector<ring> outputs;
        for (int port = 0; port < detail->noutputs(); ++port) {
            d_outputs.push_back(detail->output(port));
            outputs.push_back(
                ring_of(*d_outputs.back(), d_outputs.back()->write_pointer()));
        }
        d_written_before = d_outputs.empty() ? 0 : d_outputs.front()->nitems_written();
        d_available = d_consumed = d_produced = 0;
        d_input_ended = d_flushed = false;
        d_breaks.clear();
        engine.start(inputs, outputs, shares_input());
        d_block.stream_started();
    }

    void stop()
    {
        // The rings must outlive the executor's use of them.
        const auto inputs = std::exchange(d_inputs, {});
        const auto outputs = std::exchange(d_outputs, {});
        engine.stop();
    }

    int items_required()
    {
        const bool has_work = !engine.idle() || deliverable() != 0 ||
                              engine.taken() != d_available || input_extent().second;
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
                !engine.worth_waiting())
                break;
            if (consume())
                d_block.detail()->d_tpb.notify_upstream(d_block.detail().get());
            engine.wait_briefly();
        }
        pass_notes();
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
                log_line(*d_block.d_logger, spdlog::level::err, "{}", error.what());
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
    struct input {
        gr::buffer_reader_sptr reader;
        std::uint64_t read_before; // the stream began
    };

    bool shares_input() const
    {
        const gr::buffer_sptr source = d_inputs.front().reader->buffer();
        for (std::size_t index = 0; index < source->nreaders(); ++index) {
            gr::buffer_reader* reader = source->reader(index);
            const auto sibling = std::dynamic_pointer_cast<stream_block>(reader->link());
            if (sibling && sibling.get() != &d_block &&
                engine.can_share_uploads(sibling->d_driver->engine))
                return true;
        }
        return false;
    }

    /// How far all inputs reach, and whether one that reaches no further has ended.
    std::pair<std::uint64_t, bool> input_extent() const
    {
        std::pair<int, bool> shortest{ std::numeric_limits<int>::max(), true };
        for (const input& each : d_inputs) {
            const gr::thread::scoped_lock lock(*each.reader->mutex());
            shortest = std::min(shortest,
                                { each.reader->items_available(), !each.reader->done() });
        }
        return { d_consumed + shortest.first, !shortest.second };
    }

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
        // A sibling reader that finishes marks the input as ended too, while the source
        // still writes. The stream ends here all the same.
        std::tie(d_available, d_input_ended) = input_extent();
        if (d_available == seen)
            return;
        if (d_block.input_arrived(seen))
            break_before(seen);
        for (unsigned port = 0; port < d_inputs.size(); ++port)
            pass_tags(port, seen, d_available);
    }

    void break_before(std::uint64_t item)
    {
        if (d_breaks.empty() || d_breaks.back() != item)
            d_breaks.push_back(item);
    }

    void pass_tags(unsigned port, std::uint64_t begin, std::uint64_t end)
    {
        // The scheduler shifts both the range and the offsets by the declared delay.
        const unsigned delay = d_inputs[port].reader->sample_delay();
        const std::uint64_t shift = d_inputs[port].read_before + delay;
        d_block.get_tags_in_range(d_tags, port, begin + shift, end + shift);
        for (gr::tag_t& tag : d_tags) {
            tag.offset -= shift;
            if (d_block.input_tag(tag))
                break_before(tag.offset);
            add_tag(tag, engine.stages().tag_position(tag.offset, delay),
                    pipeline::all_channels);
        }
    }

    void pass_notes()
    {
        for (const stream_note& note : engine.take_notes()) {
            gr::tag_t tag;
            tag.key = pmt::mp(note.key);
            tag.srcid = d_block.alias_pmt();
            tag.value = std::holds_alternative<bool>(note.value)
                            ? pmt::from_bool(std::get<bool>(note.value))
                            : pmt::from_double(std::get<double>(note.value));
            const bool shares_its_port =
                engine.stages().output().width != d_outputs.size();
            if (shares_its_port && note.channel != pipeline::all_channels)
                tag.value =
                    pmt::make_tuple(pmt::from_long(long(note.channel)), tag.value);
            add_tag(tag, note.output,
                    shares_its_port ? pipeline::all_channels : note.channel);
        }
    }

    void add_tag(gr::tag_t tag, std::uint64_t position, std::size_t channel)
    {
        tag.offset = d_written_before + std::max(d_produced, position);
        for (std::size_t port = 0; port < d_outputs.size(); ++port)
            if (channel == port || channel == pipeline::all_channels)
                d_outputs[port]->add_item_tag(tag);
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
    std::vector<input> d_inputs;
    std::vector<gr::buffer_sptr> d_outputs;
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
                           const port_layout& layout, const block_options& options)
    : gr::block(name, gr::io_signature::make(0, 0, 0), gr::io_signature::make(0, 0, 0)),
      d_driver(std::make_unique<driver>(*this, stages, layout, options))
{
    const executor& engine = d_driver->engine;
    const auto inputs = static_cast<int>(engine.input_ports());
    const auto outputs = static_cast<int>(engine.output_ports());
    set_input_signature(gr::io_signature::make(
        inputs, inputs, static_cast<int>(engine.stages().input().item_bytes() / inputs)));
    set_output_signature(gr::io_signature::make(
        layout.optional_output ? 0 : outputs, outputs,
        static_cast<int>(engine.stages().output().item_bytes() / outputs),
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
        log_line(*d_logger, spdlog::level::warn, "running on the CPU: {}", why);
}

stream_block::~stream_block() = default;

block_stats stream_block::stats() const
{
    block_stats current = d_driver->engine.stats();
    current.last_error = d_driver->last_error();
    return current;
}

void stream_block::take_commands(std::function<void(const pmt::pmt_t&)> obey)
{
    message_port_register_in(pmt::mp("command"));
    set_msg_handler(pmt::mp("command"),
                    [this, obey = std::move(obey)](const pmt::pmt_t& command) {
                        try {
                            obey(command);
                        } catch (const std::exception& error) {
                            log_line(*d_logger, spdlog::level::warn,
                                     "ignoring the command {:.200}: {:.400}",
                                     pmt::write_string(command), error.what());
                        }
                    });
}

std::size_t stream_block::output_ring_items() const
{
    return tuning::output_ring_batches * d_driver->engine.max_batch_outputs();
}

// Rings are sized after this call, to twice the input that one output seems to need.
bool stream_block::check_topology(int /*ninputs*/, int /*noutputs*/)
{
    const std::size_t items = feasible_ring_items(
        d_driver->engine.input_ring_items(), input_signature()->sizeof_stream_item(0));
    set_relative_rate(1, items / 2);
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
    std::ranges::fill(ninput_items_required,
                      d_driver->failed ? 0 : d_driver->items_required());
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
