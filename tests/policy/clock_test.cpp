// Where a trigger aims when the clock steps or the zone changes.

#include <nextfire/runtime/policy/clock_step.hpp>

#include "values.hpp"

namespace clock_test {

/// A trigger that was added at 08:00 and kept up with until 12:00:30, when the clock stepped by `size`.
trigger_state stepped(const char* when, std::chrono::milliseconds size) {
    trigger_state trigger = armed(when, moment("08:00"));
    fire_until(trigger, at("12:00:30"));
    follow_step(trigger, true, {size}, moment(shown(at("12:00:30") + size)));
    return trigger;
}

TEST_CASE("after a step forward, the ticks between are late") {
    CHECK(ticks_of(stepped("0 * * * *", 5h), 2) == lines{"13:00", "14:00"});
    CHECK(ticks_of(stepped("@once 2027-03-01T13:00:00Z", 5h), 2) == lines{"13:00"});
}

TEST_CASE("no tick repeats after a small step back, and a rule is aimed anew after a larger one") {
    const auto [when, step, expected] = GENERATE(table<const char*, nf::timespan, std::string>({
        {"* * * * *", -1min, "12:01"},  // It runs all day.
        {"* * * * *", -61s, "12:00"},
        {"* * * * *", -2h, "10:01"},
        {"0 12 * * *", -3h, "2027-03-02T12:00Z"},
        {"0 12 * * *", -3h - 1ms, "12:00"},
        {"0 15 * * *", -10h, "15:00"},
        {"@once 2027-03-01T12:00:00Z", -10h, "never"},
        {"@once 2027-03-01T13:00:00Z", -10h, "13:00"},
    }));
    CAPTURE(when, step.count());

    CHECK(shown(stepped(when, step).due) == expected);
}

TEST_CASE("delays, and intervals with no stated origin, ignore steps") {
    CHECK(ticks_of(stepped("@every 1h", 10min), 2) == lines{"13:10", "14:10"});
    CHECK(ticks_of(stepped("@every 1h", 5h), 2) == lines{"18:00", "19:00"});
    CHECK(ticks_of(stepped("@every 1h", -5h), 2) == lines{"08:00", "09:00"});

    trigger_state timer = timer_for("13:00");
    follow_step(timer, true, {-2h}, moment("10:00"));
    CHECK(shown(timer.due) == "11:00");
    follow_step(timer, false, {5h}, moment("15:00"));
    CHECK(shown(timer.due) == "16:00");
}

TEST_CASE("in a union, each member goes by its own rule through a step") {
    CHECK(ticks_of(stepped("45 11 * * *; */30 * * * *", -1h), 3) == lines{"11:30", "12:00", "12:30"});
    CHECK(ticks_of(stepped("30 12 * * *; @every 1h", 2h), 3) == lines{"12:30", "15:00", "16:00"});
}

TEST_CASE("ticks that a step back left out of a union are not counted as missed") {
    trigger_state trigger = stepped("45 11 * * *; */30 * * * *", -1h);

    CHECK(shown(miss_until(trigger, latest_due(trigger, at("12:40"), {}), {})) == "11:30-12:30 (3)");
}

TEST_CASE("a union that is aimed again after a step back still repeats no tick of a daily rule") {
    trigger_state trigger = stepped("45 11 * * *; */30 * * * *", -1h);

    aim(trigger, at("11:10"), moment("11:10"));
    CHECK(ticks_of(trigger, 3) == lines{"11:30", "12:00", "12:30"});

    fire_until(trigger, at("11:35"));
    aim(trigger, at("11:35"), moment("11:35"));
    CHECK(ticks_of(trigger, 2) == lines{"12:00", "12:30"});

    // Unless the clock has meanwhile gone back too far for that rule as well.
    aim(trigger, at("05:00"), moment("05:00"));
    CHECK(shown(trigger.next_after(at("11:30"), {})) == "11:45");
}

TEST_CASE("a one-shot that has fired is not aimed at again, however far the clock has stepped back") {
    trigger_state trigger = stepped("@once 2027-03-01T12:00:00Z", -10h);

    aim(trigger, at("02:10"), moment("02:10"));
    CHECK(shown(trigger.due) == "never");
}

TEST_CASE("once a wrong clock is put right, ticks that already ran are neither late nor missed") {
    trigger_state trigger = stepped("0 * * * *", -10h);
    follow_step(trigger, true, {10h, at("12:00:30")}, moment("12:05"));

    CHECK(shown(trigger.due) == "13:00");
}

TEST_CASE("a step forward puts an earlier step back right if it is as large") {
    const auto [size, now, expected] = GENERATE(table<nf::timespan, std::string, std::string>({
        {10h, "12:05", "12:00"},
        {10h - 30s, "12:04:30", "12:00"},  // Two corrections are seldom exactly equal.
        {15h, "17:05", "12:00"},
        {1h, "03:05", "long ago"},
        {-1h, "01:05", "long ago"},
    }));
    CAPTURE(size.count());
    rewind_log log;
    log.note(-10h, at("12:00"), at("02:00"));

    CHECK(shown(log.note(size, at("02:05"), at(now)).restored) == expected);
}

TEST_CASE("a step back is put right only once") {
    rewind_log log;
    log.note(-1h, at("12:00"), at("11:00"));

    CHECK(shown(log.note(1h, at("11:05"), at("12:05")).restored) == "12:00");
    CHECK(shown(log.note(1h, at("12:10"), at("13:10")).restored) == "long ago");
}

TEST_CASE("until the clock is set, only what counts in elapsed time is armed") {
    time_context unset = moment("1970-01-01T00:05Z");
    unset.clock_is_set = false;

    CHECK(ticks_of(armed("@every 1h", unset), 1) == lines{"1970-01-01T01:05Z"});
    CHECK(ticks_of(armed("* * * * *; @every 1h", unset), 1) == lines{"1970-01-01T01:05Z"});

    trigger_state mixed = armed("@once 2027-03-01T12:01:00Z; @every 1h", unset);
    aim(mixed, at("12:00"), moment("12:00"));
    CHECK(shown(mixed.due) == "12:01");

    job_timing job = added({{.when = "* * * * *"}}, unset);
    CHECK(shown(job.triggers.at(0).due) == "never");
    CHECK_FALSE(has_no_fire_left(job.triggers));
    aim(job.triggers.at(0), at("12:00"), moment("12:00"));
    CHECK(shown(job.triggers.at(0).due) == "12:01");
}

TEST_CASE("in a new zone 09:00 stays 09:00, and a wall time that has fired does not fire again") {
    const auto [when, name, expected] = GENERATE(table<const char*, std::string, std::string>({
        {"0 18 * * *", "Europe/Berlin", "17:00"},
        {"0 18 * * *", "America/New_York", "23:00"},
        {"0 9 * * *", "Europe/Berlin", "2027-03-02T08:00Z"},
        {"0 9 * * *", "America/New_York", "2027-03-02T14:00Z"},  // Not today's 14:00.
        {"0 * * * *", "America/New_York", "13:00"},              // It runs all day, so it just goes on.
        {"0 * * * *", "Asia/Kolkata", "12:30"},
        {"CRON_TZ=UTC 0 18 * * *", "America/New_York", "18:00"},
        {"@every 5h", "America/New_York", "13:00"},
    }));
    CAPTURE(when, name);
    trigger_state trigger = armed(when, moment("08:00"));
    fire_until(trigger, at("12:10"));
    const nf::job_options options;
    std::vector<tick_stretch> missed;

    note_offset(trigger, {});
    follow_zone(trigger, {&options, moment("12:10", zone_named(name))}, missed);

    CHECK(shown(trigger.due) == expected);
    CHECK(missed.empty());
}

TEST_CASE("an overdue tick stays due in a new zone that has it too, and is otherwise missed") {
    const auto [name, expected_missed, due] = GENERATE(table<std::string, lines, std::string>({
        {"Europe/Berlin", {}, "13:00"},
        {"Asia/Kolkata", {"13:00"}, "13:30"},
    }));
    trigger_state trigger = armed("0 * * * *");
    const nf::job_options options;
    std::vector<tick_stretch> missed;

    follow_zone(trigger, {&options, moment("13:10", zone_named(name))}, missed);

    CHECK(shown(missed) == expected_missed);
    CHECK(shown(trigger.due) == due);
}

TEST_CASE("a tick has the zone of the rule that fires, or else the scheduler's") {
    const auto zone_of = [](const char* when, const std::string& time) {
        return armed(when).tick_at(at(time), zone_named("America/New_York")).zone;
    };
    const char* const both = "CRON_TZ=Europe/Berlin 0 15 * * *; CRON_TZ=Asia/Tokyo 0 22 * * *";

    CHECK(zone_of("0 9 * * *", "14:00") == zone_named("America/New_York"));
    CHECK(zone_of(both, "14:00") == zone_named("Europe/Berlin"));
    CHECK(zone_of(both, "13:00") == zone_named("Asia/Tokyo"));
}

}  // namespace clock_test
