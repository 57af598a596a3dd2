#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/rules/business_calendar.hpp>
#include <nextfire/rules/cron.hpp>
#include <nextfire/rules/frequency.hpp>
#include <nextfire/rules/rrule.hpp>
#include <nextfire/schedule/dst_policy.hpp>
#include <nextfire/schedule/fire_range.hpp>
#include <nextfire/schedule/moment.hpp>
#include <nextfire/schedule/rule_list.hpp>
#include <nextfire/schedule/schedule_context.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire {

namespace detail {
/// Throws if a search for the next fire could take too long.
void require_quick_search(const rule_list& all);
}  // namespace detail

/// When something fires: rules, each with its zone, DST policy, window and exclusions, as one immutable value.
///
/// It is one pointer wide, and any thread may use or copy it. Each builder returns a new schedule, applies to every
/// rule, and throws `nextfire::exception` if given a bad value. Windows and exclusions only ever narrow.
class schedule {
public:
    /// A schedule that never fires.
    schedule() = default;

    /// From a rule, with no zone yet.
    schedule(const cron& rule);
    schedule(const frequency& rule);

    /// From an RRULE, in the zone that its DTSTART names, if any. A name that is unknown throws.
    schedule(const rrule& rule);

    /// From text in the standard dialect. A mistake throws, so give text from outside to `parse`.
    template <class Text>
        requires std::convertible_to<const Text&, std::string_view> && (!std::is_null_pointer_v<Text>)
    schedule(const Text& text) : schedule{parse(text).value()} {}

    /// Reads cron, "every 2 weeks on mon", "@every 90m", "@once ...", an RRULE or "OnCalendar=...", with any zone,
    /// clauses and further rules.
    static result<schedule> parse(std::string_view text, const parse_options& options = {});

    /// The first fire strictly later than `after`; empty if the schedule never fires again.
    ///
    /// Passing each answer back as `after` visits every fire once. A daily time that the clocks jump over
    /// fires as the jump ends: "30 2 * * *" in Europe/Berlin fires at 03:00 on 2027-03-28.
    template <class Duration = std::chrono::milliseconds>
    [[nodiscard]] std::optional<instant> next(std::chrono::sys_time<Duration> after,
                                              const schedule_context& context = {}) const {
        return first_after(detail::floor_ms(after), context);
    }

    /// The last fire strictly earlier than `before`. An interval has none unless it, or `context`, has an origin.
    template <class Duration = std::chrono::milliseconds>
    [[nodiscard]] std::optional<instant> previous(std::chrono::sys_time<Duration> before,
                                                  const schedule_context& context = {}) const {
        return last_before(detail::ceil_ms(before), context);
    }

    /// All fires strictly later than `after`, lazily. An interval with no origin counts from `after`.
    template <class Duration = std::chrono::milliseconds>
    [[nodiscard]] fire_range fires(std::chrono::sys_time<Duration> after, const schedule_context& context = {}) const {
        return {inside_, context, detail::floor_ms(after)};
    }

    /// Gives `place` to each rule that has no zone.
    [[nodiscard]] schedule in(zone place) const;

    /// Overrides what happens in a gap, in a fold, or both. A part left `automatic` stays as it was.
    [[nodiscard]] schedule with_dst(dst_policy policy) const;

    /// Makes each rule of days, weeks or months fire first at its first matching time after `time`, in whichever zone
    /// it comes to have, and count from there. Other rules stay as they are.
    template <class Duration>
    [[nodiscard]] schedule counting_from(std::chrono::sys_time<Duration> time) const {
        return counting_after(detail::floor_ms(time));
    }

    /// Drops the fires before `start`.
    [[nodiscard]] schedule starting(moment start) const;

    /// Drops the fires after `end`. A date keeps all of that day; a `sys_days` is an instant, midnight in UTC.
    [[nodiscard]] schedule ending(moment end) const;

    /// Keeps the fires from `first` to `last` after each midnight, both included. `during(22h, 6h)` is the night.
    template <class Rep1, class Period1, class Rep2, class Period2>
    [[nodiscard]] schedule during(std::chrono::duration<Rep1, Period1> first,
                                  std::chrono::duration<Rep2, Period2> last) const {
        const std::int64_t first_ms = detail::ceil_ms(first).count();
        const std::int64_t last_ms = detail::floor_ms(last).count();
        if (first_ms < 0 || first_ms >= detail::ms_per_day || last_ms < 0 || last_ms > detail::ms_per_day) {
            detail::raise("during() takes two times of day, from 0h to 24h; to cross midnight, write during(22h, 6h)");
        }
        if (first_ms > last_ms && first <= last) {  // Rounded, it would cross midnight and keep the whole day.
            detail::raise("the span given to during() holds no whole millisecond");
        }
        return during_ms(first_ms, last_ms);
    }

    /// Drops the fires on one date, such as a holiday, or at one instant.
    [[nodiscard]] schedule except(moment when) const { return except(when, when); }

    /// A `sys_days` alone is taken as a date, and not as the one instant of its midnight.
    template <std::same_as<std::chrono::sys_days> Date>
    [[nodiscard]] schedule except(Date date) const {
        return except(moment{std::chrono::local_days{date.time_since_epoch()}});
    }

    /// Drops the fires from `first` to `last`, both included. Either both are instants, or neither is.
    /// Here a `sys_days` is an instant, midnight in UTC: for whole days, give `year_month_day` or `local_days`.
    [[nodiscard]] schedule except(moment first, moment last) const;

    /// Drops the fires on each day on which `rule` matches at any time: `"* * * nov thu#4"_cron` is Thanksgiving.
    [[nodiscard]] schedule except_days(const cron& rule) const;

    /// The same with a frequency rule: `every(2).weeks().on(Friday)`.
    [[nodiscard]] schedule except_days(const frequency& rule) const;

    /// Moves each fire that is not on a business day to one that is, at the same wall time. Windows and exclusions
    /// judge it there. A rule keeps its holidays and weekend. An interval has no wall time to keep, so one throws.
    [[nodiscard]] schedule roll(roll_convention convention) const;

    /// The same, with `calendar` in place of any that a rule has.
    [[nodiscard]] schedule roll(roll_convention convention, const business_calendar& calendar) const;

    /// Moves every fire by `offset` of elapsed time, after all else: `shift(-10min)` is a reminder. Shifts add up.
    template <class Rep, class Period>
    [[nodiscard]] schedule shift(std::chrono::duration<Rep, Period> offset) const {
        return shift_ms(detail::ceil_ms(offset).count());
    }

    /// This schedule on the zone data that `zone::reload` last read. It is equal to this one.
    [[nodiscard]] schedule reloaded() const;

    /// Text that `parse` reads, with default options, as an equal schedule, provided it is within `max_text_size`.
    [[nodiscard]] std::string to_string() const;

    /// The schedule in English: "At 09:00, Monday to Friday (Europe/Berlin)".
    [[nodiscard]] std::string describe() const;

    /// Whether a change of the clocks moved or repeated the fire at `fire`. `none` if that is no fire.
    [[nodiscard]] dst_effect dst_effect_at(instant fire, const schedule_context& context = {}) const;

    /// The zone of the first rule that has one.
    [[nodiscard]] std::optional<zone> own_zone() const;

    /// Whether some rule has no zone, and its fires depend on the one it is given.
    [[nodiscard]] bool needs_zone() const;

    /// Whether some rule is an interval with no origin.
    [[nodiscard]] bool needs_origin() const;

    /// Whether there are rules, and all are intervals with no origin.
    [[nodiscard]] bool is_elapsed_only() const;

    /// Whether there are rules, and all are `@once`.
    [[nodiscard]] bool is_one_shot() const;

    /// Whether some rule is an `all_day` rule, or an interval of at most an hour that has an origin.
    [[nodiscard]] bool runs_all_day() const;

    /// Equal schedules have equal hashes. The value may change between releases.
    [[nodiscard]] std::size_t hash() const;

    /// Schedules are equal if they have the same rules in the same order, however those were written.
    friend bool operator==(const schedule& a, const schedule& b) { return a.equals(b); }

private:
    friend detail::access;

    explicit schedule(detail::rule_list all) : inside_{std::move(all)} {}

    static result<schedule> parse_plain(std::string_view text, const parse_options& options);

    [[nodiscard]] std::optional<instant> first_after(instant time, const schedule_context& context) const;
    [[nodiscard]] std::optional<instant> last_before(instant time, const schedule_context& context) const;
    [[nodiscard]] schedule counting_after(instant time) const;
    [[nodiscard]] schedule during_ms(std::int64_t first, std::int64_t last) const;
    [[nodiscard]] schedule shift_ms(std::int64_t offset) const;
    [[nodiscard]] bool equals(const schedule& other) const;

    template <class Predicate>
    [[nodiscard]] std::size_t count(Predicate test) const {
        std::size_t passed = 0;
        for (const detail::rule_list& one : inside_) {
            passed += test(*one) ? 1U : 0U;
        }
        return passed;
    }

    template <class Predicate>
    [[nodiscard]] bool has(Predicate test) const {
        return count(test) > 0;
    }

    template <class Predicate>
    [[nodiscard]] bool has_only(Predicate test) const {
        return inside_.size() > 0 && count(test) == inside_.size();
    }

    template <class Edit>
    [[nodiscard]] schedule edited(Edit edit) const {
        detail::rule_list all;
        for (const detail::rule_list& one : inside_) {
            detail::rule_list copy = one.clone();
            edit(copy.edit());
            all.add(copy);
        }
        detail::require_rule_count(all.rule_count());
        detail::require_quick_search(all);
        return schedule{std::move(all)};
    }

    detail::rule_list inside_;
};

/// Fires whenever one of `schedules` does, once for each instant. Each keeps its own zone, window and exclusions.
template <class Schedules = std::initializer_list<schedule>>
    requires requires(const Schedules& all) {
        { *std::begin(all) } -> std::convertible_to<schedule>;
    }
[[nodiscard]] schedule any_of(const Schedules& schedules) {
    detail::rule_list all;
    std::size_t rules = 0;
    for (const auto& each : schedules) {
        const schedule& one = each;
        rules += detail::access::inside(one).rule_count();
        detail::require_rule_count(rules);
        all.add(detail::access::inside(one));
    }
    detail::require_quick_search(all);
    return detail::access::make<schedule>(std::move(all));
}

/// Fires on some business days of each month that `months` counts, at its times; the days that it names are not used.
///
/// `on_business_days(every().month().at(9h), {3, -1})` is the third and the last. A month that has too few is passed
/// over.
[[nodiscard]] schedule on_business_days(const frequency& months, std::initializer_list<int> places,
                                        const business_calendar& calendar = {});

/// Fires each `period` of elapsed time, counted from the time asked about, or from when a scheduler takes it on.
/// The period is rounded up to the millisecond, and one that is not positive throws.
template <class Rep, class Period>
[[nodiscard]] schedule interval(std::chrono::duration<Rep, Period> period) {
    return detail::access::make<schedule>(detail::rule_list{detail::elapsed_rule::every(detail::ceil_ms(period))});
}

/// Fires at `origin`, and each `period` of elapsed time after it.
template <class Rep, class Period, class Duration>
[[nodiscard]] schedule interval(std::chrono::duration<Rep, Period> period, std::chrono::sys_time<Duration> origin) {
    const auto rule = detail::elapsed_rule::every(detail::ceil_ms(period)).from(detail::ceil_ms(origin));
    return detail::access::make<schedule>(detail::rule_list{rule});
}

/// Fires once, at `time` rounded up to the millisecond.
template <class Duration>
[[nodiscard]] schedule once(std::chrono::sys_time<Duration> time) {
    return detail::access::make<schedule>(detail::rule_list{detail::elapsed_rule{}.from(detail::ceil_ms(time))});
}

}  // namespace nextfire

/// So that a schedule can be the key of an unordered container.
template <>
struct std::hash<nextfire::schedule> {
    std::size_t operator()(const nextfire::schedule& when) const { return when.hash(); }
};

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/schedule/schedule_impl.hpp>
#endif
