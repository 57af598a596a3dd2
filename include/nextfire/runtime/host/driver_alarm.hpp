#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <nextfire/runtime/host/precise_wakeups.hpp>
#include <nextfire/runtime/policy/trigger_state.hpp>

namespace nextfire::detail {

/// Knows which threads drive a scheduler and until when they mean to sleep, and wakes them. They are those inside `run`
/// and its like or, with none there, the one that last polled.
class driver_alarm {
public:
    void enter_loop(std::thread::id thread) { looping_.push_back(thread); }

    /// Call on the thread that entered.
    void leave_loop() { looping_.erase(std::find(looping_.begin(), looping_.end(), std::this_thread::get_id())); }

    void note_poll() { poller_ = std::this_thread::get_id(); }

    [[nodiscard]] bool has_loop() const { return !looping_.empty(); }

    [[nodiscard]] bool has_poller() const { return poller_.has_value(); }

    [[nodiscard]] bool is_this_thread() const {
        const std::thread::id self = std::this_thread::get_id();
        return has_loop() ? std::find(looping_.begin(), looping_.end(), self) != looping_.end() : poller_ == self;
    }

    /// The driver knows of nothing to do before `time`.
    void set(instant time) { set_for_ = time; }

    /// The driver is awake, and will look again before it sleeps.
    void unset() { set_for_.reset(); }

    [[nodiscard]] bool is_set() const { return set_for_.has_value(); }

    /// Whether the driver would sleep past `time`.
    [[nodiscard]] bool is_later_than(instant time) const { return set_for_ > time; }

    void ring() { rung_.notify_all(); }

    void sleep(std::unique_lock<std::mutex>& lock, std::chrono::microseconds span) {
        [[maybe_unused]] const precise_wakeups precision;
        rung_.wait_for(lock, span);
    }

private:
    std::vector<std::thread::id> looping_;
    std::optional<std::thread::id> poller_;
    std::optional<instant> set_for_ = never;
    std::condition_variable rung_;
};

}  // namespace nextfire::detail
