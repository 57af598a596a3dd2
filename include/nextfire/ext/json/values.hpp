#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/ext/json/field.hpp>
#include <nextfire/ext/json/saved_trigger.hpp>
#include <nextfire/rules/english.hpp>
#include <nextfire/schedule.hpp>

// The kinds of value that several formats read or write.
namespace nextfire::detail {

/// A schedule, from values that have been checked.
inline schedule checked_rule(const char* pattern, pieces values) {
    return schedule::parse(compose(pattern, values)).value();
}

/// Fires each `period` of elapsed time after `activation`.
inline schedule each_period_after(instant activation, std::chrono::seconds period) {
    return interval(period, saturating_add(activation, period));
}

/// The words of a cron expression, without what pasting adds.
inline std::vector<std::string> cron_words(std::string_view text) {
    const tidy_text tidy{text, {}};
    scanner in{tidy.text()};
    std::vector<std::string> words;
    for (std::string_view word = in.word(); !word.empty(); word = in.word()) {
        words.emplace_back(word);
    }
    return words;
}

/// One cron expression. `cron::parse` reads it, since a whole schedule could bring a zone or more rules with it.
inline schedule read_cron(const json_field& value, nextfire::dialect dialect, const read_options& options) {
    if (value.word().empty()) {
        value.refuse("a cron expression, such as \"0 9 * * 1-5\"");
    }
    constexpr std::string_view only_cron = R"(write cron such as "0 9 * * 1-5", or for an interval a trigger such as )"
                                           R"({"rule": {"interval": [{"field": "minutes", "minutesInterval": 90}]}})";
    constexpr std::string_view five_fields = "write 5 fields (minute hour day month weekday), with weekdays by name";
    return value.accept(cron::parse(value.text(), {.dialect = dialect, .key = options.key}),
                        {{"TZ=", "write only the fields here, and any zone under 'timezone'"},
                         {"@reboot", R"(to fire at activation, make the trigger {"frequency": "once"})"},
                         {"parse_options", "write a number"},
                         {"dialect", five_fields},
                         {"7 fields", "remove it, and write 'start_date' and 'end_date'"},
                         {"schedule::parse", only_cron},
                         {"every ", only_cron},
                         {"'@once", only_cron},
                         {"OnCalendar", only_cron},
                         {"RRULE", only_cron}});
}

/// A zone; empty if the value is blank, or is n8n's word for the zone of whoever runs the trigger.
inline std::optional<zone> read_zone(const json_field& value) {
    if (value.blank() || value.is("DEFAULT")) {
        return std::nullopt;
    }
    if (!value.value().is_string()) {
        value.refuse("a time zone, such as \"Europe/Berlin\"");
    }
    return value.accept(zone::locate(value.word()));
}

/// The time of day that `text` is, in seconds: "9:00", "09:00:30", "6:00 AM" or "6pm".
inline std::optional<std::int64_t> second_of_day(std::string_view text) {
    scanner in{text};
    std::int64_t hour = in.number();
    const bool has_minute = in.take(':');
    const std::int64_t minute = has_minute ? in.digits(2) : 0;
    const std::int64_t second = in.take(':') ? in.digits(2) : 0;
    std::string half = bare_name(in.rest());
    std::erase(half, '.');
    if ((half == "am" || half == "pm") && hour >= 1 && hour <= 12) {
        hour = hour % 12 + (half == "pm" ? 12 : 0);
    } else if (!in.done() || !has_minute) {
        return std::nullopt;
    }
    const bool in_range = hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second < 60;
    return in_range ? std::optional{hour * 3600 + minute * 60 + second} : std::nullopt;
}

/// A time of day, as a frequency rule spells it.
inline std::string read_time(const json_field& value, std::string_view fallback) {
    const std::optional<std::int64_t> second = second_of_day(value.blank() ? fallback : value.word());
    if (!second) {
        value.refuse("a 24-hour time in the range 00:00-23:59");
    }
    return clock_text(*second);
}

/// The weekday that `value` numbers or names, where Sunday is 0.
inline std::optional<int> weekday_number(const json_field& value) {
    for (std::size_t day = 0; day < weekday_names.size(); ++day) {
        if (value.is(weekday_names[day]) || value.is(weekday_names[day].substr(0, 3))) {
            return static_cast<int>(day);
        }
    }
    return value.integer_within(0, 6);
}

/// The same, for a value that must be a weekday.
inline int read_weekday(const json_field& value, std::optional<int> fallback = {}) {
    const std::optional<int> day = value.blank() ? fallback : weekday_number(value);
    if (!day) {
        value.refuse("a weekday in the range 0-6 (0 is Sunday), or its name");
    }
    return *day;
}

/// "Sunday" for 0.
inline std::string_view name_of_weekday(int day) {
    return weekday_names[static_cast<std::size_t>(day)];
}

/// A day of the month up to `highest`, as a frequency rule spells it: "15" or "last". By default the 1st.
inline std::string read_month_day(const json_field& value, int highest) {
    if (value.find_choice({"L", "last", "last day"})) {
        return "last";
    }
    for (int day = 1; day <= highest; ++day) {
        if (value.integer_within(day, day) || value.is(ordinal(day))) {
            return std::to_string(day);
        }
    }
    if (!value.blank()) {
        value.refuse(compose("a day in the range 1-{}, or L for the last", {highest}));
    }
    return "1";
}

/// The value of the variable `name`, which the template in `place` asks for.
inline std::string read_variable(const json_field& place, std::string_view name, const read_options& options) {
    const auto found = options.variables.find(std::string{name});
    if (found != options.variables.end()) {
        return found->second;
    }
    word_list names;
    for (const auto& variable : options.variables) {
        names.emplace_back(variable.first);
    }
    const std::string_view nearest = nearest_name(name, names);
    place.fail(nearest.empty() ? "the variable {} is not set; give it a value, or write the value here"
                               : "the variable {} is not set; did you mean {}?",
               {quote{name}, quote{nearest}});
}

/// `text` with each `{{ ... }}` replaced by what `evaluate` gives for the part inside.
template <class Evaluate>
std::string expand_templates(const json_field& place, std::string_view text, Evaluate evaluate) {
    constexpr std::size_t longest = std::size_t{64} << 10U;  // Variables could otherwise multiply a small document.
    std::string expanded;
    for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
        const std::size_t close = text.find("}}", open);
        if (close == std::string_view::npos) {
            place.fail("{} is not closed; end it with }}", {quote{slice(text, open)}});
        }
        expanded.append(slice(text, 0, open)).append(evaluate(trim(slice(text, open + 2, close))));
        if (expanded.size() > longest) {
            place.fail("the value comes to more than the limit of {} KiB", {longest >> 10U});
        }
        text = slice(text, close + 2);
    }
    return expanded.append(text);
}

/// `value` with each `{{name}}` filled in.
inline json_field with_variables(const json_field& value, const read_options& options) {
    if (!value.value().is_string()) {
        return value;
    }
    const auto look_up = [&](std::string_view name) { return read_variable(value, name, options); };
    return value.holding(expand_templates(value, value.word(), look_up));
}

/// What the clocks of `where` show at `time`, in milliseconds since 1970-01-01T00:00.
inline std::int64_t wall_ms(instant time, const zone& where) {
    return count_of(saturating_add(time, where.offset_at(time)));
}

/// "2027-03-14T06:00:00.000": the form of JavaScript's dates, which always has milliseconds.
inline std::string javascript_time(std::int64_t ms) {
    std::string text;
    append_timestamp(text, {.ms = ms, .kind = timestamp::form::wall});
    return ms % 1000 == 0 ? text + ".000" : text;
}

/// `text` as a JSON string that can be dumped: bytes that are not UTF-8 become U+FFFD.
inline nlohmann::json json_string(std::string_view text) {
    return nlohmann::json::parse(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace nextfire::detail
