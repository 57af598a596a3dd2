#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/rrule/defaults.hpp>
#include <nextfire/rules/rrule/parts.hpp>

// Writes iCalendar. A rule's days are always spelled out, since libraries differ on what DTSTART fills in.

namespace nextfire::detail {

/// "20270105T090000"
inline std::string icalendar_time(timestamp stamp) {
    std::string text;
    append_timestamp(text, stamp);
    std::erase(text, '-');
    std::erase(text, ':');
    return text;
}

/// ";TZID=Europe/Berlin", or nothing if `zone_name` is empty.
inline std::string zone_parameter(std::string_view zone_name) {
    if (zone_name.empty()) {
        return {};
    }
    return compose(zone_name.find_first_of(":;,") == std::string_view::npos ? ";TZID={}" : ";TZID=\"{}\"", {zone_name});
}

/// "DTSTART;TZID=Europe/Berlin:20270105T090000"
inline std::string start_text(std::int64_t start, std::string_view zone_name) {
    const bool is_utc = zone_name == "UTC";
    return compose("DTSTART{}:{}",
                   {zone_parameter(is_utc ? "" : zone_name),
                    icalendar_time({start * 1000, is_utc ? timestamp::form::utc : timestamp::form::wall})});
}

/// Writes one RRULE.
class rrule_writer {
public:
    explicit rrule_writer(const rrule_parts& parts) : parts_{parts} {}

    /// "RRULE:FREQ=MONTHLY;BYDAY=-1FR"
    std::string text() {
        out_ = compose("RRULE:FREQ={}", {rrule_unit_names[static_cast<std::size_t>(parts_.unit)]});
        append(out_, parts_.interval == 1 ? "" : ";INTERVAL={}", {parts_.interval});
        days();
        times();
        list("BYSETPOS", parts_.positions);
        append(out_, parts_.week_start == 1 ? "" : ";WKST={}", {rrule_weekday_names[parts_.week_start]});
        append(out_, parts_.skip == rrule_skip::omit ? "" : ";RSCALE=GREGORIAN;SKIP={}",
               {rrule_skip_names[static_cast<std::size_t>(parts_.skip)]});
        if (parts_.count) {
            append(out_, ";COUNT={}", {*parts_.count});
        } else if (parts_.until) {
            append(out_, ";UNTIL={}", {icalendar_time(*parts_.until)});
        }
        return out_;
    }

private:
    /// Starts another value of the part `name`.
    std::string& item(std::string_view name) {
        append(out_, name == last_name_ ? "," : ";{}=", {name});
        last_name_ = name;
        return out_;
    }

    void list(std::string_view name, const std::vector<int>& values) {
        for (const int value : values) {
            append(item(name), "{}", {value});
        }
    }

    void bits(std::string_view name, std::uint64_t values) {
        for (; values != 0; values &= values - 1) {
            append(item(name), "{}", {first_bit<direction::forward>(values)});
        }
    }

    void days() {
        bits("BYMONTH", parts_.months);
        list("BYWEEKNO", parts_.weeks);
        list("BYYEARDAY", parts_.year_days);
        parts_.month_days.for_each([&](int place) { append(item("BYMONTHDAY"), "{}", {place}); });
        for (int day = 1; day <= 7; ++day) {
            if (has_bit(parts_.weekdays, day % 7)) {
                item("BYDAY").append(rrule_weekday_names[static_cast<std::size_t>(day % 7)]);
            }
        }
        for (const auto [weekday, place] : parts_.nth_weekdays) {
            append(item("BYDAY"), "{}{}", {place, rrule_weekday_names[static_cast<std::size_t>(weekday)]});
        }
    }

    /// Those that DTSTART gives are left out, unless `BYSETPOS` would then stand alone.
    void times() {
        const default_times usual{parts_};
        const bool needs_some = !parts_.positions.empty() && last_name_.empty();
        bits("BYHOUR", needs_some || parts_.hours != usual.hours ? parts_.hours : 0);
        bits("BYMINUTE", needs_some || parts_.minutes != usual.minutes ? parts_.minutes : 0);
        bits("BYSECOND", needs_some || parts_.seconds != usual.seconds ? parts_.seconds : 0);
    }

    const rrule_parts& parts_;
    std::string out_;
    std::string_view last_name_;
};

}  // namespace nextfire::detail
