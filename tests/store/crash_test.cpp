// Real processes, killed and frozen. The tests tagged [.long] run only when asked for: `store_test [long]`.

#include <iostream>
#include <memory>
#include <random>
#include <set>
#include <thread>

#include "support/host.hpp"
#include "support/journal.hpp"

namespace {

/// Processes of member.cpp on one store.
class crew {
public:
    journal log;

    crew(const scratch_database& database, std::chrono::milliseconds lease)
        : log{database.folder() / "journal"}, address_{database.address()}, lease_{lease} {}

    /// Stores jobs for the members to run.
    void add(const std::vector<nf::job_definition>& definitions) const {
        with_scheduler([&](nf::basic_scheduler& jobs) { return jobs.add_all(definitions).value(); });
    }

    [[nodiscard]] nf::counts counts(const std::string& name) const {
        return with_scheduler([&](nf::basic_scheduler& jobs) { return jobs.status(*jobs.find(name))->counts; });
    }

    [[nodiscard]] std::vector<nf::run_record> history(const std::string& name) const {
        return open_store(address_).history(name).value();
    }

    [[nodiscard]] std::unique_ptr<process> start() const {
        auto member =
            std::make_unique<process>(lines{NEXTFIRE_MEMBER, address_, log.path(), std::to_string(lease_.count())});
        REQUIRE(member->read_line() == "ready");
        return member;
    }

    [[nodiscard]] std::vector<std::unique_ptr<process>> start(std::size_t count) const {
        std::vector<std::unique_ptr<process>> members(count);
        std::generate(members.begin(), members.end(), [this] { return start(); });
        return members;
    }

    bool await(const std::string& what, const std::string& job, std::size_t count) {
        return eventually([&] { return log.all(what, job).size() >= count; });
    }

private:
    /// The scheduler is never driven, so it runs nothing.
    template <class Use>
    auto with_scheduler(Use use) const -> std::invoke_result_t<Use, nf::basic_scheduler&> {
        nf::scheduler<> jobs{{.store = open_store(address_)}};
        for (const char* handler : {"work", "hang", "crash"}) {
            jobs.handle(handler, [] {});
        }
        return use(jobs);
    }

    std::string address_;
    std::chrono::milliseconds lease_;
};

/// A job that gives up no tick, however late it is or however busy the job.
nf::job_definition lossless(const std::string& name, const nf::schedule& when, nf::instant since, nf::handler_call call,
                            int max_concurrent = 1) {
    return {{{.when = when, .since = since}},
            std::move(call),
            {.name = name,
             .max_concurrent = max_concurrent,
             .when_busy = nf::when_busy::wait,
             .max_waiting = nf::unlimited,
             .catch_up = nf::catch_up::all,
             .max_catch_up = 1'000'000}};
}

/// Of the job's ticks from `first` to `last`, how many have not run to their end.
std::size_t unfinished(journal& log, const std::string& job, nf::instant first, nf::instant last,
                       std::chrono::milliseconds period) {
    std::set<std::int64_t> owed;
    for (nf::instant tick = first; tick <= last; tick += period) {
        owed.insert(tick.time_since_epoch().count());
    }
    for (const journal::entry& ended : log.all("end", job)) {
        owed.erase(ended.tick);
    }
    return owed.size();
}

enum class fault { kill, freeze_or_restart };

/// Freezes the member past its lease or, now and then, crashes the server.
void freeze_or_restart(const process& member, std::mt19937& random) {
    if (random() % 10 == 0) {
        scratch_postgres::instance().stop("immediate");
        scratch_postgres::instance().start();
        return;
    }
    member.signal(SIGSTOP);
    std::this_thread::sleep_for(std::chrono::milliseconds{random() % 2000});
    member.signal(SIGCONT);
}

void survive(const scratch_database& database, int faults, fault kind) {
    const auto period = 40ms;
    const lines names{"a", "b", "c", "d", "e", "f", "g", "h"};
    crew fleet{database, 1s};
    const nf::instant first = nf::now();
    for (const std::string& name : names) {
        fleet.add({lossless(name, nf::interval(period), first - period, {"work", "15"}, name < "e" ? 1 : 3)});
    }
    auto members = fleet.start(database.is_sqlite() ? 1 : 4);
    std::mt19937 random{Catch::rngSeed()};
    for (int count = 0; count < faults; ++count) {
        std::this_thread::sleep_for(std::chrono::milliseconds{random() % 200});
        std::unique_ptr<process>& victim = members[random() % members.size()];
        if (kind == fault::kill) {
            victim->signal(SIGKILL);
            victim.reset();
            victim = fleet.start();
        } else {
            freeze_or_restart(*victim, random);
        }
    }
    const nf::instant last = nf::now();
    for (const std::string& name : names) {
        // Ticks start in order, so one that is later than `last` shows that none before it is still in line.
        REQUIRE(eventually([&] {
            const auto ends = fleet.log.all("end", name);
            return !ends.empty() && ends.back().tick > last.time_since_epoch().count();
        }));
    }
    members.clear();

    std::size_t given_up = 0;
    for (const std::string& name : names) {
        // A tick that three kills in a row cut short is failed, which is not lost.
        const nf::counts counts = fleet.counts(name);
        CHECK(unfinished(fleet.log, name, first, last, period) <= counts.failed);
        CHECK(counts.total() == counts.succeeded + counts.failed);
        given_up += counts.failed;
    }
    const auto [repeats, without_higher_attempt] = fleet.log.repeats();
    // A member can freeze between its last look at the lease and the job's first line.
    CHECK((without_higher_attempt == 0 || kind != fault::kill));
    std::cout << database.name() << ": " << faults << " faults, " << fleet.log.count("start") - repeats << " ticks, "
              << repeats << " repeats, " << given_up << " failed after three crashes\n";
}

void share_ticks(int job_count, int ticks_each) {
    const scratch_database database{engine::postgres};
    crew fleet{database, 10min};
    const auto members = fleet.start(4);
    const auto period = 100ms;
    const nf::instant first = nf::now() + 500ms;
    const nf::schedule when = nf::interval(period).ending(first + (ticks_each - 1) * period);
    std::vector<nf::job_definition> definitions;
    definitions.reserve(static_cast<std::size_t>(job_count));
    for (int index = 0; index < job_count; ++index) {
        // One in ten lasts longer than its period, so that it presses against its limit.
        definitions.push_back(lossless(std::to_string(index), when, first - period,
                                       {"work", index % 10 == 0 ? "150" : "0"}, 1 + index % 3));
    }
    fleet.add(definitions);

    const auto ticks = static_cast<std::size_t>(job_count) * static_cast<std::size_t>(ticks_each);
    CHECK(eventually([&] { return fleet.log.count("end") >= ticks; }, 240s));
    for (const auto& member : members) {
        CHECK(member->finish());
    }
    CHECK(fleet.log.count("start") == ticks);
    CHECK(fleet.log.repeats().first == 0);
    CHECK(fleet.log.count("store_failed") + fleet.log.count("lease_lost") == 0);
    for (const auto& [job, peak] : fleet.log.peaks()) {
        REQUIRE(peak <= 1 + std::stoi(job) % 3);
    }
    std::map<int, int> shares;
    for (const journal::entry& each : fleet.log.entries()) {
        shares[each.process] += each.what == "start" ? 1 : 0;
    }
    std::cout << ticks << " ticks, shared as";
    for (const auto& [member, share] : shares) {
        std::cout << ' ' << share;
    }
    std::cout << '\n';
}

}  // namespace

TEST_CASE("across random kills no tick is lost, and each repeat has a higher attempt") {
    FOR_EACH_STORE(database);
    survive(database, 15, fault::kill);
}

TEST_CASE("across 200 random kills no tick is lost, and each repeat has a higher attempt", "[.long]") {
    FOR_EACH_STORE(database);
    survive(database, 200, fault::kill);
}

TEST_CASE("across random freezes and crashes of the server no tick is lost", "[.long]") {
    survive(scratch_database{engine::postgres}, 50, fault::freeze_or_restart);
}

TEST_CASE("four members run each tick exactly once, within max_concurrent") {
    share_ticks(200, 10);
}

TEST_CASE("four members run each of 100,000 ticks exactly once, within max_concurrent", "[.long]") {
    share_ticks(500, 200);
}

TEST_CASE(
    "when a process dies in mid-run the next starts that tick again with a higher attempt, and later ones go on") {
    FOR_EACH_STORE(database);
    crew fleet{database, 1s};
    fleet.add({{{{.when = nf::interval(100ms)}}, {"hang"}, {.name = "job"}}});
    auto doomed = fleet.start();
    REQUIRE(fleet.await("start", "job", 1));
    const auto survivor = database.is_sqlite() ? nullptr : fleet.start();
    doomed->signal(SIGKILL);
    doomed.reset();
    const auto successor = database.is_sqlite() ? fleet.start() : nullptr;

    REQUIRE(fleet.await("start", "job", 3));
    const auto starts = fleet.log.all("start", "job");
    CHECK(starts[1].tick == starts[0].tick);
    CHECK(starts[1].attempt == 2);
    CHECK(starts[2].tick > starts[0].tick);
}

TEST_CASE("a tick that kills its process three times is failed, and the run beside it is not") {
    FOR_EACH_STORE(database);
    crew fleet{database, 300ms};
    const nf::instant now = nf::now();
    fleet.add({lossless("bystander", nf::once(now), now, {"work", "100"}),
               lossless("guilty", nf::once(now), now, {"crash"})});
    for (int crash = 1; crash <= 3; ++crash) {
        CHECK(fleet.start()->read_line().empty());  // It prints nothing more, so this waits for its death.
    }
    const auto survivor = fleet.start();
    CHECK(eventually([&] { return database.sql("SELECT count(*) FROM nextfire_history") == "2"; }));
    CHECK(survivor->finish());

    CHECK(fleet.log.all("start", "guilty").size() == 3);
    CHECK(fleet.history("guilty").at(0).outcome == nf::outcome::failed);
    CHECK_THAT(fleet.history("guilty").at(0).error, says("died in 3 attempts"));
    CHECK(fleet.history("bystander").at(0).outcome == nf::outcome::succeeded);
}

TEST_CASE("a member frozen past its lease is told when it wakes, and cannot overwrite the new owner's record") {
    const scratch_database database{engine::postgres};
    crew fleet{database, 1s};
    const nf::instant now = nf::now();
    fleet.add({lossless("job", nf::once(now), now, {"hang"})});
    const auto frozen = fleet.start();
    REQUIRE(fleet.await("start", "job", 1));
    frozen->signal(SIGSTOP);

    const auto other = fleet.start();
    REQUIRE(fleet.await("end", "job", 1));
    CHECK(other->finish());
    frozen->signal(SIGCONT);
    CHECK(fleet.await("lease_lost", "job", 1));
    CHECK(frozen->finish());

    CHECK(fleet.log.all("start", "job").size() == 2);
    CHECK(fleet.counts("job") == nf::counts{.succeeded = 1});
    CHECK(fleet.history("job").at(0).attempt == 2);
}

TEST_CASE("a run is asked to stop when the lease runs out, even while the database keeps its member waiting") {
    const scratch_database database{engine::postgres};
    crew fleet{database, 1s};
    const nf::instant now = nf::now();
    fleet.add({lossless("job", nf::once(now), now, {"hang"})});
    const auto member = fleet.start();
    REQUIRE(fleet.await("start", "job", 1));

    const postgres_client blocker{database.address()};
    blocker("BEGIN; LOCK nextfire_members");
    REQUIRE(fleet.await("end", "job", 1));
    CHECK(eventually([&] { return fleet.log.count("store_failed") == 1; }));
    blocker("COMMIT");
    CHECK(fleet.await("start", "job", 2));
}
