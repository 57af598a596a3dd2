#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/core/instant.hpp>
#include <nextfire/core/pasted_text.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/rules/parse_options.hpp>
#include <nextfire/rules/rrule/defaults.hpp>
#include <nextfire/rules/rrule/english.hpp>
#include <nextfire/rules/rrule/properties.hpp>
#include <nextfire/rules/rrule/resolve.hpp>
#include <nextfire/rules/rrule/spacing.hpp>
#include <nextfire/rules/rrule/text.hpp>
#include <nextfire/rules/rule.hpp>

namespace nextfire {

/// One recurrence rule of RFC 5545 with its DTSTART: a set of wall times. For several, or RDATE and EXDATE, see
/// `schedule`.
///
/// `next_fire` places it as that RFC does, unless given a policy: a time in a gap is shifted, and one in a fold fires
/// on the first pass.
class rrule {
public:
    /// For the library's own parsers.
    explicit rrule(detail::blank /*tag*/) {}

    /// Reads "DTSTART:20270105T090000 RRULE:FREQ=MONTHLY;BYDAY=-1FR", or a rule alone if it needs no DTSTART. Of the
    /// options, only `min_period` applies.
    static result<rrule> parse(std::string_view text, const parse_options& options = {});

    /// The zone that DTSTART names, "UTC" for a `Z`, or else empty. It is yours to pass that zone to `next_fire`.
    [[nodiscard]] std::string_view zone_name() const { return zone_name_; }

    /// The first matching wall time strictly after `after`. With no zone to go by, it takes an `UNTIL` in UTC as a wall
    /// time; `next_fire` takes it as the instant that it is.
    [[nodiscard]] std::optional<wall_time> next(wall_time after) const {
        const std::optional<wall_time> match = detail::match_past<detail::direction::forward>(inside_, after);
        return match > until() ? std::nullopt : match;
    }

    /// The last matching wall time strictly before `before`.
    [[nodiscard]] std::optional<wall_time> previous(wall_time before) const {
        return detail::match_past<detail::direction::backward>(
            inside_, before > until() ? until() + std::chrono::seconds{1} : before);
    }

    /// `all_day` if every hour of its days has a match, else `fixed_times`.
    [[nodiscard]] nextfire::rhythm rhythm() const { return inside_.rhythm(); }

    /// Text that `parse` reads as an equal rule.
    [[nodiscard]] std::string to_string() const {
        const std::string rule = detail::rrule_writer{inside_.parts}.text();
        return inside_.parts.start
                   ? detail::compose("{} {}", {detail::start_text(*inside_.parts.start, zone_name_), rule})
                   : rule;
    }

    /// The rule in English: "Every month on the last Friday at 09:00, from 5 January 2027".
    [[nodiscard]] std::string describe() const { return detail::capitalised(detail::rrule_describer{inside_}.text()); }

    /// Rules are equal if their parts, their DTSTART and the name of its zone are.
    friend bool operator==(const rrule&, const rrule&) = default;

private:
    friend detail::access;

    [[nodiscard]] wall_time until() const {
        return wall_time{std::chrono::seconds{inside_.parts.utc_until().value_or(detail::last_wall)}};
    }

    static result<rrule> parse_plain(std::string_view text, const parse_options& options);
    bool read(std::string_view text, detail::diagnosis& mistakes);

    detail::rrule_pattern inside_;
    std::string zone_name_;
};

// With its many small steps inlined, it takes a third less time.
[[gnu::flatten]] inline bool rrule::read(std::string_view text, detail::diagnosis& mistakes) {
    using detail::property_kind;
    detail::scanner in{text};
    detail::property_reader properties{in, mistakes};
    std::optional<std::string_view> rule_text;
    while (const std::optional<detail::property_head> head = properties.next()) {
        if (head->kind == property_kind::start) {
            properties.read_start(*head);
        } else if (head->kind == property_kind::rrule && !rule_text) {
            const char* start = in.mark();
            detail::rrule_parser{in, mistakes, inside_.parts}.parse();
            rule_text = in.since(start);
        } else {
            mistakes.fail(head->name, "an rrule is one RRULE and its DTSTART; read this text with schedule::parse");
        }
    }
    if (const std::string_view rest = detail::trim(in.rest()); !rule_text) {
        mistakes.fail(rest, "the rule is missing; write one such as 'RRULE:FREQ=WEEKLY;BYDAY=MO'");
    } else if (!rest.empty()) {
        mistakes.fail(rest, "unexpected {} after the rule; read text that has clauses with schedule::parse",
                      {detail::quote{rest}});
    }
    if (!properties.zone_name().empty()) {
        zone_name_ = properties.zone_name();
    }
    std::int64_t steps_left = detail::most_resolving_steps;
    return !mistakes.failed() && detail::fill_from_start(inside_.parts, properties.start(), *rule_text, mistakes) &&
           detail::resolve(inside_, *rule_text, steps_left, mistakes);
}

inline result<rrule> rrule::parse_plain(std::string_view text, const parse_options& options) {
    detail::diagnosis mistakes{text};
    result<rrule> parsed{std::in_place, detail::blank{}};
    if (!detail::check_size(text, mistakes) || !parsed->read(text, mistakes) ||
        !detail::check_rrule_spacing(parsed->inside_, detail::trim(text), options.min_period.count(), mistakes)) {
        parsed = mistakes.take();
    }
    return parsed;
}

inline result<rrule> rrule::parse(std::string_view text, const parse_options& options) {
    const auto parse_text = [&](std::string_view each) { return parse_plain(each, options); };
    return detail::parse_typed_or_pasted(text, parse_text, detail::continues_property);
}

}  // namespace nextfire
