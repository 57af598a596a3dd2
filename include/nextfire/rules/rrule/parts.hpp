#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/keywords.hpp>
#include <nextfire/rules/ordinals.hpp>

namespace nextfire::detail {

/// `FREQ`: the length of a rule's periods.
enum class rrule_unit : std::uint8_t { second, minute, hour, day, week, month, year };

/// `SKIP` of RFC 7529: what becomes of a day that its month lacks.
enum class rrule_skip : std::uint8_t { omit, backward, forward };

/// These three are in the order of their values.
inline constexpr keywords<7> rrule_unit_names = {
    {"SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}};
inline constexpr keywords<3> rrule_skip_names = {{"OMIT", "BACKWARD", "FORWARD"}};
inline constexpr keywords<7> rrule_weekday_names = {{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}};

inline constexpr int max_rrule_count = 1'000'000;
inline constexpr int max_rrule_interval = 1'000'000'000;

/// An item of `BYDAY` that has a number, as `-1FR` does.
struct nth_weekday {
    int weekday;  ///< Sunday is 0.
    int place;

    friend constexpr auto operator<=>(nth_weekday, nth_weekday) = default;
};

/// The parts of one RRULE, with what it leaves open filled in from DTSTART. A part that is empty does not restrict.
struct rrule_parts {
    std::optional<std::int64_t> start{};  ///< DTSTART, as a wall time in seconds.
    std::optional<timestamp> until{};
    std::optional<int> count{};
    int interval = 1;
    rrule_unit unit = rrule_unit::day;
    rrule_skip skip = rrule_skip::omit;
    std::uint8_t week_start = 1;  ///< Sunday is 0.

    // A bit for each value.
    std::uint8_t weekdays = 0;
    std::uint64_t seconds = 0;
    std::uint64_t minutes = 0;
    std::uint64_t hours = 0;
    std::uint64_t months = 0;
    ordinals month_days{};

    // Sorted and distinct. A negative number counts from the end.
    std::vector<nth_weekday> nth_weekdays{};
    std::vector<int> year_days{};
    std::vector<int> weeks{};
    std::vector<int> positions{};

    friend bool operator==(const rrule_parts&, const rrule_parts&) = default;

    [[nodiscard]] bool names_weekdays() const { return weekdays != 0 || !nth_weekdays.empty(); }

    /// Whether `2TU` is the second Tuesday of the year, and not of a month.
    [[nodiscard]] bool counts_weekdays_in_year() const { return unit == rrule_unit::year && months == 0; }

    /// Whether `BYHOUR`, `BYMINUTE` or `BYSECOND` takes whole periods away, and does not just name times within each.
    [[nodiscard]] bool limits_times() const {
        return (unit <= rrule_unit::hour && hours != 0) || (unit <= rrule_unit::minute && minutes != 0) ||
               (unit == rrule_unit::second && seconds != 0);
    }

    [[nodiscard]] std::size_t listed_values() const {
        return nth_weekdays.size() + year_days.size() + weeks.size() + positions.size();
    }

    /// `UNTIL` in seconds, if it is an instant. Only a zone can then say which wall times come before it.
    [[nodiscard]] std::optional<std::int64_t> utc_until() const {
        return until && until->kind == timestamp::form::utc ? std::optional{until->ms / 1000} : std::nullopt;
    }
};

}  // namespace nextfire::detail
