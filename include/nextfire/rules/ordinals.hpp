#pragma once

#include <cstdint>

#include <nextfire/rules/direction.hpp>

namespace nextfire::detail {

/// Places among the days of a month: 1 to 31 count from its start, and -1 to -31 from its end.
struct ordinals {
    std::uint32_t from_start = 0;  ///< Place n is bit n.
    std::uint32_t from_end = 0;    ///< Place -n is bit n.

    friend constexpr bool operator==(ordinals, ordinals) = default;

    [[nodiscard]] static constexpr bool allows(std::int64_t place) { return place != 0 && place >= -31 && place <= 31; }

    [[nodiscard]] constexpr bool empty() const { return (from_start | from_end) == 0; }

    constexpr void add(int place) {
        (place > 0 ? from_start : from_end) |= std::uint32_t{1} << (place > 0 ? place : -place);
    }

    /// The places from the end as cron keeps them: each as its day in a month of 31.
    [[nodiscard]] constexpr std::uint32_t from_end_as_days() const {
        std::uint32_t days = 0;
        for (std::uint32_t rest = from_end; rest != 0; rest &= rest - 1) {
            days |= std::uint32_t{1} << (32 - first_bit<direction::forward>(rest));
        }
        return days;
    }

    /// Calls `action` with each place: 1, 2, ..., -2, -1.
    template <class Action>
    constexpr void for_each(Action action) const {
        for (int place = 1; place <= 31; ++place) {
            if (has_bit(from_start, place)) {
                action(place);
            }
        }
        for (int place = -31; place <= -1; ++place) {
            if (has_bit(from_end, -place)) {
                action(place);
            }
        }
    }
};

}  // namespace nextfire::detail
