#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "files/workflow.hpp"

// A crontab's jobs have no names, and a store needs ones that last. Stores hold these, so they must never change.
namespace cli {

/// "backup.sh-3fa2c19b": the program that `command` is there to run, and a hash of it with its `schedule`.
std::string name_of_cron_job(std::string_view schedule, std::string_view command);

/// Renames the jobs that have the same name: by the variables in which they differ, and then by number.
void tell_twins_apart(std::vector<workflow>& jobs);

}  // namespace cli
