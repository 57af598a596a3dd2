#pragma once

#include <cstdint>
#include <string>

#include <nextfire/rules/business/day_rule.hpp>
#include <nextfire/rules/english.hpp>
#include <nextfire/rules/frequency/text.hpp>

// Writes a rule of business days, as text to parse and as English.

namespace nextfire::detail {

inline std::string business_day_text(const business_day_rule& rule) {
    std::string out = every_text(rule.months);
    const char* joint = " on business day ";
    rule.days.for_each([&](int place) {
        append(out, "{}{}", {joint, place});
        joint = ",";
    });
    append_times_and_origin(out, rule.months);
    return out;
}

/// "every month on the third business day at 09:00"
inline std::string business_day_english(const business_day_rule& rule) {
    english_list places;
    rule.days.for_each([&](int place) { places.add("{}", {place_english(place)}); });
    std::string out = compose("{} on the {} business day", {every_text(rule.months), places.text()});
    describe_times_and_origin(out, rule.months, true);
    return out;
}

}  // namespace nextfire::detail
