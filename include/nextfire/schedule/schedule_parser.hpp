#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/schedule/member.hpp>
#include <nextfire/schedule/search_cost.hpp>
#include <nextfire/schedule/union_spacing.hpp>

namespace nextfire::detail {

enum class clause : std::uint8_t { in, counting, starting, ending, during, except, gap, fold, none };

inline constexpr std::array<std::string_view, 8> clause_names = {"in",     "counting", "starting", "ending",
                                                                 "during", "except",   "gap",      "fold"};

/// By the value of the enumerator. `automatic` is what no clause means, so it has no word.
inline constexpr std::array<std::string_view, 3> gap_names = {"", "skip", "run_at_end"};
inline constexpr std::array<std::string_view, 4> fold_names = {"", "first", "last", "both"};

/// The index of `word` among the `count` of `names`, in any letter case; `count` if it is none of them.
[[gnu::noinline]] inline std::size_t index_of(std::string_view word, const std::string_view* names, std::size_t count) {
    std::size_t index = 0;
    while (index < count && !equal_ignoring_case(word, names[index])) {
        ++index;
    }
    return index;
}

inline clause clause_named(std::string_view word) {
    return static_cast<clause>(index_of(word, clause_names.data(), clause_names.size()));
}

/// Reads one member: a rule, and the clauses after it.
class member_parser {
public:
    member_parser(std::string_view text, const parse_options& options, diagnosis& mistakes)
        : in_{text}, options_{options}, mistakes_{mistakes} {}

    /// Empty if the rule can never fire, or there was a mistake.
    members parse() {
        members one = rule(rule_text());
        if (!in_.done() && !mistakes_.failed()) {
            members discarded{elapsed_rule{}};  // The clauses of "@never" are checked all the same.
            clauses(one.size() == 1 ? one.edit() : discarded.edit());
        }
        return one;
    }

private:
    /// Takes the words up to the next clause.
    [[gnu::noinline]] std::string_view rule_text() {
        in_.skip_spaces();
        const std::string_view rest = in_.rest();
        const auto starts_clause = [&](std::size_t at) {
            return is_letter(rest[at]) && at > 0 && is_space(rest[at - 1]) &&
                   clause_named(scanner{slice(rest, at)}.word()) != clause::none;
        };
        std::size_t end = 0;
        while (end < rest.size() && !starts_clause(end)) {
            ++end;
        }
        in_.skip(end);
        return trim(slice(rest, 0, end));
    }

    static bool is_frequency(std::string_view text) { return starts_ignoring_case(text, "every"); }

    template <class Rule>
    members spaced(const Rule& rule, std::string_view text) {
        const bool is_valid = !mistakes_.failed() && check_spacing(rule, text, options_.min_period, mistakes_);
        return is_valid ? members::of(rule) : members{};
    }

    cron cron_rule(std::string_view text) {
        cron rule{blank{}};
        parse_cron(text, options_, mistakes_, access::edit(rule));
        return rule;
    }

    [[gnu::cold, gnu::noinline]] frequency frequency_rule(std::string_view text) {
        frequency_grid grid;
        frequency_parser{text, mistakes_, grid}.parse();
        return access::make<frequency>(std::move(grid));
    }

    members rule(std::string_view text) {
        if (is_frequency(text)) {
            return spaced(frequency_rule(text), text);
        }
        if (scanner words{text}; words.peek() == '@') {
            if (words.take_word("@every")) {
                return interval(words, text);
            }
            if (words.take_word("@once")) {
                return anchored({}, trim(words.rest()), "@once needs its time, as in '@once 2027-03-01T09:00:00Z'");
            }
            if (words.take_word("@never") && words.done()) {
                return {};
            }
        }
        return spaced(cron_rule(text), text);
    }

    [[gnu::cold, gnu::noinline]] members anchored(elapsed_rule rule, std::string_view origin, const char* if_missing) {
        if (origin.empty()) {
            mistakes_.fail(origin, if_missing);
        }
        rule.origin = stamp(origin);
        rule.origin.kind = rule.origin.kind == timestamp::form::utc ? timestamp::form::utc : timestamp::form::wall;
        rule.has_origin = true;
        return mistakes_.failed() ? members{} : members{rule};
    }

    [[gnu::cold, gnu::noinline]] members interval(scanner words, std::string_view text) {
        const elapsed_rule rule{.period = period(words.word())};
        if (rule.period < options_.min_period.count()) {
            too_often(text, rule.period, options_.min_period.count(), mistakes_);
        }
        if (words.take_word("from")) {
            return anchored(rule, trim(words.rest()), "'from' needs a time, as in 'from 2027-01-01T00:00:00Z'");
        }
        if (const std::string_view extra = words.word(); !extra.empty()) {
            mistakes_.fail(extra,
                           "unexpected {}; write the period with no spaces, as in '@every 1h30m', and then "
                           "perhaps 'from 2027-01-01T00:00:00Z'",
                           {quote{extra}});
        }
        return mistakes_.failed() ? members{} : members{rule};
    }

    /// "1h30m" in milliseconds.
    [[gnu::cold, gnu::noinline]] std::int64_t period(std::string_view word) {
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
                mistakes_.fail(word,
                               "{} is not a period; write whole numbers with the units ms, s, m, h, d or w, as "
                               "in '@every 90m' or '@every 1h30m'",
                               {quote{word}});
            } else if (count == scanner::too_large || count > (INT64_MAX - total) / worth) {
                mistakes_.fail(word, "the period {} is too long to count in milliseconds", {quote{word}});
            } else {
                total += count * worth;
            }
        } while (!parts.done() && !mistakes_.failed());
        if (total == 0) {
            mistakes_.fail(word, "the period must be at least 1ms");
        }
        return total;
    }

    [[gnu::cold, gnu::noinline]] timestamp stamp(std::string_view text) {
        return timestamp_parser{text, mistakes_}.parse();
    }

    [[gnu::cold, gnu::noinline]] void clauses(member& out) {
        for (std::string_view word = in_.word(); !word.empty() && !mistakes_.failed(); word = in_.word()) {
            switch (clause_named(word)) {
                case clause::in:
                    out.set_zone(zone_of(locate_zone(in_.word(), mistakes_)));
                    break;
                case clause::counting:
                    counting(word, out);
                    break;
                case clause::starting:
                    out.edit_limits().start_at(stamp(in_.word()));
                    break;
                case clause::ending:
                    out.edit_limits().end_at(stamp(in_.word()));
                    break;
                case clause::during:
                    during(out.edit_limits());
                    break;
                case clause::except:
                    except(out.edit_limits());
                    break;
                case clause::gap:
                    out.policy.gap =
                        static_cast<in_gap>(choice(gap_names.data(), gap_names.size(), "skip or run_at_end"));
                    break;
                case clause::fold:
                    out.policy.fold =
                        static_cast<in_fold>(choice(fold_names.data(), fold_names.size(), "first, last or both"));
                    break;
                case clause::none:
                    mistakes_.fail(word,
                                   "unexpected {}; a rule may be followed by in, counting, starting, ending, during, "
                                   "except, gap and fold, or by ';' and another rule",
                                   {quote{word}});
                    break;
            }
        }
    }

    [[gnu::cold, gnu::noinline]] std::size_t choice(const std::string_view* names, std::size_t count,
                                                    const char* allowed) {
        const std::string_view word = in_.word();
        const std::size_t index = index_of(word, names, count) % count;
        if (index == 0) {
            mistakes_.fail(word, "{} is not a choice here; write {}", {quote{word}, allowed});
        }
        return index;
    }

    /// Takes a time of day in milliseconds; negative if there is none.
    [[gnu::cold, gnu::noinline]] static std::int64_t take_time(scanner& text) {
        const std::int64_t seconds = take_clock(text);
        const int ms = text.take('.') ? text.digits(3) : 0;
        return ms < 0 ? -1 : seconds * 1000 + ms;
    }

    [[gnu::cold, gnu::noinline]] void counting(std::string_view word, member& out) {
        const std::string_view text = in_.word();
        const timestamp after = stamp(text);
        if (!counts_days(out)) {
            mistakes_.fail(word, "'counting' follows a rule of days, weeks or months; for any other, write 'starting'");
        } else if (after.kind != timestamp::form::utc) {
            mistakes_.fail(text, "'counting' takes an instant, as in 2027-03-01T09:00Z; for a date, write 'from'");
        } else if (options_.min_period.count() > 0) {
            mistakes_.fail(word,
                           "'counting' cannot be checked against the shortest period allowed; write 'from' and a date");
        } else {
            out.edit_limits().counted_after = std::clamp<std::int64_t>(after.ms, first_written_ms, last_written_ms);
        }
    }

    [[gnu::cold, gnu::noinline]] void during(limits& out) {
        const std::string_view word = in_.word();
        scanner text{word};
        const std::int64_t first = take_time(text);
        const std::int64_t last = text.take('-') ? take_time(text) : -1;
        if (!text.done() || first < 0 || first >= ms_per_day || last < 0 || last > ms_per_day) {
            mistakes_.fail(word, "{} is not a span of the day; write it as 09:30-16:00 or 22:00-06:00", {quote{word}});
        } else if (!out.keep_hours(first, last)) {
            mistakes_.fail(word, too_many_hours);
        }
    }

    [[gnu::cold, gnu::noinline]] void except(limits& out) {
        if (in_.take_word("days")) {
            const std::string_view text = rule_text();
            if (is_frequency(text)) {
                out.exclude_days(frequency_rule(text));
            } else {
                out.exclude_days(cron_rule(text));
            }
            return;
        }
        for (bool has_more = true; has_more && !mistakes_.failed();) {
            const std::string_view item = take_list_item(in_, has_more);
            const std::size_t slash = item.find('/');
            const timestamp first = stamp(slice(item, 0, slash));
            const timestamp last = slash == std::string_view::npos ? first : stamp(slice(item, slash + 1));
            if (!is_digit(scanner{item}.peek()) || item.size() < 8) {
                mistakes_.overrule(item,
                                   "'except' takes dates, as in 2027-12-25,2027-12-31/2028-01-02, or 'days' and a "
                                   "rule, as in 'except days * * * * sun'");
            } else if ((first.kind == timestamp::form::utc) != (last.kind == timestamp::form::utc)) {
                mistakes_.fail(item, "give both ends of the span an offset, or neither");
            } else if (limits::last_ms_of(last) < first.ms) {
                mistakes_.fail(item, "the span ends before it starts; put the earlier time first");
            } else {
                out.exclude(first, last);
            }
        }
    }

    scanner in_;
    const parse_options& options_;
    diagnosis& mistakes_;
};

/// Takes "CRON_TZ=Europe/Berlin" or "TZ=..." off the front of `text`. False if there is none.
inline bool take_zone_prefix(std::string_view& text, diagnosis& mistakes, zone& out) {
    if (!starts_ignoring_case(text, "CRON_TZ=") && !starts_ignoring_case(text, "TZ=")) {
        return false;
    }
    scanner in{text};
    const std::string_view setting = in.word();
    out = zone_of(locate_zone(slice(setting, setting.find('=') + 1), mistakes));
    text = trim(in.rest());
    return true;
}

/// Reads a whole schedule, however long its text. Check `mistakes` afterwards.
[[gnu::noinline]] inline members parse_schedule(std::string_view text, const parse_options& options,
                                                diagnosis& mistakes) {
    members all;
    zone place;
    bool has_zone = false;
    std::size_t rules = 0;
    for (std::size_t start = 0; start <= text.size() && !mistakes.failed();) {
        const std::string_view whole = slice(text, start, text.find(';', start));
        start += whole.size() + 1;
        std::string_view part = trim(whole);
        has_zone = take_zone_prefix(part, mistakes, place) || has_zone;
        members one = mistakes.failed() ? members{} : member_parser{part, options, mistakes}.parse();
        if (one.size() == 1 && has_zone && !one->has_zone) {
            one.edit().set_zone(place);
        }
        rules += one.size() == 1 && one->limited ? one.rule_count() : 1;
        if (rules > max_rules) {
            mistakes.fail(part, too_many_rules);
        }
        if (all.size() == 0) {
            all = std::move(one);
        } else {
            all.add(one);
        }
    }
    if (!mistakes.failed() && is_too_slow(all, rules)) {
        mistakes.fail(trim(text), too_slow_to_search);
    }
    if (options.min_period.count() > 1 && all.size() > 1 && !mistakes.failed()) {
        union_spacing{all, options.min_period.count()}.check(trim(text), mistakes);
    }
    return all;
}

}  // namespace nextfire::detail
