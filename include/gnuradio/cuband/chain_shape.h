// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

namespace gr::cuband
{

/// How a row of stages fits together. Working it out takes no device.
class CUBAND_API chain_shape
{
public:
    static constexpr std::size_t max_stages = 64;

    /*!
     * \param stages in order
     * \param type of the samples as they come
     * \param channels side by side in the input; 0 takes what the stages need, or else 1
     * \throws std::invalid_argument that names both stages, if two do not fit
     */
    chain_shape(const std::vector<basic_stage::sptr>& stages, sample_type type,
                std::int64_t channels = 0);

    const stream_format& output() const { return geometries.back().output; }

    stream_format packed_input;
    std::vector<stream_format> inputs; ///< of each stage
    std::vector<stage_geometry> geometries;
};

} // namespace gr::cuband
