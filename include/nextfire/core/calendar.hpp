#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

#include <nextfire/core/instant.hpp>

// The searches count days and seconds from 1970-01-01 in plain integers. These are their bridges to <chrono>.

namespace nextfire::detail {

inline constexpr std::int64_t seconds_per_day = 86'400;
inline constexpr std::int64_t ms_per_day = seconds_per_day * 1000;

/// The calendar repeats, weekdays included, after 400 years: this many days.
inline constexpr std::int64_t days_per_cycle = 146'097;

/// Every kind of year (leap or not, starting on each weekday) comes round within this many years.
inline constexpr int years_to_repeat = 40;

/// Enough days, from any day on, to meet every kind of year whole.
inline constexpr std::int64_t days_to_meet_each_year = std::int64_t{years_to_repeat + 2} * 366;

/// The number of 10000-01-01, the first day with no fires.
inline constexpr std::int64_t end_day = 2'932'897;

/// The first and the last instant at which anything fires.
inline constexpr instant first_instant{};
inline constexpr instant last_instant{std::chrono::milliseconds{end_day * ms_per_day - 1}};

inline constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};

inline constexpr std::array<std::string_view, 7> weekday_names = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                                  "Thursday", "Friday", "Saturday"};

inline constexpr std::array<std::string_view, 7> unit_names = {"second", "minute", "hour", "day",
                                                               "week",   "month",  "year"};

struct civil_date {
    int year;
    int month;  ///< 1-12
    int day;    ///< 1-31
};

constexpr std::chrono::year_month_day to_chrono(civil_date date) {
    return {std::chrono::year{date.year}, std::chrono::month{static_cast<unsigned>(date.month)},
            std::chrono::day{static_cast<unsigned>(date.day)}};
}

constexpr std::int64_t day_number(std::chrono::year_month_day date) {
    return std::chrono::sys_days{date}.time_since_epoch().count();
}

constexpr std::int64_t day_number(civil_date date) {
    return day_number(to_chrono(date));
}

constexpr civil_date date_of(std::int64_t day) {
    const std::chrono::year_month_day date{
        std::chrono::sys_days{std::chrono::days{static_cast<std::chrono::days::rep>(day)}}};
    return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
            static_cast<int>(static_cast<unsigned>(date.day()))};
}

constexpr int month_length(int year, int month) {
    const auto last = std::chrono::year{year} / month / std::chrono::last;
    return static_cast<int>(static_cast<unsigned>(last.day()));
}

/// Sunday is 0. `day` lies in the years 0 to 50,000.
constexpr int weekday_of(std::int64_t day) {
    // Every search needs this, and `% 7` takes a dozen instructions. The product is the fraction of a week that has
    // passed, in 32 bits, and the top three of those tell the seven days apart.
    constexpr std::uint32_t one_seventh = 0x24924925;
    constexpr std::int64_t thursday = 4;
    return static_cast<int>(static_cast<std::uint32_t>(day + thursday + 5 * days_per_cycle) * one_seventh >> 29U);
}

/// A month of some year. Moving it within the year takes no calendar arithmetic.
class month_cursor {
public:
    constexpr month_cursor(int year, int month) : month_cursor{civil_date{year, month, 1}} {
        new_year_ = day_number(civil_date{year, 1, 1});
    }

    /// The month that holds `day`.
    constexpr explicit month_cursor(std::int64_t day) : month_cursor{date_of(day)} { new_year_ += day; }

    [[nodiscard]] constexpr int year() const { return year_; }
    [[nodiscard]] constexpr int month() const { return month_; }
    [[nodiscard]] constexpr std::int64_t first_day() const { return new_year_ + starts_[month_]; }
    [[nodiscard]] constexpr int length() const { return starts_[month_ + 1] - starts_[month_]; }
    [[nodiscard]] constexpr std::int64_t last_day() const { return new_year_ + starts_[month_ + 1] - 1; }
    [[nodiscard]] constexpr bool holds(std::int64_t day) const { return day >= first_day() && day <= last_day(); }

    constexpr void go_to_month(int month) { month_ = month; }

private:
    /// How many days of a year come before each month, and before its end: in a common year, then in a leap year.
    static constexpr std::array<std::array<std::int16_t, 14>, 2> month_starts = {{
        {0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365},
        {0, 0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366},
    }};

    /// Takes `date` as day 0.
    constexpr explicit month_cursor(civil_date date)
        : starts_{month_starts[std::chrono::year{date.year}.is_leap() ? 1 : 0].data()},
          new_year_{1 - date.day - starts_[date.month]},
          year_{date.year},
          month_{date.month} {}

    const std::int16_t* starts_;
    std::int64_t new_year_;
    int year_;
    int month_;
};

constexpr std::int64_t count_of(instant time) {
    return time.time_since_epoch().count();
}

constexpr instant instant_at(std::int64_t ms) {
    return instant{std::chrono::milliseconds{ms}};
}

}  // namespace nextfire::detail
