#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/client_types.hpp>
#include <nextfire/store/job_edits.hpp>

// A client's edits of single runs.
namespace nextfire::detail {

inline std::optional<run_row> find_run(transaction& store, run_id id, std::string_view lock = "") {
    const sql_table found = store.query(select_runs(compose("WHERE id = $1 {}", {lock})), {id});
    return found.empty() ? std::nullopt : std::optional{read_run(found[0])};
}

inline std::optional<history_row> find_record(transaction& store, run_id id) {
    const sql_table found = store.query(select_history("WHERE id = $1"), {id});
    return found.empty() ? std::nullopt : std::optional{read_history(found[0])};
}

[[noreturn]] inline void raise_unknown_run(run_id id) {
    raise("the store has no run {}; its record may have been pruned, or its job removed", {id.value});
}

/// Gives what the run is afterwards.
inline run_state cancel_run(transaction& store, const circumstances& at, run_id id) {
    const std::optional<run_row> seen = find_run(store, id);
    change_set changes{store, at};
    locked_jobs job = seen && seen->job ? lock_jobs({*seen->job}, changes) : locked_jobs{};
    std::optional<run_row> run = find_run(store, id, "{for_update}");
    if (!run) {
        find_record(store, id) ? raise("run {} has ended already, so it cannot be cancelled", {id.value})
                               : raise_unknown_run(id);
    }
    if (run->member) {
        run->stop = stop_request::cancel;
        run->mark_changed();
        changes.put(*run);
    } else if (!job.empty()) {
        job.begin()->second.runs().cancel([id](const tick& each) { return each.id == id; }, stop_request::cancel);
        job.begin()->second.save();
    } else {
        changes.erase(*run);
        changes.record_one_off(*run, record_of_unrun(*run, outcome::cancelled, at.now));
    }
    changes.write();
    return run->member ? run_state::running : run_state::ended;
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

inline void retry_run(transaction& store, const circumstances& at, run_id id) {
    std::optional<history_row> ended = find_record(store, id);
    if (!ended) {
        find_run(store, id) ? raise("run {} has not ended; only one that has failed can be retried", {id.value})
                            : raise_unknown_run(id);
    }
    const outcome was = ended->record.outcome;
    if (!can_be_retried(was)) {
        raise("run {} has the outcome {}; only one that has failed or timed out can be retried",
              {id.value, to_string(was)});
    }
    change_set changes{store, at};
    locked_jobs job = ended->run.job ? lock_jobs({*ended->run.job}, changes) : locked_jobs{};
    if (store
            .query("DELETE FROM nextfire_history WHERE id = $1 AND attempt = $2 RETURNING id",
                   {id, ended->record.attempt})
            .empty()) {
        throw store_error{"the run's record changed while it was being retried", true};
    }
    run_row run = revived(*std::move(ended), at.now);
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
