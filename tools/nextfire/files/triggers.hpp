#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common.hpp"

// What a workflow's triggers come to, taken together.
namespace cli {

/// The schedule of a crontab's job that runs at each start.
inline constexpr std::string_view start_up_schedule = "@reboot";

/// What such a job has for triggers in a store, so that `status` can tell of it. It never fires.
std::vector<nf::trigger> start_up_triggers();

/// Whether `triggers` are those.
bool is_for_start_up(std::span<const nf::trigger> triggers);

/// Whether there are triggers, and the file has every one of them switched off.
bool is_switched_off(std::span<const nf::trigger> triggers);

/// The triggers of `saved`, each switched off if the whole of it starts paused.
std::vector<nf::trigger> triggers_in_effect(const nf::saved_trigger& saved);

/// The zone that the first of `triggers` fires in; `fallback` if there is none, or it names none.
nf::zone zone_of_first(std::span<const nf::trigger> triggers, const nf::zone& fallback);

}  // namespace cli
