#pragma once

// What the compiled mode keeps out of its users' source files: the reading and writing of RRULE.

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/pasted_text.hpp>
#include <nextfire/rules/rrule.hpp>
#include <nextfire/rules/rrule/defaults.hpp>
#include <nextfire/rules/rrule/english.hpp>
#include <nextfire/rules/rrule/properties.hpp>
#include <nextfire/rules/rrule/resolve.hpp>
#include <nextfire/rules/rrule/spacing.hpp>
#include <nextfire/rules/rrule/text.hpp>

namespace nextfire {

NEXTFIRE_DEFINITION std::string rrule::to_string() const {
    const std::string rule = detail::rrule_writer{inside_.parts}.text();
    return inside_.parts.start ? detail::compose("{} {}", {detail::start_text(*inside_.parts.start, zone_name_), rule})
                               : rule;
}

NEXTFIRE_DEFINITION std::string rrule::describe() const {
    return detail::capitalised(detail::rrule_describer{inside_}.text());
}

// With its many small steps inlined, it takes a fifth less time. The large and rare ones are marked `noinline`: with
// those inlined too, it takes ten seconds to compile.
NEXTFIRE_GNU(flatten) NEXTFIRE_DEFINITION bool rrule::read(std::string_view text, detail::diagnosis& mistakes) {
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

NEXTFIRE_DEFINITION result<rrule> rrule::parse_plain(std::string_view text, const parse_options& options) {
    detail::diagnosis mistakes{text};
    result<rrule> parsed{std::in_place, detail::blank{}};
    if (!detail::check_size(text, mistakes) || !parsed->read(text, mistakes) ||
        !detail::check_rrule_spacing(parsed->inside_, detail::trim(text), options.min_period.count(), mistakes)) {
        parsed = mistakes.take();
    }
    return parsed;
}

NEXTFIRE_DEFINITION result<rrule> rrule::parse(std::string_view text, const parse_options& options) {
    const auto parse_text = [&](std::string_view each) { return parse_plain(each, options); };
    return detail::parse_typed_or_pasted(text, parse_text, {detail::holds_recurrence, detail::continues_property});
}

}  // namespace nextfire
