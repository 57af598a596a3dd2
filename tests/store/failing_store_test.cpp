// What happens while the database refuses to write.

#include <sys/resource.h>

#include <csignal>

#include "support/host.hpp"

namespace {

/// While it lasts, the database rejects every write to `table`.
class rejected_writes {
public:
    rejected_writes(const scratch_database& database, const std::string& table, const std::string& verb)
        : database_{&database} {
        const std::string trigger = "CREATE TRIGGER reject BEFORE " + verb + " ON " + table;
        if (database.is_sqlite()) {
            database.sql(trigger + " BEGIN SELECT raise(ABORT, 'out of order'); END");
        } else {
            database.sql(
                "CREATE FUNCTION reject() RETURNS trigger AS $$ BEGIN RAISE 'out of order'; END $$ LANGUAGE plpgsql; " +
                trigger + " EXECUTE FUNCTION reject()");
        }
    }

    rejected_writes(const rejected_writes&) = delete;
    rejected_writes& operator=(const rejected_writes&) = delete;
    ~rejected_writes() {
        database_->sql(database_->is_sqlite() ? "DROP TRIGGER reject" : "DROP FUNCTION reject CASCADE");
    }

private:
    const scratch_database* database_;
};

/// While it lasts, the system refuses this process's writes to files, as on a full disk.
class full_disk {
public:
    full_disk() : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit nothing{0, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &nothing);
    }

    full_disk(const full_disk&) = delete;
    full_disk& operator=(const full_disk&) = delete;

    ~full_disk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

}  // namespace

TEST_CASE("if the store fails the tick waits, the write is retried, and events say so") {
    FOR_EACH_STORE(database);
    host program{database};
    program->add("@hourly", program.work(), {.name = "stored"});
    program->add("@hourly", program.work());
    {
        const rejected_writes fault{database, "nextfire_jobs", "UPDATE"};
        CHECK(program.run_to(61min) == lines{" 01:00:00"});
        CHECK(program.run_to(62min).empty());
    }
    CHECK(program.poll_at(63min) == lines{"stored 01:00:00"});
    CHECK(program.run_to(2h).size() == 2);

    REQUIRE(program.events(nf::event_kind::store_failed).size() == 1);
    CHECK_THAT(program.events(nf::event_kind::store_failed)[0], says("out of order"));
    CHECK(program.events(nf::event_kind::store_recovered).size() == 1);
}

TEST_CASE("a run that ends while the store fails is recorded later, and not repeated") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->add("0 1 * * *", first.slow_work(), {.name = "job"});
        first.run_to(1h);
        const rejected_writes fault{database, "nextfire_history", "INSERT"};
        first.finish();
    }
    host second{database, 2h};
    const auto id = second->add("0 1 * * *", second.work(), {.name = "job"});

    CHECK(second.poll_at(2h).empty());
    CHECK(second->history(id).size() == 1);
}

TEST_CASE("while the store fails, a job in code waits for it, and a job made at run time is refused") {
    FOR_EACH_STORE(database);
    host program{database};
    program->handle("email", program.work());
    {
        const rejected_writes fault{database, "nextfire_jobs", "INSERT"};
        CHECK(program->try_add("@hourly", program.work(), {.name = "code"}));
        const auto refused = program->try_add("@hourly", nf::handler_call{"email"}, {.name = "data"});
        CHECK_THAT(refused.error().message(), says("nothing was added") && says("out of order"));
    }
    CHECK(program.run_to(1h) == lines{"code 01:00:00"});
}

TEST_CASE("an edit that cannot be committed throws, and changes nothing") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        const auto id = first->add("@hourly", first.work(), {.name = "job"});
        const rejected_writes fault{database, "nextfire_jobs", "UPDATE"};
        CHECK_THROWS_WITH(first->pause(id), says("out of order"));
        CHECK(first.status("job").state != nf::job_state::paused);
    }
    host second{database};
    second->add("@hourly", second.work(), {.name = "job"});
    CHECK(second.run_to(1h) == lines{"job 01:00:00"});
}

TEST_CASE("on a full disk SQLite starts no run, and loses no tick") {
    const scratch_database database{engine::sqlite};
    host program{database};
    program->add("@hourly", program.work(), {.name = "job", .catch_up = nf::catch_up::all});
    program.run_to(1h);
    lines while_full;
    {
        const full_disk fault;
        while_full = program.run_to(4h);
    }
    CHECK(while_full.empty());
    CHECK(program.events(nf::event_kind::store_failed).size() == 1);
    CHECK(program.poll_at(4h) == lines{"job 02:00:00", "job 03:00:00", "job 04:00:00"});
    CHECK(database.sql("PRAGMA integrity_check") == "ok");
}

TEST_CASE("a PostgreSQL restart in mid-run neither loses the run nor repeats it") {
    const scratch_database database{engine::postgres};
    host program{database};
    const auto id = program->add("@hourly", program.slow_work(), {.name = "job"});
    CHECK(program.run_to(1h) == lines{"job 01:00:00"});

    scratch_postgres::instance().stop("immediate");
    program.finish();
    const lines while_away = program.poll_at(2h);
    scratch_postgres::instance().start();

    CHECK(while_away.empty());
    CHECK(program.poll_at(2h) == lines{"job 02:00:00"});
    CHECK(program->history(id).at(0).outcome == nf::outcome::succeeded);
    CHECK(program.events(nf::event_kind::store_failed).size() == 1);
    CHECK(program.events(nf::event_kind::store_recovered).size() == 1);
}
