#pragma once

// Howard Hinnant's date/tz zones, wherever `next_fire` and `previous_fire` take a zone:
//
//     nextfire::next_fire(rule, after, date::locate_zone("Europe/Berlin"));
//
// Link date::date-tz. Built on the system's database, date/tz ignores the rule in a zone file's footer, so it has no
// DST after the last change that the file lists: 2037 in fat files, and years ago in slim ones.

#include <nextfire/core/require_cpp20.hpp>

#include <date/tz.h>

#include <nextfire/schedule.hpp>

namespace nextfire {

static_assert(zone_like<const date::time_zone*>);

/// Our zone of the same name, for a `schedule`, which must be able to write its zone as text.
inline result<zone> to_zone(const date::time_zone& place) {
    return zone::locate(place.name());
}

}  // namespace nextfire
