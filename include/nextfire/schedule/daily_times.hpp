#pragma once

#include <optional>
#include <variant>
#include <vector>

#include <nextfire/rules/rrule/spacing.hpp>
#include <nextfire/rules/spacing.hpp>
#include <nextfire/schedule/member.hpp>

namespace nextfire::detail {

/// A pattern that has the same times on each of its days.
struct daily_times {
    std::variant<cron_fields, frequency_grid> pattern;

    [[nodiscard]] rule_view view() const {
        return std::visit([](const auto& each) { return rule_view{each}; }, pattern);
    }
};

/// Patterns that between them have every time of day at which `one` can match, and perhaps others. Empty if it counts
/// elapsed time, lists single times, or is a grid that drifts through the day.
inline std::optional<std::vector<daily_times>> daily_times_of(const member& one) {
    using answer = std::optional<std::vector<daily_times>>;
    const auto only = [](daily_times times) { return answer{std::in_place, 1, times}; };
    return visit_rule(
        one,
        overloaded{[&](const cron& rule) { return only({access::inside(rule)}); },
                   [&](const calendar_event& event) { return only({access::inside(event.times)}); },
                   [&](const frequency& rule) {
                       const frequency_grid& grid = access::inside(rule);
                       return grid.is_even_grid() && seconds_per_day % grid.period() != 0 ? answer{} : only({grid});
                   },
                   [&](const business_day_rule& rule) { return only({frequency_grid{.times = rule.months.times}}); },
                   [](const elapsed_rule& /*rule*/) { return answer{}; },
                   [](const recurrence& set) {
                       std::vector<daily_times> all;
                       all.reserve(set.rules.size());
                       for (const rrule_pattern& rule : set.rules) {
                           all.push_back({daily_times_of(rule)});
                       }
                       return set.added.empty() ? answer{all} : answer{};
                   }});
}

}  // namespace nextfire::detail
