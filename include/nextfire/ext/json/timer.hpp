#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include <nextfire/ext/json/opencompany.hpp>
#include <nextfire/nextfire.hpp>

namespace nextfire {

/// What a Timer's `duration` counts.
enum class timer_unit { seconds, minutes, hours };

/// OpenCompany's Timer: a step that delays the next one.
struct timer_step {
    int duration = 1;                       ///< From 1 to 86,400.
    timer_unit unit = timer_unit::seconds;  ///< Of the duration.

    /// How long it waits.
    [[nodiscard]] constexpr std::chrono::seconds length() const {
        constexpr std::array<std::chrono::seconds::rep, 3> seconds_in{1, 60, 3600};
        return std::chrono::seconds{duration * seconds_in[static_cast<std::size_t>(unit)]};
    }
};

/// How a Timer ended.
struct timer_result {
    bool completed = false;   ///< False if it was cancelled.
    nlohmann::json output{};  ///< `timestamp`, `elapsed_ms`, `duration`, `unit` and `message`.
};

namespace detail {

inline constexpr int longest_timer = 86'400;

inline word_list timer_keys() {
    return {"duration", "unit"};
}

inline word_list timer_units() {
    return {"seconds", "minutes", "hours"};
}

}  // namespace detail

/// "seconds", "minutes" or "hours".
inline std::string_view to_string(timer_unit unit) {
    return detail::timer_units()[static_cast<std::size_t>(unit)];
}

namespace detail {

inline timer_step read_timer_step(const json_field& config) {
    config.refuse_misspelt_keys(timer_keys());
    return {.duration = config["duration"].integer(1, longest_timer, 1),
            .unit = config["unit"].choice<timer_unit>(timer_units(), timer_unit::seconds)};
}

inline timer_result timer_ended(timer_step step, bool completed, instant started, instant ended) {
    const std::chrono::milliseconds elapsed = (std::max)(ended - started, std::chrono::milliseconds{0});
    const char* message = completed ? "Timer completed after {} {}" : "Timer cancelled";
    return {completed,
            {{"timestamp", opencompany::whole_seconds(ended)},
             {"elapsed_ms", elapsed.count()},
             {"duration", step.duration},
             {"unit", to_string(step.unit)},
             {"message", compose(message, {step.duration, to_string(step.unit)})}}};
}

}  // namespace detail

/// Reads a Timer's parameters: `{"duration": 5, "unit": "minutes"}`.
inline result<timer_step> read_timer(const nlohmann::json& parameters) {
    return read_document(parameters, detail::read_timer_step);
}

/// The same, at a place in a larger document.
template <std::same_as<json_field> Field>  // So that an object in braces is taken for JSON.
result<timer_step> read_timer(const Field& parameters) {
    return detail::read_at(parameters, detail::read_timer_step);
}

/// The same, from text.
template <json_text Text>
result<timer_step> read_timer(const Text& text) {
    const result<nlohmann::json> parameters = parse_json(text);
    return parameters ? read_timer(*parameters) : parameters.error();
}

/// Waits, holding no thread, then calls `then(timer_result)` exactly once.
///
/// `jobs.remove(id)`, with the id returned, cancels the wait, and so does `jobs.stop()`. `jobs.drain()` does not.
/// A Timer that `started` earlier, as in a run that goes on after a restart, waits only for what is left of it.
template <class Then>
job_id start_timer(basic_scheduler& jobs, timer_step step, Then then, std::optional<instant> started = {}) {
    const instant now = jobs.now();
    const instant start = (std::min)(started.value_or(now), now);
    return jobs.delay(step.length() - (now - start),
                      [&jobs, step, start, then = std::move(then)](bool completed) mutable {
                          then(detail::timer_ended(step, completed, start, jobs.now()));
                      });
}

/// The same, as a step of the run `within`: asking that run to stop also cancels the wait.
/// Let `then` own the token from `within.defer()`, so that the run lasts as long as the wait.
template <class Then>
job_id start_timer(basic_scheduler& jobs, const run& within, timer_step step, Then then,
                   std::optional<instant> started = {}) {
    const job_id timer = start_timer(jobs, step, std::move(then), started);
    within.on_stop([&jobs, timer] { jobs.remove(timer); });
    return timer;
}

}  // namespace nextfire
