#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/job_options.hpp>
#include <nextfire/runtime/policy/tick.hpp>

// How an attempt has ended, and whether another follows.
namespace nextfire::detail {

/// Why a run was asked to stop. Of two reasons, the later here holds.
enum class stop_reason : std::uint8_t {
    none,
    timeout,
    interrupted,  ///< By `stop()` or a lapsed lease: a stored run starts again.
    cancelled,    ///< By `cancel` or `when_busy::replace`.
};

/// What is known of an attempt that has ended.
struct attempt_result {
    nextfire::outcome outcome = outcome::succeeded;
    stop_reason stop = stop_reason::none;
    bool heard_stop = false;  ///< The run was told of `stop`. One that never asked is taken to have done its work.
    bool forbids_retry = false;
    instant started_at{};
    std::chrono::milliseconds duration{};
    std::string error{};
    std::string output{};

    [[nodiscard]] bool has_failed() const { return outcome == outcome::failed || outcome == outcome::timed_out; }

    [[nodiscard]] bool was_cut_short() const {
        return stop >= stop_reason::interrupted && (heard_stop || outcome == outcome::cancelled);
    }
};

/// The outcome of an attempt, given the one that its job `reported`.
inline outcome judge_attempt(const attempt_result& reported, std::optional<timespan> timeout) {
    if (timeout && reported.duration >= *timeout) {
        return outcome::timed_out;
    }
    return reported.was_cut_short() && !reported.has_failed() ? outcome::cancelled : reported.outcome;
}

/// The pause after the `failures`th failure in a row.
inline std::chrono::milliseconds retry_delay(const retry_policy& retry, int failures) {
    if (retry.delay.count() == 0) {
        return {};
    }
    const double pause = static_cast<double>(retry.delay.count()) * std::pow(retry.factor, failures - 1);
    const timespan grown = std::chrono::duration<double, std::milli>{pause};
    return (std::min)(grown, retry.max_delay.value_or(grown));
}

/// What follows an attempt.
enum class next_step : std::uint8_t {
    finish,  ///< The run has ended.
    retry,   ///< It failed, and starts again after `retry_delay`.
    resume,  ///< It was interrupted, through no fault of its own, and starts again as soon as it can.
};

/// `earlier_failures` leaves out this attempt. `may_go_on` is false if the run has been called off meanwhile, as by a
/// pause or a removal.
inline next_step plan_next_step(const retry_policy& retry, int earlier_failures, const attempt_result& ended,
                                bool may_go_on) {
    if (!may_go_on || ended.stop == stop_reason::cancelled || (ended.has_failed() && ended.forbids_retry)) {
        return next_step::finish;
    }
    if (ended.was_cut_short() && ended.outcome != outcome::timed_out) {
        return next_step::resume;
    }
    return ended.has_failed() && earlier_failures + 1 < retry.max_attempts ? next_step::retry : next_step::finish;
}

/// What a run keeps of the attempts that failed and were to be tried again.
struct failure_log {
    std::optional<attempt_result> last{};
    std::vector<std::string> errors{};  ///< Of the latest few, `last` included.

    void add(const attempt_result& failure) {
        constexpr std::size_t most_kept = 16;
        if (errors.size() == most_kept) {
            errors.erase(errors.begin());
        }
        errors.push_back(failure.error.empty() ? std::string{to_string(failure.outcome)} : failure.error);
        last = failure;
    }
};

/// The record of a run whose last attempt has `ended`. `earlier` is of those before it.
inline run_record record_of(const tick& run, attempt_result ended, const failure_log& earlier) {
    run_record record = record_of(run, ended.outcome, ended.started_at, std::move(ended.error));
    record.duration = ended.duration;
    record.output = std::move(ended.output);
    record.earlier_errors = earlier.errors;
    return record;
}

/// The record of a run that is called off between two attempts: it ends with its last failure.
inline run_record record_of_last_failure(const tick& run, failure_log log) {
    log.errors.pop_back();
    return record_of(run, *log.last, log);
}

}  // namespace nextfire::detail
