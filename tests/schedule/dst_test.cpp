#include "support/math.hpp"

namespace nf = nextfire;
using namespace nf::literals;
using namespace std::chrono;
using namespace math_support;

TEST_CASE("a daily time that the clocks jump over fires as the jump ends") {
    const auto [text, zone_name, after, expected] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"30 2 * * *", "Europe/Berlin", "2027-03-28T00:00+01:00", "2027-03-28T03:00+02:00 2027-03-29T02:30+02:00"},
        {"0,30 2,3 * * *", "Europe/Berlin", "2027-03-28T00:00+01:00", "2027-03-28T03:00+02:00 2027-03-28T03:30+02:00"},
        {"15 2 * * *", "Australia/Lord_Howe", "2027-10-03T00:00+10:30", "2027-10-03T02:30+11:00"},  // half an hour
        {"0 0 * * *", "America/Sao_Paulo", "2018-11-03T12:00-03:00", "2018-11-04T01:00-02:00"},     // no midnight
        {"0 9 * * *", "Pacific/Apia", "2011-12-29T12:00-10:00",
         "2011-12-31T00:00+14:00 2011-12-31T09:00+14:00"},  // no day
    }));
    check_fires(nf::schedule{text}.in(zone_named(zone_name)), after, expected);
}

TEST_CASE("in a gap, what a rule is for decides, unless a policy does") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"30 * * * *", "2027-03-14T03:30-04:00"},
        {"every 60 minutes from 2027-03-01 gap skip", "2027-03-14T03:00-04:00"},
        {"every hour at :30", "2027-03-14T03:30-04:00"},
        {"every 2 hours at :30", "2027-03-14T03:00-04:00 2027-03-14T04:30-04:00"},
        {"*/20 2 * * *", "2027-03-14T03:00-04:00 2027-03-15T02:00-04:00"},
        {"30 2 * * * gap skip", "2027-03-15T02:30-04:00"},
        {"30 * * * * gap run_at_end", "2027-03-14T03:00-04:00 2027-03-14T03:30-04:00"},
        {"@once 2027-03-14T02:30", "2027-03-14T03:00-04:00."},
        {"@once 2027-03-14T02:30 gap skip", "."},
        {"@every 1h", "2027-03-14T03:45-04:00"},
    }));
    check_fires("TZ=America/New_York " + text, "2027-03-14T01:45-05:00", expected);
}

TEST_CASE("in a fold, what a rule is for decides, unless a policy does") {
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"30 * * * *", "2027-11-07T01:30-04:00 2027-11-07T01:30-05:00"},
        {"*/45 1 * * *", "2027-11-07T01:00-04:00 2027-11-07T01:45-04:00 2027-11-07T01:00-05:00"},
        {"0,45 1 * * *", "2027-11-07T01:00-04:00 2027-11-07T01:45-04:00 2027-11-08T01:00-05:00"},
        {"every day at 01:30", "2027-11-07T01:30-04:00 2027-11-08T01:30-05:00"},
        {"30 1 * * * fold last", "2027-11-07T01:30-05:00 2027-11-08T01:30-05:00"},
        {"30 1 * * * fold both", "2027-11-07T01:30-04:00 2027-11-07T01:30-05:00"},
        {"30 * * * * fold first", "2027-11-07T01:30-04:00 2027-11-07T02:30-05:00"},
        {"0 30 1 7 11 * 2027 fold both", "2027-11-07T01:30-04:00 2027-11-07T01:30-05:00."},
        {"@once 2027-11-07T01:30", "2027-11-07T01:30-04:00."},
        {"@once 2027-11-07T01:30 fold last", "2027-11-07T01:30-05:00."},
    }));
    check_fires("TZ=America/New_York " + text, "2027-11-07T00:45-04:00", expected);
}

TEST_CASE("over 2041, a daily job runs 365 times whatever its hour, and a half-hourly one 17,520 times") {
    const nf::zone place = zone_named(
        GENERATE("America/New_York", "America/Santiago", "Africa/Cairo", "America/Nuuk", "Australia/Lord_Howe"));
    const auto fires_in_2041 = [&](const std::string& text) {
        const nf::instant end = nf::parse_instant("2042-01-01", place).value();
        int count = 0;
        for (const nf::instant fire :
             nf::schedule{text}.in(place).fires(nf::parse_instant("2041-01-01", place).value() - 1ms)) {
            if (fire >= end) {
                break;
            }
            ++count;
        }
        return count;
    };
    CAPTURE(place.name());

    for (int hour = 0; hour < 24; ++hour) {
        CAPTURE(hour);
        CHECK(fires_in_2041("0 " + std::to_string(hour) + " * * *") == 365);
        CHECK(fires_in_2041("30 " + std::to_string(hour) + " * * *") == 365);
        CHECK(fires_in_2041("every day at " + std::to_string(hour) + ":45") == 365);
    }
    CHECK(fires_in_2041("*/30 * * * *") == 17'520);
}

TEST_CASE("a schedule says which fires a change of the clocks moved or repeated") {
    using enum nf::dst_effect;
    const auto [text, fire, expected] = GENERATE(table<std::string, std::string, nf::dst_effect>({
        {"30 2 * * *", "2027-03-14T03:00-04:00", moved},
        {"30 2 * * *", "2027-03-15T02:30-04:00", none},
        {"30 2 * * *", "2027-03-15T02:31-04:00", none},  // no fire
        {"30 2 * * *; 0 3 * * *", "2027-03-14T03:00-04:00", none},
        {"@once 2027-03-14T02:30", "2027-03-14T03:00-04:00", moved},
        {"30 * * * *", "2027-11-07T01:30-04:00", none},
        {"30 * * * *", "2027-11-07T01:30-05:00", repeated},
        {"30 1 * * * fold last", "2027-11-07T01:30-05:00", none},
    }));
    CAPTURE(text, fire);
    CHECK(nf::schedule{text}.dst_effect_at(at(fire), {.default_zone = zone_named("America/New_York")}) == expected);
}

TEST_CASE("next_fire places any rule, a user's own too") {
    struct half_past_two {
        static std::optional<nf::wall_time> next(nf::wall_time after) {
            return floor<days>(after - 150min) + days{1} + 150min;
        }
        static std::optional<nf::wall_time> previous(nf::wall_time before) {
            return ceil<days>(before - 150min) - days{1} + 150min;
        }
    };
    const nf::zone berlin = zone_named("Europe/Berlin");

    CHECK(nf::next_fire(half_past_two{}, at("2027-03-28"), berlin) == at("2027-03-28T03:00+02:00"));
    CHECK(nf::previous_fire(half_past_two{}, at("2027-03-29"), berlin, {.gap = nf::in_gap::skip}) ==
          at("2027-03-27T02:30+01:00"));
}

TEST_CASE("next floors a finer time and previous rounds it up, so that no fire is early or passed over") {
    const sys_time<nanoseconds> noon = at("2027-01-01T12:00Z");
    const nf::schedule hourly = "@hourly";

    CHECK(hourly.next(noon - 1ns) == at("2027-01-01T12:00Z"));
    CHECK(hourly.next(noon) == at("2027-01-01T13:00Z"));
    CHECK(hourly.previous(noon + 1ns) == at("2027-01-01T12:00Z"));
    CHECK(nf::previous_fire("@hourly"_cron, noon + 1ns) == at("2027-01-01T12:00Z"));
    CHECK(nf::next_fire("@hourly"_cron, sys_days::min()) == at("1970-01-01"));
    CHECK(nf::previous_fire("@hourly"_cron, sys_seconds::max(), zone_named("+14:00")) == at("9999-12-31T23:00Z"));
}

TEST_CASE("gap shift reads a time that the clocks jump over with the offset from before the jump") {
    const auto [text, after, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"30 2 * * * in America/New_York", "2027-03-14", "2027-03-14T03:30-04:00 2027-03-15T02:30-04:00"},
        {"15 2 * * * in Australia/Lord_Howe", "2027-10-02", "2027-10-03T02:45+11:00"},
        {"0 12 * * * in Pacific/Apia", "2011-12-30", "2011-12-31T12:00+14:00 2012-01-01T12:00+14:00"},  // a whole day
        {"@once 2027-03-14T02:30 in America/New_York", "2027-01-01", "2027-03-14T03:30-04:00."},
    }));
    check_fires(text + " gap shift", after, expected);
}

TEST_CASE("the effect of DST on a fire is found for every kind of rule and clause") {
    constexpr auto none = nf::dst_effect::none;
    constexpr auto moved = nf::dst_effect::moved;
    const auto [text, fire, expected] = GENERATE_COPY(table<std::string, std::string, nf::dst_effect>({
        {"every 2 days at 02:30 counting 2027-03-12T00:00Z", "2027-03-14T03:00-04:00", moved},
        {"every 2 days at 02:30 counting 2027-03-13T00:00Z", "2027-03-15T02:30-04:00", none},
        {"every 2 days at 02:30 counting 2027-03-12T00:00Z", "2027-03-16T02:30-04:00", none},
        {"FREQ=DAILY;BYHOUR=2;BYMINUTE=30", "2027-03-14T03:30-04:00", moved},
        {"RDATE:20270314T073000Z", "2027-03-14T03:30-04:00", none},
        {"30 2 * * * shift 1h", "2027-03-14T04:00-04:00", moved},
        {"30 2 14 * * roll following", "2027-03-15T02:30-04:00", none},
        {"OnCalendar=hourly", "2027-11-07T01:00-05:00", nf::dst_effect::repeated},
    }));
    const nf::schedule when = "TZ=America/New_York " + text;
    CAPTURE(when);
    REQUIRE(when.next(at(fire) - std::chrono::milliseconds{1}) == at(fire));
    CHECK(when.dst_effect_at(at(fire)) == expected);
}
