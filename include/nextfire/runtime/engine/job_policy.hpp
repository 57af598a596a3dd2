#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

#include <nextfire/core/result.hpp>
#include <nextfire/runtime/job_options.hpp>

namespace nextfire::detail {

/// In place of a deadline or a timeout.
inline constexpr std::chrono::milliseconds no_limit = (std::chrono::milliseconds::max)();

/// The options that do not single a job out, so that jobs can share one copy.
struct job_policy {
    concurrency_policy concurrency{};
    nextfire::catch_up catch_up = catch_up::none;
    int max_catch_up = 0;
    std::chrono::milliseconds deadline = no_limit;
    std::chrono::milliseconds timeout = no_limit;
    std::chrono::milliseconds jitter{};
    int max_runs = unlimited;
    int max_attempts = 1;
    std::chrono::milliseconds retry_delay{};
    double retry_factor = 1;
    int history = 0;
    std::chrono::milliseconds grace{};

    explicit job_policy(const job_options& options = {})
        : concurrency{options.max_concurrent, options.when_busy, options.max_waiting},
          catch_up{options.catch_up},
          max_catch_up{options.max_catch_up},
          deadline{options.deadline.value_or(no_limit)},
          timeout{options.timeout.value_or(no_limit)},
          jitter{options.jitter},
          max_runs{options.max_runs},
          max_attempts{options.retry.max_attempts},
          retry_delay{options.retry.delay},
          retry_factor{options.retry.factor},
          history{options.history},
          grace{options.grace} {}

    /// The pause after the `failures`th failure in a row.
    [[nodiscard]] std::chrono::milliseconds backoff(int failures) const {
        if (retry_delay.count() == 0) {
            return retry_delay;
        }
        const double pause = static_cast<double>(retry_delay.count()) * std::pow(retry_factor, failures - 1);
        return ceil_ms(std::chrono::duration<double, std::milli>{pause});
    }

    friend auto operator<=>(const job_policy&, const job_policy&) = default;
};

/// The first option that makes no sense, and what to write instead.
inline result<void> check_policy(const job_policy& policy) {
    struct bound {
        const char* name;
        std::int64_t value;
        std::int64_t least;
        const char* advice;
    };
    for (const bound& option : {
             bound{"max_concurrent", policy.concurrency.max_concurrent, 1, "1 or more, or nextfire::unlimited"},
             bound{"max_waiting", policy.concurrency.max_waiting, 0, "0 or more, or nextfire::unlimited"},
             bound{"max_catch_up", policy.max_catch_up, 1, "1 or more, or choose another catch_up"},
             bound{"deadline in ms", policy.deadline.count(), 0, "a span that is not negative, or leave it out"},
             bound{"timeout in ms", policy.timeout.count(), 1, "a span of 1 ms or more, or leave it out for none"},
             bound{"jitter in ms", policy.jitter.count(), 0, "a span that is not negative, or leave it out"},
             bound{"max_runs", policy.max_runs, 1, "1 or more, or leave it out for no limit"},
             bound{"retry.max_attempts", policy.max_attempts, 1, "1 for no retry, or more"},
             bound{"retry.delay in ms", policy.retry_delay.count(), 0, "a span that is not negative"},
             bound{"history", policy.history, 0, "0 to keep none, or more"},
             bound{"grace in ms", policy.grace.count(), 1, "a span of 1 ms or more, such as 5min"},
         }) {
        if (option.value < option.least) {
            return make_error("{} is {}; write {}", {option.name, option.value, option.advice});
        }
    }
    if (!std::isfinite(policy.retry_factor) || policy.retry_factor < 1) {
        return make_error("retry.factor is not a number of 1 or more; write 1 for even pauses, or 2 to double them");
    }
    if (policy.jitter > std::chrono::days{366}) {
        return make_error("jitter is over a year; write a span below the time between two ticks");
    }
    return {};
}

}  // namespace nextfire::detail
