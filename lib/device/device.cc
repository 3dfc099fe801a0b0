// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cuband/device.h>

#include "device/backends.h"
#include "device/diagnoses.h"
#include "device/faults.h"
#include "device/refuse.h"

#include <cstdlib>
#include <format>
#include <regex>

namespace gr::cuband
{
namespace
{

std::string environment(const char* name)
{
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

} // namespace

#ifndef CUBAND_WITH_CUDA
gpu_survey survey_gpus() { return { {}, diagnosis::built_without_cuda() }; }
cuda_versions survey_versions() { return {}; }
std::shared_ptr<void> keep_current_gpu() { return nullptr; }

std::unique_ptr<device> open_gpu(int /*index*/, const device_info& /*info*/)
{
    throw device_error(survey_gpus().why_none);
}
#endif

bool may_lock_pages()
{
    return !fault_strikes(operation::lock_pages) &&
           environment("CUBAND_PAGE_LOCK") != "0";
}

std::vector<device_info> devices()
{
    auto found = survey_gpus().gpus;
    found.push_back(open_cpu()->info());
    return found;
}

std::string wanted_device(const std::string& name)
{
    const std::string meaning_of_auto = environment("CUBAND_DEVICE");
    return name == "auto" && !meaning_of_auto.empty() ? meaning_of_auto : name;
}

std::shared_ptr<void> keep_current_gpu(const std::string& name)
{
    return wanted_device(name) == "cpu" ? nullptr : keep_current_gpu();
}

std::shared_ptr<void> visit(const device& where)
{
    auto callers_gpu = where.is_gpu() ? keep_current_gpu() : nullptr;
    where.activate();
    return callers_gpu;
}

std::unique_ptr<device> device::open(const std::string& name)
{
    const std::string wanted = wanted_device(name);
    if (wanted == "cpu")
        return open_cpu();

    std::smatch parts;
    if (!std::regex_match(wanted, parts, std::regex("auto|cuda(?::([0-9]{1,4}))?")))
        refuse("cuband", wanted != name ? "CUBAND_DEVICE" : "device", std::quoted(wanted),
               "auto, cpu, cuda or cuda:N");

    const gpu_survey survey = survey_gpus();
    if (survey.gpus.empty() && wanted == "auto") {
        auto cpu = open_cpu();
        cpu->d_fallback_reason = survey.why_none;
        return cpu;
    }
    if (survey.gpus.empty())
        throw device_error(diagnosis::lacking(wanted, survey.why_none));
    const int index = parts[1].matched ? std::stoi(parts[1]) : 0;
    if (index >= static_cast<int>(survey.gpus.size()))
        throw device_error(
            diagnosis::lacking(wanted, diagnosis::last_gpu(survey.gpus.back().id)));
    return open_gpu(index, survey.gpus[index]);
}

stream_format fft_kind::input() const
{
    if (is_complex(samples))
        return { .type = samples, .width = size, .bins = true };
    if (direction == fft_direction::forward)
        return { .type = samples, .width = size + size % 2, .bins = true };
    return { .type = float_type(true, is_double(samples)),
             .width = size / 2 + 1,
             .bins = true };
}

stream_format fft_kind::output() const
{
    const bool forward = direction == fft_direction::forward;
    return fft_kind{ size, forward ? fft_direction::inverse : fft_direction::forward,
                     samples }
        .input();
}

std::shared_ptr<void> device::allocate_counted(std::size_t bytes)
{
    if (bytes == 0)
        return nullptr;
    fault_point(operation::allocate);
    if (d_memory_limit != 0 && memory_in_use() + bytes > d_memory_limit)
        throw out_of_memory(std::format(
            "{} more bytes are needed beside the {} in use, and max_memory is {}", bytes,
            memory_in_use(), d_memory_limit));
    auto memory = allocate_bytes(bytes);
    *d_memory_in_use += bytes;
    return { memory.get(), [memory, bytes, in_use = d_memory_in_use](void*) mutable {
                memory.reset();
                *in_use -= bytes;
            } };
}

} // namespace gr::cuband
