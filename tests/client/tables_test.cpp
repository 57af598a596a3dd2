// What the tables and views promise to those who look at them in SQL, and what large batches rely on.

#include "support/service.hpp"

TEST_CASE("the views show a name as it was written, and any other bytes without failing") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("quick", {.name = "Größe"})).value();
    app.ops.create(hourly("quick", {.name = awkward_text()})).value();

    CHECK(database.sql("SELECT count(*) FROM nextfire_due WHERE job = 'Größe'") == "1");
    CHECK(database.sql("SELECT count(job) FROM nextfire_due") == "2");
}

TEST_CASE("a claim adds nothing to PostgreSQL's indexes") {
    const scratch_database database{engine::postgres};
    {
        service app{database};
        app.ops.enqueue_all(std::vector<nf::one_off>(1000, {{"quick"}})).value();
        REQUIRE(app.poll().size() == 1000);
    }
    const auto count = [&](const std::string& column) {
        return database.sql("SELECT " + column + " FROM pg_stat_user_tables WHERE relid = 'nextfire_runs'::regclass");
    };

    REQUIRE(eventually([&] { return count("n_tup_del") == "1000"; }));
    CHECK(count("n_tup_hot_upd") == count("n_tup_upd"));
}

TEST_CASE("a large batch of ends that the store refuses is saved later, and nothing runs twice") {
    const scratch_database database{engine::postgres};
    service app{database};
    app.ops.enqueue_all(std::vector<nf::one_off>(3000, {{"quick"}})).value();
    database.sql(R"sql(
        CREATE FUNCTION reject() RETURNS trigger AS $$ BEGIN
            IF (SELECT count(*) FROM added) >= 200 THEN RAISE 'out of order'; END IF;
            RETURN NULL;
        END $$ LANGUAGE plpgsql;
        CREATE TRIGGER reject AFTER INSERT ON nextfire_history REFERENCING NEW TABLE AS added EXECUTE FUNCTION reject()
    )sql");
    app.poll();
    REQUIRE(app.program.events(nf::event_kind::store_failed).size() == 1);
    database.sql("DROP FUNCTION reject CASCADE");
    app.poll();

    CHECK(app.runs.size() == 3000);
    CHECK(database.sql("SELECT count(*) FROM nextfire_history WHERE outcome = 'succeeded' AND attempt = 1") == "3000");
}
