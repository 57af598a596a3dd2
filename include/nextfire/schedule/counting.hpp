#pragma once

#include <algorithm>
#include <cstdint>

#include <nextfire/schedule/member.hpp>
#include <nextfire/schedule/next_fire.hpp>

// The `counting` clause. Which day holds the first match after an instant depends on the zone, and a host may supply
// that later, so the rule's origin is worked out at each search.

namespace nextfire::detail {

/// Whether `one` is a rule of days, weeks or months: the only kind that `counting` applies to.
inline bool counts_days(const member& one) {
    const auto* rule = rule_if<frequency>(one);
    return rule != nullptr && !access::inside(*rule).is_even_grid();
}

/// The rule of `one`, which `counts_days`, with the day of its first match after the millisecond `after` as its origin.
[[gnu::cold, gnu::noinline]] inline members counted_after(const member& one, zone place, std::int64_t after) {
    const frequency_grid& grid = access::inside(*rule_if<frequency>(one));
    const auto rule_from = [&](std::int32_t count, std::int64_t day) {
        frequency_grid changed = grid;
        changed.count = count;
        changed.origin = static_cast<std::int32_t>(day);
        members made = members::of(access::make<frequency>(std::move(changed)));
        made.edit().policy = one.policy;
        return made;
    };
    const auto first_of = [&](const members& rule) {
        constexpr direction forward = direction::forward;
        return seek_fire<forward>(*rule_if<frequency>(*rule), place, one.policy,
                                  std::clamp<std::int64_t>(after + 1, 0, last_written_ms), last_written_ms);
    };
    const std::int64_t first = first_of(rule_from(1, grid.origin));
    if (first > last_written_ms) {
        return rule_from(grid.count, grid.origin);
    }
    const std::int64_t day = floor_div(first / 1000 + span_of(place, first / 1000).offset, seconds_per_day);
    const members counted = rule_from(grid.count, day);
    // A gap that ends at midnight puts a fire on the day after the one that it belongs to.
    return first_of(counted) == first ? counted : rule_from(grid.count, day - 1);
}

}  // namespace nextfire::detail
