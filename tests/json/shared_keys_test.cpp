#include "helpers.hpp"

namespace {

/// A trigger that fires each day at 09:00, in each format, with `keys` in each place that can have them.
std::string daily_with(const std::string& keys) {
    // clang-format off
    std::string text = GENERATE(as<std::string>{},
        R"({$, "frequency": "days"})",
        R"({$, "preset": "daily", "time": "09:00"})",
        R"({$, "cron": "0 9 * * *"})",
        R"({$, "cron": "0 9 * * *", "max_concurrent_executions": 1})",
        R"({$, "nodeType": "schedule_trigger", "config": {"cron": "0 9 * * *"}})",
        R"({"nodeType": "schedule_trigger", "config": {$, "cron": "0 9 * * *"}})",
        R"({$, "rule": {"interval": [{"triggerAtHour": 9}]}})",
        R"({$, "triggerTimes": {"item": [{"hour": 9}]}})",
        R"({$, "settings": {}, "parameters": {"rule": {"interval": [{"triggerAtHour": 9}]}}})",
        R"({"parameters": {$, "rule": {"interval": [{"triggerAtHour": 9}]}}})",
        R"({$, "nodes": [{"type": "n8n-nodes-base.cron", "parameters": {"triggerTimes": {"item": [{"hour": 9}]}}}]})",
        R"({"nodes": [{$, "type": "n8n-nodes-base.cron", "parameters": {"triggerTimes": {"item": [{"hour": 9}]}}}]})",
        R"({$, "triggers": [{"frequency": "days"}]})");
    // clang-format on
    return text.replace(text.find('$'), 1, keys);
}

}  // namespace

TEST_CASE("timezone, start_date and end_date hold in every format") {
    const auto [keys, expected] = GENERATE(table<std::string, std::string>({
        {R"("timezone": "Asia/Tokyo")", "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"("start_date": "2027-06-01")", "06-01T09:00 06-02T09:00 06-03T09:00"},
        {R"("end_date": "2027-03-12")", "03-11T09:00 03-12T09:00"},
        {R"("timezone": "America/Lima", "end_date": "2027-03-11T09:00")", "03-10T14:00 03-11T14:00"},
        {R"("timezone": "", "start_date": " ", "end_date": null)", "03-11T09:00 03-12T09:00 03-13T09:00"},
    }));
    const std::string text = daily_with(keys);
    CAPTURE(text);
    CHECK(fires(text) == expected);
    CHECK(warnings(text).empty());
}

TEST_CASE("enabled holds in every format") {
    const auto [keys, runs] =
        GENERATE(table<std::string, std::size_t>({{R"("enabled": false)", 0}, {R"("enabled": true)", 1}}));
    const std::string text = daily_with(keys);
    CAPTURE(text);
    deployed flow{text};
    flow.jobs.run_until(activation() + 24h);
    CHECK(flow.outputs.size() == runs);
}

TEST_CASE("the shared keys hold for an interval too, whose dates are in its zone") {
    CHECK(fires(R"({"timeframe": "hour", "frequency": 8, "timezone": "Asia/Tokyo", "start_date": "2027-03-12",
                    "end_date": "2027-03-12T12:00"})") == "03-11T18:07:12.345 03-12T02:07:12.345");
    CHECK_FALSE(saved_from(R"({"timeframe": "hour", "frequency": 8, "enabled": false})").triggers.at(0).enabled);
}

TEST_CASE("of keys around one another, the innermost zone holds, and so does each switch and date") {
    const std::string text = R"({"timezone": "America/Lima", "enabled": false, "end_date": "2027-03-12", "triggers":
        [{"frequency": "days", "timezone": "Asia/Tokyo", "enabled": true, "end_date": "2028-01-01"}]})";
    CHECK(fires(text) == "03-11T00:00 03-12T00:00");
    CHECK_FALSE(saved_from(text).triggers.at(0).enabled);
    CHECK_THAT(refusal(R"({"end_date": "2027-05-01", "triggers": [{"preset": "daily", "start_date": "2027-05-02"}]})"),
               starts_with("end_date: '2027-05-01' is not allowed; write a date no earlier than start_date"));
}

TEST_CASE("a key that plainly means a shared one is an error in every format") {
    const auto [keys, expected] = GENERATE(table<std::string, std::string>({
        {R"("paused": true)", R"(paused: unknown key; write "enabled": true or false in its place)"},
        {R"("isActive": false)", R"(isActive: unknown key; write "enabled": true or false in its place)"},
        {R"("status": "Paused")", R"(status: unknown key; write "enabled": false in its place)"},
        {R"("Enabled": false)", "Enabled: unknown key; did you mean 'enabled'?"},
        {R"("tz": "Asia/Tokyo")", "tz: unknown key; write 'timezone' in its place"},
        {R"("timeZone": "Asia/Tokyo")", "timeZone: unknown key; did you mean 'timezone'?"},
        {R"("valid_from": "2027-06-01")", "valid_from: unknown key; write 'start_date' in its place"},
        {R"("until": 1814313600)", "until: unknown key; write 'end_date' in its place"},
    }));
    const std::string text = daily_with(keys);
    CAPTURE(text);
    CHECK_THAT(refusal(text), Catch::Matchers::EndsWith(expected));
}

TEST_CASE("disabled and active are n8n's own keys, and no other format's") {
    CHECK_THAT(refusal(R"({"frequency": "days", "disabled": true})"), starts_with("disabled: unknown key; write"));
    CHECK_THAT(refusal(R"({"cron": "@daily", "active": false})"), starts_with("active: unknown key; write"));
    CHECK_FALSE(saved_from(R"({"rule": {}, "disabled": true})").triggers.at(0).enabled);
}

TEST_CASE("a host's own key that only shares a word is left alone") {
    CHECK(refusal(R"({"preset": "daily", "from": "ops2027@example.org", "status": "ok", "tz": null})").empty());
}

TEST_CASE("a key of another frequency is an error if it seems to stand for one that is absent") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"frequency": "hours", "interval": 6})",     "interval: frequency 'hours' does not read this key, and its own 'interval_hours' is absent; write that, or change 'frequency'"},
        {R"({"weekday": 3, "weekly_time": "17:30"})",    "weekday: the default frequency 'minutes' does not read this key"},
        {R"({"frequency": "weeks", "weekday": 3, "daily_time": "17:30"})", "daily_time: frequency 'weeks' does not read this key, and its own 'weekly_time' is absent"},
        {R"({"frequency": "days", "time": "17:30"})",    "time: frequency 'days' does not read this key, and its own 'daily_time' is absent"},
        {R"({"preset": "daily", "day": "friday"})",      "day: preset 'daily' does not read this key"},
        {R"({"preset": "weekly", "weekday": 5})",        "weekday: preset 'weekly' does not read this key, and its own 'day' is absent"},
    }));
    // clang-format on
    CHECK_THAT(refusal(text), starts_with(expected));
}

TEST_CASE("otherwise such a key gets a warning, unless it is at its default") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"frequency": "hours", "interval_hours": 6, "interval": 0})", "interval: frequency 'hours' does not read this key"},
        {R"({"frequency": "once", "daily_time": "17:30"})",               "daily_time: frequency 'once' does not read this key"},
        {R"({"preset": "every_hour", "time": "00:30"})",                  "time: preset 'every_hour' does not read this key"},
        {R"({"cron": "@daily", "frequency": "hours"})",                   "frequency: a trigger with 'cron' does not read this key"},
        {R"({"timeframe": "day", "frequency": 1, "time": "09:00"})",      "time: Flowdrop does not read this key"},
        {R"({"frequency": "hours", "interval": "30", "interval_minutes": 5.0, "daily_time": "9:00", "weekday": "Monday",
             "weekly_time": "", "month_day": "1", "monthly_time": null})", ""},
    }));
    // clang-format on
    CHECK(warnings(text) == expected);
}

TEST_CASE("another format's key is an error even at its default there, if it stands for one that is absent") {
    CHECK_THAT(refusal(R"({"preset": "weekly", "weekday": "monday"})"), starts_with("weekday: preset 'weekly' does"));
    CHECK_THAT(refusal(R"({"preset": "daily", "daily_time": "09:00"})"), starts_with("daily_time: preset 'daily'"));
    CHECK_THAT(refusal(R"({"frequency": "weeks", "day": "sunday"})"), starts_with("day: frequency 'weeks' does"));
    CHECK_THAT(refusal(R"({"frequency": "days", "time": "00:00"})"), starts_with("time: frequency 'days' does"));
    CHECK(warnings(R"({"preset": "daily", "time": "06:00", "weekday": 1})").empty());
    CHECK(warnings(R"({"preset": "daily", "day": 0})").empty());
}

TEST_CASE("a common name for a part of the timing gets a warning") {
    CHECK(warnings(R"({"frequency": "weeks", "day_of_week": "Fri"})") ==
          "day_of_week: frequency 'weeks' does not read this key");
    CHECK(warnings(R"({"preset": "monthly", "dayOfMonth": 15})") ==
          "dayOfMonth: preset 'monthly' does not read this key");
    CHECK(warnings(R"({"frequency": "days", "at": "18:00"})") == "at: frequency 'days' does not read this key");
    CHECK(warnings(R"({"timeframe": "day", "frequency": 1, "hour": 9})") == "hour: Flowdrop does not read this key");
    CHECK(warnings(R"({"preset": "daily", "hour": null, "label": "x"})").empty());
}

TEST_CASE("a cron whose format, and so whose zone, would be a guess is an error that says how to choose") {
    const nf::read_options in_new_york = in_zone("America/New_York");
    const std::string text = GENERATE(as<std::string>{}, R"({"cron": "0 9 * * *"})",
                                      R"({"cron": "0 9 * * *", "enabled": true, "timezone": null})");
    CHECK_THAT(refusal(text, in_new_york), Catch::Matchers::EndsWith(R"(add "timezone": "America/New_York" or "UTC")"));
    CHECK_FALSE(refusal(text, in_zone("Europe/London")).empty());
    CHECK(refusal(text, in_zone("Etc/UTC")).empty());
    CHECK(fires(R"({"cron": "0 9 * * *", "timezone": "America/New_York"})", in_new_york).starts_with("03-10T14:00"));
    CHECK(fires(R"({"cron": "0 9 * * *", "timezone": "UTC"})", in_new_york).starts_with("03-11T09:00"));
}

TEST_CASE("a format whose default is UTC says so where the scheduler's zone is another") {
    const std::string text =
        GENERATE(as<std::string>{}, R"({"frequency": "days"})", R"({"cron": "0 9 * * *", "max_concurrent_runs": 1})");
    CHECK(fires(text, in_zone("Asia/Tokyo")).starts_with("03-11T09:00"));
    CHECK_THAT(warnings(text, in_zone("Asia/Tokyo")), starts_with("with no 'timezone' this format fires in UTC"));
}
