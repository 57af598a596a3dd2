#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <type_traits>
#include <utility>

#include <nextfire/runtime/clock.hpp>

namespace nextfire::detail {

/// One look at the clocks. In microseconds, so that waits can be aimed at the very start of a millisecond.
struct clock_reading {
    std::chrono::microseconds wall{};
    std::optional<std::chrono::microseconds> steady{};
};

/// A scheduler's `Clock`, with its type erased.
class any_clock {
public:
    virtual ~any_clock() = default;
    virtual clock_reading read() = 0;

    /// The clock itself, if it is one that the scheduler may move.
    [[nodiscard]] virtual const manual_clock* manual() const = 0;
};

/// Any duration as microseconds, held within 30,000 years of zero so that sums and differences cannot overflow.
template <class Rep, class Period>
constexpr std::chrono::microseconds bounded_us(std::chrono::duration<Rep, Period> span) {
    constexpr std::chrono::milliseconds limit{1'000'000'000'000'000};
    if constexpr (std::is_integral_v<Rep> && std::ratio_less_equal_v<Period, std::nano>) {
        return std::chrono::floor<std::chrono::microseconds>(span);
    } else {
        const std::chrono::milliseconds whole = floor_ms(span);
        if (whole > limit || whole < -limit) {
            return std::clamp(whole, -limit, limit);
        }
        return std::chrono::floor<std::chrono::microseconds>(span);
    }
}

template <class Clock, class Duration>
constexpr std::chrono::microseconds bounded_us(std::chrono::time_point<Clock, Duration> time) {
    return bounded_us(time.time_since_epoch());
}

template <class Clock>
class clock_adapter final : public any_clock {
public:
    explicit clock_adapter(Clock clock) : clock_{std::forward<Clock>(clock)} {}

    clock_reading read() override {
        const std::chrono::microseconds wall = bounded_us(clock_.now());
        if constexpr (requires { clock_.steady_now(); }) {
            return {wall, bounded_us(clock_.steady_now())};
        } else if constexpr (std::is_same_v<Clock, std::chrono::system_clock>) {
            return {wall, bounded_us(std::chrono::steady_clock::now())};
        } else {
            return {wall, std::nullopt};
        }
    }

    [[nodiscard]] const manual_clock* manual() const override {
        if constexpr (std::is_base_of_v<manual_clock, std::remove_cvref_t<Clock>>) {
            return &clock_;
        } else {
            return nullptr;
        }
    }

private:
    Clock clock_;
};

}  // namespace nextfire::detail
