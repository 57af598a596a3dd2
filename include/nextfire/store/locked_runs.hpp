#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/backfill.hpp>
#include <nextfire/store/stored_line.hpp>

namespace nextfire::detail {

/// Its parameter is the job. It waits for a claim that is under way.
inline const std::string& select_slot_holders() {
    static const std::string text = select_runs(
        "{index: nextfire_runs_of_job} WHERE job = $1 AND state IN ('scheduled', 'held', 'ready', 'suspect') "
        "{for_update}");
    return text;
}

/// The record of a run that is called off while it waits.
inline run_record record_of_unrun(const run_row& run, outcome why, instant now) {
    run_record record = record_of(run.tick, why, now);
    record.earlier_errors = run.failures.errors;
    record.started_at = run.failures.last ? run.failures.last->started_at : now;
    return record;
}

/// As in memory, a job's run that is cancelled between two attempts ends with its last failure.
inline run_record record_of_cancelled_tick(const run_row& run, instant now) {
    const bool is_between_attempts = run.failures.last && run.state != queue_state::suspect;
    return is_between_attempts ? record_of_last_failure(run.tick, run.failures)
                               : record_of_unrun(run, outcome::cancelled, now);
}

/// Takes a locked job's ticks from their admission to their record. It is to a store what `run_table` is to the engine:
/// both carry out what `policy/` decides.
class locked_runs {
public:
    locked_runs(job_row& job, change_set& changes)
        : job_{&job},
          load_{&job.progress.load},
          changes_{&changes},
          live_{job.id, queue_state::line, load_->waiting},
          backfill_{job.id, queue_state::backfill, load_->backfill_waiting},
          has_all_holders_{load_->running == 0} {}

    /// Whether admitting a tick may have to look at the runs that hold slots, and they have not been read.
    [[nodiscard]] bool needs_holders() const { return !has_all_holders_ && admission_needs_holders(job_->options); }

    /// Takes the rows of `select_slot_holders`. They are the truth, so the job's load is counted again from them.
    void receive_holders(std::vector<run_row> stored) {
        std::sort(stored.begin(), stored.end(),
                  [](const run_row& a, const run_row& b) { return a.tick.iteration < b.tick.iteration; });
        holders_.insert(holders_.begin(), std::make_move_iterator(stored.begin()),
                        std::make_move_iterator(stored.end()));
        has_all_holders_ = true;
        load_->running = load_->backfill_running = 0;
        for (run_row& run : holders_) {
            load_->take_slot(run.tick);
        }
    }

    /// Appends to `requests` what `select_line` should read for `fill_slots`.
    void request_next(sql_table& requests) const {
        const std::uint64_t free = room_left(job_->options.max_concurrent, load_->running);
        live_.request(requests, free);
        backfill_.request(requests, free - (std::min)(free, load_->waiting));
    }

    void receive_next(run_row run) { line(line_of(run.tick)).receive(std::move(run)); }

    /// Starts, lines up or skips a tick or a manual run. Gives its id, unless it is skipped.
    std::optional<run_id> admit(tick arrival) {
        if (needs_holders()) {
            read_holders();
        }
        const bool began_late =
            !holders_.empty() &&
            began_after(holders_.back().tick, holders_.back().started_at.value_or(never), arrival.at);
        const admission_plan plan =
            plan_admission(job_->options, *load_, arrival, began_late, job_->triggers.all.size());
        arrival.insists = plan.insists;
        run_row run = new_run(std::move(arrival));
        if (plan.admission == admission::skip) {
            record(run, record_of(run.tick, outcome::skipped, now()));
            return std::nullopt;
        }
        const run_id id = run.tick.id;
        load_->admit(run.tick);
        if (plan.admission == admission::start) {
            take_slot(std::move(run));
            return id;
        }
        if (plan.displaces) {
            drop_oldest(outcome::skipped, [](const tick& waiting) { return !waiting.insists; });
        }
        join_line(std::move(run));
        if (plan.overflows) {
            drop_oldest(outcome::missed, [](const tick& waiting) { return waiting.kind == tick_kind::scheduled; });
        }
        if (plan.admission == admission::replace) {
            stop_oldest();
        }
        return id;
    }

    /// A row for one of the job's ticks.
    [[nodiscard]] run_row new_run(tick source) const {
        source.id = {changes_->store().new_id()};
        const bool has_own_zone = source.zone != changes_->at().zone;
        return {.tick = source,
                .ready_at = source.at,
                .priority = job_->options.priority,
                .job = job_->id,
                .job_name = job_->name,
                .handler = job_->handler,
                .group = job_->options.group,
                .zone_name = std::string{has_own_zone ? source.zone.name() : ""}};
    }

    /// The run is in line whatever `when_busy` says.
    void join_line(run_row run) {
        load_->join_line(run.tick);
        line(line_of(run.tick)).push_back(std::move(run));
    }

    /// For a migration: the run has a slot already. If it `was_in_crash`, it is a suspect.
    void restore_holder(run_row run, bool was_in_crash) {
        take_slot(std::move(run));
        if (was_in_crash) {
            holders_.back().started_at = now();
            holders_.back().make_suspect();
        }
    }

    /// Takes back a run that had ended as `was`, and whose record has been deleted. Each run counts only once.
    void reopen(run_row run, outcome was) {
        std::uint64_t& count = job_->progress.counts[was];
        count -= count > 0 ? 1U : 0U;
        run.handler = job_->handler;
        run.tick.insists = line_of(run.tick) == line_kind::live;
        run.tick.backlog = false;
        join_line(std::move(run));
    }

    /// Gives the job's free slots to the ticks in line.
    void fill_slots() {
        while (const std::optional<line_kind> kind = next_line(job_->options, *load_)) {
            if (std::optional<run_row> next = line(*kind).take_first(changes_->store(), any_tick)) {
                load_->leave_line(next->tick);
                take_slot(*std::move(next));
            } else if (*kind == line_kind::live) {  // Rows were deleted by hand.
                load_->waiting = load_->insisting = load_->backlog = 0;
            } else {
                load_->backfill_waiting = 0;
            }
        }
    }

    /// Accounts for a run that held a slot, and whose row has been deleted.
    void end(const run_row& run, const run_record& ended) {
        load_->free_slot(run.tick);
        record(run, ended);
    }

    /// As `end`, if it was not the end of an attempt.
    void call_off(const run_row& run, const run_record& ended) {
        load_->call_off(run.tick);
        end(run, ended);
    }

    /// Cancels the ticks for which `wanted(tick)` holds. Of those that a member has claimed, it asks `request`.
    template <class Predicate>
    void cancel(Predicate wanted, stop_request request) {
        read_holders();
        drop_all(live_, wanted);
        if (request == stop_request::cancel) {  // Backfill is never withdrawn, so its long line need not be read.
            drop_all(backfill_, wanted);
        }
        for (auto next = holders_.begin(); next != holders_.end();) {
            if (const auto place = next++; wanted(place->tick)) {
                stop(place, request);
            }
        }
    }

    void cancel_all() {
        if (shares_one_record(job_->options, load_->backfill_waiting)) {
            cancel_long_backfill();
        }
        cancel(any_tick, stop_request::cancel);
    }

    /// Accounts for a tick or a stretch: in the counts, the events and the history.
    void record(const run_row& run, const run_record& ended) {
        job_progress& progress = job_->progress;
        progress.counts[ended.outcome] += ended.ticks;
        changes_->post(event_kind::ended, run, ended);
        if (job_->options.history == 0 || extend_skips(ended)) {
            return;
        }
        changes_->add_record(run, ended, ++progress.records);
        if (ended.outcome == outcome::skipped) {
            progress.skips.push_back({ended.trigger, ended.manual, progress.records});
        } else {
            progress.skips.clear();
        }
    }

    void miss(const tick_stretch& ticks) {
        record(new_run({.at = ticks.first, .zone = changes_->at().zone}), record_of(ticks, now()));
    }

    /// Hands all that has changed to the change set, but for the job's own row.
    void save() {
        for (const run_row& run : holders_) {
            changes_->put(run);
        }
        live_.save(*changes_);
        backfill_.save(*changes_);
        for (const auto& [sequence, more] : more_skips_) {
            changes_->extend_record(job_->id, sequence, more.count, more.last);
        }
        job_progress& progress = job_->progress;
        if (const std::int64_t last = progress.records - job_->options.history; last > progress.trimmed) {
            changes_->trim_records(job_->id, std::exchange(progress.trimmed, last), last);
        }
    }

private:
    static bool any_tick(const tick& /*unused*/) { return true; }

    [[nodiscard]] instant now() const { return changes_->at().now; }

    stored_line& line(line_kind kind) { return kind == line_kind::live ? live_ : backfill_; }

    void read_holders() {
        if (!has_all_holders_) {
            receive_holders(read_runs(changes_->store().query(select_slot_holders(), {job_->id})));
        }
    }

    void take_slot(run_row run) {
        load_->take_slot(run.tick);
        run.priority = start_priority(job_->options, run.tick);
        run.group = job_->options.group;
        run.make_ready();
        run.mark_changed();
        holders_.push_back(std::move(run));
    }

    /// For a run that has been taken out of its line.
    void drop(const run_row& run, outcome why) {
        load_->leave_line(run.tick);
        load_->call_off(run.tick);
        changes_->erase(run);
        record(run, record_of_unrun(run, why, now()));
    }

    template <class Predicate>
    void drop_all(stored_line& from, Predicate wanted) {
        for (const run_row& run : from.take_all(changes_->store(), wanted)) {
            drop(run, outcome::cancelled);
        }
    }

    /// The rows are not read, since there may be a million.
    void cancel_long_backfill() {
        if (const std::optional<run_row> first = backfill_.take_first(changes_->store(), any_tick)) {
            const instant last = backfill_.erase_stored(changes_->store());
            record(*first, record_of_cancelled_backfill(first->tick, last, load_->backfill_waiting, now()));
        }
        load_->backfill_waiting = 0;
    }

    template <class Predicate>
    void drop_oldest(outcome why, Predicate may_drop) {
        if (const std::optional<run_row> oldest = live_.take_first(changes_->store(), may_drop)) {
            drop(*oldest, why);
        }
    }

    void stop(std::list<run_row>::iterator run, stop_request request) {
        if (run->member) {
            run->stop = (std::max)(run->stop.value_or(request), request);
            run->mark_changed();
            return;
        }
        changes_->erase(*run);
        call_off(*run, record_of_cancelled_tick(*run, now()));
        holders_.erase(run);
    }

    /// For `when_busy::replace`.
    void stop_oldest() {
        const auto oldest = std::find_if(holders_.begin(), holders_.end(), [](const run_row& run) {
            return run.tick.kind != tick_kind::backfill && run.stop != stop_request::cancel;
        });
        if (oldest != holders_.end()) {
            stop(oldest, stop_request::cancel);
            fill_slots();
        }
    }

    bool extend_skips(const run_record& next) {
        job_progress& progress = job_->progress;
        std::erase_if(progress.skips, [&](const open_skips& each) {
            return each.sequence <= progress.records - job_->options.history;
        });
        for (const open_skips& each : progress.skips) {
            if (extends_skips(next, each.trigger, each.manual)) {
                tick_stretch& more = more_skips_.try_emplace(each.sequence, tick_stretch{.count = 0}).first->second;
                more.count += next.ticks;
                more.last = next.last_scheduled_at;
                return true;
            }
        }
        return false;
    }

    job_row* job_;
    job_load* load_;
    change_set* changes_;
    stored_line live_;
    stored_line backfill_;
    std::list<run_row> holders_;  // Oldest first: those that have been read, and those given a slot since.
    bool has_all_holders_;
    std::map<std::int64_t, tick_stretch> more_skips_;  // By the sequence of the record that they add to.
};

}  // namespace nextfire::detail
