// The fixtures version-1-killed.* are what a program left when it got SIGKILL at 03:01, on the day that `midnight`
// starts. Its rules fire on that day only, unless they say "@".
//
//     job          schedule          options                                     at the kill
//     code         1, 2, 3           in code                                     01:00 runs, two skipped
//     overlapping  one: 1; two: 2    max_concurrent 2, a third trigger off       both run
//     backlog      02:00 to 02:50    catch_up all                                02:00 runs, five wait
//     retrying     1                 4 attempts, 30 minutes, factor 6            in the pause after attempt 2
//     manual       none              wait, max_waiting 2                         one runs, two wait, all from 01:45
//     limited      1, 6 to 11        all, at most 3; jitter; 5 runs; history 2   one has run
//     strict       6, 7, 8           replace, latest, deadline, timeout          none has run
//     fired        once, 00:30                                                   finished
//     armed        once, 03:30
//     paused       @hourly                                                       paused after one run
//     interval     @every 150m       added at 00:00:07                           one has run

#include <algorithm>
#include <filesystem>
#include <map>

#include "store/support/host.hpp"

namespace killed_fixture {
namespace {

nf::store open_killed(const scratch_database& database) {
    if (database.is_sqlite()) {
        std::filesystem::copy_file(NEXTFIRE_FIXTURES "/version-1-killed.db", database.address());
    } else {
        database.sql(read_file(NEXTFIRE_FIXTURES "/version-1-killed.sql"));
    }
    return open_store(database.address());
}

/// The program that was killed, started again at 04:00. Only the runs of "strict" are slow now.
class next_life {
public:
    std::map<std::string, std::vector<nf::run>> runs;
    std::vector<nf::completion> tokens;
    host program;

    explicit next_life(const nf::store& store) : program{store, 4h} {
        const auto work = [this](const nf::run& run) -> nf::result<void> {
            runs[run.job_name].push_back(run);
            if (run.job_name == "strict") {
                tokens.push_back(run.defer());
            }
            return run.job_name == "retrying" ? nf::error{"no route"} : nf::result<void>{};
        };
        for (const char* handler : {"slow", "quick", "failing"}) {
            program->handle(handler, work);
        }
        program->add("0 1,2,3 1 3 *", work, {.name = "code"});
    }

    /// A job's runs so far, each as "01:00:00" with any attempt past the first.
    lines ticks(const std::string& job) {
        lines all;
        for (const nf::run& run : runs[job]) {
            const std::string attempt = run.attempt > 1 ? " attempt " + std::to_string(run.attempt) : "";
            all.push_back(nf::to_iso(run.scheduled_at).substr(11, 8) + attempt);
        }
        return all;
    }
};

}  // namespace

TEST_CASE("a version 1 store whose program was killed keeps every job, switch, count, record and fact") {
    FOR_EACH_STORE(database);
    const nf::store store = open_killed(database);
    lines names = store.job_names().value();
    std::sort(names.begin(), names.end());
    CHECK(names == lines{"armed", "backlog", "code", "fired", "interval", "limited", "manual", "overlapping", "paused",
                         "retrying", "strict"});
    CHECK(store.remember("deployed", "today").value() == "2024-03-01");

    next_life life{store};
    host& program = life.program;

    CHECK(program.status("code").counts == nf::counts{.skipped = 2});
    CHECK(program.status("fired").state == nf::job_state::finished);
    CHECK(program.status("paused").state == nf::job_state::paused);
    CHECK(program.status("paused").counts == nf::counts{.succeeded = 1});
    CHECK(program.status("interval").next_fire == midnight + 5h + 7s);
    const std::vector<nf::trigger_status> triggers = program->triggers(program.id("overlapping"));
    REQUIRE(triggers.size() == 3);
    CHECK(triggers[1].when == nf::schedule{"CRON_TZ=Asia/Tokyo 0 11 1 3 *"});
    CHECK_FALSE(triggers[2].enabled);
    CHECK(store.history("fired").value() == std::vector<nf::run_record>{{.scheduled_at = midnight + 30min,
                                                                         .attempt = 1,
                                                                         .started_at = midnight + 30min,
                                                                         .last_scheduled_at = midnight + 30min}});
}

TEST_CASE("a version 1 store whose program was killed keeps every unfinished tick") {
    FOR_EACH_STORE(database);
    next_life life{open_killed(database)};

    life.program.run_to(5h);

    CHECK(life.ticks("code") == lines{"01:00:00 attempt 2"});
    REQUIRE(life.ticks("overlapping") == lines{"01:00:00 attempt 2", "02:00:00 attempt 2"});
    CHECK(life.runs["overlapping"][1].trigger_name == "two");
    CHECK(life.runs["overlapping"][1].payload == "bytes\0\xff"s);
    CHECK(life.ticks("backlog") ==
          lines{"02:00:00 attempt 2", "02:10:00", "02:20:00", "02:30:00", "02:40:00", "02:50:00"});
    CHECK(life.ticks("retrying") == lines{"01:00:00 attempt 3"});
    REQUIRE(life.ticks("manual") == lines{"01:45:00 attempt 2", "01:45:00", "01:45:00"});
    CHECK(life.runs["manual"][2].manual);
    CHECK(life.ticks("armed") == lines{"03:30:00"});
    CHECK(life.ticks("fired").empty());
    CHECK(life.ticks("paused").empty());
    CHECK(life.program.events(nf::event_kind::load_failed).empty());
}

TEST_CASE("a version 1 store whose program was killed keeps the options of its jobs") {
    FOR_EACH_STORE(database);
    next_life life{open_killed(database)};
    host& program = life.program;
    program.run_to(5h);

    SECTION("retry") {
        program.run_to(48h);
        REQUIRE(life.ticks("retrying") == lines{"01:00:00 attempt 3", "01:00:00 attempt 4"});
        CHECK(life.runs["retrying"][1].started_at - life.runs["retrying"][0].started_at == 18h);
        CHECK(program.status("retrying").counts == nf::counts{.failed = 1});
    }
    SECTION("catch_up, max_catch_up, deadline, jitter, max_runs and history") {
        program.poll_at(10h + 30min);
        program.run_to(12h);
        REQUIRE(life.ticks("limited") == lines{"08:00:00", "09:00:00", "10:00:00", "11:00:00"});
        CHECK(life.runs["limited"].back().iteration == 5);
        CHECK(life.runs["limited"].back().started_at > midnight + 11h);
        CHECK(program.status("limited").state == nf::job_state::finished);
        CHECK(program->history(program.id("limited")).size() == 2);
        CHECK(program.status("strict").counts == nf::counts{.missed = 3});
    }
    SECTION("when_busy") {
        program.run_to(7h + 1min);
        REQUIRE(life.ticks("strict") == lines{"06:00:00"});
        CHECK(life.tokens[0].stop_requested());
    }
    SECTION("timeout") {
        program.run_to(6h);
        program->pause(program.id("strict"));
        program.run_to(7h + 29min);
        CHECK_FALSE(life.tokens.at(0).stop_requested());
        program.run_to(7h + 30min);
        CHECK(life.tokens.at(0).stop_requested());
    }
}

}  // namespace killed_fixture
