#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>

#include <nextfire/runtime/detail/executor_adapter.hpp>
#include <nextfire/runtime/detail/run_source.hpp>
#include <nextfire/runtime/host/event_dispatcher.hpp>
#include <nextfire/runtime/policy/overdue.hpp>

namespace nextfire::detail {

/// Gives the executor the tasks that the `ready_queue` owes it, with the lock released.
///
/// One thread feeds at a time. So an inline job that makes another ready returns before that one starts, and the stack
/// does not grow with the line.
class task_feeder {
public:
    /// The executor is the scheduler's: nothing is fed to it once that has stopped.
    task_feeder(any_executor& runner, ready_queue& ready, const scheduler_time& time)
        : executor_{&runner}, traits_{runner.traits()}, ready_{&ready}, time_{&time} {}

    [[nodiscard]] const executor_traits& traits() const { return traits_; }

    [[nodiscard]] bool is_feeding() const { return feeding_thread_.has_value(); }

    [[nodiscard]] bool is_this_thread() const { return feeding_thread_ == std::this_thread::get_id(); }

    /// Whether attempts are ready that no thread is seeing to.
    [[nodiscard]] bool has_work() const { return ready_->needs_tasks() && !is_feeding(); }

    /// Whether our own pool could not start a thread at the last try.
    [[nodiscard]] bool is_stalled() const { return is_stalled_; }

    /// Called again from inside an inline job, it goes on with the tasks behind that job.
    template <class MakeTask>
    void feed(scheduler_lock& lock, const MakeTask& make_task) noexcept {  // NOLINT(bugprone-exception-escape)
        const bool is_outermost = !is_feeding();
        if (is_outermost) {
            feeding_thread_ = std::this_thread::get_id();
            busy_since_ = time_->steady;
        }
        is_stalled_ = false;
        while (!is_stalled_ && ready_->needs_tasks()) {
            const std::size_t count = ready_->take_tasks_owed(traits_.batch_size);
            lock.unlock();
            const std::optional<std::string> refusal = hand_over(count, make_task);
            lock.lock();
            settle_lost(std::exchange(lost_, 0), refusal);
        }
        if (is_outermost) {
            count_busy_time();
            feeding_thread_.reset();
        }
    }

    /// A task is being destroyed unrun. If that is inside `execute`, it waits to learn whether that throws, and what.
    void note_lost_task() {
        if (is_this_thread()) {
            ++lost_;
        } else {
            settle_lost(1, std::nullopt);
        }
    }

    /// The time spent feeding since the last call, which may mean inside inline jobs.
    busy_spell take_busy_spell() {
        count_busy_time();
        return std::exchange(busy_, {});
    }

    void follow_step(std::chrono::milliseconds step) { busy_.until = saturating_add(busy_.until, step); }

private:
    /// Gives the message of what `execute` threw, if it did.
    template <class MakeTask>
    std::optional<std::string> hand_over(std::size_t count, const MakeTask& make_task) {
        std::array<task, longest_batch> tasks;
        std::generate_n(tasks.begin(), count, make_task);
        try {
            executor_->execute({tasks.data(), count});
            return std::nullopt;
        } catch (...) {
            return current_exception_message();
        }
    }

    /// Our own pool is asked again later. For any other, each lost task ends the attempt that would have started last.
    void settle_lost(std::size_t count, const std::optional<std::string>& refusal) {
        if (refusal && traits_.is_own_pool) {
            ready_->owe_again(count);
            is_stalled_ = true;
            return;
        }
        for (; count > 0; --count) {
            ready_->note_task_gone();
            if (const std::optional<attempt_key> key = ready_->pop_last(); key && key->attempt->is_named_by(*key)) {
                key->attempt->source().refuse(*key->attempt, end_of_lost(refusal));
            }
        }
    }

    static reported_end end_of_lost(const std::optional<std::string>& refusal) {
        return refusal ? reported_end{outcome::failed, "the executor refused the run: " + *refusal}
                       : reported_end{outcome::cancelled, "the executor destroyed the run without starting it"};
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
    std::optional<std::thread::id> feeding_thread_;
    std::size_t lost_ = 0;  // Tasks destroyed inside the call of `execute` that is under way.
    bool is_stalled_ = false;
    std::chrono::microseconds busy_since_{};
    busy_spell busy_;
};

}  // namespace nextfire::detail
