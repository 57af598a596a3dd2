// Restarts, and new versions of a program.

#include <memory>
#include <optional>

#include "store/support/host.hpp"

namespace rollouts {
namespace {

/// Notes each attempt as "attempt 2 at 2024-03-01T07:00:00Z", and fails.
auto failing_into(lines& attempts) {
    return [&attempts](const nf::run& run) -> nf::result<void> {
        attempts.push_back("attempt " + std::to_string(run.attempt) + " at " + nf::to_iso(run.started_at));
        return nf::error{"no route"};
    };
}

}  // namespace

TEST_CASE("an overdue tick that both the stored and the new schedule have follows catch_up") {
    FOR_EACH_STORE(database);
    const auto [policy, back_at, runs] = GENERATE(table<nf::catch_up, std::chrono::minutes, bool>({
        {nf::catch_up::none, 9h + 2min, true},
        {nf::catch_up::none, 9h + 5min, false},
        {nf::catch_up::latest, 11h, true},
        {nf::catch_up::all, 11h, true},
    }));
    CAPTURE(policy, back_at.count());
    const nf::job_options options{.name = "job", .catch_up = policy};
    {
        host old_version{database, 8h + 55min};
        old_version->add("0 9 * * *", old_version.work(), options);
    }
    host new_version{database, back_at};
    new_version->add("0 9 * * * except 2026-12-25", new_version.work(), options);

    CHECK(new_version.poll_at(back_at) == (runs ? lines{"job 09:00:00"} : lines{}));
    CHECK(new_version.status("job").counts == (runs ? nf::counts{.succeeded = 1} : nf::counts{.missed = 1}));
}

TEST_CASE("an overdue tick that only the stored schedule has is missed, and the new schedule adds none") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .catch_up = nf::catch_up::all};
    {
        host old_version{database};
        old_version->add("0 1,2,3,4 * * *", old_version.work(), options);
    }
    host new_version{database, 6h};
    new_version->add("0 2,4,5 * * *", new_version.work(), options);

    CHECK(new_version.poll_at(6h) == lines{"job 02:00:00", "job 04:00:00"});
    CHECK(new_version.status("job").counts == nf::counts{.succeeded = 2, .missed = 2});
}

TEST_CASE("once only the members of one version are left, their schedule holds") {
    const scratch_database database{engine::postgres};
    const nf::schedule staying = "0 9 * * *";
    const nf::schedule leaving = "0 6 * * *";
    const auto join = [&](std::optional<host>& member, const nf::schedule& when) {
        member.emplace(open_store(database.address(), 1s));
        return (*member)->add(when, member->work(), {.name = "job"});
    };
    std::optional<host> leaver;
    std::optional<host> stayer;

    const bool is_rolled_back = GENERATE(false, true);
    if (!is_rolled_back) {
        join(leaver, leaving);
    }
    const nf::job_id id = join(stayer, staying);
    join(leaver, leaving);  // The old version restarts in mid-rollout, or a new one comes that is then withdrawn.
    leaver->poll_at(1s);
    stayer->poll_at(1s);
    leaver.reset();

    REQUIRE(eventually([&] {
        stayer->clock.advance(100ms);
        (*stayer)->poll();
        return (*stayer)->triggers(id).at(0).when == staying;
    }));
    CHECK(stayer->run_to(24h) == lines{"job 09:00:00"});
}

TEST_CASE("an edit at run time is not undone when the member of another version that added the job last leaves") {
    const scratch_database database{engine::postgres};
    host stayer{database};
    const nf::job_id id = stayer->add("0 6 * * *", stayer.work(), {.name = "job"});
    {
        host leaver{database};
        leaver->add("0 7 * * *", leaver.work(), {.name = "job"});
        stayer->reschedule(id, "0 9 * * *");
    }

    CHECK(stayer.run_to(24h) == lines{"job 09:00:00"});
}

TEST_CASE("an edit at run time is not undone when another member of the same version leaves") {
    const scratch_database database{engine::postgres};
    host stayer{database};
    const nf::job_id id = stayer->add("0 6 * * *", stayer.work(), {.name = "job"});
    {
        host leaver{database};
        leaver->reschedule(leaver->add("0 6 * * *", leaver.work(), {.name = "job"}), "0 9 * * *");
    }

    CHECK(stayer.run_to(24h) == lines{"job 09:00:00"});
    CHECK(stayer->triggers(id).at(0).when == nf::schedule{"0 9 * * *"});
}

TEST_CASE("the pause before a retry survives restarts") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .retry = {.max_attempts = 5, .delay = 6h, .factor = 1}};
    lines attempts;
    const auto live = [&](std::chrono::minutes from, std::chrono::minutes to) {
        host program{database, from};
        program->add(nf::once(midnight + 1h), failing_into(attempts), options);
        program.run_to(to);
    };

    live(0h, 1h);
    for (std::chrono::minutes start = 1h; start < 1h + 5min; ++start) {
        live(start, start + 1min);
    }
    live(6h, 8h);
    live(14h, 15h);  // The third attempt fell in downtime.

    CHECK(attempts == lines{"attempt 1 at 2024-03-01T01:00:00Z", "attempt 2 at 2024-03-01T07:00:00Z",
                            "attempt 3 at 2024-03-01T14:00:00Z"});
}

TEST_CASE("drain does not wait for a stored tick that sits out a retry's pause, and leaves it for later") {
    FOR_EACH_STORE(database);
    const nf::job_options options{.name = "job", .retry = {.max_attempts = 2, .delay = 1h}};
    lines attempts;
    {
        host first{database};
        first->add("0 1 * * *", failing_into(attempts), options);
        first.run_to(61min);

        CHECK(first->drain(20s));
    }
    host second{database, 62min};
    second->add("0 1 * * *", failing_into(attempts), options);
    second.run_to(3h);

    CHECK(attempts == lines{"attempt 1 at 2024-03-01T01:00:00Z", "attempt 2 at 2024-03-01T02:00:00Z"});
    CHECK(second.status("job").counts == nf::counts{.failed = 1});
}

TEST_CASE("a rule's since far in the future survives a restart") {
    FOR_EACH_STORE(database);
    const nf::instant since = midnight + 720h;
    const nf::trigger late_starter{.when = GENERATE("@hourly", "@every 1h"), .since = since};
    CAPTURE(late_starter.when.to_string());
    std::optional<nf::instant> first_fire;
    for (const std::chrono::hours start : {0h, 1h}) {
        host program{database, start};
        program->handle("email", program.work());
        program->add(late_starter, program.work(), {.name = "code"});
        if (start == 0h) {
            program->add(late_starter, nf::handler_call{"email"}, {.name = "data"});
            first_fire = program.status("data").next_fire;
            REQUIRE(first_fire >= since);
            continue;
        }
        CHECK(program.status("code").next_fire == first_fire);
        CHECK(program.status("data").next_fire == first_fire);
        REQUIRE(program.run_to(4h).empty());
        CHECK(program.poll_at(*first_fire - midnight).size() == 2);
    }
}

TEST_CASE("a job's callable may remove and wait for its job as the scheduler is destroyed") {
    FOR_EACH_STORE(database);
    const bool is_a_handler = GENERATE(false, true);
    CAPTURE(is_a_handler);
    int guards_ended = 0;
    nf::job_id id;
    {
        host program{database};
        const auto withdraw = [&guards_ended, &id, jobs = &*program](void* /*unused*/) {
            jobs->remove(id);
            jobs->wait(id);
            ++guards_ended;
        };
        auto work = [guard = std::shared_ptr<void>{nullptr, withdraw}] {};
        if (is_a_handler) {
            program->handle("email", std::move(work));
            id = program->add("@hourly", nf::handler_call{"email"}, {.name = "job"});
        } else {
            id = program->add("@hourly", std::move(work), {.name = "job"});
        }
        program.run_to(1h);
    }

    CHECK(guards_ended == 1);
}

}  // namespace rollouts
