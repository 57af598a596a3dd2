#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/spacing.hpp>
#include <nextfire/schedule/member.hpp>
#include <nextfire/schedule/member_facts.hpp>
#include <nextfire/schedule/search.hpp>

namespace nextfire::detail {

/// Checks `min_period` between the members of a union, each of which keeps it alone.
///
/// It accepts only what it can show to be safe: from the times of day, or else by walking each pair of members through
/// every kind of year. A union too tangled for either is refused.
class union_spacing {
public:
    union_spacing(const members& all, std::int64_t least) : all_{all}, least_{least} {}

    [[gnu::cold, gnu::noinline]] bool check(std::string_view text, diagnosis& mistakes) {
        for (const members& one : all_) {
            if (needs_origin(*one)) {
                return mistakes.fail(text,
                                     "an interval with no origin can fall at any distance from the other rules, "
                                     "but fires must be at least {} apart; give it a 'from'",
                                     {duration_text(least_)});
            }
        }
        if (times_of_day_keep_apart()) {
            return true;
        }
        for (const members* a = all_.begin(); a != all_.end(); ++a) {
            for (const members* b = all_.begin(); b != all_.end(); ++b) {
                const std::int64_t spacing = a == b ? 0 : spacing_below(**a, **b);
                if (spacing != 0) {
                    return too_often(text, spacing, least_, mistakes);
                }
                if (steps_left_ <= 0) {
                    return mistakes.fail(text,
                                         "these rules are too many or too dense to show that their fires stay {} "
                                         "apart; use fewer, or give them the same zone and minutes",
                                         {duration_text(least_)});
                }
            }
        }
        return true;
    }

private:
    static constexpr auto forward = direction::forward;

    static bool share_a_clock(const member& a, const member& b) {
        return a.has_zone == b.has_zone && a.own_zone == b.own_zone && !rule_if<elapsed_rule>(a) &&
               !rule_if<elapsed_rule>(b);
    }

    static rule_view view_of(const member& one) {
        return rule_if<cron>(one) ? rule_view{*rule_if<cron>(one)} : rule_view{std::get<frequency>(one.rule)};
    }

    /// Marks each second of the day at which `one` can fire. False if they differ from day to day.
    [[gnu::cold, gnu::noinline]] bool mark_times(const member& one, std::string& marks) {
        if (const auto* rule = rule_if<frequency>(one)) {
            const frequency_grid& grid = access::inside(*rule);
            if (grid.is_even_grid() && seconds_per_day % grid.period() != 0) {
                return false;
            }
        }
        const rule_view rule = view_of(one);
        const std::int64_t first = rule.seek(0);
        for (std::int64_t wall = first; wall <= last_wall && wall < first + seconds_per_day;
             wall = rule.seek(wall + 1)) {
            marks[static_cast<std::size_t>(wall % seconds_per_day)] = 1;
            --steps_left_;
        }
        return steps_left_ > 0;
    }

    /// Whether the fires would keep apart even if every member fired on every day.
    [[gnu::cold, gnu::noinline]] bool times_of_day_keep_apart() {
        std::string marks(seconds_per_day, 0);
        for (const members& one : all_) {
            if (!share_a_clock(*one, **all_.begin()) || !mark_times(*one, marks)) {
                return false;
            }
        }
        std::int64_t last = -1;
        for (std::int64_t second = 0; second < 2 * seconds_per_day; ++second) {
            if (marks[static_cast<std::size_t>(second % seconds_per_day)] != 0) {
                if (last >= 0 && (second - last) * 1000 < least_) {
                    return false;
                }
                last = second;
            }
        }
        return true;
    }

    /// The first fire at or after `from`, with no regard to limits. On the wall clock DST squeezes no gap.
    [[gnu::cold, gnu::noinline]] std::int64_t seek(const member& one, std::int64_t from, bool on_wall_clock) {
        --steps_left_;
        if (from > last_written_ms) {
            return beyond<forward>;
        }
        if (!on_wall_clock) {
            return seek_rule<forward>(one, {}, from, last_written_ms);
        }
        const std::int64_t wall = view_of(one).seek((from + 999) / 1000);
        return wall == beyond<forward> ? wall : wall * 1000;
    }

    /// The time from a fire of `a` to one of `b` that follows it too soon, or 0.
    [[gnu::cold, gnu::noinline]] std::int64_t spacing_below(const member& a, const member& b) {
        const bool on_wall_clock = share_a_clock(a, b);
        // Long enough for every kind of year, from when both members have begun. Zones' old rules are left out.
        constexpr std::int64_t years = (years_to_repeat + 1) * std::int64_t{366} * ms_per_day;
        constexpr std::int64_t year_2025 = day_number(civil_date{2025, 1, 1}) * ms_per_day;
        const std::int64_t start = is_one_shot(a) || is_one_shot(b) ? 0 : year_2025;
        std::int64_t fire = seek(a, start, on_wall_clock);
        const std::int64_t end = farther<forward>(fire, seek(b, start, on_wall_clock)) + years;
        while (fire <= end && steps_left_ > 0) {
            const std::int64_t following = seek(b, fire + 1, on_wall_clock);
            if (following == beyond<forward>) {
                break;
            }
            if (following - fire < least_) {
                return following - fire;
            }
            fire = seek(a, following - least_ + 1, on_wall_clock);
        }
        return 0;
    }

    const members& all_;
    std::int64_t least_;
    std::int64_t steps_left_ = 4'000'000;  // A fraction of a second.
};

}  // namespace nextfire::detail
