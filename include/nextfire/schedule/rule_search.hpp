#pragma once

#include <cstdint>
#include <optional>

#include <nextfire/schedule/entry_walls.hpp>
#include <nextfire/schedule/next_fire.hpp>
#include <nextfire/schedule/rule_entry.hpp>

// The fires of one entry's rule: after its roll, and before its limits and its shift. Times are as in search.hpp.

namespace nextfire::detail {

/// A `schedule_context` with nothing left open.
struct search_context {
    zone default_zone;
    std::int64_t anchor;
};

/// The one-shot `rule` on the day to which `one` rolls it; empty if there is no such day.
inline std::optional<elapsed_rule> rolled(elapsed_rule rule, const rule_entry& one, zone place) {
    if (!one.rolls()) {
        return rule;
    }
    const std::int64_t offset = rule.needs_zone() ? 0 : span_of(place, floor_div(rule.origin.ms, 1000)).offset;
    const std::int64_t wall = rule.origin.ms + offset * 1000;
    const std::int64_t day = floor_div(wall, ms_per_day);
    if (day < first_wall_day) {
        return std::nullopt;
    }
    const std::optional<std::int64_t> target = roller{one.adjusted->calendar, *one.adjusted->roll}.target_of(day);
    if (target && *target != day) {
        rule.origin = {wall + (*target - day) * ms_per_day, timestamp::form::wall};
    }
    return target ? std::optional{rule} : std::nullopt;
}

template <direction D>
std::int64_t seek_elapsed(const elapsed_rule& written, const rule_entry& one, const search_context& context,
                          std::int64_t from) {
    const zone place = one.zone_or(context.default_zone);
    const std::optional<elapsed_rule> rule = rolled(written, one, place);
    return rule ? rule->seek<D>(from, context.anchor, place, policy_of(one)) : beyond<D>;
}

/// The first fire at or past `from` among the RDATEs of `set` that are instants.
template <direction D>
std::int64_t seek_added_instants(const recurrence& set, const rule_entry& one, zone place, std::int64_t from) {
    const std::int64_t reach = one.rolls() ? step<D> * (longest_roll + 2) * ms_per_day : 0;
    const auto listed_from = [&](std::int64_t time) {
        return nearest_listed<D>(set.added, {time, timestamp::form::utc});
    };
    std::int64_t best = beyond<D>;
    for (std::int64_t time = listed_from(from - reach); time != beyond<D> && precedes<D>(time - reach, best);
         time = listed_from(time + step<D>)) {
        if (!recurrence_walls{set, place, policy_of(one)}.removes(time)) {
            best = nearer<D>(best, seek_elapsed<D>(elapsed_rule{}.from(instant_at(time)), one, {place, 0}, from));
        }
    }
    return best;
}

/// Whether the fire at `time` is the second of a fold, for a rule whose `UNTIL` came between the two.
inline bool repeats_past_until(const rule_entry& one, zone place, std::int64_t time) {
    const auto* set = rule_if<recurrence>(one);
    if (set == nullptr || one.policy.fold != in_fold::both || one.rolls()) {
        return false;
    }
    const entry_walls walls{one, place};
    return fire_finder{walls, place, policy_of(one)}.effect_on(time / 1000) == dst_effect::repeated &&
           !recurrence_walls{*set, place, policy_of(one)}.is_current_at(time / 1000);
}

/// The fires of the wall times of `one`.
template <direction D>
std::int64_t seek_walls(const rule_entry& one, zone place, std::int64_t from, std::int64_t limit) {
    for (;;) {
        const std::int64_t fire = seek_fire<D>(entry_walls{one, place}, place, policy_of(one), from, limit);
        if (fire == beyond<D> || !repeats_past_until(one, place, fire)) {
            return fire;
        }
        from = fire + step<D>;
    }
}

/// For an entry of any kind.
template <direction D>
std::int64_t seek_any_rule(const rule_entry& one, const search_context& context, std::int64_t from,
                           std::int64_t limit) {
    const zone place = one.zone_or(context.default_zone);
    std::int64_t fire = beyond<D>;
    if (const auto* elapsed = rule_if<elapsed_rule>(one)) {
        fire = seek_elapsed<D>(*elapsed, one, context, from);
    } else {
        fire = seek_walls<D>(one, place, from, limit);
    }
    if (const auto* set = rule_if<recurrence>(one); set != nullptr && set->adds_instants()) {
        fire = nearer<D>(fire, seek_added_instants<D>(*set, one, place, from));
    }
    return precedes<D>(limit, fire) ? beyond<D> : fire;
}

/// The usual kinds are searched without `entry_walls` in between.
template <direction D>
std::int64_t seek_rule(const rule_entry& one, const search_context& context, std::int64_t from, std::int64_t limit) {
    if (!one.rolls()) {
        const zone place = one.zone_or(context.default_zone);
        const auto* event = rule_if<calendar_event>(one);
        if (const cron* rule = event ? &event->times : rule_if<cron>(one)) {
            return seek_fire<D>(*rule, place, one.policy, from, limit);
        }
        if (const auto* rule = rule_if<frequency>(one)) {
            return seek_fire<D>(*rule, place, one.policy, from, limit);
        }
        if (const auto* rule = rule_if<elapsed_rule>(one)) {
            const std::int64_t fire = rule->seek<D>(from, context.anchor, place, one.policy);
            return precedes<D>(limit, fire) ? beyond<D> : fire;
        }
        if (const auto* set = rule_if<recurrence>(one); set != nullptr && set->is_plain()) {
            return seek_fire<D>(set->rules.front(), place, policy_of(one), from, limit);
        }
    }
    return seek_any_rule<D>(one, context, from, limit);
}

/// What DST did to the fire of the rule of `one` at `time`.
inline dst_effect dst_effect_of(const rule_entry& one, zone place, std::int64_t time) {
    if (const auto* written = rule_if<elapsed_rule>(one)) {
        const elapsed_rule rule = rolled(*written, one, place).value_or(*written);
        const bool is_in_gap = rule.needs_zone() && lookup_ms(place, rule.origin.ms).kind == wall_time_kind::gap;
        return is_in_gap && rule.is_once() ? dst_effect::moved : dst_effect::none;
    }
    const auto* set = rule_if<recurrence>(one);
    if (set != nullptr && seek_added_instants<direction::forward>(*set, one, place, time) == time) {
        return dst_effect::none;
    }
    const entry_walls walls{one, place};
    return fire_finder{walls, place, policy_of(one)}.effect_on(time / 1000);
}

}  // namespace nextfire::detail
