#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/instant.hpp>
#include <nextfire/rules/direction.hpp>

namespace nextfire {

/// What a rule is for, which decides what it does by default when the clocks change.
enum class rhythm : std::uint8_t {
    fixed_times,   ///< At set times of day: "30 2 * * *", "every 6 hours".
    within_hours,  ///< Again and again during some hours: "*/10 1-3 * * *".
    all_day        ///< Round the clock: "0 * * * *", "every 15 minutes".
};

/// A set of wall times. `next` and `previous` give the nearest one strictly after or before their argument, and
/// list the same times. A rule may also have a `rhythm()`; without one it is taken to name fixed times.
template <class R>
concept wall_rule = requires(const R& rule, wall_time time) {
    { rule.next(time) } -> std::same_as<std::optional<wall_time>>;
    { rule.previous(time) } -> std::same_as<std::optional<wall_time>>;
};

namespace detail {

/// Rules are searched two days past the years 1970 to 9999 at each end, since a zone moves them by up to 26 hours.
inline constexpr std::int64_t first_wall_day = -2;
inline constexpr std::int64_t first_wall = first_wall_day * seconds_per_day;
inline constexpr std::int64_t last_wall = (end_day + 2) * seconds_per_day - 1;

struct day_and_time {
    std::int64_t day;
    int second;  ///< Since midnight.
};

/// `wall` is `first_wall` or later, so the division can be the cheaper, unsigned one.
constexpr day_and_time split_wall(std::int64_t wall) {
    const auto since_first = static_cast<std::uint64_t>(wall - first_wall);
    return {static_cast<std::int64_t>(since_first / seconds_per_day) + first_wall_day,
            static_cast<int>(since_first % seconds_per_day)};
}

/// The first match at or past `from`, in seconds, or `beyond<D>`. It keeps a pattern's own search within its range.
template <direction D, class Pattern>
constexpr std::int64_t seek_pattern(const Pattern& pattern, std::int64_t from) {
    constexpr std::int64_t end = is_forward<D> ? last_wall : first_wall;
    if (from < first_wall || from > last_wall) [[unlikely]] {
        if (precedes<D>(end, from)) {
            return beyond<D>;
        }
        from = is_forward<D> ? first_wall : last_wall;
    }
    const std::int64_t found = pattern.template seek<D>(from);
    return precedes<D>(end, found) ? beyond<D> : found;
}

/// `seek_pattern` as a `wall_rule` shows it: strictly past `time`, and empty for none.
template <direction D, class Pattern>
constexpr std::optional<wall_time> match_past(const Pattern& pattern, wall_time time) {
    const std::int64_t found = seek_pattern<D>(pattern, saturating_sum(time.time_since_epoch().count(), step<D>));
    if (found == beyond<D>) {
        return std::nullopt;
    }
    return wall_time{std::chrono::seconds{found}};
}

/// Asks for a rule that a parser will fill in place. Copying one that was just written stalls the processor.
struct blank {};

/// The one door through which the library's layers reach inside each other's public types.
struct access {
    template <class T>
    static constexpr auto inside(const T& value) -> decltype((value.inside_)) {
        return value.inside_;
    }

    template <class T>
    static constexpr auto edit(T& value) -> decltype((value.inside_)) {
        return value.inside_;
    }

    template <class T, class Inside>
    static constexpr T make(Inside inside) {
        return T{static_cast<Inside&&>(inside)};
    }
};

/// The first wall time of `rule` at or past `from`, in seconds, or `beyond<D>`.
/// `rule` is a `wall_rule`, or one of the library's patterns.
template <direction D, class Rule>
constexpr std::int64_t seek_wall(const Rule& rule, std::int64_t from) {
    if constexpr (!wall_rule<Rule>) {
        return seek_pattern<D>(rule, from);
    } else if constexpr (requires { access::inside(rule).template seek<D>(from); }) {
        return seek_pattern<D>(access::inside(rule), from);
    } else {
        const wall_time start{std::chrono::seconds{from - step<D>}};
        const std::optional<wall_time> found = is_forward<D> ? rule.next(start) : rule.previous(start);
        return found ? std::clamp<std::int64_t>(found->time_since_epoch().count(), beyond<direction::backward>,
                                                beyond<direction::forward>)
                     : beyond<D>;
    }
}

}  // namespace detail
}  // namespace nextfire
