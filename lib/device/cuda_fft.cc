// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_plans.h"

#include "device/cuda_status.h"

#include <gnuradio/cuband/kernel.h>

#include <cufftXt.h>

#include <algorithm>
#include <bit>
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

std::size_t power_of_two_below(std::size_t count) { return std::bit_floor(count - 1); }

cufftType cufft_type_of(const fft_kind& kind)
{
    const bool doubled = is_double(kind.samples);
    if (is_complex(kind.samples))
        return doubled ? CUFFT_Z2Z : CUFFT_C2C;
    if (kind.direction == fft_direction::forward)
        return doubled ? CUFFT_D2Z : CUFFT_R2C;
    return doubled ? CUFFT_Z2D : CUFFT_C2R;
}

// Batches vary in length and planning is slow, so there is a plan for the full count and
// for each power of two below it. The largest that fit are run one after another.
class cufft_ladder : public fft_plan
{
public:
    cufft_ladder(device& gpu, const fft_kind& kind, std::size_t max_count) : d_kind(kind)
    {
        auto points = static_cast<long long>(kind.size);
        auto in_row = static_cast<long long>(kind.input().width);
        auto out_row = static_cast<long long>(kind.output().width);
        const bool padded = !is_complex(kind.samples) && kind.size % 2 != 0;
        std::size_t work_bytes = 0;
        for (std::size_t count = max_count; count != 0;
             count = power_of_two_below(count)) {
            const cufftHandle handle = d_rungs.emplace_back(count).handle;
            std::size_t needed = 0;
            check(cufftSetAutoAllocation(handle, 0), "creating a plan");
            check(cufftMakePlanMany64(handle, 1, &points, padded ? &in_row : nullptr, 1,
                                      in_row, padded ? &out_row : nullptr, 1, out_row,
                                      cufft_type_of(kind), static_cast<long long>(count),
                                      &needed),
                  "planning a transform");
            work_bytes = std::max(work_bytes, needed);
        }
        d_work = gpu.allocate<std::byte>(work_bytes);
        if (work_bytes != 0)
            for (const auto& each : d_rungs)
                check(cufftSetWorkArea(each.handle, d_work.data()),
                      "setting a work area");
    }

    void run(queue& on, const void* from, void* to, std::size_t count) override
    {
        // Below so many samples, doing some twice is cheaper than further launches.
        constexpr std::size_t cheap_to_redo = 1 << 20;
        for (std::size_t done = 0; done < count;) {
            const std::size_t rest = count - done;
            auto plan = std::ranges::find_if(
                d_rungs, [&](const rung& each) { return each.count <= rest; });
            if (done != 0 && plan->count != rest && rest * d_kind.size < cheap_to_redo &&
                !d_kind.spoils_input())
                done = count - (--plan)->count;
            execute(on, *plan, from, to, done);
            done += plan->count;
        }
    }

private:
    void execute(queue& on, const rung& plan, const void* from, void* to,
                 std::size_t skip)
    {
        auto* in = static_cast<std::byte*>(const_cast<void*>(from)) +
                   skip * d_kind.input().item_bytes();
        auto* out = static_cast<std::byte*>(to) + skip * d_kind.output().item_bytes();
        const int sign =
            d_kind.direction == fft_direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
        on.launch([&](void* stream) {
            check(cufftSetStream(plan.handle, static_cast<cudaStream_t>(stream)),
                  "choosing a stream");
            check(cufftXtExec(plan.handle, in, out, sign), "running a transform");
        });
    }

    fft_kind d_kind;
    buffer<std::byte> d_work;
    std::list<rung> d_rungs; // largest first
};

} // namespace

std::unique_ptr<fft_plan> plan_cufft(device& gpu, const fft_kind& kind,
                                     std::size_t max_count)
{
    return std::make_unique<cufft_ladder>(gpu, kind, max_count);
}

} // namespace gr::cuband
