// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_plans.h"

#include <cublas_v2.h>
#include <dlfcn.h>

namespace gr::cuband
{
namespace
{

// cuBLAS is half a gigabyte. Only the programs that multiply matrices load it.
template <class Function>
Function* load(const char* name)
{
    static const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    static void* const library = dlopen(file.c_str(), RTLD_NOW);
    void* function = library == nullptr ? nullptr : dlsym(library, name);
    if (function == nullptr)
        throw device_error("cannot load " + file +
                           ". Install the CUDA Toolkit's cuBLAS.");
    return reinterpret_cast<Function*>(function);
}

void check(cublasStatus_t status, const std::string& doing)
{
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        throw out_of_memory("cuBLAS ran out of memory while " + doing + ".");
    if (status != CUBLAS_STATUS_SUCCESS)
        throw device_error("cuBLAS failed while " + doing + " (cublasStatus_t " +
                           std::to_string(status) + ").");
}

class cublas_products : public matrix_plan
{
public:
    cublas_products(device& gpu, std::size_t rows, std::size_t columns)
        : d_rows(int(rows)),
          d_columns(int(columns)),
          d_work(gpu.allocate<std::byte>(1 << 20))
    {
        cublasHandle_t handle = nullptr;
        const auto destroy = load<decltype(cublasDestroy_v2)>("cublasDestroy_v2");
        check(load<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle), "starting");
        d_handle.reset(handle, destroy);
    }

    // To cuBLAS, which stores columns, the matrix is transposed and each vector a column.
    void run(queue& on, const cf32* matrix, const cf32* from, cf32* to,
             std::size_t count) override
    {
        on.launch([&](void* stream) {
            const cuComplex one{ 1, 0 };
            const cuComplex zero{ 0, 0 };
            check(d_set_stream(d_handle.get(), static_cast<cudaStream_t>(stream)),
                  "choosing a stream");
            check(d_set_workspace(d_handle.get(), d_work.data(), d_work.size()),
                  "setting a work area");
            check(d_multiply(d_handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, d_rows, int(count),
                             d_columns, &one, reinterpret_cast<const cuComplex*>(matrix),
                             d_columns, reinterpret_cast<const cuComplex*>(from),
                             d_columns, &zero, reinterpret_cast<cuComplex*>(to), d_rows),
                  "multiplying");
        });
    }

private:
    int d_rows;
    int d_columns;
    buffer<std::byte> d_work;
    std::shared_ptr<cublasContext> d_handle;
    decltype(cublasSetStream_v2)* d_set_stream =
        load<decltype(cublasSetStream_v2)>("cublasSetStream_v2");
    decltype(cublasSetWorkspace_v2)* d_set_workspace =
        load<decltype(cublasSetWorkspace_v2)>("cublasSetWorkspace_v2");
    decltype(cublasCgemm_v2)* d_multiply =
        load<decltype(cublasCgemm_v2)>("cublasCgemm_v2");
};

} // namespace

std::unique_ptr<matrix_plan> plan_cublas(device& gpu, std::size_t rows,
                                         std::size_t columns)
{
    return std::make_unique<cublas_products>(gpu, rows, columns);
}

} // namespace gr::cuband
