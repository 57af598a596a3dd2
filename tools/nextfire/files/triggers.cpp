#include "files/triggers.hpp"

#include <algorithm>

namespace cli {

bool is_switched_off(std::span<const nf::trigger> triggers) {
    return !triggers.empty() && std::ranges::none_of(triggers, &nf::trigger::enabled);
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
