#pragma once

#include <cstdint>

#include <nextfire/rules/rule.hpp>

namespace nextfire {

/// What becomes of a matching wall time that the clocks jump over.
enum class in_gap : std::uint8_t {
    automatic,   ///< `shift` for an RRULE; else `skip` for a rule that runs all day; else `run_at_end`.
    skip,        ///< It does not fire.
    run_at_end,  ///< It fires as the gap ends, once however many times the gap held.
    shift        ///< It is read with the offset from before the gap, so 02:30 in a gap of an hour fires at 03:30.
};

/// On which pass a matching wall time fires when the clocks show it twice.
enum class in_fold : std::uint8_t {
    automatic,  ///< `first` for an RRULE or a rule with fixed times, else `both`.
    first,
    last,
    both
};

/// What a rule does when the clocks change. By default a daily job runs once each day, an hourly one each real hour.
struct dst_policy {
    in_gap gap = in_gap::automatic;
    in_fold fold = in_fold::automatic;

    friend constexpr bool operator==(dst_policy, dst_policy) = default;
};

/// What a change of the clocks did to one fire.
enum class dst_effect : std::uint8_t {
    none,
    moved,    ///< Its wall time fell in a gap, so it fires as the gap ends, or after that.
    repeated  ///< Its wall time has fired already, on the first pass of a fold.
};

namespace detail {

template <class Rule>
constexpr rhythm rhythm_of(const Rule& rule) {
    if constexpr (requires { rule.rhythm(); }) {
        return rule.rhythm();
    } else {
        return rhythm::fixed_times;
    }
}

// These answer yes or no, and do not first fill in what is automatic: g++ 12.2 at -O2 miscompiles
// `(fold == automatic ? both : fold) == first`.

constexpr bool runs_after_gap(dst_policy policy, rhythm purpose) {
    return policy.gap == in_gap::run_at_end || policy.gap == in_gap::shift ||
           (policy.gap == in_gap::automatic && purpose != rhythm::all_day);
}

constexpr bool runs_on_first_pass_only(dst_policy policy, rhythm purpose) {
    return policy.fold == in_fold::first || (policy.fold == in_fold::automatic && purpose == rhythm::fixed_times);
}

/// `policy`, with what it leaves automatic set as RFC 5545 has it.
constexpr dst_policy with_icalendar_defaults(dst_policy policy) {
    if (policy.gap == in_gap::automatic) {
        policy.gap = in_gap::shift;
    }
    if (policy.fold == in_fold::automatic) {
        policy.fold = in_fold::first;
    }
    return policy;
}

}  // namespace detail
}  // namespace nextfire
