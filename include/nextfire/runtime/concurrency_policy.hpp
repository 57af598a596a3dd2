#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace nextfire {

/// For any limit on a count: no limit.
inline constexpr int unlimited = (std::numeric_limits<int>::max)();

/// What happens to a tick that finds its job at `max_concurrent`.
enum class when_busy : std::uint8_t {
    skip,     ///< It is dropped.
    wait,     ///< It starts when a slot is free, in order. Beyond `max_waiting` it is dropped.
    replace,  ///< The oldest run is asked to stop, and the tick starts when that has ended.
};

/// How many runs may overlap, and what happens to the next.
struct concurrency_policy {
    int max_concurrent = 1;                           ///< Slots for runs; at least 1, or `unlimited`.
    nextfire::when_busy when_busy = when_busy::skip;  ///< What to do when all of them are taken.
    int max_waiting = 100;                            ///< The longest line under `when_busy::wait`.

    friend auto operator<=>(const concurrency_policy&, const concurrency_policy&) = default;
};

/// What was decided about one tick, or about one ticket of a `concurrency_gate`.
enum class admission : std::uint8_t {
    start,    ///< It holds a slot: run it, and call `release` when it ends.
    wait,     ///< It is in line, and `release` will hand it back.
    skip,     ///< It is dropped.
    replace,  ///< It is in line; ask the oldest run that has not been asked yet to stop.
};

}  // namespace nextfire
