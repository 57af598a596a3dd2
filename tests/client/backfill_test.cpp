// The test tagged [.long] runs only when asked for: `client_test [long]`.

#include <iostream>
#include <optional>

#include "support/service.hpp"

namespace {

using instants = std::vector<nf::instant>;

instants hours_between(nf::instant first, nf::instant last) {
    instants hours;
    for (nf::instant hour = first; hour <= last; hour += 1h) {
        hours.push_back(hour);
    }
    return hours;
}

instants ticks_of(const std::vector<nf::run>& runs) {
    instants ticks;
    for (const nf::run& run : runs) {
        ticks.push_back(run.scheduled_at);
    }
    return ticks;
}

/// Backfills an hourly job in Berlin over `ranges`. Each run lasts `length`, and every `runs_per_life` runs the program
/// restarts in the middle of one.
void backfill_through_restarts(const scratch_database& database,
                               const std::vector<std::pair<std::string, std::string>>& ranges,
                               std::chrono::seconds length, std::size_t runs_per_life) {
    std::optional<service> app{std::in_place, database};
    app->ops.create({{{.when = "CRON_TZ=Europe/Berlin 0 * * * *"}}, {"slow"}, {.name = "sync"}}).value();
    instants owed;
    for (const auto& [from, to] : ranges) {
        const instants hours = hours_between(at(from), at(to));
        CHECK(app->ops.backfill("sync", at(from), at(to)).value() == hours.size());
        owed.insert(owed.end(), hours.begin(), hours.end());
    }

    instants backfilled;
    instants live;
    std::chrono::milliseconds time{};
    std::chrono::milliseconds worst_lateness{};
    std::size_t restarts = 0;
    for (app->poll(); !app->tokens.empty(); app->finish()) {
        REQUIRE(app->tokens.size() == 1);
        const nf::run run = app->runs.back();
        if (app->runs.size() > runs_per_life) {
            app.emplace(database, time);
            ++restarts;
            REQUIRE(app->runs.at(0).id == run.id);
        }
        (run.backfill ? backfilled : live).push_back(run.scheduled_at);
        worst_lateness = std::max(worst_lateness, run.backfill ? 0ms : run.started_at - run.scheduled_at);
        app->run_to(time += length);
    }

    CHECK(backfilled == owed);
    CHECK(live == hours_between(midnight + 1h, midnight + time));
    CHECK(worst_lateness < length);  // A live tick waits for the one run that has the job's slot, and for no other.
    CHECK(app->ops.job("sync").value().status.counts == nf::counts{.succeeded = owed.size() + live.size()});
    std::cout << database.name() << ": " << backfilled.size() << " ticks backfilled through " << restarts
              << " restarts; " << live.size() << " live ticks, at most " << worst_lateness.count() << " ms late\n";
}

}  // namespace

TEST_CASE("a backfill runs each tick of the triggers that are on, both ends included, in order") {
    FOR_EACH_STORE(database);
    service app{database};
    const nf::job_definition job{{{.name = "hour", .when = "0 * * * *"},
                                  {.name = "half", .when = "30 * * * *"},
                                  {.name = "off", .when = "15 * * * *", .enabled = false}},
                                 {"quick"},
                                 {.name = "sync", .max_waiting = 0, .deadline = 1min, .max_runs = 1}};
    app.ops.create(job).value();

    CHECK(app.ops.backfill("sync", midnight - 3h, midnight - 2h).value() == 3);

    app.poll();
    REQUIRE(ticks_of(app.runs) == instants{midnight - 3h, midnight - 150min, midnight - 2h});
    CHECK(app.runs[1].trigger_name == "half");
    CHECK(app.runs[1].backfill);
    CHECK(app.info(app.runs[1].id).backfill);
    CHECK(app.ops.job("sync").value().status.next_fire == midnight + 30min);
}

TEST_CASE("a backfill is cut off at now, and a scheduler can ask for one too") {
    FOR_EACH_STORE(database);
    service app{database, 30min};
    app.ops.create(hourly("quick", {.name = "sync"})).value();

    CHECK(app.ops.backfill("sync", midnight + 1h, midnight + 9h).value() == 0);
    CHECK(app.program->backfill(app.program.id("sync"), midnight - 1h, midnight + 9h).value() == 2);

    app.run_to(1h);
    CHECK(ticks_of(app.runs) == hours_between(midnight - 1h, midnight + 1h));
}

TEST_CASE("a backfill keeps to max_concurrent, and cancelling the job calls off the rest") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync", .max_concurrent = 3})).value();
    app.ops.backfill("sync", midnight - 10h, midnight - 1h).value();

    CHECK(app.poll().size() == 3);
    CHECK(app.ops.health().value().waiting == 7);
    CHECK(app.ops.health().value().oldest_wait == 0ms);
    CHECK(app.finish().size() == 3);
    app.ops.cancel("sync").value();
    CHECK(app.finish() == nothing);
    CHECK(app.ops.job("sync").value().status.counts.total() == 10);
}

TEST_CASE("a long backfill that is cancelled is one record, and leaves the job its history") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync"})).value();
    app.ops.backfill("sync", midnight - 100h, midnight - 1h).value();
    app.poll();
    app.finish();

    app.ops.cancel("sync").value();
    CHECK(app.finish() == nothing);

    const std::vector<nf::run_record> history = app.program->history(app.program.id("sync"));
    REQUIRE(history.size() == 3);
    CHECK(history[1].scheduled_at == midnight - 98h);
    CHECK(history[1].last_scheduled_at == midnight - 1h);
    CHECK(history[1].ticks == 98);
    CHECK(app.ops.job("sync").value().status.counts == nf::counts{.succeeded = 2, .cancelled = 98});
    CHECK(app.ops.health().value().waiting == 0);
}

TEST_CASE("a backfill loses no tick to a live one, whatever when_busy says, and skips no live one") {
    FOR_EACH_STORE(database);
    const nf::when_busy choice = GENERATE(nf::when_busy::skip, nf::when_busy::wait, nf::when_busy::replace);
    CAPTURE(choice);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync", .when_busy = choice})).value();
    app.ops.backfill("sync", midnight - 2h, midnight - 1h).value();
    app.run_to(1h);

    CHECK_FALSE(app.tokens.at(0).stop_requested());
    while (!app.finish().empty()) {
    }

    CHECK(ticks_of(app.runs) == instants{midnight - 2h, midnight + 1h, midnight - 1h});
}

TEST_CASE("a backfill outlasts an edit of its job, and a pause") {
    FOR_EACH_STORE(database);
    service app{database};
    app.ops.create(hourly("slow", {.name = "sync"})).value();
    app.ops.backfill("sync", midnight - 4h, midnight - 1h).value();
    app.poll();

    app.ops.pause("sync").value();
    app.finish();
    app.ops.put({{{.when = "@daily"}}, {"quick", "new"}, {.name = "sync"}}).value();
    app.finish();

    CHECK(ticks_of(app.runs) == hours_between(midnight - 4h, midnight - 1h));
    CHECK(app.runs.back().payload == "new");
}

TEST_CASE("a backfill over both DST changes runs each tick once and in order through restarts, behind live ticks") {
    FOR_EACH_STORE(database);
    backfill_through_restarts(database,
                              {{"2023-03-26T00:00:00+01:00", "2023-03-26T23:00:00+02:00"},
                               {"2023-10-29T00:00:00+02:00", "2023-10-29T23:00:00+01:00"}},
                              7min, 10);
}

TEST_CASE("a backfill of a year of hourly ticks does so too", "[.long]") {
    FOR_EACH_STORE(database);
    backfill_through_restarts(database, {{"2023-01-01T00:00:00+01:00", "2023-12-31T23:00:00+01:00"}}, 7s, 250);
}
