// Which ticks a backfill runs.

#include <nextfire/runtime/policy/backfill.hpp>

#include "values.hpp"

namespace backfill_test {

/// The ticks, each after its trigger's name, of a backfill that is asked for at 12:00.
lines planned(const std::vector<nf::trigger>& triggers, const std::string& from, const std::string& to,
              const nf::zone& fallback = {}) {
    const time_context noon = moment("12:00", fallback);
    const std::vector<tick> ticks = plan_backfill(added(triggers, noon).triggers, at(from), at(to), noon).value();
    lines all;
    for (const tick& each : ticks) {
        CHECK(each.kind == tick_kind::backfill);
        all.push_back(std::string{each.trigger_name.view()} + shown(each.at));
    }
    return all;
}

TEST_CASE("a backfill has each tick of its range, both ends included, up to now") {
    const auto [when, from, to, expected] = GENERATE(table<const char*, std::string, std::string, lines>({
        {"0 * * * *", "03:00", "05:00", {"03:00", "04:00", "05:00"}},
        {"0 * * * *", "03:00:00.001", "04:59:59.999", {"04:00"}},
        {"0 * * * *", "03:00", "03:00", {"03:00"}},
        {"0 * * * *", "03:10", "03:50", {}},
        {"0 * * * *", "11:00", "9999-01-01T00:00Z", {"11:00", "12:00"}},
        {"0 * * * *", "13:00", "15:00", {}},
        {"0 * * * *; */30 * * * *", "03:00", "04:00", {"03:00", "03:30", "04:00"}},
        {"@once 2027-03-01T03:30:00Z", "03:00", "05:00", {"03:30"}},
        {"@every 90m from 2027-03-01T01:00:00Z", "00:00", "04:00", {"01:00", "02:30", "04:00"}},
    }));
    CAPTURE(when, from, to);

    CHECK(planned({{.when = when}}, from, to) == expected);
}

TEST_CASE("a backfill merges the triggers that are switched on, in order of time") {
    const std::vector<nf::trigger> triggers{{.name = "b ", .when = "0 * * * *"},
                                            {.name = "off ", .when = "* * * * *", .enabled = false},
                                            {.name = "a ", .when = "*/30 * * * *"}};

    CHECK(planned(triggers, "03:00", "04:00") == lines{"b 03:00", "a 03:00", "a 03:30", "b 04:00", "a 04:00"});
}

TEST_CASE("a backfill is in the scheduler's zone") {
    CHECK(planned({{.when = "0 9 * * *"}}, "00:00", "12:00", zone_named("Europe/Berlin")) == lines{"08:00"});
}

TEST_CASE("a backfill holds at most 1,000,000 ticks, over all triggers") {
    const auto plan = [](const std::vector<nf::trigger>& triggers, std::chrono::seconds span) {
        return plan_backfill(added(triggers).triggers, at("12:00") - span, at("12:00"), moment("12:00"));
    };
    const nf::trigger each_second{.when = "* * * * * *"};

    CHECK(plan({each_second}, 999'999s).value().size() == 1'000'000);
    CHECK(plan({each_second}, 1'000'000s).error().message().find("over 1,000,000 ticks") != std::string::npos);
    CHECK_FALSE(plan({each_second, each_second}, 500'000s));
}

TEST_CASE("a range that is backwards is refused") {
    CHECK(check_backfill(at("03:00"), at("03:00")));
    CHECK(check_backfill(at("03:00:00.001"), at("03:00")).error().message().find("backwards") != std::string::npos);
}

}  // namespace backfill_test
