#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>

#include <nextfire/rules/business/calendar.hpp>
#include <nextfire/rules/business/roll.hpp>

namespace nextfire {

/// Says which days are business days: those that are neither weekend days nor holidays.
///
/// By default the weekend is Saturday and Sunday, and there are no holidays. Each builder returns a new calendar, and
/// throws `nextfire::exception` if given a bad value.
class business_calendar {
public:
    /// The same calendar with these days, at most six, as its weekend. With none, every day of the week is worked.
    template <std::same_as<std::chrono::weekday>... Weekdays>
    [[nodiscard]] business_calendar weekend(Weekdays... days) const {
        business_calendar changed = *this;
        changed.inside_.weekend = static_cast<std::uint8_t>((std::uint64_t{0} | ... | bit_of(days)));
        if (changed.inside_.weekend == detail::one_week) {
            detail::raise(detail::weekend_too_long);
        }
        return changed;
    }

    /// The same calendar with more holidays: `holidays({2027y / December / 24, 2027y / December / 31})`.
    template <class Dates = std::initializer_list<std::chrono::year_month_day>>
        requires requires(const Dates& all) {
            { *std::begin(all) } -> std::convertible_to<std::chrono::year_month_day>;
        }
    [[nodiscard]] business_calendar holidays(const Dates& dates) const {
        business_calendar changed = *this;
        for (const std::chrono::year_month_day date : dates) {
            changed.inside_.holidays.add(day_of(date), day_of(date));
        }
        return changed;
    }

    /// The same, for each day from `first` to `last`, both included.
    [[nodiscard]] business_calendar holidays(std::chrono::year_month_day first,
                                             std::chrono::year_month_day last) const {
        if (day_of(last) < day_of(first)) {
            detail::raise("the span given to holidays() ends before it starts");
        }
        business_calendar changed = *this;
        changed.inside_.holidays.add(day_of(first), day_of(last));
        return changed;
    }

    /// The same, for each day on which a cron or frequency rule matches: `"* * * nov thu#4"_cron` is Thanksgiving.
    template <class Rule>
        requires std::same_as<Rule, cron> || std::same_as<Rule, frequency>
    [[nodiscard]] business_calendar holidays(const Rule& rule) const {
        business_calendar changed = *this;
        changed.inside_.holiday_rules.add(rule);
        return changed;
    }

    /// Whether `date`, in the years 0 to 9999, is a business day.
    [[nodiscard]] bool is_business_day(std::chrono::year_month_day date) const {
        const detail::month_cursor month{day_of(date)};
        return detail::has_bit(inside_.business_days_in(month), static_cast<int>(static_cast<unsigned>(date.day())));
    }

    /// Calendars are equal if they have the same weekend, the same dates and the same rules in the same order.
    friend bool operator==(const business_calendar&, const business_calendar&) = default;

private:
    friend detail::access;

    static std::int64_t day_of(std::chrono::year_month_day date) {
        return detail::checked_writable_day(date, "a business calendar");
    }

    static std::uint64_t bit_of(std::chrono::weekday day) {
        if (!day.ok()) {
            detail::raise("weekend() takes weekdays, Sunday to Saturday");
        }
        return detail::bit(static_cast<int>(day.c_encoding()));
    }

    detail::closed_days inside_;
};

}  // namespace nextfire
