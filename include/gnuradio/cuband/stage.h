// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/device.h>
#include <gnuradio/cuband/sample.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <variant>

namespace gr::cuband
{

/// What a chain must know of a stage to size buffers and count items.
struct CUBAND_API stage_geometry {
    stream_format output;
    /// N inputs give floor((N * interpolation - lag) / decimation) outputs, or none.
    std::uint64_t interpolation = 1;
    std::uint64_t decimation = 1;
    std::int64_t lag = 0; ///< above -decimation
    /// Items before a batch that the stage reads. They are zero before the stream starts.
    std::size_t history = 0;
    /// The longest history that a setter may ask for later.
    std::size_t reserve_history = 0;
    /// A tag's offset is rounded to a multiple of this before it is scaled.
    std::uint64_t tag_grid = 1;
    /// Shorter batches waste most of the work.
    std::size_t efficient_batch = 1;
    /// Shorter batches leave most of a large GPU idle. Granted as far as memory is ample.
    std::size_t parallel_batch = 1;
    /// Values in scratch memory per input sample, where that is far above one.
    std::size_t expansion = 1;
    /// An output depends on its input, history and position alone, so several runners can
    /// share a batch.
    bool stateless = false;
    /// Its runner collects results beside the stream, and may hold some back until a
    /// batch ends the segment.
    bool has_side_results = false;

    /// The sample rate that the stage was told its input has; 0 if it needs none.
    double input_rate = 0;

    std::uint64_t outputs_after(std::uint64_t inputs) const;
    /// The most outputs that one batch of \p inputs can complete.
    std::size_t most_outputs(std::size_t inputs) const;
    /// Where GNU Radio puts a tag from input \p offset, given the declared sample delay.
    std::uint64_t tag_position(std::uint64_t offset, unsigned delay) const;
};

/// Where a stage is to run.
struct stage_site {
    cuband::device& device;
    stream_format input;
    std::size_t max_inputs;  ///< in one batch
    std::size_t max_outputs; ///< in one batch
    std::size_t slots;       ///< batches that can be in flight at once
};

/// A change that a stage makes known with a tag on one of its channels.
struct stream_note {
    std::uint64_t output; ///< the first item that it holds for
    std::size_t channel;
    const char* key;
    std::variant<double, bool> value;
};

/// One stretch of a stream, in device memory.
struct batch {
    cuband::queue& queue;
    const void* input; ///< the history lies directly before it
    std::size_t inputs;
    std::uint64_t first_input; ///< counted from the start of the stream
    void* output;              ///< null where nobody takes the output
    std::size_t outputs;
    std::uint64_t first_output;
    std::size_t slot;  ///< free for reuse once collect() has been called with it
    bool ends_segment; ///< the stream ends or breaks after this batch, which may be empty
    std::vector<stream_note>& notes;
};

/// A stage's memory, plans and state at one site.
class CUBAND_API stage_runner
{
public:
    virtual ~stage_runner() = default;
    /// Queues the work. Must not allocate, plan or wait.
    virtual void process(const batch& work) = 0;
    /// Called in order as batches finish. Returns the bytes of side results taken back.
    virtual std::size_t collect(std::size_t /*slot*/) { return 0; }
    /// Returns to the state before the first sample. The queue is idle.
    virtual void reset(queue& /*on*/) {}
};

/// How a stage reaches the chain that runs it.
class stage_host
{
public:
    virtual ~stage_host() = default;
    virtual void rebuild() = 0;
    virtual void update(const std::function<void(stage_runner&)>& change) = 0;
};

/*!
 * \brief A piece of streaming DSP that knows nothing of the scheduler.
 *
 * The stage holds parameters; its runner holds what lives on a device. A stage serves one
 * chain at a time.
 */
class CUBAND_API basic_stage
{
public:
    using sptr = std::shared_ptr<basic_stage>;
    virtual ~basic_stage() = default;

    virtual std::string name() const = 0;
    /// If not, real samples at the head of a chain reach it as complex ones.
    virtual bool takes_real_samples() const { return false; }
    /// The width that its input must have; 0 if any will do and the output's is the same.
    virtual std::size_t input_width() const { return 1; }
    /// At the head of a chain, it takes vectors of so many bins in place of that.
    virtual std::size_t input_bins() const { return 0; }
    /// \throws std::invalid_argument that says what it needs, if \p input does not fit
    virtual stage_geometry geometry(const stream_format& input) const = 0;
    /// Allocates and plans. \throws out_of_memory to be asked again for smaller batches
    virtual std::unique_ptr<stage_runner> make_runner(const stage_site& site) const = 0;

protected:
    /// Setters and getters hold this while they touch parameters or call what follows.
    [[nodiscard]] std::unique_lock<std::mutex> lock_parameters() const
    {
        return std::unique_lock<std::mutex>(d_mutex);
    }

    /// Sets \p parameter and puts a new runner in place between two batches. If that
    /// fails, the old value and runner stay.
    template <class T>
    void rebuild_with(T& parameter, T value)
    {
        std::swap(parameter, value);
        try {
            if (d_host != nullptr)
                d_host->rebuild();
        } catch (...) {
            std::swap(parameter, value);
            throw;
        }
    }

    /// Calls \p change with each runner there is, while the queues are idle.
    template <class Runner, class Change>
    void update_runner(const Change& change)
    {
        if (d_host != nullptr)
            d_host->update(
                [&](stage_runner& runner) { change(static_cast<Runner&>(runner)); });
    }

private:
    friend class pipeline;
    friend class chain_shape;
    mutable std::mutex d_mutex;
    stage_host* d_host = nullptr;
};

} // namespace gr::cuband
