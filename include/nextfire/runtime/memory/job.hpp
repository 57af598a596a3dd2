#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/runtime/detail/attempt.hpp>
#include <nextfire/runtime/memory/job_history.hpp>
#include <nextfire/runtime/policy/reports.hpp>
#include <nextfire/runtime/timer_queue.hpp>

// What the engine knows about a job. A scheduler may hold millions, so whatever most jobs lack is behind a pointer.
namespace nextfire::detail {

struct job;

enum class run_phase : std::uint8_t {
    held,        ///< It waits for room in its group.
    attempting,  ///< An attempt is queued or in progress.
    backoff,     ///< Between two attempts.
};

/// What one attempt leaves for the next.
struct retry_state {
    failure_log failures{};
    std::string checkpoint{};
};

/// A tick that holds one of its job's slots, through all its attempts.
struct active_run : attempt {
    using attempt::attempt;

    job* owner = nullptr;
    detail::tick tick{};
    run_phase phase = run_phase::attempting;
    std::list<active_run>::iterator place{};
    std::string group{};  ///< The one that it waits for or counts towards, whatever the job's options say by now.
    start_order order{};
    instant last_started_at{};
    timer_handle retry_timer{};
    sparse<retry_state> between_attempts{};
};

/// A trigger, and its timer in the `trigger_queue`.
struct armed_trigger : trigger_state {
    timer_handle timer{};
};

/// What a job has only once it has had a tick, or a payload.
struct job_activity {
    job_load load;
    std::list<active_run> runs;            ///< Oldest first.
    std::array<std::list<tick>, 2> lines;  ///< Not deques, which allocate even when empty.
    job_history history;
    std::string payload;
    std::string former_name;  ///< Of a removed job, whose last runs are still to be reported.

    std::list<tick>& line(line_kind kind) { return lines[static_cast<std::size_t>(kind)]; }
};

enum class job_kind : std::uint8_t {
    ordinary,
    timer,  ///< Made by `after`, and removed when it has run.
    delay,  ///< A timer made by `delay`. It is part of some other job's run, so it fires while the scheduler drains.
};

/// One job.
struct job {
    job_function work;
    std::vector<armed_trigger> triggers;
    const job_options* options = nullptr;  ///< Shared with other jobs, so without the name.
    const std::string* name_key = nullptr;
    std::unique_ptr<job_activity> activity;
    job_id id{};
    job_kind kind = job_kind::ordinary;
    bool paused = false;
    bool removed = false;  ///< Its place in the table is kept only until its runs have ended.

    [[nodiscard]] std::string_view name() const { return name_key ? std::string_view{*name_key} : std::string_view{}; }

    job_activity& ensure_activity() {
        if (!activity) {
            activity = std::make_unique<job_activity>();
        }
        return *activity;
    }

    [[nodiscard]] const job_load& load() const {
        static constexpr job_load none{};
        return activity ? activity->load : none;
    }

    [[nodiscard]] bool has_runs() const { return load().running > 0; }

    [[nodiscard]] bool has_reached_max_runs() const { return detail::has_reached_max_runs(*options, load()); }

    /// Whether the trigger has ticks just now.
    [[nodiscard]] bool is_live(const trigger_state& trigger) const {
        return trigger.enabled && !removed && is_active(paused, *options, load());
    }

    /// A job with no name has only its id to go by.
    [[nodiscard]] std::chrono::milliseconds jitter() const {
        if (options->jitter.count() == 0) {
            return {};
        }
        return jitter_of(*options, name_key ? stable_hash(*name_key) : mix_bits(std::uint64_t{id.slot} + 1));
    }

    /// A copy of its triggers, for the functions of `policy/` to work on.
    [[nodiscard]] job_timing timing() const { return {{triggers.begin(), triggers.end()}, paused}; }
};

}  // namespace nextfire::detail
