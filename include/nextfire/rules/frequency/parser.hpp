#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/rules/cron/field_parser.hpp>
#include <nextfire/rules/frequency/grid.hpp>
#include <nextfire/rules/ordinals.hpp>

namespace nextfire::detail {

/// Takes "9:30" or "09:30:15" as seconds, with any hour up to 99; empty if that is not what comes next.
constexpr std::optional<int> take_clock(scanner& in) {
    const int two_digits = in.digits(2);
    const int hour = two_digits >= 0 ? two_digits : in.digits(1);
    const int minute = in.take(':') ? in.digits(2) : -1;
    const int second = in.take(':') ? in.digits(2) : 0;
    const bool is_valid = hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second < 60;
    return is_valid ? std::optional{hour * 3600 + minute * 60 + second} : std::nullopt;
}

/// Takes the next item of a list whose commas may have spaces around them. `has_more` says if a comma followed.
constexpr std::string_view take_list_item(scanner& in, bool& has_more) {
    in.skip_spaces();
    const std::string_view item = in.take_while([](char c) { return !is_space(c) && c != ','; });
    has_more = in.take_comma();
    return item;
}

/// Reads `every [N] UNIT [on DAYS] [at TIMES] [from DATE]`.
class frequency_parser {
public:
    /// "on business day 3" is read into `business_days`, and is refused if there is none.
    constexpr frequency_parser(std::string_view text, diagnosis& mistakes, frequency_grid& out,
                               ordinals* business_days = nullptr)
        : in_{text}, mistakes_{mistakes}, out_{out}, business_days_{business_days} {}

    constexpr bool parse() {
        if (!in_.take_word("every")) {
            return mistakes_.fail(in_.word(), "a frequency rule starts with 'every', as in 'every 2 weeks on mon'");
        }
        if (!count_and_unit() || (in_.take_word("on") && !days()) || (in_.take_word("at") && !times()) ||
            (in_.take_word("from") && !origin())) {
            return false;
        }
        const std::string_view extra = in_.word();
        return extra.empty() || mistakes_.fail(extra,
                                               "unexpected {}; the parts go in this order, with commas in lists: "
                                               "every 2 weeks on mon,thu at 09:00,17:30 from 2027-01-04",
                                               {quote{extra}});
    }

private:
    constexpr bool count_and_unit() {
        std::string_view word = in_.word();
        std::int64_t count = 1;
        if (scanner digits{word}; is_digit(digits.peek()) || digits.peek() == '-') {
            count = digits.number();
            if (!digits.done() || count < 1 || count > max_frequency_count) {
                return mistakes_.fail(word, "the count {} is not a whole number from 1 to 100000; {}",
                                      {quote{word}, fix_for_count(count, digits.peek())});
            }
            word = in_.word();
        }
        const bool is_plural = !word.empty() && to_lower(word.back()) == 's';
        const std::size_t unit = index_of(slice(word, 0, word.size() - (is_plural ? 1 : 0)), unit_names);
        if (unit > static_cast<std::size_t>(frequency_unit::month)) {
            return bad_unit(word, count);
        }
        out_ = frequency_grid::every(static_cast<std::int32_t>(count), static_cast<frequency_unit>(unit));
        return true;
    }

    /// `next` is the character after the digits of `count`.
    static constexpr const char* fix_for_count(std::int64_t count, char next) {
        if (is_letter(next)) {
            return "write it apart from its unit, as in 'every 90 minutes'";
        }
        if (next == '.' || next == ',') {
            return "use a smaller unit, as in 'every 90 minutes'";
        }
        return count > max_frequency_count ? "use a larger unit" : "write one, as in 'every 15 minutes'";
    }

    constexpr bool bad_unit(std::string_view word, std::int64_t count) {
        if (starts_ignoring_case(word, "year")) {
            return mistakes_.fail(word, "{} is not a unit; write 'every {} months from 2027-01-01'",
                                  {quote{word}, 12 * count});
        }
        const char* fix = "write seconds, minutes, hours, days, weeks or months";
        for (const std::string_view name : weekday_names) {
            if (starts_ignoring_case(word, slice(name, 0, 3)) && !starts_ignoring_case(word, "mont")) {
                fix = "name the days after 'on', as in 'every week on mon'";
            }
        }
        if (starts_ignoring_case(word, "weekday")) {
            fix = "write 'every week on mon-fri'";
        } else if (starts_ignoring_case(word, "weekend")) {
            fix = "write 'every week on sat,sun'";
        } else if (starts_ignoring_case(word, "business")) {
            fix =
                "write 'every week on mon-fri', and then 'except' and the holidays; or 'every month on business day 3'";
        }
        return word.empty() ? mistakes_.fail(word, "the unit is missing; {}", {fix})
                            : mistakes_.fail(word, "{} is not a unit; {}", {quote{word}, fix});
    }

    constexpr bool days() {
        out_.days = 0;
        if (const std::string_view word = scanner{in_}.word(); in_.take_word("business")) {
            return business_days(word);
        }
        for (bool has_more = true; has_more && !mistakes_.failed();) {
            const std::string_view item = take_list_item(in_, has_more);
            scanner digits{item};
            const std::int64_t day = digits.number();
            if (out_.unit < frequency_unit::week) {
                mistakes_.fail(item, "'on' goes with weeks or months, as in 'every week on mon-fri at 09:00'");
            } else if (out_.unit == frequency_unit::week) {
                out_.days |= static_cast<std::uint32_t>(field_parser{item, weekday_field, {}, mistakes_}.list());
            } else if (equal_ignoring_case(item, "last")) {
                out_.days |= static_cast<std::uint32_t>(bit(frequency_grid::last_day_bit));
            } else if (digits.done() && day >= 1 && day <= 31) {
                out_.days |= std::uint32_t{1} << day;
            } else {
                mistakes_.fail(
                    item,
                    "{} is not a day of the month; write 1 to 31 or 'last', as in 'on 1,15,last', or 'business day 3'",
                    {quote{item}});
            }
        }
        return !mistakes_.failed();
    }

    constexpr bool business_days(std::string_view word) {
        if (out_.unit != frequency_unit::month || (!in_.take_word("day") && !in_.take_word("days"))) {
            return mistakes_.fail(word, "business days are counted in a month, as in 'every month on business day 3'");
        }
        if (!business_days_) {
            return mistakes_.fail(word,
                                  "business days need a calendar, so they can only be a schedule's own rule; read the "
                                  "text with schedule::parse");
        }
        for (bool has_more = true; has_more;) {
            const std::string_view item = take_list_item(in_, has_more);
            scanner digits{item};
            const std::int64_t place = digits.take_word("last") ? -1 : digits.signed_number().value_or(0);
            if (!digits.done() || !ordinals::allows(place)) {
                return mistakes_.fail(
                    item, "{} is not the number of a business day; write 1 to 31, or -1 to -31 to count from the end",
                    {quote{item}});
            }
            business_days_->add(static_cast<int>(place));
        }
        return true;
    }

    constexpr bool times() {
        if (out_.is_even_grid()) {
            return time_past_the_hour();
        }
        bool has_more = true;
        for (bool is_first = true; has_more; is_first = false) {
            const std::string_view item = take_list_item(in_, has_more);
            scanner clock{item};
            const std::optional<int> time = take_clock(clock);
            if (!clock.done() || !time || *time >= seconds_per_day) {
                return mistakes_.fail(item, "{} is not a time of day; write 00:00 to 23:59, as in 09:00 or 17:30:15",
                                      {quote{item}});
            }
            if (is_first) {
                out_.times = time_set{*time};
            }
            out_.times.add(*time);
        }
        return true;
    }

    constexpr bool time_past_the_hour() {
        const std::string_view word = in_.word();
        if (out_.unit != frequency_unit::hour) {
            return mistakes_.fail(word,
                                  "'at' goes with hours, days, weeks or months; to keep to part of the day, "
                                  "write 'during 09:00-17:00'");
        }
        scanner text{word};
        const std::int64_t minute = text.take(':') ? text.number() : -1;
        if (!text.done() || minute < 0 || minute > 59) {
            return mistakes_.fail(word,
                                  "with hours, 'at' takes one minute from :00 to :59, as in 'every 2 hours at :15'");
        }
        out_.times = time_set{static_cast<int>(minute) * 60};
        return true;
    }

    constexpr bool origin() {
        const std::string_view word = in_.word();
        const timestamp stamp = timestamp_parser{word, mistakes_}.parse();
        out_.origin = static_cast<std::int32_t>(stamp.ms / ms_per_day);
        return !mistakes_.failed() &&
               (stamp.kind == timestamp::form::date ||
                mistakes_.fail(word,
                               "'from' takes a date alone, as in 2027-01-04; to count from a moment, write "
                               "'@every 90m from 2027-01-04T09:00:00Z'"));
    }

    scanner in_;
    diagnosis& mistakes_;
    frequency_grid& out_;
    ordinals* business_days_;
};

}  // namespace nextfire::detail
