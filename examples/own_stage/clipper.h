// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

/// Limits the magnitude of every channel's samples and keeps their phase.
class clipper : public gr::cuband::basic_stage
{
public:
    explicit clipper(float limit) : d_limit(limit) {}

    std::string name() const override { return "clipper"; }
    std::size_t input_width() const override { return 0; }
    gr::cuband::stage_geometry
    geometry(const gr::cuband::stream_format& input) const override;
    std::unique_ptr<gr::cuband::stage_runner>
    make_runner(const gr::cuband::stage_site& site) const override;

private:
    float d_limit;
};
