// Single runs: finding them, cancelling and retrying them, and what they keep.

#include "support/service.hpp"

TEST_CASE("runs are found, newest first, by job, group, state, outcome and time") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync", .when_busy = nf::when_busy::wait, .group = "a"})).value();
    const nf::run_id done = app.enqueue({"quick"}, {.group = "a"});
    const nf::run_id failed = app.enqueue({"failing"}, {.at = midnight + 10min, .group = "b"});
    const nf::run_id busy = app.enqueue({"slow"}, {.at = midnight + 150min});
    const nf::run_id future = app.enqueue({"quick"}, {.at = midnight + 9h, .group = "b"});
    app.run_to(1h);
    app.finish();
    app.run_to(3h);
    const run_ids ticks = app.find({.job = "sync"});
    REQUIRE(ticks.size() == 3);
    const auto [in_line, second, first] = std::tuple{ticks[0], ticks[1], ticks[2]};
    using enum nf::run_state;

    CHECK(app.info(in_line).scheduled_at == midnight + 3h);
    CHECK(app.find({}) == run_ids{in_line, second, first, future, busy, failed, done});
    CHECK(app.find({.group = "a"}) == run_ids{in_line, second, first, done});
    CHECK(app.find({.group = "%"}).empty());
    CHECK(app.find({.state = waiting}) == run_ids{in_line, future});
    CHECK(app.find({.state = running}) == run_ids{second, busy});
    CHECK(app.find({.state = ended}) == run_ids{first, failed, done});
    CHECK(app.find({.outcome = nf::outcome::succeeded}) == run_ids{first, done});
    CHECK(app.find({.outcome = nf::outcome::failed}) == run_ids{failed});
    CHECK(app.find({.from = midnight + 3h}) == run_ids{in_line, future});
    CHECK(app.find({.to = midnight + 10min}) == run_ids{failed, done});
    CHECK(app.find({.from = midnight + 1h, .to = midnight + 2h}) == run_ids{second, first});
    CHECK(app.find({.job = "sync", .group = "a", .state = ended}) == run_ids{first});
    CHECK(app.find({.group = "b", .state = waiting}) == run_ids{future});
    CHECK(app.find({.state = waiting, .outcome = nf::outcome::failed}).empty());
    CHECK(app.find({.job = "sync", .before = in_line, .limit = 1}) == run_ids{second});
}

TEST_CASE("paging gives each run once, though runs end between the pages") {
    FOR_EACH_STORE(database);
    service app{database};
    run_ids expected;
    for (int index = 0; index < 23; ++index) {
        expected.insert(expected.begin(), app.enqueue({"quick"}, {.at = midnight + 1min * (index * 7 % 6)}));
    }

    run_ids paged;
    std::chrono::minutes time{};
    for (run_ids page = app.find({.limit = 4}); !page.empty(); page = app.find({.before = page.back(), .limit = 4})) {
        REQUIRE(page.size() == std::min<std::size_t>(4, expected.size() - paged.size()));
        paged.insert(paged.end(), page.begin(), page.end());
        app.run_to(time++);
    }

    CHECK(paged == expected);
}

TEST_CASE("a run in progress shows who has it, and since when") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create({{{.name = "early", .when = "0 1 * * *"}}, {"slow"}, {.name = "sync", .priority = 2}}).value();
    app.run_to(90min);

    const nf::run_info run = connect_to(database).run(app.runs.at(0).id).value();

    CHECK(run.state == nf::run_state::running);
    CHECK(lines{run.job, run.trigger, run.handler} == lines{"sync", "early", "slow"});
    CHECK(run.priority == 2);
    CHECK(run.attempt == 1);
    CHECK(run.started_at == midnight + 1h);
    CHECK(run.member == app.ops.health().value().members.at(0).id);
    CHECK_FALSE(run.outcome);
}

TEST_CASE("a one-off that is cancelled while it waits never starts, and its key is free") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.set_limit("full", 1).value();
    app.enqueue({"slow"}, {.group = "full"});
    const nf::run_id retrying = app.enqueue({"failing"}, {.retry = {.max_attempts = 2, .delay = 1h}});
    app.poll();
    const nf::run_id ready = app.enqueue({"quick"}, {.key = "k"});
    const nf::run_id later = app.enqueue({"quick"}, {.at = midnight + 1h});
    const nf::run_id held = app.enqueue({"quick"}, {.group = "full"});

    for (const nf::run_id id : {retrying, ready, later, held}) {
        CHECK(app.ops.cancel(id).value() == nf::run_state::ended);
        CHECK(app.info(id).outcome == nf::outcome::cancelled);
        CHECK_THAT(refusal(app.ops.cancel(id)), says("has ended already"));
    }

    CHECK(app.finish() == nothing);
    CHECK(app.run_to(2h) == nothing);
    CHECK(app.enqueue({"quick"}, {.key = "k"}) != ready);
}

TEST_CASE("a run that is cancelled in progress is asked to stop, and is not retried") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id id = app.enqueue({"slow"}, {.retry = {.max_attempts = 3}});
    app.poll();

    CHECK(connect_to(database).cancel(id).value() == nf::run_state::running);

    CHECK(eventually([&] { return app.poll().empty() && app.tokens.at(0).stop_requested(); }, 10s));
    app.tokens.at(0).fail("interrupted");
    CHECK(app.run_to(1h) == nothing);
    CHECK(app.info(id).state == nf::run_state::ended);
}

TEST_CASE("a run that was cancelled in progress does not start again after a restart") {
    FOR_EACH_STORE(database);
    nf::run_id id;
    {
        service first{database};
        id = first.enqueue({"slow"});
        first.poll();
        connect_to(database).cancel(id).value();
    }
    service second{database, 1h};

    CHECK(second.poll() == nothing);
    CHECK(second.info(id).outcome == nf::outcome::cancelled);
}

TEST_CASE("cancelling one tick of a job leaves its others") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync", .when_busy = nf::when_busy::wait})).value();
    app.run_to(3h);
    const nf::run_id second = app.find({.job = "sync"}).at(1);

    CHECK(app.ops.cancel(second).value() == nf::run_state::ended);

    CHECK(app.info(second).outcome == nf::outcome::cancelled);
    app.finish();
    CHECK(app.runs.back().scheduled_at == midnight + 3h);
    CHECK(app.ops.job("sync").value().status.counts == nf::counts{.succeeded = 1, .cancelled = 1});
}

TEST_CASE("a one-off that is cancelled between two attempts keeps the start of the last") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id id = app.enqueue({"failing"}, {.retry = {.max_attempts = 2, .delay = 10min}});
    app.run_to(5min);

    app.ops.cancel(id).value();

    CHECK(app.info(id).outcome == nf::outcome::cancelled);
    CHECK(app.info(id).started_at == midnight);
}

TEST_CASE("a tick that is cancelled between two attempts ends with its last failure") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("failing", {.name = "sync", .retry = {.max_attempts = 2, .delay = 10min}})).value();
    app.run_to(1h);

    CHECK(app.ops.cancel(app.runs.at(0).id).value() == nf::run_state::ended);

    CHECK(app.run_to(90min) == nothing);
    CHECK(app.info(app.runs[0].id).outcome == nf::outcome::failed);
    CHECK(app.info(app.runs[0].id).error == "failure 1");
}

TEST_CASE("retry starts a failed one-off again, with its id, time, payload and options, and a higher attempt") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id id = app.enqueue({"failing", "x"}, {.retry = {.max_attempts = 2}, .deadline = 1min});
    app.run_to(1h);

    app.ops.retry(id).value();

    CHECK(app.info(id).state == nf::run_state::waiting);
    REQUIRE(app.run_to(2h) == lines{"x", "x"});
    CHECK(app.runs[2].id == id);
    CHECK(app.runs[2].scheduled_at == midnight);
    CHECK(app.runs[2].attempt == 3);
    CHECK(app.find({}) == run_ids{id});
    CHECK(app.info(id).earlier_errors == lines{"failure 1", "failure 2", "failure 3"});
}

TEST_CASE("a tick that is retried waits for its job's slot, and counts once") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync"})).value();
    app.run_to(1h);
    app.tokens.at(0).fail("no route");
    app.run_to(2h);

    app.ops.retry(app.runs.at(0).id).value();

    CHECK(app.poll() == nothing);
    REQUIRE(app.finish() == lines{"sync"});
    CHECK(app.runs[2].id == app.runs[0].id);
    CHECK(app.runs[2].scheduled_at == midnight + 1h);
    CHECK(app.runs[2].iteration == 1);
    CHECK(app.runs[2].attempt == 2);
    app.finish();
    CHECK(app.ops.job("sync").value().status.counts == nf::counts{.succeeded = 2});
}

TEST_CASE("a tick that is retried calls the handler that its job has now") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("failing", {.name = "sync"})).value();
    app.run_to(1h);
    app.ops.put({{}, {"quick", "mended"}, {.name = "sync"}}).value();

    app.ops.retry(app.runs.at(0).id).value();

    CHECK(app.poll() == lines{"mended"});
    CHECK(app.info(app.runs[0].id).outcome == nf::outcome::succeeded);
}

TEST_CASE("retry is refused unless the run has failed or timed out, and its key is free") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id done = app.enqueue({"quick"});
    const nf::run_id failed = app.enqueue({"failing"}, {.key = "k"});
    const nf::run_id timed_out = app.enqueue({"slow"}, {.timeout = 1min});
    app.run_to(1min);
    CHECK(app.tokens.at(0).stop_requested());
    app.finish();
    const nf::run_id successor = app.enqueue({"quick"}, {.at = midnight + 1h, .key = "k"});

    CHECK_THAT(refusal(app.ops.retry(done)), says("succeeded"));
    CHECK_THAT(refusal(app.ops.retry(successor)), says("has not ended"));
    CHECK_THAT(refusal(app.ops.retry(failed)), says("another one-off with the key"));
    CHECK(app.info(failed).outcome == nf::outcome::failed);
    CHECK(app.ops.retry(timed_out));
    CHECK_THAT(refusal(app.ops.retry(timed_out)), says("has not ended"));
}

TEST_CASE("a run's record keeps the first 64 KiB of its last output") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync"})).value();
    const nf::run_id one_off = app.enqueue({"slow"});
    app.run_to(1h);

    app.runs.at(0).set_output(std::string(64U << 10U, 'x') + "cut");
    app.runs.at(1).set_output("draft");
    app.runs.at(1).set_output(awkward_text());
    app.finish();

    CHECK(app.info(one_off).output == std::string(64U << 10U, 'x'));
    CHECK(app.info(app.runs[1].id).output == awkward_text());
    CHECK(app.program->history(app.program.id("sync")).at(0).output == awkward_text());
}

TEST_CASE("a checkpoint reaches the next attempt: after a restart, a failure and a retry by hand") {
    FOR_EACH_STORE(database);
    const bool is_tick = GENERATE(false, true);
    CAPTURE(is_tick);
    nf::run cut_short;
    {
        service first{database};
        if (is_tick) {
            first.ops.create(hourly("slow", {.name = "sync", .retry = {.max_attempts = 2}})).value();
        } else {
            first.enqueue({"slow"}, {.retry = {.max_attempts = 2}});
        }
        first.run_to(1h);
        cut_short = first.runs.at(0);
        cut_short.checkpoint("page 1").value();
        cut_short.checkpoint(awkward_text()).value();
    }
    service app{database, 61min};
    CHECK(cut_short.resume_from.empty());
    CHECK_FALSE(cut_short.checkpoint("too late"));
    CHECK(app.runs.at(0).id == cut_short.id);
    CHECK(app.runs.at(0).resume_from == awkward_text());

    app.runs.at(0).checkpoint("page 3").value();
    CHECK_THAT(refusal(app.runs.at(0).checkpoint(std::string((16U << 20U) + 1, 'x'))), says("16 MiB"));
    app.tokens.at(0).fail("no route");
    app.run_to(70min);
    CHECK(app.runs.at(1).resume_from == "page 3");
    CHECK_FALSE(app.runs.at(0).checkpoint("from an attempt that has ended"));

    app.runs.at(1).checkpoint("page 4").value();
    app.tokens.at(1).fail("no route");
    app.poll();
    app.ops.retry(cut_short.id).value();
    app.poll();
    CHECK(app.runs.at(2).resume_from == "page 4");
}
