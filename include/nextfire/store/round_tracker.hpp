#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include <nextfire/store/lease.hpp>

namespace nextfire::detail {

/// Counts a worker's rounds, and lets other threads wait for them. Used under the scheduler's lock.
class round_tracker {
public:
    /// It `is_awaited` if it saves ends, or claims runs that a call has asked for.
    void begin(bool is_awaited) {
        began_ = real_clock::now();
        is_awaited_ = is_awaited;
        serves_request_ = is_requested_;
    }

    void end() {
        ++ended_;
        began_.reset();
        is_awaited_ = false;
        is_requested_ = is_requested_ && !serves_request_;
        wake_waiters();
    }

    /// When the round that is under way began, if one is.
    [[nodiscard]] std::optional<real_clock::time_point> began() const { return began_; }

    [[nodiscard]] std::uint64_t ended() const { return ended_; }

    /// What `ended` will be when all that is awaited so far is done.
    [[nodiscard]] std::uint64_t last_to_await(bool needs_another) const {
        if (needs_another) {
            return ended_ + (began_ ? 2U : 1U);
        }
        return ended_ + (is_awaited_ ? 1U : 0U);
    }

    /// Asks for a round that begins after this call.
    void request() {
        is_requested_ = true;
        serves_request_ = false;
    }

    void drop_request() { is_requested_ = false; }
    [[nodiscard]] bool is_requested() const { return is_requested_; }

    template <class Condition>
    void await(std::unique_lock<std::mutex>& held, std::chrono::milliseconds limit, Condition is_done) {
        ++waiters_;
        changed_.wait_for(held, limit, is_done);
        --waiters_;
    }

    void wake_waiters() { changed_.notify_all(); }
    [[nodiscard]] bool has_waiters() const { return waiters_ > 0; }

private:
    std::condition_variable changed_;
    std::size_t waiters_ = 0;
    std::uint64_t ended_ = 0;
    std::optional<real_clock::time_point> began_;
    bool is_awaited_ = false;
    bool is_requested_ = false;
    bool serves_request_ = false;  // Whether the round under way is the one that `request` asked for.
};

}  // namespace nextfire::detail
