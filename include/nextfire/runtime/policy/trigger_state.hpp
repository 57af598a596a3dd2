#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/tick.hpp>
#include <nextfire/schedule.hpp>

namespace nextfire::detail {

/// Later than every tick, so the earliest of several needs no special case for a trigger that has none left.
inline constexpr instant never = (instant::max)();

/// Earlier than every tick.
inline constexpr instant long_ago = (instant::min)();

inline constexpr std::chrono::milliseconds one_ms{1};

/// Which clock a trigger follows.
enum class pace : std::uint8_t {
    wall,     ///< The wall clock.
    elapsed,  ///< The steady clock: intervals with no stated origin.
    mixed,    ///< A union of both kinds.
    delay,    ///< The steady clock, once, at `due`. It has no schedule.
};

/// One rule of a union, which has no tick up to `floor`.
struct rule_floor {
    schedule rule;
    instant floor;
};

/// The rules of `when`, each as a schedule of its own.
inline std::vector<rule_floor> split_rules(const schedule& when) {
    std::vector<rule_floor> all;
    for (const rule_list& one : access::inside(when)) {
        all.push_back({access::make<schedule>(one), long_ago});
    }
    return all;
}

/// What a plain cron trigger has no need of.
struct trigger_details {
    shared_name name{};
    instant origin{};          ///< Of the intervals that state none. It moves with every step of the clock.
    instant since = long_ago;  ///< The schedule has no tick before this.
    /// Overdue ticks of an earlier schedule that this one has too. Up to `carried_until`, they are its only ticks.
    std::vector<instant> carried{};
    instant carried_until = long_ago;
    /// Only while a step of the clock, or a change of zone, has left a union's rules at different places.
    std::vector<rule_floor> floors{};

    /// The schedule's own ticks count only after this.
    [[nodiscard]] instant floor() const { return (std::max)(saturating_add(since, -one_ms), carried_until); }
};

/// A `Value` that takes the room of a pointer until it is first changed. A scheduler may hold millions of triggers.
template <class Value>
class sparse {
public:
    sparse() = default;
    sparse(const sparse& other) : value_{other ? std::make_unique<Value>(*other.value_) : nullptr} {}
    sparse(sparse&&) noexcept = default;

    sparse& operator=(sparse other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }

    /// Whether it has been changed.
    explicit operator bool() const noexcept { return value_ != nullptr; }

    const Value& operator*() const noexcept { return value_ ? *value_ : unchanged(); }
    const Value* operator->() const noexcept { return &**this; }

    Value& edit() {
        if (!value_) {
            value_ = std::make_unique<Value>();
        }
        return *value_;
    }

private:
    static const Value& unchanged() noexcept {
        static const Value value{};
        return value;
    }

    std::unique_ptr<Value> value_;
};

/// Where one trigger stands in its schedule. `fallback`, throughout, is the scheduler's zone.
struct trigger_state {
    schedule when{};
    instant due = never;      ///< The first tick that has not been dealt with.
    instant last = long_ago;  ///< The latest that has, unless the clock has since turned out to be wrong.
    sparse<trigger_details> details{};
    std::uint32_t key = 0;         ///< Tells it from the job's other triggers, even if it has no name.
    std::int32_t last_offset = 0;  ///< The zone's offset at `last`, in seconds, if `offset_noted`.
    detail::pace pace = pace::wall;
    bool enabled = true;
    bool awaits_clock = false;  ///< It cannot be aimed until the clock is set.
    bool backdated = false;     ///< `due` had passed already when it was aimed at.
    bool catching_up = false;   ///< `due` is overdue, and it has been decided that it runs.
    bool offset_noted = false;  ///< The zone may have changed since `last`.

    [[nodiscard]] std::string_view name() const { return details->name.view(); }

    [[nodiscard]] bool has_origin() const { return pace == pace::elapsed || pace == pace::mixed; }

    [[nodiscard]] bool is_union() const { return access::inside(when).size() > 1; }

    /// Takes on a new schedule, whose intervals count from `start`. It has yet to be aimed.
    void assign(schedule given, instant start) {
        when = std::move(given);
        if (details) {
            details.edit() = {.name = details->name};
        }
        pace = pace::wall;
        offset_noted = false;
        if (when.needs_origin()) {
            pace = when.is_elapsed_only() ? pace::elapsed : pace::mixed;
            details.edit().origin = start;
        }
        // What the wall clock once read, perhaps wrongly, has no bearing on elapsed time or on a new one-shot.
        if ((pace == pace::elapsed && last > start) || (last != long_ago && when.is_one_shot())) {
            last = long_ago;
        }
    }

    /// The first tick later than `time`, or `never`.
    [[nodiscard]] instant next_after(instant time, const zone& fallback) const {
        if (pace == pace::delay) {
            return due > time ? due : never;
        }
        const trigger_details& more = *details;
        if (!more.carried.empty() && more.carried.back() > time) {
            return *std::upper_bound(more.carried.begin(), more.carried.end(), time);
        }
        time = (std::max)(time, more.floor());
        if (more.floors.empty()) {
            return when.next(time, {fallback, more.origin}).value_or(never);
        }
        instant first = never;
        for (const auto& [rule, floor] : more.floors) {
            first = (std::min)(first, rule.next((std::max)(time, floor), {fallback, more.origin}).value_or(never));
        }
        return first;
    }

    /// The last tick earlier than `time`, or `long_ago`.
    [[nodiscard]] instant previous_before(instant time, const zone& fallback) const {
        if (pace == pace::delay) {
            return due < time ? due : long_ago;
        }
        const trigger_details& more = *details;
        instant latest =
            more.floors.empty() ? when.previous(time, {fallback, more.origin}).value_or(long_ago) : long_ago;
        for (const auto& [rule, floor] : more.floors) {
            const instant tick = rule.previous(time, {fallback, more.origin}).value_or(long_ago);
            latest = tick > floor ? (std::max)(latest, tick) : latest;
        }
        if (latest > more.floor()) {
            return latest;
        }
        const auto later = std::lower_bound(more.carried.begin(), more.carried.end(), time);
        return later == more.carried.begin() ? long_ago : *std::prev(later);
    }

    /// Marks every tick up to `tick` as dealt with. `following` is the one after it.
    void pass(instant tick, instant following) {
        if (tick > last) {
            last = tick;
            offset_noted = false;
        }
        due = following;
        backdated = false;
        if (!details->carried.empty() && details->carried.back() <= tick) {
            drop_carried();
        }
        const auto is_passed = [tick](const rule_floor& one) { return one.floor <= tick; };
        if (!details->floors.empty() && std::all_of(details->floors.begin(), details->floors.end(), is_passed)) {
            details.edit().floors.clear();
        }
    }

    void drop_carried() {
        if (!details->carried.empty()) {
            details.edit().carried = {};
            details.edit().carried_until = long_ago;
        }
    }

    /// The zone of the rule that fires at `time`; of the first, if none does.
    [[nodiscard]] zone zone_at(instant time, const zone& fallback) const {
        const std::optional<zone> first = when.own_zone();
        if (first && is_union()) {
            for (const rule_floor& one : split_rules(when)) {
                if (one.rule.next(time - one_ms, {fallback, details->origin}) == time) {
                    return one.rule.own_zone().value_or(fallback);
                }
            }
        }
        return first.value_or(fallback);
    }

    /// Its tick at `time`.
    [[nodiscard]] tick tick_at(instant time, const zone& fallback) const {
        return {.at = time, .trigger_key = key, .trigger_name = details->name, .zone = zone_at(time, fallback)};
    }
};

}  // namespace nextfire::detail
