#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "common.hpp"
#include "daemon/line_queue.hpp"

namespace cli {

/// How each line of the log is written.
enum class log_format { text, json_lines };

/// Writes one line for each event to standard error, with the time in it and any control character spelt out. A reader
/// that stalls loses lines, and holds nothing up. Safe between threads.
class event_log {
public:
    explicit event_log(log_format format = log_format::text);

    void write(std::string_view text);

    /// Logs `text` about the workflow `name`, in the manner of the scheduler's own events.
    void write(std::string_view name, std::string_view text);

    /// Logs `text` as the command's own `event`, such as "published", about the workflow `name` unless that is empty.
    void write_event(std::string_view event, std::string_view name, std::string_view text);

    /// Logs `text` about a step of a run. `step` is such as "step 2 (timer)".
    void write(const nf::run& run, std::string_view step, std::string_view text);

    /// Logs an event of the scheduler's, less the run's output.
    void write(const nf::event& event);

    /// As `write_event`, for something that an operator should hear of.
    void write_problem(std::string_view event, std::string_view name, std::string_view text);

    /// While something else draws on the terminal, lines that would land there are kept for `latest` only.
    void leave_terminal_alone(bool alone);

    /// The last line as text, without its time.
    [[nodiscard]] std::string latest() const;

private:
    void add(std::string_view text, json fields);

    log_format format_;
    line_queue lines_;
    mutable std::mutex mutex_;
    std::string latest_;
    bool quiet_ = false;
};

}  // namespace cli
