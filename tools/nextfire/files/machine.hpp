#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "steps/command_step.hpp"

// What a file's reader, and `check`, ask about the machine.
namespace cli {

/// An entry of the user database.
struct account {
    std::string name;
    std::string home;
};

/// The user that nextfire runs as. In a container there may be no entry for it.
std::optional<account> own_account();

/// Whether the machine has a user of that name.
bool is_user(const std::string& name);

/// The variable `name` as the program of `step` would get it.
std::optional<std::string> variable_for(const command_step& step, const std::string& name);

/// Whether `step` could start `program`: a path from its folder, or a name on its PATH.
bool can_start(const command_step& step, const std::string& program);

/// Whether `path` does not exist, and has a `~` or a `$NAME` that a shell would have replaced.
bool has_unexpanded_part(const std::filesystem::path& path);

/// Whether `path` is a folder that nextfire can see.
bool is_folder(const std::filesystem::path& path);

}  // namespace cli
