// What an edit does to a job. It causes no run, and loses no tick.

#include "values.hpp"

namespace edit_test {

/// A job that was added at 12:00, and whose ticks nobody has looked at since.
struct edited_job {
    job_timing timing;
    nf::job_options options;
    job_load load;
    edit_effects effects;  ///< Of the last edit.

    explicit edited_job(const std::vector<nf::trigger>& triggers, nf::job_options given = {})
        : timing{added(triggers)}, options{std::move(given)} {}

    explicit edited_job(const char* when, nf::job_options given = {})
        : edited_job{{nf::trigger{.when = when}}, std::move(given)} {}

    /// Gives the ticks that the edit misses.
    lines edit(const std::string& now, const job_edit& change) {
        effects = apply_edit(timing, change, options, load, moment(now)).value();
        return shown(effects.missed);
    }

    lines update(const std::string& now, const std::vector<nf::trigger>& triggers) {
        return edit(now, update_edit{triggers, &options});
    }

    /// "am 13:00" for each trigger, with the first tick that it has not dealt with.
    [[nodiscard]] lines aims() const {
        lines all;
        for (const trigger_state& one : timing.triggers) {
            const std::string name = one.name().empty() ? "" : std::string{one.name()} + " ";
            all.push_back(name + (one.enabled ? shown(one.due) : "off"));
        }
        return all;
    }
};

constexpr const char* hourly = "0 * * * *";
constexpr const char* once_at_one = "@once 2027-03-01T13:00:00Z";

std::vector<nf::trigger> two_triggers() {
    return {{.name = "hour", .when = hourly}, {.name = "half", .when = "30 * * * *"}};
}

TEST_CASE("a new trigger is aimed after now, or from its since") {
    const auto first_tick = [](const nf::trigger& given) { return edited_job{{given}}.aims().at(0); };

    CHECK(first_tick({.when = hourly}) == "13:00");
    CHECK(first_tick({.when = "@every 7m"}) == "12:07");
    CHECK(first_tick({.when = "0 0 30 2 *"}) == "never");
    CHECK(first_tick({.when = hourly, .since = at("09:00")}) == "09:00");
    CHECK(first_tick({.when = hourly, .since = at("15:00:01")}) == "16:00");
    CHECK(first_tick({.when = "@every 7m", .since = at("09:00")}) == "09:07");
}

TEST_CASE("a one-shot in the past is kept if it is under grace old, and otherwise recorded as missed") {
    const auto [now, missed, aim] = GENERATE(table<std::string, lines, std::string>({
        {"12:59", {}, "13:00"},
        {"13:00", {}, "13:00"},
        {"13:04:59.999", {}, "13:00"},
        {"13:05", {"13:00"}, "never"},
    }));
    CAPTURE(now);
    edited_job fresh{std::vector<nf::trigger>{}};
    edited_job rescheduled{"@yearly"};

    CHECK(fresh.update(now, {{.when = once_at_one}}) == missed);
    CHECK(fresh.aims() == lines{aim});
    CHECK(rescheduled.edit(now, reschedule_edit{.when = once_at_one}) == missed);
    CHECK(rescheduled.aims() == lines{aim});
}

TEST_CASE("a pause misses the ticks that were due but unseen, and paused time has no ticks") {
    const auto [when, paused, resumed, missed_by_pause, missed_by_resume, aim] =
        GENERATE(table<const char*, std::string, std::string, lines, lines, std::string>({
            {hourly, "12:30", "12:45", {}, {}, "13:00"},
            {hourly, "12:30", "15:30", {}, {}, "16:00"},
            {hourly, "12:30", "15:00", {}, {}, "16:00"},
            {hourly, "13:00", "13:00", {"13:00"}, {}, "14:00"},
            {hourly, "14:30", "17:30", {"13:00-14:00 (2)"}, {}, "18:00"},
            {once_at_one, "12:30", "12:45", {}, {}, "13:00"},
            {once_at_one, "12:30", "13:01", {}, {"13:00"}, "never"},  // It must leave a trace.
            {once_at_one, "13:01", "13:02", {"13:00"}, {}, "never"},
        }));
    CAPTURE(when, paused, resumed);
    edited_job whole{when};
    edited_job one{{{.name = "t", .when = when}}};

    CHECK(whole.edit(paused, pause_edit{true}) == missed_by_pause);
    CHECK(whole.effects.switches_off);
    CHECK(whole.edit(resumed, pause_edit{false}) == missed_by_resume);
    CHECK_FALSE(whole.effects.switches_off);
    CHECK(whole.aims() == lines{aim});

    CHECK(one.edit(paused, switch_edit{"t", false}) == missed_by_pause);
    CHECK(one.effects.switches_off);
    CHECK(one.edit(resumed, switch_edit{"t", true}) == missed_by_resume);
    CHECK(one.aims() == lines{"t " + aim});
}

TEST_CASE("a timer made by after is only held back by a pause") {
    edited_job job{hourly};
    job.timing.triggers = {timer_for("13:00")};

    CHECK(job.edit("13:30", pause_edit{true}).empty());
    CHECK(job.edit("15:00", pause_edit{false}).empty());
    CHECK(job.aims() == lines{"13:00"});
}

TEST_CASE("an edit that changes nothing leaves an overdue tick due") {
    const std::vector<nf::trigger> same{{.name = "t", .when = hourly}};
    edited_job job{same};
    const std::vector<job_edit> edits{pause_edit{false}, switch_edit{"t", true}, reschedule_edit{.when = hourly},
                                      reschedule_edit{"t", hourly}, update_edit{same, &job.options}};
    for (const job_edit& change : edits) {
        CAPTURE(change.index());
        CHECK(job.edit("14:30", change).empty());
        CHECK(job.aims() == lines{"t 13:00"});
        CHECK_FALSE(job.effects.has_new_schedule);
        CHECK_FALSE(job.effects.switches_off);
    }
}

TEST_CASE("an edit of one trigger leaves the others, and one of a trigger that the job lacks is refused") {
    edited_job job{two_triggers()};

    CHECK_FALSE(apply_edit(job.timing, switch_edit{"quarter", false}, job.options, {}, moment("13:10")));
    CHECK_FALSE(apply_edit(job.timing, reschedule_edit{"quarter", hourly}, job.options, {}, moment("13:10")));
    CHECK(job.aims() == lines{"hour 13:00", "half 12:30"});

    CHECK(job.edit("13:10", reschedule_edit{"hour", "15 * * * *"}) == lines{"13:00"});
    CHECK(job.effects.missed.at(0).trigger_name.view() == "hour");
    CHECK(job.aims() == lines{"hour 13:15", "half 12:30"});
}

TEST_CASE("reschedule makes its schedule the only one, and a lone trigger keeps its name and switch") {
    edited_job several{two_triggers()};
    edited_job lone{{{.name = "t", .when = hourly, .enabled = false}}};

    CHECK(several.edit("12:40", reschedule_edit{.when = "@every 5m"}) == lines{"12:30"});
    CHECK(several.aims() == lines{"12:45"});
    CHECK(several.effects.has_new_schedule);
    CHECK(lone.edit("14:40", reschedule_edit{.when = "@every 5m"}).empty());
    CHECK(lone.aims() == lines{"t off"});
}

TEST_CASE("of the unseen ticks, those that the new schedule has too stay due, and the rest are missed") {
    using enum nf::catch_up;
    const auto [rule, when, missed, ticks] = GENERATE(table<nf::catch_up, const char*, lines, lines>({
        {all, "15 * * * *", {"13:00-16:00 (4)"}, {"16:15", "17:15", "18:15"}},
        {all, "0 * * * * except 2027-12-25", {}, {"13:00", "14:00", "15:00"}},
        {all, "0 */2 * * *", {"13:00", "15:00"}, {"14:00", "16:00", "18:00"}},
        {all, "0 15 * * *", {"13:00-14:00 (2)", "16:00"}, {"15:00", "2027-03-02T15:00Z", "2027-03-03T15:00Z"}},
        {all, "*/30 * * * *", {}, {"13:00", "14:00", "15:00"}},  // Not 13:30: an edit causes no run.
        {latest, "*/30 * * * *", {"13:00-15:00 (3)"}, {"16:00", "16:30", "17:00"}},
        {none, "*/30 * * * *", {"13:00-15:00 (3)"}, {"16:00", "16:30", "17:00"}},
    }));
    CAPTURE(rule, when);
    edited_job job{hourly, {.catch_up = rule}};

    CHECK(job.edit("16:02", reschedule_edit{.when = when}) == missed);
    CHECK(ticks_of(job.timing.triggers.at(0), 3) == ticks);
}

TEST_CASE("ticks that one edit kept are accounted for by the next") {
    edited_job job{hourly, {.catch_up = nf::catch_up::all}};
    job.edit("14:10", reschedule_edit{.when = "*/30 * * * *"});

    CHECK(job.edit("14:40", pause_edit{true}) == lines{"13:00-14:30 (3)"});
}

TEST_CASE("a tick that an edit missed after one that it kept is not owed again") {
    edited_job job{hourly, {.catch_up = nf::catch_up::all}};

    CHECK(job.edit("16:02", reschedule_edit{.when = "0 15 * * *"}) == lines{"13:00-14:00 (2)", "16:00"});
    CHECK(shown(job.timing.triggers.at(0).last) == "16:00");
}

TEST_CASE("a trigger that an update switches on counts from its since") {
    edited_job job{{{.when = hourly, .enabled = false}}};

    CHECK(job.update("15:30", {{.when = hourly, .since = at("14:00")}}).empty());
    CHECK(job.aims() == lines{"14:00"});
}

TEST_CASE("a new schedule does not repeat the tick that has just fired, unless it is a one-shot") {
    const auto [when, aim] = GENERATE(table<const char*, std::string>({
        {"*/30 * * * *", "13:30"},
        {"@every 7m", "13:06:30"},
        {once_at_one, "13:00"},
    }));
    CAPTURE(when);
    edited_job job{hourly};
    fire_until(job.timing.triggers.at(0), at("13:00"));

    CHECK(job.edit("12:59:30", reschedule_edit{.when = when}).empty());  // The clock has stepped back.
    CHECK(job.aims() == lines{aim});
}

TEST_CASE("a paused job stays paused through an edit, unless that says otherwise") {
    const std::vector<nf::trigger> halves{{.when = "*/30 * * * *"}};
    edited_job job{hourly};
    job.edit("12:10", pause_edit{true});

    CHECK(job.edit("14:10", reschedule_edit{.when = "0 */2 * * *"}).empty());
    CHECK(job.update("16:10", halves).empty());
    CHECK(job.timing.paused);

    CHECK(job.edit("18:10", update_edit{halves, &job.options, false}).empty());
    CHECK_FALSE(job.timing.paused);
    CHECK(job.aims() == lines{"18:30"});
}

TEST_CASE("update keeps the place of each unchanged trigger, and misses the unseen ticks of one that goes") {
    edited_job job{{{.name = "stays", .when = "@every 50m"}, {.name = "goes", .when = "15 * * * *"}}};

    CHECK(job.update("12:20", {{.name = "new", .when = "@every 50m"}, {.name = "stays", .when = "@every 50m"}}) ==
          lines{"12:15"});
    CHECK(job.aims() == lines{"new 13:10", "stays 12:50"});
    CHECK(job.timing.triggers.at(0).key != job.timing.triggers.at(1).key);
}

TEST_CASE("a job that had reached max_runs goes on from now, once that no longer holds") {
    const std::vector<nf::trigger> same{{.when = hourly}};
    const nf::job_options raised{.max_runs = 2};
    edited_job job{same, {.max_runs = 1}};

    SECTION("because the option is raised") {
        job.load.admitted = 1;
        CHECK(job.edit("15:30", update_edit{same, &raised}).empty());
    }
    SECTION("because its tick was called off") {
        CHECK(job.edit("15:30", revive_edit{}).empty());
    }
    CHECK(job.aims() == lines{"16:00"});
}

TEST_CASE("triggers pair up by name, and those that have none in order") {
    using names = std::vector<std::string_view>;
    using indexes = std::vector<int>;
    constexpr int is_new = -1;
    const auto [current, wanted, expected] = GENERATE(table<names, lines, indexes>({
        {{}, {"a"}, {is_new}},
        {{"a"}, {}, {}},
        {{"a", "b", "c"}, {"c", "a", "b"}, {2, 0, 1}},
        {{"a", "c"}, {"b", "c", "d"}, {is_new, 1, is_new}},
        {{"", "a", ""}, {"a", "", "", ""}, {1, 0, 2, is_new}},
        {{""}, {"a"}, {is_new}},
        {{"a"}, {"", "A"}, {is_new, is_new}},
    }));
    std::vector<nf::trigger> triggers;
    for (const std::string& name : wanted) {
        triggers.push_back({.name = name});
    }
    indexes paired;
    for (const std::optional<std::size_t> index : pair_triggers(current, triggers)) {
        paired.push_back(index ? static_cast<int>(*index) : is_new);
    }

    CHECK(paired == expected);
}

TEST_CASE("a pause or a switch calls off scheduled ticks, and leaves manual runs and backfill") {
    const job_timing job = added({{.when = hourly}, {.when = hourly, .enabled = false}});
    const std::uint32_t on = job.triggers.at(0).key;
    const std::uint32_t off = job.triggers.at(1).key;

    CHECK_FALSE(is_switched_off({.trigger_key = on}, false, job.triggers));
    CHECK(is_switched_off({.trigger_key = on}, true, job.triggers));
    CHECK(is_switched_off({.trigger_key = off}, false, job.triggers));
    CHECK_FALSE(is_switched_off({.kind = tick_kind::manual, .trigger_key = off}, true, job.triggers));
    CHECK_FALSE(is_switched_off({.kind = tick_kind::backfill, .trigger_key = off}, true, job.triggers));
}

}  // namespace edit_test
