#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "files/workflow.hpp"
#include "steps/step_data.hpp"

namespace cli {

/// A run's place in a list of steps.
struct chain_position {
    std::size_t step = 0;                      ///< The one under way, from 0. All before it have finished.
    step_data data{};                          ///< Its input.
    std::optional<nf::instant> timer_start{};  ///< If it is a Timer, and has started.
    int first_attempt = 1;                     ///< The attempt of the run that reached it.
};

/// A run's last failure, and its place in the workflow's `on_failure`.
struct failure_handling {
    process_ending failure{};
    chain_position position{};
};

/// How far a run has got.
struct run_progress {
    chain_position position{};
    std::optional<failure_handling> handling{};
};

/// `progress` as the text of a checkpoint, written in the run's `attempt`.
std::string to_checkpoint(const run_progress& progress, const workflow& flow, int attempt);

/// The progress in a checkpoint. The workflow may have been edited since: a step is known by what it runs, and not by
/// its number. Throws `nextfire::exception` if the place cannot be found.
run_progress from_checkpoint(std::string_view text, const workflow& flow);

}  // namespace cli
