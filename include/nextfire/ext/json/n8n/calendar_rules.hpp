#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/values.hpp>

// Every so many days, weeks or months, as n8n counts them. It fires at the first matching time after activation, and
// then at each matching time that is at least that many units after the last fire.
namespace nextfire::detail::n8n {

/// "every `count` `units` at `time`", counted from the first matching time after `activation`.
inline schedule from_first_match(int count, std::string_view units, std::string_view time, instant activation) {
    const schedule rule = checked_rule("every {} {} at {}", {count, units, time});
    return count == 1 ? rule : rule.counting_from(activation);
}

/// "weeks on Sunday,Wednesday", for `days` counted from Sunday as 0.
inline std::string weeks_on(const std::set<int>& days) {
    std::string list;
    for (const int day : days) {
        append(list, list.empty() ? "weeks on {}" : ",{}", {name_of_weekday(day)});
    }
    return list;
}

/// An instant from which the first Sunday at `time` starts the week in which `last_day` first comes after activation.
///
/// That is `last_day` days before activation, which holds in whichever zone the rule comes to have. Only a change of
/// the clocks within those days can make it an hour out, and the clamp mends that.
inline instant before_first_sunday(int last_day, std::string_view time, const trigger_scope& scope) {
    const auto weekly = [&](int day) {
        return checked_rule("every 1 {} at {}", {weeks_on({day}), time}).in(scope.likely_zone());
    };
    const instant activation = scope.options().activation;
    const instant estimate = saturating_add(activation, -std::chrono::days{last_day});
    const std::optional<instant> week_end = weekly(last_day).next(activation);
    const std::optional<instant> sunday = week_end ? weekly(0).previous(*week_end) : std::nullopt;
    const std::optional<instant> sunday_before = sunday ? weekly(0).previous(*sunday) : std::nullopt;
    return sunday_before ? std::clamp(estimate, *sunday_before, *sunday - std::chrono::milliseconds{1}) : estimate;
}

/// n8n's weeks start on Sunday and a frequency rule's on Monday, so a Sunday among other days needs a rule of its own.
inline schedule every_weeks(int count, std::set<int> days, std::string_view time, const trigger_scope& scope) {
    const instant activation = scope.options().activation;
    if (count == 1 || days.size() == 1 || !days.contains(0)) {
        return from_first_match(count, weeks_on(days), time, activation);
    }
    days.erase(0);
    const schedule sundays =
        from_first_match(count, weeks_on({0}), time, before_first_sunday(*days.rbegin(), time, scope));
    return any_of({sundays.starting(saturating_add(activation, std::chrono::milliseconds{1})),
                   from_first_match(count, weeks_on(days), time, activation)});
}

/// The months in which a rule fires, each as 12 * year + the month from 0.
struct month_series {
    std::vector<int> months;
    std::size_t repeats_from = 0;  ///< The months from this index on come again after each `period`.
    int period = 0;
};

/// Every `count` months from `first`, where one that lacks `day` gives way to the next, and the count goes on from
/// there. Every fourth year is taken as a leap year, which is so until 2100.
inline month_series slipping_months(int first, int count, int day) {
    const int calendar_cycle = day == 29 ? 48 : 12;
    month_series series;
    for (int month = first;; month += count) {
        const int like_year = 2000 + month / 12 % 4;
        month += day > month_length(like_year, month % 12 + 1) ? 1 : 0;
        const auto twin =
            std::ranges::find_if(series.months, [&](int seen) { return (month - seen) % calendar_cycle == 0; });
        if (twin != series.months.end()) {
            series.repeats_from = static_cast<std::size_t>(twin - series.months.begin());
            series.period = month - *twin;
            return series;
        }
        series.months.push_back(month);
    }
}

/// Fires on `day` at `time` in each month of `series`.
inline schedule in_months(const month_series& series, int day, std::string_view time) {
    std::vector<schedule> rules;
    for (std::size_t i = 0; i < series.months.size() && series.months[i] / 12 <= 9999; ++i) {
        const std::string date =
            compose("{}-{}-{}", {series.months[i] / 12, padded{series.months[i] % 12 + 1}, padded{day}});
        const bool comes_again = i >= series.repeats_from && series.period <= max_frequency_count;
        rules.push_back(comes_again
                            ? checked_rule("every {} months on {} at {} from {}", {series.period, day, time, date})
                            : checked_rule("@once {}T{}", {date, time}));
    }
    return any_of(rules);
}

/// A `count` that divides 12 counts from January, since n8n makes it a step in cron's month field.
inline schedule every_months(int count, int day, std::string_view time, const trigger_scope& scope) {
    const std::string units = compose("months on {}", {day});
    if (12 % count == 0) {
        return checked_rule("every {} {} at {}", {count, units, time});
    }
    const instant activation = scope.options().activation;
    const zone where = scope.likely_zone();
    if (const std::optional<instant> first = from_first_match(1, units, time, activation).in(where).next(activation)) {
        const civil_date date = date_of(floor_div(wall_ms(*first, where), ms_per_day));
        const month_series series = slipping_months(date.year * 12 + date.month - 1, count, day);
        const bool is_even = series.repeats_from == 0 && series.period == count * std::ssize(series.months);
        if (!is_even) {
            return in_months(series, day, time);
        }
    }
    return from_first_match(count, units, time, activation);
}

}  // namespace nextfire::detail::n8n
