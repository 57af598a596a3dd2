#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include <nextfire/runtime/policy/trigger_state.hpp>
#include <nextfire/store/transaction.hpp>

// nextfire_zones notes the rules by which the jobs' due times were worked out, so that a member which has other rules
// knows to work them out again. The row with no name is for the default zone.
namespace nextfire::detail {

/// A number that changes with the zone's offsets in the years that matter to a scheduler.
inline std::int64_t fingerprint_of(const zone& place) {
    using std::chrono::sys_days;
    using std::chrono::year;
    std::uint64_t hash = 0;
    for (std::chrono::sys_seconds time = sys_days{year{2020} / 1 / 1}; time < sys_days{year{2100} / 1 / 1};) {
        const auto span = place.span_at(time);
        hash = mix_bits(hash + static_cast<std::uint64_t>(time.time_since_epoch().count() + span.offset.count()));
        time = span.end;
    }
    return static_cast<std::int64_t>(hash);
}

/// Zones, by the name of their row.
using zones_in_use = std::map<std::string, zone>;

inline void add_zones_of(const schedule& when, const zone& fallback, zones_in_use& zones) {
    if (when.needs_zone()) {
        zones.try_emplace({}, fallback);
    }
    for (const rule_floor& one : when.own_zone() ? split_rules(when) : std::vector<rule_floor>{}) {
        if (const std::optional<zone> own = one.rule.own_zone()) {
            zones.try_emplace(std::string{own->name()}, *own);
        }
    }
}

inline sql_table rows_for(const zones_in_use& zones) {
    sql_table rows;
    for (const auto& [name, place] : zones) {
        rows.add({name, place.name(), fingerprint_of(place)});
    }
    return rows;
}

/// Notes those of the zones that are new to the store.
inline void note_zones(transaction& store, const zones_in_use& zones) {
    store.change_each("INSERT INTO nextfire_zones SELECT $1, $2, $3 {from_given} WHERE true ON CONFLICT DO NOTHING",
                      rows_for(zones));
}

/// The default zone of the schedulers, for a client; UTC if none has said.
inline zone default_zone_of(transaction& store) {
    const sql_table rows = store.query("SELECT zone FROM nextfire_zones WHERE name = ''");
    return rows.empty() ? zone{} : zone::locate(rows[0][0].text).value();
}

}  // namespace nextfire::detail
