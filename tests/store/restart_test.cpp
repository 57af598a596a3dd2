// What a named job keeps when its program stops and starts again.

#include "support/host.hpp"
#include "zones/zone_folder.hpp"

TEST_CASE("add with a stored name adopts its last tick, counts and history") {
    FOR_EACH_STORE(database);
    std::vector<nf::run_record> before;
    {
        host first{database};
        first->add("@hourly", first.work(), {.name = "job"});
        CHECK(first.run_to(2h) == lines{"job 01:00:00", "job 02:00:00"});
        before = first->history(first.id("job"));
    }
    host second{database, 2h};
    std::uint64_t iteration = 0;
    const auto id = second->add("@hourly", [&](const nf::run& run) { iteration = run.iteration; }, {.name = "job"});

    CHECK(second.status("job").counts == nf::counts{.succeeded = 2});
    CHECK(before.size() == 2);
    CHECK(second->history(id) == before);
    second.run_to(3h);
    CHECK(iteration == 3);
}

TEST_CASE("only named jobs are stored") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->add("@hourly", first.work());
        first->after(1s, first.work());
        first->add("@hourly", first.work(), {.name = "named"});
        CHECK(first.run_to(1h).size() == 3);
    }
    CHECK(open_store(database.address()).job_names().value() == lines{"named"});
}

TEST_CASE("a stored interval keeps to its origin across a restart") {
    FOR_EACH_STORE(database);
    const auto first_life = GENERATE(30min, 100min);
    {
        host first{database, 7s};
        first->add("@every 90m", first.work(), {.name = "job"});
        first.run_to(first_life);
    }
    host second{database, first_life + 10min};
    second->add("@every 90m", second.work(), {.name = "job"});

    CHECK(second.run_to(first_life + 90min) == lines{first_life < 90min ? "job 01:30:07" : "job 03:00:07"});
}

TEST_CASE("ticks that fell in downtime follow catch_up, and the rest are one missed stretch") {
    FOR_EACH_STORE(database);
    const auto [policy, back_at, expected, missed] =
        GENERATE(table<nf::catch_up, std::chrono::minutes, lines, unsigned>({
            {nf::catch_up::none, 244min, {"job 04:00:00"}, 3},
            {nf::catch_up::none, 250min, {}, 4},
            {nf::catch_up::latest, 250min, {"job 04:00:00"}, 3},
            {nf::catch_up::all, 250min, {"job 02:00:00", "job 03:00:00", "job 04:00:00"}, 1},
        }));
    const nf::job_options options{.name = "job", .catch_up = policy, .max_catch_up = 3};
    host {
        database
    } -> add("@hourly", [] {}, options);

    host second{database, back_at};
    const auto id = second->add("@hourly", second.work(), options);
    CHECK(second.poll_at(back_at) == expected);
    CHECK(second.status("job").counts == nf::counts{.succeeded = expected.size(), .missed = missed});
    CHECK(second->history(id).at(0).ticks == missed);
}

TEST_CASE("after a restart a tick past its deadline is dropped, and a newer one within it runs") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .catch_up = nf::catch_up::all, .deadline = 1min};
    host {
        database
    } -> add("*/2 * * * *", [] {}, options);

    host second{database, 270s};
    second->add("*/2 * * * *", second.work(), options);
    CHECK(second.poll_at(270s) == lines{"job 00:04:00"});
    CHECK(second.status("job").counts == nf::counts{.succeeded = 1, .missed = 1});
}

TEST_CASE("a stored one-shot runs however late, and only once") {
    FOR_EACH_STORE(database);
    const nf::schedule once = nf::once(midnight + 1h);
    host {
        database
    } -> add(once, [] {}, {.name = "job"});

    for (const lines& expected : {lines{"job 01:00:00"}, lines{}}) {
        host later{database, 48h};
        later->add(once, later.work(), {.name = "job"});
        CHECK(later.poll_at(48h) == expected);
        CHECK(later.status("job").state == nf::job_state::finished);
    }
}

TEST_CASE("add with a different schedule is a reschedule: it causes no run, and keeps the counts") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->add("0 6 * * *", first.work(), {.name = "job", .catch_up = nf::catch_up::all});
        first.run_to(7h);
    }
    host second{database, 12h};
    second->add("0 9 * * *", second.work(), {.name = "job", .catch_up = nf::catch_up::all});

    CHECK(second.run_to(32h).empty());
    CHECK(second.run_to(33h) == lines{"job 09:00:00"});
    CHECK(second.status("job").counts == nf::counts{.succeeded = 2});
}

TEST_CASE("the ticks of downtime that a changed add gives up are missed, once") {
    FOR_EACH_STORE(database);
    const nf::trigger kept{.name = "kept", .when = "0 5 * * *"};
    const auto [changed, enabled, expected, missed] = GENERATE(table<nf::trigger, bool, lines, unsigned>({
        {{.name = "old", .when = "45 * * * *"}, true, {"job 05:00:00"}, 4},
        {{.name = "renamed", .when = "@hourly"}, true, {"job 05:00:00"}, 4},
        {{.name = "old", .when = "@hourly", .enabled = false}, true, {"job 05:00:00"}, 4},
        {{.name = "old", .when = "@hourly"}, false, {}, 5},
    }));
    {
        host first{database};
        first->add({nf::trigger{.name = "old", .when = "@hourly"}, kept}, first.work(), {.name = "job"});
        first.run_to(1h);
    }
    for (const lines& runs : {expected, lines{}}) {
        host later{database, 330min};
        const auto id = later->add({changed, kept}, later.work(),
                                   {.name = "job", .enabled = enabled, .catch_up = nf::catch_up::all});
        CHECK(later.poll_at(330min) == runs);
        CHECK(later.status("job").counts == nf::counts{.succeeded = 1 + expected.size(), .missed = missed});
        const nf::run_record stretch = later->history(id).at(1);
        CHECK(stretch.trigger == "old");
        CHECK(stretch.scheduled_at == midnight + 2h);
        CHECK(stretch.last_scheduled_at == midnight + 5h);
    }
}

TEST_CASE("an interval is not silenced by a clock that went back between two processes") {
    const scratch_database database{engine::sqlite};
    const auto ahead = GENERATE(2h, 48h);
    {
        host first{database, ahead};
        first->add("@every 10m", first.work(), {.name = "job"});
        CHECK(first.run_to(ahead + 10min).size() == 1);
    }
    {
        host second{database, 3min};
        second->add("@every 10m", second.work(), {.name = "job"});
        CHECK(second.run_to(15min) == lines{"job 00:13:00"});
    }
    host third{database, 16min};
    third->add("@every 10m", third.work(), {.name = "job"});
    CHECK(third.run_to(25min) == lines{"job 00:23:00"});
    CHECK(third.status("job").counts == nf::counts{.succeeded = 3});
}

TEST_CASE("a pause and a trigger's switch outlast a restart, and the time they were off has no ticks") {
    FOR_EACH_STORE(database);
    const auto add = [](host& program) {
        return program->add(
            {nf::trigger{.name = "am", .when = "0 9 * * *"}, nf::trigger{.name = "pm", .when = "0 21 * * *"}},
            program.work(), {.name = "job", .catch_up = nf::catch_up::all});
    };
    {
        host first{database};
        const nf::job_id id = add(first);
        first->enable(id, "pm", false);
        first->pause(id);
    }
    {
        host second{database, 48h};
        const nf::job_id id = add(second);
        CHECK(second.status("job").state == nf::job_state::paused);
        CHECK(second.run_to(72h).empty());
        second->resume(id);
    }
    host third{database, 96h};
    add(third);
    CHECK(third.poll_at(96h) == lines{"job 09:00:00"});
}

TEST_CASE("remove deletes a stored job, and destruction does not") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->add("@hourly", first.work(), {.name = "kept"});
        first->add("@hourly", first.work(), {.name = "removed"});
        first.run_to(1h);
        first->remove(first.id("removed"));
    }
    CHECK(open_store(database.address()).job_names().value() == lines{"kept"});

    host second{database, 1h};
    CHECK(second->history(second->add("@hourly", second.work(), {.name = "removed"})).empty());
    CHECK(second.status("removed").counts.total() == 0);
}

TEST_CASE("a run cut short by stop starts again with the same tick and a higher attempt, and waiting ticks follow") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .when_busy = nf::when_busy::wait};
    {
        host first{database};
        first->add("0 1,2,3,5 * * *", first.slow_work(), options);
        CHECK(first.run_to(5h) == lines{"job 01:00:00"});
        first->stop();
    }
    host second{database, 12h};
    second->add("0 1,2,3,5 * * *", second.work(), options);

    CHECK(second.poll_at(12h) == lines{"job 01:00:00 attempt 2", "job 02:00:00", "job 03:00:00", "job 05:00:00"});
    CHECK(second.status("job").counts == nf::counts{.succeeded = 4});
}

TEST_CASE("a stop is no crash, however often it cuts the same run short") {
    FOR_EACH_STORE(database);
    for (int life = 1; life <= 4; ++life) {
        host program{database};
        program->add("0 1 * * *", program.slow_work(), {.name = "job"});
        CHECK(program.run_to(1h) == lines{life == 1 ? "job 01:00:00" : "job 01:00:00 attempt " + std::to_string(life)});
    }
}

TEST_CASE("a long backlog resumes where it was") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .catch_up = nf::catch_up::all, .max_catch_up = 10'000};
    {
        host first{database};
        first->add("* * * * * *", first.slow_work(), options);
        CHECK(first.poll_at(1h) == lines{"job 00:00:01"});
        CHECK(database.sql("SELECT count(*) FROM nextfire_runs") == "3600");
    }
    host second{database, 1h};
    second->add("* * * * * *", second.slow_work(), options);
    CHECK(second.poll_at(1h) == lines{"job 00:00:01 attempt 2"});
    second.finish();
    CHECK(second.runs() == lines{"job 00:00:02"});
    CHECK(second.status("job").waiting == 3598);
}

TEST_CASE("a retry, a manual run and max_runs all carry over a restart") {
    FOR_EACH_STORE(database);
    const nf::job_options retried{.name = "retried", .retry = {.max_attempts = 2, .delay = 1h}};
    const nf::job_options limited{.name = "limited", .max_runs = 2};
    {
        host first{database};
        first->add("0 1 * * *", []() -> nf::result<void> { return nf::error{"no route"}; }, retried);
        first->add("@hourly", first.work(), limited);
        first->run_now(first->add(nf::manual, first.slow_work(), {.name = "manual"}));
        CHECK(first.run_to(90min) == lines{"manual 00:00:00", "limited 01:00:00"});
    }
    host second{database, 100min};
    second->add(nf::manual, second.work(), {.name = "manual"});
    second->add("0 1 * * *", second.work(), retried);
    second->add("@hourly", second.work(), limited);

    CHECK(second.run_to(9h) == lines{"manual 00:00:00 attempt 2", "retried 01:00:00 attempt 2", "limited 02:00:00"});
}

TEST_CASE("stored history is bounded, also when the bound is lowered") {
    FOR_EACH_STORE(database);
    for (const auto& [kept, until] : {std::pair{5, 12h}, std::pair{2, 16h}, std::pair{0, 17h}}) {
        host program{database};
        const auto id = program->add("@hourly", program.work(), {.name = "job", .history = kept});
        program.run_to(until);

        const std::vector<nf::run_record> history = program->history(id);
        REQUIRE(std::ssize(history) == kept);
        CHECK((kept == 0 || history.front().scheduled_at == midnight + until - (kept - 1) * 1h));
        CHECK(database.sql("SELECT count(*) FROM nextfire_history") == std::to_string(kept));
    }
}

TEST_CASE("a Sao Paulo job stored under zone data with summer time fires at 09:00 by data that has none") {
    FOR_EACH_STORE(database);
    const auto [back_at, expected] = GENERATE(table<std::chrono::minutes, lines>({
        {10h, {"job 12:00:00", "job 12:00:00"}}, {11h + 30min, {"job 12:00:00"}},  // Today's 09:00 has fired.
    }));
    const zone_folder zones;
    const auto install = [&](const char* rules) {
        zones.write("Test/Sao_Paulo", bytes_of(system_zones / rules));
        // A new process would read the file afresh. The error is about zones of other tests, which this folder lacks.
        static_cast<void>(nf::zone::reload());
    };
    const std::string nine = "CRON_TZ=Test/Sao_Paulo 0 9 * * *";
    install("Etc/GMT+2");
    {
        host first{database};
        first->add(nine, first.work(), {.name = "job"});
        CHECK(first.status("job").next_fire == midnight + 11h);
        first.run_to(back_at);
    }
    install("America/Sao_Paulo");
    host second{database, back_at};
    second->add(nine, second.work(), {.name = "job"});

    CHECK(second.run_to(36h) == expected);
    CHECK(second.status("job").counts == nf::counts{.succeeded = 2});
}

TEST_CASE("a job stored under one default zone fires by the one in force after a restart") {
    FOR_EACH_STORE(database);
    {
        host first{database, 0h, {.zone = nf::zone::locate("-02:00").value()}};
        first->add("0 9 * * *", first.work(), {.name = "job"});
        CHECK(first.run_to(11h) == lines{"job 11:00:00"});
    }
    host second{database, 11h + 30min, {.zone = nf::zone::locate("-03:00").value()}};
    second->add("0 9 * * *", second.work(), {.name = "job"});

    CHECK(second.run_to(35h).empty());  // Today's 09:00 has fired.
    CHECK(second.run_to(36h) == lines{"job 12:00:00"});
}

TEST_CASE("the store is untouched until the clock is set, and then all goes on as at start-up") {
    FOR_EACH_STORE(database);
    host {
        database
    } -> add("@hourly", [] {}, {.name = "old"});

    host program{database, -24h, {.clock_valid_from = midnight}};
    program->add("@hourly", program.work(), {.name = "old", .catch_up = nf::catch_up::all});
    program->add("@hourly", program.work(), {.name = "new", .catch_up = nf::catch_up::all});
    CHECK(program.run_to(-20h).empty());
    CHECK(database.sql("SELECT count(*) FROM nextfire_jobs") == "1");

    program.clock.jump(22h + 30min);
    CHECK(program.poll_at(150min) == lines{"old 01:00:00", "old 02:00:00"});
    CHECK(program.run_to(3h).size() == 2);
}

TEST_CASE("a store serves one scheduler at a time") {
    FOR_EACH_STORE(database);
    const nf::store store = open_store(database.address());
    {
        const nf::scheduler<> first{{.store = store}};
        CHECK_THROWS_WITH(nf::scheduler<>{{.store = store}}, says("another scheduler is using this store"));
    }
    CHECK_NOTHROW(nf::scheduler<>{{.store = store}});
}

TEST_CASE("after stop_starting the ticks in line wait for the next start") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .when_busy = nf::when_busy::wait};
    {
        host first{database};
        first->add("@hourly", first.slow_work(), options);
        CHECK(first.run_to(2h) == lines{"job 01:00:00"});
        first->stop_starting();
        first.finish();
        CHECK(first->drain(1min));
        CHECK(first.runs().empty());
    }
    host second{database, 2h};
    second->add("@hourly", second.work(), options);

    CHECK(second.run_to(2h) == lines{"job 02:00:00"});
}

TEST_CASE("a released job does not run, and is adopted by the next add") {
    FOR_EACH_STORE(database);
    host program{database};
    const nf::job_id id = program->add("@hourly", program.work(), {.name = "job"});
    program.run_to(1h);

    CHECK(program->release(id));
    CHECK_FALSE(program->release(id));
    CHECK(program.run_to(150min).empty());
    program->add("@hourly", program.work(), {.name = "job"});

    CHECK(program.run_to(3h) == lines{"job 03:00:00"});
    CHECK(program.status("job").counts == nf::counts{.succeeded = 2, .missed = 1});
}

TEST_CASE("an interval keeps its origin when only its zone changes") {
    FOR_EACH_STORE(database);
    const nf::schedule when{"@every 90m"};
    {
        host first{database, 7s};
        first->add(when.in(nf::zone::locate("Europe/Berlin").value()), first.work(), {.name = "job"});
    }
    host second{database, 30min};
    second->add(when.in(nf::zone::locate("Asia/Tokyo").value()), second.work(), {.name = "job"});

    CHECK(second.run_to(100min) == lines{"job 01:30:07"});
}
