#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/unread_keys.hpp>
#include <nextfire/ext/json/values.hpp>
#include <nextfire/runtime/run.hpp>

// OpenCompany's Cron Scheduler: {"frequency": "days", "daily_time": "09:00", "timezone": "Europe/Berlin"}.
namespace nextfire::detail::opencompany {

enum class repeat { seconds, minutes, hours, days, weeks, months, once };

inline word_list frequencies() {
    return {"seconds", "minutes", "hours", "days", "weeks", "months", "once"};
}

inline word_list keys() {
    return {"frequency", "interval",    "interval_minutes", "interval_hours", "daily_time",
            "weekday",   "weekly_time", "month_day",        "monthly_time",   "timezone"};
}

/// A key that counts units between fires. The reader and the agent tool's schema both come from these.
struct interval_key {
    const char* name;
    const char* unit;
    std::chrono::seconds unit_length;
    int low;
    int high;
    int fallback;
};

inline constexpr interval_key seconds_key{"interval", "seconds", std::chrono::seconds{1}, 5, 59, 30};
inline constexpr interval_key minutes_key{"interval_minutes", "minutes", std::chrono::minutes{1}, 1, 59, 5};
inline constexpr interval_key hours_key{"interval_hours", "hours", std::chrono::hours{1}, 1, 23, 1};
inline constexpr std::string_view default_time = "09:00";

/// When a trigger fires, and how the product puts that.
struct plan {
    schedule when;
    std::string description;
    std::chrono::seconds period;
    word_list keys{};  ///< Those that it was read from.
};

inline plan read_interval(const json_field& config, const interval_key& key) {
    const int count = config[key.name].integer(key.low, key.high, key.fallback);
    return {checked_rule("every {} {}", {count, key.unit}),
            compose("Every {} {}", {count, key.unit}),
            count * key.unit_length,
            {key.name}};
}

inline plan read_daily(const json_field& config) {
    const std::string time = read_time(config["daily_time"], default_time);
    return {
        checked_rule("every day at {}", {time}), compose("Daily at {}", {time}), std::chrono::days{1}, {"daily_time"}};
}

inline plan read_weekly(const json_field& config) {
    const std::string_view day = name_of_weekday(read_weekday(config["weekday"], 1));
    const std::string time = read_time(config["weekly_time"], default_time);
    return {checked_rule("every week on {} at {}", {day, time}),
            compose("Weekly on {} at {}", {day, time}),
            std::chrono::weeks{1},
            {"weekday", "weekly_time"}};
}

inline plan read_monthly(const json_field& config) {
    const std::string day = read_month_day(config["month_day"], 28);
    const std::string time = read_time(config["monthly_time"], default_time);
    return {checked_rule("every month on {} at {}", {day, time}),
            compose("Monthly on day {} at {}", {day == "last" ? "L" : day, time}),
            std::chrono::days{30},
            {"month_day", "monthly_time"}};
}

inline plan read_plan(const json_field& config, repeat frequency, instant activation) {
    switch (frequency) {
        case repeat::seconds:
            return read_interval(config, seconds_key);
        case repeat::minutes:
            return read_interval(config, minutes_key);
        case repeat::hours:
            return read_interval(config, hours_key);
        case repeat::days:
            return read_daily(config);
        case repeat::weeks:
            return read_weekly(config);
        case repeat::months:
            return read_monthly(config);
        case repeat::once:
            break;
    }
    return {nextfire::once(activation), "Once (no repeat)", {}};
}

inline saved_trigger read(const json_field& config, const trigger_scope& outer) {
    config.refuse_misspelt_keys(keys());
    const trigger_scope scope = outer.inside(config, keys());
    const instant activation = scope.options().activation;
    const auto frequency = config["frequency"].choice<repeat>(frequencies(), repeat::minutes);
    const std::string name{frequencies()[static_cast<std::size_t>(frequency)]};
    const plan chosen = read_plan(config, frequency, activation);
    const char* choice = config["frequency"].missing() ? "the default frequency {}" : "frequency {}";
    check_unread_keys(config, {compose(choice, {quote{name}}), {"frequency"}, chosen.keys}, scope);
    if (chosen.period >= std::chrono::days{1}) {
        scope.warn_of_utc(config);
    }
    const trigger_source source{.format = trigger_format::opencompany,
                                .frequency = name,
                                .description = chosen.description,
                                .period = chosen.period};
    saved_trigger saved = scope.utc_by_default().trigger(chosen.when, source);
    if (frequency == repeat::once) {
        saved.triggers.front().since = activation;
    }
    return saved;
}

/// "30 seconds", "1 day": a period in the largest unit that it reaches.
inline std::string in_words(std::chrono::seconds period) {
    const auto counted = [](std::int64_t count, const char* unit) {
        return compose(count == 1 ? "{} {}" : "{} {}s", {count, unit});
    };
    const std::int64_t length = period.count();
    if (length < 3600) {
        return length < 60 ? counted(length, "second") : counted(length / 60, "minute");
    }
    return length < seconds_per_day ? counted(length / 3600, "hour") : counted(length / seconds_per_day, "day");
}

inline std::string whole_seconds(instant time) {
    return to_iso(std::chrono::floor<std::chrono::seconds>(time));
}

inline nlohmann::json output(const trigger_source& source, const run& fired, const zone& where) {
    const char* message =
        source.frequency == "once" ? "Triggered after waiting {}" : "Triggered after {}, will repeat: {}";
    return {{"timestamp", whole_seconds(fired.started_at)},
            {"iteration", fired.iteration},
            {"frequency", source.frequency},
            {"timezone", where.name()},
            {"schedule", source.description},
            {"scheduled_time", whole_seconds(fired.scheduled_at)},
            {"triggered_at", whole_seconds(fired.started_at)},
            {"waited_seconds", source.period.count()},
            {"next_run", source.description},
            {"message", compose(message, {in_words(source.period), source.description})}};
}

}  // namespace nextfire::detail::opencompany
