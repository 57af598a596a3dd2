#pragma once

#include <map>
#include <string>

#include <nextfire/store/client.hpp>

#include "common.hpp"

namespace cli {

/// Runs that have failed and wait for their next attempt, by the name of their workflow.
using pending_retries = std::multimap<std::string, nf::run_info>;

/// Those of the workflow `name`, or of all if that is empty. So that a long backfill cannot slow a health check down,
/// it looks only at the newest 10,000 runs that wait.
pending_retries find_retries(const nf::client& ops, const std::string& name);

/// "backup: attempt 2 is at 2027-01-02T19:00:00Z, since attempt 1 failed: " and the error.
std::string retry_text(const nf::run_info& run);

}  // namespace cli
