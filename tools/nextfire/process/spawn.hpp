#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "process/descriptor.hpp"

namespace cli {

/// What a new process starts with.
struct spawn_request {
    std::string program{};                   ///< Looked up on this process's PATH.
    std::vector<std::string> arguments{};    ///< From the program's own name on.
    std::vector<std::string> environment{};  ///< Each as NAME=VALUE.
    std::vector<int> descriptors{};          ///< They become its 0, 1, 2 and so on, and it has no others.
    bool blocks_signals = false;             ///< All of them, or none.
};

/// Starts a process in a session of its own, so that it cannot reach the terminal. Throws `std::system_error`.
pid_t spawn(spawn_request request);

/// This process's environment, each variable as NAME=VALUE.
std::vector<std::string> own_environment();

/// An empty file that has no name.
descriptor file_in_memory();

/// A file in memory rather than a pipe, so that a child which reads none of it can neither block us nor raise SIGPIPE.
descriptor file_holding(std::string_view content);

}  // namespace cli
