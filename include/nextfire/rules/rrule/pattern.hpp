#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include <nextfire/rules/cron/fields.hpp>
#include <nextfire/rules/rrule/as_cron.hpp>
#include <nextfire/rules/rrule/days.hpp>
#include <nextfire/rules/rrule/parts.hpp>
#include <nextfire/rules/rrule/periods.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire::detail {

/// The wall times of one RRULE, and the search over them. No search walks from DTSTART.
///
/// A cron rule proposes a time. Whatever else the rule says either accepts it, or leaps to the next time that it could
/// accept, and cron proposes again.
class rrule_pattern {
public:
    /// Fill these in, then call `compile`.
    rrule_parts parts{};

    /// No search takes more steps than this. `resolve` sets it.
    std::int64_t longest_search = 0;

    /// It tells `next_fire` to follow RFC 5545.
    static constexpr bool is_icalendar = true;

    /// Makes the search ready. `COUNT` is left to `end_at`.
    void compile() {
        write_as_cron(parts, fields_);
        moves_days_ = moves_days(parts);
        checks_days_ = has_days_beyond_cron(parts);
        checks_periods_ = has_interval_beyond_cron(parts) || !parts.positions.empty() || moves_days_;
        periods_ = checks_periods_ ? rrule_periods{parts} : rrule_periods{};
        open_ = {std::max<std::int64_t>(parts.start.value_or(first_wall), first_wall), last_wall};
        if (parts.until) {
            // An instant only gives a rough end here, since a zone may be more than a day from UTC.
            end_at(floor_div(last_ms_of(*parts.until), 1000) + (parts.utc_until() ? 2 * seconds_per_day : 0));
        }
        if (fields_.seconds == 0 || fields_.minutes == 0 || fields_.hours == 0 || fields_.months == 0 ||
            picks_nothing()) {
            open_.last = parts.start.value_or(first_wall) - 1;
        }
    }

    /// Drops the matches after `wall`.
    void end_at(std::int64_t wall) { open_.last = std::min<std::int64_t>(open_.last, wall); }

    /// The same matches, and those before 1970, 400 years later for each of `cycles`. It has a DTSTART.
    [[nodiscard]] rrule_pattern postponed(std::int64_t cycles) const {
        const std::int64_t delay = cycles * days_per_cycle * seconds_per_day;
        rrule_pattern later = *this;
        later.parts.start = *parts.start + delay;
        later.open_ = {*later.parts.start, open_.last + delay};
        later.periods_ = rrule_periods{later.parts};
        return later;
    }

    friend bool operator==(const rrule_pattern& a, const rrule_pattern& b) { return a.parts == b.parts; }

    /// No match lies outside these wall times.
    [[nodiscard]] wall_span open() const { return open_; }

    /// The cron rule that proposes times.
    [[nodiscard]] const cron_fields& as_cron() const { return fields_; }

    /// Whether the matches are just those of `as_cron` within `open`.
    [[nodiscard]] bool is_cron() const { return !checks_days_ && !checks_periods_; }

    /// Whether the days that it chooses depend on the month or the year, and not just on the week.
    [[nodiscard]] bool follows_calendar() const {
        return !fields_.by_weekday_alone || checks_days_ || parts.unit >= rrule_unit::month;
    }

    /// Whether each day that the BY parts choose has a match, whatever `INTERVAL` is.
    [[nodiscard]] bool meets_every_day() const {
        return parts.interval * length_of(parts.unit) <= seconds_per_day && !parts.limits_times();
    }

    /// A number of days after which the matches repeat, or else one that takes any search to its end.
    [[nodiscard]] std::int64_t days_to_repeat() const {
        return std::min<std::int64_t>(parts.interval * (follows_calendar() ? days_per_cycle : 7), 2 * end_day);
    }

    [[nodiscard]] nextfire::rhythm rhythm() const {
        // A step that does not divide the hour meets the minutes or seconds that are named only in some hours.
        const std::int64_t step = parts.interval * length_of(parts.unit);
        const bool is_hourly = (step <= 3600 && (3600 % step == 0 || !parts.limits_times())) ||
                               (parts.unit >= rrule_unit::day && parts.positions.empty());
        return is_hourly && fields_.hours == all_hours ? nextfire::rhythm::all_day : nextfire::rhythm::fixed_times;
    }

    /// The first matching wall time at or past `from`, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] std::int64_t seek(std::int64_t from) const {
        return seek_before<D>(from, beyond<D>);
    }

    /// The same, but it need not look at `end` or past it.
    template <direction D>
    [[nodiscard]] std::int64_t seek_before(std::int64_t from, std::int64_t end) const {
        std::int64_t leaps_left = INT64_MAX;
        return seek<D>(from, leaps_left, end);
    }

    /// The same, but it gives up when it has used `leaps_left`.
    template <direction D>
    [[nodiscard]] std::int64_t seek(std::int64_t from, std::int64_t& leaps_left, std::int64_t end = beyond<D>) const {
        from = farther<D>(from, open_.entry<D>());
        end = nearer<D>(end, open_.exit<D>());
        if (!precedes<D>(from, end)) {
            return beyond<D>;
        }
        const std::int64_t match = is_cron() ? fields_.seek<D>(from) : seek_beyond_cron<D>(from, end, leaps_left);
        return precedes<D>(match, end) ? match : beyond<D>;
    }

    /// How many matches lie from `match`, which is one, to the wall time `last` of the same day.
    [[nodiscard]] std::int64_t matches_between(std::int64_t match, std::int64_t last) const {
        if (is_cron()) {
            return fields_.matches_between(match, std::min<std::int64_t>(last, open_.last));
        }
        std::int64_t count = 1;
        while (match < last && (match = seek<direction::forward>(match + 1)) <= last) {
            ++count;
        }
        return count;
    }

private:
    /// Periods of a day or less all hold equally many times, so `BYSETPOS` picks from each of them or from none.
    [[nodiscard]] bool picks_nothing() const {
        if (parts.positions.empty() || parts.unit > rrule_unit::day) {
            return false;
        }
        const int size = (parts.unit > rrule_unit::hour ? std::popcount(fields_.hours) : 1) *
                         (parts.unit > rrule_unit::minute ? std::popcount(fields_.minutes) : 1) *
                         (parts.unit > rrule_unit::second ? std::popcount(fields_.seconds) : 1);
        return pick_index<direction::forward>(0, size) == beyond<direction::forward>;
    }

    template <direction D>
    [[nodiscard]] std::int64_t seek_beyond_cron(std::int64_t from, std::int64_t end, std::int64_t& leaps_left) const {
        // What has no match for one whole repeat has none at all.
        const std::int64_t days = meets_every_day() ? days_per_cycle : days_to_repeat();
        end = nearer<D>(from + step<D> * (days + 2) * seconds_per_day, end);
        if (moves_days_) {
            return seek_moved<D>(from, end, leaps_left);
        }
        while (precedes<D>(from, end) && --leaps_left >= 0) {
            const std::int64_t proposed = fields_.seek<D>(from);
            if (!precedes<D>(proposed, end)) {
                break;
            }
            const wall_span period = checks_periods_ ? periods_.nearest<D>(proposed) : open_;
            from = farther<D>(proposed, period.entry<D>());
            from = from == proposed && checks_days_ ? first_on_chosen_day<D>(proposed) : from;
            if (from != proposed) {
                continue;
            }
            const std::int64_t match = parts.positions.empty() ? proposed : seek_in<D>(period, proposed);
            if (match != beyond<D>) {
                return match;
            }
            from = period.exit<D>();
        }
        return beyond<D>;
    }

    /// `wall` if its day is chosen; otherwise the start of the next that is, or of the next month.
    template <direction D>
    [[nodiscard]] std::int64_t first_on_chosen_day(std::int64_t wall) const {
        const std::int64_t today = split_wall(wall).day;
        const month_cursor month{today};
        const std::int64_t day = nearest_day_in<D>(month, rrule_month{parts, month}.days(), today);
        return day == today ? wall : day * seconds_per_day + (is_forward<D> ? 0 : seconds_per_day - 1);
    }

    /// `SKIP` can move a match to the day beside its period, so this looks at each period that comes that near.
    template <direction D>
    [[nodiscard]] std::int64_t seek_moved(std::int64_t from, std::int64_t end, std::int64_t& leaps_left) const {
        constexpr std::int64_t one_day = step<D> * seconds_per_day;
        std::int64_t best = beyond<D>;
        for (std::int64_t at = std::max<std::int64_t>(from - one_day, open_.first); --leaps_left >= 0;) {
            const wall_span period = periods_.nearest<D>(at);
            if (!precedes<D>(period.entry<D>() - one_day, nearer<D>(best, end))) {
                break;
            }
            best = nearer<D>(best, seek_in<D>(period, from));
            at = period.exit<D>();
            if (at < open_.first) {
                break;
            }
        }
        return best;
    }

    /// The first match at or past `from` that `period` gives. Its times are numbered in order, but never listed.
    template <direction D>
    [[nodiscard]] std::int64_t seek_in(wall_span period, std::int64_t from) const {
        const rrule_period_days days{
            parts, {floor_div(period.first, seconds_per_day), floor_div(period.last, seconds_per_day)}, moves_days_};
        const bool is_short = parts.unit < rrule_unit::day;
        const int passed = is_short ? fields_.times_before(split_wall(period.first).second) : 0;
        const int per_day =
            is_short ? fields_.times_before(split_wall(period.last).second + 1) - passed : fields_.times_per_day();

        const auto [today, second] = split_wall(from);
        const std::int64_t days_before = days.count_before(today);
        const bool has_today = days_before < days.size() && days[days_before] == today;
        const int times_before = has_today ? fields_.times_before(second + (is_forward<D> ? 0 : 1)) - passed : 0;
        const std::int64_t index =
            pick_index<D>(days_before * per_day + times_before - (is_forward<D> ? 0 : 1), days.size() * per_day);
        if (index == beyond<D>) {
            return index;
        }
        return days[index / per_day] * seconds_per_day + fields_.time_after(passed + static_cast<int>(index % per_day));
    }

    /// The first index at or past `from` that `BYSETPOS` picks among `size` times, or `beyond<D>`.
    template <direction D>
    [[nodiscard]] std::int64_t pick_index(std::int64_t from, std::int64_t size) const {
        const auto if_valid = [&](std::int64_t index) {
            return index >= 0 && index < size && !precedes<D>(index, from) ? index : beyond<D>;
        };
        std::int64_t best = parts.positions.empty() ? if_valid(from) : beyond<D>;
        for (const int place : parts.positions) {
            best = nearer<D>(best, if_valid(place > 0 ? place - 1 : size + place));
        }
        return best;
    }

    cron_fields fields_{};
    wall_span open_{0, -1};
    rrule_periods periods_{};
    bool checks_periods_ = false;
    bool checks_days_ = false;
    bool moves_days_ = false;
};

}  // namespace nextfire::detail
