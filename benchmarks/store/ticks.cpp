// Recurring jobs that are all due at once.

#include <sqlite3.h>

#include <list>
#include <memory>

#include "harness.hpp"

namespace bench {
namespace {

/// From the members' start until they have drained. Each has threads and connections of its own, in this one process.
seconds time_ticks(engine kind, std::size_t count, int members) {
    const database place{kind};
    const nf::instant tick = nf::now();
    add_jobs(place, count, {.when = "@every 1d from " + nf::to_iso(tick), .since = tick});
    place.vacuum("nextfire_jobs");

    call_counter calls{count};
    std::list<nf::scheduler<>> fleet;
    for (int index = 0; index < members; ++index) {
        fleet.emplace_back(nf::scheduler_options{.store = place.open()}).handle(handler, [&calls] { calls.note(); });
    }
    const seconds time = time_of([&] {
        for (nf::scheduler<>& member : fleet) {
            member.start();
        }
        calls.wait();
        for (nf::scheduler<>& member : fleet) {
            require(member.drain(patience), "a member did not drain");
        }
    });
    calls.require_exact();
    place.require_succeeded(count);
    return time;
}

/// A prepared statement that gives no rows.
class statement {
public:
    statement(sqlite3* file, const char* text) {
        sqlite3_stmt* prepared = nullptr;
        sqlite3_prepare_v2(file, text, -1, &prepared, nullptr);
        handle_.reset(prepared);
        require(prepared != nullptr, sqlite3_errmsg(file));
    }

    void run() const {
        const int status = sqlite3_step(handle_.get());
        sqlite3_reset(handle_.get());
        require(status == SQLITE_DONE, sqlite3_errstr(status));
    }

    void run(std::size_t id) const {
        sqlite3_bind_int64(handle_.get(), 1, static_cast<sqlite3_int64>(id));
        run();
    }

private:
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

/// The yardstick: a transaction for the start of each tick and another for its end, with a store's sync settings.
/// The tables are the least that would do, and there is no scheduler and no claim.
seconds time_one_by_one(std::size_t count) {
    const store_support::scratch_database place{engine::sqlite};
    place.sql(R"sql(
        PRAGMA journal_mode = WAL;
        CREATE TABLE jobs (id INTEGER PRIMARY KEY, running INTEGER);
        CREATE TABLE history (id INTEGER PRIMARY KEY, job INTEGER);
        WITH RECURSIVE ids (id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids LIMIT )sql" +
              std::to_string(count) + ") INSERT INTO jobs SELECT id, 0 FROM ids");

    sqlite3* opened = nullptr;
    sqlite3_open(place.address().c_str(), &opened);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> file{opened, sqlite3_close};
    statement{opened, "PRAGMA synchronous = FULL"}.run();
    statement{opened, "PRAGMA fullfsync = ON"}.run();
    const statement start{opened, "UPDATE jobs SET running = 1 WHERE id = ?"};
    const statement begin{opened, "BEGIN"};
    const statement end{opened, "UPDATE jobs SET running = 0 WHERE id = ?"};
    const statement record{opened, "INSERT INTO history (job) VALUES (?)"};
    const statement commit{opened, "COMMIT"};
    const seconds time = time_of([&] {
        for (std::size_t id = 0; id < count; ++id) {
            start.run(id);
            begin.run();
            end.run(id);
            record.run(id);
            commit.run();
        }
    });
    require(place.sql("SELECT count(*) FROM history") == std::to_string(count), "not every tick was recorded");
    return time;
}

}  // namespace

void measure_ticks(const settings& given) {
    for (int repeat = 0; repeat < given.repeats; ++repeat) {
        print_time("tick, 1 member", time_ticks(engine::postgres, given.size, 1), given.size);
        print_time("tick, 4 members", time_ticks(engine::postgres, given.size, 4), given.size);
    }
}

void measure_ticks_on_sqlite(const settings& given) {
    const std::size_t part = given.size / 4 + 1;  // One by one, each tick costs the same.
    for (int repeat = 0; repeat < given.repeats; ++repeat) {
        print_time("tick", time_ticks(engine::sqlite, given.size, 1), given.size);
        print_time("tick, one by one", time_one_by_one(part), part);
    }
}

}  // namespace bench
