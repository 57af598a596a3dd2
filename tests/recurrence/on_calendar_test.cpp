#include <string>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace math_support;

TEST_CASE("a calendar event is read as systemd reads it, and written in full") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"Sat,Thu,Mon..Wed,Sat..Sun", "Mon..Thu,Sat,Sun *-*-* 00:00:00"},
        {"Mon,Sun 12-*-* 2,1:23", "Mon,Sun 2012-*-* 01,02:23:00"},
        {"Wed, 17:48", "Wed *-*-* 17:48:00"},
        {"monday-FRI *-12-* 17:00", "Mon..Fri *-12-* 17:00:00"},
        {"Thu 2027-*-5", "Thu 2027-*-05 00:00:00"},
        {"70..69/33-1-1", "1970..2069/33-01-01 00:00:00"},
        {"*-02~03", "*-02~03 00:00:00"},
        {"Mon *-05~07/1", "Mon *-05~01..07 00:00:00"},
        {"*-*~8/3", "*-*~02,05,08 00:00:00"},
        {"*:2/3", "*-*-* *:02/3:00"},
        {"8..17/3:0..59:1.0", "*-*-* 08..17/3:00..59:01"},
        {"minutely", "*-*-* *:*:00"},
        {"Quarterly utc", "*-01/3-01 00:00:00 UTC"},
        {" weekly  Pacific/Auckland ", "Mon *-*-* 00:00:00 Pacific/Auckland"},
        {"@1800000000", "2027-01-15 08:00:00 UTC"},
    }));
    const nf::schedule when = "OnCalendar=" + text;
    CHECK(when.to_string() == "OnCalendar=" + expected);
    CHECK(nf::schedule{when.to_string()} == when);
}

TEST_CASE("a calendar event needs both its weekday and its date, and has cron's DST defaults") {
    const auto [text, after, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"Fri *-*-13 09:00", "2027-01-01", "2027-08-13T09:00Z 2028-10-13T09:00Z"},
        {"*-*~1 23:00", "2028-02-01", "2028-02-29T23:00Z 2028-03-31T23:00Z"},
        {"02:30 Europe/Berlin", "2027-03-28", "2027-03-28T03:00+02:00"},
        {"02:30 Europe/Berlin gap skip fold first", "2027-03-28", "2027-03-29T02:30+02:00"},
        {"hourly Europe/Berlin", "2027-10-30T23:30Z", "2027-10-31T02:00+02:00 2027-10-31T02:00+01:00"},
        // Three that systemd 252 gets wrong.
        {"02/4:30 Europe/Berlin gap skip", "2027-03-28", "2027-03-28T06:30+02:00"},
        {"*:0/7", "2027-01-01T23:55Z", "2027-01-01T23:56Z 2027-01-02T00:00Z"},
        {"*-*-1/7", "2027-12-28", "2027-12-29T00:00Z 2028-01-01T00:00Z"},
    }));
    check_fires("OnCalendar=" + text, after, expected);
}

TEST_CASE("several lines of a timer are a union") {
    CHECK(nf::schedule{"OnCalendar=Mon 09:00\r\noncalendar = Sat 12:00 UTC\r\n"} ==
          nf::any_of({"OnCalendar=Mon 09:00", "OnCalendar=Sat 12:00 UTC"}));
    CHECK(nf::schedule{"OnCalendar=Mon..Fri 09:00 Europe/Berlin"}.describe() ==
          "At 09:00, Monday to Friday (Europe/Berlin)");
}

TEST_CASE("a mistake in a calendar event gets its column, its cause and a fix") {
    const refusal row = GENERATE(values<refusal>({
        {"OnCalendar=", 12, "is missing"},
        {"OnCalendar=\nOnCalendar=daily", 12, "remove an empty 'OnCalendar='"},
        {"OnCalendar=daily Persistent=true", 18, "take only the OnCalendar= lines"},
        {"[Timer]\nOnCalendar=daily", 1, "a whole systemd unit"},
        {"OnCalendar=*:*:0.5", 17, "fraction of a second"},
        {"OnCalendar=*:*/5", 14, "write 0/5"},
        {"OnCalendar=*:0/90", 14, "every 90 minutes"},
        {"OnCalendar=24:00", 12, "write 00 for midnight"},
        {"OnCalendar=17..9:00", 12, "cannot run backwards"},
        {"OnCalendar=Fri..Mon", 12, "cannot wrap"},
        {"OnCalendar=dayly", 12, "neither a weekday nor a shortcut"},
        {"OnCalendar=*-*~29", 16, "outside 1-28"},
        {"OnCalendar=09:00 *-*-01", 18, "in that order"},
        {"OnCalendar=09:15..15:30:00", 12, "during 09:15-15:30"},
        {"OnCalendar=0 8 * * *", 12, "for cron leave out"},
        {"OnCalendar=daily Europe/Berlim", 18, "did you mean Europe/Berlin?"},
        {"Mon..Fri *-*-* 09:00 Europe/Berlin", 1, "write 'OnCalendar=Mon..Fri *-*-* 09:00 Europe/Berlin'"},
        {"*:0/15", 1, "write 'OnCalendar=*:0/15'"},
        {"daily", 1, "write @daily"},
    }));
    CAPTURE(row.text);
    check_refused(nf::schedule::parse(row.text), row.column, row.words);
}

TEST_CASE("seconds since 1970 take no zone but UTC") {
    CHECK(nf::schedule::parse("OnCalendar=@1800000000 UTC"));
    CHECK_FALSE(nf::schedule::parse("OnCalendar=@1800000000 Nonsense"));
}
