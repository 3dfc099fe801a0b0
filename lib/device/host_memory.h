// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::cuband
{

/// The bytes that the kernel can hand out without swapping: free pages, and the part of
/// the page cache that it can drop.
std::size_t available_host_memory();

} // namespace gr::cuband
