#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/rules/cron/field_parser.hpp>
#include <nextfire/rules/cron/fields.hpp>
#include <nextfire/rules/parse_options.hpp>

namespace nextfire::detail {

struct cron_macro {
    std::string_view name;
    std::string_view fields;
};

inline constexpr std::array<cron_macro, 7> cron_macros = {{{"@yearly", "0 0 1 1 *"},
                                                           {"@annually", "0 0 1 1 *"},
                                                           {"@monthly", "0 0 1 * *"},
                                                           {"@weekly", "0 0 * * 0"},
                                                           {"@daily", "0 0 * * *"},
                                                           {"@midnight", "0 0 * * *"},
                                                           {"@hourly", "0 * * * *"}}};

/// How many fields a dialect takes, and which.
struct dialect_layout {
    std::size_t fewest;
    std::size_t most;
    const char* fields;
};

inline constexpr std::array<dialect_layout, 5> dialect_layouts = {{
    {5, 7, "5 (minute hour day month weekday), 6 with seconds first, or 7 with a year last"},
    {5, 5, "5 (minute hour day month weekday)"},
    {6, 6, "6 (second minute hour day month weekday)"},
    {6, 7, "6 (second minute hour day month weekday), or 7 with a year last"},
    {6, 6, "6 (minute hour day month weekday year)"},
}};

/// How many words `text` has, where any byte up to a space parts them. `text` does not start or end with one.
///
/// What the first field of a rule means depends on how many there are, so this takes a pass of its own. It reads
/// eight bytes at a time, which makes a whole parse a fifth faster.
constexpr std::size_t count_words(std::string_view text) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    std::size_t count = 0;
    std::uint64_t after_word = 0;
    const auto add = [&](std::uint64_t bytes) {
        const std::uint64_t in_word =
            (((bytes & 0x7f * each_byte) + (0x7f - ' ') * each_byte) | bytes) >> 7U & each_byte;
        count += static_cast<std::size_t>((in_word & ~(in_word << 8U | after_word)) * each_byte >> 56U);
        after_word = in_word >> 56U;
    };
    const auto eight_at = [&](std::size_t first) {
        const char* at = text.data() + first;
        const auto byte = [&](unsigned i) { return std::uint64_t{static_cast<unsigned char>(at[i])} << 8 * i; };
        return byte(0) | byte(1) | byte(2) | byte(3) | byte(4) | byte(5) | byte(6) | byte(7);
    };
    if (text.size() < 8) {
        for (scanner in{text}; !in.word().empty();) {
            ++count;
        }
        return count;
    }
    std::size_t done = 0;
    for (; done + 8 < text.size(); done += 8) {
        add(eight_at(done));
    }
    add(eight_at(text.size() - 8) >> 8 * (done + 8 - text.size()));
    return count;
}

/// Reads one cron rule, without allocating.
class cron_parser {
public:
    constexpr cron_parser(dialect flavour, const std::string_view& key, diagnosis& mistakes, cron_fields& out)
        : dialect_{flavour}, key_{key}, mistakes_{mistakes}, out_{out} {}

    /// `text` has no white space around it.
    constexpr bool parse(std::string_view text) {
        if (text.starts_with('@') && !expand_macro(text)) {
            return false;
        }
        if (may_name_dialect(text) && !take_dialect(text)) {
            return false;
        }
        if (dialect_ == dialect::aws && text.ends_with(')') && starts_ignoring_case(text, "cron(")) {
            text = trim(slice(text, 5, text.size() - 1));
        }
        const std::size_t count = count_words(text);
        const dialect_layout& layout = dialect_layouts[static_cast<std::size_t>(dialect_)];
        if (count < layout.fewest || count > layout.most) {
            return wrong_count(text, count, layout);
        }
        end_ = text.data() + text.size();
        return read_fields(&text.front(), count > 5 && dialect_ != dialect::aws);
    }

private:
    constexpr bool expand_macro(std::string_view& text) {
        scanner in{text};
        const std::string_view name = in.word();
        for (const cron_macro& macro : cron_macros) {
            if (equal_ignoring_case(name, macro.name)) {
                text = macro.fields;
                dialect_ = dialect::standard;
                return in.done() || mistakes_.fail(trim(in.rest()), "{} stands alone; remove {}",
                                                   {macro.name, quote{trim(in.rest())}});
            }
        }
        if (equal_ignoring_case(name, "@reboot")) {
            return mistakes_.fail(name,
                                  "@reboot names no time; to run a job at start-up, call run_now after adding it");
        }
        return mistakes_.fail(name,
                              "{} is not a cron macro; write @yearly, @monthly, @weekly, @daily or @hourly, or in a "
                              "schedule '@every 90m' or '@once 2027-03-01T09:00:00Z'",
                              {quote{name}});
    }

    static constexpr std::string_view last_word(std::string_view text) {
        std::size_t start = text.size();
        while (start > 0 && !is_space(text[start - 1])) {
            --start;
        }
        return slice(text, start);
    }

    /// A quick test that rules out the usual endings: a number, a star, "mon-fri" and "* sun".
    static constexpr bool may_name_dialect(std::string_view text) {
        std::size_t start = text.size();
        while (start > 0 && is_letter(text[start - 1])) {
            --start;
        }
        return start < text.size() && start > 2 && is_space(text[start - 1]) && text[start - 2] != '*';
    }

    /// Takes any "as quartz" off the end of `text`.
    constexpr bool take_dialect(std::string_view& text) {
        const std::string_view name = last_word(text);
        const std::string_view before = trim(slice(text, 0, text.size() - name.size()));
        if (before.size() < 4 || to_lower(before.back()) != 's' || !equal_ignoring_case(last_word(before), "as")) {
            return true;
        }
        text = trim(slice(before, 0, before.size() - 2));
        return read_dialect(name, mistakes_, dialect_);
    }

    constexpr bool wrong_count(std::string_view text, std::size_t count, const dialect_layout& layout) {
        scanner in{text};
        for (std::size_t i = 0; i < layout.most; ++i) {
            in.word();
        }
        return mistakes_.fail(in.word(), "found {} {}, but {} cron has {}",
                              {count, count == 1 ? "field" : "fields", to_string(dialect_), layout.fields});
    }

    // The place in the text is passed along as a bare pointer, which stays in a register: with a scanner in its stead,
    // a parse takes half as long again. After a mistake it stays on that field, and nothing more is reported.

    constexpr bool read_fields(const char* at, bool has_seconds) {
        out_.seconds = has_seconds ? list(at, second_field) : bit(0);
        const bool minute_star = *at == '*' || *at == '/';
        out_.minutes = list(at, minute_field);
        out_.hours = static_cast<std::uint32_t>(list(at, hour_field));
        const char* month_day = at;
        if (take_any_day(at)) {
            out_.month_days = all_month_days;
        } else if (const int day = take_number(at, at, month_day_field.low, month_day_field.high); day >= 0) {
            out_.month_days = static_cast<std::uint32_t>(bit(day));
        } else {
            at = read_month_days(at);
        }
        out_.months = static_cast<std::uint16_t>(list(at, month_field));
        const char* weekday = at;
        if (take_any_day(at)) {
            out_.weekdays = one_week * each_week;
        } else {
            at = read_weekdays(at);
        }
        if (at != end_ && (*at != '*' || at + 1 != end_)) {
            read_years(at);
        }
        out_.normalise(dialect_ != dialect::spring && restricts(*month_day) && restricts(*weekday), minute_star);
        if (counts_from_one() || (*month_day == '?' && has_seconds)) {
            check_question_marks(scanner{rest(month_day)}.word(), scanner{rest(weekday)}.word());
        }
        return !mistakes_.failed();
    }

    [[nodiscard]] constexpr std::string_view rest(const char* at) const {
        return {at, static_cast<std::size_t>(end_ - at)};
    }

    [[nodiscard]] constexpr field_parser parser_at(const char* at, const field_spec& field) const {
        return {rest(at), field, key_, mistakes_, dialect_ == dialect::quartz};
    }

    /// Moves `at` to the next field, if its own ends at `end`.
    NEXTFIRE_GNU(always_inline) constexpr bool take_field(const char*& at, const char* end) const {
        if (end != end_) {
            if (*end != ' ' && !is_space(*end)) [[unlikely]] {  // A plain space takes one test.
                return false;
            }
            while (is_space(*++end)) {  // The text does not end in a space.
            }
        }
        at = end;
        return true;
    }

    /// Where to go on after `parser` has read the field at `at`.
    constexpr const char* after(const char* at, field_parser& parser) const {
        if (!mistakes_.failed()) {
            take_field(at, parser.input().mark());
        }
        return at;
    }

    constexpr bool take_any_day(const char*& at) const { return !restricts(*at) && take_field(at, at + 1); }

    static constexpr bool is_only(std::string_view field, char c) { return field.size() == 1 && field.front() == c; }

    /// Vixie cron looks at the first character alone, so `*/2` does not count as a restriction.
    static constexpr bool restricts(char first) { return first != '*' && first != '?'; }

    [[nodiscard]] constexpr bool counts_from_one() const {
        return dialect_ == dialect::quartz || dialect_ == dialect::aws;
    }

    /// Takes the field at `at` if from `digits` on it is one or two digits, worth `low` to `high`. Else gives -1.
    constexpr int take_number(const char*& at, const char* digits, int low, int high) const {
        if (digits == end_ || !is_digit(*digits)) {
            return -1;
        }
        int number = *digits++ - '0';
        if (digits != end_ && is_digit(*digits)) {
            number = number * 10 + (*digits++ - '0');
        }
        return number >= low && number <= high && take_field(at, digits) ? number : -1;
    }

    /// Most fields are `*`, `*/n` or one number, which need none of the work of a list.
    /// With this and `take_field` inlined, a parse takes a fifth less time.
    NEXTFIRE_GNU(always_inline) constexpr std::uint64_t list(const char*& at, const field_spec& field) {
        if (*at != '*') {
            if (const int value = take_number(at, at, field.low, field.high); value >= 0) {
                return bit(value);
            }
        } else if (take_field(at, at + 1)) {
            return bit_range(field.low, field.high);
        } else if (const int stride = at[1] == '/' ? take_number(at, at + 2, 1, field.size()) : -1; stride >= 0) {
            return value_range{.first = field.low, .last = field.high, .stride = stride}.bits(field);
        }
        std::uint64_t bits = 0;
        at = read_list(at, field, bits);
        return bits;
    }

    constexpr const char* read_list(const char* at, const field_spec& field, std::uint64_t& bits) {
        field_parser parser = parser_at(at, field);
        bits = parser.list();
        return after(at, parser);
    }

    constexpr const char* read_month_days(const char* at) {
        field_parser parser = parser_at(at, month_day_field);
        while (month_day_item(parser) && parser.has_more()) {
        }
        return after(at, parser);
    }

    constexpr bool month_day_item(field_parser& parser) {
        scanner& in = parser.input();
        if (in.take('l')) {
            int back = 0;
            if (in.take('-') && !parser.suffix_number("L-", 0, 30, back)) {
                return false;
            }
            (in.take('w') ? out_.nearest_from_end : out_.days_from_end) |= static_cast<std::uint32_t>(bit(31 - back));
            return true;
        }
        value_range range;
        if (!parser.item(range)) {
            return false;
        }
        (range.is_single && in.take('w') ? out_.nearest_days : out_.month_days) |=
            static_cast<std::uint32_t>(range.bits(month_day_field));
        return true;
    }

    constexpr const char* read_weekdays(const char* at) {
        const field_spec& from_zero = dialect_ == dialect::spring ? spring_weekday_field : weekday_field;
        field_parser parser = parser_at(at, counts_from_one() ? quartz_weekday_field : from_zero);
        while (weekday_item(parser) && parser.has_more()) {
        }
        return after(at, parser);
    }

    constexpr bool weekday_item(field_parser& parser) {
        scanner& in = parser.input();
        if (counts_from_one() && in.take('l')) {
            out_.weekdays |= bit(6) * each_week;
            return true;
        }
        value_range range;
        if (!parser.item(range)) {
            return false;
        }
        const std::uint64_t days = range.bits(parser.field()) >> parser.field().low;
        if (range.is_single && in.take('l')) {
            out_.last_weekdays |= static_cast<std::uint8_t>(days);
        } else if (range.is_single && in.take('#')) {
            int nth = 1;
            parser.suffix_number("#", 1, 5, nth);
            out_.weekdays |= days << 7 * (nth - 1);
        } else {
            out_.weekdays |= days * each_week;
        }
        return true;
    }

    constexpr void read_years(const char* at) {
        out_.has_years = true;
        field_parser parser = parser_at(at, year_field);
        for (value_range range; parser.item(range);) {
            for (int year = range.first; year <= range.last; year += range.stride) {
                out_.years.add(year);
            }
            if (!parser.has_more()) {
                break;
            }
        }
        // Control characters make no word for `count_words`, so the count of fields has let them pass.
        if (const std::string_view extra = parser.input().word(); !extra.empty()) {
            mistakes_.fail(extra, "unexpected {} after the last field; remove it", {quote{extra}});
        }
    }

    constexpr void check_question_marks(std::string_view month_day, std::string_view weekday) {
        if (counts_from_one() && is_only(month_day, '?') == is_only(weekday, '?')) {
            mistakes_.fail(is_only(month_day, '*') && !is_only(weekday, '*') ? month_day : weekday,
                           "in {} cron exactly one of day of month and weekday must be '?'; {}",
                           {to_string(dialect_),
                            is_only(weekday, '?') ? "write * in the other" : "write it in the one you do not need"});
        }
        for (std::size_t i = 0; dialect_ == dialect::standard && i < weekday.size(); ++i) {
            if (is_digit(weekday[i]) && (i == 0 || weekday[i - 1] == ',' || weekday[i - 1] == '-')) {
                mistakes_.fail(
                    weekday,
                    "weekday {} is ambiguous, since Sunday is 1 in Quartz and 0 in Spring, so write the day's "
                    "name, such as mon, or say which is meant; choose the dialect",
                    {quote{weekday}});
                return;
            }
        }
    }

    const char* end_ = nullptr;
    dialect dialect_;
    const std::string_view& key_;
    diagnosis& mistakes_;
    cron_fields& out_;
};

/// Reads `text` in one dialect, with no advice on what else it might be.
constexpr bool parse_cron_in(dialect flavour, std::string_view text, const std::string_view& key, diagnosis& mistakes,
                             cron_fields& out) {
    return cron_parser{flavour, key, mistakes, out}.parse(text);
}

}  // namespace nextfire::detail
