#pragma once

#include <chrono>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include <nextfire/ext/json/n8n/calendar_rules.hpp>
#include <nextfire/ext/json/n8n/cron_expression.hpp>
#include <nextfire/ext/json/n8n/parameters.hpp>

// The rules of n8n's Schedule Trigger node, such as {"field": "hours", "hoursInterval": 6}. Exports leave out each key
// that is at the editor's default.
namespace nextfire::detail::n8n {

inline word_list schedule_rule_keys() {
    return {"field",         "secondsInterval", "minutesInterval",     "hoursInterval",
            "daysInterval",  "weeksInterval",   "monthsInterval",      "triggerAtMinute",
            "triggerAtHour", "triggerAtDay",    "triggerAtDayOfMonth", "expression"};
}

/// Reads one item of `rule.interval`.
class schedule_rule_reader {
public:
    schedule_rule_reader(const json_field& rule, const trigger_scope& scope)
        : rule_{rule, schedule_rule_keys(), scope}, scope_{scope} {}

    schedule read() {
        const word_list kinds{"seconds", "minutes", "hours", "days", "weeks", "months", "cronExpression"};
        const auto chosen = rule_.read("field").choice<kind>(kinds, kind::days);
        schedule when = read_as(chosen);
        rule_.warn_of_unread_keys(compose("with field {}", {quote{kinds[static_cast<std::size_t>(chosen)]}}));
        return when;
    }

private:
    enum class kind { seconds, minutes, hours, days, weeks, months, cron };

    schedule read_as(kind chosen) {
        switch (chosen) {
            case kind::seconds:
                return checked_rule("every {} seconds", {count("secondsInterval", 30)});
            case kind::minutes:
                return checked_rule("every {} minutes", {count("minutesInterval", 5)});
            case kind::hours:
                return checked_rule("every {} hours at :{}", {count("hoursInterval", 1), minute()});
            case kind::days:
                return from_first_match(count("daysInterval", 1), "days", time(), scope_.options().activation);
            case kind::weeks:
                return every_weeks(count("weeksInterval", 1), weekdays(), time(), scope_);
            case kind::months:
                return every_months(count("monthsInterval", 1), day_of_month(), time(), scope_);
            case kind::cron:
                break;
        }
        return read_expression(rule_.read("expression"), scope_);
    }

    int count(std::string_view key, int fallback) { return rule_.read(key).integer(1, max_frequency_count, fallback); }
    int day_of_month() { return rule_.read("triggerAtDayOfMonth").integer(1, 31, 1); }
    padded minute() { return {rule_.read("triggerAtMinute").integer(0, 59, 0)}; }
    std::string time() { return compose("{}:{}", {padded{rule_.read("triggerAtHour").integer(0, 23, 0)}, minute()}); }

    std::set<int> weekdays() {
        const json_field given = rule_.read("triggerAtDay");
        if (given.missing()) {
            return {0};
        }
        std::set<int> days;
        given.for_each(
            [&](const json_field& day) { days.insert(read_weekday(resolved(day, "triggerAtDay", scope_.options()))); });
        return days.empty() ? std::set{0, 1, 2, 3, 4, 5, 6} : days;
    }

    parameters rule_;
    const trigger_scope& scope_;
};

/// Reads what a Schedule Trigger says of missed ticks into `job`.
inline void read_misfire_policy(parameters& node, job_options& job) {
    constexpr int longest_grace = 30 * 86'400;
    const std::size_t skip = 0;
    if (node.read("misfirePolicy").choice<std::size_t>({"skip", "coalesce", "coalesce_owner"}, skip) != skip) {
        job.catch_up = catch_up::latest;
    }
    if (const int grace = node.read("misfireGraceSeconds").integer(0, longest_grace, 0); grace > 0) {
        job.grace = std::chrono::seconds{grace};
    }
}

}  // namespace nextfire::detail::n8n
