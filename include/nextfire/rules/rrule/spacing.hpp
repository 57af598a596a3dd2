#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include <nextfire/rules/rrule/pattern.hpp>
#include <nextfire/rules/rrule/resolve.hpp>
#include <nextfire/rules/spacing.hpp>

namespace nextfire::detail {

/// A cron rule that has on every day each time of day at which `rule` can match.
inline cron_fields daily_times_of(const rrule_pattern& rule) {
    const cron_fields& fields = rule.as_cron();
    cron_fields daily = cron_fields::each_midnight();
    if (fields.times_per_day() != 0) {
        daily.hours = fields.hours;
        daily.minutes = fields.minutes;
        daily.seconds = fields.seconds;
    }
    daily.normalise(false, false);
    return daily;
}

/// Whether it is plain, without a search, that no two matches of `rule` are less than `least` milliseconds apart.
inline bool plainly_keeps_apart(const rrule_pattern& rule, std::int64_t least) {
    const rrule_parts& parts = rule.parts;
    const auto is_single_within = [&](rrule_unit unit, std::uint64_t values) {
        return parts.unit <= unit || std::has_single_bit(values);
    };
    const bool is_even_grid = parts.unit <= rrule_unit::day && is_single_within(rrule_unit::hour, parts.hours) &&
                              is_single_within(rrule_unit::minute, parts.minutes) &&
                              is_single_within(rrule_unit::second, parts.seconds);
    const cron_fields daily = daily_times_of(rule);
    return (is_even_grid && parts.interval * length_of(parts.unit) * 1000 >= least) ||
           !spacing_below(rule_view{daily}, least, true);
}

/// Refuses `rule`, read from `text`, if two of its matches can be less than `least` milliseconds apart.
inline bool check_rrule_spacing(const rrule_pattern& rule, std::string_view text, std::int64_t least,
                                diagnosis& mistakes) {
    if (least <= 1000 || plainly_keeps_apart(rule, least)) {
        return true;
    }
    spacing_walk walk{least};
    const auto seek = [&](std::int64_t from) {
        walk.spend(steps_per_leap(rule.parts));
        return rule_view{rule}.seek_ms(from);
    };
    return walk.check(seek, seek, {}, text, mistakes);
}

}  // namespace nextfire::detail
