#include <unistd.h>

#include "support/service.hpp"

TEST_CASE("health shows the members, and what runs and waits") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.set_limit("tenant", 1).value();
    app.ops.create(hourly("slow", {.name = "sync", .when_busy = nf::when_busy::wait})).value();
    app.ops.enqueue_all(std::vector<nf::one_off>(3, {{"slow"}, {.at = midnight + 30min, .group = "tenant"}})).value();
    app.enqueue({"quick"}, {.at = midnight + 9h});
    app.run_to(2h);

    const nf::store_health health = app.ops.health().value();

    REQUIRE(health.members.size() == 1);
    CHECK(health.members[0].process == getpid());
    CHECK_FALSE(health.members[0].host.empty());
    CHECK_FALSE(health.members[0].leaving);
    CHECK(health.members[0].handlers == lines{"failing", "quick", "slow"});
    CHECK(health.members[0].running == 2);
    CHECK(health.running == 2);
    CHECK(health.waiting == 3);
    CHECK(health.overdue == 0);
    CHECK(health.oldest_wait == 90min);
    CHECK(health.unhandled == nothing);
}

TEST_CASE("a client is no member, and a scheduler that has ended is none") {
    FOR_EACH_STORE(database);
    const nf::client ops = connect_to(database);
    service{database}.poll();

    const nf::store_health health = ops.health().value();

    CHECK(health.members.empty());
    CHECK(health.waiting + health.running + health.overdue == 0);
    CHECK(health.oldest_wait == 0ms);
}

TEST_CASE("health counts what is over five seconds late, and that no member has seen to") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("quick", {.name = "sync"})).value();
    app.program->add("@hourly", [] {}, {.name = "code"});
    app.enqueue({"quick"}, {.at = midnight + 1h});
    app.poll();

    app.program.clock.advance_to(midnight + 1h + 4s);
    CHECK(app.ops.health().value().overdue == 0);
    app.program.clock.advance_to(midnight + 1h + 6s);
    CHECK(app.ops.health().value().overdue == 3);
    CHECK(app.ops.health().value().oldest_wait == 6s);
    app.poll();
    CHECK(app.ops.health().value().overdue == 0);
}

TEST_CASE("a one-off whose handler no member has waits, shows in health, and runs once one has") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.set_limit("tenant", 1).value();
    app.enqueue({"fax", "plain"});
    app.enqueue({"telex", "grouped"}, {.group = "tenant"});
    app.enqueue({"quick", "behind it"}, {.group = "tenant"});
    app.ops.create(hourly("pigeon", {.name = "post"})).value();

    CHECK(app.run_to(30min) == lines{"behind it"});
    CHECK(app.ops.health().value().unhandled == lines{"fax", "pigeon", "telex"});
    CHECK_FALSE(app.ops.job("post").value().has_member);
    CHECK(app.ops.health().value().waiting == 2);
    CHECK(app.ops.health().value().oldest_wait == 30min);

    app.program->handle("fax", app.program.work());
    app.program->handle("telex", app.program.work());
    CHECK(app.program.run_to(31min).size() == 2);
    CHECK(app.ops.health().value().unhandled == lines{"pigeon"});

    app.program->handle("pigeon", app.program.work());
    app.poll();
    CHECK(app.ops.job("post").value().has_member);
}
