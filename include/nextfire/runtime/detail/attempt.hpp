#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/clock_adapter.hpp>
#include <nextfire/runtime/detail/outbox.hpp>
#include <nextfire/runtime/policy/limits.hpp>
#include <nextfire/runtime/policy/retry.hpp>
#include <nextfire/runtime/timer_queue.hpp>

namespace nextfire::detail {

class run_source;

/// One call of a job, from the ready queue to its result. A source's runs derive from it, and use it again for each
/// attempt. Used under the scheduler's lock, except where it says otherwise.
class attempt {
public:
    explicit attempt(run_source& source) : source_{&source} {}

    [[nodiscard]] run_source& source() const { return *source_; }

    /// Whether `key` names the attempt that is queued or in progress.
    [[nodiscard]] bool is_named_by(attempt_key key) const { return phase_ != phase::over && key.serial == serial_; }

    [[nodiscard]] bool is_queued() const { return phase_ == phase::queued; }
    [[nodiscard]] bool has_started() const { return phase_ == phase::calling || phase_ == phase::deferred; }
    [[nodiscard]] stop_reason stop() const { return result_.stop; }

    /// Begins a new attempt, which waits for a worker.
    void queue(ready_queue& ready, int priority) {
        ready.push({this, serial_ + 1}, priority);
        ++serial_;
        phase_ = phase::queued;
        result_ = {};
        token_ = token::none;
    }

    /// Calls off an attempt that is queued.
    void withdraw() { phase_ = phase::over; }

    /// A worker has taken it.
    void start(instant started_at) {
        phase_ = phase::calling;
        result_.started_at = started_at;
    }

    /// The job is about to be called. `steady` is the steady clock's reading.
    void start_timing(std::chrono::microseconds steady, std::optional<timespan> timeout) {
        began_ = steady;
        timeout_ = timeout;
        times_out_at_.store(timeout ? (steady + bounded_us(*timeout)).count() : INT64_MAX, std::memory_order_relaxed);
    }

    /// The host's timer for the timeout.
    timer_handle& timeout_timer() { return timeout_timer_; }

    /// For an attempt that has started.
    void ask_to_stop(stop_reason reason, deferred_calls& calls) {
        result_.stop = (std::max)(result_.stop, reason);
        result_.heard_stop = result_.heard_stop || !stop_callbacks_.empty();
        stopping_.store(serial_);
        move_callbacks(calls.to_call);
    }

    void on_stop(task callback, deferred_calls& calls) {
        stop_callbacks_.push_back(std::move(callback));
        if (result_.stop != stop_reason::none) {
            ask_to_stop(result_.stop, calls);
        }
    }

    /// Needs no lock, and holds after the attempt has ended.
    [[nodiscard]] bool was_asked_to_stop(attempt_key key) const { return stopping_.load() == key.serial; }

    /// Needs no lock. In steady time.
    [[nodiscard]] std::optional<std::chrono::microseconds> times_out_at() const {
        const std::int64_t limit = times_out_at_.load(std::memory_order_relaxed);
        return limit == INT64_MAX ? std::nullopt : std::optional{std::chrono::microseconds{limit}};
    }

    void note_stop_heard() { result_.heard_stop = true; }
    void forbid_retry() { result_.forbids_retry = true; }

    void set_output(std::string_view text) {
        std::size_t end = (std::min)(text.size(), longest_output);
        while (end < text.size() && end > longest_output - 3 && is_continuation(text[end])) {
            --end;  // So as not to cut a character in two.
        }
        result_.output = text.substr(0, end);
    }

    /// Gives out the attempt's token. False if it is too late for that.
    bool defer() {
        const bool may = phase_ == phase::calling && token_ == token::none;
        token_ = may ? token::out : token_;
        return may;
    }

    /// The job has returned. Gives whether that is the end of the attempt.
    bool returned(reported_end&& end) {
        phase_ = phase::deferred;
        // An exception outranks the token that it dropped on its way out.
        if (end.outcome != outcome::succeeded) {
            report(std::move(end));
        }
        return token_ != token::out;
    }

    /// The token was completed or dropped. Gives whether that is the end of the attempt.
    bool completed(reported_end end) {
        token_ = token::back;
        if (result_.outcome == outcome::succeeded) {
            report(std::move(end));
        }
        return phase_ == phase::deferred;
    }

    /// Ends the attempt, at `steady` by the steady clock.
    attempt_result conclude(std::chrono::microseconds steady, deferred_calls& calls) {
        phase_ = phase::over;
        move_callbacks(calls.unwanted_callbacks);
        result_.duration = std::chrono::floor<std::chrono::milliseconds>(steady - began_);
        result_.outcome = judge_attempt(result_, timeout_);
        return std::move(result_);
    }

private:
    enum class phase : std::uint8_t {
        queued,    ///< On its way to a worker.
        calling,   ///< A worker is inside the job.
        deferred,  ///< The job has returned, and its token is still out.
        over,
    };

    enum class token : std::uint8_t { none, out, back };

    void report(reported_end end) {
        result_.outcome = end.outcome;
        result_.error = std::move(end.error);
    }

    void move_callbacks(std::vector<task>& into) {
        for (task& callback : stop_callbacks_) {
            into.push_back(std::move(callback));
        }
        stop_callbacks_.clear();
    }

    run_source* source_;
    std::uint64_t serial_ = 0;
    std::atomic<std::uint64_t> stopping_{0};  // The serial of the last attempt that was asked to stop.
    std::atomic<std::int64_t> times_out_at_{INT64_MAX};
    std::chrono::microseconds began_{};
    std::optional<timespan> timeout_;
    timer_handle timeout_timer_;
    phase phase_ = phase::over;
    token token_ = token::none;
    attempt_result result_;
    std::vector<task> stop_callbacks_;
};

}  // namespace nextfire::detail
