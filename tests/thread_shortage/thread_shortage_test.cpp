// What the default pool's ticks do while the system will start no thread.

#include <atomic>
#include <system_error>

#include "runtime/fixture.hpp"
#include "support/thread_shortage.hpp"

TEST_CASE("while an empty pool can start no thread its ticks wait, and then run as first attempts") {
    std::atomic<int> first_attempts = 0;
    const nf::manual_clock clock{at("2027-03-01T12:00:00Z")};
    nf::scheduler<nf::manual_clock> jobs{clock, {}};
    const auto work = [&](const nf::run& run) { first_attempts += run.attempt == 1 ? 1 : 0; };
    const nf::job_id plain = jobs.add("1 12 * * *", work);
    const nf::job_id retried = jobs.add("1 12 * * *", work, {.retry = {.max_attempts = 2}});
    const nf::job_id by_hand = jobs.add(nf::manual, work);
    jobs.after(1min, work);
    {
        const thread_shortage shortage;
        jobs.run_now(by_hand);
        for (int count = 0; count < 3; ++count) {
            clock.advance(1min);
            jobs.poll();
        }
        REQUIRE(thread_shortage::refusals > 0);
        for (const nf::job_id id : {plain, retried, by_hand}) {
            REQUIRE(jobs.status(id)->counts == nf::counts{});
        }
    }

    clock.advance(1min);
    CHECK(eventually([&] {
        jobs.poll();
        return first_attempts == 4;
    }));
    for (const nf::job_id id : {plain, retried, by_hand}) {
        jobs.wait(id);
        CHECK(jobs.status(id)->counts == nf::counts{.succeeded = 1});
    }
}

TEST_CASE("a scheduler on its own thread starts the waiting ticks by itself once there are threads again") {
    signal_flag ran;
    nf::scheduler<> jobs;
    jobs.start();
    {
        const thread_shortage shortage;
        jobs.after(1ms, [&] { ran.raise(); });
        REQUIRE(eventually([] { return thread_shortage::refusals > 0; }));
    }

    CHECK(ran.wait());
}

TEST_CASE("a scheduler whose ticks wait for a thread can be destroyed, and releases its jobs") {
    const auto captured = std::make_shared<int>(0);
    {
        const thread_shortage shortage;
        nf::scheduler<nf::manual_clock> jobs;
        jobs.on_event([](const nf::event&) {});
        jobs.after(0s, [captured] { ++*captured; });
        jobs.poll();
        REQUIRE(thread_shortage::refusals > 0);
    }

    CHECK(*captured == 0);
    CHECK(captured.use_count() == 1);
}

TEST_CASE("a start that gets no thread throws, and can be made again") {
    signal_flag ran;
    nf::scheduler<> jobs;
    jobs.after(1ms, [&] { ran.raise(); });
    {
        const thread_shortage shortage;
        CHECK_THROWS_AS(jobs.start(), std::system_error);
    }

    jobs.start();

    CHECK(ran.wait());
}
