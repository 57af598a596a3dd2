#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/rules/frequency/grid.hpp>
#include <nextfire/rules/frequency/parser.hpp>
#include <nextfire/rules/frequency/text.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/rules/rule.hpp>
#include <nextfire/rules/spacing.hpp>

namespace nextfire {
namespace detail {

/// The number of `date`, for a builder: one that does not exist is raised.
constexpr std::int64_t checked_day(std::chrono::year_month_day date) {
    if (!date.ok()) {
        raise("{}-{}-{} is not a date", {static_cast<int>(date.year()), padded{static_cast<unsigned>(date.month())},
                                         padded{static_cast<unsigned>(date.day())}});
    }
    return day_number(date);
}

/// The same for a date that must go into text, which has the years 0 to 9999.
constexpr std::int64_t checked_writable_day(std::chrono::year_month_day date, const char* taker) {
    const std::int64_t day = checked_day(date);
    if (date.year() < std::chrono::year{0} || day >= end_day) {
        raise("{} takes a date in the years 0 to 9999, not in {}", {taker, static_cast<int>(date.year())});
    }
    return day;
}

}  // namespace detail

/// A grid on the wall clock, such as "every 2 weeks on mon,thu at 09:30". Build one with `every`, or parse it.
///
/// The grid starts at midnight of its `from` date, 1970-01-01 by default, and its count never starts again: "every 7
/// minutes" stays evenly spaced over the end of an hour. A builder that is given a bad value throws.
class frequency {
public:
    /// Reads `every [N] UNIT [on DAYS] [at TIMES] [from DATE]`. Of the options, only `min_period` applies.
    static constexpr result<frequency> parse(std::string_view text, const parse_options& options = {}) {
        return detail::parse_typed_or_pasted(text, [&](std::string_view each) { return parse_plain(each, options); });
    }

    /// The same rule on these days: weekdays for weeks; for months, 1 to 31 and `std::chrono::last`.
    /// A month that lacks the day is passed over.
    template <class... Days>
        requires(sizeof...(Days) > 0)
    [[nodiscard]] constexpr frequency on(Days... days) const {
        frequency changed = *this;
        changed.inside_.days = static_cast<std::uint32_t>((day_bit(days) | ...));
        return changed;
    }

    /// The same rule at these times after midnight: `at(9h, 17h + 30min)`. For hours, one time past the hour.
    template <class First, class... More>
    [[nodiscard]] constexpr frequency at(First first, More... more) const {
        frequency changed = *this;
        changed.inside_.times = detail::time_set{checked_time(detail::ceil_ms(first), sizeof...(More) == 0)};
        (changed.inside_.times.add(checked_time(detail::ceil_ms(more), false)), ...);
        return changed;
    }

    /// The same rule counted from `date`, and with no match before it.
    [[nodiscard]] constexpr frequency from(std::chrono::year_month_day date) const {
        frequency changed = *this;
        changed.inside_.origin = static_cast<std::int32_t>(detail::checked_writable_day(date, "from()"));
        return changed;
    }

    /// The first matching wall time strictly after `after`. For instants and zones, see `next_fire`.
    [[nodiscard]] constexpr std::optional<wall_time> next(wall_time after) const {
        return detail::match_past<detail::direction::forward>(inside_, after);
    }

    /// The last matching wall time strictly before `before`.
    [[nodiscard]] constexpr std::optional<wall_time> previous(wall_time before) const {
        return detail::match_past<detail::direction::backward>(inside_, before);
    }

    /// `all_day` if the matches are at most an hour apart, else `fixed_times`.
    [[nodiscard]] constexpr nextfire::rhythm rhythm() const {
        return inside_.is_even_grid() && inside_.period() <= 3600 ? nextfire::rhythm::all_day
                                                                  : nextfire::rhythm::fixed_times;
    }

    /// Text that `parse` reads as an equal rule.
    [[nodiscard]] std::string to_string() const { return detail::frequency_text(inside_); }

    /// The rule in English: "Every 2 weeks on Monday and Thursday at 09:30".
    [[nodiscard]] std::string describe() const { return detail::capitalised(detail::frequency_english(inside_)); }

    /// Rules are equal if their count, unit, days, times and origin are.
    friend constexpr bool operator==(const frequency&, const frequency&) = default;

private:
    friend detail::access;

    constexpr explicit frequency(detail::frequency_grid grid) : inside_{std::move(grid)} {}

    static constexpr result<frequency> parse_plain(std::string_view text, const parse_options& options) {
        detail::diagnosis mistakes{text};
        frequency rule{detail::frequency_grid{}};
        if (detail::check_size(text, mistakes) && detail::frequency_parser{text, mistakes, rule.inside_}.parse() &&
            detail::check_spacing(rule, detail::trim(text), options.min_period, mistakes)) {
            return rule;
        }
        return mistakes.take();
    }

    [[nodiscard]] constexpr std::uint64_t day_bit(std::chrono::weekday day) const {
        if (inside_.unit != detail::frequency_unit::week || !day.ok()) {
            detail::raise("on() takes weekdays, Sunday to Saturday, only after weeks()");
        }
        return detail::bit(static_cast<int>(day.c_encoding()));
    }

    template <std::integral Number>
    [[nodiscard]] constexpr std::uint64_t day_bit(Number day) const {
        if (inside_.unit != detail::frequency_unit::month || day < 1 || day > 31) {
            detail::raise("on() takes days of the month, 1 to 31 or last, only after months()");
        }
        return detail::bit(static_cast<int>(day));
    }

    [[nodiscard]] constexpr std::uint64_t day_bit(std::chrono::day day) const {
        return day_bit(static_cast<unsigned>(day));
    }

    [[nodiscard]] constexpr std::uint64_t day_bit(std::chrono::last_spec /*last*/) const {
        return day_bit(1) >> (1 - detail::frequency_grid::last_day_bit);
    }

    [[nodiscard]] constexpr int checked_time(std::chrono::milliseconds time, bool is_alone) const {
        const std::int64_t ms = time.count();
        if (inside_.unit < detail::frequency_unit::hour) {
            detail::raise("at() goes with hours, days, weeks or months");
        }
        if (inside_.unit == detail::frequency_unit::hour &&
            (!is_alone || ms < 0 || ms >= 3'600'000 || ms % 60'000 != 0)) {
            detail::raise("after hours(), at() takes one time in whole minutes, from 0min to 59min");
        }
        if (ms < 0 || ms >= detail::ms_per_day || ms % 1000 != 0) {
            detail::raise("at() takes times in whole seconds, from 0h to just under 24h");
        }
        return static_cast<int>(ms / 1000);
    }

    detail::frequency_grid inside_;
};

/// The start of a frequency rule, waiting for its unit: `every(2).weeks().on(Monday, Thursday).at(9h + 30min)`.
class [[nodiscard]] frequency_builder {
public:
    /// `count` is 1 to 100,000.
    constexpr explicit frequency_builder(std::int64_t count) : count_{static_cast<std::int32_t>(count)} {
        if (count < 1 || count > detail::max_frequency_count) {
            detail::raise("every() takes a count from 1 to 100000, not {}", {count});
        }
    }

    /// The rule in this unit. Until `on` and `at` say otherwise, it matches on Monday, or the 1st, and at 00:00.
    [[nodiscard]] constexpr frequency seconds() const { return in(detail::frequency_unit::second); }
    [[nodiscard]] constexpr frequency minutes() const { return in(detail::frequency_unit::minute); }
    [[nodiscard]] constexpr frequency hours() const { return in(detail::frequency_unit::hour); }
    [[nodiscard]] constexpr frequency days() const { return in(detail::frequency_unit::day); }
    [[nodiscard]] constexpr frequency weeks() const { return in(detail::frequency_unit::week); }
    [[nodiscard]] constexpr frequency months() const { return in(detail::frequency_unit::month); }

    /// The same, to read well after `every()`.
    [[nodiscard]] constexpr frequency second() const { return seconds(); }
    [[nodiscard]] constexpr frequency minute() const { return minutes(); }
    [[nodiscard]] constexpr frequency hour() const { return hours(); }
    [[nodiscard]] constexpr frequency day() const { return days(); }
    [[nodiscard]] constexpr frequency week() const { return weeks(); }
    [[nodiscard]] constexpr frequency month() const { return months(); }

private:
    [[nodiscard]] constexpr frequency in(detail::frequency_unit unit) const {
        return detail::access::make<frequency>(detail::frequency_grid::every(count_, unit));
    }

    std::int32_t count_;
};

/// Starts a frequency rule: `every(15).minutes()`, `every().day().at(9h)`.
constexpr frequency_builder every(std::int64_t count = 1) {
    return frequency_builder{count};
}

}  // namespace nextfire
