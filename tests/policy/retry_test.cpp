// How an attempt has ended, whether another follows, and after how long.

#include <nextfire/runtime/policy/retry.hpp>

#include "values.hpp"

namespace retry_test {

using enum nf::outcome;

TEST_CASE("a run that was told to stop is cancelled, and one that never asked has done its work") {
    const auto [reported, stop, heard, expected] = GENERATE(table<nf::outcome, stop_reason, bool, nf::outcome>({
        {succeeded, stop_reason::none, false, succeeded},
        {failed, stop_reason::none, false, failed},
        {cancelled, stop_reason::none, false, cancelled},  // Its token was dropped.
        {succeeded, stop_reason::cancelled, false, succeeded},
        {succeeded, stop_reason::cancelled, true, cancelled},
        {succeeded, stop_reason::interrupted, false, succeeded},
        {succeeded, stop_reason::interrupted, true, cancelled},
        {failed, stop_reason::cancelled, true, failed},
    }));
    CAPTURE(reported, stop, heard);

    CHECK(judge_attempt({reported, stop, heard}, {}) == expected);
}

TEST_CASE("an attempt that lasts as long as the timeout has timed out, whatever it reports") {
    const nf::outcome reported = GENERATE(succeeded, failed, cancelled);

    CHECK(judge_attempt({.outcome = reported, .duration = 10s}, 10s) == timed_out);
    CHECK(judge_attempt({.outcome = reported, .duration = 9999ms}, 10s) == reported);
    CHECK(judge_attempt({.outcome = reported, .duration = 1000h}, {}) == reported);
}

TEST_CASE("each pause is factor times the one before, up to max_delay") {
    using policy = nf::retry_policy;
    const auto [retry, failures, expected] = GENERATE(table<policy, int, nf::timespan>({
        {policy{}, 1, 1s},
        {policy{}, 2, 2s},
        {policy{}, 11, 1024s},
        {policy{.delay = 30s, .factor = 1}, 500, 30s},
        {policy{.delay = 1s, .factor = 1.5}, 3, 2250ms},
        {policy{.delay = 1ms, .factor = 1.5}, 2, 2ms},  // Rounded up.
        {policy{.delay = 10s, .max_delay = 1min}, 3, 40s},
        {policy{.delay = 10s, .max_delay = 1min}, 4, 1min},
        {policy{.delay = 1h, .max_delay = 1min}, 1, 1min},
        {policy{.max_delay = 0s}, 1, 0s},
        {policy{.max_delay = 1min}, 5000, 1min},  // Beyond what a double holds.
        {policy{}, 5000, std::chrono::milliseconds::max()},
        {policy{.delay = 0s}, 5000, 0s},
    }));
    CAPTURE(retry.delay.count(), retry.factor, failures);

    CHECK(retry_delay(retry, failures).count() == expected.count());
}

TEST_CASE("an attempt that fails or times out is tried again, up to max_attempts") {
    const auto [ended, max_attempts, earlier, expected] = GENERATE(table<nf::outcome, int, int, next_step>({
        {failed, 1, 0, next_step::finish},
        {failed, 3, 0, next_step::retry},
        {failed, 3, 1, next_step::retry},
        {failed, 3, 2, next_step::finish},
        {failed, 3, 7, next_step::finish},  // After an edit lowered the option.
        {timed_out, 3, 1, next_step::retry},
        {timed_out, 3, 2, next_step::finish},
        {succeeded, 3, 0, next_step::finish},
        {cancelled, 3, 0, next_step::finish},
    }));
    CAPTURE(ended, max_attempts, earlier);

    CHECK(plan_next_step({.max_attempts = max_attempts}, earlier, {ended}, true) == expected);
}

TEST_CASE("nothing follows no_retry, cancel, a pause or a removal") {
    const nf::retry_policy retry{.max_attempts = 3};

    CHECK(plan_next_step(retry, 0, {.outcome = failed, .forbids_retry = true}, true) == next_step::finish);
    CHECK(plan_next_step(retry, 0, {.outcome = timed_out, .forbids_retry = true}, true) == next_step::finish);
    CHECK(plan_next_step(retry, 0, {failed, stop_reason::cancelled, false}, true) == next_step::finish);
    CHECK(plan_next_step(retry, 0, {cancelled, stop_reason::cancelled, true}, true) == next_step::finish);
    CHECK(plan_next_step(retry, 0, {failed}, false) == next_step::finish);
    CHECK(plan_next_step(retry, 0, {cancelled, stop_reason::interrupted, true}, false) == next_step::finish);
}

TEST_CASE("a run that stop() cut short starts again, even with no attempt left") {
    const auto [ended, heard, expected] = GENERATE(table<nf::outcome, bool, next_step>({
        {cancelled, true, next_step::resume},
        {cancelled, false, next_step::resume},
        {failed, true, next_step::resume},  // It may stop by throwing.
        {succeeded, false, next_step::finish},
        {failed, false, next_step::finish},
        {timed_out, true, next_step::finish},
    }));
    CAPTURE(ended, heard);

    CHECK(plan_next_step({}, 0, {ended, stop_reason::interrupted, heard}, true) == expected);
}

TEST_CASE("a run keeps its latest 16 errors, in order, and the outcome of an attempt that gave none") {
    failure_log log;
    for (int attempt = 1; attempt <= 20; ++attempt) {
        log.add({.outcome = failed, .error = std::to_string(attempt)});
    }
    log.add({timed_out});

    REQUIRE(log.errors.size() == 16);
    CHECK(log.errors.front() == "6");
    CHECK(log.errors.at(14) == "20");
    CHECK(log.errors.back() == "timed_out");
}

TEST_CASE("a run's record is of its last attempt, with the errors of those before") {
    const tick run{.at = at("12:00"), .attempts = 2};
    const attempt_result second{
        .outcome = failed, .started_at = at("12:01"), .duration = 3s, .error = "no route", .output = "7 rows"};
    const nf::run_record expected{.scheduled_at = at("12:00"),
                                  .outcome = failed,
                                  .attempt = 2,
                                  .started_at = at("12:01"),
                                  .duration = 3s,
                                  .error = "no route",
                                  .last_scheduled_at = at("12:00"),
                                  .output = "7 rows",
                                  .earlier_errors = {"refused"}};
    failure_log log;
    log.add({.outcome = failed, .error = "refused", .output = "2 rows"});

    CHECK(record_of(run, second, log) == expected);

    // The same, if it is called off while it waits for a third.
    log.add(second);
    CHECK(record_of_last_failure(run, log) == expected);
}

}  // namespace retry_test
