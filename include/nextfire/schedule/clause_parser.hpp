#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/schedule/clause_names.hpp>
#include <nextfire/schedule/counting.hpp>
#include <nextfire/schedule/elapsed_parser.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/zones/zone_registry.hpp>

namespace nextfire::detail {

inline bool starts_frequency(std::string_view text) {
    return starts_ignoring_case(text, "every");
}

/// Reads the clauses after a rule into its entry.
class clause_parser {
public:
    clause_parser(scanner in, const parse_options& options, diagnosis& mistakes, rule_entry& out)
        : in_{in}, options_{options}, mistakes_{mistakes}, out_{out}, rule_has_zone_{out.has_zone} {}

    void parse() {
        for (std::string_view word = in_.word(); !word.empty() && !mistakes_.failed(); word = in_.word()) {
            read_clause(word);
        }
        if (!calendar_word_.empty() && !out_.uses_business_days()) {
            mistakes_.fail(calendar_word_,
                           "{} says which days are business days, and this rule uses none; to drop the fires on those "
                           "days write 'except', or to move them add 'roll following'",
                           {quote{calendar_word_}});
        }
    }

private:
    void read_clause(std::string_view word) {
        switch (clause_named(word)) {
            case clause::in:
                in_zone();
                break;
            case clause::counting:
                counting(word, out_);
                break;
            case clause::starting:
                out_.edit_limits().start_at(stamp(in_.word()));
                break;
            case clause::ending:
                out_.edit_limits().end_at(stamp(in_.word()));
                break;
            case clause::during:
                during(out_.edit_limits());
                break;
            case clause::except:
                except(out_.edit_limits());
                break;
            case clause::gap:
                out_.policy.gap = static_cast<in_gap>(choice(gap_names, "skip or run_at_end, or shift"));
                break;
            case clause::fold:
                out_.policy.fold = static_cast<in_fold>(choice(fold_names, "first, last or both"));
                break;
            case clause::roll:
                roll(word);
                break;
            case clause::holidays:
                holidays(calendar(word));
                break;
            case clause::weekend:
                weekend(calendar(word));
                break;
            case clause::shift:
                shift();
                break;
            case clause::none:
                mistakes_.fail(word,
                               "unexpected {}; a rule may be followed by in, counting, starting, ending, during, "
                               "except, gap, fold, roll, holidays, weekend and shift, or by ';' and another rule",
                               {quote{word}});
                break;
        }
    }

    timestamp stamp(std::string_view text) { return timestamp_parser{text, mistakes_}.parse(); }

    template <std::size_t Count>
    std::size_t choice(const std::array<std::string_view, Count>& names, const char* allowed) {
        const std::string_view word = in_.word();
        const std::size_t index = index_of(word, names);
        if (word.empty() || index == Count) {
            mistakes_.fail(word, "{} is not a choice here; write {}", {quote{word}, allowed});
        }
        return index % Count;
    }

    void in_zone() {
        const std::string_view name = in_.word();
        const zone place = zone_of(locate_zone(name, mistakes_));
        if (rule_has_zone_ && place != out_.own_zone) {
            mistakes_.fail(name, "the rule is in {} already; remove one of the two zones", {out_.own_zone.name()});
        }
        out_.set_zone(place);
    }

    /// Takes a time of day in milliseconds; empty if there is none.
    static std::optional<int> take_time(scanner& text) {
        const std::optional<int> seconds = take_clock(text);
        const int ms = text.take('.') ? text.digits(3) : 0;
        return seconds && ms >= 0 ? std::optional{*seconds * 1000 + ms} : std::nullopt;
    }

    void counting(std::string_view word, rule_entry& out) {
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

    void during(limits& out) {
        const std::string_view word = in_.word();
        scanner text{word};
        const std::optional<int> first = take_time(text);
        const bool has_dash = text.take('-');
        const std::optional<int> last = take_time(text);
        if (!has_dash || !text.done() || !first || *first >= ms_per_day || !last || *last > ms_per_day) {
            mistakes_.fail(word, "{} is not a span of the day; write it as 09:30-16:00 or 22:00-06:00", {quote{word}});
        } else if (!out.keep_hours(*first, *last)) {
            mistakes_.fail(word, too_many_hours);
        }
    }

    /// Reads "days RULE", if that comes next.
    bool take_day_rule(day_rules& out) {
        if (!in_.take_word("days")) {
            return false;
        }
        const std::string_view text = take_rule_text(in_);
        if (starts_frequency(text)) {
            frequency_grid grid;
            frequency_parser{text, mistakes_, grid}.parse();
            out.add(access::make<frequency>(std::move(grid)));
        } else {
            cron rule{blank{}};
            parse_cron(text, options_, mistakes_, access::edit(rule));
            out.add(rule);
        }
        return true;
    }

    /// Reads the list after the clause `name`, and calls `add` with the text and the two ends of each span.
    template <class Add>
    void spans(const char* name, Add add) {
        for (bool has_more = true; has_more && !mistakes_.failed();) {
            const std::string_view item = take_list_item(in_, has_more);
            const std::size_t slash = item.find('/');
            const timestamp first = stamp(slice(item, 0, slash));
            const timestamp last = slash == std::string_view::npos ? first : stamp(slice(item, slash + 1));
            if (!is_digit(scanner{item}.peek()) || item.size() < 8) {
                mistakes_.overrule(item,
                                   "'{}' takes dates, as in 2027-12-25,2027-12-31/2028-01-02, or 'days' and a "
                                   "rule, as in '{} days * * * * sun'",
                                   {name, name});
            } else if ((first.kind == timestamp::form::utc) != (last.kind == timestamp::form::utc)) {
                mistakes_.fail(item, "give both ends of the span an offset, or neither");
            } else if (last_ms_of(last) < first.ms) {
                mistakes_.fail(item, "the span ends before it starts; put the earlier time first");
            } else {
                add(item, first, last);
            }
        }
    }

    void except(limits& out) {
        if (!take_day_rule(out.excluded_days)) {
            spans("except",
                  [&](std::string_view /*item*/, timestamp first, timestamp last) { out.exclude(first, last); });
        }
    }

    /// The calendar, for the clause `word` to change.
    closed_days& calendar(std::string_view word) {
        calendar_word_ = calendar_word_.empty() ? word : calendar_word_;
        return out_.edit_adjustments().calendar;
    }

    void holidays(closed_days& out) {
        if (take_day_rule(out.holiday_rules)) {
            return;
        }
        spans("holidays", [&](std::string_view item, timestamp first, timestamp last) {
            if (first.kind != timestamp::form::date || last.kind != timestamp::form::date) {
                mistakes_.fail(item, "a holiday is a whole day; write its date alone, as in 2027-12-24");
            } else {
                out.holidays.add(first.ms / ms_per_day, last.ms / ms_per_day);
            }
        });
    }

    void weekend(closed_days& out) {
        in_.skip_spaces();
        const char* start = in_.mark();
        std::uint64_t days = 0;
        for (bool has_more = !in_.take_word("none"); has_more && !mistakes_.failed();) {
            days |= field_parser{take_list_item(in_, has_more), weekday_field, {}, mistakes_}.list();
        }
        if (days == one_week) {
            mistakes_.fail(in_.since(start), weekend_too_long);
        }
        out.weekend = static_cast<std::uint8_t>(days);
    }

    void roll(std::string_view word) {
        if (!can_roll(out_)) {
            mistakes_.fail(word, interval_cannot_roll);
        }
        out_.edit_adjustments().roll =
            static_cast<roll_convention>(choice(roll_names, "following, preceding or modified_following"));
    }

    void shift() {
        const std::string_view word = in_.word();
        scanner text{word};
        const bool is_earlier = !text.take('+') && text.take('-');
        const std::int64_t ms = read_duration(text.rest(), "'shift -10m' or 'shift 1h30m'", mistakes_);
        if (!out_.edit_adjustments().add_shift(is_earlier ? -ms : ms)) {
            mistakes_.fail(word, shift_too_long);
        }
    }

    scanner in_;
    const parse_options& options_;
    diagnosis& mistakes_;
    rule_entry& out_;
    bool rule_has_zone_;
    std::string_view calendar_word_;  ///< The first `holidays` or `weekend`, if there was one.
};

}  // namespace nextfire::detail
