#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>

#include <nextfire/runtime/task.hpp>
#include <nextfire/runtime/timespan.hpp>

namespace nextfire {
namespace detail {

class thread_pool_impl;

}  // namespace detail

/// The bounds of a `thread_pool`.
struct thread_pool_options {
    int max_threads = 64;                              ///< The most tasks that run at once.
    timespan idle_timeout = std::chrono::seconds{30};  ///< A thread that has had no work for this long ends.
};

/// The default executor: no task waits while a thread sleeps, threads are added when the queue has stopped moving,
/// and they end when idle.
///
/// Copies share one pool. Destroying the last runs the tasks that are queued, and joins the threads.
class thread_pool {
public:
    /// A pool of up to 64 threads. It starts none until it has work.
    thread_pool() : thread_pool{thread_pool_options{}} {}

    /// A pool of up to `max_threads` threads.
    explicit thread_pool(int max_threads) : thread_pool{thread_pool_options{.max_threads = max_threads}} {}

    /// Throws `nextfire::exception` if `max_threads` is below 1.
    explicit thread_pool(thread_pool_options options);

    /// Queues `work`, which must not throw. Tasks start in the order they were queued.
    /// Throws `std::system_error` if the pool has been idle and the system will not start a thread.
    void execute(task work) const { execute_all({&work, 1}); }

    /// Queues every task of `batch`, moving from them, for the price of one. If it throws, it has taken none.
    void execute_all(std::span<task> batch) const;

    /// The most tasks that can run at once.
    [[nodiscard]] std::size_t concurrency() const noexcept;

    /// How many threads there are to run tasks just now, busy or idle.
    [[nodiscard]] std::size_t threads() const;

private:
    std::shared_ptr<detail::thread_pool_impl> impl_;
};

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/runtime/host/thread_pool_impl.hpp>
#endif
