// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu_fft.h"

#include "device/host_loops.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>

#include <bit>
#include <format>

namespace gr::cuband
{
namespace
{

struct single_precision {
    using real = float;
    using plan = fftwf_plan_s;
    static constexpr auto plan_complex = fftwf_plan_dft_1d;
    static constexpr auto plan_from_real = fftwf_plan_dft_r2c_1d;
    static constexpr auto plan_to_real = fftwf_plan_dft_c2r_1d;
    static constexpr auto run_complex = fftwf_execute_dft;
    static constexpr auto run_from_real = fftwf_execute_dft_r2c;
    static constexpr auto run_to_real = fftwf_execute_dft_c2r;
    static constexpr auto alignment_of = fftwf_alignment_of;
    static constexpr auto destroy = fftwf_destroy_plan;
};

struct double_precision {
    using real = double;
    using plan = fftw_plan_s;
    static constexpr auto plan_complex = fftw_plan_dft_1d;
    static constexpr auto plan_from_real = fftw_plan_dft_r2c_1d;
    static constexpr auto plan_to_real = fftw_plan_dft_c2r_1d;
    static constexpr auto run_complex = fftw_execute_dft;
    static constexpr auto run_from_real = fftw_execute_dft_r2c;
    static constexpr auto run_to_real = fftw_execute_dft_c2r;
    static constexpr auto alignment_of = fftw_alignment_of;
    static constexpr auto destroy = fftw_destroy_plan;
};

// Measured plans are faster by half, but take seconds to make. GNU Radio's own FFT
// keeps them on disk, and so teaches them to FFTW at no cost from the second time on.
unsigned best_effort(const fft_kind& kind)
{
    if (kind.samples != sample_type::cf32 || !std::has_single_bit(kind.size) ||
        kind.size > (1 << 16))
        return FFTW_ESTIMATE;
    if (kind.direction == fft_direction::forward)
        ::gr::fft::fft_complex_fwd{ static_cast<int>(kind.size) };
    else
        ::gr::fft::fft_complex_rev{ static_cast<int>(kind.size) };
    return FFTW_MEASURE;
}

template <class Fftw>
class fftw_transforms : public fft_plan
{
public:
    explicit fftw_transforms(const fft_kind& kind)
        : d_kind(kind),
          d_aligned(plan(best_effort(kind))),
          d_unaligned(plan(FFTW_ESTIMATE | FFTW_UNALIGNED))
    {
    }

    void run(queue& on, const void* from, void* to, std::size_t count) override
    {
        on.launch([=, this](void*) {
            const std::size_t in_row = d_kind.input().item_bytes() / sizeof(real);
            const std::size_t out_row = d_kind.output().item_bytes() / sizeof(real);
            for (std::size_t row = 0; row < count; ++row)
                transform(static_cast<real*>(const_cast<void*>(from)) + row * in_row,
                          static_cast<real*>(to) + row * out_row);
        });
    }

private:
    using real = Fftw::real;
    using handle = Fftw::plan;

    static auto* pairs(real* values) { return reinterpret_cast<real(*)[2]>(values); }
    bool forward() const { return d_kind.direction == fft_direction::forward; }

    void transform(real* in, real* out) const
    {
        const bool aligned = Fftw::alignment_of(in) + Fftw::alignment_of(out) == 0;
        handle* chosen = (aligned ? d_aligned : d_unaligned).get();
        if (is_complex(d_kind.samples))
            Fftw::run_complex(chosen, pairs(in), pairs(out));
        else if (forward())
            Fftw::run_from_real(chosen, in, pairs(out));
        else
            Fftw::run_to_real(chosen, pairs(in), out);
    }

    // FFTW's planner is not thread-safe, and the stock blocks use it too.
    std::shared_ptr<handle> plan(unsigned flags) const
    {
        const auto from = aligned_memory(d_kind.input().item_bytes());
        const auto to = aligned_memory(d_kind.output().item_bytes());
        auto* in = static_cast<real*>(from.get());
        auto* out = static_cast<real*>(to.get());
        const auto size = static_cast<int>(d_kind.size);
        const std::lock_guard lock(::gr::fft::planner::mutex());
        handle* made = nullptr;
        if (is_complex(d_kind.samples))
            made = Fftw::plan_complex(size, pairs(in), pairs(out),
                                      forward() ? FFTW_FORWARD : FFTW_BACKWARD, flags);
        else if (forward())
            made = Fftw::plan_from_real(size, in, pairs(out), flags);
        else
            made = Fftw::plan_to_real(size, pairs(in), out, flags);
        if (made == nullptr)
            throw device_error(std::format("FFTW cannot plan {} points", size));
        return { made, [](handle* unused) {
                    const std::lock_guard held(::gr::fft::planner::mutex());
                    Fftw::destroy(unused);
                } };
    }

    fft_kind d_kind;
    std::shared_ptr<handle> d_aligned;
    std::shared_ptr<handle> d_unaligned;
};

} // namespace

std::unique_ptr<fft_plan> plan_fftw(const fft_kind& kind)
{
    // GNU Radio must set FFTW up first, or it rejects the user's wisdom and overwrites
    // it.
    static std::once_flag set_up;
    std::call_once(set_up, [] { ::gr::fft::fft_complex_fwd{ 1 }; });
    if (is_double(kind.samples))
        return std::make_unique<fftw_transforms<double_precision>>(kind);
    return std::make_unique<fftw_transforms<single_precision>>(kind);
}

} // namespace gr::cuband
