#include <string>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace std::chrono;
using namespace math_support;

TEST_CASE("DTSTART gives a recurrence its zone, its first day and what its rule leaves open") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"DTSTART;TZID=America/New_York:20270105T090000 RRULE:FREQ=DAILY", "2027-01-05T09:00-05:00"},
        {"DTSTART;TZID=W. Europe Standard Time:20270705T090000 RRULE:FREQ=DAILY", "2027-07-05T09:00+02:00"},
        {"DTSTART;TZID=\"india standard time\":20270105T090000 RRULE:FREQ=DAILY", "2027-01-05T09:00+05:30"},
        {"TZ=Asia/Tokyo DTSTART:20270105T090000Z RRULE:FREQ=DAILY", "2027-01-05T09:00Z"},
        {"DTSTART:20270105T090000 RRULE:FREQ=DAILY in Asia/Tokyo", "2027-01-05T09:00+09:00"},
        {"DTSTART;VALUE=DATE:20270105 RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=5", "2027-01-05T00:00Z 2027-01-06T00:00Z"},
        {"DTSTART:20270105T090000 RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=2", "2027-01-08T09:00Z 2027-01-15T09:00Z."},
        {"DTSTART:19691230T120000 RRULE:FREQ=DAILY;COUNT=4", "1970-01-01T12:00Z 1970-01-02T12:00Z."},
        {"DTSTART:00010301T120000 RRULE:FREQ=YEARLY;INTERVAL=1000;COUNT=4", "2001-03-01T12:00Z 3001-03-01T12:00Z."},
        {"FREQ=WEEKLY;BYDAY=MO;BYHOUR=9", "1970-01-05T09:00Z"},
        {"RRULE:FREQ=MONTHLY;BYMONTHDAY=-1", "1970-01-31T00:00Z"},
    }));
    check_fires(text, "1900-01-01", expected);
}

TEST_CASE("the rules that dateutil gets wrong follow the RFC") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"20270105 RRULE:FREQ=YEARLY;BYWEEKNO=20", "2027-05-18T00:00Z 2028-05-16T00:00Z"},  // DTSTART's weekday
        {"20241230 RRULE:FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1", "2024-12-30T00:00Z 2027-01-04T00:00Z 2029-01-01T00:00Z"},
        {"20200101 RRULE:FREQ=YEARLY;BYWEEKNO=53;BYDAY=SA", "2021-01-02T00:00Z 2027-01-02T00:00Z 2033-01-01T00:00Z"},
        {"20260101 RRULE:FREQ=YEARLY;BYWEEKNO=1;BYDAY=SU;WKST=SU", "2026-01-04T00:00Z 2027-01-03T00:00Z"},
        {"20270106 RRULE:FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2", "2027-01-06T00:00Z 2027-01-13T00:00Z"},
        {"20270101 RRULE:FREQ=MONTHLY;BYDAY=MO,1FR", "2027-01-01T00:00Z 2027-01-04T00:00Z 2027-01-11T00:00Z"},
        {"20270305 RRULE:FREQ=YEARLY;BYMONTHDAY=20", "2027-03-20T00:00Z 2028-03-20T00:00Z"},
    }));
    check_fires("DTSTART:" + text, "2000-01-01", expected);
}

TEST_CASE("SKIP moves a day that its month lacks") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"20270131 RRULE:FREQ=MONTHLY;RSCALE=GREGORIAN;SKIP=OMIT", "2027-01-31T00:00Z 2027-03-31T00:00Z"},
        {"20270131 RRULE:FREQ=MONTHLY;RSCALE=GREGORIAN;SKIP=BACKWARD", "2027-01-31T00:00Z 2027-02-28T00:00Z"},
        {"20240229 RRULE:RSCALE=GREGORIAN;FREQ=YEARLY;SKIP=FORWARD", "2024-02-29T00:00Z 2025-03-01T00:00Z"},
        {"20270201 RRULE:FREQ=MONTHLY;BYMONTHDAY=1,31;SKIP=FORWARD;COUNT=3",
         "2027-02-01T00:00Z 2027-03-01T00:00Z 2027-03-31T00:00Z."},
    }));
    check_fires("DTSTART:" + text, "2000-01-01", expected);
}

TEST_CASE("UNTIL, COUNT, EXDATE and RDATE shape a recurrence") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"FREQ=DAILY;UNTIL=20270106T140000Z", "2027-01-05T09:00-05:00 2027-01-06T09:00-05:00."},
        {"FREQ=DAILY;UNTIL=20270106T135959Z", "2027-01-05T09:00-05:00."},
        {"FREQ=DAILY;UNTIL=20270106T090000", "2027-01-05T09:00-05:00 2027-01-06T09:00-05:00."},
        {"FREQ=DAILY;UNTIL=20270106", "2027-01-05T09:00-05:00 2027-01-06T09:00-05:00."},
        {"FREQ=DAILY;COUNT=2 EXDATE:20270105T090000", "2027-01-06T09:00-05:00."},
        {"FREQ=DAILY EXDATE:20270105T140000Z EXDATE;VALUE=DATE:20270106,20270107", "2027-01-08T09:00-05:00"},
        {"FREQ=DAILY EXDATE;TZID=Europe/Berlin:20270105T150000,20270106T090000", "2027-01-06T09:00-05:00"},
        {"FREQ=DAILY;COUNT=1 RDATE:20270101T120000Z,20270105T140000Z",
         "2027-01-01T07:00-05:00 2027-01-05T09:00-05:00."},
        {"FREQ=DAILY;COUNT=1 RDATE;VALUE=DATE:20270201", "2027-01-05T09:00-05:00 2027-02-01T09:00-05:00."},
        {"FREQ=DAILY;COUNT=1 RDATE;VALUE=PERIOD:20270201T100000/PT1H",
         "2027-01-05T09:00-05:00 2027-02-01T10:00-05:00."},
        {"FREQ=DAILY;COUNT=1 RDATE:20270201T150000Z EXDATE:20270201T100000", "2027-01-05T09:00-05:00."},
        {"FREQ=DAILY;COUNT=1 RDATE:20271107T063000Z", "2027-01-05T09:00-05:00 2027-11-07T01:30-05:00."},  // second pass
        {"FREQ=DAILY;COUNT=2 RRULE:FREQ=WEEKLY;COUNT=2",
         "2027-01-05T09:00-05:00 2027-01-06T09:00-05:00 2027-01-12T09:00-05:00."},
    }));
    const nf::schedule when = "DTSTART;TZID=America/New_York:20270105T090000 RRULE:" + text;
    check_fires(when, "2000-01-01", expected);
    CHECK(nf::schedule{when.to_string()} == when);
}

TEST_CASE("a recurrence is shifted over a gap, and fires on the first pass of a fold") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"20270314T023000 RRULE:FREQ=DAILY", "2027-03-14T03:30-04:00 2027-03-15T02:30-04:00"},
        {"20270314T023000 RRULE:FREQ=DAILY gap skip", "2027-03-15T02:30-04:00"},
        {"20270314T023000 RRULE:FREQ=DAILY EXDATE:20270314T023000", "2027-03-15T02:30-04:00"},
        {"20270314T023000 RRULE:FREQ=DAILY EXDATE:20270314T073000Z", "2027-03-15T02:30-04:00"},
        {"20270314T013000 RRULE:FREQ=HOURLY;COUNT=4",
         "2027-03-14T01:30-05:00 2027-03-14T03:30-04:00 2027-03-14T04:30-04:00."},
        {"20270314T015000 RRULE:FREQ=MINUTELY;INTERVAL=40",
         "2027-03-14T01:50-05:00 2027-03-14T03:10-04:00 2027-03-14T03:30-04:00 2027-03-14T03:50-04:00"},
        {"20270314T015000 RRULE:FREQ=MINUTELY;INTERVAL=40;UNTIL=20270314T072000Z",
         "2027-03-14T01:50-05:00 2027-03-14T03:10-04:00."},
        {"20271107T003000 RRULE:FREQ=HOURLY", "2027-11-07T00:30-04:00 2027-11-07T01:30-04:00 2027-11-07T02:30-05:00"},
        {"20271107T013000 RRULE:FREQ=HOURLY;UNTIL=20271107T060000Z", "2027-11-07T01:30-04:00."},
        {"20271106T013000 RRULE:FREQ=DAILY;UNTIL=20271107T060000Z fold last", "2027-11-06T01:30-04:00."},
        {"20271107T013000 RRULE:FREQ=DAILY;UNTIL=20271107T060000Z RRULE:FREQ=DAILY;BYMINUTE=45 fold both",
         "2027-11-07T01:30-04:00 2027-11-07T01:45-04:00 2027-11-07T01:45-05:00"},
        {"20270314T023000 RRULE:FREQ=DAILY;UNTIL=20270314T071500Z gap run_at_end", "2027-03-14T03:00-04:00."},
        {"20271107T013000 RRULE:FREQ=HOURLY fold both", "2027-11-07T01:30-04:00 2027-11-07T01:30-05:00"},
    }));
    check_fires("DTSTART;TZID=America/New_York:" + text, "2000-01-01", expected);
}

TEST_CASE("under every DST policy, an UNTIL in UTC keeps just the fires up to it") {
    const std::string day = GENERATE("20270314", "20271107");
    const std::string policy = GENERATE("", " gap skip fold last", " gap run_at_end fold both");
    const std::string rule = "DTSTART;TZID=America/New_York:" + day + "T001000 RRULE:FREQ=MINUTELY;INTERVAL=25";
    const nf::schedule endless = rule + policy;
    for (const char* time : {"T053000Z", "T055900Z", "T060000Z", "T062500Z", "T065900Z", "T070000Z", "T072000Z"}) {
        const std::string until = day + time;
        CAPTURE(policy, until);
        const nf::schedule ended = endless.ending(at(until));
        const nf::schedule written = (rule + ";UNTIL=").append(until).append(policy);
        for (nf::instant from = at(day); from < at(day) + 10h; from += 5min) {
            REQUIRE(written.next(from) == ended.next(from));
            REQUIRE(written.previous(from) == ended.previous(from));
        }
    }
}

TEST_CASE("iCalendar may be in any order, letter case and layout") {
    const nf::schedule clean = "DTSTART;TZID=Europe/Berlin:20270105T090000 RRULE:FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1";
    const std::string text = GENERATE(
        "DTSTART;TZID=Europe/Berlin:20270105T090000\r\nRRULE:FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1\r\n",
        "\n\nrrule:bysetpos=-1;byday=tu,mo;freq=monthly;\n\n    dtstart;tzid=europe/berlin:20270105t090000\n",
        "DTSTART;VALUE=DATE-TIME;TZID=Eur\r\n ope/Berlin:2027010\r\n "
        "5T090000\r\nRRULE:FREQ=MONTHLY;BY\r\n\tDAY=MO,TU;BYSETPOS=-1",
        "DTSTART;TZID=W.\n  Europe Standard Time:20270105T090000\n RRULE:FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1;",
        "DTSTART:2027-01-05T09:00:00;RRULE: FREQ=MONTHLY; BYDAY=MO, TU; BYSETPOS=-1; in Europe/Berlin",
        "TZ=Europe/Berlin DTSTART:20270105T090000\nFREQ=MONTHLY;INTERVAL=1;WKST=MO;BYDAY=MO,TU;BYSETPOS=-1 # payday");
    CHECK(nf::schedule{text} == clean);
    CHECK(clean.to_string() == "DTSTART;TZID=Europe/Berlin:20270105T090000 RRULE:FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1");
}

TEST_CASE("a recurrence joins a union and takes clauses") {
    const nf::schedule daily = "DTSTART:20270105T090000 RRULE:FREQ=DAILY";
    const nf::schedule mondays = "FREQ=WEEKLY;BYDAY=MO";

    CHECK(nf::schedule{"DTSTART:20270105T090000 RRULE:FREQ=DAILY; 0 12 * * *"} == nf::any_of({daily, "0 12 * * *"}));
    CHECK(nf::schedule{"DTSTART:20270105T090000 RRULE:FREQ=DAILY;DTSTART:20270105T090000 RRULE:FREQ=DAILY"} ==
          nf::any_of({daily, daily}));
    CHECK(nf::schedule{"FREQ=WEEKLY;BYDAY=MO; FREQ=WEEKLY;BYDAY=MO"} == nf::any_of({mondays, mondays}));
    CHECK(nf::schedule{nf::any_of({daily, mondays}).to_string()} == nf::any_of({daily, mondays}));
    check_fires("DTSTART:20270105T090000 RRULE:FREQ=DAILY except 2027-01-05 shift -10m", "2000-01-01",
                "2027-01-06T08:50Z");
}

TEST_CASE("a mistake in a recurrence gets its column, its cause and a fix") {
    const refusal row = GENERATE(values<refusal>({
        {"RRULE:BYDAY=MO", 7, "no FREQ"},
        {"FREQ=WEEKLY BYDAY=MO", 13, "write ';' before BYDAY"},
        {"FREQ=WEEKLY;BYWEEKDAY=MO", 13, "did you mean BYDAY?"},
        {"DTSTART;TZID=Asia/Tokyo:20270105T090000Z RRULE:FREQ=DAILY", 25, "remove the Z or the TZID"},
        {"FREQ=FORTNIGHTLY", 6, "is not a frequency"},
        {"FREQ=WEEKLY", 1, "takes its day from DTSTART"},
        {"FREQ=YEARLY;BYMONTHDAY=3", 1, "takes its month from DTSTART"},
        {"FREQ=DAILY;COUNT=3", 1, "COUNT counts from DTSTART"},
        {"FREQ=DAILY;INTERVAL=2", 1, "INTERVAL counts from DTSTART"},
        {"FREQ=DAILY;INTERVAL=0", 21, "from 1 to"},
        {"FREQ=DAILY;COUNT=1000001", 18, "from 1 to 1000000"},
        {"FREQ=DAILY;COUNT=3;UNTIL=20270101", 20, "not by both"},
        {"FREQ=DAILY;UNTL=20270101", 12, "did you mean UNTIL?"},
        {"FREQ=DAILY;BYHOUR=1;BYHOUR=2", 21, "given twice"},
        {"FREQ=DAILY;BYHOUR=24", 19, "from 0 to 23"},
        {"FREQ=DAILY;BYHOUR", 12, "needs '='"},
        {"FREQ=DAILY,WEEKLY", 11, "takes one value"},
        {"FREQ=DAILY;BYSECOND=60", 12, "leap second"},
        {"FREQ=DAILY;BYSETPOS=1", 12, "there are none"},
        {"FREQ=WEEKLY;BYDAY=1MO", 13, "does not go with FREQ=WEEKLY"},
        {"FREQ=WEEKLY;BYDAY=MON", 19, "is not a weekday"},
        {"FREQ=WEEKLY;BYMONTHDAY=1", 13, "write FREQ=MONTHLY"},
        {"FREQ=MONTHLY;BYMONTHDAY=0", 25, "to count from the end"},
        {"FREQ=MONTHLY;BYDAY=6MO", 14, "at most five"},
        {"FREQ=MONTHLY;BYWEEKNO=2", 14, "write FREQ=YEARLY"},
        {"FREQ=YEARLY;RSCALE=HEBREW", 20, "write GREGORIAN"},
        {"FREQ=DAILY;DTSTART=20270105T090000Z", 12, "put it first"},
        {"DTSTART:20270105T090000", 1, "no RRULE or RDATE"},
        {"DTSTART:20270230T090000 FREQ=DAILY", 15, "day 30 is outside 1-28"},
        {"DTSTART:20270105T090000+0100 FREQ=DAILY", 9, "no offsets"},
        {"DTSTART;TZID=Europe/Berlim:20270105T090000 FREQ=DAILY", 14, "did you mean Europe/Berlin?"},
        {"DTSTART:20270105T090000Z FREQ=DAILY in Asia/Tokyo", 40, "in UTC already"},
        {"DTSTART:20270105\nDTEND:20270106\nRRULE:FREQ=DAILY", 18,
         "take only the DTSTART, RRULE, RDATE and EXDATE lines"},
        {"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n", 1, "take only the DTSTART, RRULE, RDATE and EXDATE lines"},
        {"RRULE:FREQ=DAILY EXRULE:FREQ=WEEKLY", 18, "write EXDATE"},
        {"RRULE:FREQ=DAI\r\n LY;BYHOUR=25", 28, "from 0 to 23"},
    }));
    CAPTURE(row.text);
    check_refused(nf::schedule::parse(row.text), row.column, row.words);
}

TEST_CASE("a recurrence that never fires says so in both directions") {
    const nf::schedule when =
        std::string{"DTSTART;TZID=America/New_York:20270105T090000 RRULE:"} +
        GENERATE("FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30;COUNT=1000000",
                 "FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", "FREQ=SECONDLY;INTERVAL=14;BYSECOND=1;BYMONTH=1",
                 "FREQ=SECONDLY;BYYEARDAY=1;BYMONTH=2", "FREQ=MINUTELY;BYMONTH=1;BYSETPOS=2",
                 "FREQ=DAILY;INTERVAL=7;BYDAY=MO", "FREQ=MONTHLY;INTERVAL=12;BYMONTH=2",
                 "FREQ=SECONDLY;INTERVAL=120;BYMINUTE=1,3;BYMONTH=1,2",
                 "FREQ=SECONDLY;INTERVAL=59;BYMONTHDAY=9;BYYEARDAY=1;BYSECOND=11", "FREQ=YEARLY;BYDAY=MO;BYSETPOS=54",
                 "FREQ=YEARLY;BYWEEKNO=30;BYMONTH=1");
    CAPTURE(when);
    CHECK_FALSE(when.next(nf::instant::min()));
    CHECK_FALSE(when.previous(nf::instant::max()));
    CHECK(when.describe().find("(never") != std::string::npos);
}

TEST_CASE("the greatest COUNT is found without a walk at each search") {
    const nf::schedule when = "DTSTART:20270101T000000Z RRULE:FREQ=SECONDLY;COUNT=1000000";
    CHECK(when.previous(nf::instant::max()) == at("2027-01-01") + 999'999s);
}

TEST_CASE("one rule is a wall rule for next_fire, placed as the RFC says") {
    static_assert(nf::wall_rule<nf::rrule>);
    const nf::zone new_york = zone_named("America/New_York");
    const std::string text = "DTSTART;TZID=America/New_York:20270313T023000 RRULE:FREQ=DAILY;UNTIL=20270315T062959Z";
    const nf::rrule rule = nf::rrule::parse(text).value();

    CHECK(nf::next_fire(rule, at("2027-03-14"), new_york) == at("2027-03-14T03:30-04:00"));
    CHECK(nf::next_fire(rule, at("2027-03-14"), new_york, {.gap = nf::in_gap::run_at_end}) ==
          at("2027-03-14T03:00-04:00"));
    CHECK_FALSE(nf::next_fire(rule, at("2027-03-15"), new_york));
    CHECK(nf::previous_fire(rule, nf::instant::max(), new_york) == at("2027-03-14T03:30-04:00"));
    CHECK(rule.next(local_days{2027y / March / 14}) == local_days{2027y / March / 14} + 2h + 30min);
    CHECK(rule.previous(nf::wall_time::max()) == local_days{2027y / March / 15} + 2h + 30min);
    CHECK(rule.zone_name() == "America/New_York");
    CHECK(rule.to_string() == text);
    CHECK(nf::schedule{rule} == nf::schedule{text});

    check_refused(nf::rrule::parse("FREQ=DAILY EXDATE:20270101"), 12, "schedule::parse");
    check_refused(nf::rrule::parse("FREQ=DAILY in UTC"), 12, "schedule::parse");
    check_refused(nf::rrule::parse(""), 1, "the rule is missing");
    check_refused(nf::rrule::parse("FREQ=WEEKLY;BYDAY=MO,WE", {.min_period = 49h}), 1, "twice within 2d");
    CHECK(nf::rrule::parse("FREQ=WEEKLY;BYDAY=MO,WE", {.min_period = 48h}));
}

TEST_CASE("a recurrence is described as a person would say it") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"FREQ=DAILY;BYHOUR=8,20", "Every day at 08:00 and 20:00"},
        {"FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "Every month on the last weekday at 00:00"},
        {"FREQ=MONTHLY;BYDAY=MO,1FR,-2FR",
         "Every month on every Monday and the first and second-to-last Friday at 00:00"},
        {"FREQ=MONTHLY;BYMONTHDAY=13;BYDAY=FR", "Every month on the 13th, if that is a Friday, at 00:00"},
        {"FREQ=MONTHLY;BYMONTHDAY=31;SKIP=BACKWARD",
         "Every month on the 31st at 00:00, or the previous day that exists"},
        {"FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1",
         "Every month on the 28th to 30th at 00:00, but only the last of these in each month"},
        {"FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "Every year on the fourth Thursday of November at 00:00"},
        {"FREQ=YEARLY;BYDAY=20MO", "Every year on the 20th Monday of the year at 00:00"},
        {"FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "Every year on Monday in the 20th week of the year at 00:00"},
        {"FREQ=YEARLY;BYYEARDAY=100,-1", "Every year on the 100th and last day of the year at 00:00"},
        {"FREQ=MINUTELY;BYHOUR=9,10;BYDAY=SA", "Every minute from 09:00 to 10:59, on Saturday"},
        {"DTSTART:20270105T090000 FREQ=HOURLY;INTERVAL=5;BYMINUTE=30",
         "Every 5 hours at 30 minutes past, from 09:00 on 5 January 2027"},
        {"DTSTART:20270105T090000Z FREQ=WEEKLY;INTERVAL=2;COUNT=9 EXDATE:20270119",
         "Every 2 weeks on Tuesday at 09:00, 9 times, from 5 January 2027, but not on 19 January 2027 (UTC)"},
    }));
    CHECK(nf::schedule{text}.describe() == expected);
}

TEST_CASE("an RRULE runs all day only if every hour has a match") {
    const auto rhythm_of = [](const std::string& rule) {
        return nf::rrule::parse("DTSTART:20270101T000000 RRULE:" + rule).value().rhythm();
    };
    CHECK(rhythm_of("FREQ=MINUTELY;INTERVAL=7") == nf::rhythm::all_day);
    CHECK(rhythm_of("FREQ=MINUTELY;INTERVAL=5;BYMINUTE=0") == nf::rhythm::all_day);
    CHECK(rhythm_of("FREQ=MINUTELY;INTERVAL=7;BYMINUTE=0") == nf::rhythm::fixed_times);
}
