#include "helpers.hpp"

TEST_CASE("status, upcoming fires and history convert to JSON") {
    simulation jobs{nf::manual_clock{activation()}, {}};
    jobs.on_event([](const nf::event& /*failure*/) {});
    const auto fail = []() -> nf::result<void> { return nf::error{"bad \xFF byte"}; };
    const nf::job_id id = jobs.add(nf::trigger{.name = "noon", .when = "0 12 * * *"}, fail, {.name = "sync"});
    jobs.run_until(at("2027-03-11"));

    CHECK(json(jobs.statuses()) == json::parse(R"([{
        "name": "sync", "state": "waiting", "next_fire": "2027-03-11T12:00:00Z", "running": 0, "waiting": 0,
        "counts": {"succeeded": 0, "failed": 1, "timed_out": 0, "cancelled": 0, "skipped": 0, "missed": 0}}])"));
    CHECK(json(jobs.triggers(id))[0]["schedule"] == "0 12 * * *");
    CHECK(json(jobs.upcoming(1)) ==
          json::parse(R"([{"at": "2027-03-11T12:00:00Z", "job": "sync", "trigger": "noon"}])"));
    CHECK(json(jobs.history(id)) == json::parse(R"([{
        "scheduled_at": "2027-03-10T12:00:00Z", "last_scheduled_at": "2027-03-10T12:00:00Z", "ticks": 1,
        "outcome": "failed", "trigger": "noon", "manual": false, "attempt": 1, "started_at": "2027-03-10T12:00:00Z",
        "duration_ms": 0, "error": "bad \ufffd byte", "backfill": false, "output": "", "earlier_errors": []}])"));

    jobs.pause(id);
    CHECK(json(jobs.status(id).value())["next_fire"].is_null());
}
