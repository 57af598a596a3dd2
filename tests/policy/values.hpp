#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/runtime/policy/edit.hpp>

#include "support/catch.hpp"

// Short ways to write the values that the policy takes and gives. Every test is set on Monday 2027-03-01, in UTC.

namespace nf = nextfire;
using namespace nextfire::detail;
using namespace std::chrono_literals;

using lines = std::vector<std::string>;

/// A time on the day, such as "12:01" or "12:01:30.500", or any other in full.
inline nf::instant at(const std::string& text) {
    return nf::parse_instant(text.at(2) == ':' ? "2027-03-01T" + text + "Z" : text).value();
}

/// The reverse of `at`, with "never" and "long ago".
inline std::string shown(nf::instant time) {
    if (time == never || time == long_ago) {
        return time == never ? "never" : "long ago";
    }
    std::string text = nf::to_iso(time);
    text.resize(text.size() - (text.ends_with(":00Z") ? 4 : 1));
    return text.starts_with("2027-03-01T") ? text.substr(11) : text + "Z";
}

/// "12:01", or "12:01-12:04 (4)".
inline std::string shown(const tick_stretch& stretch) {
    if (stretch.count == 1 && stretch.first == stretch.last) {
        return shown(stretch.first);
    }
    return shown(stretch.first) + "-" + shown(stretch.last) + " (" + std::to_string(stretch.count) + ")";
}

inline lines shown(const std::vector<tick_stretch>& stretches) {
    lines all;
    for (const tick_stretch& stretch : stretches) {
        all.push_back(shown(stretch));
    }
    return all;
}

inline nf::zone zone_named(std::string_view name) {
    return nf::zone::locate(name).value();
}

/// `time`, for a scheduler in `fallback` whose clock is set.
inline time_context moment(const std::string& time, const nf::zone& fallback = {}) {
    return {.now = at(time), .ceiling = at(time), .zone = fallback};
}

/// The triggers of a job that was added at `time`.
inline job_timing added(const std::vector<nf::trigger>& triggers, const time_context& time = moment("12:00")) {
    const nf::job_options options;
    job_timing timing;
    apply_edit(timing, update_edit{triggers, &options}, options, {}, time);
    return timing;
}

/// The trigger of a job that was added at `time`.
inline trigger_state armed(const char* when, const time_context& time = moment("12:00")) {
    return added({{.when = when}}, time).triggers.at(0);
}

/// The trigger of a timer made by `after`.
inline trigger_state timer_for(const std::string& time) {
    return {.due = at(time), .pace = pace::delay};
}

/// Deals with the trigger's ticks up to `time`, as a scheduler that is on time does.
inline void fire_until(trigger_state& trigger, nf::instant time, const nf::zone& fallback = {}) {
    while (trigger.due <= time) {
        trigger.pass(trigger.due, trigger.next_after(trigger.due, fallback));
    }
}

/// The trigger's first `count` ticks that have not been dealt with.
inline lines ticks_of(const trigger_state& trigger, std::size_t count, const nf::zone& fallback = {}) {
    lines all;
    for (nf::instant time = trigger.due; time != never && all.size() < count;) {
        all.push_back(shown(time));
        time = trigger.next_after(time, fallback);
    }
    return all;
}
