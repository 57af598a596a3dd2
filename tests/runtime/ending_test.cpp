#include <atomic>
#include <thread>

#include "fixture.hpp"

TEST_CASE("stop is final: it starts nothing more, and asks runs to stop") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.when_busy = nf::when_busy::wait});
    sim.run_for(2min);

    sim.jobs.stop();
    CHECK(sim.runs.at(0).stop_requested());
    sim.end_oldest();
    sim.jobs.start();
    sim.jobs.run();
    sim.oversleep(1h);

    CHECK_FALSE(sim.jobs.run_now(id));
    CHECK(sim.history(id) == lines{"12:02:00 cancelled", "12:01:00 cancelled"});
}

TEST_CASE("a job that stops the scheduler does not wait on itself, and nothing is armed again") {
    nf::scheduler<> jobs;
    const nf::job_id id = jobs.add("@every 1ms", [&] { jobs.stop(); }, {.catch_up = nf::catch_up::all});

    jobs.run();
    jobs.wait(id);

    CHECK(jobs.stopped());
    CHECK(jobs.status(id)->counts.succeeded == 1);
    CHECK_FALSE(jobs.status(id)->next_fire);
}

TEST_CASE("the destructor stops, and waits for the runs that have started") {
    signal_flag started;
    std::atomic<bool> ended = false;
    {
        nf::scheduler<> jobs;
        jobs.add("@daily", [] {});
        jobs.after(0s, [&](const nf::run& run) {
            started.raise();
            ended = eventually([&] { return run.stop_requested(); });
        });
        jobs.start();
        REQUIRE(started.wait());
    }
    CHECK(ended);
}

TEST_CASE("a task or a token that outlives the scheduler does nothing, and keeps no job alive") {
    const held_executor executor;
    const auto state = std::make_shared<int>(0);
    nf::completion token;
    {
        nf::scheduler<nf::manual_clock, held_executor> jobs{nf::manual_clock{}, executor};
        jobs.run_now(jobs.add(nf::manual, [&token, state](const nf::run& run) { token = run.defer(); }));
        executor.run_all();
        jobs.run_now(jobs.add(nf::manual, [state] { ++*state; }));
    }
    CHECK(state.use_count() == 1);
    CHECK(token.stop_requested());

    executor.run_all();
    token.succeed();
    CHECK(*state == 0);
}

TEST_CASE("a task that outlives the scheduler does not read its clock, which may be gone too") {
    struct counting_clock {
        int* readings;

        [[nodiscard]] nf::instant now() const {
            ++*readings;
            return at("2027-03-01T12:00:00Z");
        }
    };
    int readings = 0;
    const held_executor executor;
    {
        nf::scheduler<counting_clock, held_executor> jobs{{&readings}, executor};
        jobs.run_now(jobs.add(nf::manual, [] {}));
        jobs.run_now(jobs.add(nf::manual, [] {}));
    }
    const int before = readings;

    executor.tasks->pop_back();
    executor.run_all();

    CHECK(readings == before);
}

TEST_CASE("drain admits no new tick, and lets running and waiting runs finish first") {
    signal_flag started;
    const nf::manual_clock clock{at("2027-03-01T12:00:00Z")};
    nf::scheduler<nf::manual_clock> jobs{clock, {}};
    const auto until_draining = [&](const nf::run& run) {
        started.raise();
        eventually([&] { return !jobs.status(run.job)->next_fire; });
        clock.advance(1min);
    };
    const nf::job_id id = jobs.add("* * * * *", until_draining, {.catch_up = nf::catch_up::all});
    clock.advance(3min);
    jobs.poll();
    REQUIRE(started.wait());

    CHECK(jobs.drain(1h));

    CHECK(jobs.stopped());
    CHECK(jobs.status(id)->counts == nf::counts{.succeeded = 3});
}

TEST_CASE("a drain that times out says so, and asks the runs that are left to stop") {
    bench sim;
    sim.jobs.run_now(sim.jobs.add(nf::manual, sim.slow()));

    CHECK_FALSE(sim.jobs.drain(1ms));
    CHECK(sim.runs.at(0).stop_requested());
}

TEST_CASE("drain called from a job leaves out that run") {
    bench sim;
    bool drained = false;
    sim.jobs.add("* * * * *", [&] { drained = sim.jobs.drain(1h); });
    sim.jobs.add("* * * * *", sim.quick());

    sim.run_for(1h);

    CHECK(drained);
    CHECK(sim.ticks() == lines{"12:01:00"});
}

TEST_CASE("wind_down returns at once, and the scheduler stops when its last run has ended") {
    bench sim;
    sim.jobs.add("* * * * *",
                 [&](const nf::run& run) {
                     sim.runs.push_back(run);
                     sim.jobs.delay(5min, [token = run.defer()](bool) mutable { token.succeed(); });
                 },
                 {.max_concurrent = nf::unlimited});
    sim.run_for(1min);

    sim.jobs.wind_down();
    sim.run_for(4min);
    CHECK_FALSE(sim.jobs.stopped());
    sim.run_for(1min);

    CHECK(sim.jobs.stopped());
    CHECK(sim.ticks() == lines{"12:01:00"});
}

TEST_CASE("a job's destructor may poll a scheduler that is being destroyed, although a tick is due") {
    bool polled = false;
    {
        bench sim;
        const auto poll = [&](void* /*unused*/) {
            sim.oversleep(1h);
            polled = true;
        };
        sim.jobs.add("* * * * *", [guard = std::shared_ptr<void>{nullptr, poll}] {});
    }
    CHECK(polled);
}

TEST_CASE("with no store to leave it in, a tick whose retry lies beyond a drain ends with its last failure") {
    bench sim;
    const auto failing = [] { throw std::runtime_error{"no route"}; };
    const nf::job_id id = sim.jobs.add("1 12 * * *", failing, {.retry = {.max_attempts = 3, .delay = 1h}});
    sim.run_for(1min);

    sim.jobs.drain(1ms);

    CHECK(sim.jobs.stopped());
    REQUIRE(sim.history(id) == lines{"12:01:00 failed"});
    CHECK(sim.jobs.history(id).at(0).error == "no route");
}

TEST_CASE("stop_starting cancels the ticks in line, and lets a run and its delay go on") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.when_busy = nf::when_busy::wait});
    sim.run_for(2min);
    sim.jobs.delay(5min, [&](bool completed) {
        CHECK(completed);
        sim.end_oldest();
    });

    sim.jobs.stop_starting();
    CHECK_FALSE(sim.runs.at(0).stop_requested());
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:02:00 cancelled", "12:01:00 succeeded"});
}

TEST_CASE("a token may time its run out, which counts as a failure and is retried until stop_starting") {
    bench sim;
    const nf::job_id id = sim.jobs.add("@hourly", sim.slow(), {.retry = {.max_attempts = 5}});
    sim.run_for(1h);
    sim.open_runs.back().time_out("too slow");
    sim.run_for(1min);

    sim.jobs.stop_starting();
    sim.open_runs.back().time_out("too slow again");
    sim.run_for(1min);

    REQUIRE(sim.runs.size() == 2);
    CHECK(sim.runs[1].failures == 1);
    CHECK(sim.history(id) == lines{"13:00:00 timed_out"});
    CHECK(sim.jobs.history(id).at(0).error == "too slow again");
}
