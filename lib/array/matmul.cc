// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/call.h"
#include "device/refuse.h"
#include "stages/matrix_runner.h"

#include <gnuradio/cuband/kernel.h>

#include <format>

namespace gr::cuband::array
{
namespace
{

/// Rows of vectors times a matrix that has a row for each column of the output. A large
/// matrix is cut into tiles.
void multiply(call& here, const table& vectors, const table& matrix, const table& output)
{
    const sample_type type = output.type;
    const std::int64_t depth = std::max<std::int64_t>(vectors.columns, 1);
    const auto evenly = [](std::int64_t length, std::int64_t most) {
        return divide_up(length, divide_up(length, most));
    };
    std::int64_t rows = evenly(matrix.rows, 4096);
    std::int64_t columns =
        evenly(depth, std::min<std::int64_t>((1 << 24) / rows, 1 << 16));

    const auto tile = [&] {
        return here.recipe_for(recipe_key("matmul", type, rows, columns), [&] {
            const stream_format input{ type, std::size_t(columns) };
            return std::make_shared<recipe>(input, matrix_runner::geometry(input, rows),
                                            [rows](const stage_site& site) {
                                                return std::make_unique<matrix_runner>(
                                                    site, rows);
                                            });
        });
    };
    const auto pass_of = [&](std::int64_t row, std::int64_t column) {
        return pass{ vectors.with_columns(column, columns),
                     vectors.rows,
                     output.with_columns(row, rows),
                     0,
                     slice{ matrix, row, rows, columns, type, column },
                     rows != matrix.rows || columns != depth,
                     column == 0 ? motion::store : motion::add };
    };

    constexpr std::int64_t smallest_tile = 4096;
    while (rows * columns > smallest_tile && !here.fits(tile(), pass_of(0, 0))) {
        std::int64_t& longer = rows > columns ? rows : columns;
        longer = divide_up<std::int64_t>(longer, 2);
    }
    for (std::int64_t row = 0; row < matrix.rows; row += rows)
        for (std::int64_t column = 0; column < depth; column += columns)
            here.run(tile(), pass_of(row, column));
}

} // namespace

void matmul(const view& a, const view& b, const destination& out, const options& how)
{
    const auto refuse_shapes = [&](const char* rule) {
        throw std::invalid_argument(std::format("matmul: the shapes are {} and {}; {}",
                                                to_string(a.shape), to_string(b.shape),
                                                rule));
    };
    if (a.shape.empty() || b.shape.empty() || b.shape.size() > 2)
        refuse_shapes("a must have an axis or more, and b one or two");
    if (a.shape.back() != b.shape.front())
        refuse_shapes("the last axis of a must be as long as the first of b");
    extents shape(a.shape.begin(), a.shape.end() - 1);
    shape.insert(shape.end(), b.shape.begin() + 1, b.shape.end());

    view left = a;
    view right = b;
    call here("matmul", how, { &left, &right });
    const view result = here.result(out, common_type(a, b), shape);
    const table a_rows(left, a.shape.size() - 1);
    const table b_columns(right, 0);
    if (a_rows.rows == 0 || b_columns.rows == 0)
        return;

    // The operand with fewer vectors stays on the device, and the other streams past.
    using axis = std::optional<std::size_t>;
    if (a.shape.size() <= 2 && a_rows.rows < b_columns.rows)
        multiply(here, b_columns, a_rows,
                 table(result, a.shape.size() == 2 ? axis(0) : axis()));
    else
        multiply(here, a_rows, b_columns,
                 table(result, b.shape.size() == 2 ? axis(shape.size() - 1) : axis()));
    here.finish();
}

} // namespace gr::cuband::array
