// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/weighted_runner.h"

namespace gr::cuband
{

/// Multiplies each item by a matrix of the items' own type.
class matrix_runner : public weighted_runner
{
public:
    matrix_runner(const stage_site& site, std::size_t rows);

    static stage_geometry geometry(const stream_format& input, std::size_t rows);

    void* weights() override { return d_own.data(); }
    void take_weights(queue& on) override;
    bool borrow_weights(const void* dense, matrix_order order) override;
    void process(const batch& work) override;

private:
    stream_format d_input;
    std::size_t d_rows;
    buffer<std::byte> d_own;
    const void* d_matrix;
    matrix_order d_order = matrix_order::by_rows;
    std::size_t d_few_items;             // up to here a batch does without the plan
    std::unique_ptr<matrix_plan> d_plan; // null for a small matrix on a GPU
};

} // namespace gr::cuband
