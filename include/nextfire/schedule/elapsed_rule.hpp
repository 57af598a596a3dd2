#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/schedule/dst_policy.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire::detail {

/// The first and the last millisecond that a timestamp can spell: the years 0 to 9999.
inline constexpr std::int64_t first_written_ms = day_number(civil_date{0, 1, 1}) * ms_per_day;
inline constexpr std::int64_t last_written_ms = count_of(last_instant);

/// `@every` and `@once`: fires in elapsed time. Only an origin given as a wall time needs a zone.
struct elapsed_rule {
    std::int64_t period = 0;  ///< In milliseconds; 0 for `@once`.
    timestamp origin{};
    bool has_origin = false;

    static constexpr elapsed_rule every(std::chrono::milliseconds span) {
        if (span.count() < 1) {
            raise("an interval must be at least 1ms");
        }
        return {.period = span.count()};
    }

    [[nodiscard]] constexpr elapsed_rule from(instant first) const { return {period, {.ms = count_of(first)}, true}; }

    friend constexpr bool operator==(const elapsed_rule&, const elapsed_rule&) = default;

    [[nodiscard]] constexpr bool is_once() const { return period == 0; }
    [[nodiscard]] constexpr bool needs_zone() const { return has_origin && origin.kind != timestamp::form::utc; }

    /// The same fires, with an origin that text can spell. False if that is impossible, since there are no fires.
    constexpr bool make_writable() {
        if (origin.ms < first_written_ms && !is_once()) {
            origin.ms = floor_mod(origin.ms, period);
        }
        return origin.ms >= first_written_ms && origin.ms <= last_written_ms;
    }

    /// The first fire at or past the millisecond `from`, or `beyond<D>`. `anchor` stands in for a missing origin, but
    /// is no fire itself.
    template <direction D>
    [[nodiscard]] std::int64_t seek(std::int64_t from, std::int64_t anchor, zone place, dst_policy policy) const {
        if (is_once()) {
            return seek_once<D>(from, place, policy);
        }
        std::int64_t first = has_origin ? resolve(origin, place) : saturating_sum(anchor, period);
        if (first < 0) {
            first = floor_mod(first, period);
        }
        // No two fires fit in the years to 9999 with a longer period, and the sums cannot overflow with this one.
        const std::int64_t bounded = std::min<std::int64_t>(period, last_written_ms + 1);
        return first > last_written_ms ? beyond<D> : nearest_on_grid<D>(first, bounded, from);
    }

private:
    template <direction D>
    [[nodiscard]] std::int64_t seek_once(std::int64_t from, zone place, dst_policy policy) const {
        std::int64_t fire = origin.ms;
        if (needs_zone()) {
            const wall_time_facts facts = lookup_ms(place, origin.ms);
            if (facts.kind == wall_time_kind::gap && policy.gap == in_gap::skip) {
                return beyond<D>;
            }
            const bool is_shifted = facts.kind == wall_time_kind::gap && policy.gap == in_gap::shift;
            fire = is_shifted ? shifted_instant(place, origin.ms)
                              : count_of(policy.fold == in_fold::last ? facts.last : facts.first);
        }
        return precedes<D>(fire, from) ? beyond<D> : fire;
    }
};

}  // namespace nextfire::detail
