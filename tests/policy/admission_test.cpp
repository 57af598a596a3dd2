// Which ticks get a slot, which wait, and in what order they start.

#include <algorithm>

#include <nextfire/runtime/policy/admission.hpp>

#include "values.hpp"

namespace admission_test {

using enum nf::when_busy;

/// What becomes of `arrival`, at a job with two triggers.
std::string fate(const nf::job_options& options, const job_load& load, const tick& arrival = {},
                 bool blocker_began_late = false) {
    const admission_plan plan = plan_admission(options, load, arrival, blocker_began_late, 2);
    std::string text = lines{"start", "wait", "skip", "replace"}.at(static_cast<std::size_t>(plan.admission));
    text += plan.insists ? ", never skipped" : "";
    text += plan.displaces ? ", skip the oldest" : "";
    return text + (plan.overflows ? ", miss the oldest" : "");
}

TEST_CASE("a tick that finds a free slot starts, whatever when_busy says") {
    const nf::when_busy rule = GENERATE(skip, wait, replace);

    CHECK(fate({.when_busy = rule}, {}) == "start");
    CHECK(fate({.max_concurrent = 3, .when_busy = rule}, {.running = 2}) == "start");
    CHECK(fate({.max_concurrent = nf::unlimited, .when_busy = rule}, {.running = 1'000'000}) == "start");
}

TEST_CASE("when_busy decides on a tick that finds every slot taken") {
    const auto [rule, slots, longest, waiting, expected] =
        GENERATE(table<nf::when_busy, int, int, std::uint64_t, std::string>({
            {skip, 1, 100, 0, "skip"},
            {skip, 3, 100, 0, "skip"},
            {wait, 1, 100, 0, "wait"},
            {wait, 1, 100, 99, "wait"},
            {wait, 1, 100, 100, "skip"},
            {wait, 1, 0, 0, "skip"},
            {wait, 1, nf::unlimited, 1'000'000, "wait"},
            {replace, 1, 100, 0, "replace"},
            {replace, 1, 0, 0, "replace"},  // max_waiting is for `wait` alone.
            {replace, 1, 100, 1, "wait, skip the oldest"},
            {replace, 2, 100, 1, "replace"},
            {replace, 2, 100, 2, "wait, skip the oldest"},
        }));
    CAPTURE(rule, slots, longest, waiting);
    const nf::job_options options{.max_concurrent = slots, .when_busy = rule, .max_waiting = longest};
    const job_load load{.running = static_cast<std::uint64_t>(slots), .waiting = waiting};

    CHECK(fate(options, load) == expected);
    CHECK(fate(options, load, {.kind = tick_kind::manual}) == expected);
}

TEST_CASE("under catch_up::all an overdue tick is never skipped, nor one that comes due while such ticks wait") {
    const nf::job_options all{.catch_up = nf::catch_up::all};
    const job_load behind{.running = 1, .waiting = 1, .insisting = 1, .backlog = 1};

    CHECK(fate(all, {.running = 1}, {.backlog = true}) == "wait, never skipped");
    CHECK(fate(all, behind) == "wait, never skipped");
    CHECK(fate(all, {.running = 1}, {}, true) == "wait, never skipped");

    CHECK(fate(all, {.running = 1}) == "skip");
    CHECK(fate(all, behind, {.kind = tick_kind::manual}) == "skip");
    CHECK(fate({.catch_up = nf::catch_up::latest}, {.running = 1}, {}, true) == "skip");
}

TEST_CASE("a backlog may be as long as max_catch_up for each trigger plus max_waiting") {
    const auto fate_behind = [](std::uint64_t waiting, int max_catch_up, int max_waiting) {
        return fate({.max_waiting = max_waiting, .catch_up = nf::catch_up::all, .max_catch_up = max_catch_up},
                    {.running = 1, .waiting = waiting, .insisting = waiting, .backlog = waiting});
    };

    CHECK(fate_behind(22, 10, 3) == "wait, never skipped");
    CHECK(fate_behind(23, 10, 3) == "wait, never skipped, miss the oldest");
    CHECK(fate_behind(1'000'000, nf::unlimited, nf::unlimited) == "wait, never skipped");
}

TEST_CASE("a live tick that only backfill keeps from a slot gets the next one") {
    const nf::when_busy rule = GENERATE(skip, wait, replace);

    CHECK(fate({.when_busy = rule, .max_waiting = 0}, {.running = 1, .backfill_running = 1, .backfill_waiting = 500}) ==
          "wait, never skipped");
    CHECK(fate({.max_concurrent = 2, .when_busy = rule}, {.running = 2, .backfill_running = 1}) ==
          "wait, never skipped");
}

TEST_CASE("when_busy still applies to a live tick that other live ticks would have kept from a slot") {
    CHECK(fate({}, {.running = 1, .backfill_running = 1, .waiting = 1, .insisting = 1}) == "skip");
    CHECK(fate({}, {.running = 1, .backfill_waiting = 500}) == "skip");
    CHECK(fate({.when_busy = wait, .max_waiting = 1}, {.running = 1, .backfill_waiting = 500}) == "wait");
}

TEST_CASE("a free slot goes to the live line, and to backfill only if that is empty") {
    CHECK(next_line({}, {.waiting = 1, .backfill_waiting = 9}) == line_kind::live);
    CHECK(next_line({}, {.backfill_waiting = 9}) == line_kind::backfill);
    CHECK_FALSE(next_line({}, {}));
    CHECK_FALSE(next_line({}, {.running = 1, .waiting = 1}));
    CHECK_FALSE(next_line({.max_concurrent = 2}, {.running = 3, .waiting = 1}));  // After an edit lowered the limit.
}

TEST_CASE("a run began after a time if its first attempt did, or has yet to begin") {
    CHECK(began_after({.attempts = 0}, {}, at("12:00")));
    CHECK(began_after({.attempts = 1}, at("12:00:01"), at("12:00")));
    CHECK_FALSE(began_after({.attempts = 1}, at("12:00"), at("12:00")));
    CHECK_FALSE(began_after({.attempts = 2}, at("12:00:01"), at("12:00")));
}

TEST_CASE("max_runs counts scheduled first attempts") {
    const auto [kind, counts] = GENERATE(table<tick_kind, bool>({
        {tick_kind::scheduled, true},
        {tick_kind::manual, false},
        {tick_kind::backfill, false},
    }));
    CAPTURE(kind);
    job_load load;
    load.admit({.kind = kind});

    CHECK(has_reached_max_runs({.max_runs = 1}, load) == counts);
    CHECK_FALSE(has_reached_max_runs({.max_runs = 2}, load));

    load.call_off({.kind = kind, .attempts = 1});
    CHECK(has_reached_max_runs({.max_runs = 1}, load) == counts);

    load.call_off({.kind = kind});
    CHECK(load.admitted == 0);
}

TEST_CASE("a job with no max_runs never reaches it") {
    CHECK_FALSE(has_reached_max_runs({}, {.admitted = UINT64_MAX}));
}

TEST_CASE("runs are numbered from 1 as they get a slot, and keep their number") {
    job_load load;
    tick first;
    tick second{.kind = tick_kind::backfill};
    load.take_slot(first);
    load.take_slot(second);
    CHECK(std::pair{first.iteration, second.iteration} == std::pair<std::uint64_t, std::uint64_t>{1, 2});
    CHECK(load.running == 2);
    CHECK(load.backfill_running == 1);

    load.free_slot(first);
    load.take_slot(first);
    CHECK(first.iteration == 1);

    // The latest run gives its number back if it never began.
    load.free_slot(second);
    load.call_off(second);
    tick third;
    load.take_slot(third);
    CHECK(third.iteration == 2);
    CHECK(load.backfill_running == 0);
}

TEST_CASE("each line counts its own ticks") {
    const auto counts_of = [](const job_load& load) {
        return std::vector{load.waiting, load.insisting, load.backlog, load.backfill_waiting};
    };
    const auto [waiting, expected] = GENERATE(table<tick, std::vector<std::uint64_t>>({
        {tick{}, {1, 0, 0, 0}},
        {tick{.kind = tick_kind::manual}, {1, 0, 0, 0}},
        {tick{.insists = true}, {1, 1, 0, 0}},
        {tick{.backlog = true, .insists = true}, {1, 1, 1, 0}},
        {tick{.kind = tick_kind::backfill}, {0, 0, 0, 1}},
    }));
    job_load load;

    load.join_line(waiting);
    CHECK(counts_of(load) == expected);
    load.leave_line(waiting);
    CHECK(counts_of(load) == counts_of({}));
}

TEST_CASE("ready runs start by higher priority, then by time, then as they came") {
    const std::vector<start_order> in_order{
        {5, at("12:09"), 9}, {0, at("12:00"), 8}, {0, at("12:01"), 2}, {0, at("12:01"), 3}, {-1, at("11:00"), 1},
    };
    for (std::size_t a = 0; a < in_order.size(); ++a) {
        for (std::size_t b = 0; b < in_order.size(); ++b) {
            CAPTURE(a, b);
            CHECK((in_order[a] < in_order[b]) == (a < b));
        }
    }
}

TEST_CASE("backfill starts with one less priority than its job") {
    CHECK(start_priority({.priority = 5}, {}) == 5);
    CHECK(start_priority({.priority = 5}, {.kind = tick_kind::manual}) == 5);
    CHECK(start_priority({.priority = 5}, {.kind = tick_kind::backfill}) == 4);
    CHECK(start_priority({.priority = INT32_MIN}, {.kind = tick_kind::backfill}) == INT32_MIN);
}

TEST_CASE("a group has room for its limit less its runs in progress") {
    CHECK(room_left(4, 0) == 4);
    CHECK(room_left(4, 3) == 1);
    CHECK(room_left(4, 4) == 0);
    CHECK(room_left(4, 9) == 0);  // After its limit was lowered.
    CHECK(room_left(nf::unlimited, 1'000'000) > 1'000'000);
}

}  // namespace admission_test
