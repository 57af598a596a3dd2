#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/schedule/rule_list.hpp>
#include <nextfire/schedule/schedule_context.hpp>

namespace nextfire {

/// The fires of a schedule in order, each found when it is reached. It may be endless, so take what you need.
///
/// The range and its iterators each own the schedule, so neither can dangle.
class fire_range {
public:
    /// Marks the end of the fires.
    struct sentinel {};

    /// A forward iterator over instants.
    class iterator {
    public:
        using value_type = instant;
        using difference_type = std::ptrdiff_t;

        iterator() = default;

        [[nodiscard]] instant operator*() const { return *fire_; }

        iterator& operator++();

        iterator operator++(int) {
            iterator before = *this;
            ++*this;
            return before;
        }

        friend bool operator==(const iterator& a, const iterator& b) { return a.fire_ == b.fire_; }
        friend bool operator==(const iterator& a, sentinel /*end*/) { return !a.fire_; }

    private:
        friend fire_range;

        detail::rule_list rules_;
        schedule_context context_;
        std::optional<instant> fire_;
    };

    /// No fires.
    fire_range() = default;

    [[nodiscard]] iterator begin() const { return start_.fire_ ? ++iterator{start_} : start_; }
    [[nodiscard]] static sentinel end() { return {}; }

private:
    friend class schedule;

    fire_range(detail::rule_list all, const schedule_context& context, instant after) {
        start_.rules_ = std::move(all);
        start_.context_ = {context.default_zone, context.origin.value_or(after)};
        start_.fire_ = after;
    }

    iterator start_;
};

}  // namespace nextfire
