#pragma once

// nextfire on Asio: a scheduler driven by an `io_context`, and jobs that are coroutines.
// It serves standalone Asio or, with NEXTFIRE_BOOST_ASIO defined, Boost.Asio.

#include <nextfire/core/require_cpp20.hpp>

#include <chrono>
#include <concepts>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include <nextfire/ext/asio/library.hpp>
#include <nextfire/nextfire.hpp>

namespace nextfire {
namespace detail::inline NEXTFIRE_ASIO_NAMESPACE {

using asio_strand = asio::strand<asio::io_context::executor_type>;

/// Polls, sleeps for as long as the scheduler says, and polls again. Its handlers hold it weakly.
class asio_loop : public std::enable_shared_from_this<asio_loop> {
public:
    asio_loop(const asio_strand& strand, basic_scheduler& jobs) : jobs_{&jobs}, timer_{strand} {}

    /// A handler that makes one turn of the loop, if it is still there.
    auto turn_handler() {
        return [weak = weak_from_this()](asio_error_code cancelled = {}) {
            if (const auto loop = weak.lock(); loop && !cancelled) {
                loop->turn();
            }
        };
    }

private:
    void turn() {
        jobs_->poll();
        if (jobs_->stopped()) {
            timer_.cancel();
            return;
        }
        // The wait is rounded up, and ticks are on whole milliseconds: take off the part of this one that has passed.
        const auto passed = std::chrono::system_clock::now().time_since_epoch() % std::chrono::milliseconds{1};
        timer_.expires_after(jobs_->next_wakeup() - passed);
        timer_.async_wait(turn_handler());
    }

    basic_scheduler* jobs_;
    asio::steady_timer timer_;
};

/// One run of a coroutine job.
struct coroutine_run {
    completion token;
    asio::cancellation_signal cancellation{};
    bool was_cancelled = false;
    bool has_ended = false;

    void end(const std::exception_ptr& thrown, const result<void>& returned) {
        has_ended = true;
        try {
            if (thrown) {
                std::rethrow_exception(thrown);
            }
            returned ? token.succeed() : token.fail(returned.error().message());
        } catch (const asio_system_error& failure) {
            const bool is_cancellation = was_cancelled && failure.code() == asio::error::operation_aborted;
            is_cancellation ? void(token = {}) : token.fail(failure.what());
        } catch (...) {
            token.fail(current_exception_message());
        }
    }
};

template <class Result>
using coroutine_function = unique_function<asio::awaitable<Result>(const run&), 2>;

/// Gives every kind of coroutine job the one signature.
template <class Coroutine>
auto share_coroutine(Coroutine coroutine) {
    if constexpr (std::invocable<Coroutine&, const run&>) {
        using returned = typename std::invoke_result_t<Coroutine&, const run&>::value_type;
        static_assert(std::is_void_v<returned> || std::is_same_v<returned, result<void>>,
                      "a coroutine job returns asio::awaitable<void> or asio::awaitable<nextfire::result<void>>");
        return std::make_shared<coroutine_function<returned>>(std::move(coroutine));
    } else {
        return share_coroutine([bare = std::move(coroutine)](const run&) mutable { return bare(); });
    }
}

/// Its frame keeps the callable, with its captures, and the `run` alive for as long as the coroutine needs them.
template <class Result>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
asio::awaitable<result<void>> await_job(std::shared_ptr<coroutine_function<Result>> coroutine, run current) {
    if constexpr (std::is_void_v<Result>) {
        co_await (*coroutine)(current);
        co_return result<void>{};
    } else {
        co_return co_await (*coroutine)(current);
    }
}

/// What `async_delay` does once it has its completion handler.
struct delay_initiation {
    basic_scheduler* jobs;
    timespan span;

    template <class Handler>
    void operator()(Handler handler) const {
        // The fallback is named, since Asio's own changed from system_executor to inline_executor.
        using handler_executor = asio::associated_executor_t<Handler, asio::system_executor>;
        static_assert(!std::is_same_v<handler_executor, asio::system_executor>,
                      "say where the handler runs: async_delay(jobs, span, asio::bind_executor(io, handler))");
        auto slot = asio::get_associated_cancellation_slot(handler);
        const auto timer = std::make_shared<job_id>();
        // First, since the handler may be called on another thread as soon as the timer is set.
        if (slot.is_connected()) {
            slot.assign([scheduler = jobs, timer](asio::cancellation_type) { scheduler->remove(*timer); });
        }
        auto work = asio::make_work_guard(handler);
        *timer =
            jobs->delay(span, [handler = std::move(handler), work = std::move(work), slot](bool completed) mutable {
                asio::post(work.get_executor(), [handler = std::move(handler), slot, completed]() mutable {
                    slot.clear();
                    std::move(handler)(completed);
                });
            });
    }
};

}  // namespace detail::inline NEXTFIRE_ASIO_NAMESPACE

inline namespace NEXTFIRE_ASIO_NAMESPACE {

/// A scheduler that has no thread of its own: with an `asio_driver`, its jobs run on the `io_context`.
using asio_scheduler = scheduler<std::chrono::system_clock, inline_executor>;

/// Drives a scheduler from an `io_context` for as long as it lives, with no extra thread. It takes the scheduler's
/// `on_wakeup`, and keeps `io_context::run` from returning until the scheduler stops.
///
/// Declare it after both, and destroy it where none of the context's handlers is running.
class asio_driver {
public:
    /// Starts driving `jobs` as soon as `io` runs.
    asio_driver(asio::io_context& io, basic_scheduler& jobs) : jobs_{&jobs} {
        const detail::asio_strand strand = asio::make_strand(io);
        loop_ = std::make_shared<detail::asio_loop>(strand, jobs);
        const auto wake = [strand, turn = loop_->turn_handler()] { asio::post(strand, turn); };
        jobs.on_wakeup(wake);
        wake();
    }

    asio_driver(const asio_driver&) = delete;
    asio_driver& operator=(const asio_driver&) = delete;

    ~asio_driver() { jobs_->on_wakeup({}); }

private:
    basic_scheduler* jobs_;
    std::shared_ptr<detail::asio_loop> loop_;
};

/// A job that runs `coroutine` on `io`, and holds its slot until that has finished.
///
/// `coroutine` takes a `const run&` or nothing, and returns `asio::awaitable<void>` or `asio::awaitable<result<void>>`.
/// Each run has a strand of its own. A request to stop cancels whatever the coroutine is waiting for.
template <class Coroutine>
[[nodiscard]] auto asio_job(asio::io_context& io, Coroutine coroutine) {
    return [executor = io.get_executor(), shared = detail::share_coroutine(std::move(coroutine))](const run& current) {
        const detail::asio_strand strand = asio::make_strand(executor);
        const auto state = std::make_shared<detail::coroutine_run>();
        state->token = current.defer();
        const auto end = [state](const std::exception_ptr& thrown, const result<void>& returned) {
            state->end(thrown, returned);
        };
        asio::co_spawn(strand, detail::await_job(shared, current),
                       asio::bind_cancellation_slot(state->cancellation.slot(), end));
        current.on_stop([strand, weak = std::weak_ptr{state}] {
            if (const auto running = weak.lock()) {
                asio::post(strand, [running] {
                    if (!running->has_ended) {
                        running->was_cancelled = true;
                        running->cancellation.emit(asio::cancellation_type::terminal);
                    }
                });
            }
        });
    };
}

/// `scheduler::delay` as an Asio operation: `co_await async_delay(jobs, 5s)`. It completes with true once `span` has
/// passed by the scheduler's clock, and with false if it is cancelled or the scheduler stops.
template <asio::completion_token_for<void(bool)> Token = asio::use_awaitable_t<>>
auto async_delay(basic_scheduler& jobs, timespan span, Token&& token = {}) {
    return asio::async_initiate<Token, void(bool)>(detail::delay_initiation{&jobs, span}, token);
}

}  // namespace NEXTFIRE_ASIO_NAMESPACE
}  // namespace nextfire
