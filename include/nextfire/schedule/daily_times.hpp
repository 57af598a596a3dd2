#pragma once

#include <algorithm>

#include <nextfire/rules/rrule/spacing.hpp>
#include <nextfire/rules/spacing.hpp>
#include <nextfire/schedule/rule_entry.hpp>

namespace nextfire::detail {

/// Whether `test` holds for each of some patterns that between them have every time of day at which `one` can match,
/// and perhaps others. It is given a `rule_view`, which has the same times on each of its days.
///
/// False if `one` counts elapsed time, lists single times, or is a grid that drifts through the day.
template <class Test>
bool all_daily_times(const rule_entry& one, Test test) {
    const auto passes = [&](const auto& pattern) { return test(rule_view{pattern}); };
    return visit_rule(
        one,
        overloaded{[&](const cron& rule) { return passes(access::inside(rule)); },
                   [&](const calendar_event& event) { return passes(access::inside(event.times)); },
                   [&](const frequency& rule) {
                       const frequency_grid& grid = access::inside(rule);
                       return (!grid.is_even_grid() || seconds_per_day % grid.period() == 0) && passes(grid);
                   },
                   [&](const business_day_rule& rule) { return passes(frequency_grid{.times = rule.months.times}); },
                   [](const elapsed_rule& /*rule*/) { return false; },
                   [&](const recurrence& set) {
                       const auto fails = [&](const rrule_pattern& rule) { return !passes(daily_times_of(rule)); };
                       return set.added.empty() && std::none_of(set.rules.begin(), set.rules.end(), fails);
                   }});
}

}  // namespace nextfire::detail
