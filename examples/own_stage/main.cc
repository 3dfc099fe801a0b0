// SPDX-License-Identifier: GPL-3.0-or-later
// Runs a stage of our own between two of the module's, and checks what comes out.
#include "clipper.h"

#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/cuband/chain.h>
#include <gnuradio/cuband/stages/light.h>
#include <gnuradio/top_block.h>

#include <iostream>

namespace cuband = gr::cuband;

int main()
try {
    std::vector<gr_complex> ramp(100000);
    for (std::size_t i = 0; i < ramp.size(); ++i)
        ramp[i] = std::polar(float(i) * 1e-5F, float(i));

    const auto chain = cuband::chain::make(
        { std::make_shared<cuband::stage::gain>(2), std::make_shared<clipper>(1.F),
          std::make_shared<cuband::stage::magnitude>() });
    const auto sink = gr::blocks::vector_sink_f::make();
    const auto flowgraph = gr::make_top_block("own_stage");
    flowgraph->connect(gr::blocks::vector_source_c::make(ramp), 0, chain, 0);
    flowgraph->connect(chain, 0, sink, 0);
    flowgraph->run();

    const std::vector<float> magnitudes = sink->data();
    std::size_t right = 0;
    for (std::size_t i = 0; i < magnitudes.size(); ++i)
        right +=
            std::abs(magnitudes[i] - std::min(float(i) * 2e-5F, 1.F)) < 1e-5F ? 1 : 0;
    std::cout << right << " of " << ramp.size() << " samples right on "
              << chain->stats().device << '\n';
    return right == ramp.size() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
