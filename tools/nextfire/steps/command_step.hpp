#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common.hpp"
#include "steps/step_data.hpp"

namespace cli {

/// A step that runs a program, with the last step's JSON on its standard input.
struct command_step {
    std::vector<std::string> arguments{};
    std::optional<std::chrono::seconds> timeout{};
    /// An absolute path: its `cwd`, or else the workflow file's folder, so that it means the same from anywhere.
    std::string directory{};
    /// Laid over nextfire's own environment. A `PATH` here is also where the program is looked for.
    std::map<std::string, std::string> environment{};
    /// Its standard input, in place of the last step's JSON. A crontab's commands all have one, mostly empty.
    std::optional<std::string> input{};
    /// Whether it lasts until all that it has started has ended, as a crontab's do, since cron kills nothing.
    bool waits_for_all = false;
};

/// Runs the program, with `variables` laid over its environment. A JSON object that it prints is the output; a JSON
/// list becomes `{"items": [...]}`, and anything else `{"stdout": "..."}`.
step_result run_command_step(const command_step& step, const step_data& input,
                             std::map<std::string, std::string> variables, const process_observer& observer);

}  // namespace cli
