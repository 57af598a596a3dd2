#pragma once

#include <filesystem>
#include <vector>

#include "files/findings.hpp"

namespace cli {

/// Whether `item` is the Start trigger, which stands for running a workflow by hand.
bool is_start(const field& item);

/// Reads `steps` or `on_failure`, in a file that lies in `directory`.
std::vector<any_step> read_steps(const field& list, const std::filesystem::path& directory, findings& found);

}  // namespace cli
