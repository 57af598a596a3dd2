#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/schedule/daily_times.hpp>
#include <nextfire/schedule/next_fire.hpp>
#include <nextfire/schedule/rule_entry.hpp>

namespace nextfire::detail {

/// After how long the fires of an entry, less its daily spans and excluded rules, repeat themselves.
///
/// Limits can remove every fire, as in "0 9 * * * during 10:00-11:00". A search that has kept nothing for one whole
/// repeat can then skip the rest, in place of visiting each day to the year 9999. Times are in milliseconds.
class repetition {
public:
    /// Of some rules of days alone.
    repetition(const day_rules& rules, zone place) : zone_{place} { add(rules); }

    repetition(const rule_entry& one, const limits& limited, zone place) : repetition{limited.excluded_days, place} {
        visit_rule(one, [&](const auto& rule) { add(rule); });
        if (one.uses_business_days()) {
            add(*one.adjusted);
        }
        misses_hours_ = !limited.hours.empty() && (limited.widest_hours() == 0 || misses_hours(one, limited));
    }

    /// The repeat, apart from what the calendar adds.
    [[nodiscard]] std::int64_t days() const { return days_; }

    /// After how many days these fires and those of `other` repeat together, and have met every kind of year.
    [[nodiscard]] std::int64_t days_to_repeat_with(const repetition& other) const {
        repetition both = *this;
        both.add_days(other.days_);
        const bool follows_calendar = follows_calendar_ || other.follows_calendar_;
        return follows_calendar ? both.days_to_repeat() : (std::max)(both.days_, days_to_meet_each_year);
    }

    /// At most how many days a search visits before it has skipped to its end, if nothing is ever kept.
    [[nodiscard]] std::int64_t most_days_visited(bool is_zone_known) const {
        constexpr std::int64_t latest_listed_change = day_number(civil_date{2100, 1, 1}) * ms_per_day;
        const std::int64_t settled =
            std::max<std::int64_t>(is_zone_known ? zone_settled() : latest_listed_change, settled_);
        const std::int64_t days = std::min<std::int64_t>(settled / ms_per_day + days_to_repeat(), end_day);
        // It looks again after each change of offset, and a year seldom has more than two.
        constexpr std::int64_t days_around_change = 14;
        if (misses_hours_) {
            return days / 180 * days_around_change;
        }
        const std::int64_t between_changes = settled_ / ms_per_day + days / 180 * (days_ + days_around_change);
        return follows_calendar_ ? days : std::min<std::int64_t>(days, between_changes);
    }

    /// Where to go on, if nothing has been kept from `barren_since` up to `time`.
    template <direction D>
    [[nodiscard]] std::int64_t skip(std::int64_t barren_since, std::int64_t time) const {
        const auto skip_within = [&](std::int64_t first, std::int64_t last, std::int64_t repeat_days) {
            const std::int64_t counted_from = farther<D>(barren_since, is_forward<D> ? first : last);
            if (precedes<D>(counted_from + step<D> * repeat_days * ms_per_day, time)) {
                time = farther<D>(time, is_forward<D> ? last : first);
            }
        };
        // Between two changes of offset one day is like another, unless months matter.
        const offset_span span = span_of(zone_, time / 1000);
        const std::int64_t calm_from = bounded_ms(span.begin + 2 * max_offset);
        const std::int64_t calm_until = bounded_ms(span.end - 2 * max_offset);
        if (misses_hours_) {
            skip_within(calm_from, calm_until, 0);
        } else if (!follows_calendar_) {
            skip_within(std::max<std::int64_t>(calm_from, settled_), calm_until, days_);
        }
        skip_within(std::max<std::int64_t>(zone_settled(), settled_), last_written_ms, days_to_repeat());
        return time;
    }

    /// A time in seconds as milliseconds, held within the years that have fires.
    static constexpr std::int64_t bounded_ms(std::int64_t seconds) {
        return std::clamp<std::int64_t>(seconds, 0, end_day * seconds_per_day) * 1000;
    }

private:
    [[nodiscard]] std::int64_t zone_settled() const {
        const zone_data* data = data_of(zone_);
        return bounded_ms(data ? data->offsets.settled_from() + 2 * max_offset : 0);
    }

    /// With the calendar and the zone. If the count of days fits the week, a few decades show all that can happen.
    [[nodiscard]] std::int64_t days_to_repeat() const {
        return 7 % days_ == 0 ? days_to_meet_each_year : common_multiple(days_, days_per_cycle);
    }

    /// Whether the daily spans hold none of the times of `rule`, which has the same ones on each of its days.
    static bool misses_hours(rule_view rule, const limits& limited) {
        const std::int64_t first = rule.seek(0);
        for (std::int64_t wall = first; wall <= last_wall && wall < first + seconds_per_day;) {
            const std::int64_t kept = limited.pass_to_hours<direction::forward>(wall * 1000);
            if (kept == wall * 1000) {
                return false;
            }
            wall = rule.seek((kept + 999) / 1000);
        }
        return first <= last_wall;
    }

    static bool misses_hours(const rule_entry& one, const limits& limited) {
        return all_daily_times(one, [&](rule_view rule) { return misses_hours(rule, limited); });
    }

    /// Of two counts of days. Past the last day it no longer matters how far.
    static constexpr std::int64_t common_multiple(std::int64_t a, std::int64_t b) {
        return std::min<std::int64_t>(a / std::gcd(a, b) * std::min<std::int64_t>(b, end_day), end_day);
    }

    void add_days(std::int64_t days) { days_ = common_multiple(days_, days); }
    void add_period(std::int64_t ms) { add_days(ms / std::gcd(ms, ms_per_day)); }
    void settle_on(std::int64_t day) { settled_ = std::max<std::int64_t>(settled_, (day + 2) * ms_per_day); }

    void add(const cron& rule) { add(access::inside(rule)); }
    void add(const frequency& rule) { add(access::inside(rule)); }
    void add(const calendar_event& event) { add(event.times); }
    void add(const business_day_rule& rule) { add(rule.months); }

    void add(const day_rules& rules) {
        rules.for_each([this](const auto& rule) { this->add(rule); });
    }

    void add(const cron_fields& fields) {
        add_days(fields.any_weekday() ? 1 : 7);
        follows_calendar_ = follows_calendar_ || !fields.by_weekday_alone;
        if (fields.has_years) {
            settle_on(day_number(civil_date{fields.years.nearest<direction::backward>(last_cron_year), 12, 31}) + 1);
        }
    }

    void add(const frequency_grid& grid) {
        settle_on(grid.origin);
        if (grid.is_even_grid()) {
            add_period(grid.period() * 1000);
        } else if (grid.unit == frequency_unit::month) {
            add_days(12 % grid.count == 0 ? 1 : days_per_cycle * grid.count);
            follows_calendar_ = true;
        } else {
            add_days(std::int64_t{grid.count} * (grid.unit == frequency_unit::week ? 7 : 1));
        }
    }

    void add(const elapsed_rule& rule) {
        if (!rule.is_once()) {
            add_period(rule.period);
        } else {
            days_ = end_day;
        }
    }

    void add(const recurrence& set) {
        for (const rrule_pattern& rule : set.rules) {
            add(rule.as_cron());
            add_days(rule.is_cron() ? 1 : rule.days_to_repeat());
            follows_calendar_ = follows_calendar_ || rule.follows_calendar();
            settle_on(floor_div(rule.open().last < last_wall ? rule.open().last : rule.open().first, seconds_per_day));
        }
        settle_on(set.last_listed_day());
    }

    /// Call it last: a roll carries what came before into the following year.
    void add(const adjustments& adjusted) {
        add_days(7);
        add(adjusted.calendar.holiday_rules);
        settle_on(adjusted.last_holiday());
        settled_ += longest_roll * ms_per_day;
        follows_calendar_ = follows_calendar_ || adjusted.roll == roll_convention::modified_following;
        // What rolls over New Year depends on two years, and only the whole cycle shows every pair.
        add_days(follows_calendar_ && adjusted.roll ? days_per_cycle : 1);
    }

    zone zone_;
    std::int64_t days_ = 1;          ///< The repeat, apart from what the calendar adds.
    std::int64_t settled_ = 0;       ///< From here on, no rule begins and no year field tells one year from another.
    bool misses_hours_ = false;      ///< Only a fire that a gap moves can be kept.
    bool follows_calendar_ = false;  ///< Months matter, and not just a count of days.
};

}  // namespace nextfire::detail
