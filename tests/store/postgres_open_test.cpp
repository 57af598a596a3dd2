// Which databases `postgres_store` opens, and what it says about those it refuses.

#include <future>

#include <nextfire/ext/postgres.hpp>

#include "support/common.hpp"

namespace {

struct postgres_place {
    scratch_database database{engine::postgres};
    std::string url = database.address();

    [[nodiscard]] std::string table_count() const {
        return database.sql("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()");
    }
};

}  // namespace

TEST_CASE_METHOD(postgres_place, "members that start together create the tables once") {
    std::vector<std::future<nf::result<nf::postgres_store>>> members(8);
    for (auto& member : members) {
        member = std::async(std::launch::async, [&] { return nf::postgres_store::open(url); });
    }
    for (auto& member : members) {
        CHECK(member.get().error().message().empty());
    }
    CHECK(database.sql("SELECT count(*) FROM nextfire_store") == "1");
}

TEST_CASE_METHOD(postgres_place, "tables that are not ours are refused and left untouched") {
    const std::string table = GENERATE("nextfire_store", "nextfire_history");
    database.sql("CREATE TABLE " + table + " AS SELECT 'theirs' AS note");

    CHECK_THAT(nf::postgres_store::open(url).error().message(), says(table));
    CHECK(table_count() == "1");
    CHECK(database.sql("SELECT note FROM " + table) == "theirs");
}

TEST_CASE_METHOD(postgres_place, "a newer PostgreSQL schema is refused, even by a member that has it open") {
    const nf::store member = nf::postgres_store::open(url).value();
    database.sql("UPDATE nextfire_store SET schema_version = 3");

    CHECK_THAT(nf::postgres_store::open(url).error().message(), says("schema version 3") && says("upgrade nextfire"));
    CHECK_THAT(member.remember("key", "value").error().message(), says("schema version 3"));
    CHECK(database.sql("SELECT count(*) FROM nextfire_facts") == "0");
}

TEST_CASE_METHOD(postgres_place, "inspecting a PostgreSQL store creates and changes nothing") {
    CHECK_THAT(nf::postgres_store::inspect(url).error().message(), says("has no nextfire store"));
    CHECK(table_count() == "0");

    nf::postgres_store::open(url).value();
    const nf::store reader = nf::postgres_store::inspect(url).value();
    CHECK(reader.job_names().value().empty());
    CHECK_FALSE(reader.remember("key", "value"));
    CHECK(database.sql("SELECT count(*) FROM nextfire_members") == "0");
}

TEST_CASE_METHOD(postgres_place, "commits are synchronous even where the server's default is not") {
    const nf::store member = nf::postgres_store::open(url + "%20-csynchronous_commit%3Doff").value();
    database.sql("ALTER TABLE nextfire_facts ADD setting text DEFAULT current_setting('synchronous_commit')");
    member.remember("key", "value").value();

    CHECK(database.sql("SELECT setting FROM nextfire_facts") == "on");
}

TEST_CASE_METHOD(postgres_place, "a lease that is too short or too long is refused") {
    CHECK_THAT(nf::postgres_store::open(url, {.lease = 0s}).error().message(), says("from 100 ms to a day"));
    CHECK_FALSE(nf::postgres_store::open(url, {.lease = std::chrono::hours::max()}));
}

TEST_CASE("no error shows a password, however the URL is mistyped") {
    // Each names the scratch server's folder as its host, so that none can reach any other.
    const std::string host = scratch_postgres::instance().folder();
    const std::string query = "?host=" + host;
    const std::string url = GENERATE_COPY(values<std::string>({
        "postgresql://nobody:sesame@/postgres" + query,
        "postgresql://nobody:sesame@:1/postgres" + query,
        "postgresql://nobody:sesame%zz@/postgres" + query,
        "postgresql://nobody:sesame@[::1/postgres" + query,
        "postgresql://nobody:open/sesame@/postgres" + query,
        "postgresql://postgres@:5432/sesame@/postgres" + query,
        "postgresql://nobody:sesame/postgres" + query,
        "postgresql://postgres@/postgres&password=sesame" + query,
        "postgresql://nobody:sesame@/postgres" + query + "&unknown=1",
        "postgresql:///postgres" + query + "&sslmode=disable%3Fpassword%3Dsesame",
        "postgres:/nobody:sesame@/postgres" + query,
        "mysql://nobody:sesame@/postgres" + query,
        "host=" + host + " user=nobody password=sesame",
        "host=" + host + " user=nobody password=open sesame",
        "host=" + host + " user=nobody;Password=sesame",
        "host=" + host + " user=postgres dbname=postgresql://nobody:sesame@/postgres",
    }));
    CAPTURE(url);
    const auto opened = nf::postgres_store::open(url);

    REQUIRE_FALSE(opened);
    CHECK_THAT(opened.error().to_string(), says("PostgreSQL") && !says("sesame"));
}
