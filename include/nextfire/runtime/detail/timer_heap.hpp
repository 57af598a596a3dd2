#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <nextfire/core/compilation.hpp>

namespace nextfire::detail {

/// Asks for memory that will be needed shortly. g++ takes a function that only prefetches to do nothing, and drops
/// the call; so this, and any such caller, must be inlined first.
NEXTFIRE_GNU(always_inline) inline void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#endif
}

/// Makes room for `count` more items. Growing by half, not by the usual double, is what keeps a timer under 40 bytes.
template <class Item>
void reserve_more(std::vector<Item>& items, std::size_t count) {
    if (items.capacity() - items.size() < count) {
        items.reserve(items.size() + (std::max)({count, items.size() / 2, std::size_t{16}}));
    }
}

/// A 4-ary heap of deadlines, the earliest on top. It is half as deep as a binary one, and a node's children fill one
/// cache line.
class timer_heap {
public:
    struct key {
        std::int64_t deadline;
        std::uint32_t order;  ///< Breaks ties.
        std::uint32_t slot;   ///< The queue's.

        [[nodiscard]] bool precedes(const key& other) const {
            return deadline < other.deadline || (deadline == other.deadline && order < other.order);
        }
    };

    [[nodiscard]] bool empty() const { return keys_.empty(); }

    /// Its `slot` may be changed.
    key& top() { return keys_.front(); }
    [[nodiscard]] const key& top() const { return keys_.front(); }

    void reserve_more(std::size_t count) { detail::reserve_more(keys_, count); }

    void push(key added) {
        std::size_t hole = keys_.size();
        keys_.emplace_back();
        for (; hole > 0 && added.precedes(keys_[(hole - 1) / arity]); hole = (hole - 1) / arity) {
            keys_[hole] = keys_[(hole - 1) / arity];
        }
        keys_[hole] = added;
    }

    void pop() {
        const key last = keys_.back();
        keys_.pop_back();
        if (!keys_.empty()) {
            sift_down(0, last);
        }
    }

    /// The keys that may be on top after the next pop; none if the heap is small enough to stay in the cache.
    [[nodiscard]] std::span<const key> successors() const {
        return keys_.size() > always_cached * arity ? std::span{keys_}.subspan(1, arity) : std::span<const key>{};
    }

    /// Calls `visit(key)` from the earliest on, until it returns false. It looks only at the keys that might be next.
    template <class Visitor>
    void each_in_order(Visitor visit) const {
        const auto is_later = [this](std::size_t a, std::size_t b) { return keys_[b].precedes(keys_[a]); };
        std::vector<std::size_t> candidates(keys_.empty() ? 0 : 1, 0);
        while (!candidates.empty() && visit(keys_[candidates.front()])) {
            const std::size_t first_child = candidates.front() * arity + 1;
            std::pop_heap(candidates.begin(), candidates.end(), is_later);
            candidates.pop_back();
            for (std::size_t child = first_child; child < (std::min)(first_child + arity, keys_.size()); ++child) {
                candidates.push_back(child);
                std::push_heap(candidates.begin(), candidates.end(), is_later);
            }
        }
    }

    /// Keeps the keys for which `keep(key)` holds, in linear time. It may change their `slot`.
    template <class Predicate>
    void filter(Predicate keep) {
        std::size_t kept = 0;
        for (key each : keys_) {
            const bool stays = keep(each);
            keys_[kept] = each;
            kept += stays ? 1U : 0U;
        }
        keys_.resize(kept);
        for (std::size_t parent = (kept + arity - 2) / arity; parent-- > 0;) {
            sift_down(parent, keys_[parent]);
        }
    }

private:
    static constexpr std::size_t arity = 4;

    /// Keys before this index stay in the cache, being on every path.
    static constexpr std::size_t always_cached = 1024;

    void sift_down(std::size_t hole, key moving) {
        key* const keys = keys_.data();
        const std::size_t size = keys_.size();
        for (std::size_t first = hole * arity + 1; first < size; first = hole * arity + 1) {
            // With a million timers each level is a cache miss. Asking for the next one early makes a pop 3x faster.
            if (const std::size_t below = first * arity + 1; first >= always_cached && below + arity * arity <= size) {
                prefetch_lines(keys + below);
            }
            const std::size_t least =
                first + (first + arity <= size ? least_of_four(keys + first) : least_of(keys + first, size - first));
            if (moving.precedes(keys[least])) {
                break;
            }
            keys[hole] = keys[least];
            hole = least;
        }
        keys[hole] = moving;
    }

    NEXTFIRE_GNU(always_inline) static void prefetch_lines(const key* sixteen) {
        prefetch(sixteen);
        prefetch(sixteen + 4);
        prefetch(sixteen + 8);
        prefetch(sixteen + 12);
        prefetch(sixteen + 15);
    }

    /// By arithmetic: which child is least is a coin toss, so a branch would be mispredicted. Ties are rare, since
    /// the queue chains them.
    static std::size_t least_of_four(const key* four) {
        const auto [a, b, c, d] = std::array{four[0].deadline, four[1].deadline, four[2].deadline, four[3].deadline};
        const std::int64_t left = b < a ? b : a;
        const std::int64_t right = d < c ? d : c;
        if (a == b || c == d || left == right) [[unlikely]] {
            return least_of(four, arity);
        }
        const auto bit = [](bool holds) { return static_cast<std::size_t>(holds); };
        const std::size_t pair = bit(right < left);
        const std::size_t second_of_pair = ((bit(b < a) | bit(d < c) << 1U) >> pair) & 1U;
        return 2 * pair + second_of_pair;
    }

    static std::size_t least_of(const key* some, std::size_t count) {
        std::size_t least = 0;
        for (std::size_t index = 1; index < count; ++index) {
            least = some[index].precedes(some[least]) ? index : least;
        }
        return least;
    }

    std::vector<key> keys_;
};

}  // namespace nextfire::detail
