// Missed ticks are counted by arithmetic, however many there are. The benchmarks hold what that costs.

#include "fixture.hpp"

TEST_CASE("a step of three hours over every-second jobs leaves each one record of its missed ticks") {
    const nf::schedule when = GENERATE("* * * * * *", "TZ=Europe/Berlin * * * * * *", "@every 1s from 2027-01-01");
    CAPTURE(when.to_string());
    bench sim;
    std::vector<nf::job_id> ids(1000);
    for (nf::job_id& id : ids) {
        id = sim.jobs.add(when, [] {});
    }

    sim.step_clock(3h);

    for (const nf::job_id id : ids) {
        REQUIRE(sim.history(id) == lines{"12:00:01-14:59:59 missed", "15:00:00 succeeded"});
        REQUIRE(sim.status(id).counts.missed == sim.jobs.history(id).at(0).ticks);
    }
}

TEST_CASE("a day's lateness of a union of 1,000 rules is one record") {
    std::string text;
    for (int second = 0; second < 1000; ++second) {
        text += second > 0 ? ";TZ=Europe/Berlin " : "TZ=Europe/Berlin ";
        text += std::to_string(second % 60) + " " + std::to_string(second / 60) + " * * * *";
    }
    bench sim;
    const nf::job_id id = sim.jobs.add(text, [] {});
    sim.clock.advance(24h);

    SECTION("at a poll") {
        sim.jobs.poll();
        CHECK(sim.history(id) == lines{"12:00:01-11:16:39 missed", "12:00:00 succeeded"});
    }
    SECTION("at an edit") {
        sim.jobs.pause(id);
        CHECK(sim.history(id) == lines{"12:00:01-12:00:00 missed"});
    }
}
