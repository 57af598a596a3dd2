#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <nextfire/core/compose.hpp>
#include <nextfire/rules/cron/english.hpp>
#include <nextfire/rules/english.hpp>
#include <nextfire/rules/rrule/pattern.hpp>

namespace nextfire::detail {

/// Says on which days a rule matches.
class rrule_day_describer {
public:
    explicit rrule_day_describer(const rrule_parts& parts) : parts_{parts} {}

    /// " on the last Friday of March". Empty for every day.
    [[nodiscard]] std::string text() const {
        const std::string dates = parts_.month_days.empty() ? year_days() : month_days();
        if (dates.empty()) {
            return compose("{}{}{}", {parts_.names_weekdays() ? " on " : "", weekdays("", " and "), where(true)});
        }
        english_list conditions;
        if (!parts_.month_days.empty() && !parts_.year_days.empty()) {
            conditions.add("{}", {year_days()});
        }
        if (parts_.names_weekdays()) {
            conditions.add("{}", {weekdays("a ", " or ")});
        }
        return compose(conditions.size() == 0 ? " on {}{}" : " on {}{}, if that is {},",
                       {dates, where(false), conditions.text()});
    }

    /// " on the last weekday of March", if `BYSETPOS` only picks among some weekdays; else empty.
    [[nodiscard]] std::string picked_weekdays() const {
        if (parts_.weekdays == 0 || !parts_.month_days.empty() || parts_.listed_values() != parts_.positions.size()) {
            return {};
        }
        std::string which = compose(" on the {} {}", {places_english(parts_.positions), kind_of_day()});
        if (parts_.months == 0) {
            return which;
        }
        const bool is_among_months = parts_.unit == rrule_unit::year && !std::has_single_bit(parts_.months);
        return compose(is_among_months ? "{} of {} taken together" : "{} of {}",
                       {which, months_english(parts_.months)});
    }

private:
    [[nodiscard]] std::string kind_of_day() const {
        if (parts_.weekdays == bit_range(1, 5)) {
            return "weekday";
        }
        if (parts_.weekdays == one_week) {
            return "day";
        }
        english_list names{" or "};
        for (std::size_t day = 1; day <= 7; ++day) {
            if (has_bit(parts_.weekdays, static_cast<int>(day % 7))) {
                names.add("{}", {weekday_names[day % 7]});
            }
        }
        return compose(names.size() == 1 ? "{}" : "day that is a {}", {names.text()});
    }

    /// " of March", " in week 20"
    [[nodiscard]] std::string where(bool follows_weekdays) const {
        const bool counts_in_month =
            follows_weekdays ? parts_.weekdays == 0 && !parts_.nth_weekdays.empty() : !parts_.month_days.empty();
        std::string out;
        if (parts_.months != 0) {
            append(out, counts_in_month ? " of {}" : " in {}", {months_english(parts_.months)});
        } else if (counts_in_month && !follows_weekdays && parts_.unit != rrule_unit::month) {
            out.append(" of the month");
        }
        if (!parts_.weeks.empty()) {
            append(out, "{} in the {} week of the year", {out.empty() ? "" : ",", places_english(parts_.weeks)});
        }
        return out;
    }

    /// "the 1st, 15th and last day"
    [[nodiscard]] std::string month_days() const {
        english_list days;
        add_runs(days, parts_.month_days.from_start, ordinal);
        ordinals{.from_end = parts_.month_days.from_end}.for_each(
            [&](int place) { days.add("{} day", {place_english(place)}); });
        return compose("the {}", {days.text()});
    }

    [[nodiscard]] std::string year_days() const {
        return parts_.year_days.empty() ? "" : compose("the {} day of the year", {places_english(parts_.year_days)});
    }

    /// "every Monday and the first and last Friday"
    [[nodiscard]] std::string weekdays(const char* article, const char* joint) const {
        const bool is_mixed = !parts_.nth_weekdays.empty() && *article == '\0';
        english_list days{joint};
        if (parts_.weekdays != 0) {
            days.add("{}{}", {is_mixed ? "every " : article, weekdays_english(parts_.weekdays, joint)});
        }
        for (int day = 1; day <= 7; ++day) {
            std::vector<int> places;
            for (const nth_weekday each : parts_.nth_weekdays) {
                if (each.weekday == day % 7) {
                    places.push_back(each.place);
                }
            }
            if (!places.empty()) {
                days.add("the {} {}{}",
                         {places_english(places, joint), weekday_names[static_cast<std::size_t>(day % 7)],
                          parts_.counts_weekdays_in_year() ? " of the year" : ""});
            }
        }
        return days.text();
    }

    const rrule_parts& parts_;
};

/// Describes one RRULE.
class rrule_describer {
public:
    explicit rrule_describer(const rrule_pattern& rule) : rule_{rule}, parts_{rule.parts} {}

    /// "every 2 weeks on Monday at 09:00, 10 times from 4 January 2027"
    [[nodiscard]] std::string text() const {
        std::string out = parts_.unit < rrule_unit::day ? within_days() : days_and_times();
        if (moves_days(parts_)) {
            out.append(parts_.skip == rrule_skip::forward ? ", or the next day that exists"
                                                          : ", or the previous day that exists");
        }
        const bool counts_weeks = !parts_.weeks.empty() || (parts_.unit == rrule_unit::week &&
                                                            (parts_.interval > 1 || !parts_.positions.empty()));
        if (parts_.week_start != 1 && counts_weeks) {
            append(out, ", with weeks that start on {}", {weekday_names[parts_.week_start]});
        }
        describe_ends(out);
        return out;
    }

private:
    [[nodiscard]] std::string_view unit() const { return unit_names[static_cast<std::size_t>(parts_.unit)]; }

    /// The times of day that the BY parts name, whatever `INTERVAL` is.
    [[nodiscard]] cron_fields named_times() const {
        rrule_parts times{.seconds = parts_.seconds, .minutes = parts_.minutes, .hours = parts_.hours};
        cron_fields fields;
        write_as_cron(times, fields);
        fields.by_weekday_alone = false;  // A night is not to be described as one span, since it may be on two days.
        return fields;
    }

    [[nodiscard]] std::string days_and_times() const {
        const cron_fields fields = named_times();
        const rrule_day_describer days{parts_};
        const bool has_one_time = fields.times_per_day() == 1;
        const std::string picked =
            !parts_.positions.empty() && has_one_time && parts_.unit > rrule_unit::week ? days.picked_weekdays() : "";
        const std::string times = time_describer{fields}.text();
        const std::string which = picked.empty() ? days.text() : picked;
        const bool needs_comma = !time_describer{fields}.is_list() && !which.ends_with(',');
        return compose("{}{}{} {}{}", {every_text(parts_.interval, unit()), which, needs_comma ? "," : "", times,
                                       picked.empty() ? positions() : ""});
    }

    [[nodiscard]] std::string within_days() const {
        std::string days = rrule_day_describer{parts_}.text();
        if (days.ends_with(',')) {
            days.pop_back();
        }
        return compose("{}{}{}{}", {grid_of_times(), days.empty() ? "" : ",", days, positions()});
    }

    /// "every 5 hours at 30 minutes past"
    [[nodiscard]] std::string grid_of_times() const {
        const cron_fields& fields = rule_.as_cron();
        const bool has_times = fields.seconds != 0 && fields.minutes != 0 && fields.hours != 0;
        if (parts_.limits_times() && !has_interval_beyond_cron(parts_) && has_times && parts_.positions.empty()) {
            cron_fields times = fields;
            times.by_weekday_alone = false;
            const time_describer exact{times};
            return compose(exact.is_list() ? "every day {}" : "{}", {exact.text()});
        }
        std::string out = every_text(parts_.interval, unit());
        const bool is_one_time = std::has_single_bit(parts_.minutes) && std::has_single_bit(parts_.seconds);
        if (parts_.unit == rrule_unit::hour && is_one_time) {
            const int past = std::countr_zero(parts_.minutes) * 60 + std::countr_zero(parts_.seconds);
            append(out, past == 0 ? "" : " at {} past", {minutes_and_seconds(past)});
        } else {
            describe_values(out, parts_.minutes, minute_field, rrule_unit::minute);
            describe_values(out, parts_.unit != rrule_unit::second && parts_.seconds == bit(0) ? 0 : parts_.seconds,
                            second_field, rrule_unit::second);
        }
        describe_values(out, parts_.hours, hour_field, rrule_unit::hour);
        return out;
    }

    void describe_values(std::string& out, std::uint64_t values, const field_spec& field, rrule_unit of) const {
        if (values != 0) {
            append(out, of < parts_.unit ? " at {}" : ", only in {}", {values_english(values, field)});
        }
    }

    [[nodiscard]] std::string positions() const {
        return parts_.positions.empty()
                   ? ""
                   : compose(", but only the {} of these in each {}", {places_english(parts_.positions), unit()});
    }

    void describe_ends(std::string& out) const {
        if (parts_.count > 2) {
            append(out, ", {} times", {*parts_.count});
        } else if (parts_.count) {
            out.append(parts_.count == 1 ? ", once" : ", twice");
        }
        if (parts_.start) {
            // The time is left out where it changes nothing.
            const std::int64_t midnight = *parts_.start - floor_mod(*parts_.start, seconds_per_day);
            const cron_fields& fields = rule_.as_cron();
            const bool is_first_time =
                parts_.unit >= rrule_unit::day && fields.times_before(static_cast<int>(*parts_.start - midnight)) == 0;
            append(out, ", from {}",
                   {timestamp_english(is_first_time ? timestamp{midnight * 1000, timestamp::form::date}
                                                    : timestamp{*parts_.start * 1000, timestamp::form::wall})});
        }
        if (parts_.until) {
            append(out, parts_.start ? " until {}" : ", until {}", {timestamp_english(*parts_.until)});
        }
        if (seek_pattern<direction::forward>(rule_, 0) == beyond<direction::forward>) {
            const bool ends_first = parts_.until && parts_.start && last_ms_of(*parts_.until) < *parts_.start * 1000;
            out.append(ends_first ? " (never: it ends before it starts)" : " (never: no time from 1970 on matches)");
        }
    }

    const rrule_pattern& rule_;
    const rrule_parts& parts_;
};

}  // namespace nextfire::detail
