#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <variant>

#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/schedule/rule_search.hpp>

// The `counting` clause. Which day holds the first match after an instant depends on the zone, and a host may supply
// that later, so the rule's origin is worked out at each search.

namespace nextfire::detail {

/// Whether `one` is a rule of days, weeks or months: the only kinds that `counting` applies to.
inline bool counts_days(const rule_entry& one) {
    const auto* rule = rule_if<frequency>(one);
    return (rule != nullptr && !access::inside(*rule).is_even_grid()) || rule_if<business_day_rule>(one) != nullptr;
}

/// The grid of `one`, which `counts_days`.
inline frequency_grid& edit_grid(rule_entry& one) {
    auto* rule = std::get_if<frequency>(&one.rule);
    return rule ? access::edit(*rule) : std::get<business_day_rule>(one.rule).months;
}

/// `one`, which `counts_days`, with the day of its first match after the millisecond `after` as its origin, and with no
/// limits.
inline rule_list counted_after(const rule_entry& one, zone place, std::int64_t after) {
    rule_list counted = rule_list::of(one.rule);
    rule_entry& changed = counted.edit();
    changed.policy = one.policy;
    if (one.adjusted) {
        changed.edit_adjustments().calendar = one.adjusted->calendar;
    }
    frequency_grid& grid = edit_grid(changed);
    const std::int64_t from = std::clamp<std::int64_t>(after + 1, 0, last_written_ms);
    const auto first_fire = [&] { return seek_rule<direction::forward>(changed, {place, 0}, from, last_written_ms); };

    const std::int32_t count = std::exchange(grid.count, 1);
    const std::int64_t first = first_fire();
    grid.count = count;
    if (first <= last_written_ms) {
        grid.origin =
            static_cast<std::int32_t>(floor_div(first / 1000 + span_of(place, first / 1000).offset, seconds_per_day));
        // A gap that ends at midnight puts a fire on the day after the one that it belongs to.
        grid.origin -= first_fire() == first ? 0 : 1;
    }
    if (one.rolls()) {
        changed.edit_adjustments().roll = one.adjusted->roll;
    }
    return counted;
}

}  // namespace nextfire::detail
