#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace cli {

/// Writes lines to standard error on a thread of its own, so that a reader which has stalled holds nobody up. Lines
/// that find no room are dropped. Safe between threads.
class line_queue {
public:
    /// `notice_of` gives the line that stands for so many dropped ones.
    explicit line_queue(std::function<std::string(std::size_t)> notice_of);
    line_queue(const line_queue&) = delete;
    line_queue& operator=(const line_queue&) = delete;

    /// Waits up to two seconds for the lines to be written.
    ~line_queue();

    /// `line` has its line end.
    void push(std::string line);

    /// Waits up to two seconds for the lines so far to be written.
    void flush();

private:
    class state;

    std::shared_ptr<state> state_;  // Shared with the thread, which a stalled reader keeps from ending.
};

}  // namespace cli
