#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common.hpp"
#include "process.hpp"

namespace cli {

/// A step that runs a program, with the last step's JSON on its standard input.
struct command_step {
    std::vector<std::string> arguments{};
    std::optional<std::chrono::seconds> timeout{};
    std::string directory{};  ///< That of the workflow file, so that relative paths mean the same from anywhere.
};

/// Reads `command`, `shell` and `timeout`.
command_step read_command_step(const field& config, const std::string& directory);

/// Runs the program. A JSON object that it prints is the output; a JSON list becomes `{"items": [...]}`, and
/// anything else `{"stdout": "..."}`.
nf::result<json> run_command(const command_step& step, const json& input, const process_observer& observer);

}  // namespace cli
