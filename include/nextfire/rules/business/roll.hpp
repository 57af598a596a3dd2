#pragma once

#include <cstdint>
#include <optional>

#include <nextfire/rules/business/calendar.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire {

/// Where a fire goes that does not fall on a business day. It keeps its wall time.
enum class roll_convention : std::uint8_t {
    following,          ///< To the next business day.
    preceding,          ///< To the previous one.
    modified_following  ///< To the next, unless that lies in another month; then to the previous.
};

namespace detail {

/// A fire that would have to roll by more days than this is dropped.
inline constexpr std::int64_t longest_roll = 366;

/// Rolls the matches of a pattern to business days.
///
/// No convention changes the order of days. So the days that roll to one business day are a run around it, and its
/// times are those of the whole run, merged.
class roller {
public:
    /// `first_asked` is a day near those that will be asked about.
    roller(const closed_days& closed, roll_convention convention, std::int64_t first_asked)
        : days_{closed, first_asked}, convention_{convention} {}

    /// The business day to which `day` rolls, if there is one within reach.
    [[nodiscard]] std::optional<std::int64_t> target_of(std::int64_t day) {
        if (convention_ != roll_convention::preceding) {
            const bool is_modified = convention_ == roll_convention::modified_following;
            const std::int64_t limit = is_modified ? days_.month_of(day).last_day() : day + longest_roll;
            if (const std::int64_t next = days_.nearest<forward>(day, limit); next != beyond<forward>) {
                return next;
            }
            if (!is_modified) {
                return std::nullopt;
            }
        }
        const std::int64_t previous = days_.nearest<backward>(day, day - longest_roll);
        return previous == beyond<backward> ? std::nullopt : std::optional{previous};
    }

    /// The first rolled match at or past the wall time `from`, or `beyond<D>`. `seek_match` searches the pattern.
    template <direction D, class SeekMatch>
    [[nodiscard]] std::int64_t seek(std::int64_t from, SeekMatch seek_match) {
        constexpr int start_of_day = is_forward<D> ? 0 : seconds_per_day - 1;
        constexpr std::int64_t last_day = split_wall(is_forward<D> ? last_wall : first_wall).day;
        for (day_and_time at = split_wall(from);;) {
            const std::int64_t target = days_.nearest<D>(at.day, last_day);
            if (target == beyond<D>) {
                return target;
            }
            const outcome found = seek_on<D>(target, target == at.day ? at.second : start_of_day, seek_match);
            if (found.time) {
                return target * seconds_per_day + *found.time;
            }
            if (found.next_match == beyond<D>) {
                return beyond<D>;
            }
            const std::int64_t day = split_wall(found.next_match).day;
            at = {farther<D>(target + step<D>, target_of(day).value_or(day)), start_of_day};
        }
    }

private:
    static constexpr auto forward = direction::forward;
    static constexpr auto backward = direction::backward;

    struct outcome {
        std::optional<int> time{};
        std::int64_t next_match = 0;  ///< If there is no time: the first match that rolls to a day further on.
    };

    /// The first time of day, from `time` on, that some day which rolls to `target` has.
    template <direction D, class SeekMatch>
    outcome seek_on(std::int64_t target, int time, SeekMatch& seek_match) {
        const std::int64_t first = first_source(target);
        const std::int64_t last = last_source(target);
        const std::int64_t end = is_forward<D> ? last : first;
        outcome found;
        for (std::int64_t day = is_forward<D> ? first : last; !precedes<D>(end, day);) {
            found.next_match = seek_match(day * seconds_per_day + time);
            if (found.next_match == beyond<D> || precedes<D>(end, split_wall(found.next_match).day)) {
                break;
            }
            const day_and_time match = split_wall(found.next_match);
            day = match.day;
            if (!precedes<D>(match.second, time)) {
                found.time = static_cast<int>(nearer<D>(match.second, found.time.value_or(match.second)));
                day += step<D>;
            }
        }
        return found;
    }

    /// The first day that rolls to the business day `target`.
    std::int64_t first_source(std::int64_t target) {
        if (convention_ == roll_convention::preceding) {
            return target;
        }
        const bool is_modified = convention_ == roll_convention::modified_following;
        const std::int64_t limit = is_modified ? days_.month_of(target).first_day() : target - longest_roll;
        return farther<forward>(limit, days_.nearest<backward>(target - 1, limit) + 1);
    }

    /// The last day that rolls to the business day `target`.
    std::int64_t last_source(std::int64_t target) {
        if (convention_ == roll_convention::following) {
            return target;
        }
        // A month further, since under `modified_following` a business day takes the days before it in its month.
        std::int64_t next = days_.nearest<forward>(target + 1, target + longest_roll + 31);
        if (convention_ == roll_convention::modified_following && next != beyond<forward>) {
            next = farther<forward>(target + 1, days_.month_of(next).first_day());
        }
        return nearer<forward>(next - 1, target + longest_roll);
    }

    business_day_finder days_;
    roll_convention convention_;
};

}  // namespace detail
}  // namespace nextfire
