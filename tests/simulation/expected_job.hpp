#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include <nextfire/nextfire.hpp>

#include "expected_ticks.hpp"

namespace simulation {

namespace nf = nextfire;
using namespace std::chrono_literals;

struct rule {
    const char* text;
    milliseconds period;
    bool is_elapsed;
};

inline constexpr std::array<rule, 6> rules{{
    {"*/20 * * * * *", 20s, false},
    {"* * * * *", 1min, false},
    {"every 7 minutes", 7min, false},
    {"0 */2 * * *", 2h, false},
    {"@every 45s", 45s, true},
    {"@every 10m", 10min, true},
}};

/// What the scheduler owes one job.
struct expected_job {
    nf::job_options options;
    std::map<std::string, expected_ticks> triggers;
    bool paused = false;
    std::size_t manual_owed = 0;
    int in_progress = 0;
    int scheduled_runs = 0;
    std::map<std::pair<std::string, instant>, std::size_t> first_attempts;

    /// Once a job reaches `max_runs` its ticks depend on how runs end, which the model does not follow.
    [[nodiscard]] bool is_modelled() const { return options.max_runs == nf::unlimited; }
};

}  // namespace simulation
