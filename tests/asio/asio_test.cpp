#include <thread>

#include <nextfire/ext/asio.hpp>

#include "runtime/fixture.hpp"

#if defined(NEXTFIRE_BOOST_ASIO)
namespace asio = boost::asio;
#endif

namespace {

/// A scheduler on a manual clock that an `io_context` drives.
struct asio_bench {
    asio::io_context io;
    bench<> sim;
    nf::asio_driver driver{io, sim.jobs};

    void pass(nf::timespan span) {
        sim.run_for(span);
        io.restart();
        io.poll();
    }
};

}  // namespace

TEST_CASE("an io_context drives the scheduler with no extra thread, and runs dry when that stops") {
    asio::io_context io;
    nf::asio_scheduler jobs{{.clock_check = 1h}};
    const nf::asio_driver driver{io, jobs};
    std::vector<std::thread::id> ran_on;
    const auto work = [&](const nf::run& run) {
        ran_on.push_back(std::this_thread::get_id());
        if (run.iteration == 3) {
            jobs.stop();
        }
    };
    io.poll();  // It now sleeps for an hour, unless it is woken.

    std::thread outsider{[&] { jobs.add("@every 2ms", work, {.catch_up = nf::catch_up::all}); }};
    io.run();
    outsider.join();

    CHECK(ran_on == std::vector(3, std::this_thread::get_id()));
}

TEST_CASE("a coroutine job holds its slot until it finishes") {
    asio_bench host;
    const nf::job_id id = host.sim.jobs.add("* * * * *", nf::asio_job(host.io, [&]() -> asio::awaitable<void> {
                                                co_await nf::async_delay(host.sim.jobs, 90s);
                                            }));

    host.pass(1min);
    host.pass(90s);

    CHECK(host.sim.history(id) == lines{"12:02:00 skipped", "12:01:00 succeeded"});
    CHECK(host.sim.jobs.history(id).back().duration == 90s);
}

TEST_CASE("a coroutine job fails by throwing or by returning an error") {
    asio_bench host;
    const auto work = [](const nf::run& run) -> asio::awaitable<nf::result<void>> {
        if (run.iteration == 1) {
            throw std::runtime_error{"thrown"};
        }
        co_return nf::error{"returned"};
    };
    const nf::job_id id = host.sim.jobs.add("* * * * *", nf::asio_job(host.io, work));

    host.pass(1min);
    host.pass(1min);

    CHECK(host.sim.jobs.history(id).at(0).error == "thrown");
    CHECK(host.sim.jobs.history(id).at(1).error == "returned");
}

TEST_CASE("a request to stop cancels what the coroutine is waiting for") {
    asio_bench host;
    const bool on_asio_timer = GENERATE(true, false);
    const auto work = [&]() -> asio::awaitable<void> {
        if (on_asio_timer) {
            asio::steady_timer timer{host.io, 24h};
            co_await timer.async_wait(asio::use_awaitable);
        } else {
            co_await nf::async_delay(host.sim.jobs, 24h);
        }
    };
    const nf::job_id id = host.sim.jobs.add("0 * * * *", nf::asio_job(host.io, work), {.timeout = 10s});

    host.pass(1h);
    host.pass(10s);

    CHECK(host.sim.history(id) == lines{"13:00:00 timed_out"});
}

TEST_CASE("a coroutine that its io_context never runs frees its slot when that is destroyed") {
    bench sim;
    auto io = std::make_unique<asio::io_context>();
    const nf::job_id id = sim.jobs.add(nf::manual, nf::asio_job(*io, []() -> asio::awaitable<void> { co_return; }));
    sim.jobs.run_now(id);

    io.reset();

    CHECK(sim.history(id) == lines{"12:00:00 cancelled"});
}

TEST_CASE("a coroutine that is cancelled while it waits is cancelled, not failed") {
    asio_bench host;
    const auto work = [&]() -> asio::awaitable<void> {
        asio::steady_timer timer{host.io, 24h};
        co_await timer.async_wait(asio::use_awaitable);
    };
    const nf::job_id id = host.sim.jobs.add("0 * * * *", nf::asio_job(host.io, work));
    host.pass(1h);

    host.sim.jobs.cancel(id);
    host.pass(1s);

    CHECK(host.sim.history(id) == lines{"13:00:00 cancelled"});
}
