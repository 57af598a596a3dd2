#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/executor_adapter.hpp>
#include <nextfire/runtime/detail/run_source.hpp>
#include <nextfire/runtime/host/event_dispatcher.hpp>
#include <nextfire/runtime/policy/overdue.hpp>

namespace nextfire::detail {

/// Gives the executor a task for each attempt that is ready, with the lock released.
///
/// One thread feeds at a time. So an inline job that makes another ready returns before that one starts, and the stack
/// does not grow with the line.
class task_feeder {
public:
    /// The executor is the scheduler's: nothing is fed to it once that has stopped.
    task_feeder(any_executor& runner, ready_queue& ready, const scheduler_time& time)
        : executor_{&runner}, traits_{runner.traits()}, ready_{&ready}, time_{&time} {}

    [[nodiscard]] const executor_traits& traits() const { return traits_; }

    [[nodiscard]] bool is_feeding() const { return feeder_.has_value(); }

    [[nodiscard]] bool is_this_thread() const { return feeder_ == std::this_thread::get_id(); }

    /// Whether attempts are ready that no thread is seeing to.
    [[nodiscard]] bool has_work() const { return ready_->needs_tasks() && !is_feeding(); }

    /// Whether our own pool could not start a thread at the last try.
    [[nodiscard]] bool is_stalled() const { return is_stalled_; }

    /// Called again from inside an inline job, it goes on with the tasks behind that job.
    template <class MakeTask>
    void feed(scheduler_lock& lock, const MakeTask& make_task) {
        const bool is_outermost = !is_feeding();
        if (is_outermost) {
            feeder_ = std::this_thread::get_id();
            busy_since_ = time_->steady;
        }
        is_stalled_ = false;
        while (!is_stalled_ && (owed_ += ready_->take_tasks_owed()) > 0) {
            lock.unlock();
            while (owed_ > 0 && hand_over_some(*lock.mutex(), make_task)) {
            }
            lock.lock();
        }
        ready_->owe_again(std::exchange(owed_, 0));
        if (is_outermost) {
            count_busy_time();
            feeder_.reset();
        }
    }

    /// Why a task that this thread is destroying was not run, if it is that `execute` threw.
    [[nodiscard]] std::optional<std::string> refusal() const { return is_this_thread() ? refusal_ : std::nullopt; }

    /// The time spent feeding since the last call, which may mean inside inline jobs.
    busy_spell take_busy_spell() {
        count_busy_time();
        return std::exchange(busy_, {});
    }

    void follow_step(std::chrono::milliseconds step) { busy_.until = saturating_add(busy_.until, step); }

private:
    /// False if there is no use in handing over more just now.
    template <class MakeTask>
    bool hand_over_some(std::mutex& mutex, const MakeTask& make_task) {
        const std::size_t count = (std::min)(traits_.batch_size, owed_);
        owed_ -= count;
        if (count == 1) {
            task lone = make_task();
            return hand_over(mutex, {&lone, 1});
        }
        std::vector<task> tasks(count);
        std::generate(tasks.begin(), tasks.end(), make_task);
        return hand_over(mutex, tasks);
    }

    bool hand_over(std::mutex& mutex, std::span<task> tasks) {
        try {
            executor_->execute(tasks);
            return true;
        } catch (...) {
            // A task that is destroyed unrun sees to its own attempt, but only here is the reason known.
            refusal_ = current_exception_message();
            std::generate(tasks.begin(), tasks.end(), [] { return task{}; });
            refusal_.reset();
        }
        const std::scoped_lock lock{mutex};
        is_stalled_ = traits_.is_own_pool;
        return !is_stalled_;
    }

    void count_busy_time() {
        if (is_feeding()) {
            const auto passed = time_->steady - std::exchange(busy_since_, time_->steady);
            busy_ = {time_->now, busy_.length + std::chrono::ceil<std::chrono::milliseconds>(passed)};
        }
    }

    any_executor* executor_;
    executor_traits traits_;
    ready_queue* ready_;
    const scheduler_time* time_;
    std::optional<std::thread::id> feeder_;
    std::size_t owed_ = 0;  // This and `refusal_` are the feeding thread's alone, and need no lock.
    std::optional<std::string> refusal_;
    bool is_stalled_ = false;
    std::chrono::microseconds busy_since_{};
    busy_spell busy_;
};

}  // namespace nextfire::detail
