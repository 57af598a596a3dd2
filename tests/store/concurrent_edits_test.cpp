// Any call, from any thread, on any member.

#include <atomic>
#include <future>
#include <list>
#include <map>
#include <random>

#include "support/host.hpp"

namespace {

void edit_at_random(nf::basic_scheduler& jobs, unsigned seed) {
    std::mt19937 random{seed};
    for (int step = 0; step < 150; ++step) {
        const std::string name = std::to_string(random() % 4);
        const nf::schedule when = nf::interval(std::chrono::milliseconds{5 + random() % 20});
        const nf::job_id id = jobs.find(name).value_or(nf::job_id{});
        switch (random() % 8) {
            case 0:
                jobs.remove(id);
                break;
            case 1:
                jobs.pause(id);
                break;
            case 2:
                jobs.resume(id);
                break;
            case 3:
                jobs.reschedule(id, when);
                break;
            case 4:
                jobs.run_now(id);
                break;
            case 5:
                static_cast<void>(jobs.history(id));
                break;
            default:
                static_cast<void>(jobs.try_add(when, nf::handler_call{"nothing"}, {.name = name}));
        }
    }
}

/// Each job's schedule and pause, by name.
std::map<std::string, std::string> settings_of(const nf::basic_scheduler& jobs) {
    std::map<std::string, std::string> settings;
    for (const nf::job_status& job : jobs.statuses()) {
        for (const nf::trigger_status& trigger : jobs.triggers(job.id)) {
            settings[job.name] = trigger.when.to_string() + (job.state == nf::job_state::paused ? ", paused" : "");
        }
    }
    return settings;
}

}  // namespace

TEST_CASE("after edits from many threads while jobs run, every member agrees with the store") {
    FOR_EACH_STORE(database);
    std::atomic<int> troubles = 0;
    std::list<nf::scheduler<>> fleet;
    for (int count = database.is_sqlite() ? 1 : 3; count > 0; --count) {
        nf::scheduler<>& member = fleet.emplace_back(nf::scheduler_options{.store = open_store(database.address())});
        member.on_event([&](const nf::event& event) {
            using enum nf::event_kind;
            troubles += event.kind == store_failed || event.kind == load_failed || event.kind == lease_lost ? 1 : 0;
        });
        member.handle("nothing", [] {});
        member.start();
    }
    std::list<std::future<void>> editors;
    for (nf::scheduler<>& member : fleet) {
        for (int count = 0; count < 2; ++count) {
            const unsigned seed = 100 * Catch::rngSeed() + static_cast<unsigned>(editors.size());
            editors.push_back(std::async(std::launch::async, edit_at_random, std::ref(member), seed));
        }
    }
    for (std::future<void>& editor : editors) {
        editor.get();
    }
    for (const nf::scheduler<>& member : fleet) {
        CHECK(eventually([&] {
            return settings_of(member) == settings_of(fleet.front()) &&
                   settings_of(member) == settings_of(fleet.back());
        }));
    }
    const auto agreed = settings_of(fleet.front());
    fleet.clear();

    host fresh{database};
    fresh->handle("nothing", [] {});
    CHECK(settings_of(*fresh) == agreed);
    CHECK(troubles == 0);
}
