#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/day_rules.hpp>
#include <nextfire/rules/range_set.hpp>
#include <nextfire/schedule/elapsed_rule.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire::detail {

/// A window that removes nothing.
inline constexpr ms_range open_window{first_written_ms, last_written_ms};

inline constexpr const char* too_many_hours =
    "a rule can have at most 8 daily spans, and a fire must lie in all of them; for either of two, use two rules";

/// All that can take fires away from a rule. Each addition only narrows. Times are in milliseconds.
struct limits {
    ms_range window = open_window;
    ms_range wall_window = open_window;
    std::optional<std::int64_t> counted_after{};  ///< The instant of a `counting` clause.
    range_set spans{};                            ///< Excluded instants.
    range_set wall_spans{};                       ///< Excluded wall times, and so excluded dates.

    /// Daily spans, in all of which a fire must lie. One that crosses midnight ends past 24 hours.
    std::vector<ms_range> hours{};

    day_rules excluded_days{};

    friend bool operator==(const limits&, const limits&) = default;

    [[nodiscard]] bool filters_wall_time() const {
        return !wall_spans.empty() || !hours.empty() || !excluded_days.empty();
    }
    [[nodiscard]] bool needs_zone() const { return wall_window != open_window || filters_wall_time(); }

    /// The instants that the windows leave open in `place`.
    [[nodiscard]] ms_range window_in(zone place) const {
        const auto first_showing = [&](std::int64_t wall) { return count_of(lookup_ms(place, wall).first); };
        ms_range open = window;
        open.first = std::max<std::int64_t>(open.first, counted_after.value_or(open.first - 1) + 1);
        if (wall_window.first != open_window.first) {
            open.first = std::max<std::int64_t>(open.first, first_showing(wall_window.first));
        }
        if (wall_window.last != open_window.last) {
            open.last = std::min<std::int64_t>(open.last, first_showing(wall_window.last + 1) - 1);
        }
        return open;
    }

    /// A time up to which these remove nothing, given that they keep `fire`, and while `place` stays at `offset`.
    [[nodiscard]] std::int64_t kept_until(std::int64_t fire, std::int64_t offset, zone place) const {
        if (counted_after) {
            return fire;  // The rule that fires is not the one that was written.
        }
        const std::int64_t wall = fire + offset;
        std::int64_t last_wall_kept = std::min<std::int64_t>(wall_spans.free_until(wall), in_hours_until(wall));
        if (!excluded_days.empty()) {
            last_wall_kept =
                std::min<std::int64_t>(last_wall_kept, wall - floor_mod(wall, ms_per_day) + ms_per_day - 1);
        }
        const std::int64_t last_instant_kept = std::min<std::int64_t>(window_in(place).last, spans.free_until(fire));
        return std::min<std::int64_t>(last_instant_kept, last_wall_kept - offset);
    }

    /// The last wall time before some daily span closes. It is before `wall` if one is closed then.
    [[nodiscard]] std::int64_t in_hours_until(std::int64_t wall) const {
        std::int64_t last = beyond<direction::forward>;
        for (const ms_range& span : hours) {
            last =
                std::min<std::int64_t>(last, wall - floor_mod(wall - span.first, ms_per_day) + span.last - span.first);
        }
        return last;
    }

    /// The length of the longest stretch of a day that lies in every daily span.
    [[nodiscard]] std::int64_t widest_hours() const {
        std::int64_t widest = hours.empty() ? ms_per_day : 0;
        for (const ms_range& span : hours) {
            widest = std::max<std::int64_t>(widest, in_hours_until(span.first) - span.first + 1);
        }
        return widest;
    }

    /// `wall` if it lies in every daily span; otherwise where a span that it misses next opens.
    template <direction D>
    [[nodiscard]] std::int64_t pass_to_hours(std::int64_t wall) const {
        for (const ms_range& span : hours) {
            const std::int64_t since_start = floor_mod(wall - span.first, ms_per_day);
            if (since_start > span.last - span.first) {
                return wall - since_start + (is_forward<D> ? ms_per_day : span.last - span.first);
            }
        }
        return wall;
    }

    void start_at(timestamp start) {
        ms_range& range = window_for(start);
        range.first = std::clamp<std::int64_t>(start.ms, range.first, last_written_ms);
        if (start.ms > last_written_ms) {
            range.last = first_written_ms;
        }
    }

    void end_at(timestamp end) {
        ms_range& range = window_for(end);
        range.last = std::clamp<std::int64_t>(last_ms_of(end), first_written_ms, range.last);
    }

    /// Both ends are instants, or neither is.
    void exclude(timestamp first, timestamp last) {
        const ms_range range{std::max<std::int64_t>(first.ms, first_written_ms),
                             std::min<std::int64_t>(last_ms_of(last), last_written_ms)};
        if (range.first <= range.last) {
            (first.kind == timestamp::form::utc ? spans : wall_spans).add(range);
        }
    }

    /// `first` is under 24 hours and `last` at most that. False if there are too many daily spans.
    bool keep_hours(std::int64_t first, std::int64_t last) {
        const ms_range range{first, last >= first ? last : last + ms_per_day};
        if (std::find(hours.begin(), hours.end(), range) != hours.end()) {
            return true;
        }
        hours.insert(hours.end(), range);
        return hours.size() <= 8;
    }

private:
    ms_range& window_for(timestamp stamp) { return stamp.kind == timestamp::form::utc ? window : wall_window; }
};

}  // namespace nextfire::detail
