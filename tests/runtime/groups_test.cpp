// Groups, their limits, and priority, with no store.

#include "fixture.hpp"

namespace groups {

/// Adds a manual job that lasts until `end_oldest`, and runs it.
template <class Executor>
nf::job_id start_slow(bench<Executor>& sim, const nf::job_options& options) {
    const nf::job_id id = sim.jobs.add(nf::manual, sim.slow(), options);
    sim.jobs.run_now(id);
    sim.jobs.poll();
    return id;
}

/// The names of the jobs that have been called, in order.
template <class Executor>
lines called(const bench<Executor>& sim) {
    lines names;
    for (const nf::run& run : sim.runs) {
        names.push_back(run.job_name);
    }
    return names;
}

void end_one(bench<>& sim) {
    sim.end_oldest();
    sim.jobs.poll();
}

TEST_CASE("a group limits the runs in progress across its jobs, and no others") {
    bench sim;
    sim.jobs.set_limit("tenant", 2);
    for (const char* name : {"a", "b", "c", "d"}) {
        start_slow(sim, {.name = name, .group = "tenant"});
    }
    start_slow(sim, {.name = "other group", .group = "unlimited"});
    start_slow(sim, {.name = "no group"});
    CHECK(called(sim) == lines{"a", "b", "other group", "no group"});

    end_one(sim);
    CHECK(called(sim) == lines{"a", "b", "other group", "no group", "c"});
}

TEST_CASE("a tick that finds its group full waits, however long, and is never skipped for it") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    start_slow(sim, {.group = "tenant"});
    const nf::job_id id = sim.jobs.add("0 13 * * *", sim.quick(), {.group = "tenant"});

    sim.run_for(5h);
    CHECK(sim.status(id).state == nf::job_state::waiting);
    CHECK(sim.status(id).waiting == 1);
    CHECK(sim.status(id).running == 0);

    end_one(sim);
    CHECK(sim.history(id) == lines{"13:00:00 succeeded"});
}

TEST_CASE("the wait for a group counts towards the deadline, and not towards the timeout") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    start_slow(sim, {.group = "tenant"});
    const nf::job_id hurried = sim.jobs.add("0 13 * * *", sim.quick(), {.deadline = 1min, .group = "tenant"});
    const nf::job_id timed = sim.jobs.add("0 13 * * *", sim.quick(), {.timeout = 1min, .group = "tenant"});

    sim.run_for(2h);
    end_one(sim);

    CHECK(sim.history(hurried) == lines{"13:00:00 missed"});
    CHECK(sim.history(timed) == lines{"13:00:00 succeeded"});
}

TEST_CASE("a new limit counts the runs that are in progress, and stops none") {
    bench sim;
    start_slow(sim, {.name = "a", .group = "tenant"});
    start_slow(sim, {.name = "b", .group = "tenant"});
    sim.jobs.set_limit("tenant", 1);
    start_slow(sim, {.name = "c", .group = "tenant"});
    CHECK_FALSE(sim.runs.at(0).stop_requested());
    CHECK_FALSE(sim.runs.at(1).stop_requested());

    end_one(sim);
    CHECK(called(sim) == lines{"a", "b"});
    end_one(sim);
    CHECK(called(sim) == lines{"a", "b", "c"});
}

TEST_CASE("raising or lifting a limit starts the runs that wait") {
    const auto [limit, expected] = GENERATE(table<int, lines>({{2, {"a", "b"}}, {nf::unlimited, {"a", "b", "c"}}}));
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    for (const char* name : {"a", "b", "c"}) {
        start_slow(sim, {.name = name, .group = "tenant"});
    }

    sim.jobs.set_limit("tenant", limit);
    sim.jobs.poll();

    CHECK(called(sim) == expected);
}

TEST_CASE("a limit below 1, or for no group, is refused") {
    bench sim;

    CHECK_THROWS_AS(sim.jobs.set_limit("tenant", 0), nf::exception);
    CHECK_THROWS_AS(sim.jobs.set_limit("", 1), nf::exception);
}

TEST_CASE("a tick that waits for its group can be called off, and takes no room with it") {
    const auto call_off =
        GENERATE(&nf::basic_scheduler::cancel, &nf::basic_scheduler::pause, &nf::basic_scheduler::remove);
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    start_slow(sim, {.name = "a", .group = "tenant"});
    const nf::job_id id = sim.jobs.add("0 13 * * *", sim.slow(), {.name = "b", .group = "tenant"});
    sim.run_for(1h);
    start_slow(sim, {.name = "c", .group = "tenant"});

    (sim.jobs.*call_off)(id);
    sim.jobs.poll();
    CHECK(called(sim) == lines{"a"});

    end_one(sim);
    CHECK(called(sim) == lines{"a", "c"});
}

TEST_CASE("a run gives its room back to the group that it started in, whatever becomes of its job") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    const nf::job_id id = start_slow(sim, {.name = "a", .group = "tenant"});
    start_slow(sim, {.name = "b", .group = "tenant"});

    SECTION("it is removed") {
        sim.jobs.remove(id);
    }
    SECTION("it moves to another group") {
        sim.jobs.update(id, {}, {.group = "another"});
    }
    sim.jobs.poll();
    CHECK(called(sim) == lines{"a"});

    end_one(sim);
    CHECK(called(sim) == lines{"a", "b"});
}

TEST_CASE("the pause before a retry takes no room in the group, and the retry waits for room") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    start_slow(sim, {.name = "a", .retry = {.max_attempts = 2, .delay = 1min}, .group = "tenant"});
    start_slow(sim, {.name = "b", .group = "tenant"});

    sim.open_runs.front().fail("no route");
    sim.open_runs.pop_front();
    sim.run_for(5min);
    CHECK(called(sim) == lines{"a", "b"});

    end_one(sim);
    CHECK(called(sim) == lines{"a", "b", "a"});
}

TEST_CASE("runs that wait for their group finish under wind_down, and are cancelled by stop") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    start_slow(sim, {.group = "tenant"});
    const nf::job_id id = sim.jobs.add("0 13 * * *", sim.quick(), {.group = "tenant"});
    sim.run_for(1h);
    const bool winds_down = GENERATE(true, false);

    winds_down ? sim.jobs.wind_down() : sim.jobs.stop();
    end_one(sim);

    CHECK(sim.history(id) == lines{winds_down ? "13:00:00 succeeded" : "13:00:00 cancelled"});
    CHECK(sim.jobs.stopped());
}

TEST_CASE("room in a group goes to the higher priority, and then to the longer wait") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    for (const auto& [name, priority] : {std::pair{"running", -9}, {"low", -1}, {"old", 0}, {"new", 0}, {"high", 5}}) {
        start_slow(sim, {.name = name, .group = "tenant", .priority = priority});
        sim.run_for(1s);
    }
    while (!sim.open_runs.empty()) {
        end_one(sim);
    }

    CHECK(called(sim) == lines{"running", "high", "old", "new", "low"});
}

TEST_CASE("ticks of one instant start by priority, in a group or not") {
    const std::string group = GENERATE("", "tenant");
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    for (const auto& [name, priority] : {std::pair{"low", -1}, {"first", 0}, {"second", 0}, {"high", 5}}) {
        sim.jobs.add("0 13 * * *", sim.quick(), {.name = name, .group = group, .priority = priority});
    }

    sim.run_for(1h);

    CHECK(called(sim) == lines{"high", "first", "second", "low"});
}

TEST_CASE("a run of higher priority overtakes those that wait for a worker") {
    bench<held_executor> sim;
    start_slow(sim, {.name = "old"});
    sim.oversleep(1s);
    start_slow(sim, {.name = "new"});
    start_slow(sim, {.name = "urgent", .priority = 1});

    sim.executor.run_all();

    CHECK(called(sim) == lines{"urgent", "old", "new"});
}

}  // namespace groups
