// SPDX-License-Identifier: GPL-3.0-or-later
// What device::open() chooses between.
#pragma once

#include <gnuradio/cuband/device.h>

namespace gr::cuband
{

std::unique_ptr<device> open_cpu();

struct gpu_survey {
    std::vector<device_info> gpus;
    std::string why_none;
};

/// \throws device_error if there is a driver that cannot be used
gpu_survey survey_gpus();
std::unique_ptr<device> open_gpu(int index, const device_info& info);

/// False where CUBAND_PAGE_LOCK=0 or an injected fault forbids locking a ring in place.
bool may_lock_pages();

} // namespace gr::cuband
