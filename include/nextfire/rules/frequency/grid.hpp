#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/rules/month_days.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire::detail {

enum class frequency_unit : std::uint8_t { second, minute, hour, day, week, month };

inline constexpr int max_frequency_count = 100'000;

/// Times of day in seconds: sorted, distinct, at least one. The usual single time needs no allocation.
class time_set {
public:
    constexpr time_set() = default;
    constexpr explicit time_set(int time) : only_{time} {}

    [[nodiscard]] constexpr std::size_t size() const { return many_.empty() ? 1 : many_.size(); }
    [[nodiscard]] constexpr int operator[](std::size_t index) const { return many_.empty() ? only_ : many_[index]; }

    constexpr void add(int time) {
        const std::size_t place = count_before(time);
        if (place < size() && (*this)[place] == time) {
            return;
        }
        std::vector<int> grown(size() + 1, time);
        for (std::size_t i = 0; i < size(); ++i) {
            grown[i < place ? i : i + 1] = (*this)[i];
        }
        many_.swap(grown);
        only_ = 0;
    }

    template <direction D>
    [[nodiscard]] constexpr int first() const {
        return (*this)[is_forward<D> ? 0 : size() - 1];
    }

    /// The first time at or past `from`, or -1.
    template <direction D>
    [[nodiscard]] constexpr int nearest(int from) const {
        if (many_.empty()) {
            return pick(precedes<D>(only_, from), -1, only_);
        }
        const std::size_t index = is_forward<D> ? count_before(from) : count_before(from + 1) - 1;
        return index < many_.size() ? many_[index] : -1;
    }

    [[nodiscard]] constexpr std::size_t count_before(int time) const {
        if (many_.empty()) {
            return only_ < time ? 1 : 0;
        }
        return static_cast<std::size_t>(std::lower_bound(many_.begin(), many_.end(), time) - many_.begin());
    }

    friend constexpr bool operator==(const time_set&, const time_set&) = default;

private:
    std::vector<int> many_;
    int only_ = 0;
};

/// A frequency rule's numbers, and the arithmetic that finds a match without stepping.
struct frequency_grid {
    /// Stands for `last` among the days of a month.
    static constexpr int last_day_bit = 0;

    time_set times{};         ///< For hours, the one time past the hour.
    std::int32_t count = 1;   ///< Of units between matches.
    std::int32_t origin = 0;  ///< The day of `from`.
    std::uint32_t days = 0;   ///< For weeks, Sunday is bit 0. For months, the day's own bit.
    frequency_unit unit = frequency_unit::day;

    /// Every `count` of `unit`, with the default days and time.
    static constexpr frequency_grid every(std::int32_t count, frequency_unit unit) {
        const auto monday_or_first = static_cast<std::uint32_t>(bit(1));
        return {.count = count, .days = unit >= frequency_unit::week ? monday_or_first : 0, .unit = unit};
    }

    friend constexpr bool operator==(const frequency_grid&, const frequency_grid&) = default;

    /// Whether the matches are a fixed number of seconds apart.
    [[nodiscard]] constexpr bool is_even_grid() const { return unit < frequency_unit::day; }

    /// That number of seconds.
    [[nodiscard]] constexpr std::int64_t period() const {
        constexpr std::array<std::int64_t, 3> seconds_in = {1, 60, 3600};
        return count * seconds_in[static_cast<std::size_t>(unit)];
    }

    /// The first matching wall time at or past `from`, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek(std::int64_t from) const {
        if (is_even_grid()) {
            return nearest_on_grid<D>(origin * seconds_per_day + times[0], period(), from);
        }
        return seek_time<D>(from, [&](std::int64_t day) { return seek_day<D>(day); });
    }

    /// The same for a rule of months whose days are `days_of(year, month)`, as bits 1 to 31.
    template <direction D, class DaysOf>
    [[nodiscard]] constexpr std::int64_t seek_monthly(std::int64_t from, DaysOf days_of) const {
        return seek_time<D>(from, [&](std::int64_t day) { return seek_in_months<D>(day, days_of); });
    }

    /// The days of `month` that have a match, as bits 1 to 31.
    [[nodiscard]] constexpr std::uint64_t days_in(const month_cursor& month) const {
        const std::uint64_t begun = days_between(month, origin, month.last_day());
        if (unit == frequency_unit::month) {
            const bool is_counted =
                (months_in({month.year(), month.month(), 1}) - months_in(date_of(origin))) % count == 0;
            return is_counted ? begun & month_days(month.length()) : 0;
        }
        if (unit == frequency_unit::week) {
            const std::int64_t first_monday = origin - weekday_of(origin - 1);
            return begun & weekdays_in(month, days) &
                   days_on_grid(month, first_monday * seconds_per_day, 7 * seconds_per_day * count, 7);
        }
        const std::int64_t stride = is_even_grid() ? period() : count * seconds_per_day;
        return stride <= seconds_per_day ? begun : days_on_grid(month, origin * seconds_per_day + times[0], stride, 1);
    }

    /// How many matches lie from `match`, which is one, to the wall time `last` of the same day.
    [[nodiscard]] constexpr std::int64_t matches_between(std::int64_t match, std::int64_t last) const {
        if (is_even_grid()) {
            return (last - match) / period() + 1;
        }
        return static_cast<std::int64_t>(times.count_before(split_wall(last).second + 1) -
                                         times.count_before(split_wall(match).second));
    }

private:
    static constexpr std::int64_t months_in(civil_date date) { return std::int64_t{date.year} * 12 + date.month - 1; }

    /// The days of `month` in runs of `length` days, which start at the wall time `first` and each `stride` after it.
    static constexpr std::uint64_t days_on_grid(const month_cursor& month, std::int64_t first, std::int64_t stride,
                                                int length) {
        std::uint64_t found = 0;
        std::int64_t wall =
            nearest_on_grid<direction::forward>(first, stride, (month.first_day() - length + 1) * seconds_per_day);
        for (; floor_div(wall, seconds_per_day) <= month.last_day(); wall += stride) {
            found |=
                days_between(month, floor_div(wall, seconds_per_day), floor_div(wall, seconds_per_day) + length - 1);
        }
        return found;
    }

    [[nodiscard]] constexpr std::uint64_t month_days(int length) const {
        return (days & bit_range(1, length)) | (days & bit(last_day_bit)) << length;
    }

    /// The first of `times` at or past `from` on a day that `find_day` gives. That is never asked about a day before
    /// the origin.
    template <direction D, class FindDay>
    [[nodiscard]] constexpr std::int64_t seek_time(std::int64_t from, FindDay find_day) const {
        const auto [today, time] = split_wall(from);
        const int later_today = times.nearest<D>(time);
        const std::int64_t first_day = today + step<D> * static_cast<int>(later_today < 0);
        if (!is_forward<D> && first_day < origin) {
            return beyond<D>;
        }
        const std::int64_t day = find_day(std::max<std::int64_t>(first_day, origin));
        if (day == beyond<D> || day < origin) {
            return beyond<D>;
        }
        return day * seconds_per_day + pick(day == today, later_today, times.first<D>());
    }

    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek_day(std::int64_t from) const {
        if (unit == frequency_unit::day) {
            return nearest_on_grid<D>(origin, count, from);
        }
        if (unit == frequency_unit::week) {
            return seek_in_weeks<D>(from);
        }
        return seek_in_months<D>(from, [&](int year, int month) { return month_days(month_length(year, month)); });
    }

    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek_in_weeks(std::int64_t from) const {
        const std::uint64_t chosen = from_monday(days);
        const int weekday = weekday_of(from - 1);
        const int later = nearest_bit<D>(chosen, weekday);
        const std::int64_t this_monday = from - weekday;
        const std::int64_t monday = nearest_on_grid<D>(origin - weekday_of(origin - 1), std::int64_t{7} * count,
                                                       this_monday + step<D> * static_cast<int>(later == no_bit<D>));
        return monday == beyond<D> ? monday : monday + pick(monday == this_monday, later, first_bit<D>(chosen));
    }

    template <direction D, class DaysOf>
    [[nodiscard]] constexpr std::int64_t seek_in_months(std::int64_t from, DaysOf days_of) const {
        constexpr std::int64_t last_month = std::int64_t{10'000} * 12;
        const civil_date today = date_of(from);
        const std::int64_t first_month = months_in(date_of(origin));
        std::int64_t index = nearest_on_grid<D>(first_month, count, months_in(today));
        const std::int64_t lowest = std::max<std::int64_t>(first_month, months_in({1969, 12, 1}));
        for (; index >= lowest && index <= last_month; index += step<D> * count) {
            const int year = static_cast<int>(static_cast<unsigned>(index) / 12);
            const int month = static_cast<int>(index) - year * 12 + 1;
            const int day =
                nearest_bit<D>(days_of(year, month), pick(index == months_in(today), today.day, edge_bit<D>));
            if (day != no_bit<D>) {
                return day_number(civil_date{year, month, day});
            }
        }
        return beyond<D>;
    }
};

}  // namespace nextfire::detail
