// Bounds on what a schedule may be, and schedules that make the search work hardest.

#include <vector>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace nf::literals;
using namespace std::chrono;
using namespace math_support;

namespace {

std::string repeated(const std::string& text, const std::string& joint, int count) {
    std::string all = text;
    for (int i = 1; i < count; ++i) {
        all += joint + text;
    }
    return all;
}

}  // namespace

TEST_CASE("text past 64 KiB, and more than 1,024 rules, are refused") {
    const std::string longest = "@daily" + std::string(nf::max_text_size - 6, ' ');
    CHECK(nf::schedule::parse(longest));
    check_refused(nf::schedule::parse(longest + " "), nf::max_text_size + 1, "64 KiB");
    check_refused(nf::cron::parse(longest + " "), nf::max_text_size + 1, "64 KiB");

    const nf::schedule most = repeated("@daily", ";", 1024);
    check_refused(nf::schedule::parse(repeated("@daily", ";", 1025)), 7 * 1024 + 1, "at most 1024 rules");
    check_refused(nf::schedule::parse(repeated("@daily", " except days ", 1025)), 1, "at most 1024 rules");
    CHECK_THROWS_AS(nf::any_of({most, "@daily"}), nf::exception);
    CHECK_THROWS_AS(most.except_days("@monthly"_cron), nf::exception);
}

TEST_CASE("a rule has at most 8 daily spans") {
    nf::schedule when = "@hourly";
    for (int hour = 1; hour <= 8; ++hour) {
        when = when.during(hours{hour}, 20h);
    }
    check_fires(when, "2027-01-01", "2027-01-01T08:00Z");
    CHECK_THROWS_AS(when.during(9h, 20h), nf::exception);
    CHECK_FALSE(nf::schedule::parse(when.to_string() + " during 09:00-20:00"));
}

TEST_CASE("limits that leave nothing give no fire, in either direction") {
    const nf::schedule when =
        std::string{"TZ=America/New_York "} +
        GENERATE("0 9 * * * during 10:00-11:00", "* * * * * * except days * * * * *",
                 "0 9 * * mon except days 0 0 * * mon", "every 2 days except days every 2 days",
                 "@every 1ms from 2000-01-01 during 09:00-10:00 during 11:00-12:00",
                 "every 23 hours during 01:00-07:00 during 02:00-08:00 during 03:00-09:00 during 12:00-13:00",
                 "30 2 * mar sun#2 gap skip starting 2007-01-01");
    CAPTURE(when);
    CHECK_FALSE(when.next(nf::instant::min()));
    CHECK_FALSE(when.previous(nf::instant::max()));
}

TEST_CASE("a fire that comes after years or centuries of none is still found, in either direction") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"30 2 * * * during 03:00-03:00", "2027-03-14T03:00-04:00"},  // only when a gap moves it
        {"30 2 8 3 * during 03:00-03:00", "2037-03-08T03:00-04:00"},
        {"@every 1d from 2000-01-01T12:00Z during 08:00-08:00", "2027-03-14T08:00-04:00"},  // only in summer
        {"0 9 * * * except days * * * * * * 1970-2150", "2151-01-01T09:00-05:00"},
        {"0 9 * * mon except days 0 0 1-28,30,31 * * except days 0 0 * 3-1 *", "2044-02-29T09:00-05:00"},
        {"0 9 * * mon except days 0 0 * * sun except 2027-01-01/2500-01-01", "2500-01-04T09:00-05:00"},
        {"every 2 days from 2027-01-01 except days every 2 days from 2026-12-30; @once 3000-01-01",
         "3000-01-01T00:00-05:00"},
        {"@every 1d10ms from 2027-01-01T00:00Z in UTC during 01:00-01:00", "3012-08-25T01:00Z"},  // it drifts in
    }));
    const nf::schedule when = "TZ=America/New_York " + text;
    CAPTURE(when);
    CHECK(when.next(at("2027-01-01")) == at(expected));
    CHECK(when.ending(at(expected)).previous(nf::instant::max()) == at(expected));
}

TEST_CASE("a fire that came before centuries of none is still found") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"0 9 * * * except days every day from 2500-01-01", "2499-12-31T09:00-05:00"},
        {"30 2 * apr * during 03:00-03:00", "2006-04-02T03:00-04:00"},  // under the old rules
        {"0 0 9 * * * 2027,2199 except days * * * * * * 2199", "2027-12-31T09:00-05:00"},
    }));
    CHECK(nf::schedule{"TZ=America/New_York " + text}.previous(nf::instant::max()) == at(expected));
}

TEST_CASE("min_period accepts a schedule's closest spacing, and refuses anything more") {
    const auto [text, closest] = GENERATE(table<std::string, milliseconds>({
        {"* * * * * *", 1s},
        {"*/7 * * * *", 4min},  // :56, then :00
        {"0 1,23 * * *", 2h},
        {"0 1,23 * * mon", 22h},
        {"0 9 * * * in America/New_York", 24h},  // on the wall clock
        {"0 9 * * mon,thu", 72h},
        {"@monthly", days{28}},
        {"0 0 1,29 2,3 *", days{1}},  // in leap years only
        {"every 7 minutes", 7min},
        {"every 36 hours", 36h},
        {"every 2 weeks on mon,sun", days{6}},
        {"@every 250ms", 250ms},
        {"0 9 * * *; 0 17 * * *; 0 9 * * mon", 8h},
        {"*/5 * * * *; 1 0 29 2 *", 1min},
        {"0 9 * * mon-fri; 30 9 * * sat", 24h},
        {"0 9 * * * in UTC; 0 9 * * * in +00:30", 30min},
        {"@once 2020-01-01T00:00Z; @once 2020-01-01T00:00:01Z", 1s},
        {"OnCalendar=*:0/7", 4min},
        {"DTSTART:20270105T090000 RRULE:FREQ=MINUTELY;INTERVAL=90", 90min},
        {"DTSTART:20270105T090000 RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU", days{6}},
        {"FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1", days{1}},
        {"FREQ=DAILY;BYHOUR=9,10,11;BYSETPOS=1,3", 2h},
        {"FREQ=DAILY RDATE:20900101T000500", 5min},
        {"FREQ=DAILY RRULE:FREQ=WEEKLY;BYDAY=MO;BYHOUR=1", 1h},
        {"every month on business day 1,-1", days{1}},
        {"0 9 25 * * roll preceding", days{28}},
        {"0 9 * * sat,sun roll following", days{7}},
        {"0 9 * * fri roll following holidays 2090-01-06/2090-01-11", days{1}},
        {"0 9 * * *; 0 9 * * * shift -10m", 10min},
        {"@every 11h from 2027-01-01T00:00Z; 0 12 * * * in Europe/Berlin", 1h},
        // These first come so close only after many years.
        {"DTSTART:19500101T090000 RRULE:FREQ=DAILY RRULE:FREQ=YEARLY;INTERVAL=80;BYMINUTE=1", 1min},
        {"@every 86401s from 2027-01-01T00:00Z; 0 12 * * * in UTC", 1s},
        {"every 97 days at 09:00 from 2027-01-01; 1 9 29 2 *", 1min},
    }));
    CAPTURE(text);
    CHECK(nf::schedule::parse(text, {.min_period = closest}));
    const auto refused = nf::schedule::parse(text, {.min_period = closest + 1ms});
    REQUIRE_FALSE(refused);
    CHECK(refused.error().message().find("can fire twice within") != std::string::npos);
}

TEST_CASE("min_period holds for bare rules, and refuses a union that it cannot show to be safe") {
    check_refused(nf::cron::parse("* * * * *", {.min_period = 5min}), 1,
                  "twice within 1m, but fires must be at least 5m apart");
    check_refused(nf::frequency::parse("every minute", {.min_period = 5min}), 1, "twice within 1m");
    check_refused(nf::schedule::parse("@every 1d; @daily", {.min_period = 5min}), 1, "give it a 'from'");
    CHECK(nf::schedule::parse("@yearly", {.min_period = days{365}}));
    CHECK_FALSE(nf::schedule::parse("@once 2027-01-01; @once 2028-01-01", {.min_period = milliseconds::max()}));
}

TEST_CASE("the last date there is stands for no end") {
    const nf::schedule daily = "0 9 * * *";
    const auto no_end = local_days::max();
    CHECK(daily.ending(no_end).next(at("2027-01-01")) == at("2027-01-01T09:00Z"));
    CHECK_FALSE(daily.except(2027y / June / 1, no_end).next(at("2027-06-01")));
}

TEST_CASE("a union that could take over a second to search is refused") {
    const auto [slow, allowed] = GENERATE(table<std::string, int>({
        {"@every 86400002ms from 2000-01-01T00:00:00.001Z during 09:00-09:00", 3},
        {"every 202 minutes during 09:01-09:01", 3},
        {"@every 86400010ms from 1970-01-01 during 00:00-00:01 ending 3140-01-01", 10},  // it fires at first
        {"@every 22h from 2000-01-01T00:00Z during 08:00-08:00", 20},  // it fires in UTC, but not in every zone
        {"0 9 2-30/2 * * except days * * 2-30/2 * * except days every week from 9900-01-01", 2},
        {"every month on business day 24", 30},
        {"every 22 days except days every 11 days except days * * 1 1 *", 20},
    }));
    CAPTURE(slow);
    const nf::schedule some = repeated(slow, ";", allowed);

    check_refused(nf::schedule::parse(repeated(slow, ";", 4 * allowed)), 1, "could take over a second");
    CHECK_THROWS_AS(nf::any_of({some, some, some, some}), nf::exception);
}

TEST_CASE("a union of many rules that fire, or that plainly never do, is not slow") {
    std::vector<nf::schedule> rules;
    for (int count = 1; count <= 340; ++count) {
        rules.emplace_back(nf::every(count).minutes());
    }
    const nf::schedule all = nf::any_of(rules).in(zone_named("America/New_York"));

    check_fires(all.during(9h, 17h).except_days("* * * nov thu#4"_cron), "2027-01-01", "2027-01-01T09:00-05:00");
    CHECK_FALSE(all.except_days("* * 1-31 * *"_cron).next(nf::instant::min()));
    CHECK_FALSE(all.except_days("* * * * *"_cron).previous(nf::instant::max()));
    check_fires(all.except_days("* * * * * * 1970-2150"_cron), "2027-01-01", "2151-01-01T00:00-05:00");
}

TEST_CASE("a union of many recurrences, rolls or sparse rules that fire is not slow") {
    const std::string rule = GENERATE("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "0 9 25 * * roll preceding",
                                      "every 2 weeks on mon except days * * 25 12 *",
                                      "@every 4h40m7s during 01:30-05:30 during 01:45-10:00 except days * * * * sun");
    CHECK(nf::schedule::parse(repeated(rule, " ; ", 200)));
}

TEST_CASE("the work of finding where each COUNT ends is limited over the whole text") {
    const auto many =
        nf::schedule::parse(repeated("DTSTART:20270101 RRULE:FREQ=YEARLY;BYDAY=MO;BYSETPOS=1;COUNT=7000", " ; ", 100));
    REQUIRE_FALSE(many);
    CHECK(many.error().message().find("too long to find where COUNT ends") != std::string::npos);
}

TEST_CASE("a rule can count from its first match after an instant, in whichever zone it comes to have") {
    const nf::schedule when = nf::schedule{"every 3 days at 13:00"}.counting_from(at("2027-03-10T12:00Z"));

    check_fires(when, "2027-01-01", "2027-03-10T13:00Z 2027-03-13T13:00Z");
    check_fires(when.in(zone_named("Asia/Tokyo")), "2027-01-01", "2027-03-11T13:00+09:00 2027-03-14T13:00+09:00");
    CHECK(when.to_string() == "every 3 days at 13:00 counting 2027-03-10T12:00:00Z");
    CHECK(when.describe() == "Every 3 days at 13:00, counting from the first after 12:00 UTC on 10 March 2027");
    CHECK(nf::schedule{when.to_string()} == when);
    CHECK(nf::schedule{"every 2 days counting 2027-01-02T12:00Z"}.dst_effect_at(at("2027-01-03")) ==
          nf::dst_effect::none);
    CHECK(nf::schedule{"every 2 days counting 2027-01-03T12:00Z"}.dst_effect_at(at("2027-01-04")) ==
          nf::dst_effect::none);
    check_refused(nf::schedule::parse("@daily counting 2027-03-10T12:00Z"), 8, "days, weeks or months");
    check_refused(nf::schedule::parse("every day counting 2027-03-10"), 20, "takes an instant");
    check_refused(nf::schedule::parse(when.to_string(), {.min_period = 1h}), 23, "cannot be checked");
}
