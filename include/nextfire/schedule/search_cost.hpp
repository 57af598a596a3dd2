#pragma once

#include <cstddef>
#include <cstdint>

#include <nextfire/schedule/search.hpp>

// A rule whose clauses remove every fire, and that does not repeat for millennia, takes up to 0.2 seconds to search to
// its end: a step for each day. A union's steps add up, so their sum is limited.

namespace nextfire::detail {

inline constexpr const char* too_slow_to_search =
    "too many rules of this schedule have clauses that remove all their fires, or nearly all, so a search could take "
    "over a second; leave those rules out, or widen their 'during' and 'except days'";

/// About how many steps the longest search of `one` takes; 0 if that is bounded by something much smaller.
[[gnu::cold]] inline std::int64_t longest_search(const member& one) {
    const limits* limited = one.limited.get();
    if (limited == nullptr || (limited->hours.empty() && !limited->has_day_rules()) ||
        repetition{one, *limited, zone{}}.is_weekly()) {
        return 0;
    }
    // From three dates, since a rule can be made to fire at any one of them.
    const search_context context{zone{}, 0};
    std::int64_t steps = 0;
    for (const int year : {1970, 3141, 8675}) {
        const std::int64_t from = day_number(civil_date{year, 1, 1}) * ms_per_day;
        limited_search<direction::forward> trial{one, context};
        steps = farther<direction::forward>(steps, trial.estimate_steps(from, last_written_ms));
    }
    // Each excluded rule is consulted once for each month.
    const auto months = nearer<direction::forward>(steps, end_day / 30);
    return steps + months * static_cast<std::int64_t>(limited->rule_count()) / 2;
}

[[gnu::cold, gnu::noinline]] inline bool is_too_slow_to_search(const members& all) {
    constexpr std::int64_t most_steps = 10'000'000;
    std::int64_t steps = 0;
    for (const members& one : all) {
        steps += steps <= most_steps ? longest_search(*one) : 0;
    }
    return steps > most_steps;
}

/// Three rules, exclusions counted, are always quick enough.
inline bool is_too_slow(const members& all, std::size_t rule_count) {
    return rule_count > 3 && is_too_slow_to_search(all);
}

inline void require_quick_search(const members& all) {
    if (is_too_slow(all, all.rule_count())) {
        raise(too_slow_to_search);
    }
}

}  // namespace nextfire::detail
