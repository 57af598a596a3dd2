#include <set>

#include "helpers.hpp"

namespace {

std::string with_rules(const std::string& rules) {
    return R"({"rule": {"interval": [)" + rules + "]}}";
}

std::string in_export(const std::string& rules, const std::string& zone_name) {
    return R"({"nodes": [{"type": "n8n-nodes-base.scheduleTrigger", "parameters": )" + with_rules(rules) +
           R"(}], "settings": {"timezone": ")" + zone_name + "\"}}";
}

}  // namespace

TEST_CASE("n8n: each kind of rule, with its defaults") {
    // clang-format off
    const auto [rules, expected] = GENERATE(table<std::string, std::string>({
        {R"({})",                                                           "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"({"field": "seconds"})",                                         "03-10T10:07:30 03-10T10:08 03-10T10:08:30"},
        {R"({"field": "minutes"})",                                         "03-10T10:10 03-10T10:15 03-10T10:20"},
        {R"({"field": "minutes", "minutesInterval": 60})",                  "03-10T11:00 03-10T12:00 03-10T13:00"},
        {R"({"field": "minutes", "minutesInterval": 120})",                 "03-10T12:00 03-10T14:00 03-10T16:00"},
        {R"({"field": "hours", "triggerAtMinute": 5})",                     "03-10T11:05 03-10T12:05 03-10T13:05"},
        {R"({"field": "hours", "hoursInterval": 24})",                      "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"({"field": "hours", "hoursInterval": 168})",                     "03-11T00:00 03-18T00:00 03-25T00:00"},
        {R"({"field": "hours", "triggerAtMinute": {}})",                    "03-10T11:00 03-10T12:00 03-10T13:00"},
        {R"({"triggerAtHour": 20, "triggerAtMinute": null})",               "03-10T20:00 03-11T20:00 03-12T20:00"},
        {R"({"field": "weeks"})",                                           "03-14T00:00 03-21T00:00 03-28T00:00"},
        {R"({"field": "weeks", "triggerAtDay": []})",                       "03-11T00:00 03-12T00:00 03-13T00:00"},
        {R"({"field": "weeks", "triggerAtDay": [5, 1], "triggerAtHour": 8})", "03-12T08:00 03-15T08:00 03-19T08:00"},
        {R"({"field": "months"})",                                          "04-01T00:00 05-01T00:00 06-01T00:00"},
        {R"({"field": "months", "triggerAtDayOfMonth": 31})",               "03-31T00:00 05-31T00:00 07-31T00:00"},
        {R"({"field": "cronExpression", "expression": "0 8 * * 1-5"})",     "03-11T08:00 03-12T08:00 03-15T08:00"},
        {R"({"field": "cronExpression", "expression": "15 0 19 * * *"})",   "03-10T19:00:15 03-11T19:00:15 03-12T19:00:15"},
        {R"({"triggerAtHour": 12}, {"field": "hours", "hoursInterval": 12})", "03-10T12:00 03-11T00:00 03-11T12:00"},
    }));
    // clang-format on
    CAPTURE(rules);
    CHECK(fires(with_rules(rules)) == expected);
}

TEST_CASE("n8n: days, weeks and months count from the first matching time after activation") {
    // clang-format off
    const auto [rule, zone_name, expected] = GENERATE(table<std::string, std::string, std::string>({
        {R"({"daysInterval": 3, "triggerAtHour": 13})",  "UTC",        "03-10T13:00 03-13T13:00 03-16T13:00"},
        {R"({"daysInterval": 3, "triggerAtHour": 7})",   "UTC",        "03-11T07:00 03-14T07:00 03-17T07:00"},
        {R"({"daysInterval": 3, "triggerAtHour": 13})",  "Asia/Tokyo", "03-11T04:00 03-14T04:00 03-17T04:00"},
        {R"({"field": "weeks", "weeksInterval": 4, "triggerAtDay": [2]})",       "UTC", "03-16T00:00 04-13T00:00 05-11T00:00"},
        {R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [1, 4]})",    "UTC", "03-11T00:00 03-22T00:00 03-25T00:00"},
        {R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [0, 3], "triggerAtHour": 13})", "UTC",        "03-10T13:00 03-21T13:00 03-24T13:00"},
        {R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [0, 3], "triggerAtHour": 13})", "Asia/Tokyo", "03-14T04:00 03-17T04:00 03-28T04:00"},
        {R"({"field": "months", "monthsInterval": 5})",                          "UTC", "04-01T00:00 09-01T00:00 2028-02-01T00:00"},
    }));
    // clang-format on
    CAPTURE(rule, zone_name);
    CHECK(fires(in_export(rule, zone_name)) == expected);

    // With no zone of its own it counts in the scheduler's, which the reader need not know.
    const nf::read_options options = usual_options();
    const nf::schedule placed = nf::read_trigger(in_export(rule, zone_name), options)->triggers.at(0).when;
    const nf::schedule open = nf::read_trigger(in_export(rule, "DEFAULT"), options)->triggers.at(0).when;
    CHECK(open.next(options.activation, {placed.own_zone().value()}) == placed.next(options.activation));
}

TEST_CASE("n8n: weeks start on Sunday, and a number of months that divides 12 counts from January") {
    // clang-format off
    const auto [rule, expected] = GENERATE(table<std::string, std::string>({
        {R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [0, 3]})",       "01-03T00:00 01-06T00:00 01-17T00:00"},
        {R"({"field": "weeks", "weeksInterval": 3, "triggerAtDay": [6, 0], "triggerAtHour": 18})", "01-02T18:00 01-17T18:00 01-23T18:00"},
        {R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [], "triggerAtHour": 18})",     "01-02T18:00 01-10T18:00 01-11T18:00"},
        {R"({"field": "months", "monthsInterval": 2})",                             "03-01T00:00 05-01T00:00 07-01T00:00"},
        {R"({"field": "months", "monthsInterval": 3})",                             "04-01T00:00 07-01T00:00 10-01T00:00"},
        {R"({"field": "months", "monthsInterval": 3, "triggerAtDayOfMonth": 31})",  "01-31T00:00 07-31T00:00 10-31T00:00"},
        {R"({"field": "months", "monthsInterval": 12})",                            "2028-01-01T00:00 2029-01-01T00:00 2030-01-01T00:00"},
    }));
    // clang-format on
    CAPTURE(rule);
    CHECK(fires(with_rules(rule), {.activation = at("2027-01-02T12:00Z")}) == expected);
}

TEST_CASE("n8n: a week in which the clocks change is counted like any other") {
    // New York's clocks went forward on Sunday 03-14, and back on Sunday 11-07.
    const auto [activated, expected] = GENERATE(table<std::string, std::string>({
        {"2027-03-17T00:29-04:00", "03-17T04:30 03-28T04:30 03-31T04:30"},
        {"2027-03-17T00:31-04:00", "03-21T04:30 03-24T04:30 04-04T04:30"},
        {"2027-11-10T00:29-05:00", "11-10T05:30 11-21T05:30 11-24T05:30"},
        {"2027-11-10T00:31-05:00", "11-14T05:30 11-17T05:30 11-28T05:30"},
    }));
    const std::string rule = R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [0, 3], "triggerAtMinute": 30})";
    CHECK(fires(in_export(rule, "America/New_York"), {.activation = at(activated)}) == expected);
}

TEST_CASE("n8n: under any other number of months, one that lacks the day gives way to the next") {
    const auto [count, day, expected] = GENERATE(table<int, int, std::string>({
        {5, 31, "03-31T00:00 08-31T00:00 2028-01-31T00:00"},
        {8, 31, "03-31T00:00 12-31T00:00 2028-08-31T00:00"},
        {11, 30, "03-30T00:00 2028-03-30T00:00 2029-03-30T00:00"},
        {11, 29, "03-29T00:00 2028-02-29T00:00 2029-01-29T00:00"},
        {23, 29, "03-29T00:00 2029-03-29T00:00 2031-03-29T00:00"},
        {99'997, 31, "03-31T00:00"},
    }));
    const json rule{{"field", "months"}, {"monthsInterval", count}, {"triggerAtDayOfMonth", day}};
    CHECK(fires(with_rules(rule.dump())) == expected);
}

TEST_CASE("n8n: an expression is in the dialect of the npm package cron") {
    // clang-format off
    const auto [expression, expected] = GENERATE(table<std::string, std::string>({
        {"0 9 1-31 * 1",       "01-04T09:00 01-11T09:00 01-18T09:00"},  // A field with all its values restricts nothing.
        {"0 9 1-15,16-31 * 1", "01-04T09:00 01-11T09:00 01-18T09:00"},
        {"0 9 5 * 1-7",        "01-05T09:00 02-05T09:00 03-05T09:00"},
        {"0 9 */2 * 1",        "01-03T09:00 01-04T09:00 01-05T09:00"},  // One that starts with a star can restrict.
        {"0 9 4 * */3",        "01-03T09:00 01-04T09:00 01-06T09:00"},
        {"0 9 * * 1/2",        "01-03T09:00 01-04T09:00 01-06T09:00"},  // Weekdays run to 7.
        {"0 0 9 * * Fri/2",    "01-03T09:00 01-08T09:00 01-10T09:00"},
        {"*/90 * * * *",       "01-02T13:00 01-02T14:00 01-02T15:00"},
        {"0 */120 * * * *",    "01-02T13:00 01-02T14:00 01-02T15:00"},
        {"0 6/48 * * *",       "01-03T06:00 01-04T06:00 01-05T06:00"},
        {"@weekdays",          "01-04T00:00 01-05T00:00 01-06T00:00"},
        {"@Weekends",          "01-03T00:00 01-09T00:00 01-10T00:00"},
        {"@minutely",          "01-02T12:01 01-02T12:02 01-02T12:03"},
        {"@secondly",          "01-02T12:00:01 01-02T12:00:02 01-02T12:00:03"},
        {"0 9 L * ?",          "01-31T09:00 02-28T09:00 03-31T09:00"},  // More than n8n reads.
        {"0\u00a09 */2 * 1",   "01-03T09:00 01-04T09:00 01-05T09:00"},  // Pasted text is in the same dialect.
        {"0 9 1\u201331 * 1",  "01-04T09:00 01-11T09:00 01-18T09:00"},
        {"'0 9 * * 1/2' # odd", "01-03T09:00 01-04T09:00 01-06T09:00"},
    }));
    // clang-format on
    CAPTURE(expression);
    const json rule{{"field", "cronExpression"}, {"expression", expression}};
    CHECK(fires(with_rules(rule.dump()), {.activation = at("2027-01-02T12:00Z")}) == expected);
}

TEST_CASE("n8n: a step that is larger than its field gets a warning, whose advice works") {
    const std::string warning = warnings(with_rules(R"({"field": "cronExpression", "expression": "0 */120 * * * *"})"));
    REQUIRE_THAT(warning, starts_with("rule.interval[0].expression: a step of 120 is larger than the minute field"));
    CHECK(fires(with_rules(warning.substr(warning.find('{')))) == "03-10T12:00 03-10T14:00 03-10T16:00");
}

TEST_CASE("n8n: a first fire that a gap pushes past midnight still counts from its own day") {
    // Nuuk goes from 23:00 to 00:00 on the night of 2027-03-27.
    CHECK(fires(in_export(R"({"daysInterval": 2, "triggerAtHour": 23, "triggerAtMinute": 30})", "America/Nuuk"),
                {.activation = at("2027-03-27T12:00Z")}) == "03-28T01:00 03-30T00:30 04-01T00:30");
}

TEST_CASE("n8n: a value out of range is named by its path") {
    // clang-format off
    const auto [rule, expected] = GENERATE(table<std::string, std::string>({
        {R"({"field": "seconds", "secondsInterval": 0})",       "secondsInterval: 0 is not allowed; write a whole number in the range 1-100000"},
        {R"({"field": "minutes", "minutesInterval": 0})",       "minutesInterval: 0 is not allowed"},
        {R"({"field": "hours", "hoursInterval": 100001})",      "hoursInterval: 100001 is not allowed"},
        {R"({"daysInterval": 0})",                              "daysInterval: 0 is not allowed"},
        {R"({"field": "weeks", "weeksInterval": -1})",          "weeksInterval: -1 is not allowed"},
        {R"({"field": "months", "monthsInterval": 0})",         "monthsInterval: 0 is not allowed"},
        {R"({"triggerAtHour": 24})",                            "triggerAtHour: 24 is not allowed; write a whole number in the range 0-23"},
        {R"({"triggerAtMinute": 60})",                          "triggerAtMinute: 60 is not allowed; write a whole number in the range 0-59"},
        {R"({"field": "weeks", "triggerAtDay": [1, 7]})",       "triggerAtDay[1]: 7 is not allowed; write a weekday in the range 0-6"},
        {R"({"field": "months", "triggerAtDayOfMonth": 0})",    "triggerAtDayOfMonth: 0 is not allowed; write a whole number in the range 1-31"},
        {R"({"field": "months", "triggerAtDayOfMonth": 32})",   "triggerAtDayOfMonth: 32 is not allowed"},
        {R"({"field": "years"})",                               "field: 'years' is not allowed; write seconds, minutes, hours, days, weeks, months or cronExpression"},
        {R"({"field": "cronExpression"})",                      "expression: a value is required"},
        {R"({"field": "cronExpression", "expression": "0 0 9 * * * 2027"})", "expression: '0 0 9 * * * 2027' is not allowed; write 5 fields, or 6 with seconds first"},
        {R"({"triggerAtHour": "={{ $now.hour }}"})",            "triggerAtHour: the expression '$now.hour' cannot be worked out at activation"},
        {R"({"triggerAtHour": "={{ $vars.hour + 1 }}"})",       "triggerAtHour: the expression '$vars.hour + 1' cannot be worked out"},
        {R"({"triggerAtHour": "={{ Math.floor(Math.random() * 0) }}"})", "triggerAtHour: the expression 'Math.floor(Math.random() * 0)' cannot"},
        {R"({"triggerAtHour": "={{ $vars.start }}"})",          "triggerAtHour: the variable 'start' is not set"},
        {R"({"triggerAtHours": 9})",                            "triggerAtHours: unknown key; did you mean 'triggerAtHour'?"},
    }));
    // clang-format on
    CHECK_THAT(refusal(in_export("{}, " + rule, "UTC")),
               starts_with("nodes[0].parameters.rule.interval[1]." + expected));
}

TEST_CASE("n8n: a node needs from 1 to 1,024 rules") {
    std::string rules = "{}";
    for (int count = 1; count < 1024; ++count) {
        rules += ",{}";
    }
    CHECK(refusal(with_rules(rules)).empty());
    CHECK(refusal(with_rules(rules + ",{}")) == "rule.interval: 1025 rules are more than the limit of 1024");

    // Each of these is two rules of a schedule.
    const std::string split = R"({"field": "weeks", "weeksInterval": 2, "triggerAtDay": [0, 3]})";
    std::string many = split;
    for (int count = 1; count < 600; ++count) {
        many.append(",").append(split);
    }
    CHECK(refusal(with_rules(many)).starts_with("rule.interval: "));
    CHECK_THAT(refusal(with_rules("")), starts_with("rule.interval: an empty list is not allowed"));
}

TEST_CASE("n8n: expressions are worked out at activation") {
    const auto [written, plain] = GENERATE(table<std::string, std::string>({
        {R"({"triggerAtHour": "={{ 12 }}"})", R"({"triggerAtHour": 12})"},
        {R"({"triggerAtHour": "=12"})", R"({"triggerAtHour": 12})"},
        {R"({"triggerAtHour": "={{$vars.hour}}\n"})", R"({"triggerAtHour": 9})"},
        {R"({"field": "=weeks", "triggerAtDay": ["={{ $vars.n }}"]})", R"({"field": "weeks", "triggerAtDay": [3]})"},
        {R"({"field": "cronExpression", "expression": "={{ 5 }} {{ $vars.hour }} * * *"})",
         R"({"triggerAtHour": 9, "triggerAtMinute": 5})"},
    }));
    CAPTURE(written);
    CHECK(fires(with_rules(written)) == fires(with_rules(plain)));
}

TEST_CASE("n8n: a random number is picked from the key, and stays below its limit") {
    const std::string text = with_rules(R"({"triggerAtMinute": "={{ Math.floor(Math.random() * 3) }}"})");
    std::set<std::string> seen;
    for (int flow = 0; flow < 40; ++flow) {
        const nf::read_options options{.activation = activation(), .key = "flow " + std::to_string(flow)};
        CHECK(fires(text, options) == fires(text, options));
        seen.insert(fires(text, options).substr(0, 11));
    }
    CHECK(seen == std::set<std::string>{"03-11T00:00", "03-11T00:01", "03-11T00:02"});
    CHECK_THAT(refusal(text, {}),
               starts_with("rule.interval[0].triggerAtMinute: 'Math.floor(Math.random() * 3)' picks"));
}

TEST_CASE("n8n: an export gives a trigger for each Schedule Trigger node, and a disabled node a disabled one") {
    const nf::saved_trigger saved = saved_from(R"({"name": "Report", "notes": "", "active": false, "nodes": [
        {"name": "Mail", "type": "n8n-nodes-base.gmail", "parameters": {"rule": "not ours"}},
        {"name": "Nightly", "type": "n8n-nodes-base.scheduleTrigger", "position": [0, 0], "notes": "", "parameters": {}},
        {"name": "Old", "type": "n8n-nodes-base.scheduleTrigger", "disabled": true, "parameters": {"rule": {"interval": [{}]}}}
        ], "settings": {"executionOrder": "v1", "timezone": "Europe/Berlin"}})");

    REQUIRE(saved.triggers.size() == 2);
    CHECK(saved.triggers[0].name == "Nightly");
    CHECK(saved.triggers[0].enabled);
    CHECK(saved.triggers[0].when.next(activation()) == at("2027-03-11T00:00+01:00"));
    CHECK(saved.triggers[1].name == "Old");
    CHECK_FALSE(saved.triggers[1].enabled);
    CHECK_THAT(refusal(R"({"nodes": [{"type": "n8n-nodes-base.gmail"}]})"),
               starts_with("nodes: there is no Schedule Trigger"));
}

TEST_CASE("n8n: a tick waits for the last run to end") {
    deployed flow{with_rules(R"({"field": "hours"})")};
    flow.stays_busy = true;
    flow.jobs.run_until(activation() + 3h);

    CHECK(flow.status().waiting == 2);
    CHECK(flow.status().counts.skipped == 0);
    flow.jobs.stop();
}

TEST_CASE("n8n: misfirePolicy and its grace period decide on a late tick") {
    const auto [settings, late, runs] = GENERATE(table<std::string, std::chrono::seconds, std::size_t>({
        {R"({})", 59s, 1},
        {R"({})", 60s, 0},
        {R"({"misfirePolicy": "skip", "misfireGraceSeconds": 0})", 60s, 0},
        {R"({"misfireGraceSeconds": 600})", 599s, 1},
        {R"({"misfireGraceSeconds": 10})", 10s, 0},
        {R"({"misfirePolicy": "coalesce"})", 80h, 1},
        {R"({"misfirePolicy": "coalesce_owner"})", 80h, 1},
    }));
    CAPTURE(settings, late.count());
    const json node{{"type", "n8n-nodes-base.scheduleTrigger"}, {"parameters", json::parse(settings)}};
    CHECK(runs_when_late(json{{"nodes", {node}}}.dump(), late) == runs);
}

TEST_CASE("n8n: nodes that fall due together each get their run") {
    const std::size_t count = GENERATE(2U, 150U);
    const json node{{"type", "n8n-nodes-base.scheduleTrigger"}};
    deployed flow{json{{"nodes", std::vector<json>(count, node)}}.dump()};
    flow.stays_busy = true;
    flow.jobs.run_until(at("2027-03-11T00:00Z"));
    flow.stays_busy = false;
    flow.unfinished.at(0).succeed();
    flow.jobs.poll();

    CHECK(flow.outputs.size() == count);
    CHECK(flow.status().counts.skipped == 0);
}

TEST_CASE("n8n: a run's output, in the scheduler's zone if the workflow names none") {
    deployed flow{
        with_rules(R"({"field": "months", "triggerAtDayOfMonth": 2, "triggerAtHour": 13, "triggerAtMinute": 5})"),
        nf::zone::locate("Europe/Berlin").value()};
    flow.jobs.run_until(at("2027-04-03"));

    CHECK(json(flow.outputs) == json::parse(R"json([{
        "timestamp": "2027-04-02T13:05:00.000+02:00", "Readable date": "April 2nd 2027, 1:05:00 pm",
        "Readable time": "1:05:00 pm", "Day of week": "Friday", "Year": "2027", "Month": "April", "Day of month": "02",
        "Hour": "13", "Minute": "05", "Second": "00", "Timezone": "Europe/Berlin (UTC+02:00)"}])json"));
}

TEST_CASE("n8n: dates are spelt as Moment.js spells them") {
    const auto [zone_name, time, readable, zone_text] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"UTC", "2027-01-01T00:00:00.000+00:00", "January 1st 2027, 12:00:00 am", "UTC (UTC+00:00)"},
            {"UTC", "2027-01-11T12:00:09.250+00:00", "January 11th 2027, 12:00:09 pm", "UTC (UTC+00:00)"},
            {"Asia/Kolkata", "2027-05-13T11:59:59.000+05:30", "May 13th 2027, 11:59:59 am", "Asia/Kolkata (UTC+05:30)"},
            {"America/Lima", "2027-05-23T23:00:00.000-05:00", "May 23rd 2027, 11:00:00 pm", "America/Lima (UTC-05:00)"},
        }));
    const json output = nf::output(saved_from(in_export("{}", zone_name)), {.scheduled_at = at(time)});

    CHECK(output["timestamp"] == time);
    CHECK(output["Readable date"] == readable);
    CHECK(output["Timezone"] == zone_text);
}
