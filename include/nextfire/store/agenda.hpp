#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include <nextfire/runtime/detail/run_source.hpp>
#include <nextfire/runtime/detail/stored_jobs.hpp>
#include <nextfire/store/round.hpp>

namespace nextfire::detail {

/// Knows which steps of a round a member has cause to take, and which it may, given how its scheduler is driven.
///
/// Under a loop, all news is acted on at once. Otherwise news from outside is only noted until the next `poll`, and a
/// scheduler that has never been driven runs nothing but what its own calls ask for.
class agenda {
public:
    /// News from a call, a client or another member.
    void hear(unsigned bits) {
        noted_ |= bits;
        pursue(loop_end_ ? noted_ : noted_ & news::stops);
    }

    /// News that needs no `poll`.
    void pursue(unsigned bits) {
        urgent_ |= bits;
        noted_ &= ~bits;
    }

    void drive(drive_mode mode, instant horizon, busy_spell busy) {
        if (stage_ != scheduler_stage::open) {
            return;
        }
        if (mode == drive_mode::resting) {
            rest(horizon);
            return;
        }
        (mode == drive_mode::looping ? loop_end_ : polled_until_) = horizon;
        busy_ = busy;
        followed_.clear();
        pursue(noted_);
    }

    /// A call has asked for a run of the job.
    void ask_for(std::int64_t job) {
        asked_.insert(job);
        follow(job);
    }

    /// A run of the job has ended here, so the next in its line may be ready.
    void follow(std::int64_t job) {
        if (stage_ != scheduler_stage::open || !is_driven()) {
            followed_.insert(job);
        }
    }

    void enter_stage(scheduler_stage stage, instant now) {
        if (stage_ == scheduler_stage::open) {
            rest(now);
            closed_at_ = now;
            pursue(news::chores | news::groups | news::ready);
        }
        stage_ = stage;
    }

    void set_next_due(std::optional<instant> time) { next_due_ = time; }
    void set_other_members(std::size_t working) { is_alone_ = working == 0; }

    [[nodiscard]] bool is_driven() const { return loop_end_ || polled_until_; }
    [[nodiscard]] bool is_looping() const { return loop_end_.has_value(); }
    [[nodiscard]] bool is_alone() const { return is_alone_; }
    [[nodiscard]] std::size_t asked() const { return stage_ < scheduler_stage::finishing ? asked_.size() : 0; }

    /// When a loop next has cause to plan, or a host to poll.
    [[nodiscard]] instant next_due() const {
        if (stage_ != scheduler_stage::open) {
            return never;
        }
        return noted_ != 0 && !is_looping() ? long_ago : next_due_.value_or(never);
    }

    /// The time up to which every tick has been planned, as far as is known.
    [[nodiscard]] instant planned_until() const { return next_due_.value_or(never) - one_ms; }

    /// The steps that it has cause to take at `now`, and may.
    [[nodiscard]] unsigned steps(instant now) const {
        unsigned allowed = news::stops;
        if (is_driven() && stage_ != scheduler_stage::stopped) {
            allowed |= news::due | news::chores | (stage_ == scheduler_stage::open ? news::suspects : 0U);
        }
        if (may_claim()) {
            allowed |= news::groups | news::ready;
        }
        const bool is_due = next_due_ && *next_due_ <= horizon(now);
        return (urgent_ | (is_due ? news::due : 0U) | (asked() > 0 ? news::groups | news::ready : 0U)) & allowed;
    }

    /// Fills in what the round is to do. If that fails, `put_back` its plan.
    void take(round_plan& plan) {
        plan.news = steps(plan.at.now);
        if (is_driven() && stage_ != scheduler_stage::stopped) {
            plan.plans = {horizon(plan.at.now), plan.at.now, busy_};
        }
        if (may_claim()) {
            plan.scope = scope();
        }
        // A claim for the jobs that were asked for says nothing about the others.
        urgent_ &= ~plan.news | (asked_.empty() ? 0U : news::ready);
        asked_.clear();
    }

    void put_back(const round_plan& plan) { pursue(plan.news | news::due | news::groups | news::ready); }

private:
    void rest(instant now) {
        if (loop_end_) {
            polled_until_ = (std::min)(*std::exchange(loop_end_, std::nullopt), now);
        }
    }

    [[nodiscard]] instant horizon(instant now) const {
        return (std::min)(now, (std::max)(loop_end_.value_or(long_ago), polled_until_.value_or(long_ago)));
    }

    /// While it drains, a member sees to the ticks that were admitted before. But if others go on, it leaves them all
    /// except those in line behind its own.
    [[nodiscard]] bool takes_any_job() const { return is_driven() && (stage_ == scheduler_stage::open || is_alone_); }

    [[nodiscard]] bool may_claim() const {
        return stage_ < scheduler_stage::finishing && (takes_any_job() || !asked_.empty() || !followed_.empty());
    }

    [[nodiscard]] claim_scope scope() const {
        claim_scope chosen{.takes_one_offs = stage_ == scheduler_stage::open, .until = closed_at_};
        if (!asked_.empty() || !takes_any_job()) {
            chosen.only_jobs = asked_.empty() ? followed_ : asked_;
        }
        return chosen;
    }

    scheduler_stage stage_ = scheduler_stage::open;
    unsigned urgent_ = 0;
    unsigned noted_ = news::all;
    std::optional<instant> loop_end_;
    std::optional<instant> polled_until_;
    instant closed_at_ = never;
    busy_spell busy_;
    std::optional<instant> next_due_;
    bool is_alone_ = true;
    std::set<std::int64_t> asked_;
    std::set<std::int64_t> followed_;
};

}  // namespace nextfire::detail
