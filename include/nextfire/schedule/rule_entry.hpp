#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <variant>

#include <nextfire/rules/business/day_rule.hpp>
#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>
#include <nextfire/rules/on_calendar/event.hpp>
#include <nextfire/schedule/adjustments.hpp>
#include <nextfire/schedule/dst_policy.hpp>
#include <nextfire/schedule/elapsed_rule.hpp>
#include <nextfire/schedule/limits.hpp>
#include <nextfire/schedule/recurrence.hpp>
#include <nextfire/schedule/rule_list.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire::detail {

/// Every kind of rule. What differs by kind is a set of overloads behind `visit_rule`, so one that is missing does not
/// compile.
using any_rule = std::variant<cron, frequency, elapsed_rule, recurrence, calendar_event, business_day_rule>;

/// One rule with its zone, DST policy and clauses. It is changed only while it has a single owner.
struct rule_entry : shared_node {
    template <class Rule>
    rule_entry(std::in_place_t /*tag*/, Rule&& content) : rule{std::forward<Rule>(content)} {}

    dst_policy policy{};
    bool has_zone = false;
    zone own_zone{};
    std::unique_ptr<limits> limited;        ///< Null for most.
    std::unique_ptr<adjustments> adjusted;  ///< Null for most, but never for a `business_day_rule`.
    any_rule rule;

    [[nodiscard]] zone zone_or(zone fallback) const { return has_zone ? own_zone : fallback; }

    void set_zone(zone place) {
        own_zone = place;
        has_zone = true;
    }

    limits& edit_limits() {
        if (!limited) {
            limited = std::make_unique<limits>();
        }
        return *limited;
    }

    adjustments& edit_adjustments() {
        if (!adjusted) {
            adjusted = std::make_unique<adjustments>();
        }
        return *adjusted;
    }

    [[nodiscard]] bool rolls() const { return adjusted != nullptr && adjusted->roll.has_value(); }
    [[nodiscard]] bool uses_business_days() const { return rolls() || std::holds_alternative<business_day_rule>(rule); }

    /// In milliseconds.
    [[nodiscard]] std::int64_t shift() const { return adjusted ? adjusted->shift : 0; }

    /// How much of `max_rules` this uses.
    [[nodiscard]] std::size_t rule_count() const {
        const auto* set = std::get_if<recurrence>(&rule);
        return (set && !set->rules.empty() ? set->rules.size() : 1) + (limited ? limited->excluded_days.size() : 0) +
               (adjusted ? adjusted->calendar.holiday_rules.size() : 0);
    }
};

/// Calls `action` with the rule of `one`.
template <class Action>
decltype(auto) visit_rule(const rule_entry& one, Action action) {
    return std::visit(action, one.rule);
}

/// Lambdas as one set of overloads.
template <class... Actions>
struct overloaded : Actions... {
    using Actions::operator()...;
};

template <class... Actions>
overloaded(Actions...) -> overloaded<Actions...>;

/// The rule of `one` if it is a `Rule`, else null.
template <class Rule>
const Rule* rule_if(const rule_entry& one) {
    return std::get_if<Rule>(&one.rule);
}

template <class Rule>
rule_list rule_list::of(Rule&& rule) {
    rule_list one;
    one.node_ = new rule_entry{std::in_place, std::forward<Rule>(rule)};
    return one;
}

inline const rule_entry& rule_list::operator*() const {
    return static_cast<const rule_entry&>(*node_);
}

inline const rule_entry* rule_list::operator->() const {
    return &**this;
}

inline rule_entry& rule_list::edit() {
    return static_cast<rule_entry&>(*node_);
}

/// Whether two sets of clauses are equal, where null stands for those that change nothing.
template <class Clauses>
bool have_same_effect(const std::unique_ptr<Clauses>& a, const std::unique_ptr<Clauses>& b) {
    const Clauses none;
    return (a ? *a : none) == (b ? *b : none);
}

inline bool operator==(const rule_entry& a, const rule_entry& b) {
    return &a == &b ||
           (a.rule == b.rule && a.policy == b.policy && a.has_zone == b.has_zone && a.own_zone == b.own_zone &&
            have_same_effect(a.limited, b.limited) && have_same_effect(a.adjusted, b.adjusted));
}

}  // namespace nextfire::detail
