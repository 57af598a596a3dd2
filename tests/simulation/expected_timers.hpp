#pragma once

#include <algorithm>
#include <chrono>
#include <list>
#include <optional>

#include <nextfire/nextfire.hpp>

#include "chance.hpp"

namespace simulation {

/// Sets and edits the timers of `after` and `delay`, and checks that each ends once, when it should.
class expected_timers {
public:
    expected_timers(const nextfire::manual_clock& clock, chance& dice) : clock_{clock}, dice_{&dice} {}

    /// One move. The scheduler must have been polled since the clock last moved.
    void act(nextfire::basic_scheduler& jobs) {
        if (timers_.size() < 3) {
            add(jobs);
            return;
        }
        const auto chosen = dice_->place_in(timers_);
        if (chosen->has_ended() || dice_->below(8) == 0) {
            jobs.remove(chosen->id);
            retired_.splice(retired_.end(), timers_, chosen);
        } else {
            edit(jobs, *chosen);
        }
    }

    void note(const nextfire::event& event) {
        for (timer& each : timers_) {
            each.ends += event.kind == nextfire::event_kind::ended && event.job == each.id ? 1 : 0;
        }
    }

    /// After a poll: the first promise that a timer has broken, if any has.
    const char* audit() {
        for (timer& each : timers_) {
            const bool is_due = each.wall_due ? clock_.now() >= *each.wall_due : clock_.steady_now() >= each.steady_due;
            each.has_come = each.has_come || is_due;
            if (each.has_edited_itself) {
                continue;
            }
            if (each.ends > 1 || each.calls > 1 || (each.ends + each.calls > 0 && !each.has_come)) {
                return "a timer ends once, and only if its time has come";
            }
            if (is_due && !each.is_held() && !each.has_ended()) {
                return "a timer that is due and not held back has ended";
            }
            if (each.is_held() && !each.wall_due && each.has_ended()) {
                return "a timer that is held back waits";
            }
        }
        return nullptr;
    }

    /// Once the scheduler has stopped: whether the callback of each `delay` was called exactly once.
    bool has_ended_each_delay_once() {
        retired_.splice(retired_.end(), timers_);
        return std::all_of(retired_.begin(), retired_.end(),
                           [](const timer& each) { return !each.is_delay || each.calls == 1; });
    }

private:
    struct timer {
        nextfire::job_id id{};
        bool is_delay = false;
        std::chrono::milliseconds steady_due{};
        std::optional<nextfire::instant> wall_due{};  ///< Once an edit has given it a one-shot.
        bool paused = false;
        bool switched_off = false;
        bool has_come = false;
        bool has_edited_itself = false;  ///< From its callback. Its later ticks are not modelled.
        int calls = 0;
        int ends = 0;

        [[nodiscard]] bool is_held() const { return paused || switched_off; }

        /// A delay that goes well has no event.
        [[nodiscard]] bool has_ended() const { return (is_delay ? calls : ends) > 0; }
    };

    std::chrono::milliseconds any_span() {
        using namespace std::chrono_literals;
        return dice_->one_of<std::chrono::milliseconds>({1ms, 30s, 10min, 3h});
    }

    void add(nextfire::basic_scheduler& jobs) {
        const std::chrono::milliseconds span = any_span();
        timer& added = timers_.emplace_back();
        added.is_delay = dice_->below(2) == 0;
        added.steady_due = clock_.steady_now() + span;
        const auto callback = [this, &jobs, &added](bool completed) {
            ++added.calls;
            if (completed && dice_->below(4) == 0) {
                added.has_edited_itself = true;
                edit(jobs, added);
            }
        };
        added.id = added.is_delay ? jobs.delay(span, callback) : jobs.after(span, [callback] { callback(true); });
    }

    void edit(nextfire::basic_scheduler& jobs, timer& edited) {
        const std::size_t roll = dice_->below(6);
        if (roll == 0 || (roll > 3 && edited.paused)) {
            edited.paused = !edited.paused;
            edited.paused ? jobs.pause(edited.id) : jobs.resume(edited.id);
        } else if (roll == 1 || (roll > 3 && edited.switched_off)) {
            if (jobs.enable(edited.id, "", edited.switched_off)) {
                edited.switched_off = !edited.switched_off;
            }
        } else if (roll == 2) {
            jobs.cancel(edited.id);
        } else if (roll == 3) {
            jobs.set_payload(edited.id, "text");
        } else {
            move(jobs, edited, roll == 4);
        }
    }

    void move(nextfire::basic_scheduler& jobs, timer& moved, bool by_update) {
        const nextfire::instant time = clock_.now() + any_span();
        const nextfire::trigger wanted{.name = dice_->one_of({"", "moved"}), .when = nextfire::once(time)};
        if (by_update ? jobs.update(moved.id, {wanted}, {}) : jobs.reschedule(moved.id, wanted.when)) {
            moved.wall_due = time;
            moved.has_come = false;
        }
    }

    nextfire::manual_clock clock_;
    chance* dice_;
    std::list<timer> timers_;
    std::list<timer> retired_;
};

}  // namespace simulation
