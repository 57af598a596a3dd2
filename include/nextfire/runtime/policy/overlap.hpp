#pragma once

#include <cstdint>
#include <utility>

#include <nextfire/runtime/concurrency_policy.hpp>

namespace nextfire::detail {

/// What becomes of a tick that finds every slot taken.
struct overlap_plan {
    nextfire::admission admission = admission::skip;
    bool displaces = false;  ///< The oldest tick in line that may be skipped is, in this one's favour.

    friend bool operator==(const overlap_plan&, const overlap_plan&) = default;
};

/// Applies `when_busy`. `waiting` leaves out the ticks in line that may not be skipped.
constexpr overlap_plan plan_overlap(const concurrency_policy& policy, std::uint64_t running, std::uint64_t waiting) {
    switch (policy.when_busy) {
        case when_busy::wait:
            return {std::cmp_less(waiting, policy.max_waiting) ? admission::wait : admission::skip};
        case when_busy::replace:
            // Each slot has at most one replacement in line: when runs are slow to stop, the newest ticks win.
            return waiting >= running ? overlap_plan{admission::wait, true} : overlap_plan{admission::replace};
        case when_busy::skip:
            break;
    }
    return {admission::skip};
}

}  // namespace nextfire::detail
