// A one-shot that the scheduler has accepted either runs or is recorded as missed.

#include <algorithm>
#include <atomic>
#include <thread>

#include "fixture.hpp"

namespace one_shot {
namespace {

enum class given_by { add, add_all, reschedule, reschedule_trigger, update, update_with_new_name };

given_by each_way() {
    return GENERATE(given_by::add, given_by::add_all, given_by::reschedule, given_by::reschedule_trigger,
                    given_by::update, given_by::update_with_new_name);
}

/// Makes a job whose only schedule is `when`.
nf::job_id give(bench<>& sim, given_by way, const nf::schedule& when, nf::job_options options = {}) {
    options.name = "job";
    if (way == given_by::add) {
        return sim.jobs.add(when, sim.quick(), options);
    }
    if (way == given_by::add_all) {
        sim.jobs.handle("work", sim.quick());
        return sim.jobs.add_all({{{{.when = when}}, {"work"}, options}}).value().at(0);
    }
    const nf::job_id id = sim.jobs.add(nf::trigger{.name = "old", .when = "@yearly"}, sim.quick(), options);
    if (way == given_by::reschedule) {
        sim.jobs.reschedule(id, when);
    } else if (way == given_by::reschedule_trigger) {
        sim.jobs.reschedule(id, "old", when);
    } else {
        sim.jobs.update(id, {{.name = way == given_by::update ? "old" : "new", .when = when}}, options);
    }
    return id;
}

void hold_back(bench<>& sim, nf::job_id id, bool by_its_switch, bool held) {
    if (by_its_switch) {
        sim.jobs.enable(id, "once", !held);
    } else if (held) {
        sim.jobs.pause(id);
    } else {
        sim.jobs.resume(id);
    }
}

}  // namespace

TEST_CASE("a one-shot whose time has passed runs if it is under the grace at the call, and is otherwise missed") {
    const auto [age, expected] = GENERATE(table<std::chrono::milliseconds, std::string>({
        {0ms, "12:00:00 succeeded"},
        {10ms, "11:59:59.990 succeeded"},
        {5min - 1ms, "11:55:00.001 succeeded"},
        {5min, "11:55:00 missed"},
        {9000h, "12:00:00 missed"},
    }));
    const given_by way = each_way();
    const std::chrono::hours until_the_poll = GENERATE(0h, 3h);
    CAPTURE(age.count(), way, until_the_poll.count());
    bench sim;
    const nf::job_id id = give(sim, way, nf::once(sim.clock.now() - age));

    sim.oversleep(until_the_poll);
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{expected});
    CHECK(sim.status(id).counts.total() == 1);
    CHECK(sim.status(id).state == nf::job_state::finished);
}

TEST_CASE("a one-shot that is too old at the call is reported as missed, whatever catch_up says") {
    const nf::catch_up policy = GENERATE(nf::catch_up::none, nf::catch_up::latest, nf::catch_up::all);
    bench sim;
    give(sim, each_way(), nf::once(sim.clock.now() - 1h), {.catch_up = policy});

    sim.jobs.poll();

    CHECK(sim.runs.empty());
    CHECK(std::count_if(sim.events.begin(), sim.events.end(), [](const nf::event& event) {
              return event.kind == nf::event_kind::ended && event.record.outcome == nf::outcome::missed;
          }) == 1);
}

TEST_CASE("a deadline holds for a one-shot whose time has passed") {
    bench sim;
    const nf::job_id id = give(sim, each_way(), nf::once(sim.clock.now() - 1min), {.deadline = 30s});

    sim.jobs.poll();

    CHECK(sim.history(id) == lines{"11:59:00 missed"});
}

TEST_CASE("a one-shot that has run does not run again when it is given again, or resumed") {
    bench sim;
    const nf::schedule when = nf::once(sim.clock.now() - 1s);
    const nf::job_id id = sim.jobs.add(nf::trigger{.name = "once", .when = when}, sim.quick());
    sim.jobs.poll();

    sim.jobs.reschedule(id, when);
    sim.jobs.update(id, {{.name = "once", .when = when}}, {.history = 4});
    for (const bool by_its_switch : {false, true}) {
        hold_back(sim, id, by_its_switch, true);
        hold_back(sim, id, by_its_switch, false);
    }
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"11:59:59 succeeded"});
}

TEST_CASE("a job that has just run by its old schedule still runs a one-shot from before that") {
    bench sim;
    const nf::job_id id = sim.jobs.add("* * * * *", sim.quick());
    sim.run_for(1min);

    sim.jobs.reschedule(id, nf::once(sim.clock.now() - 1s));
    sim.run_for(1h);

    CHECK(sim.ticks() == lines{"12:01:00", "12:00:59"});
}

TEST_CASE("only a schedule that is one one-shot reaches back: a union counts from the call") {
    bench sim;
    const nf::instant now = sim.clock.now();
    const nf::job_id id = give(sim, each_way(), nf::any_of({nf::once(now - 1s), nf::once(now + 1s)}));

    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:00:01 succeeded"});
}

TEST_CASE("one-shots for the present moment, added from four threads on the real clock, all run") {
    std::atomic<int> ran = 0;
    nf::scheduler<> jobs;
    jobs.start();

    std::vector<std::thread> adders(4);
    for (std::thread& adder : adders) {
        adder = std::thread{[&] {
            for (int count = 0; count < 50; ++count) {
                jobs.add(nf::once(nf::now() + count % 2 * 1ms), [&] { ++ran; });
            }
        }};
    }
    for (std::thread& adder : adders) {
        adder.join();
    }

    CHECK(eventually([&] { return ran == 200; }));
}

TEST_CASE("a one-shot whose time passes while its job is paused or its trigger is off is recorded as missed, once") {
    const bool by_its_switch = GENERATE(false, true);
    const bool from_the_start = GENERATE(false, true);
    const bool is_watched = GENERATE(false, true);
    const std::chrono::seconds held_for = GENERATE(60s, 61s, 36'000s);
    CAPTURE(by_its_switch, from_the_start, is_watched, held_for.count());
    bench sim;
    const nf::trigger once{
        .name = "once", .when = nf::once(sim.clock.now() + 1min), .enabled = !from_the_start || !by_its_switch};
    const nf::job_id id = sim.jobs.add(once, sim.quick(), {.enabled = !from_the_start || by_its_switch});

    hold_back(sim, id, by_its_switch, true);
    is_watched ? sim.run_for(held_for) : sim.clock.advance(held_for);
    hold_back(sim, id, by_its_switch, false);
    CHECK(sim.history(id) == lines{"12:01:00 missed"});

    hold_back(sim, id, by_its_switch, true);
    hold_back(sim, id, by_its_switch, false);
    sim.run_for(1h);
    CHECK(sim.status(id).counts == nf::counts{.missed = 1});
    CHECK(sim.status(id).state == nf::job_state::finished);
}

TEST_CASE("a one-shot that passed while its trigger was off is missed when an update switches that on or drops it") {
    bench sim;
    const nf::trigger once{.name = "once", .when = nf::once(sim.clock.now() + 1min)};
    const nf::job_id id = sim.jobs.add(once, sim.quick());
    sim.jobs.enable(id, "once", false);
    sim.run_for(2min);

    sim.jobs.update(id, GENERATE(true, false) ? std::vector{once} : std::vector<nf::trigger>{}, {});
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:01:00 missed"});
}

TEST_CASE("a one-shot that is let go before its time runs") {
    const bool by_its_switch = GENERATE(false, true);
    bench sim;
    const nf::job_id id =
        sim.jobs.add(nf::trigger{.name = "once", .when = nf::once(sim.clock.now() + 1min)}, sim.quick());

    hold_back(sim, id, by_its_switch, true);
    sim.run_for(1min - 1ms);
    hold_back(sim, id, by_its_switch, false);
    sim.run_for(1h);

    CHECK(sim.history(id) == lines{"12:01:00 succeeded"});
}

}  // namespace one_shot
