#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/aiming.hpp>
#include <nextfire/runtime/policy/overdue.hpp>

// What an edit does to one trigger. It causes no run, and loses no tick: each that was due but *unseen* by the
// scheduler is missed, or else stays due because the new schedule has it too. Those missed are added to `missed`.
namespace nextfire::detail {

/// What an edit of a trigger needs to know of its job.
struct edit_context {
    const job_options* options = nullptr;  ///< As the edit leaves them.
    time_context at{};
    bool was_active = true;  ///< Whether the job had ticks before the edit: it was neither paused nor finished.
    bool is_active = true;   ///< The same, after it.
};

/// What a trigger should become.
struct trigger_change {
    const schedule* when = nullptr;  ///< Null to keep its own.
    bool enabled = true;
    std::optional<instant> since{};
};

/// Time spent switched off has no ticks, but a one-shot that passes in it has to leave a trace. A delay just waits.
inline bool has_unseen_ticks(const trigger_state& trigger, const edit_context& job) {
    return trigger.due <= job.at.now && trigger.pace != pace::delay &&
           ((job.was_active && trigger.enabled) || trigger.when.is_one_shot());
}

inline void miss_unseen(trigger_state& trigger, const edit_context& job, std::vector<tick_stretch>& missed) {
    if (has_unseen_ticks(trigger, job)) {
        missed.push_back(miss_until(trigger, latest_due(trigger, job.at.now, job.at.zone), job.at.zone));
    }
}

/// The unseen ticks that `when` has too, in order: the latest, as many as `catch_up` could run.
inline std::vector<instant> shared_ticks(const trigger_state& trigger, const schedule& when, const edit_context& job) {
    const zone& fallback = job.at.zone;
    const schedule_context context{fallback, trigger.has_origin() ? trigger.details->origin : job.at.ceiling};
    std::vector<instant> shared;
    // Each schedule in turn leaps back to the other's tick. Two that seldom meet are not searched to the end.
    instant tick = latest_due(trigger, job.at.now, fallback);
    for (std::uint64_t leaps = 0; tick >= trigger.due && leaps < most_missed_counted;) {
        const instant theirs = when.previous(tick + one_ms, context).value_or(long_ago);
        if (theirs != tick) {
            tick = trigger.previous_before(theirs + one_ms, fallback);
            ++leaps;
            continue;
        }
        shared.push_back(tick);
        tick = std::ssize(shared) < most_caught_up(*job.options) ? trigger.previous_before(tick, fallback) : long_ago;
    }
    std::reverse(shared.begin(), shared.end());
    return shared;
}

/// As `miss_unseen`, but for the ticks in `kept`, of which there is at least one.
inline void miss_unseen_around(trigger_state& trigger, const std::vector<instant>& kept, const edit_context& job,
                               std::vector<tick_stretch>& missed) {
    const zone& fallback = job.at.zone;
    instant first = trigger.due;
    for (const instant tick : kept) {
        if (first < tick) {
            missed.push_back(stretch_of(trigger, first, trigger.previous_before(tick, fallback), fallback));
        }
        first = trigger.next_after(tick, fallback);
    }
    if (first <= job.at.now) {
        missed.push_back(stretch_of(trigger, first, latest_due(trigger, job.at.now, fallback), fallback));
        trigger.pass(missed.back().last, trigger.due);
    }
}

/// Aims a trigger whose schedule is new: from now, or from `since`.
///
/// A lone one-shot is not lost to the moment that it takes to add it. Under `grace` old it runs; older, it is missed.
inline void aim_anew(trigger_state& trigger, std::optional<instant> since, const edit_context& job,
                     std::vector<tick_stretch>& missed) {
    const time_context& at = job.at;
    if (since > at.now) {
        trigger.details.edit().since = *since;
    }
    const bool is_lone_one_shot = !trigger.is_union() && trigger.when.is_one_shot();
    const instant by_default = is_lone_one_shot ? long_ago : at.now;
    aim(trigger, since ? saturating_add(*since, -one_ms) : by_default, at);
    if (!is_lone_one_shot || !trigger.backdated) {
        return;
    }
    if (at.now - trigger.due < job.options->grace) {
        trigger.backdated = false;
    } else if (!since) {
        missed.push_back(miss_until(trigger, trigger.due, at.zone));
    }
}

inline trigger_state new_trigger(const trigger& given, std::uint32_t key, const edit_context& job,
                                 std::vector<tick_stretch>& missed) {
    trigger_state made{.key = key, .enabled = given.enabled};
    if (!given.name.empty()) {
        made.details.edit().name = shared_name{given.name};
    }
    made.assign(given.when, given.since.value_or(job.at.ceiling));
    aim_anew(made, given.since, job, missed);
    return made;
}

/// Whether `a` and `b` would be equal if they were in one zone.
inline bool differ_only_in_zone(const schedule& a, const schedule& b) {
    const auto in_utc = [](const schedule& when) {
        rule_list all;
        for (const rule_list& one : access::inside(when)) {
            rule_list copy = one.clone();
            copy.edit().set_zone(zone::utc());
            all.add(copy);
        }
        return access::make<schedule>(std::move(all));
    };
    return in_utc(a) == in_utc(b);
}

/// What the intervals of `when` count from, as the trigger's new schedule. Elapsed time is the same in every zone.
inline instant origin_for(const trigger_state& trigger, const schedule& when, const edit_context& job) {
    return trigger.has_origin() && differ_only_in_zone(trigger.when, when) ? trigger.details->origin : job.at.ceiling;
}

inline void reschedule_trigger(trigger_state& trigger, const trigger_change& change, const edit_context& job,
                               std::vector<tick_stretch>& missed) {
    // With a `since`, the new schedule says for itself which past ticks it has.
    const bool stays_live = job.was_active && trigger.enabled && job.is_active && change.enabled;
    const bool may_share = stays_live && !change.since && has_unseen_ticks(trigger, job);
    std::vector<instant> shared = may_share ? shared_ticks(trigger, *change.when, job) : std::vector<instant>{};
    if (shared.empty()) {
        miss_unseen(trigger, job, missed);
    } else {
        miss_unseen_around(trigger, shared, job, missed);
    }
    trigger.assign(*change.when, change.since.value_or(origin_for(trigger, *change.when, job)));
    if (shared.empty()) {
        aim_anew(trigger, change.since, job, missed);
        return;
    }
    trigger.due = shared.front();
    trigger.catching_up = false;
    trigger.details.edit().carried = std::move(shared);
    trigger.details.edit().carried_until = job.at.now;
}

/// After the zone or its rules have changed. An overdue tick stays if the new rules have it too.
inline void follow_zone(trigger_state& trigger, const edit_context& job, std::vector<tick_stretch>& missed) {
    if (trigger.due > job.at.now || trigger.next_after(trigger.due - one_ms, job.at.zone) != trigger.due) {
        miss_unseen(trigger, job, missed);
        if (!trigger.details->floors.empty()) {
            trigger.details.edit().floors.clear();  // They are instants of the old zone's wall times.
        }
        aim(trigger, job.at.now, job.at);
    }
}

/// Returns whether the trigger has a new schedule. If it has not, and stays on or off, it keeps its place.
inline bool revise_trigger(trigger_state& trigger, const trigger_change& change, const edit_context& job,
                           std::vector<tick_stretch>& missed) {
    const bool is_new = change.when != nullptr && (trigger.pace == pace::delay || *change.when != trigger.when);
    const bool is_live = job.is_active && change.enabled;
    if (is_new) {
        reschedule_trigger(trigger, change, job, missed);
    } else if (change.since && change.enabled && !trigger.enabled) {
        trigger.assign(trigger.when, *change.since);
        aim_anew(trigger, change.since, job, missed);
    } else if (is_live != (job.was_active && trigger.enabled)) {
        miss_unseen(trigger, job, missed);
        if (is_live) {
            aim(trigger, job.at.now, job.at);
        }
    }
    trigger.enabled = change.enabled;
    return is_new;
}

}  // namespace nextfire::detail
