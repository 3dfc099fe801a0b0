// SPDX-License-Identifier: GPL-3.0-or-later
#include "stages/matrix_runner.h"

#include "device/float_types.h"

#include <gnuradio/cuband/kernel.h>

namespace gr::cuband
{
namespace
{

constexpr std::size_t most_matrix_bytes = 32 << 10;
/// A thread makes so many outputs of so many items.
constexpr int tile = 4;

bool fits_kernel(std::size_t rows, const stream_format& input)
{
    return most(rows, input.width) <= 64 &&
           divide_up<std::size_t>(rows, tile) * tile * input.item_bytes() <=
               most_matrix_bytes;
}

/// cuBLAS's tiles would be mostly empty.
bool is_small(std::size_t rows, const stream_format& input)
{
    return most(rows, input.width) <= 16;
}

/// On fewer values, the call into cuBLAS takes longer than its better kernels save.
constexpr std::size_t few_values = 3 << 19;

template <class Real>
CUBAND_SHARED void add_product(Real& total, Real a, Real b)
{
    total += a * b;
}

/// In this order it takes four instructions, not six.
template <class Real>
CUBAND_SHARED void add_product(complex_of<Real>& total, complex_of<Real> a,
                               complex_of<Real> b)
{
    total = { total.re + a.re * b.re - a.im * b.im,
              total.im + a.re * b.im + a.im * b.re };
}

/// A team holds the whole matrix. Neighbouring lanes take neighbouring rows of one item.
template <class Value>
struct product_kernel {
    static constexpr int lanes = 256;
    struct scratch {
        Value matrix[most_matrix_bytes / sizeof(Value)]; // by columns
    };

    const Value* matrix;
    matrix_order order;
    const Value* from;
    Value* to;
    int rows;
    int columns;
    std::size_t items;

    CUBAND_SHARED int lanes_across() const { return divide_up(rows, tile); }
    CUBAND_SHARED int team_items() const { return lanes / lanes_across() * tile; }

    CUBAND_SHARED void operator()(team<lanes> all, scratch& shared, int index) const
    {
        const int across = lanes_across();
        const int down = lanes / across;
        CUBAND_OVERLAP
        for (int i = all.lane(); i < columns * across * tile; i += all.lanes()) {
            const int row = least(i % (across * tile), rows - 1);
            const int column = i / (across * tile);
            shared.matrix[i] =
                matrix[order == matrix_order::by_rows ? row * columns + column
                                                      : column * rows + row];
        }
        all.sync();
        const std::size_t first = std::size_t(index) * team_items();
        const int count = int(least<std::size_t>(items - first, team_items()));
        for (int i = all.lane(); i < least(down, count) * across; i += all.lanes())
            multiply(shared.matrix, first, { i / across, down, count },
                     { i % across, across, rows });
    }

    /// A lane's items or rows. Those past the end are worked out and dropped.
    struct series {
        int first;
        int step;
        int end;

        CUBAND_SHARED int operator[](int i) const { return first + i * step; }
    };

    CUBAND_SHARED void multiply(const Value* weights, std::size_t first, series item,
                                series row) const
    {
        const Value* inputs[tile];
        CUBAND_UNROLL
        for (int i = 0; i < tile; ++i)
            inputs[i] = from + (first + least(item[i], item.end - 1)) * columns;
        Value totals[tile][tile] = {};
        CUBAND_OVERLAP
        for (int column = 0; column < columns; ++column) {
            CUBAND_UNROLL
            for (int i = 0; i < tile * tile; ++i)
                add_product(totals[i / tile][i % tile], inputs[i / tile][column],
                            weights[column * row.step * tile + row[i % tile]]);
        }
        CUBAND_UNROLL
        for (int i = 0; i < tile * tile; ++i)
            if (item[i / tile] < item.end && row[i % tile] < row.end)
                to[(first + item[i / tile]) * rows + row[i % tile]] =
                    totals[i / tile][i % tile];
    }
};

} // namespace

matrix_runner::matrix_runner(const stage_site& site, std::size_t rows)
    : d_input(site.input),
      d_rows(rows),
      d_own(site.device.allocate<std::byte>(rows * d_input.item_bytes())),
      d_matrix(d_own.data()),
      d_few_items(site.device.is_gpu() && fits_kernel(rows, d_input)
                      ? few_values / most(rows, d_input.width)
                      : 0),
      d_plan(site.device.is_gpu() && is_small(rows, d_input)
                 ? nullptr
                 : site.device.plan_matrix(rows, d_input.width, d_input.type))
{
}

stage_geometry matrix_runner::geometry(const stream_format& input, std::size_t rows)
{
    stage_geometry shape;
    shape.output = { input.type, rows };
    shape.stateless = true;
    return shape;
}

void matrix_runner::take_weights(queue& /*on*/)
{
    borrow_weights(d_own.data(), matrix_order::by_rows);
}

bool matrix_runner::borrow_weights(const void* dense, matrix_order order)
{
    if (d_plan && !d_plan->set_order(order))
        return false;
    d_matrix = dense;
    d_order = order;
    return true;
}

void matrix_runner::process(const batch& work)
{
    if (d_plan && work.inputs > d_few_items)
        return d_plan->run(work.queue, d_matrix, work.input, work.output, work.inputs);
    with_float_type(d_input.type, [&](auto value) {
        using type = decltype(value);
        const product_kernel<type> kernel{ static_cast<const type*>(d_matrix),
                                           d_order,
                                           static_cast<const type*>(work.input),
                                           static_cast<type*>(work.output),
                                           int(d_rows),
                                           int(d_input.width),
                                           work.inputs };
        for_each_team(work.queue,
                      divide_up<std::size_t>(work.inputs, kernel.team_items()), kernel);
    });
}

} // namespace gr::cuband
