#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/runtime/detail/run_source.hpp>

namespace nextfire::detail {

/// A member's uses of its store, which can fail apart: with a standby gone, only a commit that writes will.
enum class store_use : std::uint8_t { work, lease };

/// Says when the store starts failing, and when it works again. Used under the scheduler's lock.
class failure_watch {
public:
    failure_watch(const scheduler_time& time, outbox& mail) : time_{&time}, mail_{&mail} {}

    [[nodiscard]] bool is_failing() const { return is_failing(store_use::work) || is_failing(store_use::lease); }
    [[nodiscard]] bool is_failing(store_use use) const { return failing_.at(static_cast<std::size_t>(use)); }

    void fail(store_use use, std::string_view cause) {
        if (!is_failing()) {
            post(event_kind::store_failed, compose("the store failed, and stored jobs wait for it: {}", {cause}));
        }
        failing_.at(static_cast<std::size_t>(use)) = true;
    }

    void succeed(store_use use) {
        const bool was_failing = is_failing();
        failing_.at(static_cast<std::size_t>(use)) = false;
        if (was_failing && !is_failing()) {
            post(event_kind::store_recovered, "the store works again");
        }
    }

    /// The scheduler's clock is `lead` ahead of the database's. It says so once, each time that passes `tolerance`.
    void note_clock_lead(std::chrono::milliseconds lead, std::chrono::milliseconds tolerance) {
        if (lead > tolerance && !is_clock_ahead_) {
            post(event_kind::clock_ahead,
                 compose("this scheduler's clock is {} ms ahead of the database's, and no stored tick runs before the "
                         "database's reaches it; set the clock right, or start a manual clock in the past",
                         {lead.count()}));
        }
        is_clock_ahead_ = lead > (is_clock_ahead_ ? tolerance / 2 : tolerance);
    }

private:
    void post(event_kind kind, std::string message) {
        mail_->events.push_back({.kind = kind, .at = time_->now, .message = std::move(message)});
    }

    const scheduler_time* time_;
    outbox* mail_;
    std::array<bool, 2> failing_{};
    bool is_clock_ahead_ = false;
};

}  // namespace nextfire::detail
