#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nextfire/core/instant.hpp>
#include <nextfire/runtime/concurrency_policy.hpp>
#include <nextfire/runtime/timespan.hpp>
#include <nextfire/schedule.hpp>

namespace nextfire {

/// Which of a trigger's overdue ticks still run. The rest are missed.
enum class catch_up : std::uint8_t {
    none,    ///< The latest, if it is under the job's `grace` old.
    latest,  ///< The latest, however old.
    all,     ///< Each in order, at most the latest `max_catch_up`. They wait their turn and are never skipped.
};

/// Whether a run that failed or timed out is tried again. The tick keeps its slot between attempts.
struct retry_policy {
    int max_attempts = 1;                      ///< The first attempt included, so 1 means no retry.
    timespan delay = std::chrono::seconds{1};  ///< The pause before the second attempt.
    double factor = 2;                         ///< Each later pause is this many times the one before.
    std::optional<timespan> max_delay{};       ///< No pause is longer than this.

    friend auto operator<=>(const retry_policy&, const retry_policy&) = default;
};

/// How a job runs. Name only the options you want, in this order.
struct job_options {
    std::string name{};                               ///< Unique in its scheduler. Only named jobs are stored.
    bool enabled = true;                              ///< If false, the job starts out paused.
    int max_concurrent = 1;                           ///< Runs at once, over all triggers and manual runs.
    nextfire::when_busy when_busy = when_busy::skip;  ///< What happens to a tick at that limit.
    int max_waiting = 100;                            ///< The longest line under `when_busy::wait`.
    nextfire::catch_up catch_up = catch_up::none;     ///< Which overdue ticks run.
    int max_catch_up = 1000;                          ///< How many of them under `catch_up::all`.
    std::optional<timespan> deadline{};               ///< A run that cannot start within this of its tick is missed.
    std::optional<timespan> timeout{};                ///< An attempt that lasts this long is asked to stop.
    timespan jitter{};                                ///< Delays every run by one amount below this, set by the name.
    int max_runs = unlimited;                         ///< The job finishes after this many scheduled first attempts.
    retry_policy retry{};                             ///< Off by default.
    int history = 16;                                 ///< How many records to keep.
    timespan grace = std::chrono::minutes{5};         ///< Under `catch_up::none`, a tick this old is missed.
    std::string group{};                              ///< Its runs count towards this group's limit; see `set_limit`.
    int priority = 0;                                 ///< Of the runs that are ready, the higher start first.

    friend auto operator<=>(const job_options&, const job_options&) = default;
};

/// One of a job's schedules, with a name and a switch of its own.
struct trigger {
    std::string name{};   ///< Unique in its job.
    schedule when{};      ///< Its ticks.
    bool enabled = true;  ///< See `scheduler::enable`.
    /// Ticks count from this instant, itself included, rather than from when the job is added. Those that have
    /// passed are late, so `catch_up` decides on them.
    std::optional<instant> since{};
};

/// The type of `manual`.
struct manual_t {
    explicit manual_t() = default;
};

/// In place of a schedule: the job has no trigger, and only `run_now` runs it.
inline constexpr manual_t manual{};

/// In place of a callable: work that is all text, so that a store can bring the job back without its being in code.
struct handler_call {
    std::string handler{};  ///< The name given to `scheduler::handle`.
    std::string payload{};  ///< What each run gets as `run::payload`.
};

/// A whole job as data, for `scheduler::add_all` and for a `client`.
struct job_definition {
    std::vector<trigger> triggers{};  ///< None makes it a manual job.
    handler_call call{};              ///< What it does.
    job_options options{};            ///< They must give it a name.
};

}  // namespace nextfire
