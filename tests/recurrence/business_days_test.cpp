// Business days, rolls and shifts. 25 December 2027 is a Saturday.

#include <string>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace nf::literals;
using namespace std::chrono;
using namespace math_support;

TEST_CASE("a rule can name business days of the month, from either end") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"every month on business day 3 at 09:00", "2027-12-03T09:00Z 2028-01-05T09:00Z"},
        {"every month on business day -1, 1", "2027-12-01T00:00Z 2027-12-31T00:00Z 2028-01-03T00:00Z"},
        {"every month on business day -1 holidays 2027-12-24,2027-12-30/2028-01-01", "2027-12-29T00:00Z"},
        {"every month on business day 3 weekend fri,sat", "2027-12-05T00:00Z"},
        {"every month on business day 4 weekend none", "2027-12-04T00:00Z"},
        {"every month on business day 23", "2027-12-31T00:00Z 2028-03-31T00:00Z"},  // too few in between
        {"every 3 months on business day 1 from 2027-01-01", "2028-01-03T00:00Z 2028-04-03T00:00Z"},
        {"every 2 months on business day 1 counting 2027-12-15T00:00Z", "2028-01-03T00:00Z 2028-03-01T00:00Z"},
    }));
    check_fires(text, "2027-11-30T12:00Z", expected);
}

TEST_CASE("a roll moves a fire to a business day, at the same wall time") {
    const auto [text, after, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"0 9 25 * * roll following", "2027-12-01", "2027-12-27T09:00Z 2028-01-25T09:00Z"},
        {"0 9 25 * * roll following", "2027-12-26", "2027-12-27T09:00Z"},
        {"0 9 25 * * roll preceding holidays 2027-03-25,2027-12-24", "2027-12-01", "2027-12-23T09:00Z"},
        {"0 9 L * * roll modified_following", "2027-07-01", "2027-07-30T09:00Z"},
        {"0 9 1 * * roll modified_following", "2027-07-02", "2027-08-02T09:00Z"},
        {"0 9 25 * * roll following holidays days * * * nov thu#4", "2027-11-01", "2027-11-26T09:00Z"},
        {"0 9 * * * roll following", "2027-12-25", "2027-12-27T09:00Z 2027-12-28T09:00Z"},  // three land on one
        {"every 20 hours from 2027-12-25 roll following", "2027-12-25",
         "2027-12-27T00:00Z 2027-12-27T12:00Z 2027-12-27T16:00Z 2027-12-27T20:00Z"},
        {"TZ=America/New_York 30 2 14 3 * roll following", "2027-01-01", "2027-03-15T02:30-04:00"},  // from a gap
        {"TZ=Africa/Cairo 30 0 29 4 * roll following weekend thu", "2027-01-01", "2027-04-30T01:00+03:00"},  // into one
        {"@once 2027-12-25T09:00 roll preceding", "2027-01-01", "2027-12-24T09:00Z."},
        {"@once 2027-12-24T20:00Z in Asia/Tokyo roll following", "2027-01-01", "2027-12-27T05:00+09:00."},
        {"OnCalendar=*-*-25 09:00 roll following", "2027-12-01", "2027-12-27T09:00Z"},
        {"DTSTART:20271125T090000Z FREQ=MONTHLY;UNTIL=20271225T090000Z roll following", "2027-12-01",
         "2027-12-27T09:00Z."},
        {"DTSTART:20271225T090000Z FREQ=MONTHLY EXDATE:20271225T090000Z roll following", "2027-12-01",
         "2028-01-25T09:00Z"},
        {"RDATE:20271225T090000Z,20271226T080000Z roll following", "2027-12-01",
         "2027-12-27T08:00Z 2027-12-27T09:00Z."},
    }));
    check_fires(text, after, expected);
}

TEST_CASE("windows and exclusions judge a fire after its roll and before its shift") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"0 9 25 * * roll following except 2027-12-25", "2027-12-27T09:00Z"},
        {"0 9 25 * * roll following except 2027-12-27", "2028-01-25T09:00Z"},
        {"0 9 25 * * roll preceding ending 2027-12-24", "2027-12-24T09:00Z."},
        {"0 0 25 * * shift -10m starting 2027-12-25 ending 2027-12-25", "2027-12-24T23:50Z."},
        {"0 9 25 * * shift 1h30m during 09:00-09:00", "2027-12-25T10:30Z"},
        {"0 9 25 * * shift -1d roll following", "2027-12-26T09:00Z"},
        {"0 9 25 * * shift +1h shift -250ms", "2027-12-25T09:59:59.750Z"},
        {"0 9 1 11 * in America/New_York shift 60d", "2027-12-31T08:00-05:00"},  // elapsed time
    }));
    check_fires(text, "2027-12-01", expected);
}

TEST_CASE("with no business day within a year, a fire is dropped") {
    const nf::schedule when =
        GENERATE("0 9 * * * roll following holidays days * * * * *",
                 "0 9 * * * roll modified_following holidays 1969-01-01/9999-12-31 ending 9999-12-31",
                 "every month on business day 1 holidays days * * * * mon-fri", "every month on business day 24");
    CAPTURE(when);
    CHECK_FALSE(when.next(nf::instant::min()));
    CHECK_FALSE(when.previous(nf::instant::max()));
}

TEST_CASE("builders give the same schedules as text") {
    const nf::business_calendar bank = nf::business_calendar{}
                                           .weekend(Friday, Saturday)
                                           .holidays({2027y / March / 25, 2027y / December / 23})
                                           .holidays(2027y / August / 1, 2027y / August / 14)
                                           .holidays("* * * nov thu#4"_cron);
    const std::string clauses =
        " weekend fri,sat holidays 2027-03-25,2027-08-01/2027-08-14,2027-12-23 holidays days * * * nov thu#4";
    const nf::schedule payday = nf::schedule{"0 9 25 * *"}.roll(nf::roll_convention::preceding, bank).shift(-10min);
    const nf::schedule closing = nf::on_business_days(nf::every().month().at(9h), {-1, 3}, bank);

    CHECK(payday.to_string() == "0 9 25 * * roll preceding" + clauses + " shift -10m");
    CHECK(closing.to_string() == "every month on business day 3,-1 at 09:00" + clauses);
    CHECK(nf::schedule{payday.to_string()} == payday);
    CHECK(nf::schedule{closing.to_string()} == closing);
    CHECK(bank.is_business_day(2027y / December / 26));
    CHECK_FALSE(bank.is_business_day(2027y / November / 25));

    CHECK_THROWS_AS(bank.weekend(Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday), nf::exception);
    CHECK_THROWS_AS(bank.holidays({2027y / February / 30}), nf::exception);
    CHECK_THROWS_AS(nf::on_business_days(nf::every().week(), {1}), nf::exception);
    CHECK_THROWS_AS(nf::on_business_days(nf::every().month(), {0}), nf::exception);
    CHECK_THROWS_AS(nf::interval(1h).roll(nf::roll_convention::following), nf::exception);
    CHECK_THROWS_AS(payday.shift(years::max()), nf::exception);
}

TEST_CASE("a roll with no calendar keeps that of the rule") {
    const std::string text = "every month on business day 1 holidays 2027-02-01";
    CHECK(nf::schedule{text}.roll(nf::roll_convention::following) == nf::schedule{text + " roll following"});
}

TEST_CASE("a mistake about business days gets its column, its cause and a fix") {
    const refusal row = GENERATE(values<refusal>({
        {"0 9 * * * holidays 2027-12-24", 11, "write 'except'"},
        {"0 9 * * * weekend fri,sat", 11, "this rule uses none"},
        {"0 9 * * * roll", 15, "following, preceding or modified_following"},
        {"0 9 * * * roll following weekend mon-sun", 34, "leaves no business day"},
        {"0 9 * * * roll following holidays 2027-12-24T12:00", 35, "a whole day"},
        {"0 9 * * * roll following holidays christmas", 35, "'holidays' takes dates"},
        {"0 9 * * * shift 10", 17, "'shift -10m'"},
        {"0 9 * * * shift 36501d", 17, "at most 36500 days"},
        {"@every 1d roll following", 11, "no wall time"},
        {"every month on business day 0", 29, "1 to 31"},
        {"every week on business day 1", 15, "counted in a month"},
        {"every business day", 7, "every week on mon-fri"},
        {"every weekend", 7, "every week on sat,sun"},
        {"@daily except days every month on business day 1", 35, "need a calendar"},
    }));
    CAPTURE(row.text);
    check_refused(nf::schedule::parse(row.text), row.column, row.words);
}

TEST_CASE("business days, rolls and shifts are described") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"every month on business day 3,-1 at 09:00", "Every month on the third and last business day at 09:00"},
        {"0 9 25 * * roll preceding holidays 2027-12-24",
         "At 09:00 on the 25th of the month, or on the previous business day if that is not one, with holidays on 24 "
         "December 2027"},
        {"every month on business day 1 weekend fri,sat",
         "Every month on the first business day at 00:00, with Friday and Saturday as the weekend"},
        {"0 9 * * mon shift -1h30m", "At 09:00 on Monday, each time 90 minutes earlier"},
    }));
    CHECK(nf::schedule{text}.describe() == expected);
}
