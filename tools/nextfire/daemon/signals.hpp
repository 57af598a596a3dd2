#pragma once

#include <chrono>
#include <csignal>

#include "process/signal_set.hpp"

namespace cli {

/// What a signal, or a key of the dashboard, asks of the daemon.
enum class operator_request { nothing, publish, quit };

/// Turns SIGHUP, SIGINT and SIGTERM into values that the main thread waits for, and ignores SIGPIPE so that a closed
/// log does not end the runs. Create it before any thread, since threads inherit what it blocks.
class signal_inbox {
public:
    signal_inbox() {
        pthread_sigmask(SIG_BLOCK, &watched_, nullptr);
        std::signal(SIGPIPE, SIG_IGN);
    }

    /// What the next signal asks, if one comes within `patience`.
    [[nodiscard]] operator_request wait(std::chrono::milliseconds patience) const {
        const timespec limit{.tv_sec = patience.count() / 1000, .tv_nsec = patience.count() % 1000 * 1'000'000};
        const int signal = sigtimedwait(&watched_, nullptr, &limit);
        if (signal < 0) {
            return operator_request::nothing;
        }
        return signal == SIGHUP ? operator_request::publish : operator_request::quit;
    }

    /// Whether a signal to quit has come, and `wait` has not yet given it.
    [[nodiscard]] static bool is_quit_pending() {
        sigset_t pending{};
        sigpending(&pending);
        return sigismember(&pending, SIGTERM) == 1 || sigismember(&pending, SIGINT) == 1;
    }

private:
    sigset_t watched_ = set_of_signals_to_end();
};

}  // namespace cli
