#pragma once

#include <chrono>
#include <mutex>
#include <thread>

// In a burst of short jobs every thread wants the scheduler's lock nearly all the time. If they block on it, each
// release makes a system call and moves the engine to another core's cache, which triples the cost of a run. So a
// thread that meets another there sleeps for a moment, and they take long turns.
namespace nextfire::detail {

/// Sleeps for about the time of a turn. Windows has no sleep so short, and there this only yields.
inline void sleep_one_turn() {
#if defined(_WIN32)
    std::this_thread::yield();
#else
    std::this_thread::sleep_for(std::chrono::microseconds{50});
#endif
}

/// Takes the lock after a job. In a burst, it blocks on it only after several tries.
inline void relock(std::unique_lock<std::mutex>& lock, bool is_burst) {
    constexpr int most_tries = 8;
    for (int tries = 0; is_burst && tries < most_tries; ++tries) {
        if (lock.try_lock()) {
            return;
        }
        sleep_one_turn();
    }
    lock.lock();
}

}  // namespace nextfire::detail
