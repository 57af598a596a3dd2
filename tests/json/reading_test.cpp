#include "helpers.hpp"

TEST_CASE("formats are told apart by their keys") {
    using enum nf::trigger_format;
    const auto [text, expected] = GENERATE(table<std::string, nf::trigger_format>({
        {R"({"frequency": "days"})", opencompany},
        {R"({"interval_minutes": 2, "label": "x"})", opencompany},
        {R"({"frequency": "2", "timeframe": "day", "timestamp": 1})", flowdrop},
        {R"({"rule": {"interval": [{}]}})", n8n},
        {R"({"rule": {"interval": [{}]}, "type": "schedule"})", n8n},
        {R"({"parameters": {"rule": {"interval": [{}]}}})", n8n},
        {R"({"cron": "0 9 * * *"})", lenserfight},
        {R"({"cron": "0 9 * * *", "enabled": true, "notes": "", "id": 4})", lenserfight},
        {R"({"cron": "0 9 * * *", "name": "Mornings", "timezone": "Asia/Tokyo"})", lenserfight},
        {R"({"cron": "0 9 * * *", "name": "Mornings", "max_concurrent_runs": 2})", lenserfight},
        {R"({"cron": "0 9 * * *", "name": "Mornings"})", factorythread},
        {R"({"cron": "0 9 * * *", "end_date": "2028-01-01"})", factorythread},
        {R"({"cron": "0 9 * * *", "end_date": "2028-01-01", "timezone": "UTC"})", lenserfight},
        {R"({"cron": "0 9 * * *", "max_concurrent_executions": 1, "timezone": "UTC"})", factorythread},
        {R"({"triggerTimes": {"item": [{}]}})", n8n},
        {R"({"interval": 5, "unit": "minutes"})", n8n},
    }));
    CAPTURE(text);
    CHECK(saved_from(text).sources.at(0).format == expected);
}

TEST_CASE("a caller may name the format") {
    CHECK(fires("{}", {.activation = activation(), .format = nf::trigger_format::opencompany}) ==
          "03-10T10:10 03-10T10:15 03-10T10:20");
    CHECK(saved_from(R"({"cron": "0 9 * * *"})", {.format = nf::trigger_format::factorythread}).options.when_busy ==
          nf::when_busy::wait);
}

TEST_CASE("a trigger is read from a JSON value or from any kind of text") {
    const std::string text = R"({"cron": "0 9 * * *"})";
    CHECK(nf::read_trigger(R"({"cron": "0 9 * * *"})").has_value());
    CHECK(nf::read_trigger(text).has_value());
    CHECK(nf::read_trigger(text.c_str()).has_value());
    CHECK(nf::read_trigger(std::string_view{text}).has_value());
    CHECK(nf::read_trigger(json::parse(text)).has_value());
    CHECK(nf::read_trigger({{"cron", "0 9 * * *"}}).has_value());
}

TEST_CASE("how a file was saved, or a value was spelt, changes no fire") {
    const std::string text = GENERATE(
        as<std::string>{}, "\xEF\xBB\xBF{\"frequency\": \"weeks\", \"weekday\": 5, \"timezone\": \"Asia/Tokyo\"}",
        "{\r\n\t\"frequency\": \"weeks\",\r\n\t\"weekday\": 5,\r\n\t\"timezone\": \"Asia/Tokyo\"\r\n}\r\n",
        "// Fridays\r\n{\"preset\": \"weekly\", /* was 4 */ \"day\": 5, \"url\": \"http://a/*\"} // The end",
        R"({"frequency": "weeks\u00a0", "weekday": "\u200b5", "timezone": "\u00a0 Asia/Tokyo\u00a0"})",
        R"({"cron": "0\u00a00\u00a0*\u00a0*\u00a0fri"})",
        R"({"frequency": "WEEKS", "weekday": "5", "timezone": "asia/TOKYO"})",
        R"({"frequency": " Weeks ", "weekday": 5.0, "weekly_time": "9:00:00", "timezone": " Asia/Tokyo "})",
        R"({"frequency": "weeks", "weekday": "FRI", "weekly_time": null, "timezone": "Asia/Tokyo"})",
        R"({"rule": {"interval": [{"field": "Weeks", "triggerAtDay": [" 05"]}]}})",
        R"({"nodeType": "SCHEDULE_TRIGGER", "config": {"cron": " 0 0 * * Fri ", "enabled": "True"}})",
        R"({"preset": "Weekly", "day": "Friday", "max_concurrent_executions": "Unlimited"})");
    CAPTURE(text);
    CHECK(fires(text) == "03-12T00:00 03-19T00:00 03-26T00:00");
}

TEST_CASE("a number that is not whole, or not surely so, is refused rather than rounded") {
    const std::string number =
        GENERATE(as<std::string>{}, "2.5", "4294967301", "18446744073709551621", "1e300", "true", "[5]", "{}", R"("")",
                 R"("5 minutes")", R"("1.000")", R"("1,5")", R"("-5")", R"("99999999999999999999999")");
    CHECK_THAT(refusal(R"({"interval_minutes": )" + number + "}"),
               Catch::Matchers::EndsWith("is not allowed; write a whole number in the range 1-59"));
}

TEST_CASE("a key that looks misspelt is an error, since ignoring it would change the fires") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({"frequncy": "days"})",                              "frequncy: unknown key; did you mean 'frequency'?"},
        {R"({"frequency": "days", "dailyTime": "08:00"})",       "dailyTime: unknown key; did you mean 'daily_time'?"},
        {R"({"frequency": 2, "timefame": "day"})",               "timefame: unknown key; did you mean 'timeframe'?"},
        {R"({"cron": "0 9 * * *", "time zone": "Asia/Tokyo"})",  "['time zone']: unknown key; did you mean 'timezone'?"},
        {R"({"cron": "0 9 * * *", "end_dat": "2028-01-01"})",    "end_dat: unknown key; did you mean 'end_date'?"},
        {R"({"Cron": "0 9 * * *"})",                             "Cron: unknown key; did you mean 'cron'?"},
        {R"({"rule": {"intervals": [{}]}})",                     "rule.intervals: unknown key; did you mean 'interval'?"},
        {R"({"rule": {"interval": [{"trigger_at_day_of_month": 2}]}})", "rule.interval[0].trigger_at_day_of_month: unknown key; did you mean 'triggerAtDayOfMonth'?"},
    }));
    // clang-format on
    CHECK(refusal(text) == expected);
}

TEST_CASE("a document that is no trigger says what it lacks") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {R"({})",                 "this is not a trigger in a known format; it needs 'frequency' (OpenCompany)"},
        {R"("0 9 * * *")",        "'0 9 * * *' is not allowed; write a trigger as an object"},
        {R"([])",                 "an empty list is not allowed; write at least one trigger"},
        {R"([{"preset": "daily"}, 4])", "[1]: 4 is not allowed; write a trigger as an object"},
        {R"({"rule": "daily"})",  "rule: 'daily' is not allowed; write an object"},
        {R"({"interval": [{}]})", "interval: this belongs inside 'rule'"},
        {R"({"type": "n8n-nodes-base.scheduleTrigger", "parameters": {"interval": [{}]}})", "parameters.interval: this belongs inside 'rule'"},
        {R"({"cron": "0 9 * * *", "max_concurrent_runs": 1, "max_concurrent_executions": 1})", "'max_concurrent_executions' is FactoryThread's key and 'max_concurrent_runs' is LenserFight's"},
    }));
    // clang-format on
    CHECK_THAT(refusal(text), starts_with(expected));
}

TEST_CASE("broken JSON names the place") {
    // clang-format off
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"",                                "line 1, column 1: not valid JSON: the text is empty"},
        {"{\r\n  \"cron\": \"x\",\r\n}",    "line 3, column 1: not valid JSON: remove the comma before this bracket"},
        {"{\n  # daily\n}",                 "line 2, column 3: not valid JSON: start a comment with //"},
        {"[1, // one\n]",                   "line 2, column 1: not valid JSON: remove the comma before this bracket"},
        {"{} /* daily",                     "line 1, column 12: not valid JSON: invalid comment; missing closing '*/'"},
        {"{\n\u00a0\u00a0\"cron\": 1}",       "line 2, column 1: not valid JSON: U+00A0 is a no-break or other special space; replace each with a plain space"},
        {"{\"cron\"\uff1a1}",               "line 1, column 8: not valid JSON: the character U+FF1A can only stand inside double quotes"},
        {"{\"\u00e9t\u00e9\": 'x'}",        "line 1, column 9: not valid JSON: write text in straight double quotes (\")"},
        {"\xEF\xBB\xBF{'a'}",               "line 1, column 2: not valid JSON: write text in straight double quotes (\")"},
        {"{\"a\": 1",                       "line 1, column 8: not valid JSON: unexpected end of input; expected '}'"},
        {"[1, NaN, 2]",                     "line 1, column 5: not valid JSON: 'NaN' is no JSON value; write a number, true, false, null, or text in double quotes"},
        {"```json\n{}",                     "line 1, column 1: not valid JSON: '```json' is no JSON value; write a number, true, false, null, or text in double quotes"},
        {"{\"a\": 1e999}",                  "line 1, column 11: not valid JSON: the number is too large"},
        {"{\"a\": \"caf\xE9\"}",            "line 1, column 12: not valid JSON: the text is not UTF-8; save it as UTF-8"},
        {std::string{"\xFF\xFE{\0}\0", 6},  "line 1, column 1: not valid JSON: the text is not UTF-8; save it as UTF-8"},
        {std::string{"{}\0{}", 5},          "line 1, column 3: not valid JSON: remove the NUL character"},
        {R"({"a": [1, {"b": 1, "b": 2}]})", "a[1].b: this key appears twice; keep one"},
    }));
    // clang-format on
    CHECK(refusal(text) == expected);
}

TEST_CASE("comments can be refused, for JSON that a program wrote") {
    CHECK(nf::parse_json("[1] // one", nf::json_comments::refuse).error().message() ==
          "line 1, column 5: not valid JSON: remove the comment");
}

TEST_CASE("the fix for a cron expression is one that a JSON file can follow") {
    // clang-format off
    const auto [expression, fix] = GENERATE(table<std::string, std::string>({
        {"*/120 * * * *",         R"(or for an interval a trigger such as {"rule": {"interval": [{"field": "minutes", "minutesInterval": 90}]}})"},
        {"every 5 minutes",       R"("minutesInterval": 90}]}})"},
        {"@every 5m",             R"("minutesInterval": 90}]}})"},
        {"rate(5 minutes)",       R"("minutesInterval": 90}]}})"},
        {"TZ=Asia/Tokyo @daily",  "write only the fields here, and any zone under 'timezone'"},
        {"0 9 * * * Asia/Tokyo",  "write only the fields here, and any zone under 'timezone'"},
        {"5 seconds",             R"("minutesInterval": 90}]}})"},
        {"RRULE:FREQ=DAILY",      R"("minutesInterval": 90}]}})"},
        {"Mon *-*-* 09:00",       R"("minutesInterval": 90}]}})"},
        {"@reboot",               R"(make the trigger {"frequency": "once"})"},
        {"H 9 * * *",             "there is none; write a number"},
        {"0 0 12 ? * 2",          "write 5 fields (minute hour day month weekday), with weekdays by name"},
    }));
    // clang-format on
    CHECK_THAT(refusal(json{{"name", "a"}, {"cron", expression}}.dump(), {}), Catch::Matchers::EndsWith(fix));
}

TEST_CASE("JSON may nest 128 deep and be 16 MiB long, and no more") {
    const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    CHECK(nf::parse_json(nested(128)).has_value());
    CHECK(refusal(nested(129)) == "[0][0][0][0]...: nested deeper than the limit of 128 levels");
    CHECK(refusal(nested(1'000'000)) == refusal(nested(129)));

    std::string longest = "]";  // Read, and found broken at once.
    longest.resize(std::size_t{16} << 20U, 'x');
    CHECK_THAT(refusal(longest), starts_with("line 1, column 1"));
    CHECK(refusal(longest + " ") == "the JSON is longer than the limit of 16 MiB");
}

TEST_CASE("an error holds no control character from the document") {
    CHECK_THAT(refusal(R"({"frequency": "\u001b[2J\n"})"), starts_with(R"(frequency: '\x1b[2J\x0a' is not allowed)"));
}

TEST_CASE("a list of triggers is one job, in which each keeps its own name, switch and output") {
    deployed flow{R"({"triggers": [
        {"name": "A", "preset": "daily", "max_concurrent_executions": "unlimited"},
        {"name": "A", "preset": "weekly", "max_concurrent_executions": "unlimited"},
        {"cron": "0 11 * * *", "max_concurrent_runs": 3},
        {"cron": "* * * * *", "max_concurrent_runs": 5, "enabled": false}]})"};
    flow.jobs.run_until(at("2027-03-11T01:00Z"));

    CHECK(flow.saved.triggers.at(1).name == "A (2)");
    CHECK(flow.saved.triggers.at(2).name == "trigger 3");
    CHECK(flow.saved.options.max_concurrent == 3);
    CHECK(flow.saved.options.catch_up == nf::catch_up::latest);
    REQUIRE(flow.outputs.size() == 2);
    CHECK(flow.outputs[0] == json{{"scheduled_at", "2027-03-10T11:00:00Z"}, {"timezone", "UTC"}});
    CHECK(flow.outputs[1]["trigger"] == "A");
}

TEST_CASE("a list of triggers has the longest grace of any") {
    CHECK(saved_from(R"([{"preset": "daily"}, {"rule": {}}, {"preset": "weekly"}])").options.grace == 60s);
}

TEST_CASE("at equal limits a list of triggers waits if one of them does, whatever their order") {
    const std::string text = GENERATE(as<std::string>{}, R"([{"cron": "@daily"}, {"preset": "daily"}])",
                                      R"([{"preset": "daily"}, {"cron": "@daily"}])");
    CHECK(saved_from(text).options.when_busy == nf::when_busy::wait);
}
