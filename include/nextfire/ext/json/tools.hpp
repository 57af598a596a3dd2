#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <nextfire/ext/json/status.hpp>
#include <nextfire/ext/json/timer.hpp>
#include <nextfire/ext/json/triggers.hpp>
#include <nextfire/nextfire.hpp>

namespace nextfire {

/// The answer to a model's call of a tool.
struct tool_reply {
    bool ok = false;           ///< Whether the work was scheduled.
    nlohmann::json content{};  ///< For the model: `"ok"`, and what was scheduled or an `"error"` that says what to fix.
    job_id job{};              ///< For the host: `jobs.remove(job)` calls the work off.
};

namespace detail {

inline nlohmann::json integer_schema(int low, int high, int fallback, const std::string& description) {
    return {
        {"type", "integer"}, {"minimum", low}, {"maximum", high}, {"default", fallback}, {"description", description}};
}

inline nlohmann::json choice_schema(const word_list& names, std::string_view fallback, const std::string& description) {
    return {{"type", "string"}, {"enum", names}, {"default", fallback}, {"description", description}};
}

/// A tool's definition, in the form of the Model Context Protocol.
inline nlohmann::json define_tool(std::string_view name, std::string_view description, nlohmann::json properties) {
    const nlohmann::json schema{
        {"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
    return {{"name", name}, {"description", description}, {"inputSchema", schema}};
}

inline nlohmann::json cron_scheduler_definition() {
    using namespace opencompany;
    const auto time_for = [](const char* frequency) -> nlohmann::json {
        return {{"type", "string"},
                {"pattern", "^([01]?[0-9]|2[0-3]):[0-5][0-9]$"},
                {"default", default_time},
                {"description", compose("For frequency '{}': the 24-hour time of day, as HH:MM.", {frequency})}};
    };
    nlohmann::json properties{
        {"frequency",
         choice_schema(frequencies(), "minutes", "The unit to repeat in. 'once' runs now, and never again.")},
        {"daily_time", time_for("days")},
        {"weekday", integer_schema(0, 6, 1, "For frequency 'weeks': the day, where 0 is Sunday and 6 is Saturday.")},
        {"weekly_time", time_for("weeks")},
        {"month_day",
         {{"type", "string"},
          {"pattern", "^([1-9]|1[0-9]|2[0-8]|L)$"},
          {"default", "1"},
          {"description", "For frequency 'months': the day, 1 to 28, or L for the last."}}},
        {"monthly_time", time_for("months")},
        {"timezone",
         {{"type", "string"}, {"default", "UTC"}, {"description", "An IANA name, such as Europe/Berlin."}}}};
    for (const interval_key& key : {seconds_key, minutes_key, hours_key}) {
        const std::string description = compose("For frequency '{}': the {} between runs.", {key.unit, key.unit});
        properties[key.name] = integer_schema(key.low, key.high, key.fallback, description);
    }
    return define_tool("cron_scheduler", "Runs the work on a repeating schedule. Returns the time of the first run.",
                       std::move(properties));
}

inline nlohmann::json timer_definition() {
    return define_tool("timer", "Runs the work once, after a delay. Returns the time at which it will run.",
                       {{"duration", integer_schema(1, longest_timer, 1, "How many units to wait.")},
                        {"unit", choice_schema(timer_units(), "seconds", "The unit of the duration.")}});
}

inline tool_reply tool_failure(const error& cause) {
    return {.content = {{"ok", false}, {"error", json_string(cause.message())}}};
}

// Unlike a saved trigger, a call may have no unknown key: a model that passes "cron" would get every 5 minutes.

template <class Work>
tool_reply call_cron_scheduler(basic_scheduler& jobs, const json_field& arguments, Work work) {
    arguments.refuse_other_keys(opencompany::keys());
    const saved_trigger saved = read_with_warnings(arguments, {.activation = jobs.now()}, opencompany::read);
    const trigger& only = saved.triggers.front();
    nlohmann::json content{{"ok", true},
                           {"schedule", saved.sources.front().description},
                           {"timezone", saved.sources.front().zone->name()},
                           {"next_fire", json_instant(only.since ? only.since : only.when.next(jobs.now()))}};
    if (!saved.warnings.empty()) {
        content["warnings"] = saved.warnings;
    }
    auto job = [saved, work = std::move(work)](const run& fired) mutable { return work(output(saved, fired)); };
    return {.ok = true, .content = content, .job = jobs.add(saved.triggers, std::move(job), saved.options)};
}

template <class Work>
tool_reply call_timer(basic_scheduler& jobs, const json_field& arguments, Work work) {
    arguments.refuse_other_keys(timer_keys());
    const timer_step step = read_timer_step(arguments);
    const instant started = jobs.now();
    const nlohmann::json content{{"ok", true},
                                 {"duration", step.duration},
                                 {"unit", to_string(step.unit)},
                                 {"next_fire", to_iso(started + step.length())}};
    auto job = [step, started, work = std::move(work)](const run& fired) mutable {
        return work(timer_ended(step, true, started, fired.started_at).output);
    };
    return {.ok = true, .content = content, .job = jobs.after(step.length(), std::move(job))};
}

}  // namespace detail

/// The tools `cron_scheduler` and `timer`: a list of `{"name", "description", "inputSchema"}`, the last a JSON Schema.
[[nodiscard]] inline nlohmann::json tool_definitions() {
    return nlohmann::json::array({detail::cron_scheduler_definition(), detail::timer_definition()});
}

/// Carries out a model's call of the tool `name`: checks the arguments, and schedules `work`.
///
/// `work` is a job that takes the trigger's or the Timer's output, a `nlohmann::json`, in place of a `run`.
/// A mistake of the model's is never thrown. It is in the reply, and then nothing is scheduled.
template <class Work>
tool_reply call_tool(basic_scheduler& jobs, std::string_view name, const nlohmann::json& arguments, Work work) {
    result<tool_reply> reply = read_document(arguments, [&](const json_field& root) {
        if (jobs.stopped()) {
            detail::raise("the scheduler has stopped, so nothing more can be scheduled");
        }
        if (name == "timer") {
            return detail::call_timer(jobs, root, std::move(work));
        }
        if (name != "cron_scheduler") {
            detail::raise("there is no tool named {}; call cron_scheduler or timer", {detail::quote{name}});
        }
        return detail::call_cron_scheduler(jobs, root, std::move(work));
    });
    return reply ? *std::move(reply) : detail::tool_failure(reply.error());
}

/// The same, for arguments that are still text.
template <json_text Text, class Work>
tool_reply call_tool(basic_scheduler& jobs, std::string_view name, const Text& text, Work work) {
    const result<nlohmann::json> arguments = parse_json(text);
    return arguments ? call_tool(jobs, name, *arguments, std::move(work)) : detail::tool_failure(arguments.error());
}

}  // namespace nextfire
