#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include <nextfire/ext/json/values.hpp>

// The window that `start_date` and `end_date` give a trigger.
namespace nextfire::detail {

/// One end of the window, as it was written: a date, a wall time or an instant.
inline std::optional<timestamp> read_bound(const json_field& value) {
    if (value.blank()) {
        return std::nullopt;
    }
    if (!value.value().is_string()) {
        value.refuse("a date in double quotes, such as \"2027-06-30\"");
    }
    diagnosis mistakes{value.word()};
    const timestamp bound = timestamp_parser{value.word(), mistakes}.parse();
    return value.accept<timestamp>(mistakes.failed() ? result<timestamp>{mistakes.take()} : bound);
}

/// Calls `apply` with `bound` as the type that gives it its meaning in a schedule.
template <class Apply>
schedule with_bound(timestamp bound, Apply apply) {
    if (bound.kind == timestamp::form::date) {
        return apply(to_chrono(date_of(floor_div(bound.ms, ms_per_day))));
    }
    if (bound.kind == timestamp::form::wall) {
        return apply(wall_time{std::chrono::seconds{floor_div(bound.ms, 1000)}});
    }
    return apply(instant_at(bound.ms));
}

/// Whether `end` comes before `start`, taking wall times in `where`.
inline bool is_reversed(timestamp start, timestamp end, const zone& where) {
    const auto on_the_wall = [&](timestamp bound) {
        return bound.kind == timestamp::form::utc ? wall_ms(instant_at(bound.ms), where) : bound.ms;
    };
    if (start.kind == end.kind) {
        return end.ms < start.ms;
    }
    return on_the_wall({last_ms_of(end), end.kind}) < on_the_wall(start);
}

/// Refuses the `end_date` of any of `objects` that comes before `start`, the value of `start_date`.
inline void refuse_ends_before(const json_field& start_date, timestamp start, const std::vector<json_field>& objects,
                               const zone& where) {
    for (const json_field& object : objects) {
        if (const std::optional<timestamp> end = read_bound(object["end_date"]);
            end && is_reversed(start, *end, where)) {
            object["end_date"].refuse(compose("a date no earlier than start_date, {}", {start_date.word()}));
        }
    }
}

/// `when`, within the dates of each of `objects`. Wall times are compared with instants in `where`.
inline schedule within_dates(schedule when, const std::vector<json_field>& objects, const zone& where) {
    for (const json_field& object : objects) {
        if (const std::optional<timestamp> start = read_bound(object["start_date"])) {
            refuse_ends_before(object["start_date"], *start, objects, where);
            when = with_bound(*start, [&](auto bound) { return when.starting(bound); });
        }
        if (const std::optional<timestamp> end = read_bound(object["end_date"])) {
            when = with_bound(*end, [&](auto bound) { return when.ending(bound); });
        }
    }
    return when;
}

}  // namespace nextfire::detail
