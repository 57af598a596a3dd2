#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>
#include <nextfire/rules/on_calendar/parser.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/schedule/clause_parser.hpp>
#include <nextfire/schedule/elapsed_parser.hpp>
#include <nextfire/schedule/recurrence_parser.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/schedule/schedule_spacing.hpp>
#include <nextfire/zones/zone_registry.hpp>

namespace nextfire::detail {

/// Reads a whole schedule: its entries, each a rule of any kind and the clauses after it.
class schedule_parser {
public:
    schedule_parser(std::string_view text, const parse_options& options, diagnosis& mistakes)
        : in_{text}, options_{options}, mistakes_{mistakes}, spacing_{options.min_period.count(), mistakes} {}

    rule_list parse() {
        const std::string_view text = in_.rest();
        rule_list all = next_entry();
        while (!in_.done() && !mistakes_.failed()) {
            in_.take(';');
            all.add(next_entry());
        }
        if (checks_spacing() && all.size() > 1) {
            spacing_.check_union(all, trim(text));
        }
        return all;
    }

private:
    [[nodiscard]] bool checks_spacing() const { return options_.min_period.count() > 1 && !mistakes_.failed(); }

    /// Empty if the rule can never fire, or there was a mistake.
    rule_list next_entry() {
        in_.skip_spaces();
        take_zone_prefix();
        const char* start = in_.mark();
        const bool is_recurrence = starts_recurrence(in_.rest());
        rule_list one = is_recurrence ? recurrence_parser{in_, resolving_steps_left_, mistakes_}.parse() : rule_list{};
        std::string_view text = in_.since(start);
        scanner rest{take_rest_of_entry()};
        if (!is_recurrence && !mistakes_.failed()) {
            text = take_rule_text(rest);
            one = rule(text);
        }
        if (!rest.done() && !mistakes_.failed()) {
            rule_list discarded{elapsed_rule{}};  // The clauses of "@never" are checked all the same.
            clause_parser{rest, options_, mistakes_, one.is_single() ? one.edit() : discarded.edit()}.parse();
        }
        if (one.is_single() && zone_ && !one->has_zone) {
            one.edit().set_zone(*zone_);
        }
        rule_count_ += one.is_single() ? one->rule_count() : 1;
        if (rule_count_ > max_rules) {
            mistakes_.fail(trim(in_.since(start)), too_many_rules);
        }
        if (one.is_single() && checks_spacing()) {
            spacing_.check_entry(one, text);
        }
        return one;
    }

    /// Takes all up to a semicolon, or to the next of several "OnCalendar=" lines.
    std::string_view take_rest_of_entry() {
        std::string_view text = slice(in_.rest(), 0, in_.rest().find(';'));
        if (scanner words{text}; take_calendar_prefix(words)) {
            words.skip_spaces();
            for (scanner next = words; !words.done() && !take_calendar_prefix(next); next = words) {
                words.word();
                words.skip_spaces();
            }
            text.remove_suffix(words.rest().size());
        }
        in_.skip(text.size());
        return trim(text);
    }

    /// "CRON_TZ=Europe/Berlin" or "TZ=...", which holds for this rule and those after it.
    void take_zone_prefix() {
        if (!starts_ignoring_case(in_.rest(), "CRON_TZ=") && !starts_ignoring_case(in_.rest(), "TZ=")) {
            return;
        }
        const std::string_view word = scanner{in_}.word();
        const std::string_view setting = slice(word, 0, word.find(';'));
        zone_ = zone_of(locate_zone(slice(setting, setting.find('=') + 1), mistakes_));
        in_.skip(setting.size());
        in_.skip_spaces();
    }

    rule_list rule(std::string_view text) {
        if (starts_frequency(text)) {
            return frequency_rule(text);
        }
        scanner words{text};
        if (take_calendar_prefix(words)) {
            return calendar_rule(words.rest());
        }
        if (words.peek() == '@') {
            if (words.take_word("@every")) {
                return rule_list{read_interval(words.rest(), mistakes_)};
            }
            if (words.take_word("@once")) {
                return rule_list{read_one_shot(words.rest(), mistakes_)};
            }
            if (words.take_word("@never") && words.done()) {
                return {};
            }
        }
        cron read{blank{}};
        if (!parse_cron(text, options_, mistakes_, access::edit(read))) {
            offer_calendar_prefix(text);
        }
        return rule_list::of(read);
    }

    rule_list frequency_rule(std::string_view text) {
        business_day_rule read;
        frequency_parser{text, mistakes_, read.months, &read.days}.parse();
        if (read.days.empty()) {
            return rule_list::of(access::make<frequency>(std::move(read.months)));
        }
        rule_list one = rule_list::of(std::move(read));
        one.edit().edit_adjustments();
        return one;
    }

    rule_list calendar_rule(std::string_view text) {
        calendar_event_parser parser{text, mistakes_};
        rule_list one = rule_list::of(parser.parse());
        if (!parser.zone_name().empty() && !mistakes_.failed()) {
            one.edit().set_zone(zone_of(locate_zone(parser.zone_name(), mistakes_)));
        }
        return one;
    }

    /// After `text` has failed as cron.
    void offer_calendar_prefix(std::string_view text) {
        if (const std::string_view first = scanner{text}.word(); first == "[Timer]" || first == "[Unit]") {
            mistakes_.overrule(first, "this is a whole systemd unit; take only its OnCalendar= lines");
            return;
        }
        diagnosis probe{text, diagnosis::mode::probe};
        calendar_event_parser parser{text, probe};
        parser.parse();
        if (!parser.zone_name().empty() && !probe.failed()) {
            locate_zone(parser.zone_name(), probe);
        }
        if (!probe.failed()) {
            const bool is_macro =
                is_cron_in(dialect::standard, compose("@{}", {text}), {}) && !equal_ignoring_case(text, "weekly");
            mistakes_.overrule(text,
                               is_macro
                                   ? "this is a systemd calendar event with no prefix; write {}, or as cron write @{}"
                                   : "this is a systemd calendar event with no prefix; write {}",
                               {quote{compose("OnCalendar={}", {text})}, text});
        }
    }

    scanner in_;
    const parse_options& options_;
    diagnosis& mistakes_;
    schedule_spacing spacing_;
    std::optional<zone> zone_;
    std::size_t rule_count_ = 0;
    std::int64_t resolving_steps_left_ = most_resolving_steps;
};

/// Reads a whole schedule, however long its text and however slow its search. Check `mistakes` afterwards.
inline rule_list parse_schedule(std::string_view text, const parse_options& options, diagnosis& mistakes) {
    return schedule_parser{text, options, mistakes}.parse();
}

}  // namespace nextfire::detail
