#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <nextfire/core/instant.hpp>
#include <nextfire/runtime/detail/timer_heap.hpp>
#include <nextfire/runtime/detail/timer_slot.hpp>

namespace nextfire {

/// Names one timer of one `timer_queue`. Once the timer has fired or been cancelled the handle is stale, and harmless.
struct timer_handle {
    std::uint32_t slot = 0;        ///< Where the queue keeps the payload.
    std::uint32_t generation = 0;  ///< Tells it from the other timers that have been kept there.

    friend bool operator==(timer_handle, timer_handle) = default;
};

/// Deadlines with a payload each, given back in order; ties in the order they were pushed. No lock and no clock.
///
/// Ticks bunch on the same instants, so timers that tie are chained behind one key of a heap, and cost no sifting.
/// Cancelling only empties the timer's slot; that is unchained when it reaches the top, or when many are dead.
template <class Payload>
class timer_queue {
public:
    /// Adds a timer. A deadline finer than a millisecond is rounded up.
    template <class Duration>
    timer_handle push(std::chrono::sys_time<Duration> deadline, Payload payload) {
        if (free_ == detail::no_slot || next_order_ == UINT32_MAX) [[unlikely]] {
            make_room();
        }
        heap_.reserve_more(1);  // First, so that a failure leaves the queue as it was.
        const std::uint32_t place = free_;
        slots_[place].put(std::move(payload));
        free_ = slots_[place].next;
        ++size_;
        chain(detail::ceil_ms(deadline).time_since_epoch().count(), place);
        return {place, slots_[place].generation()};
    }

    /// Makes room for `count` more timers, so that pushing them allocates nothing.
    void reserve_more(std::size_t count) {
        heap_.reserve_more(count);
        if (const std::size_t free = slots_.size() - size_ - dead_; free < count) {
            detail::reserve_more(slots_, count - free);
        }
    }

    /// Removes a timer and destroys its payload. False if the handle is stale.
    bool cancel(timer_handle handle) {
        if (!contains(handle)) {
            return false;
        }
        [[maybe_unused]] const Payload dropped = slots_[handle.slot].take();
        --size_;
        ++dead_;
        if (heap_.top().slot == handle.slot) {
            uncover_live_top();
        }
        return true;
    }

    /// Whether the timer is still to fire.
    [[nodiscard]] bool contains(timer_handle handle) const {
        return handle.generation % 2 == 1 && handle.slot < slots_.size() &&
               slots_[handle.slot].generation() == handle.generation;
    }

    /// The earliest deadline; empty if there is no timer.
    [[nodiscard]] std::optional<instant> next_deadline() const {
        return empty() ? std::nullopt : std::optional{as_instant(heap_.top().deadline)};
    }

    /// Removes each timer whose deadline is at or before `now` and calls `on_due(deadline, payload)`, in order.
    /// `on_due` may push and cancel; a timer that it pushes fires in this same call if it is due.
    /// Returns how many fired, which is at most `most`.
    template <class Duration, class Handler>
    std::size_t pop_due(std::chrono::sys_time<Duration> now, Handler&& on_due, std::size_t most = SIZE_MAX) {
        const std::int64_t limit = detail::floor_ms(now).time_since_epoch().count();
        std::size_t count = 0;
        for (; count < most && !empty() && heap_.top().deadline <= limit; ++count) {
            const instant deadline = as_instant(heap_.top().deadline);
            Payload payload = slots_[heap_.top().slot].take();
            --size_;
            release(unchain_top());
            if (dead_ > 0) {
                uncover_live_top();
            }
            for (const key& next : heap_.successors()) {
                detail::prefetch(&slots_[next.slot]);
            }
            on_due(deadline, std::move(payload));
        }
        return count;
    }

    /// Calls `visit(deadline, payload)` for each timer, in order, until it returns false.
    template <class Visitor>
    void each_in_order(Visitor visit) const {
        heap_.each_in_order([&](const key& head) {
            for (std::uint32_t place = head.slot; place != detail::no_slot; place = slots_[place].next) {
                if (slots_[place].is_live() && !visit(as_instant(head.deadline), slots_[place].payload())) {
                    return false;
                }
            }
            return true;
        });
    }

    /// Sets each deadline to `new_deadline(deadline, payload)`. Handles stay good; timers that tie keep their order.
    template <class Function>
    void retime(Function new_deadline) {
        sweep();
        std::vector<key> in_order;
        in_order.reserve(size_);
        while (!heap_.empty()) {
            in_order.push_back(heap_.top());
            unchain_top();
        }
        next_order_ = 0;
        for (const key& timer : in_order) {
            const instant moved = new_deadline(as_instant(timer.deadline), slots_[timer.slot].payload());
            chain(moved.time_since_epoch().count(), timer.slot);
        }
    }

    /// How many timers are still to fire.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Whether there is none.
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

private:
    using key = detail::timer_heap::key;

    /// The end of the newest chain for a deadline. If another deadline takes its place here, the next timer for this
    /// one merely starts a further chain, which comes after it.
    struct open_chain {
        std::int64_t deadline = 0;
        std::uint32_t tail = detail::no_slot;
    };

    static instant as_instant(std::int64_t count) { return instant{std::chrono::milliseconds{count}}; }

    open_chain& open_chain_for(std::int64_t deadline) {
        return open_chains_[static_cast<std::size_t>(static_cast<std::uint64_t>(deadline) * 0x9e3779b97f4a7c15U >>
                                                     58U)];
    }

    void chain(std::int64_t deadline, std::uint32_t place) {
        slots_[place].next = detail::no_slot;
        open_chain& open = open_chain_for(deadline);
        if (open.deadline == deadline && open.tail != detail::no_slot) {
            slots_[open.tail].next = place;
        } else {
            heap_.push({deadline, next_order_++, place});
        }
        open = {deadline, place};
    }

    /// Takes the first slot off the top chain, and returns it.
    std::uint32_t unchain_top() {
        key& top = heap_.top();
        const std::uint32_t place = top.slot;
        if (slots_[place].next != detail::no_slot) {
            top.slot = slots_[place].next;
        } else {
            open_chain& open = open_chain_for(top.deadline);
            open.tail = open.tail == place ? detail::no_slot : open.tail;
            heap_.pop();
        }
        return place;
    }

    void release(std::uint32_t place) { slots_[place].next = std::exchange(free_, place); }

    /// Keeps `next_deadline` exact.
    void uncover_live_top() {
        while (!heap_.empty() && !slots_[heap_.top().slot].is_live()) {
            if (dead_ > 2 * size_) {
                sweep();
            } else {
                release(unchain_top());
                --dead_;
            }
        }
    }

    /// Frees every dead slot.
    void sweep() {
        heap_.filter([this](key& head) {
            for (std::uint32_t* link = &head.slot; *link != detail::no_slot;) {
                if (slots_[*link].is_live()) {
                    link = &slots_[*link].next;
                } else {
                    release(std::exchange(*link, slots_[*link].next));
                }
            }
            return head.slot != detail::no_slot;
        });
        open_chains_ = {};
        dead_ = 0;
    }

    void make_room() {
        if (next_order_ == UINT32_MAX) {
            retime([](instant deadline, const Payload&) { return deadline; });
        } else if (dead_ > 16 + size_ / 4) {
            sweep();
        }
        if (free_ == detail::no_slot) {
            detail::reserve_more(slots_, 1);
            slots_.emplace_back();
            free_ = static_cast<std::uint32_t>(slots_.size() - 1);
        }
    }

    detail::timer_heap heap_;
    std::vector<detail::timer_slot<Payload>> slots_;
    std::array<open_chain, 64> open_chains_{};
    std::size_t size_ = 0;
    std::size_t dead_ = 0;  // Cancelled, and still chained.
    std::uint32_t free_ = detail::no_slot;
    std::uint32_t next_order_ = 0;
};

}  // namespace nextfire
