#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <nextfire/core/error.hpp>
#include <nextfire/schedule/elapsed_rule.hpp>

// What a schedule points to. A scheduler holds one for each job, so the usual schedule is a single allocation of 120
// bytes, with the count of owners inside.
//
// `rule_entry` is only declared here, so that in the compiled mode a user's source file does not compile it.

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

struct rule_entry;

/// What a single entry and a union have in common.
struct shared_node {
    mutable std::atomic<std::uint32_t> owners{1};
    bool is_union = false;
};

/// Shared ownership of no entry, of one, or of a union of several. It is a range of lists of one entry each.
class rule_list {
public:
    rule_list() = default;

    /// One entry with `rule`, which is one of `any_rule`.
    template <class Rule>
    [[nodiscard]] static rule_list of(Rule&& rule);

    /// No entry, if `rule` has no fire that text could spell.
    explicit rule_list(elapsed_rule rule);

    rule_list(const rule_list& other) noexcept : node_{other.node_} {
        if (node_) {
            node_->owners.fetch_add(1, std::memory_order_relaxed);
        }
    }

    rule_list(rule_list&& other) noexcept : node_{std::exchange(other.node_, nullptr)} {}

    rule_list& operator=(rule_list other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }

    ~rule_list() {
        if (node_) {
            release(node_);
        }
    }

    [[nodiscard]] const rule_list* begin() const { return is_union() ? list().data() : this; }
    [[nodiscard]] const rule_list* end() const { return begin() + size(); }

    [[nodiscard]] std::size_t size() const {
        if (is_union()) {
            return list().size();
        }
        return node_ ? 1 : 0;
    }

    [[nodiscard]] bool is_single() const { return node_ != nullptr && !node_->is_union; }

    /// The entry, where there is exactly one.
    [[nodiscard]] inline const rule_entry& operator*() const;
    [[nodiscard]] inline const rule_entry* operator->() const;

    /// The one entry, to change while this is its only owner.
    [[nodiscard]] inline rule_entry& edit();

    /// Adds the entries of `more`, while this is the only owner of its union.
    void add(const rule_list& more);

    /// A copy of the one entry, with no other owner.
    [[nodiscard]] rule_list clone() const;

    /// How much of `max_rules` these use.
    [[nodiscard]] std::size_t rule_count() const;

private:
    struct union_node : shared_node {
        std::vector<rule_list> list;
    };

    [[nodiscard]] bool is_union() const { return node_ != nullptr && node_->is_union; }
    [[nodiscard]] const std::vector<rule_list>& list() const { return static_cast<const union_node*>(node_)->list; }

    static void release(shared_node* node);

    shared_node* node_ = nullptr;
};

}  // namespace nextfire::detail
