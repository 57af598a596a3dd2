#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include <nextfire/core/compose.hpp>
#include <nextfire/rules/cron/text.hpp>
#include <nextfire/rules/english.hpp>
#include <nextfire/rules/on_calendar/event.hpp>

// Writes a calendar event in full, as systemd reads it too.

namespace nextfire::detail {

/// Appends `bits` as "1,2,5..9", with `name` for each value.
template <class Name>
void append_calendar_runs(std::string& out, std::uint64_t bits, Name name) {
    const char* joint = "";
    for_each_run(bits, [&](int first, int last) {
        append(out, first == last ? "{}{}" : "{}{}..{}", {joint, name(first), name(last)});
        joint = ",";
    });
}

inline void append_calendar_values(std::string& out, std::uint64_t bits, const field_spec& field) {
    const value_range even = as_progression(bits, field);
    if (even.stride > 1 && std::popcount(bits) > 3) {
        append(out, even.last + even.stride > field.high ? "{}" : "{}..{}", {padded{even.first}, padded{even.last}});
        append(out, "/{}", {even.stride});
    } else {
        append_calendar_runs(out, bits, [](int value) { return padded{value}; });
    }
}

inline void append_calendar_component(std::string& out, std::uint64_t bits, const field_spec& field) {
    if (bits == bit_range(field.low, field.high)) {
        out.append("*");
    } else {
        append_calendar_values(out, bits, field);
    }
}

inline void append_calendar_years(std::string& out, const year_set& years) {
    const char* joint = "";
    for_each_year_run(years, [&](value_range run) {
        append(out, run.first == run.last ? "{}{}" : "{}{}..{}", {joint, run.first, run.last});
        append(out, run.stride == 1 ? "" : "/{}", {run.stride});
        joint = ",";
    });
}

inline void append_calendar_date(std::string& out, const cron_fields& fields) {
    if (fields.has_years) {
        append_calendar_years(out, fields.years);
    } else {
        out.append("*");
    }
    append_calendar_component(out.append("-"), fields.months, month_field);
    if (fields.days_from_end == 0) {
        append_calendar_component(out.append("-"), fields.month_days, month_day_field);
        return;
    }
    std::uint64_t places = 0;
    for (int place = 1; place <= 31; ++place) {
        places |= has_bit(fields.days_from_end, 32 - place) ? bit(place) : 0;
    }
    append_calendar_runs(out.append("~"), places, [](int place) { return padded{place}; });
}

/// "OnCalendar=Mon..Fri *-*-* 09:00:00"
inline std::string calendar_event_text(const calendar_event& event) {
    const cron_fields& fields = access::inside(event.times);
    std::string out = "OnCalendar=";
    if (!fields.any_weekday()) {
        append_calendar_runs(out, from_monday(fields.plain_weekdays()),
                             [](int day) { return slice(weekday_names[static_cast<std::size_t>(day + 1) % 7], 0, 3); });
        out.append(" ");
    }
    append_calendar_date(out, fields);
    append_calendar_component(out.append(" "), fields.hours, hour_field);
    // In some hours only, a star here asks for both passes of a fold, so it is written only if it was read.
    if (fields.minute_star || fields.hours == all_hours) {
        append_calendar_component(out.append(":"), fields.minutes, minute_field);
    } else {
        append_calendar_values(out.append(":"), fields.minutes, minute_field);
    }
    append_calendar_component(out.append(":"), fields.seconds, second_field);
    return out;
}

}  // namespace nextfire::detail
