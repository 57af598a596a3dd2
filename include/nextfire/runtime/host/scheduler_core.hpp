#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/host/attempt_table.hpp>
#include <nextfire/runtime/host/attempt_task.hpp>
#include <nextfire/runtime/host/clock_watch.hpp>
#include <nextfire/runtime/host/driver_alarm.hpp>
#include <nextfire/runtime/host/event_dispatcher.hpp>
#include <nextfire/runtime/host/lock_turns.hpp>
#include <nextfire/runtime/host/task_feeder.hpp>

namespace nextfire::detail {

/// The scheduler's one lock, and the making of attempts. Every call has one shape: `enter`, let a source decide, then
/// `publish` what it left in the outbox. Tasks and tokens share the core, so they may outlive the scheduler.
///
/// A function needs the lock unless it says that it takes it, or overrides one of `run_host`.
class scheduler_core final : public run_host, public std::enable_shared_from_this<scheduler_core> {
public:
    scheduler_core(std::unique_ptr<any_clock> clock, any_executor& runner, instant clock_valid_from)
        : clock_{std::move(clock)},
          watch_{*clock_, clock_valid_from},
          mail_{ready_queue{runner.traits().most_queued()}},
          feeder_{runner, mail_.ready, watch_.time()} {}

    /// Takes the lock, for a call that does not depend on the time.
    [[nodiscard]] scheduler_lock lock() const { return scheduler_lock{mutex_}; }

    /// Takes the lock and reads the clock.
    [[nodiscard]] scheduler_lock enter() {
        scheduler_lock held = lock();
        observe();
        return held;
    }

    /// Reads the clock, and tells all that keep time if it was stepped or set.
    void observe() {
        const instant before = time().now;
        const bool was_set = time().is_set;
        if (const std::optional<std::chrono::milliseconds> step = watch_.look()) {
            follow_step(*step, before);
        }
        if (time().is_set != was_set) {
            for (const auto& source : sources_) {
                source->follow_clock_setting();
            }
        }
    }

    void add_source(std::shared_ptr<run_source> source) { sources_.push_back(std::move(source)); }

    /// These two need no lock.
    [[nodiscard]] any_clock& clock() const { return *clock_; }
    [[nodiscard]] const executor_traits& executor() const { return feeder_.traits(); }

    [[nodiscard]] const scheduler_time& time() const { return watch_.time(); }
    [[nodiscard]] std::chrono::microseconds time_until(instant later) const { return watch_.until(later); }
    [[nodiscard]] outbox& mail() { return mail_; }
    [[nodiscard]] driver_alarm& alarm() { return alarm_; }
    [[nodiscard]] const attempt_table& attempts() const { return attempts_; }
    [[nodiscard]] const event_dispatcher& dispatcher() const { return dispatcher_; }
    [[nodiscard]] scheduler_stage stage() const { return stage_; }
    [[nodiscard]] bool is_stopped() const { return stage_ == scheduler_stage::stopped; }

    /// These two take the lock.
    void set_event_handler(std::shared_ptr<event_handler> handler) {
        const scheduler_lock held = lock();
        mail_.has_listener = handler != nullptr;
        dispatcher_.swap_event_handler(handler);
    }
    void set_wakeup_handler(std::shared_ptr<task> handler) {
        const scheduler_lock held = lock();
        dispatcher_.swap_wakeup_handler(handler);
    }

    /// Goes on to `stage`, unless the scheduler is there or past it.
    void enter_stage(scheduler_stage stage) {
        if (stage <= stage_) {
            return;
        }
        stage_ = stage;
        for (const auto& source : sources_) {
            source->enter_stage(stage);
        }
        if (is_stopped()) {
            mail_.ready.close();
            wake_driver();
        }
    }

    /// Makes `publish` stop the scheduler once no run is left.
    void stop_when_idle() { stops_when_idle_ = true; }

    /// How many runs `drain` waits for.
    [[nodiscard]] std::size_t unfinished() const {
        std::size_t count = 0;
        for (const auto& source : sources_) {
            count += source->unfinished();
        }
        return count;
    }

    /// When whoever drives next has something to do; `never` if nothing.
    [[nodiscard]] instant next_due() const {
        if (is_stopped()) {
            return never;
        }
        instant next = (std::min)(attempts_.next_timeout(), watch_.set_at());
        if (feeder_.has_work()) {
            next = feeder_.is_stalled() ? (std::min)(next, time().now + retry_period) : long_ago;
        }
        for (const auto& source : sources_) {
            next = (std::min)(next, source->next_due());
        }
        return next;
    }

    /// Acts on the timeouts up to `horizon`. Gives the time spent in inline jobs since the last call.
    busy_spell begin_pass(instant horizon) {
        attempts_.fire_timeouts(horizon);
        return feeder_.take_busy_spell();
    }

    /// After `stop`, with no job being called: ends the runs whose tokens are still out.
    void cancel_deferred() { attempts_.cancel_deferred(); }

    /// Whether none of the user's code is being run.
    [[nodiscard]] bool is_quiet() const {
        return attempts_.calls() == 0 && !feeder_.is_feeding() && !dispatcher_.is_busy() && !alarm_.has_loop();
    }

    /// Carries out what is in the outbox, releasing `held` around the user's code.
    void publish(scheduler_lock& held) {
        dispatcher_.deliver(mail_, held);
        // Inline jobs stay on the thread that drives, if that can be woken: its owner does not expect them elsewhere.
        if (feeder_.has_work() && (!executor().is_inline || !can_wake_driver() || alarm_.is_this_thread())) {
            feed(held);
        }
        publish_without_starting(held);
    }

    /// As `publish`, for a call that is about to block: if it is inside an inline job, the runs behind that job
    /// cannot be left until it returns.
    void publish_before_blocking(scheduler_lock& held) {
        if (feeder_.is_this_thread()) {
            feed(held);
        }
        if (feeder_.has_work() || mail_.has_deliveries()) {
            publish(held);
        }
    }

    /// As `publish`, on a thread of a store's. The user's executor is left to the host's own threads, if there are any.
    void publish_in_background(scheduler_lock& held) {
        const bool is_unattended = !executor().is_inline && !can_wake_driver() && !alarm_.has_poller();
        if (executor().is_own_pool || is_unattended) {
            publish(held);
        } else {
            publish_without_starting(held);
        }
    }

    /// Whether attempts are ready that no thread is handing to the executor.
    [[nodiscard]] bool has_attempts_to_feed() const { return feeder_.has_work(); }

    /// Whether `publish` has anything to do.
    [[nodiscard]] bool needs_publishing() const {
        return mail_.has_deliveries() || feeder_.has_work() || alarm_.is_later_than(next_due()) ||
               (stops_when_idle_ && !is_stopped());
    }

    /// Wakes whoever drives, in a loop or through `on_wakeup`, at the next `publish`.
    void wake_driver() {
        alarm_.ring();
        mail_.calls.wakes_host = dispatcher_.has_wakeup_handler();
    }

    /// Sleeps until anything is published, or for at most `longest`. False if that passed first.
    bool await_change(scheduler_lock& held, std::chrono::microseconds longest) {
        const bool is_retrying = feeder_.is_stalled() && longest > retry_period;
        ++waiting_;
        const std::cv_status woken = changed_.wait_for(held, is_retrying ? retry_period : longest);
        --waiting_;
        return is_retrying || woken == std::cv_status::no_timeout;
    }

    void note_change() {
        if (waiting_ > 0) {
            changed_.notify_all();
        }
    }

    bool stop_requested(attempt_key key) override {
        // Jobs poll this in tight loops, so the answer "no" takes no lock.
        if (!key.attempt->was_asked_to_stop(key) && !may_have_timed_out(*key.attempt)) {
            return false;
        }
        scheduler_lock held = lock();
        if (!key.attempt->is_named_by(key)) {
            return key.attempt->was_asked_to_stop(key);
        }
        // The timer for a timeout cannot fire while its own job holds up the thread that drives.
        if (key.attempt->stop() == stop_reason::none) {
            observe();
            if (time().steady < *key.attempt->times_out_at()) {
                return false;
            }
            key.attempt->ask_to_stop(stop_reason::timeout, mail_.calls);
        }
        key.attempt->note_stop_heard();
        publish(held);
        return true;
    }

    void on_stop(attempt_key key, task callback) override {
        with_attempt(key, [&](attempt& current) { current.on_stop(std::move(callback), mail_.calls); });
    }

    void defer(attempt_key key) override {
        const scheduler_lock held = lock();
        if (!key.attempt->is_named_by(key) || !key.attempt->defer()) {
            raise("defer() gives one token for each run; call it once, before the job returns");
        }
    }

    void complete(attempt_key key, reported_end end) override {
        with_attempt(key, [&](attempt& current) {
            observe();
            attempts_.completed(current, std::move(end));
        });
    }

    void set_output(attempt_key key, std::string_view text) override {
        with_attempt(key, [text](attempt& current) { current.set_output(text); });
    }

    void forbid_retry(attempt_key key) override {
        with_attempt(key, [](attempt& current) { current.forbid_retry(); });
    }

    result<void> checkpoint(attempt_key key, std::string_view text) override {
        if (result<void> checked = check_payload("checkpoint", text); !checked) {
            return checked;
        }
        checkpoint_writer write;
        if (!with_attempt(key, [&](attempt& current) { write = current.source().checkpoint(current, text); })) {
            return make_error("the attempt has ended, so its checkpoint is not kept; call checkpoint() before that");
        }
        result<void> saved = write ? write(key) : result<void>{};
        if (!saved) {
            // The error is how the job hears of any request to stop, so its ending then is no failure of its own.
            stop_requested(key);
        }
        return saved;
    }

private:
    friend class attempt_task<scheduler_core>;

    /// How soon our own pool is asked again when it could not start a thread.
    static constexpr std::chrono::milliseconds retry_period{20};

    [[nodiscard]] bool can_wake_driver() const { return alarm_.has_loop() || dispatcher_.has_wakeup_handler(); }

    void feed(scheduler_lock& held) {
        if (!executor().is_own_pool) {
            observe();  // The time inside inline jobs is counted from here.
        }
        feeder_.feed(held, [this] { return task{attempt_task{shared_from_this()}}; });
    }

    void publish_without_starting(scheduler_lock& held) {
        if (stops_when_idle_ && unfinished() == 0) {
            enter_stage(scheduler_stage::stopped);
        }
        if (alarm_.is_set() && alarm_.is_later_than(next_due())) {
            alarm_.set(next_due());
            wake_driver();
        }
        dispatcher_.deliver(mail_, held);
        note_change();
    }

    void follow_step(std::chrono::milliseconds step, instant before) {
        for (const auto& source : sources_) {
            source->follow_step(step, before);
        }
        attempts_.follow_step(step);
        feeder_.follow_step(step);
        if (alarm_.is_set()) {
            alarm_.set(never);  // The time that it was set for no longer says how long the driver will sleep.
        }
    }

    /// Takes the lock, calls `action(attempt)` and publishes. False if the key is stale.
    template <class Action>
    bool with_attempt(attempt_key key, Action action) {
        scheduler_lock held = lock();
        if (!key.attempt->is_named_by(key)) {
            return false;
        }
        action(*key.attempt);
        publish(held);
        return true;
    }

    bool may_have_timed_out(const attempt& started) {
        const std::optional<std::chrono::microseconds> limit = started.times_out_at();
        return limit && clock_->read().steady.value_or(*limit) >= *limit;
    }

    /// Takes the lock. In a burst, one task makes a *streak* of attempts, each under the lock and the clock reading
    /// with which the last ended. It stops soon, or a pool would take it for stuck; and when there is anything to
    /// deliver, since that releases the lock and the reading goes stale.
    void make_attempts(const std::shared_ptr<scheduler_core>& self) {
        constexpr int longest_streak = 256;
        constexpr std::chrono::microseconds streak_time{100};
        scheduler_lock held = lock();
        mail_.ready.note_task_gone();
        if (is_stopped()) {
            return;  // The task may have outlived the scheduler, and its clock.
        }
        observe();
        const std::chrono::microseconds ends_at = time().steady + streak_time;
        int left = executor().reuses_tasks() ? longest_streak : 1;
        do {
            make_attempt(self, held);
        } while (--left > 0 && time().steady < ends_at && !mail_.has_deliveries() && mail_.ready.reuse_task());
        publish(held);
    }

    void make_attempt(const std::shared_ptr<scheduler_core>& self, scheduler_lock& held) {
        const std::optional<attempt_key> key = mail_.ready.pop_first();
        if (!key || !key->attempt->is_named_by(*key)) {
            return;
        }
        run current{.link = {self, *key}};
        const std::optional<job_call> job = key->attempt->source().begin(*key->attempt, current);
        if (!job) {
            return;
        }
        attempts_.start(*key->attempt, current.started_at);
        const bool runs_handler = mail_.has_deliveries();
        publish(held);
        if (runs_handler) {
            observe();  // The event handler's time is not the job's.
        }
        attempts_.start_timing(*key->attempt, job->timeout);
        if (job->timeout) {
            publish(held);  // The driver may have to wake sooner.
        }
        const bool is_burst = mail_.ready.is_backed_up();
        held.unlock();
        reported_end end = job->invoke(current);
        relock(held, is_burst);
        observe();
        attempts_.returned(*key->attempt, std::move(end));
    }

    /// Takes the lock.
    void lose_task() {
        scheduler_lock held = lock();
        if (!is_stopped()) {
            observe();
            feeder_.note_lost_task();
            publish(held);
        }
    }

    mutable std::mutex mutex_;
    std::unique_ptr<any_clock> clock_;
    clock_watch watch_;
    outbox mail_;
    event_dispatcher dispatcher_;
    task_feeder feeder_;
    attempt_table attempts_{watch_.time(), mail_.calls};
    driver_alarm alarm_;
    std::vector<std::shared_ptr<run_source>> sources_;
    std::condition_variable changed_;
    std::size_t waiting_ = 0;  // Threads in `await_change`.
    scheduler_stage stage_ = scheduler_stage::open;
    bool stops_when_idle_ = false;
};

}  // namespace nextfire::detail
