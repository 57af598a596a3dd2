#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/values.hpp>

// An editor saves the keys of every frequency, whichever is chosen, so a key that is not read is often harmless. But
// {"frequency": "hours", "interval": 6} is someone's try at every 6 hours, and must not fire hourly.
namespace nextfire::detail {

/// A key that says when to fire, in one of the formats that are a flat object.
struct timing_key {
    std::string_view name;
    std::string_view fallback{};   ///< Its default, if it has one.
    std::string_view chosen_by{};  ///< For a key with a default, the key that makes the choice in its format.
};

inline constexpr std::array<timing_key, 14> timing_keys{{{"interval", "30", "frequency"},
                                                         {"interval_minutes", "5", "frequency"},
                                                         {"interval_hours", "1", "frequency"},
                                                         {"daily_time", "09:00", "frequency"},
                                                         {"weekday", "1", "frequency"},
                                                         {"weekly_time", "09:00", "frequency"},
                                                         {"month_day", "1", "frequency"},
                                                         {"monthly_time", "09:00", "frequency"},
                                                         {"time", "00:00", "preset"},
                                                         {"day", "0", "preset"},
                                                         {"frequency"},
                                                         {"timeframe"},
                                                         {"preset"},
                                                         {"cron"}}};

/// Whether `value`, which is not blank, says no more than leaving `key` out would, however it is spelt.
inline bool is_at_default(const timing_key& key, const json_field& value) {
    if (key.fallback.empty()) {
        return false;
    }
    if (key.name.ends_with("time")) {
        return second_of_day(value.word()) == second_of_day(key.fallback);
    }
    const auto number = static_cast<int>(scanner{key.fallback}.number());
    if (key.name == "day") {  // Sunday, or the 1st.
        return weekday_number(value) == 0 || value.integer_within(1, 1);
    }
    return key.name == "weekday" ? weekday_number(value) == number : value.integer_within(number, number).has_value();
}

/// Whether `key`, which is in none of the flat formats, is a common name for a part of the timing.
inline bool sounds_like_timing(std::string_view key) {
    constexpr std::string_view names =
        " at dayofmonth dayofweek daysofmonth daysofweek every hour hours minute minutes second seconds timeofday ";
    return names.find(compose(" {} ", {bare_name(key)})) != std::string_view::npos;
}

/// What a trigger has chosen, and the keys that go with that choice.
struct chosen_timing {
    std::string name;           ///< For messages: "frequency 'hours'".
    word_list deciding_keys;    ///< Those that made the choice.
    word_list optional_keys{};  ///< Those that it reads, and that have defaults.
};

/// Deals with each timing key of `config` that `chosen` does not read, and that is not at its default. It is an error
/// if one of the chosen's own keys is absent, since it was likely meant for that. Otherwise it gets a warning.
/// No editor saves another format's defaults, so with an own key absent those are errors too.
inline void check_unread_keys(const json_field& config, const chosen_timing& chosen, const trigger_scope& scope) {
    const auto absent =
        std::ranges::find_if(chosen.optional_keys, [&](std::string_view key) { return config[key].blank(); });
    const bool lacks_own_key = absent != chosen.optional_keys.end();
    for (const timing_key& key : timing_keys) {
        const bool is_read = contains(chosen.deciding_keys, key.name) || contains(chosen.optional_keys, key.name);
        if (is_read || config[key.name].blank()) {
            continue;
        }
        const bool is_of_this_format = key.chosen_by == chosen.deciding_keys.front();
        if ((is_of_this_format || !lacks_own_key) && is_at_default(key, config[key.name])) {
            continue;
        }
        if (lacks_own_key) {
            config[key.name].fail("{} does not read this key, and its own {} is absent; write that, or change {}",
                                  {chosen.name, quote{*absent}, quote{chosen.deciding_keys.front()}});
        }
        scope.warn(config[key.name], "{} does not read this key", {chosen.name});
    }
    for (const auto& member : config.value().items()) {
        if (sounds_like_timing(member.key()) && !config[member.key()].blank()) {
            scope.warn(config[member.key()], "{} does not read this key", {chosen.name});
        }
    }
}

}  // namespace nextfire::detail
