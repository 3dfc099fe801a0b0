// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/matrix_multiply.h>

namespace gr::cuband
{

/// Output i is the sum over k of matrix[i][k] times input k, as in
/// blocks.multiply_matrix_cc.
class CUBAND_API matrix_multiply : public preset<stage::matrix_multiply>
{
public:
    using sptr = std::shared_ptr<matrix_multiply>;
    using matrix_type = stage::matrix_multiply::matrix_type;

    /// The matrix is at most 4,096 by 4,096. Each flag gives one port of vectors.
    static sptr make(const matrix_type& matrix, bool vector_input = false,
                     bool vector_output = false, const block_options& options = {});

    /// Takes effect between two items. The shape must not change.
    void set_matrix(const matrix_type& matrix) { d_stage->set_matrix(matrix); }

private:
    using preset::preset;
};

} // namespace gr::cuband
