#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include <nextfire/rules/business/day_rule.hpp>
#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>
#include <nextfire/rules/on_calendar/event.hpp>
#include <nextfire/schedule/adjustments.hpp>
#include <nextfire/schedule/dst_policy.hpp>
#include <nextfire/schedule/elapsed_rule.hpp>
#include <nextfire/schedule/limits.hpp>
#include <nextfire/schedule/recurrence.hpp>
#include <nextfire/zones/zone.hpp>

// What a schedule points to. A scheduler holds one for each job, so the usual schedule is a single allocation of 120
// bytes, with the count of owners inside.

namespace nextfire::detail {

/// The most rules that one schedule may have, those that name days included.
inline constexpr std::size_t max_rules = 1024;

inline constexpr const char* too_many_rules =
    "a schedule can have at most 1024 rules; join some into lists, or split the job";

inline void require_rule_count(std::size_t count) {
    if (count > max_rules) {
        raise(too_many_rules);
    }
}

/// Every kind of rule. What differs by kind is a set of overloads behind `visit_rule`, so one that is missing does not
/// compile.
using any_rule = std::variant<cron, frequency, elapsed_rule, recurrence, calendar_event, business_day_rule>;

/// What a single member and a union have in common.
struct shared_node {
    mutable std::atomic<std::uint32_t> owners{1};
    bool is_union = false;
};

/// One rule with its zone, DST policy and clauses. It is changed only while it has a single owner.
struct member : shared_node {
    template <class Rule>
    member(std::in_place_t /*tag*/, Rule&& content) : rule{std::forward<Rule>(content)} {}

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
decltype(auto) visit_rule(const member& one, Action action) {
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
const Rule* rule_if(const member& one) {
    return std::get_if<Rule>(&one.rule);
}

/// Shared ownership of no member, of one, or of a union of several. It is a range of the single members.
class members {
public:
    members() = default;

    /// One member with `rule`, which is one of `any_rule`.
    template <class Rule>
    [[nodiscard]] static members of(Rule&& rule) {
        members one;
        one.node_ = new member{std::in_place, std::forward<Rule>(rule)};
        return one;
    }

    /// No member, if `rule` has no fire that text could spell.
    explicit members(elapsed_rule rule) : members{rule.make_writable() ? of(rule) : members{}} {}

    members(const members& other) noexcept : node_{other.node_} {
        if (node_) {
            node_->owners.fetch_add(1, std::memory_order_relaxed);
        }
    }

    members(members&& other) noexcept : node_{std::exchange(other.node_, nullptr)} {}

    members& operator=(members other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }

    ~members() {
        if (node_) {
            release(node_);
        }
    }

    /// Each element holds exactly one member.
    [[nodiscard]] const members* begin() const { return is_union() ? list().data() : this; }
    [[nodiscard]] const members* end() const { return begin() + size(); }

    [[nodiscard]] std::size_t size() const {
        if (is_union()) {
            return list().size();
        }
        return node_ ? 1 : 0;
    }

    [[nodiscard]] bool is_single() const { return node_ != nullptr && !node_->is_union; }

    /// The member, where there is exactly one.
    [[nodiscard]] const member& operator*() const { return static_cast<const member&>(*node_); }
    [[nodiscard]] const member* operator->() const { return &**this; }

    /// The one member, to change while this is its only owner.
    [[nodiscard]] member& edit() { return static_cast<member&>(*node_); }

    /// Adds the members of `more`, while this is the only owner of its union.
    [[gnu::cold, gnu::noinline]] void add(const members& more) {
        for (const members& one : more) {
            if (!node_) {
                *this = one;
                continue;
            }
            if (!is_union()) {
                node_ = new union_node{{.is_union = true}, {std::move(*this)}};
            }
            static_cast<union_node*>(node_)->list.push_back(one);
        }
    }

    /// A copy of the one member, with no other owner.
    [[nodiscard]] members clone() const { return copy_of(**this); }

    [[nodiscard, gnu::noinline]] static members copy_of(const member& original) {
        members one = of(original.rule);
        member& copy = one.edit();
        copy.policy = original.policy;
        copy.has_zone = original.has_zone;
        copy.own_zone = original.own_zone;
        copy.limited = original.limited ? std::make_unique<limits>(*original.limited) : nullptr;
        copy.adjusted = original.adjusted ? std::make_unique<adjustments>(*original.adjusted) : nullptr;
        return one;
    }

    /// How much of `max_rules` these use.
    [[nodiscard, gnu::cold, gnu::noinline]] std::size_t rule_count() const {
        std::size_t count = 0;
        for (const members& one : *this) {
            count += one->rule_count();
        }
        return count;
    }

private:
    struct union_node : shared_node {
        std::vector<members> list;
    };

    [[nodiscard]] bool is_union() const { return node_ != nullptr && node_->is_union; }
    [[nodiscard]] const std::vector<members>& list() const { return static_cast<const union_node*>(node_)->list; }

    [[gnu::noinline]] static void release(shared_node* node) {
        if (node->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) {
            return;
        }
        if (node->is_union) {
            delete static_cast<union_node*>(node);
        } else {
            delete static_cast<member*>(node);
        }
    }

    shared_node* node_ = nullptr;
};

/// Whether two sets of clauses are equal, where null stands for those that change nothing.
template <class Clauses>
bool have_same_effect(const std::unique_ptr<Clauses>& a, const std::unique_ptr<Clauses>& b) {
    const Clauses none;
    return (a ? *a : none) == (b ? *b : none);
}

inline bool operator==(const member& a, const member& b) {
    return &a == &b ||
           (a.rule == b.rule && a.policy == b.policy && a.has_zone == b.has_zone && a.own_zone == b.own_zone &&
            have_same_effect(a.limited, b.limited) && have_same_effect(a.adjusted, b.adjusted));
}

}  // namespace nextfire::detail
