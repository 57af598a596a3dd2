// The options `grace` and `retry.max_delay`, and `run.no_retry()`.

#include <stdexcept>

#include "fixture.hpp"

namespace grace_and_retry {
namespace {

/// The pauses between the attempts at a tick that always fails.
std::vector<std::chrono::milliseconds> pauses_under(const nf::retry_policy& retry) {
    bench sim;
    const auto failing = [&](const nf::run& run) -> nf::result<void> {
        sim.runs.push_back(run);
        return nf::error{"no route"};
    };
    sim.jobs.run_now(sim.jobs.add(nf::manual, failing, {.retry = retry}));
    sim.run_for(1000h);

    std::vector<std::chrono::milliseconds> pauses;
    for (std::size_t index = 1; index < sim.runs.size(); ++index) {
        pauses.push_back(sim.runs[index].started_at - sim.runs[index - 1].started_at);
    }
    return pauses;
}

}  // namespace

TEST_CASE("under catch_up::none the latest overdue tick runs only while it is younger than the job's grace") {
    using std::chrono::milliseconds;
    const auto [grace, age, expected] = GENERATE(table<milliseconds, milliseconds, std::string>({
        {30s, 30s - 1ms, "13:00:00 succeeded"},
        {30s, 30s, "13:00:00 missed"},
        {200ms, 199ms, "13:00:00 succeeded"},
        {200ms, 200ms, "13:00:00 missed"},
        {10h, 10h - 1ms, "13:00:00 succeeded"},
        {10h, 10h, "13:00:00 missed"},
    }));
    CAPTURE(grace.count(), age.count());
    bench sim;
    const nf::job_id id = sim.jobs.add("0 13 * * *", sim.quick(), {.grace = grace});

    sim.oversleep(1h + age);

    CHECK(sim.history(id) == lines{expected});
}

TEST_CASE("the grace does not limit catch_up::latest, catch_up::all, or a one-shot that was armed in time") {
    bench sim;
    sim.jobs.add("0 13 * * *", sim.quick(), {.catch_up = nf::catch_up::latest, .grace = 1s});
    sim.jobs.add("0 14 * * *", sim.quick(), {.catch_up = nf::catch_up::all, .grace = 1s});
    sim.jobs.add(nf::once(sim.clock.now() + 3h), sim.quick(), {.grace = 1s});

    sim.oversleep(5h);

    CHECK(sim.ticks() == lines{"13:00:00", "14:00:00", "15:00:00"});
}

TEST_CASE("the job's grace decides on a one-shot whose time has passed, and an update goes by the new one") {
    bench sim;
    const nf::schedule when = nf::once(sim.clock.now() - 30min);
    const nf::job_id patient = sim.jobs.add(when, sim.quick(), {.grace = 31min});
    const nf::job_id strict = sim.jobs.add(when, sim.quick(), {.grace = 30min});
    const nf::job_id updated = sim.jobs.add(nf::manual, sim.quick());
    sim.jobs.update(updated, {{.when = when}}, {.grace = 31min});

    sim.jobs.poll();

    CHECK(sim.history(patient) == lines{"11:30:00 succeeded"});
    CHECK(sim.history(strict) == lines{"11:30:00 missed"});
    CHECK(sim.history(updated) == lines{"11:30:00 succeeded"});
}

TEST_CASE("a negative grace or max_delay is refused by name") {
    bench sim;
    const auto refusal = [&](const nf::job_options& options) {
        return sim.jobs.try_add("@daily", [] {}, options).error().message();
    };

    CHECK(refusal({.grace = -1s}).starts_with("grace"));
    CHECK(refusal({.retry = {.max_delay = -1s}}).starts_with("retry.max_delay"));
}

TEST_CASE("the pause before a retry grows up to max_delay, and by default has no limit") {
    using pauses = std::vector<std::chrono::milliseconds>;

    CHECK(pauses_under({.max_attempts = 6, .delay = 10s, .max_delay = 1min}) == pauses{10s, 20s, 40s, 1min, 1min});
    CHECK(pauses_under({.max_attempts = 3, .delay = 1h, .max_delay = 1min}) == pauses{1min, 1min});
    CHECK(pauses_under({.max_attempts = 4, .delay = 1h, .factor = 10}) == pauses{1h, 10h, 100h});
}

TEST_CASE("max_delay holds long after the uncapped pause would have overflowed") {
    const auto pauses = pauses_under({.max_attempts = 2001, .delay = 1min, .factor = 10, .max_delay = 1min});

    CHECK(pauses == std::vector<std::chrono::milliseconds>(2000, 1min));
}

TEST_CASE("after no_retry the attempt's failure is final, however it fails") {
    const nf::job_options options{.timeout = 10s, .retry = {.max_attempts = 5}};
    bench sim;
    const auto throwing = [](const nf::run& run) {
        run.no_retry();
        throw std::runtime_error{"no such user"};
    };
    const auto returning = [](const nf::run& run) -> nf::result<void> {
        run.no_retry();
        return nf::error{"no such user"};
    };
    const auto deferring = [](const nf::run& run) {
        nf::completion token = run.defer();
        run.no_retry();
        token.fail("no such user");
    };

    for (const nf::job_id id :
         {sim.jobs.add(nf::manual, throwing, options), sim.jobs.add(nf::manual, returning, options),
          sim.jobs.add(nf::manual, deferring, options)}) {
        sim.jobs.run_now(id);
        sim.run_for(1h);

        REQUIRE(sim.status(id).counts == nf::counts{.failed = 1});
        CHECK(sim.jobs.history(id).at(0).attempt == 1);
        CHECK(sim.jobs.history(id).at(0).error == "no such user");
    }
    for (const nf::event& event : sim.events) {
        CHECK(event.kind != nf::event_kind::retrying);
    }
}

TEST_CASE("no_retry may be called on a kept run after the job has returned, and holds for a timeout") {
    bench sim;
    const nf::job_id id = sim.jobs.add(nf::manual, sim.slow(), {.timeout = 10s, .retry = {.max_attempts = 5}});
    sim.jobs.run_now(id);

    sim.runs.at(0).no_retry();
    sim.run_for(10s);
    sim.end_oldest();
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:00:00 timed_out"});
    CHECK(sim.runs.size() == 1);
}

TEST_CASE("no_retry concerns one tick, and does not fail it") {
    bench sim;
    const auto work = [&](const nf::run& run) -> nf::result<void> {
        sim.runs.push_back(run);
        if (run.iteration == 1 || (run.iteration == 2 && run.attempt == 2)) {
            run.no_retry();
        }
        return run.iteration == 1 ? nf::result<void>{} : nf::error{"no route"};
    };
    const nf::job_id id = sim.jobs.add("1-3 12 * * *", work, {.retry = {.max_attempts = 3}});

    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:01:00 succeeded", "12:02:00 failed", "12:03:00 failed"});
    CHECK(sim.ticks() == lines{"12:01:00", "12:02:00", "12:02:00", "12:03:00", "12:03:00", "12:03:00"});
}

TEST_CASE("no_retry does nothing on an attempt that has ended, or on a run that was built by hand") {
    bench sim;
    sim.jobs.run_now(sim.jobs.add(nf::manual, sim.slow(), {.retry = {.max_attempts = 3}}));
    sim.open_runs.back().fail("no route");
    sim.run_for(1min);

    sim.runs.at(0).no_retry();
    nf::run{}.no_retry();
    sim.open_runs.back().fail("no route");
    sim.run_for(1min);

    CHECK(sim.runs.size() == 3);
}

}  // namespace grace_and_retry
