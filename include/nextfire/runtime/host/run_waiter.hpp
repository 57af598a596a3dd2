#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/stored_jobs.hpp>
#include <nextfire/runtime/host/scheduler_core.hpp>

namespace nextfire::detail {

/// Waits for runs, for events and for the store. It knows what a caller that is itself inside a job or a handler must
/// not wait for. Every function needs the lock.
class run_waiter {
public:
    /// For a wait that has no limit of its own.
    static constexpr std::chrono::milliseconds no_limit = std::chrono::hours{24 * 365};

    /// `store` is null if there is none.
    run_waiter(scheduler_core& core, stored_jobs* store) : core_{&core}, store_{store} {}

    template <class Condition>
    void await(scheduler_lock& held, Condition is_met) {
        for (core_->publish_before_blocking(held); !is_met(); core_->publish_before_blocking(held)) {
            core_->await_change(held, no_limit);
        }
    }

    /// Waits until `attempts()` gives none that the caller can wait for.
    template <class Lister>
    void await_attempts(scheduler_lock& held, Lister attempts) {
        if (!core_->alarm().has_poller()) {
            core_->alarm().note_poll();  // A host that has never polled cannot be counted on to start inline runs.
        }
        blocked_.push_back(std::this_thread::get_id());
        await(held, [&] { return !can_wait_for_any(attempts()); });
        blocked_.erase(std::find(blocked_.begin(), blocked_.end(), std::this_thread::get_id()));
    }

    /// Whether waiting would end any of `attempts`.
    [[nodiscard]] bool can_wait_for_any(const std::vector<const attempt*>& attempts) const {
        const bool is_job = core_->attempts().own_calls() > 0;
        return std::any_of(attempts.begin(), attempts.end(),
                           [&](const attempt* each) { return !is_job || !may_need_caller(*each); });
    }

    /// Waits until no job is being called, and none is about to be. An executor of the user's that starts nothing for a
    /// whole second is taken to need this very thread, and the tasks that it holds are `left_queued`.
    void await_no_calls(scheduler_lock& held, std::size_t& left_queued) {
        const auto is_calm = [this] { return core_->attempts().calls() <= core_->attempts().own_calls(); };
        const ready_queue& ready = core_->mail().ready;
        while (!is_calm() || ready.size() > left_queued) {
            const bool may_be_stuck =
                is_calm() && (!core_->executor().is_own_pool || core_->attempts().own_calls() > 0);
            if (!core_->await_change(held, std::chrono::seconds{1}) && may_be_stuck && is_calm()) {
                left_queued = ready.size();
            }
            core_->publish_before_blocking(held);
        }
        left_queued = (std::min)(left_queued, ready.size());
        await_events(held);
    }

    /// Waits for the events so far to be handled, unless the handler may be waiting for this thread.
    void await_events(scheduler_lock& held) {
        const event_dispatcher& dispatcher = core_->dispatcher();
        if (dispatcher.is_busy() && !dispatcher.is_this_thread() && core_->attempts().own_calls() == 0) {
            await(held, [&, marked = dispatcher.mark()] { return dispatcher.has_passed(marked); });
        }
    }

    /// Lets the store catch up, and starts the runs that it gives, for at most `limit` of real time.
    void await_store(scheduler_lock& held, std::chrono::milliseconds limit) {
        if (store_ == nullptr) {
            return;
        }
        const auto give_up = std::chrono::steady_clock::now() + limit;
        do {
            store_->await_idle(held, ceil_ms(give_up - std::chrono::steady_clock::now()));
            core_->publish(held);
            core_->publish_before_blocking(held);
        } while (store_->is_busy() && std::chrono::steady_clock::now() < give_up);
    }

    [[nodiscard]] bool is_store_busy() const { return store_ != nullptr && store_->is_busy(); }

private:
    /// Whether a job that waited for `other` might wait for ever: it is waiting too, or has no worker to start on.
    [[nodiscard]] bool may_need_caller(const attempt& other) const {
        const auto is_blocked = [this](std::thread::id thread) {
            return thread == std::this_thread::get_id() ||
                   std::find(blocked_.begin(), blocked_.end(), thread) != blocked_.end();
        };
        if (other.is_queued()) {
            return core_->attempts().calls_on(is_blocked) >= core_->executor().concurrency;
        }
        const std::optional<std::thread::id> thread = core_->attempts().thread_of(other);
        return thread && is_blocked(*thread);
    }

    scheduler_core* core_;
    stored_jobs* store_;
    std::vector<std::thread::id> blocked_;  // The threads inside `await_attempts`.
};

}  // namespace nextfire::detail
