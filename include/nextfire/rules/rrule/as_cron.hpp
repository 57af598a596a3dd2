#pragma once

#include <cstdint>
#include <numeric>

#include <nextfire/rules/cron/field_spec.hpp>
#include <nextfire/rules/cron/fields.hpp>
#include <nextfire/rules/rrule/periods.hpp>

// Most of what an RRULE says, cron can say too, and its search is quick. These find the narrowest cron rule that has
// all the matches of an RRULE.

namespace nextfire::detail {

/// Whether a day that a month lacks can be named, and `SKIP` then moves it.
inline bool moves_days(const rrule_parts& parts) {
    const bool may_lack = (parts.month_days.from_start | parts.month_days.from_end) >> 29U != 0;
    return parts.skip != rrule_skip::omit && parts.unit >= rrule_unit::month && may_lack;
}

inline bool is_cron_weekday(const rrule_parts& parts, nth_weekday day) {
    return !parts.counts_weekdays_in_year() && day.place >= -1;
}

/// Whether the cron rule has days that the BY parts do not choose.
inline bool has_days_beyond_cron(const rrule_parts& parts) {
    bool is_beyond = !parts.year_days.empty() || !parts.weeks.empty();
    for (const nth_weekday day : parts.nth_weekdays) {
        is_beyond = is_beyond || !is_cron_weekday(parts, day);
    }
    return is_beyond;
}

/// The field of cron that counts in `unit`, if there is one that repeats with the same length each time.
inline const field_spec* cron_field_of(rrule_unit unit) {
    switch (unit) {
        case rrule_unit::second:
            return &second_field;
        case rrule_unit::minute:
            return &minute_field;
        case rrule_unit::hour:
            return &hour_field;
        case rrule_unit::month:
            return &month_field;
        default:
            return nullptr;
    }
}

/// Whether the cron rule has periods that `INTERVAL` passes over. It has none for 6 hours or 3 months, but has for 7.
inline bool has_interval_beyond_cron(const rrule_parts& parts) {
    const field_spec* field = cron_field_of(parts.unit);
    return parts.interval > 1 && (field == nullptr || field->size() % parts.interval != 0);
}

/// The values of `field` that are `named`, or else all, less those that `INTERVAL` never comes to.
inline std::uint64_t cron_values(const rrule_parts& parts, std::uint64_t named, const field_spec& field) {
    const std::uint64_t values = named != 0 ? named : bit_range(field.low, field.high);
    if (parts.interval == 1 || cron_field_of(parts.unit) != &field) {
        return values;
    }
    const std::int64_t start = *parts.start;
    const std::int64_t units = field.kind == field_kind::month ? date_of(floor_div(start, seconds_per_day)).month - 1
                                                               : floor_div(start, length_of(parts.unit));
    const int stride = std::gcd(parts.interval, field.size());
    return values & value_range{field.low + static_cast<int>(floor_mod(units, stride)), field.high, stride}.bits(field);
}

inline void add_cron_weekdays(const rrule_parts& parts, cron_fields& fields) {
    fields.weekdays = (parts.names_weekdays() ? parts.weekdays : one_week) * each_week;
    for (const nth_weekday day : parts.nth_weekdays) {
        if (!is_cron_weekday(parts, day)) {
            fields.weekdays |= bit(day.weekday) * each_week;
        } else if (day.place == -1) {
            fields.last_weekdays |= static_cast<std::uint8_t>(bit(day.weekday));
        } else {
            fields.weekdays |= bit(7 * (day.place - 1) + day.weekday);
        }
    }
}

/// It leaves out the days that `SKIP` moves. A field may come out empty, and then the rule has no match.
inline void write_as_cron(const rrule_parts& parts, cron_fields& fields) {
    fields.seconds = cron_values(parts, parts.seconds, second_field);
    fields.minutes = cron_values(parts, parts.minutes, minute_field);
    fields.hours = static_cast<std::uint32_t>(cron_values(parts, parts.hours, hour_field));
    fields.months = static_cast<std::uint16_t>(cron_values(parts, parts.months, month_field));
    fields.month_days = parts.month_days.empty() ? all_month_days : parts.month_days.from_start;
    fields.days_from_end = parts.month_days.from_end_as_days();
    add_cron_weekdays(parts, fields);
    fields.normalise(false, false);
}

}  // namespace nextfire::detail
