// What one member sees of the others, and how they share the work.

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <list>
#include <random>

#include "support/live_member.hpp"

namespace fleet_visibility {
namespace {

struct two_members {
    scratch_database database{engine::postgres};
    host a{database};
    host b{database};
};

/// Edits the jobs "0" to "3" in every way, and with `removes` also removes them and adds them again.
void edit_at_random(nf::basic_scheduler& jobs, unsigned seed, int steps, bool removes) {
    std::mt19937 random{seed};
    for (int step = 0; step < steps; ++step) {
        const std::string name = std::to_string(random() % 4);
        const nf::schedule when = nf::interval(std::chrono::milliseconds{2 + random() % 10});
        const std::optional<nf::job_id> id = jobs.find(name);
        const auto roll = random() % 6;
        if (!id) {
            static_cast<void>(jobs.try_add(when, nf::handler_call{"count"}, {.name = name}));
        } else if (roll == 0) {
            jobs.pause(*id);
            jobs.resume(*id);
        } else if (roll == 1) {
            jobs.reschedule(*id, when);
        } else if (roll == 2) {
            jobs.set_payload(*id, std::to_string(step));
        } else if (roll == 3 && removes) {
            jobs.remove(*id);
        } else {
            jobs.run_now(*id);
        }
    }
}

void check_edits_from_two_members(unsigned seed, bool removes) {
    CAPTURE(seed, removes);
    const scratch_database database{engine::postgres};
    std::atomic<std::uint64_t> calls = 0;
    std::array<live_member, 2> fleet{live_member{database.address()}, live_member{database.address()}};
    for (live_member& member : fleet) {
        member->handle("count", [&] { ++calls; });
        member->start();
    }
    const lines names{"0", "1", "2", "3"};
    for (const std::string& name : names) {
        fleet[0]->add("@every 5ms", nf::handler_call{"count"}, {.name = name});
    }
    REQUIRE(eventually([&] { return fleet[1]->find("3").has_value(); }));

    std::list<std::future<void>> editors;
    for (unsigned editor = 0; editor < 4; ++editor) {
        editors.push_back(std::async(std::launch::async, edit_at_random, std::ref(*fleet[editor % 2]),
                                     seed * 4 + editor, 100, removes));
    }
    for (std::future<void>& editor : editors) {
        editor.get();
    }
    for (live_member& member : fleet) {
        CHECK(member->drain(60s));
        member.end();
        CHECK(member.troubles() == no_lines);
    }

    if (!removes) {
        host reader{database};
        reader->handle("count", [] {});
        std::uint64_t recorded = 0;
        for (const std::string& name : names) {
            recorded += reader.status(name).counts.succeeded;
        }
        CHECK(recorded == calls);
    }
}

/// How many of 30 slow jobs that fall due together each of three members takes.
std::array<int, 3> shares_of_a_burst() {
    const scratch_database database{engine::postgres};
    std::array<std::atomic<int>, 3> started{};
    std::list<live_member> fleet;
    std::promise<void> release;  // After the fleet, so that its jobs are let go first.
    const std::shared_future<void> released = release.get_future().share();
    for (std::atomic<int>& share : started) {
        live_member& member = fleet.emplace_back(database.address());
        member->handle("slow", [&share, released] {
            ++share;
            released.wait();
        });
        member->start();
    }
    const nf::schedule when = nf::once(nf::now() + 1s);
    std::vector<nf::job_definition> definitions(30, {{{.when = when}}, {"slow"}, {}});
    for (std::size_t index = 0; index < definitions.size(); ++index) {
        definitions[index].options.name = std::to_string(index);
    }
    fleet.front()->add_all(definitions).value();

    REQUIRE(eventually([&] { return started[0] + started[1] + started[2] == 30; }));
    return {started[0], started[1], started[2]};
}

}  // namespace

TEST_CASE_METHOD(two_members, "once an add, an edit or a removal has returned, every member sees it without a poll") {
    a->handle("email", a.work());
    b->handle("email", b.work());

    const nf::job_id id = a->add("@hourly", nf::handler_call{"email"}, {.name = "job"});
    const std::optional<nf::job_id> seen = b->find("job");
    REQUIRE(seen.has_value());
    CHECK(b->statuses().size() == 1);

    a->reschedule(id, "30 * * * *");
    CHECK(b->triggers(*seen).at(0).when == nf::schedule{"30 * * * *"});
    CHECK(b->upcoming(1).at(0).at == midnight + 30min);
    a->pause(id);
    CHECK(b->status(*seen).value().state == nf::job_state::paused);
    a->remove(id);
    CHECK_FALSE(b->find("job"));
    CHECK_FALSE(b->status(*seen));
}

TEST_CASE_METHOD(two_members, "status shows the runs, the line and the counts of the whole fleet") {
    const nf::job_options options{.name = "job", .when_busy = nf::when_busy::wait};
    a->add("0 1,2 * * *", a.slow_work(), options);
    b->add("0 1,2 * * *", b.work(), options);
    a.run_to(2h);

    CHECK(b.status("job").state == nf::job_state::running);
    CHECK(b.status("job").running == 1);
    CHECK(b.status("job").waiting == 1);
    a.finish();
    a.finish();
    CHECK(b.status("job").running == 0);
    CHECK(b.status("job").counts == nf::counts{.succeeded = 2});
}

TEST_CASE_METHOD(two_members, "cancel stops a run on another member, and cancels the ticks in line") {
    const nf::job_options options{.name = "job", .when_busy = nf::when_busy::wait};
    std::vector<nf::completion> tokens;
    a->add("0 1,2,5 * * *", [&](const nf::run& run) { tokens.push_back(run.defer()); }, options);
    const nf::job_id id = b->add("0 1,2,5 * * *", b.work(), options);
    a.run_to(2h);
    b.clock.advance(2h);
    REQUIRE(tokens.size() == 1);

    CHECK(b->cancel(id));

    REQUIRE(eventually([&] {
        a.clock.advance(100ms);
        a->poll();
        return tokens[0].stop_requested();
    }));
    tokens[0].succeed();
    a->poll();
    CHECK(tokens.size() == 1);
    CHECK(b.status("job").counts == nf::counts{.cancelled = 2});
    CHECK(b.run_to(5h) == lines{"job 05:00:00"});
}

TEST_CASE("a job made at run time cannot take the name of one that calls another handler") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->handle("email", first.work());
        first->add("@hourly", nf::handler_call{"email", "user 7"}, {.name = "taken"});
    }
    {
        host second{database};
        second->handle("fax", second.work());
        const nf::job_definition rival{{{.when = "@daily"}}, {"fax"}, {.name = "taken"}};

        const nf::result<nf::job_id> added = second->try_add(rival.triggers, rival.call, rival.options);
        REQUIRE_FALSE(added.has_value());
        CHECK_THAT(added.error().message(), says("taken"));
        CHECK_FALSE(second->add_all({{{}, {"fax"}, {.name = "free"}}, rival}).has_value());
        CHECK_FALSE(second->find("free"));
    }
    host third{database};
    third->handle("email", third.work());

    CHECK(third.run_to(1h) == lines{"taken 01:00:00 user 7"});
}

TEST_CASE("a member that lacks a handler says so once, not for each job") {
    FOR_EACH_STORE(database);
    {
        host first{database};
        first->handle("email", first.work());
        for (int number = 0; number < 20; ++number) {
            first->add("@hourly", nf::handler_call{"email"}, {.name = std::to_string(number)});
        }
    }
    host second{database};
    second->handle("fax", second.work());

    CHECK(second.run_to(3h).empty());

    const lines reports = second.events(nf::event_kind::load_failed);
    REQUIRE(reports.size() == 1);
    CHECK_THAT(reports[0], says("email"));
}

TEST_CASE("edits by two members while jobs run lose no lease and drop no record") {
    check_edits_from_two_members(1, GENERATE(false, true));
}

TEST_CASE("200 rounds of edits by two members while jobs run lose no lease and drop no record", "[.long]") {
    for (unsigned seed = 1; seed <= 200; ++seed) {
        check_edits_from_two_members(seed, seed % 2 == 0);
    }
}

TEST_CASE("every member with room takes a share of the slow jobs that fall due together") {
    // On a loaded machine a member may sleep through one burst, but not through all of these.
    std::array<int, 3> shares{};
    const auto is_fair = [&] { return *std::min_element(shares.begin(), shares.end()) >= 2; };
    for (int burst = 0; burst < 10 && !is_fair(); ++burst) {
        shares = shares_of_a_burst();
    }

    CAPTURE(shares);
    CHECK(is_fair());
}

TEST_CASE("a manual clock that is ahead of PostgreSQL's gets an event, and one that is behind gets none") {
    const scratch_database database{engine::postgres};
    const bool is_ahead = GENERATE(false, true);
    std::atomic<int> warnings = 0;
    host program{database, is_ahead ? nf::now() + 24h - midnight : 0ms};
    program->on_event(
        [&](const nf::event& event) { warnings += (says("clock") && says("ahead")).match(event.message) ? 1 : 0; });
    program->add("@hourly", program.work(), {.name = "job"});

    program->run_until(program.clock.now() + 2h);

    CHECK((warnings > 0) == is_ahead);
}

}  // namespace fleet_visibility
