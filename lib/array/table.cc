// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/table.h"

#include "device/refuse.h"

#include <algorithm>

namespace gr::cuband::array
{

view::view(const void* data, sample_type type, extents shape, extents strides, int gpu)
    : data(const_cast<void*>(data)),
      type(type),
      shape(std::move(shape)),
      strides(std::move(strides)),
      gpu(gpu)
{
    if (type != float_type(is_complex(type), is_double(type)))
        refuse("array", "the type", cuband::to_string(type), "f32, f64, cf32 or cf64");
    const std::size_t axes = this->shape.size();
    if (std::ranges::any_of(this->shape, [](auto length) { return length < 0; }))
        refuse("array", "the shape", to_string(this->shape), "without negative lengths");
    if (this->strides.empty()) {
        this->strides.resize(axes, std::int64_t(sample_bytes(type)));
        for (std::size_t axis = axes; axis-- > 1;)
            this->strides[axis - 1] = this->strides[axis] * this->shape[axis];
    }
    if (this->strides.size() != axes)
        refuse("array", "the number of strides", this->strides.size(),
               std::to_string(axes));
}

table::table(const view& of, std::optional<std::size_t> column_axis)
    : data(static_cast<std::byte*>(of.data)), type(of.type), gpu(of.gpu)
{
    for (std::size_t axis = 0; axis < of.shape.size(); ++axis) {
        const std::int64_t length = of.shape[axis];
        if (axis == column_axis) {
            columns = length;
            column_stride = of.strides[axis];
            continue;
        }
        rows *= length;
        if (length <= 1)
            continue;
        if (axes == 0 || stride[axes - 1] != length * of.strides[axis]) {
            if (axes == max_axes)
                refuse("array", "the shape", to_string(of.shape),
                       "of at most 9 axes, unless the array is contiguous");
            extent[axes++] = 1;
        }
        extent[axes - 1] *= length;
        stride[axes - 1] = of.strides[axis];
    }
}

bool table::is_stream_of(const stream_format& format) const
{
    const auto bytes = std::int64_t(sample_bytes(type));
    // FFT libraries want even real rows aligned as complex ones.
    const std::size_t alignment = is_double(type) ? sizeof(cf64) : sizeof(cf32);
    return type == format.type && columns == std::int64_t(format.width) &&
           (columns == 1 || column_stride == bytes) &&
           (axes == 0 || (axes == 1 && stride[0] == columns * bytes)) &&
           reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
}

table table::with_columns(std::int64_t first, std::int64_t count) const
{
    table part = *this;
    part.data += first * column_stride;
    part.columns = std::min(count, columns - first);
    return part;
}

std::optional<matrix_order> slice::dense_order() const
{
    if (first_row != 0 || first_column != 0 || rows != of.rows || columns != of.columns)
        return {};
    if (of.is_stream_of({ dense_type, std::size_t(columns) }))
        return matrix_order::by_rows;
    table turned = of;
    std::swap(turned.rows, turned.columns);
    std::swap(turned.stride[0], turned.column_stride);
    if (of.axes == 1 && turned.is_stream_of({ dense_type, std::size_t(rows) }))
        return matrix_order::by_columns;
    return {};
}

slice slice::flattened() const
{
    const bool even =
        of.axes == 1 && (columns == 1 || of.stride[0] == columns * of.column_stride);
    if (!even || first_column != 0 || columns != of.columns)
        return *this;
    slice flat = *this;
    flat.of.column_stride = columns == 1 ? of.stride[0] : of.column_stride;
    flat.of.columns = of.rows * columns;
    flat.of.rows = flat.rows = 1;
    flat.of.axes = 0;
    flat.first_row = 0;
    flat.first_column = first_row * columns;
    flat.columns = rows * columns;
    return flat;
}

std::vector<slice> slice::split(std::size_t bytes) const
{
    const std::size_t value_bytes = sample_bytes(dense_type);
    const auto values = std::max<std::int64_t>(std::int64_t(bytes / value_bytes), 1);
    const std::int64_t rows_at_once = std::max<std::int64_t>(values / columns, 1);
    std::vector<slice> parts;
    for (std::int64_t row = 0; row < rows; row += rows_at_once)
        for (std::int64_t column = 0; column < columns; column += values)
            parts.push_back({ of, first_row + row, std::min(rows_at_once, rows - row),
                              std::min(values, columns - column), dense_type,
                              first_column + column,
                              (row * columns + column) * value_bytes });
    return parts;
}

std::string to_string(const extents& shape)
{
    std::string text;
    for (const std::int64_t length : shape)
        text += (text.empty() ? "" : ", ") + std::to_string(length);
    return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

namespace
{

std::pair<std::intptr_t, std::intptr_t> bounds_of(const view& values)
{
    auto low = reinterpret_cast<std::intptr_t>(values.data);
    auto high = low + std::intptr_t(sample_bytes(values.type));
    for (std::size_t axis = 0; axis < values.shape.size(); ++axis) {
        if (values.shape[axis] == 0)
            return {};
        (values.strides[axis] < 0 ? low : high) +=
            (values.shape[axis] - 1) * values.strides[axis];
    }
    return { low, high };
}

} // namespace

bool overlap(const view& a, const view& b)
{
    const auto [a_low, a_high] = bounds_of(a);
    const auto [b_low, b_high] = bounds_of(b);
    return a.gpu == b.gpu && a_low < b_high && b_low < a_high;
}

} // namespace gr::cuband::array
