#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <nextfire/core/calendar.hpp>
#include <nextfire/core/compose.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/rules/rule.hpp>

// How close together a rule's matches can be: what `parse_options::min_period` asks.

namespace nextfire::detail {

struct duration_unit {
    std::string_view symbol;
    std::string_view name;
    std::int64_t ms;
};

inline constexpr std::array<duration_unit, 6> duration_units = {{{"w", "week", 7 * ms_per_day},
                                                                 {"d", "day", ms_per_day},
                                                                 {"h", "hour", 3'600'000},
                                                                 {"m", "minute", 60'000},
                                                                 {"s", "second", 1000},
                                                                 {"ms", "millisecond", 1}}};

/// "1h30m"
inline std::string duration_text(std::int64_t ms) {
    std::string text;
    for (const duration_unit& unit : duration_units) {
        if (ms >= unit.ms) {
            append(text, "{}{}", {ms / unit.ms, unit.symbol});
            ms %= unit.ms;
        }
    }
    return text;
}

/// A rule of any type, searched forwards, so that code which is seldom run is compiled once.
class rule_view {
public:
    template <class Rule>
    constexpr explicit rule_view(const Rule& rule)
        : rule_{&rule}, seek_{[](const void* erased, std::int64_t from) {
              return seek_wall<direction::forward>(*static_cast<const Rule*>(erased), from);
          }} {}

    [[nodiscard]] std::int64_t seek(std::int64_t from) const { return seek_(rule_, from); }

    /// The same in milliseconds.
    [[nodiscard]] std::int64_t seek_ms(std::int64_t from) const {
        const std::int64_t wall = seek((from + 999) / 1000);
        return wall == beyond<direction::forward> ? wall : wall * 1000;
    }

private:
    const void* rule_;
    std::int64_t (*seek_)(const void*, std::int64_t);
};

/// The time between two matches that are less than `least` apart, or empty if no two are. All in milliseconds.
///
/// A rule either has the same times on each of its days, or is an even grid. In both cases its first day and the
/// match after it show every spacing but that between one matching day and the next.
inline std::optional<std::int64_t> spacing_below(rule_view rule, std::int64_t least, bool is_even_grid) {
    constexpr std::int64_t none = beyond<direction::forward>;
    const std::int64_t first = rule.seek(0);
    if (first == none) {
        return std::nullopt;
    }
    const std::int64_t midnight = (split_wall(first).day + 1) * seconds_per_day;
    std::int64_t last = first;
    std::int64_t next = rule.seek(last + 1);
    for (; next < midnight && (next - last) * 1000 >= least; next = rule.seek(last + 1)) {
        last = next;
    }
    const std::int64_t length = last - first;
    const bool days_matter = !is_even_grid && (seconds_per_day - length) * 1000 < least;
    for (int days = 0; next != none && days < (days_matter ? days_to_meet_each_year : 1); ++days) {
        if ((next - last) * 1000 < least) {
            return (next - last) * 1000;
        }
        last = next + length;
        next = rule.seek(last + 1);
    }
    return std::nullopt;
}

inline bool too_often(std::string_view text, std::int64_t spacing, std::int64_t least, diagnosis& mistakes) {
    return mistakes.fail(text, "this can fire twice within {}, but fires must be at least {} apart",
                         {duration_text(spacing), duration_text(least)});
}

/// How far a walk goes: from `start`, and for `days` once both rules have begun and `settled` has passed.
struct walk_range {
    std::int64_t start = 0;
    std::int64_t settled = 0;
    std::int64_t days = days_to_meet_each_year;
};

/// Checks spacing by visiting fires, for rules that show no pattern that is simpler. All times are in milliseconds.
class spacing_walk {
public:
    explicit spacing_walk(std::int64_t least) : least_{least} {}

    /// Counts other work against the same allowance. False once that is used up.
    bool spend(std::int64_t steps) { return (steps_left_ -= steps) > 0; }

    /// Refuses `text` if a fire of `b` follows one of `a` too soon, or if there are too many to tell. Each gives its
    /// first fire at or after a time.
    template <class SeekA, class SeekB>
    bool check(SeekA a, SeekB b, walk_range range, std::string_view text, diagnosis& mistakes) {
        constexpr std::int64_t none = beyond<direction::forward>;
        constexpr int enough_for_a_sparse_rule = 40;
        std::int64_t fire = seek(a, range.start);
        const std::int64_t begun = std::max<std::int64_t>(fire, seek(b, range.start));
        const std::int64_t end = std::max<std::int64_t>(begun, range.settled) + range.days * ms_per_day;
        for (int visited = 0; fire != none && (fire <= end || visited < enough_for_a_sparse_rule) && spend(0);
             ++visited) {
            const std::int64_t following = seek(b, fire + 1);
            if (following != none && following - fire < least_) {
                return too_often(text, following - fire, least_, mistakes);
            }
            fire = following == none ? none : seek(a, following - least_ + 1);
        }
        return spend(0) || mistakes.fail(text,
                                         "these rules are too many or too dense to show that their fires stay {} "
                                         "apart; use fewer, or give them the same zone and minutes",
                                         {duration_text(least_)});
    }

private:
    template <class Seek>
    std::int64_t seek(Seek& rule, std::int64_t from) {
        spend(1);
        return from > count_of(last_instant) ? beyond<direction::forward> : rule(from);
    }

    std::int64_t least_;
    std::int64_t steps_left_ = 4'000'000;  // A fraction of a second.
};

/// Refuses `rule`, read from `text`, if two of its matches can be less than `min_period` apart.
template <wall_rule Rule>
constexpr bool check_spacing(const Rule& rule, std::string_view text, std::chrono::milliseconds min_period,
                             diagnosis& mistakes) {
    if (min_period <= std::chrono::seconds{1}) {
        return true;
    }
    const std::optional<std::int64_t> spacing =
        spacing_below(rule_view{rule}, min_period.count(), access::inside(rule).is_even_grid());
    return !spacing || too_often(text, *spacing, min_period.count(), mistakes);
}

}  // namespace nextfire::detail
