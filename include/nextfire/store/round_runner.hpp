#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/membership.hpp>
#include <nextfire/store/reaiming.hpp>

namespace nextfire::detail {

/// Carries out the rounds that the worker wants, and the chores before them. One thread uses it, with no lock held.
class round_runner {
public:
    explicit round_runner(membership& member) : member_{&member} {}

    /// Throws if the store fails.
    round_result run(round_plan& plan) {
        unsigned left = 0;
        round_result done = retrying_conflicts([&] {
            member_->publish_listings();
            if (plan.reconciles) {
                await_earlier_claims();
            }
            if (plan.plans && (plan.news & news::chores) != 0) {
                left |= do_chores(plan);
            }
            if (plan.plans) {
                left |= reaim(plan);
            }
            return transact(plan);
        });
        done.left |= left;
        return done;
    }

private:
    /// A commit that timed out may still be under way, as when it waits for a standby, and its claims would not show
    /// yet. Whatever claims holds a share of the member's row until it ends.
    void await_earlier_claims() {
        transaction store = member_->begin(transaction_kind::write, true);
        store.query("SELECT 1 FROM nextfire_members WHERE id = $1 {for_update}", {member_->lease().member()});
        store.commit();
    }

    round_result transact(const round_plan& plan) {
        constexpr std::size_t least_saved_apart = 200;
        transaction store = begin(plan);
        end_saver ends{store, agreed(store, plan.at), plan.ends, plan.ends_if_locked};
        // A job that is due must be planned after its end is saved, and while its row is still this member's.
        if (plan.ends.size() >= least_saved_apart && member_->lease().is_shared() && !plan.reconciles &&
            !ends.has_due_job()) {
            return transact_in_two(plan, store, ends);
        }
        std::vector<end_fate> fates = ends.save();
        round_result done = store_round{store, plan, planner_}.run();
        done.fates = std::move(fates);
        return done;
    }

    /// A server gives each connection one core, so a large batch of ends is saved beside the rest of the round.
    round_result transact_in_two(const round_plan& plan, transaction& first, end_saver& ends) try {
        std::vector<end_fate> fates;
        std::future<commit_effects> saving = std::async([&] {
            fates = ends.save();
            return first.commit();
        });
        transaction second = begin(plan);
        round_result done = store_round{second, plan, planner_}.run();
        const commit_effects saved = saving.get();
        done.fates = std::move(fates);
        done.left |= saved.news;
        done.after.events.insert(done.after.events.begin(), saved.events.begin(), saved.events.end());
        done.after.stops.insert(done.after.stops.end(), saved.stops.begin(), saved.stops.end());
        return done;
    } catch (const store_error& failure) {
        throw store_error{failure.what()};  // Not as a conflict, to be tried again: one half may have committed.
    }

    /// What is claimed under a lease that has run out is anybody's, so that is a conflict.
    transaction begin(const round_plan& plan) {
        transaction store = member_->begin(transaction_kind::write, true);
        if (!store.facts().has_lease) {
            store.commit();
            member_->lease().renew();
            throw store_error{"this member's lease has run out", true};
        }
        if (plan.wants_all_events) {
            store.keep_all_events();
        }
        return store;
    }

    /// Gives the news that calls for another round.
    unsigned do_chores(round_plan& plan) {
        scheduler_lock held = member_->core().lock();
        has_new_zones_ = member_->worker()->changes().take_new_zones() || has_new_zones_;
        for (const clock_step& step : member_->worker()->changes().take_steps()) {
            reaimer_.note_step(step);
        }
        held.unlock();

        std::set<std::string> known = known_handlers_;
        known.insert(plan.own.handlers.begin(), plan.own.handlers.end());
        bool has_more = false;
        const other_members others =
            member_->transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
                check_times(store, at);
                report_missing_handlers(store, known, at.now);
                has_more = prune_history(store, at.now);
                return read_other_members(store, plan.own.member, member_->lease().is_shared());
            });
        known_handlers_ = std::move(known);
        has_new_zones_ = false;
        const std::size_t working = member_->remove_dead_members(others);
        follow_members(plan, !others.gone.empty());
        plan.news = (plan.news | (others.gone.empty() ? 0U : news::all)) & ~news::chores;

        held.lock();
        member_->worker()->set_other_members(working);
        return has_more ? news::chores : 0U;
    }

    void check_times(transaction& store, const time_context& at) {
        if (has_new_zones_) {
            reaimer_.check_zones(store, at.zone);
        }
        const instant now = store.facts().database_time.value_or(at.now);
        if (reaimer_.should_check_clock(store.facts(), now)) {
            reaimer_.check_clock(store, now);
        }
        departures_seen_ = store.facts().departures;
    }

    /// When a member has gone, or this one can run more than it could.
    void follow_members(round_plan& plan, bool has_removed) {
        if (!has_removed && departures_followed_ == departures_seen_ && handlers_followed_ == plan.own.handlers) {
            return;
        }
        member_->transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
            relist(store, at, plan.own.member);
            touch_all_groups(store);
            return true;
        });
        departures_followed_ = departures_seen_;
        handlers_followed_ = plan.own.handlers;
        plan.news |= news::due | news::groups | news::ready;
    }

    void relist(transaction& store, const time_context& at, std::int64_t member) {
        for (const std::string& name : jobs_to_relist(store, member)) {
            scheduler_lock held = member_->core().lock();
            const std::shared_ptr<const listed_job> own = member_->code().job_named(name);
            held.unlock();
            if (own) {
                const given_job given = own->as_given();
                static_cast<void>(job_definer{store, at, if_stored::adopt}.define({&given, 1}));
            }
        }
    }

    /// Gives the news that calls for another round.
    unsigned reaim(round_plan& plan) {
        if (!reaimer_.has_work()) {
            return 0;
        }
        transaction store = member_->begin(transaction_kind::write);
        time_context at = plan.at;
        at.now = at.ceiling = store.facts().database_time.value_or(at.now);
        reaimer_.advance(store, at);
        plan.news |= news::due;
        if (reaimer_.is_following_step()) {
            plan.plans.reset();
        }
        return reaimer_.has_work() ? news::due : 0U;
    }

    membership* member_;
    planner planner_;
    reaimer reaimer_;
    bool has_new_zones_ = false;
    std::set<std::string> known_handlers_;  // Its own, and those whose lack it has reported.
    std::int64_t departures_seen_ = 0;
    std::optional<std::int64_t> departures_followed_;
    std::vector<std::string> handlers_followed_;
};

}  // namespace nextfire::detail
