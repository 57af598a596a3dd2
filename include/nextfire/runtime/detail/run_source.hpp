#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <nextfire/runtime/detail/attempt.hpp>
#include <nextfire/runtime/detail/exception_text.hpp>
#include <nextfire/runtime/policy/trigger_state.hpp>

namespace nextfire::detail {

/// The time, as the scheduler last read it.
struct scheduler_time {
    instant now{};                       ///< Rounded down: what is due by this is due.
    instant ceiling{};                   ///< Rounded up: a delay counted from this is never short.
    std::chrono::microseconds steady{};  ///< Counts time that has passed, from no particular start.
    bool is_set = true;                  ///< See `scheduler_options::clock_valid_from`.
};

/// The stages of a scheduler's life, in order.
enum class scheduler_stage : std::uint8_t {
    open,
    draining,   ///< No tick is admitted.
    finishing,  ///< No attempt starts.
    stopped,
};

/// What to call for an attempt. The work stays where it is until the attempt has ended.
struct job_call {
    const job_function* work = nullptr;
    std::optional<timespan> timeout{};

    /// Calls the job, so no lock may be held.
    [[nodiscard]] reported_end invoke(const run& current) const {
        try {
            const result<void> ended = (*work)(current);
            return ended ? reported_end{} : reported_end{outcome::failed, ended.error().message()};
        } catch (...) {
            return {outcome::failed, current_exception_message()};
        }
    }
};

/// Makes a checkpoint durable. It may block, so it is called with no lock held.
using checkpoint_writer = unique_function<result<void>(attempt_key), 1>;

/// Where runs come from: the engine, or a store. It queues attempts in the outbox, and the host brings each back here.
/// Every call is made under the scheduler's lock. A source never frees an `attempt`, since stale keys point to it.
class run_source {
public:
    virtual ~run_source() = default;

    /// The wall clock was stepped by `size`, some time after it read `before`.
    virtual void follow_step(std::chrono::milliseconds size, instant before) = 0;

    /// The clock has been set, or has lost its setting.
    virtual void follow_clock_setting() = 0;

    /// The scheduler has gone on to `stage`.
    virtual void enter_stage(scheduler_stage stage) = 0;

    /// When whoever drives next has something to do for it; `never` if nothing.
    [[nodiscard]] virtual instant next_due() const = 0;

    /// How many runs it has that `drain` waits for.
    [[nodiscard]] virtual std::size_t unfinished() const = 0;

    /// A worker is about to make the attempt: fills in `current`. Gives nothing if the attempt is withdrawn instead.
    virtual std::optional<job_call> begin(attempt& queued, run& current) = 0;

    virtual void finish(attempt& over, attempt_result&& ended) = 0;

    /// The executor will not make the attempt.
    virtual void refuse(attempt& queued, reported_end why) = 0;

    /// Keeps `text` for the run's later attempts, at once or by the writer that it gives.
    virtual checkpoint_writer checkpoint(attempt& started, std::string_view text) = 0;
};

/// Fills in what `current` has from its tick.
inline void describe(const tick& source, instant now, run& current) {
    current.scheduled_at = source.at;
    current.started_at = (std::max)(now, source.at);  // The clock may have stepped back since the tick.
    current.iteration = source.iteration;
    current.attempt = source.attempts;
    current.failures = source.failures;
    current.manual = source.kind == tick_kind::manual;
    current.backfill = source.kind == tick_kind::backfill;
    current.zone = source.zone;
    current.id = source.id;
    if (const std::string_view name = source.trigger_name.view(); !name.empty()) {
        current.trigger_name = name;
    }
}

}  // namespace nextfire::detail
