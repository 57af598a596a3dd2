#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <nextfire/core/calendar.hpp>
#include <nextfire/rules/direction.hpp>
#include <nextfire/schedule/counting.hpp>
#include <nextfire/schedule/limits.hpp>
#include <nextfire/schedule/repetition.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/schedule/rule_search.hpp>
#include <nextfire/schedule/schedule_context.hpp>
#include <nextfire/zones/zone.hpp>

// The search of a whole schedule. Times are in milliseconds, `from` and `limit` are both included and lie in the years
// 1970 to 9999, and `beyond<D>` means that there is no fire between them.

namespace nextfire::detail {

/// Finds the first fire that an entry's limits keep. The rule and the limits take turns to leap ahead.
template <direction D>
class limited_search {
public:
    limited_search(const rule_entry& one, const search_context& context)
        : limits_{*one.limited},
          context_{one.zone_or(context.default_zone), context.anchor},
          zone_{context_.default_zone},
          counted_{limits_.counted_after ? counted_after(one, zone_, *limits_.counted_after) : rule_list{}},
          entry_{counted_.is_single() ? *counted_ : one} {}

    std::int64_t seek(std::int64_t from, std::int64_t limit) {
        const ms_range open = limits_.window_in(zone_);
        from = farther<D>(from, is_forward<D> ? open.first : open.last);
        limit = nearer<D>(limit, is_forward<D> ? open.last : open.first);
        for (; !precedes<D>(limit, from) && steps_left_ > 0; --steps_left_) {
            const std::int64_t fire = seek_rule<D>(entry_, context_, from, limit);
            from = fire == beyond<D> ? fire : first_kept(fire);
            if (from == fire) {
                return fire;
            }
        }
        return beyond<D>;
    }

    /// Makes `seek` give up after `steps`.
    void allow(std::int64_t steps) { steps_left_ = steps; }

    [[nodiscard]] std::int64_t steps_left() const { return steps_left_; }

    /// Whether it has passed over fires because they repeat. Each change of offset makes it look again.
    [[nodiscard]] bool has_skipped() const { return has_skipped_; }

private:
    /// `fire` if the limits keep it; otherwise a later time, before which they keep nothing.
    std::int64_t first_kept(std::int64_t fire) {
        if (const std::int64_t past = limits_.spans.template pass_over<D>(fire); past != fire) {
            barren_since_ = beyond<D>;
            return past;
        }
        if (!limits_.filters_wall_time()) {
            return fire;
        }
        const offset_span span = span_of(zone_, fire / 1000);
        const std::int64_t wall = fire + span.offset * 1000;
        std::int64_t kept = limits_.wall_spans.template pass_over<D>(wall);
        barren_since_ = kept == wall ? nearer<D>(barren_since_, fire) : beyond<D>;
        kept = kept == wall ? first_kept_wall(wall) : kept;
        return kept == wall ? fire : past_barren(first_showing(kept, wall, span));
    }

    /// A time that is not past the first at which the clock shows `kept`, as it now shows `wall` in `span`.
    static std::int64_t first_showing(std::int64_t kept, std::int64_t wall, const offset_span& span) {
        constexpr std::int64_t reach = max_offset * 1000;
        const std::int64_t past_span =
            is_forward<D> ? repetition::bounded_ms(span.end) : repetition::bounded_ms(span.begin) - 1;
        const std::int64_t time = nearer<D>(kept - span.offset * 1000, past_span);
        // Where the offset changes close by, the clock may step back to times that are kept.
        return precedes<D>(wall, past_span - step<D> * reach) ? farther<D>(time, kept - step<D> * reach) : time;
    }

    std::int64_t past_barren(std::int64_t time) {
        constexpr std::int64_t worth_asking = 8 * ms_per_day;
        if (!precedes<D>(barren_since_ + step<D> * worth_asking, time) || time < 0 || time > last_written_ms) {
            return time;
        }
        if (!repetition_) {
            repetition_.emplace(entry_, limits_, zone_);
            day_repetition_.emplace(limits_.excluded_days,
                                    zone{});  // Which days are excluded does not depend on the zone.
        }
        // With every day excluded, the rule's own repeat, which may be far longer, has no bearing.
        if (precedes<D>(dayless_since_, time)) {
            time = day_repetition_->template skip<D>(dayless_since_, time);
        }
        const std::int64_t skipped = repetition_->template skip<D>(barren_since_, time);
        has_skipped_ = has_skipped_ || (skipped != time && dayless_since_ == beyond<D>);
        return skipped;
    }

    /// The first wall time from `wall` on that the daily spans and the excluded rules may keep.
    std::int64_t first_kept_wall(std::int64_t wall) {
        if (!limits_.excluded_days.empty()) {
            const std::int64_t today = floor_div(wall, ms_per_day);
            if (const std::int64_t day = first_kept_day(today); day != today) {
                return day * ms_per_day + (is_forward<D> ? 0 : ms_per_day - 1);
            }
        }
        return limits_.template pass_to_hours<D>(wall);
    }

    /// The first day from `day` on that no rule excludes, or else the first day past its month.
    std::int64_t first_kept_day(std::int64_t day) {
        if (!month_ || !month_->holds(day)) {
            enter_month(day);
        }
        return nearest_day_in<D>(*month_, kept_days_, day);
    }

    void enter_month(std::int64_t day) {
        const month_cursor month{day};
        const bool follows_on = month_ && month_->holds(is_forward<D> ? month.first_day() - 1 : month.last_day() + 1);
        month_ = month;
        kept_days_ = all_days_in(month) & ~limits_.excluded_days.days_in(month);
        // Two days on, so that it lies within the month in any zone.
        const std::int64_t entered = (day + step<D> * 2) * ms_per_day;
        dayless_since_ = kept_days_ != 0 ? beyond<D> : nearer<D>(follows_on ? dayless_since_ : beyond<D>, entered);
    }

    const limits& limits_;
    search_context context_;
    zone zone_;
    rule_list counted_;  ///< The rule as a `counting` clause places it; empty without one.
    const rule_entry& entry_;
    std::optional<repetition> repetition_;
    std::optional<repetition> day_repetition_;  ///< Of the excluded rules alone.
    std::int64_t steps_left_ = INT64_MAX;
    bool has_skipped_ = false;
    std::int64_t dayless_since_ = beyond<D>;  ///< Since when each month has been looked at, and had no day left.
    std::int64_t barren_since_ = beyond<D>;   ///< Since when only limits that repeat have removed fires.
    std::optional<month_cursor> month_;
    std::uint64_t kept_days_ = 0;
};

/// The fires of one entry before any `shift`.
template <direction D>
std::int64_t seek_unshifted(const rule_entry& one, const search_context& context, std::int64_t from,
                            std::int64_t limit) {
    return one.limited ? limited_search<D>{one, context}.seek(from, limit) : seek_rule<D>(one, context, from, limit);
}

/// The times from which a `shift` moves fires into `range`. It ends before it starts if there are none.
constexpr ms_range before_shift(ms_range range, std::int64_t shift) {
    return {std::max<std::int64_t>(range.first - shift, 0),
            std::min<std::int64_t>(range.last - shift, last_written_ms)};
}

template <direction D>
std::int64_t seek_shifted(const rule_entry& one, const search_context& context, std::int64_t from, std::int64_t limit) {
    const auto [first, last] = before_shift(is_forward<D> ? ms_range{from, limit} : ms_range{limit, from}, one.shift());
    if (first > last) {
        return beyond<D>;
    }
    const std::int64_t fire =
        seek_unshifted<D>(one, context, is_forward<D> ? first : last, is_forward<D> ? last : first);
    return fire == beyond<D> ? fire : fire + one.shift();
}

template <direction D>
std::int64_t seek_entry(const rule_entry& one, const search_context& context, std::int64_t from, std::int64_t limit) {
    return one.shift() == 0 ? seek_unshifted<D>(one, context, from, limit) : seek_shifted<D>(one, context, from, limit);
}

/// Looks a year or so ahead before it looks further, so that an entry with no fire left does not slow the others.
template <direction D>
std::int64_t seek_union(const rule_list& all, const search_context& context, std::int64_t from) {
    std::int64_t best = beyond<D>;
    for (std::int64_t reach = 400 * ms_per_day; best == beyond<D> && !precedes<D>(last_fire<D>, from);) {
        const std::int64_t limit = nearer<D>(from + step<D> * reach, last_fire<D>);
        for (const rule_list& one : all) {
            best = nearer<D>(best, seek_entry<D>(*one, context, from, nearer<D>(limit, best)));
        }
        from = limit + step<D>;
        reach = reach < 1000 * ms_per_day ? 10 * reach : last_written_ms;
    }
    return best;
}

/// The first fire of any of `all` strictly past `time`.
template <direction D>
std::optional<instant> seek_schedule(const rule_list& all, const schedule_context& given, instant time) {
    // An interval with no anchor counts from the time asked about. It has no past, however it is shifted.
    const instant anchor = given.origin.value_or(is_forward<D> ? time : instant_at(last_written_ms));
    const search_context context{given.default_zone, count_of(anchor)};
    const std::int64_t from = first_past<D>(time);
    if (precedes<D>(last_fire<D>, from)) {
        return std::nullopt;
    }
    return as_answer<D>(all.is_single() ? seek_entry<D>(*all, context, from, last_fire<D>)
                                        : seek_union<D>(all, context, from));
}

/// What DST did to the fire at `time`. It counts only if it did the same for every entry that fires then.
inline dst_effect dst_effect_on(const rule_list& all, const schedule_context& given, instant time) {
    if (time < first_instant || time > last_instant) {
        return dst_effect::none;
    }
    const std::int64_t ms = count_of(time);
    const search_context context{given.default_zone, count_of(given.origin.value_or(time))};
    dst_effect effect = dst_effect::none;
    for (const rule_list& one : all) {
        if (seek_entry<direction::forward>(*one, context, ms, ms) != ms) {
            continue;
        }
        const zone place = one->zone_or(given.default_zone);
        const bool is_counted = one->limited && one->limited->counted_after;
        const rule_list counted = is_counted ? counted_after(*one, place, *one->limited->counted_after) : one;
        effect = dst_effect_of(*counted, place, ms - one->shift());
        if (effect == dst_effect::none) {
            break;
        }
    }
    return effect;
}

}  // namespace nextfire::detail
