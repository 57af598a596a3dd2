#pragma once

#include <algorithm>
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
    roller(const closed_days& closed, roll_convention convention) : days_{closed}, convention_{convention} {}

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
        const auto [today, time] = split_wall(from);
        std::int64_t match = seek_match(entry_of<D>(earliest_source<D>(today)));
        while (match != beyond<D>) {
            const std::int64_t day = split_wall(match).day;
            const std::optional<std::int64_t> target = target_of(day);
            if (!target || precedes<D>(*target, today)) {
                match = seek_past_closure<D>(farther<D>(day, today), seek_match);
            } else if (const std::optional<int> found =
                           time_on<D>(*target, *target == today ? time : start_of_day<D>, match, seek_match)) {
                return *target * seconds_per_day + *found;
            }
        }
        return beyond<D>;
    }

private:
    static constexpr auto forward = direction::forward;
    static constexpr auto backward = direction::backward;

    template <direction D>
    static constexpr int start_of_day = is_forward<D> ? 0 : seconds_per_day - 1;

    template <direction D>
    static constexpr std::int64_t entry_of(std::int64_t day) {
        return day * seconds_per_day + start_of_day<D>;
    }

    /// The first day that a search meets which could roll to `day` or past it.
    template <direction D>
    std::int64_t earliest_source(std::int64_t day) {
        return is_forward<D> ? first_source(day) : last_source(day);
    }

    /// The first match that rolls to a business day at or past `day`.
    template <direction D, class SeekMatch>
    std::int64_t seek_past_closure(std::int64_t day, SeekMatch& seek_match) {
        const std::int64_t open = days_.nearest<D>(day, split_wall(is_forward<D> ? last_wall : first_wall).day);
        return open == beyond<D> ? open : seek_match(entry_of<D>(earliest_source<D>(open)));
    }

    /// The first time of day, from `time` on, that some day which rolls to `target` has. `match` is the first match of
    /// those days; if there is no such time, it becomes the first match after them.
    template <direction D, class SeekMatch>
    std::optional<int> time_on(std::int64_t target, int time, std::int64_t& match, SeekMatch& seek_match) {
        const std::int64_t end = is_forward<D> ? last_source(target) : first_source(target);
        std::optional<int> found;
        while (match != beyond<D> && !precedes<D>(end, split_wall(match).day)) {
            auto [day, second] = split_wall(match);
            if (!precedes<D>(second, time)) {
                found = static_cast<int>(nearer<D>(second, found.value_or(second)));
                if (day == end) {
                    break;
                }
                day += step<D>;
            }
            match = seek_match(day * seconds_per_day + time);
        }
        return found;
    }

    /// The first day that would roll to `target`, were that a business day.
    std::int64_t first_source(std::int64_t target) {
        if (convention_ == roll_convention::preceding) {
            return target;
        }
        const bool is_modified = convention_ == roll_convention::modified_following;
        const std::int64_t limit = is_modified ? days_.month_of(target).first_day() : target - longest_roll;
        return std::max<std::int64_t>(limit, days_.nearest<backward>(target - 1, limit) + 1);
    }

    /// The last day that would roll to `target`, were that a business day.
    std::int64_t last_source(std::int64_t target) {
        if (convention_ == roll_convention::following) {
            return target;
        }
        // A month further, since under `modified_following` a business day takes the days before it in its month.
        std::int64_t next = days_.nearest<forward>(target + 1, target + longest_roll + 31);
        if (convention_ == roll_convention::modified_following && next != beyond<forward>) {
            next = std::max<std::int64_t>(target + 1, days_.month_of(next).first_day());
        }
        return std::min<std::int64_t>(next - 1, target + longest_roll);
    }

    business_day_finder days_;
    roll_convention convention_;
};

}  // namespace detail
}  // namespace nextfire
