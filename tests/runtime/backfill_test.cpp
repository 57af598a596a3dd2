// `backfill`, with no store.

#include "fixture.hpp"

namespace backfill {

constexpr const char* hourly = "0 * * * *";

/// Backfills from 01:00 to `last`, and gives how many ticks that is.
std::size_t backfill_until(bench<>& sim, nf::job_id id, const std::string& last) {
    const std::size_t count = sim.jobs.backfill(id, at("2027-03-01T01:00Z"), at("2027-03-01T" + last + "Z")).value();
    sim.jobs.poll();
    return count;
}

void end_all(bench<>& sim) {
    while (!sim.open_runs.empty()) {
        sim.end_oldest();
        sim.jobs.poll();
    }
}

TEST_CASE("backfill runs each tick of its range in order, with its own scheduled_at, and leaves the schedule") {
    bench sim;
    const nf::job_id id =
        sim.jobs.add({nf::trigger{.name = "hour", .when = hourly}, {"half", "30 1 * * *"}}, sim.quick());

    CHECK(backfill_until(sim, id, "03:00") == 4);

    CHECK(sim.ticks() == lines{"01:00:00", "01:30:00", "02:00:00", "03:00:00"});
    CHECK(sim.runs.at(1).trigger_name == "half");
    CHECK(sim.runs.at(1).started_at == sim.clock.now());
    CHECK(sim.runs.at(1).backfill);
    CHECK_FALSE(sim.runs.at(1).manual);
    CHECK(sim.jobs.history(id).at(1).backfill);
    CHECK(sim.next_fire(id) == "2027-03-01T13:00:00Z");
}

TEST_CASE("backfill keeps to max_concurrent, and none of it is skipped, replaced or missed") {
    const nf::when_busy rule = GENERATE(nf::when_busy::skip, nf::when_busy::wait, nf::when_busy::replace);
    bench sim;
    const nf::job_id id = sim.jobs.add(
        hourly, sim.slow(), {.max_concurrent = 2, .when_busy = rule, .max_waiting = 1, .deadline = 1s, .max_runs = 1});

    backfill_until(sim, id, "06:00");
    sim.run_for(30min);
    CHECK(sim.ticks() == lines{"01:00:00", "02:00:00"});
    CHECK(sim.status(id).waiting == 4);

    end_all(sim);
    CHECK(sim.status(id).counts == nf::counts{.succeeded = 6});
    CHECK(sim.next_fire(id) == "2027-03-01T13:00:00Z");  // It does not count towards max_runs.
}

TEST_CASE("a live tick goes before the rest of a backfill, and stops none of it") {
    const nf::when_busy rule = GENERATE(nf::when_busy::skip, nf::when_busy::wait, nf::when_busy::replace);
    bench sim;
    const nf::job_id id = sim.jobs.add(hourly, sim.slow(), {.when_busy = rule});
    backfill_until(sim, id, "03:00");

    sim.run_for(1h);
    CHECK_FALSE(sim.runs.at(0).stop_requested());
    end_all(sim);

    CHECK(sim.ticks() == lines{"01:00:00", "13:00:00", "02:00:00", "03:00:00"});
    CHECK(sim.status(id).counts == nf::counts{.succeeded = 4});
}

TEST_CASE("a live tick goes before a backfill that waits for their group") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    const nf::job_id id = sim.jobs.add(hourly, sim.slow(), {.max_concurrent = nf::unlimited, .group = "tenant"});
    backfill_until(sim, id, "04:00");

    sim.run_for(1h);
    end_all(sim);

    CHECK(sim.ticks() == lines{"01:00:00", "13:00:00", "02:00:00", "03:00:00", "04:00:00"});
}

TEST_CASE("another job's live tick goes before a backfill in their group") {
    bench sim;
    sim.jobs.set_limit("tenant", 1);
    sim.jobs.add("30 12 * * *", sim.slow(), {.group = "tenant"});
    backfill_until(sim, sim.jobs.add(hourly, sim.slow(), {.group = "tenant"}), "03:00");

    sim.run_for(30min);
    end_all(sim);

    CHECK(sim.ticks() == lines{"01:00:00", "12:30:00", "02:00:00", "03:00:00"});
}

TEST_CASE("a backfill is cut off at now, so no tick runs early or twice") {
    bench sim;
    const nf::job_id id = sim.jobs.add(hourly, sim.quick());

    CHECK(sim.jobs.backfill(id, at("2027-03-01T11:00Z"), at("2027-03-02T00:00Z")).value() == 2);
    CHECK(sim.jobs.backfill(id, at("2027-03-01T13:00Z"), at("2027-03-02T00:00Z")).value() == 0);
    sim.run_for(1h);

    CHECK(sim.ticks() == lines{"11:00:00", "12:00:00", "13:00:00"});
}

TEST_CASE("a range that is backwards or too long, or a stale id, is an error and runs nothing") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * * *", sim.quick());
    const nf::instant now = sim.clock.now();

    CHECK(sim.jobs.backfill(id, now, now - 1ms).error().message().find("backwards") != std::string::npos);
    CHECK(sim.jobs.backfill(id, now - 1'000'000s, now).error().message().find("1,000,000") != std::string::npos);
    CHECK_FALSE(sim.jobs.backfill(id, nf::instant::min(), nf::instant::max()));
    sim.jobs.remove(id);
    CHECK_FALSE(sim.jobs.backfill(id, now - 1s, now));

    sim.jobs.poll();
    CHECK(sim.runs.empty());
}

TEST_CASE("a job with no trigger has nothing to backfill") {
    bench sim;

    CHECK(backfill_until(sim, sim.jobs.add(nf::manual, sim.quick()), "12:00") == 0);
}

TEST_CASE("a backfill goes on through a pause, and cancel calls off the rest of it") {
    bench sim;
    const nf::job_id id = sim.jobs.add(hourly, sim.slow());
    backfill_until(sim, id, "05:00");

    sim.jobs.pause(id);
    sim.end_oldest();
    sim.jobs.poll();
    sim.jobs.cancel(id);
    end_all(sim);

    CHECK(sim.ticks() == lines{"01:00:00", "02:00:00"});
    CHECK(sim.status(id).counts == nf::counts{.succeeded = 2, .cancelled = 3});
}

TEST_CASE("a long backfill that is cancelled is one record, and leaves the job its history") {
    bench sim;
    const nf::job_id id = sim.jobs.add(hourly, sim.slow());
    backfill_until(sim, id, "11:00");
    sim.end_oldest();
    sim.jobs.poll();

    sim.jobs.cancel(id);
    end_all(sim);

    CHECK(sim.history(id) == lines{"01:00:00 succeeded", "03:00:00-11:00:00 cancelled", "02:00:00 succeeded"});
    CHECK(sim.status(id).counts == nf::counts{.succeeded = 2, .cancelled = 9});
}

TEST_CASE("a backfilled tick that fails is retried before the next starts") {
    bench sim;
    const auto fail_first = [&sim](const nf::run& run) -> nf::result<void> {
        sim.runs.push_back(run);
        return sim.runs.size() == 1 ? nf::error{"no route"} : nf::result<void>{};
    };
    backfill_until(sim, sim.jobs.add(hourly, fail_first, {.retry = {.max_attempts = 2}}), "02:00");

    sim.run_for(1min);

    CHECK(sim.ticks() == lines{"01:00:00", "01:00:00", "02:00:00"});
}

}  // namespace backfill
