#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/rrule/parser.hpp>

// Reads the lines of iCalendar that make a recurrence: NAME[;PARAMETER=VALUE]...:VALUE.

namespace nextfire::detail {

/// Those after `exdate` are known only so that they can be refused with advice.
enum class property_kind : std::uint8_t { rrule, start, rdate, exdate, exrule, begin, other };

inline constexpr keywords<6> property_names = {{"RRULE", "DTSTART", "RDATE", "EXDATE", "EXRULE", "BEGIN"}};

/// The property that `text` starts with, if it has the look of one. The parts of a rule with no "RRULE:" count too.
inline std::optional<property_kind> property_at(std::string_view text) {
    scanner in{text};
    const std::string_view name = in.letters();
    if (in.peek() == '=' && rrule_part_named(name) != rrule_part::unknown) {
        return property_kind::rrule;
    }
    const auto kind = static_cast<property_kind>(property_names.find(name));
    if (kind != property_kind::other) {
        return kind;
    }
    in.take_while([](char c) { return is_letter(c) || c == '-'; });
    const bool has_parameter = in.rest().starts_with(";TZID=") || in.rest().starts_with(";VALUE=");
    return name.size() >= 3 && (in.peek() == ':' || has_parameter) ? std::optional{kind} : std::nullopt;
}

/// Whether `text` starts as a recurrence does.
inline bool starts_recurrence(std::string_view text) {
    return is_letter(scanner{text}.peek()) && property_at(text).value_or(property_kind::other) != property_kind::other;
}

/// All of a property but its value.
struct property_head {
    property_kind kind = property_kind::rrule;
    std::string_view name{};
    std::string_view zone_name{};  ///< From `TZID`; empty without one.
};

/// Takes the properties of one recurrence in turn. The caller reads each one's value from the same scanner.
class property_reader {
public:
    property_reader(scanner& in, diagnosis& mistakes) : in_{in}, mistakes_{mistakes} {}

    /// Empty after a mistake, or where the recurrence ends.
    std::optional<property_head> next() {
        scanner ahead = in_;
        const bool has_semicolon = ahead.take(';');
        ahead.skip_spaces();
        if (has_semicolon && (ahead.done() || ahead.peek() == ';')) {
            in_ = ahead;
        }
        const std::optional<property_kind> kind =
            ahead.done() || mistakes_.failed() ? std::nullopt : property_at(ahead.rest());
        if (!kind || (has_semicolon && starts_another(*kind, ahead))) {
            return std::nullopt;
        }
        in_ = ahead;
        const property_head head = read_head(*kind);
        return mistakes_.failed() ? std::nullopt : std::optional{head};
    }

    /// Reads the value of DTSTART.
    void read_start(const property_head& head) {
        if (has_start_) {
            mistakes_.fail(head.name, "DTSTART is given twice; put ' ; ' between two recurrences");
        }
        const std::string_view value = take_icalendar_value(in_);
        start_ = read_icalendar_time(value, mistakes_);
        has_start_ = true;
        if (start_.kind == timestamp::form::utc && !head.zone_name.empty() && !names_utc(head.zone_name)) {
            mistakes_.fail(value, "this time ends in Z, for UTC, but TZID is {}; remove the Z or the TZID",
                           {quote{head.zone_name}});
        }
        zone_name_ = start_.kind == timestamp::form::utc ? "UTC" : head.zone_name;
    }

    [[nodiscard]] std::optional<timestamp> start() const { return has_start_ ? std::optional{start_} : std::nullopt; }

    /// Of DTSTART; empty if it names none.
    [[nodiscard]] std::string_view zone_name() const { return zone_name_; }

private:
    static bool names_utc(std::string_view name) {
        const std::string_view last = starts_ignoring_case(name, "Etc/") ? slice(name, 4) : name;
        return equal_ignoring_case(last, "UTC") || equal_ignoring_case(last, "GMT");
    }

    /// A rule may end in a semicolon, which is also what parts the rules of a schedule.
    [[nodiscard]] bool starts_another(property_kind kind, scanner ahead) const {
        ahead.letters();
        return (kind == property_kind::start && has_start_) || (kind == property_kind::rrule && ahead.peek() == '=');
    }

    property_head read_head(property_kind kind) {
        const scanner before = in_;
        property_head head{kind, in_.letters()};
        if (kind > property_kind::exdate) {
            refuse(head);
        } else if (kind == property_kind::rrule && !equal_ignoring_case(head.name, "RRULE")) {
            in_ = before;
        } else {
            while (in_.take(';')) {
                read_parameter(head);
            }
            in_.skip_spaces();
            if (!in_.take(':')) {
                mistakes_.fail(slice(in_.rest(), 0, 1),
                               "{} needs a colon before its value, as in 'DTSTART:20270105T090000 RRULE:FREQ=DAILY'",
                               {head.name});
            }
            in_.skip_spaces();
        }
        return head;
    }

    void refuse(const property_head& head) {
        if (head.kind == property_kind::exrule) {
            mistakes_.fail(head.name, "RFC 5545 dropped EXRULE; write EXDATE, or 'except days' and a cron rule");
        } else if (head.kind == property_kind::begin) {
            mistakes_.fail(head.name,
                           "this is a whole calendar or event; take only the DTSTART, RRULE, RDATE and EXDATE lines of "
                           "one VEVENT");
        } else {
            mistakes_.fail(head.name,
                           "{} is no part of a recurrence; take only the DTSTART, RRULE, RDATE and EXDATE lines",
                           {quote{head.name}});
        }
    }

    /// Only `TZID` matters: a value shows by itself whether it is a date, a time or a period.
    void read_parameter(property_head& head) {
        in_.skip_spaces();
        const std::string_view name = take_until("=:;\n");
        if (!in_.take('=')) {
            mistakes_.fail(name, "{} is not a parameter; write one as in DTSTART;TZID=Europe/Berlin:20270105T090000",
                           {quote{name}});
        }
        const bool is_quoted = in_.take('"');
        const std::string_view value = trim(take_until(is_quoted ? "\"\n" : ":;\n"));
        in_.take('"');
        if (equal_ignoring_case(trim(name), "TZID")) {
            head.zone_name = value;
            if (value.empty()) {
                mistakes_.fail(value, "the time zone is missing; write a name such as Europe/Berlin");
            }
        } else if (!equal_ignoring_case(trim(name), "VALUE") && !starts_ignoring_case(name, "X-")) {
            mistakes_.fail(name,
                           "{} is not a parameter of {}; write TZID or VALUE before the colon, and the rest after it",
                           {quote{name}, head.name});
        }
    }

    std::string_view take_until(std::string_view ends) {
        return in_.take_while([&](char c) { return ends.find(c) == std::string_view::npos; });
    }

    scanner& in_;
    diagnosis& mistakes_;
    timestamp start_;  // Not an optional, which g++ 16 takes for uninitialised here.
    bool has_start_ = false;
    std::string_view zone_name_;
};

/// Whether some word of `text` starts a recurrence.
inline bool holds_recurrence(std::string_view text) {
    const auto parts_words = [](char c) { return is_space(c) || c == ';'; };
    scanner in{text};
    while (!in.done() && !starts_recurrence(in.rest())) {
        in.take_while([&](char c) { return !parts_words(c); });
        in.take_while(parts_words);
    }
    return !in.done();
}

/// Whether the white space that starts `line` is a fold in a line of iCalendar, and not just an indent.
inline bool continues_property(std::string_view line) {
    scanner name{trim(line)};
    const bool is_later_part = !equal_ignoring_case(name.letters(), "FREQ") && name.peek() == '=';
    return is_later_part || !starts_recurrence(trim(line));
}

}  // namespace nextfire::detail
