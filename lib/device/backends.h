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

struct cuda_versions {
    int driver = 0; ///< the newest CUDA that it supports; 0 if there is none
    int toolkit = 0;
    std::string cufft;
};

cuda_versions survey_versions();

/// When the result dies, the thread's GPU is again the one that it is now.
std::shared_ptr<void> keep_current_gpu();
/// The same before the use of a device of this name; "cpu" leaves CUDA asleep.
std::shared_ptr<void> keep_current_gpu(const std::string& name);
/// Activates \p where until the result dies.
std::shared_ptr<void> visit(const device& where);

/// \p name, or what CUBAND_DEVICE makes of "auto".
std::string wanted_device(const std::string& name);

/// False where CUBAND_PAGE_LOCK=0 or an injected fault forbids locking a ring in place.
bool may_lock_pages();

} // namespace gr::cuband
