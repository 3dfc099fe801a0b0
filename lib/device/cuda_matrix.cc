// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_plans.h"

#include "device/diagnoses.h"
#include "device/float_types.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <algorithm>
#include <format>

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

void check(cublasStatus_t status, const char* doing)
{
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        throw out_of_memory(diagnosis::memory_full(doing));
    if (status != CUBLAS_STATUS_SUCCESS)
        throw device_error(std::format("cuBLAS failed while {} (cublasStatus_t {}).",
                                       doing, int(status)));
}

/// Hopper's best kernels want 32 MiB. A small card, or a user's cap, has none to spare.
std::size_t work_bytes(const device& gpu)
{
    constexpr std::size_t mib = 1 << 20;
    const std::size_t spare = gpu.memory_limit() == 0 ? gpu.free_memory() / 1024 : 0;
    return std::clamp<std::size_t>(spare / mib, 1, 32) * mib;
}

template <class Value>
class cublas_products : public matrix_plan
{
public:
    cublas_products(device& gpu, std::size_t rows, std::size_t columns, const char* gemm)
        : d_rows(int(rows)),
          d_columns(int(columns)),
          d_work(gpu.allocate<std::byte>(work_bytes(gpu))),
          d_multiply(load<gemm_function>(gemm))
    {
        cublasHandle_t handle = nullptr;
        const auto destroy = load<decltype(cublasDestroy_v2)>("cublasDestroy_v2");
        check(load<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle), "starting");
        d_handle.reset(handle, destroy);
    }

    bool set_order(matrix_order order) override
    {
        d_order = order;
        return true;
    }

    // To cuBLAS, which stores columns, each vector is a column.
    void run(queue& on, const void* matrix, const void* from, void* to,
             std::size_t count) override
    {
        on.launch([&](void* stream) {
            const auto one = converted<Value>(1.F);
            const Value zero{};
            const bool by_rows = d_order == matrix_order::by_rows;
            follow(static_cast<cudaStream_t>(stream));
            check(d_multiply(d_handle.get(), by_rows ? CUBLAS_OP_T : CUBLAS_OP_N,
                             CUBLAS_OP_N, d_rows, int(count), d_columns, &one,
                             static_cast<const Value*>(matrix),
                             by_rows ? d_columns : d_rows,
                             static_cast<const Value*>(from), d_columns, &zero,
                             static_cast<Value*>(to), d_rows),
                  "multiplying");
        });
    }

private:
    using gemm_function = cublasStatus_t(cublasHandle_t, cublasOperation_t,
                                         cublasOperation_t, int, int, int, const Value*,
                                         const Value*, int, const Value*, int,
                                         const Value*, Value*, int);

    void follow(cudaStream_t stream)
    {
        if (stream == d_stream)
            return;
        // The first of these forgets the work area.
        check(d_set_stream(d_handle.get(), stream), "choosing a stream");
        check(d_set_workspace(d_handle.get(), d_work.data(), d_work.size()),
              "setting a work area");
        d_stream = stream;
    }

    int d_rows;
    int d_columns;
    matrix_order d_order = matrix_order::by_rows;
    cudaStream_t d_stream = nullptr;
    buffer<std::byte> d_work;
    std::shared_ptr<cublasContext> d_handle;
    decltype(cublasSetStream_v2)* d_set_stream =
        load<decltype(cublasSetStream_v2)>("cublasSetStream_v2");
    decltype(cublasSetWorkspace_v2)* d_set_workspace =
        load<decltype(cublasSetWorkspace_v2)>("cublasSetWorkspace_v2");
    gemm_function* d_multiply;
};

} // namespace

std::unique_ptr<matrix_plan> plan_cublas(device& gpu, std::size_t rows,
                                         std::size_t columns, sample_type type)
{
    return with_float_type(type, [&](auto value) -> std::unique_ptr<matrix_plan> {
        const char* letters = is_double(type) ? "DZ" : "SC";
        const std::string gemm =
            std::string("cublas") + letters[is_complex(type)] + "gemm_v2";
        return std::make_unique<cublas_products<decltype(value)>>(gpu, rows, columns,
                                                                  gemm.c_str());
    });
}

} // namespace gr::cuband
