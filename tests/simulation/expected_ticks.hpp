#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <set>

#include <nextfire/core/instant.hpp>

#include "expected_one_shot.hpp"

namespace simulation {

using nextfire::instant;
using std::chrono::milliseconds;

/// A plain model of one trigger that fires every `period`, by the wall clock or in elapsed time, until it is given a
/// one-shot. It lists the ticks that the scheduler owes an account of, and shares no code with it.
class expected_ticks {
public:
    milliseconds period{};
    bool is_elapsed = false;
    bool enabled = true;
    std::multiset<instant> owed;
    std::optional<expected_one_shot> one_shot;

    void reschedule(milliseconds new_period, bool elapsed, instant now) {
        period = new_period;
        is_elapsed = elapsed;
        origin_ = elapsed ? now : instant{};
        last_ = elapsed && last_ > now ? instant{} : last_;
        aim(now);
    }

    void reschedule_once(instant time, instant now, bool is_live) {
        if (!one_shot) {
            one_shot.emplace();
        }
        one_shot->schedule(time, now, is_live, owed);
    }

    /// The job has been resumed, or the trigger switched on.
    void release(instant now, bool is_live) {
        if (!is_live) {
            return;
        }
        if (one_shot) {
            one_shot->go_live(now, owed);
        } else {
            aim(now);
        }
    }

    /// Time has passed, and the wall clock was stepped as `follow` says.
    void move_clock(milliseconds step, instant now, instant restored, bool is_live) {
        if (one_shot) {
            one_shot->pass_time(now, is_live, owed);
            return;
        }
        if (is_live || is_elapsed) {
            follow(step, now, restored);
        }
        if (is_live) {
            pass_time(now);
        }
    }

    /// Whether `count` ticks from `first` to `last` were owed. They no longer are.
    bool settle(instant first, instant last, std::uint64_t count) {
        if (one_shot) {
            one_shot->settle_early(first, owed);
        }
        const milliseconds spacing = count > 1 ? (last - first) / static_cast<int>(count - 1) : milliseconds{0};
        for (int index = 0; index < static_cast<int>(count); ++index) {
            const auto tick = owed.find(first + index * spacing);
            if (tick == owed.end()) {
                return false;
            }
            owed.erase(tick);
        }
        return true;
    }

private:
    void aim(instant now) {
        last_ = last_ - now > tolerance() ? instant{} : last_;
        cursor_ = is_elapsed ? now : std::max(now, last_);
    }

    /// The wall clock was stepped by `step`, and reads `now`. The ticks up to `restored` came before a step back that
    /// this one puts right.
    void follow(milliseconds step, instant now, instant restored) {
        if (is_elapsed) {
            origin_ += step;
            cursor_ += step;
            last_ += step;
        } else if (-step > tolerance()) {
            cursor_ = std::min(cursor_, now);
            last_ = last_ > now ? instant{} : last_;
        } else {
            cursor_ = std::max(cursor_, restored);
        }
    }

    void pass_time(instant now) {
        for (instant tick = first_after(cursor_); tick <= now; tick += period) {
            owed.insert(tick);
            last_ = std::max(last_, tick);
        }
        cursor_ = std::max(cursor_, now);
    }

    /// A rule for every other hour is no all-day rule.
    [[nodiscard]] milliseconds tolerance() const {
        return is_elapsed || period > std::chrono::hours{1} ? std::chrono::minutes{180} : std::chrono::minutes{1};
    }

    [[nodiscard]] instant first_after(instant time) const {
        return origin_ + period * (std::max(time - origin_, milliseconds{0}) / period + 1);
    }

    instant origin_{};
    instant cursor_{};
    instant last_{};
};

}  // namespace simulation
