// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_status.h"

#include <gnuradio/cuband/device.h>

#include <iostream>

namespace gr::cuband
{
namespace
{

const char* const memory_advice =
    " Stop other programs that use the GPU, or choose smaller sizes.";

std::string advice(cudaError_t status)
{
    switch (status) {
    case cudaErrorMemoryAllocation:
        return memory_advice;
    case cudaErrorInsufficientDriver:
        return " Update the NVIDIA driver to one for CUDA " +
               std::to_string(CUDART_VERSION / 1000) +
               ", or rebuild with an older toolkit.";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        return " This build has no code for the card: rebuild with "
               "-DCMAKE_CUDA_ARCHITECTURES=native.";
    default:
        return "";
    }
}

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
    const std::string message = std::string("CUDA failed while ") + doing + ": " +
                                cudaGetErrorString(status) + " (" +
                                cudaGetErrorName(status) + ")." + advice(status);
    if (status == cudaErrorMemoryAllocation)
        throw out_of_memory(message);
    throw device_error(message);
}

void check(cufftResult status, const char* doing)
{
    if (status == CUFFT_SUCCESS)
        return;
    static_cast<void>(cudaGetLastError());
    const std::string failed = std::string("cuFFT failed while ") + doing;
    if (status == CUFFT_ALLOC_FAILED)
        throw out_of_memory(failed + ": out of memory." + memory_advice);
    throw device_error(failed + " (cufftResult " + std::to_string(status) + ").");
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
