#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>

#include <nextfire/runtime/job_options.hpp>

// A run that kills its process takes down every run beside it, and nothing says which of them it was. So all are
// *suspects*. They start again one by one, and a run is given up only when a crash points to it alone.
namespace nextfire::detail {

/// How many crashes a run is allowed.
inline int crash_limit(const retry_policy& retry) {
    return (std::max)(retry.max_attempts, 3);
}

/// What a process had in progress when it died.
struct crash_scene {
    std::size_t runs = 0;
    std::size_t suspects = 0;  ///< Those of them that had been in a crash before.
};

/// Whether a run of `scene` is given up. `crashes` includes this one.
inline bool is_to_blame(int crashes, int limit, crash_scene scene) {
    // On a busy member no run is ever alone, so being the only suspect is enough, one crash later.
    return (crashes >= limit && scene.runs == 1) || (crashes > limit && scene.suspects == 1);
}

/// How long a suspect that has started again is left alone, unless it ends sooner.
struct trial_times {
    std::chrono::milliseconds from_all{};       ///< Until anything else starts.
    std::chrono::milliseconds from_suspects{};  ///< Until the next suspect does.

    friend bool operator==(const trial_times&, const trial_times&) = default;
};

/// The `crowd` of runs that died together share two seconds, so other work is held up for no longer than that. A first
/// crash is seldom a run's doing, so then it is too short a time to cost a job a tick. Past the limit, the suspects are
/// set further apart with each crash, until even one that is slow to kill stands alone.
inline trial_times plan_trial(int crashes, int limit, std::size_t crowd) {
    const double budget_ms = crashes < 2 ? 200 : 2000;
    const std::chrono::duration<double, std::milli> share{budget_ms /
                                                          static_cast<double>((std::max<std::size_t>)(crowd, 2))};
    return {timespan{share}, timespan{share * std::pow(4, std::clamp(crashes - limit + 1, 0, 12))}};
}

}  // namespace nextfire::detail
