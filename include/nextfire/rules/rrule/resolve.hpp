#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/rrule/pattern.hpp>

// What is done once, as a rule is read, so that each search is quick. Work is counted in the steps of search_cost.hpp.

namespace nextfire::detail {

/// How many steps all the rules of one text may take to resolve: a fraction of a second.
inline constexpr std::int64_t most_resolving_steps = 4'000'000;

/// How many steps one leap of the search is worth.
inline std::int64_t steps_per_leap(const rrule_parts& parts) {
    const bool lists_days = !parts.positions.empty() || moves_days(parts);
    const std::int64_t months = lists_days && parts.unit == rrule_unit::year ? 13 : 1;
    const std::int64_t per_month = 1 + (lists_days ? 1 : 0) + (parts.weeks.empty() ? 0 : 2);
    return months * (per_month + static_cast<std::int64_t>(parts.listed_values()) / 8);
}

/// Into how many unbroken stretches of a day `BYHOUR`, `BYMINUTE` and `BYSECOND` confine a rule that they limit.
inline std::int64_t stretches_per_day(const rrule_pattern& rule) {
    const auto runs = [](std::uint64_t bits) { return std::popcount(bits & ~(bits << 1U)); };
    const cron_fields& fields = rule.as_cron();
    if (rule.parts.unit == rrule_unit::second && rule.parts.seconds != 0) {
        return std::int64_t{std::popcount(fields.hours)} * std::popcount(fields.minutes) * runs(rule.parts.seconds);
    }
    if (rule.parts.unit <= rrule_unit::minute && rule.parts.minutes != 0) {
        return std::int64_t{std::popcount(fields.hours)} * runs(rule.parts.minutes);
    }
    return runs(rule.parts.hours);
}

/// At most how many leaps a search takes while it passes over `days` that have no match.
inline std::int64_t leaps_within(const rrule_pattern& rule, std::int64_t days) {
    const rrule_parts& parts = rule.parts;
    const bool checks_days = has_days_beyond_cron(parts);
    if (rule.is_cron() || (rule.meets_every_day() && !checks_days)) {
        return 4;
    }
    // Each period takes one leap to it and one out of it, and one for each month that has no chosen day.
    const std::int64_t stride =
        rule.meets_every_day() ? length_of(rrule_unit::month) : parts.interval * length_of(parts.unit);
    const std::int64_t periods = days * seconds_per_day / stride;
    // A leap that misses one stretch of the day goes on to the next.
    const std::int64_t tried =
        parts.limits_times() ? std::min<std::int64_t>(periods, days * stretches_per_day(rule)) : periods;
    return (tried + 2) * (checks_days && parts.unit == rrule_unit::year ? 16 : 2);
}

/// Finds the last match that `COUNT` allows. False if that takes more than `steps_left`.
NEXTFIRE_GNU(noinline) inline bool resolve_count(rrule_pattern& rule, std::int64_t& steps_left) {
    // Searches start in 1970, and DTSTART may be in the year 0.
    constexpr std::int64_t cycles = 5;
    const rrule_pattern later = rule.postponed(cycles);
    const std::int64_t weight = steps_per_leap(rule.parts);
    std::int64_t leaps_left = steps_left / weight;
    std::int64_t match = later.open().first - 1;
    int counted = 0;
    for (; counted < *rule.parts.count && match != beyond<direction::forward> && --leaps_left >= 0; ++counted) {
        match = later.seek<direction::forward>(match + 1, leaps_left);
    }
    if (match != beyond<direction::forward> || counted == 1) {
        rule.end_at(match == beyond<direction::forward> ? first_wall - 1
                                                        : match - cycles * days_per_cycle * seconds_per_day);
    }
    steps_left = leaps_left * weight;
    return leaps_left >= 0;
}

/// Whether the dates of `rule` have no match whatever its `INTERVAL`, or its times none whatever its dates. Each half
/// repeats far sooner than the whole.
inline bool dates_or_times_never_match(const rrule_pattern& rule, std::int64_t& leaps_left) {
    rrule_pattern dates = rule;
    dates.parts.interval = 1;
    rrule_pattern times = rule;
    times.parts.months = 0;
    times.parts.month_days = {};
    times.parts.year_days.clear();
    const auto is_barren = [&](rrule_pattern& half) {
        half.compile();
        return half.seek<direction::forward>(first_wall, leaps_left) == beyond<direction::forward> && leaps_left >= 0;
    };
    return is_barren(dates) || is_barren(times);
}

/// Sets `longest_search`. False if that takes more than `steps_left`.
///
/// A search ends after one repeat of the rule. Where even that is long, as for a grid of seconds that must also meet
/// certain times in certain months, it looks for a match after each stretch of all time: no search can pass one.
NEXTFIRE_GNU(noinline) inline bool bound_search(rrule_pattern& pattern, std::int64_t& steps_left) {
    constexpr std::int64_t few_leaps = 1'300'000;
    const std::int64_t weight = steps_per_leap(pattern.parts);
    const std::int64_t first = pattern.open().first;
    const std::int64_t days_open = std::max<std::int64_t>(pattern.open().last - first, 0) / seconds_per_day + 1;
    const std::int64_t repeat = pattern.meets_every_day() ? days_per_cycle : pattern.days_to_repeat();
    const std::int64_t leaps = leaps_within(pattern, std::min<std::int64_t>(days_open, repeat));
    pattern.longest_search = leaps * weight;
    if (leaps <= few_leaps) {
        return true;
    }
    const std::int64_t stretch = (few_leaps * std::min<std::int64_t>(days_open, repeat) / leaps + 1) * seconds_per_day;
    std::int64_t leaps_left = steps_left / weight;
    if (dates_or_times_never_match(pattern, leaps_left)) {
        pattern.end_at(first - 1);
        pattern.longest_search = 0;
        steps_left = leaps_left * weight;
        return true;
    }
    std::int64_t longest = 0;
    for (std::int64_t from = first; from <= pattern.open().last && leaps_left >= 0; from += stretch) {
        const std::int64_t before = leaps_left;
        from = pattern.seek<direction::forward>(from, leaps_left);
        longest = std::max<std::int64_t>(longest, before - leaps_left);
    }
    pattern.longest_search = (few_leaps + longest) * weight;
    steps_left = leaps_left * weight;
    return leaps_left >= 0;
}

/// Makes `rule`, whose parts were read from `text`, ready to be searched.
inline bool resolve(rrule_pattern& rule, std::string_view text, std::int64_t& steps_left, diagnosis& mistakes) {
    rule.compile();
    if (rule.parts.count && !resolve_count(rule, steps_left)) {
        return mistakes.fail(text, "it would take too long to find where COUNT ends; write a smaller one, or UNTIL");
    }
    return rule.is_cron() || bound_search(rule, steps_left) ||
           mistakes.fail(text,
                         "INTERVAL meets the BY parts of this rule so seldom, if ever, that a search could take over a "
                         "second; write a longer FREQ, or an INTERVAL that divides the hour or the day");
}

}  // namespace nextfire::detail
