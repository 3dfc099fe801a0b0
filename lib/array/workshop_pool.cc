// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/workshop_pool.h"

#include "device/backends.h"

#include <pthread.h>

#include <algorithm>
#include <iostream>

namespace gr::cuband::array
{
namespace
{

constexpr std::size_t most_idle = 4;

using idle_list = std::list<std::pair<std::string, std::unique_ptr<workshop>>>;

struct pool {
    std::mutex mutex;
    idle_list idle; // the latest first
};

// Never destroyed: at exit CUDA may be gone, and a forked child lacks the queues'
// threads.
pool& the_pool()
{
    static pool* current = [] {
        pthread_atfork(nullptr, nullptr, [] { current = new pool; });
        return new pool;
    }();
    return *current;
}

void discard(idle_list& unwanted)
{
    for (auto& [name, each] : unwanted) {
        const auto callers_gpu = visit(each->where());
        each.reset();
    }
}

} // namespace

std::unique_ptr<workshop> take_workshop(const std::string& device_name)
{
    const std::string wanted = wanted_device(device_name);
    pool& all = the_pool();
    std::unique_lock lock(all.mutex);
    const auto found = std::ranges::find_if(
        all.idle, [&](const auto& each) { return each.first == wanted; });
    if (found != all.idle.end()) {
        auto kept = std::move(found->second);
        all.idle.erase(found);
        kept->where().activate();
        return kept;
    }
    lock.unlock();

    auto made = std::make_unique<workshop>(device_name);
    static std::atomic_flag told = ATOMIC_FLAG_INIT;
    if (const std::string& why = made->where().fallback_reason();
        !why.empty() && !told.test_and_set())
        std::clog << "cuband.array: running on the CPU: " << why << '\n';
    return made;
}

void return_workshop(const std::string& device_name, std::unique_ptr<workshop> used)
{
    pool& all = the_pool();
    idle_list unwanted;
    {
        const std::lock_guard lock(all.mutex);
        all.idle.emplace_front(wanted_device(device_name), std::move(used));
        if (all.idle.size() > most_idle)
            unwanted.splice(unwanted.end(), all.idle, std::prev(all.idle.end()));
    }
    discard(unwanted);
}

void clear_cache()
{
    pool& all = the_pool();
    idle_list unwanted;
    {
        const std::lock_guard lock(all.mutex);
        unwanted.swap(all.idle);
    }
    discard(unwanted);
}

std::size_t cached_bytes()
{
    pool& all = the_pool();
    const std::lock_guard lock(all.mutex);
    std::size_t bytes = 0;
    for (const auto& [name, each] : all.idle)
        bytes += each->where().memory_in_use();
    return bytes;
}

} // namespace gr::cuband::array
