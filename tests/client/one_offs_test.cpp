#include <set>
#include <thread>

#include "support/service.hpp"

TEST_CASE("a one-off runs once, under the id that enqueue gave, and leaves a record and no job") {
    FOR_EACH_STORE(database);
    service app{database};
    const std::string text = awkward_text();
    const nf::run_id id = app.enqueue({"quick", text}, {.key = text, .group = text, .priority = -3});
    CHECK(app.info(id).state == nf::run_state::waiting);

    REQUIRE(app.run_to(1h) == lines{text});

    CHECK(id.value > 0);
    CHECK(app.runs[0].id == id);
    CHECK(app.runs[0].job_name.empty());
    const nf::run_info ended = app.info(id);
    CHECK(ended.state == nf::run_state::ended);
    CHECK(ended.outcome == nf::outcome::succeeded);
    CHECK(ended.scheduled_at == midnight);
    CHECK(ended.started_at == midnight);
    CHECK(lines{ended.handler, ended.payload, ended.key, ended.group} == lines{"quick", text, text, text});
    CHECK(ended.priority == -3);
    CHECK(ended.attempt == 1);
    CHECK(app.ops.jobs().value().empty());
}

TEST_CASE("a one-off with a time starts at that time, and one whose time has passed starts at once") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id later = app.enqueue({"quick", "later"}, {.at = midnight + 72h});
    app.enqueue({"quick", "past"}, {.at = midnight - 72h});

    CHECK(app.poll() == lines{"past"});
    CHECK(app.info(later).ready_at == midnight + 72h);
    CHECK(app.run_to(72h - 1ms) == nothing);
    CHECK(app.run_to(72h) == lines{"later"});
    CHECK(app.runs.at(0).scheduled_at == midnight - 72h);
}

TEST_CASE("a one-off outlives the program that enqueued it") {
    FOR_EACH_STORE(database);
    service{database}.enqueue({"quick", "kept"}, {.at = midnight + 1h});

    CHECK(service{database, 48h}.poll() == lines{"kept"});
}

TEST_CASE("a key is taken while its one-off waits or runs, and free once that has ended") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id first = app.enqueue({"slow", "first"}, {.at = midnight + 1h, .key = "k"});

    CHECK(app.enqueue({"quick", "while it waits"}, {.key = "k"}) == first);
    CHECK(app.run_to(1h) == lines{"first"});
    CHECK(app.enqueue({"quick", "while it runs"}, {.key = "k"}) == first);
    CHECK(app.finish() == nothing);
    CHECK(app.enqueue({"quick", "afterwards"}, {.key = "k"}) != first);
    CHECK(app.poll() == lines{"afterwards"});
}

TEST_CASE("keys are bytes, not patterns") {
    FOR_EACH_STORE(database);
    service app{database};
    const lines keys{"a", "A", "a ", "a\0"s, "a\0b"s, "%", "_", "1", "01", "1.0", "\xff", std::string(1024, 'k')};
    for (const std::string& key : keys) {
        const nf::run_id id = app.enqueue({"quick", key}, {.key = key});
        CHECK(app.enqueue({"quick", "again"}, {.key = key}) == id);
    }

    CHECK(app.poll() == keys);
}

TEST_CASE("in a batch, the first one-off with a key holds it") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id old = app.enqueue({"quick", "old"}, {.key = "taken"});

    const std::vector<nf::one_off> batch{{{"quick", "z"}, {.key = "z"}},
                                         {{"quick", "plain"}},
                                         {{"quick", "z again"}, {.key = "z"}},
                                         {{"quick", "late"}, {.key = "taken"}},
                                         {{"quick", "a"}, {.key = "a"}}};
    const run_ids ids = app.ops.enqueue_all(batch).value();

    REQUIRE(app.poll() == lines{"old", "z", "plain", "a"});
    CHECK(ids == run_ids{app.runs[1].id, app.runs[2].id, app.runs[1].id, old, app.runs[3].id});
    CHECK(app.ops.enqueue_all({}).value().empty());
}

TEST_CASE("a large batch runs in its order, under the ids that it gave") {
    FOR_EACH_STORE(database);
    service app{database};
    std::vector<nf::one_off> batch;
    lines payloads;
    for (int index = 0; index < 1200; ++index) {
        payloads.push_back(std::to_string(index));
        batch.push_back({{"quick", payloads.back()}, {.key = index % 3 == 0 ? payloads.back() : ""}});
    }

    const run_ids ids = app.ops.enqueue_all(batch).value();

    REQUIRE(app.poll() == payloads);
    CHECK(std::ranges::equal(ids, app.runs, {}, {}, &nf::run::id));
}

TEST_CASE("threads that enqueue the same keys, in any order, all get the same ids") {
    FOR_EACH_STORE(database);
    const nf::client shared = connect_to(database);
    constexpr std::size_t key_count = 40;
    // Half go one by one through the same client, and half in one batch through their own.
    const auto enqueue_keys = [&](std::size_t thread) -> nf::result<run_ids> {
        std::vector<nf::one_off> batch;
        batch.reserve(key_count);
        for (std::size_t index = 0; index < key_count; ++index) {
            batch.push_back({{"quick"}, {.key = std::to_string((index + 5 * thread) % key_count)}});
        }
        if (thread % 2 == 0) {
            return connect_to(database).enqueue_all(batch);
        }
        run_ids ids;
        ids.reserve(batch.size());
        for (const nf::one_off& each : batch) {
            ids.push_back(shared.enqueue(each.call, each.options).value_or({}));
        }
        return ids;
    };
    std::vector<run_ids> answers(8);
    std::vector<std::thread> threads;
    threads.reserve(answers.size());
    for (std::size_t thread = 0; thread < answers.size(); ++thread) {
        threads.emplace_back([&, thread] { answers[thread] = enqueue_keys(thread).value_or({}); });
    }
    std::ranges::for_each(threads, &std::thread::join);

    const std::vector<nf::run_info> stored = shared.runs().value();
    REQUIRE(stored.size() == key_count);
    for (const nf::run_info& run : stored) {
        for (std::size_t thread = 0; thread < answers.size(); ++thread) {
            CHECK(answers[thread].at((std::stoul(run.key) + key_count - 5 * thread) % key_count) == run.id);
        }
    }
}

TEST_CASE("ready one-offs start by higher priority, then by time") {
    FOR_EACH_STORE(database);
    service app{database};
    app.enqueue({"quick", "low"}, {.at = midnight - 9h, .priority = -1});
    app.enqueue({"quick", "new"});
    app.enqueue({"slow", "old"}, {.at = midnight - 1h});
    app.enqueue({"failing", "high"}, {.priority = 5});
    app.enqueue({"quick", "not yet"}, {.at = midnight + 1h, .priority = 9});

    CHECK(app.poll() == lines{"high", "old", "new", "low"});
}

TEST_CASE("a one-off that fails is retried after its pauses, and its record has every error") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id id = app.enqueue(
        {"failing"}, {.key = "k", .retry = {.max_attempts = 4, .delay = 1min, .factor = 3, .max_delay = 5min}});

    app.run_to(2min);
    CHECK(app.info(id).state == nf::run_state::waiting);
    CHECK(app.info(id).ready_at == midnight + 4min);
    CHECK(app.info(id).earlier_errors == lines{"failure 1", "failure 2"});
    CHECK(app.enqueue({"quick"}, {.key = "k"}) == id);
    app.run_to(1h);

    REQUIRE(app.runs.size() == 4);
    CHECK(app.runs[3].started_at == midnight + 9min);
    CHECK(app.runs[3].scheduled_at == midnight);
    CHECK(app.runs[3].id == id);
    CHECK(app.info(id).outcome == nf::outcome::failed);
    CHECK(app.info(id).error == "failure 4");
    CHECK(app.info(id).earlier_errors == lines{"failure 1", "failure 2", "failure 3"});
}

TEST_CASE("no_retry makes a one-off's attempt its last") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id id = app.enqueue({"slow"}, {.retry = {.max_attempts = 3}});
    app.poll();

    app.runs.at(0).no_retry();
    app.tokens.at(0).fail("no such user");

    CHECK(app.run_to(1h) == nothing);
    CHECK(app.info(id).outcome == nf::outcome::failed);
}

TEST_CASE("a one-off is asked to stop at its timeout") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id id = app.enqueue({"slow"}, {.timeout = 10min});

    app.run_to(10min - 1ms);
    CHECK_FALSE(app.tokens.at(0).stop_requested());
    app.run_to(10min);
    CHECK(app.tokens.at(0).stop_requested());
    app.finish();

    CHECK(app.info(id).outcome == nf::outcome::timed_out);
    CHECK(app.info(id).duration == 10min);
}

TEST_CASE("a one-off that cannot start within its deadline is missed") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::run_id late = app.enqueue({"quick", "late"}, {.at = midnight - 61min, .deadline = 1h});
    app.enqueue({"quick", "in time"}, {.at = midnight - 59min, .deadline = 1h});

    CHECK(app.poll() == lines{"in time"});
    CHECK(app.info(late).outcome == nf::outcome::missed);
    CHECK(app.info(late).attempt == 0);
    CHECK_FALSE(app.info(late).started_at);
}

TEST_CASE("a one-off's record is pruned after its keep, which counts from its end") {
    FOR_EACH_STORE(database);
    service app{database};
    app.enqueue({"quick"}, {.keep = 0s});
    const nf::run_id hour = app.enqueue({"slow"}, {.keep = 1h});
    const nf::run_id week = app.enqueue({"quick"});
    app.run_to(2h);
    app.finish();

    app.program.poll_at(2h + 59min);
    CHECK(app.find({}) == run_ids{week, hour});
    app.program.poll_at(3h + 5min);
    CHECK(app.find({}) == run_ids{week});
    CHECK_THAT(refusal(app.ops.run(hour)), says("pruned"));
    app.program.poll_at(167h);
    CHECK(app.find({}) == run_ids{week});
    app.program.poll_at(169h);
    CHECK(app.find({}).empty());
    CHECK(app.enqueue({"quick"}) > week);
}

TEST_CASE("whichever member is there prunes all the records that have expired, and none of a job's") {
    FOR_EACH_STORE(database);
    {
        service first{database};
        first.ops.create({{}, {"quick"}, {.name = "job"}}).value();
        first.ops.run_now("job").value();
        first.ops.enqueue_all(std::vector<nf::one_off>(2500, {{"quick"}, {.keep = 1h}})).value();
        REQUIRE(first.poll().size() == 2501);
    }
    host without_handlers{database, 1000h};

    without_handlers.run_to(1001h);

    const std::vector<nf::run_info> left = connect_to(database).runs().value();
    REQUIRE(left.size() == 1);
    CHECK(left[0].job == "job");
}
