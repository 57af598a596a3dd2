#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/cron/field_spec.hpp>

namespace nextfire::detail {

/// Reads one component of a date or a time: `*`, or a list of `a`, `a..b`, `a/step` and `a..b/step`.
class calendar_component_parser {
public:
    /// After `~`, the values of a day count from the end of the month, and a step goes towards that end.
    calendar_component_parser(std::string_view text, const field_spec& field, diagnosis& mistakes,
                              bool from_end = false)
        : text_{text}, in_{text}, field_{field}, mistakes_{mistakes}, from_end_{from_end} {}

    /// Calls `add` with each value.
    template <class Add>
    void parse(Add add) {
        do {
            const value_range range = item();
            for (int value = range.first; value <= range.last && !mistakes_.failed(); value += range.stride) {
                add(value);
            }
        } while (!mistakes_.failed() && in_.take(','));
        if (!in_.done()) {
            malformed();
        }
    }

private:
    [[nodiscard]] int highest() const { return from_end_ && text_ != "*" ? 28 : field_.high; }

    value_range item() {
        const char* start = in_.mark();
        if (text_ == "*" && in_.take('*')) {
            return {field_.low, field_.high};
        }
        if (in_.rest().starts_with("*/")) {
            mistakes_.fail(in_.rest(), "systemd's steps start at a number, not at '*'; write {}{}",
                           {field_.low, slice(in_.rest(), 1, 12)});
        }
        const int first = value();
        const bool is_range = in_.rest().starts_with("..");
        in_.skip(is_range ? 2 : 0);
        value_range range{first, is_range ? value() : first};
        if (range.last < first) {
            mistakes_.fail(in_.since(start), "a range cannot run backwards; write two, with a comma between them");
        }
        if (!in_.take('/')) {
            return range;
        }
        range.stride = stride();
        return is_range ? range : open_ended(range, in_.since(start));
    }

    /// `a/step`, which goes on to the end of the field.
    value_range open_ended(value_range range, std::string_view text) {
        const int room = from_end_ ? range.first - 1 : field_.high - range.first;
        if (range.stride > room) {
            mistakes_.fail(text,
                           "the step of {} leaves the {} field at once; write {} alone, or for even spacing a rule "
                           "such as 'every 90 minutes'",
                           {quote{text}, field_.name, range.first});
        }
        return from_end_ ? value_range{room % range.stride + 1, range.first, range.stride}
                         : value_range{range.first, field_.high, range.stride};
    }

    int value() {
        const char* start = in_.mark();
        std::int64_t found = number();
        if (field_.kind == field_kind::year && found < 100) {
            found += found < 70 ? 2000 : 1900;
        }
        if (found < field_.low || found > highest()) {
            mistakes_.fail(in_.since(start), "{} {} is outside {}-{}{}",
                           {field_.name, slice(in_.since(start), 0, 20), field_.low, highest(), fix_for(found)});
        }
        return static_cast<int>(std::clamp<std::int64_t>(found, field_.low, highest()));
    }

    [[nodiscard]] const char* fix_for(std::int64_t found) const {
        if (field_.kind == field_kind::month_day) {
            return "; ~1 is the last day of a month, as in *-*~1";
        }
        if (field_.kind == field_kind::hour && found == 24) {
            return "; write 00 for midnight";
        }
        return field_.kind == field_kind::month ? "; a date is YEAR-MONTH-DAY or MONTH-DAY" : "";
    }

    int stride() {
        const char* start = in_.mark();
        const std::int64_t found = number();
        if (found == 0) {
            mistakes_.fail(in_.since(start), "the step after '/' must be at least 1, as in 00/15");
        }
        return static_cast<int>(std::clamp<std::int64_t>(found, 1, 10'000));
    }

    std::int64_t number() {
        const std::int64_t found = in_.number();
        const char* point = in_.mark();
        if (found < 0) {
            malformed();
        } else if (field_.kind == field_kind::second && !in_.rest().starts_with("..") && in_.take('.') &&
                   in_.number() != 0) {
            mistakes_.fail(in_.since(point),
                           "a calendar event cannot have a fraction of a second; write whole seconds, or an interval "
                           "such as '@every 500ms'");
        }
        return found;
    }

    void malformed() {
        mistakes_.fail(
            in_.rest(),
            "{} is not a value of the {} field; write *, a number, a list (1,2), a range (1..5) or a step (1/2)",
            {quote{text_}, field_.name});
    }

    std::string_view text_;
    scanner in_;
    const field_spec& field_;
    diagnosis& mistakes_;
    bool from_end_;
};

}  // namespace nextfire::detail
