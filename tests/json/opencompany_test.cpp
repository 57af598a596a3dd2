#include "helpers.hpp"

TEST_CASE("OpenCompany: each frequency fires on the clock, and describes itself") {
    // clang-format off
    const auto [text, description, expected] = GENERATE(table<std::string, std::string, std::string>({
        {R"({"frequency": "seconds"})",                         "Every 30 seconds",            "03-10T10:07:30 03-10T10:08 03-10T10:08:30"},
        {R"({"frequency": "seconds", "interval": 5})",          "Every 5 seconds",             "03-10T10:07:15 03-10T10:07:20 03-10T10:07:25"},
        {R"({"frequency": "minutes"})",                         "Every 5 minutes",             "03-10T10:10 03-10T10:15 03-10T10:20"},
        {R"({"interval_minutes": 45})",                         "Every 45 minutes",            "03-10T10:30 03-10T11:15 03-10T12:00"},
        {R"({"frequency": "hours"})",                           "Every 1 hours",               "03-10T11:00 03-10T12:00 03-10T13:00"},
        {R"({"frequency": "hours", "interval_hours": 8})",      "Every 8 hours",               "03-10T16:00 03-11T00:00 03-11T08:00"},
        {R"({"frequency": "days"})",                            "Daily at 09:00",              "03-11T09:00 03-12T09:00 03-13T09:00"},
        {R"({"frequency": "days", "daily_time": "23:59"})",     "Daily at 23:59",              "03-10T23:59 03-11T23:59 03-12T23:59"},
        {R"({"frequency": "weeks"})",                           "Weekly on Monday at 09:00",   "03-15T09:00 03-22T09:00 03-29T09:00"},
        {R"({"frequency": "weeks", "weekday": "0", "weekly_time": "6:00"})",
                                                                "Weekly on Sunday at 06:00",   "03-14T06:00 03-21T06:00 03-28T06:00"},
        {R"({"frequency": "months"})",                          "Monthly on day 1 at 09:00",   "04-01T09:00 05-01T09:00 06-01T09:00"},
        {R"({"frequency": "months", "month_day": "L", "monthly_time": "18:00"})",
                                                                "Monthly on day L at 18:00",   "03-31T18:00 04-30T18:00 05-31T18:00"},
        {R"({"frequency": "weeks", "timezone": "Europe/Berlin"})",
                                                                "Weekly on Monday at 09:00",   "03-15T08:00 03-22T08:00 03-29T07:00"},
    }));
    // clang-format on
    CAPTURE(text);

    CHECK(fires(text) == expected);
    CHECK(nf::output(saved_from(text), {})["schedule"] == description);
}

TEST_CASE("OpenCompany: a value out of range is named, with what is allowed") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"frequency": "seconds", "interval": 4})",          "interval: 4 is not allowed; write a whole number in the range 5-59"},
        {R"({"frequency": "seconds", "interval": 60})",         "interval: 60 is not allowed; write a whole number in the range 5-59"},
        {R"({"interval_minutes": 0})",                          "interval_minutes: 0 is not allowed; write a whole number in the range 1-59"},
        {R"({"interval_minutes": "60"})",                       "interval_minutes: '60' is not allowed; write a whole number in the range 1-59"},
        {R"({"frequency": "hours", "interval_hours": 0})",      "interval_hours: 0 is not allowed; write a whole number in the range 1-23"},
        {R"({"frequency": "hours", "interval_hours": 24})",     "interval_hours: 24 is not allowed; write a whole number in the range 1-23"},
        {R"({"frequency": "days", "daily_time": "24:00"})",     "daily_time: '24:00' is not allowed; write a 24-hour time in the range 00:00-23:59"},
        {R"({"frequency": "weeks", "weekly_time": "9:60"})",    "weekly_time: '9:60' is not allowed; write a 24-hour time in the range 00:00-23:59"},
        {R"({"frequency": "months", "monthly_time": 900})",     "monthly_time: 900 is not allowed; write a 24-hour time in the range 00:00-23:59"},
        {R"({"frequency": "weeks", "weekday": 7})",             "weekday: 7 is not allowed; write a weekday in the range 0-6 (0 is Sunday), or its name"},
        {R"({"frequency": "weeks", "weekday": -1})",            "weekday: -1 is not allowed; write a weekday in the range 0-6 (0 is Sunday), or its name"},
        {R"({"frequency": "months", "month_day": 0})",          "month_day: 0 is not allowed; write a day in the range 1-28, or L for the last"},
        {R"({"frequency": "months", "month_day": 29})",         "month_day: 29 is not allowed; write a day in the range 1-28, or L for the last"},
        {R"({"frequency": "hour"})",                            "frequency: 'hour' is not allowed; write seconds, minutes, hours, days, weeks, months or once (did you mean 'hours'?)"},
    }));
    // clang-format on
    CHECK(refusal(text) == expected);
}

TEST_CASE("OpenCompany: a run's output") {
    deployed flow{R"({"frequency": "days", "timezone": "Asia/Tokyo"})"};
    flow.jobs.run_until(at("2027-03-11T12:00Z"));
    flow.clock.advance_to(at("2027-03-12T00:00:02.500Z"));
    flow.jobs.poll();

    REQUIRE(flow.outputs.size() == 2);
    CHECK(flow.outputs[1] == json::parse(R"({
        "timestamp": "2027-03-12T00:00:02Z", "iteration": 2, "frequency": "days", "timezone": "Asia/Tokyo",
        "schedule": "Daily at 09:00", "scheduled_time": "2027-03-12T00:00:00Z", "triggered_at": "2027-03-12T00:00:02Z",
        "waited_seconds": 86400, "next_run": "Daily at 09:00",
        "message": "Triggered after 1 day, will repeat: Daily at 09:00"})"));
}

TEST_CASE("OpenCompany: the message gives the period in its largest unit") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"frequency": "seconds"})", "Triggered after 30 seconds, will repeat: Every 30 seconds"},
        {R"({"interval_minutes": 1})", "Triggered after 1 minute, will repeat: Every 1 minutes"},
        {R"({"frequency": "hours", "interval_hours": 2})", "Triggered after 2 hours, will repeat: Every 2 hours"},
        {R"({"frequency": "months"})", "Triggered after 30 days, will repeat: Monthly on day 1 at 09:00"},
        {R"({"frequency": "once"})", "Triggered after waiting 0 seconds"},
    }));
    CHECK(nf::output(saved_from(text), {})["message"] == expected);
}

TEST_CASE("OpenCompany: the default zone is UTC, not the scheduler's") {
    deployed flow{R"({"frequency": "days"})", nf::zone::locate("Asia/Tokyo").value()};
    CHECK(flow.status().next_fire == at("2027-03-11T09:00Z"));
}

TEST_CASE("OpenCompany: once fires at activation, though the job is added later, and never again") {
    const nf::saved_trigger saved = saved_from(R"({"frequency": "once"})");
    simulation jobs{nf::manual_clock{activation() + 40ms}, {}};
    std::vector<nf::run> runs;
    const nf::job_id id = jobs.add(saved.triggers, [&](const nf::run& run) { runs.push_back(run); }, saved.options);
    jobs.run_until(activation() + 1000h);

    REQUIRE(runs.size() == 1);
    CHECK(runs[0].scheduled_at == activation());
    CHECK(nf::output(saved, runs[0])["schedule"] == "Once (no repeat)");
    CHECK(jobs.status(id)->state == nf::job_state::finished);
}
