#include "helpers.hpp"

TEST_CASE("LenserFight: a node or its bare config fires on its cron, in its zone") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"cron": "0 9 * * 1"})",                                               "03-15T09:00 03-22T09:00 03-29T09:00"},
        {R"({"nodeType": "schedule_trigger", "config": {"cron": "*/20 * * * *"}})", "03-10T10:20 03-10T10:40 03-10T11:00"},
        {R"({"name": "Mornings", "cron": "0 9 * * 1", "timezone": "Asia/Tokyo"})", "03-15T00:00 03-22T00:00 03-29T00:00"},
        {R"({"cron": "30 2 13-15 * *", "timezone": "America/New_York"})",          "03-13T07:30 03-14T07:00 03-15T06:30"},
    }));
    // clang-format on
    CHECK(fires(text) == expected);
}

TEST_CASE("LenserFight: a bad value is named") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"nodeType": "schedule_trigger", "config": {}})",      "config.cron: a value is required; write a cron expression"},
        {R"({"nodeType": "webhook", "config": {}})",               "nodeType: 'webhook' is not allowed; write schedule_trigger"},
        {R"({"cron": "0 0 9 * * 1"})",                             "cron: '0 0 9 * * 1' is not allowed; write 5 fields"},
        {R"({"cron": "0 0 9 * * 1 as spring"})",                   "cron: '0 0 9 * * 1 as spring' is not allowed; write 5 fields"},
        {R"({"cron": "0 24 * * *"})",                              "cron: '0 24 * * *', column 3: hour 24 is outside 0-23"},
        {R"({"cron": "0 9 * * *; 0 10 * * *"})",                   "cron: '0 9 * * *; 0 10 * * *' is not allowed"},
        {R"({"cron": "0 9 * * *", "timezone": "Europe/Berlim"})",  "timezone: 'Europe/Berlim'"},
        {R"({"cron": "0 9 * * *", "timezone": 2})",                "timezone: 2 is not allowed; write a time zone"},
        {R"({"cron": "0 9 * * *", "enabled": "maybe"})",           "enabled: 'maybe' is not allowed; write true or false"},
        {R"({"cron": "0 9 * * *", "max_concurrent_runs": 0})",     "max_concurrent_runs: 0 is not allowed; write a whole number in the range 1-"},
    }));
    // clang-format on
    CHECK_THAT(refusal(text), starts_with(expected));
}

TEST_CASE("LenserFight: a zone before the fields is not taken for seconds") {
    CHECK_THAT(refusal(R"({"cron": "CRON_TZ=Asia/Tokyo 0 9 * * *"})"),
               Catch::Matchers::Contains("any zone under 'timezone'"));
}

TEST_CASE("LenserFight: after downtime the latest tick still runs, and its output names that tick") {
    deployed flow{R"({"cron": "0 9 * * *", "timezone": "europe/berlin"})"};
    flow.jobs.on_event([](const nf::event& /*missed*/) {});
    flow.clock.advance_to(at("2027-03-13T20:00Z"));
    flow.jobs.poll();

    CHECK(json(flow.outputs) ==
          json::parse(R"([{"scheduled_at": "2027-03-13T08:00:00Z", "timezone": "Europe/Berlin"}])"));
}

TEST_CASE("LenserFight: at max_concurrent_runs a tick is dropped") {
    deployed flow{R"({"cron": "* * * * *", "max_concurrent_runs": 2})"};
    flow.stays_busy = true;
    flow.jobs.run_until(activation() + 5min);

    CHECK(flow.status().running == 2);
    CHECK(flow.status().counts.skipped == 3);
}

TEST_CASE("LenserFight: enabled false is a paused job, which resume starts") {
    deployed flow{R"({"cron": "* * * * *", "enabled": false})"};
    flow.jobs.run_until(activation() + 5min);
    CHECK(flow.status().state == nf::job_state::paused);

    flow.jobs.resume(flow.id);
    flow.jobs.run_until(activation() + 6min);
    CHECK(flow.outputs.size() == 1);
}

TEST_CASE("LenserFight: a key beside the config is refused, so that neither is passed over") {
    using Catch::Matchers::Contains;
    CHECK_THAT(refusal(R"({"cron": "0 9 * * *", "config": {"enabled": false}})"), Contains("move it into 'config'"));
    CHECK_THAT(refusal(R"({"max_concurrent_runs": 3, "config": {"cron": "0 9 * * *"}})"),
               Contains("move it into 'config'"));
}

TEST_CASE("a key that is null does not make a trigger LenserFight's") {
    CHECK(fires(R"({"frequency": "days", "cron": null})") == fires(R"({"frequency": "days"})"));
    CHECK(saved_from(R"({"name": "x", "cron": "0 9 * * *", "timezone": null})").options.when_busy ==
          nf::when_busy::wait);
}
