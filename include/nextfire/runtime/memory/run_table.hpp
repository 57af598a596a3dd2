#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/memory/group_table.hpp>
#include <nextfire/runtime/memory/recorder.hpp>
#include <nextfire/runtime/policy/backfill.hpp>

namespace nextfire::detail {

/// Which of a job's ticks a call is about.
enum class run_scope : std::uint8_t {
    switched_off,  ///< Those that `is_switched_off` says, unless they are in a run.
    not_started,   ///< All that are not in a run.
    all,           ///< Those that are in a run too, which is asked to stop.
};

/// Takes each tick from its admission to its record: the lines, the slots, the groups and the retries.
/// It carries out what `policy/` decides, and knows nothing of triggers.
class run_table {
public:
    run_table(run_source& source, const scheduler_time& time, outbox& mail, recorder& records, std::int64_t first_id)
        : source_{&source}, time_{&time}, mail_{&mail}, records_{&records}, next_id_{first_id} {}

    /// Slots held, over all jobs.
    [[nodiscard]] std::size_t size() const { return size_; }

    [[nodiscard]] instant next_retry() const { return retries_.next_deadline().value_or(never); }

    void set_limit(const std::string& group, int limit) { groups_.set_limit(group, limit); }

    /// Starts, lines up or skips a tick or a manual run.
    void admit(job& owner, tick&& arrival) {
        job_activity& activity = owner.ensure_activity();
        arrival.id = {next_id_--};
        const bool began_late = owner.has_runs() && began_after(activity.runs.back().tick,
                                                                activity.runs.back().last_started_at, arrival.at);
        const admission_plan plan =
            plan_admission(*owner.options, activity.load, arrival, began_late, owner.triggers.size());
        if (plan.admission == admission::skip) {
            records_->ended(owner, arrival, record_of(arrival, outcome::skipped, time_->now));
            return;
        }
        activity.load.admit(arrival);
        if (plan.admission == admission::start) {
            take_slot(owner, std::move(arrival));
            return;
        }
        if (plan.displaces) {
            drop_oldest(owner, outcome::skipped, [](const tick& waiting) { return !waiting.insists; });
        }
        arrival.insists = plan.insists;
        join_line(owner, std::move(arrival));
        if (plan.overflows) {
            drop_oldest(owner, outcome::missed,
                        [](const tick& waiting) { return waiting.kind == tick_kind::scheduled; });
        }
        if (plan.admission == admission::replace) {
            stop_oldest(owner);
        }
    }

    void backfill(job& owner, std::vector<tick> ticks) {
        for (tick& each : ticks) {
            each.id = {next_id_--};
            join_line(owner, std::move(each));
        }
    }

    /// Gives the job's free slots to the ticks in line.
    void fill_slots(job& owner) {
        while (const std::optional<line_kind> kind = next_line(*owner.options, owner.load())) {
            std::list<tick>& line = owner.activity->line(*kind);
            take_slot(owner, leave_line(owner, line, line.begin()));
        }
    }

    /// Starts the runs that their groups now have room for.
    void fill_groups() {
        groups_.release([this](active_run& run) { queue_attempt(run); });
    }

    /// Makes ready the retries whose pause ends by `horizon`.
    void start_retries(instant horizon) {
        retries_.pop_due(horizon, [this](instant, active_run* run) { make_ready(*run); });
    }

    void follow_step(std::chrono::milliseconds step) {
        retries_.retime([step](instant deadline, const active_run*) { return saturating_add(deadline, step); });
    }

    /// A worker is about to call the job. False if the tick has passed its deadline, which is the end of it.
    bool begin(active_run& run, nextfire::run& current) {
        const job& owner = *run.owner;
        if (has_passed_deadline(*owner.options, owner.jitter(), run.tick, time_->now)) {
            call_off(run, {outcome::missed});
            return false;
        }
        ++run.tick.attempts;
        describe(run.tick, time_->now, current);
        if (run.between_attempts) {
            current.resume_from = run.between_attempts->checkpoint;
        }
        run.last_started_at = current.started_at;
        records_->started(run);
        return true;
    }

    /// An attempt has ended. Another follows only if it `may_go_on`, and its pause ends by `latest_retry`.
    void finish(active_run& run, attempt_result&& ended, bool may_go_on, instant latest_retry) {
        const retry_policy& retry = run.owner->options->retry;
        if (plan_next_step(retry, run.tick.failures, ended, may_go_on) == next_step::retry) {
            const instant next = saturating_add(time_->ceiling, retry_delay(retry, run.tick.failures + 1));
            if (next <= latest_retry) {
                back_off(run, ended, next);
                return;
            }
        }
        end(run, record_of(run.tick, std::move(ended), run.between_attempts->failures));
    }

    /// Ends a run that is not in an attempt, or whose attempt has not started.
    void call_off(active_run& run, reported_end why) {
        run.withdraw();
        run.owner->activity->load.call_off(run.tick);
        const failure_log& failures = run.between_attempts->failures;
        const bool is_between_attempts = failures.last && why.error.empty();
        end(run, is_between_attempts ? record_of_last_failure(run.tick, failures)
                                     : record_of(run.tick, why.outcome, time_->now, std::move(why.error)));
    }

    /// Ends the job's ticks that are in `scope`.
    void cancel(job& owner, run_scope scope, stop_reason reason = stop_reason::cancelled) {
        if (!owner.activity) {
            return;
        }
        const auto is_in_scope = [&](const tick& each) {
            return scope != run_scope::switched_off || is_switched_off(each, owner.paused, owner.triggers);
        };
        if (scope != run_scope::switched_off) {
            cancel_long_backfill(owner);
        }
        for (std::list<tick>& line : owner.activity->lines) {
            for (auto next = line.begin(); next != line.end();) {
                const auto place = next++;
                if (is_in_scope(*place)) {
                    drop(owner, leave_line(owner, line, place), outcome::cancelled);
                }
            }
        }
        each_run(owner, [&](active_run& run) {
            if (is_in_scope(run.tick) && (scope == run_scope::all || !run.has_started())) {
                stop(run, reason);
            }
        });
    }

    /// Ends, with their last failure, the job's runs whose next attempt would come after `time`.
    void give_up_retries(job& owner, instant time) {
        each_run(owner, [&](active_run& run) {
            if (run.phase == run_phase::backoff && run.order.ready_at > time) {
                call_off(run, {outcome::cancelled});
            }
        });
    }

private:
    /// `visit` may end the run that it is given.
    template <class Visitor>
    static void each_run(job& owner, Visitor visit) {
        if (owner.has_runs()) {
            for (auto next = owner.activity->runs.begin(); next != owner.activity->runs.end();) {
                visit(*next++);
            }
        }
    }

    static void join_line(job& owner, tick joining) {
        job_activity& activity = owner.ensure_activity();
        activity.load.join_line(activity.line(line_of(joining)).emplace_back(std::move(joining)));
    }

    static tick leave_line(job& owner, std::list<tick>& line, std::list<tick>::iterator place) {
        tick leaving = std::move(*place);
        line.erase(place);
        owner.activity->load.leave_line(leaving);
        return leaving;
    }

    void drop(job& owner, const tick& dropped, outcome why) {
        owner.activity->load.call_off(dropped);
        records_->ended(owner, dropped, record_of(dropped, why, time_->now));
    }

    void cancel_long_backfill(job& owner) {
        std::list<tick>& line = owner.activity->line(line_kind::backfill);
        if (shares_one_record(*owner.options, line.size())) {
            records_->ended(owner, line.front(),
                            record_of_cancelled_backfill(line.front(), line.back().at, line.size(), time_->now));
            line.clear();
            owner.activity->load.backfill_waiting = 0;
        }
    }

    template <class Predicate>
    void drop_oldest(job& owner, outcome why, Predicate may_drop) {
        std::list<tick>& line = owner.activity->line(line_kind::live);
        drop(owner, leave_line(owner, line, std::find_if(line.begin(), line.end(), may_drop)), why);
    }

    void stop(active_run& run, stop_reason reason) {
        if (run.has_started()) {
            run.ask_to_stop(reason, mail_->calls);
        } else {
            call_off(run, {outcome::cancelled});
        }
    }

    /// For `when_busy::replace`.
    void stop_oldest(job& owner) {
        for (active_run& run : owner.activity->runs) {
            if (run.tick.kind != tick_kind::backfill && (!run.has_started() || run.stop() != stop_reason::cancelled)) {
                stop(run, stop_reason::cancelled);
                fill_slots(owner);
                return;
            }
        }
    }

    void take_slot(job& owner, tick&& holder) {
        if (spare_.empty()) {
            spare_.emplace_front(*source_);
        }
        active_run& run = spare_.front();
        run.place = spare_.begin();
        owner.activity->runs.splice(owner.activity->runs.end(), spare_, run.place);
        ++size_;
        run.owner = &owner;
        run.tick = std::move(holder);
        run.order.ready_at = run.tick.at;
        owner.activity->load.take_slot(run.tick);
        make_ready(run);
    }

    void make_ready(active_run& run) {
        const job_options& options = *run.owner->options;
        run.order.priority = start_priority(options, run.tick);
        if (options.group.empty()) {
            queue_attempt(run);
            return;
        }
        run.order.arrival = -run.tick.id.value;
        run.group = options.group;
        run.phase = run_phase::held;
        groups_.hold(run);
    }

    void queue_attempt(active_run& run) {
        run.phase = run_phase::attempting;
        run.queue(mail_->ready, run.order.priority);
    }

    void leave_group(active_run& run) {
        if (!run.group.empty()) {
            groups_.leave(run);
            run.group.clear();
        }
    }

    void back_off(active_run& run, const attempt_result& failure, instant until) {
        records_->retrying(run, record_of(run.tick, failure, run.between_attempts->failures));
        leave_group(run);
        ++run.tick.failures;
        run.between_attempts.edit().failures.add(failure);
        run.phase = run_phase::backoff;
        run.order.ready_at = until;
        run.retry_timer = retries_.push(until, &run);
    }

    /// Records the run and frees its slot.
    void end(active_run& run, run_record&& record) {
        job& owner = *run.owner;
        records_->ended(owner, run.tick, std::move(record));
        retries_.cancel(std::exchange(run.retry_timer, {}));
        leave_group(run);
        run.between_attempts = {};
        owner.activity->load.free_slot(run.tick);
        spare_.splice(spare_.begin(), owner.activity->runs, run.place);
        --size_;
    }

    run_source* source_;
    const scheduler_time* time_;
    outbox* mail_;
    recorder* records_;
    group_table groups_;
    timer_queue<active_run*> retries_;
    std::list<active_run> spare_;  // Never freed, since a stale `attempt_key` may point here.
    std::size_t size_ = 0;
    std::int64_t next_id_;  // It counts down, since the positive ids are a store's.
};

}  // namespace nextfire::detail
