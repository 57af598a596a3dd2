#include "helpers.hpp"

namespace {

json n8n_node(const std::string& type, const std::string& parameters, const std::string& name = "Start") {
    return {{"name", name}, {"type", "n8n-nodes-base." + type}, {"parameters", json::parse(parameters)}};
}

json n8n_workflow(const std::vector<json>& nodes, const std::string& name = "Report") {
    return {{"name", name}, {"active", false}, {"isArchived", false}, {"nodes", nodes}, {"settings", json::object()}};
}

std::vector<std::string> names_in(const nf::saved_trigger& saved) {
    std::vector<std::string> names(saved.triggers.size());
    std::ranges::transform(saved.triggers, names.begin(), &nf::trigger::name);
    return names;
}

}  // namespace

TEST_CASE("n8n: the Cron node, in each mode and with its defaults") {
    // clang-format off
    const auto [items, expected] = GENERATE(table<std::string, std::string>({
        {R"({})",                                                 "03-10T14:00 03-11T14:00 03-12T14:00"},
        {R"({"hour": 8, "minute": 30})",                          "03-11T08:30 03-12T08:30 03-13T08:30"},
        {R"({"mode": "everyMinute"})",                            "03-10T10:08 03-10T10:09 03-10T10:10"},
        {R"({"mode": "everyHour", "minute": 5})",                 "03-10T11:05 03-10T12:05 03-10T13:05"},
        {R"({"mode": "everyWeek"})",                              "03-15T14:00 03-22T14:00 03-29T14:00"},
        {R"({"mode": "everyWeek", "weekday": "0", "hour": 6})",   "03-14T06:00 03-21T06:00 03-28T06:00"},
        {R"({"mode": "everyMonth"})",                             "04-01T14:00 05-01T14:00 06-01T14:00"},
        {R"({"mode": "everyMonth", "dayOfMonth": 31})",           "03-31T14:00 05-31T14:00 07-31T14:00"},
        {R"({"mode": "everyX"})",                                 "03-10T12:00 03-10T14:00 03-10T16:00"},
        {R"({"mode": "everyX", "value": 5})",                     "03-10T15:00 03-10T20:00 03-11T00:00"},
        {R"({"mode": "everyX", "value": 45, "unit": "minutes"})", "03-10T10:45 03-10T11:00 03-10T11:45"},
        {R"({"mode": "everyX", "value": 90, "unit": "minutes"})", "03-10T11:00 03-10T12:00 03-10T13:00"},
        {R"({"mode": "custom"})",                                 "03-10T10:07:13 03-10T10:07:14 03-10T10:07:15"},
        {R"({"mode": "custom", "cronExpression": "0 0 9 1-31 * 1 "})", "03-15T09:00 03-22T09:00 03-29T09:00"},
        {R"({"hour": "={{ $vars.hour }}"}, {"hour": 17})",        "03-10T17:00 03-11T09:00 03-11T17:00"},
    }));
    // clang-format on
    CAPTURE(items);
    const std::string parameters = R"({"triggerTimes": {"item": [)" + items + "]}}";
    CHECK(fires(parameters) == expected);
    CHECK(fires(n8n_node("cron", parameters).dump()) == expected);
    CHECK(fires(n8n_workflow({n8n_node("cron", parameters)}).dump()) == expected);
}

TEST_CASE("n8n: the Interval node counts elapsed time from activation") {
    // clang-format off
    const auto [parameters, expected] = GENERATE(table<std::string, std::string>({
        {R"({})",                                  "03-10T10:07:13.345 03-10T10:07:14.345 03-10T10:07:15.345"},
        {R"({"interval": 45})",                    "03-10T10:07:57.345 03-10T10:08:42.345 03-10T10:09:27.345"},
        {R"({"unit": "minutes"})",                 "03-10T10:08:12.345 03-10T10:09:12.345 03-10T10:10:12.345"},
        {R"({"interval": 48, "unit": "hours"})",   "03-12T10:07:12.345 03-14T10:07:12.345 03-16T10:07:12.345"},
    }));
    // clang-format on
    CHECK(fires(n8n_workflow({n8n_node("interval", parameters)}).dump(), in_zone("America/New_York")) == expected);
}

TEST_CASE("n8n: a bad value in an older node is named") {
    // clang-format off
    const auto [type, parameters, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"cron", R"({"triggerTimes": {"item": [{"mode": "everyYear"}]}})",         "triggerTimes.item[0].mode: 'everyYear' is not allowed; write everyMinute,"},
        {"cron", R"({"triggerTimes": {"item": [{"hour": 24}]}})",                  "triggerTimes.item[0].hour: 24 is not allowed"},
        {"cron", R"({"triggerTimes": {"item": [{"mode": "everyX", "value": 0}]}})", "triggerTimes.item[0].value: 0 is not allowed"},
        {"cron", R"({"triggerTimes": {"items": [{}]}})",                           "triggerTimes.items: unknown key; did you mean 'item'?"},
        {"interval", R"({"interval": 597, "unit": "hours"})",                      "interval: 597 is not allowed; write a whole number in the range 1-596"},
        {"interval", R"({"unit": "days"})",                                        "unit: 'days' is not allowed; write seconds, minutes or hours"},
    }));
    // clang-format on
    CHECK_THAT(refusal(n8n_node(type, parameters).dump()), starts_with("parameters." + expected));
}

TEST_CASE("n8n: older nodes fire beside a Schedule Trigger, and hand on an empty object") {
    deployed flow{n8n_workflow({n8n_node("cron", R"({"triggerTimes": {"item": [{}]}})", "Cron"),
                                n8n_node("interval", R"({"interval": 10, "unit": "hours"})", "Interval"),
                                n8n_node("scheduleTrigger", R"({"rule": {}})", "Schedule")})
                      .dump()};
    flow.jobs.run_until(at("2027-03-11T00:00Z"));

    CHECK(names_in(flow.saved) == std::vector<std::string>{"Cron", "Interval", "Schedule"});
    REQUIRE(flow.outputs.size() == 3);
    CHECK(flow.outputs[0] == json::object());
    CHECK(flow.outputs[1] == json::object());
    CHECK(flow.outputs[2]["Day of week"] == "Thursday");
}

TEST_CASE("n8n: a node fires as in n8n, with a warning of each key that does nothing there") {
    // clang-format off
    const auto [type, parameters, first_fire, warning] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"scheduleTrigger", R"({"rule": {"interval": [{"field": "hours", "minutesInterval": 30}]}})", "03-10T11:00", "rule.interval[0].minutesInterval: n8n does not read this key with field 'hours'"},
        {"scheduleTrigger", R"({"rule": {"interval": [{"hoursInterval": 6}]}})",   "03-11T00:00", "rule.interval[0].hoursInterval: n8n does not read this key with field 'days'"},
        {"scheduleTrigger", R"({"rule": {"cronExpression": "0 9 * * *"}})",        "03-11T00:00", "rule.cronExpression: n8n does not read this key here"},
        {"scheduleTrigger", R"({"rule": {}, "timezone": "Asia/Tokyo"})",           "03-11T00:00", "timezone: n8n does not read this key here"},
        {"scheduleTrigger", R"({"rule": {"interval": []}})",                       "",            "rule.interval: there is no rule, so this node never fires"},
        {"cron", R"({"triggerTimes": {"item": [{"mode": "everyHour", "hour": 9}]}})", "03-10T11:00", "triggerTimes.item[0].hour: n8n does not read this key with mode 'everyHour'"},
        {"cron", R"({})",                                                          "",            "triggerTimes.item: there is no rule, so this node never fires"},
    }));
    // clang-format on
    const std::string text = n8n_workflow({n8n_node(type, parameters)}).dump();
    CHECK(fires(text).substr(0, 11) == first_fire);
    CHECK(warnings(text) == "nodes[0].parameters." + warning);
}

TEST_CASE("n8n: a key that belongs further in gets a warning, and a host's own key does not") {
    CHECK(warnings(R"({"rule": {}, "triggerAtHour": 9, "owner": "ops"})") ==
          "triggerAtHour: n8n does not read this key here");
    CHECK(warnings(R"({"parameters": {"rule": {}}, "misfirePolicy": "coalesce", "position": [0, 0]})") ==
          "misfirePolicy: n8n does not read this key here");
}

TEST_CASE("n8n: what the editor saves gets no warning") {
    const std::string parameters = R"({"notice": "", "options": {}, "skipDurableScheduler": true,
        "misfirePolicy": "skip", "rule": {"interval": [{"field": "weeks", "triggerAtDay": [1], "triggerAtHour": 8}]}})";
    CHECK(warnings(n8n_workflow({n8n_node("scheduleTrigger", parameters)}).dump()).empty());
}

TEST_CASE("n8n: a mistake in a disabled node stops no other") {
    json unfinished = n8n_node("scheduleTrigger", R"({"rule": {"interval": [{"field": "cronExpression"}]}})");
    unfinished["disabled"] = true;
    const std::string text = n8n_workflow({n8n_node("scheduleTrigger", "{}"), unfinished}).dump();

    CHECK(fires(text) == "03-11T00:00 03-12T00:00 03-13T00:00");
    CHECK_THAT(warnings(text), starts_with("nodes[1]: this node is switched off, and could not fire"));
}

TEST_CASE("n8n: in a list of workflows, those that are archived or have no schedule are passed over") {
    const json daily = n8n_node("scheduleTrigger", "{}");
    json unscheduled = n8n_workflow({n8n_node("webhook", "{}")});
    unscheduled["settings"]["timezone"] = "Moon/Tycho";
    json archived = n8n_workflow({daily});
    archived["isArchived"] = true;
    json in_tokyo = n8n_workflow({daily}, "Backup");
    in_tokyo["settings"]["timezone"] = "Asia/Tokyo";

    const nf::saved_trigger saved =
        saved_from(json{unscheduled, n8n_workflow({daily}), archived, n8n_workflow({}), in_tokyo}.dump());

    REQUIRE(names_in(saved) == std::vector<std::string>{"Report: Start", "Backup: Start"});
    CHECK(saved.triggers[0].when.next(activation()) == at("2027-03-11T00:00Z"));
    CHECK(saved.triggers[1].when.next(activation()) == at("2027-03-11T00:00+09:00"));
    CHECK_THAT(refusal(json{unscheduled, archived}.dump()), starts_with("each workflow is archived, or has no"));
    CHECK_FALSE(saved_from(archived.dump()).triggers.at(0).enabled);
    CHECK(warnings(archived.dump()) == "isArchived: an archived workflow does not fire");
}
