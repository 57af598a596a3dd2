#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/runtime/history.hpp>
#include <nextfire/runtime/job_id.hpp>
#include <nextfire/runtime/run_id.hpp>
#include <nextfire/runtime/task.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire {
namespace detail {

class attempt;

/// Names one attempt. The objects are reused, so a key whose serial no longer matches is stale, and harmless.
struct attempt_key {
    detail::attempt* attempt = nullptr;
    std::uint64_t serial = 0;
};

/// How an attempt ended, in the words of whoever ran it.
struct reported_end {
    nextfire::outcome outcome = outcome::succeeded;
    std::string error{};
};

/// The scheduler, as a run sees it.
class run_host {
public:
    virtual ~run_host() = default;
    virtual bool stop_requested(attempt_key key) = 0;
    virtual void on_stop(attempt_key key, task callback) = 0;
    virtual void defer(attempt_key key) = 0;
    virtual void complete(attempt_key key, reported_end end) = 0;
    virtual void set_output(attempt_key key, std::string_view text) = 0;
    virtual void forbid_retry(attempt_key key) = 0;
    virtual result<void> checkpoint(attempt_key key, std::string_view text) = 0;
};

/// Ties a run or a token to its attempt. It shares the scheduler's state, so either may outlive the scheduler.
struct run_link {
    std::shared_ptr<run_host> host{};
    attempt_key key{};
};

}  // namespace detail

/// Holds a run's slot until work that outlasts the job's call has ended. Move-only; usable from any thread.
///
/// The first of `succeed`, `fail`, `time_out` and destruction decides the outcome; destruction makes it `cancelled`.
class completion {
public:
    /// A token that holds no run.
    completion() = default;

    completion(completion&&) noexcept = default;

    /// Cancels the run that this token held, and takes over `other`'s.
    completion& operator=(completion&& other) noexcept {
        completion taken{std::move(other)};
        std::swap(link_, taken.link_);
        return *this;
    }

    ~completion() { end({outcome::cancelled}); }

    /// Ends the run as succeeded.
    void succeed() { end({outcome::succeeded}); }

    /// Ends the run as failed, with `message` as its error. The job's `retry` applies.
    void fail(std::string message) { end({outcome::failed, std::move(message)}); }

    /// As `fail`, with the outcome `timed_out`: for work that has passed a time limit of its own.
    void time_out(std::string message) { end({outcome::timed_out, std::move(message)}); }

    /// As `run::stop_requested`.
    [[nodiscard]] bool stop_requested() const { return link_.host && link_.host->stop_requested(link_.key); }

private:
    friend struct run;

    explicit completion(detail::run_link link) : link_{std::move(link)} {}

    void end(detail::reported_end reported) {
        if (const auto host = std::exchange(link_.host, nullptr)) {
            host->complete(link_.key, std::move(reported));
        }
    }

    detail::run_link link_;
};

/// One call of a job. It may be copied and kept, and a test may build one by hand.
struct run {
    instant scheduled_at{};       ///< The tick, or when `run_now` was called. The same in every attempt.
    instant started_at{};         ///< When this attempt started; never before `scheduled_at`.
    std::uint64_t iteration = 1;  ///< Which of the job's runs this is, from 1. The same in every attempt.
    int attempt = 1;              ///< From 1. Higher after a retry, a crash or a `stop()` that cut the last one short.
    bool manual = false;          ///< Whether `run_now` asked for it.
    job_id job{};                 ///< The job, so that it can pause or remove itself. A one-off has none.
    std::string job_name{};       ///< Empty if the job has none.
    std::string trigger_name{};   ///< Empty if the trigger has none, or for a manual run.
    nextfire::zone zone{};        ///< The trigger's zone, or else the scheduler's.
    std::string payload{};        ///< From the `handler_call`.
    run_id id{};                  ///< The same in every attempt, and unique in a store.
    bool backfill = false;        ///< Whether `backfill` asked for it.
    std::string resume_from{};    ///< The last `checkpoint` of an earlier attempt; empty if there was none.
    int failures = 0;             ///< How many earlier attempts failed or timed out: those that `retry` counts.
    detail::run_link link{};      ///< The scheduler's own.

    /// Whether the run should end soon: it has timed out, is being replaced or cancelled, or the scheduler is stopping.
    ///
    /// A run that was told so ends as `cancelled` or `timed_out`. One that never asked is taken to have done its work.
    [[nodiscard]] bool stop_requested() const { return link.host && link.host->stop_requested(link.key); }

    /// Calls `callback` once, on any thread, when the run is asked to stop; at once if it has been.
    /// For work that waits rather than polls. It may still be called just after the run has ended.
    void on_stop(task callback) const {
        if (link.host) {
            link.host->on_stop(link.key, std::move(callback));
        }
    }

    /// Lets the run go on after the job returns, until the token is completed or dropped.
    /// Throws `nextfire::exception` if called twice, or after the job has returned.
    [[nodiscard]] completion defer() const {
        if (link.host) {
            link.host->defer(link.key);
        }
        return completion{link};
    }

    /// Makes `text` the `output` of the run's record, which keeps its first 64 KiB. The last call holds.
    void set_output(std::string_view text) const {
        if (link.host) {
            link.host->set_output(link.key, text);
        }
    }

    /// Makes this attempt the last, whatever `retry` says: for a failure that trying again cannot mend.
    void no_retry() const {
        if (link.host) {
            link.host->forbid_retry(link.key);
        }
    }

    /// Keeps `text`, of up to 16 MiB, as `resume_from` for the run's later attempts. With a store it returns once that
    /// is durable. After an error the run should end: its attempt is over, or another member may have it.
    result<void> checkpoint(std::string_view text) const {
        return link.host ? link.host->checkpoint(link.key, text) : result<void>{};
    }
};

}  // namespace nextfire
