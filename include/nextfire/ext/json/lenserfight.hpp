#pragma once

#include <utility>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/unread_keys.hpp>
#include <nextfire/ext/json/values.hpp>
#include <nextfire/runtime/run.hpp>

// LenserFight's Schedule Trigger: {"nodeType": "schedule_trigger", "config": {"cron": "0 9 * * 1"}}, or the config.
namespace nextfire::detail::lenserfight {

inline word_list keys() {
    return {"cron", "max_concurrent_runs"};
}

inline word_list node_keys() {
    return {"nodeType", "config"};
}

/// `scope` is that within `config`.
inline saved_trigger read_config(const json_field& config, const trigger_scope& scope) {
    config.refuse_misspelt_keys(keys());
    const std::string_view text = config["cron"].word();
    const bool has_zone = starts_ignoring_case(text, "CRON_TZ=") || starts_ignoring_case(text, "TZ=");
    if (!has_zone && cron_words(text).size() > 5) {  // The parser would offer another dialect.
        config["cron"].refuse("5 fields (minute hour day month weekday), with no seconds");
    }
    const schedule when = read_cron(config["cron"], dialect::posix, scope.options());
    check_unread_keys(config, {"a trigger with 'cron'", {"cron"}}, scope);
    scope.warn_of_utc(config);
    saved_trigger saved = scope.utc_by_default().trigger(when, {.format = trigger_format::lenserfight});
    // Here the switch pauses the whole job, so that `resume` starts it.
    saved.options = {.enabled = std::exchange(saved.triggers.front().enabled, true),
                     .max_concurrent = config["max_concurrent_runs"].integer(1, 1'000'000, 1),
                     .when_busy = when_busy::skip,
                     .catch_up = catch_up::latest};
    return saved;
}

inline saved_trigger read(const json_field& node, const trigger_scope& outer) {
    node.refuse_misspelt_keys(node_keys());
    if (!node["nodeType"].missing() && !node["nodeType"].find_choice({"schedule_trigger"})) {
        node["nodeType"].refuse("schedule_trigger");
    }
    const trigger_scope scope = outer.inside(node);
    for (const char* key : {"cron", "max_concurrent_runs"}) {
        if (!node[key].blank() && node["config"].value().is_object() && !node["config"].value().empty()) {
            node[key].fail(
                "this key stands beside 'config', and only one of them would be read; move it into 'config'");
        }
    }
    const bool is_bare = !node["cron"].blank() || (!node.has("nodeType") && !node.has("config"));
    return is_bare ? read_config(node, scope) : read_config(node["config"], scope.inside(node["config"]));
}

inline nlohmann::json output(const run& fired, const zone& where) {
    return {{"scheduled_at", to_iso(fired.scheduled_at)}, {"timezone", where.name()}};
}

}  // namespace nextfire::detail::lenserfight
