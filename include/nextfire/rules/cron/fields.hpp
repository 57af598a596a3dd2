#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/rules/month_days.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire::detail {

inline constexpr int first_cron_year = 1970;
inline constexpr int last_cron_year = 2199;

inline constexpr std::uint64_t all_hours = bit_range(0, 23);
inline constexpr std::uint64_t all_month_days = bit_range(1, 31);
inline constexpr std::uint64_t all_months = bit_range(1, 12);

/// The years of a cron rule. Empty stands for every year.
class year_set {
public:
    constexpr void add(int year) { words_[word_of(year)] |= bit(bit_of(year)); }

    [[nodiscard]] constexpr bool contains(int year) const {
        return year >= first_cron_year && year <= last_cron_year && has_bit(words_[word_of(year)], bit_of(year));
    }

    /// The first year of the set at or past `year`, or 0.
    template <direction D>
    [[nodiscard]] constexpr int nearest(int year) const {
        year = static_cast<int>(farther<D>(year, is_forward<D> ? first_cron_year : last_cron_year));
        while (year >= first_cron_year && year <= last_cron_year) {
            const int word_start = year - bit_of(year);
            const int found = nearest_bit<D>(words_[word_of(year)], bit_of(year));
            if (found != no_bit<D>) {
                return word_start + found;
            }
            year = word_start + (is_forward<D> ? per_word : -1);
        }
        return 0;
    }

    friend constexpr bool operator==(const year_set&, const year_set&) = default;

private:
    static constexpr int per_word = 60;  // Not 64: nearest_bit needs room for its guard bit.

    static constexpr std::size_t word_of(int year) {
        return static_cast<std::size_t>(year - first_cron_year) / per_word;
    }
    static constexpr int bit_of(int year) { return (year - first_cron_year) % per_word; }

    std::array<std::uint64_t, 4> words_{};
};

/// A cron rule as a bit for each value that matches, and the search over those bits.
struct cron_fields {
    std::uint64_t seconds = 0;
    std::uint64_t minutes = 0;
    std::uint64_t weekdays = 0;  ///< Bit 7n + w: weekday w (Sunday 0) in week n of the month. `fri#3` is one bit.
    year_set years{};
    std::uint32_t hours = 0;
    std::uint32_t month_days = 0;
    std::uint32_t days_from_end = 0;     ///< `L-n` is bit 31 - n: its day in a month of 31.
    std::uint32_t nearest_days = 0;      ///< `15W`
    std::uint32_t nearest_from_end = 0;  ///< `L-nW`, placed as in `days_from_end`.
    std::uint16_t months = 0;
    std::uint8_t last_weekdays = 0;  ///< `5L`
    bool either_day : 1 = false;     ///< A day matches if one of the two day fields does, not only if both do.
    bool has_years : 1 = false;
    bool by_weekday_alone : 1 = false;  ///< No field needs the date, so the search needs no calendar.
    bool needs_weekdays : 1 = false;    ///< Some field depends on the day of the week.
    bool minute_star : 1 = false;       ///< The minute field starts with `*`, and some hours are left out.
    std::uint8_t spare : 3 = 0;         ///< With no padding left, a new rule is cleared by plain stores.

    friend constexpr bool operator==(const cron_fields&, const cron_fields&) = default;

    /// "0 0 * * *", before `normalise`.
    static constexpr cron_fields each_midnight() {
        return {.seconds = 1,
                .minutes = 1,
                .weekdays = one_week * each_week,
                .hours = 1,
                .month_days = all_month_days,
                .months = all_months};
    }

    [[nodiscard]] constexpr bool any_month_day() const { return month_days == all_month_days; }
    [[nodiscard]] constexpr bool any_weekday() const { return weekdays == one_week * each_week; }

    /// Whether the matches are a fixed number of seconds apart, whatever the day. Cron starts afresh each day.
    [[nodiscard]] static constexpr bool is_even_grid() { return false; }

    /// The weekdays that match in every week of a month.
    [[nodiscard]] constexpr std::uint64_t plain_weekdays() const {
        return weekdays & weekdays >> 7U & weekdays >> 14U & weekdays >> 21U & weekdays >> 28U;
    }

    /// Sets the flags, and gives one form to the ways of saying the same thing, so that they compare equal and have one
    /// text.
    constexpr void normalise(bool either, bool starts_with_star) {
        if (either && (any_month_day() || any_weekday())) {
            month_days = all_month_days;
            weekdays = one_week * each_week;
            either = false;
        }
        if (any_month_day()) {
            days_from_end = nearest_days = nearest_from_end = 0;
        }
        if (last_weekdays != 0) {
            last_weekdays &= static_cast<std::uint8_t>(~plain_weekdays());
        }
        const bool is_weekly = last_weekdays == 0 && weekdays == (weekdays & one_week) * each_week;
        const bool star_matters = starts_with_star && hours != all_hours;
        const bool names_weekdays = !any_weekday() || (nearest_days | nearest_from_end) != 0;
        const bool names_no_date = is_weekly && any_month_day() && months == all_months && !has_years;
        either_day = either;  // The flags share a byte, and set together they take one store.
        minute_star = star_matters;
        needs_weekdays = names_weekdays;
        by_weekday_alone = names_no_date;
    }

    /// The matching days of one month, as bits 1 to 31.
    [[nodiscard]] constexpr std::uint64_t days_in(const month_cursor& at) const {
        const int length = at.length();
        const std::uint64_t whole_month = bit_range(1, length);
        std::uint64_t days = month_days | days_from_end >> (31 - length);
        if (needs_weekdays) {
            days = with_weekdays(days, weekday_of(at.first_day()), length);
        }
        const bool is_allowed = allows_year(at.year()) && has_bit(months, at.month());
        return days & whole_month & (0 - static_cast<std::uint64_t>(is_allowed));
    }

    /// The first matching wall time at or past `from`, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek(std::int64_t from) const {
        const auto [today, time] = split_wall(from);
        const int this_hour = static_cast<int>(static_cast<unsigned>(time) / 3600);
        if (has_bit(hours, this_hour)) {
            if (const int in_hour = seek_in_hour<D>(static_cast<unsigned>(time - this_hour * 3600)); in_hour >= 0) {
                const std::int64_t day = seek_day<D>(today);
                return day == today ? day * seconds_per_day + (this_hour * 3600 + in_hour)
                                    : first_on<D>(day, first_bit<D>(hours));
            }
        }
        const int hour = nearest_bit<D>(hours, this_hour + step<D>);
        const std::int64_t day = seek_day<D>(today + carry<D>(hour));
        return first_on<D>(day, pick(day == today, hour, first_bit<D>(hours)));
    }

    [[nodiscard]] constexpr int times_per_day() const {
        return std::popcount(hours) * std::popcount(minutes) * std::popcount(seconds);
    }

    /// How many of a day's matches come before its second `time`.
    [[nodiscard]] constexpr int times_before(int time) const {
        const auto below = [](std::uint64_t bits, int value) { return std::popcount(bits & (bit(value) - 1)); };
        const int hour = time / 3600;
        const int minute = time / 60 % 60;
        const int whole_minutes =
            below(hours, hour) * std::popcount(minutes) + (has_bit(hours, hour) ? below(minutes, minute) : 0);
        const bool is_in_minute = has_bit(hours, hour) && has_bit(minutes, minute);
        return whole_minutes * std::popcount(seconds) + (is_in_minute ? below(seconds, time % 60) : 0);
    }

    /// The second of the day of the match that has `count` others before it.
    [[nodiscard]] constexpr int time_after(int count) const {
        const auto take = [&](std::uint64_t bits) {
            const int size = count == 0 ? 1 : std::popcount(bits);
            const int value = nth_bit<direction::forward>(bits, count % size);
            count /= size;
            return value;
        };
        const int second = take(seconds);
        const int minute = take(minutes);
        return take(hours) * 3600 + minute * 60 + second;
    }

    /// How many matches lie from `match`, which is one, to the wall time `last` of the same day.
    [[nodiscard]] constexpr std::int64_t matches_between(std::int64_t match, std::int64_t last) const {
        return times_before(split_wall(last).second + 1) - times_before(split_wall(match).second);
    }

private:
    /// A field that has run out carries into the one above it.
    template <direction D>
    static constexpr int carry(int found) {
        return step<D> * static_cast<int>(found == no_bit<D>);
    }

    /// The first match at or past `from` in one hour, as seconds into that hour; or -1.
    template <direction D>
    [[nodiscard]] constexpr int seek_in_hour(unsigned from) const {
        const int this_minute = static_cast<int>(from / 60);
        const int second = nearest_bit<D>(seconds, static_cast<int>(from % 60));
        const int minute = nearest_bit<D>(minutes, this_minute + carry<D>(second));
        return minute == no_bit<D> ? -1 : minute * 60 + pick(minute == this_minute, second, first_bit<D>(seconds));
    }

    template <direction D>
    [[nodiscard]] constexpr std::int64_t first_on(std::int64_t day, int hour) const {
        const int time = hour * 3600 + first_bit<D>(minutes) * 60 + first_bit<D>(seconds);
        return day == beyond<D> ? day : day * seconds_per_day + time;
    }

    /// Moves each of `days` that is a Saturday or a Sunday to the nearest weekday within the month.
    static constexpr std::uint64_t off_weekends(std::uint64_t days, int first_weekday, int length) {
        const std::uint64_t saturdays = days & as_month_days(bit(6) * each_week, first_weekday);
        const std::uint64_t sundays = days & as_month_days(bit(0) * each_week, first_weekday);
        const std::uint64_t turned_back = (saturdays & bit(1)) << 2U | (sundays & bit(length)) >> 2U;
        return (days ^ saturdays ^ sundays) | saturdays >> 1U | sundays << 1U | turned_back;
    }

    /// Adds to `by_date` what the rule says of weekdays.
    [[nodiscard]] constexpr std::uint64_t with_weekdays(std::uint64_t by_date, int first_weekday, int length) const {
        if ((nearest_days | nearest_from_end) != 0) {
            const std::uint64_t wanted = nearest_days | nearest_from_end >> (31 - length);
            by_date |= off_weekends(wanted & bit_range(1, length), first_weekday, length);
        }
        const std::uint64_t by_weekday =
            as_month_days(weekdays, first_weekday) |
            (as_month_days(last_weekdays * each_week, first_weekday) & one_week << (length - 6));
        return either_day ? by_date | by_weekday : by_date & by_weekday;
    }

    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek_day(std::int64_t from) const {
        if (!by_weekday_alone) {
            return seek_date<D>(from);
        }
        // All five weeks are alike here, so from the second one the search cannot run off either end.
        const int weekday = weekday_of(from) + 7;
        return from + nearest_bit<D>(weekdays, weekday) - weekday;
    }

    template <direction D>
    [[nodiscard]] constexpr std::int64_t seek_date(std::int64_t from) const {
        month_cursor at{from};
        int day = static_cast<int>(from - at.first_day()) + 1;
        const int last_year = at.year() + step<D> * (years_to_repeat + 1);
        for (;; day = edge_bit<D>) {
            if (const int found = nearest_bit<D>(days_in(at), day); found != no_bit<D>) {
                return at.first_day() + found - 1;
            }
            const int month = nearest_bit<D>(months, at.month() + step<D>);
            if (month != no_bit<D> && allows_year(at.year())) {
                at.go_to_month(month);
                continue;
            }
            const int year = has_years ? years.nearest<D>(at.year() + step<D>) : at.year() + step<D>;
            if (year == (has_years ? 0 : last_year)) {
                return beyond<D>;
            }
            at = month_cursor{year, first_bit<D>(months)};
        }
    }

    [[nodiscard]] constexpr bool allows_year(int year) const { return !has_years || years.contains(year); }
};

}  // namespace nextfire::detail
