#include <atomic>
#include <thread>

#include "fixture.hpp"

TEST_CASE("the pool grows while work is kept waiting, up to its limit, and shrinks when idle") {
    std::atomic<int> started = 0;
    signal_flag release;
    const nf::thread_pool pool{{.max_threads = 6, .idle_timeout = 5ms}};
    CHECK(pool.threads() == 0);

    for (int count = 0; count < 8; ++count) {
        pool.execute([&] {
            ++started;
            release.wait();
        });
    }
    CHECK(eventually([&] { return started == 6; }));
    CHECK(pool.threads() == 6);

    release.raise();
    CHECK(eventually([&] { return pool.threads() == 0; }));
    CHECK(started == 8);

    pool.execute([&] { ++started; });
    CHECK(eventually([&] { return started == 9; }));
}

TEST_CASE("a pool of one runs tasks in order, and its destructor runs those that are queued") {
    std::vector<int> order;
    {
        const nf::thread_pool pool{1};
        for (int number = 0; number < 4; ++number) {
            pool.execute([&order, owned = std::make_unique<int>(number)] { order.push_back(*owned); });
        }
    }
    CHECK(order == std::vector{0, 1, 2, 3});
}

TEST_CASE("a task may hold the last copy of its pool") {
    signal_flag others_gone;
    const auto ended = std::make_shared<signal_flag>();
    {
        const nf::thread_pool pool;
        pool.execute([&others_gone, ended, last = std::optional{pool}]() mutable {
            others_gone.wait();
            last.reset();
            ended->raise();
        });
    }
    others_gone.raise();
    CHECK(ended->wait());
}

TEST_CASE("a pool with no threads is refused") {
    CHECK_THROWS_WITH(nf::thread_pool{0}, "max_threads is 0; a thread pool needs at least 1");
}

TEST_CASE("one slow job delays no other under the default executor") {
    signal_flag other_ran;
    std::atomic<bool> saw_other = false;
    const nf::manual_clock clock{at("2027-03-01T12:00:00Z")};
    nf::scheduler<nf::manual_clock> jobs{clock, {}};
    for (int count = 0; count < 10; ++count) {
        jobs.add("* * * * *", [&] { saw_other = other_ran.wait(); });
    }
    jobs.add("* * * * *", [&] { other_ran.raise(); });

    jobs.run_until(clock.now() + 1min);

    CHECK(saw_other);
}

TEST_CASE("two every-second jobs that share one worker both get every turn") {
    const nf::manual_clock clock{at("2027-03-01T12:00:00Z")};
    nf::scheduler<nf::manual_clock> jobs{clock, nf::thread_pool{1}};
    const nf::job_id first = jobs.add("* * * * * *", [] {});
    const nf::job_id second = jobs.add("* * * * * *", [] {});

    jobs.run_until(clock.now() + 100s);

    CHECK(jobs.status(first)->counts == nf::counts{.succeeded = 100});
    CHECK(jobs.status(second)->counts == nf::counts{.succeeded = 100});
}

TEST_CASE("a queued task never waits while a worker sleeps: a lone task runs after every burst") {
    std::atomic<int> ran = 0;
    // No worker wakes by itself within the test, so a task that is left in the queue stays there.
    const nf::thread_pool pool{{.idle_timeout = 1h}};

    for (int round = 1; round <= 40; ++round) {
        CAPTURE(round);
        for (int count = 0; count < 1000; ++count) {
            pool.execute([&] { ++ran; });
        }
        std::this_thread::sleep_for(20ms);
        pool.execute([&] { ++ran; });

        REQUIRE(eventually([&] { return ran == round * 1001; }));
    }
}
