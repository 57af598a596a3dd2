#pragma once

#include <chrono>
#include <csignal>

namespace cli {

/// What a signal asks of the command.
enum class request { nothing, publish, quit };

/// Turns SIGHUP, SIGINT and SIGTERM into values that the main thread waits for, and ignores SIGPIPE so that a closed
/// log does not end the runs. Create it before any thread, since threads inherit what it blocks.
class signal_inbox {
public:
    signal_inbox() {
        sigemptyset(&watched_);
        for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
            sigaddset(&watched_, signal);
        }
        pthread_sigmask(SIG_BLOCK, &watched_, nullptr);
        std::signal(SIGPIPE, SIG_IGN);
    }

    /// What the next signal asks, if one comes within `patience`.
    [[nodiscard]] request wait(std::chrono::milliseconds patience) const {
        const timespec limit{.tv_sec = patience.count() / 1000, .tv_nsec = patience.count() % 1000 * 1'000'000};
        const int signal = sigtimedwait(&watched_, nullptr, &limit);
        if (signal < 0) {
            return request::nothing;
        }
        return signal == SIGHUP ? request::publish : request::quit;
    }

private:
    sigset_t watched_{};
};

}  // namespace cli
