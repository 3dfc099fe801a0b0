// SPDX-License-Identifier: GPL-3.0-or-later
#include "clipper.h"

#include <gnuradio/cuband/kernel.h>

#include <cmath>

using namespace gr::cuband;

namespace
{

struct clip_kernel {
    const cf32* from;
    cf32* to;
    float limit;

    CUBAND_SHARED void operator()(int /*row*/, int i) const
    {
        const float magnitude = sqrtf(power(from[i]));
        to[i] = magnitude > limit ? from[i] * (limit / magnitude) : from[i];
    }
};

class runner : public stage_runner
{
public:
    runner(std::size_t width, float limit) : d_width(width), d_limit(limit) {}

    void process(const batch& work) override
    {
        for_each(work.queue, 1, work.inputs * d_width,
                 clip_kernel{ static_cast<const cf32*>(work.input),
                              static_cast<cf32*>(work.output), d_limit });
    }

private:
    std::size_t d_width;
    float d_limit;
};

} // namespace

stage_geometry clipper::geometry(const stream_format& input) const
{
    if (input.type != sample_type::cf32)
        throw std::invalid_argument("it takes cf32");
    stage_geometry shape;
    shape.output = input;
    return shape;
}

std::unique_ptr<stage_runner> clipper::make_runner(const stage_site& site) const
{
    return std::make_unique<runner>(site.input.width, d_limit);
}
