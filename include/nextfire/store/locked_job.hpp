#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <nextfire/runtime/policy/clock_step.hpp>
#include <nextfire/runtime/policy/reports.hpp>
#include <nextfire/store/locked_runs.hpp>

namespace nextfire::detail {

/// A job whose row this transaction has locked, so that it can be changed as a value and then saved.
/// A call that needs its triggers throws `nextfire::exception` if they cannot be loaded.
class locked_job {
public:
    locked_job(job_row row, change_set& changes)
        : row_{std::move(row)},
          changes_{&changes},
          runs_{row_, changes},
          due_before_{row_.due},
          was_finished_{has_reached_max_runs(row_.options, row_.progress.load)} {}

    locked_job(const locked_job&) = delete;
    locked_job& operator=(const locked_job&) = delete;

    [[nodiscard]] const job_row& row() const { return row_; }
    [[nodiscard]] locked_runs& runs() { return runs_; }

    [[nodiscard]] bool is_switched_off(const tick& admitted) const {
        return detail::is_switched_off(admitted, row_.paused, row_.triggers.all);
    }

    /// The triggers, loaded when they are first wanted.
    job_timing& timing(if_unreadable choice = if_unreadable::fail) {
        if (!timing_) {
            timing_ = restore_timing(row_, changes_->at().zone, choice);
        }
        return *timing_;
    }

    /// Admits or gives up, in order, at most `most` of the ticks that are due. Gives how many steps that took.
    std::size_t plan(const due_time& time, std::size_t most) {
        std::vector<trigger_state>& triggers = timing().triggers;
        const auto is_sooner = [](const trigger_state& a, const trigger_state& b) {
            return a.enabled != b.enabled ? a.enabled : a.due < b.due;
        };
        std::size_t steps = 0;
        for (; steps < most && next_planned(row_, *timing_).value_or(never) <= time.horizon; ++steps) {
            trigger_state& first = *std::min_element(triggers.begin(), triggers.end(), is_sooner);
            std::variant<tick, tick_stretch> taken =
                take_due(first, row_.options, row_.jitter(), time, changes_->at().zone);
            if (tick* due = std::get_if<tick>(&taken)) {
                runs_.admit(std::move(*due));
            } else {
                runs_.miss(std::get<tick_stretch>(taken));
            }
        }
        row_.progress.aimed_at = (std::max)(row_.progress.aimed_at, time.horizon);
        return steps;
    }

    /// False if the edit names a trigger that the job lacks.
    bool edit(const job_edit& change) {
        const std::string before = definition();
        const std::optional<edit_effects> effects =
            apply_edit(timing(), change, row_.options, row_.progress.load, edit_time());
        if (!effects) {
            return false;
        }
        if (const auto* update = std::get_if<update_edit>(&change)) {
            row_.options = *update->options;
        }
        if (std::holds_alternative<update_edit>(change) || std::holds_alternative<reschedule_edit>(change)) {
            row_.code_version.reset();  // It is no version of the code now, so no rollout is to put one back.
        }
        was_finished_ = has_reached_max_runs(row_.options, row_.progress.load);
        store_triggers();
        is_revised_ = is_revised_ || definition() != before;
        follow_up(*effects);
        return true;
    }

    /// Notes how `add` or `put` gave the job, once it has been edited to match.
    void note_listed(std::span<const trigger> given, bool enabled, std::optional<std::int64_t> code_version,
                     std::optional<std::int64_t> added_by) {
        for (std::size_t index = 0; index < given.size(); ++index) {
            row_.triggers.all[index].listed_on = given[index].enabled;
        }
        row_.triggers.job_listed_on = enabled;
        row_.code_version = code_version;
        row_.added_by = added_by;
    }

    /// Makes the job, and its runs that wait, call `call`.
    void set_call(const handler_call& call) {
        if (std::exchange(row_.handler, call.handler) != call.handler) {
            changes_->store().query("UPDATE nextfire_runs SET handler = $2 WHERE job = $1", {row_.id, call.handler});
            changes_->store().tell(news::ready);
        }
        changes_->set_payload(row_.id, call.payload);
        is_redefined_ = true;
        is_revised_ = is_revised_ || !call.handler.empty();
    }

    /// Gives the run's id, unless it is skipped.
    std::optional<run_id> run_now() {
        const zone place = zone_of_manual_run(timing(if_unreadable::no_ticks).triggers, changes_->at().zone);
        timing_.reset();  // They were only looked at, and may not all have been read.
        return runs_.admit({.at = changes_->at().now, .kind = tick_kind::manual, .zone = place});
    }

    /// The clock was stepped, and now reads the time of the change set.
    void follow_step(const clock_step& step) {
        const bool has_ticks = is_active(row_.paused, row_.options, row_.progress.load);
        const clock_step own{step.size, saturating_add(step.restored, -row_.jitter())};
        for (trigger_state& trigger : timing().triggers) {
            detail::follow_step(trigger, has_ticks && trigger.enabled, own, changes_->at());
        }
        row_.progress.aimed_at =
            (std::max)(changes_->at().now, step.size.count() > 0 ? row_.progress.aimed_at : long_ago);
    }

    /// For a job that cannot be loaded here: it is not looked at again before `time`, and no tick is touched.
    void postpone(instant time) {
        changes_->store().query("UPDATE nextfire_jobs SET due = $2 WHERE id = $1", {row_.id, time});
    }

    /// Hands all that has changed to the change set. Call once, this or `insert`.
    void save() {
        finish_changes();
        if (is_redefined_) {
            changes_->redefine_job(row_, is_revised_ ? std::optional{changes_->store().new_id()} : std::nullopt);
        } else {
            changes_->advance_job(row_, row_.due != due_before_);
        }
    }

    /// The same, for a job that has no row yet.
    void insert(std::string_view payload) {
        finish_changes();
        changes_->insert_job(row_, payload);
    }

private:
    /// A member whose clock is behind must not set a job back, so the job's own time never goes backwards.
    time_context edit_time() {
        time_context at = changes_->at();
        at.now = row_.progress.aimed_at = (std::max)(at.now, row_.progress.aimed_at);
        at.ceiling = (std::max)(at.ceiling, at.now);
        return at;
    }

    [[nodiscard]] std::string definition() const {
        return encode(row_.options) + encode(row_.triggers) + encode(row_.paused);
    }

    void store_triggers() {
        std::map<std::uint32_t, bool> listed_on;
        for (const stored_trigger& old : std::exchange(row_.triggers.all, {})) {
            listed_on.emplace(old.key, old.listed_on);
        }
        for (const trigger_state& trigger : timing_->triggers) {
            row_.triggers.all.push_back({trigger.key, std::string{trigger.name()}, trigger.when.to_string(),
                                         trigger.enabled, listed_on.try_emplace(trigger.key, true).first->second});
            changes_->note_zones_of(trigger.when);
        }
        row_.paused = timing_->paused;
        is_redefined_ = true;
    }

    void follow_up(const edit_effects& effects) {
        for (const tick_stretch& missed : effects.missed) {
            runs_.miss(missed);
        }
        if (effects.has_new_schedule && has_no_fire_left(timing_->triggers)) {
            changes_->store().post({.kind = event_kind::no_fire_left,
                                    .at = changes_->at().now,
                                    .job = id_of_row(row_.id),
                                    .job_name = row_.name,
                                    .message = no_fire_left_message});
        }
        if (effects.switches_off) {
            runs_.cancel([this](const tick& each) { return is_switched_off(each); }, stop_request::withdraw);
        }
    }

    void finish_changes() {
        runs_.fill_slots();
        if (was_finished_ && !has_reached_max_runs(row_.options, row_.progress.load) &&
            !capture([this] { edit(revive_edit{}); })) {
            row_.due = changes_->at().now;  // So that a member that can load it sees to it.
        }
        runs_.save();
        if (timing_) {
            row_.progress.cursors.clear();
            for (trigger_state& trigger : timing_->triggers) {
                row_.progress.cursors.push_back(cursor_of(trigger, row_.progress.aimed_at, changes_->at().zone));
            }
            row_.due = next_planned(row_, *timing_);
        }
        // A member that expects a tick later than it now is needs telling. One that expects it too soon finds out.
        if (row_.due.value_or(never) < due_before_.value_or(never)) {
            changes_->store().tell(news::due);
        }
    }

    job_row row_;
    change_set* changes_;
    locked_runs runs_;
    std::optional<job_timing> timing_;
    std::optional<instant> due_before_;
    bool was_finished_;
    bool is_redefined_ = false;  // More than its progress is to be written.
    bool is_revised_ = false;    // And that differs from what was there.
};

/// Locked jobs, by the id of their row.
using locked_jobs = std::map<std::int64_t, locked_job>;

inline locked_jobs as_locked(const sql_table& rows, change_set& changes) {
    locked_jobs jobs;
    for (const sql_table::row& row : rows) {
        jobs.try_emplace(row[0].integer, read_job(row), changes);
    }
    return jobs;
}

/// What to do about a row that another transaction has locked.
enum class if_locked : std::uint8_t { wait, skip };

/// Locks those of the jobs that exist. In order of id, and before any of their runs, so that deadlocks are rare.
/// A transaction that meets one is tried again.
inline locked_jobs lock_jobs(const std::set<std::int64_t>& ids, change_set& changes,
                             if_locked choice = if_locked::wait) {
    const std::string select =
        select_jobs(choice == if_locked::wait ? "WHERE id = $1 {for_update}" : "WHERE id = $1 {skip_locked}");
    return as_locked(changes.store().query_each(select, column_of(ids)), changes);
}

}  // namespace nextfire::detail
