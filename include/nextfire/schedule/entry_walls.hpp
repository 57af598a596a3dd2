#pragma once

#include <algorithm>
#include <cstdint>

#include <nextfire/rules/business/roll.hpp>
#include <nextfire/rules/match_count.hpp>
#include <nextfire/schedule/rule_entry.hpp>

namespace nextfire::detail {

/// The policy of `one`, with the defaults that its kind has whatever its rhythm.
inline dst_policy policy_of(const rule_entry& one) {
    return rule_if<recurrence>(one) ? with_icalendar_defaults(one.policy) : one.policy;
}

/// The wall times of an entry of any kind, after its roll and before its limits. All in seconds.
///
/// It has none for `@every` and `@once`, nor for an RDATE that is an instant.
class entry_walls {
public:
    entry_walls(const rule_entry& one, zone place) : entry_{one}, zone_{place} {}

    /// The first at or past `from`, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] std::int64_t seek(std::int64_t from) const {
        if (!entry_.rolls()) {
            return seek_unrolled<D>(from);
        }
        roller rolled{entry_.adjusted->calendar, *entry_.adjusted->roll};
        return rolled.seek<D>(from, [&](std::int64_t wall) { return seek_unrolled<D>(wall); });
    }

    /// How many lie from `first` to `last`, both included. It may stop counting once it has reached `most`.
    [[nodiscard]] std::int64_t count(std::int64_t first, std::int64_t last, std::int64_t most) const {
        const auto by_arithmetic = [&](const auto& pattern) { return count_matches(pattern, first, last, most); };
        const auto by_visiting = [&] { return count_by_visiting(first, last, most); };
        if (entry_.rolls()) {
            return by_visiting();
        }
        return visit_rule(
            entry_, overloaded{[&](const wall_rule auto& rule) { return by_arithmetic(access::inside(rule)); },
                               [&](const calendar_event& event) { return by_arithmetic(access::inside(event.times)); },
                               [&](const recurrence& set) {
                                   return set.is_plain() ? by_arithmetic(set.rules.front()) : by_visiting();
                               },
                               [&](const business_day_rule& /*rule*/) { return by_visiting(); },
                               [](const elapsed_rule& /*rule*/) { return std::int64_t{0}; }});
    }

    [[nodiscard]] nextfire::rhythm rhythm() const {
        using enum nextfire::rhythm;
        return visit_rule(
            entry_,
            overloaded{[](const wall_rule auto& rule) { return rule.rhythm(); },
                       [](const calendar_event& event) { return event.times.rhythm(); },
                       [](const recurrence& set) {
                           const auto runs_all_day = [](const rrule_pattern& rule) { return rule.rhythm() == all_day; };
                           return std::any_of(set.rules.begin(), set.rules.end(), runs_all_day) ? all_day : fixed_times;
                       },
                       [](const business_day_rule& /*rule*/) { return fixed_times; },
                       [](const elapsed_rule& /*rule*/) { return fixed_times; }});
    }

private:
    /// A rule of business days with its calendar.
    struct business_days {
        const business_day_rule& rule;
        const closed_days& calendar;

        template <direction D>
        [[nodiscard]] std::int64_t seek(std::int64_t from) const {
            return rule.seek<D>(from, calendar);
        }
    };

    template <direction D>
    [[nodiscard]] std::int64_t seek_unrolled(std::int64_t from) const {
        return visit_rule(entry_,
                          overloaded{[&](const wall_rule auto& rule) { return seek_wall<D>(rule, from); },
                                     [&](const calendar_event& event) { return seek_wall<D>(event.times, from); },
                                     [&](const recurrence& set) {
                                         return seek_wall<D>(recurrence_walls{set, zone_, policy_of(entry_)}, from);
                                     },
                                     [&](const business_day_rule& rule) {
                                         return seek_wall<D>(business_days{rule, entry_.adjusted->calendar}, from);
                                     },
                                     [](const elapsed_rule& /*rule*/) { return beyond<D>; }});
    }

    [[nodiscard]] std::int64_t count_by_visiting(std::int64_t first, std::int64_t last, std::int64_t most) const {
        std::int64_t count = 0;
        for (; count < most && first <= last && (first = seek_wall<direction::forward>(*this, first)) <= last;
             ++first) {
            ++count;
        }
        return count;
    }

    const rule_entry& entry_;
    zone zone_;
};

/// Whether `one` has single fires that are not among its `entry_walls`.
inline bool lists_instants(const rule_entry& one) {
    const auto* set = rule_if<recurrence>(one);
    const auto* elapsed = rule_if<elapsed_rule>(one);
    return (set != nullptr && set->adds_instants()) || (elapsed != nullptr && elapsed->is_once());
}

inline bool can_roll(const rule_entry& one) {
    const auto* elapsed = rule_if<elapsed_rule>(one);
    return elapsed == nullptr || elapsed->is_once();
}

}  // namespace nextfire::detail
