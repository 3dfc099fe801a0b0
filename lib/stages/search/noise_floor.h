// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/grid.h"

namespace gr::cuband::search
{

/// Makes the noise model of \p windows windows; window w is chunks w and w + 1.
void estimate_noise(queue& on, chunk* chunks, noise_model* models, std::size_t windows,
                    bool real_samples);

} // namespace gr::cuband::search
