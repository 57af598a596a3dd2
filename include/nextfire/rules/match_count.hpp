#pragma once

#include <algorithm>
#include <cstdint>

#include <nextfire/rules/direction.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire::detail {

/// How many matches `pattern` has from the wall time `first` to `last`, both included and in seconds. It may stop
/// counting once it has reached `most`.
///
/// It takes one search for each day that has a match. The pattern's `matches_between` counts from one match to a later
/// time of the same day.
template <class Pattern>
constexpr std::int64_t count_matches(const Pattern& pattern, std::int64_t first, std::int64_t last, std::int64_t most) {
    std::int64_t count = 0;
    while (first <= last && count < most) {
        const std::int64_t match = seek_pattern<direction::forward>(pattern, first);
        if (match > last) {
            break;
        }
        first = (split_wall(match).day + 1) * seconds_per_day;
        count += pattern.matches_between(match, std::min<std::int64_t>(first - 1, last));
    }
    return count;
}

}  // namespace nextfire::detail
