// SPDX-License-Identifier: GPL-3.0-or-later
// Runs one stage over samples that are already on the device, in a stream of the
// caller's.
#include <gnuradio/cuband/chain_shape.h>
#include <gnuradio/cuband/stages/wideband_search.h>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace py = pybind11;
using namespace gr::cuband;

namespace
{

class resident_stage
{
public:
    resident_stage(basic_stage::sptr stage, std::size_t samples, std::uintptr_t stream)
        : d_stage(std::move(stage)),
          d_device(device::open("cuda")),
          d_input(chain_shape({ d_stage }, sample_type::cf32).packed_input),
          d_shape(d_stage->geometry(d_input)),
          d_items(samples / d_input.width),
          d_batch(d_shape.parallel_batch > 1 ? std::min(d_items, d_shape.parallel_batch)
                                             : d_items),
          d_output(d_device->allocate<std::byte>(d_shape.most_outputs(d_batch) *
                                                 d_shape.output.item_bytes())),
          d_runner(d_stage->make_runner(
              { *d_device, d_input, d_batch, d_shape.most_outputs(d_batch), slots })),
          d_queue(d_device->borrow_queue(
              reinterpret_cast<void*>(stream))) // NOLINT(performance-no-int-to-ptr)
    {
    }

    std::size_t history() const { return d_shape.history * d_input.width; }

    /// Plays the samples at \p address, which follow their history, so many times over.
    void run(std::uintptr_t address, std::size_t laps)
    {
        const auto* samples =
            reinterpret_cast<const cf32*>(address); // NOLINT(performance-no-int-to-ptr)
        std::vector<stream_note> notes;
        const std::size_t per_lap = d_items / d_batch;
        for (std::size_t index = 0; index < laps * per_lap;
             ++index, d_position += d_batch) {
            const std::uint64_t first = d_shape.outputs_after(d_position);
            // As in a flowgraph, the search's display is off unless it is connected.
            d_runner->process(
                { *d_queue, samples + index % per_lap * d_batch * d_input.width, d_batch,
                  d_position, d_shape.has_side_results ? nullptr : d_output.data(),
                  d_shape.outputs_after(d_position + d_batch) - first, first,
                  index % slots, false, notes });
            if (index > 0)
                d_runner->collect((index - 1) % slots);
        }
        d_runner->collect((laps * per_lap - 1) % slots);
    }

    /// Of a search: ends its stream, and returns the start, end, low and high edge of
    /// each signal, in samples and cycles per sample.
    std::vector<std::array<double, 4>> boxes(std::uintptr_t address)
    {
        const auto* samples =
            reinterpret_cast<const cf32*>(address); // NOLINT(performance-no-int-to-ptr)
        std::vector<stream_note> notes;
        d_runner->process({ *d_queue, samples + d_items, 0, d_position, nullptr, 0, 0, 0,
                            true, notes });
        d_runner->collect(0);
        std::vector<std::array<double, 4>> found;
        for (const detection& each :
             dynamic_cast<stage::wideband_search&>(*d_stage).take_results().detections)
            if (each.final)
                found.push_back({ double(each.start_sample),
                                  double(each.start_sample + each.length),
                                  each.low_frequency / each.sample_rate,
                                  each.high_frequency / each.sample_rate });
        return found;
    }

private:
    static constexpr std::size_t slots = 2;

    basic_stage::sptr d_stage;
    std::unique_ptr<device> d_device;
    stream_format d_input;
    stage_geometry d_shape;
    std::size_t d_items;
    std::size_t d_batch;
    std::uint64_t d_position = 0;
    buffer<std::byte> d_output;
    std::unique_ptr<stage_runner> d_runner;
    std::unique_ptr<queue> d_queue;
};

} // namespace

PYBIND11_MODULE(cuband_resident, module)
{
    module.def("search_stage", [](double sample_rate) -> basic_stage::sptr {
        return std::make_shared<stage::wideband_search>(sample_rate, 0, search_settings{},
                                                        false);
    });
    py::class_<resident_stage>(module, "resident_stage")
        .def(py::init<basic_stage::sptr, std::size_t, std::uintptr_t>())
        .def("history", &resident_stage::history)
        .def("boxes", &resident_stage::boxes)
        .def("run", &resident_stage::run);
}
