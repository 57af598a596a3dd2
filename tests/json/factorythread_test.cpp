#include "helpers.hpp"

TEST_CASE("FactoryThread: presets and cron fire on the clock, within their dates") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"preset": "every_15_minutes"})",                            "03-10T10:15 03-10T10:30 03-10T10:45"},
        {R"({"preset": "every_30_minutes"})",                            "03-10T10:30 03-10T11:00 03-10T11:30"},
        {R"({"preset": "every_hour"})",                                  "03-10T11:00 03-10T12:00 03-10T13:00"},
        {R"({"preset": "every_6_hours"})",                               "03-10T12:00 03-10T18:00 03-11T00:00"},
        {R"({"preset": "daily"})",                                       "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"({"preset": "daily", "time": "14:30"})",                      "03-10T14:30 03-11T14:30 03-12T14:30"},
        {R"({"preset": "weekly"})",                                      "03-14T00:00 03-21T00:00 03-28T00:00"},
        {R"({"preset": "weekly", "day": "friday", "time": "06:00"})",    "03-12T06:00 03-19T06:00 03-26T06:00"},
        {R"({"preset": "weekly", "day": 2})",                            "03-16T00:00 03-23T00:00 03-30T00:00"},
        {R"({"preset": "monthly"})",                                     "04-01T00:00 05-01T00:00 06-01T00:00"},
        {R"({"preset": "monthly", "day": 31, "time": "08:00"})",         "03-31T08:00 05-31T08:00 07-31T08:00"},
        {R"({"name": "Shifts", "cron": "0 6,14 * * *"})",                "03-10T14:00 03-11T06:00 03-11T14:00"},
        {R"({"preset": "daily", "start_date": "2027-06-01"})",           "06-01T00:00 06-02T00:00 06-03T00:00"},
        {R"({"preset": "daily", "start_date": "2027-06-01T00:00:01"})",  "06-02T00:00 06-03T00:00 06-04T00:00"},
        {R"({"cron": "59 23 * * *", "end_date": "2027-03-11"})",         "03-10T23:59 03-11T23:59"},
        {R"({"preset": "every_hour", "end_date": "2027-03-10T14:00+02:00"})", "03-10T11:00 03-10T12:00"},
        {R"({"preset": "every_6_hours", "start_date": "2027-04-01T07:00", "end_date": "2027-04-01"})", "04-01T12:00 04-01T18:00"},
        {R"({"preset": "daily", "cron": "", "start_date": "", "end_date": null})", "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"({"preset": "daily", "time": "", "day": "", "timezone": "", "max_concurrent_executions": ""})", "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"({"preset": "Every 15 minutes"})",                            "03-10T10:15 03-10T10:30 03-10T10:45"},
        {R"({"preset": "Every hour"})",                                  "03-10T11:00 03-10T12:00 03-10T13:00"},
        {R"({"preset": "Monthly", "day": "2nd", "time": "6:00 AM"})",    "04-02T06:00 05-02T06:00 06-02T06:00"},
        {R"({"preset": "Monthly", "day": "Last day"})",                  "03-31T00:00 04-30T00:00 05-31T00:00"},
        {R"({"preset": "Custom", "cron": "0 6,14 * * *"})",              "03-10T14:00 03-11T06:00 03-11T14:00"},
    }));
    // clang-format on
    CAPTURE(text);
    CHECK(fires(text) == expected);
}

TEST_CASE("FactoryThread: a time may be on the 12-hour clock") {
    const auto [written, plain] = GENERATE(table<std::string, std::string>({
        {"6:00 AM", "06:00"},
        {"6:30pm", "18:30"},
        {"6 p.m.", "18:00"},
        {"12:15 AM", "00:15"},
        {"12:15 PM", "12:15"},
        {"6:00\u202fPM", "18:00"},  // As browsers write it.
    }));
    const auto daily_at = [](const std::string& time) { return json{{"preset", "daily"}, {"time", time}}.dump(); };
    CHECK(fires(daily_at(written)) == fires(daily_at(plain)));
}

TEST_CASE("FactoryThread: a bad value is named") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"preset": "dayly"})",                               "preset: 'dayly' is not allowed; write every_15_minutes, every_30_minutes, every_hour, every_6_hours, daily, weekly or monthly (did you mean 'daily'?)"},
        {R"({"preset": "daily", "cron": "0 9 * * *"})",          "write either 'preset' or 'cron', and not both"},
        {R"({"preset": null})",                                  "it says nothing of when to fire"},
        {R"({"preset": "daily", "time": "25:00"})",              "time: '25:00' is not allowed"},
        {R"({"preset": "daily", "time": "13:00 AM"})",           "time: '13:00 AM' is not allowed"},
        {R"({"preset": "daily", "time": "0:30 PM"})",            "time: '0:30 PM' is not allowed"},
        {R"({"preset": "daily", "time": "6"})",                  "time: '6' is not allowed"},
        {R"({"preset": "daily", "time": "6:00 AM EST"})",        "time: '6:00 AM EST' is not allowed"},
        {R"({"preset": "weekly", "day": 7})",                    "day: 7 is not allowed; write a weekday in the range 0-6"},
        {R"({"preset": "monthly", "day": 0})",                   "day: 0 is not allowed; write a day in the range 1-31"},
        {R"({"preset": "monthly", "day": 32})",                  "day: 32 is not allowed; write a day in the range 1-31"},
        {R"({"preset": "daily", "start_date": "2027-02-30"})",   "start_date: '2027-02-30', column 9: day 30 is outside 1-28"},
        {R"({"preset": "daily", "end_date": "01/02/2027"})",     "end_date: '01/02/2027', column 1: '01/02/2027' is not an ISO 8601 date"},
        {R"({"preset": "daily", "end_date": 1800000000})",       "end_date: 1800000000 is not allowed; write a date in double quotes"},
        {R"({"preset": "daily", "start_date": "2027-05-02", "end_date": "2027-05-01"})", "end_date: '2027-05-01' is not allowed; write a date no earlier than start_date, 2027-05-02"},
        {R"({"preset": "daily", "max_concurrent_executions": 2})", "max_concurrent_executions: 2 is not allowed; write 1 or \"unlimited\""},
    }));
    // clang-format on
    CHECK_THAT(refusal(text), starts_with(expected));
}

TEST_CASE("FactoryThread: times and dates are in the scheduler's zone") {
    deployed flow{R"({"name": "Late", "preset": "daily", "time": "23:00", "end_date": "2027-03-10"})",
                  nf::zone::locate("America/New_York").value()};
    flow.jobs.run_until(at("2027-04-01"));

    CHECK(json(flow.outputs) ==
          json::parse(R"([{"scheduled_at": "2027-03-11T04:00:00Z", "started_at": "2027-03-11T04:00:00Z",
                                                 "timezone": "America/New_York", "trigger": "Late", "manual": false}])"));
}

TEST_CASE("FactoryThread: a new run waits for the last, unless executions are unlimited") {
    const auto [limit, running, waiting] =
        GENERATE(table<std::string, std::size_t, std::size_t>({{"1", 1, 2}, {"\"unlimited\"", 3, 0}}));
    deployed flow{R"({"preset": "every_hour", "max_concurrent_executions": )" + limit + "}"};
    flow.stays_busy = true;
    flow.jobs.run_until(activation() + 3h);

    CHECK(flow.status().running == running);
    CHECK(flow.status().waiting == waiting);
    flow.jobs.stop();
}

TEST_CASE("FactoryThread: missed runs never run later") {
    deployed flow{R"({"preset": "daily"})"};
    flow.jobs.on_event([](const nf::event& /*missed*/) {});
    flow.clock.advance(72h);
    flow.jobs.poll();

    CHECK(flow.outputs.empty());
    CHECK(flow.status().counts.missed == 3);
}

TEST_CASE("FactoryThread: a tick that is 30 seconds late is missed, alone or in a list") {
    const std::string text = GENERATE(as<std::string>{}, R"({"preset": "daily"})", R"([{"preset": "daily"}])");
    CHECK(runs_when_late(text, 29s) == 1);
    CHECK(runs_when_late(text, 30s) == 0);
    CHECK(runs_when_late(text, 3min) == 0);
}

TEST_CASE("FactoryThread: a disabled trigger leaves the others, and manual runs, working") {
    deployed flow{
        R"([{"name": "Hourly", "preset": "every_hour", "enabled": false}, {"name": "Nightly", "preset": "daily"}])"};
    flow.jobs.run_until(activation() + 24h);
    flow.jobs.run_now(flow.id);
    flow.jobs.poll();

    REQUIRE(flow.outputs.size() == 2);
    CHECK(flow.outputs[0]["trigger"] == "Nightly");
    CHECK(flow.outputs[1]["manual"] == true);
}
