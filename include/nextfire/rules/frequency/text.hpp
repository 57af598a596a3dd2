#pragma once

#include <cstddef>
#include <string>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/rules/cron/text.hpp>
#include <nextfire/rules/english.hpp>
#include <nextfire/rules/frequency/grid.hpp>

// Writes a frequency rule, as text to parse and as English.

namespace nextfire::detail {

inline std::string every_text(const frequency_grid& rule) {
    return every_text(rule.count, unit_names[static_cast<std::size_t>(rule.unit)]);
}

inline void append_times_and_origin(std::string& out, const frequency_grid& rule) {
    if (!rule.is_even_grid()) {
        for (std::size_t i = 0; i < rule.times.size(); ++i) {
            append_clock(out.append(i == 0 ? " at " : ","), rule.times[i]);
        }
    } else if (rule.times[0] != 0) {
        append(out, " at :{}", {padded{rule.times[0] / 60}});
    }
    if (rule.origin != 0) {
        append_date(out.append(" from "), rule.origin);
    }
}

inline std::string frequency_text(const frequency_grid& rule) {
    std::string out = every_text(rule);
    if (rule.unit == frequency_unit::week) {
        field_writer{out.append(" on "), weekday_field}.values(rule.days, false);
    } else if (rule.unit == frequency_unit::month) {
        field_writer list{out.append(" on "), month_day_field};
        for (int day = 1; day <= 31; ++day) {
            if (has_bit(rule.days, day)) {
                list.run(day, day);
            }
        }
        if (has_bit(rule.days, frequency_grid::last_day_bit)) {
            list.item().append("last");
        }
    }
    append_times_and_origin(out, rule);
    return out;
}

inline void describe_times_and_origin(std::string& out, const frequency_grid& rule, bool with_times) {
    if (with_times && !rule.is_even_grid()) {
        english_list times;
        for (std::size_t i = 0; i < rule.times.size(); ++i) {
            times.add("{}", {clock_text(rule.times[i])});
        }
        append(out, " at {}", {times.text()});
    } else if (with_times && rule.times[0] != 0) {
        append(out, rule.times[0] == 60 ? " at {} minute past" : " at {} minutes past", {rule.times[0] / 60});
    }
    if (rule.origin != 0) {
        append(out, ", counting from {}", {date_english(rule.origin)});
    }
}

/// "every 2 weeks on Monday and Thursday at 09:30". An exclusion removes whole days, so it leaves the times out.
inline std::string frequency_english(const frequency_grid& rule, bool with_times = true) {
    std::string out = every_text(rule);
    if (rule.unit == frequency_unit::week) {
        append(out, " on {}", {weekdays_english(rule.days)});
    } else if (rule.unit == frequency_unit::month) {
        english_list days;
        add_runs(days, rule.days & bit_range(1, 31), ordinal);
        if (has_bit(rule.days, frequency_grid::last_day_bit)) {
            days.add("last day");
        }
        append(out, " on the {}", {days.text()});
    }
    describe_times_and_origin(out, rule, with_times);
    return out;
}

}  // namespace nextfire::detail
