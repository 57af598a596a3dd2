#include "fixture.hpp"

TEST_CASE("late: catch_up decides which overdue ticks run, and the rest are one missed stretch") {
    using nf::catch_up;
    const auto [policy, overslept, expected] = GENERATE(table<catch_up, std::chrono::milliseconds, lines>({
        {catch_up::none, 1h + 5min - 1ms, {"13:00:00 succeeded"}},
        {catch_up::none, 1h + 5min, {"13:00:00 missed"}},
        {catch_up::none, 4h + 1min, {"13:00:00-15:00:00 missed", "16:00:00 succeeded"}},
        {catch_up::none, 4h + 30min, {"13:00:00-16:00:00 missed"}},
        {catch_up::latest, 4h + 30min, {"13:00:00-15:00:00 missed", "16:00:00 succeeded"}},
        {catch_up::all, 2h + 30min, {"13:00:00 succeeded", "14:00:00 succeeded"}},
        {catch_up::all, 4h + 30min, {"13:00:00-14:00:00 missed", "15:00:00 succeeded", "16:00:00 succeeded"}},
    }));
    const bool by_a_step = GENERATE(false, true);
    CAPTURE(policy, overslept.count(), by_a_step);
    bench sim;
    const nf::job_id id = sim.jobs.add("0 * * * *", sim.quick(), {.catch_up = policy, .max_catch_up = 2});

    by_a_step ? sim.step_clock(overslept) : sim.oversleep(overslept);

    CHECK(sim.history(id) == expected);
    CHECK(sim.status(id).next_fire > sim.clock.now());
}

TEST_CASE("under catch_up::all overdue ticks wait their turn, as do the ticks that come due behind them") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.max_waiting = 0, .catch_up = nf::catch_up::all});

    sim.oversleep(3min);
    sim.run_for(1min);
    for (int count = 0; count < 4; ++count) {
        sim.end_oldest();
    }
    CHECK(sim.ticks() == lines{"12:01:00", "12:02:00", "12:03:00", "12:04:00"});

    sim.run_for(2min);
    CHECK(sim.history(id).back() == "12:06:00 skipped");
}

TEST_CASE("a job that falls ever further behind keeps a bounded line") {
    bench sim;
    const nf::job_id id =
        sim.jobs.add("* * * * *", sim.slow(), {.max_waiting = 0, .catch_up = nf::catch_up::all, .max_catch_up = 5});

    for (int round = 0; round < 10; ++round) {
        sim.oversleep(3min);
    }

    CHECK(sim.status(id).waiting == 5);
    CHECK(sim.status(id).counts == nf::counts{.missed = 24});
}

TEST_CASE("a long backlog of inline runs does not grow the stack") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * * *", [] {}, {.catch_up = nf::catch_up::all, .max_catch_up = 100'000});
    sim.jobs.on_event({});

    sim.oversleep(100'000s);

    CHECK(sim.status(id).counts == nf::counts{.succeeded = 100'000});
}

TEST_CASE("a stretch of missed ticks is one record, whose count stops at 10,000") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * * *", sim.quick());

    sim.step_clock(std::chrono::days{36'500});

    const nf::run_record missed = sim.jobs.history(id).at(0);
    CHECK(missed.scheduled_at == at("2027-03-01T12:00:01Z"));
    CHECK(missed.last_scheduled_at == sim.clock.now() - 1s);
    CHECK(missed.ticks == 10'000);
    CHECK(sim.runs.size() == 1);
}

TEST_CASE("time spent inside an inline job does not count towards the five minutes") {
    bench sim;
    const bool polls = GENERATE(false, true);
    sim.jobs.add("1 12 * * *", [&] {
        sim.clock.advance(20min);
        if (polls) {
            sim.jobs.poll();
        }
    });
    sim.jobs.add("1,2 12 * * *", sim.quick(), {.when_busy = nf::when_busy::wait});

    sim.run_for(1h);

    CHECK(sim.ticks() == lines{"12:01:00", "12:02:00"});
}

TEST_CASE("a one-shot that was armed before its time runs however late") {
    bench sim;
    sim.jobs.add(nf::once(sim.clock.now() + 1h), sim.quick());
    sim.jobs.after(2h, sim.quick());

    sim.oversleep(1000h);

    CHECK(sim.ticks() == lines{"13:00:00", "14:00:00"});
}

TEST_CASE("with a one-minute deadline, a tick 150 seconds late is missed and one 30 seconds late runs") {
    bench sim;
    const nf::job_id id = sim.jobs.add("*/2 * * * *", sim.quick(), {.catch_up = nf::catch_up::all, .deadline = 1min});

    sim.oversleep(4min + 30s);

    CHECK(sim.history(id) == lines{"12:02:00 missed", "12:04:00 succeeded"});
}

TEST_CASE("a deadline is checked again just before the call") {
    bench<held_executor> sim;
    const nf::job_id id = sim.jobs.add("0 * * * *", sim.quick(), {.deadline = 10s});
    sim.oversleep(1h);

    sim.clock.advance(11s);
    sim.executor.run_all();

    CHECK(sim.history(id) == lines{"13:00:00 missed"});
    CHECK(sim.runs.empty());
}

TEST_CASE("grace is how late a tick may be under catch_up::none") {
    const auto [late, expected] = GENERATE(table<std::chrono::milliseconds, lines>({
        {30s - 1ms, {"13:00:00 succeeded"}},
        {30s, {"13:00:00 missed"}},
    }));
    bench sim;
    const nf::job_id id = sim.jobs.add("0 * * * *", sim.quick(), {.grace = 30s});

    sim.oversleep(1h + late);

    CHECK(sim.history(id) == expected);
}
