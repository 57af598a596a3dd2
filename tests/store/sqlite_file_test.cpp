// Which files `sqlite_store` opens, and what it does to those it refuses.

#include <filesystem>
#include <fstream>
#include <map>

#include <nextfire/ext/sqlite.hpp>

#include "support/common.hpp"

namespace {

struct sqlite_file {
    scratch_folder folder;
    std::string path = folder / "jobs.db";

    /// Every file in the folder, with a hash of its bytes.
    [[nodiscard]] std::map<std::string, std::size_t> snapshot() const {
        std::map<std::string, std::size_t> files;
        for (const auto& entry : std::filesystem::directory_iterator{folder / ""}) {
            files[entry.path().filename()] = std::hash<std::string>{}(read_file(entry.path()));
        }
        return files;
    }

    /// Puts at `path` what a crash would leave of the database `original` just after `script`.
    void crash_after(const std::string& original, const std::string& script) const {
        const sqlite_client client{original};
        client("PRAGMA journal_mode = WAL; " + script);
        std::filesystem::copy_file(original, path);
        std::filesystem::copy_file(original + "-wal", path + "-wal");
    }

    [[nodiscard]] std::string refusal() const { return nf::sqlite_store::open(path).error().message(); }
};

}  // namespace

TEST_CASE_METHOD(sqlite_file, "a second scheduler on a SQLite file is refused until the first has closed it") {
    std::filesystem::create_symlink(path, folder / "link.db");
    {
        const nf::store first = nf::sqlite_store::open(path).value();
        for (const std::string& other : {path, folder / "./jobs.db", folder / "link.db"}) {
            CHECK_THAT(nf::sqlite_store::open(other).error().message(), says("in use by another scheduler"));
        }
        // Those refusals have not cost this process its lock.
        const process second{{NEXTFIRE_MEMBER, path, folder / "journal"}};
        CHECK_THAT(second.read_line(), says("in use by another scheduler"));
    }
    CHECK(nf::sqlite_store::open(path));
}

TEST_CASE_METHOD(sqlite_file, "the lock on a SQLite file ends with its process") {
    process first{{NEXTFIRE_MEMBER, path, folder / "journal"}};
    REQUIRE(first.read_line() == "ready");
    CHECK_THAT(refusal(), says("in use by another scheduler"));

    first.signal(SIGKILL);
    first.finish();
    CHECK(nf::sqlite_store::open(path));
}

TEST_CASE_METHOD(sqlite_file, "a child process does not keep a SQLite file locked") {
    nf::store first = nf::sqlite_store::open(path).value();
    const process child{{"cat"}};
    first = {};

    CHECK(nf::sqlite_store::open(path));
}

TEST_CASE_METHOD(sqlite_file, "a file that is not ours is refused and left untouched") {
    SECTION("text") {
        std::ofstream{path} << GENERATE("x"s, std::string(5000, 'x'));
    }
    SECTION("another program's database") {
        sqlite_client{path}("CREATE TABLE orders (id)");
    }
    SECTION("another program's database, after a crash") {
        crash_after(folder / "original.db", "CREATE TABLE orders (id)");
    }
    const auto before = snapshot();

    CHECK_THAT(refusal(), says("was not written by nextfire") && says("jobs.db"));
    CHECK_FALSE(nf::sqlite_store::inspect(path));
    CHECK(snapshot() == before);
}

TEST_CASE_METHOD(sqlite_file, "a SQLite file of a newer schema is refused and left untouched") {
    SECTION("closed") {
        nf::sqlite_store::open(path).value();
        sqlite_client{path}("PRAGMA user_version = 3");
    }
    SECTION("after a crash, with the new version only in its log") {
        nf::sqlite_store::open(folder / "original.db").value();
        crash_after(folder / "original.db", "PRAGMA user_version = 3");
    }
    const std::string before = read_file(path) + read_file(path + "-wal");

    CHECK_THAT(refusal(), says("schema version 3") && says("upgrade nextfire"));
    CHECK((read_file(path) + read_file(path + "-wal") == before));
}

TEST_CASE_METHOD(sqlite_file, "a path that cannot hold a SQLite store gets a clear error") {
    CHECK_THAT(nf::sqlite_store::open("").error().message(), says("is no path"));
    CHECK_THAT(nf::sqlite_store::open(path + "\0x"s).error().message(), says("is no path"));
    CHECK_THAT(nf::sqlite_store::open(folder / "missing/jobs.db").error().message(), says("its folder exists"));
    CHECK_THAT(nf::sqlite_store::open(folder / "").error().message(), says("cannot be opened"));
    CHECK(snapshot().empty());
}

TEST_CASE("a PostgreSQL URL is no SQLite file, and its password is not shown") {
    const std::string message = nf::sqlite_store::open("postgresql://app:secret@db/app").error().message();
    CHECK_THAT(message, says("postgres_store") && !says("secret"));
}

TEST_CASE_METHOD(sqlite_file, "an empty file becomes a SQLite store, in WAL mode") {
    std::ofstream{path}.close();
    const nf::store opened = nf::sqlite_store::open(path).value();

    CHECK(sqlite_client{path}("PRAGMA journal_mode") == "wal");
}

TEST_CASE_METHOD(sqlite_file, "inspecting a SQLite store creates and changes nothing") {
    CHECK_FALSE(nf::sqlite_store::inspect(path));
    CHECK(snapshot().empty());

    nf::sqlite_store::open(path).value();
    const auto before = snapshot();
    {
        const nf::store reader = nf::sqlite_store::inspect(path).value();
        CHECK(reader.job_names().value().empty());
        CHECK_FALSE(reader.remember("key", "value"));
        CHECK(snapshot() == before);
    }
    CHECK(snapshot() == before);
}
