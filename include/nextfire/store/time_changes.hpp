#pragma once

#include <chrono>
#include <utility>
#include <vector>

#include <nextfire/runtime/policy/clock_step.hpp>

namespace nextfire::detail {

/// The steps of the clock, and the changes of zone, that stored jobs have yet to be aimed again for. The scheduler
/// notes them, and the thread of the rounds takes them. Used under the scheduler's lock.
class time_changes {
public:
    void note_new_zones() { has_new_zones_ = true; }

    /// The clock reads `now`, after a step of `size`. Every tick up to `settled` had been planned.
    void note_step(std::chrono::milliseconds size, instant settled, instant now) {
        const clock_step step = rewinds_.note(size, settled, now);
        if (std::chrono::abs(size) >= std::chrono::seconds{1}) {  // A nudge is not worth going over every job for.
            steps_.push_back(step);
        }
    }

    bool take_new_zones() { return std::exchange(has_new_zones_, false); }
    std::vector<clock_step> take_steps() { return std::exchange(steps_, {}); }

private:
    rewind_log rewinds_;
    std::vector<clock_step> steps_;
    bool has_new_zones_ = true;
};

}  // namespace nextfire::detail
