#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include <nextfire/ext/json/factorythread.hpp>
#include <nextfire/ext/json/flowdrop.hpp>
#include <nextfire/ext/json/lenserfight.hpp>
#include <nextfire/ext/json/n8n.hpp>
#include <nextfire/ext/json/opencompany.hpp>

// Tells the five formats apart by their keys.
namespace nextfire::detail {

inline bool has_any(const json_field& object, const word_list& keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return object.has(key); });
}

/// Two formats have `cron`. Each has its own key for a limit. Failing that, `timezone` is LenserFight's habit, and a
/// name, a time or a date is FactoryThread's.
inline trigger_format format_with_cron(const json_field& object) {
    if (object.has("max_concurrent_runs") && object.has("max_concurrent_executions")) {
        object.fail(
            "'max_concurrent_executions' is FactoryThread's key and 'max_concurrent_runs' is LenserFight's; remove "
            "one");
    }
    object.refuse_misspelt_keys({"max_concurrent_runs", "max_concurrent_executions"});
    if (object.has("max_concurrent_executions")) {
        return trigger_format::factorythread;
    }
    const bool is_factorythread = object["timezone"].blank() && !object.has("max_concurrent_runs") &&
                                  has_any(object, {"name", "day", "time", "start_date", "end_date"});
    return is_factorythread ? trigger_format::factorythread : trigger_format::lenserfight;
}

/// OpenCompany shares two keys: `frequency` is a count or a template in Flowdrop, and n8n has an `interval`.
inline trigger_format format_with_opencompany_key(const json_field& object) {
    const json_field frequency = object["frequency"];
    if (frequency.missing() && n8n::kind_by_keys(object)) {
        return trigger_format::n8n;
    }
    const bool is_count = frequency.value().is_number() || is_digit(scanner{frequency.word()}.peek());
    return is_count || frequency.word().starts_with("{{") ? trigger_format::flowdrop : trigger_format::opencompany;
}

/// The format whose keys `object` has, if any. The keys that only one format could have are tried first.
inline std::optional<trigger_format> recognise(const json_field& object) {
    word_list opencompany_keys = opencompany::keys();
    std::erase(opencompany_keys, "timezone");

    if (object.has("nodeType")) {
        return trigger_format::lenserfight;
    }
    if (has_any(object, {"nodes", "rule", "triggerTimes"}) || (object.has("type") && n8n::kind_by_type(object))) {
        return trigger_format::n8n;
    }
    if (object.has("preset")) {
        return trigger_format::factorythread;
    }
    if (object.has("timeframe")) {
        return trigger_format::flowdrop;
    }
    if (object.has("cron") && (!object["cron"].blank() || !object.has("frequency"))) {
        return format_with_cron(object);
    }
    if (has_any(object, opencompany_keys)) {
        return format_with_opencompany_key(object);
    }
    if (object.has("parameters") && n8n::kind_by_keys(object["parameters"])) {
        return trigger_format::n8n;
    }
    if (has_any(object, {"config", "max_concurrent_runs"})) {
        return trigger_format::lenserfight;
    }
    return std::nullopt;
}

/// Refuses a `cron` that is LenserFight's only for want of other keys, if FactoryThread would put it in another zone.
inline void refuse_cron_in_doubtful_zone(const json_field& object, const trigger_scope& outer) {
    const bool is_guess = object.has("cron") && !has_any(object, {"nodeType", "max_concurrent_runs"});
    if (is_guess && outer.inside(object).default_zone_matters()) {
        const std::string_view name = outer.options().zone.name();
        object.fail(R"(this 'cron' could be in UTC, as LenserFight has it, or in {}; add "timezone": "{}" or "UTC")",
                    {name, name});
    }
}

/// As `recognise`, but an object in no format is an error, which points at a misspelt key if there is one.
inline trigger_format format_of(const json_field& object, const trigger_scope& outer) {
    if (const std::optional<trigger_format> format = recognise(object)) {
        if (format == trigger_format::lenserfight) {
            refuse_cron_in_doubtful_zone(object, outer);
        }
        return *format;
    }
    for (const word_list& keys : {opencompany::keys(), flowdrop::keys(), factorythread::keys(), n8n::keys(),
                                  lenserfight::node_keys(), shared_keys()}) {
        object.refuse_misspelt_keys(keys);
    }
    if (object.has("parameters")) {
        object["parameters"].refuse_misspelt_keys({"rule"});
    }
    object.fail(
        "this is not a trigger in a known format; it needs 'frequency' (OpenCompany), 'timeframe' (Flowdrop), 'rule' "
        "or 'nodes' (n8n), 'cron' (LenserFight), or 'preset' or 'cron' (FactoryThread); add one");
}

}  // namespace nextfire::detail
