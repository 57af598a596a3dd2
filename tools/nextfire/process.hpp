#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/result.hpp>

namespace cli {

/// A program to run, and the limits on it.
struct process_request {
    std::vector<std::string> arguments{};           ///< The first is looked up on PATH. No shell reads them.
    std::string input{};                            ///< Its standard input. It need not read any.
    std::string descriptor_3{};                     ///< What it can read from descriptor 3, if not empty.
    std::string directory{};                        ///< Where it starts; empty for here.
    bool inherit_environment = true;                ///< If false, its environment is empty.
    std::optional<std::chrono::seconds> timeout{};  ///< It is ended after this long.
    std::size_t max_output_mib = 1;                 ///< It is ended if it writes more to standard output.
};

/// How the caller follows a process, and ends it early.
struct process_observer {
    std::function<void(std::string_view)> log = [](std::string_view) {};  ///< Gets each line of standard error.
    std::function<bool()> stop_requested = [] { return false; };          ///< Asked about 20 times a second.
};

/// Runs a program to its end and returns its standard output. Anything but exit status 0 is an error.
///
/// The program gets a session of its own, so it cannot reach the terminal, and whatever is left of its process
/// group is killed when it ends. To end it early, the group is sent SIGTERM, and SIGKILL two seconds later.
nextfire::result<std::string> run_process(const process_request& request, const process_observer& observer = {});

}  // namespace cli
