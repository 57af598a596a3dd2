#pragma once

#include <cstdint>

#include <nextfire/core/text.hpp>
#include <nextfire/schedule/entry_walls.hpp>
#include <nextfire/schedule/rule_entry.hpp>

// What can be said of one entry without searching it.

namespace nextfire::detail {

inline bool needs_origin(const rule_entry& one) {
    const auto* rule = rule_if<elapsed_rule>(one);
    return rule != nullptr && !rule->has_origin;
}

inline bool is_one_shot(const rule_entry& one) {
    const auto* rule = rule_if<elapsed_rule>(one);
    return rule != nullptr && rule->is_once();
}

inline bool needs_zone(const rule_entry& one) {
    const auto* rule = rule_if<elapsed_rule>(one);
    return !one.has_zone && (rule == nullptr || rule->needs_zone() || one.rolls() ||
                             (one.limited != nullptr && one.limited->needs_zone()));
}

inline bool runs_all_day(const rule_entry& one) {
    if (const auto* rule = rule_if<elapsed_rule>(one)) {
        return rule->has_origin && !rule->is_once() && rule->period <= 3'600'000;
    }
    return entry_walls{one, zone{}}.rhythm() == rhythm::all_day;
}

template <class... Numbers>
constexpr std::uint64_t hash_numbers(Numbers... numbers) {
    std::uint64_t hash = 0;
    ((hash = mix_bits(hash + static_cast<std::uint64_t>(numbers))), ...);
    return hash;
}

inline std::uint64_t hash_of(const cron_fields& is) {
    return hash_numbers(is.seconds, is.minutes, std::uint64_t{is.hours} << 32U | is.month_days,
                        is.weekdays << 16U | is.months, is.has_years ? is.years.nearest<direction::forward>(0) : 0);
}

inline std::uint64_t hash_of(const frequency_grid& is) {
    return hash_numbers(is.count, is.unit, is.origin, is.days, is.times[0]);
}

inline std::uint64_t hash_of(const elapsed_rule& rule) {
    return hash_numbers(rule.period, rule.origin.ms);
}

inline std::uint64_t hash_of(const cron& rule) {
    return hash_of(access::inside(rule));
}

inline std::uint64_t hash_of(const frequency& rule) {
    return hash_of(access::inside(rule));
}

inline std::uint64_t hash_of(const calendar_event& event) {
    return hash_of(event.times);
}

inline std::uint64_t hash_of(const business_day_rule& rule) {
    return hash_numbers(hash_of(rule.months), rule.days.from_start, rule.days.from_end);
}

inline std::uint64_t hash_of(const recurrence& set) {
    std::uint64_t hash = hash_numbers(set.removed.size(), set.added.empty() ? 0 : set.added.front().ms);
    for (const rrule_pattern& rule : set.rules) {
        hash = hash_numbers(hash, hash_of(rule.as_cron()), rule.open().first, rule.open().last, rule.parts.interval);
    }
    return hash;
}

/// Covers what commonly differs between schedules; the rest is left to `==`.
inline std::uint64_t hash_of(const rule_entry& one) {
    std::uint64_t hash = visit_rule(one, [](const auto& rule) { return hash_of(rule); });
    for (const char c : one.has_zone ? one.own_zone.name() : "") {
        hash = hash * 31 + static_cast<unsigned char>(to_lower(c));
    }
    if (const limits* is = one.limited.get()) {  // As differences, so that limits which remove nothing add nothing.
        hash += hash_numbers(is->window.first - open_window.first, is->window.last - open_window.last,
                             is->wall_window.first - open_window.first, is->wall_window.last - open_window.last);
    }
    return hash + static_cast<std::uint64_t>(one.shift());
}

}  // namespace nextfire::detail
