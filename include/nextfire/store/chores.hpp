#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/groups.hpp>
#include <nextfire/store/process.hpp>
#include <nextfire/store/recovery.hpp>

// What every member does now and then, so that a fleet needs no leader.
namespace nextfire::detail {

/// The rows of nextfire_members, apart from one's own.
struct other_members {
    std::size_t working = 0;  ///< Alive, and not leaving.
    std::vector<std::int64_t> gone{};
};

/// A store that is not shared admits one scheduler, so any other has gone. Unless its process can be seen to run: then
/// the lock has been lost, as by deleting its file, and the two work as a fleet so that nothing runs twice.
inline other_members read_other_members(transaction& store, std::int64_t own, bool is_shared) {
    other_members others;
    for (const sql_table::row& row : store.query(
             "SELECT id, lease_until > {now}, leaving, host, process FROM nextfire_members WHERE id <> $1", {own})) {
        if (row[1].integer == 0 || (!is_shared && !is_seen_running(row[0].integer, row[3].text, row[4].integer))) {
            others.gone.push_back(row[0].integer);
        } else if (row[2].integer == 0) {
            ++others.working;
        }
    }
    return others;
}

/// Removes a member that has gone, unless it has just come back, or another is seeing to it.
inline void remove_dead_member(transaction& store, std::int64_t member, bool is_shared, const time_context& at) {
    const sql_table locked = store.query(
        "SELECT leaving FROM nextfire_members WHERE id = $1 AND (lease_until <= {now} OR $2 = 0) {skip_locked}",
        {member, is_shared});
    if (!locked.empty()) {
        remove_member(store, member, locked[0][0].integer != 0, at);
    }
}

/// Deletes a batch of the one-offs' records that have been kept for long enough. Gives whether there may be more.
inline bool prune_history(transaction& store, instant now) {
    const sql_table pruned = store.query(R"sql(
        DELETE FROM nextfire_history
        WHERE {rows: FROM nextfire_history WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2 {skip_locked}}
        RETURNING id)sql",
                                         {now, 2 * batch_size});
    return pruned.size() == 2 * batch_size;
}

/// The handlers that jobs with a tick to come call.
inline sql_table handlers_of_jobs(transaction& store) {
    static const std::string select =
        select_distinct("handler", "nextfire_jobs {index: nextfire_jobs_due} WHERE due IS NOT NULL");
    return store.query(select);
}

/// Posts an event for each handler that stored jobs call, and that is not among those `known`, to which it is added.
inline void report_missing_handlers(transaction& store, std::set<std::string>& known, instant now) {
    for (const sql_table::row& row : handlers_of_jobs(store)) {
        if (!known.emplace(row[0].text).second) {
            continue;
        }
        const sql_table first = store.query(
            "SELECT name FROM nextfire_jobs WHERE handler = $1 AND due IS NOT NULL ORDER BY due LIMIT 1", {row[0]});
        store.post(
            load_failure(now, first.empty() ? std::string{} : std::string{first[0][0].text},
                         compose("no handler is named {} here, for this job or any other; register it with handle()",
                                 {quote{row[0].text}})));
    }
}

}  // namespace nextfire::detail
