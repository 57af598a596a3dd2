#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include <nextfire/runtime/policy/trigger_state.hpp>

// Where a trigger aims after an edit or a change of zone, so that no tick repeats. That differs by the kind of rule,
// so each rule of a union is judged by itself.
namespace nextfire::detail {

/// The time and the zone that a decision is made in.
struct time_context {
    instant now{};          ///< Rounded down: what is due by this is due.
    instant ceiling{};      ///< Rounded up: an interval counted from this is never short.
    nextfire::zone zone{};  ///< The scheduler's.
    bool clock_is_set = true;
};

/// How far the clock may step back with no tick of `rule` repeated. Beyond it, silence is worse than a repeat.
inline std::chrono::milliseconds step_tolerance(const schedule& rule) {
    if (rule.is_one_shot()) {
        return (std::chrono::milliseconds::max)();
    }
    return rule.runs_all_day() ? std::chrono::minutes{1} : std::chrono::minutes{180};
}

/// The zone whose wall time a change of zone must not repeat.
inline zone guarded_zone(const schedule& when, const zone& fallback) {
    return when.needs_zone() ? fallback : when.own_zone().value_or(fallback);
}

/// Call before the zone or its rules may change, so that `aim` knows which wall time has fired.
inline void note_offset(trigger_state& trigger, const zone& fallback) {
    if (!trigger.offset_noted && trigger.last != long_ago) {
        const std::chrono::seconds offset = guarded_zone(trigger.when, fallback).offset_at(trigger.last);
        trigger.last_offset = static_cast<std::int32_t>(offset.count());
        trigger.offset_noted = true;
    }
}

/// The last tick, or the later instant at which a new zone shows the wall time that it had. As in a fold, a rule
/// that runs all day goes on regardless.
inline instant done_until(const trigger_state& trigger, const schedule& rule, const zone& fallback) {
    const zone guarded = guarded_zone(trigger.when, fallback);
    if (!trigger.offset_noted || trigger.last == long_ago || rule.runs_all_day() || rule.is_one_shot() ||
        guarded_zone(rule, fallback) != guarded) {
        return trigger.last;
    }
    const auto moved_west = std::chrono::seconds{trigger.last_offset} - guarded.offset_at(trigger.last);
    return trigger.last + (std::max)(moved_west, std::chrono::seconds{0});
}

/// Gives each rule the floor `choose(rule, its floor so far)`, and aims at the first tick above them.
template <class Choose>
void set_floors(trigger_state& trigger, const zone& fallback, Choose choose) {
    if (!trigger.is_union()) {
        trigger.due = trigger.next_after(choose(trigger.when, long_ago), fallback);
        return;
    }
    std::vector<rule_floor>& floors = trigger.details.edit().floors;
    if (floors.empty()) {
        floors = split_rules(trigger.when);
    }
    instant lowest = never;
    instant highest = long_ago;
    for (rule_floor& one : floors) {
        one.floor = choose(one.rule, one.floor);
        lowest = (std::min)(lowest, one.floor);
        highest = (std::max)(highest, one.floor);
    }
    if (lowest == highest) {
        floors.clear();
    }
    trigger.due = trigger.next_after(lowest, fallback);
}

/// Aims at the first tick after `from` that is no repeat, unless the clock reads far less than it once did.
inline void aim(trigger_state& trigger, instant from, const time_context& at) {
    if (trigger.pace == pace::delay) {
        return;
    }
    trigger.catching_up = false;
    trigger.awaits_clock = !at.clock_is_set && trigger.pace != pace::elapsed;
    if (trigger.last == long_ago && at.clock_is_set && trigger.details->floors.empty()) {
        trigger.due = trigger.next_after(from, at.zone);
    } else {
        bool clock_was_wrong = false;
        set_floors(trigger, at.zone, [&](const schedule& rule, instant floor) {
            if (rule.needs_origin() || !at.clock_is_set) {
                return rule.needs_origin() ? from : never;
            }
            const bool is_far_back = trigger.last > at.now && trigger.last - at.now > step_tolerance(rule);
            clock_was_wrong = clock_was_wrong || is_far_back;
            // `last` is the whole union's, so after a step back only its floor says how far this rule had got.
            const bool keeps_floor = floor > at.now && floor != never && floor - at.now <= step_tolerance(rule);
            const instant lowest = keeps_floor ? (std::max)(from, floor) : from;
            return is_far_back ? from : (std::max)(lowest, done_until(trigger, rule, at.zone));
        });
        trigger.last = clock_was_wrong ? long_ago : trigger.last;
    }
    trigger.backdated = trigger.due <= at.now;
}

}  // namespace nextfire::detail
