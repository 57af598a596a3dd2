#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

#include <nextfire/store/backend.hpp>

namespace nextfire::detail {

/// For a backend: lets a few transactions at a time have a connection, in the order they asked, so that a worker
/// that is busy starves no caller.
class turnstile {
    struct leaver {
        void operator()(turnstile* left) const {
            const std::scoped_lock lock{left->mutex_};
            ++left->free_;
            left->changed_.notify_all();
        }
    };

public:
    /// Gives its place back when it is destroyed.
    using turn = std::unique_ptr<turnstile, leaver>;

    explicit turnstile(std::size_t places) : free_{places} {}

    /// Throws `store_error` after `longest`, or once `give_up` is raised.
    turn enter(std::chrono::milliseconds longest, const stop_flag* give_up) {
        const auto deadline = std::chrono::steady_clock::now() + longest;
        std::unique_lock lock{mutex_};
        const auto own = line_.emplace(line_.end());
        const auto is_next = [&] { return free_ > 0 && own == line_.begin(); };
        while (!is_next() && std::chrono::steady_clock::now() < deadline &&
               (give_up == nullptr || !give_up->is_raised())) {
            changed_.wait_for(lock, std::chrono::milliseconds{100});
        }
        const bool has_place = is_next();
        line_.erase(own);
        changed_.notify_all();
        if (!has_place) {
            throw store_error{"the store's connections are all in use, and none has come free in time"};
        }
        --free_;
        return turn{this};
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t free_;
    std::list<char> line_;  // A node for each thread that waits.
};

}  // namespace nextfire::detail
