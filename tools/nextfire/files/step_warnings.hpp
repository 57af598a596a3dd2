#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "files/workflow.hpp"

// What a step says that will not do what its writer thinks.
namespace cli {

/// Whether `value` starts with `~/`, or has a `$NAME` that `step` has a variable for.
bool seems_to_expand(std::string_view value, const command_step& step);

/// A warning, which ends with `fix`, for each thing in `line` that bash knows and `shell` does not.
std::vector<std::string> warnings_of_bash_syntax(std::string_view line, const std::string& shell, std::string_view fix);

/// The warnings for a step of a workflow file that has `variables`.
std::vector<std::string> warnings_of_step(const any_step& step, const std::map<std::string, std::string>& variables);

}  // namespace cli
