#include <set>

#include "fixture.hpp"

TEST_CASE("never early: a wake-up two seconds before a distant tick runs nothing, and the tick runs once") {
    bench sim;
    sim.jobs.add("0 12 4 3 *", sim.quick());

    sim.oversleep(72h - 2s);
    CHECK(sim.runs.empty());
    sim.oversleep(1999ms);
    CHECK(sim.runs.empty());
    sim.oversleep(1ms);
    sim.jobs.poll();
    CHECK(sim.ticks() == lines{"12:00:00"});
}

TEST_CASE("the next tick comes from the last tick, not from the time of waking") {
    bench sim;
    sim.jobs.add("@every 10s", sim.quick());

    sim.oversleep(13s);
    sim.run_for(17s);

    CHECK(sim.ticks() == lines{"12:00:10", "12:00:20", "12:00:30"});
}

TEST_CASE("ticks go out in order, and ties in the order they were armed") {
    bench sim;
    const nf::job_options keen{.max_concurrent = nf::unlimited, .catch_up = nf::catch_up::all};
    std::string order;
    sim.jobs.add("*/2 * * * *", [&] { order += 'a'; }, keen);
    sim.jobs.add("@every 1m", [&] { order += 'b'; }, keen);
    sim.jobs.after(2min, [&] { order += 'c'; });

    sim.oversleep(4min);

    CHECK(order == "bacbbab");
}

TEST_CASE("over a simulated 2041 a daily job runs 365 times whatever its hour, and a half-hourly one 17,520") {
    const nf::zone zone = zone_named(
        GENERATE("America/New_York", "America/Santiago", "Africa/Cairo", "America/Nuuk", "Australia/Lord_Howe"));
    CAPTURE(zone.name());
    const nf::schedule new_year = nf::schedule{"0 0 1 1 *"}.in(zone);
    const nf::instant first = new_year.next(at("2040-12-01T00:00:00Z")).value();
    nf::scheduler<nf::manual_clock, nf::inline_executor> sim{nf::manual_clock{first - 1ms}, {}, {.zone = zone}};
    std::vector<nf::job_id> daily;
    daily.reserve(48);
    for (int half_hour = 0; half_hour < 48; ++half_hour) {
        daily.push_back(
            sim.add(std::to_string(half_hour % 2 * 30) + " " + std::to_string(half_hour / 2) + " * * *", [] {}));
    }
    const nf::job_id half_hourly = sim.add("*/30 * * * *", [] {});

    sim.run_until(new_year.next(first).value() - 1ms);

    for (const nf::job_id id : daily) {
        CHECK(sim.status(id)->counts == nf::counts{.succeeded = 365});
    }
    CHECK(sim.status(half_hourly)->counts == nf::counts{.succeeded = 17'520});
}

TEST_CASE("a run knows its tick, its number, its job, its trigger and its zone") {
    bench sim{{.zone = zone_named("Asia/Tokyo")}};
    const nf::job_id id = sim.jobs.add({nf::trigger{.name = "am", .when = "0 9 * * *"},
                                        nf::trigger{.name = "pm", .when = "TZ=Europe/Berlin 0 15 * * *"}},
                                       sim.quick(), {.name = "sync"});

    sim.run_for(12h);
    sim.jobs.run_now(id);

    REQUIRE(sim.ticks() == lines{"14:00:00", "00:00:00", "00:00:00"});
    CHECK(sim.runs[0].job == id);
    CHECK(sim.runs[0].job_name == "sync");
    CHECK(sim.runs[0].trigger_name == "pm");
    CHECK(sim.runs[0].zone.name() == "Europe/Berlin");
    CHECK(sim.runs[1].zone.name() == "Asia/Tokyo");
    CHECK(sim.runs[1].iteration == 2);
    CHECK(sim.runs[1].attempt == 1);
    CHECK_FALSE(sim.runs[1].manual);
    CHECK(sim.runs[2].manual);
}

TEST_CASE("every tick is accounted for in the counts, the history and the events") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.timeout = 90s});
    sim.run_for(1min);
    sim.end_oldest();
    sim.run_for(1min);
    sim.open_runs.front().fail("no route");
    sim.run_for(1min);
    sim.open_runs.clear();
    sim.run_for(2min + 40s);
    sim.end_oldest();
    sim.oversleep(1h);

    CHECK(sim.history(id) == lines{"12:01:00 succeeded", "12:02:00 failed", "12:03:00 cancelled", "12:05:00 skipped",
                                   "12:04:00 timed_out", "12:06:00-13:04:00 missed"});
    CHECK(sim.status(id).counts == nf::counts{1, 1, 1, 1, 1, 59});
    std::vector<nf::run_record> announced;
    for (const nf::event& event : sim.events) {
        if (event.kind == nf::event_kind::ended) {
            announced.push_back(event.record);
        }
    }
    CHECK(announced == sim.jobs.history(id));
}

TEST_CASE("jitter delays each run by one amount that comes from the name, and scheduled_at stays") {
    const auto delays_of = [](const std::string& name) {
        bench sim;
        sim.jobs.add("0 * * * *", sim.quick(), {.name = name, .deadline = 1s, .jitter = 30min});
        sim.run_for(2h + 30min);
        REQUIRE(sim.ticks() == lines{"13:00:00", "14:00:00"});
        return std::set{sim.runs[0].started_at - sim.runs[0].scheduled_at,
                        sim.runs[1].started_at - sim.runs[1].scheduled_at};
    };

    REQUIRE(delays_of("backup").size() == 1);
    CHECK(*delays_of("backup").begin() < 30min);
    CHECK(delays_of("backup") == delays_of("backup"));
    CHECK(delays_of("backup") != delays_of("report"));
}

TEST_CASE("max_runs counts scheduled first attempts, and neither skipped ticks nor manual runs") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.max_runs = 2});
    sim.jobs.run_now(id);
    for (int round = 0; round < 3; ++round) {
        sim.run_for(2min);
        sim.end_oldest();
    }
    sim.run_for(1h);

    CHECK(sim.ticks() == lines{"12:00:00", "12:03:00", "12:05:00"});
    CHECK(sim.status(id).state == nf::job_state::finished);
    CHECK(sim.next_fire(id) == "none");
}

TEST_CASE("a tick that is cancelled before it starts does not use up max_runs") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow(), {.when_busy = nf::when_busy::wait, .max_runs = 2});
    sim.run_for(5min);
    sim.jobs.pause(id);
    sim.jobs.resume(id);
    sim.end_oldest();
    sim.run_for(5min);

    CHECK(sim.ticks() == lines{"12:01:00", "12:06:00"});
}

TEST_CASE("a trigger's ticks can count from an instant that has just passed") {
    bench sim;
    const nf::instant activation = sim.clock.now();
    sim.clock.advance(20ms);
    const nf::job_id id = sim.jobs.add(nf::trigger{.when = nf::once(activation), .since = activation}, sim.quick());
    sim.jobs.add(nf::trigger{.when = nf::once(activation - 1h), .since = activation - 1h}, sim.quick());

    sim.run_for(1h);

    CHECK(sim.ticks() == lines{"12:00:00"});
    CHECK(sim.status(id).state == nf::job_state::finished);
}

TEST_CASE("text is parsed with the job's name as the key for H") {
    bench sim;
    const nf::schedule expected = nf::schedule::parse("H H * * *", {.key = "backup"}).value();
    const nf::job_id id = sim.jobs.add(std::string{"H H * * *"}, sim.quick(), {.name = "backup"});
    CHECK(sim.jobs.triggers(id).at(0).when == expected);

    sim.jobs.reschedule(id, "@daily");
    sim.jobs.reschedule(id, "H H * * *");
    CHECK(sim.jobs.triggers(id).at(0).when == expected);
    CHECK_FALSE(sim.jobs.try_add("H H * * *", sim.quick()));
}

TEST_CASE("bad text, bad options and a name in use are refused with the cause, and add nothing") {
    bench sim;
    sim.jobs.add(nf::manual, [] {}, {.name = "taken"});
    const auto refusal = [&](nf::job_triggers when, const nf::job_options& options) {
        return sim.jobs.try_add(std::move(when), [] {}, options).error().message();
    };

    CHECK(refusal("0 24 * * *", {}).starts_with("hour 24"));
    CHECK(refusal("@daily", {.name = "taken"}).starts_with("a job named 'taken' exists already"));
    CHECK(refusal("@daily", {.max_concurrent = 0}) == "max_concurrent is 0; write 1 or more, or nextfire::unlimited");
    CHECK(refusal("@daily", {.timeout = -1s}).starts_with("timeout in ms is -1000"));
    CHECK(refusal("@daily", {.retry = {.factor = 0.5}}).starts_with("retry.factor"));
    CHECK(
        refusal({nf::trigger{.name = "am"}, nf::trigger{.name = "am"}}, {}).starts_with("two triggers are named 'am'"));
    CHECK_THROWS_AS(sim.jobs.add("nonsense", [] {}), nf::exception);
    CHECK_THROWS_AS(nf::scheduler<>{{.clock_check = 0s}}, nf::exception);
    CHECK(sim.jobs.statuses().size() == 1);
}

TEST_CASE("a null pointer or an empty function is refused as a job, a handler or a timer") {
    bench sim;
    void (*const null_pointer)() = nullptr;
    const std::function<void()> empty;

    CHECK(sim.jobs.try_add("@daily", null_pointer).error().message().starts_with("the job is a null pointer"));
    CHECK_THROWS_AS(sim.jobs.add("@daily", empty), nf::exception);
    CHECK_THROWS_AS(sim.jobs.handle("work", empty), nf::exception);
    CHECK_THROWS_AS(sim.jobs.after(1s, null_pointer), nf::exception);
    CHECK(sim.jobs.statuses().empty());
    CHECK(sim.jobs.try_add("@daily", std::function<void()>{[] {}}));
}

TEST_CASE("a job returns void or result<void>, and nothing else compiles") {
    const auto returns_code = [] { return 0; };
    const auto returns_value = [](const nf::run&) { return nf::result<int>{1}; };
    const auto returns_result = [](const nf::run&) { return nf::result<void>{}; };
    const auto move_only = [owned = std::make_unique<int>()] {};

    STATIC_REQUIRE_FALSE(nf::job_callable<decltype(returns_code)>);
    STATIC_REQUIRE_FALSE(nf::job_callable<decltype(returns_value)>);
    STATIC_REQUIRE(nf::job_callable<decltype(returns_result)>);
    STATIC_REQUIRE(nf::job_callable<decltype(move_only)>);
    STATIC_REQUIRE(nf::job_callable<void (&)()>);
}

TEST_CASE("jobs that are all data call a handler with their payload") {
    bench sim;
    sim.jobs.handle("mail", sim.quick());
    const nf::job_id id = sim.jobs.add("* * * * *", nf::handler_call{"mail", "first"});
    sim.run_for(1min);
    sim.jobs.set_payload(id, "second");
    sim.run_for(1min);

    CHECK(sim.runs.at(0).payload == "first");
    CHECK(sim.runs.at(1).payload == "second");
    CHECK_THROWS_AS(sim.jobs.handle("mail", [] {}), nf::exception);

    const auto batch =
        sim.jobs.add_all({{.call = {"mail"}, .options = {.name = "a"}}, {.call = {"post"}, .options = {.name = "b"}}});
    CHECK(batch.error().message().starts_with("no handler is named 'post'"));
    CHECK_FALSE(sim.jobs.find("a"));
}

TEST_CASE("a payload holds up to 16 MiB, whichever call gives it") {
    const std::string largest(std::size_t{16} << 20U, 'x');
    const nf::handler_call too_large{"mail", largest + "x"};
    bench sim;
    std::size_t size_seen = 0;
    sim.jobs.handle("mail", [&](const nf::run& run) { size_seen = run.payload.size(); });
    const nf::job_id id = sim.jobs.add(nf::manual, nf::handler_call{"mail", largest});

    CHECK_FALSE(sim.jobs.try_add(nf::manual, too_large).has_value());
    CHECK_FALSE(sim.jobs.add_all({{.call = too_large, .options = {.name = "large"}}}).has_value());
    CHECK(sim.jobs.set_payload(id, largest));
    CHECK_THROWS_AS(sim.jobs.set_payload(id, too_large.payload), nf::exception);

    sim.jobs.run_now(id);
    CHECK(size_seen == largest.size());
    CHECK(sim.jobs.statuses().size() == 1);
}
