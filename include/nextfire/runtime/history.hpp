#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nextfire/core/instant.hpp>

namespace nextfire {

/// How a tick ended.
enum class outcome : std::uint8_t {
    succeeded,  ///< The job returned with no error.
    failed,     ///< Its last attempt threw or returned an error.
    timed_out,  ///< Its last attempt lasted as long as the job's `timeout`, or said so by `completion::time_out`.
    cancelled,  ///< It heeded a request to stop, its token was dropped, or it was called off before it started.
    skipped,    ///< The job was busy.
    missed,     ///< It was too late.
};

/// The enumerator's name: "timed_out".
constexpr std::string_view to_string(outcome value) {
    switch (value) {
        case outcome::succeeded:
            return "succeeded";
        case outcome::failed:
            return "failed";
        case outcome::timed_out:
            return "timed_out";
        case outcome::cancelled:
            return "cancelled";
        case outcome::skipped:
            return "skipped";
        case outcome::missed:
            break;
    }
    return "missed";
}

/// How many of a job's ticks and manual runs have ended in each way. Each counts once, however many attempts it took.
struct counts {
    std::uint64_t succeeded = 0;  ///< See `outcome`, for this and the rest.
    std::uint64_t failed = 0;
    std::uint64_t timed_out = 0;
    std::uint64_t cancelled = 0;
    std::uint64_t skipped = 0;
    std::uint64_t missed = 0;

    /// The member for `value`.
    constexpr std::uint64_t& operator[](outcome value) {
        switch (value) {
            case outcome::succeeded:
                return succeeded;
            case outcome::failed:
                return failed;
            case outcome::timed_out:
                return timed_out;
            case outcome::cancelled:
                return cancelled;
            case outcome::skipped:
                return skipped;
            case outcome::missed:
                break;
        }
        return missed;
    }

    /// All of them together.
    [[nodiscard]] constexpr std::uint64_t total() const {
        return succeeded + failed + timed_out + cancelled + skipped + missed;
    }

    friend bool operator==(const counts&, const counts&) = default;
};

/// What became of one tick, of one manual run, or of a stretch of ticks that were missed or skipped.
struct run_record {
    instant scheduled_at{};                          ///< The tick; of a stretch, the first.
    nextfire::outcome outcome = outcome::succeeded;  ///< How it ended.
    std::string trigger{};                           ///< The trigger's name; empty if it has none, or for a manual run.
    bool manual = false;                             ///< Whether `run_now` asked for it.
    int attempt = 0;                                 ///< The last attempt's number; 0 if none started.
    instant started_at{};                       ///< When the last attempt started or, if none, when it was dropped.
    std::chrono::milliseconds duration{};       ///< How long the last attempt took.
    std::string error{};                        ///< Why it failed, if that is known.
    instant last_scheduled_at{};                ///< The last tick of a stretch; otherwise `scheduled_at`.
    std::uint64_t ticks = 1;                    ///< How many ticks the record stands for; if missed, up to 10,000.
    bool backfill = false;                      ///< Whether `backfill` asked for it.
    std::string output{};                       ///< What the last attempt gave `run::set_output`.
    std::vector<std::string> earlier_errors{};  ///< Why the attempts before the last failed: the latest 16, in order.

    /// How long after its tick the last attempt started.
    [[nodiscard]] std::chrono::milliseconds lateness() const { return started_at - scheduled_at; }

    friend bool operator==(const run_record&, const run_record&) = default;
};

}  // namespace nextfire
