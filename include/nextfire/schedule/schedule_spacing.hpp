#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/spacing.hpp>
#include <nextfire/schedule/daily_times.hpp>
#include <nextfire/schedule/entry_facts.hpp>
#include <nextfire/schedule/repetition.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/schedule/search_cost.hpp>

namespace nextfire::detail {

/// Checks `min_period`, within each entry and between them.
///
/// It accepts only what it can show to be safe: from the times of day, or else by walking the fires until they
/// repeat. What is too tangled for either is refused.
class schedule_spacing {
public:
    schedule_spacing(std::int64_t least, diagnosis& mistakes) : least_{least}, walk_{least}, mistakes_{mistakes} {}

    /// `text` is the rule of `one`.
    bool check_entry(const rule_list& one, std::string_view text) {
        const auto by_times_of_day = [&] { return times_of_day_keep_apart(one) || walk(*one, *one, text); };
        const auto by_first_days = [&](const auto& rule) {
            return one->rolls() ? by_times_of_day()
                                : check_spacing(rule, text, std::chrono::milliseconds{least_}, mistakes_);
        };
        return visit_rule(*one, overloaded{[&](const wall_rule auto& rule) { return by_first_days(rule); },
                                           [&](const calendar_event& event) { return by_first_days(event.times); },
                                           [&](const business_day_rule& /*rule*/) { return by_times_of_day(); },
                                           [&](const recurrence& set) {
                                               const bool is_one_rule =
                                                   set.rules.size() == 1 && set.added.empty() && !one->rolls();
                                               return (is_one_rule && plainly_keeps_apart(set.rules.front(), least_)) ||
                                                      by_times_of_day();
                                           },
                                           [&](const elapsed_rule& rule) {
                                               return rule.is_once() || rule.period >= least_ ||
                                                      too_often(text, rule.period, least_, mistakes_);
                                           }});
    }

    /// Each of `all` has passed `check_entry`.
    bool check_union(const rule_list& all, std::string_view text) {
        if (std::any_of(all.begin(), all.end(), [](const rule_list& one) { return needs_origin(*one); })) {
            return mistakes_.fail(text,
                                  "an interval with no origin can fall at any distance from the other rules, "
                                  "but fires must be at least {} apart; give it a 'from'",
                                  {duration_text(least_)});
        }
        if (times_of_day_keep_apart(all)) {
            return true;
        }
        for (const rule_list& a : all) {
            for (const rule_list& b : all) {
                if (&a != &b && !walk(*a, *b, text)) {
                    return false;
                }
            }
        }
        return true;
    }

private:
    static constexpr auto forward = direction::forward;

    static bool has_walls_alone(const rule_entry& one) {
        return rule_if<elapsed_rule>(one) == nullptr && !lists_instants(one);
    }

    static bool share_a_clock(const rule_entry& a, const rule_entry& b) {
        return a.has_zone == b.has_zone && a.own_zone == b.own_zone && has_walls_alone(a) && has_walls_alone(b);
    }

    /// After this millisecond, `one` lists no single date.
    static std::int64_t settled_from(const rule_entry& one) {
        const auto* set = rule_if<recurrence>(one);
        return (std::max)(set ? set->last_listed_day() : 0, one.adjusted ? one.adjusted->last_holiday() : 0) *
               ms_per_day;
    }

    /// Adds each millisecond of the day at which `one` can fire. False if they are not known, or are too many.
    bool add_times(const rule_entry& one, std::vector<std::int64_t>& times) {
        return all_daily_times(one, [&](rule_view rule) {
            const std::int64_t first = rule.seek(0);
            for (std::int64_t wall = first; wall <= last_wall && wall < first + seconds_per_day;
                 wall = rule.seek(wall + 1)) {
                times.push_back(floor_mod(wall * 1000 + one.shift(), ms_per_day));
                if (!walk_.spend(2)) {
                    return false;
                }
            }
            return true;
        });
    }

    /// Whether the fires would keep apart even if every entry fired on every day.
    bool times_of_day_keep_apart(const rule_list& all) {
        std::vector<std::int64_t> times;
        for (const rule_list& one : all) {
            if (!share_a_clock(*one, **all.begin()) || !add_times(*one, times)) {
                return false;
            }
        }
        std::sort(times.begin(), times.end());
        if (!times.empty()) {
            times.push_back(times.front() + ms_per_day);
        }
        const auto is_too_close = [&](std::int64_t a, std::int64_t b) { return a != b && b - a < least_; };
        return std::adjacent_find(times.begin(), times.end(), is_too_close) == times.end();
    }

    /// The first fire at or after `from`, with no regard to limits. On the wall clock DST squeezes no gap.
    std::int64_t seek(const rule_entry& one, std::int64_t from, bool on_wall_clock) {
        const std::int64_t start = std::clamp<std::int64_t>(from - one.shift(), 0, last_written_ms);
        const entry_walls walls{one, one.own_zone};
        const std::int64_t fire =
            on_wall_clock ? rule_view{walls}.seek_ms(start) : seek_rule<forward>(one, {}, start, last_written_ms);
        walk_.spend(static_cast<std::int64_t>(search_bound{one}.of_rule_search(start, fire)) - 1);
        return fire == beyond<forward> || fire + one.shift() < from ? beyond<forward> : fire + one.shift();
    }

    /// Refuses `text` if a fire of `b` can follow one of `a` too soon.
    bool walk(const rule_entry& a, const rule_entry& b, std::string_view text) {
        // Zones' old rules are left out, unless a rule names times of its own.
        constexpr std::int64_t year_2025 = day_number(civil_date{2025, 1, 1}) * ms_per_day;
        const auto may_be_past = [](const rule_entry& one) {
            return is_one_shot(one) || rule_if<recurrence>(one) != nullptr;
        };
        const bool on_wall_clock = share_a_clock(a, b);
        const auto seeker = [&](const rule_entry& one) {
            return [this, &one, on_wall_clock](std::int64_t from) { return seek(one, from, on_wall_clock); };
        };
        const walk_range range{may_be_past(a) || may_be_past(b) ? 0 : year_2025,
                               (std::max)(settled_from(a), settled_from(b)),
                               repetition{a, {}, {}}.days_to_repeat_with({b, {}, {}})};
        return walk_.check(seeker(a), seeker(b), range, text, mistakes_);
    }

    std::int64_t least_;
    spacing_walk walk_;
    diagnosis& mistakes_;
};

}  // namespace nextfire::detail
