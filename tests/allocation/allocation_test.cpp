// Each allocation of a call fails in turn. The scheduler is then compared with one that never saw the call.

#include <chrono>
#include <cstdlib>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/nextfire.hpp>

#include "support/catch.hpp"

namespace {

/// How many of this thread's allocations succeed before one fails. Empty if none is to fail, or once one has.
thread_local std::optional<int> allocations_left;

}  // namespace

// Not inlined, or an optimizer would warn of `free` on what `new` gave.
[[gnu::noinline]] void* operator new(std::size_t size) {
    if (allocations_left && (*allocations_left)-- == 0) {
        allocations_left.reset();
        throw std::bad_alloc{};
    }
    void* block = std::malloc(size > 0 ? size : 1);
    return block ? block : throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
    std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
    std::free(block);
}

namespace {

namespace nf = nextfire;
using namespace std::chrono_literals;

using lines = std::vector<std::string>;

/// Too long for a string to hold without allocating.
std::string long_name(const std::string& start) {
    return start + ", with a name that needs a block of its own";
}

/// A scheduler with a job to edit, and `others` besides.
class world {
public:
    nf::manual_clock clock{nf::parse_instant("2027-03-01T12:00:00Z").value()};
    std::shared_ptr<int> captured = std::make_shared<int>();
    lines runs;
    nf::scheduler<nf::manual_clock, nf::inline_executor> jobs{clock, {}};
    nf::job_id edited;

    explicit world(int others) {
        jobs.on_event([](const nf::event&) {});
        jobs.handle(long_name("handler"), work());
        const std::vector<nf::trigger> triggers{{.name = long_name("kept"), .when = "5 * * * *"},
                                                {.name = long_name("changed"), .when = "10 * * * *"},
                                                {.name = long_name("dropped"), .when = "15 * * * *"}};
        edited = jobs.add(triggers, work(), {.name = "edited"});
        for (int count = 0; count < others; ++count) {
            jobs.add("@yearly", [] {}, {.name = std::to_string(count)});
        }
        jobs.run_until(clock.now() + 20min);
    }

    std::function<void(const nf::run&)> work() {
        return [this, kept = captured](const nf::run& run) {
            runs.push_back(run.job_name + run.trigger_name + run.payload + nf::to_iso(run.scheduled_at));
        };
    }

    /// All that can be seen now, and after two more hours.
    lines observe() {
        lines seen;
        describe(seen);
        jobs.run_until(clock.now() + 2h);
        describe(seen);
        seen.insert(seen.end(), runs.begin(), runs.end());
        seen.push_back(std::to_string(captured.use_count()) + " callables");
        return seen;
    }

private:
    void describe(lines& seen) const {
        for (const nf::job_status& job : jobs.statuses()) {
            seen.push_back(job.name + " " + std::string{to_string(job.state)} + " " +
                           std::to_string(job.counts.total()) + " " + std::to_string(jobs.history(job.id).size()));
            for (const nf::trigger_status& trigger : jobs.triggers(job.id)) {
                const std::string next = trigger.next_fire ? nf::to_iso(*trigger.next_fire) : "none";
                seen.push_back(trigger.name + " " + trigger.when.to_string() + " " + next);
            }
        }
        for (const char* name : {"first", "second", "third"}) {
            seen.emplace_back(jobs.find(long_name(name)) ? "found" : "not found");
        }
    }
};

/// Whether `call` threw `std::bad_alloc` when allocation number `index` failed; empty if it made fewer than that.
template <class Call>
std::optional<bool> throws_when_failing(int index, world& tried, const Call& call) {
    bool threw = false;
    allocations_left = index;
    try {
        call(tried);
    } catch (const std::bad_alloc&) {
        threw = true;
    }
    const bool has_failed = !std::exchange(allocations_left, std::nullopt);
    return has_failed ? std::optional{threw} : std::nullopt;
}

template <class Call>
void check_each_allocation(const Call& call) {
    // With the job to edit, these fill tables whose size is a power of two, so that the call has to grow them.
    const int others = GENERATE(0, 1, 3, 15, 63);
    const lines without_the_call = world{others}.observe();
    world undisturbed{others};
    call(undisturbed);
    const lines with_the_call = undisturbed.observe();
    REQUIRE(with_the_call != without_the_call);

    for (int index = 0;; ++index) {
        CAPTURE(others, index);
        world tried{others};
        const std::optional<bool> threw = throws_when_failing(index, tried, call);
        if (!threw) {
            CHECK(index > 0);
            break;
        }
        REQUIRE(*threw);
        REQUIRE(tried.observe() == without_the_call);

        world repeated{others};
        throws_when_failing(index, repeated, call);
        call(repeated);
        REQUIRE(repeated.observe() == with_the_call);
    }
}

std::vector<nf::trigger> many_triggers() {
    std::vector<nf::trigger> triggers;
    for (int minute = 30; minute < 42; ++minute) {
        const std::string text = std::to_string(minute);
        triggers.push_back({.name = long_name(text), .when = nf::schedule{text + " * * * *"}});
    }
    return triggers;
}

}  // namespace

TEST_CASE("an add whose allocation fails throws, and changes nothing") {
    const nf::job_options options{.name = long_name("first"), .max_concurrent = 2, .jitter = 1s};

    SECTION("of text") {
        check_each_allocation([&](world& in) { in.jobs.add("30 * * * *", in.work(), options); });
    }
    SECTION("of many triggers") {
        const std::vector<nf::trigger> triggers = many_triggers();
        check_each_allocation([&](world& in) { in.jobs.add(triggers, in.work(), options); });
    }
    SECTION("of a call of a handler") {
        const nf::handler_call call{long_name("handler"), long_name("payload")};
        check_each_allocation([&](world& in) { in.jobs.add("@every 45m", call, options); });
    }
}

TEST_CASE("an add_all whose allocation fails throws, and adds none of its jobs") {
    std::vector<nf::job_definition> definitions;
    for (const char* name : {"first", "second", "third"}) {
        const nf::schedule when{std::to_string(30 + definitions.size()) + " * * * *"};
        definitions.push_back({{{.name = long_name("trigger"), .when = when}},
                               {long_name("handler"), long_name("payload")},
                               {.name = long_name(name)}});
    }

    check_each_allocation([&](world& in) { in.jobs.add_all(definitions).value(); });
}

TEST_CASE("an after whose allocation fails throws, and sets no timer") {
    check_each_allocation([](world& in) { in.jobs.after(1min, in.work()); });
}

TEST_CASE("an update whose allocation fails throws, and leaves the job as it was") {
    std::vector<nf::trigger> triggers = many_triggers();
    triggers.push_back({.name = long_name("kept"), .when = "5 * * * *"});
    triggers.push_back({.name = long_name("changed"), .when = "11 * * * *"});

    check_each_allocation([&](world& in) { in.jobs.update(in.edited, triggers, {.max_concurrent = 2, .history = 2}); });
}
