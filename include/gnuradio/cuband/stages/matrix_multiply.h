// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <complex>

namespace gr::cuband::stage
{

/// Makes each output channel a weighted sum of the inputs. See
/// gr::cuband::matrix_multiply.
class CUBAND_API matrix_multiply : public basic_stage
{
public:
    /// A row for each output and a column for each input.
    using matrix_type = std::vector<std::vector<std::complex<float>>>;
    static constexpr std::int64_t max_side = 4096;

    explicit matrix_multiply(const matrix_type& matrix);

    /// The shape must not change.
    void set_matrix(const matrix_type& matrix);

    std::string name() const override { return "matrix_multiply"; }
    std::size_t input_width() const override { return d_columns; }
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    std::size_t d_rows;
    std::size_t d_columns;
    std::vector<std::complex<float>> d_weights;
};

} // namespace gr::cuband::stage
