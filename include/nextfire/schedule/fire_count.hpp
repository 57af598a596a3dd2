#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include <nextfire/schedule/schedule.hpp>
#include <nextfire/schedule/search.hpp>

// Counts fires without a search for each. Times are in milliseconds.

namespace nextfire::detail {

/// Walks the fires of one entry, a stretch at a time.
///
/// A stretch starts at a fire, and lasts while the zone keeps its offset and the limits remove nothing. Within it the
/// fires are just the rule's own matches, so they can be counted by arithmetic, or visited with no zone and no limits.
class fire_cursor {
public:
    fire_cursor(const rule_entry& one, const search_context& context, ms_range range)
        : entry_{&one},
          context_{one.zone_or(context.default_zone), context.anchor},
          shift_{one.shift()},
          last_{before_shift(range, shift_).last} {
        start_stretch(before_shift(range, shift_).first);
    }

    [[nodiscard]] bool done() const { return fire_ == beyond<forward>; }

    /// The present fire.
    [[nodiscard]] std::int64_t fire() const { return fire_ + shift_; }

    /// Moves to the next fire.
    void advance() {
        fire_ = match_after_fire();
        if (fire_ > stretch_end_) {
            start_stretch(stretch_end_ + 1);
        }
    }

    /// Moves past the present stretch, and gives how many fires it had. Any count from `most` up means "enough".
    std::int64_t take_stretch(std::int64_t most) {
        const auto* interval = rule_if<elapsed_rule>(*entry_);
        std::int64_t count = 1;
        if (stretch_end_ > fire_) {
            count += interval ? (stretch_end_ - fire_) / interval->period
                              : walls().count(wall_at(fire_) + 1, wall_at(stretch_end_), most);
        }
        start_stretch(stretch_end_ + 1);
        return count;
    }

private:
    static constexpr auto forward = direction::forward;

    void start_stretch(std::int64_t from) {
        fire_ = from > last_ ? beyond<forward> : seek_unshifted<forward>(*entry_, context_, from, last_);
        stretch_end_ = fire_;
        if (done() || lists_instants(*entry_)) {
            return;
        }
        const zone place = context_.default_zone;
        const dst_policy policy = policy_of(*entry_);
        const offset_span span = span_of(place, fire_ / 1000);
        offset_ = span.offset;
        if (policy.gap == in_gap::shift && gap_just_before(place, span, fire_ / 1000) != 0) {
            return;
        }
        std::int64_t end = (std::min)(last_, repetition::bounded_ms(end_of_plain_times(place, span, policy)) - 1);
        if (entry_->limited) {
            end = (std::min)(end, entry_->limited->kept_until(fire_, offset_ * 1000, place));
        }
        stretch_end_ = (std::max)(end, fire_);
    }

    [[nodiscard]] entry_walls walls() const { return {*entry_, context_.default_zone}; }
    [[nodiscard]] std::int64_t wall_at(std::int64_t time) const { return time / 1000 + offset_; }

    [[nodiscard]] std::int64_t match_after_fire() const {
        if (stretch_end_ == fire_) {
            return beyond<forward>;
        }
        if (const auto* interval = rule_if<elapsed_rule>(*entry_)) {
            return saturating_sum(fire_, interval->period);
        }
        const std::int64_t wall = seek_wall<forward>(walls(), wall_at(fire_) + 1);
        return wall == beyond<forward> ? wall : (wall - offset_) * 1000;
    }

    const rule_entry* entry_;
    search_context context_;
    std::int64_t shift_;  ///< The times below are before it.
    std::int64_t last_;
    std::int64_t fire_ = 0;
    std::int64_t stretch_end_ = 0;  ///< Included.
    std::int64_t offset_ = 0;       ///< Of the zone during the stretch, in seconds.
};

/// Entries may fire together, so their counts cannot be added. Their fires are merged, until one entry is left.
inline std::int64_t count_merged(std::vector<fire_cursor>& cursors, std::int64_t most) {
    std::int64_t count = 0;
    for (std::int64_t counted = -1; count < most; ++count) {
        std::int64_t earliest = beyond<direction::forward>;
        for (fire_cursor& cursor : cursors) {
            if (cursor.fire() == counted) {
                cursor.advance();
            }
            earliest = (std::min)(earliest, cursor.fire());
        }
        std::erase_if(cursors, [](const fire_cursor& cursor) { return cursor.done(); });
        if (cursors.size() < 2) {
            break;
        }
        counted = earliest;
    }
    return count;
}

inline std::int64_t count_alone(fire_cursor cursor, std::int64_t most) {
    std::int64_t count = 0;
    while (count < most && !cursor.done()) {
        count += cursor.take_stretch(most - count);
    }
    return (std::min)(count, most);
}

/// How many fires of `when` lie from `first` to `last`, both included; `most` if there are more.
///
/// An interval with no origin, given none by `context`, counts from `first`, as `fires(first)` does.
inline std::uint64_t count_fires(const schedule& when, instant first, instant last, const schedule_context& context,
                                 std::uint64_t most) {
    const rule_list& all = access::inside(when);
    const search_context search{context.default_zone, count_of(context.origin.value_or(first))};
    const ms_range range{count_of(std::clamp(first, first_instant, last_instant + std::chrono::milliseconds{1})),
                         count_of(std::clamp(last, first_instant - std::chrono::milliseconds{1}, last_instant))};
    const auto enough = static_cast<std::int64_t>((std::min<std::uint64_t>)(most, INT64_MAX));
    if (all.is_single()) {
        return static_cast<std::uint64_t>(count_alone({*all, search, range}, enough));
    }
    std::vector<fire_cursor> cursors;
    for (const rule_list& one : all) {
        cursors.emplace_back(*one, search, range);
    }
    const std::int64_t merged = count_merged(cursors, enough);
    return static_cast<std::uint64_t>(merged + (cursors.empty() ? 0 : count_alone(cursors.front(), enough - merged)));
}

}  // namespace nextfire::detail
