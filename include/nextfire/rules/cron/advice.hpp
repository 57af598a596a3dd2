#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/rules/cron/foreign_syntax.hpp>
#include <nextfire/rules/cron/parser.hpp>
#include <nextfire/rules/parse_options.hpp>

// The parser stops at the first thing that it cannot read, which is often only a symptom: one stray space shifts
// every later field. After a failure, these look at the whole text for the cause.

namespace nextfire::detail {

inline bool is_cron_in(dialect flavour, std::string_view text, std::string_view key) {
    diagnosis probe{text, diagnosis::mode::probe};
    cron_fields unused;
    return parse_cron_in(flavour, text, key, probe, unused);
}

/// Each `blame_` function returns whether it found its kind of mistake, and has then replaced the message.
inline bool blame_quote(std::string_view text, diagnosis& mistakes) {
    const std::size_t at = text.find_first_of("\"'`");
    return at != std::string_view::npos &&
           !mistakes.overrule(slice(text, at, at + 1), "quotes are no part of a schedule; remove them");
}

inline bool blame_space(std::string_view text, diagnosis& mistakes) {
    scanner in{text};
    std::string_view before = in.word();
    for (std::string_view word = in.word(); !word.empty(); before = word, word = in.word()) {
        const bool left_open = before.back() == ',' || before.back() == '-' || before.back() == '/';
        const bool joins_on = word.front() == ',' || word == "-" || word == "/";
        if ((left_open && word.front() != '*') || joins_on) {
            const char* end = before.data() + before.size();
            return !mistakes.overrule({end, static_cast<std::size_t>(word.data() - end)},
                                      "a space ends a field, so there can be none inside a list, range or step; "
                                      "remove the space between {} and {}",
                                      {quote{before}, quote{word}});
        }
    }
    return false;
}

inline std::string_view after_five_fields(std::string_view text) {
    scanner in{text};
    for (int field = 0; field < 5; ++field) {
        in.word();
    }
    return trim(in.rest());
}

/// A whole crontab line: five good fields, then a command or a comment.
inline bool blame_command(std::string_view text, std::string_view key, diagnosis& mistakes) {
    const std::string_view rest = after_five_fields(text);
    const std::string_view fields = trim(slice(text, 0, text.size() - rest.size()));
    const std::string_view word = scanner{rest}.letters();
    bool is_foreign = word.size() >= 2 || rest.starts_with('#') || rest.starts_with('.') ||
                      (rest.starts_with('/') && rest.size() > 1 && !is_digit(rest[1]));
    for (const std::string_view name : weekday_names) {
        is_foreign = is_foreign && !starts_ignoring_case(word, slice(name, 0, 3));
    }
    return is_foreign && !starts_ignoring_case(rest, "as ") && is_cron_in(dialect::standard, fields, key) &&
           !mistakes.overrule(rest,
                              "the rule ends after its five fields; remove {}, or to name a zone put "
                              "CRON_TZ=Europe/Berlin first",
                              {quote{rest}});
}

/// Five good fields and a year, which as six fields would start with seconds.
inline bool blame_year(std::string_view text, std::string_view key, diagnosis& mistakes) {
    const std::string_view year = after_five_fields(text);
    const std::string with_seconds = compose("0 {}", {text});
    return scanner{year}.number() >= first_cron_year && is_cron_in(dialect::standard, with_seconds, key) &&
           !mistakes.overrule(year, "a year can only be the last of 7 fields, with seconds first; write {}",
                              {quote{with_seconds}});
}

inline constexpr std::array<std::string_view, 6> other_rule_words = {"every",   "TZ",   "RRULE",
                                                                     "DTSTART", "FREQ", "OnCalendar"};

/// Text that is no attempt at cron.
inline bool blame_other_syntax(std::string_view text, diagnosis& mistakes) {
    const std::string_view word = scanner{text}.letters();
    if (text.empty()) {
        return !mistakes.overrule(text,
                                  "the rule is empty; write cron such as '0 9 * * mon-fri', or 'every 15 minutes'");
    }
    if (starts_ignoring_case(text, "rate(")) {
        return !mistakes.overrule(text, "rate(...) is not cron; write an interval such as '@every 5m'");
    }
    if (starts_ignoring_case(text, "at(")) {
        return !mistakes.overrule(text, "at(...) is not cron; write '@once 2027-03-01T09:00:00'");
    }
    if (starts_ignoring_case(text, "cron_tz") || index_of(word, other_rule_words) < other_rule_words.size()) {
        return !mistakes.overrule(word, "{} is no part of a cron rule; read this text with schedule::parse",
                                  {quote{scanner{text}.word()}});
    }
    for (const cron_macro& macro : cron_macros) {
        if (equal_ignoring_case(text, slice(macro.name, 1))) {
            return !mistakes.overrule(text, "a macro starts with '@'; write {}", {macro.name});
        }
    }
    const std::string_view key = scanner{text}.take_while([](char c) { return is_letter(c) || c == '_'; });
    if (const std::string_view meant = nearest_name(key, {"every", "CRON_TZ", "RRULE", "DTSTART", "OnCalendar"});
        !meant.empty()) {
        return !mistakes.overrule(key, "no rule starts with {}; did you mean {}?", {quote{key}, quote{meant}});
    }
    return word.size() >= 2 && !starts_ignoring_case(text, "cron(") &&
           !mistakes.overrule(
               word,
               "no rule starts with {}; write cron such as '0 9 * * mon-fri', or 'every day at 09:00', "
               "'@every 90m', '@once 2027-03-01T09:00:00Z', 'RRULE:FREQ=DAILY' or 'OnCalendar=Mon 09:00'",
               {quote{word}});
}

inline bool name_other_dialects(std::string_view text, std::string_view key, diagnosis& mistakes) {
    std::string names;
    std::string clauses;
    for (const dialect other : {dialect::standard, dialect::quartz, dialect::spring, dialect::aws}) {
        if (is_cron_in(other, text, key)) {
            append(names, names.empty() ? "{}" : " or {}", {to_string(other)});
            append(clauses, clauses.empty() ? "'as {}'" : " or 'as {}'", {to_string(other)});
        }
    }
    if (names.empty()) {
        return false;
    }
    if (starts_ignoring_case(text, "cron(")) {
        mistakes.overrule(slice(text, 0, 5), "this dialect has no cron(...) around its fields");
    }
    mistakes.replace_fix("the text is valid as {} cron, so choose that dialect or add {} at the end", {names, clauses});
    return true;
}

inline void find_true_cause(std::string_view text, const parse_options& options, diagnosis& mistakes) {
    const std::string_view key = options.key;
    if (blame_foreign_rule(text, mistakes) || text.starts_with('@') || name_other_dialects(text, key, mistakes) ||
        blame_command(text, key, mistakes) ||
        (options.dialect == dialect::standard && blame_year(text, key, mistakes)) || blame_quote(text, mistakes) ||
        blame_other_syntax(text, mistakes) || blame_foreign_item(text, mistakes)) {
        return;
    }
    if (starts_ignoring_case(text, "cron(")) {  // Only AWS writes this, so its complaint is the one that helps.
        cron_fields unused;
        mistakes.forget();
        parse_cron_in(dialect::aws, text, key, mistakes, unused);
    }
    blame_space(text, mistakes);
}

/// Reads `text`, which has no white space around it, into `out`.
constexpr bool parse_cron(std::string_view text, const parse_options& options, diagnosis& mistakes, cron_fields& out) {
    if (parse_cron_in(options.dialect, text, options.key, mistakes, out)) {
        return true;
    }
    if (!std::is_constant_evaluated()) {
        find_true_cause(text, options, mistakes);
    }
    return false;
}

}  // namespace nextfire::detail
