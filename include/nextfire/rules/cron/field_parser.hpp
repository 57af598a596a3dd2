#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/rules/cron/field_spec.hpp>
#include <nextfire/rules/direction.hpp>

namespace nextfire::detail {

/// Reads the items of the field that `text` starts with.
class field_parser {
public:
    /// With `allows_bare_step`, "/5" is "*/5", as in Quartz.
    constexpr field_parser(std::string_view text, const field_spec& field, const std::string_view& key,
                           diagnosis& mistakes, bool allows_bare_step = false)
        : start_{text.data()},
          in_{text},
          field_{field},
          key_{key},
          mistakes_{mistakes},
          allows_bare_step_{allows_bare_step} {}

    [[nodiscard]] constexpr scanner& input() { return in_; }
    [[nodiscard]] constexpr const field_spec& field() const { return field_; }

    /// Reads one item.
    constexpr bool item(value_range& range) {
        range = {.first = field_.low, .last = field_.high};
        if (in_.take('*') || (allows_bare_step_ && in_.peek() == '/')) {
            range = open_range(field_.ends_on_sunday ? 1 : field_.low);
            return stride(range);
        }
        if (in_.take('h')) {
            return hashed(range);
        }
        const bool is_zero = scanner{in_}.number() == 0;
        if (!bounds(range)) {
            return false;
        }
        if (range.is_single && in_.peek() == '/') {
            range = open_range(field_.ends_on_sunday && range.first == 0 && !is_zero ? 7 : range.first);
        }
        return stride(range);
    }

    /// Reads a field that is a plain list, and gives its values as bits.
    constexpr std::uint64_t list() {
        std::uint64_t bits = 0;
        for (value_range range; item(range);) {
            bits |= range.bits(field_);
            if (!has_more()) {
                break;
            }
        }
        return bits;
    }

    /// After an item: takes the comma and says that another follows, or checks that the field ends here.
    constexpr bool has_more() { return !in_.at_word_end() && (in_.take(',') || unexpected()); }

    /// Reads a number that belongs to a suffix, such as the 3 of `L-3` or `fri#3`.
    constexpr bool suffix_number(const char* suffix, int low, int high, int& out) {
        const char* start = in_.mark();
        const std::int64_t number = in_.number();
        out = static_cast<int>(std::clamp<std::int64_t>(number, low, high));
        return number == out || mistakes_.fail(in_.since(start), "'{}' takes a number from {} to {}, as in {}3",
                                               {suffix, low, high, suffix[0] == '#' ? "fri#" : suffix});
    }

private:
    /// From `first` to the end of the field.
    [[nodiscard]] constexpr value_range open_range(int first) const {
        return {.first = first, .last = field_.ends_on_sunday ? 7 : field_.high};
    }

    /// Reads `a` or `a-b`.
    constexpr bool bounds(value_range& range) {
        const char* start = in_.mark();
        if (!value(range.first)) {
            return false;
        }
        range.last = range.first;
        range.is_single = !in_.take('-');
        if (!range.is_single && !value(range.last)) {
            return false;
        }
        if (range.first > field_.high) {  // Sunday as 7.
            range.first = 0;
            range.last %= 7;
        }
        if (range.last >= range.first) {
            return true;
        }
        range.last += field_.size();
        return field_.kind != field_kind::year ||
               mistakes_.fail(in_.since(start), "a range of years cannot run backwards; put the earlier year first");
    }

    constexpr bool value(int& out) {
        const char* start = in_.mark();
        const std::int64_t number = in_.number();
        if (number < 0) {
            return named_value(out);
        }
        out = static_cast<int>(number);
        return (number >= field_.low && number <= field_.greatest()) || out_of_range(in_.since(start), number);
    }

    constexpr bool named_value(int& out) {
        std::string_view word = in_.at(in_.mark()).letters();
        if (field_.kind == field_kind::weekday && word.size() > 3 && to_lower(word.back()) == 'l') {
            word.remove_suffix(1);  // "friL"
        }
        if (!field_.names || word.size() < 3) {
            return not_a_value();
        }
        int index = 0;
        for (const std::uint32_t key = name_key(word); index < field_.size() && field_.keys[index] != key;) {
            ++index;
        }
        if (index == field_.size() || (word.size() > 3 && !equal_ignoring_case(word, field_.names[index]))) {
            return not_a_value();
        }
        in_.skip(word.size());
        out = field_.low + index;
        return true;
    }

    constexpr bool stride(value_range& range) {
        if (!in_.take('/')) {
            return true;
        }
        const char* start = in_.mark();
        const std::int64_t number = in_.number();
        range.stride = static_cast<int>(number);
        return (number >= 1 && number <= field_.size()) || bad_stride(in_.since(start), number);
    }

    /// Reads what follows an `H`.
    constexpr bool hashed(value_range& range) {
        const char* letter = in_.mark() - 1;
        if (is_letter(in_.peek())) {
            in_ = in_.at(letter);
            return not_a_value();
        }
        if (field_.kind == field_kind::month_day) {
            range.last = 28;  // Every month has it.
        }
        if (in_.take('(') && (!bounds(range) || range.is_single || !in_.take(')'))) {
            return mistakes_.fail(in_.since(letter), "H takes a range in brackets, as in H(0-29)");
        }
        const bool repeats = in_.peek() == '/';
        if (!stride(range)) {
            return false;
        }
        if (key_.empty()) {
            return mistakes_.fail({letter, 1},
                                  "H picks a value from a key, and there is none; set parse_options::key, "
                                  "or give the text itself to add() with a name, or write a number");
        }
        const auto choices =
            std::clamp<std::int64_t>(range.last - range.first + 1, 1, repeats ? range.stride : field_.size());
        const std::uint64_t hash = mix_bits(stable_hash(key_) + static_cast<std::uint64_t>(field_.kind));
        range.first += static_cast<int>(hash % static_cast<std::uint64_t>(choices));
        range.last = repeats ? range.last : range.first;
        if (range.first > field_.high) {
            range.first -= field_.size();
            range.last -= field_.size();
        }
        return true;
    }

    constexpr bool out_of_range(std::string_view digits, std::int64_t number) {
        const char* fix = "";
        if (field_.kind == field_kind::hour && number == 24) {
            fix = "; write 0 for midnight";
        } else if (field_.high == 59 && number == 60) {
            fix = field_.kind == field_kind::minute ? "; write 0 for the start of the hour"
                                                    : "; write 0 for the start of the minute";
        } else if (field_.kind == field_kind::month_day) {
            fix = number == 0 ? "; write 1 for the first day, or * for any" : "; write L for the last day";
        } else if (field_.kind == field_kind::month) {
            fix = "; January is 1 and December is 12, and * is any month";
        } else if (field_.kind == field_kind::weekday) {
            fix = field_.low == 0 ? "; Sunday is 0 or 7, or write a name such as mon"
                                  : "; Sunday is 1 in this dialect, or write a name such as mon";
        }
        return mistakes_.fail(digits, "{} {} is outside {}-{}{}",
                              {field_.name, slice(digits, 0, 20), field_.low, field_.greatest(), fix});
    }

    constexpr bool bad_stride(std::string_view digits, std::int64_t number) {
        if (number <= 0) {
            return mistakes_.fail(digits, "the step after '/' must be a number from 1 to {}, as in */5",
                                  {field_.size()});
        }
        const bool has_rule = number <= 100'000 && field_.kind != field_kind::year;
        return mistakes_.fail(digits,
                              has_rule
                                  ? "a step of {} is larger than the {} field, which has {} values; write 'every {} "
                                    "{}' in place of the cron rule"
                                  : "a step of {} is larger than the {} field, which has {} values",
                              {slice(digits, 0, 20), field_.name, field_.size(), number, field_.units});
    }

    constexpr bool not_a_value() {
        const std::string_view word = scanner{in_}.letters();
        const std::string_view here = slice(in_.rest(), 0, 1);
        if (in_.at_word_end() || in_.peek() == ',') {
            return mistakes_.fail(here, "a value is missing in the {} field {}; write lists as 1,2,3 and ranges as 1-5",
                                  {field_.name, quote{in_.at(start_).word()}});
        }
        if (in_.peek() == '/' && is_digit(scanner{slice(in_.rest(), 1)}.peek())) {
            return mistakes_.fail(here, "the step {} has nothing before it; put a star first, as in */15",
                                  {quote{scanner{in_}.word()}});
        }
        if (word.size() < 2 || !field_.names) {
            return unexpected();
        }
        std::string_view example = field_.names[1];
        for (int i = 0; i < field_.size(); ++i) {
            example = starts_ignoring_case(field_.names[i], slice(word, 0, 2)) &&
                              !starts_ignoring_case(example, slice(word, 0, 3))
                          ? field_.names[i]
                          : example;
        }
        return mistakes_.fail(word, "{} is not a {}; write three letters or the whole name, as in {} or {}",
                              {quote{word}, field_.name, slice(example, 0, 3), example});
    }

    constexpr bool unexpected() {
        const std::string_view word = scanner{in_}.letters();
        const std::string_view what = word.empty() ? slice(in_.rest(), 0, 1) : word;
        const char* fix = nullptr;
        switch (what.size() == 1 ? to_lower(what[0]) : ' ') {
            case '?':
                fix = "it stands alone, as day of month or as weekday; write * here";
                break;
            case 'l':
                fix = "write L as day of month for the last day, or friL as weekday for the last Friday";
                break;
            case 'w':
                fix = "it follows a single day of month, as in 15W or LW";
                break;
            case '#':
                fix = "it follows a single weekday, as in fri#3";
                break;
            case ':':
                fix = "the minute and the hour are fields of their own, so 09:30 is '30 9 * * *'";
                break;
            case '*':
                fix = "put a space between fields, and a slash before a step, as in '*/5 * * * *'";
                break;
            default:
                return mistakes_.fail(what,
                                      "unexpected {} in the {} field; write a number from {} to {}, a list (1,2), a "
                                      "range (1-5), a step (*/2) or *",
                                      {quote{what}, field_.name, field_.low, field_.greatest()});
        }
        return mistakes_.fail(what, "unexpected {} in the {} field; {}", {quote{what}, field_.name, fix});
    }

    const char* start_;
    scanner in_;
    const field_spec& field_;
    const std::string_view& key_;
    diagnosis& mistakes_;
    bool allows_bare_step_;
};

}  // namespace nextfire::detail
