// What is reported of a job, and the records that its ticks leave.

#include <nextfire/runtime/policy/reports.hpp>

#include "values.hpp"

namespace reports_test {

struct reported_job {
    std::vector<nf::trigger> given{{.when = "0 * * * *"}};
    std::string name{};
    nf::job_id id{};
    nf::job_options options{};
    job_load load{};
    bool paused = false;
    bool is_armed = true;
    job_timing timing = added(given);

    [[nodiscard]] job_view<trigger_state> view() const {
        return {id, name, timing.triggers, options, load, paused, is_armed};
    }
};

/// The job's state and next fire.
std::string summary(const reported_job& job, std::uint64_t held = 0, bool is_driven = true) {
    const nf::job_status status = status_of(job.view(), {}, held, is_driven);
    return std::string{to_string(status.state)} + " " + shown(status.next_fire.value_or(never));
}

lines upcoming(const std::vector<reported_job>& jobs, std::size_t count) {
    fire_merger merger{count, {}};
    for (const reported_job& job : jobs) {
        for (const trigger_state& trigger : job.timing.triggers) {
            merger.add(job.view(), trigger);
        }
    }
    lines all;
    for (const nf::upcoming_fire& fire : merger.finish()) {
        all.push_back(shown(fire.at) + " " + fire.job_name + fire.trigger_name);
    }
    return all;
}

TEST_CASE("a job is paused, running, finished, waiting or idle: the first that applies") {
    const nf::trigger spent{.when = "0 0 30 2 *"};

    CHECK(summary({.load = {.running = 1}, .paused = true}) == "paused never");
    CHECK(summary({.given = {spent}, .paused = true}) == "paused never");
    CHECK(summary({.load = {.running = 1}}) == "running 13:00");
    CHECK(summary({.options = {.max_runs = 1}, .load = {.running = 1, .admitted = 1}}) == "running never");
    CHECK(summary({.options = {.max_runs = 1}, .load = {.admitted = 1}}) == "finished never");
    CHECK(summary({.given = {spent}}) == "finished never");
    CHECK(summary({.given = {spent}}, 0, false) == "finished never");
    CHECK(summary({}) == "waiting 13:00");
    CHECK(summary({.given = {spent, {.when = "0 15 * * *"}, {.when = "0 14 * * *"}}}) == "waiting 14:00");
    CHECK(summary({.given = {}}) == "waiting never");
    CHECK(summary({.given = {{.when = "0 * * * *", .enabled = false}}}) == "waiting never");
    CHECK(summary({}, 0, false) == "idle 13:00");
    CHECK(summary({.is_armed = false}, 0, false) == "idle never");
}

TEST_CASE("a run that waits for its group counts as waiting, and keeps its job from being finished") {
    const reported_job busy{.load = {.running = 3, .waiting = 10, .backfill_waiting = 100}};
    const nf::job_status status = status_of(busy.view(), {.failed = 7}, 1, true);

    CHECK(status.running == 2);
    CHECK(status.waiting == 111);
    CHECK(status.counts == nf::counts{.failed = 7});
    CHECK(summary({.options = {.max_runs = 1}, .load = {.running = 1, .admitted = 1}}, 1) == "waiting never");
}

TEST_CASE("a trigger shows its own switch, and a next fire only if it is armed") {
    reported_job job{
        .given = {{.name = "on", .when = "0 * * * *"}, {.name = "off", .when = "@daily", .enabled = false}}};
    const auto listed = [&job] {
        lines all;
        for (const nf::trigger_status& one : triggers_of(job.view())) {
            all.push_back(one.name + (one.enabled ? " enabled " : " disabled ") + shown(one.next_fire.value_or(never)));
        }
        return all;
    };

    CHECK(listed() == lines{"on enabled 13:00", "off disabled never"});
    CHECK(triggers_of(job.view()).at(0).when == job.given.at(0).when);
    job.paused = true;
    CHECK(listed() == lines{"on enabled never", "off disabled never"});
}

TEST_CASE("upcoming merges the ticks of all jobs, in order, and lists none that will not come") {
    const reported_job hourly{.name = "a", .id = {0, 1}};
    const reported_job once{.given = {{.when = "@once 2027-03-01T13:30:00Z"}}, .name = "b", .id = {1, 1}};
    const reported_job limited{.given = {{.name = "1", .when = "10 * * * *"}, {.name = "2", .when = "20 * * * *"}},
                               .name = "c",
                               .id = {2, 1},
                               .options = {.max_runs = 5},
                               .load = {.admitted = 2}};

    CHECK(upcoming({hourly, once}, 4) == lines{"13:00 a", "13:30 b", "14:00 a", "15:00 a"});
    CHECK(upcoming({hourly, limited}, 5) == lines{"12:10 c1", "12:20 c2", "13:00 a", "13:10 c1", "14:00 a"});
    CHECK(upcoming({once, {.paused = true}}, 4) == lines{"13:30 b"});
    CHECK(upcoming({hourly}, 0).empty());
}

TEST_CASE("a merger says when it needs no more triggers") {
    const reported_job job;
    fire_merger merger{2, {}};
    merger.add(job.view(), job.timing.triggers.at(0));

    CHECK(merger.list_until(at("13:59")));
    CHECK_FALSE(merger.list_until(at("14:00")));
}

TEST_CASE("the record of a tick that never started says what asked for it, and when it was dropped") {
    const tick_kind kind = GENERATE(tick_kind::scheduled, tick_kind::manual, tick_kind::backfill);
    const tick dropped{.at = at("12:00"), .kind = kind, .trigger_name = shared_name{"am"}};

    CHECK(record_of(dropped, nf::outcome::cancelled, at("12:05")) ==
          nf::run_record{.scheduled_at = at("12:00"),
                         .outcome = nf::outcome::cancelled,
                         .trigger = "am",
                         .manual = kind == tick_kind::manual,
                         .started_at = at("12:05"),
                         .last_scheduled_at = at("12:00"),
                         .backfill = kind == tick_kind::backfill});
}

TEST_CASE("a missed stretch is one record") {
    const tick_stretch missed{shared_name{"am"}, at("12:01"), at("12:04"), 4};

    CHECK(record_of(missed, at("12:05")) == nf::run_record{.scheduled_at = at("12:01"),
                                                           .outcome = nf::outcome::missed,
                                                           .trigger = "am",
                                                           .started_at = at("12:05"),
                                                           .last_scheduled_at = at("12:04"),
                                                           .ticks = 4});
}

TEST_CASE("consecutive skips are one record for each trigger, and one for manual runs") {
    using enum nf::outcome;

    CHECK(extends_skips({.outcome = skipped, .trigger = "am"}, "am", false));
    CHECK(extends_skips({.outcome = skipped, .manual = true}, "", true));
    CHECK_FALSE(extends_skips({.outcome = skipped, .trigger = "pm"}, "am", false));
    CHECK_FALSE(extends_skips({.outcome = skipped, .manual = true}, "", false));
    CHECK_FALSE(extends_skips({.outcome = failed, .trigger = "am"}, "am", false));
}

}  // namespace reports_test
