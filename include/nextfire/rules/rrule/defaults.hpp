#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/rrule/parts.hpp>

// Fills in, from DTSTART, what a rule leaves open.

namespace nextfire::detail {

/// What a rule needs DTSTART to tell it of its days.
struct open_days {
    bool weekday = false;
    bool month_day = false;
    bool month = false;
};

inline open_days open_days_of(const rrule_parts& parts) {
    const bool names_days = parts.names_weekdays() || !parts.year_days.empty();
    const bool names_none = !names_days && parts.month_days.empty();
    const bool has_weeks = !parts.weeks.empty();
    return {.weekday = names_none && (parts.unit == rrule_unit::week || has_weeks),
            .month_day = names_none && parts.unit >= rrule_unit::month && !has_weeks,
            .month = !names_days && parts.unit == rrule_unit::year && !has_weeks && parts.months == 0};
}

/// The bits that `BYHOUR`, `BYMINUTE` and `BYSECOND` have if they are left out. Those of the rule's unit and longer
/// ones have none.
struct default_times {
    std::uint64_t hours;
    std::uint64_t minutes;
    std::uint64_t seconds;

    explicit default_times(const rrule_parts& parts)
        : default_times{parts.unit, static_cast<int>(floor_mod(parts.start.value_or(0), seconds_per_day))} {}

private:
    default_times(rrule_unit unit, int time)
        : hours{unit > rrule_unit::hour ? bit(time / 3600) : 0},
          minutes{unit > rrule_unit::minute ? bit(time / 60 % 60) : 0},
          seconds{unit > rrule_unit::second ? bit(time % 60) : 0} {}
};

inline void fill_days(rrule_parts& parts, open_days open, std::int64_t day) {
    if (open.weekday) {
        parts.weekdays = static_cast<std::uint8_t>(bit(weekday_of(day)));
    }
    if (open.month_day) {
        parts.month_days.add(date_of(day).day);
    }
    if (open.month) {
        parts.months = bit(date_of(day).month);
    }
}

/// Refuses a rule that has no DTSTART, unless it needs none.
inline bool check_needs_no_start(const rrule_parts& parts, open_days open, std::string_view text, diagnosis& mistakes) {
    const char* need = nullptr;
    if (parts.count) {
        need = "COUNT counts from DTSTART";
    } else if (parts.interval > 1) {
        need = "INTERVAL counts from DTSTART";
    } else if (open.weekday || open.month_day || open.month) {
        need = open.weekday || open.month_day ? "this rule takes its day from DTSTART"
                                              : "this rule takes its month from DTSTART";
    }
    return need == nullptr ||
           mistakes.fail(
               text, "{}, and there is none; put one first, as in 'DTSTART:20270105T090000 RRULE:FREQ=WEEKLY'", {need});
}

/// Completes `parts`, which were read from `text`.
inline bool fill_from_start(rrule_parts& parts, std::optional<timestamp> start, std::string_view text,
                            diagnosis& mistakes) {
    const open_days open = open_days_of(parts);
    if (start) {
        parts.start = start->ms / 1000;
        fill_days(parts, open, floor_div(start->ms, ms_per_day));
    } else if (!check_needs_no_start(parts, open, text, mistakes)) {
        return false;
    }
    const bool ignores_times = start && start->kind == timestamp::form::date;
    const default_times usual{parts};
    parts.hours = parts.hours == 0 || ignores_times ? usual.hours : parts.hours;
    parts.minutes = parts.minutes == 0 || ignores_times ? usual.minutes : parts.minutes;
    parts.seconds = parts.seconds == 0 || ignores_times ? usual.seconds : parts.seconds;
    if (parts.unit == rrule_unit::second && ignores_times && !parts.positions.empty()) {
        parts.seconds = bit_range(0, 59);  // So that BYSETPOS is not left alone in the rule's text.
    }
    return true;
}

}  // namespace nextfire::detail
