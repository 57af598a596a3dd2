// Which due ticks run, and which are missed.

#include <variant>

#include <nextfire/runtime/policy/overdue.hpp>

#include "values.hpp"

namespace overdue_test {

constexpr const char* minutely = "* * * * *";
constexpr const char* hourly = "0 * * * *";

/// A line for each tick that runs, and for each stretch that is missed, until nothing is due.
lines fates(trigger_state trigger, const nf::job_options& options, const due_time& time,
            std::chrono::milliseconds jitter = {}) {
    lines all;
    while (trigger.due <= time.horizon - jitter) {
        const std::variant<tick, tick_stretch> taken = take_due(trigger, options, jitter, time, {});
        if (const tick* run = std::get_if<tick>(&taken)) {
            all.push_back((run->backlog ? "backlog " : "run ") + shown(run->at));
        } else {
            all.push_back("miss " + shown(std::get<tick_stretch>(taken)));
        }
    }
    return all;
}

/// The same, for a job that was added at 12:00 and is first looked at `now`.
lines fates(const char* when, const nf::job_options& options, const std::string& now,
            std::chrono::milliseconds jitter = {}) {
    return fates(armed(when), options, {at(now), at(now)}, jitter);
}

TEST_CASE("a tick that is on time runs, whatever catch_up says") {
    const nf::catch_up rule = GENERATE(nf::catch_up::none, nf::catch_up::latest, nf::catch_up::all);

    CHECK(fates(minutely, {.catch_up = rule}, "12:01") == lines{"run 12:01"});
    CHECK(fates(minutely, {.catch_up = rule}, "12:01:00.020") == lines{"run 12:01"});
}

TEST_CASE("under catch_up::none the latest overdue tick runs, if it is under grace old") {
    const auto [when, grace, now, expected] = GENERATE(table<const char*, nf::timespan, std::string, lines>({
        {minutely, 5min, "12:02", {"miss 12:01", "run 12:02"}},
        {minutely, 5min, "12:05:30", {"miss 12:01-12:04 (4)", "run 12:05"}},
        {minutely, 30s, "12:05:30", {"miss 12:01-12:05 (5)"}},
        {hourly, 5min, "13:04:59.999", {"run 13:00"}},
        {hourly, 5min, "13:05", {"miss 13:00"}},
        {hourly, 5min, "15:30", {"miss 13:00-15:00 (3)"}},
        {hourly, 3h, "15:30", {"miss 13:00-14:00 (2)", "run 15:00"}},
        {hourly, 100ms, "13:00:00.099", {"run 13:00"}},
        {hourly, 100ms, "13:00:00.100", {"miss 13:00"}},
        {"@every 10m", 5min, "12:34", {"miss 12:10-12:20 (2)", "run 12:30"}},
        {"0 * * * *; */30 * * * *", 5min, "14:01", {"miss 12:30-13:30 (3)", "run 14:00"}},  // A union fires once.
    }));
    CAPTURE(when, grace.count(), now);

    CHECK(fates(when, {.grace = grace}, now) == expected);
}

TEST_CASE("under catch_up::latest the latest overdue tick runs, however old") {
    const nf::job_options options{.catch_up = nf::catch_up::latest};

    CHECK(fates(hourly, options, "13:59") == lines{"run 13:00"});
    CHECK(fates(hourly, options, "16:59") == lines{"miss 13:00-15:00 (3)", "run 16:00"});
    CHECK(fates("0 13 1 3 *", options, "2027-12-31T00:00Z") == lines{"run 13:00"});
}

TEST_CASE("under catch_up::all each overdue tick runs in order, at most the latest max_catch_up") {
    const auto [most, expected] = GENERATE(table<int, lines>({
        {1000, {"backlog 13:00", "backlog 14:00", "backlog 15:00"}},
        {3, {"backlog 13:00", "backlog 14:00", "backlog 15:00"}},
        {2, {"miss 13:00", "backlog 14:00", "backlog 15:00"}},
        {1, {"miss 13:00-14:00 (2)", "backlog 15:00"}},
        {nf::unlimited, {"backlog 13:00", "backlog 14:00", "backlog 15:00"}},
    }));
    CAPTURE(most);

    CHECK(fates(hourly, {.catch_up = nf::catch_up::all, .max_catch_up = most}, "15:30") == expected);
}

TEST_CASE("a tick past its deadline is missed, whatever catch_up says") {
    using enum nf::catch_up;
    const auto [rule, deadline, now, expected] = GENERATE(table<nf::catch_up, nf::timespan, std::string, lines>({
        {none, 10s, "13:00:10", {"run 13:00"}},
        {none, 10s, "13:00:10.001", {"miss 13:00"}},
        {none, 0s, "13:00", {"run 13:00"}},
        {none, 0s, "13:00:00.001", {"miss 13:00"}},
        {none, 1h, "13:05", {"miss 13:00"}},  // A long deadline does not extend the grace.
        {latest, 10min, "15:11", {"miss 13:00-15:00 (3)"}},
        {all, 90min, "15:30", {"miss 13:00", "backlog 14:00", "backlog 15:00"}},
        {all, 89min, "15:30", {"miss 13:00-14:00 (2)", "backlog 15:00"}},
        {latest, std::chrono::milliseconds::max(), "13:30", {"run 13:00"}},
    }));
    CAPTURE(rule, deadline.count(), now);

    CHECK(fates(hourly, {.catch_up = rule, .deadline = deadline}, now) == expected);
}

TEST_CASE("a one-shot that was armed before its time runs however late, unless it has a deadline") {
    const char* const once = "@once 2027-03-01T13:00:00Z";
    const due_time evening{at("20:00"), at("20:00")};

    CHECK(fates(once, {}, "20:00") == lines{"run 13:00"});
    CHECK(fates(once, {.deadline = 1h}, "20:00") == lines{"miss 13:00"});
    CHECK(fates(timer_for("13:00"), {}, evening) == lines{"run 13:00"});
}

TEST_CASE("a tick's age counts from its planned time, which jitter puts off") {
    CHECK(fates(hourly, {}, "13:24:59", 20min) == lines{"run 13:00"});
    CHECK(fates(hourly, {}, "13:25", 20min) == lines{"miss 13:00"});
    CHECK(fates(hourly, {.deadline = 10s}, "13:20:10", 20min) == lines{"run 13:00"});
    CHECK(fates(hourly, {.catch_up = nf::catch_up::latest}, "14:19", 20min) == lines{"run 13:00"});
}

TEST_CASE("jitter is one amount below the option, set by the seed") {
    CHECK(jitter_of({}, 12'345) == 0ms);
    CHECK(jitter_of({.jitter = 1ms}, 12'345) == 0ms);
    CHECK(jitter_of({.jitter = 1s}, 12'345) != jitter_of({.jitter = 1s}, 12'346));
    for (const std::uint64_t seed : {std::uint64_t{0}, std::uint64_t{999}, std::uint64_t{1000}, UINT64_MAX}) {
        CHECK(jitter_of({.jitter = 1s}, seed) >= 0ms);
        CHECK(jitter_of({.jitter = 1s}, seed) < 1s);
    }
}

TEST_CASE("time spent inside inline jobs does not count towards grace") {
    const auto [until, length, expected] = GENERATE(table<std::string, nf::timespan, std::string>({
        {"13:10", 10min, "run 13:00"},
        {"13:10", 6min, "run 13:00"},
        {"13:10", 5min, "miss 13:00"},
        {"13:02", 1h, "miss 13:00"},  // Only two minutes of it came after the tick.
        {"12:59", 1h, "miss 13:00"},
    }));
    CAPTURE(until, length.count());

    CHECK(fates(armed(hourly), {}, {at("13:10"), at("13:10"), {at(until), length}}) == lines{expected});
}

TEST_CASE("ticks beyond the horizon are left, and those up to it are aged to now") {
    CHECK(fates(armed(minutely), {}, {at("12:02"), at("12:04")}) == lines{"miss 12:01", "run 12:02"});
    CHECK(fates(armed(minutely), {}, {at("12:02"), at("12:07")}) == lines{"miss 12:01-12:02 (2)"});
}

TEST_CASE("overdue ticks that an edit has kept follow catch_up, together with those of the new schedule") {
    const nf::job_options all{.catch_up = nf::catch_up::all};
    job_timing job = added({{.when = hourly}});
    apply_edit(job, reschedule_edit{.when = "*/30 * * * *"}, all, {}, moment("15:10"));
    const auto fates_at = [&job](const nf::job_options& options, const std::string& now) {
        return fates(job.triggers.at(0), options, {at(now), at(now)});
    };

    CHECK(fates_at(all, "15:40") == lines{"backlog 13:00", "backlog 14:00", "backlog 15:00", "backlog 15:30"});
    CHECK(fates_at({.catch_up = nf::catch_up::latest}, "15:20") == lines{"miss 13:00-14:00 (2)", "run 15:00"});
    CHECK(fates_at({}, "15:40") == lines{"miss 13:00-15:30 (4)"});
}

TEST_CASE("the count of a missed stretch stops at 10,000, and its ends stay exact") {
    CHECK(fates("* * * * * *", {}, "14:46:40") == lines{"miss 12:00:01-14:46:39 (9999)", "run 14:46:40"});
    CHECK(fates("* * * * * *", {}, "23:00") == lines{"miss 12:00:01-22:59:59 (10000)", "run 23:00"});
}

TEST_CASE("only a first attempt that is not backfill can pass its deadline") {
    const nf::job_options options{.deadline = 1min};
    const nf::instant noon = at("12:00");

    CHECK_FALSE(has_passed_deadline(options, 0s, {.at = noon}, at("12:01")));
    CHECK(has_passed_deadline(options, 0s, {.at = noon}, at("12:01:00.001")));
    CHECK_FALSE(has_passed_deadline(options, 30s, {.at = noon}, at("12:01:30")));
    CHECK(has_passed_deadline(options, 0s, {.at = noon, .kind = tick_kind::one_off}, at("13:00")));
    CHECK_FALSE(has_passed_deadline(options, 0s, {.at = noon, .attempts = 1}, at("13:00")));
    CHECK_FALSE(has_passed_deadline(options, 0s, {.at = noon, .kind = tick_kind::backfill}, at("13:00")));
    CHECK_FALSE(has_passed_deadline({}, 0s, {.at = noon}, at("13:00")));
}

}  // namespace overdue_test
