#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/day_rules.hpp>
#include <nextfire/rules/month_days.hpp>
#include <nextfire/rules/range_set.hpp>

namespace nextfire::detail {

inline constexpr std::uint8_t usual_weekend = bit(6) | bit(0);

inline constexpr const char* weekend_too_long = "a weekend of all seven days leaves no business day; name at most six";

/// Holidays that are given by their dates.
class holiday_list {
public:
    void add(std::int64_t first_day, std::int64_t last_day) {
        spans_.add({first_day * ms_per_day, (last_day + 1) * ms_per_day - 1});
        for (std::int64_t day = std::max<std::int64_t>(first_day, first_tabled);
             day <= last_day && day <= last_tabled;) {
            const month_cursor month{day};
            by_month_.resize((std::max)(by_month_.size(), row_of(month) + 1));
            by_month_[row_of(month)] |= static_cast<std::uint32_t>(days_between(month, first_day, last_day));
            day = month.last_day() + 1;
        }
    }

    /// As whole days of wall time.
    [[nodiscard]] const range_set& spans() const { return spans_; }

    /// As bits 1 to 31.
    [[nodiscard]] std::uint64_t days_in(const month_cursor& month) const {
        if (month.first_day() >= first_tabled && month.first_day() <= last_tabled) {
            return row_of(month) < by_month_.size() ? by_month_[row_of(month)] : 0;
        }
        std::uint64_t days = 0;
        spans_.for_each_meeting({month.first_day() * ms_per_day, month.last_day() * ms_per_day}, [&](ms_range span) {
            days |= days_between(month, span.first / ms_per_day, (span.last + 1) / ms_per_day - 1);
        });
        return days;
    }

    friend bool operator==(const holiday_list& a, const holiday_list& b) { return a.spans_ == b.spans_; }

private:
    // This century's months are also kept in a table, since to search the spans would be a third of finding a fire.
    static constexpr int first_tabled_year = 2000;
    static constexpr std::int64_t first_tabled = day_number(civil_date{first_tabled_year, 1, 1});
    static constexpr std::int64_t last_tabled = day_number(civil_date{first_tabled_year + 99, 12, 31});

    static std::size_t row_of(const month_cursor& month) {
        return static_cast<std::size_t>((month.year() - first_tabled_year) * 12 + month.month() - 1);
    }

    range_set spans_;
    std::vector<std::uint32_t> by_month_;
};

/// The days that are no business days.
struct closed_days {
    std::uint8_t weekend = usual_weekend;  ///< Sunday is bit 0.
    holiday_list holidays{};
    day_rules holiday_rules{};

    friend bool operator==(const closed_days&, const closed_days&) = default;

    /// As bits 1 to 31.
    [[nodiscard]] std::uint64_t business_days_in(const month_cursor& month) const {
        return all_days_in(month) &
               ~(weekdays_in(month, weekend) | holidays.days_in(month) | holiday_rules.days_in(month));
    }
};

/// Finds business days. It keeps the month that it last looked at, since one search asks about neighbouring days.
class business_day_finder {
public:
    explicit business_day_finder(const closed_days& closed) : closed_{closed} {}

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
    month_cursor month_{0, 1};  ///< At first, one that no search comes to.
    std::uint64_t open_ = 0;
};

}  // namespace nextfire::detail
