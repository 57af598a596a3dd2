// What a run carries from attempt to attempt and into its record: its id, output, checkpoint and errors.

#include <set>

#include "fixture.hpp"

namespace run_state {

constexpr std::size_t kibibyte = 1024;

/// Runs `work` by hand, failing each of its `attempts` with "error 1" and so on, and gives the record.
template <class Work>
nf::run_record record_of_failing(int attempts, Work work) {
    bench sim;
    const auto fail = [&work](const nf::run& run) -> nf::result<void> {
        work(run);
        return nf::error{"error " + std::to_string(run.attempt)};
    };
    const nf::job_id id = sim.jobs.add(nf::manual, fail, {.retry = {.max_attempts = attempts, .factor = 1}});
    sim.jobs.run_now(id);
    sim.run_for(1h);
    return sim.jobs.history(id).at(0);
}

TEST_CASE("each run in memory has a negative id of its own, even beside another of the same instant") {
    bench sim;
    const nf::job_id id = sim.jobs.add("0 * * * *", sim.quick(), {.max_concurrent = nf::unlimited});
    sim.jobs.add("0 * * * *", sim.quick());
    sim.jobs.after(1s, sim.quick());
    sim.jobs.run_now(id);
    sim.jobs.run_now(id);
    sim.jobs.backfill(id, sim.clock.now(), sim.clock.now()).value();
    sim.run_for(1h);

    std::set<nf::run_id> ids;
    for (const nf::run& run : sim.runs) {
        CHECK(run.id.value < 0);
        CHECK(run.id.value > -(std::int64_t{1} << 53));  // So a JSON number holds it exactly.
        ids.insert(run.id);
    }
    CHECK(ids.size() == 6);
}

TEST_CASE("a run has the same id in every attempt and every event") {
    bench sim;
    const nf::job_id id = sim.jobs.add(nf::manual, sim.slow(), {.retry = {.max_attempts = 2}});
    sim.jobs.run_now(id);
    sim.jobs.poll();
    sim.open_runs.at(0).fail("no route");
    sim.run_for(1min);
    sim.open_runs.at(1).succeed();
    sim.jobs.poll();

    CHECK(sim.runs.at(1).id == sim.runs.at(0).id);
    REQUIRE(sim.events.size() == 4);
    for (const nf::event& event : sim.events) {
        CHECK(event.run == sim.runs.at(0).id);
    }
}

TEST_CASE("the record has the last output of the last attempt, even if that failed") {
    const auto twice = [](const nf::run& run) {
        run.set_output("begun");
        run.set_output("attempt " + std::to_string(run.attempt));
    };
    const auto only_at_first = [](const nf::run& run) {
        if (run.attempt == 1) {
            run.set_output("attempt 1");
        }
    };

    CHECK(record_of_failing(2, twice).output == "attempt 2");
    CHECK(record_of_failing(2, only_at_first).output.empty());
}

TEST_CASE("output keeps any bytes, up to 64 KiB, and is not cut inside a character") {
    const auto kept = [](const std::string& text) {
        return record_of_failing(1, [&text](const nf::run& run) { run.set_output(text); }).output;
    };
    const std::string binary{"a\0\xFF", 3};

    CHECK(kept(binary) == binary);
    CHECK(kept(std::string(64 * kibibyte, 'x')).size() == 64 * kibibyte);
    CHECK(kept(std::string(64 * kibibyte + 1, 'x')).size() == 64 * kibibyte);
    CHECK(kept(std::string(64 * kibibyte - 3, 'x') + "\xF0\x9F\x95\x90").size() == 64 * kibibyte - 3);
}

TEST_CASE("a deferred run may set its output until it ends, and after that reaches no other run") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.slow());
    sim.run_for(1min);
    sim.runs.at(0).set_output("in time");
    sim.end_oldest();
    sim.run_for(1min);
    sim.runs.at(0).set_output("too late");
    CHECK_FALSE(sim.runs.at(0).checkpoint("too late"));
    sim.end_oldest();
    sim.jobs.poll();

    CHECK(sim.jobs.history(id).at(0).output == "in time");
    CHECK(sim.jobs.history(id).at(1).output.empty());
    CHECK(sim.events.at(1).record.output == "in time");
}

TEST_CASE("each attempt resumes from the last checkpoint of any before it") {
    const std::vector<lines> checkpoints{{"row 1", "row 2"}, {}, {"row 3"}, {""}, {}};
    lines resumed;

    record_of_failing(5, [&](const nf::run& run) {
        for (const std::string& text : checkpoints.at(resumed.size())) {
            CHECK(run.checkpoint(text));
        }
        resumed.push_back(run.resume_from);
    });

    CHECK(resumed == lines{"", "row 2", "row 2", "row 3", ""});
}

TEST_CASE("a checkpoint is its run's alone, and outlasts a timeout") {
    bench sim;
    sim.jobs.add("0 * * * *", sim.slow(), {.timeout = 1min, .retry = {.max_attempts = 2}});
    sim.run_for(1h + 1min);
    CHECK(sim.runs.at(0).checkpoint("row 7"));
    sim.end_oldest();
    sim.run_for(10s);
    sim.end_oldest();
    sim.run_for(59min);

    CHECK(sim.ticks() == lines{"13:00:00", "13:00:00", "14:00:00"});
    CHECK(sim.runs.at(1).resume_from == "row 7");
    CHECK(sim.runs.at(2).resume_from.empty());
}

TEST_CASE("a checkpoint over 16 MiB is an error, and the one before it holds") {
    const std::string longest(16 * kibibyte * kibibyte, 'x');
    std::vector<std::size_t> resumed;

    record_of_failing(2, [&](const nf::run& run) {
        resumed.push_back(run.resume_from.size());
        CHECK(run.checkpoint(longest));
        CHECK_FALSE(run.checkpoint(longest + "x"));
    });

    CHECK(resumed == std::vector<std::size_t>{0, longest.size()});
}

TEST_CASE("a run that a test has built by hand accepts output and checkpoints") {
    const nf::run run{};

    CHECK_NOTHROW(run.set_output("7 rows"));
    CHECK(run.checkpoint("row 7"));
}

TEST_CASE("the record has the errors of the latest 16 attempts before the last, in order") {
    const auto nothing = [](const nf::run& /*run*/) {};

    CHECK(record_of_failing(1, nothing).earlier_errors.empty());
    CHECK(record_of_failing(3, nothing).earlier_errors == lines{"error 1", "error 2"});
    CHECK(record_of_failing(3, nothing).error == "error 3");

    const lines many = record_of_failing(20, nothing).earlier_errors;
    REQUIRE(many.size() == 16);
    CHECK(many.front() == "error 4");
    CHECK(many.back() == "error 19");
}

TEST_CASE("a run that succeeds in the end keeps its earlier errors, and the next run has none") {
    bench sim;
    const auto fail_first = [](const nf::run& run) -> nf::result<void> {
        return run.iteration == 1 && run.attempt == 1 ? nf::error{"no route"} : nf::result<void>{};
    };
    const nf::job_id id = sim.jobs.add("* * * * *", fail_first, {.retry = {.max_attempts = 2}});

    sim.run_for(2min);

    CHECK(sim.history(id) == lines{"12:01:00 succeeded", "12:02:00 succeeded"});
    CHECK(sim.jobs.history(id).at(0).error.empty());
    CHECK(sim.jobs.history(id).at(0).earlier_errors == lines{"no route"});
    CHECK(sim.jobs.history(id).at(1).earlier_errors.empty());
}

}  // namespace run_state
