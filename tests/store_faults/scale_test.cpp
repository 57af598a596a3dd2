// More jobs than a member can run at once, or should keep in memory.

#include <malloc.h>

#include <atomic>
#include <functional>
#include <future>
#include <thread>

#include "store/support/host.hpp"

namespace scale {
namespace {

/// Adds the jobs "0", "1" and so on, which call the handler "work".
void add_many(nf::basic_scheduler& jobs, int count, const nf::schedule& when) {
    std::vector<nf::job_definition> batch;
    for (int number = 0; number < count; ++number) {
        batch.push_back({{{.when = when}}, {"work"}, {.name = std::to_string(number)}});
        if (batch.size() == 10'000 || number + 1 == count) {
            jobs.add_all(std::exchange(batch, {})).value();
        }
    }
}

/// `count` daily jobs with default options fall due together, and take a quarter of an hour between them.
void check_that_a_burst_runs_whole(const scratch_database& database, int count) {
    std::atomic<int> ran = 0;
    std::atomic<int> ended = 0;
    const nf::manual_clock clock{midnight};
    nf::scheduler<nf::manual_clock> jobs{clock, {}, {.store = open_store(database.address())}};
    jobs.on_event([&](const nf::event& event) { ended += event.kind == nf::event_kind::ended ? 1 : 0; });
    std::promise<void> seen;
    jobs.handle("work", [&, burst_was_seen = seen.get_future().share()] {
        burst_was_seen.wait();
        clock.advance(900'000ms / count);
        ++ran;
    });
    add_many(jobs, count, "@daily");

    clock.advance(24h);
    jobs.poll();
    seen.set_value();

    CHECK(eventually(
        [&] {
            jobs.poll();
            return ended == count;
        },
        240s));
    CHECK(ran == count);
}

std::size_t bytes_in_use() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

void check_that_fired_one_shots_cost_nothing(const scratch_database& database, int count) {
    {
        host first{database};
        int ran = 0;
        first->on_event([](const nf::event&) {});
        first->handle("work", [&] { ++ran; });
        add_many(*first, count, nf::once(midnight + 1h));
        first.run_to(2h);
        REQUIRE(ran == count);
    }
    const std::size_t before = bytes_in_use();

    host second{database, 2h};
    second->handle("work", second.work());
    CHECK(second.run_to(3h).empty());

    // Room for connections and their buffers. A copy of 3,000 jobs takes more than twice this.
    CHECK(bytes_in_use() < before + 1'000'000);
    CHECK(second.status("7").state == nf::job_state::finished);
    CHECK(second->history(second.id("7")).size() == 1);
}

}  // namespace

TEST_CASE("ticks that were seen on time all run, however long they wait for a worker") {
    FOR_EACH_STORE(database);
    check_that_a_burst_runs_whole(database, 1200);
}

TEST_CASE("10,000 ticks that were seen on time all run, however long they wait for a worker", "[.long]") {
    FOR_EACH_STORE(database);
    check_that_a_burst_runs_whole(database, 10'000);
}

TEST_CASE("a poll waits for the store, and returns, while another thread is in the middle of handing runs out") {
    struct interrupted_executor {
        std::function<void()>* meanwhile;

        void execute(nf::task work) const {
            if (const std::function<void()> once = std::exchange(*meanwhile, {})) {
                std::thread{once}.join();
            }
            work();
        }
    };
    const scratch_database database{engine::sqlite};
    const nf::manual_clock clock{midnight};
    std::function<void()> meanwhile;
    int ran = 0;
    nf::scheduler<nf::manual_clock, interrupted_executor> jobs{
        clock, {&meanwhile}, {.store = open_store(database.address())}};
    jobs.handle("work", [&] { ++ran; });
    add_many(jobs, 3, "@daily");
    meanwhile = [&] { jobs.poll(); };

    jobs.run_until(midnight + 24h);

    CHECK(ran == 3);
}

TEST_CASE("stored one-shots that have fired take no memory at a start, and can still be looked up") {
    FOR_EACH_STORE(database);
    check_that_fired_one_shots_cost_nothing(database, 3000);
}

TEST_CASE("a million stored one-shots that have fired take no memory at a start", "[.long]") {
    FOR_EACH_STORE(database);
    check_that_fired_one_shots_cost_nothing(database, 1'000'000);
}

}  // namespace scale
