#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/result.hpp>
#include <nextfire/runtime/history.hpp>

namespace cli {

/// A program to run, and the limits on it.
struct process_request {
    std::vector<std::string> arguments{};  ///< The first is looked up on PATH. No shell reads them.
    std::string input{};                   ///< Its standard input. It need not read any.
    bool watches_input = false;       ///< If so, the result says whether it read `input`, which must be under 4 KiB.
    std::string descriptor_3{};       ///< What it can read from descriptor 3, if not empty.
    std::string directory{};          ///< Where it starts; empty for here.
    bool inherit_environment = true;  ///< If false, its environment is only `environment`.
    std::map<std::string, std::string> environment{};  ///< Laid over what it inherits.
    std::optional<std::chrono::seconds> timeout{};     ///< It is ended after this long.
    std::size_t max_output_mib = 1;                    ///< No more of its standard output is kept.
    bool may_overflow = false;                         ///< If false, it is ended for writing more than that.
    bool waits_for_all = false;                        ///< Whether it lasts until all that it has started has ended.
};

/// How the caller follows a process, and ends it early.
struct process_observer {
    /// Gets each line of standard error and, if the process fails, the last lines of standard output.
    std::function<void(std::string_view)> log = [](std::string_view) {};
    std::function<bool()> stop_requested = [] { return false; };      ///< Asked about 20 times a second.
    std::optional<std::chrono::steady_clock::time_point> deadline{};  ///< The workflow's: it times out then.
    std::optional<int> held{};  ///< A descriptor that stays open until the process is gone, even if nextfire dies.
};

/// The error of a step that is ended by the `deadline`.
inline constexpr std::string_view workflow_timeout_message = "ended at the workflow's timeout";

/// How a process ended.
struct process_ending {
    /// `failed` for any exit status but 0, and `cancelled` if the observer asked it to stop.
    nextfire::outcome outcome = nextfire::outcome::succeeded;
    std::string error{};         ///< Unless it succeeded, one line that says why.
    std::string last_words{};    ///< Unless it succeeded, the end of its standard output and of its standard error.
    bool was_signalled = false;  ///< Whether it seems to have failed for a signal to end, sent from outside nextfire.
};

/// What became of a process.
struct process_result {
    process_ending ending{};
    std::string output{};         ///< Its standard output or, if that has overflowed, the end of it.
    bool has_overflowed = false;  ///< Whether it wrote more than `max_output_mib`.
    bool has_read_input = false;  ///< See `watches_input`.
    bool has_killed = false;      ///< Whether processes of it were still running at its end, and were killed.
};

/// Runs a program to its end, under a keeper, so that it does not outlive nextfire.
///
/// Unless it `waits_for_all`, whatever is left of its process group is killed when it ends. To end it early, the group
/// is sent SIGTERM, and within two seconds all that it has started is killed.
process_result supervise(const process_request& request, const process_observer& observer);

/// The same, for a caller that wants only the standard output. Anything but exit status 0 is an error.
nextfire::result<std::string> run_process(const process_request& request, const process_observer& observer = {});

}  // namespace cli
