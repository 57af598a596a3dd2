// What depends on TZ and TZDIR.

#include <array>
#include <sstream>
#include <thread>

#include "support/math.hpp"
#include "zone_folder.hpp"

namespace nf = nextfire;
using namespace std::chrono;
using namespace math_support;

TEST_CASE("a name cannot reach a file outside the zone directory") {
    const zone_folder folder;
    folder.write("Outside", bytes_of(system_zones / "Asia/Tokyo"));
    folder.write("Inner/Area/Inside", bytes_of(system_zones / "Asia/Tokyo"));
    const scoped_variable inner{"TZDIR", folder.path() / "Inner"};

    CHECK(nf::zone::locate("Area/Inside"));
    CHECK_FALSE(nf::zone::locate("../Outside"));
    CHECK_FALSE(nf::zone::locate("Area/../../Outside"));
    CHECK_FALSE(nf::zone::locate((folder.path() / "Outside").string()));
}

TEST_CASE("the machine's zone is what TZ says, and is never guessed") {
    const auto [setting, summer_noon] = GENERATE(table<std::string, std::string>({
        {"Asia/Tokyo", "2027-07-01T21:00:00+09:00"},
        {":Asia/Tokyo", "2027-07-01T21:00:00+09:00"},
        {"/usr/share/zoneinfo/Asia/Tokyo", "2027-07-01T21:00:00+09:00"},
        {"CET-1CEST,M3.5.0,M10.5.0/3", "2027-07-01T14:00:00+02:00"},
        {"UTC+3", "2027-07-01T09:00:00-03:00"},  // POSIX's sign
        {"", "2027-07-01T12:00:00Z"},
        {"Nowhere/Land", "an error"},
    }));
    const scoped_variable tz{"TZ", setting};
    const nf::result<nf::zone> place = nf::zone::current();
    CHECK((place ? nf::to_iso(at("2027-07-01T12:00Z"), *place) : "an error") == summer_noon);
    CHECK((!place || zone_named(place->name()) == *place));
    CHECK(nf::schedule{"@daily"}.next(at("2027-07-01")) == at("2027-07-02"));
}

TEST_CASE("the rule in TZ names a zone before the machine's zone is asked for, and no other rule does") {
    const scoped_variable tz{"TZ", std::string{"AAA3BBB,M3.2.0,M11.1.0"}};

    check_fires("CRON_TZ=AAA3BBB,M3.2.0,M11.1.0 0 9 * * *", "2027-07-01", "2027-07-01T09:00-02:00");
    CHECK(zone_named("AAA3BBB,M3.2.0,M11.1.0") == nf::zone::current().value());
    CHECK_FALSE(nf::zone::locate("AAA4BBB,M3.2.0,M11.1.0"));
}

TEST_CASE("a zone that counts leap seconds is refused, with the name to use") {
    const zone_folder folder;
    std::string bytes = bytes_of(system_zones / "Asia/Tokyo");
    bytes[31] = 1;  // The header's count of leap seconds.
    folder.write("right/Asia/Tokyo", bytes);

    check_refused(nf::zone::locate("right/Asia/Tokyo"), 1, "leave out 'right/'");
}

TEST_CASE("the machine's zone may be a copy of a zone file") {
    const zone_folder folder;
    folder.write("Asia/Tokyo", bytes_of(system_zones / "Asia/Tokyo"));
    folder.write("copy", bytes_of(system_zones / "Asia/Tokyo"));
    const scoped_variable tz{"TZ", folder.path() / "copy"};

    CHECK(nf::zone::current().value().name() == "Asia/Tokyo");
}

TEST_CASE("a copy of a zone file is named for the place, and not for a link to it") {
    const zone_folder folder;
    for (const char* name : {"Atlantic/Jan_Mayen", "Europe/Berlin", "Arctic/Longyearbyen", "copy"}) {
        folder.write(name, bytes_of(system_zones / "Europe/Berlin"));
    }
    const scoped_variable tz{"TZ", folder.path() / "copy"};

    CHECK(nf::zone::current().value().name() == "Europe/Berlin");
}

TEST_CASE("a zone file that is no installed zone still works, under its path") {
    const zone_folder folder;
    folder.write("copy", bytes_of(system_zones / "Europe/Berlin"));
    folder.write("other", bytes_of(system_zones / "Europe/Berlin"));
    const scoped_variable tz{"TZ", folder.path() / "copy"};

    check_fires("TZ=" + (folder.path() / "copy").string() + " 0 9 * * *", "2027-07-01", "2027-07-01T09:00+02:00");
    CHECK(nf::zone::current().value().name() == (folder.path() / "copy").string());
    CHECK_FALSE(nf::zone::locate((folder.path() / "other").string()));
}

TEST_CASE("a TZ that the C library reads with no zone files needs none here") {
    const auto [setting, summer_noon] = GENERATE(table<std::string, std::string>({
        {"EST5EDT", "2027-07-01T08:00:00-04:00"},
        {"NZST-12NZDT-13", "2027-07-02T01:00:00+13:00"},  // with no dates, those of the United States
        {"JST-9", "2027-07-01T21:00:00+09:00"},
        {"Etc/UTC", "2027-07-01T12:00:00Z"},
        {"GMT", "2027-07-01T12:00:00Z"},
    }));
    const zone_folder empty;
    const scoped_variable tz{"TZ", setting};
    const nf::zone place = nf::zone::current().value();

    CHECK(nf::to_iso(at("2027-07-01T12:00Z"), place) == summer_noon);
    CHECK(zone_named(place.name()) == place);
}

TEST_CASE("IANA's links resolve where they are not installed") {
    const auto [link, name, target] = GENERATE(table<std::string, std::string, std::string>({
        {"US/Eastern", "US/Eastern", "America/New_York"},
        {"europe/kiev", "Europe/Kiev", "Europe/Kyiv"},
        {"Asia/Calcutta", "Asia/Calcutta", "Asia/Kolkata"},
        {"CET", "CET", "Europe/Brussels"},
        {"FLE Standard Time", "Europe/Kyiv", "Europe/Kyiv"},
    }));
    const zone_folder folder;
    folder.write("Pacific/Easter", bytes_of(system_zones / "Pacific/Easter"));
    check_refused(nf::zone::locate(link), 1, "stands for " + target);

    folder.write(target, bytes_of(system_zones / target));
    CHECK(zone_named(link).name() == name);
    CHECK(zone_named(link).offset_at(at("2027-07-01")) == zone_named(target).offset_at(at("2027-07-01")));
    CHECK(nf::zone::reload());
}

TEST_CASE("every link and every Windows name is a zone") {
    for (const std::string_view table : {nf::detail::zone_links, nf::detail::windows_zone_names}) {
        std::istringstream lines{std::string{table}};
        for (std::string name, target; std::getline(lines, name, '=') && std::getline(lines, target);) {
            CAPTURE(name);
            CHECK(zone_named(name).offset_at(at("2027-07-01")) == zone_named(target).offset_at(at("2027-07-01")));
        }
    }
}

TEST_CASE("threads may load and reload zones at once") {
    const zone_folder folder;
    folder.write("Asia/Tokyo", bytes_of(system_zones / "Asia/Tokyo"));
    std::array<seconds, 4> offsets{};
    std::array<std::thread, 4> threads;
    for (std::size_t i = 0; i < threads.size(); ++i) {
        threads[i] = std::thread{[&offsets, i] {
            const nf::zone tokyo = zone_named("asia/tokyo");
            nf::zone::reload().value();
            offsets[i] = tokyo.reloaded().offset_at(at("2027-01-01"));
        }};
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    CHECK(offsets == std::array<seconds, 4>{9h, 9h, 9h, 9h});
}
