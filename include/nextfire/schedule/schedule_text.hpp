#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/business/text.hpp>
#include <nextfire/rules/on_calendar/text.hpp>
#include <nextfire/rules/rrule/text.hpp>
#include <nextfire/schedule/clause_names.hpp>
#include <nextfire/schedule/rule_entry.hpp>

// Writes the text that `parse_schedule` reads back.

namespace nextfire::detail {

/// The shortest timestamp for a range that starts at `ms`: a wall time at midnight is just its date.
constexpr timestamp as_start(std::int64_t ms, timestamp::form kind) {
    return {ms, kind == timestamp::form::wall && ms % ms_per_day == 0 ? timestamp::form::date : kind};
}

/// The same for a range that ends at `ms`.
constexpr timestamp as_end(std::int64_t ms, timestamp::form kind) {
    if (kind == timestamp::form::wall && (ms + 1) % ms_per_day == 0) {
        return {ms + 1 - ms_per_day, timestamp::form::date};
    }
    return {ms, kind};
}

inline std::string rule_text(const elapsed_rule& rule) {
    std::string out = rule.is_once() ? "@once" : compose("@every {}", {duration_text(rule.period)});
    if (rule.has_origin) {
        append_timestamp(out.append(rule.is_once() ? " " : " from "), rule.origin);
    }
    return out;
}

template <wall_rule Rule>
std::string rule_text(const Rule& rule) {
    return rule.to_string();
}

inline std::string rule_text(const business_day_rule& rule) {
    return business_day_text(rule);
}

/// Appends a property for each form of time among `times`.
inline void append_listed(std::string& out, const char* name, const std::vector<timestamp>& times,
                          std::string_view zone_name) {
    for (std::size_t i = 0; i < times.size(); ++i) {
        const timestamp::form kind = times[i].kind;
        if (i > 0 && kind == times[i - 1].kind) {
            out.append(",");
        } else if (kind == timestamp::form::date) {
            append(out, " {};VALUE=DATE:", {name});
        } else {
            append(out, " {}{}:", {name, zone_parameter(kind == timestamp::form::wall ? zone_name : "")});
        }
        out.append(icalendar_time(times[i]));
    }
}

/// On one line, with spaces between the properties. `zone_name` is empty unless there is a DTSTART to have it.
inline std::string recurrence_text(const recurrence& set, std::string_view zone_name) {
    std::string out = set.start() ? start_text(*set.start(), zone_name) : "";
    for (const rrule_pattern& rule : set.rules) {
        append(out, " {}", {rrule_writer{rule.parts}.text()});
    }
    append_listed(out, "RDATE", set.added, zone_name);
    append_listed(out, "EXDATE", set.removed, zone_name);
    return std::string{trim(out)};
}

/// Whether the rule of `one` has a place of its own for the zone, where the programs that it comes from look for it.
inline bool spells_zone(const rule_entry& one) {
    const auto* set = rule_if<recurrence>(one);
    return set ? set->start().has_value() : rule_if<calendar_event>(one) != nullptr;
}

inline std::string rule_text(const rule_entry& one) {
    const std::string_view zone_name = one.has_zone && spells_zone(one) ? one.own_zone.name() : "";
    return visit_rule(one, overloaded{[&](const recurrence& set) { return recurrence_text(set, zone_name); },
                                      [&](const calendar_event& event) {
                                          return compose(zone_name.empty() ? "{}" : "{} {}",
                                                         {calendar_event_text(event), zone_name});
                                      },
                                      [](const auto& rule) { return rule_text(rule); }});
}

inline void append_window(std::string& out, ms_range window, timestamp::form kind) {
    if (window.first != open_window.first) {
        append_timestamp(out.append(" starting "), as_start(window.first, kind));
    }
    if (window.last != open_window.last) {
        append_timestamp(out.append(" ending "), as_end(window.last, kind));
    }
}

/// `joint` goes before the first span.
inline void append_spans(std::string& out, const char* joint, const range_set& spans, timestamp::form kind) {
    for (const ms_range& span : spans.ranges()) {
        append_timestamp(out.append(joint), as_start(span.first, kind));
        if (as_end(span.last, kind) != as_start(span.first, kind)) {
            append_timestamp(out.append("/"), as_end(span.last, kind));
        }
        joint = ",";
    }
}

inline void append_limits(std::string& out, const limits& limited) {
    if (limited.counted_after) {
        append_timestamp(out.append(" counting "), {*limited.counted_after, timestamp::form::utc});
    }
    append_window(out, limited.window, timestamp::form::utc);
    append_window(out, limited.wall_window, timestamp::form::wall);
    for (const ms_range& hours : limited.hours) {
        append(out, " during {}-{}", {time_of_day_text(hours.first), time_of_day_text(hours.last)});
    }
    append_spans(out, " except ", limited.wall_spans, timestamp::form::wall);
    append_spans(out, " except ", limited.spans, timestamp::form::utc);
    limited.excluded_days.for_each([&](const auto& rule) { append(out, " except days {}", {rule.to_string()}); });
}

inline void append_adjustments(std::string& out, const adjustments& adjusted) {
    const closed_days& calendar = adjusted.calendar;
    if (adjusted.roll) {
        append(out, " roll {}", {roll_names[static_cast<std::size_t>(*adjusted.roll)]});
    }
    if (calendar.weekend != usual_weekend) {
        field_writer{out.append(calendar.weekend == 0 ? " weekend none" : " weekend "), weekday_field}.values(
            calendar.weekend, false);
    }
    append_spans(out, " holidays ", calendar.holidays.spans(), timestamp::form::wall);
    calendar.holiday_rules.for_each([&](const auto& rule) { append(out, " holidays days {}", {rule.to_string()}); });
    if (adjusted.shift != 0) {
        append(out, adjusted.shift < 0 ? " shift -{}" : " shift {}", {duration_text(std::abs(adjusted.shift))});
    }
}

inline void append_policy(std::string& out, dst_policy policy) {
    if (policy.gap != in_gap::automatic) {
        append(out, " gap {}", {gap_names[static_cast<std::size_t>(policy.gap)]});
    }
    if (policy.fold != in_fold::automatic) {
        append(out, " fold {}", {fold_names[static_cast<std::size_t>(policy.fold)]});
    }
}

/// Whether every entry has a zone, and the same one.
inline bool has_one_zone(const rule_list& all) {
    const auto has_first_zone = [&](const rule_list& one) {
        return one->has_zone && one->own_zone == (*all.begin())->own_zone;
    };
    return all.size() > 0 && std::all_of(all.begin(), all.end(), has_first_zone);
}

inline std::string schedule_text(const rule_list& all) {
    if (all.size() == 0) {
        return "@never";
    }
    const bool as_prefix = has_one_zone(all) &&
                           std::none_of(all.begin(), all.end(), [](const rule_list& one) { return spells_zone(*one); });
    std::string out = as_prefix ? compose("CRON_TZ={} ", {(*all.begin())->own_zone.name()}) : "";
    for (const rule_list& one : all) {
        out.append(rule_text(*one));
        if (one->has_zone && !as_prefix && !spells_zone(*one)) {
            append(out, " in {}", {one->own_zone.name()});
        }
        if (one->limited) {
            append_limits(out, *one->limited);
        }
        if (one->adjusted) {
            append_adjustments(out, *one->adjusted);
        }
        append_policy(out, one->policy);
        if (&one + 1 != all.end()) {
            out.append(rule_if<recurrence>(*one) ? " ; " : "; ");  // An RRULE may itself end in a semicolon.
        }
    }
    return out;
}

}  // namespace nextfire::detail
