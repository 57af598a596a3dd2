#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>

#include <nextfire/core/result.hpp>
#include <nextfire/runtime/job_options.hpp>

// What is refused as input, whichever call it comes by, and what to write instead.
namespace nextfire::detail {

inline constexpr std::size_t longest_name = 1024;
inline constexpr std::size_t longest_payload = std::size_t{16} << 20U;
inline constexpr std::size_t longest_output = std::size_t{64} << 10U;

/// For what a store indexes: the name of a job, a handler or a group, or a key. `what` says which.
inline result<void> check_name(const char* what, std::string_view name) {
    if (name.size() > longest_name) {
        return make_error("the {} {} is over {} bytes; write a shorter one", {what, quote{name}, longest_name});
    }
    return {};
}

/// For a payload or a checkpoint. `what` says which.
inline result<void> check_payload(const char* what, std::string_view text) {
    if (text.size() > longest_payload) {
        return make_error("the {} is {} bytes, which is over 16 MiB; keep the data elsewhere, and pass a reference",
                          {what, text.size()});
    }
    return {};
}

inline result<void> check_handler_name(std::string_view name) {
    if (name.empty()) {
        return make_error("a handler's name is empty; give it one that jobs can call it by");
    }
    return check_name("handler's name", name);
}

inline result<void> check_call(const handler_call& call) {
    const result<void> named = check_handler_name(call.handler);
    return named ? check_payload("payload", call.payload) : named;
}

/// The first option that makes no sense.
inline result<void> check_options(const job_options& options) {
    struct bound {
        const char* name;
        std::int64_t value;
        std::int64_t least;
        const char* advice;
    };
    const auto ms_of = [](const std::optional<timespan>& span) { return span ? span->count() : INT64_MAX; };
    for (const bound& option : {
             bound{"max_concurrent", options.max_concurrent, 1, "1 or more, or nextfire::unlimited"},
             bound{"max_waiting", options.max_waiting, 0, "0 or more, or nextfire::unlimited"},
             bound{"max_catch_up", options.max_catch_up, 1, "1 or more, or choose another catch_up"},
             bound{"deadline in ms", ms_of(options.deadline), 0, "a span that is not negative, or leave it out"},
             bound{"timeout in ms", ms_of(options.timeout), 1, "a span of 1 ms or more, or leave it out for none"},
             bound{"jitter in ms", options.jitter.count(), 0, "a span that is not negative, or leave it out"},
             bound{"max_runs", options.max_runs, 1, "1 or more, or leave it out for no limit"},
             bound{"retry.max_attempts", options.retry.max_attempts, 1, "1 for no retry, or more"},
             bound{"retry.delay in ms", options.retry.delay.count(), 0, "a span that is not negative"},
             bound{"retry.max_delay in ms", ms_of(options.retry.max_delay), 0, "a span that is not negative"},
             bound{"history", options.history, 0, "0 to keep none, or more"},
             bound{"grace in ms", options.grace.count(), 1, "a span of 1 ms or more, such as 5min"},
         }) {
        if (option.value < option.least) {
            return make_error("{} is {}; write {}", {option.name, option.value, option.advice});
        }
    }
    if (!std::isfinite(options.retry.factor) || options.retry.factor < 1) {
        return make_error("retry.factor is not a number of 1 or more; write 1 for even pauses, or 2 to double them");
    }
    if (options.jitter > std::chrono::days{366}) {
        return make_error("jitter is over a year; write a span below the time between two ticks");
    }
    return check_name("group", options.group);
}

/// The first thing wrong with a job that does not depend on the scheduler. `call` is null for a job in code.
inline result<void> check_job(std::span<const trigger> triggers, const job_options& options, const handler_call* call) {
    if (triggers.size() > 1) {
        std::set<std::string_view> names;
        for (const trigger& each : triggers) {
            if (!each.name.empty() && !names.insert(each.name).second) {
                return make_error("two triggers are named {}; give each its own name", {quote{each.name}});
            }
        }
    }
    if (const result<void> checked = call ? check_call(*call) : result<void>{}; !checked) {
        return checked;
    }
    return check_options(options);
}

inline result<void> check_group_limit(std::string_view group, int limit) {
    if (group.empty()) {
        return make_error("the group's name is empty; write the one that its jobs and one-offs have as `group`");
    }
    if (limit < 1) {
        return make_error("the limit of group {} is {}; write 1 or more, or nextfire::unlimited",
                          {quote{group}, limit});
    }
    return check_name("group", group);
}

}  // namespace nextfire::detail
