#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <nextfire/store/history_row.hpp>
#include <nextfire/store/job_row.hpp>
#include <nextfire/store/zone_rows.hpp>

namespace nextfire::detail {

/// `own`, but no later than the database's time.
inline time_context agreed(const transaction& store, time_context own) {
    const std::chrono::milliseconds lead = own.now - store.agreed_time(own.now);
    own.now -= lead;
    own.ceiling -= lead;
    return own;
}

/// Collects the rows that one step of a transaction changes, and writes them with a statement for each kind. Nothing
/// that it has been given shows in a query until then.
class change_set {
public:
    change_set(transaction& store, const time_context& at) : store_{&store}, at_{at} {}

    [[nodiscard]] transaction& store() const { return *store_; }
    [[nodiscard]] const time_context& at() const { return at_; }

    /// Inserts or updates the run, as its `status` says, and tells whoever should know.
    void put(const run_row& run) {
        if (run.status == row_status::stored) {
            return;
        }
        if (run.status == row_status::fresh) {
            add_run(new_runs_, run);
        } else {
            changed_runs_.add({run.tick.id, word_for(run.state), run.priority, run.group, run.ready_at,
                               run.tick.attempts, run.member, stop_value(run), crashes_value(run), details_of(run)});
        }
        announce(run);
    }

    /// Tells whoever should know of a run that has been written.
    void announce(const run_row& run) {
        if (run.member) {
            if (run.stop) {
                store_->ask_to_stop(run.tick.id, *run.stop);
            }
        } else if (run.state == queue_state::held) {
            store_->touch_group(run.group);
        } else if (run.state == queue_state::ready) {
            store_->tell(news::ready);
        } else if (run.state == queue_state::suspect) {
            store_->tell(news::suspects);
        } else if (run.state == queue_state::scheduled) {
            store_->tell(news::due);
        }
    }

    /// The run is no longer to be in nextfire_runs.
    void erase(const run_row& run) {
        if (run.status != row_status::fresh) {
            deleted_runs_.add({run.tick.id});
        }
        leave_group(run);
    }

    void leave_group(const run_row& run) {
        if (run.counts_towards_group()) {
            store_->touch_group(run.group);
        }
    }

    /// Posts an event about the run, if anyone will hear of it.
    void post(event_kind kind, const run_row& run, const run_record& record) {
        if (store_->wants_event(record)) {
            store_->post(event_about(kind, run, record, at_.now));
        }
    }

    static event event_about(event_kind kind, const run_row& run, run_record record, instant now) {
        return {.kind = kind,
                .at = now,
                .job = run.job ? id_of_row(*run.job) : job_id{},
                .job_name = run.job_name,
                .record = std::move(record),
                .run = run.tick.id,
                .handler = run.job ? std::string{} : run.handler};
    }

    /// Accounts for a one-off that has ended.
    void record_one_off(const run_row& run, const run_record& record) {
        post(event_kind::ended, run, record);
        if (run.rules.keep.count() > 0) {
            add_history(records_, run, record, std::nullopt, saturating_add(at_.now, run.rules.keep));
        }
    }

    void add_record(const run_row& run, const run_record& record, std::int64_t sequence) {
        add_history(records_, run, record, sequence, std::nullopt);
    }

    /// Once for each record at most.
    void extend_record(std::int64_t job, std::int64_t sequence, std::uint64_t ticks, instant last) {
        extended_records_.add({job, sequence, ticks, last});
    }

    /// Deletes the job's records after the sequence `after`, up to `last`.
    void trim_records(std::int64_t job, std::int64_t after, std::int64_t last) {
        trimmed_records_.add({job, after, last});
    }

    void insert_job(const job_row& job, std::string_view payload) {
        new_jobs_.add({job.id, job.due, job.options.priority, job.paused, job.id, job.code_version, job.added_by,
                       job.name, job.handler, encode(job.progress), encode_unless_default(job.options),
                       encode(job.triggers), payload});
    }

    /// Writes all but the name and the payload. With no `revision`, the job keeps its place among those edited.
    void redefine_job(const job_row& job, std::optional<std::int64_t> revision) {
        redefined_jobs_.add({job.id, job.due, job.options.priority, job.paused, revision, job.code_version,
                             job.added_by, job.handler, encode(job.progress), encode_unless_default(job.options),
                             encode(job.triggers)});
    }

    void set_payload(std::int64_t job, std::string_view payload) { payloads_.add({job, payload}); }

    /// Writes the progress and, only if that has moved, the due time, which is in an index.
    void advance_job(const job_row& job, bool has_due_moved) {
        if (has_due_moved) {
            aimed_jobs_.add({job.id, encode(job.progress), job.due});
        } else {
            advanced_jobs_.add({job.id, encode(job.progress)});
        }
    }

    void note_zones_of(const schedule& when) { add_zones_of(when, at_.zone, zones_); }

    /// Call once.
    void write() {
        write_jobs();
        write_runs();
        write_history();
        note_zones(*store_, zones_);
    }

private:
    void write_jobs() {
        store_->insert(
            "nextfire_jobs (id, due, priority, paused, revision, code_version, added_by, name, handler, progress, "
            "options, "
            "triggers, payload)",
            new_jobs_);
        store_->change_each(R"sql(
            UPDATE nextfire_jobs
            SET due = $2, priority = $3, paused = $4, revision = coalesce($5, revision), code_version = $6,
                added_by = $7, handler = $8, progress = $9, options = $10, triggers = $11
            {from_given} WHERE id = $1)sql",
                            redefined_jobs_);
        store_->change_each("UPDATE nextfire_jobs SET payload = $2 {from_given} WHERE id = $1", payloads_);
        store_->change_each("UPDATE nextfire_jobs SET progress = $2, due = $3 {from_given} WHERE id = $1", aimed_jobs_);
        store_->change_each("UPDATE nextfire_jobs SET progress = $2 {from_given} WHERE id = $1", advanced_jobs_);
    }

    void write_runs() {
        static const std::string target = compose("nextfire_runs ({})", {run_columns});
        store_->change_each("DELETE FROM nextfire_runs {using_given} WHERE id = $1", deleted_runs_);
        store_->insert(target, new_runs_);
        store_->change_each(R"sql(
            UPDATE nextfire_runs
            SET state = $2, priority = $3, group_name = $4, ready_at = $5, attempt = $6, member = $7, stop = $8,
                crashes = $9, details = $10
            {from_given} WHERE id = $1)sql",
                            changed_runs_);
    }

    void write_history() {
        static const std::string target = compose("nextfire_history ({})", {history_columns});
        store_->insert(target, records_);
        store_->change_each(R"sql(
            UPDATE nextfire_history SET ticks = ticks + $3, last_scheduled_at = $4
            {from_given} WHERE job = $1 AND sequence = $2)sql",
                            extended_records_);
        store_->change_each(
            "DELETE FROM nextfire_history {using_given} WHERE job = $1 AND sequence > $2 AND sequence <= $3",
            trimmed_records_);
    }

    transaction* store_;
    time_context at_;
    sql_table new_jobs_;
    sql_table redefined_jobs_;
    sql_table payloads_;
    sql_table aimed_jobs_;
    sql_table advanced_jobs_;
    sql_table new_runs_;
    sql_table changed_runs_;
    sql_table deleted_runs_;
    sql_table records_;
    sql_table extended_records_;
    sql_table trimmed_records_;
    zones_in_use zones_;
};

}  // namespace nextfire::detail
