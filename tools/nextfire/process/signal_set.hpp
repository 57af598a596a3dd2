#pragma once

#include <array>
#include <csignal>

namespace cli {

/// The signals by which an operator, a terminal or a supervisor ends a process.
inline constexpr std::array signals_to_end{SIGHUP, SIGINT, SIGTERM};

/// The same, for a mask.
inline sigset_t set_of_signals_to_end() {
    sigset_t set{};
    sigemptyset(&set);
    for (const int signal : signals_to_end) {
        sigaddset(&set, signal);
    }
    return set;
}

}  // namespace cli
