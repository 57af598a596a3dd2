// <windows.h> after the library, and what Windows does differently.

#include <cstdlib>

#include <nextfire/nextfire.hpp>

#include <windows.h>

#include "support/catch.hpp"

namespace nf = nextfire;

TEST_CASE("on Windows zones work with no further header") {
    const nf::instant summer = nf::parse_instant("2027-07-01T00:00Z").value();

    CHECK(nf::zone::locate("europe/berlin").value().offset_at(summer) == std::chrono::hours{2});
    CHECK(nf::zone::reload());
    CHECK_THAT(std::string{nf::zone::locate("Europe/Berlim").error().message()},
               Catch::Contains("did you mean Europe/Berlin"));
}

TEST_CASE("on Windows the machine's zone comes from TZ, or else from the system") {
    _putenv("TZ=Asia/Tokyo");
    CHECK(nf::zone::current().value().name() == "Asia/Tokyo");

    _putenv("TZ=");
    SYSTEMTIME utc{.wYear = 2027,
                   .wMonth = 7,
                   .wDayOfWeek = 4,
                   .wDay = 1,
                   .wHour = 12,
                   .wMinute = 0,
                   .wSecond = 0,
                   .wMilliseconds = 0};
    SYSTEMTIME local{};
    REQUIRE(SystemTimeToTzSpecificLocalTime(nullptr, &utc, &local));
    const auto shown = nf::zone::current().value().wall_time_at(nf::parse_instant("2027-07-01T12:00Z").value());
    CHECK(shown.time_since_epoch() % std::chrono::days{1} == std::chrono::minutes{local.wHour * 60 + local.wMinute});
}
