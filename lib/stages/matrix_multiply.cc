// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/stages/matrix_multiply.h>

#include "stages/checks.h"

namespace gr::cuband::stage
{
namespace
{

using weights = std::vector<std::complex<float>>;

class runner : public stage_runner
{
public:
    runner(const stage_site& site, std::size_t rows, const weights& matrix)
        : d_device(site.device),
          d_matrix(d_device.upload(matrix)),
          d_plan(d_device.plan_matrix(rows, site.input.width))
    {
    }

    void set(const weights& matrix)
    {
        d_device.write(d_matrix.data(), matrix.data(), matrix.size() * sizeof(cf32));
    }

    void process(const batch& work) override
    {
        d_plan->run(work.queue, reinterpret_cast<const cf32*>(d_matrix.data()),
                    static_cast<const cf32*>(work.input), static_cast<cf32*>(work.output),
                    work.inputs);
    }

private:
    device& d_device;
    buffer<std::complex<float>> d_matrix;
    std::unique_ptr<matrix_plan> d_plan;
};

std::string shape_of(std::size_t rows, std::size_t columns)
{
    return std::to_string(rows) + " x " + std::to_string(columns);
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
    weights flat;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        const std::string which = "matrix[" + std::to_string(row) + "]";
        if (matrix[row].size() != columns)
            refuse("matrix_multiply", "the length of " + which, matrix[row].size(),
                   std::to_string(columns) + ", as that of the first row");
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
    stage_geometry shape;
    shape.output = { sample_type::cf32, d_rows };
    shape.stateless = true;
    return shape;
}

std::unique_ptr<stage_runner> matrix_multiply::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site, d_rows, d_weights);
}

} // namespace gr::cuband::stage
