// No stored tick vanishes: one-shots, skips, and runs that an executor will not take.

#include <atomic>
#include <future>
#include <list>
#include <stdexcept>

#include "support/live_member.hpp"
#include "support/thread_shortage.hpp"

namespace accounting {
namespace {

enum class refusal { none, by_throwing, by_dropping };

/// Runs each task at once, unless it is set to refuse.
struct refusing_executor {
    std::atomic<refusal>* mode;

    void execute(nf::task work) const {
        if (*mode == refusal::by_throwing) {
            throw std::runtime_error{"queue full"};
        }
        if (*mode == refusal::none) {
            const nf::task taken = std::move(work);
            taken();
        }
    }
};

}  // namespace

TEST_CASE("a stored one-shot whose time has passed runs if it is under the grace at the call, or else is missed") {
    FOR_EACH_STORE(database);
    const auto [age, expected] = GENERATE(table<std::chrono::milliseconds, nf::counts>({
        {0ms, {.succeeded = 1}},
        {5min - 1ms, {.succeeded = 1}},
        {5min, {.missed = 1}},
    }));
    CAPTURE(age.count());
    const nf::schedule when = nf::once(midnight - age);
    {
        host first{database};
        first->handle("email", [] {});
        first->add(when, nf::handler_call{"email"}, {.name = "added"});
        first->reschedule(first->add("@yearly", nf::handler_call{"email"}, {.name = "rescheduled"}), when);
        first->update(first->add(nf::manual, nf::handler_call{"email"}, {.name = "updated"}), {{.when = when}}, {});
        first->add(when, [] {}, {.name = "code"});
    }
    // It is the age at the call that counts, and a job that its code lists again does not run again.
    for (const std::chrono::hours start : {3h, 4h}) {
        host later{database, start};
        later->handle("email", [] {});
        later->add(when, [] {}, {.name = "code"});
        later.poll_at(start);

        for (const char* name : {"added", "rescheduled", "updated", "code"}) {
            CAPTURE(name, start.count());
            CHECK(later.status(name).counts == expected);
        }
    }
}

TEST_CASE("stored one-shots for the next moment, added from four threads on the real clock, all run") {
    FOR_EACH_STORE(database);
    std::atomic<int> ran = 0;
    live_member member{database.address()};
    member->handle("count", [&] { ++ran; });
    member->start();

    std::list<std::future<void>> adders;
    for (int thread = 0; thread < 4; ++thread) {
        adders.push_back(std::async(std::launch::async, [&, thread] {
            for (int count = 0; count < 50; ++count) {
                member->add(nf::once(nf::now() + count % 11 * 1ms), nf::handler_call{"count"},
                            {.name = std::to_string(thread * 50 + count)});
            }
        }));
    }
    for (std::future<void>& adder : adders) {
        adder.get();
    }

    CHECK(eventually([&] { return ran >= 200; }));
    CHECK(member->drain(60s));
    CHECK(ran == 200);
}

TEST_CASE("a stored one-shot whose time passes while its job is paused or its trigger is off is recorded as missed") {
    FOR_EACH_STORE(database);
    const nf::trigger once{.name = "once", .when = nf::once(midnight + 1h)};
    {
        host first{database};
        first->pause(first->add(once, first.work(), {.name = "paused"}));
        first->enable(first->add(once, first.work(), {.name = "off"}), "once", false);
    }
    host second{database, 61min};

    second->resume(second->add(once, second.work(), {.name = "paused"}));
    second->enable(second->add(once, second.work(), {.name = "off"}), "once", true);

    CHECK(second.run_to(2h).empty());
    CHECK(second.status("paused").counts == nf::counts{.missed = 1});
    CHECK(second.status("off").counts == nf::counts{.missed = 1});
}

TEST_CASE("consecutive skips are one stored record, and each still has its event") {
    FOR_EACH_STORE(database);
    host program{database};
    const nf::job_id id = program->add("@hourly", program.slow_work(), {.name = "job"});

    program.run_to(21h);

    const std::vector<nf::run_record> history = program->history(id);
    REQUIRE(history.size() == 1);
    CHECK(history[0].outcome == nf::outcome::skipped);
    CHECK(history[0].scheduled_at == midnight + 2h);
    CHECK(history[0].last_scheduled_at == midnight + 21h);
    CHECK(history[0].ticks == 20);
    CHECK(program.events(nf::event_kind::ended).size() == 20);
}

TEST_CASE("set_payload refuses the payload that add refuses, and the stored one stays") {
    FOR_EACH_STORE(database);
    const std::string too_large((std::size_t{16} << 20U) + 1, 'x');
    host program{database};
    program->handle("email", program.work());
    const nf::job_id id = program->add("@hourly", nf::handler_call{"email", "old"}, {.name = "job"});

    CHECK_FALSE(program->try_add("@hourly", nf::handler_call{"email", too_large}, {.name = "large"}).has_value());
    REQUIRE_THROWS_AS(program->set_payload(id, too_large), nf::exception);

    CHECK(program.run_to(1h) == lines{"job 01:00:00 old"});
}

TEST_CASE("a stored tick that the executor refuses is kept, however often, and runs when it is taken") {
    FOR_EACH_STORE(database);
    std::atomic<refusal> mode = GENERATE(refusal::by_throwing, refusal::by_dropping);
    CAPTURE(mode.load());
    int calls = 0;
    const nf::manual_clock clock{midnight};
    nf::scheduler<nf::manual_clock, refusing_executor> jobs{clock, {&mode}, {.store = open_store(database.address())}};
    jobs.on_event([](const nf::event&) {});
    const nf::job_id id = jobs.add("0 1 * * *", [&] { ++calls; }, {.name = "job"});

    for (int minute = 0; minute < 10; ++minute) {
        clock.advance_to(midnight + 1h + minute * 1min);
        jobs.poll();
    }
    REQUIRE(jobs.status(id)->counts.total() == 0);
    mode = refusal::none;
    jobs.run_until(midnight + 3h);

    CHECK(calls == 1);
    CHECK(jobs.status(id)->counts == nf::counts{.succeeded = 1});
}

TEST_CASE("while an empty pool can start no thread its stored ticks wait, and then run") {
    FOR_EACH_STORE(database);
    std::atomic<int> calls = 0;
    const nf::manual_clock clock{midnight};
    nf::scheduler<nf::manual_clock> jobs{clock, {}, {.store = open_store(database.address())}};
    jobs.on_event([](const nf::event&) {});
    const nf::job_id id = jobs.add("0 1 * * *", [&] { ++calls; }, {.name = "job", .retry = {.max_attempts = 2}});
    jobs.poll();
    {
        const thread_shortage shortage;
        for (int minute = 0; minute < 4; ++minute) {
            clock.advance_to(midnight + 1h + minute * 1min);
            jobs.poll();
        }
        REQUIRE(thread_shortage::refusals > 0);
    }

    CHECK(eventually([&] {
        clock.advance(100ms);
        jobs.poll();
        return jobs.status(id)->counts.total() > 0;
    }));
    CHECK(calls == 1);
    CHECK(jobs.status(id)->counts == nf::counts{.succeeded = 1});
}

}  // namespace accounting
