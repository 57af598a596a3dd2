#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/outbox.hpp>
#include <nextfire/store/job_edits.hpp>

namespace nextfire::detail {

/// A job in code, as `add` gave it.
struct listed_job {
    std::vector<trigger> triggers;
    job_options options;
    std::optional<time_context> added_at;  ///< Unless the clock was not set.
    std::int64_t version = 0;              ///< The same wherever the same code lists it.

    listed_job(std::span<const trigger> given, job_options chosen, std::optional<time_context> at)
        : triggers(given.begin(), given.end()), options{std::move(chosen)}, added_at{at} {
        std::string text = encode(options) + encode(options.enabled);
        for (const trigger& each : triggers) {
            text += encode(stored_trigger{.name = each.name, .text = each.when.to_string(), .enabled = each.enabled});
        }
        version = static_cast<std::int64_t>(stable_hash(text));
    }

    [[nodiscard]] given_job as_given() const { return {triggers, &options, nullptr, version}; }
};

using listed_jobs = std::vector<std::shared_ptr<const listed_job>>;

/// What the store has yet to be told that a member can run.
struct unpublished {
    std::vector<std::string> handlers{};
    listed_jobs to_define{};  ///< Their adds have yet to be stored too.
    listed_jobs to_list{};

    [[nodiscard]] bool empty() const { return handlers.empty() && to_define.empty() && to_list.empty(); }
};

/// The code that a member has: its handlers, and its jobs in code. Used under the scheduler's lock.
class listings {
public:
    using shared_work = std::shared_ptr<const job_function>;

    void add_handler(const std::string& name, shared_work work) {
        unpublished_.handlers.push_back(name);
        handlers_.emplace(name, std::move(work));
    }

    /// The job is to be defined by the caller, or else left to `define_later`. Its name is not listed.
    void add_job(std::shared_ptr<const listed_job> job, shared_work work) {
        const std::string name = job->options.name;
        jobs_.emplace(name, entry{std::move(job), std::move(work)});
    }

    /// The store cannot be told of the job just now. Gives the id by which it goes, then and afterwards.
    job_id define_later(const std::string& name) {
        entry& waiting = jobs_.at(name);
        unpublished_.to_define.push_back(waiting.job);
        waiting.early_id = id_of_row(--last_early_row_);
        early_names_.emplace(*waiting.early_id, name);
        return *waiting.early_id;
    }

    /// The job's add has been stored, in `row`.
    void note_defined(const listed_job& job, std::int64_t row) {
        if (const auto found = jobs_.find(job.options.name); found != jobs_.end() && found->second.job.get() == &job) {
            found->second.row = row;
        }
    }

    void remove_job(const std::string& name, deferred_calls& calls) {
        if (auto removed = jobs_.extract(name)) {
            early_names_.erase(removed.mapped().early_id.value_or(job_id{}));
            std::erase(unpublished_.to_define, removed.mapped().job);
            std::erase(unpublished_.to_list, removed.mapped().job);
            calls.dispose(std::move(removed.mapped().work));
        }
    }

    void clear(deferred_calls& calls) {
        while (!jobs_.empty()) {
            remove_job(jobs_.begin()->first, calls);
        }
        handlers_.clear();  // The scheduler has these too, and outlasts this call.
    }

    [[nodiscard]] bool has_job(const std::string& name) const { return jobs_.contains(name); }

    /// The row of a job that is listed, once that is known.
    [[nodiscard]] std::optional<std::int64_t> row_of(const std::string& name) const {
        const auto found = jobs_.find(name);
        return found == jobs_.end() ? std::nullopt : found->second.row;
    }

    /// The row that `id` names, unless it has none yet or is stale.
    [[nodiscard]] std::optional<std::int64_t> row_of(job_id id) const {
        if (row_of_id(id) < first_early_row / 2) {
            return row_of_id(id);
        }
        const auto found = early_names_.find(id);
        return found == early_names_.end() ? std::nullopt : row_of(found->second);
    }

    /// The id that callers know a stored job by.
    [[nodiscard]] job_id id_of(std::int64_t row, const std::string& name) const {
        const auto found = early_names_.empty() ? jobs_.end() : jobs_.find(name);
        return found != jobs_.end() && found->second.row == row ? found->second.early_id.value_or(id_of_row(row))
                                                                : id_of_row(row);
    }

    /// Of a listed job that has no row yet; none while its add is still under way.
    [[nodiscard]] std::optional<job_id> early_id_of(const std::string& name) const { return jobs_.at(name).early_id; }

    /// The jobs whose adds have yet to be stored, by their ids.
    [[nodiscard]] std::map<job_id, std::shared_ptr<const listed_job>> waiting_jobs() const {
        std::map<job_id, std::shared_ptr<const listed_job>> waiting;
        for (const auto& job : unpublished_.to_define) {
            waiting.emplace(*jobs_.at(job->options.name).early_id, job);
        }
        return waiting;
    }

    [[nodiscard]] std::shared_ptr<const listed_job> job_named(const std::string& name) const {
        const auto found = jobs_.find(name);
        return found == jobs_.end() ? nullptr : found->second.job;
    }

    /// Null if the member no longer has it.
    [[nodiscard]] shared_work work_for(const run_row& run) const {
        if (!run.handler.empty()) {
            const auto found = handlers_.find(run.handler);
            return found == handlers_.end() ? nullptr : found->second;
        }
        const auto found = jobs_.find(run.job_name);
        return found == jobs_.end() ? nullptr : found->second.work;
    }

    /// See `abilities::handlers`.
    [[nodiscard]] std::vector<std::string> lanes() const {
        std::vector<std::string> names(jobs_.empty() ? 0 : 1);
        for (const auto& [name, work] : handlers_) {
            names.push_back(name);
        }
        return names;
    }

    [[nodiscard]] const unpublished& to_publish() const { return unpublished_; }

    void note_published(const unpublished& done) {
        const auto erase_done = [](auto& waiting, const auto& published) {
            const std::set<std::remove_cvref_t<decltype(waiting.front())>> known(published.begin(), published.end());
            std::erase_if(waiting, [&](const auto& each) { return known.contains(each); });
        };
        erase_done(unpublished_.handlers, done.handlers);
        erase_done(unpublished_.to_define, done.to_define);
        erase_done(unpublished_.to_list, done.to_list);
    }

    /// The store has forgotten this member.
    void publish_all_again() {
        unpublished_.handlers = lanes();
        std::erase(unpublished_.handlers, std::string{});
        unpublished_.to_list.clear();
        for (const auto& [name, listed] : jobs_) {
            unpublished_.to_list.push_back(listed.job);
        }
    }

private:
    /// The ids of jobs that have no row yet count down from here, far above any row's.
    static constexpr std::int64_t first_early_row = std::int64_t{1} << 62U;

    struct entry {
        std::shared_ptr<const listed_job> job;
        shared_work work;
        std::optional<std::int64_t> row{};
        std::optional<job_id> early_id{};
    };

    std::map<std::string, shared_work> handlers_;
    std::map<std::string, entry> jobs_;
    std::map<job_id, std::string> early_names_;
    std::int64_t last_early_row_ = first_early_row;
    unpublished unpublished_;
};

/// Writes rows of nextfire_listings.
inline void list_abilities(transaction& store, std::int64_t member, const std::vector<std::string>& handlers,
                           const listed_jobs& jobs) {
    sql_table rows;
    for (const std::string& handler : handlers) {
        rows.add({handler, std::string_view{}, member, sql_value{}});
    }
    for (const auto& job : jobs) {
        rows.add({std::string_view{}, job->options.name, member, job->version});
        store.touch_group(job->options.group);  // A run that no member could make was given no room.
    }
    store.change_each(R"sql(
        INSERT INTO nextfire_listings SELECT $1, $2, $3, $4 {from_given} WHERE true
        ON CONFLICT (handler, job_name, member) DO UPDATE SET code_version = excluded.code_version)sql",
                      rows);
}

/// The names of the member's jobs in code whose stored version no member has any more. Its own should then hold, so
/// that an old member's last start does not outlast the rollout.
inline std::vector<std::string> jobs_to_relist(transaction& store, std::int64_t member) {
    std::vector<std::string> names;
    for (const sql_table::row& row : store.query(R"sql(
            SELECT job.name FROM nextfire_listings AS own JOIN nextfire_jobs AS job ON job.name = own.job_name
            WHERE own.handler = '' AND own.member = $1 AND job.handler = '' AND job.code_version <> own.code_version
              AND NOT EXISTS (
                SELECT 1 FROM nextfire_listings AS other
                WHERE other.handler = '' AND other.job_name = job.name AND other.code_version = job.code_version))sql",
                                                 {member})) {
        names.emplace_back(row[0].text);
    }
    return names;
}

}  // namespace nextfire::detail
