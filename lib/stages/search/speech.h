// SPDX-License-Identifier: GPL-3.0-or-later
// A talker in AM or narrow FM shows as a carrier, with sidebands that come and go.
#pragma once

#include "stages/search/track.h"

#include <memory>
#include <span>

namespace gr::cuband::search
{

/// Lets each carrier absorb its sidebands.
void join_speech(std::span<const std::unique_ptr<track>> tracks, const plan& sizes);

} // namespace gr::cuband::search
