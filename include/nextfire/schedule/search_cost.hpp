#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <nextfire/rules/rrule/resolve.hpp>
#include <nextfire/schedule/search.hpp>

// A search is exact, so it is slow where it must pass over centuries that have no fire. These bound the steps of the
// longest search of a schedule, from any time, so that one which could take a second is refused. A step is one fire
// that is found and removed, about 50 ns.

namespace nextfire::detail {

inline constexpr double most_search_steps = 9'000'000;

inline constexpr const char* too_slow_to_search =
    "too many rules of this schedule can go for centuries with no fire, so a search could take over a second; leave "
    "those rules out, or widen their 'during', 'except days' and 'holidays days'";

/// At most how many steps of `stride` round a circle of length `cycle` it takes to land in any arc of length `width`.
/// Empty if some arc is never met. Each remainder of Euclid's algorithm is how near some count of steps comes to its
/// start.
inline std::optional<std::int64_t> steps_to_sweep(std::int64_t cycle, std::int64_t stride, std::int64_t width) {
    std::int64_t steps = 1;
    std::int64_t steps_before = 0;
    for (std::int64_t gap = cycle, nearest = stride % cycle; gap > width; gap = std::exchange(nearest, gap % nearest)) {
        if (nearest == 0) {
            return std::nullopt;
        }
        steps_before = std::exchange(steps, gap / nearest * steps + steps_before);
    }
    return steps + steps_before;
}

/// Bounds the longest search of one entry.
class search_bound {
public:
    explicit search_bound(const rule_entry& one) : entry_{one} {
        if (const auto* set = rule_if<recurrence>(one)) {
            add_recurrence(*set);
        }
        if (one.uses_business_days()) {
            // A union asks each entry up to three times, and a calendar is scanned whatever the limit.
            scan_per_day_ = 3 * (1 + static_cast<double>(one.adjusted->calendar.holiday_rules.size()) / 2) / 30;
            per_step_ *= 3;
        }
        if (const auto* elapsed = rule_if<elapsed_rule>(one); elapsed != nullptr && elapsed->needs_zone()) {
            per_step_ *= 1.5;  // Its origin is looked up each time.
        }
        if (one.policy.gap == in_gap::skip) {
            add_gaps();
        }
        if (filters()) {
            const limits& limited = *one.limited;
            per_month_ = static_cast<double>(limited.excluded_days.size()) / 2;
            const auto leaps_per_day = static_cast<double>((std::max)(limited.hours.size(), std::size_t{1}));
            filter_per_day_ = (std::min)(leaps_per_day, most_fires_per_day()) * per_step_ + per_month_ / 30;
        }
    }

    /// If it had to visit every day to the year 9999.
    [[nodiscard]] double at_worst() const { return fixed_ + end_day * (scan_per_day_ + filter_per_day_); }

    /// Of one search of the rule alone, which went from the millisecond `from` to `fire`.
    [[nodiscard]] double of_rule_search(std::int64_t from, std::int64_t fire) const {
        const std::int64_t days = ((std::min)(fire, last_written_ms) - from) / ms_per_day;
        return per_step_ + static_cast<double>(days) * scan_per_day_ +
               (std::min)(fixed_, static_cast<double>(days) * per_step_);
    }

    /// Given that a search ends with its window, and skips what repeats. Each listed exclusion makes it look afresh.
    [[nodiscard]] double by_repetition() const {
        if (!filters()) {
            return at_worst();
        }
        const limits& limited = *entry_.limited;
        const ms_range window = open_times();
        const auto fresh_starts =
            static_cast<std::int64_t>(1 + limited.spans.ranges().size() + limited.wall_spans.ranges().size());
        const std::int64_t days =
            repetition{entry_, limited, entry_.own_zone}.most_days_visited(entry_.has_zone) * fresh_starts;
        const std::int64_t days_open = (std::max)(window.last - window.first, std::int64_t{0}) / ms_per_day + 1;
        return fixed_ + end_day * scan_per_day_ + static_cast<double>((std::min)(days, days_open)) * filter_per_day_;
    }

    /// Tries to show a bound of about `wanted`, by finding a fire after each stretch of all time that costs so much to
    /// pass over. No search passes a fire, so none costs more than one stretch and the search that followed it. It
    /// gives `by_repetition` where that fails, or would take more than `steps_left`.
    [[nodiscard]] double by_covering(double wanted, double& steps_left) const {
        const double fallback = by_repetition();
        if (fallback <= wanted || fallback == fixed_ || !is_alike_for_every_host()) {
            return fallback;
        }
        const auto stretch = static_cast<std::int64_t>(wanted / (scan_per_day_ + filter_per_day_) + 1) * ms_per_day;
        // A rule that would be refused even with little company is worth a longer look.
        const double allowed = fallback > most_search_steps / 2 ? steps_left / per_step_ : usual_look;
        double longest = 0;
        for (std::int64_t from = 0; from <= last_written_ms && longest < fallback;) {
            if (steps_left <= 0) {
                return fallback;
            }
            const finding found = seek(from, static_cast<std::int64_t>(allowed) + 1);
            longest = (std::max)(longest, found.steps);
            steps_left -= (std::min)(found.steps, allowed * per_step_);
            from = found.fire + stretch;
        }
        return (std::min)(fallback, fixed_ + wanted + longest);
    }

private:
    /// Enough steps to pass month by month over the years that cron can name.
    static constexpr double usual_look = 4000;

    [[nodiscard]] bool filters() const {
        return entry_.limited && (!entry_.limited->hours.empty() || !entry_.limited->excluded_days.empty());
    }

    [[nodiscard]] ms_range open_times() const {
        const ms_range window = entry_.limited->window_in(entry_.own_zone);
        return {(std::max)(window.first, std::int64_t{0}), window.last};
    }

    void add_recurrence(const recurrence& set) {
        for (const rrule_pattern& rule : set.rules) {
            // On average over the years, since the leaps that each step takes are over days that no other step visits.
            const auto leaps = static_cast<double>(leaps_within(rule, 3600) * steps_per_leap(rule.parts));
            per_step_ += rule.is_cron() ? 0.25 : static_cast<double>(steps_per_leap(rule.parts)) + leaps / 3600 / 2;
            fixed_ += static_cast<double>(rule.longest_search);
        }
        per_step_ *= set.rules.size() > 1 ? 2 : 1;
        per_step_ += entry_.rolls() && set.adds_instants() ? static_cast<double>(set.added.size()) : 0;
        // Each EXDATE starts another search, perhaps in all the rounds of `recurrence_walls`.
        fixed_ += static_cast<double>(set.removed.size() * (set.rules.size() + 1)) * (set.rules.size() > 1 ? 6 : 1);
    }

    /// Each year's only match may lie in its gap. In a zone that is not known yet, no search can show that it does not.
    /// A plain rule is let off, since it passes all the gaps in under a millisecond.
    void add_gaps() {
        const double per_day = 2 * per_step_ / 365;
        if (entry_.has_zone) {
            scan_per_day_ += per_day;
        } else if (per_step_ > 1.5) {
            fixed_ += per_day * end_day;
        }
    }

    static double most_matches_per_day(const rrule_pattern& rule) {
        const rrule_parts& parts = rule.parts;
        const auto times = static_cast<double>(rule.as_cron().times_per_day());
        if (parts.unit < rrule_unit::day) {
            return times;
        }
        const double picked =
            static_cast<double>(parts.positions.size() * seconds_per_day) / static_cast<double>(length_of(parts.unit));
        return (parts.positions.empty() ? times : picked) / parts.interval;
    }

    /// On average, where a rule plainly has fewer than one.
    [[nodiscard]] double most_fires_per_day() const {
        constexpr double many = 8;
        if (const auto* elapsed = rule_if<elapsed_rule>(entry_)) {
            return elapsed->is_once() ? 0 : ms_per_day / static_cast<double>(elapsed->period);
        }
        if (const auto* set = rule_if<recurrence>(entry_); set != nullptr && set->rules.size() == 1) {
            return most_matches_per_day(set->rules.front()) + static_cast<double>(set->added.size()) / end_day;
        }
        const auto* rule = rule_if<frequency>(entry_);
        if (rule == nullptr || access::inside(*rule).is_even_grid()) {
            return many;
        }
        const frequency_grid& grid = access::inside(*rule);
        const double share = grid.unit == frequency_unit::day
                                 ? 1
                                 : std::popcount(grid.days) / (grid.unit == frequency_unit::week ? 7.0 : 28.0);
        return share * static_cast<double>(grid.times.size()) / grid.count;
    }

    /// Whether the zone and the origin that a host may supply cannot change on which days the limits keep a fire.
    [[nodiscard]] bool is_alike_for_every_host() const {
        const auto* elapsed = rule_if<elapsed_rule>(entry_);
        if (elapsed == nullptr || !filters() || (entry_.has_zone && elapsed->has_origin)) {
            return true;
        }
        // They only move it to another phase of the limits' cycle, which is no matter if it soon comes to every phase.
        constexpr std::int64_t ten_years = 3653 * ms_per_day;
        const limits& limited = *entry_.limited;
        const std::int64_t cycle = repetition{limited.excluded_days, zone{}}.days() * ms_per_day;
        const std::optional<std::int64_t> fires = steps_to_sweep(cycle, elapsed->period, limited.widest_hours());
        return elapsed->period <= limited.widest_hours() || (fires && *fires <= ten_years / elapsed->period);
    }

    struct finding {
        std::int64_t fire;
        double steps;  ///< Over any limit if the search gave up, or cannot speak for other zones.
    };

    [[nodiscard]] finding seek(std::int64_t from, std::int64_t allowed) const {
        const search_context context{zone{}, 0};
        if (!filters()) {
            const std::int64_t fire = seek_rule<direction::forward>(entry_, context, from, last_written_ms);
            return {fire, of_rule_search(from, fire)};
        }
        limited_search<direction::forward> search{entry_, context};
        search.allow(allowed);
        const std::int64_t fire = search.seek(from, last_written_ms);
        if (search.steps_left() == 0 || (search.has_skipped() && !entry_.has_zone)) {
            return {fire, 2 * most_search_steps};
        }
        const auto steps = static_cast<double>(allowed - search.steps_left());
        return {fire, steps * (per_step_ + per_month_) + of_rule_search(from, fire)};
    }

    const rule_entry& entry_;
    double fixed_ = 0;           ///< What the rule's own search may take.
    double per_step_ = 1;        ///< What one ordinary search of the rule is worth.
    double per_month_ = 0;       ///< For the rules of excluded days.
    double scan_per_day_ = 0;    ///< For each day passed over in search of a business day, or of a match in no gap.
    double filter_per_day_ = 0;  ///< For each day whose fires are removed.
};

/// Whether one search could take more than `most_search_steps`. That of a lone rule with no clause cannot.
inline bool is_too_slow_to_search(const rule_list& all) {
    if (all.is_single() && !all->limited && !all->adjusted && rule_if<recurrence>(*all) == nullptr) {
        return false;
    }
    double at_worst = 0;
    for (const rule_list& one : all) {
        at_worst += search_bound{*one}.at_worst();
    }
    if (at_worst <= most_search_steps) {
        return false;
    }
    const double share = most_search_steps / 2 / static_cast<double>(all.size());
    double total = 0;
    double steps_left = most_search_steps / 4;
    for (const rule_list* one = all.begin(); one != all.end() && total <= most_search_steps; ++one) {
        total += search_bound{**one}.by_covering(share, steps_left);
    }
    return total > most_search_steps;
}

}  // namespace nextfire::detail
