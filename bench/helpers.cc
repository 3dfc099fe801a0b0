// SPDX-License-Identifier: GPL-3.0-or-later
// What the benchmark cannot do in Python, or not fast enough.
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/random.h>
#include <gnuradio/sync_block.h>

#include <boost/math/special_functions/erf.hpp>
#include <pybind11/numpy.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <span>
#include <utility>

namespace py = pybind11;
using std::chrono::steady_clock;

namespace
{

double seconds_since(steady_clock::time_point start)
{
    return std::chrono::duration<double>(steady_clock::now() - start).count();
}

/// Fills its ring with noise once and then only says that there is more. Bursts are
/// written in by the clock and rubbed out a lap later.
class free_source : public gr::sync_block
{
public:
    free_source(int item_bytes, const py::bytes& noise, std::string burst,
                double bursts_per_second)
        : gr::sync_block("free_source", gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, item_bytes)),
          d_item_bytes(item_bytes),
          d_noise_owner(noise),
          d_noise(noise),
          d_burst(std::move(burst)),
          d_bursts_per_second(bursts_per_second)
    {
    }

    int work(int items, gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        const std::uint64_t lap = detail()->output(0)->bufsize() * d_item_bytes;
        d_window = static_cast<char*>(outputs[0]);
        d_begin = nitems_written(0) * d_item_bytes;
        d_end = d_begin + items * d_item_bytes;
        if (d_begin == 0)
            d_started = steady_clock::now();
        for (std::uint64_t at = 0; at < lap && d_begin < lap; at += d_noise.size())
            write(at, d_noise.substr(0, lap - at));

        if (double(d_planted) < seconds_since(d_started) * d_bursts_per_second &&
            (d_bursts.empty() || d_bursts.back() + 2 * d_burst.size() < d_begin)) {
            d_bursts.push_back(d_begin);
            ++d_planted;
        }
        for (const std::uint64_t at : d_bursts)
            write(at + lap, d_noise.substr(at % lap % (d_noise.size() - d_burst.size()),
                                           d_burst.size()));
        for (const std::uint64_t at : d_bursts)
            write(at, d_burst);
        while (!d_bursts.empty() && d_bursts.front() + lap + d_burst.size() <= d_end)
            d_bursts.pop_front();
        return items;
    }

private:
    /// Writes the part that falls into this call.
    void write(std::uint64_t at, std::span<const char> from)
    {
        const std::uint64_t first = std::max(at, d_begin);
        const std::uint64_t end = std::min(at + from.size(), d_end);
        if (first < end)
            std::ranges::copy(from.subspan(first - at, end - first),
                              d_window + (first - d_begin));
    }

    std::uint64_t d_item_bytes;
    py::bytes d_noise_owner;
    std::string_view d_noise;
    std::string d_burst;
    double d_bursts_per_second;
    steady_clock::time_point d_started;
    std::uint64_t d_planted = 0;
    // All of these count bytes of the stream.
    std::deque<std::uint64_t> d_bursts;
    std::uint64_t d_begin = 0;
    std::uint64_t d_end = 0;
    char* d_window = nullptr;
};

/// Plays an array once, without the stock vector source's detour through a Python list.
class array_source : public gr::sync_block
{
public:
    explicit array_source(py::array_t<gr_complex, py::array::c_style> samples)
        : gr::sync_block("array_source", gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, sizeof(gr_complex))),
          d_samples(std::move(samples))
    {
    }

    int work(int items, gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        const auto count =
            std::min<std::size_t>(items, d_samples.size() - nitems_written(0));
        std::copy_n(d_samples.data() + nitems_written(0), count,
                    static_cast<gr_complex*>(outputs[0]));
        return count == 0 ? WORK_DONE : static_cast<int>(count);
    }

private:
    py::array_t<gr_complex, py::array::c_style> d_samples;
};

/// Gaussian noise that never repeats, through the filter 1 - slope z^-1. Each part is one
/// of 65,536 equally likely values, which is many times faster than
/// std::normal_distribution.
class noise_source : public gr::sync_block
{
public:
    noise_source(std::uint64_t count, float slope, std::uint64_t seed)
        : gr::sync_block("noise_source", gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, sizeof(gr_complex))),
          d_count(count),
          d_slope(slope),
          d_random(seed + 1),
          d_values(1 << 16)
    {
        for (std::size_t i = 0; i < d_values.size(); ++i)
            d_values[i] = boost::math::erf_inv((float(i) + 0.5F) / (1 << 15) - 1);
    }

    int work(int items, gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        const auto count = std::min<std::uint64_t>(items, d_count - nitems_written(0));
        std::generate_n(static_cast<gr_complex*>(outputs[0]), count, [this] {
            const std::uint64_t bits = d_random();
            const gr_complex white(d_values[bits >> 48], d_values[bits >> 32 & 0xffff]);
            return white - d_slope * std::exchange(d_last, white);
        });
        return count == 0 ? WORK_DONE : static_cast<int>(count);
    }

private:
    std::uint64_t d_count;
    float d_slope;
    gr::xoroshiro128p_prng d_random;
    std::vector<float> d_values;
    gr_complex d_last;
};

/// Takes messages and counts them.
class message_counter : public gr::block
{
public:
    message_counter()
        : gr::block("message_counter", gr::io_signature::make(0, 0, 0),
                    gr::io_signature::make(0, 0, 0))
    {
        message_port_register_in(pmt::mp("in"));
        set_msg_handler(pmt::mp("in"), [this](const pmt::pmt_t&) { ++count; });
    }

    std::atomic<std::uint64_t> count{ 0 };
};

} // namespace

PYBIND11_MODULE(cuband_bench, module)
{
    py::module::import("gnuradio.gr");
    py::class_<free_source, gr::sync_block, gr::block, gr::basic_block,
               std::shared_ptr<free_source>>(module, "free_source")
        .def(py::init<int, const py::bytes&, std::string, double>());
    py::class_<array_source, gr::sync_block, gr::block, gr::basic_block,
               std::shared_ptr<array_source>>(module, "array_source")
        .def(py::init<py::array_t<gr_complex, py::array::c_style>>());
    py::class_<noise_source, gr::sync_block, gr::block, gr::basic_block,
               std::shared_ptr<noise_source>>(module, "noise_source")
        .def(py::init<std::uint64_t, float, std::uint64_t>());
    py::class_<message_counter, gr::block, gr::basic_block,
               std::shared_ptr<message_counter>>(module, "message_counter")
        .def(py::init<>())
        .def("count",
             [](const message_counter& counter) { return counter.count.load(); });
}
