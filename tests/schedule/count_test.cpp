// Counting fires without visiting them. property_test.cpp compares the two on random schedules.

#include <cstdint>
#include <string>

#include <nextfire/schedule/fire_count.hpp>

#include "support/math.hpp"

namespace nf = nextfire;
using namespace math_support;

TEST_CASE("a count of fires includes both ends, and follows the clocks and the clauses") {
    const auto [text, first, last, expected] = GENERATE(table<std::string, std::string, std::string, std::uint64_t>({
        {"* * * * * *", "2027-01-01T00:00Z", "2027-01-01T03:00Z", 10'801},
        {"* * * * * *", "2027-01-01T00:00:00.001Z", "2027-01-01T00:00:00.999Z", 0},
        {"* * * * * *", "2027-01-02", "2027-01-01", 0},
        {"* * * * * * in America/New_York", "2027-03-14T06:00Z", "2027-03-14T09:00Z", 10'801},
        {"every second in America/New_York fold first", "2027-11-07T05:00Z", "2027-11-07T08:00Z", 7201},
        {"every second in America/New_York fold last", "2027-11-07T05:00Z", "2027-11-07T08:00Z", 7201},
        {"*/30 2 * * * in America/New_York", "2027-03-14T00:00Z", "2027-03-15T00:00Z", 1},
        {"* * * * * * during 01:00-01:10 except 2027-01-02", "2027-01-01", "2027-01-04", 1202},
        {"every 2 days counting 2027-01-01T12:00Z", "2027-01-01", "2027-01-10", 5},
        {"@every 1ms from 1970-01-01", "1900-01-01", "2027-01-01", 1'798'761'600'001},
        {"@every 1s", "2027-01-01T00:00Z", "2027-01-01T00:01Z", 60},
        {"@once 2027-01-01; @once 2027-01-01; @once 2027-01-02", "2027-01-01", "2027-01-02", 2},
        {"*/2 * * * * *; */3 * * * * *", "2027-01-01T00:00Z", "2027-01-01T00:00:59Z", 40},
        {"@never", "2027-01-01", "2028-01-01", 0},
    }));
    CAPTURE(text, first, last);

    CHECK(nf::detail::count_fires(text, at(first), at(last), {}, UINT64_MAX) == expected);
}

TEST_CASE("a count of fires stops at the most that is asked for, and uses the context") {
    const nf::instant start = at("2027-01-01");
    const nf::schedule_context tokyo{zone_named("Asia/Tokyo"), start - std::chrono::minutes{1}};

    CHECK(nf::detail::count_fires("* * * * * *", nf::instant::min(), nf::instant::max(), {}, 10'000) == 10'000);
    CHECK(nf::detail::count_fires("0 9 * * *", start, start, tokyo, 10) == 1);
    CHECK(nf::detail::count_fires("@every 1m", start, start, tokyo, 10) == 1);
}
