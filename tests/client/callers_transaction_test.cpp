// `postgres_store::enqueue`, on a connection of the application's own.

#include "support/service.hpp"

namespace {

/// A service, and an application that keeps its orders in the same database.
struct shop {
    scratch_database database{engine::postgres};
    service app{database};
    postgres_client session{database.address()};

    shop() { session("CREATE TABLE orders (id int)"); }

    /// The connection goes by the real clock, so the time is given.
    [[nodiscard]] nf::result<nf::run_id> enqueue(const std::string& payload, nf::enqueue_options options = {}) const {
        options.at = midnight;
        return nf::postgres_store::enqueue(session.handle(), {"quick", payload}, std::move(options));
    }

    [[nodiscard]] std::string orders() const { return database.sql("SELECT count(*) FROM orders"); }
};

}  // namespace

TEST_CASE_METHOD(shop, "a one-off in the caller's transaction is there when that commits") {
    app.ops.set_limit("tenant", 1).value();
    session("BEGIN; INSERT INTO orders VALUES (1)");
    const nf::run_id id = enqueue(awkward_text(), {.group = "tenant"}).value();
    app.enqueue({"quick", "meanwhile"}, {.group = "tenant"});
    CHECK(app.run_to(1min) == lines{"meanwhile"});

    session("COMMIT");

    CHECK(app.run_to(2min) == lines{awkward_text()});
    CHECK(app.runs.back().id == id);
    CHECK(orders() == "1");
}

TEST_CASE_METHOD(shop, "a connection in pipeline mode is refused, where it would never answer") {
    session("BEGIN");
    REQUIRE(PQenterPipelineMode(session.handle()) == 1);

    CHECK(refusal(enqueue("piped")).starts_with("the connection is in pipeline mode"));
}

TEST_CASE_METHOD(shop, "a one-off that is rolled back never runs, and its key is free") {
    session("BEGIN");
    enqueue("kept").value();
    session("SAVEPOINT before");
    const nf::run_id undone = enqueue("to a savepoint", {.key = "k"}).value();
    session("ROLLBACK TO before; COMMIT; BEGIN");
    enqueue("whole", {.key = "k"}).value();
    session("ROLLBACK");

    CHECK(app.enqueue({"quick", "free"}, {.key = "k"}) != undone);
    CHECK_THAT(app.run_to(1min), Catch::Matchers::UnorderedEquals(lines{"kept", "free"}));
    CHECK_THAT(refusal(app.ops.run(undone)), says("no run"));
}

TEST_CASE_METHOD(shop, "a key that is taken does not fail the caller's transaction") {
    const nf::run_id stored = app.enqueue({"quick", "stored"}, {.key = "old"});
    session("BEGIN; INSERT INTO orders VALUES (1)");

    CHECK(enqueue("second", {.key = "old"}).value() == stored);
    const nf::run_id own = enqueue("own", {.key = "new"}).value();
    CHECK(enqueue("own again", {.key = "new"}).value() == own);

    session("COMMIT");
    CHECK(app.run_to(1min) == lines{"stored", "own"});
    CHECK(orders() == "1");
}

TEST_CASE_METHOD(shop, "on a connection in no transaction, a one-off is committed at once") {
    enqueue("at once").value();

    CHECK(PQtransactionStatus(session.handle()) == PQTRANS_IDLE);
    CHECK(app.run_to(1min) == lines{"at once"});
}

TEST_CASE_METHOD(shop, "a connection that cannot take a one-off is refused, with what to do") {
    SECTION("its transaction has failed") {
        CHECK_THROWS(session("BEGIN; SELECT 1 / 0"));
        CHECK_THAT(refusal(enqueue("lost")), says("roll it back"));
        CHECK(PQtransactionStatus(session.handle()) == PQTRANS_INERROR);
    }
    SECTION("it is busy") {
        REQUIRE(PQsendQuery(session.handle(), "SELECT 1") == 1);
        CHECK_THAT(refusal(enqueue("lost")), says("busy"));
    }
    SECTION("it is null") {
        CHECK_THAT(refusal(nf::postgres_store::enqueue(nullptr, {"quick"})), says("not open"));
    }
    CHECK(app.find({}).empty());
}

TEST_CASE_METHOD(shop, "a refusal leaves the caller's transaction usable") {
    session("BEGIN; INSERT INTO orders VALUES (1)");

    CHECK_THAT(refusal(enqueue(std::string((16U << 20U) + 1, 'x'))), says("16 MiB"));
    CHECK_THAT(refusal(enqueue("", {.key = std::string(1025, 'k')})), says("1024 bytes"));
    CHECK_THAT(refusal(enqueue("", {.retry = {.max_attempts = 0}})), says("max_attempts"));
    session("SET LOCAL search_path = pg_catalog");
    CHECK_THAT(refusal(enqueue("")), says("search_path"));

    session("COMMIT");
    CHECK(orders() == "1");
    CHECK(app.find({}).empty());
}

TEST_CASE_METHOD(shop, "enqueue leaves the caller's session as it found it") {
    const std::string state = R"sql(
        SELECT (SELECT string_agg(name || setting, ',' ORDER BY name) FROM pg_settings WHERE source = 'session')
               || (SELECT count(*) FROM pg_prepared_statements))sql";
    session("BEGIN ISOLATION LEVEL SERIALIZABLE");
    const std::string before = session(state);

    enqueue("", {.key = "k", .group = "tenant"}).value();

    CHECK(session(state) == before);
    CHECK(PQtransactionStatus(session.handle()) == PQTRANS_INTRANS);
    CHECK(PQisnonblocking(session.handle()) == 0);
}

TEST_CASE_METHOD(shop, "a key is free once its one-off has ended, though the caller's snapshot still shows that") {
    const nf::run_id ended = app.enqueue({"quick", "first"}, {.key = "k"});
    session("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM orders");
    REQUIRE(app.poll() == lines{"first"});

    const nf::run_id id = enqueue("second", {.key = "k"}).value();

    session("COMMIT");
    CHECK(id != ended);
    REQUIRE(app.run_to(1min) == lines{"second"});
    CHECK(app.runs.back().id == id);
}

TEST_CASE_METHOD(shop, "a connection that does not block takes a large one-off, and stays so") {
    REQUIRE(PQsetnonblocking(session.handle(), 1) == 0);

    const nf::run_id id = enqueue(std::string(4U << 20U, 'x')).value();

    CHECK(PQisnonblocking(session.handle()) == 1);
    CHECK(app.info(id).payload.size() == 4U << 20U);
}
