#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/crashes.hpp>
#include <nextfire/store/ends.hpp>

// What becomes of the runs of a member that has gone.
namespace nextfire::detail {

inline std::vector<run_row> runs_claimed_by(transaction& store, std::int64_t member) {
    return read_runs(
        store.query(select_runs("{index: nextfire_runs_ready} WHERE state = 'ready' AND member = $1"), {member}));
}

/// The `retry` option of each job that has one of the runs.
inline std::map<std::int64_t, retry_policy> retries_of(transaction& store, const std::vector<run_row>& runs) {
    std::set<std::int64_t> ids;
    for (const run_row& run : runs) {
        if (run.job) {
            ids.insert(*run.job);
        }
    }
    std::map<std::int64_t, retry_policy> retries;
    for (const sql_table::row& row : store.query_each(select_jobs("WHERE id = $1"), column_of(ids))) {
        retries.emplace(row[0].integer, read_job(row).options.retry);
    }
    return retries;
}

/// The end of an attempt whose member has gone without a word. It starts again.
inline run_end interrupted(run_row run, end_kind kind, instant now) {
    const attempt_result result{
        .outcome = outcome::cancelled, .stop = stop_reason::interrupted, .started_at = run.started_at.value_or(now)};
    return {std::move(run), kind, result};
}

/// The ends of the runs that were in progress when their process died. One of them may be given up as the cause.
inline std::vector<run_end> judge_crash(transaction& store, std::vector<run_row> runs, instant now) {
    const auto suspects = std::count_if(runs.begin(), runs.end(), [](const run_row& run) { return run.crashes > 0; });
    const crash_scene scene{runs.size(), static_cast<std::size_t>(suspects)};
    std::map<std::int64_t, retry_policy> retries = retries_of(store, runs);
    std::vector<run_end> ends;
    for (run_row& run : runs) {
        const int limit = crash_limit(run.job ? retries[*run.job] : run.rules.retry);
        const int crashes = ++run.crashes;
        run.crowd = scene.runs;
        run_end& end = ends.emplace_back(interrupted(std::move(run), end_kind::crashed, now));
        if (is_to_blame(crashes, limit, scene)) {
            end.result.outcome = outcome::failed;
            end.result.forbids_retry = true;
            end.result.error = compose("its process died in {} attempts, so it is given up", {crashes});
        }
    }
    return ends;
}

/// Deletes the member's row, and frees its runs. If it had said that it `was_leaving`, its death is no crash.
inline void remove_member(transaction& store, std::int64_t member, bool was_leaving, const time_context& at) {
    store.query("DELETE FROM nextfire_members WHERE id = $1", {member});
    store.query("DELETE FROM nextfire_listings WHERE member NOT IN (SELECT id FROM nextfire_members)");
    std::vector<run_row> runs = runs_claimed_by(store, member);
    std::vector<run_end> ends;
    if (was_leaving) {
        for (run_row& run : runs) {
            ends.push_back(interrupted(std::move(run), end_kind::attempted, at.now));
        }
    } else {
        ends = judge_crash(store, std::move(runs), at.now);
    }
    end_saver{store, at, ends}.save();
    if (std::any_of(ends.begin(), ends.end(), [](const run_end& end) { return end.result.has_failed(); })) {
        // Those crashes are explained, so they do not count against the runs that were only beside the cause.
        store.query(
            "UPDATE nextfire_runs SET crashes = 1 WHERE {rows: FROM nextfire_runs WHERE state = 'suspect' AND crashes "
            "> 1 {skip_locked}}");
    }
    store.query("UPDATE nextfire_store SET departures = departures + 1");
    store.tell(news::all);
}

}  // namespace nextfire::detail
