#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/store.hpp>
#include <nextfire/store/client_types.hpp>

namespace nextfire {

/// Works on a store from outside its schedulers: it adds work, edits it and looks at it, and runs none.
///
/// It has no handler, thread or lease, and any thread may use it. Each call is one transaction: when it returns, every
/// member and client sees it, and after an error nothing has changed.
///
///     nextfire::client ops{nextfire::postgres_store::connect("postgresql://db/app").value()};
///     ops.enqueue({"email", "user 7"}, {.key = "welcome 7"}).value();
class client {
public:
    /// On a store from `connect`, on a scheduler's own or, only to read, on one from `inspect`.
    explicit client(store place) : store_{std::move(place)} {}

    /// Adds a one-off, which any member that has its handler runs. Gives its id or, if a one-off with the same `key`
    /// waits or runs, that one's.
    result<run_id> enqueue(handler_call call, enqueue_options options = {}) const;

    /// Adds all the one-offs or none, in one commit. Gives their ids, in order.
    result<std::vector<run_id>> enqueue_all(const std::vector<one_off>& one_offs) const;

    /// Stores a new job. An error if its name is taken.
    result<void> create(const job_definition& definition) const;

    /// Stores the job, in place of any of its name. That keeps its counts, its history, its runs, and the place of each
    /// trigger that is unchanged.
    result<void> put(const job_definition& definition) const;

    /// The job called `name`. An error if there is none, as for every call that takes a job's name.
    [[nodiscard]] result<job_info> job(const std::string& name) const;

    /// A page of jobs, in order of name.
    [[nodiscard]] result<std::vector<job_info>> jobs(const job_query& query = {}) const;

    /// These three are a scheduler's, by name.
    result<void> pause(const std::string& name) const;
    result<void> resume(const std::string& name) const;
    result<void> remove(const std::string& name) const;

    /// Asks for a manual run, even of a paused job. Gives its id; or none if the job is busy, and it was skipped.
    result<std::optional<run_id>> run_now(const std::string& name) const;

    /// Asks the job's runs to stop, and cancels its ticks that wait.
    result<void> cancel(const std::string& name) const;

    /// As `basic_scheduler::backfill`. Gives how many ticks.
    result<std::size_t> backfill(const std::string& name, any_instant from, any_instant to) const;

    /// One run, whether it waits, runs or has ended. An error if there is none.
    [[nodiscard]] result<run_info> run(run_id id) const;

    /// A page of runs, newest first.
    [[nodiscard]] result<std::vector<run_info>> runs(const run_query& query = {}) const;

    /// Calls a run off. Gives `ended` if it was waiting, and will not start; or `running` if a member had claimed it,
    /// and is asked to stop it. An error if it has ended. A job's tick that is between two attempts ends with its last
    /// failure, as it does when its job is cancelled.
    result<run_state> cancel(run_id id) const;

    /// Starts a run that has failed or timed out again, with the same id and `scheduled_at`, and a higher attempt.
    result<void> retry(run_id id) const;

    /// Lets at most `limit` runs of `group` be in progress in the whole fleet. `unlimited` lifts the limit.
    result<void> set_limit(const std::string& group, int limit) const;

    /// Who is at work, and what waits.
    [[nodiscard]] result<store_health> health() const;

private:
    template <class Work>
    auto read(Work work) const;
    template <class Work>
    auto write(Work work) const;
    template <class Change>
    result<void> change_job(const std::string& name, Change change) const;
    [[nodiscard]] bool is_deserted() const;

    store store_;
};

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/store/client_impl.hpp>
#endif
