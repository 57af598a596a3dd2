#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/rrule/pattern.hpp>
#include <nextfire/schedule/next_fire.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire::detail {

/// The order of a recurrence's lists: dates, then wall times, then instants.
constexpr bool is_listed_before(timestamp a, timestamp b) {
    return a.kind != b.kind ? a.kind < b.kind : a.ms < b.ms;
}

/// The first of the sorted `times` that has the form of `from` and is at or past it, in milliseconds; or `beyond<D>`.
template <direction D>
std::int64_t nearest_listed(const std::vector<timestamp>& times, timestamp from) {
    from.ms += is_forward<D> ? 0 : 1;
    const auto next = std::lower_bound(times.begin(), times.end(), from, is_listed_before);
    if (next == (is_forward<D> ? times.end() : times.begin())) {
        return beyond<D>;
    }
    const timestamp found = is_forward<D> ? *next : *(next - 1);
    return found.kind == from.kind ? found.ms : beyond<D>;
}

/// A recurrence set of RFC 5545. The zone of its DTSTART is that of its entry.
struct recurrence {
    std::vector<rrule_pattern> rules{};

    // RDATE and EXDATE, sorted and distinct. A time in the zone of DTSTART is a wall time, and any other an instant.
    std::vector<timestamp> added{};  ///< It has no dates.
    std::vector<timestamp> removed{};

    friend bool operator==(const recurrence&, const recurrence&) = default;

    /// DTSTART as a wall time in seconds, if there is one and a rule to need it.
    [[nodiscard]] std::optional<std::int64_t> start() const {
        return rules.empty() ? std::nullopt : rules.front().parts.start;
    }

    /// Whether it is one rule and no more, whose matches do not depend on the zone.
    [[nodiscard]] bool is_plain() const {
        return rules.size() == 1 && added.empty() && removed.empty() && !rules.front().parts.utc_until();
    }

    [[nodiscard]] bool adds_instants() const { return !added.empty() && added.back().kind == timestamp::form::utc; }

    /// The number of the last day that either list names; 0 if both are empty.
    [[nodiscard]] std::int64_t last_listed_day() const {
        std::int64_t last = 0;
        for (const std::vector<timestamp>* times : {&added, &removed}) {
            for (const timestamp time : *times) {
                last = std::max<std::int64_t>(last, time.ms / ms_per_day);
            }
        }
        return last;
    }
};

/// The wall times of a recurrence in a zone, which it needs for the instants among its `UNTIL` and EXDATE. The instants
/// among its RDATE are left to the caller, since one in a fold has no wall time that names it.
class recurrence_walls {
public:
    recurrence_walls(const recurrence& set, zone place, dst_policy policy) : set_{set}, zone_{place}, policy_{policy} {}

    /// The first wall time at or past `from`, in seconds, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] std::int64_t seek(std::int64_t from) const {
        for (;;) {
            const std::int64_t match = seek_match<D>(from);
            if (match == beyond<D> || set_.removed.empty()) {
                return match;
            }
            const std::int64_t midnight = match - floor_mod(match, seconds_per_day);
            if (is_removed({midnight * 1000, timestamp::form::date})) {
                from = is_forward<D> ? midnight + seconds_per_day : midnight - 1;
            } else if (removes(shifted_instant(zone_, match * 1000))) {
                from = match + step<D>;
            } else {
                return match;
            }
        }
    }

    /// Whether an EXDATE names the millisecond `time`. Just after a gap, two wall times do.
    [[nodiscard]] bool removes(std::int64_t time) const {
        const offset_span span = span_of(zone_, floor_div(time, 1000));
        const std::int64_t wall = time + span.offset * 1000;
        const std::int64_t gap = gap_just_before(zone_, span, floor_div(time, 1000)) * 1000;
        return is_removed({time, timestamp::form::utc}) ||
               is_removed({wall - floor_mod(wall, ms_per_day), timestamp::form::date}) ||
               (is_removed({wall, timestamp::form::wall}) && shifted_instant(zone_, wall) == time) ||
               (gap != 0 && is_removed({wall - gap, timestamp::form::wall}));
    }

    /// Whether the wall time at the second `time` is listed, or a rule that has yet to pass its `UNTIL` matches it.
    [[nodiscard]] bool is_current_at(std::int64_t time) const {
        const std::int64_t wall = time + span_of(zone_, time).offset;
        const auto matches = [&](const rrule_pattern& rule) {
            return time <= rule.parts.utc_until().value_or(time) && seek_wall<direction::forward>(rule, wall) == wall;
        };
        return nearest_listed<direction::forward>(set_.added, {wall * 1000, timestamp::form::wall}) == wall * 1000 ||
               std::any_of(set_.rules.begin(), set_.rules.end(), matches);
    }

private:
    [[nodiscard]] bool is_removed(timestamp time) const {
        return std::binary_search(set_.removed.begin(), set_.removed.end(), time, is_listed_before);
    }

    /// It looks ever further ahead, so that a rule whose next match is far off is not searched to there for each match
    /// of another.
    template <direction D>
    [[nodiscard]] std::int64_t seek_match(std::int64_t from) const {
        const std::int64_t listed = nearest_listed<D>(set_.added, {from * 1000, timestamp::form::wall});
        std::int64_t match = listed == beyond<D> ? listed : listed / 1000;
        for (std::int64_t reach = set_.rules.size() > 1 ? seconds_per_day : 2 * last_wall;; reach *= 4) {
            const std::int64_t end = from + step<D> * reach;
            for (const rrule_pattern& rule : set_.rules) {
                match = nearer<D>(match, seek_until<D>(rule, from, nearer<D>(end, match)));
            }
            if (precedes<D>(match, end) || end < first_wall || end > last_wall) {
                return match;
            }
        }
    }

    template <direction D>
    [[nodiscard]] std::int64_t seek_until(const rrule_pattern& rule, std::int64_t from, std::int64_t end) const {
        const std::optional<std::int64_t> until = rule.parts.utc_until();
        if (!until) {
            return rule.seek_before<D>(from, end);
        }
        const offset_span span = span_of(zone_, *until);
        const std::int64_t last = last_wall_fired_by(*until, span);
        // Just after a gap, its own later times are still to come if they are shifted.
        const std::int64_t gap = policy_.gap == in_gap::shift ? gap_just_before(zone_, span, *until) : 0;
        std::int64_t match = rule.seek_before<D>(is_forward<D> ? from : std::min<std::int64_t>(from, last), end);
        const wall_span too_late{last - gap + 1, span.begin + span.offset - 1};
        if (gap != 0 && match >= too_late.first && match <= too_late.last) {
            match = rule.seek_before<D>(too_late.exit<D>(), end);
        }
        return match > last ? beyond<D> : match;
    }

    /// In a fold, that depends on the pass on which the repeated times first fire. `span` holds the second `time`.
    [[nodiscard]] std::int64_t last_wall_fired_by(std::int64_t time, const offset_span& span) const {
        if (policy_.fold == in_fold::last) {
            return std::min<std::int64_t>(time, end_of_plain_times(zone_, span, policy_) - 1) + span.offset;
        }
        return std::max<std::int64_t>(time + span.offset, span.begin - 1 + span_of(zone_, span.begin - 1).offset);
    }

    const recurrence& set_;
    zone zone_;
    dst_policy policy_;
};

}  // namespace nextfire::detail
