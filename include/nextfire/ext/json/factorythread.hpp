#pragma once

#include <chrono>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/unread_keys.hpp>
#include <nextfire/ext/json/values.hpp>
#include <nextfire/runtime/run.hpp>

// FactoryThread's Schedule Trigger. The product publishes no JSON, so the keys and the output are nextfire's:
// {"name": "Mornings", "preset": "daily", "time": "06:00", "end_date": "2027-06-30"}.
namespace nextfire::detail::factorythread {

inline word_list keys() {
    return {"name", "preset", "cron", "day", "time", "max_concurrent_executions"};
}

enum class preset { every_15_minutes, every_30_minutes, every_hour, every_6_hours, daily, weekly, monthly };

inline word_list presets() {
    return {"every_15_minutes", "every_30_minutes", "every_hour", "every_6_hours", "daily", "weekly", "monthly"};
}

/// The keys that go with `chosen`.
inline word_list keys_of(preset chosen) {
    if (chosen == preset::weekly || chosen == preset::monthly) {
        return {"day", "time"};
    }
    return chosen == preset::daily ? word_list{"time"} : word_list{};
}

inline schedule read_preset(const json_field& config, preset chosen) {
    const auto time = [&] { return read_time(config["time"], "00:00"); };
    switch (chosen) {
        case preset::every_15_minutes:
            return "every 15 minutes";
        case preset::every_30_minutes:
            return "every 30 minutes";
        case preset::every_hour:
            return "every hour";
        case preset::every_6_hours:
            return "every 6 hours";
        case preset::daily:
            return checked_rule("every day at {}", {time()});
        case preset::weekly:
            return checked_rule("every week on {} at {}", {name_of_weekday(read_weekday(config["day"], 0)), time()});
        case preset::monthly:
            break;
    }
    return checked_rule("every month on {} at {}", {read_month_day(config["day"], 31), time()});
}

inline schedule read_rule(const json_field& config, const trigger_scope& scope) {
    const bool has_preset =
        !config["preset"].blank() && !config["preset"].find_choice({"custom", "custom cron expression"});
    if (has_preset && !config["cron"].blank()) {
        config.fail("write either 'preset' or 'cron', and not both");
    }
    if (!has_preset && config["cron"].blank()) {
        config.fail("it says nothing of when to fire; write either 'preset' or 'cron'");
    }
    if (!has_preset) {
        check_unread_keys(config, {"a trigger with 'cron'", {"cron", "preset"}}, scope);
        return read_cron(config["cron"], dialect::standard, scope.options());
    }
    const auto chosen = config["preset"].choice<preset>(presets());
    check_unread_keys(config, {compose("preset {}", {quote{config["preset"].word()}}), {"preset"}, keys_of(chosen)},
                      scope);
    return read_preset(config, chosen);
}

inline int read_limit(const json_field& value) {
    if (value.is("unlimited")) {
        return unlimited;
    }
    if (!value.blank() && !value.integer_within(1, 1)) {
        value.refuse("1 or \"unlimited\"");
    }
    return 1;
}

inline saved_trigger read(const json_field& config, const trigger_scope& outer) {
    config.refuse_misspelt_keys(keys());
    const trigger_scope scope = outer.inside(config, keys());
    saved_trigger saved =
        scope.trigger(read_rule(config, scope), {.format = trigger_format::factorythread}, config["name"].text(""));
    saved.options = {.max_concurrent = read_limit(config["max_concurrent_executions"]),
                     .when_busy = when_busy::wait,
                     .catch_up = catch_up::none,
                     .grace = std::chrono::seconds{30}};
    return saved;
}

inline nlohmann::json output(const run& fired, const zone& where) {
    return {{"scheduled_at", to_iso(fired.scheduled_at)},
            {"started_at", to_iso(fired.started_at)},
            {"timezone", where.name()},
            {"trigger", json_string(fired.trigger_name)},
            {"manual", fired.manual}};
}

}  // namespace nextfire::detail::factorythread
