#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/scanner.hpp>
#include <nextfire/core/text.hpp>

namespace nextfire::detail {

/// Abbreviations that people give for a zone, each group followed by the place most often meant.
inline constexpr std::string_view zone_abbreviations =
    "PST PDT PT Pacific America/Los_Angeles  MDT MT Mountain America/Denver  CST CDT CT Central America/Chicago "
    "EDT ET Eastern America/New_York  AKST AKDT America/Anchorage  AST ADT America/Halifax  BRT America/Sao_Paulo "
    "BST Europe/London  CEST MEZ MESZ Europe/Berlin  EEST Europe/Athens  WEST Europe/Lisbon  MSK Europe/Moscow "
    "IST Asia/Kolkata  SGT Asia/Singapore  HKT Asia/Hong_Kong  JST Asia/Tokyo  KST Asia/Seoul "
    "AEST AEDT Australia/Sydney  ACST ACDT Australia/Adelaide  AWST Australia/Perth  NZST NZDT Pacific/Auckland "
    "SAST Africa/Johannesburg  WAT Africa/Lagos  EAT Africa/Nairobi";

inline std::string_view place_for_abbreviation(std::string_view name) {
    scanner in{zone_abbreviations};
    bool is_listed = false;
    for (std::string_view word = in.word(); !word.empty(); word = in.word()) {
        if (word.find('/') == std::string_view::npos) {
            is_listed = is_listed || equal_ignoring_case(word, name);
        } else if (is_listed) {
            return word;
        }
    }
    return {};
}

/// The one of `names` nearest to `name`. Failing that, the one with the nearest city: "New York", "Asia/Berlin".
inline std::string_view nearest_zone_name(std::string_view name, std::string_view names) {
    const auto city = [](std::string_view full) { return slice(full, full.rfind('/') + 1); };
    name_guesser by_name{name};
    name_guesser by_city{city(name)};
    std::string_view nearest;
    std::string_view nearest_city;
    scanner in{names};
    for (std::string_view candidate = in.word(); !candidate.empty(); candidate = in.word()) {
        nearest = by_name.improves(candidate) ? candidate : nearest;
        nearest_city = by_city.improves(city(candidate)) ? candidate : nearest_city;
    }
    // A long area name can outweigh the city, which is what was meant.
    return nearest_city.empty() || equal_ignoring_case(city(nearest), city(nearest_city)) ? nearest : nearest_city;
}

/// Says why `name` is none of `names`, and what to write.
inline bool blame_zone_name(std::string_view name, std::string_view names, const char* directory, diagnosis& mistakes) {
    if (name.empty()) {
        return mistakes.fail(name, "the time zone is missing; write a name such as Europe/Berlin, or UTC");
    }
    if (const std::string_view place = place_for_abbreviation(name); !place.empty()) {
        return mistakes.fail(name,
                             "{} is an abbreviation, which can mean several zones and says nothing of daylight "
                             "saving; name a place, such as {}",
                             {quote{name}, place});
    }
    if (starts_ignoring_case(name, "GMT+") || starts_ignoring_case(name, "GMT-")) {
        return mistakes.fail(name,
                             "{} is ambiguous, since systems read its sign in opposite ways; write an offset "
                             "such as UTC+05:30, where east is plus",
                             {quote{name}});
    }
    if (names.empty()) {
        return mistakes.fail(name,
                             "cannot load time zone {}: there is no zone data in {}; install tzdata, or set TZDIR, "
                             "or include <nextfire/zones/tzdata.hpp>",
                             {quote{name}, quote{directory}});
    }
    const std::string_view nearest = nearest_zone_name(name, names);
    return mistakes.fail(name,
                         nearest.empty() ? "unknown time zone {}; write an IANA name such as Europe/Berlin, or an "
                                           "offset such as +05:30"
                                         : "unknown time zone {}; did you mean {}?",
                         {quote{name}, nearest});
}

}  // namespace nextfire::detail
