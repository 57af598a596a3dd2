#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include <nextfire/core/compose.hpp>
#include <nextfire/rules/english.hpp>
#include <nextfire/rules/rrule/english.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/schedule/schedule_text.hpp>

namespace nextfire::detail {

/// "90 minutes", "1 day and 30 seconds"
inline std::string duration_english(std::int64_t ms) {
    english_list parts;
    const auto add = [&](const duration_unit& unit) {
        parts.add(ms / unit.ms == 1 ? "{} {}" : "{} {}s", {ms / unit.ms, unit.name});
        ms %= unit.ms;
    };
    for (const duration_unit& unit : duration_units) {
        if (ms != 0 && ms % unit.ms == 0 && ms / unit.ms < 1000) {
            add(unit);
        }
    }
    for (const duration_unit& unit : duration_units) {
        if (ms >= unit.ms) {
            add(unit);
        }
    }
    return parts.text();
}

/// "every hour", "every 90 minutes"
inline std::string period_english(std::int64_t ms) {
    for (const duration_unit& unit : duration_units) {
        if (ms == unit.ms) {
            return every_text(1, unit.name);
        }
    }
    return compose("every {}", {duration_english(ms)});
}

/// Adds `count` things to `list` by `add`. Of many it adds the first few, since a calendar of holidays would bury the
/// rule.
template <class Add>
void add_first_few(english_list& list, std::size_t count, const char* the_rest, Add add) {
    constexpr std::size_t most_named = 6;
    const std::size_t named = count > most_named ? most_named - 2 : count;
    for (std::size_t i = 0; i < named; ++i) {
        add(i);
    }
    if (named < count) {
        list.add(the_rest, {count - named});
    }
}

/// "at 09:00 on 28 May 2027 and on 1 June 2027"
inline std::string times_english(const std::vector<timestamp>& times) {
    english_list list;
    add_first_few(list, times.size(), "at {} more times", [&](std::size_t i) {
        list.add(times[i].kind == timestamp::form::date ? "on {}" : "at {}", {timestamp_english(times[i])});
    });
    return list.text();
}

inline std::string rule_english(const recurrence& set) {
    std::string out;
    for (const rrule_pattern& rule : set.rules) {
        append(out, out.empty() ? "{}" : "; and {}", {rrule_describer{rule}.text()});
    }
    if (!set.added.empty()) {
        append(out, out.empty() ? "{}" : ", and also {}", {times_english(set.added)});
    }
    if (!set.removed.empty()) {
        append(out, set.rules.size() > 1 ? "; but never {}" : ", but not {}", {times_english(set.removed)});
    }
    return out;
}

inline std::string rule_english(const calendar_event& event) {
    return cron_english(access::inside(event.times));
}

inline std::string rule_english(const business_day_rule& rule) {
    return business_day_english(rule);
}

inline std::string rule_english(const elapsed_rule& rule) {
    if (rule.is_once()) {
        return compose("once, at {}", {timestamp_english(rule.origin)});
    }
    return compose(rule.has_origin ? "{}, counting from {}" : "{}, counting from when it is started",
                   {period_english(rule.period), timestamp_english(rule.origin)});
}

inline std::string rule_english(const cron& rule) {
    return cron_english(access::inside(rule));
}

inline std::string rule_english(const frequency& rule) {
    return frequency_english(access::inside(rule));
}

inline void describe_window(std::string& out, ms_range window, timestamp::form kind) {
    if (window.first != open_window.first) {
        append(out, ", starting {}{}",
               {as_start(window.first, kind).kind == timestamp::form::date ? "on " : "at ",
                timestamp_english(as_start(window.first, kind))});
    }
    if (window.last != open_window.last) {
        append(out, ", ending {}{}",
               {as_end(window.last, kind).kind == timestamp::form::date ? "on " : "at ",
                timestamp_english(as_end(window.last, kind))});
    }
}

inline void describe_spans(english_list& list, const range_set& spans, timestamp::form kind) {
    add_first_few(list, spans.ranges().size(), "in {} later periods", [&](std::size_t i) {
        const timestamp first = as_start(spans.ranges()[i].first, kind);
        const timestamp last = as_end(spans.ranges()[i].last, kind);
        const char* single = first.kind == timestamp::form::date ? "on {}" : "at {}";
        list.add(first == last ? single : "from {} to {}", {timestamp_english(first), timestamp_english(last)});
    });
}

inline void describe_days(english_list& list, const day_rules& rules) {
    for (const cron& rule : rules.crons) {
        list.add("{}", {trim(cron_days_english(access::inside(rule)))});
    }
    for (const frequency& rule : rules.frequencies) {
        const frequency_grid& grid = access::inside(rule);
        list.add(grid.is_even_grid() ? "on the days of '{}'" : "{}", {frequency_english(grid, false)});
    }
}

inline void describe_business_days(std::string& out, const adjustments& adjusted) {
    constexpr std::array<const char*, 3> rolls = {
        ", or on the next business day if that is not one", ", or on the previous business day if that is not one",
        ", or if that is no business day on the next one in the month, or else the previous"};
    const closed_days& calendar = adjusted.calendar;
    out.append(adjusted.roll ? rolls[static_cast<std::size_t>(*adjusted.roll)] : "");
    if (calendar.weekend != usual_weekend) {
        append(out, calendar.weekend == 0 ? ", with no weekend" : ", with {} as the weekend",
               {weekdays_english(calendar.weekend)});
    }
    english_list holidays;
    describe_spans(holidays, calendar.holidays.spans(), timestamp::form::wall);
    describe_days(holidays, calendar.holiday_rules);
    append(out, holidays.size() == 0 ? "" : ", with holidays {}", {holidays.text()});
}

inline void describe_limits(std::string& out, const limits& limited) {
    for (const ms_range& hours : limited.hours) {
        append(out, ", between {} and {}", {time_of_day_text(hours.first), time_of_day_text(hours.last)});
    }
    if (limited.counted_after) {
        append(out, ", counting from the first after {}",
               {timestamp_english({*limited.counted_after, timestamp::form::utc})});
    }
    describe_window(out, limited.window, timestamp::form::utc);
    describe_window(out, limited.wall_window, timestamp::form::wall);
    english_list excluded;
    describe_spans(excluded, limited.wall_spans, timestamp::form::wall);
    describe_spans(excluded, limited.spans, timestamp::form::utc);
    describe_days(excluded, limited.excluded_days);
    if (excluded.size() > 0) {
        append(out, ", except {}", {excluded.text()});
    }
}

inline void describe_policy(std::string& out, dst_policy policy) {
    constexpr std::array<const char*, 4> gaps = {"", ", skipping times that the clocks jump over",
                                                 ", making up times that the clocks jump over",
                                                 ", moving times that the clocks jump over by the length of the jump"};
    constexpr std::array<const char*, 4> folds = {"", ", on the first pass when the clocks go back",
                                                  ", on the second pass when the clocks go back",
                                                  ", on both passes when the clocks go back"};
    out.append(gaps[static_cast<std::size_t>(policy.gap)]).append(folds[static_cast<std::size_t>(policy.fold)]);
}

inline std::string schedule_english(const rule_list& all) {
    std::string out = all.size() == 0 ? "never" : "";
    const bool zone_comes_last = has_one_zone(all);
    for (const rule_list& one : all) {
        out.append(&one == all.begin() ? "" : "; and ");
        out.append(visit_rule(*one, [](const auto& rule) { return rule_english(rule); }));
        if (one->adjusted) {
            describe_business_days(out, *one->adjusted);
        }
        if (one->limited) {
            describe_limits(out, *one->limited);
        }
        describe_policy(out, one->policy);
        if (one->shift() != 0) {
            append(out, ", each time {} {}",
                   {duration_english(std::abs(one->shift())), one->shift() < 0 ? "earlier" : "later"});
        }
        if (one->has_zone && (!zone_comes_last || &one + 1 == all.end())) {
            append(out, zone_comes_last && all.size() > 1 ? " (all in {})" : " ({})", {one->own_zone.name()});
        }
    }
    return capitalised(std::move(out));
}

}  // namespace nextfire::detail
