#include <thread>

#include "support/service.hpp"

namespace {

lines names_of(const nf::client& ops, const nf::job_query& query) {
    lines names;
    for (const nf::job_info& job : ops.jobs(query).value()) {
        names.push_back(job.name);
    }
    return names;
}

}  // namespace

TEST_CASE("a job that a client creates reads back as it was given, and runs") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::job_definition given{
        {{.name = "tokyo", .when = "CRON_TZ=Asia/Tokyo 0 12 * * *", .since = midnight + 24h},
         {.name = "off", .when = "@hourly", .enabled = false}},
        {"quick", awkward_text()},
        {.name = awkward_text(), .timeout = 1min, .retry = {.max_delay = 1h}, .group = "tenant", .priority = 4}};

    app.ops.create(given).value();

    const nf::job_info job = app.ops.job(awkward_text()).value();
    CHECK(job.name == awkward_text());
    CHECK(job.definition.options == given.options);
    CHECK(lines{job.definition.call.handler, job.definition.call.payload} == lines{"quick", awkward_text()});
    REQUIRE(job.definition.triggers.size() == 2);
    CHECK(job.definition.triggers[0].when == given.triggers[0].when);
    CHECK(job.definition.triggers[0].since == midnight + 24h);
    CHECK(job.definition.triggers[1].name == "off");
    CHECK_FALSE(job.definition.triggers[1].enabled);
    CHECK(job.status.state == nf::job_state::waiting);
    CHECK(job.status.next_fire == midnight + 27h);
    CHECK(app.run_to(27h) == lines{awkward_text()});
}

TEST_CASE("create refuses a name that is taken, and put replaces the job but for its counts and history") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.put(hourly("quick", {.name = "sync"})).value();
    app.run_to(1h);
    app.ops.pause("sync").value();
    const nf::job_definition next{{{.when = "30 * * * *"}}, {"slow", "new"}, {.name = "sync"}};

    CHECK_THAT(refusal(app.ops.create(next)), says("exists already"));
    CHECK(app.ops.job("sync").value().definition.call.payload == "sync");
    app.ops.put(next).value();

    CHECK(app.run_to(2h) == lines{"new"});
    CHECK(app.ops.job("sync").value().status.counts == nf::counts{.succeeded = 1});
    CHECK(app.ops.job("sync").value().status.running == 1);
    CHECK(app.find({.job = "sync"}).size() == 2);
}

TEST_CASE("putting back what was read changes nothing") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create({{{.when = nf::interval(1h), .since = midnight + 7min}}, {"quick"}, {.name = "sync"}}).value();
    app.run_to(90min);
    const auto next_fire = app.ops.job("sync").value().status.next_fire;
    REQUIRE(next_fire);

    app.ops.put(app.ops.job("sync").value().definition).value();

    CHECK(app.ops.job("sync").value().status.next_fire == next_fire);
    CHECK(app.poll() == nothing);
}

TEST_CASE("of threads that create the same name one succeeds, and of those that put it all do") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    lines created(6);
    lines put(6);
    std::vector<std::thread> threads;
    for (std::size_t index = 0; index < created.size(); ++index) {
        threads.emplace_back([&, index] { created[index] = refusal(ops.create(hourly("quick", {.name = "one"}))); });
        threads.emplace_back([&, index] { put[index] = refusal(ops.put(hourly("quick", {.name = "other"}))); });
    }
    std::ranges::for_each(threads, &std::thread::join);

    std::ranges::sort(created);
    CHECK(created[0] == "(it succeeded)");
    for (std::size_t index = 1; index < created.size(); ++index) {
        CHECK_THAT(created[index], says("exists already"));
    }
    CHECK(put == lines(6, "(it succeeded)"));
}

TEST_CASE("a client sees and pauses a job in code, but cannot take it from under its member") {
    FOR_EACH_STORE(database);
    service app{database};
    app.program->add("@hourly", app.program.work(), {.name = "code"});

    CHECK(app.ops.job("code").value().definition.call.handler.empty());
    CHECK_THAT(refusal(app.ops.put(hourly("quick", {.name = "code"}))), says("in a member's code"));
    CHECK(app.program.run_to(1h) == lines{"code 01:00:00"});
    app.ops.pause("code").value();
    CHECK(app.program.run_to(3h) == nothing);
}

TEST_CASE("jobs are listed in order of their bytes, by a prefix that is no pattern, and page by page") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    const lines names{"%",    "'",    "1",  "10", "9",     "A",      "_", "a",    "a\0"s,     "a\0b"s, "a%",
                      "a%/1", "a\\b", "a_", "ab", "a\xff", "a\xff!", "b", "\xc3", "\xc3\xa9", "\xff",  "\xff\xff"};
    for (const std::string& name : lines{names.rbegin(), names.rend()}) {
        ops.create(hourly("quick", {.name = name})).value();
    }
    lines prefixes = names;
    prefixes.insert(prefixes.end(), {"", "absent", "a\\", awkward_text()});

    for (const std::string& prefix : prefixes) {
        CAPTURE(prefix);
        lines expected = names;
        std::erase_if(expected, [&](const std::string& name) { return !name.starts_with(prefix); });
        CHECK(names_of(ops, {.prefix = prefix}) == expected);

        lines paged;
        for (lines page = names_of(ops, {.prefix = prefix, .limit = 2}); !page.empty();
             page = names_of(ops, {.prefix = prefix, .after = page.back(), .limit = 2})) {
            REQUIRE(page.size() == std::min<std::size_t>(2, expected.size() - paged.size()));
            paged.insert(paged.end(), page.begin(), page.end());
        }
        CHECK(paged == expected);
    }
    CHECK(names_of(ops, {.prefix = "b", .after = "a"}) == lines{"b"});
    CHECK(names_of(ops, {.prefix = "a", .after = "b"}) == nothing);
}

TEST_CASE("a job that a client pauses has no ticks until it is resumed") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("quick", {.name = "sync", .catch_up = nf::catch_up::all})).value();

    app.ops.pause("sync").value();
    app.ops.pause("sync").value();
    CHECK(app.ops.job("sync").value().status.state == nf::job_state::paused);
    CHECK_FALSE(app.ops.job("sync").value().definition.options.enabled);
    CHECK(app.run_to(150min) == nothing);

    app.ops.resume("sync").value();
    app.ops.resume("sync").value();
    CHECK(app.run_to(3h) == lines{"sync"});
}

TEST_CASE("run_now starts a manual run, even of a paused job") {
    FOR_EACH_STORE(database);
    service app{database, 5min};
    app.ops.create(hourly("quick", {.name = "sync", .enabled = false})).value();

    const std::optional<nf::run_id> id = app.ops.run_now("sync").value();

    REQUIRE(app.poll() == lines{"sync"});
    CHECK(app.runs[0].id == id);
    CHECK(app.runs[0].scheduled_at == midnight + 5min);
    CHECK(app.info(app.runs[0].id).manual);
}

TEST_CASE("run_now gives no id if the job is busy, and the job's last outcome is then the skip") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("failing", {.name = "other"})).value();
    app.ops.create(hourly("slow", {.name = "sync"})).value();
    app.run_to(1h);
    CHECK_FALSE(app.ops.job("sync").value().last_outcome);

    CHECK_FALSE(app.ops.run_now("sync").value());

    const std::vector<nf::job_info> jobs = app.ops.jobs().value();
    CHECK(jobs.at(0).last_outcome == nf::outcome::failed);
    CHECK(jobs.at(1).last_outcome == nf::outcome::skipped);
}

TEST_CASE("remove takes a job's ticks and history with it, lets its run end, and frees its name") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::job_definition job = hourly("slow", {.name = "sync", .when_busy = nf::when_busy::wait});
    app.ops.create(job).value();
    app.run_to(3h);
    app.finish();

    app.ops.remove("sync").value();

    CHECK_THAT(refusal(app.ops.job("sync")), says("no job named"));
    CHECK(app.find({}) == run_ids{app.runs.at(1).id});
    app.ops.create(job).value();
    CHECK(app.finish() == nothing);
    CHECK(app.find({}).empty());
    CHECK(app.ops.job("sync").value().status.counts == nf::counts{});
}

TEST_CASE("cancelling a job stops its run and calls off its ticks that wait, and later ticks run") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync", .when_busy = nf::when_busy::wait})).value();
    app.run_to(3h);
    CHECK(app.ops.job("sync").value().status.waiting == 2);

    app.ops.cancel("sync").value();

    app.poll();
    CHECK(app.tokens.at(0).stop_requested());
    CHECK(app.finish() == nothing);
    CHECK(app.ops.job("sync").value().status.counts == nf::counts{.cancelled = 3});
    CHECK(app.run_to(4h) == lines{"sync"});
}

TEST_CASE("a schedule with no zone goes by the scheduler's, whether a client creates it before that starts or after") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    ops.create({{{.when = "0 12 * * *"}}, {"quick"}, {.name = "before"}}).value();
    host program{database, {}, {.zone = nf::zone::locate("Asia/Tokyo").value()}};
    program->handle("quick", program.work());
    program->poll();

    ops.create({{{.when = "0 12 * * *"}}, {"quick"}, {.name = "after"}}).value();

    for (const std::string name : {"before", "after"}) {
        CHECK_THAT(nf::to_iso(ops.job(name).value().status.next_fire.value()), says("T03:00:00"));
        ops.backfill(name, midnight - 24h, midnight).value();
        CHECK(ops.runs({.job = name}).value().at(0).scheduled_at == midnight - 21h);
    }
}

TEST_CASE("a job whose row is damaged is listed and can be removed, and no other edit writes over it") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync", .when_busy = nf::when_busy::wait})).value();
    app.run_to(3h);
    app.tokens.at(0).fail("no route");
    app.poll();
    const nf::run_id in_line = app.find({.state = nf::run_state::waiting}).at(0);
    database.sql("UPDATE nextfire_jobs SET progress = 'damaged'");

    CHECK(names_of(app.ops, {}) == lines{"sync"});
    CHECK_THAT(refusal(app.ops.pause("sync")), says("cannot be loaded"));
    CHECK_THAT(refusal(app.ops.retry(app.runs.at(0).id)), says("cannot be loaded"));
    CHECK_THAT(refusal(app.ops.cancel(in_line)), says("cannot be loaded"));
    CHECK(database.sql("SELECT count(*) FROM nextfire_jobs WHERE progress = 'damaged'") == "1");
    app.ops.remove("sync").value();
    CHECK(names_of(app.ops, {}) == nothing);
}

TEST_CASE("a run that sits out a retry when its job is removed ends with its last failure") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("failing", {.name = "sync", .retry = {.max_attempts = 2, .delay = 10min}})).value();
    app.run_to(1h);

    app.program->remove(app.program.id("sync"));

    REQUIRE(app.program.events(nf::event_kind::ended).size() == 1);
    CHECK_THAT(app.program.events(nf::event_kind::ended)[0], says("failure 1"));
}
