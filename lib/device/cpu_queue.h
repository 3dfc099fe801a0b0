// SPDX-License-Identifier: GPL-3.0-or-later
// The CPU's queues are threads, so that the executor is as asynchronous as on a GPU.
#pragma once

#include <gnuradio/cuband/device.h>

namespace gr::cuband
{

std::unique_ptr<queue> make_cpu_queue();
std::unique_ptr<event> make_cpu_event();

} // namespace gr::cuband
