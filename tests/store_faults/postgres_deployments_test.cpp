// PostgreSQL as it is found in production: published, pooled, with standbys and with several roles.

#include <atomic>
#include <fstream>

#include "support/live_member.hpp"
#include "support/member_process.hpp"

namespace postgres_deployments {
namespace {

/// The URL of a new database, for what a schema cannot keep to itself.
std::string fresh_database() {
    static int count = 0;
    const std::string name = "database_" + std::to_string(++count);
    const std::string& server = scratch_postgres::instance().url();
    postgres_client{server}("CREATE DATABASE " + name);
    return server + "&dbname=" + name;
}

/// Takes two members through each kind of read and write.
void check_that_a_fleet_works(const std::string& url) {
    const nf::store store = open_store(url);
    CHECK(store.remember("key", "first").value() == "first");
    CHECK(store.remember("key", "second").value() == "first");
    host a{store};
    host b{open_store(url)};
    a->handle("note", a.work());
    b->handle("note", b.work());

    const nf::job_id id = a->add("@hourly", nf::handler_call{"note", "old"}, {.name = "job", .history = 2});
    CHECK(a.run_to(3h) == lines{"job 01:00:00 old", "job 02:00:00 old", "job 03:00:00 old"});
    a->set_payload(id, "new");
    a->reschedule(id, "30 * * * *");
    b.clock.advance(3h);
    CHECK(b.run_to(4h) == lines{"job 03:30:00 new"});
    CHECK(b->history(b.id("job")).size() == 2);
    CHECK(b->remove(b.id("job")));
    CHECK(a.run_to(6h).empty());
    CHECK(a.events(nf::event_kind::store_failed) == no_lines);
    CHECK(b.events(nf::event_kind::store_failed) == no_lines);
}

/// PgBouncer in transaction mode, with two connections to a new database.
class pooler {
public:
    pooler() : keeper_{scratch_postgres::shell({"pgbouncer_serve", scratch_postgres::instance().folder(), "2"})} {
        const std::string port = keeper_.read_line();
        REQUIRE_FALSE(port.empty());
        url_ = fresh_database() + "&port=" + port;
    }

    [[nodiscard]] const std::string& url() const { return url_; }

    /// What clients have left in the two sessions, apart from the settings that PgBouncer itself keeps for each.
    [[nodiscard]] std::string leftovers() const {
        const char* query = R"sql(
            SELECT coalesce(string_agg(item, ' '), '') FROM (
                SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN (
                    'application_name', 'client_encoding', 'client_min_messages', 'DateStyle', 'TimeZone',
                    'standard_conforming_strings')
                UNION ALL SELECT 'advisory lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
                UNION ALL SELECT 'prepared statement' FROM pg_prepared_statements
                UNION ALL SELECT 'LISTEN' FROM pg_listening_channels()
                UNION ALL SELECT 'temporary table' FROM pg_class WHERE relnamespace = pg_my_temp_schema()
            ) AS found (item))sql";
        const postgres_client first{url_};
        const postgres_client second{url_};
        first("BEGIN");
        second("BEGIN");
        const std::string found = first(query) + second(query);
        first("COMMIT");
        second("COMMIT");
        return found.empty() ? "nothing" : found;
    }

private:
    process keeper_;
    std::string url_;
};

}  // namespace

TEST_CASE("a fleet works in a database that publishes all its tables") {
    const std::string url = fresh_database();
    const postgres_client admin{url};
    if (GENERATE(false, true)) {
        admin(read_file(NEXTFIRE_FIXTURES "/version-1.sql"));
    }
    admin("CREATE PUBLICATION everything FOR ALL TABLES");

    check_that_a_fleet_works(url);

    CHECK(admin(R"sql(
        SELECT string_agg(relname, ' ') FROM pg_class
        WHERE relname LIKE 'nextfire%' AND relkind = 'r' AND relreplident NOT IN ('f', 'i')
            AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary))sql")
              .empty());
}

TEST_CASE("a fleet works through PgBouncer in transaction mode, and leaves nothing in its sessions") {
    const pooler bouncer;

    check_that_a_fleet_works(bouncer.url());

    CHECK(bouncer.leftovers() == "nothing");
}

TEST_CASE("behind PgBouncer a running member finds the job that another has added, and other clients are unharmed") {
    const pooler bouncer;
    std::atomic<int> runs = 0;
    live_member worker{bouncer.url()};
    worker->handle("count", [&] { ++runs; });
    worker->start();
    {
        live_member adder{bouncer.url()};
        adder->handle("count", [] {});
        adder->add("@every 20ms", nf::handler_call{"count"}, {.name = "job", .catch_up = nf::catch_up::all});
    }

    CHECK(eventually([&] { return runs >= 5; }));
    CHECK(bouncer.leftovers() == "nothing");
    CHECK(worker.troubles() == no_lines);
}

TEST_CASE("of the hosts in a URL, a fleet uses the primary although a standby comes first") {
    const scratch_postgres standby;
    standby.stop("fast");
    std::ofstream{standby.folder() + "/data/standby.signal"}.close();
    standby.start();
    REQUIRE(postgres_client{standby.url()}("SELECT pg_is_in_recovery()") == "t");
    scratch_postgres& primary = scratch_postgres::instance();

    check_that_a_fleet_works(primary.fresh_url() + "&host=" + standby.folder() + "," + primary.folder());
}

TEST_CASE("a member that freezes in a transaction holds up no member of another role for long after its lease") {
    const scratch_database database{engine::postgres};
    {
        host owner{database};
        owner->handle("work", [] {});
        owner->add("@every 100ms", nf::handler_call{"work", "0"}, {.name = "job"});
    }
    const std::string schema = database.sql("SELECT current_schema()");
    database.sql("CREATE ROLE blue LOGIN; CREATE ROLE green LOGIN");
    for (const char* objects : {"SCHEMA ", "ALL TABLES IN SCHEMA ", "ALL SEQUENCES IN SCHEMA "}) {
        database.sql("GRANT ALL ON " + (objects + schema) + " TO blue, green");
    }
    const auto blue_sessions = [&](const std::string& condition) {
        return std::stoi(database.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'blue' AND " + condition));
    };
    journal log{database.folder() / "journal"};
    const member_process blue{database.address() + "&user=blue", log};
    REQUIRE(eventually([&] { return log.count("end") > 0; }));
    {
        // It is caught as it records a run, with whatever rows it has locked for that.
        const postgres_client blocker{database.address()};
        blocker("BEGIN; LOCK nextfire_history");
        REQUIRE(eventually([&] { return blue_sessions("wait_event_type = 'Lock'") > 0; }));
        blue.freeze();
    }

    std::atomic<int> runs = 0;
    live_member green{database.address() + "&user=green", 1s};
    green->handle("work", [&] { ++runs; });
    green->start();

    CHECK(eventually([&] { return runs >= 3 && blue_sessions("xact_start IS NOT NULL") == 0; }, 12s));
}

}  // namespace postgres_deployments
