#pragma once

#include <chrono>
#include <string>

#include "common.hpp"
#include "steps/step_data.hpp"

namespace cli {

/// In seconds.
inline constexpr int longest_python_timeout = 3600;

/// OpenCompany's Python Executor: code that reads the dict `input_data` and sets the dict `output`.
struct python_step {
    std::string code{};
    std::chrono::seconds timeout{30};
    int memory_mib = 512;
};

/// Reads `code`, `timeout` and `memory_mib`.
python_step read_python_step(const field& config);

/// Runs the code in the sandbox and returns its `output`. What it prints goes to the observer's log.
/// Without a working bubblewrap the code is not run, and the error says so.
step_result run_python_step(const python_step& step, const step_data& input, const process_observer& observer);

/// The same outside a workflow, for a caller that wants only the output or the error.
nf::result<json> run_python(const python_step& step, const json& input, const process_observer& observer);

}  // namespace cli
