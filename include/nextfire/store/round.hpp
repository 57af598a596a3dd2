#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <nextfire/store/claims.hpp>
#include <nextfire/store/ends.hpp>
#include <nextfire/store/groups.hpp>
#include <nextfire/store/recovery.hpp>

// A round is one transaction of a member's worker. It saves the ends of one batch of runs, plans what is due, and
// claims the next batch, all for one commit. Only a large batch of ends gets a transaction of its own.
namespace nextfire::detail {

/// What a round is to do, as decided under the scheduler's lock.
struct round_plan {
    time_context at{};  ///< By the member's own clock.
    abilities own{};
    std::vector<run_end> ends{};
    unsigned news = 0;                   ///< The steps to take, besides any that the round itself gives cause for.
    std::optional<due_time> plans{};     ///< None if no more ticks are to go out.
    std::optional<claim_scope> scope{};  ///< None if nothing is to be claimed.
    std::size_t room = 0;                ///< For claims.
    bool may_try_suspect = false;
    std::vector<claim_id> own_claims{};          ///< All of them, if `news::stops` or `reconciles` needs that.
    bool reconciles = false;                     ///< A commit failed, and may have claimed runs all the same.
    if_locked ends_if_locked = if_locked::wait;  ///< An end that is skipped comes back for the next round.
    bool says_leaving = false;
    bool wants_all_events = false;
    std::uint64_t lapses = 0;  ///< Of the member's lease, so far.
};

struct round_result {
    std::vector<end_fate> fates{};  ///< Of the plan's `ends`.
    std::vector<claim> claims{};
    bool has_claimed = false;   ///< Whether it asked for `room` ready runs.
    bool is_trial = false;      ///< Whether it claimed a suspect instead.
    std::set<claim_id> lost{};  ///< Those of the plan's `own_claims` that are no longer the member's.
    std::vector<std::pair<run_id, stop_request>> stops{};  ///< What has been asked of the others.
    bool has_planned = false;
    std::optional<instant> next_due{};       ///< If it has planned. By the member's own clock.
    unsigned left = 0;                       ///< News that it has not dealt with.
    bool is_contended = false;               ///< Some of that is in another member's hands just now.
    std::chrono::milliseconds clock_lead{};  ///< Of the member's clock over the database's; never negative.
    commit_effects after{};
};

/// What the member is to hear of the attempts whose ends the round has not saved. After a commit that failed, such an
/// end was most likely saved by that commit.
inline std::vector<event> events_for_unsaved(const round_plan& plan, const round_result& done, instant now) {
    const bool were_saved = plan.reconciles && plan.lapses == 0;
    std::vector<event> events;
    for (std::size_t index = 0; index < plan.ends.size(); ++index) {
        const run_end& end = plan.ends[index];
        if (done.fates[index] == end_fate::refused && end.kind == end_kind::attempted && !end.has_told_of_lease) {
            events.push_back(change_set::event_about(were_saved ? event_kind::ended : event_kind::lease_lost, end.row,
                                                     record_of(end.row.tick, end.result, end.row.failures), now));
            events.back().message =
                were_saved ? "" : "this member lost its lease, and its result for the run is not stored";
        }
    }
    return events;
}

/// Takes the steps of one round that follow the saving of its ends.
class store_round {
public:
    store_round(transaction& store, const round_plan& plan, planner& ticks)
        : store_{&store},
          plan_{&plan},
          planner_{&ticks},
          at_{agreed(store, plan.at)},
          pending_steps_{plan.news & ~news::chores} {
        result_.clock_lead = plan.at.now - at_.now;
    }

    /// Commits.
    round_result run() {
        if (plan_->says_leaving) {
            store_->query("UPDATE nextfire_members SET leaving = 1 WHERE id = $1", {plan_->own.member});
            store_->tell(news::chores);
        }
        release_unknown_claims();
        check_own_claims();
        plan_due();
        fill_groups();
        claim_runs();
        collect_news();
        result_.left = pending_steps_;
        store_->tell(told_);
        result_.after = store_->commit();
        result_.left |= result_.after.news & news::groups;
        return std::move(result_);
    }

private:
    /// Whether `step` has anything to do. The caller is then to do it.
    bool take(unsigned step) {
        collect_news();
        return (std::exchange(pending_steps_, pending_steps_ & ~step) & step) != 0;
    }

    void collect_news() {
        const unsigned heard = store_->take_news();
        told_ |= heard;
        pending_steps_ |= heard & ~(news::stops | news::chores);
    }

    void release_unknown_claims() {
        if (!plan_->reconciles) {
            return;
        }
        std::set<claim_id> known(plan_->own_claims.begin(), plan_->own_claims.end());
        for (const run_end& end : plan_->ends) {
            known.emplace(end.row.tick.id, end.row.tick.attempts);  // It may have been put off.
        }
        std::vector<run_end> unknown;
        for (run_row& run : runs_claimed_by(*store_, plan_->own.member)) {
            if (!known.contains({run.tick.id, run.tick.attempts})) {
                unknown.push_back({std::move(run), end_kind::released});
            }
        }
        end_saver{*store_, at_, unknown}.save();
    }

    /// Finds which of the member's runs have been asked to stop, or taken from it.
    void check_own_claims() {
        if (!take(news::stops)) {
            return;
        }
        sql_table known;
        for (const auto& [id, attempt] : plan_->own_claims) {
            known.add({id, plan_->own.member, attempt});
        }
        result_.lost.insert(plan_->own_claims.begin(), plan_->own_claims.end());
        for (const sql_table::row& row : store_->query_each(
                 "SELECT id, attempt, stop FROM nextfire_runs WHERE id = $1 AND member = $2 AND attempt = $3", known)) {
            result_.lost.erase({{row[0].integer}, static_cast<int>(row[1].integer)});
            if (const std::optional<stop_request> stop = read_stop(row[2])) {
                result_.stops.emplace_back(run_id{row[0].integer}, *stop);
            }
        }
    }

    void plan_due() {
        if (!plan_->plans || !take(news::due)) {
            return;
        }
        const due_time time{(std::min)(plan_->plans->horizon, at_.now), at_.now, plan_->plans->busy};
        const bool has_more = planner_->plan(*store_, plan_->own, at_, time);
        take(news::due);
        result_.has_planned = true;
        if (has_more) {
            pending_steps_ |= news::due;
        } else if (const std::optional<instant> next = planner::next_due(*store_, plan_->own)) {
            // What is due, and was not planned, is locked by another member. That is about to see to it.
            constexpr std::chrono::milliseconds soon{10};
            result_.next_due = plan_->at.now + (*next <= time.horizon ? soon : *next - at_.now);
        }
    }

    void fill_groups() {
        if (!plan_->scope) {
            return;
        }
        if (take(news::groups) && take_group_changes(*store_)) {
            pending_steps_ |= news::groups;
        }
        if (const std::set<std::string> touched = store_->take_touched_groups(); !touched.empty()) {
            result_.is_contended = !group_filler{*store_, touched}.fill();
        }
    }

    void claim_runs() {
        if (!plan_->scope) {
            return;
        }
        claimer taker{*store_, plan_->own, at_.now};
        if (plan_->may_try_suspect && take(news::suspects)) {
            result_.claims = taker.claim_suspect();
            result_.is_trial = !result_.claims.empty();
            pending_steps_ |= result_.is_trial ? news::suspects : 0U;
        }
        if (!result_.is_trial && plan_->room > 0 && take(news::ready)) {
            result_.claims = taker.claim_ready(plan_->room, *plan_->scope);
            result_.has_claimed = true;
            pending_steps_ |= result_.claims.size() == plan_->room ? news::ready : 0U;
        }
    }

    transaction* store_;
    const round_plan* plan_;
    planner* planner_;
    time_context at_;  // By the time that the member and the database agree on.
    unsigned pending_steps_;
    unsigned told_ = 0;
    round_result result_;
};

}  // namespace nextfire::detail
