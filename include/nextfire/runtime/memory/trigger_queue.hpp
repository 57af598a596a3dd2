#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <nextfire/runtime/memory/job_table.hpp>
#include <nextfire/runtime/policy/clock_step.hpp>

namespace nextfire::detail {

/// Keeps a timer on every live trigger, for when its next run is planned. It knows nothing of runs.
class trigger_queue {
public:
    explicit trigger_queue(const job_table& jobs) : jobs_{&jobs} {}

    [[nodiscard]] instant next_due() const { return timers_.next_deadline().value_or(never); }

    void clear() { timers_ = {}; }

    /// Makes sure that arming `count` triggers cannot fail.
    void reserve(std::size_t count) { timers_.reserve_more(count); }

    /// Sets the trigger's timer for its `due`, or clears it if the trigger is not live.
    void arm(job& owner, armed_trigger& trigger) {
        disarm(trigger);
        if (trigger.due != never && owner.is_live(trigger)) {
            const auto index = static_cast<std::uint32_t>(&trigger - owner.triggers.data());
            const std::chrono::milliseconds jitter = owner.jitter();
            trigger.timer = timers_.push(saturating_add(trigger.due, jitter), {owner.id.slot, index});
            longest_jitter_ = (std::max)(longest_jitter_, jitter);
        }
    }

    void arm_all(job& owner) {
        for (armed_trigger& trigger : owner.triggers) {
            arm(owner, trigger);
        }
    }

    void disarm(armed_trigger& trigger) { timers_.cancel(std::exchange(trigger.timer, {})); }

    /// Gives the job the `edited` triggers, which have no timers yet. If `may_keep`, a trigger whose tick stays keeps
    /// its timer, and so its place among ties.
    void replace(job& owner, std::vector<armed_trigger> edited, bool may_keep) {
        owner.triggers.swap(edited);
        for (std::size_t index = 0; index < edited.size(); ++index) {
            armed_trigger* successor = index < owner.triggers.size() ? &owner.triggers[index] : nullptr;
            if (may_keep && successor && successor->due == edited[index].due && owner.is_live(*successor)) {
                successor->timer = edited[index].timer;
            } else {
                disarm(edited[index]);
            }
        }
        for (armed_trigger& trigger : owner.triggers) {
            if (!timers_.contains(trigger.timer)) {
                arm(owner, trigger);
            }
        }
    }

    /// Calls `on_due(job, trigger)` for up to `most` timers up to `horizon`, in order, those set meanwhile included.
    template <class Handler>
    std::size_t pop_due(instant horizon, std::size_t most, Handler on_due) {
        const auto call = [&](instant, address due) { on_due((*jobs_)[due.slot], trigger_at(due)); };
        return timers_.pop_due(horizon, call, most);
    }

    /// Calls `visit(job, trigger, bound)` in order of the timers, until it returns false. No trigger that it has yet
    /// to visit has a tick before `bound`.
    template <class Visitor>
    void each_in_order(Visitor visit) const {
        timers_.each_in_order([&](instant planned, address next) {
            return visit((*jobs_)[next.slot], trigger_at(next), planned - longest_jitter_);
        });
    }

    /// The wall clock was stepped by `size`, some time after it read `before`.
    void follow_step(std::chrono::milliseconds size, instant before, const time_context& at) {
        const clock_step step = rewinds_.note(size, (std::min)(before, next_due() - one_ms), at.now);
        jobs_->each([&](job& owner) {
            const clock_step own{size, saturating_add(step.restored, -owner.jitter())};
            for (armed_trigger& trigger : owner.triggers) {
                detail::follow_step(trigger, owner.is_live(trigger), own, at);
                // A timer that is there already is moved afterwards, which keeps its place among ties.
                if (!timers_.contains(trigger.timer) || trigger.due == never) {
                    arm(owner, trigger);
                }
            }
        });
        timers_.retime([this](instant, address timer) {
            return saturating_add(trigger_at(timer).due, (*jobs_)[timer.slot].jitter());
        });
    }

private:
    struct address {
        std::uint32_t slot;
        std::uint32_t trigger;
    };

    [[nodiscard]] armed_trigger& trigger_at(address place) const {
        return (*jobs_)[place.slot].triggers[place.trigger];
    }

    const job_table* jobs_;
    timer_queue<address> timers_;
    rewind_log rewinds_;
    std::chrono::milliseconds longest_jitter_{};
};

}  // namespace nextfire::detail
