#include "support/service.hpp"

TEST_CASE("a group limits its jobs and one-offs together, skips none, and holds no other group back") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.set_limit("a", 2).value();
    app.ops.create(hourly("slow", {.name = "job", .group = "a"})).value();
    for (const char* payload : {"1", "2", "3"}) {
        app.enqueue({"slow", payload}, {.group = "a"});
    }
    app.enqueue({"quick", "other"}, {.group = "b"});

    CHECK(app.run_to(1h) == lines{"1", "2", "other"});
    CHECK(app.ops.job("job").value().status.running == 0);
    CHECK(app.ops.job("job").value().status.waiting == 1);
    app.tokens.at(0).succeed();
    CHECK(app.poll() == lines{"3"});
    CHECK(app.finish() == lines{"job"});
}

TEST_CASE("the room in a group goes by higher priority, then by time") {
    FOR_EACH_STORE(database);
    service app{database};
    app.program->set_limit("a", 1);
    app.enqueue({"slow"}, {.group = "a"});
    app.poll();
    app.ops.create(hourly("quick", {.name = "job", .group = "a", .priority = 1})).value();
    app.enqueue({"quick", "new"}, {.at = midnight + 20min, .group = "a"});
    app.enqueue({"quick", "old"}, {.at = midnight + 10min, .group = "a"});
    app.enqueue({"quick", "high"}, {.at = midnight + 30min, .group = "a", .priority = 2});
    CHECK(app.run_to(1h) == nothing);

    CHECK(app.finish() == lines{"high", "job", "old", "new"});
}

TEST_CASE("a new limit holds from when set_limit returns, and stops no run") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.enqueue_all(std::vector<nf::one_off>(10, {{"slow"}, {.group = awkward_text()}})).value();

    app.ops.set_limit(awkward_text(), 1).value();
    CHECK(app.poll().size() == 1);
    app.ops.set_limit(awkward_text(), 3).value();
    CHECK(app.poll().size() == 2);
    app.ops.set_limit(awkward_text(), 2).value();
    app.tokens.at(0).succeed();
    CHECK(app.poll() == nothing);
    CHECK_FALSE(app.tokens.at(2).stop_requested());
    CHECK(app.finish().size() == 2);
    app.ops.set_limit(awkward_text(), nf::unlimited).value();
    CHECK(app.poll().size() == 5);
}

TEST_CASE("a run gives up its place in its group between attempts") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.set_limit("a", 1).value();
    app.enqueue({"failing", "retried"}, {.group = "a", .retry = {.max_attempts = 2, .delay = 1min}});
    app.enqueue({"slow", "next"}, {.group = "a"});

    CHECK(app.run_to(1h) == lines{"retried", "next"});
    CHECK(app.finish() == lines{"retried"});
}

TEST_CASE("the run of a job that has been removed keeps its place in its group until it ends") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.set_limit("a", 1).value();
    app.ops.create(hourly("slow", {.name = "job", .group = "a"})).value();
    app.run_to(1h);
    app.enqueue({"quick", "next"}, {.group = "a"});

    app.ops.remove("job").value();

    CHECK(app.poll() == nothing);
    CHECK(app.finish() == lines{"next"});
}

TEST_CASE("a limit outlives the program that set it") {
    FOR_EACH_STORE(database);
    {
        service first{database};
        first.program->set_limit("a", 2);
        first.ops.enqueue_all(std::vector<nf::one_off>(5, {{"slow"}, {.group = "a"}})).value();
        first.poll();
    }

    CHECK(service{database, 1h}.poll().size() == 2);
}

TEST_CASE("a group's limit holds across members, and room that one makes goes to another") {
    const scratch_database database{engine::postgres};
    service one{database};
    service other{database};
    other.program->handle("elsewhere", other.program.slow_work());
    one.ops.set_limit("a", 2).value();
    one.ops.enqueue_all(std::vector<nf::one_off>(2, {{"slow"}, {.group = "a"}})).value();
    REQUIRE(one.poll().size() == 2);
    other.ops.enqueue_all(std::vector<nf::one_off>(2, {{"elsewhere"}, {.group = "a"}})).value();
    CHECK(other.program.run_to(1min) == nothing);

    one.tokens.at(0).succeed();
    one.poll();

    CHECK(other.program.run_to(2min).size() == 1);
}

TEST_CASE("with a store, a job in a group needs a name") {
    FOR_EACH_STORE(database);
    host program{database};
    const nf::job_id unnamed = program->add("@hourly", [] {});

    CHECK_THAT(refusal(program->try_add("@hourly", [] {}, {.group = "tenant"})), says("has no name"));
    CHECK_THROWS_WITH(program->update(unnamed, {{.when = "@hourly"}}, {.group = "tenant"}), says("has no name"));
}
