#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/delay.hpp>
#include <nextfire/runtime/event.hpp>
#include <nextfire/runtime/job_callable.hpp>
#include <nextfire/runtime/job_status.hpp>
#include <nextfire/runtime/job_triggers.hpp>
#include <nextfire/runtime/scheduler_options.hpp>

namespace nextfire {
namespace detail {

class any_clock;
class any_executor;
class scheduler_impl;

}  // namespace detail

/// Every call of a `scheduler`, whatever its clock and executor. Take one by reference to accept any scheduler.
///
/// Any member may be called from any thread, and from inside a job or a handler; the user's code never runs under a
/// lock. A call that takes a `job_id` returns false, or nothing, if the id is stale. A call on a stored job asks
/// the store: if that fails it throws `nextfire::exception`, and nothing has changed, unless it was the
/// answer to the commit that was lost.
class basic_scheduler {
public:
    basic_scheduler(const basic_scheduler&) = delete;
    basic_scheduler& operator=(const basic_scheduler&) = delete;

    /// Adds a job. Throws `nextfire::exception` for bad text, bad options or a name in use.
    ///
    /// `jobs.add("0 9 * * mon-fri", [] { report(); }, {.name = "report"})`. `work` is a `job_callable` or a
    /// `handler_call`. With `max_concurrent` above 1, it may be called on several threads at once. With a store, a
    /// named job adopts what was stored under its name.
    template <class Work>
    job_id add(job_triggers when, Work&& work, const job_options& options = {}) {
        return try_add(std::move(when), std::forward<Work>(work), options).value();
    }

    /// As `add`, with the error returned instead of thrown.
    template <class Work>
    result<job_id> try_add(job_triggers when, Work&& work, const job_options& options = {}) {
        if constexpr (std::same_as<std::remove_cvref_t<Work>, handler_call>) {
            return add_job(when, {}, &work, options);
        } else {
            return add_job(when, detail::adapt(std::forward<Work>(work)), nullptr, options);
        }
    }

    /// Adds named jobs that call handlers: all of them or, after an error, none. With a store it takes one commit.
    result<std::vector<job_id>> add_all(const std::vector<job_definition>& definitions);

    /// Registers the `job_callable` that a `handler_call` names, so that the stored jobs and one-offs that call it run
    /// here. They all share `work`, so it may be called on several threads at once. Throws if the name is in use.
    template <class Work>
    void handle(const std::string& name, Work&& work) {
        add_handler(name, detail::adapt(std::forward<Work>(work)));
    }

    /// Runs the `job_callable` once, `span` from now by the steady clock, however late. `remove` cancels it. It is
    /// never stored, and leaves nothing behind.
    template <class Work>
    job_id after(timespan span, Work&& work) {
        return add_timer(span, detail::adapt(std::forward<Work>(work)), false);
    }

    /// A pause within a run that holds no thread. `on_end` is called exactly once: with true when `span` has passed,
    /// with false if the timer is removed or the scheduler stops. Unlike `after`, it goes on during `drain`.
    template <std::invocable<bool> Callback>
    job_id delay(timespan span, Callback on_end) {
        return add_timer(span, detail::delay_ending<Callback>{std::move(on_end)}, true);
    }

    /// The same pause, for `co_await`.
    delay_awaitable<basic_scheduler> delay(timespan span) { return {*this, span}; }

    /// Removes the job, from the store too. No run of it is claimed after this returns; one that has started goes on,
    /// and `wait` waits for it.
    bool remove(job_id id);

    /// As `remove`, but a store keeps the job, as it does when a program restarts without it: other members go on
    /// running it, and a later `add` adopts it. False for a stored job that is not in this scheduler's code.
    bool release(job_id id);

    /// Stops the job's ticks, and cancels those that have not started. Manual runs and history are untouched.
    bool pause(job_id id);

    /// Aims a paused job from now: the time that it spent paused has no ticks. A one-shot that passed in it is missed.
    bool resume(job_id id);

    /// Switches one trigger on or off, as `resume` and `pause` do a job. False if the job has none of that name.
    bool enable(job_id id, std::string_view trigger_name, bool enabled = true);

    /// Makes `when` the job's only schedule, aimed from now. It causes no run, leaves a paused job paused, and does
    /// nothing if the schedule is equal. Throws `nextfire::exception` for bad text.
    bool reschedule(job_id id, const schedule_argument& when);

    /// The same for one trigger. False if the job has none of that name.
    bool reschedule(job_id id, std::string_view trigger_name, const schedule_argument& when);

    /// Gives the job these triggers and options; its name, pause, counts and history stay, and its runs go on.
    /// A trigger that has the name and the schedule of an old one keeps its place; any other is as if rescheduled.
    /// Throws `nextfire::exception` for bad options.
    bool update(job_id id, const std::vector<trigger>& triggers, const job_options& options);

    /// Sets what the job's later runs get as `run::payload`. Throws `nextfire::exception` if it is over 16 MiB.
    bool set_payload(job_id id, const std::string& payload);

    /// Runs the job by hand, even if it is paused or finished. `when_busy` applies, so the run may be skipped.
    /// False also once the scheduler is draining or stopped.
    bool run_now(job_id id);

    /// Runs each past tick of the job's triggers from `from` to `to`, both included, in order and in the slots that its
    /// live ticks leave free. Gives how many; an error for a stale id, a range that is backwards, or over 1,000,000.
    result<std::size_t> backfill(job_id id, any_instant from, any_instant to);

    /// Asks the job's runs to stop, on any member, and cancels its ticks that wait. Later ticks run as usual.
    bool cancel(job_id id);

    /// Lets at most `limit` runs of `group` be in progress; the others wait. `unlimited` lifts the limit. With a store
    /// it holds for the whole fleet, and is kept. Throws `nextfire::exception` for a limit below 1.
    void set_limit(const std::string& group, int limit);

    /// Sets the zone of every trigger that names none: 09:00 stays 09:00, and a time that has fired is not repeated.
    void set_zone(const zone& fallback);

    /// Reads the zone files again and aims every trigger by the new rules. A zone whose file is now damaged keeps its
    /// old rules; then this returns false, and an event names it.
    bool reload_zones();

    /// Drives the scheduler on a thread of its own. Does nothing a second time, or after `stop`.
    void start();

    /// Drives it on this thread, until `stop`.
    void run();

    /// Drives it on this thread, through every tick up to `end` included. A `manual_clock` is moved from tick to tick
    /// and left at `end`; before each move, the jobs that have been called are waited for.
    template <class Duration>
    void run_until(std::chrono::sys_time<Duration> end) {
        run_through(detail::floor_ms(end));
    }

    /// Starts what is due, and returns. For hosts that have a loop of their own. It waits for a store for up to 100 ms,
    /// but not at all if `on_wakeup` is set; with a manual clock, for as long as that takes.
    void poll();

    /// How long such a host may sleep before it polls again: at most `clock_check`, and 0 only if there is work.
    std::chrono::milliseconds next_wakeup();

    /// Sets what to call, from any thread, when that wait gets shorter or the scheduler stops. `{}` clears it.
    void on_wakeup(task wake);

    /// Sets what to call for each event: one at a time, in order, on any thread. It holds that thread up, so keep it
    /// quick. With none set, or after `{}`, the events that are problems are printed to standard error.
    void on_event(event_handler listen);

    /// Blocks until no run of the job is in progress or on its way to a worker, other than the caller's own.
    /// It works after `remove` too. It does not sit out the pause before a retry; nor, called from a job, wait for a
    /// run that is itself inside `wait`, that needs the caller's worker, or that is on another member.
    void wait(job_id id);

    /// Admits no new tick, lets running and waiting runs finish, and stops. False if `timeout` passed first, in which
    /// case those left are asked to stop. Called from a job, it leaves out that run.
    bool drain(timespan timeout);

    /// As `drain`, but it returns at once and has no timeout: for a host whose loop the runs need. The scheduler stops
    /// when the last of them has ended.
    void wind_down();

    /// Starts nothing more, not even a tick in line or a retry, and lets the runs in progress go on. A store keeps what
    /// waits; without one, that is cancelled. Follow it with `drain` or `wind_down`.
    void stop_starting();

    /// Starts nothing more, and asks runs to stop. It is final, and does not wait for them.
    void stop();

    /// Whether it has stopped.
    [[nodiscard]] bool stopped() const;

    /// The time by the scheduler's clock.
    [[nodiscard]] instant now() const;

    /// The job called `name`, if there is one. With a store, it may be any member's.
    [[nodiscard]] std::optional<job_id> find(std::string_view name) const;

    /// The job's state, next fire and counts.
    [[nodiscard]] std::optional<job_status> status(job_id id) const;

    /// The status of every job but the timers of `after` and `delay`.
    [[nodiscard]] std::vector<job_status> statuses() const;

    /// The job's triggers.
    [[nodiscard]] std::vector<trigger_status> triggers(job_id id) const;

    /// The next `count` ticks over all jobs, in order.
    [[nodiscard]] std::vector<upcoming_fire> upcoming(std::size_t count) const;

    /// The job's last records, in the order they ended.
    [[nodiscard]] std::vector<run_record> history(job_id id) const;

protected:
    basic_scheduler(std::unique_ptr<detail::any_clock> clock, std::unique_ptr<detail::any_executor> runner,
                    const scheduler_options& options, instant clock_valid_from);

    /// Stops, then waits for the jobs that are being called. A task still queued in an executor does nothing, and a
    /// run that is only waiting for its `completion` is cancelled. Must not be called from a job or a handler.
    ~basic_scheduler();

private:
    result<job_id> add_job(job_triggers& when, detail::job_function work, const handler_call* call,
                           const job_options& options);
    void add_handler(const std::string& name, detail::job_function work);
    job_id add_timer(timespan span, detail::job_function work, bool is_delay);
    void run_through(instant end);

    // Not a unique_ptr, which may be null while it destroys its object: what that destroys may call the scheduler.
    detail::scheduler_impl* impl_ = nullptr;
};

}  // namespace nextfire
