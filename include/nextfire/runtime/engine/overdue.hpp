#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include <nextfire/runtime/engine/job_policy.hpp>
#include <nextfire/runtime/engine/trigger_state.hpp>

// The one rule for late ticks, whatever made them late: load, suspend, a step of the clock or downtime.
namespace nextfire::detail {

/// Counting missed ticks means visiting them, so the count stops here.
inline constexpr std::uint64_t most_missed_counted = 10'000;

/// Consecutive ticks of one trigger.
struct tick_stretch {
    instant first;
    instant last;
    std::uint64_t count;
};

/// The time that the scheduler last spent inside inline jobs, which does not age a tick under `catch_up::none`.
struct busy_spell {
    instant until = not_yet;
    std::chrono::milliseconds length{};

    /// How much of it came after `time`.
    [[nodiscard]] std::chrono::milliseconds after(instant time) const {
        return until > time ? (std::min)(length, until - time) : std::chrono::milliseconds{0};
    }
};

/// When a trigger's ticks are judged.
struct reckoning {
    instant horizon;                     ///< Ticks planned up to this are overdue.
    instant now;                         ///< Their age is counted to this: later than `horizon` only in `run_until`.
    std::chrono::milliseconds jitter{};  ///< How long after each tick its run is planned.
    busy_spell busy{};
};

/// The ticks from `trigger.due` to `last`, which is one of them.
inline tick_stretch stretch_until(const trigger_state& trigger, instant last, const zone& fallback) {
    tick_stretch stretch{trigger.due, last, 1};
    for (instant tick = trigger.due; tick < last && stretch.count < most_missed_counted; ++stretch.count) {
        tick = trigger.next_after(tick, fallback);
    }
    return stretch;
}

/// The last tick that `catch_up` gives up, of those up to `latest`; less than `trigger.due` if it gives up none.
inline instant last_given_up(const trigger_state& trigger, const job_policy& policy, instant latest,
                             std::chrono::milliseconds latest_age, const zone& fallback) {
    const bool always_runs = trigger.is_one_shot() && !trigger.backdated;
    if (always_runs) {
        return not_yet;
    }
    if (policy.catch_up == catch_up::none && latest_age >= policy.grace) {
        return latest;
    }
    instant tick = latest;
    const int kept = policy.catch_up == catch_up::all ? policy.max_catch_up : 1;
    for (int count = 0; count < kept && tick >= trigger.due; ++count) {
        tick = trigger.previous_before(tick, fallback);
    }
    return tick;
}

/// Which of a trigger's overdue ticks are missed. They are always the oldest; the rest run.
inline std::optional<tick_stretch> missed_ticks(const trigger_state& trigger, const job_policy& policy,
                                                const reckoning& time, const zone& fallback) {
    const instant overdue_before = time.horizon - time.jitter + one_ms;
    const instant latest = (std::max)(trigger.due, trigger.previous_before(overdue_before, fallback));
    const instant planned = latest + time.jitter;
    instant last_missed =
        last_given_up(trigger, policy, latest, time.now - planned - time.busy.after(planned), fallback);
    if (time.now - time.jitter - trigger.due > policy.deadline) {
        const instant last_expired = trigger.previous_before(time.now - time.jitter - policy.deadline, fallback);
        last_missed = (std::max)(last_missed, (std::min)(last_expired, latest));
    }
    if (last_missed < trigger.due) {
        return std::nullopt;
    }
    return stretch_until(trigger, last_missed, fallback);
}

}  // namespace nextfire::detail
