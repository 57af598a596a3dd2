#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/error.hpp>
#include <nextfire/runtime/thread_pool.hpp>

namespace nextfire {
namespace detail {

/// The threads of a `thread_pool`.
///
/// No queued task waits while a worker sleeps: each wakes one. With none asleep, workers are added up to the number of
/// cores. Beyond that the pool grows only when the queue has stopped moving: a monitor doubles the workers whenever,
/// with tasks waiting, a millisecond passes in which they did not take one each.
class thread_pool_impl : public std::enable_shared_from_this<thread_pool_impl> {
public:
    thread_pool_impl(std::size_t max_workers, std::chrono::milliseconds idle_timeout)
        : max_workers_{max_workers}, idle_timeout_{(std::min)(idle_timeout, longest_wait)} {}

    /// If it throws, it has moved from no task.
    void submit(std::span<task> batch) {
        const std::scoped_lock lock{mutex_};
        // The monitor comes first, since it is what tries again when the system will not start a worker.
        if (!has_monitor_) {
            spawn(&thread_pool_impl::monitor);
            has_monitor_ = true;
        }
        queue_.insert(queue_.end(), std::make_move_iterator(batch.begin()), std::make_move_iterator(batch.end()));
        while (untaken() > 0 && !sleepers_.empty()) {
            wake_one();
        }
        add_workers(cores_ - (std::min)(cores_, workers_));
        if (untaken() > 0 && !is_monitor_watching_) {
            monitor_wakeup_.notify_one();
        }
    }

    /// Lets the queue run dry, and joins every thread but the caller's own.
    void shutdown() {
        lock_type lock{mutex_};
        is_shutting_down_ = true;
        while (!sleepers_.empty()) {
            wake_one();
        }
        monitor_wakeup_.notify_one();
        // A task may hold the last copy of its pool.
        if (const auto own = find_own_thread(); own != threads_.end()) {
            own->detach();
            threads_.erase(own);
        }
        thread_ended_.wait(lock, [this] { return threads_.empty(); });
        if (workers_ == 0) {
            run_queued(lock);  // There are some only if no worker could be started.
        }
        join(std::move(last_ended_), lock);
    }

    [[nodiscard]] std::size_t max_workers() const noexcept { return max_workers_; }

    [[nodiscard]] std::size_t workers() const {
        const std::scoped_lock lock{mutex_};
        return workers_;
    }

private:
    using lock_type = std::unique_lock<std::mutex>;

    static constexpr std::chrono::milliseconds longest_wait = std::chrono::hours{24 * 365};

    struct sleeper {
        std::condition_variable wakeup;
        bool is_woken = false;
    };

    /// The queued tasks that no worker is on its way to.
    [[nodiscard]] std::size_t untaken() const { return queue_.size() - (std::min)(queue_.size(), arriving_); }

    /// The last to fall asleep is woken first, so that under a light load the others reach their idle timeout.
    void wake_one() {
        sleepers_.back()->is_woken = true;
        sleepers_.back()->wakeup.notify_one();
        sleepers_.pop_back();
        ++arriving_;
    }

    void add_workers(std::size_t most) {
        try {
            for (; most > 0 && untaken() > 0 && workers_ < max_workers_; --most) {
                spawn(&thread_pool_impl::work);
                ++workers_;
                ++arriving_;
            }
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the monitor tries again.
        }
    }

    void work(lock_type& lock) {
        do {
            --arriving_;
            run_queued(lock);
        } while (!is_shutting_down_ && sleep(lock));
        --workers_;
    }

    void run_queued(lock_type& lock) {
        while (!queue_.empty()) {
            {
                const task next = std::move(queue_.front());
                queue_.pop_front();
                ++taken_;
                lock.unlock();
                next();
            }
            lock.lock();
        }
    }

    /// False if the idle timeout came first.
    bool sleep(lock_type& lock) {
        sleeper self;
        sleepers_.push_back(&self);
        if (!self.wakeup.wait_for(lock, idle_timeout_, [&] { return self.is_woken; })) {
            std::erase(sleepers_, &self);
        }
        return self.is_woken;
    }

    /// It ends once there has been nothing to watch for the idle timeout.
    void monitor(lock_type& lock) {
        const auto has_work = [this] { return is_shutting_down_ || untaken() > 0; };
        while (monitor_wakeup_.wait_for(lock, idle_timeout_, has_work) && !is_shutting_down_) {
            is_monitor_watching_ = true;
            const std::uint64_t taken_before = taken_;
            monitor_wakeup_.wait_for(lock, std::chrono::milliseconds{1}, [this] { return is_shutting_down_; });
            const std::size_t expected = (std::max<std::size_t>)(workers_, 1);
            if (taken_ - taken_before < expected && arriving_ == 0) {
                add_workers(expected);
            }
            is_monitor_watching_ = false;
        }
        has_monitor_ = false;
    }

    void spawn(void (thread_pool_impl::*duty)(lock_type&)) {
        std::list<std::thread> started;
        started.emplace_back([pool = shared_from_this(), duty] {
            lock_type lock{pool->mutex_};
            (pool.get()->*duty)(lock);
            pool->retire(lock);
        });
        threads_.splice(threads_.end(), started);
    }

    std::list<std::thread>::iterator find_own_thread() {
        return std::find_if(threads_.begin(), threads_.end(),
                            [](const std::thread& thread) { return thread.get_id() == std::this_thread::get_id(); });
    }

    /// A thread cannot join itself, so each one that ends joins the one that ended before it.
    void retire(lock_type& lock) {
        if (const auto own = find_own_thread(); own != threads_.end()) {
            std::thread earlier = std::exchange(last_ended_, std::move(*own));
            threads_.erase(own);
            thread_ended_.notify_all();
            join(std::move(earlier), lock);
        }
    }

    static void join(std::thread thread, lock_type& lock) {
        lock.unlock();
        if (thread.joinable()) {
            thread.join();
        }
    }

    const std::size_t max_workers_;
    const std::size_t cores_ = (std::max)(std::thread::hardware_concurrency(), 1U);
    const std::chrono::milliseconds idle_timeout_;

    mutable std::mutex mutex_;
    std::deque<task> queue_;
    std::vector<sleeper*> sleepers_;
    std::size_t workers_ = 0;
    std::size_t arriving_ = 0;  // Workers that were woken or started, and have not looked at the queue yet.
    std::uint64_t taken_ = 0;   // Tasks, since the pool began.
    std::condition_variable monitor_wakeup_;
    bool has_monitor_ = false;
    bool is_monitor_watching_ = false;
    bool is_shutting_down_ = false;
    std::list<std::thread> threads_;
    std::thread last_ended_;
    std::condition_variable thread_ended_;
};

}  // namespace detail

NEXTFIRE_DEFINITION thread_pool::thread_pool(thread_pool_options options) {
    if (options.max_threads < 1) {
        detail::raise("max_threads is {}; a thread pool needs at least 1", {options.max_threads});
    }
    // The threads share the pool too, so it takes a second count to tell when the last copy has gone.
    const auto shared =
        std::make_shared<detail::thread_pool_impl>(static_cast<std::size_t>(options.max_threads), options.idle_timeout);
    impl_ = {shared.get(), [shared](detail::thread_pool_impl* pool) { pool->shutdown(); }};
}

NEXTFIRE_DEFINITION void thread_pool::execute_all(std::span<task> batch) const {
    impl_->submit(batch);
}

NEXTFIRE_DEFINITION std::size_t thread_pool::concurrency() const noexcept {
    return impl_->max_workers();
}

NEXTFIRE_DEFINITION std::size_t thread_pool::threads() const {
    return impl_->workers();
}

}  // namespace nextfire
