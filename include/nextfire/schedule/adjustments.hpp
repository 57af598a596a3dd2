#pragma once

#include <cstdint>
#include <optional>

#include <nextfire/rules/business/calendar.hpp>
#include <nextfire/rules/business/roll.hpp>

namespace nextfire::detail {

inline constexpr const char* shift_too_long = "a shift can be at most 36500 days, either way; write a shorter one";

inline constexpr const char* interval_cannot_roll =
    "an interval counts elapsed time, so it has no wall time for a roll to keep; write a rule such as 'every 3 days at "
    "09:00'";

/// The clauses that move a rule's fires, and the calendar that says which days are business days.
struct adjustments {
    closed_days calendar{};
    std::optional<roll_convention> roll{};
    std::int64_t shift = 0;  ///< In milliseconds.

    friend bool operator==(const adjustments&, const adjustments&) = default;

    /// False if the sum is too long.
    bool add_shift(std::int64_t ms) {
        constexpr std::int64_t longest = 36'500 * ms_per_day;
        shift = saturating_sum(shift, ms);
        return shift >= -longest && shift <= longest;
    }

    /// The number of the last holiday that is listed by its date; 0 if there is none.
    [[nodiscard]] std::int64_t last_holiday() const {
        const range_set& spans = calendar.holidays.spans();
        return spans.empty() ? 0 : spans.ranges().back().last / ms_per_day;
    }
};

}  // namespace nextfire::detail
