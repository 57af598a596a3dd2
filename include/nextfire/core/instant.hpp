#pragma once

#include <nextfire/core/require_cpp20.hpp>

#include <chrono>
#include <cstdint>
#include <ratio>
#include <type_traits>

namespace nextfire {

/// A moment in UTC, to the millisecond.
using instant = std::chrono::sys_time<std::chrono::milliseconds>;

/// What a clock on the wall shows, to the second. It names no moment until a zone places it.
using wall_time = std::chrono::local_seconds;

/// The system clock's reading, rounded down to the millisecond.
[[nodiscard]] inline instant now() {
    return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

namespace detail {

enum class rounding { down, up };

constexpr std::int64_t saturating_sum(std::int64_t a, std::int64_t b) {
    if (b > 0 && a > INT64_MAX - b) {
        return INT64_MAX;
    }
    if (b < 0 && a < INT64_MIN - b) {
        return INT64_MIN;
    }
    return a + b;
}

/// `a / b` rounded towards minus infinity. `b` is positive.
constexpr std::int64_t floor_div(std::int64_t a, std::int64_t b) {
    return a / b - (a % b < 0 ? 1 : 0);
}

/// The remainder that goes with `floor_div`: never negative.
constexpr std::int64_t floor_mod(std::int64_t a, std::int64_t b) {
    return a % b + (a % b < 0 ? b : 0);
}

template <rounding Mode, class Real>
constexpr std::int64_t round_real(Real value) {
    constexpr auto limit = static_cast<Real>(INT64_MAX);
    if (value <= -limit) {
        return INT64_MIN;
    }
    if (!(value < limit)) {  // Also "not a number", which is safest taken as never.
        return INT64_MAX;
    }
    const auto whole = static_cast<std::int64_t>(value);
    if constexpr (Mode == rounding::up) {
        return whole + (static_cast<Real>(whole) < value ? 1 : 0);
    } else {
        return whole - (static_cast<Real>(whole) > value ? 1 : 0);
    }
}

/// `count * Scale`, dividing first so that no step overflows.
template <rounding Mode, class Scale, class Integer>
constexpr std::int64_t scale_integer(Integer count) {
    using wide = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
    const wide whole = static_cast<wide>(count) / static_cast<wide>(Scale::den);
    if (whole > static_cast<wide>(INT64_MAX / Scale::num)) {
        return INT64_MAX;
    }
    if (static_cast<std::int64_t>(whole) < INT64_MIN / Scale::num) {
        return INT64_MIN;
    }
    const auto rest = static_cast<std::int64_t>(static_cast<wide>(count) % static_cast<wide>(Scale::den)) * Scale::num;
    const std::int64_t part = Mode == rounding::up ? -floor_div(-rest, Scale::den) : floor_div(rest, Scale::den);
    return saturating_sum(static_cast<std::int64_t>(whole) * Scale::num, part);
}

template <rounding Mode, class Rep, class Period>
constexpr std::chrono::milliseconds round_ms(std::chrono::duration<Rep, Period> span) {
    if constexpr (std::is_floating_point_v<Rep>) {
        const std::chrono::duration<std::common_type_t<Rep, double>, std::milli> real = span;
        return std::chrono::milliseconds{round_real<Mode>(real.count())};
    } else {
        return std::chrono::milliseconds{scale_integer<Mode, std::ratio_divide<Period, std::milli>>(span.count())};
    }
}

/// Any duration as milliseconds, rounded down. What does not fit becomes the least or the greatest value.
template <class Rep, class Period>
constexpr std::chrono::milliseconds floor_ms(std::chrono::duration<Rep, Period> span) {
    return round_ms<rounding::down>(span);
}

/// As `floor_ms`, rounded up.
template <class Rep, class Period>
constexpr std::chrono::milliseconds ceil_ms(std::chrono::duration<Rep, Period> span) {
    return round_ms<rounding::up>(span);
}

/// Any system time as an instant, rounded down. What does not fit becomes the least or the greatest instant.
template <class Duration>
constexpr instant floor_ms(std::chrono::sys_time<Duration> time) {
    return instant{floor_ms(time.time_since_epoch())};
}

/// As `floor_ms`, rounded up.
template <class Duration>
constexpr instant ceil_ms(std::chrono::sys_time<Duration> time) {
    return instant{ceil_ms(time.time_since_epoch())};
}

/// `time + span`, held at the least or the greatest instant where the sum would overflow.
constexpr instant saturating_add(instant time, std::chrono::milliseconds span) {
    return instant{std::chrono::milliseconds{saturating_sum(time.time_since_epoch().count(), span.count())}};
}

}  // namespace detail
}  // namespace nextfire
