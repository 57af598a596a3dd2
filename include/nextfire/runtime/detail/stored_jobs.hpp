#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/runtime/detail/job_draft.hpp>
#include <nextfire/runtime/job_status.hpp>
#include <nextfire/runtime/policy/edit.hpp>

namespace nextfire::detail {

/// How a scheduler is being driven.
enum class drive_mode {
    once,     ///< By `poll`: what is due now, and no more until the next call.
    looping,  ///< By a loop, or a host that can be woken: each tick as it comes.
    resting,  ///< The loop has ended.
};

/// A scheduler's jobs that are in its store. Behind this interface, a program with no store compiles none of its code.
///
/// The calls on jobs are those of `basic_scheduler`. They block on the database, so they are made with no lock held,
/// and they throw if it fails. They run none of the user's code: the caller publishes what they leave in the outbox.
class stored_jobs {
public:
    virtual ~stored_jobs() = default;

    virtual result<void> add(std::span<job_draft> drafts, std::span<job_id> ids) = 0;
    virtual void handle(const std::string& name, std::shared_ptr<const job_function> work) = 0;
    virtual bool edit(job_id id, const job_edit& change) = 0;
    virtual bool set_payload(job_id id, const std::string& payload) = 0;
    virtual bool remove(job_id id) = 0;
    virtual bool release(job_id id) = 0;
    virtual bool run_now(job_id id) = 0;
    virtual bool cancel(job_id id) = 0;
    virtual std::optional<std::size_t> backfill(job_id id, instant from, instant to) = 0;
    virtual void set_limit(const std::string& group, int limit) = 0;
    virtual void set_zone(const zone& fallback) = 0;
    virtual std::optional<job_id> find(const std::string& name) = 0;
    virtual std::optional<std::string> name_of(job_id id) = 0;
    virtual std::optional<job_status> status(job_id id) = 0;
    virtual std::vector<job_status> statuses() = 0;
    virtual std::vector<trigger_status> triggers(job_id id) = 0;
    virtual std::vector<upcoming_fire> upcoming(std::size_t count) = 0;
    virtual std::vector<run_record> history(job_id id) = 0;

    /// Whether any member has a run of the job in progress. False if the store cannot tell.
    virtual bool is_running_anywhere(job_id id) = 0;

    /// Saves for the last time, within a few seconds, and lets go of the store. From then on every id is stale.
    virtual void close() = 0;

    // The rest are called with the lock held.

    /// Lets the ticks up to `horizon` go out. It only tells the store's own thread.
    virtual void drive(drive_mode mode, instant horizon, busy_spell busy) = 0;

    /// Waits, for at most `limit` of real time, until that thread has done all that it can for now, or has failed.
    virtual void await_idle(std::unique_lock<std::mutex>& lock, std::chrono::milliseconds limit) = 0;

    /// The same, but only until it has saved the ends of runs so far, and started the runs that waited for those.
    virtual void await_saved(std::unique_lock<std::mutex>& lock, std::chrono::milliseconds limit) = 0;

    /// Whether `await_idle` would wait.
    [[nodiscard]] virtual bool is_busy() const = 0;

    /// The job's attempts that are queued or in progress here.
    [[nodiscard]] virtual std::vector<const attempt*> attempts_of(job_id id) const = 0;
};

}  // namespace nextfire::detail
