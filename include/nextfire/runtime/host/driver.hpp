#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <thread>

#include <nextfire/runtime/host/run_waiter.hpp>
#include <nextfire/runtime/memory/engine.hpp>

namespace nextfire::detail {

/// Drives a scheduler: a *pass* over what is due, a sleep until the next tick, and another pass.
/// Its functions take the lock themselves, unless they are given it.
class driver {
public:
    /// `store` is null if there is none.
    driver(scheduler_core& core, engine& memory, stored_jobs* store, run_waiter& waiter,
           std::chrono::milliseconds clock_check)
        : core_{&core}, engine_{&memory}, store_{store}, waiter_{&waiter}, clock_check_{clock_check} {}

    void poll() {
        scheduler_lock held = core_->enter();
        core_->alarm().note_poll();
        const bool can_be_woken = core_->dispatcher().has_wakeup_handler() && !is_manual();
        pass(held, never, can_be_woken ? drive_mode::looping : drive_mode::once);
        if (store_ && !can_be_woken) {
            // A host that cannot be woken would start these runs only at its next poll. But a store that is slow must
            // not hold up the jobs that are not in it.
            waiter_->await_store(held, is_manual() ? run_waiter::no_limit : std::chrono::milliseconds{100});
            waiter_->await_events(held);
            core_->alarm().set(core_->next_due());
        }
    }

    std::chrono::milliseconds next_wakeup() {
        const scheduler_lock held = core_->enter();
        const instant next = core_->next_due();
        core_->alarm().set(next);
        return std::chrono::ceil<std::chrono::milliseconds>(time_until(next));
    }

    void start() {
        const scheduler_lock held = core_->lock();
        if (thread_.joinable() || core_->is_stopped()) {
            return;
        }
        thread_ = std::thread{[this] {
            scheduler_lock own = core_->lock();
            follow_clock(own, never);
            leave_loop();
        }};
        core_->alarm().enter_loop(thread_.get_id());
        engine_->mark_driven();
        drive_store(drive_mode::looping, never, {});
    }

    /// Drives until every tick up to `end` has gone out, or the scheduler stops. Only if `moves_clock` does a manual
    /// clock go from tick to tick.
    void run_until(instant end, bool moves_clock) {
        scheduler_lock held = core_->lock();
        core_->alarm().enter_loop(std::this_thread::get_id());
        if (moves_clock && is_manual()) {
            simulate(held, (std::min)(end, end_of_time));
        } else {
            follow_clock(held, end);
        }
        core_->publish(held);
        leave_loop();
        core_->alarm().note_poll();
    }

    /// Call when `on_wakeup` is cleared: the store then stops planning until the next poll.
    void rest() {
        const scheduler_lock held = core_->enter();
        rest_store();
    }

    /// Waits for the thread of `start` to end, once the scheduler has stopped.
    void join() {
        if (thread_.joinable()) {
            thread_.join();
        }
    }

    /// Deals with all that is due now, and no later than `end`.
    void pass(scheduler_lock& held, instant end, drive_mode mode) {
        const instant horizon = (std::min)(core_->time().now, end);
        engine_->mark_driven();
        core_->alarm().unset();
        const busy_spell busy = core_->begin_pass(horizon);
        drive_store(mode, mode == drive_mode::looping ? end : horizon, busy);
        admit_in_slices(held, {horizon, core_->time().now, busy});
        core_->publish(held);
        core_->publish_before_blocking(held);
        core_->alarm().set(core_->next_due());
        if (!core_->alarm().is_this_thread()) {
            core_->wake_driver();  // It may have missed a signal during this pass.
            core_->publish(held);
        }
    }

    /// A manual clock rings no alarm when it is moved, so it has to be watched.
    [[nodiscard]] std::chrono::microseconds sleep_before(instant time) const {
        constexpr std::chrono::microseconds watch_period{2000};
        return is_manual() ? (std::min)(time_until(time), watch_period) : time_until(time);
    }

private:
    static constexpr std::size_t slice = 512;
    static constexpr instant end_of_time = std::chrono::sys_days{std::chrono::year{10001} / 1 / 1};

    [[nodiscard]] bool is_manual() const { return core_->clock().manual() != nullptr; }

    [[nodiscard]] std::chrono::microseconds time_until(instant time) const {
        return std::clamp(core_->time_until(time), std::chrono::microseconds{0}, bounded_us(clock_check_));
    }

    void drive_store(drive_mode mode, instant horizon, busy_spell busy) {
        if (store_) {
            store_->drive(mode, horizon, busy);
        }
    }

    void rest_store() {
        if (!core_->alarm().has_loop()) {
            drive_store(drive_mode::resting, core_->time().now, {});
        }
    }

    void leave_loop() {
        core_->alarm().leave_loop();
        rest_store();
        core_->note_change();
    }

    /// A large burst goes out a slice at a time: its first runs start sooner, other threads get the lock meanwhile,
    /// and what each run needs is still in the cache.
    void admit_in_slices(scheduler_lock& held, due_time time) {
        while (engine_->admit_due(time, slice)) {
            core_->publish(held);
            let_workers_catch_up(held);
            // The clock may step back while the lock is released.
            time.horizon = (std::min)(time.horizon, core_->time().now);
            time.now = (std::min)(time.now, core_->time().now);
        }
    }

    /// Releases the lock briefly during a burst. Workers that never got it would look stuck to their pool, which would
    /// add more to fight for it.
    void let_workers_catch_up(scheduler_lock& held) {
        const ready_queue& ready = core_->mail().ready;
        for (int turns = 0; turns < 2 && ready.is_backed_up() && ready.size() > slice; ++turns) {
            held.unlock();
            sleep_one_turn();
            held.lock();
        }
    }

    void follow_clock(scheduler_lock& held, instant end) {
        constexpr std::chrono::seconds longest_wait_for_store{5};
        while (!core_->is_stopped()) {
            core_->observe();
            if (core_->time().now >= end) {
                pass(held, end, drive_mode::once);
                waiter_->await_store(held, longest_wait_for_store);
                break;
            }
            pass(held, end, drive_mode::looping);
            let_handler_catch_up(held);
            core_->observe();
            const instant next = core_->next_due();
            core_->alarm().set(next);
            if (!core_->is_stopped()) {
                core_->alarm().sleep(held, sleep_before((std::min)(next, end)));
            }
        }
    }

    /// Without this, an event handler that is slower than the jobs would let events pile up without bound.
    void let_handler_catch_up(scheduler_lock& held) {
        constexpr std::size_t most_undelivered = 1'000'000;
        if (core_->mail().events.size() > most_undelivered) {
            waiter_->await_events(held);
        }
    }

    void simulate(scheduler_lock& held, instant end) {
        std::size_t left_queued = 0;
        while (!core_->is_stopped()) {
            core_->observe();
            pass(held, end, drive_mode::once);
            do {
                waiter_->await_store(held, run_waiter::no_limit);
                waiter_->await_no_calls(held, left_queued);
            } while (waiter_->is_store_busy());
            core_->observe();
            const instant next = core_->next_due();
            if (core_->is_stopped() || (next > end && core_->time().now >= end)) {
                break;
            }
            core_->clock().manual()->advance_to((std::min)(next, end));
        }
    }

    scheduler_core* core_;
    engine* engine_;
    stored_jobs* store_;
    run_waiter* waiter_;
    std::chrono::milliseconds clock_check_;
    std::thread thread_;
};

}  // namespace nextfire::detail
