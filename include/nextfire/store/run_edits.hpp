#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/store/client_types.hpp>
#include <nextfire/store/job_edits.hpp>

// A client's edits of single runs.
namespace nextfire::detail {

/// Which table has a run, and whose it is.
struct run_location {
    std::optional<std::int64_t> job;
    bool has_ended = false;
};

/// One statement, since a run that ends or is retried between two would be in neither table. Throws if there is none.
inline run_location locate_run(transaction& store, run_id id) {
    const sql_table found = store.query(
        "SELECT job, 0 FROM nextfire_runs WHERE id = $1 UNION ALL SELECT job, 1 FROM nextfire_history WHERE id = $1",
        {id});
    if (found.empty()) {
        raise("the store has no run {}; its record may have been pruned, or its job removed", {id.value});
    }
    return {found[0][0].integer_or_none(), found[0][1].integer != 0};
}

/// For a run that has been located. If it has moved since, the transaction is tried again.
inline sql_table select_located(transaction& store, std::string_view select, run_id id) {
    sql_table found = store.query(select, {id});
    if (found.empty()) {
        throw store_error{compose("run {} ended or was retried just now", {id.value}), true};
    }
    return found;
}

inline run_row read_located_run(transaction& store, run_id id, std::string_view lock = "") {
    return read_run(select_located(store, select_runs(compose("WHERE id = $1 {}", {lock})), id)[0]);
}

inline history_row read_located_record(transaction& store, run_id id, std::string_view lock = "") {
    return read_history(select_located(store, select_history(compose("WHERE id = $1 {}", {lock})), id)[0]);
}

/// Locks the run's job, if it has one. That comes before any lock on the run.
inline locked_jobs lock_job_of(const run_location& run, change_set& changes) {
    locked_jobs locked = run.job ? lock_jobs({*run.job}, changes) : locked_jobs{};
    if (!locked.empty()) {
        check_undamaged(locked.begin()->second.row()).value();
    }
    return locked;
}

/// Gives what the run is afterwards.
inline run_state cancel_run(transaction& store, const time_context& at, run_id id) {
    const run_location location = locate_run(store, id);
    if (location.has_ended) {
        raise("run {} has ended already, so it cannot be cancelled", {id.value});
    }
    change_set changes{store, at};
    locked_jobs job = lock_job_of(location, changes);
    run_row run = read_located_run(store, id, "{for_update}");
    if (run.member) {
        run.stop = stop_request::cancel;
        run.mark_changed();
        changes.put(run);
    } else if (!job.empty()) {
        job.begin()->second.runs().cancel([id](const tick& each) { return each.id == id; }, stop_request::cancel);
        job.begin()->second.save();
    } else {
        changes.erase(run);
        changes.record_one_off(run, record_of_unrun(run, outcome::cancelled, at.now));
    }
    changes.write();
    return run.member ? run_state::running : run_state::ended;
}

/// The run of a record that has failed, ready for a new series of attempts.
inline run_row revived(history_row ended, instant now) {
    run_row run = std::move(ended.run);
    const run_record& record = ended.record;
    run.tick.failures = 0;
    run.crowd = 0;
    run.ready_at = now;
    run.failures = {.errors = record.earlier_errors};
    run.failures.add({.outcome = record.outcome,
                      .started_at = record.started_at,
                      .duration = record.duration,
                      .error = record.error});
    run.make_ready();
    return run;
}

inline void retry_run(transaction& store, const time_context& at, run_id id) {
    const run_location location = locate_run(store, id);
    if (!location.has_ended) {
        raise("run {} has not ended; only one that has failed can be retried", {id.value});
    }
    change_set changes{store, at};
    locked_jobs job = lock_job_of(location, changes);
    history_row ended = read_located_record(store, id, "{for_update}");
    const outcome was = ended.record.outcome;
    if (!can_be_retried(was)) {
        raise("run {} has the outcome {}; only one that has failed or timed out can be retried",
              {id.value, to_string(was)});
    }
    store.query("DELETE FROM nextfire_history WHERE id = $1", {id});
    run_row run = revived(std::move(ended), at.now);
    if (!store.query("SELECT id FROM nextfire_runs WHERE key = $1 AND key <> ''", {run.key}).empty()) {
        raise("another one-off with the key {} waits or runs; retry run {} once that has ended",
              {quote{run.key}, id.value});
    }
    if (job.empty()) {
        changes.put(run);
    } else {
        job.begin()->second.runs().reopen(std::move(run), was);
        job.begin()->second.save();
    }
    changes.write();
}

}  // namespace nextfire::detail
