#pragma once

#include <chrono>
#include <string>

#include "daemon/deployment.hpp"

namespace cli {

/// Publishes a deployment's file, logs how that went, and tries again for as long as the store refuses it.
class publisher {
public:
    publisher(deployment& deployed, event_log& log) : deployed_{deployed}, log_{log} {}

    /// Throws if the file has a mistake, or the store takes none of it.
    void start();

    /// Reads the file again. If it has a mistake, that is logged and nothing changes.
    void reload();

    /// Applies what the store has refused, if it is time for another try.
    void catch_up();

private:
    using clock = std::chrono::steady_clock;

    void publish();
    /// Logs `problem` unless the last try had the same, and sets the time of the next.
    void put_off(const std::string& problem);

    deployment& deployed_;
    event_log& log_;
    std::string last_problem_;
    clock::time_point next_try_;
};

}  // namespace cli
