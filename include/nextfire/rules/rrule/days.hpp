#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/month_days.hpp>
#include <nextfire/rules/rrule/parts.hpp>

// Which days the BY parts of a rule choose, whatever its INTERVAL.

namespace nextfire::detail {

/// The numbers of some days, both ends included.
struct day_span {
    std::int64_t first;
    std::int64_t last;
};

constexpr day_span days_of_year(int year) {
    return {day_number(civil_date{year, 1, 1}), day_number(civil_date{year, 12, 31})};
}

/// The last day up to `day` that is a `weekday`.
constexpr std::int64_t weekday_on_or_before(std::int64_t day, int weekday) {
    return day - weekday_of(day - weekday);
}

/// The days that one rule chooses in one month, as bits 1 to 31.
class rrule_month {
public:
    rrule_month(const rrule_parts& parts, const month_cursor& month) : parts_{parts}, month_{month} {}

    [[nodiscard]] std::uint64_t days() const { return is_named() ? by_month_day() & by_other_parts() : 0; }

    /// Where `SKIP` puts the named days that the month lacks. Bit 0, and the bit past its length, are the days beside
    /// it.
    [[nodiscard]] std::uint64_t moved_days() const {
        const int length = month_.length();
        const int back = parts_.skip == rrule_skip::backward ? 1 : 0;
        const auto lacks_some = [&](std::uint64_t places) { return is_named() && places >> (length + 1) != 0; };
        return (lacks_some(parts_.month_days.from_start) ? if_chosen(length + 1 - back) : 0) |
               (lacks_some(parts_.month_days.from_end) ? if_chosen(1 - back) : 0);
    }

private:
    [[nodiscard]] bool is_named() const { return parts_.months == 0 || has_bit(parts_.months, month_.month()); }

    [[nodiscard]] std::uint64_t bit_of(std::int64_t day) const { return days_between(month_, day, day); }

    /// RFC 7529 applies `BYDAY` to a day after it has moved.
    [[nodiscard]] std::uint64_t if_chosen(int place) const {
        const std::int64_t day = month_.first_day() + place - 1;
        const rrule_month there{parts_, month_cursor{day}};
        return (there.by_other_parts() & there.bit_of(day)) != 0 ? bit(place) : 0;
    }

    [[nodiscard]] std::uint64_t by_month_day() const {
        const ordinals& named = parts_.month_days;
        return named.empty() ? all_days_in(month_)
                             : named.from_start | named.from_end_as_days() >> (31 - month_.length());
    }

    [[nodiscard]] std::uint64_t by_other_parts() const {
        const std::uint64_t all = all_days_in(month_);
        return (parts_.names_weekdays() ? by_weekday() : all) & (parts_.year_days.empty() ? all : by_year_day()) &
               (parts_.weeks.empty() ? all : by_week());
    }

    [[nodiscard]] std::uint64_t by_weekday() const {
        std::uint64_t days = weekdays_in(month_, parts_.weekdays);
        for (const auto [weekday, place] : parts_.nth_weekdays) {
            const day_span among = parts_.counts_weekdays_in_year() ? days_of_year(month_.year())
                                                                    : day_span{month_.first_day(), month_.last_day()};
            days |= bit_of(weekday_on_or_before(place > 0 ? among.first - 1 : among.last + 7, weekday) +
                           std::int64_t{7} * place);
        }
        return days;
    }

    [[nodiscard]] std::uint64_t by_year_day() const {
        const day_span year = days_of_year(month_.year());
        std::uint64_t days = 0;
        for (const int place : parts_.year_days) {
            days |= bit_of((place > 0 ? year.first - 1 : year.last + 1) + place);
        }
        return days;
    }

    /// A week belongs to the year that holds its fourth day.
    [[nodiscard]] std::uint64_t by_week() const {
        const auto is_listed = [&](std::int64_t place) {
            return std::binary_search(parts_.weeks.begin(), parts_.weeks.end(), place);
        };
        std::uint64_t days = 0;
        for (std::int64_t first = weekday_on_or_before(month_.first_day(), parts_.week_start);
             first <= month_.last_day(); first += 7) {
            const std::int64_t fourth = first + 3;
            const day_span year = days_of_year(date_of(fourth).year);
            if (is_listed((fourth - year.first) / 7 + 1) || is_listed(-((year.last - fourth) / 7 + 1))) {
                days |= days_between(month_, first, first + 6);
            }
        }
        return days;
    }

    const rrule_parts& parts_;
    month_cursor month_;
};

/// The days that a rule chooses in one period, in order.
class rrule_period_days {
public:
    /// With `moves_days`, which needs whole months, it has those that `SKIP` moves, even out of the period.
    rrule_period_days(const rrule_parts& parts, day_span period, bool moves_days) {
        for (std::int64_t day = period.first; day <= period.last;) {
            const month_cursor month{day};
            const rrule_month chosen{parts, month};
            add(month,
                (chosen.days() & days_between(month, day, period.last)) | (moves_days ? chosen.moved_days() : 0));
            day = month.last_day() + 1;
        }
    }

    [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(size_); }
    [[nodiscard]] std::int64_t operator[](std::int64_t index) const { return days_[static_cast<std::size_t>(index)]; }

    [[nodiscard]] std::int64_t count_before(std::int64_t day) const {
        return std::count_if(days_.data(), days_.data() + size_, [&](std::int32_t each) { return each < day; });
    }

private:
    void add(const month_cursor& month, std::uint64_t days) {
        const std::int64_t day_before = month.first_day() - 1;
        for (; days != 0; days &= days - 1) {
            const auto day = static_cast<std::int32_t>(day_before + first_bit<direction::forward>(days));
            if (size_ == 0 || days_[size_ - 1] < day) {
                days_[size_++] = day;
            }
        }
    }

    /// Room for 53 weeks and a day on each side. Clearing it would cost more than the search.
    std::array<std::int32_t, 53 * 7 + 2> days_;
    std::size_t size_ = 0;
};

}  // namespace nextfire::detail
