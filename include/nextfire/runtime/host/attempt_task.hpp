#pragma once

#include <memory>
#include <utility>

namespace nextfire::detail {

/// What the executor is given. It names no attempt, but begins with the one that is first in the ready queue by then.
/// `Core` is the `scheduler_core`, which hears of it exactly once: when it is run, or destroyed unrun.
template <class Core>
class attempt_task {
public:
    static constexpr bool moves_quietly = true;

    explicit attempt_task(std::shared_ptr<Core> core) : core_{std::move(core)} {}
    attempt_task(attempt_task&&) noexcept = default;
    attempt_task& operator=(attempt_task&&) = delete;

    ~attempt_task() {
        if (core_) {
            core_->lose_task();
        }
    }

    /// Jobs' exceptions are caught further in. One of our own, for want of memory, would leave a slot held for good.
    void operator()() noexcept {  // NOLINT(bugprone-exception-escape)
        if (const std::shared_ptr<Core> core = std::move(core_)) {
            core->make_attempts(core);
        }
    }

private:
    std::shared_ptr<Core> core_;
};

}  // namespace nextfire::detail
