#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <string>

#include <nextfire/schedule.hpp>

/// Draws rules, zones and times from a seed, the same on every platform.
class random_schedules {
public:
    explicit random_schedules(std::uint64_t seed) : state_{seed} {}

    /// From `low` to `high`, both included.
    int number(int low, int high) {
        state_ += 0x9e3779b97f4a7c15;
        return low + static_cast<int>(nextfire::detail::mix_bits(state_) % static_cast<std::uint64_t>(high - low + 1));
    }

    bool one_in(int odds) { return number(1, odds) == 1; }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[number(0, static_cast<int>(choices.size()) - 1)];
    }

    nextfire::zone zone() {
        return nextfire::zone::locate(one_of({"UTC", "+05:45", "America/New_York", "Europe/Dublin", "America/Santiago",
                                              "America/Nuuk", "America/Havana", "Australia/Lord_Howe", "Africa/Cairo",
                                              "Africa/Casablanca", "Antarctica/Troll", "Pacific/Apia"}))
            .value();
    }

    /// A time in the two days before one of the zone's changes, if it has any left.
    nextfire::instant time_near_change(nextfire::zone place) {
        using namespace std::chrono;
        const sys_days day = sys_days{2005y / January / 1} + days{number(0, 40 * 365)};
        const sys_seconds change = place.span_at(day).end;
        return (change < day + days{400} ? change : day) - milliseconds{number(0, one_of({7'200'000, 172'800'000}))};
    }

    nextfire::dst_policy policy() {
        return {static_cast<nextfire::in_gap>(number(0, 3)), static_cast<nextfire::in_fold>(number(0, 3))};
    }

    /// A cron rule that names no day, and so fires on those with a change.
    std::string daily_cron() {
        return field(0, 59, 4) + " " + (one_in(2) ? field(0, 3, 9) : field(0, 23, 3)) + " * * *";
    }

    /// Any cron rule, with every extension and in several dialects.
    std::string any_cron() {
        std::string month_day = field(1, 31, 2);
        std::string weekday = field(0, 6, 2);
        if (one_in(3)) {
            month_day += one_of({",L", ",L-3", ",LW", ",15W", ",L-2W", ",31W"});
        }
        if (one_in(3)) {
            weekday += one_of({",5L", ",mon#1", ",sun#5", ",satL"});
        }
        std::string five =
            field(0, 59, 3) + " " + field(0, 23, 3) + " " + month_day + " " + field(1, 12, 2) + " " + weekday;
        if (one_in(2)) {
            return five;
        }
        return field(0, 59, 4) + " " + five + (one_in(2) ? " as spring" : " " + field(1970, 2199, 4));
    }

    std::string frequency() {
        const std::string count = std::to_string(number(1, one_of({3, 40})));
        const std::string from = one_of({"", " from 2004-02-29", " from 1969-07-20"});
        return "every " + count + " " +
               one_of({"minutes", "hours", "hours at :30", "days at 00:00,02:30", "days at 01:30,23:30:15",
                       "weeks on sat-mon at 02:00", "months on 1,30,last at 00:15"}) +
               from;
    }

    /// An interval with an origin, so that it has fires before and after any time.
    std::string interval() { return "@every " + std::to_string(number(1, 500)) + "m7s13ms from 2001-02-03T04:05:06Z"; }

    std::string recurrence() {
        const std::string start = one_of({"19691231T233000", "20040229T023000", "20010203T010000", "20030101"});
        const std::string interval = ";INTERVAL=" + std::to_string(number(1, one_of({1, 3, 40})));
        const std::string rule =
            one_of({"MINUTELY;BYHOUR=0,1,2,3", "MINUTELY;BYDAY=SU,SA;BYSECOND=5,9;BYSETPOS=-1", "HOURLY",
                    "HOURLY;BYMINUTE=10,50", "DAILY", "DAILY;BYHOUR=0,2,3,23;BYMINUTE=15,30;BYSETPOS=2,3,-1",
                    "WEEKLY;BYDAY=FR,SA,SU;WKST=SU", "MONTHLY;BYDAY=SU,-2SA,1FR",
                    "MONTHLY;BYDAY=SA,SU;BYSETPOS=2,3,-1,-2", "MONTHLY;BYMONTHDAY=8,31,-30;SKIP=FORWARD",
                    "YEARLY;BYWEEKNO=10,11,12,13,14,40,43,44,-1;BYDAY=SA,SU", "YEARLY;BYYEARDAY=70,87,300,-55"});
        return "DTSTART:" + start + " RRULE:FREQ=" + rule + interval +
               one_of({"", "", "", ";COUNT=300", ";UNTIL=20270314T072000Z", ";UNTIL=20301231",
                       " RRULE:FREQ=DAILY;BYHOUR=1",
                       " EXDATE:20270314,20271107T013000 RDATE:20271107T063000Z,20270313T023000"});
    }

    std::string calendar_event() {
        return std::string{"OnCalendar="} + one_of({"", "", "Fri..Sun "}) +
               one_of({"", "", "*-*-1/2 ", "2005..2040/2-*~1..9 "}) +
               one_of({"0..3:0/20", "*:30", "2:*", "23,0:15:30"});
    }

    std::string calendar_clauses() {
        return std::string{one_of({"", " weekend fri,sat", " weekend mon-fri", " weekend none"})} +
               one_of({"", " holidays days * * 1-12 * *",
                       " holidays 2010-01-01/2011-06-01,2027-03-15 holidays days every 3 days"});
    }

    std::string roll() {
        return std::string{" roll "} + one_of({"following", "preceding", "modified_following"}) + calendar_clauses();
    }

    /// Any rule that names wall times, with no roll.
    std::string wall_rule() {
        switch (number(0, 6)) {
            case 0:
                return any_cron();
            case 1:
                return frequency();
            case 2:
                return calendar_event();
            case 3:
            case 4:
                return recurrence();
            default:
                return daily_cron();
        }
    }

    std::string any_rule() {
        switch (number(0, 9)) {
            case 0:
                return interval();
            case 1:
                return "every month on business day 1,5,9,10,-3,-1 at 00:00,02:30" + calendar_clauses();
            case 2:
            case 3:
                return wall_rule() + roll();
            default:
                return wall_rule();
        }
    }

private:
    std::string field(int low, int high, int star_odds) {
        std::string text = one_in(star_odds) ? one_of({"*", "*", "*/2", "*/3"}) : item(low, high);
        while (one_in(5)) {
            text += "," + item(low, high);
        }
        return text;
    }

    std::string item(int low, int high) {
        const int first = number(low, high);
        const int end = number(low > 1000 ? first : low, high);  // Years do not wrap.
        std::string text = std::to_string(first);
        if (one_in(3)) {
            text += "-" + std::to_string(end);
        }
        return one_in(5) ? text + "/" + std::to_string(number(1, 4)) : text;
    }

    std::uint64_t state_;
};
