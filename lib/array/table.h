// SPDX-License-Identifier: GPL-3.0-or-later
// An array as a stage sees it: rows, each of which is an item.
#pragma once

#include <gnuradio/cuband/array.h>
#include <gnuradio/cuband/device.h>

namespace gr::cuband::array
{

struct table {
    static constexpr int max_axes = 8;

    /// All axes but \p column_axis make the rows; with none, each value is a row.
    explicit table(const view& of, std::optional<std::size_t> column_axis = {});

    CUBAND_SHARED std::byte* row(std::int64_t index) const
    {
        std::byte* start = data;
        for (int axis = axes - 1; axis > 0; --axis) {
            start += index % extent[axis] * stride[axis];
            index /= extent[axis];
        }
        return start + index * stride[0];
    }

    /// It lies in memory as a stream of \p format does.
    bool is_stream_of(const stream_format& format) const;
    /// Keeps at most \p count columns, from \p first on.
    table with_columns(std::int64_t first, std::int64_t count) const;

    std::byte* data;
    sample_type type;
    int gpu;
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t column_stride = 0;
    // The rows' axes, slowest first, merged where they can be.
    int axes = 0;
    std::int64_t extent[max_axes] = {};
    std::int64_t stride[max_axes] = {};
};

/// A rectangle of a table, and the dense copy of it. What lies outside the table reads as
/// zero and is not written.
struct slice {
    table of;
    std::int64_t first_row;
    std::int64_t rows;
    std::int64_t columns;
    sample_type dense_type;
    std::int64_t first_column = 0;
    std::size_t dense_offset = 0; ///< in bytes, of a part within the whole

    std::size_t dense_bytes() const { return rows * columns * sample_bytes(dense_type); }
    /// Its order, if it is the whole table and that is a dense matrix as it lies.
    std::optional<matrix_order> dense_order() const;
    /// The same values as a single row, if they are evenly spaced.
    slice flattened() const;
    /// Parts of at most so many dense bytes, in order.
    std::vector<slice> split(std::size_t bytes) const;
};

std::string to_string(const extents& shape);
bool overlap(const view& a, const view& b);

} // namespace gr::cuband::array
