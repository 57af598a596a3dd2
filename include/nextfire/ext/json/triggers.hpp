#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>

#include <nextfire/ext/json/detect.hpp>
#include <nextfire/ext/json/parse.hpp>
#include <nextfire/ext/json/saved_trigger.hpp>

namespace nextfire {
namespace detail {

inline saved_trigger read_one_trigger(const json_field& object, const trigger_scope& outer) {
    if (!object.value().is_object()) {
        object.refuse("a trigger as an object, in { }");
    }
    switch (outer.options().format ? *outer.options().format : format_of(object, outer)) {
        case trigger_format::opencompany:
            return opencompany::read(object, outer);
        case trigger_format::flowdrop:
            return flowdrop::read(object, outer);
        case trigger_format::n8n:
            return n8n::read(object, outer);
        case trigger_format::lenserfight:
            return lenserfight::read(object, outer);
        case trigger_format::factorythread:
            break;
    }
    return factorythread::read(object, outer);
}

/// An item of a list of triggers. If it is an n8n workflow, it may have none.
inline saved_trigger read_listed_trigger(const json_field& item, const trigger_scope& outer) {
    const bool may_be_n8n = outer.options().format.value_or(trigger_format::n8n) == trigger_format::n8n;
    return may_be_n8n && n8n::is_workflow(item) ? n8n::read_listed_workflow(item, outer)
                                                : read_one_trigger(item, outer);
}

inline saved_trigger read_trigger_list(const json_field& list, const trigger_scope& outer) {
    if (list.value().empty()) {
        list.refuse("at least one trigger");
    }
    trigger_joiner joiner;
    list.for_each([&](const json_field& item) { joiner.add(read_listed_trigger(item, outer)); });
    saved_trigger saved = joiner.take();
    if (saved.triggers.empty() && !outer.options().allow_unscheduled) {
        list.fail("each workflow is archived, or has no Schedule Trigger, Cron or Interval node; add one that has");
    }
    return saved;
}

/// One trigger, a list of them, or a flow that has such a list under `triggers`.
inline saved_trigger read_triggers(const json_field& document, const trigger_scope& outer) {
    const bool is_flow = document.has("triggers");
    const trigger_scope scope = is_flow ? outer.inside(document) : outer;
    const json_field list = is_flow ? document["triggers"] : document;
    if (list.value().is_array()) {
        return read_trigger_list(list, scope);
    }
    return outer.options().allow_unscheduled ? read_listed_trigger(list, scope) : read_one_trigger(list, scope);
}

/// The source of the trigger that fired. A manual run takes the first trigger's.
inline trigger_source source_of(const saved_trigger& saved, const run& fired) {
    const auto found = std::ranges::find(saved.triggers, fired.trigger_name, &trigger::name);
    const auto index = static_cast<std::size_t>(found == saved.triggers.end() ? 0 : found - saved.triggers.begin());
    return index < saved.sources.size() ? saved.sources[index] : trigger_source{};
}

}  // namespace detail

/// Reads a schedule trigger as OpenCompany, Flowdrop, n8n, LenserFight or FactoryThread saves it, or a list of them.
///
/// `enabled`, `timezone`, `start_date` and `end_date` hold in every format. Unknown keys are ignored unless they look
/// misspelt, or plainly mean one of those four. An error names the place, the value and what is allowed:
/// "rule.interval[0].daysInterval: 0 is not allowed; write a whole number in the range 1-100000".
///
/// `place` may lie anywhere in a host's own document. Errors and warnings then start with its path.
template <std::same_as<json_field> Field>  // So that an object in braces is taken for JSON.
result<saved_trigger> read_trigger(const Field& place, const read_options& options = {}) {
    return detail::read_at(place, [&](const json_field& root) {
        return detail::read_with_warnings(root, options, detail::read_triggers);
    });
}

/// The same, for a whole document.
inline result<saved_trigger> read_trigger(const nlohmann::json& document, const read_options& options = {}) {
    return read_trigger(json_field{document}, options);
}

/// The same, from text, which goes through `parse_json`.
template <json_text Text>
result<saved_trigger> read_trigger(const Text& text, const read_options& options = {}) {
    const result<nlohmann::json> document = parse_json(text);
    return document ? read_trigger(*document, options) : document.error();
}

/// Whether `place` has the keys of some product's trigger. Its values may still be wrong.
inline bool is_trigger(const json_field& place) {
    const result<bool> known = detail::read_at(place, [](const json_field& at) { return !!detail::recognise(at); });
    return known.value_or(true);  // Only the keys of a trigger can be in conflict.
}

/// Reads schedule text, such as "0 {{hour}} * * mon-fri", as a saved trigger, to go among a product's.
inline result<saved_trigger> read_schedule(const json_field& place, const read_options& options = {}) {
    return detail::read_at(place, [&](const json_field& written) {
        const json_field text = detail::with_variables(written, options);
        if (!text.value().is_string()) {
            text.refuse(R"(a schedule, such as "0 9 * * mon-fri")");
        }
        return detail::single_trigger(text.accept(schedule::parse(text.word(), {.key = options.key})), {});
    });
}

/// Reads the name of a zone. It gives `fallback` for a value that is missing or blank, or is n8n's "DEFAULT".
inline result<zone> read_timezone(const json_field& place, const zone& fallback) {
    return detail::read_at(place, [&](const json_field& name) { return detail::read_zone(name).value_or(fallback); });
}

/// The object that the trigger's product hands to the next step for this run.
///
/// A manual run gets the output of the first trigger. `{"scheduled_at": ..., "timezone": ...}` is LenserFight's.
[[nodiscard]] inline nlohmann::json output(const saved_trigger& saved, const run& fired) {
    const trigger_source source = detail::source_of(saved, fired);
    const zone where = source.zone.value_or(fired.zone);
    switch (source.format) {
        case trigger_format::opencompany:
            return detail::opencompany::output(source, fired, where);
        case trigger_format::flowdrop:
            return detail::flowdrop::output(fired);
        case trigger_format::n8n:
            return source.has_output ? detail::n8n::output(fired, where) : nlohmann::json::object();
        case trigger_format::lenserfight:
            return detail::lenserfight::output(fired, where);
        case trigger_format::factorythread:
            break;
    }
    return detail::factorythread::output(fired, where);
}

}  // namespace nextfire
