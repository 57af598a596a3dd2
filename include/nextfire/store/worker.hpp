#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/host/scheduler_core.hpp>
#include <nextfire/store/agenda.hpp>
#include <nextfire/store/checkpoint.hpp>
#include <nextfire/store/claimed_runs.hpp>
#include <nextfire/store/failure_watch.hpp>
#include <nextfire/store/listings.hpp>
#include <nextfire/store/round_tracker.hpp>
#include <nextfire/store/time_changes.hpp>

namespace nextfire::detail {

/// A member's side of its rounds: it decides when one is wanted, hands out the runs that it claims, and collects their
/// ends for the next. It never calls the database. Used under the scheduler's lock.
class worker final : public run_source {
public:
    /// The last two must last until `close`.
    worker(scheduler_core& core, const zone& fallback, std::weak_ptr<database> store, const lease& own,
           const listings& code)
        : core_{&core}, zone_{fallback}, database_{std::move(store)}, lease_{&own}, code_{&code} {}

    [[nodiscard]] failure_watch& failures() { return failures_; }
    [[nodiscard]] time_changes& changes() { return time_changes_; }
    [[nodiscard]] const claimed_runs& runs() const { return runs_; }
    [[nodiscard]] bool has_put_off_ends() const { return ends_.has_put_off(); }
    [[nodiscard]] bool was_driven() const { return agenda_.is_driven(); }
    [[nodiscard]] bool is_looping() const { return agenda_.is_looping(); }

    [[nodiscard]] time_context present() const {
        const scheduler_time& time = core_->time();
        return {time.now, time.ceiling, zone_, time.is_set};
    }

    void set_zone(const zone& fallback) {
        zone_ = fallback;
        time_changes_.note_new_zones();
        hear(news::chores);
    }

    void set_other_members(std::size_t working) { agenda_.set_other_members(working); }

    void hear(unsigned bits) {
        agenda_.hear(bits);
        wakeup_.notify_one();
    }

    /// Acts on what a transaction of this member's has left, apart from its news.
    void take_in(commit_effects committed) {
        runs_.heed(committed.stops);
        if (rounds_.began()) {
            stops_during_round_.insert(stops_during_round_.end(), committed.stops.begin(), committed.stops.end());
        }
        for (event& happened : committed.events) {
            happened.job =
                is_stored(happened.job) ? code_->id_of(row_of_id(happened.job), happened.job_name) : job_id{};
            core_->mail().events.push_back(std::move(happened));
        }
        wakeup_.notify_one();
    }

    void ask_for(std::int64_t job) {
        agenda_.ask_for(job);
        wakeup_.notify_one();
    }

    void drive(drive_mode mode, instant horizon, busy_spell busy) {
        agenda_.drive(mode, horizon, busy);
        // With a manual clock, real time says nothing of how much has happened since the last call.
        if (mode == drive_mode::once && is_manual() && core_->stage() == scheduler_stage::open) {
            agenda_.pursue(news::all);
            pacer_.pause_until({});
            request_round();
        }
        if (is_busy()) {
            wakeup_.notify_one();
        }
    }

    /// Makes the next round come at once, even if the last has failed.
    void request_round() {
        not_before_ = {};
        rounds_.request();
        wakeup_.notify_one();
    }

    /// Whether a round is under way or wanted. While the store fails it is not, since waiting would be no use.
    [[nodiscard]] bool is_busy() const {
        return is_open_ && core_->time().is_set &&
               (rounds_.is_requested() ||
                (!failures_.is_failing() && (rounds_.began() || has_awaited_ends() || has_work())));
    }

    /// Waits until `is_done()`, or the worker is idle.
    template <class Condition>
    void await(scheduler_lock& held, std::chrono::milliseconds limit, Condition is_done) {
        wakeup_.notify_one();
        rounds_.await(held, limit, [&] { return !is_busy() || is_done(); });
    }

    /// Waits until the ends so far have been saved, and the runs that calls have asked for claimed.
    void await_saved(scheduler_lock& held, std::chrono::milliseconds limit) {
        if (const std::uint64_t goal = rounds_.last_to_await(has_awaited_work()); goal > rounds_.ended()) {
            await(held, limit, [&] { return rounds_.ended() >= goal; });
        }
        if (ends_.has_fresh_put_off()) {
            await(held, end_queue::patience, [this] { return !rounds_.began() && !ends_.has_fresh_put_off(); });
        }
    }

    /// Whether a thread that is in `await` will publish what the worker leaves.
    [[nodiscard]] bool has_waiters() const { return rounds_.has_waiters(); }

    /// Sleeps until a round is wanted. Gives nothing once `should_end()`, and no round is requested.
    template <class Condition>
    std::optional<round_plan> next_round(scheduler_lock& held, Condition should_end) {
        for (core_->observe(); !wants_round(); core_->observe()) {
            rounds_.wake_waiters();
            if (should_end()) {
                return std::nullopt;
            }
            wakeup_.wait_for(held, time_to_sleep());
        }
        return plan_round();
    }

    void finish_round(round_plan& plan, round_result done) {
        rounds_.end();
        failures_.succeed(store_use::work);
        reconciles_ = false;
        has_said_leaving_ = has_said_leaving_ || plan.says_leaving;
        clock_lead_ = done.clock_lead;
        failures_.note_clock_lead(clock_lead_, std::chrono::seconds{is_manual() ? 0 : 5});
        agenda_.pursue(done.left);
        if (done.has_planned) {
            agenda_.set_next_due(done.next_due);
        }
        if (done.is_contended && plan.ends.empty() && done.claims.empty() && !rounds_.is_requested()) {
            not_before_ = real_clock::now() + std::chrono::milliseconds{2};
        }
        take_in({.events = events_for_unsaved(plan, done, core_->time().now)});
        ends_.keep_put_off(std::move(plan.ends), done.fates);
        runs_.heed(done.stops);
        if (!done.lost.empty()) {
            runs_.lose([&](const claimed_run& run) { return done.lost.contains(run.id()); });
        }
        take_in(std::move(done.after));
        start_claims(plan, done);
    }

    void fail_round(round_plan& plan, std::string_view cause) {
        rounds_.end();
        failures_.fail(store_use::work, cause);
        reconciles_ = true;
        not_before_ = real_clock::now() + retry_period;
        agenda_.put_back(plan);
        ends_.give_back(std::move(plan.ends));
    }

    /// Acts on a lease that has run out, and on a database that is slow to answer.
    void watch() {
        if (const std::uint64_t lapses = lease_->lapses(); lapses != std::exchange(lapses_, lapses)) {
            runs_.lose([](const claimed_run&) { return true; });
            has_said_leaving_ = false;
            wakeup_.notify_one();
        }
        if (lease_->is_in_doubt()) {
            failures_.fail(store_use::lease, "the lease could not be renewed in time");
        } else if (rounds_.began() && real_clock::now() - *rounds_.began() > 2 * lease_->length() / 3) {
            failures_.fail(store_use::work, "the database has not answered for most of a lease");
        }
        rounds_.wake_waiters();
    }

    /// From now on it does nothing.
    void close() { is_open_ = false; }

    void follow_step(std::chrono::milliseconds size, instant before) override {
        if (is_open_ && !lease_->is_shared()) {  // A shared store goes by its own clock.
            time_changes_.note_step(size, (std::min)(before, agenda_.planned_until()), core_->time().now);
        }
        hear(news::due | news::chores);
    }

    void follow_clock_setting() override {
        time_changes_.take_steps();  // For stored jobs, the time between is downtime.
        hear(news::all);
    }

    void enter_stage(scheduler_stage stage) override {
        agenda_.enter_stage(stage, core_->time().now);
        if (stage == scheduler_stage::stopped) {
            runs_.interrupt_all();
        } else if (stage == scheduler_stage::finishing) {
            runs_.release_queued_before((real_clock::time_point::max)());
        }
        wakeup_.notify_one();
    }

    /// Only a host that polls has to come back for the store's sake.
    [[nodiscard]] instant next_due() const override {
        if (agenda_.is_looping() || failures_.is_failing(store_use::work) || !core_->time().is_set) {
            return never;
        }
        constexpr std::chrono::milliseconds about_a_round{5};
        return rounds_.began() && !is_manual() ? core_->time().now + about_a_round : agenda_.next_due();
    }

    [[nodiscard]] std::size_t unfinished() const override {
        return runs_.size() + (is_busy() || has_put_off_ends() ? 1 : 0);
    }

    std::optional<job_call> begin(attempt& queued, run& current) override {
        if (lease_->lapses() != lapses_) {
            watch();
            return std::nullopt;
        }
        const std::optional<job_call> call =
            runs_.begin(static_cast<claimed_run&>(queued), core_->time().now - clock_lead_, zone_, current);
        if (!call) {
            wakeup_.notify_one();
        }
        return call;
    }

    void finish(attempt& over, attempt_result&& ended) override {
        const bool is_first = !ends_.has_new();
        runs_.finish(static_cast<claimed_run&>(over), std::move(ended));
        if (is_first || runs_.queued() == 0) {
            wakeup_.notify_one();
        }
    }

    /// A stored run is kept, whatever an executor does.
    void refuse(attempt& queued, reported_end why) override {
        runs_.refuse(static_cast<claimed_run&>(queued), std::move(why));
        pacer_.pause_until(is_manual() && !agenda_.is_looping() ? (real_clock::time_point::max)()
                                                                : real_clock::now() + retry_period);
        wakeup_.notify_one();
    }

    checkpoint_writer checkpoint(attempt& started, std::string_view text) override {
        run_row& row = static_cast<claimed_run&>(started).claim.row;
        row.set_checkpoint(text);
        const std::chrono::milliseconds patience = lease_->length() * (is_manual() ? 0 : 2);
        return pending_checkpoint{database_, row.tick.id, *row.member, row.tick.attempts, text, patience};
    }

private:
    static constexpr std::chrono::milliseconds retry_period{250};

    /// Claimed runs wait this long for a worker.
    static constexpr std::chrono::milliseconds longest_queued{250};

    [[nodiscard]] bool is_manual() const { return core_->clock().manual() != nullptr; }

    /// Whether claims are spaced out in real time, for the sake of other members and of suspects.
    [[nodiscard]] bool is_paced() const { return !is_manual() || agenda_.is_looping(); }

    [[nodiscard]] worker_load load() const {
        return {core_->executor().concurrency, core_->attempts().calls(), runs_.queued()};
    }

    [[nodiscard]] std::size_t room() const {
        const bool shares = !agenda_.is_alone() && agenda_.is_looping();
        return (std::max)(pacer_.room(load(), shares, real_clock::now()), agenda_.asked());
    }

    [[nodiscard]] bool has_awaited_ends() const { return ends_.has_new() || ends_.has_fresh_put_off(); }
    [[nodiscard]] bool has_awaited_work() const { return has_awaited_ends() || agenda_.asked() > 0; }

    [[nodiscard]] bool must_say_leaving() const {
        return core_->stage() != scheduler_stage::open && !has_said_leaving_ && lease_->has_joined();
    }

    [[nodiscard]] bool has_work() const {
        unsigned steps = agenda_.steps(core_->time().now);
        steps &= runs_.size() > 0 ? news::all : ~news::stops;
        steps &= (steps & news::ready) != 0 && room() > 0 ? news::all : ~news::ready;
        steps &= pacer_.may_try_suspect(load(), real_clock::now()) ? news::all : ~news::suspects;
        return steps != 0 || must_say_leaving() || !code_->to_publish().empty();
    }

    bool wants_round() {
        const real_clock::time_point now = real_clock::now();
        if (now >= next_look_) {
            // Behind the notifications is a slow poll, which also shows an outage within the lease.
            next_look_ = now + (std::min)(lease_->length() / 4, std::chrono::milliseconds{1000});
            agenda_.hear(is_paced() ? news::all : news::stops);
        }
        if (load().calling >= load().concurrency && is_paced()) {
            runs_.release_queued_before(now - longest_queued);
        }
        if (!core_->time().is_set || now < not_before_) {
            rounds_.drop_request();
            return false;
        }
        const bool has_batch = ends_.should_save(runs_.queued() == 0 || has_waiters(), now);
        return rounds_.is_requested() || has_batch || failures_.is_failing(store_use::work) || has_work();
    }

    [[nodiscard]] std::chrono::microseconds time_to_sleep() const {
        const real_clock::time_point now = real_clock::now();
        if (now < not_before_) {
            return bounded_us(not_before_ - now);
        }
        std::chrono::microseconds span = bounded_us(next_look_ - now);
        if (const instant due = agenda_.next_due(); agenda_.is_looping() && due > core_->time().now) {
            span = (std::min)(span, is_manual() ? std::chrono::milliseconds{2} : core_->time_until(due));
        }
        // Nothing tells it when a worker is free again, or a pause is over.
        const bool is_held_up = (agenda_.steps(core_->time().now) & (news::ready | news::suspects)) != 0;
        return is_held_up || !ends_.empty() || runs_.queued() > 0
                   ? (std::min<std::chrono::microseconds>)(span, end_queue::longest_unsaved / 4)
                   : span;
    }

    round_plan plan_round() {
        rounds_.begin(has_awaited_work());
        round_plan plan{.at = present(),
                        .own = {lease_->member(), code_->lanes()},
                        .ends = ends_.take(),
                        .room = room(),
                        .may_try_suspect = pacer_.may_try_suspect(load(), *rounds_.began()) && was_driven() &&
                                           core_->stage() == scheduler_stage::open,
                        .reconciles = reconciles_,
                        .ends_if_locked = is_paced() ? if_locked::skip : if_locked::wait,
                        .says_leaving = must_say_leaving(),
                        .wants_all_events = core_->mail().has_listener,
                        .lapses = lease_->lapses()};
        for (const run_end& end : plan.ends) {
            if (end.row.job) {
                agenda_.follow(*end.row.job);
            }
        }
        agenda_.take(plan);
        if ((plan.news & news::stops) != 0 || plan.reconciles) {
            plan.own_claims = runs_.ids();
        }
        return plan;
    }

    void start_claims(const round_plan& plan, round_result& done) {
        const real_clock::time_point now = real_clock::now();
        if (done.has_claimed) {
            pacer_.note_claim(plan.room, done.claims.size(), now);
        }
        const bool may_start =
            core_->stage() < scheduler_stage::finishing && lease_->lapses() == plan.lapses && !lease_->is_in_doubt();
        for (claim& taken : done.claims) {
            const job_id job = taken.row.job ? code_->id_of(*taken.row.job, taken.row.job_name) : job_id{};
            listings::shared_work work = code_->work_for(taken.row);
            claimed_run& run = runs_.add(std::move(taken), std::move(work), job, now);
            const run_row& row = run.claim.row;
            if (!may_start || !run.work) {
                runs_.withdraw(run, end_kind::released);
            } else if (done.is_trial && is_paced()) {
                pacer_.note_trial(row.tick.id, plan_trial(row.crashes, crash_limit(run.retry()), row.crowd), now);
            }
        }
        runs_.heed(std::exchange(stops_during_round_, {}));
    }

    scheduler_core* core_;
    zone zone_;
    std::weak_ptr<database> database_;
    const lease* lease_;
    const listings* code_;
    agenda agenda_;
    claim_pacer pacer_;
    end_queue ends_;
    claimed_runs runs_{*this, core_->time(), core_->mail(), pacer_, ends_};
    failure_watch failures_{core_->time(), core_->mail()};
    time_changes time_changes_;

    std::condition_variable wakeup_;
    round_tracker rounds_;
    std::vector<std::pair<run_id, stop_request>> stops_during_round_;  // It may be claiming those very runs.
    real_clock::time_point next_look_;
    real_clock::time_point not_before_;
    std::chrono::milliseconds clock_lead_{};
    std::uint64_t lapses_ = 0;
    bool reconciles_ = false;
    bool has_said_leaving_ = false;
    bool is_open_ = true;
};

}  // namespace nextfire::detail
