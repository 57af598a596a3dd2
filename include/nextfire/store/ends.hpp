#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <nextfire/store/locked_job.hpp>

namespace nextfire::detail {

/// How a member's claim on a run has ended.
enum class end_kind : std::uint8_t {
    attempted,   ///< The job was called, and `result` says how that went.
    crashed,     ///< The same, but it is the member's death that ended it.
    released,    ///< It was not called, and is for any member to claim.
    called_off,  ///< It was not called, and ends with the outcome of `result`.
};

struct run_end {
    run_row row;  ///< As it was claimed.
    end_kind kind = end_kind::attempted;
    attempt_result result{};
    bool has_told_of_lease = false;  ///< Whether a `lease_lost` event has been posted for it.
    std::optional<std::chrono::steady_clock::time_point> first_put_off_at{};
};

/// What has come of saving an end.
enum class end_fate : std::uint8_t {
    refused,  ///< The run is no longer that member's in that attempt, or a commit that seemed to fail has saved it.
    saved,
    put_off,  ///< Another transaction has its job.
};

/// Saves the ends of a member's claims: each run goes to the history, or back to wait for another attempt.
class end_saver {
public:
    /// It locks the runs' jobs.
    end_saver(transaction& store, const time_context& at, std::span<const run_end> ends,
              if_locked choice = if_locked::wait)
        : changes_{store, at}, ends_{ends}, fates_(ends.size(), end_fate::refused) {
        std::set<std::int64_t> job_ids;
        for (const run_end& end : ends_) {
            if (end.row.job) {
                job_ids.insert(*end.row.job);
            }
        }
        jobs_ = lock_jobs(job_ids, changes_, choice);
        if (choice == if_locked::skip && jobs_.size() < job_ids.size()) {
            put_off_skipped(std::move(job_ids));
        }
        std::erase_if(jobs_, [](const auto& each) { return each.second.row().damage.has_value(); });
    }

    /// Whether the next tick of one of those jobs has come.
    [[nodiscard]] bool has_due_job() const {
        const auto is_due = [this](const auto& each) {
            return each.second.row().due.value_or(never) <= changes_.at().now;
        };
        return std::any_of(jobs_.begin(), jobs_.end(), is_due);
    }

    /// Gives the fate of each end.
    std::vector<end_fate> save() {
        std::vector<std::size_t> last;
        std::vector<std::size_t> unfinished;
        for (std::size_t index = 0; index < ends_.size(); ++index) {
            if (fates_[index] != end_fate::put_off) {
                (next_step_of(ends_[index], std::nullopt) == next_step::finish ? last : unfinished).push_back(index);
            }
        }
        put_back(unfinished, last);
        finish(last);
        save_jobs();
        changes_.write();
        return std::move(fates_);
    }

private:
    /// Of the jobs that were `wanted` and are not locked, some may have been removed instead.
    void put_off_skipped(std::set<std::int64_t> wanted) {
        std::erase_if(wanted, [this](std::int64_t id) { return jobs_.contains(id); });
        std::set<std::int64_t> skipped;
        for (const sql_table::row& row :
             changes_.store().query_each("SELECT id FROM nextfire_jobs WHERE id = $1", column_of(wanted))) {
            skipped.insert(row[0].integer);
        }
        for (std::size_t index = 0; index < ends_.size(); ++index) {
            if (const std::optional<std::int64_t>& job = ends_[index].row.job; job && skipped.contains(*job)) {
                fates_[index] = end_fate::put_off;
            }
        }
    }

    locked_job* job_of(const run_row& run) {
        const auto found = run.job ? jobs_.find(*run.job) : jobs_.end();
        return found == jobs_.end() ? nullptr : &found->second;
    }

    /// `stop` is what has been asked of the run, whether or not its member has heard.
    next_step next_step_of(const run_end& end, std::optional<stop_request> stop) {
        const locked_job* job = job_of(end.row);
        const bool is_wanted = job ? !job->is_switched_off(end.row.tick) : !end.row.job;
        if (end.kind == end_kind::released || end.kind == end_kind::called_off) {
            return end.kind == end_kind::released && is_wanted && !stop ? next_step::resume : next_step::finish;
        }
        return plan_next_step(retry_of(end.row), end.row.tick.failures, end.result,
                              is_wanted && stop != stop_request::cancel);
    }

    const retry_policy& retry_of(const run_row& run) {
        const locked_job* job = job_of(run);
        return job ? job->row().options.retry : run.rules.retry;
    }

    [[nodiscard]] sql_table claims_of(const std::vector<std::size_t>& indexes) const {
        sql_table rows;
        for (const std::size_t index : indexes) {
            const run_row& run = ends_[index].row;
            rows.add({run.tick.id, run.member, run.tick.attempts, index});
        }
        return rows;
    }

    /// Those that turn out to have been cancelled meanwhile are added to `last`.
    void put_back(const std::vector<std::size_t>& indexes, std::vector<std::size_t>& last) {
        const sql_table locked = changes_.store().query_each(
            "SELECT $4, stop FROM nextfire_runs WHERE id = $1 AND member = $2 AND attempt = $3 {for_update}",
            claims_of(indexes));
        for (const sql_table::row& row : locked) {
            const auto index = static_cast<std::size_t>(row[0].integer);
            const next_step next = next_step_of(ends_[index], read_stop(row[1]));
            if (next == next_step::finish) {
                last.push_back(index);
            } else {
                changes_.put(waiting_again(ends_[index], next));
                fates_[index] = end_fate::saved;
            }
        }
    }

    run_row waiting_again(const run_end& end, next_step next) {
        run_row run = end.row;
        run.member.reset();
        run.stop.reset();
        run.mark_changed();
        run.tick.attempts -= end.kind == end_kind::released ? 1 : 0;
        run.state = queue_state::ready;
        if (end.kind == end_kind::crashed) {
            run.make_suspect();
        }
        if (next == next_step::retry) {
            const run_record failure = record_of(run.tick, end.result, run.failures);
            changes_.store().post(change_set::event_about(event_kind::retrying, run, failure, changes_.at().now));
            changes_.leave_group(run);
            run.failures.add(end.result);
            run.state = queue_state::scheduled;
            run.ready_at = saturating_add(changes_.at().ceiling, retry_delay(retry_of(run), ++run.tick.failures));
        }
        return run;
    }

    void finish(const std::vector<std::size_t>& indexes) {
        const std::vector<bool> deleted = changes_.store().try_each(
            "DELETE FROM nextfire_runs {using_given} WHERE id = $1 AND member = $2 AND attempt = $3",
            claims_of(indexes));
        for (std::size_t place = 0; place < indexes.size(); ++place) {
            if (deleted[place]) {
                fates_[indexes[place]] = end_fate::saved;
                record(ends_[indexes[place]]);
            }
        }
    }

    void record(const run_end& end) {
        changes_.leave_group(end.row);
        if (end.kind == end_kind::attempted || end.kind == end_kind::crashed) {
            account(end.row, record_of(end.row.tick, end.result, end.row.failures), &locked_runs::end);
            return;
        }
        run_row unrun = end.row;
        --unrun.tick.attempts;
        const outcome why = end.kind == end_kind::called_off ? end.result.outcome : outcome::cancelled;
        account(unrun, record_of_unrun(unrun, why, changes_.at().now), &locked_runs::call_off);
    }

    void account(const run_row& run, const run_record& ended,
                 void (locked_runs::*in_job)(const run_row&, const run_record&)) {
        if (locked_job* job = job_of(run)) {
            (job->runs().*in_job)(run, ended);
        } else if (run.job) {
            changes_.post(event_kind::ended, run, ended);  // Its job has been removed, history and all.
        } else {
            changes_.record_one_off(run, ended);
        }
    }

    /// The runs that get the freed slots are read with one statement.
    void save_jobs() {
        sql_table requests;
        for (auto& [id, job] : jobs_) {
            job.runs().request_next(requests);
        }
        for (run_row& next : read_runs(changes_.store().query_each(select_line(), requests))) {
            jobs_.at(*next.job).runs().receive_next(std::move(next));
        }
        for (auto& [id, job] : jobs_) {
            job.save();
        }
    }

    change_set changes_;
    std::span<const run_end> ends_;
    std::vector<end_fate> fates_;
    locked_jobs jobs_;
};

}  // namespace nextfire::detail
