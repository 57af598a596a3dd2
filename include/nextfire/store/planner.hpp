#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/locked_job.hpp>

namespace nextfire::detail {

/// How many rows one step of a round takes on.
inline constexpr std::size_t batch_size = 1000;

/// What a member can run. Each of its `handlers` has a stretch of its own in the indexes, so that what it cannot run is
/// never in its way. The empty one stands for its jobs in code.
struct abilities {
    std::int64_t member = 0;
    std::vector<std::string> handlers{};

    /// A row for each handler: its name, the member, and `more`.
    template <class... Values>
    [[nodiscard]] sql_table with(const Values&... more) const {
        sql_table rows;
        for (const std::string& handler : handlers) {
            rows.add({handler, member, more...});
        }
        return rows;
    }
};

/// The condition that the member `$2` can run the job or run whose handler is `$1`, and whose job is `job_name`.
inline std::string is_in_lane(std::string_view job_name) {
    return "handler = $1 AND ($1 <> '' OR " + is_listed("''", job_name, "$2") + ")";
}

inline event load_failure(instant now, const std::string& job_name, std::string_view cause) {
    return {.kind = event_kind::load_failed,
            .at = now,
            .job_name = job_name,
            .message = compose("it cannot be loaded, and stays in the store: {}", {cause})};
}

/// Turns what is due into runs that are ready: the ticks of jobs, and the one-offs and retries whose time has come.
/// A tick's age is judged here, whether or not a worker is free, so a backlog waits as it does in memory.
class planner {
public:
    /// Gives whether more may be due than it has dealt with.
    bool plan(transaction& store, const abilities& own, const time_context& at, const due_time& time) {
        const bool has_more_ticks = plan_ticks(store, own, at, time);
        return release_scheduled(store, time.horizon) || has_more_ticks;
    }

    /// When `plan` next has something to do, if ever.
    static std::optional<instant> next_due(transaction& store, const abilities& own) {
        static const std::string select = "SELECT due FROM nextfire_jobs {index: nextfire_jobs_due} WHERE " +
                                          is_in_lane("nextfire_jobs.name") +
                                          " AND due IS NOT NULL ORDER BY due LIMIT 1";
        instant first = never;
        for (const sql_table::row& row : store.query_each(select, own.with())) {
            first = (std::min)(first, row[0].time());
        }
        for (const sql_table::row& row :
             store.query("SELECT ready_at FROM nextfire_runs WHERE state = 'scheduled' ORDER BY ready_at LIMIT 1")) {
            first = (std::min)(first, row[0].time());
        }
        return first == never ? std::nullopt : std::optional{first};
    }

private:
    bool plan_ticks(transaction& store, const abilities& own, const time_context& at, const due_time& time) {
        static const std::string select =
            select_jobs("{index: nextfire_jobs_due} WHERE " + is_in_lane("nextfire_jobs.name") +
                        " AND due <= $3 ORDER BY due, priority DESC LIMIT $4 {skip_locked}");
        const std::size_t most_in_lane =
            (std::max)(batch_size / (std::max)(own.handlers.size(), std::size_t{1}), std::size_t{100});
        change_set changes{store, at};
        locked_jobs jobs = as_locked(store.query_each(select, own.with(time.horizon, most_in_lane)), changes);
        read_slot_holders(store, jobs);
        store.expect_ids(jobs.size());
        bool has_more = jobs.size() >= most_in_lane;
        for (auto& [id, job] : jobs) {
            if (load(job, store, at.now)) {
                // A long backlog is taken in parts, so that no transaction grows without bound.
                const std::size_t most = (std::max)(10 * batch_size / jobs.size(), std::size_t{10});
                has_more = job.plan(time, most) == most || has_more;
                job.save();
            }
        }
        changes.write();
        return has_more;
    }

    /// With one statement, for all the jobs that may need them.
    static void read_slot_holders(transaction& store, locked_jobs& jobs) {
        std::map<std::int64_t, std::vector<run_row>> holders;
        sql_table wanted;
        for (auto& [id, job] : jobs) {
            if (job.runs().needs_holders()) {
                wanted.add({id});
                holders.try_emplace(id);
            }
        }
        for (run_row& run : read_runs(store.query_each(select_slot_holders(), wanted))) {
            holders.at(*run.job).push_back(std::move(run));
        }
        for (auto& [id, runs] : holders) {
            jobs.at(id).runs().receive_holders(std::move(runs));
        }
    }

    /// A job that cannot be loaded is reported once, and postponed for longer and longer, so that it holds up no other.
    bool load(locked_job& job, transaction& store, instant now) {
        const result<void> loaded = capture([&] { job.timing(); });
        if (loaded) {
            pauses_.erase(job.row().id);
            return true;
        }
        const auto [pause, is_first] = pauses_.try_emplace(job.row().id, std::chrono::seconds{1});
        if (is_first) {
            store.post(load_failure(now, job.row().name, loaded.error().message()));
        }
        job.postpone(now + pause->second);
        pause->second = (std::min)(2 * pause->second, std::chrono::seconds{120});
        return false;
    }

    static bool release_scheduled(transaction& store, instant horizon) {
        const sql_table released = store.query(R"sql(
            UPDATE nextfire_runs SET state = CASE WHEN group_name = '' THEN 'ready' ELSE 'held' END
            WHERE {rows: FROM nextfire_runs WHERE state = 'scheduled' AND ready_at <= $1
                         ORDER BY ready_at LIMIT $2 {skip_locked}}
            RETURNING group_name)sql",
                                               {horizon, batch_size});
        for (const sql_table::row& row : released) {
            row[0].text.empty() ? store.tell(news::ready) : store.touch_group(std::string{row[0].text});
        }
        return released.size() == batch_size;
    }

    std::map<std::int64_t, std::chrono::seconds> pauses_;  // By job.
};

}  // namespace nextfire::detail
