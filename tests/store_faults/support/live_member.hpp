#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "store/support/host.hpp"

/// Comparing with this, unlike `empty()`, shows the lines when a check fails.
inline const lines no_lines;

/// A scheduler on the real clock and the default pool, and what it has reported of its store.
class live_member {
public:
    explicit live_member(const std::string& address, std::chrono::milliseconds lease = 10min) {
        jobs_.emplace(nf::scheduler_options{.store = open_store(address, lease)});
        jobs_->on_event([this](const nf::event& event) {
            using enum nf::event_kind;
            if (event.kind == store_failed || event.kind == load_failed || event.kind == lease_lost) {
                const std::scoped_lock lock{mutex_};
                troubles_.push_back(event.to_string());
                has_failed_ = has_failed_ || event.kind == store_failed;
            }
        });
    }

    nf::basic_scheduler& operator*() { return *jobs_; }
    nf::basic_scheduler* operator->() { return &*jobs_; }

    /// Destroys the scheduler.
    void end() { jobs_.reset(); }

    /// The `store_failed`, `load_failed` and `lease_lost` events so far.
    lines troubles() {
        const std::scoped_lock lock{mutex_};
        return troubles_;
    }

    [[nodiscard]] bool has_reported_store_failed() const { return has_failed_; }

private:
    std::mutex mutex_;
    lines troubles_;
    std::atomic<bool> has_failed_ = false;
    std::optional<nf::scheduler<>> jobs_;  // Last, so that it ends first.
};
