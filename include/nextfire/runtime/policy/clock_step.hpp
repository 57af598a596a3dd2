#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

#include <nextfire/runtime/policy/aiming.hpp>

// What a step of the wall clock does to a trigger.
namespace nextfire::detail {

/// A step of the wall clock.
struct clock_step {
    std::chrono::milliseconds size{};
    /// If it puts right an earlier step back: the time up to which every tick had been dealt with before that one.
    instant restored = long_ago;
};

/// Moves what counts in elapsed time along with the wall clock.
inline void shift(trigger_state& trigger, std::chrono::milliseconds step) {
    if (trigger.pace == pace::delay && trigger.due != never) {
        trigger.due = (std::min)(saturating_add(trigger.due, step), never - one_ms);
    }
    if (trigger.has_origin()) {
        trigger.details.edit().origin = saturating_add(trigger.details->origin, step);
    }
    if (trigger.pace == pace::elapsed && trigger.last != long_ago) {
        trigger.last = saturating_add(trigger.last, step);
    }
}

/// Moves the trigger with the step that ended at `at.now` and, if it `is_live`, aims it anew.
inline void follow_step(trigger_state& trigger, bool is_live, const clock_step& step, const time_context& at) {
    shift(trigger, step.size);
    if (!is_live || trigger.pace == pace::delay) {
        return;
    }
    const instant before_due = trigger.due - one_ms;
    if (before_due >= at.now) {
        trigger.drop_carried();
    }
    bool clock_was_wrong = false;
    set_floors(trigger, at.zone, [&](const schedule& rule, instant floor) {
        if (rule.needs_origin()) {
            // Not from `due` alone, which a window may have put far ahead.
            return (std::max)((std::min)(before_due, at.now - step.size), floor) + step.size;
        }
        const instant cursor = (std::max)(before_due, floor);
        if (!at.clock_is_set || trigger.awaits_clock || rule.is_one_shot()) {
            return cursor;
        }
        const bool is_far_back = -step.size > step_tolerance(rule);
        clock_was_wrong = clock_was_wrong || is_far_back;
        return is_far_back ? (std::min)(cursor, at.now) : (std::max)(cursor, step.restored);
    });
    trigger.last = clock_was_wrong && trigger.last > at.now ? long_ago : trigger.last;
}

/// Remembers the last few steps back, so as to know one that is put right.
class rewind_log {
public:
    /// Takes note of a step that came after `settled`, up to which every tick has been dealt with, and ended at `now`.
    clock_step note(std::chrono::milliseconds size, instant settled, instant now) {
        constexpr std::chrono::minutes slack{1};
        constexpr std::size_t most_kept = 8;
        clock_step step{size};
        std::erase_if(rewinds_, [&](const rewind& earlier) {
            const bool is_put_right =
                size.count() > 0 && size >= earlier.size - slack && now >= earlier.settled - slack;
            step.restored = is_put_right ? (std::max)(step.restored, earlier.settled) : step.restored;
            return is_put_right || earlier.settled <= now - size;
        });
        if (-size > slack) {
            rewinds_.insert(rewinds_.begin(), {-size, settled});
            rewinds_.resize((std::min)(rewinds_.size(), most_kept));
        }
        return step;
    }

private:
    struct rewind {
        std::chrono::milliseconds size;
        instant settled;
    };

    std::vector<rewind> rewinds_;
};

}  // namespace nextfire::detail
