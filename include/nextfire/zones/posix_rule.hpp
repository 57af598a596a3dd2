#pragma once

#include <cstdint>
#include <string_view>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/scanner.hpp>

// The rule in a TZif file's footer, such as "EST5EDT,M3.2.0,M11.1.0": POSIX's TZ syntax as RFC 9636 extends it.

namespace nextfire::detail {

/// No zone is further from UTC than this, in seconds. The searches rely on it, and the readers enforce it.
inline constexpr std::int64_t max_offset = std::int64_t{26} * 3600;

/// When in each year the clocks change.
struct yearly_change {
    enum class form : std::uint8_t {
        nth_weekday,       ///< `Mm.w.d`; week 5 is the last.
        day_without_leap,  ///< `Jn`, from 1, and 29 February is never counted.
        day_of_year        ///< `n`, from 0.
    };

    form kind = form::nth_weekday;
    int month = 1;
    int week = 1;
    int day = 0;
    int time = 2 * 3600;  ///< After midnight, on the clock before the change. It may lie in another day.

    /// The wall time of the change, in seconds.
    [[nodiscard]] constexpr std::int64_t in_year(int year) const {
        const std::int64_t first = day_number(civil_date{year, month, 1});
        int days = day;
        if (kind == form::nth_weekday) {
            days = static_cast<int>(static_cast<unsigned>(day + 7 - weekday_of(first)) % 7) + 7 * (week - 1);
            days -= week == 5 && days >= month_length(year, month) ? 7 : 0;
        } else if (kind == form::day_without_leap) {
            days -= day >= 60 && month_length(year, 2) == 29 ? 0 : 1;
        }
        return (first + days) * seconds_per_day + time;
    }
};

struct posix_rule {
    int standard_offset = 0;  ///< Seconds east of UTC: the opposite of the sign in the text.
    int summer_offset = 0;
    yearly_change to_summer{};
    yearly_change to_standard{};

    [[nodiscard]] constexpr bool has_summer() const { return summer_offset != standard_offset; }
};

class posix_rule_parser {
public:
    explicit posix_rule_parser(std::string_view text) : in_{text} {}

    /// Whether the text is a rule, and all of it.
    bool parse(posix_rule& rule) {
        if (offsets(rule)) {
            change(rule.to_summer);
            change(rule.to_standard);
        }
        return valid_ && in_.done();
    }

    /// The same for a value of `TZ`. That may leave out the dates, and C libraries then take those of the United
    /// States.
    bool parse_setting(posix_rule& rule) {
        if (in_.rest().find(',') != std::string_view::npos) {
            return parse(rule);
        }
        offsets(rule);
        rule.to_summer = {.month = 3, .week = 2};
        rule.to_standard = {.month = 11, .week = 1};
        return valid_ && in_.done();
    }

private:
    /// Gives whether there is a summer.
    bool offsets(posix_rule& rule) {
        abbreviation();
        rule.standard_offset = rule.summer_offset = -clock(24);
        if (in_.done()) {
            return false;
        }
        abbreviation();
        rule.summer_offset = in_.done() || in_.peek() == ',' ? rule.standard_offset + 3600 : -clock(24);
        return true;
    }

    void expect(bool condition) { valid_ = valid_ && condition; }

    int number(int low, int high) {
        const std::int64_t value = in_.number();
        expect(value >= low && value <= high);
        return valid_ ? static_cast<int>(value) : low;
    }

    void abbreviation() {
        if (!in_.take('<')) {
            expect(in_.letters().size() >= 3);
            return;
        }
        while (is_letter(in_.peek()) || is_digit(in_.peek()) || in_.peek() == '+' || in_.peek() == '-') {
            in_.skip(1);
        }
        expect(in_.take('>'));
    }

    int clock(int most_hours) {
        const bool is_negative = !in_.take('+') && in_.take('-');
        int seconds = number(0, most_hours) * 3600;
        for (int worth = 60; worth > 0 && in_.take(':'); worth /= 60) {
            seconds += number(0, 59) * worth;
        }
        return is_negative ? -seconds : seconds;
    }

    void change(yearly_change& out) {
        expect(in_.take(','));
        if (in_.take('m')) {
            out.month = number(1, 12);
            expect(in_.take('.'));
            out.week = number(1, 5);
            expect(in_.take('.'));
            out.day = number(0, 6);
        } else if (in_.take('j')) {
            out.kind = yearly_change::form::day_without_leap;
            out.day = number(1, 365);
        } else {
            out.kind = yearly_change::form::day_of_year;
            out.day = number(0, 365);
        }
        if (in_.take('/')) {
            out.time = clock(167);
        }
    }

    scanner in_;
    bool valid_ = true;
};

}  // namespace nextfire::detail
