#include <set>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace math_support;

TEST_CASE("H picks the same values on every platform and in every release") {
    // Worked out apart from the library, from the formula in docs/schedules.md.
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"H H H H H H", "0 7 8 18 11 4"},
        {"H/15 H(22-2) * * *", "7-59/15 1 * * *"},
        {"h(10-29)/5 * * * *", "12-29/5 * * * *"},
    }));
    CHECK(nf::cron::parse(text, {.key = "backup"})->to_string() == nf::cron::parse(expected)->to_string());
}

TEST_CASE("H spreads keys over its whole range, and a day of month stays within 1-28") {
    std::set<std::string> picked;
    std::set<std::string> expected;
    for (int key = 0; key < 500; ++key) {
        picked.insert(nf::cron::parse("0 0 H * *", {.key = "job " + std::to_string(key)})->to_string());
        expected.insert("0 0 " + std::to_string(key % 28 + 1) + " * *");
    }
    CHECK(picked == expected);
}

TEST_CASE("cron fields match the days that a calendar shows") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"0 22-1 * * *", "2027-01-01T01:00Z 2027-01-01T22:00Z 2027-01-01T23:00Z 2027-01-02T00:00Z"},
        {"0 9 * * fri-mon/2", "2027-01-01T09:00Z 2027-01-03T09:00Z 2027-01-08T09:00Z"},
        {"0 9 13 * fri", "2027-01-01T09:00Z 2027-01-08T09:00Z 2027-01-13T09:00Z"},   // either day field
        {"0 9 */2 * fri", "2027-01-01T09:00Z 2027-01-15T09:00Z 2027-01-29T09:00Z"},  // a star: both
        {"0 0 9 13 * fri as spring", "2027-08-13T09:00Z 2028-10-13T09:00Z"},
        {"0 9 L,L-2 * *", "2027-01-29T09:00Z 2027-01-31T09:00Z 2027-02-26T09:00Z 2027-02-28T09:00Z"},
        {"0 9 1W may *", "2027-05-03T09:00Z 2028-05-01T09:00Z"},  // a Saturday 1st stays in its month
        {"0 9 31W * *", "2027-01-29T09:00Z 2027-03-31T09:00Z"},   // so does a Sunday 31st
        {"0 9 * * 5L,mon#5", "2027-01-29T09:00Z 2027-02-26T09:00Z 2027-03-26T09:00Z 2027-03-29T09:00Z"},
        {"0 0 9 29 2 mon as spring", "2044-02-29T09:00Z 2072-02-29T09:00Z 2112-02-29T09:00Z"},  // forty years
        {"0 0 9 1 1 * 2029,2089-2199/110", "2029-01-01T09:00Z 2089-01-01T09:00Z 2199-01-01T09:00Z."},
        {"0 0 30 2 *", "."},
    }));
    check_fires(nf::cron::parse(text).value(), "2027-01-01", expected);
}

TEST_CASE("the dialects, letter cases and spacings of one rule are equal, and have one text") {
    using enum nf::dialect;
    const auto [flavour, text, expected] = GENERATE(table<nf::dialect, std::string, std::string>({
        {standard, " 0\t09  * *   Monday-FRI\r\n", "0 9 * * mon-fri"},
        {standard, "0 0 9 ? * mon,2,3-5 *", ""},  // refused: a number beside '?'
        {standard, "0 0 9 * * 1-5 *", "0 9 * * mon-fri"},
        {posix, "0 9 * * 1-5", "0 9 * * mon-fri"},
        {spring, "0 0 9 ? * 1-5", "0 9 * * mon-fri"},
        {quartz, "0 0 9 ? * 2-6", "0 9 * * mon-fri"},
        {aws, "CRON( 0 9 ? * 2-6 * )", "0 9 * * mon-fri"},
        {posix, "0 9 ? * 2-6 * AS aws", "0 9 * * mon-fri"},
        {quartz, "0 0 9 ? * L", "0 9 * * sat"},
        {quartz, "0 0 9 ? * 6L,1#2 2027-2030", "0 0 9 * * sun#2,friL 2027-2030"},
        {standard, "0 0 * * 7", "0 0 * * sun"},
        {quartz, "@WEEKLY", "0 0 * * sun"},
        {standard, "@annually", "0 0 1 jan *"},
        {standard, "*/60 */24 * * *", "*/60 0 * * *"},  // the star still counts when the clocks go back
        {standard, "0-59/15 * * * *", "*/15 * * * *"},
        {standard, "0-59/15 1-3 * * *", "0-45/15 1-3 * * *"},
        {standard, "0 0 1-31 * mon", "0 0 * * *"},
        {standard, "0 0 1-31/2 * mon", "0 0 1-31/2 * mon"},
        {standard, "0 0 */2 * mon", "0 0 */2 * mon"},
        {spring, "0 0 0 13 * fri", "0 0 0 13 * fri as spring"},
        {spring, "0 0 0 * * */2", "0 0 * * sun,mon,wed,fri"},  // Spring's week runs from Monday to Sunday
        {spring, "0 0 0 * * MON/2", "0 0 * * sun,mon,wed,fri"},
        {spring, "0 0 0 * * SUN/2", "0 0 * * sun"},
        {spring, "0 0 0 * * 0/2", "0 0 * * */2"},
        {standard, "0 0 * * MON/2", "0 0 * * mon,wed,fri"},
        {quartz, "0 /5 1,/12 * * ?", "*/5 0,1,12 * * *"},
        {spring, "0 /5 * * * ?", ""},
    }));
    CAPTURE(text);
    const auto rule = nf::cron::parse(text, {.dialect = flavour});
    CHECK((rule ? rule->to_string() : "") == expected);
    CHECK((!rule || *rule == nf::cron::parse(expected).value()));
}

TEST_CASE("a mistake in cron gets its column, its cause and a fix") {
    const refusal row = GENERATE(values<refusal>({
        {"0 24 * * MON", 3, "hour 24 is outside 0-23; write 0 for midnight"},
        {"  60 * * * *", 3, "minute 60 is outside 0-59"},
        {"0 0 0 * *", 5, "write 1 for the first day"},
        {"0 0 32 * *", 5, "write L for the last day"},
        {"0 0 1 0 *", 7, "January is 1"},
        {"0 0 * * 8", 9, "Sunday is 0 or 7"},
        {"0 99999999999999999999999 * * *", 3, "is outside 0-23"},
        {"0 0 0 * * * 2200", 13, "year 2200 is outside 1970-2199"},
        {"0 0 0 * * * 2030-2027", 13, "earlier year first"},
        {"0 9 1 1 * 2030", 11, "the last of 7 fields, with seconds first; write '0 0 9 1 1 * 2030'"},
        {"*/90 * * * *", 3, "every 90 minutes"},
        {"0 */36 * * *", 5, "every 36 hours"},
        {"*/0 * * * *", 3, "a number from 1 to 60"},
        {"/15 * * * *", 1, "put a star first"},
        {"*15 * * * *", 2, "unexpected '1'"},
        {"0 9, 17 * * *", 5, "remove the space between '9,' and '17'"},
        {"0 9 * * mon - fri", 12, "remove the space"},
        {"1,2, * * * *", 5, "a value is missing in the minute field '1,2,'"},
        {"0 9 * *", 8, "found 4 fields, but standard cron has 5"},
        {"* * * * * * * *", 15, "found 8 fields"},
        {"0 9 * * tues", 9, "as in Tue or Tuesday"},
        {"0 9 * sept *", 7, "as in Sep or September"},
        {"9:30 * * * *", 2, "'30 9 * * *'"},
        {"0 9 * * fri#6", 13, "from 1 to 5"},
        {"0 9 L-31 * *", 7, "from 0 to 30"},
        {"0 9 1-5W * *", 8, "follows a single day"},
        {"0 9 * * L", 9, "friL"},
        {"H * * * *", 1, "parse_options::key"},
        {"0 0 $ * *", 5, "write L"},
        {"0 0 1,last * *", 7, "write L"},
        {"0 9 * * 5#L", 9, "write 5L"},
        {"0 9 * * fri#-1", 9, "write friL"},
        {"0 0 9 * * L5", 11, "write 5L"},
        {"0~30 * * * *", 1, "write H(0-30)"},
        {"0 ~5 * * *", 3, "write H(0-5)"},
        {"~/10 * * * *", 1, "write H/10"},
        {"R R * * *", 1, "write H"},
        {"5 seconds", 1, "write 'every 5 seconds'"},
        {"10min", 1, "write 'every 10 minutes'"},
        {"@every_minute", 1, "write 'every minute'"},
        {"@300", 1, "write '@every 300s'"},
        {"FREQ=DAILY", 1, "schedule::parse"},
        {"0 9 * * * /usr/bin/backup --all", 11, "remove '/usr/bin/backup --all'"},
        {"@reboot", 1, "run_now"},
        {"@dayly", 1, "not a cron macro"},
        {"daily", 1, "write @daily"},
        {"", 1, "the rule is empty"},
        {"rate(5 minutes)", 1, "@every 5m"},
        {"0 9 * * * as unix", 14, "not a cron dialect"},
        {"0 0 0 * * * 2030 \x01", 18, "unexpected '\\x01' after the last field"},
        {"0 0 0 * * * * \x1b", 15, "after the last field"},
        {"0 0 12 ? * 2", 12, "ambiguous"},
        {"0 0 12 ? * 2", 12, "write the day's name"},
        {"0 0 12 ? * 2", 12, "valid as quartz or spring cron"},
        {"0 12 ? * MON-FRI *", 6, "valid as aws cron"},
        {"cron(0 12 * * ? *)", 1, "valid as aws cron"},
        {"cron(0 24 * * ? *)", 8, "hour 24"},
    }));
    CAPTURE(row.text);
    check_refused(nf::cron::parse(row.text), row.column, row.words);
}

TEST_CASE("a number or a step alone in a field means what it does in a list") {
    for (std::size_t field = 0; field < 6; ++field) {
        const auto parse_with = [&](const std::string& item) {
            return nf::cron::parse(std::string{"1 1 1 1 1 1"}.replace(2 * field, 1, item));
        };
        for (int number = 0; number <= 100; ++number) {
            for (const std::string prefix : {"", "0", "*/", "*/0"}) {
                const std::string item = prefix + std::to_string(number);
                const auto alone = parse_with(item);
                const auto listed = parse_with(nf::detail::compose("{},{}", {item, item}));
                CAPTURE(field, item);
                REQUIRE(alone.has_value() == listed.has_value());
                CHECK((!alone || *alone == *listed));
            }
        }
    }
}

TEST_CASE("each dialect refuses what it lacks, and names the one that has it") {
    using enum nf::dialect;
    check_refused(nf::cron::parse("0 0 9 * * *", {.dialect = posix}), 11, "valid as standard or spring cron");
    check_refused(nf::cron::parse("0 9 * * *", {.dialect = spring}), 10, "valid as standard cron");
    check_refused(nf::cron::parse("0 0 9 ? * 0", {.dialect = quartz}), 11, "weekday 0 is outside 1-7");
    check_refused(nf::cron::parse("34 12 * * SAT 2027", {.dialect = aws}), 7,
                  "exactly one of day of month and weekday");
    check_refused(nf::parse_dialect("vixie"), 1, "write standard, posix, spring, quartz or aws");
}

TEST_CASE("cron is described as a person would say it") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"* * * * * *", "Every second"},
        {"*/15 * * * *", "Every 15 minutes"},
        {"*/7 * * * *", "At every 7th minute from 0 to 56 of every hour"},
        {"5,20 * * * *", "At minutes 5 and 20 of every hour"},
        {"30 * * * * *", "At second 30 of every minute"},
        {"*/10 0-4 9 * * *", "Every 10 seconds during minutes 0 to 4 of each hour from 09:00 to 09:04:50"},
        {"30 */2 * * *", "Every 2 hours at 30 minutes past"},
        {"1 15 * * * *", "Every hour at 15 minutes and 1 second past"},
        {"0 9 * jan mon,fri#1", "At 09:00 on every Monday in January and the first Friday of January"},
        {"30 2 * * *", "At 02:30 every day"},
        {"0 9 * * mon-fri", "At 09:00, Monday to Friday"},
        {"0 9,17 * * 0,6", "At 09:00 and 17:00 on Saturday and Sunday"},
        {"0 9-17 * * *", "Every hour from 09:00 to 17:00"},
        {"0 22-6 * * *", "Every hour from 22:00 to 06:00"},
        {"*/30 22-6 * * mon", "Every 30 minutes from 00:00 to 06:30 and from 22:00 to 23:30 on Monday"},
        {"0 9 * * 5L", "At 09:00 on the last Friday of the month"},
        {"0 9 * nov thu#4", "At 09:00 on the fourth Thursday of November"},
        {"0 9 * nov-feb mon-fri", "At 09:00, Monday to Friday, in November to February"},
        {"0 0 1,15,L * *", "At 00:00 on the 1st, 15th and the last day of the month"},
        {"0 0 15W,L-2 * *", "At 00:00 on the weekday nearest the 15th and the 3rd-to-last day of the month"},
        {"0 0 13 * fri", "At 00:00 on the 13th of the month, and also on every Friday"},
        {"0 0 0 13 * fri as spring", "At 00:00 on the 13th of the month, if that is a Friday"},
        {"0 0 0 1 1 * 2030-2090/10", "At 00:00 on the 1st of January, in every 10th year from 2030 to 2090"},
        {"0 0 30 2 *", "At 00:00 on the 30th of February (never: there is no such day)"},
    }));
    CHECK(nf::cron::parse(text)->describe() == expected);
}
