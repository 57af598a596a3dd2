#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/rules/rrule/defaults.hpp>
#include <nextfire/rules/rrule/properties.hpp>
#include <nextfire/rules/rrule/resolve.hpp>
#include <nextfire/schedule/clause_names.hpp>
#include <nextfire/schedule/rule_entry.hpp>
#include <nextfire/zones/zone_registry.hpp>

namespace nextfire::detail {

/// As `continues_property`, where a line may also start with a clause.
inline bool continues_recurrence(std::string_view line) {
    return !starts_clause(line) && continues_property(line);
}

/// Reads DTSTART, RRULE, RDATE and EXDATE, in any order, into one entry.
class recurrence_parser {
public:
    /// `steps_left` is what all the recurrences of one text may take to resolve.
    recurrence_parser(scanner& in, std::int64_t& steps_left, diagnosis& mistakes)
        : in_{in}, properties_{in, mistakes}, steps_left_{steps_left}, mistakes_{mistakes} {}

    /// Empty after a mistake.
    rule_list parse() {
        const char* start = in_.mark();
        while (const std::optional<property_head> head = properties_.next()) {
            read_value(*head);
        }
        if (scanner ahead = in_; ahead.take(';') && starts_clause(ahead.rest())) {
            in_ = ahead;
        }
        if (set_.rules.empty() && added_.empty()) {
            mistakes_.fail(in_.since(start),
                           "there is no RRULE or RDATE, so nothing fires; add one, or for one time write '@once "
                           "2027-03-01T09:00:00Z'");
        }
        for (std::size_t i = 0; i < set_.rules.size() && !mistakes_.failed(); ++i) {
            if (fill_from_start(set_.rules[i].parts, properties_.start(), rule_texts_[i], mistakes_)) {
                resolve(set_.rules[i], rule_texts_[i], steps_left_, mistakes_);
            }
        }
        return mistakes_.failed() ? rule_list{} : finish();
    }

private:
    /// A value of RDATE or EXDATE.
    struct listed_time {
        timestamp time;
        std::optional<zone> place;
    };

    std::optional<zone> zone_named(std::string_view name) {
        return name.empty() ? std::nullopt : std::optional{zone_of(locate_zone(name, mistakes_))};
    }

    void read_value(const property_head& head) {
        if (head.kind == property_kind::start) {
            properties_.read_start(head);
            zone_ = zone_named(properties_.zone_name());
        } else if (head.kind != property_kind::rrule) {
            read_times(zone_named(head.zone_name), head.kind == property_kind::rdate ? added_ : removed_);
        } else if (set_.rules.size() == max_rules) {
            mistakes_.fail(head.name, too_many_rules);
        } else {
            const char* start = in_.mark();
            rrule_parser{in_, mistakes_, set_.rules.emplace_back().parts}.parse();
            rule_texts_.push_back(in_.since(start));
        }
    }

    /// Of a period, "start/end", only the start is a fire.
    void read_times(std::optional<zone> place, std::vector<listed_time>& out) {
        do {
            const std::string_view value = take_icalendar_value(in_);
            out.push_back({read_icalendar_time(slice(value, 0, value.find('/')), mistakes_), place});
        } while (!mistakes_.failed() && in_.take_comma());
    }

    /// `listed` as a recurrence keeps them. If `as_times`, a date gets the time of day of DTSTART.
    [[nodiscard]] std::vector<timestamp> in_own_zone(const std::vector<listed_time>& listed, bool as_times) const {
        std::vector<timestamp> times;
        for (auto [time, place] : listed) {
            if (time.kind == timestamp::form::date && as_times) {
                time = {time.ms + floor_mod(properties_.start().value_or(timestamp{}).ms, ms_per_day),
                        timestamp::form::wall};
            }
            if (time.kind == timestamp::form::wall && place && place != zone_) {
                time = {shifted_instant(*place, time.ms), timestamp::form::utc};
            }
            time.ms = std::clamp(time.ms, first_written_ms, last_written_ms - 999);
            times.push_back(time);
        }
        std::sort(times.begin(), times.end(), is_listed_before);
        times.erase(std::unique(times.begin(), times.end()), times.end());
        return times;
    }

    rule_list finish() {
        set_.added = in_own_zone(added_, true);
        set_.removed = in_own_zone(removed_, false);
        rule_list one = rule_list::of(std::move(set_));
        if (zone_) {
            one.edit().set_zone(*zone_);
        }
        return one;
    }

    scanner& in_;
    property_reader properties_;
    std::int64_t& steps_left_;
    diagnosis& mistakes_;
    recurrence set_;
    std::vector<std::string_view> rule_texts_;
    std::vector<listed_time> added_;
    std::vector<listed_time> removed_;
    std::optional<zone> zone_;  ///< Of DTSTART.
};

}  // namespace nextfire::detail
