#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <nextfire/rules/direction.hpp>

namespace nextfire::detail {

/// Milliseconds from `first` to `last`, both included.
struct ms_range {
    std::int64_t first;
    std::int64_t last;

    friend constexpr bool operator==(ms_range, ms_range) = default;
};

/// Ranges that are kept sorted, and joined where they meet, so that a search passes over each in one step.
class range_set {
public:
    [[nodiscard]] bool empty() const { return ranges_.empty(); }
    [[nodiscard]] const std::vector<ms_range>& ranges() const { return ranges_; }

    void add(ms_range added) {
        const std::size_t begin = count_ending_before(added.first - 1);
        std::size_t end = begin;
        for (; end < ranges_.size() && ranges_[end].first <= added.last + 1; ++end) {
            added.first = std::min<std::int64_t>(added.first, ranges_[end].first);
            added.last = std::max<std::int64_t>(added.last, ranges_[end].last);
        }
        const auto at = [&](std::size_t index) { return ranges_.begin() + static_cast<std::ptrdiff_t>(index); };
        ranges_.insert(ranges_.erase(at(begin), at(end)), added);
    }

    /// `time` if no range holds it; otherwise the first time past that range.
    template <direction D>
    [[nodiscard]] std::int64_t pass_over(std::int64_t time) const {
        const std::size_t index = count_ending_before(time);
        if (index == ranges_.size() || time < ranges_[index].first) {
            return time;
        }
        return is_forward<D> ? ranges_[index].last + 1 : ranges_[index].first - 1;
    }

    /// The last time before the next range starts. No range holds `time`.
    [[nodiscard]] std::int64_t free_until(std::int64_t time) const {
        const std::size_t index = count_ending_before(time);
        return index == ranges_.size() ? beyond<direction::forward> : ranges_[index].first - 1;
    }

    /// Calls `action` with each range that has a time in `span`.
    template <class Action>
    void for_each_meeting(ms_range span, Action action) const {
        for (std::size_t i = count_ending_before(span.first); i < ranges_.size() && ranges_[i].first <= span.last;
             ++i) {
            action(ranges_[i]);
        }
    }

    friend bool operator==(const range_set&, const range_set&) = default;

private:
    [[nodiscard]] std::size_t count_ending_before(std::int64_t time) const {
        const auto ends_before = [&](const ms_range& range) { return range.last < time; };
        return static_cast<std::size_t>(std::partition_point(ranges_.begin(), ranges_.end(), ends_before) -
                                        ranges_.begin());
    }

    std::vector<ms_range> ranges_;
};

}  // namespace nextfire::detail
