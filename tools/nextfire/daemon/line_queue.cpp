#include "daemon/line_queue.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace cli {
namespace {

/// One line a write, so that the lines of processes which share a pipe do not mix.
void write_line(std::string_view line) {
    while (!line.empty()) {
        const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
        if (written >= 0) {
            line.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN || errno == EINTR) {
            pollfd room{STDERR_FILENO, POLLOUT, 0};
            poll(&room, 1, -1);
        } else {
            return;
        }
    }
}

}  // namespace

class line_queue::state {
public:
    explicit state(std::function<std::string(std::size_t)> notice_of) : notice_of_{std::move(notice_of)} {}

    void push(std::string line) {
        std::unique_lock lock{mutex_};
        // A burst waits for a reader that keeps up. Once a line is lost, none waits until the reader is back.
        if (dropped_ > 0 || !changed_.wait_for(lock, patience, [this] { return size_ < capacity; })) {
            ++dropped_;
            return;
        }
        size_ += line.size();
        lines_.push_back(std::move(line));
        changed_.notify_all();
    }

    void flush() {
        std::unique_lock lock{mutex_};
        changed_.wait_for(lock, std::chrono::seconds{2}, [this] { return lines_.empty() && !is_writing_; });
    }

    void close() {
        const std::scoped_lock lock{mutex_};
        is_closed_ = true;
        changed_.notify_all();
    }

    void write_all() {
        for (std::vector<std::string> batch = take(); !batch.empty(); batch = take()) {
            for (const std::string& line : batch) {
                write_line(line);
            }
        }
    }

private:
    static constexpr std::size_t capacity = std::size_t{256} << 10U;
    static constexpr std::chrono::milliseconds patience{250};

    /// Empty only once the queue is closed.
    std::vector<std::string> take() {
        std::unique_lock lock{mutex_};
        is_writing_ = false;
        changed_.notify_all();
        changed_.wait(lock, [this] { return !lines_.empty() || is_closed_; });
        is_writing_ = true;
        if (dropped_ > 0) {
            lines_.push_back(notice_of_(std::exchange(dropped_, 0)));
        }
        size_ = 0;
        changed_.notify_all();
        return std::exchange(lines_, {});
    }

    std::function<std::string(std::size_t)> notice_of_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::string> lines_;
    std::size_t size_ = 0;
    std::size_t dropped_ = 0;
    bool is_writing_ = false;
    bool is_closed_ = false;
};

line_queue::line_queue(std::function<std::string(std::size_t)> notice_of)
    : state_{std::make_shared<state>(std::move(notice_of))} {
    std::thread{&state::write_all, state_}.detach();
}

line_queue::~line_queue() {
    state_->flush();
    state_->close();
}

void line_queue::push(std::string line) {
    state_->push(std::move(line));
}

void line_queue::flush() {
    state_->flush();
}

}  // namespace cli
