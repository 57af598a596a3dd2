#include "fixture.hpp"

TEST_CASE("busy: by default a tick that finds its job running is skipped") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow());

    sim.run_for(2min);
    CHECK(sim.status(id).state == nf::job_state::running);
    sim.end_oldest();
    sim.run_for(1min);

    CHECK(sim.ticks() == lines{"12:01:00", "12:03:00"});
    CHECK(sim.history(id) == lines{"12:02:00 skipped", "12:01:00 succeeded"});
}

TEST_CASE("max_concurrent counts across all of a job's triggers and its manual runs") {
    bench sim;
    const nf::job_id id = sim.jobs.add({nf::trigger{.when = "1 * * * *"}, nf::trigger{.when = "2,3 * * * *"}},
                                       sim.slow(), {.max_concurrent = 3});
    sim.jobs.run_now(id);

    sim.run_for(3min);

    CHECK(sim.status(id).running == 3);
    CHECK(sim.history(id) == lines{"12:03:00 skipped"});
}

TEST_CASE("a manual run that is still busy at the first tick never overlaps it") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow());
    sim.jobs.run_now(id);

    sim.run_for(1min);

    CHECK(sim.ticks() == lines{"12:00:00"});
    CHECK(sim.history(id) == lines{"12:01:00 skipped"});
}

TEST_CASE("with room for one to wait, a third tick is skipped and the second starts when the first ends") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.when_busy = nf::when_busy::wait, .max_waiting = 1});

    sim.run_for(3min + 5s);
    CHECK(sim.status(id).waiting == 1);
    sim.end_oldest();

    CHECK(sim.ticks() == lines{"12:01:00", "12:02:00"});
    CHECK(sim.runs[1].started_at == at("2027-03-01T12:03:05Z"));
    CHECK(sim.history(id) == lines{"12:03:00 skipped", "12:01:00 succeeded"});
}

TEST_CASE("replace asks the oldest run to stop, and starts the newest tick when that has ended") {
    bench sim;
    const nf::job_id id =
        sim.jobs.add("* * * * *", sim.slow(), {.max_concurrent = 2, .when_busy = nf::when_busy::replace});

    sim.run_for(3min);
    CHECK(sim.runs[0].stop_requested());
    CHECK_FALSE(sim.runs[1].stop_requested());
    CHECK(sim.runs.size() == 2);
    sim.run_for(2min);
    sim.end_oldest();

    CHECK(sim.ticks() == lines{"12:01:00", "12:02:00", "12:04:00"});
    CHECK(sim.history(id) == lines{"12:03:00 skipped", "12:01:00 cancelled"});
}

TEST_CASE("a run that never asks whether it should stop is taken to have done its work") {
    bench sim;
    const nf::job_id id = sim.jobs.add(nf::manual, sim.slow());
    sim.jobs.run_now(id);

    sim.jobs.cancel(id);
    sim.end_oldest();

    CHECK(sim.history(id) == lines{"12:00:00 succeeded"});
}

TEST_CASE("a timeout asks the run to stop, and the run holds its slot until it returns") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.timeout = 10s});
    sim.run_for(1min);
    int told = 0;
    sim.runs[0].on_stop([&] { ++told; });

    sim.run_for(9s);
    CHECK_FALSE(sim.runs[0].stop_requested());
    sim.run_for(1s);
    CHECK(told == 1);
    CHECK(sim.runs[0].stop_requested());
    sim.run_for(1min);
    sim.end_oldest();

    CHECK(sim.history(id) == lines{"12:02:00 skipped", "12:01:00 timed_out"});
    CHECK(sim.jobs.history(id).back().duration == 70s);
}

TEST_CASE("an inline job learns of its timeout although it holds up the scheduler") {
    bench sim;
    int seconds_worked = 0;
    const auto work = [&](const nf::run& run) {
        for (; !run.stop_requested() && seconds_worked < 100; ++seconds_worked) {
            sim.clock.advance(1s);
        }
    };
    const nf::job_id id = sim.jobs.add(nf::manual, work, {.timeout = 5s});

    sim.jobs.run_now(id);

    CHECK(seconds_worked == 5);
    CHECK(sim.status(id).counts == nf::counts{.timed_out = 1});
}

TEST_CASE("retries back off, hold the slot, and count as one tick") {
    bench sim;
    const auto flaky = [&](const nf::run& run) -> nf::result<void> {
        sim.runs.push_back(run);
        return nf::error{"no route"};
    };
    const nf::job_id id = sim.jobs.add("1,2 * * * *", flaky, {.retry = {.max_attempts = 3, .delay = 30s, .factor = 2}});

    sim.run_for(10min);

    REQUIRE(sim.ticks() == lines{"12:01:00", "12:01:00", "12:01:00"});
    CHECK(time_of_day(sim.runs[1].started_at) == "12:01:30");
    CHECK(time_of_day(sim.runs[2].started_at) == "12:02:30");
    CHECK(sim.runs[2].attempt == 3);
    CHECK(sim.runs[2].iteration == 1);
    CHECK(sim.history(id) == lines{"12:02:00 skipped", "12:01:00 failed"});
    CHECK(sim.events.at(1).to_string() ==
          "job 1: tick 2027-03-01T12:01:00Z failed after 0 ms and will be tried again: no route");
}

TEST_CASE("a pause between two attempts ends the tick with its last failure") {
    bench sim;
    const nf::job_id id = sim.jobs.add("1 * * * *", [] { throw std::runtime_error{"down"}; }, {.retry = {5, 1min}});
    sim.run_for(90s);

    sim.jobs.pause(id);
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:01:00 failed"});
    CHECK(sim.jobs.history(id).at(0).attempt == 1);
}

TEST_CASE("a token may be completed before the job returns, and an exception outranks it") {
    bench sim;
    const nf::job_id early = sim.jobs.add(nf::manual, [](const nf::run& run) { run.defer().fail("why"); });
    const nf::job_id twice = sim.jobs.add(nf::manual, [](const nf::run& run) {
        const nf::completion first = run.defer();
        const nf::completion second = run.defer();
    });

    sim.jobs.run_now(early);
    sim.jobs.run_now(twice);

    CHECK(sim.jobs.history(early).at(0).error == "why");
    CHECK(sim.jobs.history(twice).at(0).outcome == nf::outcome::failed);
    CHECK(sim.jobs.history(twice).at(0).error.starts_with("defer() gives one token"));
}

TEST_CASE("an executor that destroys a task unrun does not leak the slot") {
    bench<held_executor> sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.quick());

    sim.oversleep(1min);
    sim.executor.tasks->clear();
    sim.oversleep(1min);
    sim.executor.run_all();

    CHECK(sim.history(id) == lines{"12:01:00 cancelled", "12:02:00 succeeded"});
    CHECK(sim.events.at(0).is_problem());
}

TEST_CASE("an executor that throws does not leak the slot") {
    struct refusing_executor {
        static void execute(nf::task&& /*unused*/) { throw std::runtime_error{"queue full"}; }
    };
    bench<refusing_executor> sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.quick());

    sim.run_for(2min);

    CHECK(sim.history(id) == lines{"12:01:00 failed", "12:02:00 failed"});
    CHECK(sim.jobs.history(id).at(0).error == "the executor refused the run: queue full");
}

TEST_CASE("an executor that takes its task by value, and throws, gives its reason too") {
    struct refusing_executor {
        static void execute(nf::task /*unused*/) { throw std::runtime_error{"queue full"}; }
    };
    bench<refusing_executor> sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.quick());

    sim.run_for(1min);

    CHECK(sim.history(id) == lines{"12:01:00 failed"});
    CHECK(sim.jobs.history(id).at(0).error == "the executor refused the run: queue full");
}

TEST_CASE("the time that the event handler takes is not the job's, and does not count towards its timeout") {
    bench sim;
    sim.jobs.on_event([&](const nf::event&) { sim.clock.advance(1min); });
    const nf::job_id id = sim.jobs.add(nf::manual, sim.quick(), {.timeout = 10s});

    sim.jobs.run_now(id);

    CHECK(sim.history(id) == lines{"12:00:00 succeeded"});
    CHECK(sim.jobs.history(id).at(0).duration == 0ms);
}

TEST_CASE("a run that fails after it was asked to stop has failed, and is not tried again") {
    bench sim;
    const nf::job_id id = sim.jobs.add(nf::manual, sim.slow(), {.retry = {.max_attempts = 3}});
    sim.jobs.run_now(id);
    sim.jobs.cancel(id);

    CHECK(sim.runs[0].stop_requested());
    sim.open_runs.front().fail("no route");

    CHECK(sim.history(id) == lines{"12:00:00 failed"});
}

TEST_CASE("consecutive skips are one record, so a long run evicts no failure, and each skip still has its event") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow());
    sim.run_for(1min);
    sim.open_runs.front().fail("no route");
    sim.open_runs.clear();

    sim.run_for(101min);

    REQUIRE(sim.history(id) == lines{"12:01:00 failed", "12:03:00-13:42:00 skipped"});
    CHECK(sim.jobs.history(id).back().ticks == 100);
    CHECK(sim.status(id).counts == nf::counts{.failed = 1, .skipped = 100});
    nf::instant tick = at("2027-03-01T12:03:00Z");
    for (const nf::event& event : sim.events) {
        if (event.record.outcome == nf::outcome::skipped) {
            CHECK(event.record.scheduled_at == tick);
            CHECK(event.record.last_scheduled_at == tick);
            CHECK(event.record.ticks == 1);
            tick += 1min;
        }
    }
    CHECK(tick == at("2027-03-01T13:43:00Z"));
}

TEST_CASE("skips are one record whichever policy makes them") {
    const auto [policy, expected] = GENERATE(table<nf::when_busy, std::string>({
        {nf::when_busy::skip, "12:02:00-12:30:00 skipped"},
        {nf::when_busy::wait, "12:03:00-12:30:00 skipped"},     // 12:02 is in line.
        {nf::when_busy::replace, "12:02:00-12:29:00 skipped"},  // 12:30 is.
    }));
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.when_busy = policy, .max_waiting = 1, .history = 1});

    sim.run_for(30min);

    CHECK(sim.history(id) == lines{expected});
}

TEST_CASE("a run between two stretches of skips keeps them apart, also once the history is full") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.history = 3});

    for (int round = 0; round < 3; ++round) {
        sim.run_for(4min);
        sim.end_oldest();
    }

    CHECK(sim.history(id) == lines{"12:05:00 succeeded", "12:10:00-12:12:00 skipped", "12:09:00 succeeded"});
}

TEST_CASE("a record of skips holds the ticks of one trigger, and no manual run") {
    bench sim;
    const nf::job_id id = sim.jobs.add(
        {nf::trigger{.name = "early", .when = "1-4 * * * *"}, nf::trigger{.name = "late", .when = "5-7 * * * *"}},
        sim.slow());

    sim.run_for(10min);
    sim.jobs.run_now(id);

    REQUIRE(sim.history(id) == lines{"12:02:00-12:04:00 skipped", "12:05:00-12:07:00 skipped", "12:10:00 skipped"});
    CHECK(sim.jobs.history(id).at(0).trigger == "early");
    CHECK(sim.jobs.history(id).at(1).trigger == "late");
    CHECK(sim.jobs.history(id).at(2).manual);
}
