#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/cron/parser.hpp>

// Extensions of other crons that have a spelling of their own here. Each is refused, with that spelling.

namespace nextfire::detail {

/// pg_cron's "5 seconds" and FreeBSD's "@every_minute" or "@300", as we write them. Empty for any other text.
inline std::string respelled_rule(std::string_view text) {
    scanner in{text};
    const bool is_macro = in.take('@');
    const std::int64_t count = in.number();
    in.skip_spaces();
    if (is_macro && count >= 0) {
        return in.done() ? compose("@every {}s", {count}) : "";
    }
    if (is_macro) {
        constexpr std::array<std::string_view, 4> names = {"every_second", "secondly", "every_minute", "minutely"};
        const std::size_t index = index_of(in.rest(), names);
        return index == names.size() ? "" : compose("every {}", {unit_names[index / 2]});
    }
    const std::string_view word = in.letters();
    for (const std::string_view unit : unit_names) {
        const std::string_view stem =
            slice(word, 0, word.size() - (word.size() > 1 && to_lower(word.back()) == 's' ? 1 : 0));
        if (count > 0 && in.done() && !word.empty() && unit != "year" && starts_ignoring_case(unit, stem) &&
            !equal_ignoring_case(word, "ms")) {
            return compose(count == 1 ? "every {} {}" : "every {} {}s", {count, unit});
        }
    }
    return {};
}

inline bool blame_foreign_rule(std::string_view text, diagnosis& mistakes) {
    const std::string ours = respelled_rule(text);
    return !ours.empty() && !mistakes.overrule(text, "{} is not cron here; write '{}'", {quote{text}, ours});
}

/// OpenBSD's "0~30", a value picked at random, where either end may be left out.
inline std::string respelled_random(std::string_view item, const field_spec& field) {
    const std::string_view range = slice(item, 0, item.find('/'));
    const std::string_view first = slice(range, 0, range.find('~'));
    const std::string_view last = slice(range, first.size() + 1);
    if (range == "~") {
        return compose("H{}", {slice(item, 1)});
    }
    return compose("H({}-{}){}", {first.empty() ? piece{field.low} : first, last.empty() ? piece{field.high} : last,
                                  slice(item, range.size())});
}

/// One item of a list in `field`, as we write it. Empty if it is not known from elsewhere.
inline std::string respelled_item(std::string_view item, const field_spec& field) {
    const std::string_view before_hash = slice(item, 0, item.find('#'));
    const std::string_view after_hash = slice(item, before_hash.size() + 1);
    if (item.find('~') != std::string_view::npos) {
        return respelled_random(item, field);
    }
    if (equal_ignoring_case(slice(item, 0, item.find_first_of("(/")), "R")) {
        return compose("H{}", {slice(item, 1)});
    }
    if (field.kind == field_kind::month_day && (item == "$" || item == "-1" || equal_ignoring_case(item, "last"))) {
        return "L";
    }
    if (field.kind != field_kind::weekday) {
        return {};
    }
    if (equal_ignoring_case(after_hash, "L") || after_hash == "-1") {
        return compose("{}L", {before_hash});
    }
    return item.size() == 2 && to_lower(item[0]) == 'l' && is_digit(item[1]) ? compose("{}L", {slice(item, 1)}) : "";
}

inline bool blame_foreign_item(std::string_view text, diagnosis& mistakes) {
    constexpr std::array fields = {&second_field,    &minute_field, &hour_field,
                                   &month_day_field, &month_field,  &weekday_field};
    const bool has_seconds = count_words(text) > 5;
    scanner in{text};
    for (std::size_t index = has_seconds ? 0 : 1; index < fields.size(); ++index) {
        for (std::string_view list = in.word(); !list.empty();) {
            const std::string_view item = slice(list, 0, list.find(','));
            if (const std::string ours = respelled_item(item, *fields[index]); !ours.empty()) {
                const char* note = ours.starts_with('H') ? ", which picks a value from the job's name" : "";
                return !mistakes.overrule(item, "{} is another cron's spelling; write {}{}",
                                          {quote{item}, printable(slice(ours, 0, 40)), note});
            }
            list = slice(list, item.size() + 1);
        }
    }
    return false;
}

}  // namespace nextfire::detail
