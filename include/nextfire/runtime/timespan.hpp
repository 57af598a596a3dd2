#pragma once

#include <chrono>

#include <nextfire/core/instant.hpp>

namespace nextfire {

/// Milliseconds that any duration converts to. A finer one is rounded up, so that nothing happens early.
struct timespan : std::chrono::milliseconds {
    /// No time at all.
    constexpr timespan() : std::chrono::milliseconds{0} {}

    /// `span`, rounded up. What does not fit becomes the longest span there is.
    template <class Rep, class Period>
    constexpr timespan(std::chrono::duration<Rep, Period> span) : std::chrono::milliseconds{detail::ceil_ms(span)} {}
};

/// An instant that any system time converts to. A finer one is rounded up, so that nothing happens early.
struct any_instant : instant {
    /// `time`, rounded up. What does not fit becomes the latest instant there is.
    template <class Duration>
    constexpr any_instant(std::chrono::sys_time<Duration> time) : instant{detail::ceil_ms(time)} {}
};

}  // namespace nextfire
