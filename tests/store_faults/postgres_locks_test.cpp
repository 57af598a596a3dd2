// Other transactions' locks, and commits that land after their member has given up on them.

#include <atomic>
#include <future>

#include "support/live_member.hpp"

namespace postgres_locks {
namespace {

/// A manual job whose first run lasts until `finish`.
class slow_job {
public:
    slow_job(live_member& member, const nf::job_options& options) {
        const auto work = [this, finished = finished_.get_future().share()] {
            ++calls_;
            finished.wait();
        };
        id_ = member->add(nf::manual, work, options);
        member->run_now(id_);
        REQUIRE(eventually([this] { return calls_ == 1; }));
    }

    void finish() { finished_.set_value(); }

    [[nodiscard]] nf::job_id id() const { return id_; }
    [[nodiscard]] int calls() const { return calls_; }

private:
    std::promise<void> finished_;
    std::atomic<int> calls_ = 0;
    nf::job_id id_;
};

/// A transaction that has made `change`, such as "INSERT ON nextfire_members", waits in its commit until `release`.
class held_commits {
public:
    held_commits(const scratch_database& database, const std::string& change) : session_{database.address()} {
        session_(R"sql(
            SELECT pg_advisory_lock(7);
            CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER hold AFTER )sql" +
                 change + " INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()");
    }

    /// Waits until a member has given up on such a commit, and a later transaction of its own waits behind that.
    [[nodiscard]] bool is_overtaken() const {
        return eventually([this] { return session_("SELECT count(*) >= 2 FROM pg_locks WHERE NOT granted") == "t"; });
    }

    void release() const { session_("SELECT pg_advisory_unlock(7)"); }

private:
    postgres_client session_;
};

std::string successes_of(const scratch_database& database, const std::string& job) {
    return database.sql("SELECT count(*) FROM nextfire_history WHERE outcome = 'succeeded' AND job_name = '" + job +
                        "'");
}

}  // namespace

TEST_CASE("a long transaction on a job whose run has ended holds up no other work, and loses no end") {
    const scratch_database database{engine::postgres};
    std::atomic<int> other_calls = 0;
    live_member member{database.address()};
    member->add("@every 20ms", [&] { ++other_calls; }, {.name = "other"});
    member->start();
    slow_job slow{member, {.name = "slow"}};
    const postgres_client session{database.address()};
    session("BEGIN; SELECT 1 FROM nextfire_jobs WHERE name = 'slow' FOR UPDATE");

    slow.finish();
    const int before = other_calls;

    CHECK(eventually([&] { return other_calls >= before + 10; }));
    CHECK(member.troubles() == no_lines);
    session("COMMIT");
    CHECK(eventually([&] { return member->status(slow.id())->counts.succeeded == 1; }));
    CHECK(slow.calls() == 1);
    member.end();
}

TEST_CASE("a member that ends while one job is locked saves the other ends, and drains once the lock has gone") {
    const scratch_database database{engine::postgres};
    live_member member{database.address()};
    member->start();
    slow_job locked{member, {.name = "locked"}};
    slow_job other{member, {.name = "other"}};
    const postgres_client session{database.address()};
    session("BEGIN; SELECT 1 FROM nextfire_jobs WHERE name = 'locked' FOR UPDATE");

    member->wind_down();
    locked.finish();
    other.finish();

    CHECK(eventually([&] { return successes_of(database, "other") == "1"; }));
    CHECK(database.sql("SELECT leaving FROM nextfire_members") == "1");
    CHECK_FALSE(member->stopped());
    session("COMMIT");
    CHECK(eventually([&] { return member->stopped(); }));
    CHECK(successes_of(database, "locked") == "1");
    member.end();
}

TEST_CASE("a run that another transaction had locked when its group got room still starts") {
    const scratch_database database{engine::postgres};
    std::atomic<int> second_calls = 0;
    live_member member{database.address()};
    member->set_limit("tenant", 1);
    member->start();
    slow_job first{member, {.name = "first", .group = "tenant"}};
    member->run_now(member->add(nf::manual, [&] { ++second_calls; }, {.name = "second", .group = "tenant"}));
    const postgres_client session{database.address()};
    REQUIRE(session("BEGIN; SELECT state FROM nextfire_runs WHERE job_name = 'second' FOR UPDATE") == "held");

    first.finish();
    REQUIRE(eventually([&] { return successes_of(database, "first") == "1"; }));
    session("ROLLBACK");

    CHECK(eventually([&] { return second_calls == 1; }));
    member.end();
}

TEST_CASE("a claim whose commit lands after its member has given up on it still runs") {
    const scratch_database database{engine::postgres};
    std::atomic<int> calls = 0;
    live_member member{database.address(), 15s};
    const nf::job_id id = member->add(nf::manual, [&] { ++calls; }, {.name = "job"});
    member->start();
    const held_commits commits{database, "UPDATE ON nextfire_runs"};

    member->run_now(id);
    CHECK(commits.is_overtaken());
    commits.release();

    CHECK(eventually([&] { return successes_of(database, "job") == "1"; }));
    CHECK(calls == 1);
}

TEST_CASE("a member that was taken for dead lists its code again, though the commit of its return landed late") {
    const scratch_database database{engine::postgres};
    live_member member{database.address(), 1s};
    member->add("@yearly", [] {}, {.name = "job"});
    member->start();
    const held_commits commits{database, "INSERT ON nextfire_members"};

    database.sql("DELETE FROM nextfire_members; DELETE FROM nextfire_listings");
    CHECK(commits.is_overtaken());
    commits.release();

    CHECK(eventually([&] { return database.sql("SELECT count(*) FROM nextfire_listings") == "1"; }));
}

}  // namespace postgres_locks
