#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "files/workflow.hpp"

// Most of a crontab's jobs have no names, and a store needs ones that last. These must never change.
namespace cli {

/// The name that `line` gives the job below it, if it is a comment such as "# name: backup".
std::optional<std::string> pinned_name(std::string_view line);

/// "backup.sh-3fa2c19b": the program that `command` is there to run, and a hash of it with its `schedule`.
std::string name_of_cron_job(std::string_view schedule, std::string_view command);

/// Renames the jobs that have the same name: by the variables in which they differ, and then by number.
void tell_twins_apart(std::vector<workflow>& jobs);

}  // namespace cli
