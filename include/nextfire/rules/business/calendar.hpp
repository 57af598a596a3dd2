#pragma once

#include <cstdint>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/day_rules.hpp>
#include <nextfire/rules/month_days.hpp>
#include <nextfire/rules/range_set.hpp>

namespace nextfire::detail {

inline constexpr std::uint8_t usual_weekend = bit(6) | bit(0);

inline constexpr const char* endless_weekend = "a weekend of all seven days leaves no business day; name at most six";

/// The days that are no business days.
struct closed_days {
    std::uint8_t weekend = usual_weekend;  ///< Sunday is bit 0.
    range_set holidays{};                  ///< Whole days of wall time.
    day_rules holiday_rules{};

    friend bool operator==(const closed_days&, const closed_days&) = default;

    void add_holidays(std::int64_t first_day, std::int64_t last_day) {
        holidays.add({first_day * ms_per_day, (last_day + 1) * ms_per_day - 1});
    }

    /// As bits 1 to 31.
    [[nodiscard]] std::uint64_t business_days_in(const month_cursor& month) const {
        const std::int64_t first = month.first_day() * ms_per_day;
        std::uint64_t closed = weekdays_in(month, weekend) | holiday_rules.days_in(month);
        holidays.for_each_meeting({first, first + month.length() * ms_per_day - 1}, [&](ms_range days) {
            closed |= days_between(month, days.first / ms_per_day, (days.last + 1) / ms_per_day - 1);
        });
        return all_days_in(month) & ~closed;
    }
};

/// Finds business days. It keeps the month that it last looked at, since one search asks about neighbouring days.
class business_day_finder {
public:
    business_day_finder(const closed_days& closed, std::int64_t first_asked)
        : closed_{closed}, month_{first_asked}, open_{closed.business_days_in(month_)} {}

    /// The first business day from `day` to `limit`, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] std::int64_t nearest(std::int64_t day, std::int64_t limit) {
        while (!precedes<D>(limit, day)) {
            enter_month_of(day);
            day = nearest_day_in<D>(month_, open_, day);
            if (month_.holds(day)) {
                return precedes<D>(limit, day) ? beyond<D> : day;
            }
        }
        return beyond<D>;
    }

    [[nodiscard]] month_cursor month_of(std::int64_t day) const {
        return month_.holds(day) ? month_ : month_cursor{day};
    }

private:
    void enter_month_of(std::int64_t day) {
        if (!month_.holds(day)) {
            month_ = month_cursor{day};
            open_ = closed_.business_days_in(month_);
        }
    }

    const closed_days& closed_;
    month_cursor month_;
    std::uint64_t open_;
};

}  // namespace nextfire::detail
