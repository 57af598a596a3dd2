// What people and other programs do to the files of a SQLite store.

#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <fstream>

#include "support/live_member.hpp"
#include "support/member_process.hpp"

namespace sqlite_files {
namespace {

namespace fs = std::filesystem;

struct sqlite_place {
    scratch_database database{engine::sqlite};
    std::string path = database.address();
    fs::path folder = fs::path{path}.parent_path();
    scratch_folder elsewhere;
};

/// While it lasts, the process takes no permission away from the files that it makes.
class no_umask {
public:
    no_umask() = default;
    no_umask(const no_umask&) = delete;
    no_umask& operator=(const no_umask&) = delete;
    ~no_umask() { umask(before_); }

private:
    mode_t before_ = umask(0);
};

}  // namespace

TEST_CASE_METHOD(sqlite_place,
                 "no tick runs twice after the program copies its store's folder, or the lock file goes") {
    host first{database};
    first->handle("work", first.slow_work());
    first->add(nf::once(midnight + 1h), nf::handler_call{"work", "0"}, {.name = "running"});
    first->add(nf::once(midnight + 2h), nf::handler_call{"work", "0"}, {.name = "due"});
    REQUIRE(first.run_to(1h).size() == 1);

    SECTION("a copy, whose closing of each file drops the process's POSIX locks on it") {
        fs::copy(folder, elsewhere / "copy");
    }
    SECTION("a deleted lock file") {
        fs::remove(path + "-lock");
    }
    journal log{elsewhere / "journal"};
    member_process second{path, log};
    if (second.greeting() == "ready") {
        REQUIRE(eventually([&] { return !log.all("end", "due").empty(); }));
        second.finish();
    } else {
        CHECK_THAT(second.greeting(), says("in use by another scheduler"));
    }
    first.finish();

    CHECK(log.all("start", "running").empty());
    CHECK(first.run_to(3h).size() + log.all("start", "due").size() == 1);
}

TEST_CASE_METHOD(sqlite_place, "a store whose file is deleted or replaced while it runs has failed, and says so") {
    host program{database};
    program->handle("email", program.work());
    program->add("@hourly", program.work(), {.name = "job"});
    REQUIRE(program.run_to(1h).size() == 1);

    SECTION("the file is deleted") {
        fs::remove(path);
    }
    SECTION("all its files are deleted") {
        fs::remove_all(folder);
    }
    SECTION("another file takes its place") {
        std::ofstream{path + ".new"}.close();
        fs::rename(path + ".new", path);
    }

    CHECK_FALSE(program->try_add("@daily", nf::handler_call{"email"}, {.name = "lost"}).has_value());
    CHECK(program.run_to(2h).empty());
    CHECK(program.events(nf::event_kind::store_failed).size() == 1);
}

TEST_CASE_METHOD(sqlite_place, "a store opens while another program is in the middle of reading it") {
    {
        host first{database};
        first->add("@hourly", first.work(), {.name = "job"});
    }
    const sqlite_client reader{path};
    REQUIRE(reader("BEGIN; SELECT count(*) FROM nextfire_jobs") == "1");

    const nf::result<nf::sqlite_store> opened = nf::sqlite_store::open(path);
    CAPTURE(opened.error().message());
    REQUIRE(opened.has_value());

    reader("COMMIT");
    host second{*opened};
    second->add("@hourly", second.work(), {.name = "job"});
    CHECK(second.run_to(1h) == lines{"job 01:00:00"});
}

TEST_CASE_METHOD(sqlite_place, "VACUUM INTO backs up a busy store, and the copy opens as a store") {
    std::atomic<int> runs = 0;
    live_member busy{path};
    busy->handle("count", [&] { ++runs; });
    busy->add("@every 10ms", nf::handler_call{"count"}, {.name = "job"});
    busy->start();
    REQUIRE(eventually([&] { return runs >= 3; }));

    sqlite_client{path}("VACUUM INTO '" + elsewhere / "backup.db" + "'");

    const nf::store backup = open_store(elsewhere / "backup.db");
    CHECK(backup.job_names().value() == lines{"job"});
    CHECK_FALSE(backup.history("job").value().empty());
    CHECK(busy.troubles() == no_lines);
}

TEST_CASE_METHOD(sqlite_place, "only its owner can read a new store, or any file beside it that holds data") {
    const no_umask permissive;
    host program{database};
    program->handle("email", program.work());
    program->add("@hourly", nf::handler_call{"email", "a secret"}, {.name = "job"});

    REQUIRE(fs::file_size(path) > 0);
    for (const fs::directory_entry& file : fs::directory_iterator{folder}) {
        CAPTURE(file.path());
        CHECK((file.file_size() == 0 || file.status().permissions() == fs::perms{0600}));
    }
}

TEST_CASE_METHOD(sqlite_place, "a store keeps the permissions that its owner has given it") {
    open_store(path);
    fs::permissions(path, fs::perms{0640});

    const nf::store opened = open_store(path);

    CHECK(fs::status(path).permissions() == fs::perms{0640});
}

}  // namespace sqlite_files
