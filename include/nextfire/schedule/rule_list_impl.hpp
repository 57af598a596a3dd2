#pragma once

// What the compiled mode keeps out of its users' source files: the making, copying and freeing of entries.

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#include <nextfire/core/compilation.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/schedule/rule_list.hpp>

namespace nextfire::detail {

NEXTFIRE_DEFINITION rule_list::rule_list(elapsed_rule rule)
    : rule_list{rule.make_writable() ? of(rule) : rule_list{}} {}

NEXTFIRE_DEFINITION void rule_list::add(const rule_list& more) {
    for (const rule_list& one : more) {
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

NEXTFIRE_DEFINITION rule_list rule_list::clone() const {
    const rule_entry& original = **this;
    rule_list one = of(original.rule);
    rule_entry& copy = one.edit();
    copy.policy = original.policy;
    copy.has_zone = original.has_zone;
    copy.own_zone = original.own_zone;
    copy.limited = original.limited ? std::make_unique<limits>(*original.limited) : nullptr;
    copy.adjusted = original.adjusted ? std::make_unique<adjustments>(*original.adjusted) : nullptr;
    return one;
}

NEXTFIRE_DEFINITION std::size_t rule_list::rule_count() const {
    std::size_t count = 0;
    for (const rule_list& one : *this) {
        count += one->rule_count();
    }
    return count;
}

NEXTFIRE_DEFINITION void rule_list::release(shared_node* node) {
    if (node->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) {
        return;
    }
    if (node->is_union) {
        delete static_cast<union_node*>(node);
    } else {
        delete static_cast<rule_entry*>(node);
    }
}

}  // namespace nextfire::detail
