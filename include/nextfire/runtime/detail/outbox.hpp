#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <nextfire/runtime/event.hpp>
#include <nextfire/runtime/job_callable.hpp>

// Whatever decides under the scheduler's lock runs none of the user's code. It leaves that in the outbox.
namespace nextfire::detail {

/// The attempts that wait for a worker: by higher priority, then in the order they came.
///
/// For each there is a task that the executor holds, or one that it is owed. A task starts whichever attempt is first
/// when it runs, so a high priority overtakes the tasks that the executor has queued already.
class ready_queue {
public:
    /// The executor is to hold at most `most_tasks` that have not begun.
    explicit ready_queue(std::size_t most_tasks) : most_tasks_{most_tasks} {}

    void push(attempt_key key, int priority) {
        if (!is_closed_) {
            levels_[priority].push_back(key);
            ++size_;
            ++without_task_;
        }
    }

    /// The attempt to start next. Its key is stale if it was called off meanwhile.
    std::optional<attempt_key> pop_first() {
        if (size_ == 0) {
            return std::nullopt;
        }
        const auto level = first_level();
        const attempt_key key = level->second.front();
        level->second.pop_front();
        --size_;
        if (level->second.empty() && levels_.size() > 1) {
            levels_.erase(level);
        }
        return key;
    }

    /// The attempt that would start last: the one to give up when the executor has refused a task.
    std::optional<attempt_key> pop_last() {
        // NOLINTNEXTLINE(modernize-loop-convert): <ranges> is slow to compile.
        for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
            if (!level->second.empty()) {
                const attempt_key key = level->second.back();
                level->second.pop_back();
                --size_;
                return key;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::size_t size() const { return size_; }

    [[nodiscard]] bool needs_tasks() const { return without_task_ > 0 && tasks_ < most_tasks_; }

    /// Whether more attempts wait than the executor may hold tasks.
    [[nodiscard]] bool is_backed_up() const { return size_ > most_tasks_; }

    /// How many tasks to give the executor now. The caller must do so.
    std::size_t take_tasks_owed(std::size_t most) {
        const std::size_t count = (std::min)({most, without_task_, most_tasks_ - tasks_});
        without_task_ -= count;
        tasks_ += count;
        return count;
    }

    /// One of those tasks has begun, or was destroyed.
    void note_task_gone() { --tasks_; }

    /// The executor could not take `count` of them just now.
    void owe_again(std::size_t count) {
        tasks_ -= count;
        without_task_ = (std::min)(without_task_ + count, size_);
    }

    /// Lets a task that has made its attempt stand in for one that is still owed. False if none is.
    bool reuse_task() {
        if (without_task_ == 0) {
            return false;
        }
        --without_task_;
        return true;
    }

    /// The scheduler has stopped, so nothing is to start, and the executor may soon be gone.
    void close() {
        is_closed_ = true;
        levels_.clear();
        size_ = without_task_ = 0;
    }

private:
    using level_map = std::map<int, std::deque<attempt_key>, std::greater<>>;

    /// The only level stays when it runs empty, so that steady work allocates nothing.
    level_map::iterator first_level() {
        while (levels_.begin()->second.empty()) {
            levels_.erase(levels_.begin());
        }
        return levels_.begin();
    }

    level_map levels_;
    std::size_t size_ = 0;
    std::size_t without_task_ = 0;
    std::size_t tasks_ = 0;  // Those with the executor that have not begun.
    std::size_t most_tasks_;
    bool is_closed_ = false;
};

/// The user's code, other than jobs and the event handler, that is to be called or destroyed.
struct deferred_calls {
    std::vector<task> to_call;
    std::vector<task> unwanted_callbacks;
    std::vector<job_function> unwanted_work;
    std::vector<std::shared_ptr<const job_function>> unwanted_shared_work;
    bool wakes_host = false;  ///< Call the `on_wakeup` handler.

    [[nodiscard]] bool empty() const {
        return to_call.empty() && unwanted_callbacks.empty() && unwanted_work.empty() && unwanted_shared_work.empty() &&
               !wakes_host;
    }

    void dispose(job_function work) {
        if (!work.is_inert()) {
            unwanted_work.push_back(std::move(work));
        }
    }

    void dispose(std::shared_ptr<const job_function> work) {
        if (work.use_count() == 1) {
            unwanted_shared_work.push_back(std::move(work));
        }
    }
};

/// All that is to be done once the lock is released.
struct outbox {
    ready_queue ready;
    deferred_calls calls{};
    std::vector<event> events{};
    bool has_listener = false;  ///< If not, only the events that are problems are worth posting.

    [[nodiscard]] bool has_deliveries() const { return !events.empty() || !calls.empty(); }
};

}  // namespace nextfire::detail
