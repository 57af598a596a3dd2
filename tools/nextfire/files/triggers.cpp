#include "files/triggers.hpp"

#include <algorithm>

namespace cli {

std::vector<nf::trigger> start_up_triggers() {
    // Any schedule with fires will do. With none, the job would be logged as finished.
    return {{.name = std::string{start_up_schedule}, .when = "@yearly", .enabled = false}};
}

bool is_for_start_up(std::span<const nf::trigger> triggers) {
    return triggers.size() == 1 && triggers.front().name == start_up_schedule;
}

bool is_switched_off(std::span<const nf::trigger> triggers) {
    return !triggers.empty() && !is_for_start_up(triggers) && std::ranges::none_of(triggers, &nf::trigger::enabled);
}

std::vector<nf::trigger> triggers_in_effect(const nf::saved_trigger& saved) {
    std::vector<nf::trigger> triggers = saved.triggers;
    for (nf::trigger& each : triggers) {
        each.enabled = each.enabled && saved.options.enabled;
    }
    return triggers;
}

nf::zone zone_of_first(std::span<const nf::trigger> triggers, const nf::zone& fallback) {
    return triggers.empty() ? fallback : triggers.front().when.own_zone().value_or(fallback);
}

}  // namespace cli
