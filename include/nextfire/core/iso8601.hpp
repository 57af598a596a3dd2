#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/instant.hpp>
#include <nextfire/core/pasted_text.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/core/scanner.hpp>

namespace nextfire {
namespace detail {

/// An ISO 8601 text as it was written. Only one with an offset names an instant without the help of a zone.
struct timestamp {
    enum class form : std::uint8_t { date, wall, utc };

    std::int64_t ms = 0;  ///< Since 1970-01-01T00:00, on the wall clock or in UTC.
    form kind = form::utc;

    friend constexpr bool operator==(timestamp, timestamp) = default;
};

/// The last millisecond of `stamp`: a date stands for its whole day.
constexpr std::int64_t last_ms_of(timestamp stamp) {
    return stamp.kind == timestamp::form::date ? saturating_sum(stamp.ms, ms_per_day - 1) : stamp.ms;
}

/// Reads one timestamp, in the extended (2027-03-14T06:00) or the basic (20270314T0600) form.
class timestamp_parser {
public:
    constexpr timestamp_parser(std::string_view text, diagnosis& mistakes)
        : text_{text}, in_{text}, mistakes_{mistakes} {}

    constexpr timestamp parse() {
        timestamp stamp{.ms = date() * ms_per_day, .kind = timestamp::form::date};
        if (in_.take('t') || in_.take(' ')) {
            stamp = {.ms = stamp.ms + time_of_day(), .kind = timestamp::form::wall};
            if (!in_.done()) {
                stamp = {.ms = stamp.ms - offset() * 1000, .kind = timestamp::form::utc};
            }
        }
        if (!in_.done()) {
            malformed();
        }
        return stamp;
    }

private:
    constexpr void malformed() {
        mistakes_.fail(in_.rest(), "{} is not an ISO 8601 date or time; write it as 2027-03-14 or 2027-03-14T06:00:00Z",
                       {quote{text_}});
    }

    /// A number of `width` digits. After a mistake it is `low`, so that the arithmetic can go on.
    constexpr int part(const char* name, std::size_t width, int low, int high) {
        const char* start = in_.mark();
        const int value = in_.digits(width);
        if (value < 0) {
            malformed();
        } else if (value < low || value > high) {
            mistakes_.fail(in_.since(start), "{} {} is outside {}-{}", {name, value, low, high});
        }
        return mistakes_.failed() ? low : value;
    }

    constexpr std::int64_t date() {
        const int year = part("year", 4, 0, 9999);
        const bool extended = in_.take('-');
        const int month = part("month", 2, 1, 12);
        if (in_.take('-') != extended) {
            malformed();
        }
        return day_number(civil_date{year, month, part("day", 2, 1, month_length(year, month))});
    }

    /// Hours, and optionally minutes and seconds, as seconds. Both a time and an offset are written so.
    constexpr std::int64_t clock(bool& has_seconds) {
        std::int64_t seconds = std::int64_t{part("hour", 2, 0, 23)} * 3600;
        const bool extended = in_.peek() == ':';
        const auto has_more = [&] { return extended ? in_.take(':') : is_digit(in_.peek()); };
        if (has_more()) {
            seconds += std::int64_t{part("minute", 2, 0, 59)} * 60;
            has_seconds = has_more();
            seconds += has_seconds ? part("second", 2, 0, 59) : 0;
        }
        return seconds;
    }

    constexpr std::int64_t time_of_day() {
        bool has_seconds = false;
        std::int64_t ms = clock(has_seconds) * 1000;
        if (has_seconds && (in_.take('.') || in_.take(','))) {
            if (!is_digit(in_.peek())) {
                malformed();
            }
            for (std::int64_t worth = 100; is_digit(in_.peek()); worth /= 10) {
                ms += in_.digits(1) * worth;
            }
        }
        return ms;
    }

    constexpr std::int64_t offset() {
        if (in_.take('z')) {
            return 0;
        }
        const bool west = in_.take('-');
        if (!west && !in_.take('+')) {
            malformed();
        }
        bool has_seconds = false;
        const std::int64_t seconds = clock(has_seconds);
        return west ? -seconds : seconds;
    }

    std::string_view text_;
    scanner in_;
    diagnosis& mistakes_;
};

constexpr result<timestamp> parse_plain_timestamp(std::string_view text) {
    diagnosis mistakes{text};
    const timestamp stamp = timestamp_parser{trim(text), mistakes}.parse();
    if (mistakes.failed()) {
        return mistakes.take();
    }
    return stamp;
}

/// Reads a text that is one timestamp.
constexpr result<timestamp> parse_timestamp(std::string_view text) {
    return parse_typed_or_pasted(text, parse_plain_timestamp);
}

/// Appends "2027-03-14". A year outside 0-9999 gets a sign, as ISO 8601 asks.
inline void append_date(std::string& out, std::int64_t day) {
    // <chrono> stops at the year 32767, and an instant does not.
    const civil_date date = date_of(floor_mod(day, days_per_cycle));
    const std::int64_t year = date.year + 400 * floor_div(day, days_per_cycle);
    append(out, year > 9999 ? "+{}-{}-{}" : "{}-{}-{}", {padded{year, 4}, padded{date.month}, padded{date.day}});
}

/// Appends "09:30", or "09:30:15" if there are seconds.
inline void append_clock(std::string& out, std::int64_t seconds) {
    append(out, seconds % 60 == 0 ? "{}:{}" : "{}:{}:{}",
           {padded{seconds / 3600}, padded{seconds / 60 % 60}, padded{seconds % 60}});
}

/// Appends "+05:30".
inline void append_offset(std::string& out, std::int64_t seconds) {
    append(out, seconds < 0 ? "-" : "+");
    append_clock(out, seconds < 0 ? -seconds : seconds);
}

/// Appends the text that `timestamp_parser` reads back as `stamp`.
inline void append_timestamp(std::string& out, timestamp stamp) {
    append_date(out, floor_div(stamp.ms, ms_per_day));
    if (stamp.kind == timestamp::form::date) {
        return;
    }
    const std::int64_t ms = floor_mod(stamp.ms, ms_per_day);
    append(out, ms % 1000 == 0 ? "T{}:{}:{}" : "T{}:{}:{}.{}",
           {padded{ms / 3'600'000}, padded{ms / 60'000 % 60}, padded{ms / 1000 % 60}, padded{ms % 1000, 3}});
    append(out, stamp.kind == timestamp::form::utc ? "Z" : "");
}

}  // namespace detail

/// Reads an ISO 8601 date or time, such as "2027-03-14T06:00:00Z" or "2027-03-14T01:00-05:00".
///
/// One with no offset is in UTC; `parse_instant(text, zone)` reads it in a zone. A bare date is its midnight.
/// Digits finer than a millisecond are dropped.
constexpr result<instant> parse_instant(std::string_view text) {
    const result<detail::timestamp> stamp = detail::parse_timestamp(text);
    if (!stamp) {
        return stamp.error();
    }
    return detail::instant_at(stamp->ms);
}

/// `time` in UTC, as "2027-03-14T06:00:00Z". Milliseconds (".250Z") are written only if there are any.
template <class Duration>
[[nodiscard]] std::string to_iso(std::chrono::sys_time<Duration> time) {
    std::string text;
    detail::append_timestamp(text, {.ms = detail::count_of(detail::floor_ms(time))});
    return text;
}

/// The same, for anything that converts to an instant.
[[nodiscard]] inline std::string to_iso(instant time) {
    return to_iso<std::chrono::milliseconds>(time);
}

}  // namespace nextfire
