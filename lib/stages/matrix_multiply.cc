// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/matrix_multiply.h>

#include "stages/checks.h"
#include "stages/matrix_runner.h"

#include <format>

namespace gr::cuband::stage
{
namespace
{

using flat_matrix = std::vector<std::complex<float>>;

class runner : public matrix_runner
{
public:
    runner(const stage_site& site, std::size_t rows, const flat_matrix& matrix)
        : matrix_runner(site, rows), d_device(site.device)
    {
        set(matrix);
    }

    void set(const flat_matrix& matrix) { write_weights(d_device, matrix); }

private:
    device& d_device;
};

std::string shape_of(std::size_t rows, std::size_t columns)
{
    return std::format("{} x {}", rows, columns);
}

} // namespace

matrix_multiply::matrix_multiply(const matrix_type& matrix)
    : d_rows(checked_range("matrix_multiply", "the number of rows",
                           std::int64_t(matrix.size()), 1, max_side)),
      d_columns(checked_range("matrix_multiply", "the number of columns",
                              std::int64_t(matrix[0].size()), 1, max_side))
{
    set_matrix(matrix);
}

void matrix_multiply::set_matrix(const matrix_type& matrix)
{
    const std::size_t columns = matrix.empty() ? 0 : matrix[0].size();
    flat_matrix flat;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        const std::string which = std::format("matrix[{}]", row);
        if (matrix[row].size() != columns)
            refuse("matrix_multiply", "the length of " + which, matrix[row].size(),
                   std::format("{}, as that of the first row", columns));
        check_values("matrix_multiply", which, matrix[row], max_side);
        flat.insert(flat.end(), matrix[row].begin(), matrix[row].end());
    }
    if (matrix.size() != d_rows || columns != d_columns)
        refuse("matrix_multiply", "the shape of matrix", shape_of(matrix.size(), columns),
               shape_of(d_rows, d_columns) + ", as at construction");
    const auto lock = lock_parameters();
    update_runner<runner>([&](runner& running) { running.set(flat); });
    d_weights = std::move(flat);
}

stage_geometry matrix_multiply::geometry(const stream_format& input) const
{
    require_complex(input);
    return matrix_runner::geometry(input, d_rows);
}

std::unique_ptr<stage_runner> matrix_multiply::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site, d_rows, d_weights);
}

} // namespace gr::cuband::stage
