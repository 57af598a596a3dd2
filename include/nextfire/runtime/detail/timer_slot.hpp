#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace nextfire::detail {

/// In place of a slot's index: there is none.
inline constexpr std::uint32_t no_slot = UINT32_MAX;

/// Where a `timer_queue` keeps one payload. An odd generation means that there is one, which spares the flag and the
/// padding of a `std::optional`.
template <class Payload>
class timer_slot {
public:
    std::uint32_t next = no_slot;  ///< The next timer with the same deadline, or the next free slot.

    timer_slot() {}  // NOLINT(modernize-use-equals-default): that would be deleted, for the union's sake.

    timer_slot(timer_slot&& other) noexcept(std::is_nothrow_move_constructible_v<Payload>)
        : next{other.next}, generation_{other.generation_} {
        if (is_live()) {
            std::construct_at(&held, std::move(other.held));
        }
    }

    timer_slot& operator=(timer_slot&&) = delete;

    ~timer_slot() {
        if (is_live()) {
            std::destroy_at(&held);
        }
    }

    [[nodiscard]] bool is_live() const { return generation_ % 2 == 1; }

    [[nodiscard]] std::uint32_t generation() const { return generation_; }

    [[nodiscard]] const Payload& payload() const { return held; }

    void put(Payload payload) {
        std::construct_at(&held, std::move(payload));
        ++generation_;
    }

    Payload take() {
        Payload payload = std::move(held);
        std::destroy_at(&held);  // NOLINT(bugprone-use-after-move)
        ++generation_;
        return payload;
    }

private:
    std::uint32_t generation_ = 0;
    union {
        Payload held;
    };
};

}  // namespace nextfire::detail
