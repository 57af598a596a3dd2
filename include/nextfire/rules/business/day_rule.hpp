#pragma once

#include <cstdint>

#include <nextfire/rules/business/calendar.hpp>
#include <nextfire/rules/frequency/grid.hpp>
#include <nextfire/rules/month_days.hpp>

namespace nextfire::detail {

/// "every month on business day 3 at 09:00". Which days are business days comes from the clauses after it.
struct business_day_rule {
    frequency_grid months{};  ///< The count, the times and the origin. It names no days.
    ordinals days{};

    friend bool operator==(const business_day_rule&, const business_day_rule&) = default;

    /// The first matching wall time at or past `from`, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] std::int64_t seek(std::int64_t from, const closed_days& closed) const {
        return months.seek_monthly<D>(from, [&](int year, int month) {
            const std::uint64_t open = closed.business_days_in(month_cursor{year, month});
            return picked<direction::forward>(open, days.from_start) | picked<direction::backward>(open, days.from_end);
        });
    }

private:
    template <direction D>
    static std::uint64_t picked(std::uint64_t open, std::uint64_t places) {
        std::uint64_t chosen = 0;
        for (; places != 0; places &= places - 1) {
            const int day = nth_bit<D>(open, first_bit<direction::forward>(places) - 1);
            chosen |= day == no_bit<D> ? 0 : bit(day);
        }
        return chosen;
    }
};

}  // namespace nextfire::detail
