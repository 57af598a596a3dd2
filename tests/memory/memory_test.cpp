#include <malloc.h>

#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>

#include <nextfire/nextfire.hpp>

#include "support/catch.hpp"

namespace {

namespace nf = nextfire;
using namespace std::chrono_literals;

using simulator = nf::scheduler<nf::manual_clock, nf::inline_executor>;

/// What the allocator keeps at hand moves a little. A leak of even a byte a run would be hundreds of times this.
constexpr std::size_t slack = 16'384;

std::size_t bytes_in_use() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

}  // namespace

TEST_CASE("memory is level over 10 million runs of a no-overlap job that fires every millisecond") {
    simulator jobs;
    jobs.on_event([](const nf::event&) {});
    const nf::job_id id = jobs.add("@every 1ms", [](const nf::run& run) -> nf::result<void> {
        return run.iteration % 16 == 0 ? nf::error{std::string(100, 'x')} : nf::result<void>{};
    });
    jobs.run_until(jobs.now() + 1s);
    const std::size_t before = bytes_in_use();

    jobs.run_until(jobs.now() + 10'000s);

    CHECK(bytes_in_use() < before + slack);
    CHECK(jobs.status(id)->counts.total() == 10'001'000);
}

TEST_CASE("memory is level over 10 million finished timers, and as many that were cancelled") {
    simulator jobs;
    long fired = 0;
    const auto run_batches = [&](int count) {
        for (; count > 0; --count) {
            for (int timer = 0; timer < 100; ++timer) {
                jobs.after(1ms, [&] { ++fired; });
                jobs.remove(jobs.after(1h, [] {}));
            }
            jobs.run_until(jobs.now() + 1ms);
        }
    };
    run_batches(10);
    const std::size_t before = bytes_in_use();

    run_batches(100'000);

    CHECK(bytes_in_use() < before + slack);
    CHECK(fired == 10'001'000);
}

TEST_CASE("memory is level over 4,000 updates that each bring a new trigger name") {
    const bool runs_between = GENERATE(false, true);
    simulator jobs;
    const nf::job_id id = jobs.add(nf::manual, [] {});
    int updates = 0;
    const auto update_until = [&](int total) {
        while (updates < total) {
            jobs.update(id, {{.name = "trigger " + std::to_string(++updates), .when = "@every 1s"}}, {});
            jobs.run_until(jobs.now() + (runs_between ? 1s : 0s));
        }
    };
    update_until(100);
    const std::size_t before = bytes_in_use();

    update_until(4100);

    CHECK(bytes_in_use() < before + slack);
    CHECK(jobs.triggers(id).size() == 1);
    // Each record keeps the name of its trigger, although that is long gone.
    int number = 4100 - 16;
    for (const nf::run_record& record : jobs.history(id)) {
        CHECK(record.trigger == "trigger " + std::to_string(++number));
    }
    CHECK(jobs.status(id)->counts.succeeded == (runs_between ? 4100 : 0));
}

TEST_CASE("memory is level over 4,000 updates that each drop a trigger whose run is in progress") {
    simulator jobs;
    nf::completion token;
    const nf::job_id id = jobs.add(nf::manual, [&](const nf::run& run) { token = run.defer(); });
    int updates = 0;
    const auto update_until = [&](int total) {
        while (updates < total) {
            jobs.update(id, {{.name = "trigger " + std::to_string(++updates), .when = "@every 1s"}}, {});
            token.succeed();
            jobs.run_until(jobs.now() + 1s);
        }
    };
    update_until(100);
    const std::size_t before = bytes_in_use();

    update_until(4100);

    CHECK(bytes_in_use() < before + slack);
    CHECK(jobs.history(id).back().trigger == "trigger 4099");
}
