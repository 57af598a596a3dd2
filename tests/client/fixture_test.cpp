// The fixtures version-2.* are what a program left when it got SIGKILL at 03:01, on the day that `midnight` starts. Its
// lease has been set back to that time, and they are never to be changed again.
//
//     job         schedule                             at the kill
//     report      in code; am: 01:00, 05:00; pm: off   one has run
//     interval    @every 150m, 3 runs                  added at 00:00:07; one has run
//     paused      an RRULE
//     import      01:00, 02:00; wait                   01:00 runs, at a checkpoint; 02:00 and two of backfill wait
//
//     one-off     at the kill
//     given up    failed twice
//     first       runs, at a checkpoint, in the group "tenant", whose limit is 1
//     second      waits for that group
//     later       waits for 06:00, with the key "once"
//     retrying    failed once, and waits for 07:00

#include <filesystem>

#include "support/service.hpp"

namespace version_2_fixture {
namespace {

void restore(const scratch_database& database) {
    if (database.is_sqlite()) {
        std::filesystem::copy_file(NEXTFIRE_FIXTURES "/version-2.db", database.address());
    } else {
        database.sql(read_file(NEXTFIRE_FIXTURES "/version-2.sql"));
    }
}

}  // namespace

TEST_CASE("a store written at schema version 2 shows all that it held") {
    FOR_EACH_STORE(database);
    restore(database);
    const nf::store store = open_store(database.address());
    const nf::client ops{store};

    CHECK(store.remember("deployed", "today").value() == "2024-03-01");
    CHECK(ops.job("paused").value().status.state == nf::job_state::paused);
    CHECK_FALSE(ops.job("report").value().definition.triggers.at(1).enabled);
    CHECK(ops.job("interval").value().definition.options == nf::job_options{.name = "interval",
                                                                            .max_runs = 3,
                                                                            .retry = {2, 1s, 2, 1h},
                                                                            .grace = 10min,
                                                                            .group = "other",
                                                                            .priority = 3});
    CHECK(store.history("interval").value().at(0).output == "done");
    const nf::run_info given_up = ops.runs({.outcome = nf::outcome::failed}).value().at(0);
    CHECK(given_up.error == "failure 2");
    CHECK(given_up.earlier_errors == lines{"failure 1"});
    CHECK(ops.run(ops.enqueue({"quick", "again"}, {.key = "once"}).value()).value().scheduled_at == midnight + 6h);
}

TEST_CASE("a store written at schema version 2 goes on where it was killed") {
    FOR_EACH_STORE(database);
    restore(database);
    service app{database, 4h};
    app.program->add({nf::trigger{.name = "am", .when = "CRON_TZ=Asia/Tokyo 0 10,14 1 3 *"},
                      nf::trigger{.name = "pm", .when = "0 21 * * *"}},
                     app.program.work(), {.name = "report"});

    REQUIRE_THAT(app.poll(), Catch::Matchers::UnorderedEquals(lines{"first", "import"}));
    for (const nf::run& run : app.runs) {
        CHECK(run.attempt == 2);
        CHECK(run.resume_from == "page 2");
    }
    CHECK_THAT(app.finish(), Catch::Matchers::UnorderedEquals(lines{"second", "import"}));
    for (const char* backfilled : {"2023-03-01T01:00:00Z", "2023-03-01T02:00:00Z"}) {
        CHECK(app.finish() == lines{"import"});
        CHECK(app.runs.back().scheduled_at == at(backfilled));
    }
    CHECK(app.finish() == nothing);

    CHECK(app.program.run_to(24h) == lines{"report 05:00:00"});
    CHECK(app.poll() == lines{"bytes\0\xff"s, "later", "retrying", "bytes\0\xff"s});
    CHECK(app.runs.back().scheduled_at == midnight + 7h + 30min + 7s);
}

}  // namespace version_2_fixture
