#pragma once

#include <cstdint>
#include <string_view>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/spacing.hpp>
#include <nextfire/schedule/elapsed_rule.hpp>

// Reads `@every` and `@once`. Check the mistakes after each of these.

namespace nextfire::detail {

/// "1h30m" in milliseconds. `examples` go into a message.
inline std::int64_t read_duration(std::string_view word, const char* examples, diagnosis& mistakes) {
    std::int64_t total = 0;
    scanner parts{word};
    do {
        const std::int64_t count = parts.number();
        const std::string_view symbol = parts.letters();
        std::int64_t worth = 0;
        for (const duration_unit& unit : duration_units) {
            worth = equal_ignoring_case(symbol, unit.symbol) ? unit.ms : worth;
        }
        if (count < 0 || worth == 0) {
            mistakes.fail(word, "{} is not a period; write whole numbers with the units ms, s, m, h, d or w, as in {}",
                          {quote{word}, examples});
        } else if (count == scanner::too_large || count > (INT64_MAX - total) / worth) {
            mistakes.fail(word, "the period {} is too long to count in milliseconds", {quote{word}});
        } else {
            total += count * worth;
        }
    } while (!parts.done() && !mistakes.failed());
    return total;
}

/// `rule` with the time in `text` as its origin.
inline elapsed_rule with_origin(elapsed_rule rule, std::string_view text, const char* if_missing, diagnosis& mistakes) {
    if (text.empty()) {
        mistakes.fail(text, if_missing);
    }
    rule.origin = timestamp_parser{text, mistakes}.parse();
    rule.origin.kind = rule.origin.kind == timestamp::form::utc ? timestamp::form::utc : timestamp::form::wall;
    rule.has_origin = true;
    return rule;
}

/// What follows "@once".
inline elapsed_rule read_one_shot(std::string_view text, diagnosis& mistakes) {
    return with_origin({}, trim(text), "@once needs its time, as in '@once 2027-03-01T09:00:00Z'", mistakes);
}

/// What follows "@every".
inline elapsed_rule read_interval(std::string_view text, diagnosis& mistakes) {
    scanner words{text};
    const std::string_view period = words.word();
    const elapsed_rule rule{.period = read_duration(period, "'@every 90m' or '@every 1h30m'", mistakes)};
    if (rule.period == 0) {
        mistakes.fail(period, "the period must be at least 1ms");
    }
    if (words.take_word("from")) {
        return with_origin(rule, trim(words.rest()), "'from' needs a time, as in 'from 2027-01-01T00:00:00Z'",
                           mistakes);
    }
    if (const std::string_view extra = words.word(); !extra.empty()) {
        mistakes.fail(extra,
                      "unexpected {}; write the period with no spaces, as in '@every 1h30m', and then "
                      "perhaps 'from 2027-01-01T00:00:00Z'",
                      {quote{extra}});
    }
    return rule;
}

}  // namespace nextfire::detail
