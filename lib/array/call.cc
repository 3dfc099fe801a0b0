// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/call.h"

#include "array/workshop_pool.h"
#include "device/backends.h"
#include "device/host_loops.h"
#include "device/refuse.h"

#include <iostream>
#include <utility>

namespace gr::cuband::array
{
namespace
{

std::string place_of(const view& values) { return "cuda:" + std::to_string(values.gpu); }

std::string device_for(const char* function, const std::string& asked,
                       const std::vector<view*>& operands)
{
    for (const view* each : operands) {
        if (each->gpu < 0)
            continue;
        if (asked != "auto" && asked != "cuda" && asked != place_of(*each))
            refuse(function, "device", std::quoted(asked),
                   "auto or " + place_of(*each) + ", where the array is");
        return place_of(*each);
    }
    return asked;
}

} // namespace

call::call(const char* function, const options& how, std::vector<view*> operands)
    : d_function(function),
      d_operands(std::move(operands)),
      d_device_name(device_for(function, how.device, d_operands)),
      d_stream(how.stream),
      d_callers_gpu(keep_current_gpu(d_device_name))
{
    if (how.max_memory < 0)
        refuse(function, "max_memory", how.max_memory, "0 or more");
    d_shop = take_workshop(d_device_name);
    d_shop->where().set_memory_limit(how.max_memory);
    for (const view* each : d_operands)
        check_place(*each, "an array");
}

call::~call()
{
    try {
        if (!d_working)
            return_workshop(d_device_name, std::move(d_shop));
    } catch (const std::exception& error) {
        std::cerr << "cuband.array: " << error.what() << '\n';
    }
}

void call::check_place(const view& values, const char* parameter)
{
    if (values.gpu < 0)
        return;
    if (const std::string& here = d_shop->info().id; place_of(values) != here)
        refuse(d_function, parameter, "on " + place_of(values),
               "on the host or on " + here);
    d_follows_stream = true;
}

void call::begin_work()
{
    if (!std::exchange(d_working, true))
        d_shop->begin(d_follows_stream ? std::optional(d_stream) : std::nullopt);
}

std::vector<double> call::read(const view& values, const char* parameter)
{
    const std::int64_t length = length_of(d_function, parameter, values);
    if (is_complex(values.type))
        refuse(d_function, parameter, "complex", "real");
    checked_range(d_function, std::string("the length of ") + parameter, length, 0,
                  1 << 24);
    std::vector<double> copy(length);
    const slice source{ table(values), 0, length, 1, sample_type::f64 };
    if (values.gpu < 0) {
        move_here(source, copy.data(), motion::fetch);
        return copy;
    }
    check_place(values, parameter);
    begin_work();
    const std::size_t limit = d_shop->where().memory_limit();
    d_shop->where().set_memory_limit(0); // kept runners may be using all of it
    const auto dense = d_shop->where().allocate<double>(length);
    d_shop->where().set_memory_limit(limit);
    d_shop->transport().carry(d_shop->work(), source, dense.data(), motion::fetch);
    d_shop->transport().carry(d_shop->work(),
                              { table(copy), 0, length, 1, sample_type::f64 },
                              dense.data(), motion::store);
    finish();
    return copy;
}

view call::result(const destination& out, sample_type type, const extents& shape)
{
    view place = out(type, shape);
    if (place.shape != shape)
        refuse(d_function, "the shape of out", to_string(place.shape), to_string(shape));
    if (place.type != type)
        refuse(d_function, "the type of out", cuband::to_string(place.type),
               cuband::to_string(type));
    d_shop->where().activate();
    check_place(place, "out");
    for (view* each : d_operands)
        if (overlap(*each, place))
            detach(*each);
    return place;
}

void call::detach(view& operand)
{
    const table all(operand);
    const slice whole{ all, 0, all.rows, 1, operand.type };
    if (operand.gpu < 0) {
        d_copies.push_back(aligned_memory(whole.dense_bytes()));
    } else {
        // Through a handle of its own, since the copy is no part of max_memory.
        auto copy = std::make_shared<buffer<std::byte>>(
            device::open(d_device_name)->allocate<std::byte>(whole.dense_bytes()));
        d_copies.emplace_back(copy, copy->data());
        begin_work();
    }
    auto* dense = static_cast<std::byte*>(d_copies.back().get());
    for (const slice& part : whole.flattened().split(1 << 30)) {
        if (operand.gpu < 0)
            move_here(part, dense + part.dense_offset, motion::fetch);
        else
            move(d_shop->work(), part, dense + part.dense_offset, motion::fetch);
    }
    operand = view(dense, operand.type, operand.shape, {}, operand.gpu);
}

bool call::fits(const std::shared_ptr<const recipe>& what, const pass& job)
{
    begin_work();
    try {
        d_shop->prepare(what, job);
        return true;
    } catch (const out_of_memory&) {
        return false;
    }
}

void call::run(const std::shared_ptr<const recipe>& what, const pass& job)
{
    if (job.inputs == 0)
        return;
    begin_work();
    try {
        d_shop->prepare(what, job);
    } catch (const out_of_memory& error) {
        throw out_of_memory(std::string(d_function) +
                            ": even its smallest piece does not fit: " + error.what());
    }
    d_shop->run(job);
}

void call::finish()
{
    if (!d_copies.empty())
        d_shop->work().finish();
    d_shop->end();
    d_working = false;
}

std::int64_t length_of(const char* function, const char* parameter, const view& values)
{
    if (values.shape.size() != 1)
        refuse(function, std::string("the shape of ") + parameter,
               to_string(values.shape), "of one axis, (n,)");
    return values.shape[0];
}

} // namespace gr::cuband::array
