#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/rrule/parts.hpp>
#include <nextfire/rules/rule.hpp>

// Reads the value of one RRULE: "FREQ=MONTHLY;BYDAY=-1FR".

namespace nextfire::detail {

enum class rrule_part : std::uint8_t {
    freq,
    by_day,
    interval,
    count,
    until,
    by_month,
    by_month_day,
    by_hour,
    by_minute,
    by_second,
    by_set_pos,
    week_start,
    by_year_day,
    by_week_no,
    rscale,
    skip,
    unknown
};

inline constexpr keywords<16> rrule_part_names = {{"FREQ", "BYDAY", "INTERVAL", "COUNT", "UNTIL", "BYMONTH",
                                                   "BYMONTHDAY", "BYHOUR", "BYMINUTE", "BYSECOND", "BYSETPOS", "WKST",
                                                   "BYYEARDAY", "BYWEEKNO", "RSCALE", "SKIP"}};

inline rrule_part rrule_part_named(std::string_view name) {
    return static_cast<rrule_part>(rrule_part_names.find(name));
}

constexpr bool ends_icalendar_value(char c) {
    return c == ',' || c == ';' || is_space(c);
}

/// Takes one value of a list.
inline std::string_view take_icalendar_value(scanner& in) {
    in.skip_spaces();
    return in.take_while([](char c) { return !ends_icalendar_value(c); });
}

/// Reads "20270105", "20270105T090000" or "20270105T090000Z", or the same with ISO 8601's hyphens and colons.
NEXTFIRE_GNU(noinline) inline timestamp read_icalendar_time(std::string_view text, diagnosis& mistakes) {
    if (text.size() < 8 || !is_digit(text.front())) {
        mistakes.fail(text, "{} is not a date or a time; write it as 20270105 or 20270105T090000", {quote{text}});
    }
    const timestamp stamp = timestamp_parser{text, mistakes}.parse();
    if (stamp.ms % 1000 != 0) {
        mistakes.fail(text, "iCalendar has no fractions of a second; write whole seconds, as in 20270105T090000");
    } else if (stamp.kind == timestamp::form::utc && to_lower(text.back()) != 'z') {
        mistakes.fail(text,
                      "iCalendar has no offsets; end a time in Z for UTC, or name its zone, as in "
                      "DTSTART;TZID=Europe/Berlin:20270105T090000");
    }
    return stamp;
}

class rrule_parser {
public:
    rrule_parser(scanner& in, diagnosis& mistakes, rrule_parts& out) : in_{in}, mistakes_{mistakes}, out_{out} {}

    /// Stops before the first semicolon that no part follows.
    bool parse() {
        const char* start = in_.mark();
        for (std::optional<std::string_view> name = in_.letters(); name && !mistakes_.failed();
             name = take_next_name()) {
            part(*name);
        }
        if (in_.peek() != ';' && !in_.at_word_end()) {
            mistakes_.fail(scanner{in_}.word(), "unexpected {}; this part takes one value, and ';' comes between parts",
                           {quote{scanner{in_}.word()}});
        }
        refuse_part_after_space();
        return !mistakes_.failed() && check_together(in_.since(start));
    }

private:
    /// "FREQ=WEEKLY BYDAY=MO". A part that this rule has already may start another rule.
    void refuse_part_after_space() {
        scanner ahead = in_;
        ahead.skip_spaces();
        const std::string_view name = ahead.letters();
        const rrule_part which = rrule_part_named(name);
        if (ahead.peek() == '=' && which != rrule_part::unknown && !has(which) && !has_own_frequency(ahead)) {
            mistakes_.fail(name, "a space does not join the parts of a rule; write ';' before {}", {name});
        }
    }

    /// Whether a later part of the word at `ahead` is FREQ, which makes that word a rule of its own.
    static bool has_own_frequency(scanner ahead) {
        const std::string_view word = ahead.word();
        for (std::size_t at = word.find(';'); at != std::string_view::npos; at = word.find(';', at + 1)) {
            if (starts_ignoring_case(slice(word, at + 1), "FREQ=")) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool has(rrule_part part) const { return has_bit(seen_, static_cast<int>(part)); }

    /// Where `part`, which was read, is named.
    [[nodiscard]] std::string_view name_of(rrule_part part) const {
        const auto index = static_cast<std::size_t>(part);
        return {places_[index], rrule_part_names[index].size()};
    }

    /// Takes a semicolon and the name of the part after it. A semicolon may also end the rule, or come before another
    /// rule of the schedule, and is then left.
    std::optional<std::string_view> take_next_name() {
        scanner ahead = in_;
        ahead.skip_spaces();
        if (!ahead.take(';')) {
            return std::nullopt;
        }
        const bool has_space = ahead.at_word_end();
        ahead.skip_spaces();
        const std::string_view name = ahead.letters();
        const bool is_other_rule = equal_ignoring_case(name, "TZ") || equal_ignoring_case(name, "OnCalendar") ||
                                   (has_space && has(rrule_part::freq) && equal_ignoring_case(name, "FREQ"));
        const bool is_part =
            ahead.peek() == '=' || equal_ignoring_case(name, "X") || rrule_part_named(name) != rrule_part::unknown;
        if (is_other_rule || !is_part) {
            return std::nullopt;
        }
        in_ = ahead;
        return name;
    }

    void part(std::string_view name) {
        const rrule_part which = rrule_part_named(name);
        in_.skip_spaces();
        if (which == rrule_part::unknown) {
            unknown_part(name);
        } else if (has(which)) {
            mistakes_.fail(name, "{} is given twice; give it once, with commas between the values of a list", {name});
        } else if (!in_.take('=')) {
            mistakes_.fail(name, "{} needs '=' and a value, as in FREQ=WEEKLY;BYDAY=MO", {name});
        } else {
            seen_ |= bit(static_cast<int>(which));
            places_[static_cast<std::size_t>(which)] = name.data();
            in_.skip_spaces();
            value(which);
        }
    }

    NEXTFIRE_GNU(noinline) void unknown_part(std::string_view name) {
        if (equal_ignoring_case(name, "DTSTART") || equal_ignoring_case(name, "TZID")) {
            mistakes_.fail(name,
                           "{} is no part of a rule; put it first, as in 'DTSTART;TZID=Europe/Berlin:20270105T090000 "
                           "RRULE:FREQ=DAILY'",
                           {name});
            return;
        }
        const bool is_library_name = equal_ignoring_case(name, "BYWEEKDAY");  // In dateutil and rrule.js.
        const std::string_view nearest = is_library_name ? "BYDAY" : nearest_name(name, rrule_part_names.names);
        mistakes_.fail(name,
                       nearest.empty() ? "{} is no part of a rule; write FREQ, INTERVAL, COUNT, UNTIL, WKST or a BY "
                                         "part, as in FREQ=WEEKLY;BYDAY=MO"
                                       : "{} is no part of a rule; did you mean {}?",
                       {quote{name}, nearest});
    }

    void value(rrule_part which) {
        switch (which) {
            case rrule_part::freq:
                out_.unit = static_cast<rrule_unit>(
                    choice(rrule_unit_names,
                           "a frequency; write SECONDLY, MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY"));
                break;
            case rrule_part::interval:
                out_.interval = number(which, 1, max_rrule_interval);
                break;
            case rrule_part::count:
                out_.count = number(which, 1, max_rrule_count);
                break;
            case rrule_part::until:
                out_.until = read_icalendar_time(take_icalendar_value(in_), mistakes_);
                break;
            case rrule_part::week_start:
                out_.week_start = static_cast<std::uint8_t>(
                    choice(rrule_weekday_names, "a weekday; write MO, TU, WE, TH, FR, SA or SU"));
                break;
            case rrule_part::rscale:
                choice(keywords<1>{{"GREGORIAN"}}, "a calendar that nextfire knows; write GREGORIAN");
                break;
            case rrule_part::skip:
                out_.skip =
                    static_cast<rrule_skip>(choice(rrule_skip_names, "a way to skip; write OMIT, BACKWARD or FORWARD"));
                break;
            default:
                do {
                    in_.skip_spaces();
                    list_item(which);
                } while (!mistakes_.failed() && in_.take_comma());
        }
    }

    void list_item(rrule_part which) {
        switch (which) {
            case rrule_part::by_second:
                out_.seconds |= bit(number(which, 0, 60)) & ~bit(60);  // No clock here shows a leap second.
                break;
            case rrule_part::by_minute:
                out_.minutes |= bit(number(which, 0, 59));
                break;
            case rrule_part::by_hour:
                out_.hours |= bit(number(which, 0, 23));
                break;
            case rrule_part::by_month:
                out_.months |= bit(number(which, 1, 12));
                break;
            case rrule_part::by_month_day:
                out_.month_days.add(number(which, -31, 31));
                break;
            case rrule_part::by_year_day:
                insert(out_.year_days, number(which, -366, 366));
                break;
            case rrule_part::by_week_no:
                insert(out_.weeks, number(which, -53, 53));
                break;
            case rrule_part::by_set_pos:
                insert(out_.positions, number(which, -366, 366));
                break;
            default:
                weekday();
        }
    }

    template <class Value>
    NEXTFIRE_GNU(noinline) static void insert(std::vector<Value>& sorted, Value value) {
        const auto place = std::lower_bound(sorted.begin(), sorted.end(), value);
        if (place == sorted.end() || *place != value) {
            sorted.insert(place, value);
        }
    }

    [[nodiscard]] bool is_at_value_end() const { return in_.done() || ends_icalendar_value(in_.peek()); }

    /// The whole of the value that starts at `start`, for a message.
    [[nodiscard]] std::string_view value_at(const char* start) const {
        scanner again = in_.at(start);
        return take_icalendar_value(again);
    }

    template <std::size_t Count>
    std::size_t choice(const keywords<Count>& names, const char* wanted) {
        const char* start = in_.mark();
        const std::size_t index = names.find(in_.letters());
        if (index < Count && is_at_value_end()) {
            return index;
        }
        mistakes_.fail(value_at(start), "{} is not {}", {quote{value_at(start)}, wanted});
        return 0;
    }

    /// Where `low` is negative, numbers count from either end, so there is no 0. After a mistake it gives `high`.
    int number(rrule_part which, int low, int high) {
        const char* start = in_.mark();
        const std::int64_t found = in_.signed_number().value_or(low - 1);
        if (found >= low && found <= high && (found != 0 || low == 0) && is_at_value_end()) {
            return static_cast<int>(found);
        }
        refuse_number(value_at(start), which, low, high);
        return high;
    }

    NEXTFIRE_GNU(noinline) void refuse_number(std::string_view word, rrule_part which, int low, int high) {
        const char* fix = which == rrule_part::count ? "; for a rule with no end leave it out, or write UNTIL" : "";
        const std::string_view name = rrule_part_names[static_cast<std::size_t>(which)];
        if (low < 0) {
            mistakes_.fail(word, "{} is not a value of {}; write 1 to {}, or -1 to {} to count from the end",
                           {quote{word}, name, high, low});
        } else {
            mistakes_.fail(word, "{} is not a value of {}, which takes a whole number from {} to {}{}",
                           {quote{word}, name, low, high, fix});
        }
    }

    /// "MO" or "-1FR".
    void weekday() {
        const char* start = in_.mark();
        const bool has_place = !is_letter(in_.peek());
        const std::int64_t place = has_place ? in_.signed_number().value_or(0) : 0;
        const auto day = static_cast<int>(rrule_weekday_names.find(in_.letters()));
        if (day == 7 || !is_at_value_end() || (has_place && (place == 0 || place < -53 || place > 53))) {
            mistakes_.fail(value_at(start),
                           "{} is not a weekday; write MO, TU, WE, TH, FR, SA or SU, or with a number from 1 to 53 or "
                           "-1 to -53, as in 2TU or -1FR",
                           {quote{value_at(start)}});
        } else if (has_place) {
            insert(out_.nth_weekdays, {day, static_cast<int>(place)});
        } else {
            out_.weekdays |= static_cast<std::uint8_t>(bit(day));
        }
    }

    /// Refuses `part`, if it was given and `is_wrong`. The pattern's `{}` is the frequency.
    void refuse(rrule_part part, bool is_wrong, const char* pattern) {
        if (is_wrong && has(part)) {
            mistakes_.fail(name_of(part), pattern, {rrule_unit_names[static_cast<std::size_t>(out_.unit)]});
        }
    }

    /// What RFC 5545 says of parts in company.
    bool check_together(std::string_view text) {
        using enum rrule_part;
        if (!has(freq)) {
            return mistakes_.fail(text, "the rule has no FREQ; add one, as in FREQ=DAILY");
        }
        const rrule_unit unit = out_.unit;
        const bool has_numbers = !out_.nth_weekdays.empty();
        const bool is_alone = (seen_ & bit_range(static_cast<int>(by_month), static_cast<int>(by_second))) == 0 &&
                              !has(by_day) && !has(by_year_day) && !has(by_week_no);
        refuse(until, has(count), "a rule ends by COUNT or by UNTIL, not by both; remove one");
        refuse(by_week_no, unit != rrule_unit::year, "BYWEEKNO does not go with FREQ={}; write FREQ=YEARLY");
        refuse(by_year_day, unit >= rrule_unit::day && unit != rrule_unit::year,
               "BYYEARDAY does not go with FREQ={}; write FREQ=YEARLY, or BYMONTHDAY for a day of the month");
        refuse(by_month_day, unit == rrule_unit::week, "BYMONTHDAY does not go with FREQ={}; write FREQ=MONTHLY");
        refuse(by_day, has_numbers && unit < rrule_unit::month,
               "a number in BYDAY does not go with FREQ={}; remove it, or write FREQ=MONTHLY");
        refuse(by_day, has_numbers && has(by_week_no),
               "a number in BYDAY does not go with BYWEEKNO; remove one of them");
        refuse(by_day, has_numbers && !out_.counts_weekdays_in_year() && passes_fifth_weekday(),
               "a month has at most five of each weekday; write 1 to 5 or -1 to -5 in BYDAY");
        refuse(by_set_pos, is_alone,
               "BYSETPOS picks among the times of other BY parts, and there are none; add one, as in "
               "BYDAY=MO,TU,WE,TH,FR");
        refuse(by_second, out_.seconds == 0, "second 60 is a leap second, which never comes here; write 0 to 59");
        return !mistakes_.failed();
    }

    [[nodiscard]] bool passes_fifth_weekday() const {
        return std::any_of(out_.nth_weekdays.begin(), out_.nth_weekdays.end(),
                           [](nth_weekday day) { return day.place < -5 || day.place > 5; });
    }

    scanner& in_;
    diagnosis& mistakes_;
    rrule_parts& out_;
    std::uint64_t seen_ = 0;
    std::array<const char*, rrule_part_names.names.size()> places_;  ///< Set for the parts in `seen_`.
};

}  // namespace nextfire::detail
