#pragma once

#include <algorithm>
#include <cstdint>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/direction.hpp>

// Sets of the days of one month, as bits 1 to 31.

namespace nextfire::detail {

/// Every weekday. Sunday is bit 0.
inline constexpr std::uint64_t one_week = bit_range(0, 6);

/// Times seven bits, one for each weekday, it copies them into each of a month's five weeks.
inline constexpr std::uint64_t each_week = bit(0) | bit(7) | bit(14) | bit(21) | bit(28);

/// `weekdays` with Monday as bit 0.
constexpr std::uint64_t from_monday(std::uint64_t weekdays) {
    return (weekdays >> 1U | weekdays << 6U) & one_week;
}

/// Turns bits by week and weekday into bits by day of the month, by rotating all five weeks at once.
constexpr std::uint64_t as_month_days(std::uint64_t by_week, int first_weekday) {
    const std::uint64_t unwrapped = (one_week >> first_weekday) * each_week;
    const std::uint64_t wrapped = unwrapped ^ (one_week * each_week);
    return ((by_week >> first_weekday & unwrapped) | (by_week << (7 - first_weekday) & wrapped)) << 1U;
}

constexpr std::uint64_t all_days_in(const month_cursor& month) {
    return bit_range(1, month.length());
}

/// The days of `month` that fall on one of `weekdays`.
constexpr std::uint64_t weekdays_in(const month_cursor& month, std::uint64_t weekdays) {
    return as_month_days(weekdays * each_week, weekday_of(month.first_day())) & all_days_in(month);
}

/// The days of `month` from the day numbered `first` to the one numbered `last`.
constexpr std::uint64_t days_between(const month_cursor& month, std::int64_t first, std::int64_t last) {
    const auto days_before = [&](std::int64_t day) {
        return bit(static_cast<int>(std::clamp<std::int64_t>(day - month.first_day(), 0, month.length())) + 1) - 1;
    };
    return days_before(last + 1) & ~days_before(first);
}

/// The number of the first of `days` at or past `day`, which lies in `month`; or else of the first day past the month.
template <direction D>
constexpr std::int64_t nearest_day_in(const month_cursor& month, std::uint64_t days, std::int64_t day) {
    const std::uint64_t guarded = days | bit(0) | bit(month.length() + 1);
    return month.first_day() + nearest_bit<D>(guarded, static_cast<int>(day - month.first_day()) + 1) - 1;
}

/// The index of the set bit that has `rank` others before it; `no_bit<D>` if there are too few.
template <direction D>
constexpr int nth_bit(std::uint64_t bits, int rank) {
    int index = first_bit<D>(bits);
    for (; rank > 0 && index != no_bit<D>; --rank) {
        bits &= ~bit(index);
        index = first_bit<D>(bits);
    }
    return index;
}

}  // namespace nextfire::detail
