#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <thread>
#include <unordered_set>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/run_source.hpp>

namespace nextfire::detail {

/// The attempts that have started, from whichever source: the thread that each is on, and its timeout.
class attempt_table {
public:
    attempt_table(const scheduler_time& time, deferred_calls& calls) : time_{&time}, deferred_calls_{&calls} {}

    /// This thread is going to call the job.
    void start(attempt& starting, instant started_at) {
        starting.start(started_at);
        calls_.push_back({&starting, std::this_thread::get_id()});
    }

    /// It calls it now.
    void start_timing(attempt& starting, std::optional<timespan> timeout) {
        starting.start_timing(time_->steady, timeout);
        if (timeout) {
            starting.timeout_timer() = timeouts_.push(saturating_add(time_->ceiling, *timeout), &starting);
        }
    }

    /// The job has returned.
    void returned(attempt& called, reported_end&& end) {
        std::erase_if(calls_, [&](const call& each) { return each.made == &called; });
        if (called.returned(std::move(end))) {
            conclude(called);
        } else {
            deferred_.insert(&called);
        }
    }

    /// The attempt's token was completed or dropped.
    void completed(attempt& started, reported_end end) {
        if (started.completed(std::move(end))) {
            deferred_.erase(&started);
            conclude(started);
        }
    }

    /// Ends the attempts whose jobs have returned, and whose tokens are still out.
    void cancel_deferred() {
        while (!deferred_.empty()) {
            completed(**deferred_.begin(), {outcome::cancelled});
        }
    }

    [[nodiscard]] instant next_timeout() const { return timeouts_.next_deadline().value_or(never); }

    void fire_timeouts(instant horizon) {
        timeouts_.pop_due(
            horizon, [this](instant, attempt* late) { late->ask_to_stop(stop_reason::timeout, *deferred_calls_); });
    }

    void follow_step(std::chrono::milliseconds step) {
        timeouts_.retime([step](instant deadline, const attempt*) { return saturating_add(deadline, step); });
    }

    /// How many jobs are being called.
    [[nodiscard]] std::size_t calls() const { return calls_.size(); }

    /// How many of them on a thread for which `wanted(thread)` holds.
    template <class Predicate>
    [[nodiscard]] std::size_t calls_on(Predicate wanted) const {
        const auto counts = [&](const call& each) { return wanted(each.thread); };
        return static_cast<std::size_t>(std::count_if(calls_.begin(), calls_.end(), counts));
    }

    /// How many jobs this thread is inside of.
    [[nodiscard]] std::size_t own_calls() const {
        return calls_on([](std::thread::id thread) { return thread == std::this_thread::get_id(); });
    }

    /// The thread that is inside the attempt's job, if one is.
    [[nodiscard]] std::optional<std::thread::id> thread_of(const attempt& started) const {
        const auto found =
            std::find_if(calls_.begin(), calls_.end(), [&](const call& each) { return each.made == &started; });
        return found == calls_.end() ? std::nullopt : std::optional{found->thread};
    }

private:
    struct call {
        attempt* made;
        std::thread::id thread;
    };

    void conclude(attempt& over) {
        timeouts_.cancel(std::exchange(over.timeout_timer(), {}));
        over.source().finish(over, over.conclude(time_->steady, *deferred_calls_));
    }

    const scheduler_time* time_;
    deferred_calls* deferred_calls_;
    std::vector<call> calls_;
    std::unordered_set<attempt*> deferred_;
    timer_queue<attempt*> timeouts_;
};

}  // namespace nextfire::detail
