// RRULE, OnCalendar and business days.

#include <libical/ical.h>

#include "workload.hpp"

namespace workload {
namespace {

const texts rrule_mix = {"FREQ=DAILY",
                         "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
                         "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH",
                         "FREQ=MONTHLY;BYMONTHDAY=15",
                         "FREQ=MONTHLY;BYDAY=2TU",
                         "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
                         "FREQ=YEARLY;BYMONTH=3,6,9,12;BYMONTHDAY=-1",
                         "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
                         "FREQ=DAILY;BYHOUR=9,17",
                         "FREQ=HOURLY;INTERVAL=6"};

/// The rules of mix.txt.
const texts calendar_mix = {"*:0/5",    "Mon..Fri 09:00", "*-*-01 02:30",    "*-02-29",
                            "*:*:0/10", "hourly",         "daily",           "Mon..Fri 08..17:15,45",
                            "0/6:00",   "Sun 04:00",      "*-*-01,15 12:00", "quarterly"};

const texts business_mix = {"every month on business day 3 at 09:00",
                            "every month on business day -1 at 17:00",
                            "0 9 25 * * roll preceding",
                            "0 9 1,15 * * roll following",
                            "0 9 L * * roll modified_following",
                            "0 9 * * mon roll following"};

void add_searches(const std::string& label, const std::string& zone) {
    const auto from = [&](const std::string& year) { return zone + "DTSTART:" + year + "0106T090000 RRULE:"; };
    add_next("the RRULE mix, " + label, around(from("2020"), rrule_mix));
    add_next("the RRULE mix from 1970, " + label, around(from("1970"), rrule_mix));
    add_next("the RRULE mix with COUNT, " + label, around(from("2020"), rrule_mix, ";COUNT=20000"));
    add_next("OnCalendar, " + label, around(zone + "OnCalendar=", calendar_mix));
    add_next("business days with 100 holidays, " + label, around(zone, business_mix, " holidays " + dates(100, 25)));
}

/// A rule that needs no DTSTART can be read alone. Both sides read the same.
void add_parse() {
    texts alone = rrule_mix;
    std::erase_if(alone, [](const std::string& text) { return !nf::rrule::parse(text); });
    add("rrule::parse", alone, [](const std::string& text, nf::instant /*start*/) {
        nf::result<nf::rrule> rule = nf::rrule::parse(text);
        benchmark::DoNotOptimize(rule);
        return rule ? 1000 : 0;
    });
    add("rrule::parse, peer", alone, [](const std::string& text, nf::instant /*start*/) {
        icalrecurrencetype rule = icalrecurrencetype_from_string(text.c_str());
        benchmark::DoNotOptimize(rule);
        return rule.freq != ICAL_NO_RECURRENCE ? 1000 : 0;
    });
}

}  // namespace

void add_recurrence_benchmarks() {
    add_searches("UTC", "");
    add_searches("New York", "CRON_TZ=America/New_York ");
    add_parse();
}

}  // namespace workload
