// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stages/search/seeds.h"

namespace gr::cuband::search
{

struct finder_workspace;

/// Turns each window's seeds into sightings, strongest first.
class finder
{
public:
    finder(device& on, std::size_t max_windows, bool real_samples);

    /// Window w is chunks w and w + 1. \p reports may be pinned host memory.
    void find(queue& on, const chunk* chunks, const noise_model* models,
              const seed_thresholds& thresholds, window_report* reports,
              std::size_t windows);

    /// After a stream was cut off in mid-batch.
    void reset(queue& on);

private:
    buffer<seed_list> d_seeds;
    buffer<finder_workspace> d_workspaces;
    bool d_real_samples;
};

} // namespace gr::cuband::search
