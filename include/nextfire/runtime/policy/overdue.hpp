#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include <nextfire/core/text.hpp>
#include <nextfire/runtime/job_options.hpp>
#include <nextfire/runtime/policy/trigger_state.hpp>
#include <nextfire/schedule/fire_count.hpp>

// Which due ticks run and which are missed, whatever made them late: load, suspend, a step of the clock or downtime.
namespace nextfire::detail {

/// Some schedules can be counted only by visiting their ticks, so the count of a missed stretch stops here.
inline constexpr std::uint64_t most_missed_counted = 10'000;

/// How long after each tick the job's run is planned. `seed` is the `stable_hash` of its name.
inline std::chrono::milliseconds jitter_of(const job_options& options, std::uint64_t seed) {
    const auto span = static_cast<std::uint64_t>(options.jitter.count());
    return std::chrono::milliseconds{span == 0 ? 0 : seed % span};
}

/// Whether it is too late for `run` to start at `now`. Only a first attempt can be, and backfill is late on purpose.
inline bool has_passed_deadline(const job_options& options, std::chrono::milliseconds jitter, const tick& run,
                                instant now) {
    return options.deadline && run.attempts == 0 && run.kind != tick_kind::backfill &&
           now - jitter - run.at > *options.deadline;
}

/// The time that the scheduler last spent inside inline jobs, which does not age a tick under `catch_up::none`.
struct busy_spell {
    instant until = long_ago;
    std::chrono::milliseconds length{};

    /// How much of it came after `time`.
    [[nodiscard]] std::chrono::milliseconds after(instant time) const {
        return until > time ? (std::min)(length, until - time) : std::chrono::milliseconds{0};
    }
};

/// When due ticks are judged.
struct due_time {
    instant horizon{};  ///< Ticks planned up to this are due.
    instant now{};      ///< Their age is counted to this: later than `horizon` only in `run_until`.
    busy_spell busy{};
};

/// The schedule less what the floors of its rules leave out.
inline schedule above_floors(const trigger_state& trigger) {
    if (trigger.details->floors.empty()) {
        return trigger.when;
    }
    rule_list narrowed;
    for (const auto& [rule, floor] : trigger.details->floors) {
        if (floor != never) {
            narrowed.add(access::inside(rule.starting(floor + one_ms)));
        }
    }
    return access::make<schedule>(std::move(narrowed));
}

/// The trigger's ticks from `first` to `last`, both of which are among them.
inline tick_stretch stretch_of(const trigger_state& trigger, instant first, instant last, const zone& fallback) {
    const trigger_details& more = *trigger.details;
    tick_stretch stretch{more.name, first, last};
    if (first < last) {
        const auto carried = std::upper_bound(more.carried.begin(), more.carried.end(), last) -
                             std::lower_bound(more.carried.begin(), more.carried.end(), first);
        const std::uint64_t own = count_fires(above_floors(trigger), (std::max)(first, more.floor() + one_ms), last,
                                              {fallback, more.origin}, most_missed_counted);
        stretch.count = (std::min)(static_cast<std::uint64_t>(carried) + own, most_missed_counted);
    }
    return stretch;
}

/// The last of the trigger's ticks up to `time`, given that `due` is no later.
inline instant latest_due(const trigger_state& trigger, instant time, const zone& fallback) {
    return (std::max)(trigger.due, trigger.previous_before(time + one_ms, fallback));
}

/// Gives up the trigger's ticks from `due` to `last`, and aims at the next.
inline tick_stretch miss_until(trigger_state& trigger, instant last, const zone& fallback) {
    tick_stretch missed = stretch_of(trigger, trigger.due, last, fallback);
    trigger.pass(last, trigger.next_after(last, fallback));
    return missed;
}

/// How many overdue ticks of one trigger may run.
inline int most_caught_up(const job_options& options) {
    return options.catch_up == catch_up::all ? options.max_catch_up : 1;
}

/// The last tick that `catch_up` gives up, of those up to `latest`; less than `trigger.due` if it gives up none.
inline instant last_given_up(const trigger_state& trigger, const job_options& options, instant latest,
                             std::chrono::milliseconds latest_age, const zone& fallback) {
    const bool always_runs = trigger.pace == pace::delay || (trigger.when.is_one_shot() && !trigger.backdated);
    if (always_runs) {
        return long_ago;
    }
    if (options.catch_up == catch_up::none && latest_age >= options.grace) {
        return latest;
    }
    instant tick = latest;
    for (int count = 0; count < most_caught_up(options) && tick >= trigger.due; ++count) {
        tick = trigger.previous_before(tick, fallback);
    }
    return tick;
}

/// The last overdue tick that is missed, by `catch_up` or the deadline; less than `trigger.due` if none is.
inline instant last_missed(const trigger_state& trigger, const job_options& options, std::chrono::milliseconds jitter,
                           const due_time& time, const zone& fallback) {
    const instant latest = latest_due(trigger, time.horizon - jitter, fallback);
    const instant planned = latest + jitter;
    instant last = last_given_up(trigger, options, latest, time.now - planned - time.busy.after(planned), fallback);
    if (options.deadline && time.now - jitter - trigger.due > *options.deadline) {
        const instant last_expired = trigger.previous_before(time.now - jitter - *options.deadline, fallback);
        last = (std::max)(last, (std::min)(last_expired, latest));
    }
    return last;
}

/// Takes the trigger's due tick, and aims at the next. If instead the oldest overdue ticks are missed it gives those,
/// and aims at the first that is kept, so that ticks still go out in order across all triggers.
inline std::variant<tick, tick_stretch> take_due(trigger_state& trigger, const job_options& options,
                                                 std::chrono::milliseconds jitter, const due_time& time,
                                                 const zone& fallback) {
    constexpr std::chrono::seconds on_time{1};  // What every real clock gives, and so needs no judging.
    const instant due = trigger.due;
    const instant following = trigger.next_after(due, fallback);
    const instant last_due = time.horizon - jitter;
    const std::chrono::milliseconds lateness = time.now - jitter - due;
    const bool is_late = following <= last_due || lateness > on_time || lateness >= options.grace ||
                         (options.deadline && lateness > *options.deadline);
    if (is_late && !trigger.catching_up) {
        if (const instant last = last_missed(trigger, options, jitter, time, fallback); last >= due) {
            tick_stretch missed = miss_until(trigger, last, fallback);
            trigger.catching_up = trigger.due <= last_due;
            return missed;
        }
        trigger.catching_up = true;
    }
    tick taken = trigger.tick_at(due, fallback);
    taken.backlog = trigger.catching_up && options.catch_up == catch_up::all;
    trigger.pass(due, following);
    trigger.catching_up = trigger.catching_up && following <= last_due;
    return taken;
}

}  // namespace nextfire::detail
