// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_status.h"

#include "device/backends.h"
#include "device/diagnoses.h"

#include <format>
#include <iostream>

namespace gr::cuband
{
namespace
{

template <class Status>
void check_without_throwing(Status status, const char* doing) noexcept
{
    try {
        check(status, doing);
    } catch (const std::exception& error) {
        std::cerr << "cuband: " << error.what() << '\n';
    }
}

} // namespace

void check(cudaError_t status, const char* doing)
{
    if (status == cudaSuccess)
        return;
    // Or this thread's next launch would be blamed for it.
    static_cast<void>(cudaGetLastError());
    switch (status) {
    case cudaErrorMemoryAllocation:
        throw out_of_memory(diagnosis::memory_full(doing));
    case cudaErrorInsufficientDriver:
        throw device_error(
            diagnosis::old_driver(survey_versions().driver, CUDART_VERSION));
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion:
        throw device_error(diagnosis::no_code());
    default:
        throw device_error(std::format("CUDA failed while {}: {} ({}).", doing,
                                       cudaGetErrorString(status),
                                       cudaGetErrorName(status)));
    }
}

void check(cufftResult status, const char* doing)
{
    if (status == CUFFT_SUCCESS)
        return;
    static_cast<void>(cudaGetLastError());
    if (status == CUFFT_ALLOC_FAILED)
        throw out_of_memory(diagnosis::memory_full(doing));
    throw device_error(
        std::format("cuFFT failed while {} (cufftResult {}).", doing, int(status)));
}

void report(cudaError_t status, const char* doing) noexcept
{
    // Objects that live until the process ends find the runtime gone, and their memory
    // too.
    if (status != cudaErrorCudartUnloading)
        check_without_throwing(status, doing);
}

void report(cufftResult status, const char* doing) noexcept
{
    check_without_throwing(status, doing);
}

} // namespace gr::cuband
