// A client's results, records and events as JSON.

#include <algorithm>

#include "helpers.hpp"

TEST_CASE("a run's id is a number, or null if it names none, and its state is a word") {
    CHECK(json(nf::run_id{7}).dump() == "7");
    CHECK(json(nf::run_id{-7}).dump() == "-7");
    CHECK(json(nf::run_id{}).is_null());
    CHECK(json(std::vector{nf::run_state::waiting, nf::run_state::running, nf::run_state::ended}).dump() ==
          R"(["waiting","running","ended"])");
}

TEST_CASE("a run has each of its members by name") {
    const nf::run_info run{.id = {7},
                           .state = nf::run_state::ended,
                           .outcome = nf::outcome::timed_out,
                           .job = "sync",
                           .trigger = "am",
                           .handler = "copy",
                           .payload = "table 3",
                           .key = "copy 3",
                           .group = "tenant",
                           .priority = -2,
                           .manual = true,
                           .scheduled_at = at("2027-03-10T09:00Z"),
                           .last_scheduled_at = at("2027-03-10T09:01Z"),
                           .ticks = 2,
                           .ready_at = at("2027-03-10T09:02Z"),
                           .attempt = 3,
                           .started_at = at("2027-03-10T09:03:00.250Z"),
                           .duration = 4s,
                           .member = 9'007'199'254'740'993,
                           .error = "too slow",
                           .output = "7 rows",
                           .earlier_errors = {"refused", "no route"}};

    CHECK(json(run) == json::parse(R"({
        "id": 7, "state": "ended", "outcome": "timed_out", "job": "sync", "trigger": "am", "handler": "copy",
        "payload": "table 3", "key": "copy 3", "group": "tenant", "priority": -2, "manual": true, "backfill": false,
        "scheduled_at": "2027-03-10T09:00:00Z", "last_scheduled_at": "2027-03-10T09:01:00Z", "ticks": 2,
        "ready_at": "2027-03-10T09:02:00Z", "attempt": 3, "started_at": "2027-03-10T09:03:00.250Z",
        "duration_ms": 4000, "member": "9007199254740993", "error": "too slow", "output": "7 rows",
        "earlier_errors": ["refused", "no route"]})"));
}

TEST_CASE("what a run does not have yet is null, and a list with nothing in it is still a list") {
    const json run(nf::run_info{});

    for (const char* key : {"outcome", "ready_at", "started_at", "member"}) {
        CHECK(run.at(key).is_null());
    }
    CHECK(run.at("earlier_errors") == json::array());
    CHECK(json(nf::store_health{}).at("members") == json::array());
    CHECK(json(nf::job_definition{}).at("triggers") == json::array());
}

TEST_CASE("a job has its definition, with every option, and its status") {
    const nf::job_options options{.name = "sync",
                                  .enabled = false,
                                  .max_concurrent = 2,
                                  .when_busy = nf::when_busy::replace,
                                  .max_waiting = 3,
                                  .catch_up = nf::catch_up::latest,
                                  .max_catch_up = 4,
                                  .deadline = 5s,
                                  .timeout = 6s,
                                  .jitter = 7s,
                                  .max_runs = 8,
                                  .retry = {.max_attempts = 9, .delay = 10s, .factor = 1.5, .max_delay = 11s},
                                  .history = 12,
                                  .grace = 13s,
                                  .group = "tenant",
                                  .priority = 14};
    const nf::trigger morning{.name = "am", .when = "0 9 * * *", .since = at("2027-03-10T00:00Z")};
    const nf::job_info job{
        "sync", {{morning}, {"copy", "table 3"}, options}, {.name = "sync", .waiting = 1}, nf::outcome::timed_out};

    CHECK(json(job) == json{{"name", "sync"},
                            {"definition", job.definition},
                            {"status", job.status},
                            {"last_outcome", "timed_out"},
                            {"has_member", false}});
    CHECK(json(job.definition) == json::parse(R"({
        "triggers": [{"name": "am", "schedule": "0 9 * * *", "description": "At 09:00 every day", "enabled": true,
                      "since": "2027-03-10T00:00:00Z"}],
        "handler": "copy", "payload": "table 3",
        "options": {
            "name": "sync", "enabled": false, "max_concurrent": 2, "when_busy": "replace", "max_waiting": 3,
            "catch_up": "latest", "max_catch_up": 4, "deadline_ms": 5000, "timeout_ms": 6000, "jitter_ms": 7000,
            "max_runs": 8, "retry": {"max_attempts": 9, "delay_ms": 10000, "factor": 1.5, "max_delay_ms": 11000},
            "history": 12, "grace_ms": 13000, "group": "tenant", "priority": 14}})"));
}

TEST_CASE("an option that is not set is null, and a count with no limit is unlimited") {
    CHECK(json(nf::job_options{}) == json::parse(R"({
        "name": "", "enabled": true, "max_concurrent": 1, "when_busy": "skip", "max_waiting": 100, "catch_up": "none",
        "max_catch_up": 1000, "deadline_ms": null, "timeout_ms": null, "jitter_ms": 0, "max_runs": "unlimited",
        "retry": {"max_attempts": 1, "delay_ms": 1000, "factor": 2, "max_delay_ms": null},
        "history": 16, "grace_ms": 300000, "group": "", "priority": 0})"));
}

TEST_CASE("a store's health has its members, whose ids are text") {
    const nf::member_info member{9'007'199'254'740'993, "web-1", 4242, true, 2, {"copy", "email"}};

    CHECK(json(nf::store_health{{member}, 5, 2, 1, 6s, {"fax"}}) == json::parse(R"({
        "members": [{"id": "9007199254740993", "host": "web-1", "process": 4242, "leaving": true, "running": 2,
                     "handlers": ["copy", "email"]}],
        "waiting": 5, "running": 2, "overdue": 1, "oldest_wait_ms": 6000, "unhandled": ["fax"]})"));
}

TEST_CASE("a run's events have its id, and its record as far as that is known") {
    json events;
    simulation jobs{nf::manual_clock{activation()}, {}};
    jobs.on_event([&events](const nf::event& event) { events.push_back(event); });
    nf::run_id id;
    const auto fail_first = [&id](const nf::run& run) -> nf::result<void> {
        id = run.id;
        run.set_output("7 rows");
        return run.attempt == 1 ? nf::error{"no route"} : nf::result<void>{};
    };
    const nf::job_id job = jobs.add("0 9 * * *", fail_first, {.name = "sync", .retry = {.max_attempts = 2}});
    jobs.backfill(job, at("2027-03-10"), activation()).value();
    jobs.run_until(activation() + 1min);

    REQUIRE(events.size() == 4);
    CHECK(events[0]["kind"] == "started");
    CHECK(events[0]["record"]["started_at"] == "2027-03-10T10:07:12.345Z");
    CHECK(events[0]["record"].at("outcome").is_null());
    CHECK(events[1]["kind"] == "retrying");
    CHECK(events[1]["record"]["outcome"] == "failed");
    CHECK(events[3]["run"] == id.value);
    events[3].erase("run");
    CHECK(events[3] == json::parse(R"({
        "kind": "ended", "at": "2027-03-10T10:07:13.345Z", "job": "sync", "handler": "", "message": "",
        "is_problem": false,
        "record": {
            "scheduled_at": "2027-03-10T09:00:00Z", "last_scheduled_at": "2027-03-10T09:00:00Z", "ticks": 1,
            "outcome": "succeeded", "trigger": "", "manual": false, "backfill": true, "attempt": 2,
            "started_at": "2027-03-10T10:07:13.345Z", "duration_ms": 0, "error": "", "output": "7 rows",
            "earlier_errors": ["no route"]}})"));
}

TEST_CASE("an event that is about no run has a message, and no record") {
    const nf::event failed{.kind = nf::event_kind::store_failed, .at = at("2027-03-10"), .message = "disk full"};

    CHECK(json(failed) == json::parse(R"({
        "kind": "store_failed", "at": "2027-03-10T00:00:00Z", "job": "", "run": null, "handler": "",
        "message": "disk full", "is_problem": true, "record": null})"));
}

TEST_CASE("in every text, bytes that are not UTF-8 become U+FFFD, so that it can be dumped") {
    const std::string bad = "\xFF";
    const nf::run_record record{.trigger = bad, .error = bad, .output = bad, .earlier_errors = {bad}};
    const nf::run_info run{.job = bad,
                           .trigger = bad,
                           .handler = bad,
                           .payload = bad,
                           .key = bad,
                           .group = bad,
                           .error = bad,
                           .output = bad,
                           .earlier_errors = {bad}};
    const nf::job_info job{bad, {{{.name = bad}}, {bad, bad}, {.name = bad, .group = bad}}, {.name = bad}};
    const auto replaced = [](const json& value) { return std::ranges::count(value.dump(), '\xEF'); };

    CHECK(json(run)["output"] == "\xEF\xBF\xBD");
    CHECK(replaced(run) == 9);
    CHECK(replaced(job) == 7);
    CHECK(replaced(nf::event{.job_name = bad, .record = record, .message = bad, .handler = bad}) == 7);
    CHECK(replaced(nf::store_health{.members = {{.host = bad, .handlers = {bad}}}, .unhandled = {bad}}) == 3);
}
