#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <nextfire/ext/json/field.hpp>

// The keys that hold in every format, and the other names that people give them. Ignoring "disabled": true would
// fire a trigger that its owner believes is off.
namespace nextfire::detail {

inline word_list shared_keys() {
    return {"enabled", "timezone", "start_date", "end_date"};
}

/// The other names of one shared key.
struct synonyms {
    std::string_view names;  ///< As `bare_name` gives them, each between spaces.
    std::string_view fix;
    bool needs_date = false;  ///< Words such as "from" mean the key only if their value is a date.
};

inline constexpr std::array<synonyms, 4> shared_key_synonyms{{
    {" active activated deactivated disable disabled inactive isactive isdisabled isenabled ispaused pause paused "
     "suspend suspended ",
     R"("enabled": true or false)"},
    {" crontz ianatimezone timezoneid timezonename tz tzid tzname utcoffset zone zoneid ", "'timezone'"},
    {" activefrom begin begindate begins datefrom effectivefrom from fromdate notbefore start startat startdatetime "
     "starting starton starts startsat startson starttime validfrom ",
     "'start_date'", true},
    {" activeuntil dateto end endat enddatetime ending endon ends endsat endson endtime expiration expirationdate "
     "expires expiresat expiry expirydate notafter stop stopat stopdate to todate until validto validuntil ",
     "'end_date'", true},
}};

/// Whether `value` could be a date, in whatever form: "2027-06-30", "30 June 2027", 1814313600.
inline bool could_be_date(const json_field& value) {
    return value.value().is_number() ||
           (std::ranges::count_if(value.word(), is_digit) >= 4 && value.word().find('@') == std::string_view::npos);
}

/// What to write in place of `key`, if with this `value` it plainly means a shared key; otherwise nothing.
inline std::string_view fix_for_synonym(std::string_view key, const json_field& value) {
    const std::string name = compose(" {} ", {bare_name(key)});
    if (name == " status " || name == " state ") {
        const bool is_off = value.is("disabled") || value.is("paused") || value.is("inactive") || value.is("off");
        return is_off ? R"("enabled": false)" : "";
    }
    for (const synonyms& each : shared_key_synonyms) {
        if (each.names.find(name) != std::string_view::npos && (!each.needs_date || could_be_date(value))) {
            return each.fix;
        }
    }
    return {};
}

/// Refuses each key of `object`, other than `own_keys`, that is a shared key misspelt or under another name.
inline void refuse_lookalikes_of_shared_keys(const json_field& object, const word_list& own_keys) {
    object.require_object();
    const word_list shared = shared_keys();
    for (const auto& member : object.value().items()) {
        if (contains(own_keys, member.key()) || contains(shared, member.key())) {
            continue;
        }
        object.refuse_misspelt_key(member.key(), shared);
        const json_field value = object[member.key()];
        if (const std::string_view fix = fix_for_synonym(member.key(), value); !fix.empty() && !value.blank()) {
            value.fail("unknown key; write {} in its place", {fix});
        }
    }
}

}  // namespace nextfire::detail
