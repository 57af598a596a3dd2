#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/reports.hpp>
#include <nextfire/store/job_row.hpp>
#include <nextfire/store/run_row.hpp>

namespace nextfire::detail {

/// A stored job as it was read, for a report. One that cannot be loaded here shows as far as it can be.
struct job_snapshot {
    job_row row;
    job_timing timing{};
    std::uint64_t held = 0;  ///< Its runs that wait for their group.

    [[nodiscard]] job_view<trigger_state> view(job_id id, bool is_armed) const {
        return {id, row.name, timing.triggers, row.options, row.progress.load, row.paused, is_armed};
    }
};

/// Takes the rows of `select_jobs`.
inline std::vector<job_snapshot> read_snapshots(transaction& store, const sql_table& rows, const zone& fallback) {
    std::vector<job_snapshot> jobs;
    jobs.reserve(rows.size());
    sql_table running;
    for (const sql_table::row& row : rows) {
        job_snapshot& job = jobs.emplace_back(job_snapshot{read_job(row)});
        if (!job.row.damage) {
            job.timing = restore_timing(job.row, fallback, if_unreadable::no_ticks);
        }
        if (job.row.progress.load.running > 0 && !job.row.options.group.empty()) {
            running.add({job.row.id, word_for(queue_state::held), jobs.size() - 1});
        }
    }
    for (const sql_table::row& row :
         store.query_each("SELECT $3, count(*) FROM nextfire_runs WHERE job = $1 AND state = $2", running)) {
        job_snapshot& job = jobs[static_cast<std::size_t>(row[0].integer)];
        job.held = (std::min)(static_cast<std::uint64_t>(row[1].integer), job.row.progress.load.running);
    }
    return jobs;
}

/// The condition that some member can run the row of nextfire_jobs. A scheduler shows only such jobs: one that no code
/// lists any more stays in the store, but is not among its own.
inline std::string has_a_member() {
    return is_listed("nextfire_jobs.handler", "nextfire_jobs.name", {});
}

/// The rows of enough jobs to hold the fleet's next `count` ticks.
inline sql_table select_soonest_jobs(transaction& store, std::size_t count) {
    sql_table lanes;
    for (const sql_table::row& row : store.query("SELECT DISTINCT handler FROM nextfire_listings")) {
        lanes.add({row[0].text, (std::min)(count, std::size_t{INT32_MAX})});
    }
    return store.query_each(select_jobs("{index: nextfire_jobs_due} WHERE handler = $1 AND due IS NOT NULL AND " +
                                        has_a_member() + " ORDER BY due LIMIT $2"),
                            lanes);
}

}  // namespace nextfire::detail
