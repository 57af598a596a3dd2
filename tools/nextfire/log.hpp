#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace cli {

/// Writes one line for each event to standard error, with the time before it. Safe between threads.
class event_log {
public:
    /// Logs `text`, with any control character in it spelt out.
    void write(std::string_view text);

    /// Logs `text` about the workflow `name`, in the manner of the scheduler's own events.
    void write(std::string_view name, std::string_view text);

    /// While something else draws on the terminal, lines that would land there are kept for `latest` only.
    void leave_terminal_alone(bool alone);

    /// The last line, without its time.
    [[nodiscard]] std::string latest() const;

private:
    mutable std::mutex mutex_;
    std::string latest_;
    bool quiet_ = false;
};

}  // namespace cli
