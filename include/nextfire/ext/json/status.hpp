#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/ext/json/values.hpp>
#include <nextfire/runtime/event.hpp>
#include <nextfire/runtime/history.hpp>
#include <nextfire/runtime/job_status.hpp>
#include <nextfire/runtime/run_id.hpp>

// nlohmann/json finds these by itself, so `nlohmann::json(jobs.statuses())` is a list ready to dump.
namespace nextfire {
namespace detail {

inline nlohmann::json json_instant(const std::optional<instant>& time) {
    return time ? nlohmann::json(to_iso(*time)) : nlohmann::json();
}

inline nlohmann::json json_strings(const std::vector<std::string>& texts) {
    nlohmann::json list = nlohmann::json::array();
    for (const std::string& text : texts) {
        list.push_back(json_string(text));
    }
    return list;
}

constexpr std::string_view json_name(event_kind kind) {
    switch (kind) {
        case event_kind::started:
            return "started";
        case event_kind::retrying:
            return "retrying";
        case event_kind::ended:
            return "ended";
        case event_kind::no_fire_left:
            return "no_fire_left";
        case event_kind::zones_failed:
            return "zones_failed";
        case event_kind::store_failed:
            return "store_failed";
        case event_kind::store_recovered:
            return "store_recovered";
        case event_kind::load_failed:
            return "load_failed";
        case event_kind::lease_lost:
            return "lease_lost";
        case event_kind::clock_ahead:
            break;
    }
    return "clock_ahead";
}

}  // namespace detail

/// A number; null if it names no run.
inline void to_json(nlohmann::json& out, const run_id& id) {
    out = id == run_id{} ? nlohmann::json() : nlohmann::json(id.value);
}

/// An object with a number for each outcome.
inline void to_json(nlohmann::json& out, const counts& ended) {
    out = {{"succeeded", ended.succeeded}, {"failed", ended.failed},   {"timed_out", ended.timed_out},
           {"cancelled", ended.cancelled}, {"skipped", ended.skipped}, {"missed", ended.missed}};
}

/// `name`, `state`, `next_fire` (or null), `counts`, `running` and `waiting`.
inline void to_json(nlohmann::json& out, const job_status& status) {
    out = {{"name", detail::json_string(status.name)},
           {"state", to_string(status.state)},
           {"next_fire", detail::json_instant(status.next_fire)},
           {"counts", status.counts},
           {"running", status.running},
           {"waiting", status.waiting}};
}

/// `name`, `schedule` (text that parses), `description`, `enabled` and `next_fire` (or null).
inline void to_json(nlohmann::json& out, const trigger_status& status) {
    out = {{"name", detail::json_string(status.name)},
           {"schedule", status.when.to_string()},
           {"description", status.when.describe()},
           {"enabled", status.enabled},
           {"next_fire", detail::json_instant(status.next_fire)}};
}

/// `at`, `job` and `trigger`.
inline void to_json(nlohmann::json& out, const upcoming_fire& fire) {
    out = {{"at", to_iso(fire.at)},
           {"job", detail::json_string(fire.job_name)},
           {"trigger", detail::json_string(fire.trigger_name)}};
}

/// The record's members by name, with `duration_ms` for the duration. `started_at` is null if no attempt started.
inline void to_json(nlohmann::json& out, const run_record& record) {
    out = {{"scheduled_at", to_iso(record.scheduled_at)},
           {"outcome", to_string(record.outcome)},
           {"trigger", detail::json_string(record.trigger)},
           {"manual", record.manual},
           {"attempt", record.attempt},
           {"started_at", detail::json_instant(record.attempt > 0 ? std::optional{record.started_at} : std::nullopt)},
           {"duration_ms", record.duration.count()},
           {"error", detail::json_string(record.error)},
           {"last_scheduled_at", to_iso(record.last_scheduled_at)},
           {"ticks", record.ticks},
           {"backfill", record.backfill},
           {"output", detail::json_string(record.output)},
           {"earlier_errors", detail::json_strings(record.earlier_errors)}};
}

/// `kind`, `at`, `job` (its name), `run` (or null), `handler`, `message`, `is_problem` and `record`. That is null
/// unless the kind is `started`, `retrying` or `ended`; for `started`, its `outcome` and `duration_ms` are null.
inline void to_json(nlohmann::json& out, const event& happened) {
    const bool has_outcome = happened.kind == event_kind::retrying || happened.kind == event_kind::ended;
    out = {{"kind", detail::json_name(happened.kind)},
           {"at", to_iso(happened.at)},
           {"job", detail::json_string(happened.job_name)},
           {"run", happened.run},
           {"handler", detail::json_string(happened.handler)},
           {"message", detail::json_string(happened.message)},
           {"is_problem", happened.is_problem()},
           {"record", has_outcome ? nlohmann::json(happened.record) : nlohmann::json()}};
    if (happened.kind == event_kind::started) {
        out["record"] = happened.record;
        out["record"].update({{"outcome", nullptr}, {"duration_ms", nullptr}});
    }
}

}  // namespace nextfire
