#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/exception_text.hpp>
#include <nextfire/runtime/detail/outbox.hpp>

namespace nextfire::detail {

using scheduler_lock = std::unique_lock<std::mutex>;

/// Empties the outbox of events and deferred calls, with the lock released. One thread delivers events at a time, so
/// they arrive in order and a handler needs no lock of its own. Calls are made by whichever thread finds them.
class event_dispatcher {
public:
    /// How far it had got: see `mark` and `has_passed`.
    struct progress {
        std::uint64_t delivery;
        std::uint64_t event_batches;
    };

    /// Room for a few deliveries at once, so that a call which has changed a job does not then fail for want of it.
    event_dispatcher() { deliveries_.reserve(8); }

    /// These two leave the old handler with the caller, to destroy where no lock is held.
    void swap_event_handler(std::shared_ptr<event_handler>& handler) { on_event_.swap(handler); }
    void swap_wakeup_handler(std::shared_ptr<task>& handler) { on_wakeup_.swap(handler); }

    [[nodiscard]] bool has_wakeup_handler() const { return on_wakeup_ != nullptr; }

    void deliver(outbox& mail, scheduler_lock& lock) {
        while (!mail.calls.empty() || (!mail.events.empty() && !is_sending_events_)) {
            deliver_some(mail, lock);
        }
    }

    /// Whether any of the user's code is being run from here.
    [[nodiscard]] bool is_busy() const { return !deliveries_.empty(); }

    /// Whether this thread is inside such code.
    [[nodiscard]] bool is_this_thread() const {
        return std::any_of(deliveries_.begin(), deliveries_.end(),
                           [](const delivery& each) { return each.thread == std::this_thread::get_id(); });
    }

    /// Stands for all that has been posted so far. That takes two batches of events: the one being sent, and the next.
    [[nodiscard]] progress mark() const { return {last_delivery_, event_batches_ + 2}; }

    [[nodiscard]] bool has_passed(progress marked) const {
        const bool have_ended = deliveries_.empty() || deliveries_.front().number > marked.delivery;
        return have_ended && (!is_sending_events_ || event_batches_ >= marked.event_batches);
    }

private:
    /// One release of the lock.
    struct delivery {
        std::uint64_t number;
        std::thread::id thread;
    };

    void deliver_some(outbox& mail, scheduler_lock& lock) {
        const std::uint64_t number = ++last_delivery_;
        deliveries_.push_back({number, std::this_thread::get_id()});
        if (mail.calls.empty()) {
            send_events(mail.events, lock);
        } else {
            make_calls(mail.calls, lock);
        }
        std::erase_if(deliveries_, [number](const delivery& each) { return each.number == number; });
    }

    void make_calls(deferred_calls& posted, scheduler_lock& lock) const {
        {
            const deferred_calls calls = std::exchange(posted, {});
            const std::shared_ptr<task> wake = calls.wakes_host ? on_wakeup_ : nullptr;
            lock.unlock();
            if (wake) {
                call_shielded(*wake);
            }
            for (const task& callback : calls.to_call) {
                call_shielded(callback);
            }
        }
        lock.lock();
    }

    void send_events(std::vector<event>& posted, scheduler_lock& lock) {
        is_sending_events_ = true;
        std::swap(posted, batch_);
        std::shared_ptr<event_handler> listener = on_event_;
        lock.unlock();
        for (const event& happened : batch_) {
            call_shielded([&] {
                if (listener) {
                    (*listener)(happened);
                } else if (happened.is_problem()) {
                    print_problem(happened.to_string());
                }
            });
        }
        batch_.clear();
        listener.reset();
        lock.lock();
        ++event_batches_;
        is_sending_events_ = false;
    }

    std::shared_ptr<event_handler> on_event_;
    std::shared_ptr<task> on_wakeup_;
    std::vector<delivery> deliveries_;  // Oldest first.
    std::uint64_t last_delivery_ = 0;
    std::vector<event> batch_;  // Swapped with the outbox's, so that both keep their capacity.
    bool is_sending_events_ = false;
    std::uint64_t event_batches_ = 0;
};

}  // namespace nextfire::detail
