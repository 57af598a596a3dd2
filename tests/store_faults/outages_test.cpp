// A database that is away, or that does not answer.

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <memory>

#include "support/live_member.hpp"
#include "support/outages.hpp"

namespace outages {
namespace {

/// Each hang lasts until its test ends it, so only a scheduler that waits for the database reaches this.
constexpr std::chrono::seconds patience = 12s;

using hang = std::function<std::shared_ptr<void>()>;

/// Runs a scheduler into a hang, and returns the promises that it broke. It asserts nothing, as it has its own thread.
lines broken_during(const hang& begin_hang, const std::string& address) {
    std::atomic<int> stored_runs = 0;
    std::atomic<int> unstored_runs = 0;
    std::atomic<bool> timed_out = false;
    nf::completion token;
    live_member member{address, 1s};
    member->add("@every 50ms", [&] { ++stored_runs; }, {.name = "stored"});
    member->add("@every 20ms", [&] { ++unstored_runs; });
    const auto until_told = [&](const nf::run& run) {
        token = run.defer();
        run.on_stop([&] { timed_out = true; });
    };
    const nf::job_id limited = member->add(nf::manual, until_told, {.timeout = 500ms});
    member->start();

    lines broken;
    const auto expect = [&](const char* promise, const auto& condition) {
        if (!eventually(condition, patience)) {
            broken.emplace_back(promise);
        }
    };
    expect("stored jobs run before the hang", [&] { return stored_runs > 0; });
    std::atomic<int> steps_done = 0;
    std::future<void> ending;
    {
        const std::shared_ptr<void> lasting = begin_hang();
        member->run_now(limited);
        const int runs_before = unstored_runs;
        expect("unstored jobs go on", [&] { return unstored_runs > runs_before + 25; });
        expect("timeouts go on", [&] { return timed_out.load(); });
        expect("store_failed is reported", [&] { return member.has_reported_store_failed(); });

        ending = std::async(std::launch::async, [&] {
            member->drain(100ms);
            ++steps_done;
            member.end();
            ++steps_done;
        });
        expect("drain keeps its timeout", [&] { return steps_done >= 1; });
        expect("the destructor ends", [&] { return steps_done == 2; });
    }
    ending.get();
    return broken;
}

using edit = std::function<bool(nf::basic_scheduler&, nf::job_id)>;

std::map<std::string, edit> all_edits() {
    using jobs_type = nf::basic_scheduler;
    return {
        {"remove", [](jobs_type& jobs, nf::job_id id) { return jobs.remove(id); }},
        {"pause", [](jobs_type& jobs, nf::job_id id) { return jobs.pause(id); }},
        {"switch on", [](jobs_type& jobs, nf::job_id id) { return jobs.enable(id, "off", true); }},
        {"switch off", [](jobs_type& jobs, nf::job_id id) { return jobs.enable(id, "on", false); }},
        {"reschedule", [](jobs_type& jobs, nf::job_id id) { return jobs.reschedule(id, "@daily"); }},
        {"reschedule a trigger", [](jobs_type& jobs, nf::job_id id) { return jobs.reschedule(id, "on", "@daily"); }},
        {"update", [](jobs_type& jobs, nf::job_id id) { return jobs.update(id, {}, {}); }},
        {"set_payload", [](jobs_type& jobs, nf::job_id id) { return jobs.set_payload(id, "new"); }},
    };
}

std::shared_ptr<void> take_away(const scratch_database& database) {
    if (database.is_sqlite()) {
        return std::make_shared<read_only_tables>(database);
    }
    return std::make_shared<stopped_server>(scratch_postgres::instance());
}

}  // namespace

TEST_CASE("while the database hangs, unstored jobs and timeouts go on, an event says so, and the scheduler can end") {
    const scratch_database file{engine::sqlite};
    const scratch_database schema{engine::postgres};
    const scratch_postgres to_freeze;
    const scratch_postgres replicated;
    // Side by side, since each mostly waits.
    const auto try_hang = [](const std::string& address, hang begin_hang) {
        return std::async(std::launch::async, broken_during, std::move(begin_hang), address);
    };

    auto file_locked = try_hang(file.address(), [&] { return std::make_shared<locked_file>(file); });
    auto tables_locked = try_hang(schema.address(), [&] { return std::make_shared<locked_tables>(schema); });
    auto server_frozen = try_hang(to_freeze.url(), [&] { return std::make_shared<frozen_server>(to_freeze); });
    auto standby_absent = try_hang(replicated.url(), [&] { return std::make_shared<absent_standby>(replicated); });

    CHECK(file_locked.get() == no_lines);
    CHECK(tables_locked.get() == no_lines);
    CHECK(server_frozen.get() == no_lines);
    CHECK(standby_absent.get() == no_lines);
}

TEST_CASE("a checkpoint waits out a brief outage") {
    FOR_EACH_STORE(database);
    std::promise<void> started;
    std::promise<void> store_has_gone;
    std::promise<nf::result<void>> saved;
    live_member member{database.address()};
    member->run_now(member->add(nf::manual,
                                [&](const nf::run& run) {
                                    started.set_value();
                                    store_has_gone.get_future().wait();
                                    saved.set_value(run.checkpoint("page 1"));
                                },
                                {.name = "import"}));
    member->start();
    started.get_future().wait();
    std::future<nf::result<void>> answer = saved.get_future();
    {
        const std::shared_ptr<void> outage = take_away(database);
        store_has_gone.set_value();
        CHECK(eventually([&] { return !member.troubles().empty(); }));
        CHECK(answer.wait_for(0s) == std::future_status::timeout);
    }

    CHECK(answer.get().has_value());
}

TEST_CASE("a run that ends with its checkpoint's error, in an outage longer than the lease, starts again") {
    const scratch_database database{engine::postgres};
    std::promise<void> started;
    std::promise<void> store_has_gone;
    std::promise<void> gave_up;
    live_member member{database.address(), 2s};
    member->handle("import", [&](const nf::run& run) -> nf::result<void> {
        if (run.attempt > 1) {
            return {};
        }
        started.set_value();
        store_has_gone.get_future().wait();
        nf::result<void> saved = run.checkpoint("page 1");
        gave_up.set_value();
        return saved;
    });
    const nf::job_id id = member->add(nf::manual, nf::handler_call{"import"}, {.name = "import"});
    member->start();
    member->run_now(id);
    started.get_future().wait();
    {
        const std::shared_ptr<void> outage = take_away(database);
        store_has_gone.set_value();
        gave_up.get_future().wait();
    }

    REQUIRE(eventually([&] { return !member->history(id).empty(); }));
    CHECK(member->history(id).front().outcome == nf::outcome::succeeded);
}

TEST_CASE("an edit that cannot be committed throws, and changes nothing here or after a restart") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->handle("email", first.work());
        const nf::job_id id = first->add({nf::trigger{.name = "on", .when = "@hourly"},
                                          nf::trigger{.name = "off", .when = "30 * * * *", .enabled = false}},
                                         nf::handler_call{"email", "old"}, {.name = "job"});
        const nf::job_id paused = first->add("@hourly", first.work(), {.name = "paused", .enabled = false});
        {
            const std::shared_ptr<void> outage = take_away(database);
            for (const auto& named : all_edits()) {
                CAPTURE(named.first);
                CHECK_THROWS_AS(named.second(*first, id), nf::exception);
            }
            CHECK_THROWS_AS(first->resume(paused), nf::exception);
        }
        CHECK(first.run_to(1h) == lines{"job 01:00:00 old"});
    }
    host second{database, 1h};
    second->handle("email", second.work());
    second->add("@hourly", second.work(), {.name = "paused", .enabled = false});

    CHECK(second.run_to(2h) == lines{"job 02:00:00 old"});
}

TEST_CASE("a removal that has returned true holds, although the database goes away at once and the program ends") {
    FOR_EACH_STORE(database);
    {
        std::shared_ptr<void> outage;
        host first{database};
        first->handle("email", first.work());
        CHECK(first->remove(first->add("@hourly", nf::handler_call{"email"}, {.name = "job"})));
        outage = take_away(database);
    }
    host second{database};
    second->handle("email", second.work());

    CHECK_FALSE(second->find("job"));
    CHECK(second.run_to(2h).empty());
}

}  // namespace outages
