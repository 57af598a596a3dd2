#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/instant.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/rules/rule.hpp>
#include <nextfire/schedule/dst_policy.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire {

/// A zone that rules can be placed in: ours, or a pointer to one with `get_info`, as `std::chrono::time_zone` and
/// `date::time_zone` have. `begin` and `end` enclose the time asked about, and the offset is under 26 hours.
template <class Z>
concept zone_like = std::same_as<Z, zone> || requires(const Z& place, std::chrono::sys_seconds time) {
    { place->get_info(time).begin } -> std::convertible_to<std::chrono::sys_seconds>;
    { place->get_info(time).end } -> std::convertible_to<std::chrono::sys_seconds>;
    { place->get_info(time).offset } -> std::convertible_to<std::chrono::seconds>;
};

namespace detail {

/// UTC as a type of its own, for which the compiler drops all the handling of changes.
struct always_utc {};

constexpr offset_span span_of(always_utc /*place*/, std::int64_t /*time*/) {
    return endless_span(0);
}

constexpr offset_span span_of(zone place, std::int64_t time) {
    return span_in(data_of(place), time);
}

template <zone_like Zone>
constexpr offset_span span_of(const Zone& place, std::int64_t time) {
    const auto info = place->get_info(std::chrono::sys_seconds{std::chrono::seconds{time}});
    const auto bounded = [](std::chrono::sys_seconds edge) {
        return std::clamp<std::int64_t>(edge.time_since_epoch().count(), -end_of_time, end_of_time);
    };
    return {bounded(info.begin), bounded(info.end), std::chrono::seconds{info.offset}.count()};
}

/// The first second of `span` whose wall time `policy` leaves to the next span; or else the end of `span`.
template <class Zone>
constexpr std::int64_t end_of_plain_times(const Zone& place, const offset_span& span, dst_policy policy) {
    if (policy.fold != in_fold::last || span.end == end_of_time) {
        return span.end;
    }
    return span.end + std::min<std::int64_t>(0, span_of(place, span.end).offset - span.offset);
}

/// If `span` starts with a gap, and the second `time` comes within one length of it, that length; else 0. These are
/// the times at which the matches in the gap fire under `in_gap::shift`.
template <class Zone>
constexpr std::int64_t gap_just_before(const Zone& place, const offset_span& span, std::int64_t time) {
    if (time - span.begin >= 2 * max_offset) [[likely]] {
        return 0;
    }
    const std::int64_t length = span.offset - span_of(place, span.begin - 1).offset;
    return time - span.begin < length ? length : 0;
}

/// Turns a rule's wall times into instants, under a DST policy.
///
/// Each span of constant offset owns a range of wall times. That is the range it shows, except that the policy may
/// add the gap before it, or leave a fold at either end to its neighbour. A match that a span owns fires at its own
/// instant, or at the span's start if it lay in the gap. Both directions read the same ranges, so they agree.
template <class Rule, class Zone>
class fire_finder {
public:
    constexpr fire_finder(const Rule& rule, const Zone& place, dst_policy policy)
        : rule_{rule}, zone_{place}, policy_{policy} {}

    /// The first fire from the second `time` to the second `limit`, or one past the limit if there is none.
    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek(std::int64_t time, std::int64_t limit) const {
        // `in_gap::shift` differs from `run_at_end` only just after a gap, where the search starts or where it ends.
        const bool shifts = policy_.gap == in_gap::shift;
        if (shifts && is_just_after_gap(time)) {
            const auto [found, is_fire] = seek_after_gap<D>(time, time);
            if (is_fire) {
                return found;
            }
            time = found;
        }
        const std::int64_t fire = seek_in_spans<D>(time, limit);
        return shifts && fire != beyond<D> && is_just_after_gap(fire) ? seek_after_gap<D>(fire, time).time : fire;
    }

    /// What a change of offset did to the fire at the second `time`.
    [[nodiscard]] constexpr dst_effect effect_on(std::int64_t time) const {
        const offset_span span = span_of(zone_, time);
        const std::int64_t wall = time + span.offset;
        if (seek_wall<direction::forward>(rule_, wall) != wall) {
            return dst_effect::moved;
        }
        const bool is_second_pass = is_near(wall, span.begin) && wall < span.begin + offset_at(span.begin - 1);
        return is_second_pass && policy_.fold != in_fold::last ? dst_effect::repeated : dst_effect::none;
    }

private:
    struct progress {
        std::int64_t time;
        bool is_fire;  ///< If not, the search goes on from `time`.
    };

    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek_in_spans(std::int64_t time, std::int64_t limit) const {
        while (!precedes<D>(limit, time)) {
            const offset_span span = span_of(zone_, time);
            const std::int64_t from = entry<D>(span, time);
            const std::int64_t match = seek_wall<D>(rule_, from);
            if (is_forward<D> ? match < owned_end(span, match) : match >= owned_begin(span, match)) [[likely]] {
                return fire_of(match, span);
            }
            time = is_forward<D> ? span.end : span.begin - 1;
            if (!precedes<D>(from, time - step<D> * max_offset)) {
                continue;  // A fold this close may show wall times that have not been searched.
            }
            time = farther<D>(time, match - step<D> * max_offset);
            if (precedes<D>(limit, time)) {
                break;
            }
            // Most often the match lies plainly within the span there, and a second search would only find it again.
            const offset_span distant = span_of(zone_, time);
            if (match >= owned_begin(distant, match) && match < owned_end(distant, match)) {
                return fire_of(match, distant);
            }
        }
        return beyond<D>;
    }

    [[nodiscard]] constexpr bool is_just_after_gap(std::int64_t time) const {
        return gap_just_before(zone_, span_of(zone_, time), time) != 0;
    }

    /// Searches, from `from` on, the stretch just after a gap that holds the second `within`. The matches in the gap
    /// fire there among those that the clocks show.
    template <direction D>
    [[nodiscard]] constexpr progress seek_after_gap(std::int64_t within, std::int64_t from) const {
        const offset_span span = span_of(zone_, within);
        const std::int64_t gap = gap_just_before(zone_, span, within);
        const std::int64_t last = std::min<std::int64_t>(span.begin + gap, span.end) - 1;
        const std::int64_t wall = std::clamp(from, span.begin, last) + span.offset;
        const std::int64_t fire =
            nearer<D>(seek_wall<D>(rule_, wall), seek_wall<D>(rule_, wall - gap) + gap) - span.offset;
        if (fire >= span.begin && fire <= last) {
            return {fire, true};
        }
        return {is_forward<D> ? last + 1 : span.begin - 1, false};
    }

    static constexpr std::int64_t fire_of(std::int64_t wall, const offset_span& owner) {
        return std::max<std::int64_t>(wall - owner.offset, owner.begin);
    }

    /// Whether a gap or a fold at the instant `change` could hold `wall`. If not, no neighbour need be looked up.
    static constexpr bool is_near(std::int64_t wall, std::int64_t change) {
        return wall >= change - max_offset && wall <= change + max_offset;
    }

    /// The first wall time that `span` owns. It is exact enough to compare with `wall`.
    [[nodiscard]] constexpr std::int64_t owned_begin(const offset_span& span, std::int64_t wall) const {
        return span.begin + (is_near(wall, span.begin) ? offset_at_begin(span.begin, span.offset) : span.offset);
    }

    /// The first wall time after those that `span` owns. It is exact enough to compare with `wall`.
    [[nodiscard]] constexpr std::int64_t owned_end(const offset_span& span, std::int64_t wall) const {
        const bool may_yield = policy_.fold == in_fold::last && is_near(wall, span.end);
        return (may_yield ? end_of_plain_times(zone_, span, policy_) : span.end) + span.offset;
    }

    [[nodiscard]] constexpr std::int64_t offset_at(std::int64_t time) const { return span_of(zone_, time).offset; }

    [[nodiscard]] constexpr std::int64_t offset_at_begin(std::int64_t begin, std::int64_t offset) const {
        const std::int64_t before = offset_at(begin - 1);
        const rhythm purpose = rhythm_of(rule_);
        const bool follows_on =
            before < offset ? runs_after_gap(policy_, purpose) : runs_on_first_pass_only(policy_, purpose);
        return follows_on ? before : offset;
    }

    /// The wall time at which to start searching `span`, from the instant `time` on.
    template <direction D>
    [[nodiscard]] constexpr std::int64_t entry(const offset_span& span, std::int64_t time) const {
        const std::int64_t wall = time + span.offset;
        if constexpr (is_forward<D>) {
            if (wall > span.begin + max_offset) [[likely]] {
                return wall;
            }
            const std::int64_t begin = owned_begin(span, wall);
            return time == span.begin ? begin : farther<D>(wall, begin);
        } else {
            return farther<D>(wall, owned_end(span, wall) - 1);
        }
    }

    const Rule& rule_;
    const Zone& zone_;
    dst_policy policy_;
};

/// The end of the years 1970 to 9999 that a search comes to, in milliseconds.
template <direction D>
inline constexpr std::int64_t last_fire = count_of(is_forward<D> ? last_instant : first_instant);

/// The first millisecond strictly past `time` at which anything may fire; past `last_fire<D>` if there is none.
template <direction D>
constexpr std::int64_t first_past(instant time) {
    constexpr std::int64_t last = count_of(last_instant);
    if (time >= first_instant && time <= last_instant) [[likely]] {
        return count_of(time) + step<D>;
    }
    return is_forward<D> ? std::clamp<std::int64_t>(count_of(time), -1, last) + 1
                         : std::clamp<std::int64_t>(count_of(time), 0, last + 1) - 1;
}

/// The first fire of a rule from `from` to `limit`, or `beyond<D>`. All in milliseconds, and neither is before 1970.
template <direction D, class Rule, class Zone>
constexpr std::int64_t seek_fire(const Rule& rule, const Zone& place, dst_policy policy, std::int64_t from,
                                 std::int64_t limit) {
    const auto whole_second = [](std::int64_t ms, bool round_up) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(ms + (round_up ? 999 : 0)) / 1000);
    };
    const std::int64_t last = whole_second(limit, !is_forward<D>);
    const std::int64_t fire =
        fire_finder{rule, place, policy}.template seek<D>(whole_second(from, is_forward<D>), last);
    return precedes<D>(last, fire) ? beyond<D> : fire * 1000;
}

template <direction D>
constexpr std::optional<instant> as_answer(std::int64_t fire) {
    if (fire == beyond<D>) {
        return std::nullopt;
    }
    return instant_at(fire);
}

template <direction D, class Rule, class Zone>
constexpr std::optional<instant> fire_past(const Rule& rule, instant time, const Zone& place, dst_policy policy) {
    std::int64_t from = first_past<D>(time);
    std::int64_t limit = last_fire<D>;
    if constexpr (requires { access::inside(rule).is_icalendar; }) {
        policy = with_icalendar_defaults(policy);
        std::int64_t& latest = is_forward<D> ? limit : from;
        latest = std::min<std::int64_t>(
            latest, access::inside(rule).parts.utc_until().value_or(end_day * seconds_per_day) * 1000);
    }
    return from < 0 || limit < 0 ? std::nullopt : as_answer<D>(seek_fire<D>(rule, place, policy, from, limit));
}

}  // namespace detail

/// The first fire of `rule` in `place` strictly after `after`; empty if there is none before the year 10000.
///
/// Passing each answer back as `after` visits every fire once. A daily time that the clocks jump over fires as the
/// jump ends: "30 2 * * *" in Europe/Berlin fires at 03:00 on 2027-03-28.
template <wall_rule Rule, class Duration, zone_like Zone>
[[nodiscard]] constexpr std::optional<instant> next_fire(const Rule& rule, std::chrono::sys_time<Duration> after,
                                                         const Zone& place, dst_policy policy = {}) {
    return detail::fire_past<detail::direction::forward>(rule, detail::floor_ms(after), place, policy);
}

/// The same in UTC. It works in constant expressions.
template <wall_rule Rule, class Duration>
[[nodiscard]] constexpr std::optional<instant> next_fire(const Rule& rule, std::chrono::sys_time<Duration> after) {
    return detail::fire_past<detail::direction::forward>(rule, detail::floor_ms(after), detail::always_utc{}, {});
}

/// The last fire of `rule` in `place` strictly before `before`; empty if there is none since 1970.
template <wall_rule Rule, class Duration, zone_like Zone>
[[nodiscard]] constexpr std::optional<instant> previous_fire(const Rule& rule, std::chrono::sys_time<Duration> before,
                                                             const Zone& place, dst_policy policy = {}) {
    return detail::fire_past<detail::direction::backward>(rule, detail::ceil_ms(before), place, policy);
}

/// The same in UTC. It works in constant expressions.
template <wall_rule Rule, class Duration>
[[nodiscard]] constexpr std::optional<instant> previous_fire(const Rule& rule, std::chrono::sys_time<Duration> before) {
    return detail::fire_past<detail::direction::backward>(rule, detail::ceil_ms(before), detail::always_utc{}, {});
}

}  // namespace nextfire
