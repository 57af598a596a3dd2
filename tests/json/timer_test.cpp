#include "helpers.hpp"

TEST_CASE("a Timer waits for its duration, then gives its output") {
    const auto [text, length, message] = GENERATE(table<std::string, std::chrono::milliseconds, std::string>({
        {R"({})", 1s, "Timer completed after 1 seconds"},
        {R"({"duration": 5})", 5s, "Timer completed after 5 seconds"},
        {R"({"duration": "2", "unit": "Minutes"})", 2min, "Timer completed after 2 minutes"},
        {R"({"duration": 86400, "unit": "hours"})", 86400h, "Timer completed after 86400 hours"},
    }));
    simulation jobs{nf::manual_clock{activation()}, {}};
    std::vector<nf::timer_result> ends;
    nf::start_timer(jobs, nf::read_timer(text).value(), [&](const nf::timer_result& end) { ends.push_back(end); });

    jobs.run_until(activation() + length - 1ms);
    CHECK(ends.empty());
    jobs.run_until(activation() + 2 * length);
    REQUIRE(ends.size() == 1);
    CHECK(ends[0].completed);
    CHECK(ends[0].output["elapsed_ms"] == length.count());
    CHECK(ends[0].output["message"] == message);
}

TEST_CASE("a Timer's values are checked") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"duration": 0})", "duration: 0 is not allowed; write a whole number in the range 1-86400"},
        {R"({"duration": 86401})", "duration: 86401 is not allowed; write a whole number in the range 1-86400"},
        {R"({"unit": "days"})", "unit: 'days' is not allowed; write seconds, minutes or hours"},
        {R"({"units": "hours"})", "units: unknown key; did you mean 'unit'?"},
    }));
    CHECK(nf::read_timer(text).error().message() == expected);
}

TEST_CASE("a Timer in a run holds the run's slot but no thread, and ends when the run is cancelled") {
    simulation jobs{nf::manual_clock{activation()}, {}};
    std::vector<json> outputs;
    const nf::job_id id = jobs.add(nf::manual, [&](const nf::run& run) {
        nf::start_timer(jobs, run, {.duration = 5}, [&, token = run.defer()](const nf::timer_result& end) mutable {
            outputs.push_back(end.output);
            if (end.completed) {
                token.succeed();
            }
        });
    });
    jobs.run_now(id);
    jobs.run_until(activation() + 2s);  // With an inline executor, this would not return if the Timer held a thread.
    CHECK(jobs.status(id)->running == 1);

    SECTION("left alone") {
        jobs.run_until(activation() + 1min);
        CHECK(jobs.status(id)->counts == nf::counts{.succeeded = 1});
    }
    SECTION("cancelled") {
        jobs.cancel(id);
        jobs.run_until(activation() + 1min);
        CHECK(jobs.status(id)->counts == nf::counts{.cancelled = 1});
        CHECK(json(outputs) == json::parse(R"([{"timestamp": "2027-03-10T10:07:14Z", "elapsed_ms": 2000, "duration": 5,
                                                "unit": "seconds", "message": "Timer cancelled"}])"));
    }
}

TEST_CASE("a Timer that started earlier waits for what is left of it") {
    const auto [ago, elapsed_ms] = GENERATE(table<std::chrono::seconds, int>({{3s, 5000}, {9s, 9000}}));
    simulation jobs{nf::manual_clock{activation()}, {}};
    json output;
    nf::start_timer(
        jobs, {.duration = 5}, [&](const nf::timer_result& end) { output = end.output; }, activation() - ago);
    jobs.run_until(activation() + 2s);
    CHECK(output["elapsed_ms"] == elapsed_ms);
}

TEST_CASE("a Timer is cancelled when its scheduler ends") {
    std::vector<bool> ends;
    {
        simulation jobs{nf::manual_clock{activation()}, {}};
        nf::start_timer(jobs, {}, [&](const nf::timer_result& end) { ends.push_back(end.completed); });
    }
    CHECK(ends == std::vector{false});
}
