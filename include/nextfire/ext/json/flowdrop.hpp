#pragma once

#include <array>
#include <chrono>

#include <nextfire/ext/json/scope.hpp>
#include <nextfire/ext/json/unread_keys.hpp>
#include <nextfire/ext/json/values.hpp>
#include <nextfire/runtime/run.hpp>

// Flowdrop's Schedule: {"timeframe": "day", "frequency": 2}.
namespace nextfire::detail::flowdrop {

inline word_list keys() {
    return {"timeframe", "frequency"};
}

inline saved_trigger read(const json_field& config, const trigger_scope& outer) {
    using namespace std::chrono;
    constexpr std::array<minutes, 5> lengths{minutes{1}, hours{1}, days{1}, weeks{1}, days{30}};
    constexpr days longest_period{36'500};

    config.refuse_misspelt_keys(keys());
    const trigger_scope scope = outer.inside(config, keys());
    const read_options& options = scope.options();
    check_unread_keys(config, {"Flowdrop", keys()}, scope);
    const json_field timeframe = with_variables(config["timeframe"], options);
    const minutes unit = lengths[timeframe.choice({"minute", "hour", "day", "week", "month"})];
    const minutes period =
        unit * with_variables(config["frequency"], options).integer(1, static_cast<int>(longest_period / unit));
    return scope.trigger(each_period_after(options.activation, period), {.format = trigger_format::flowdrop});
}

inline nlohmann::json output(const run& fired) {
    return {{"timestamp", javascript_time(count_of(fired.scheduled_at)) + "Z"}};
}

}  // namespace nextfire::detail::flowdrop
