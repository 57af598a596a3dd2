#pragma once

#include <span>
#include <vector>

#include "common.hpp"

// What a workflow's triggers come to, taken together.
namespace cli {

/// Whether there are triggers, and the file has every one of them switched off.
bool is_switched_off(std::span<const nf::trigger> triggers);

/// The triggers of `saved`, each switched off if the whole of it starts paused.
std::vector<nf::trigger> triggers_in_effect(const nf::saved_trigger& saved);

/// The zone that the first of `triggers` fires in; `fallback` if there is none, or it names none.
nf::zone zone_of_first(std::span<const nf::trigger> triggers, const nf::zone& fallback);

}  // namespace cli
