// SPDX-License-Identifier: GPL-3.0-or-later
// Why a GPU cannot be used: one sentence of cause, then one of remedy.
#pragma once

#include <format>
#include <string>

namespace gr::cuband::diagnosis
{

/// CUDA writes 12.4 as 12040.
inline std::string version_text(int version)
{
    return std::format("{}.{}", version / 1000, version % 1000 / 10);
}

inline std::string built_without_cuda()
{
    return "gr-cuband was built without CUDA. Install the CUDA Toolkit and build it "
           "again.";
}

inline std::string no_driver()
{
    return "no NVIDIA driver is installed. Install one, or start the container with its "
           "GPUs.";
}

inline std::string no_gpu()
{
    return "the NVIDIA driver shows no GPU. Check that nvidia-smi lists one and that "
           "CUDA_VISIBLE_DEVICES does not hide it.";
}

inline std::string old_driver(int driver, int toolkit)
{
    return std::format("The NVIDIA driver supports CUDA {}, but gr-cuband was built with "
                       "CUDA {}. Update the driver, or build with an older toolkit.",
                       version_text(driver), version_text(toolkit));
}

inline std::string no_code()
{
    return "This build has no code that the card and its driver can run. Build again "
           "with the card's architecture in CMAKE_CUDA_ARCHITECTURES, such as 86 for "
           "sm_86.";
}

inline std::string memory_full(const std::string& doing)
{
    return "Out of memory while " + doing +
           ". Stop other programs that use the GPU, or choose smaller sizes.";
}

inline std::string last_gpu(const std::string& id)
{
    return "the last GPU is " + id + ". Choose one that `cuband doctor` lists.";
}

/// \p why is one of those above that begin in lower case.
inline std::string lacking(const std::string& wanted, const std::string& why)
{
    return "device is \"" + wanted + "\", but " + why;
}

} // namespace gr::cuband::diagnosis
