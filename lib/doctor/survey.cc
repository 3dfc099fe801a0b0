// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/doctor.h>

#include "device/backends.h"
#include "device/diagnoses.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>

namespace gr::cuband::doctor
{

std::map<std::string, std::string> versions()
{
    const cuda_versions cuda = survey_versions();
    std::map<std::string, std::string> found{ { "gr-cuband", CUBAND_VERSION } };
    if (cuda.driver != 0)
        found["driver"] = "for CUDA " + diagnosis::version_text(cuda.driver);
    if (cuda.toolkit != 0) {
        found["toolkit"] = "CUDA " + diagnosis::version_text(cuda.toolkit);
        found["cuFFT"] = cuda.cufft;
        // NOLINTNEXTLINE(readability-redundant-string-init): empty only in some builds
        constexpr std::string_view why_not = CUBAND_WHY_NO_CUFFTDX;
        found["cuFFTDx"] =
            why_not.empty()
                ? "built in"
                : std::format("not built in, because {}; the stages use cuFFT", why_not);
    }
    return found;
}

std::string why_no_gpu() { return survey_gpus().why_none; }

double link_rate(const std::string& device_name, bool duplex)
{
    using std::chrono::steady_clock;
    constexpr std::size_t bytes = 16 << 20;
    constexpr int copies = 32;
    const auto callers_gpu = keep_current_gpu(device_name);
    const auto device = device::open(device_name);
    const auto host = device->allocate_pinned<char>(2 * bytes);
    const auto memory = device->allocate<char>(2 * bytes);
    std::fill_n(host.data(), host.size(), 1);
    const auto up = device->make_queue();
    const auto down = device->make_queue();

    std::array<double, 9> rates{};
    for (double& rate : rates) {
        const auto start = steady_clock::now();
        for (int copy = 0; copy < copies; ++copy) {
            up->copy(memory.data(), host.data(), bytes);
            if (duplex)
                down->copy(host.data() + bytes, memory.data() + bytes, bytes);
        }
        up->finish();
        down->finish();
        rate = double(bytes) * copies /
               std::chrono::duration<double>(steady_clock::now() - start).count();
    }
    std::ranges::sort(rates);
    return rates[rates.size() / 2];
}

} // namespace gr::cuband::doctor
