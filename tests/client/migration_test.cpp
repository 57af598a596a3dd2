// A store of version 1 on its way to version 2. The test tagged [.long] runs only when asked for: `client_test [long]`.

#include <filesystem>
#include <iostream>

#include "store_faults/support/outages.hpp"
#include "support/service.hpp"

namespace {

void load_version_1(const scratch_database& database) {
    if (database.is_sqlite()) {
        std::filesystem::copy_file(NEXTFIRE_FIXTURES "/version-1-killed.db", database.address());
    } else {
        database.sql(read_file(NEXTFIRE_FIXTURES "/version-1-killed.sql"));
    }
}

/// The schema's version, and each table with its number of rows.
lines outline_of(const scratch_database& database) {
    lines tables = tables_of(database);
    std::ranges::sort(tables);
    std::string query = "SELECT ''";
    for (const std::string& table : tables) {
        query.append(" || ' ").append(table).append(":' || (SELECT count(*) FROM ").append(table).append(")");
    }
    lines outline = words_of(database.sql(query));
    const bool has_no_column = database.is_sqlite() && std::ranges::count(tables, "nextfire_progress") == 1;
    outline.push_back(
        database.sql(has_no_column ? "PRAGMA user_version" : "SELECT schema_version FROM nextfire_store"));
    return outline;
}

/// Kills one migration after another, each `step` allocations further on, until one gets through.
void kill_migrations(engine kind, int step) {
    const scratch_database unharmed{kind};
    load_version_1(unharmed);
    const lines version_1 = outline_of(unharmed);
    open_store(unharmed.address());
    const lines version_2 = outline_of(unharmed);
    REQUIRE(version_1 != version_2);

    const scratch_database database{kind};
    load_version_1(database);
    int kills = 0;
    for (; outline_of(database) == version_1; ++kills) {
        const process doomed{{NEXTFIRE_DOOMED_MIGRATION, database.address(), std::to_string(kills * step)}};
        if (const std::string said = doomed.read_line(); !said.empty()) {
            REQUIRE(said == "opened");
            break;
        }
    }

    CHECK(kills > 5);
    CHECK(outline_of(database) == version_2);
    CHECK(connect_to(database).jobs().value().size() == 11);
    std::cout << database.name() << ": " << kills << " migrations killed\n";
}

}  // namespace

TEST_CASE("a migration that is killed leaves version 1 or version 2, never a mixture") {
    kill_migrations(GENERATE(engine::sqlite, engine::postgres), 41);
}

TEST_CASE("so does a migration that is killed at each of its allocations", "[.long]") {
    kill_migrations(GENERATE(engine::sqlite, engine::postgres), 1);
}

TEST_CASE("a migration is refused, with the reason, while a member of version 1 holds a lease") {
    const scratch_database database{engine::postgres};
    load_version_1(database);
    database.sql("INSERT INTO nextfire_members VALUES (7, now() + interval '1 hour')");
    const lines before = outline_of(database);

    CHECK_THAT(refusal(nf::postgres_store::open(database.address())), says("holds a lease") && says("stop every"));
    CHECK(outline_of(database) == before);

    database.sql("UPDATE nextfire_members SET lease_until = now() - interval '1 second'");
    CHECK(open_store(database.address()).job_names().value().size() == 11);
}

TEST_CASE("inspect, connect and enqueue leave a store of version 1 as it is, and say what to do") {
    FOR_EACH_STORE(database);
    load_version_1(database);
    const lines before = outline_of(database);
    const std::string& address = database.address();
    const auto says_what_to_do = says("has yet to be migrated; stop its schedulers");

    if (database.is_sqlite()) {
        CHECK_THAT(refusal(nf::sqlite_store::inspect(address)), says_what_to_do);
        CHECK_THAT(refusal(nf::sqlite_store::connect(address)), says_what_to_do);
    } else {
        CHECK_THAT(refusal(nf::postgres_store::inspect(address)), says_what_to_do);
        CHECK_THAT(refusal(nf::postgres_store::connect(address)), says_what_to_do);
        const postgres_client session{address};
        session("BEGIN");
        CHECK_THAT(refusal(nf::postgres_store::enqueue(session.handle(), {"quick"})), says_what_to_do);
        CHECK(PQtransactionStatus(session.handle()) == PQTRANS_INTRANS);
    }
    CHECK(outline_of(database) == before);
}

TEST_CASE("a migration moves more jobs than one batch holds, and keeps one that is damaged") {
    FOR_EACH_STORE(database);
    load_version_1(database);
    const std::string numbers = "WITH RECURSIVE each (n) AS (SELECT 100 UNION SELECT n + 1 FROM each WHERE n < 1299) ";
    const std::string name = database.is_sqlite() ? "'copy ' || n" : "('copy ' || n)::bytea";
    database.sql(numbers + "INSERT INTO nextfire_jobs (id, name, handler, definition, revision) SELECT n, " + name +
                 ", handler, definition, n FROM each, nextfire_jobs WHERE name = 'armed'");
    database.sql(
        "INSERT INTO nextfire_progress (id, version, progress) SELECT id, 0, '' FROM nextfire_jobs "
        "WHERE id >= 100; UPDATE nextfire_jobs SET definition = 'damaged' WHERE id = 100");

    service app{database, 3h + 29min};
    app.run_to(3h + 30min);

    CHECK(app.ops.jobs({.prefix = "copy ", .limit = 10'000}).value().size() == 1200);
    CHECK(std::ranges::count_if(app.runs, [](const nf::run& run) { return run.job_name.starts_with("copy "); }) ==
          1199);
    CHECK_THAT(refusal(app.ops.pause("copy 100")), says("cannot be loaded"));
}

TEST_CASE("after a migration the newest records are the latest, whichever their jobs") {
    FOR_EACH_STORE(database);
    load_version_1(database);
    // The first job and the last fail by turns.
    database.sql(R"sql(
        DELETE FROM nextfire_history;
        INSERT INTO nextfire_history (job, slot, sequence, scheduled_at, outcome, trigger_name, manual, attempt,
                                      started_at, duration, error, last_scheduled_at, ticks)
        SELECT CASE WHEN n % 2 = 0 THEN min(id) ELSE max(id) END, n, n, n, 'failed', '', false, 1, n, 0, '', n, 1
        FROM nextfire_jobs, (SELECT 1 AS n UNION SELECT 2 UNION SELECT 3 UNION SELECT 4) AS turns GROUP BY n)sql");
    const service app{database, 4h};

    const std::vector<nf::run_info> newest = app.ops.runs({.outcome = nf::outcome::failed}).value();

    REQUIRE(newest.size() == 4);
    CHECK(std::ranges::is_sorted(newest, std::greater{}, &nf::run_info::scheduled_at));
}

TEST_CASE("a run that failed under version 1 can be retried") {
    FOR_EACH_STORE(database);
    if (database.is_sqlite()) {
        std::filesystem::copy_file(NEXTFIRE_FIXTURES "/version-1.db", database.address());
    } else {
        database.sql(read_file(NEXTFIRE_FIXTURES "/version-1.sql"));
    }
    service app{database, 4h};
    app.program->add({nf::trigger{.name = "am", .when = "CRON_TZ=Asia/Tokyo 0 10,11,12 * * *"}},
                     [&](const nf::run& run) { app.runs.push_back(run); }, {.name = "report"});

    app.ops.retry(app.find({.job = "report", .outcome = nf::outcome::failed}).at(0)).value();

    REQUIRE(app.poll().size() == 1);
    CHECK(app.runs[0].scheduled_at == midnight + 1h);
    CHECK(app.runs[0].trigger_name == "am");
    CHECK(app.runs[0].attempt == 2);
    CHECK(app.runs[0].iteration > 0);
    CHECK(app.program.status("report").counts == nf::counts{.succeeded = 2, .missed = 1});
}
