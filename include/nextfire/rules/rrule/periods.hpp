#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/rrule/days.hpp>
#include <nextfire/rules/rrule/parts.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire::detail {

/// Wall times in seconds, both ends included.
struct wall_span {
    std::int64_t first;
    std::int64_t last;

    /// The end at which a search enters it.
    template <direction D>
    [[nodiscard]] constexpr std::int64_t entry() const {
        return is_forward<D> ? first : last;
    }

    /// The first time past it.
    template <direction D>
    [[nodiscard]] constexpr std::int64_t exit() const {
        return is_forward<D> ? last + 1 : first - 1;
    }
};

/// The length of `unit` in seconds; for a month or a year, the least that it can be.
constexpr std::int64_t length_of(rrule_unit unit) {
    constexpr std::int64_t day = seconds_per_day;
    constexpr std::array<std::int64_t, 7> lengths = {1, 60, 3600, day, 7 * day, 28 * day, 364 * day};
    return lengths[static_cast<std::size_t>(unit)];
}

/// The periods in which a rule has its matches: the one that holds DTSTART, and each `INTERVAL`th after it.
class rrule_periods {
public:
    rrule_periods() = default;

    explicit rrule_periods(const rrule_parts& parts)
        : unit_{parts.unit}, week_start_{parts.week_start}, has_week_years_{!parts.weeks.empty()} {
        const std::int64_t start = parts.start.value_or(first_wall);
        if (unit_ >= rrule_unit::month) {
            origin_ = index_of(start);
            stride_ = parts.interval;
            return;
        }
        const std::int64_t day = floor_div(start, seconds_per_day);
        origin_ = unit_ == rrule_unit::week ? weekday_on_or_before(day, week_start_) * seconds_per_day
                                            : start - floor_mod(start, length_of(unit_));
        stride_ = parts.interval * length_of(unit_);
    }

    /// The first period that holds `wall` or lies past it. `wall` is not before the first period.
    template <direction D>
    [[nodiscard]] wall_span nearest(std::int64_t wall) const {
        if (unit_ >= rrule_unit::month) {
            const std::int64_t index = nearest_on_grid<D>(origin_, stride_, index_of(wall));
            return {first_day_of(index) * seconds_per_day, first_day_of(index + 1) * seconds_per_day - 1};
        }
        const std::int64_t length = length_of(unit_);
        const std::int64_t first = nearest_on_grid<D>(origin_, stride_, is_forward<D> ? wall - length + 1 : wall);
        return {first, first + length - 1};
    }

private:
    /// Of the month or the year that holds `wall`, counted from the year 0.
    [[nodiscard]] std::int64_t index_of(std::int64_t wall) const {
        const std::int64_t day = floor_div(wall, seconds_per_day);
        const civil_date date = date_of(has_week_years_ ? weekday_on_or_before(day, week_start_) + 3 : day);
        return unit_ == rrule_unit::year ? date.year : std::int64_t{date.year} * 12 + date.month - 1;
    }

    [[nodiscard]] std::int64_t first_day_of(std::int64_t index) const {
        constexpr std::int64_t past_every_match = 20'000;
        if (unit_ == rrule_unit::month) {
            const auto months = static_cast<int>(std::min<std::int64_t>(index, past_every_match * 12));
            return day_number(civil_date{months / 12, months % 12 + 1, 1});
        }
        const auto year = static_cast<int>(std::min<std::int64_t>(index, past_every_match));
        const std::int64_t new_year = day_number(civil_date{year, 1, 1});
        return has_week_years_ ? weekday_on_or_before(new_year + 3, week_start_) : new_year;
    }

    std::int64_t origin_ = 0;  ///< These two are in months or years for those units, else in seconds.
    std::int64_t stride_ = 1;
    rrule_unit unit_ = rrule_unit::day;
    std::uint8_t week_start_ = 1;
    bool has_week_years_ = false;  ///< With `BYWEEKNO`, a year starts with its first week.
};

}  // namespace nextfire::detail
