// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/api.h>
#include <gnuradio/cuband/sample.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace gr::cuband
{

/// The device or its driver failed.
class CUBAND_API device_error : public std::runtime_error
{
public:
    using std::runtime_error::runtime_error;
};

/// The device is full, or `max_memory` is reached.
class CUBAND_API out_of_memory : public device_error
{
public:
    using device_error::device_error;
};

// The empty initializers let callers leave those members out without a warning.
// NOLINTBEGIN(readability-redundant-member-init)
struct device_info {
    std::string id;   ///< what the `device` option takes: "cuda:0" or "cpu"
    std::string name; ///< the model
    std::size_t memory_bytes = 0;
    std::string architecture = {}; ///< of a GPU, such as "sm_90"
    std::string pci_address = {};  ///< empty unless it is a card
};
// NOLINTEND(readability-redundant-member-init)

/// The GPUs that CUDA shows, then the CPU. \throws device_error if the driver is unfit
CUBAND_API std::vector<device_info> devices();

/// A point in a queue. One that was never recorded counts as done.
class CUBAND_API event
{
public:
    virtual ~event() = default;
    virtual bool done() = 0;
    /// Waits until done, but no longer than the device's idea of a moment.
    virtual void wait_briefly() = 0;

    void wait()
    {
        while (!done())
            wait_briefly();
    }
};

/// Runs work in order, asynchronously. Any call may throw for earlier work's failure.
class CUBAND_API queue
{
public:
    virtual ~queue() = default;
    /// Either side may be device memory or page-locked host memory.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    virtual void zero(void* to, std::size_t bytes) = 0;
    /*!
     * \brief The way in for kernels; kernel.h wraps it.
     *
     * A CUDA queue calls \p work at once with its cudaStream_t and checks the launch.
     * The CPU's queue calls it later, on its own thread, with null.
     */
    virtual void launch(std::function<void(void* cuda_stream)> work) = 0;
    virtual void record(event& point) = 0;
    /// Holds later work back until \p point, as last recorded, is reached.
    virtual void wait_for(event& point) = 0;
    virtual void finish() = 0;
};

enum class fft_direction { forward, inverse };

/*!
 * \brief Unscaled transforms of one size, planned once for any count up to a limit.
 *
 * Real samples have size / 2 + 1 bins. Their rows are padded to an even length, and the
 * inverse transform spoils its input.
 */
class CUBAND_API fft_plan
{
public:
    virtual ~fft_plan() = default;
    /// \p from must not overlap \p to. Use one queue at a time.
    virtual void run(queue& on, const void* from, void* to, std::size_t count) = 0;
};

/// What an fft_plan computes.
struct CUBAND_API fft_kind {
    std::size_t size;
    fft_direction direction;
    sample_type samples =
        sample_type::cf32; ///< in the time domain; a floating-point type

    /// One transform's row on each side.
    stream_format input() const;
    stream_format output() const;
    bool spoils_input() const
    {
        return direction == fft_direction::inverse && !is_complex(samples);
    }
};

/// Which values of a matrix follow each other in memory.
enum class matrix_order { by_rows, by_columns };

/// Multiplies vectors by a matrix of one shape and type.
class CUBAND_API matrix_plan
{
public:
    virtual ~matrix_plan() = default;
    /// How run() finds its matrix stored; by rows at first. False if it cannot read that.
    virtual bool set_order(matrix_order order) { return order == matrix_order::by_rows; }
    /// The \p count vectors are stored one after another.
    virtual void run(queue& on, const void* matrix, const void* from, void* to,
                     std::size_t count) = 0;
};

/// Owns an array that kernels can address. Move-only.
template <class T>
class buffer
{
public:
    buffer() = default;
    buffer(std::shared_ptr<void> memory, std::size_t size)
        : d_memory(std::move(memory)), d_size(size)
    {
    }
    buffer(buffer&&) noexcept = default;
    buffer& operator=(buffer&&) noexcept = default;

    T* data() const { return static_cast<T*>(d_memory.get()); }
    std::size_t size() const { return d_size; }

private:
    std::shared_ptr<void> d_memory;
    std::size_t d_size = 0;
};

/// One user's handle on a GPU or on the CPU, with that user's memory budget.
class CUBAND_API device
{
public:
    /*!
     * \param name "auto", "cuda", "cuda:N" or "cpu". CUBAND_DEVICE says what "auto"
     * means. \throws std::invalid_argument for another name \throws device_error if a GPU
     * is asked for and missing, or present and unusable
     */
    static std::unique_ptr<device> open(const std::string& name = "auto");
    virtual ~device() = default;

    virtual device_info info() const = 0;
    virtual bool is_gpu() const = 0;
    /// How many queues it takes to keep it busy.
    virtual std::size_t lanes() const { return 1; }
    /// Why "auto" came to the CPU; empty otherwise.
    const std::string& fallback_reason() const { return d_fallback_reason; }
    /// Makes this the calling thread's device. Do it before using its queues or plans.
    virtual void activate() const = 0;

    /// Caps what allocate() hands out in total; 0 lifts the cap.
    void set_memory_limit(std::size_t bytes) { d_memory_limit = bytes; }
    std::size_t memory_limit() const { return d_memory_limit; }
    std::size_t memory_in_use() const { return *d_memory_in_use; }
    /// What all programs have left of the card's memory, or of the host's.
    virtual std::size_t free_memory() const = 0;

    /// Zeroed device memory. \throws out_of_memory
    template <class T>
    buffer<T> allocate(std::size_t size)
    {
        return { allocate_counted(size * sizeof(T)), size };
    }

    /// Device memory that holds a copy of \p values on return.
    template <class T>
    buffer<T> upload(const std::vector<T>& values)
    {
        auto copy = allocate<T>(values.size());
        write(copy.data(), values.data(), values.size() * sizeof(T));
        return copy;
    }

    /// Page-locked host memory that both the host and kernels can address.
    template <class T>
    buffer<T> allocate_pinned(std::size_t size)
    {
        return { allocate_pinned_bytes(size * sizeof(T)), size };
    }

    /// Copies from any host memory and returns when the copy is complete.
    virtual void write(void* to, const void* from, std::size_t bytes) = 0;

    /// Page-locks a range in place for as long as the result lives. Null if refused.
    /// The result is the range's address in kernels, which may differ from \p start, as
    /// it does under WSL2. Copies take \p start.
    virtual std::shared_ptr<void> lock_pages(void* start, std::size_t bytes) = 0;

    virtual std::unique_ptr<queue> make_queue() = 0;
    /// Its kernels go ahead of the waiting parts of other queues' kernels.
    virtual std::unique_ptr<queue> make_urgent_queue() { return make_queue(); }
    /// A queue on a cudaStream_t that somebody else owns. The CPU ignores \p stream.
    virtual std::unique_ptr<queue> borrow_queue(void* stream) = 0;
    virtual std::unique_ptr<event> make_event() = 0;

    virtual std::unique_ptr<fft_plan> plan_fft(const fft_kind& kind,
                                               std::size_t max_count) = 0;
    /// For cf32.
    std::unique_ptr<fft_plan> plan_fft(std::size_t size, std::size_t max_count,
                                       fft_direction direction)
    {
        return plan_fft({ size, direction }, max_count);
    }
    virtual std::unique_ptr<matrix_plan>
    plan_matrix(std::size_t rows, std::size_t columns,
                sample_type type = sample_type::cf32) = 0;

protected:
    virtual std::shared_ptr<void> allocate_bytes(std::size_t bytes) = 0;
    virtual std::shared_ptr<void> allocate_pinned_bytes(std::size_t bytes) = 0;

private:
    std::shared_ptr<void> allocate_counted(std::size_t bytes);

    std::string d_fallback_reason;
    std::size_t d_memory_limit = 0;
    // Shared with the buffers, which may outlive this handle.
    std::shared_ptr<std::atomic<std::size_t>> d_memory_in_use =
        std::make_shared<std::atomic<std::size_t>>(0);
};

} // namespace gr::cuband
