#include <ranges>
#include <unordered_set>
#include <vector>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace nf::literals;
using namespace std::chrono;
using namespace math_support;

TEST_CASE("intervals, one-shots, unions and clauses fire as written") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"@every 1h30m", "2027-01-01T01:30Z 2027-01-01T03:00Z"},
        {"@EVERY 250MS\r\n", "2027-01-01T00:00:00.250Z 2027-01-01T00:00:00.500Z"},
        {"@every 90m from 2027-01-02T00:00:00Z", "2027-01-02T00:00Z 2027-01-02T01:30Z"},
        {"@every 1w from 1960-01-01T12:00:00Z", "2027-01-01T12:00Z 2027-01-08T12:00Z"},
        {"TZ=Asia/Tokyo @every 1d from 2027-01-05T09:00", "2027-01-05T09:00+09:00 2027-01-06T09:00+09:00"},
        {"@once 2027-03-01T09:00:00Z", "2027-03-01T09:00Z."},
        {"@once 2027-01-01T00:00:00Z", "."},
        {"@never", "."},
        {"0 9 * * *; 0 9,17 * * *", "2027-01-01T09:00Z 2027-01-01T17:00Z 2027-01-02T09:00Z"},
        {"cron_tz=asia/tokyo 0 12 * * *; 0 12 * * * in UTC", "2027-01-01T12:00+09:00 2027-01-01T21:00+09:00"},
        {"0 0 30 2 *; 0 0 0 1 1 * 2150", "2150-01-01T00:00Z."},
        {"0 9 * * * starting 2027-02-01T09:00Z ending 2027-02-02", "2027-02-01T09:00Z 2027-02-02T09:00Z."},
        {"0 * * * * during 23:00-01:00", "2027-01-01T01:00Z 2027-01-01T23:00Z 2027-01-02T00:00Z"},
        {"0 9 * * * except 2027-01-01, 2027-01-03/2027-01-09", "2027-01-02T09:00Z 2027-01-10T09:00Z"},
        {"0 9 * * * except days 0 0 * * sat,sun except days every 2 weeks on mon from 2027-01-04",
         "2027-01-01T09:00Z 2027-01-05T09:00Z"},
        {"@every 1ms except 2027-01-01T00:00Z/9000-01-01T00:00Z", "9000-01-01T00:00:00.001Z"},
    }));
    check_fires(text, "2027-01-01", expected);
}

TEST_CASE("the builders make what the clauses say, in that text and in English") {
    const nf::instant noon = at("2027-01-01T12:00Z");
    const nf::schedule daily = "0 9 * * *";
    const nf::zone berlin = zone_named("Europe/Berlin");
    const auto [when, text, english] = GENERATE_COPY(table<nf::schedule, std::string, std::string>({
        {{}, "@never", "Never"},
        {daily.in(berlin).in(nf::zone::utc()), "CRON_TZ=Europe/Berlin 0 9 * * *", "At 09:00 every day (Europe/Berlin)"},
        {nf::interval(90min), "@every 1h30m", "Every 90 minutes, counting from when it is started"},
        {nf::interval(1500us, noon), "@every 2ms from 2027-01-01T12:00:00Z",
         "Every 2 milliseconds, counting from 12:00 UTC on 1 January 2027"},
        {nf::once(noon - 1ns), "@once 2027-01-01T12:00:00Z", "Once, at 12:00 UTC on 1 January 2027"},
        {daily.starting(noon).starting(noon - 1h).ending(2027y / June / last),
         "0 9 * * * starting 2027-01-01T12:00:00Z ending 2027-06-30",
         "At 09:00 every day, starting at 12:00 UTC on 1 January 2027, ending on 30 June 2027"},
        {nf::schedule{nf::every(5).minutes()}.during(22h, 6h), "every 5 minutes during 22:00-06:00",
         "Every 5 minutes, between 22:00 and 06:00"},
        {daily.except(sys_days{2027y / December / 26})
             .except(2027y / December / 25)
             .except_days("* * * nov thu#4"_cron),
         "0 9 * * * except 2027-12-25/2027-12-26 except days * * * nov thu#4",
         "At 09:00 every day, except from 25 December 2027 to 26 December 2027 and on the fourth Thursday of November"},
        {daily.except_days("0 0 13 * fri"_cron), "0 9 * * * except days 0 0 13 * fri",
         "At 09:00 every day, except on the 13th of the month and on every Friday"},
        {daily.with_dst({.gap = nf::in_gap::skip}).with_dst({.fold = nf::in_fold::last}),
         "0 9 * * * gap skip fold last",
         "At 09:00 every day, skipping times that the clocks jump over, on the second pass when the clocks go back"},
        {nf::any_of({daily.in(berlin), "@hourly"}), "0 9 * * * in Europe/Berlin; 0 * * * *",
         "At 09:00 every day (Europe/Berlin); and every hour"},
    }));
    CHECK(when.to_string() == text);
    CHECK(when.describe() == english);
    CHECK(nf::schedule{text} == when);
}

TEST_CASE("schedules that differ in any part are unequal") {
    const std::vector<nf::schedule> all = {"0 9 * * *",
                                           "0 9 * * * in UTC",
                                           "0 9 * * * in Asia/Tokyo",
                                           "0 9 * * * gap skip",
                                           "0 9 * * * ending 2030-01-01",
                                           "0 9 * * * except 2030-01-01",
                                           "0 9 * * *; 0 9 * * *",
                                           "every day at 09:00",
                                           "@every 1d",
                                           "@never"};
    CHECK(std::unordered_set<nf::schedule>{all.begin(), all.end()}.size() == all.size());
    for (const nf::schedule& one : all) {
        CHECK(std::count(all.begin(), all.end(), one) == 1);
    }
}

TEST_CASE("a schedule builder throws on a bad value, and takes extreme ones") {
    const nf::schedule daily = "@daily";
    const nf::instant noon = at("2027-01-01T12:00Z");

    CHECK_THROWS_AS(nf::schedule{"0 24 * * *"}, nf::exception);
    CHECK_THROWS_AS(nf::interval(0s), nf::exception);
    CHECK_THROWS_AS(daily.during(9h, 25h), nf::exception);
    CHECK_THROWS_AS(daily.during(9h + 1us, 9h + 2us), nf::exception);
    CHECK_THROWS_AS(daily.except(2027y / February / 30), nf::exception);
    CHECK_THROWS_AS(daily.except(2027y / February / Monday[5]), nf::exception);
    CHECK_THROWS_AS(daily.except(noon, noon - 1ms), nf::exception);
    CHECK_THROWS_AS(daily.except(noon, 2028y / January / 1), nf::exception);

    CHECK(daily.starting(nf::instant::min()).ending(nf::instant::max()) == daily);
    CHECK(nf::interval(1h, nf::instant::min()).next(noon) == at("2027-01-01T12:47:04.192Z"));
    for (const nf::schedule& never :
         {nf::interval(hours::max()), nf::once(nf::instant::max()), nf::once(nf::instant::min()),
          daily.starting(nf::instant::max()), daily.ending(nf::instant::min()),
          daily.except(nf::instant::min(), nf::instant::max())}) {
        CHECK_FALSE(never.next(noon));
        CHECK_FALSE(never.previous(noon));
        CHECK(nf::schedule{never.to_string()} == never);
    }
}

TEST_CASE("a mistake in a schedule is placed within the whole text") {
    const refusal row = GENERATE(values<refusal>({
        {"TZ=UTC 0 9 * * *; 0 24 * * *", 21, "hour 24"},
        {"0 9 * * *;", 11, "the rule is empty"},
        {"CRON_TZ=Europe/Berlin", 22, "the rule is empty"},
        {"CRON_TZ=Europe/Berlim 0 9 * * *", 9, "did you mean Europe/Berlin?"},
        {"0 9 * * * in PST", 14, "America/Los_Angeles"},
        {"0 9 * * * Europe/Berlin", 11, "CRON_TZ="},
        {"@every", 7, "is not a period"},
        {"@every 90 minutes", 8, "'@every 90m'"},
        {"@every 1.5h", 8, "whole numbers"},
        {"@every 0s", 8, "at least 1ms"},
        {"@every 1h 30m", 11, "no spaces"},
        {"@every 99999999999999999999w", 8, "too long"},
        {"@once", 6, "needs its time"},
        {"@once tomorrow", 7, "ISO 8601"},
        {"@daily starting soon", 17, "ISO 8601"},
        {"@daily during 9-17", 15, "09:30-16:00"},
        {"@daily except sundays", 15, "except days * * * * sun"},
        {"@daily except 2027-02-01/2027-01-01", 15, "ends before it starts"},
        {"@daily except 2027-01-01/2027-02-01T00:00Z", 15, "both ends"},
        {"@daily gap maybe", 12, "skip or run_at_end"},
        {"@daily in UTC please", 15, "unexpected 'please'"},
    }));
    CAPTURE(row.text);
    check_refused(nf::schedule::parse(row.text), row.column, row.words);
}

TEST_CASE("fires is a lazy range that outlives its schedule") {
    static_assert(std::ranges::forward_range<nf::fire_range>);
    std::vector<nf::instant> taken;
    for (const nf::instant fire : nf::schedule{"@every 7m; 10 * * * *"}.fires(at("2027-01-01")) | std::views::take(3)) {
        taken.push_back(fire);
    }
    CHECK(taken == std::vector{at("2027-01-01T00:07Z"), at("2027-01-01T00:10Z"), at("2027-01-01T00:14Z")});
}

TEST_CASE("a context fills only the zones and origins that are missing") {
    const nf::schedule_context host{.default_zone = zone_named("Asia/Tokyo"), .origin = at("2027-01-01T00:20Z")};
    const nf::instant noon = at("2027-01-01T12:00Z");

    CHECK(nf::schedule{"0 9 * * *"}.next(noon, host) == at("2027-01-02T09:00+09:00"));
    CHECK(nf::schedule{"0 9 * * * in UTC"}.next(noon, host) == at("2027-01-02T09:00Z"));
    CHECK(nf::interval(1h).next(at("2026-01-01"), host) == at("2027-01-01T01:20Z"));
    CHECK(nf::interval(1h).previous(noon, host) == at("2027-01-01T11:20Z"));
    CHECK(nf::interval(1h, noon).next(noon, host) == at("2027-01-01T13:00Z"));
    CHECK_FALSE(nf::interval(1h).previous(at("2027-01-01T01:20Z"), host));
    CHECK_FALSE(nf::interval(1h).previous(noon));
    CHECK_FALSE(nf::interval(1h).shift(-3h).previous(noon));
}

TEST_CASE("a schedule tells its host what it needs and what kind it is") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"@never", ""},
        {"0 9 * * *", "needs_zone "},
        {"0 * * * * in UTC", "all_day "},
        {"@every 1m", "needs_origin elapsed_only "},
        {"@every 1m during 09:00-17:00", "needs_zone needs_origin elapsed_only "},
        {"@every 1m; 0 9 * * * in UTC", "needs_origin "},
        {"@every 1h from 2027-01-01T00:00Z", "all_day "},
        {"@every 61m from 2027-01-01T00:00Z", ""},
        {"@once 2027-01-01T00:00Z; @once 2027-01-02T00:00", "needs_zone one_shot "},
    }));
    const nf::schedule when = text;
    const auto word = [](bool holds, const std::string& name) { return holds ? name + " " : ""; };
    CAPTURE(text);
    CHECK(word(when.needs_zone(), "needs_zone") + word(when.needs_origin(), "needs_origin") +
              word(when.is_elapsed_only(), "elapsed_only") + word(when.is_one_shot(), "one_shot") +
              word(when.runs_all_day(), "all_day") ==
          expected);
}
