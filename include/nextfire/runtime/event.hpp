#pragma once

#include <cstdint>
#include <string>

#include <nextfire/core/compose.hpp>
#include <nextfire/core/iso8601.hpp>
#include <nextfire/core/text.hpp>
#include <nextfire/runtime/history.hpp>
#include <nextfire/runtime/job_id.hpp>
#include <nextfire/runtime/run_id.hpp>
#include <nextfire/runtime/task.hpp>

namespace nextfire {
namespace detail {

inline bool is_problem(const run_record& ended) {
    return ended.outcome == outcome::failed || ended.outcome == outcome::timed_out ||
           ended.outcome == outcome::missed || !ended.error.empty();
}

}  // namespace detail

/// What an event reports.
enum class event_kind : std::uint8_t {
    started,          ///< An attempt has started.
    retrying,         ///< An attempt has failed or timed out, and another will follow.
    ended,            ///< A tick, a manual run or a missed stretch has ended.
    no_fire_left,     ///< A job was added or rescheduled with no fire left, so it is finished.
    zones_failed,     ///< `reload_zones` found a zone file damaged or gone. That zone keeps its old rules.
    store_failed,     ///< The store cannot be read or written. Stored jobs wait, and it is tried again.
    store_recovered,  ///< It works again.
    load_failed,      ///< A stored job cannot be loaded. It stays in the store.
    lease_lost,       ///< Another member of the fleet may have taken the run over. It is asked to stop here.
    clock_ahead,      ///< The scheduler's clock is ahead of the database's, so stored ticks wait for that.
};

/// Something that happened in a scheduler, for logs and metrics.
struct event {
    event_kind kind = event_kind::ended;  ///< What happened.
    instant at{};                         ///< When, by the scheduler's clock.
    job_id job{};                         ///< To which job, if to one.
    std::string job_name{};               ///< Its name, if it has one.
    run_record record{};                  ///< For `retrying` and `ended`; for `started`, as much as is known by then.
    std::string message{};                ///< For the other kinds, the cause.
    run_id run{};                         ///< Which run, if it is about one.
    std::string handler{};                ///< For a one-off, which has no job, its handler.

    /// Whether an operator should hear of it. With no handler set, these events go to standard error.
    [[nodiscard]] bool is_problem() const {
        if (kind != event_kind::ended) {
            return kind != event_kind::started;
        }
        return detail::is_problem(record);
    }

    /// One line that is safe to print: "job 'sync': tick 2027-03-01T09:00:00Z failed after 12 ms: no route".
    [[nodiscard]] std::string to_string() const {
        std::string line;
        if (!job_name.empty()) {
            detail::append(line, "job '{}': ", {job_name});
        } else if (!handler.empty()) {
            detail::append(line, "one-off {} of '{}': ", {run.value, handler});
        } else if (job != job_id{}) {
            detail::append(line, "job {}: ", {job.slot + 1});
        }
        if (kind == event_kind::started || kind == event_kind::retrying || kind == event_kind::ended) {
            append_tick(line);
            append_fate(line);
        }
        return detail::printable(line.append(message));
    }

private:
    void append_tick(std::string& line) const {
        const bool is_stretch = record.ticks > 1;
        if (is_stretch) {
            detail::append(line, "{} ticks", {record.ticks});
        } else {
            detail::append(line, record.manual ? "manual run {}" : "tick {}", {to_iso(record.scheduled_at)});
        }
        if (!record.trigger.empty()) {
            detail::append(line, " of '{}'", {record.trigger});
        }
        if (is_stretch) {
            detail::append(line, " from {} to {}", {to_iso(record.scheduled_at), to_iso(record.last_scheduled_at)});
        } else if (record.attempt > 1) {
            detail::append(line, ", attempt {},", {record.attempt});
        }
    }

    void append_fate(std::string& line) const {
        if (kind == event_kind::started) {
            detail::append(line, " started");
            return;
        }
        detail::append(line, " {}", {nextfire::to_string(record.outcome)});
        if (record.attempt > 0) {
            detail::append(line, " after {} ms", {record.duration.count()});
        }
        if (kind == event_kind::retrying) {
            detail::append(line, " and will be tried again");
        }
        if (!record.error.empty()) {
            detail::append(line, ": {}", {record.error});
        }
    }
};

/// Any callable that takes a `const event&`. It may be move-only.
using event_handler = detail::unique_function<void(const event&), 2>;

}  // namespace nextfire
