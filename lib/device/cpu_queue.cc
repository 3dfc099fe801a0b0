// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cpu_queue.h"

#include "device/faults.h"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace gr::cuband
{
namespace
{

class cpu_event : public event
{
public:
    bool done() override { return reached_within(std::chrono::seconds(0)); }
    void wait_briefly() override { reached_within(std::chrono::milliseconds(1)); }

    /// Holds the exception of the first failure before it in its queue.
    std::shared_future<void> point;

private:
    bool reached_within(std::chrono::nanoseconds time) const
    {
        if (!point.valid())
            return true;
        if (point.wait_for(time) != std::future_status::ready)
            return false;
        point.get();
        return true;
    }
};

class cpu_queue : public queue
{
public:
    cpu_queue() : d_worker([this] { serve(); }) {}

    ~cpu_queue() override { push(nullptr); }

    void copy(void* to, const void* from, std::size_t bytes) override
    {
        fault_point(operation::copy);
        push_work([=] { std::memcpy(to, from, bytes); });
    }

    void zero(void* to, std::size_t bytes) override
    {
        push_work([=] { std::memset(to, 0, bytes); });
    }

    void launch(std::function<void(void*)> work) override
    {
        fault_point(operation::launch);
        push_work([work = std::move(work)] { work(nullptr); });
    }

    void record(event& point) override { static_cast<cpu_event&>(point).point = mark(); }

    void wait_for(event& point) override
    {
        if (auto reached = static_cast<cpu_event&>(point).point; reached.valid())
            push_work([reached] { reached.get(); });
    }

    void finish() override { mark().get(); }

private:
    std::shared_future<void> mark()
    {
        auto promise = std::make_shared<std::promise<void>>();
        std::shared_future<void> reached = promise->get_future();
        push([this, promise] {
            if (d_failure)
                promise->set_exception(d_failure);
            else
                promise->set_value();
        });
        return reached;
    }

    // As on a GPU, a failure is sticky: later work would read what it left unwritten.
    template <class Work>
    void push_work(Work work)
    {
        push([this, work = std::move(work)] {
            try {
                if (!d_failure)
                    work();
            } catch (...) {
                d_failure = std::current_exception();
            }
        });
    }

    void push(std::function<void()> task)
    {
        {
            const std::lock_guard lock(d_mutex);
            d_tasks.push_back(std::move(task));
        }
        d_arrival.notify_one();
    }

    void serve()
    {
        while (const auto task = next_task())
            task();
    }

    std::function<void()> next_task()
    {
        std::unique_lock lock(d_mutex);
        d_arrival.wait(lock, [this] { return !d_tasks.empty(); });
        auto task = std::move(d_tasks.front());
        d_tasks.pop_front();
        return task;
    }

    std::mutex d_mutex;
    std::condition_variable d_arrival;
    std::deque<std::function<void()>> d_tasks; // an empty task ends the worker
    std::exception_ptr d_failure;              // only the worker touches it
    std::jthread d_worker;                     // last, so that it is joined first
};

} // namespace

std::unique_ptr<queue> make_cpu_queue() { return std::make_unique<cpu_queue>(); }
std::unique_ptr<event> make_cpu_event() { return std::make_unique<cpu_event>(); }

} // namespace gr::cuband
