#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/on_calendar/component_parser.hpp>
#include <nextfire/rules/on_calendar/event.hpp>

// The calendar events of systemd.time(7): [WEEKDAYS] [[YEAR-]MONTH-DAY] [HOUR:MINUTE[:SECOND]] [ZONE].

namespace nextfire::detail {

/// Takes "OnCalendar=" if that comes next.
inline bool take_calendar_prefix(scanner& in) {
    scanner ahead = in;
    const bool has_name = equal_ignoring_case(ahead.letters(), "OnCalendar");
    ahead.skip_spaces();
    if (!has_name || !ahead.take('=')) {
        return false;
    }
    in = ahead;
    return true;
}

/// What the shortcut `word` stands for; empty if it is none.
inline std::string_view expand_calendar_shortcut(std::string_view word) {
    constexpr std::array<std::array<std::string_view, 2>, 13> shortcuts = {{
        {"minutely", "*:*"},
        {"hourly", "*:0"},
        {"daily", "0:0"},
        {"weekly", "Mon"},
        {"monthly", "*-1"},
        {"quarterly", "1/3-1"},
        {"semiannually", "1,7-1"},
        {"semi-annually", "1,7-1"},
        {"biannually", "1,7-1"},
        {"bi-annually", "1,7-1"},
        {"yearly", "1-1"},
        {"annually", "1-1"},
        {"anually", "1-1"},  // systemd still reads its old misspelling.
    }};
    for (const auto& [name, event] : shortcuts) {
        if (equal_ignoring_case(word, name)) {
            return event;
        }
    }
    return {};
}

/// Reads what follows "OnCalendar=".
class calendar_event_parser {
public:
    calendar_event_parser(std::string_view text, diagnosis& mistakes) : in_{text}, mistakes_{mistakes} {}

    /// Check the mistakes afterwards.
    calendar_event parse() {
        refuse_other_settings();
        if (const std::string_view expanded = expand_calendar_shortcut(scanner{in_}.word()); !expanded.empty()) {
            in_.word();
            scanner shortcut{expanded};
            read_parts(shortcut);
        } else if (trim(in_.rest()).empty()) {
            mistakes_.fail(in_.rest(),
                           "the calendar event is missing; write one such as 'OnCalendar=Mon..Fri 09:00', or remove "
                           "an empty 'OnCalendar=' and any before it");
        } else {
            read_parts(in_);
        }
        read_zone();
        fields_.normalise(false, minute_star_);
        calendar_event event;
        access::edit(event.times) = fields_;
        return event;
    }

    /// The name of the zone that `parse` found; empty if there was none.
    [[nodiscard]] std::string_view zone_name() const { return is_unix_time_ ? "UTC" : zone_name_; }

private:
    static bool starts_with_value(std::string_view word) {
        return word.starts_with('*') || is_digit(scanner{word}.peek());
    }

    /// The lines that follow "OnCalendar=" in a unit file.
    void refuse_other_settings() {
        scanner words = in_;
        for (std::string_view word = words.word(); !word.empty(); word = words.word()) {
            if (word.starts_with('[') || word.find('=') != std::string_view::npos) {
                mistakes_.fail(word, "{} is no part of a calendar event; take only the OnCalendar= lines of a timer",
                               {quote{word}});
                return;
            }
        }
    }

    void read_parts(scanner& in) {
        const auto next_word = [&] { return scanner{in}.word(); };
        if (is_letter(scanner{next_word()}.peek())) {
            weekdays(in);
        }
        if (next_word().starts_with('@')) {
            unix_time(in.word());
            return;
        }
        const char* start = in.mark();
        if (starts_with_value(next_word()) && next_word().find(':') == std::string_view::npos) {
            date(in.word());
        }
        if (starts_with_value(next_word())) {
            time(in.word());
        }
        if (in.mark() == start && !has_weekdays_) {
            unexpected(in.word());
        }
    }

    void read_zone() {
        if (starts_with_value(scanner{in_}.word())) {
            unexpected(in_.word());
        }
        zone_name_ = in_.word();
        if (is_unix_time_ && !zone_name_.empty() && !equal_ignoring_case(zone_name_, "UTC")) {
            mistakes_.fail(zone_name_, "seconds since 1970 have no zone; remove {}", {quote{zone_name_}});
        }
        if (const std::string_view extra = in_.word(); !extra.empty()) {
            unexpected(is_letter(extra.front()) ? extra : zone_name_);
        }
    }

    void unexpected(std::string_view word) {
        mistakes_.fail(word,
                       "unexpected {}; a calendar event has weekdays, a date, a time and a zone, in that order, as in "
                       "'Mon..Fri *-*-* 09:00 Europe/Berlin'",
                       {quote{word}});
    }

    /// "Mon,Wed..Fri". A comma may end the list, or have a space after it.
    void weekdays(scanner& in) {
        std::uint64_t named = 0;
        for (bool has_more = true; has_more && !mistakes_.failed();) {
            in.skip_spaces();
            const char* start = in.mark();
            const int first = weekday(in);
            const bool has_dots = in.rest().starts_with("..");
            in.skip(has_dots ? 2 : 0);
            const int last = has_dots || in.take('-') ? weekday(in) : first;
            if (last < first) {
                mistakes_.fail(in.since(start),
                               "systemd's week runs from Monday to Sunday, and a range cannot wrap; write two, as in "
                               "Fri..Sun,Mon");
            }
            named |= bit_range(first, last);
            has_more = in.take(',') && (!in.at_word_end() || find_weekday(scanner{scanner{in}.word()}.letters()));
        }
        if (!in.at_word_end()) {
            unexpected(in.word());
        }
        fields_.weekdays = ((named << 1U | named >> 6U) & one_week) * each_week;
        has_weekdays_ = true;
    }

    /// Monday is 0; empty if `name` is no weekday.
    static std::optional<int> find_weekday(std::string_view name) {
        for (std::size_t day = 0; day < 7; ++day) {
            const std::string_view whole = weekday_names[(day + 1) % 7];
            if (equal_ignoring_case(name, whole) || equal_ignoring_case(name, slice(whole, 0, 3))) {
                return static_cast<int>(day);
            }
        }
        return std::nullopt;
    }

    int weekday(scanner& in) {
        const std::string_view name = in.letters();
        const std::optional<int> day = find_weekday(name);
        if (!day) {
            mistakes_.fail(name,
                           "{} is neither a weekday nor a shortcut; write Mon or Monday, Mon..Fri, or one of minutely, "
                           "hourly, daily, weekly, monthly, quarterly, semiannually and yearly",
                           {quote{name}});
        }
        return day.value_or(0);
    }

    void date(std::string_view word) {
        const std::size_t day_at = word.find_last_of("-~");
        if (day_at == std::string_view::npos) {
            mistakes_.fail(
                word,
                "{} is neither a date nor a time; write them as *-*-01 and 09:00, or for cron leave out 'OnCalendar='",
                {quote{word}});
            return;
        }
        const std::string_view before = slice(word, 0, day_at);
        const std::size_t month_at = before.find('-');
        if (month_at != std::string_view::npos && slice(before, 0, month_at) != "*") {
            fields_.has_years = true;
            calendar_component_parser{slice(before, 0, month_at), year_field, mistakes_}.parse(
                [&](int year) { fields_.years.add(year); });
        }
        fields_.months = static_cast<std::uint16_t>(bits(slice(before, month_at + 1), month_field));
        const std::string_view days = slice(word, day_at + 1);
        if (word[day_at] == '-' || days == "*") {
            fields_.month_days = static_cast<std::uint32_t>(bits(days, month_day_field));
            return;
        }
        fields_.month_days = 0;
        calendar_component_parser{days, month_day_field, mistakes_, true}.parse(
            [&](int place) { fields_.days_from_end |= static_cast<std::uint32_t>(bit(32 - place)); });
    }

    void time(std::string_view word) {
        const std::size_t minute_at = word.find(':');
        const std::size_t second_at = word.find(':', minute_at + 1);
        if (minute_at == std::string_view::npos) {
            unexpected(word);
            return;
        }
        if (second_at != std::string_view::npos && word.rfind(':') != second_at) {
            mistakes_.fail(word,
                           "a time has at most three parts, and a range goes inside one of them; for 09:15 to 15:30, "
                           "write '*:*' and add 'during 09:15-15:30'");
        }
        const std::string_view minutes = slice(word, minute_at + 1, second_at);
        fields_.hours = static_cast<std::uint32_t>(bits(slice(word, 0, minute_at), hour_field));
        fields_.minutes = bits(minutes, minute_field);
        minute_star_ = minutes == "*";
        if (second_at != std::string_view::npos) {
            fields_.seconds = bits(slice(word, second_at + 1), second_field);
        }
    }

    /// "@1800000000": one instant, in seconds since 1970.
    void unix_time(std::string_view word) {
        scanner digits{slice(word, 1)};
        const std::int64_t seconds = digits.number();
        if (!digits.done() || seconds < 0 ||
            seconds >= day_number(civil_date{last_cron_year + 1, 1, 1}) * seconds_per_day) {
            mistakes_.fail(word, "'@' takes whole seconds since 1970, up to the year 2199, as in @1800000000");
            return;
        }
        const auto [day, second] = split_wall(seconds);
        const civil_date date = date_of(day);
        fields_.has_years = true;
        fields_.years.add(date.year);
        fields_.months = static_cast<std::uint16_t>(bit(date.month));
        fields_.month_days = static_cast<std::uint32_t>(bit(date.day));
        fields_.hours = static_cast<std::uint32_t>(bit(second / 3600));
        fields_.minutes = bit(second / 60 % 60);
        fields_.seconds = bit(second % 60);
        is_unix_time_ = true;
    }

    std::uint64_t bits(std::string_view text, const field_spec& field) {
        std::uint64_t values = 0;
        calendar_component_parser{text, field, mistakes_}.parse([&](int value) { values |= bit(value); });
        return values;
    }

    scanner in_;
    diagnosis& mistakes_;
    cron_fields fields_ = cron_fields::each_midnight();
    std::string_view zone_name_;
    bool has_weekdays_ = false;
    bool minute_star_ = false;
    bool is_unix_time_ = false;
};

}  // namespace nextfire::detail
