#pragma once

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "store/support/host.hpp"
#include "store/support/journal.hpp"

/// A process of ../store/member.cpp, which is killed when this object goes.
class member_process {
public:
    member_process(const std::string& address, const journal& log, std::chrono::milliseconds lease = 1s)
        : process_{{NEXTFIRE_MEMBER, address, log.path(), std::to_string(lease.count())}},
          greeting_{process_.read_line()} {}

    member_process(const member_process&) = delete;
    member_process& operator=(const member_process&) = delete;
    ~member_process() { process_.signal(SIGKILL); }

    /// "ready", or why it could not start.
    [[nodiscard]] const std::string& greeting() const { return greeting_; }

    /// The pause lets the signal reach each of its threads.
    void freeze() const {
        process_.signal(SIGSTOP);
        std::this_thread::sleep_for(100ms);
    }

    /// Waits for it to die by itself. Unlike `finish`, this does not make it drain first.
    [[nodiscard]] bool dies() const { return process_.read_line().empty(); }

    /// Lets it drain and end. Returns whether that went well.
    bool finish() { return process_.finish(); }

private:
    process process_;
    std::string greeting_;
};
