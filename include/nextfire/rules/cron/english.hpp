#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/core/compose.hpp>
#include <nextfire/rules/cron/fields.hpp>
#include <nextfire/rules/cron/text.hpp>
#include <nextfire/rules/english.hpp>

namespace nextfire::detail {

/// The n of "every n minutes", or 0. `*/7` has none: it starts again each hour, so one gap is shorter.
inline int even_stride(std::uint64_t bits, const field_spec& field) {
    const int stride = exact_star_stride(bits, field);
    return stride != 0 && stride < field.size() && field.size() % stride == 0 ? stride : 0;
}

/// "15 minutes and 1 second"
inline std::string minutes_and_seconds(int seconds) {
    english_list parts;
    if (seconds >= 60) {
        parts.add(seconds / 60 == 1 ? "{} minute" : "{} minutes", {seconds / 60});
    }
    if (seconds % 60 != 0) {
        parts.add(seconds % 60 == 1 ? "{} second" : "{} seconds", {seconds % 60});
    }
    return parts.text();
}

/// "minutes 5, 20 and 35", "every 7th minute from 0 to 56"
inline std::string values_english(std::uint64_t bits, const field_spec& field) {
    const value_range even = as_progression(bits, field);
    if (even.stride > 1 && std::popcount(bits) > 4) {
        return compose("every {} {} from {} to {}", {ordinal(even.stride), field.name, even.first, even.last});
    }
    return compose("{} {}", {std::has_single_bit(bits) ? field.name : field.units, runs_text(bits, number_text)});
}

/// Says at which times of day a cron rule matches.
class time_describer {
public:
    explicit time_describer(const cron_fields& rule) : rule_{rule} {}

    /// Whether the times are few enough to name one by one.
    [[nodiscard]] bool is_list() const {
        const int per_hour = std::popcount(rule_.minutes) * std::popcount(rule_.seconds);
        const int count = per_hour * std::popcount(rule_.hours);
        const bool hours_are_even = as_progression(joined_hours(), two_days).stride != 0;
        return count <= 4 || (per_hour == 1 && !hours_are_even && count <= 8) || (per_hour <= 3 && count <= 6);
    }

    [[nodiscard]] std::string text() const {
        if (is_list()) {
            return each_time();
        }
        if (std::has_single_bit(rule_.minutes) && std::has_single_bit(rule_.seconds)) {
            return hourly();
        }
        std::string out = within_the_hour();
        if (rule_.hours != all_hours) {
            append(out, " {}", {hour_spans()});
        }
        return out;
    }

private:
    static constexpr field_spec two_days{field_kind::hour, 0, 47, "hour", "hours"};

    static int lowest(std::uint64_t bits) { return first_bit<direction::forward>(bits); }
    static int highest(std::uint64_t bits) { return first_bit<direction::backward>(bits); }

    /// The hours, with a night as one run that goes past 24. Not if days are named: the night would be on two of them.
    [[nodiscard]] std::uint64_t joined_hours() const {
        const bool is_daily = rule_.by_weekday_alone && rule_.any_weekday();
        return is_daily && has_bit(rule_.hours, 23) ? joined_over_end(rule_.hours, 24) : rule_.hours;
    }

    [[nodiscard]] std::string each_time() const {
        english_list times;
        for (std::uint64_t hours = rule_.hours; hours != 0; hours &= hours - 1) {
            for (std::uint64_t minutes = rule_.minutes; minutes != 0; minutes &= minutes - 1) {
                for (std::uint64_t seconds = rule_.seconds; seconds != 0; seconds &= seconds - 1) {
                    times.add("{}", {clock_text(lowest(hours) * 3600 + lowest(minutes) * 60 + lowest(seconds))});
                }
            }
        }
        return compose("at {}", {times.text()});
    }

    /// One time in each of many hours.
    [[nodiscard]] std::string hourly() const {
        const int past = lowest(rule_.minutes) * 60 + lowest(rule_.seconds);
        const int stride = even_stride(rule_.hours, hour_field);
        if (stride != 0) {
            return compose(past == 0 ? "{}" : "{} at {} past", {every_text(stride, "hour"), minutes_and_seconds(past)});
        }
        const value_range hours = as_progression(joined_hours(), two_days);
        if (hours.stride == 0) {
            return compose("every hour {}", {hour_spans()});
        }
        return compose("{} from {} to {}", {every_text(hours.stride, "hour"), clock_text(hours.first * 3600 + past),
                                            clock_text(hours.last % 24 * 3600 + past)});
    }

    [[nodiscard]] std::string within_the_hour() const {
        const char* each_hour = rule_.hours == all_hours ? "every hour" : "each hour";
        const int minute_stride = even_stride(rule_.minutes, minute_field);
        if (rule_.seconds == bit(0)) {
            return minute_stride != 0
                       ? every_text(minute_stride, "minute")
                       : compose("at {} of {}", {values_english(rule_.minutes, minute_field), each_hour});
        }
        const int second_stride = even_stride(rule_.seconds, second_field);
        std::string out = second_stride != 0 ? every_text(second_stride, "second")
                                             : compose("at {}", {values_english(rule_.seconds, second_field)});
        if (minute_stride != 1) {
            append(out, " {} {} of {}",
                   {second_stride != 0 ? "during" : "of", values_english(rule_.minutes, minute_field), each_hour});
        } else if (second_stride == 0) {
            out.append(" of every minute");
        }
        return out;
    }

    /// "from 09:00 to 17:45": the first and the last match of each run of hours.
    [[nodiscard]] std::string hour_spans() const {
        const int first_past = lowest(rule_.minutes) * 60 + lowest(rule_.seconds);
        const int last_past = highest(rule_.minutes) * 60 + highest(rule_.seconds);
        const value_range even = as_progression(rule_.hours, hour_field);
        if (even.stride > 1 && std::popcount(rule_.hours) > 3) {
            return compose("in every {} hour from {} to {}",
                           {ordinal(even.stride), clock_text(even.first * 3600 + first_past),
                            clock_text(even.last * 3600 + last_past)});
        }
        english_list spans;
        for (std::uint64_t hours = joined_hours(); hours != 0;) {
            const int first = lowest(hours);
            const int last = nearest_bit<direction::forward>(~hours, first) - 1;
            spans.add(first == last && first_past == last_past ? "at {}" : "from {} to {}",
                      {clock_text(first % 24 * 3600 + first_past), clock_text(last % 24 * 3600 + last_past)});
            hours &= ~bit_range(first, last);
        }
        return spans.text();
    }

    const cron_fields& rule_;
};

/// Says on which days a cron rule matches.
class day_describer {
public:
    /// `either` joins the two day fields of a rule that matches on either.
    day_describer(const cron_fields& rule, const char* either) : rule_{rule}, either_{either} {}

    /// The words that follow the time, with the space or comma before them. Empty for every day of every year.
    [[nodiscard]] std::string text() const {
        std::string out = days();
        if (rule_.has_years) {
            append(out, out.empty() ? " in {}" : ", in {}", {years()});
        }
        return out;
    }

private:
    [[nodiscard]] bool has_nth_weekdays() const {
        return rule_.last_weekdays != 0 || rule_.weekdays != rule_.plain_weekdays() * each_week;
    }

    [[nodiscard]] std::string days() const {
        if (rule_.any_month_day()) {
            return rule_.any_weekday() ? in_months() : weekdays_alone();
        }
        const std::string dates = compose("{} of {}", {month_days(), months("the month")});
        if (rule_.any_weekday()) {
            return compose(" on {}", {dates});
        }
        if (!rule_.either_day) {
            return compose(" on {}, if that is {}", {dates, weekdays("a ", " or ")});
        }
        return compose(" on {}{} on {}{}",
                       {dates, either_, weekdays("every ", " and "), has_nth_weekdays() ? "" : in_months()});
    }

    [[nodiscard]] std::string weekdays_alone() const {
        if (has_nth_weekdays()) {
            return compose(" on {}", {weekdays("every ", " and ")});
        }
        const std::string names = weekdays_english(rule_.plain_weekdays());
        const bool is_range = names.find(" to ") != std::string::npos;
        if (!is_range) {
            return compose(" on {}{}", {names, in_months()});
        }
        return compose(rule_.months == all_months ? ", {}" : ", {},{}", {names, in_months()});
    }

    /// "every Monday and the last Friday of the month"
    [[nodiscard]] std::string weekdays(const char* article, const char* joint) const {
        const std::uint64_t plain = rule_.plain_weekdays();
        std::string out = plain == 0 ? "" : compose("{}{}", {article, weekdays_english(plain, joint)});
        if (!has_nth_weekdays()) {
            return out;
        }
        out.append(plain != 0 ? in_months() : "");
        english_list days{joint};
        for (int index = 1; index <= 7; ++index) {
            const int weekday = index % 7;
            english_list weeks{joint};
            for (int week = 0; week < 5 && !has_bit(plain, weekday); ++week) {
                if (has_bit(rule_.weekdays >> 7 * week, weekday)) {
                    weeks.add("{}", {place_english(week + 1)});
                }
            }
            if (has_bit(rule_.last_weekdays, weekday)) {
                weeks.add("last");
            }
            if (weeks.size() > 0) {
                days.add("the {} {}", {weeks.text(), weekday_names[static_cast<std::size_t>(weekday)]});
            }
        }
        append(out, "{}{} of {}", {out.empty() ? "" : joint, days.text(), months("the month")});
        return out;
    }

    /// "the 1st and 15th", "the last weekday"
    [[nodiscard]] std::string month_days() const {
        english_list days;
        const value_range even = as_progression(rule_.month_days, month_day_field);
        if (even.stride > 1 && std::popcount(rule_.month_days) > 4) {
            days.add("every {} day from the {} to the {}",
                     {ordinal(even.stride), ordinal(even.first), ordinal(even.last)});
        } else if (rule_.month_days != 0) {
            const bool is_whole_list = (rule_.days_from_end | rule_.nearest_days | rule_.nearest_from_end) == 0;
            days.add("the {}", {runs_text(rule_.month_days, ordinal, is_whole_list ? " and " : ", ")});
        }
        for (int day = 1; day <= 31; ++day) {
            if (has_bit(rule_.nearest_days, day)) {
                days.add(day == 1 ? "the first weekday" : "the weekday nearest the {}", {ordinal(day)});
            }
            if (has_bit(rule_.days_from_end, day)) {
                days.add(day == 31 ? "the last day" : "the {}-to-last day", {ordinal(32 - day)});
            }
            if (has_bit(rule_.nearest_from_end, day)) {
                days.add(day == 31 ? "the last weekday" : "the weekday nearest the {}-to-last day",
                         {ordinal(32 - day)});
            }
        }
        return days.text();
    }

    [[nodiscard]] std::string months(const char* if_all) const {
        return rule_.months == all_months ? if_all : months_english(rule_.months);
    }

    [[nodiscard]] std::string in_months() const {
        return compose(rule_.months == all_months ? "" : " in {}", {months("")});
    }

    [[nodiscard]] std::string years() const {
        english_list list;
        for_each_year_run(rule_.years, [&](value_range run) {
            if (run.stride > 1) {
                list.add("every {} year from {} to {}", {ordinal(run.stride), run.first, run.last});
            } else {
                list.add(run.last == run.first ? "{}" : "{} to {}", {run.first, run.last});
            }
        });
        return list.text();
    }

    const cron_fields& rule_;
    const char* either_;
};

/// "at 09:00, Monday to Friday"
inline std::string cron_english(const cron_fields& rule) {
    const time_describer times{rule};
    const bool is_daily = rule.any_month_day() && rule.any_weekday() && times.is_list();
    const bool never_comes = rule.seek<direction::forward>(0) == beyond<direction::forward>;
    return compose("{}{}{}{}", {times.text(), is_daily ? " every day" : "", day_describer{rule, ", and also"}.text(),
                                never_comes ? " (never: there is no such day)" : ""});
}

/// The days alone, as an exclusion names them: " on the fourth Thursday of November".
inline std::string cron_days_english(const cron_fields& rule) {
    // After "except", ", and also on" would read as days that do fire.
    const std::string days = day_describer{rule, " and"}.text();
    if (days.starts_with(',')) {
        return compose(" on{}", {slice(days, 1)});
    }
    return days.empty() ? " on every day" : days;
}

}  // namespace nextfire::detail
