#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/runtime/job_options.hpp>
#include <nextfire/runtime/policy/aiming.hpp>
#include <nextfire/schedule/fire_count.hpp>

namespace nextfire::detail {

/// The most ticks in one backfill: nearly two years of minutes.
inline constexpr std::uint64_t most_backfilled = 1'000'000;

inline result<void> check_backfill(instant from, instant to) {
    if (from > to) {
        return make_error("the backfill is from {} to {}, which is backwards; write the earlier time first",
                          {to_iso(from), to_iso(to)});
    }
    return {};
}

/// The ticks from `from` to `to` of those `triggers` that are switched on, in order. No run is early, so those that
/// are still to come are left to their time.
inline result<std::vector<tick>> plan_backfill(std::span<const trigger_state> triggers, instant from, instant to,
                                               const time_context& at) {
    to = (std::min)(to, at.now);
    std::uint64_t count = 0;
    for (const trigger_state& one : triggers) {
        count += one.enabled ? count_fires(one.when, from, to, {at.zone, one.details->origin}, most_backfilled + 1) : 0;
        if (count > most_backfilled) {
            return make_error("the backfill from {} to {} holds over 1,000,000 ticks; split it into shorter ranges",
                              {to_iso(from), to_iso(to)});
        }
    }
    std::vector<tick> ticks;
    for (const trigger_state& one : triggers) {
        for (const instant time : one.when.fires(saturating_add(from, -one_ms), {at.zone, one.details->origin})) {
            if (!one.enabled || time > to) {
                break;
            }
            ticks.push_back(one.tick_at(time, at.zone));
            ticks.back().kind = tick_kind::backfill;
        }
    }
    std::sort(ticks.begin(), ticks.end(), [](const tick& a, const tick& b) {
        return std::pair{a.at, a.trigger_key} < std::pair{b.at, b.trigger_key};
    });
    return ticks;
}

/// Whether `count` ticks of backfill that are cancelled together share one record. A record for each would push the
/// job's real runs out of its history.
inline bool shares_one_record(const job_options& options, std::size_t count) {
    return std::cmp_greater(count, options.history / 2);
}

/// That record, for the `count` ticks from `first` to `last`.
inline run_record record_of_cancelled_backfill(const tick& first, instant last, std::size_t count, instant now) {
    run_record record = record_of(first, outcome::cancelled, now);
    record.last_scheduled_at = last;
    record.ticks = count;
    return record;
}

}  // namespace nextfire::detail
