#pragma once

// What the compiled mode keeps out of its users' source files: the reading, writing and searching of schedules.

#include <nextfire/core/compilation.hpp>
#include <nextfire/schedule/entry_facts.hpp>
#include <nextfire/schedule/rule_list_impl.hpp>
#include <nextfire/schedule/schedule.hpp>
#include <nextfire/schedule/schedule_english.hpp>
#include <nextfire/schedule/schedule_parser.hpp>
#include <nextfire/schedule/schedule_text.hpp>
#include <nextfire/schedule/search.hpp>
#include <nextfire/schedule/search_cost.hpp>

namespace nextfire {

NEXTFIRE_DEFINITION void detail::require_quick_search(const rule_list& all) {
    if (is_too_slow_to_search(all)) {
        raise(too_slow_to_search);
    }
}

NEXTFIRE_DEFINITION schedule::schedule(const cron& rule) : inside_{detail::rule_list::of(rule)} {}

NEXTFIRE_DEFINITION schedule::schedule(const frequency& rule) : inside_{detail::rule_list::of(rule)} {}

NEXTFIRE_DEFINITION schedule::schedule(const rrule& rule)
    : inside_{detail::rule_list::of(detail::recurrence{.rules = {detail::access::inside(rule)}})} {
    if (!rule.zone_name().empty()) {
        inside_.edit().set_zone(zone::locate(rule.zone_name()).value());
    }
}

NEXTFIRE_DEFINITION result<schedule> schedule::parse(std::string_view text, const parse_options& options) {
    const auto parse_text = [&](std::string_view each) { return parse_plain(each, options); };
    return detail::parse_typed_or_pasted(text, parse_text, {detail::holds_recurrence, detail::continues_recurrence});
}

NEXTFIRE_DEFINITION result<schedule> schedule::parse_plain(std::string_view text, const parse_options& options) {
    detail::diagnosis mistakes{text};
    const bool fits = detail::check_size(text, mistakes);
    schedule parsed{fits ? detail::parse_schedule(text, options, mistakes) : detail::rule_list{}};
    if (!mistakes.failed() && detail::is_too_slow_to_search(parsed.inside_)) {
        mistakes.fail(detail::trim(text), detail::too_slow_to_search);
    }
    if (mistakes.failed()) {
        return mistakes.take();
    }
    return parsed;
}

NEXTFIRE_DEFINITION std::optional<instant> schedule::first_after(instant time, const schedule_context& context) const {
    return detail::seek_schedule<detail::direction::forward>(inside_, context, time);
}

NEXTFIRE_DEFINITION std::optional<instant> schedule::last_before(instant time, const schedule_context& context) const {
    return detail::seek_schedule<detail::direction::backward>(inside_, context, time);
}

NEXTFIRE_DEFINITION schedule schedule::in(zone place) const {
    return edited([&](detail::rule_entry& one) { one.set_zone(one.zone_or(place)); });
}

NEXTFIRE_DEFINITION schedule schedule::with_dst(dst_policy policy) const {
    return edited([&](detail::rule_entry& one) {
        one.policy.gap = policy.gap == in_gap::automatic ? one.policy.gap : policy.gap;
        one.policy.fold = policy.fold == in_fold::automatic ? one.policy.fold : policy.fold;
    });
}

NEXTFIRE_DEFINITION schedule schedule::counting_after(instant time) const {
    const std::int64_t after =
        std::clamp<std::int64_t>(detail::count_of(time), detail::first_written_ms, detail::last_written_ms);
    return edited([&](detail::rule_entry& one) {
        if (detail::counts_days(one)) {
            one.edit_limits().counted_after = after;
        }
    });
}

NEXTFIRE_DEFINITION schedule schedule::starting(moment start) const {
    return edited([&](detail::rule_entry& one) { one.edit_limits().start_at(start.as_start_); });
}

NEXTFIRE_DEFINITION schedule schedule::ending(moment end) const {
    return edited([&](detail::rule_entry& one) { one.edit_limits().end_at(end.as_end_); });
}

NEXTFIRE_DEFINITION schedule schedule::during_ms(std::int64_t first, std::int64_t last) const {
    return edited([&](detail::rule_entry& one) {
        if (!one.edit_limits().keep_hours(first, last)) {
            detail::raise(detail::too_many_hours);
        }
    });
}

NEXTFIRE_DEFINITION schedule schedule::except(moment first, moment last) const {
    if ((first.as_start_.kind == moment::form::utc) != (last.as_end_.kind == moment::form::utc)) {
        detail::raise("except() takes two instants, or two dates or wall times, but not one of each");
    }
    if (detail::last_ms_of(last.as_end_) < first.as_end_.ms) {
        detail::raise("the span given to except() ends before it starts");
    }
    return edited([&](detail::rule_entry& one) { one.edit_limits().exclude(first.as_start_, last.as_end_); });
}

NEXTFIRE_DEFINITION schedule schedule::except_days(const cron& rule) const {
    return edited([&](detail::rule_entry& one) { one.edit_limits().excluded_days.add(rule); });
}

NEXTFIRE_DEFINITION schedule schedule::except_days(const frequency& rule) const {
    return edited([&](detail::rule_entry& one) { one.edit_limits().excluded_days.add(rule); });
}

NEXTFIRE_DEFINITION schedule schedule::roll(roll_convention convention) const {
    return edited([&](detail::rule_entry& one) {
        if (!detail::can_roll(one)) {
            detail::raise(detail::interval_cannot_roll);
        }
        one.edit_adjustments().roll = convention;
    });
}

NEXTFIRE_DEFINITION schedule schedule::roll(roll_convention convention, const business_calendar& calendar) const {
    return roll(convention).edited([&](detail::rule_entry& one) {
        one.edit_adjustments().calendar = detail::access::inside(calendar);
    });
}

NEXTFIRE_DEFINITION schedule schedule::shift_ms(std::int64_t offset) const {
    return edited([&](detail::rule_entry& one) {
        if (!one.edit_adjustments().add_shift(offset)) {
            detail::raise(detail::shift_too_long);
        }
    });
}

NEXTFIRE_DEFINITION schedule schedule::reloaded() const {
    const auto is_stale = [](const detail::rule_entry& one) {
        return detail::data_of(one.own_zone.reloaded()) != detail::data_of(one.own_zone);
    };
    return has(is_stale) ? edited([](detail::rule_entry& one) { one.own_zone = one.own_zone.reloaded(); }) : *this;
}

NEXTFIRE_DEFINITION std::string schedule::to_string() const {
    return detail::schedule_text(inside_);
}

NEXTFIRE_DEFINITION std::string schedule::describe() const {
    return detail::schedule_english(inside_);
}

NEXTFIRE_DEFINITION dst_effect schedule::dst_effect_at(instant fire, const schedule_context& context) const {
    return detail::dst_effect_on(inside_, context, fire);
}

NEXTFIRE_DEFINITION std::optional<zone> schedule::own_zone() const {
    for (const detail::rule_list& one : inside_) {
        if (one->has_zone) {
            return one->own_zone;
        }
    }
    return std::nullopt;
}

NEXTFIRE_DEFINITION bool schedule::needs_zone() const {
    return has(detail::needs_zone);
}

NEXTFIRE_DEFINITION bool schedule::needs_origin() const {
    return has(detail::needs_origin);
}

NEXTFIRE_DEFINITION bool schedule::is_elapsed_only() const {
    return has_only(detail::needs_origin);
}

NEXTFIRE_DEFINITION bool schedule::is_one_shot() const {
    return has_only(detail::is_one_shot);
}

NEXTFIRE_DEFINITION bool schedule::runs_all_day() const {
    return has(detail::runs_all_day);
}

NEXTFIRE_DEFINITION std::size_t schedule::hash() const {
    std::uint64_t mixed = 0;
    for (const detail::rule_list& one : inside_) {
        mixed = detail::mix_bits(mixed + detail::hash_of(*one));
    }
    return static_cast<std::size_t>(mixed);
}

NEXTFIRE_DEFINITION bool schedule::equals(const schedule& other) const {
    return std::equal(inside_.begin(), inside_.end(), other.inside_.begin(), other.inside_.end(),
                      [](const detail::rule_list& a, const detail::rule_list& b) { return *a == *b; });
}

NEXTFIRE_DEFINITION schedule on_business_days(const frequency& months, std::initializer_list<int> places,
                                              const business_calendar& calendar) {
    detail::business_day_rule rule{.months = detail::access::inside(months)};
    const auto allows = [](int place) { return detail::ordinals::allows(place); };
    if (rule.months.unit != detail::frequency_unit::month || places.size() == 0 ||
        !std::all_of(places.begin(), places.end(), allows)) {
        detail::raise("on_business_days() takes a rule of months, and places from 1 to 31 or from -1 to -31");
    }
    rule.months.days = 0;
    for (const int place : places) {
        rule.days.add(place);
    }
    detail::rule_list one = detail::rule_list::of(std::move(rule));
    one.edit().edit_adjustments().calendar = detail::access::inside(calendar);
    return any_of({detail::access::make<schedule>(std::move(one))});
}

NEXTFIRE_DEFINITION fire_range::iterator& fire_range::iterator::operator++() {
    fire_ = detail::seek_schedule<detail::direction::forward>(rules_, context_, *fire_);
    return *this;
}

}  // namespace nextfire
