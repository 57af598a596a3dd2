#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/job_draft.hpp>
#include <nextfire/runtime/policy/backfill.hpp>
#include <nextfire/store/planner.hpp>

// The edits of stored jobs, the same for a scheduler and a client: lock the job's row, apply the edit, and write.
namespace nextfire::detail {

/// Saving a job that could not be read would write defaults over what might yet be mended.
inline result<void> check_undamaged(const job_row& job) {
    if (job.damage) {
        return make_error("job {} cannot be loaded: {}", {quote{job.name}, *job.damage});
    }
    return {};
}

/// Calls `change(job)` and saves the job. False, with nothing done, if there is no such job or `change` gives false.
template <class Change>
bool change_job(transaction& store, const time_context& at, std::int64_t id, Change change) {
    change_set changes{store, at};
    locked_jobs locked = lock_jobs({id}, changes);
    if (locked.empty()) {
        return false;
    }
    locked_job& job = locked.begin()->second;
    check_undamaged(job.row()).value();
    if (!change(job)) {
        return false;
    }
    job.save();
    changes.write();
    return true;
}

inline bool edit_job(transaction& store, const time_context& at, std::int64_t id, const job_edit& edit) {
    return change_job(store, at, id, [&](locked_job& job) { return job.edit(edit); });
}

inline bool run_job_now(transaction& store, const time_context& at, std::int64_t id) {
    return change_job(store, at, id, [](locked_job& job) {
        job.run_now();
        return true;
    });
}

inline bool cancel_job(transaction& store, const time_context& at, std::int64_t id) {
    return change_job(store, at, id, [](locked_job& job) {
        job.runs().cancel_all();
        return true;
    });
}

/// Gives how many ticks, unless there is no such job.
inline std::optional<std::size_t> backfill_job(transaction& store, const time_context& at, std::int64_t id,
                                               instant from, instant to) {
    std::vector<tick> ticks;
    const auto plan = [&](locked_job& job) {
        ticks = plan_backfill(job.timing().triggers, from, to, at).value();
        return true;
    };
    if (!change_job(store, at, id, plan)) {
        return std::nullopt;
    }
    // In parts, since a server ends a transaction that is silent for long.
    constexpr std::size_t most_at_once = 10'000;
    for (std::span<tick> left{ticks}; !left.empty();) {
        const std::span<tick> part = left.first((std::min)(left.size(), most_at_once));
        left = left.subspan(part.size());
        store.expect_ids(part.size());
        change_job(store, at, id, [&](locked_job& job) {
            for (tick& each : part) {
                job.runs().join_line(job.runs().new_run(std::move(each)));
            }
            return true;
        });
    }
    return ticks.size();
}

/// It works on a damaged job too. A run that has started keeps its row, and its place in its group, until it ends.
/// Gives the job's name, unless there is no such job.
inline std::optional<std::string> remove_job(transaction& store, const time_context& at, std::int64_t id) {
    const sql_table removed = store.query("DELETE FROM nextfire_jobs WHERE id = $1 RETURNING name", {id});
    if (removed.empty()) {
        return std::nullopt;
    }
    change_set changes{store, at};
    for (run_row& run : read_runs(store.query(select_runs("WHERE job = $1 {for_update}"), {id}))) {
        if (run.member) {
            run.stop = run.stop.value_or(stop_request::withdraw);
            run.mark_changed();
            changes.put(run);
        } else {
            changes.erase(run);
            changes.post(event_kind::ended, run, record_of_cancelled_tick(run, at.now));
        }
    }
    changes.write();
    store.query("DELETE FROM nextfire_history WHERE job = $1", {id});
    return std::string{removed[0][0].text};
}

/// A job as it is given to `add`, `create` or `put`.
struct given_job {
    std::span<const trigger> triggers{};
    const job_options* options = nullptr;
    const handler_call* call = nullptr;          ///< Null for a job in code.
    std::optional<std::int64_t> code_version{};  ///< For a job in code, its version.
};

/// What happens if the store has a job of that name.
enum class if_stored : std::uint8_t {
    refuse,   ///< It is an error.
    replace,  ///< The given job holds in every part.
    adopt,    ///< The same, but a switch stays as it was set, unless the given one differs from the last given.
};

/// Stores jobs by name. One that is there already keeps its counts, its history and each unchanged trigger's place.
class job_definer {
public:
    /// `adder` tells a scheduler's own earlier adds, which it may not repeat, from those of others.
    job_definer(transaction& store, const time_context& at, if_stored choice, std::optional<std::int64_t> adder = {})
        : store_{&store}, at_{at}, choice_{choice}, adder_{adder} {}

    /// Gives the id of each job's row, or why it is refused. The names differ.
    std::vector<result<std::int64_t>> define(std::span<const given_job> jobs) {
        constexpr std::size_t most_at_once = 5000;
        std::vector<result<std::int64_t>> ids;
        ids.reserve(jobs.size());
        for (std::size_t first = 0; first < jobs.size(); first += most_at_once) {
            define_some(jobs.subspan(first, (std::min)(most_at_once, jobs.size() - first)), ids);
        }
        return ids;
    }

private:
    void define_some(std::span<const given_job> jobs, std::vector<result<std::int64_t>>& ids) {
        sql_table names;
        for (const given_job& given : jobs) {
            names.add({given.options->name});
        }
        std::set<std::int64_t> stored_ids;
        for (const sql_table::row& row : store_->query_each("SELECT id FROM nextfire_jobs WHERE name = $1", names)) {
            stored_ids.insert(row[0].integer);
        }
        change_set changes{*store_, at_};
        locked_jobs locked = lock_jobs(stored_ids, changes);
        std::map<std::string_view, locked_job*> by_name;
        for (auto& [id, job] : locked) {
            by_name.emplace(job.row().name, &job);
        }
        store_->expect_ids(jobs.size());
        for (const given_job& given : jobs) {
            const auto found = by_name.find(given.options->name);
            ids.push_back(found == by_name.end() ? create(given, changes) : redefine(given, *found->second));
        }
        changes.write();
    }

    result<std::int64_t> create(const given_job& given, change_set& changes) {
        const handler_call no_call;
        const handler_call& call = given.call ? *given.call : no_call;
        locked_job job{{.id = store_->new_id(), .name = given.options->name, .handler = call.handler}, changes};
        job.edit(update_edit{given.triggers, given.options, !given.options->enabled});
        job.note_listed(given.triggers, given.options->enabled, given.code_version, adder_);
        job.insert(call.payload);
        return job.row().id;
    }

    result<std::int64_t> redefine(const given_job& given, locked_job& job) {
        const job_row& row = job.row();
        if (result<void> allowed = check_takeover(given, row); !allowed) {
            return std::move(allowed).error();
        }
        const bool adopts = choice_ == if_stored::adopt;
        const std::vector<trigger> triggers = adopts
                                                  ? with_stored_switches(given.triggers, row.triggers.all)
                                                  : std::vector<trigger>(given.triggers.begin(), given.triggers.end());
        const bool keeps_pause = adopts && given.options->enabled == row.triggers.job_listed_on;
        job.timing(if_unreadable::no_ticks);
        job.edit(update_edit{triggers, given.options, keeps_pause ? row.paused : !given.options->enabled});
        job.note_listed(given.triggers, given.options->enabled, given.code_version, adder_);
        if (given.call || !row.handler.empty()) {
            job.set_call(given.call ? *given.call : handler_call{});
        }
        job.save();
        return row.id;
    }

    static std::vector<trigger> with_stored_switches(std::span<const trigger> given,
                                                     const std::vector<stored_trigger>& stored) {
        std::vector<std::string_view> names;
        names.reserve(stored.size());
        for (const stored_trigger& each : stored) {
            names.emplace_back(each.name);
        }
        const std::vector<std::optional<std::size_t>> pairs = pair_triggers(names, given);
        std::vector<trigger> adopted(given.begin(), given.end());
        for (std::size_t index = 0; index < adopted.size(); ++index) {
            if (pairs[index] && stored[*pairs[index]].listed_on == adopted[index].enabled) {
                adopted[index].enabled = stored[*pairs[index]].enabled;
            }
        }
        return adopted;
    }

    result<void> check_takeover(const given_job& given, const job_row& row) {
        if (choice_ == if_stored::refuse || (given.call && adder_ && row.added_by == adder_)) {
            return name_in_use(row.name);
        }
        if (row.damage || row.handler == (given.call ? given.call->handler : std::string{})) {
            return check_undamaged(row);
        }
        // A job may move between code and a handler, but not from under a member that still runs it.
        const bool is_between_handlers = given.call != nullptr && !row.handler.empty();
        if (is_between_handlers ? choice_ == if_stored::adopt : is_run_by_a_member(row)) {
            const std::string kind =
                row.handler.empty() ? "is in a member's code" : compose("calls the handler {}", {quote{row.handler}});
            return make_error("a job named {} exists already, and {}; choose another name, or remove that one",
                              {quote{row.name}, kind});
        }
        return {};
    }

    bool is_run_by_a_member(const job_row& row) {
        return !store_
                    ->query(R"sql(
            SELECT 1 FROM nextfire_listings AS listing JOIN nextfire_members AS holder ON holder.id = listing.member
            WHERE listing.handler = $1 AND listing.job_name = $2 AND lease_until > {now} LIMIT 1)sql",
                            {row.handler, row.handler.empty() ? row.name : std::string{}})
                    .empty();
    }

    transaction* store_;
    time_context at_;
    if_stored choice_;
    std::optional<std::int64_t> adder_;
};

/// As `check_job`, for one that is to be stored.
inline result<void> check_stored_job(std::span<const trigger> triggers, const job_options& options,
                                     const handler_call* call) {
    if (options.name.empty()) {
        return make_error("the job has no name; give it one in its options");
    }
    const result<void> named = check_name("name", options.name);
    return named ? check_job(triggers, options, call) : named;
}

}  // namespace nextfire::detail
