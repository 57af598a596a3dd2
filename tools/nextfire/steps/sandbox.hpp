#pragma once

#include <string>
#include <vector>

#include "process/supervisor.hpp"

namespace cli {

/// A request that runs `command` under bubblewrap, or why nothing can be run so on this machine.
///
/// The program sees `files`, read-only, and no others. It has no network, no environment and no privilege, and
/// cannot start a process or a thread.
nextfire::result<process_request> sandboxed(const std::vector<std::string>& command,
                                            const std::vector<std::string>& files);

}  // namespace cli
