// Every example of RFC 5545, section 3.8.5.3. All are in New York.

#include <chrono>
#include <sstream>
#include <string>
#include <vector>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace std::chrono;
using namespace math_support;

namespace {

/// Expands "1997-09:2..4,9 1997-10:1..7/2" to its dates, each at 09:00.
std::vector<std::string> mornings(const std::string& list) {
    std::vector<std::string> all;
    std::istringstream months{list};
    for (std::string month; months >> month && month != "...";) {
        nf::detail::scanner days_named{std::string_view{month}.substr(8)};
        do {
            const std::int64_t first = days_named.number();
            const std::int64_t end = days_named.take('.') && days_named.take('.') ? days_named.number() : first;
            const std::int64_t stride = days_named.take('/') ? days_named.number() : 1;
            for (std::int64_t day = first; day <= end; day += stride) {
                all.push_back(month.substr(0, 7) + (day < 10 ? "-0" : "-") + std::to_string(day) + "T09:00");
            }
        } while (days_named.take(','));
    }
    return all;
}

/// The first `count` fires on the clocks of New York, to the minute.
std::vector<std::string> rfc_fires(const std::string& start, const std::string& rule, std::size_t count) {
    const nf::schedule when = "DTSTART;TZID=America/New_York:" + start + "T090000\nRRULE:" + rule;
    std::vector<std::string> all;
    for (auto fire = when.next(nf::instant::min()); fire && all.size() < count; fire = when.next(*fire)) {
        all.push_back(nf::to_iso(*fire, zone_named("America/New_York")).substr(0, 16));
    }
    return all;
}

}  // namespace

TEST_CASE("the RFC's rules of days give its dates") {
    // A list that does not end in "..." is all the fires.
    const auto [start, rule, dates] = GENERATE(table<std::string, std::string, std::string>({
        {"19970902", "FREQ=DAILY;COUNT=10", "1997-09:2..11"},
        {"19970902", "FREQ=DAILY;UNTIL=19971224T000000Z", "1997-09:2..30 1997-10:1..31 1997-11:1..30 1997-12:1..23"},
        {"19970902", "FREQ=DAILY;INTERVAL=2", "1997-09:2..30/2 1997-10:2..30/2 1997-11:1..29/2 1997-12:1,3 ..."},
        {"19970902", "FREQ=DAILY;INTERVAL=10;COUNT=5", "1997-09:2,12,22 1997-10:2,12"},
        {"19980101", "FREQ=YEARLY;UNTIL=20000131T140000Z;\n BYMONTH=1;BYDAY=SU,MO,TU,WE,TH,FR,SA",
         "1998-01:1..31 1999-01:1..31 2000-01:1..31"},
        {"19980101", "FREQ=DAILY;UNTIL=20000131T140000Z;BYMONTH=1", "1998-01:1..31 1999-01:1..31 2000-01:1..31"},
        {"19970902", "FREQ=WEEKLY;COUNT=10", "1997-09:2,9,16,23,30 1997-10:7,14,21,28 1997-11:4"},
        {"19970902", "FREQ=WEEKLY;UNTIL=19971224T000000Z",
         "1997-09:2,9,16,23,30 1997-10:7,14,21,28 1997-11:4,11,18,25 1997-12:2,9,16,23"},
        {"19970902", "FREQ=WEEKLY;INTERVAL=2;WKST=SU",
         "1997-09:2,16,30 1997-10:14,28 1997-11:11,25 1997-12:9,23 1998-01:6,20 1998-02:3,17 ..."},
        {"19970902", "FREQ=WEEKLY;UNTIL=19971007T000000Z;WKST=SU;BYDAY=TU,TH",
         "1997-09:2,4,9,11,16,18,23,25,30 1997-10:2"},
        {"19970902", "FREQ=WEEKLY;COUNT=10;WKST=SU;BYDAY=TU,TH", "1997-09:2,4,9,11,16,18,23,25,30 1997-10:2"},
        {"19970901", "FREQ=WEEKLY;INTERVAL=2;UNTIL=19971224T000000Z;WKST=SU;\n BYDAY=MO,WE,FR",
         "1997-09:1,3,5,15,17,19,29 1997-10:1,3,13,15,17,27,29,31 1997-11:10,12,14,24,26,28 1997-12:8,10,12,22"},
        {"19970902", "FREQ=WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH", "1997-09:2,4,16,18,30 1997-10:2,14,16"},
        {"19970905", "FREQ=MONTHLY;COUNT=10;BYDAY=1FR",
         "1997-09:5 1997-10:3 1997-11:7 1997-12:5 1998-01:2 1998-02:6 1998-03:6 1998-04:3 1998-05:1 1998-06:5"},
        {"19970905", "FREQ=MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR", "1997-09:5 1997-10:3 1997-11:7 1997-12:5"},
        {"19970907", "FREQ=MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU",
         "1997-09:7,28 1997-11:2,30 1998-01:4,25 1998-03:1,29 1998-05:3,31"},
        {"19970922", "FREQ=MONTHLY;COUNT=6;BYDAY=-2MO",
         "1997-09:22 1997-10:20 1997-11:17 1997-12:22 1998-01:19 1998-02:16"},
        {"19970928", "FREQ=MONTHLY;BYMONTHDAY=-3",
         "1997-09:28 1997-10:29 1997-11:28 1997-12:29 1998-01:29 1998-02:26 ..."},
        {"19970902", "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=2,15",
         "1997-09:2,15 1997-10:2,15 1997-11:2,15 1997-12:2,15 1998-01:2,15"},
        {"19970930", "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=1,-1",
         "1997-09:30 1997-10:1,31 1997-11:1,30 1997-12:1,31 1998-01:1,31 1998-02:1"},
        {"19970910", "FREQ=MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,\n 13,14,15",
         "1997-09:10..15 1999-03:10..13"},
        {"19970902", "FREQ=MONTHLY;INTERVAL=2;BYDAY=TU",
         "1997-09:2,9,16,23,30 1997-11:4,11,18,25 1998-01:6,13,20,27 1998-03:3,10,17,24,31 ..."},
        {"19970610", "FREQ=YEARLY;COUNT=10;BYMONTH=6,7",
         "1997-06:10 1997-07:10 1998-06:10 1998-07:10 1999-06:10 1999-07:10 2000-06:10 2000-07:10 2001-06:10 "
         "2001-07:10"},
        {"19970310", "FREQ=YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3",
         "1997-03:10 1999-01:10 1999-02:10 1999-03:10 2001-01:10 2001-02:10 2001-03:10 2003-01:10 2003-02:10 "
         "2003-03:10"},
        {"19970101", "FREQ=YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200",
         "1997-01:1 1997-04:10 1997-07:19 2000-01:1 2000-04:9 2000-07:18 2003-01:1 2003-04:10 2003-07:19 2006-01:1"},
        {"19970519", "FREQ=YEARLY;BYDAY=20MO", "1997-05:19 1998-05:18 1999-05:17 ..."},
        {"19970512", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "1997-05:12 1998-05:11 1999-05:17 ..."},
        {"19970313", "FREQ=YEARLY;BYMONTH=3;BYDAY=TH", "1997-03:13,20,27 1998-03:5,12,19,26 1999-03:4,11,18,25 ..."},
        {"19970605", "FREQ=YEARLY;BYDAY=TH;BYMONTH=6,7,8",
         "1997-06:5,12,19,26 1997-07:3,10,17,24,31 1997-08:7,14,21,28 1998-06:4,11,18,25 1998-07:2,9,16,23,30 "
         "1998-08:6,13,20,27 1999-06:3,10,17,24 1999-07:1,8,15,22,29 1999-08:5,12,19,26 ..."},
        {"19970902", "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13\nEXDATE;TZID=America/New_York:19970902T090000",
         "1998-02:13 1998-03:13 1998-11:13 1999-08:13 2000-10:13 ..."},
        {"19970913", "FREQ=MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13",
         "1997-09:13 1997-10:11 1997-11:8 1997-12:13 1998-01:10 1998-02:7 1998-03:7 1998-04:11 1998-05:9 1998-06:13 "
         "..."},
        {"19961105", "FREQ=YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;\n BYMONTHDAY=2,3,4,5,6,7,8",
         "1996-11:5 2000-11:7 2004-11:2 ..."},
        {"19970904", "FREQ=MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3", "1997-09:4 1997-10:7 1997-11:6"},
        {"19970929", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2",
         "1997-09:29 1997-10:30 1997-11:27 1997-12:30 1998-01:29 1998-02:26 1998-03:30 ..."},
        {"19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "1997-08:5,10,19,24"},
        {"19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "1997-08:5,17,19,31"},
        {"20070115", "FREQ=MONTHLY;BYMONTHDAY=15,30;COUNT=5", "2007-01:15,30 2007-02:15 2007-03:15,30"},
    }));
    const std::vector<std::string> expected = mornings(dates);
    CAPTURE(rule);

    CHECK(rfc_fires(start, rule, expected.size() + (dates.ends_with("...") ? 0 : 1)) == expected);
}

TEST_CASE("the RFC's rules of hours and minutes give its times") {
    const auto [rule, times] = GENERATE(table<std::string, std::string>({
        {"FREQ=HOURLY;INTERVAL=3;UNTIL=19970902T210000Z", "09:00 12:00 15:00 "},  // as erratum 3883 mends it
        {"FREQ=HOURLY;INTERVAL=3;UNTIL=19970902T170000Z", "09:00 12:00 "},  // as printed: that is 13:00 in New York
        {"FREQ=MINUTELY;INTERVAL=15;COUNT=6", "09:00 09:15 09:30 09:45 10:00 10:15 "},
        {"FREQ=MINUTELY;INTERVAL=90;COUNT=4", "09:00 10:30 12:00 13:30 "},
    }));
    std::string found;
    for (const std::string& fire : rfc_fires("19970902", rule, 10)) {
        CHECK(fire.starts_with("1997-09-02"));
        found += fire.substr(11) + " ";
    }
    CHECK(found == times);
}

TEST_CASE("the RFC's two ways to write every 20 minutes from 09:00 to 16:40 give that") {
    std::vector<std::string> expected;
    for (const std::string day : {"1997-09-02", "1997-09-03"}) {
        for (minutes time = 9h; time <= 16h + 40min; time += 20min) {
            expected.push_back(nf::to_iso(at(day) + time).substr(0, 16));
        }
    }
    CHECK(rfc_fires("19970902", "FREQ=DAILY;BYHOUR=9,10,11,12,13,14,15,16;BYMINUTE=0,20,40", 48) == expected);
    CHECK(rfc_fires("19970902", "FREQ=MINUTELY;INTERVAL=20;BYHOUR=9,10,11,12,13,14,15,16", 48) == expected);
}
