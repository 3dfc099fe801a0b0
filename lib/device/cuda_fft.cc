// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_plans.h"

#include "device/cuda_status.h"

#include <algorithm>
#include <list>

namespace gr::cuband
{
namespace
{

/// One cuFFT plan, which is for a fixed number of transforms.
struct rung {
    explicit rung(std::size_t transforms) : count(transforms)
    {
        check(cufftCreate(&handle), "creating a plan");
    }
    ~rung() { report(cufftDestroy(handle), "freeing a plan"); }
    rung(const rung&) = delete;
    rung& operator=(const rung&) = delete;

    std::size_t count;
    cufftHandle handle = 0;
};

std::size_t power_of_two_below(std::size_t count)
{
    std::size_t power = 1;
    while (power < count)
        power *= 2;
    return power / 2;
}

// Batches vary in length and planning is slow, so there is a plan for the full count and
// for each power of two below it. Any count then takes two launches at most: the largest
// plan that fits, and a second that ends on the last transform and may redo some.
class cufft_ladder : public fft_plan
{
public:
    cufft_ladder(device& gpu, std::size_t size, std::size_t max_count,
                 fft_direction direction)
        : d_size(size),
          d_sign(direction == fft_direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE)
    {
        std::size_t work_bytes = 0;
        for (std::size_t count = max_count; count != 0;
             count = power_of_two_below(count)) {
            const cufftHandle handle = d_rungs.emplace_back(count).handle;
            auto points = static_cast<long long>(size);
            std::size_t needed = 0;
            check(cufftSetAutoAllocation(handle, 0), "creating a plan");
            check(cufftMakePlanMany64(handle, 1, &points, nullptr, 1, 0, nullptr, 1, 0,
                                      CUFFT_C2C, static_cast<long long>(count), &needed),
                  "planning a transform");
            work_bytes = std::max(work_bytes, needed);
        }
        d_work = gpu.allocate<std::byte>(work_bytes);
        if (work_bytes != 0)
            for (const auto& each : d_rungs)
                check(cufftSetWorkArea(each.handle, d_work.data()),
                      "setting a work area");
    }

    void run(queue& on, const cf32* from, cf32* to, std::size_t count) override
    {
        if (count == 0)
            return;
        const auto first =
            std::find_if(d_rungs.begin(), d_rungs.end(),
                         [&](const rung& each) { return each.count <= count; });
        execute(on, *first, from, to, 0);
        const std::size_t rest = count - first->count;
        if (rest == 0)
            return;
        const auto second =
            std::find_if(d_rungs.rbegin(), d_rungs.rend(),
                         [&](const rung& each) { return each.count >= rest; });
        execute(on, *second, from, to, count - second->count);
    }

private:
    void execute(queue& on, const rung& plan, const cf32* from, cf32* to,
                 std::size_t skip)
    {
        auto* in =
            reinterpret_cast<cufftComplex*>(const_cast<cf32*>(from + skip * d_size));
        auto* out = reinterpret_cast<cufftComplex*>(to + skip * d_size);
        on.launch([&](void* stream) {
            check(cufftSetStream(plan.handle, static_cast<cudaStream_t>(stream)),
                  "choosing a stream");
            check(cufftExecC2C(plan.handle, in, out, d_sign), "running a transform");
        });
    }

    std::size_t d_size;
    int d_sign;
    buffer<std::byte> d_work;
    std::list<rung> d_rungs; // largest first
};

} // namespace

std::unique_ptr<fft_plan> plan_cufft(device& gpu, std::size_t size, std::size_t max_count,
                                     fft_direction direction)
{
    return std::make_unique<cufft_ladder>(gpu, size, max_count, direction);
}

} // namespace gr::cuband
