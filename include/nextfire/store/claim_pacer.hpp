#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>

#include <nextfire/runtime/policy/crashes.hpp>
#include <nextfire/store/lease.hpp>
#include <nextfire/store/planner.hpp>

namespace nextfire::detail {

/// What a member's workers are doing.
struct worker_load {
    std::size_t concurrency = 1;
    std::size_t calling = 0;  ///< Jobs that are being called, stored or not.
    std::size_t queued = 0;   ///< Claimed runs that have not started.

    [[nodiscard]] std::size_t free() const { return concurrency - (std::min)(concurrency, calling + queued); }
};

/// Decides how many runs a member claims, and when.
///
/// It claims what it has workers for. While runs end at once and more wait, it claims four for each that has ended, to
/// spare commits. In a fleet it takes new work in steps that double, so that the others get their share of slow runs.
class claim_pacer {
public:
    /// `shares` is whether other members are to be left some.
    [[nodiscard]] std::size_t room(const worker_load& load, bool shares, real_clock::time_point now) const {
        if (now < paused_until_ || (trial_ && now < trial_->others_at)) {
            return 0;
        }
        const std::size_t replacing = has_backlog_ ? ends_ : 0;
        const std::size_t wanted =
            shares ? (std::min)(load.free(), replacing + (now >= next_step_at_ ? step_ : 0)) : load.free();
        const std::size_t credit = has_backlog_ ? 4 * quick_ends_ : 0;
        return (std::min)(wanted + credit - (std::min)(credit, load.queued), batch_size);
    }

    [[nodiscard]] bool may_try_suspect(const worker_load& load, real_clock::time_point now) const {
        return load.free() > 0 && now >= paused_until_ && (!trial_ || now >= trial_->suspects_at);
    }

    void note_claim(std::size_t asked, std::size_t got, real_clock::time_point now) {
        constexpr std::chrono::milliseconds step_period{25};
        has_backlog_ = got >= asked;
        ends_ = quick_ends_ = 0;
        if (!has_backlog_) {
            step_ = first_step;
            next_step_at_ = {};
        } else if (now >= next_step_at_) {
            step_ = (std::min)(2 * step_, batch_size);
            next_step_at_ = now + step_period;
        }
    }

    void note_trial(run_id suspect, const trial_times& times, real_clock::time_point now) {
        trial_ = {suspect, now + times.from_all, now + times.from_suspects};
    }

    /// `duration` is that of the attempt, if there was one.
    void note_end(run_id id, std::optional<std::chrono::milliseconds> duration) {
        if (trial_ && trial_->suspect == id) {
            trial_.reset();
        }
        if (duration) {
            ++ends_;
            quick_ends_ = *duration <= std::chrono::milliseconds{1} ? quick_ends_ + 1 : 0;
        }
    }

    /// For when the executor has refused a run: claiming it again at once would only spin.
    void pause_until(real_clock::time_point time) { paused_until_ = time; }

private:
    static constexpr std::size_t first_step = 2;

    /// The suspect that was started last, while it runs.
    struct trial {
        run_id suspect;
        real_clock::time_point others_at;
        real_clock::time_point suspects_at;
    };

    bool has_backlog_ = false;    // The last claim got all that it asked for.
    std::size_t ends_ = 0;        // Since then.
    std::size_t quick_ends_ = 0;  // The last of those, in a row, that took next to no time.
    std::size_t step_ = first_step;
    real_clock::time_point next_step_at_;
    real_clock::time_point paused_until_;
    std::optional<trial> trial_;
};

}  // namespace nextfire::detail
