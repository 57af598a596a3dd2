#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>

#include "common.hpp"

namespace cli {

/// What the runs and the main thread tell each other about the end of the process. Safe between threads.
class shutdown_state {
public:
    /// Stands for one run in progress, for as long as it lives.
    class entry {
    public:
        explicit entry(shutdown_state& state) : state_{state} {
            const std::scoped_lock lock{state_.mutex_};
            place_ = state_.idle_until_.emplace(state_.idle_until_.end());
        }

        entry(const entry&) = delete;
        entry& operator=(const entry&) = delete;

        ~entry() {
            const std::scoped_lock lock{state_.mutex_};
            state_.idle_until_.erase(place_);
        }

        /// Says that the run has nothing to do before `time`.
        void idle_until(nf::instant time) {
            const std::scoped_lock lock{state_.mutex_};
            *place_ = time;
        }

    private:
        shutdown_state& state_;
        std::list<nf::instant>::iterator place_;
    };

    void begin() {
        const std::scoped_lock lock{mutex_};
        has_begun_ = true;
        begun_.notify_all();
    }

    /// Whether `begin` has been called, or is within `patience`.
    [[nodiscard]] bool begins_within(std::chrono::milliseconds patience) {
        std::unique_lock lock{mutex_};
        return begun_.wait_for(lock, patience, [this] { return has_begun_; });
    }

    /// Whether there are runs, and none has anything to do before `time`.
    [[nodiscard]] bool are_runs_idle_until(nf::instant time) {
        const std::scoped_lock lock{mutex_};
        return !idle_until_.empty() && std::ranges::min(idle_until_) > time;
    }

private:
    std::mutex mutex_;
    std::condition_variable begun_;
    std::list<nf::instant> idle_until_;
    bool has_begun_ = false;
};

}  // namespace cli
