// Missed ticks cost little to account for, however many there are. These tests measure no speed: their limit is on
// processor time, which load does not add to, and only a scheduler that visits each missed tick comes near it.

#include <ctime>

#include "fixture.hpp"

namespace bounded_work {
namespace {

constexpr std::chrono::seconds limit{15};

template <class Action>
std::chrono::duration<double> processor_time_of(Action action) {
    const std::clock_t before = std::clock();
    action();
    return std::chrono::duration<double>{static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC};
}

}  // namespace

TEST_CASE("a step of three hours over 20,000 every-second jobs does not visit each missed tick") {
    const nf::schedule when = GENERATE("* * * * * *", "TZ=Europe/Berlin * * * * * *", "@every 1s from 2027-01-01");
    CAPTURE(when.to_string());
    bench sim;
    sim.jobs.on_event([](const nf::event&) {});
    std::vector<nf::job_id> ids(20'000);
    for (nf::job_id& id : ids) {
        id = sim.jobs.add(when, [] {});
    }

    REQUIRE(processor_time_of([&] { sim.step_clock(3h); }) < limit);

    for (const nf::job_id id : ids) {
        REQUIRE(sim.history(id) == lines{"12:00:01-14:59:59 missed", "15:00:00 succeeded"});
        REQUIRE(sim.status(id).counts.missed == sim.jobs.history(id).at(0).ticks);
    }
}

TEST_CASE("a day's lateness of 40 unions of 1,000 rules does not visit each rule for each missed tick") {
    std::string text;
    for (int second = 0; second < 1000; ++second) {
        text += second > 0 ? ";TZ=Europe/Berlin " : "TZ=Europe/Berlin ";
        text += std::to_string(second % 60) + " " + std::to_string(second / 60) + " * * * *";
    }
    bench sim;
    const nf::schedule when{text};
    std::vector<nf::job_id> ids(40);
    for (nf::job_id& id : ids) {
        id = sim.jobs.add(when, [] {});
    }
    sim.clock.advance(24h);

    SECTION("at a poll") {
        REQUIRE(processor_time_of([&] { sim.jobs.poll(); }) < limit);
        CHECK(sim.history(ids.back()) == lines{"12:00:01-11:16:39 missed", "12:00:00 succeeded"});
    }
    SECTION("at an edit") {
        const auto pause_all = [&] {
            for (const nf::job_id id : ids) {
                sim.jobs.pause(id);
            }
        };
        REQUIRE(processor_time_of(pause_all) < limit);
        CHECK(sim.history(ids.back()) == lines{"12:00:01-12:00:00 missed"});
    }
}

}  // namespace bounded_work
