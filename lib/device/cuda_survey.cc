// SPDX-License-Identifier: GPL-3.0-or-later
// What CUDA says of itself and of the GPUs, without opening one.
#include "device/backends.h"
#include "device/cuda_status.h"
#include "device/diagnoses.h"

#include <format>

namespace gr::cuband
{

cuda_versions survey_versions()
{
    cuda_versions found;
    found.toolkit = CUDART_VERSION;
    check(cudaDriverGetVersion(&found.driver), "looking for the driver");
    for (const auto part : { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL }) {
        int number = 0;
        check(cufftGetProperty(part, &number), "asking for its version");
        found.cufft += (found.cufft.empty() ? "" : ".") + std::to_string(number);
    }
    return found;
}

gpu_survey survey_gpus()
{
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "looking for the driver");
    if (driver == 0)
        return { {}, diagnosis::no_driver() };
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
        static_cast<void>(cudaGetLastError());
        return { {},
                 status == cudaErrorNoDevice ? diagnosis::no_gpu()
                                             : diagnosis::no_driver() };
    }
    check(status, "looking for GPUs");

    gpu_survey survey;
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp gpu{};
        check(cudaGetDeviceProperties(&gpu, index), "looking for GPUs");
        std::string address;
        if (gpu.integrated == 0)
            address = std::format("{:04x}:{:02x}:{:02x}.0", gpu.pciDomainID, gpu.pciBusID,
                                  gpu.pciDeviceID);
        survey.gpus.push_back(
            { .id = std::format("cuda:{}", index),
              .name = gpu.name,
              .memory_bytes = gpu.totalGlobalMem,
              .architecture = std::format("sm_{}", 10 * gpu.major + gpu.minor),
              .pci_address = address });
    }
    return survey;
}

std::shared_ptr<void> keep_current_gpu()
{
    int before = 0;
    if (cudaGetDevice(&before) != cudaSuccess) {
        static_cast<void>(cudaGetLastError()); // there is none to keep
        return nullptr;
    }
    return { nullptr, [before](void*) {
                int now = before;
                report(cudaGetDevice(&now), "leaving the GPU");
                if (now != before)
                    report(cudaSetDevice(before), "leaving the GPU");
            } };
}

} // namespace gr::cuband
