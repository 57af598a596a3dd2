#pragma once

#include <filesystem>

#include "workflow.hpp"

namespace cli {

/// Whether `item` is the Start trigger, which stands for running a workflow by hand.
bool is_start(const field& item);

/// Reads one of `steps` or `on_failure`, in a file that lies in `directory`.
any_step read_step(const field& config, const std::filesystem::path& directory);

}  // namespace cli
