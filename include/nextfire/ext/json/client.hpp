#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nextfire/ext/json/status.hpp>
#include <nextfire/store/client_types.hpp>

// What a `client` gives, as JSON: `nlohmann::json(ops.runs().value())` is a list ready to dump. As in status.hpp,
// instants are ISO 8601 text, durations are milliseconds under a key that ends in `_ms`, and what is absent is null.
namespace nextfire {
namespace detail {

inline nlohmann::json json_ms(const std::optional<timespan>& span) {
    return span ? nlohmann::json(span->count()) : nlohmann::json();
}

inline nlohmann::json json_outcome(const std::optional<outcome>& ended) {
    return ended ? nlohmann::json(to_string(*ended)) : nlohmann::json();
}

inline nlohmann::json json_limit(int limit) {
    return limit == unlimited ? nlohmann::json("unlimited") : nlohmann::json(limit);
}

constexpr std::string_view json_name(when_busy rule) {
    switch (rule) {
        case when_busy::skip:
            return "skip";
        case when_busy::wait:
            return "wait";
        case when_busy::replace:
            break;
    }
    return "replace";
}

constexpr std::string_view json_name(catch_up rule) {
    switch (rule) {
        case catch_up::none:
            return "none";
        case catch_up::latest:
            return "latest";
        case catch_up::all:
            break;
    }
    return "all";
}

}  // namespace detail

/// `max_attempts`, `delay_ms`, `factor` and `max_delay_ms` (or null).
inline void to_json(nlohmann::json& out, const retry_policy& retry) {
    out = {{"max_attempts", detail::json_limit(retry.max_attempts)},
           {"delay_ms", retry.delay.count()},
           {"factor", retry.factor},
           {"max_delay_ms", detail::json_ms(retry.max_delay)}};
}

/// Every option by name. A count with no limit is "unlimited".
inline void to_json(nlohmann::json& out, const job_options& options) {
    out = {{"name", detail::json_string(options.name)},
           {"enabled", options.enabled},
           {"max_concurrent", detail::json_limit(options.max_concurrent)},
           {"when_busy", detail::json_name(options.when_busy)},
           {"max_waiting", detail::json_limit(options.max_waiting)},
           {"catch_up", detail::json_name(options.catch_up)},
           {"max_catch_up", detail::json_limit(options.max_catch_up)},
           {"deadline_ms", detail::json_ms(options.deadline)},
           {"timeout_ms", detail::json_ms(options.timeout)},
           {"jitter_ms", options.jitter.count()},
           {"max_runs", detail::json_limit(options.max_runs)},
           {"retry", options.retry},
           {"history", detail::json_limit(options.history)},
           {"grace_ms", options.grace.count()},
           {"group", detail::json_string(options.group)},
           {"priority", options.priority}};
}

/// `name`, `schedule` (text that parses), `description`, `enabled` and `since` (or null).
inline void to_json(nlohmann::json& out, const trigger& given) {
    out = {{"name", detail::json_string(given.name)},
           {"schedule", given.when.to_string()},
           {"description", given.when.describe()},
           {"enabled", given.enabled},
           {"since", detail::json_instant(given.since)}};
}

/// `triggers`, `handler`, `payload` and `options`.
inline void to_json(nlohmann::json& out, const job_definition& definition) {
    out = {{"triggers", definition.triggers},
           {"handler", detail::json_string(definition.call.handler)},
           {"payload", detail::json_string(definition.call.payload)},
           {"options", definition.options}};
}

/// `name`, `definition`, `status`, `last_outcome` (or null) and `has_member`.
inline void to_json(nlohmann::json& out, const job_info& job) {
    out = {{"name", detail::json_string(job.name)},
           {"definition", job.definition},
           {"status", job.status},
           {"last_outcome", detail::json_outcome(job.last_outcome)},
           {"has_member", job.has_member}};
}

/// The enumerator's name: "waiting".
inline void to_json(nlohmann::json& out, run_state state) {
    out = to_string(state);
}

/// The run's members by name, with `duration_ms` for the duration. `member` is text, as in `member_info`.
inline void to_json(nlohmann::json& out, const run_info& run) {
    out = {{"id", run.id},
           {"state", run.state},
           {"outcome", detail::json_outcome(run.outcome)},
           {"job", detail::json_string(run.job)},
           {"trigger", detail::json_string(run.trigger)},
           {"handler", detail::json_string(run.handler)},
           {"payload", detail::json_string(run.payload)},
           {"key", detail::json_string(run.key)},
           {"group", detail::json_string(run.group)},
           {"priority", run.priority},
           {"manual", run.manual},
           {"backfill", run.backfill},
           {"scheduled_at", to_iso(run.scheduled_at)},
           {"last_scheduled_at", to_iso(run.last_scheduled_at)},
           {"ticks", run.ticks},
           {"ready_at", detail::json_instant(run.ready_at)},
           {"attempt", run.attempt},
           {"started_at", detail::json_instant(run.started_at)},
           {"duration_ms", run.duration.count()},
           {"member", run.member ? nlohmann::json(std::to_string(*run.member)) : nlohmann::json()},
           {"error", detail::json_string(run.error)},
           {"output", detail::json_string(run.output)},
           {"earlier_errors", detail::json_strings(run.earlier_errors)}};
}

/// `id`, `host`, `process`, `leaving`, `running` and `handlers`. The id is text, since JavaScript would round it.
inline void to_json(nlohmann::json& out, const member_info& member) {
    out = {{"id", std::to_string(member.id)}, {"host", detail::json_string(member.host)},
           {"process", member.process},       {"leaving", member.leaving},
           {"running", member.running},       {"handlers", detail::json_strings(member.handlers)}};
}

/// `members`, `waiting`, `running`, `overdue`, `oldest_wait_ms` and `unhandled`.
inline void to_json(nlohmann::json& out, const store_health& health) {
    out = {{"members", health.members},
           {"waiting", health.waiting},
           {"running", health.running},
           {"overdue", health.overdue},
           {"oldest_wait_ms", health.oldest_wait.count()},
           {"unhandled", detail::json_strings(health.unhandled)}};
}

}  // namespace nextfire
