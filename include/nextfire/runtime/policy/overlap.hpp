#pragma once

#include <cstdint>
#include <utility>

#include <nextfire/runtime/concurrency_policy.hpp>

namespace nextfire::detail {

/// What becomes of a tick or a manual run that has come.
struct admission_plan {
    nextfire::admission admission = admission::start;
    bool insists = false;    ///< See `tick::insists`.
    bool displaces = false;  ///< To make room, skip the oldest tick in line that does not insist.
    bool overflows = false;  ///< The line is then too long, so its oldest scheduled tick is missed.

    friend bool operator==(const admission_plan&, const admission_plan&) = default;
};

/// Applies `when_busy` to a tick that finds every slot taken. `waiting` leaves out the ticks in line that may not be
/// skipped.
constexpr admission_plan plan_overlap(const concurrency_policy& policy, std::uint64_t running, std::uint64_t waiting) {
    switch (policy.when_busy) {
        case when_busy::wait:
            return {std::cmp_less(waiting, policy.max_waiting) ? admission::wait : admission::skip};
        case when_busy::replace:
            // Each slot has at most one replacement in line: when runs are slow to stop, the newest ticks win.
            return {.admission = waiting >= running ? admission::wait : admission::replace,
                    .displaces = waiting >= running};
        case when_busy::skip:
            break;
    }
    return {admission::skip};
}

}  // namespace nextfire::detail
