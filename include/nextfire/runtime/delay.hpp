#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include <nextfire/runtime/detail/exception_text.hpp>
#include <nextfire/runtime/run.hpp>
#include <nextfire/runtime/timespan.hpp>

namespace nextfire {
namespace detail {

/// A timer's work that calls `callback(true)` if it is run, and `callback(false)` if it is destroyed unrun.
template <class Callback>
class delay_ending {
public:
    explicit delay_ending(Callback callback) : callback_{std::move(callback)} {}
    delay_ending(delay_ending&& other) noexcept : callback_{other.take()} {}
    delay_ending& operator=(delay_ending&&) = delete;

    ~delay_ending() {
        if (callback_) {
            call_shielded([this] { (*take())(false); });
        }
    }

    result<void> operator()(const run& /*unused*/) {
        if (callback_) {
            (*take())(true);
        }
        return {};
    }

private:
    std::optional<Callback> take() {
        std::optional<Callback> taken = std::move(callback_);
        callback_.reset();
        return taken;
    }

    std::optional<Callback> callback_;
};

}  // namespace detail

/// What `scheduler::delay(span)` gives: `co_await` it in a coroutine of any type. No thread is blocked meanwhile.
///
/// The coroutine goes on in the scheduler's executor, and must not be destroyed while it waits. The result is true
/// once the time has passed, and false if the scheduler stopped first.
template <class Scheduler>
class [[nodiscard]] delay_awaitable {
public:
    /// For `scheduler::delay`.
    delay_awaitable(Scheduler& jobs, timespan span) : jobs_{&jobs}, span_{span} {}

    /// Never: even a delay of nothing lets other work run.
    bool await_ready() const noexcept { return false; }  // NOLINT(readability-convert-member-functions-to-static)

    /// Sets the timer. A stopped scheduler does not suspend the coroutine at all.
    template <class Handle>
    bool await_suspend(Handle waiting) {
        if (jobs_->stopped()) {
            return false;
        }
        jobs_->delay(span_, [this, waiting](bool completed) {
            completed_ = completed;
            waiting.resume();
        });
        return true;
    }

    /// Whether the whole time has passed.
    bool await_resume() const noexcept { return completed_; }

private:
    Scheduler* jobs_;
    timespan span_;
    bool completed_ = false;
};

}  // namespace nextfire
