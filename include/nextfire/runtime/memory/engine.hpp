#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <nextfire/runtime/detail/job_draft.hpp>
#include <nextfire/runtime/memory/job_lifecycle.hpp>
#include <nextfire/runtime/policy/backfill.hpp>

namespace nextfire::detail {

/// The jobs and timers that live in memory. It works on one thread at a time, at the time that it is shown, and runs
/// none of the user's code: what should be run is left in the outbox. Its calls are those of `basic_scheduler`.
class engine final : public run_source {
public:
    /// Its runs' ids count down from `first_run_id`.
    engine(const scheduler_time& time, outbox& mail, zone fallback, std::int64_t first_run_id)
        : time_{&time},
          mail_{&mail},
          records_{time, mail},
          runs_{*this, time, mail, records_, first_run_id},
          lifecycle_{time, mail, fallback, jobs_, triggers_, records_, runs_} {}

    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;

    /// Adds jobs whose names differ, and writes their ids to `ids`: all of them or, if it fails or throws, none.
    result<void> add(std::span<job_draft> drafts, std::span<job_id> ids) {
        for (const job_draft& draft : drafts) {
            if (!draft.options->name.empty() && jobs_.find(draft.options->name)) {
                return name_in_use(draft.options->name);
            }
        }
        all_or_none(ids, [&] {
            for (std::size_t index = 0; index < drafts.size(); ++index) {
                job& added = jobs_.insert(*drafts[index].options);
                ids[index] = added.id;
                lifecycle_.set_up(added, drafts[index]);
            }
        });
        for (std::size_t index = 0; index < drafts.size(); ++index) {
            jobs_[ids[index].slot].work = std::move(drafts[index].work);
        }
        return {};
    }

    /// It moves from `work` only if it succeeds. A stopped scheduler gives a stale id.
    job_id add_timer(std::chrono::milliseconds span, job_function& work, job_kind kind) {
        static const job_options options{.history = 0};
        if (stage_ == scheduler_stage::stopped) {
            return {};
        }
        const instant due =
            span.count() > 0 ? (std::min)(saturating_add(time_->ceiling, span), never - one_ms) : time_->now;
        std::vector<armed_trigger> triggers{{{.due = due, .pace = pace::delay}}};
        triggers_.reserve(1);
        job& added = jobs_.insert(options);
        added.kind = kind;
        added.work = std::move(work);
        triggers_.replace(added, std::move(triggers), false);
        return added.id;
    }

    bool edit(job_id id, const job_edit& change) {
        job* owner = jobs_.find(id);
        if (owner == nullptr || !lifecycle_.apply(*owner, change)) {
            return false;
        }
        settle(*owner, owner->has_reached_max_runs());
        return true;
    }

    bool set_payload(job_id id, const std::string& payload) {
        return change_runs(jobs_.find(id), [&](job& owner) { owner.ensure_activity().payload = payload; });
    }

    /// Runs that have started go on, and the job is erased when they have ended.
    bool remove(job_id id) {
        return change_runs(jobs_.find(id), [this](job& owner) { call_off_job(owner); });
    }

    /// With no store to keep it, that is the same.
    bool release(job_id id) { return remove(id); }

    bool run_now(job_id id) {
        return change_runs(stage_ == scheduler_stage::open ? jobs_.find(id) : nullptr, [this](job& owner) {
            const zone place = zone_of_manual_run(owner.triggers, default_zone());
            runs_.admit(owner, {.at = time_->now, .kind = tick_kind::manual, .zone = place});
        });
    }

    bool cancel(job_id id) {
        return change_runs(jobs_.find(id), [this](job& owner) { runs_.cancel(owner, run_scope::all); });
    }

    std::optional<std::size_t> backfill(job_id id, instant from, instant to) {
        std::optional<std::size_t> count;
        change_runs(stage_ == scheduler_stage::open ? jobs_.find(id) : nullptr, [&](job& owner) {
            std::vector<tick> ticks = plan_backfill(owner.timing().triggers, from, to, lifecycle_.present()).value();
            count = ticks.size();
            runs_.backfill(owner, std::move(ticks));
        });
        return count;
    }

    void set_limit(const std::string& group, int limit) {
        runs_.set_limit(group, limit);
        runs_.fill_groups();
    }

    [[nodiscard]] const zone& default_zone() const { return lifecycle_.default_zone(); }

    /// Makes `fallback` the zone of the triggers that have none and, if `reload`, moves all to the newest zone data.
    void change_zones(const zone& fallback, bool reload) {
        // Ticks that are due belong to the old rules, and would otherwise be missed.
        if (is_driven_) {
            admit_due({time_->now, time_->now}, SIZE_MAX);
        }
        lifecycle_.change_zones(fallback, reload);
    }

    [[nodiscard]] std::optional<job_id> find(const std::string& name) const {
        const job* found = jobs_.find(name);
        return found ? std::optional{found->id} : std::nullopt;
    }

    [[nodiscard]] std::optional<std::string> name_of(job_id id) const {
        const job* owner = jobs_.find(id);
        return owner ? std::optional<std::string>{owner->name()} : std::nullopt;
    }

    [[nodiscard]] std::optional<job_status> status(job_id id) const {
        const job* owner = jobs_.find(id);
        return owner ? std::optional{status_of(*owner)} : std::nullopt;
    }

    [[nodiscard]] std::vector<job_status> statuses() const {
        std::vector<job_status> all;
        jobs_.each([&](const job& owner) {
            if (!owner.removed && owner.kind == job_kind::ordinary) {
                all.push_back(status_of(owner));
            }
        });
        return all;
    }

    [[nodiscard]] std::vector<trigger_status> triggers(job_id id) const {
        const job* owner = jobs_.find(id);
        return owner ? triggers_of(view_of(*owner)) : std::vector<trigger_status>{};
    }

    [[nodiscard]] std::vector<upcoming_fire> upcoming(std::size_t count) const {
        fire_merger merger{count, default_zone()};
        triggers_.each_in_order([&](const job& owner, const trigger_state& trigger, instant bound) {
            merger.add(view_of(owner), trigger);
            return merger.list_until(bound);
        });
        return merger.finish();
    }

    [[nodiscard]] std::vector<run_record> history(job_id id) const {
        const job* owner = jobs_.find(id);
        return owner && owner->activity ? owner->activity->history.records() : std::vector<run_record>{};
    }

    /// The job's runs that are not between two attempts. It works after `remove` too.
    [[nodiscard]] std::vector<const attempt*> attempts_of(job_id id) const {
        std::vector<const attempt*> found;
        if (const job* owner = jobs_.find_lingering(id); owner && owner->has_runs()) {
            for (const active_run& run : owner->activity->runs) {
                if (run.phase == run_phase::attempting) {
                    found.push_back(&run);
                }
            }
        }
        return found;
    }

    void mark_driven() { is_driven_ = true; }

    /// Makes ready the retries that are due, and admits about `most` of the ticks. False if none is left.
    bool admit_due(const due_time& time, std::size_t most) {
        runs_.start_retries(time.horizon);
        // A high priority has to overtake all that is due with it.
        most = jobs_.has_priorities() ? SIZE_MAX : most;
        const std::size_t count = triggers_.pop_due(time.horizon, most, [&](job& owner, armed_trigger& trigger) {
            if (admits(owner)) {
                fire(owner, trigger, time);
            }
        });
        runs_.fill_groups();
        return count == most;
    }

    /// For `drain`: a tick whose next attempt would come after `time` ends with its last failure.
    void give_up_retries_after(instant time) {
        latest_retry_ = time;
        jobs_.each([&](job& each) { change_runs(&each, [&](job& owner) { runs_.give_up_retries(owner, time); }); });
    }

    /// Last of all: gives up the user's code, which must not live as long as a stray task or token may.
    void clear() {
        jobs_.each([this](job& owner) { mail_->calls.dispose(std::move(owner.work)); });
        // Those destructors may still call the scheduler, so no timer may point into the table.
        triggers_.clear();
        jobs_ = {};
    }

    void follow_step(std::chrono::milliseconds size, instant before) override {
        triggers_.follow_step(size, before, lifecycle_.present());
        runs_.follow_step(size);
        latest_retry_ = latest_retry_ == never ? never : saturating_add(latest_retry_, size);
    }

    void follow_clock_setting() override { lifecycle_.follow_clock_setting(); }

    void enter_stage(scheduler_stage stage) override {
        stage_ = stage;
        if (stage < scheduler_stage::finishing) {
            return;
        }
        jobs_.each([this, is_stopped = stage == scheduler_stage::stopped](job& owner) {
            if (!is_stopped && owner.kind == job_kind::delay) {
                return;
            }
            runs_.cancel(owner, is_stopped ? run_scope::all : run_scope::not_started, stop_reason::interrupted);
            if (owner.kind != job_kind::ordinary) {
                call_off_job(owner);
            }
            lifecycle_.erase_if_done(owner);
        });
    }

    [[nodiscard]] instant next_due() const override { return (std::min)(triggers_.next_due(), runs_.next_retry()); }

    [[nodiscard]] std::size_t unfinished() const override { return runs_.size(); }

    std::optional<job_call> begin(attempt& queued, run& current) override {
        auto& starting = static_cast<active_run&>(queued);
        job& owner = *starting.owner;
        const bool was_finished = owner.has_reached_max_runs();
        if (!runs_.begin(starting, current)) {
            settle(owner, was_finished);
            return std::nullopt;
        }
        current.job = owner.id;
        if (owner.name_key) {
            current.job_name = *owner.name_key;
        }
        if (!owner.activity->payload.empty()) {
            current.payload = owner.activity->payload;
        }
        return job_call{&owner.work, owner.options->timeout};
    }

    void finish(attempt& over, attempt_result&& ended) override {
        auto& run = static_cast<active_run&>(over);
        change_runs(run.owner, [&](const job& owner) {
            const bool may_go_on = stage_ < scheduler_stage::finishing && !owner.removed &&
                                   (!ended.has_failed() || !is_switched_off(run.tick, owner.paused, owner.triggers));
            runs_.finish(run, std::move(ended), may_go_on, latest_retry_);
        });
    }

    void refuse(attempt& queued, reported_end why) override {
        auto& run = static_cast<active_run&>(queued);
        change_runs(run.owner, [&](const job&) { runs_.call_off(run, std::move(why)); });
    }

    checkpoint_writer checkpoint(attempt& started, std::string_view text) override {
        static_cast<active_run&>(started).between_attempts.edit().checkpoint = text;
        return {};
    }

private:
    [[nodiscard]] bool admits(const job& owner) const {
        return stage_ == scheduler_stage::open || (stage_ != scheduler_stage::stopped && owner.kind == job_kind::delay);
    }

    [[nodiscard]] job_view<armed_trigger> view_of(const job& owner) const {
        return {owner.id, owner.name(), owner.triggers, *owner.options, owner.load(), owner.paused, admits(owner)};
    }

    [[nodiscard]] job_status status_of(const job& owner) const {
        const bool is_driven = is_driven_ && stage_ != scheduler_stage::stopped;
        if (!owner.activity) {
            return detail::status_of(view_of(owner), {}, 0, is_driven);
        }
        const auto is_held = [](const active_run& run) { return run.phase == run_phase::held; };
        const auto held = std::count_if(owner.activity->runs.begin(), owner.activity->runs.end(), is_held);
        return detail::status_of(view_of(owner), owner.activity->history.counts(), static_cast<std::uint64_t>(held),
                                 is_driven);
    }

    /// If `add_jobs` throws, takes back the jobs whose ids it has written, and their events.
    template <class Adder>
    void all_or_none(std::span<const job_id> ids, Adder add_jobs) {
        const std::size_t events_before = mail_->events.size();
        try {
            add_jobs();
        } catch (...) {
            // Backwards, so that the free places are left in the order they had.
            for (std::size_t index = ids.size(); index-- > 0;) {
                if (job* added = jobs_.find(ids[index])) {
                    triggers_.replace(*added, {}, false);
                    jobs_.erase(*added);
                }
            }
            mail_->events.resize(events_before);
            throw;
        }
    }

    void fire(job& owner, armed_trigger& trigger, const due_time& time) {
        std::variant<tick, tick_stretch> taken =
            take_due(trigger, *owner.options, owner.jitter(), time, default_zone());
        triggers_.arm(owner, trigger);
        if (tick* due = std::get_if<tick>(&taken)) {
            runs_.admit(owner, std::move(*due));
        } else {
            records_.missed(owner, std::get<tick_stretch>(taken));
        }
        lifecycle_.follow_max_runs(owner, false);
        lifecycle_.erase_if_done(owner);
    }

    void call_off_job(job& owner) {
        jobs_.retire(owner);
        triggers_.arm_all(owner);
        runs_.cancel(owner, run_scope::not_started);
    }

    /// Calls `change(*owner)`, which may admit or end its ticks, and does what follows. False if there is no such job.
    template <class Change>
    bool change_runs(job* owner, Change change) {
        if (owner) {
            const bool was_finished = owner->has_reached_max_runs();
            change(*owner);
            settle(*owner, was_finished);
        }
        return owner != nullptr;
    }

    /// This may be the end of the job.
    void settle(job& owner, bool was_finished) {
        runs_.fill_slots(owner);
        runs_.fill_groups();
        lifecycle_.follow_max_runs(owner, was_finished);
        lifecycle_.erase_if_done(owner);
    }

    const scheduler_time* time_;
    outbox* mail_;
    job_table jobs_;
    trigger_queue triggers_{jobs_};
    recorder records_;
    run_table runs_;
    job_lifecycle lifecycle_;
    scheduler_stage stage_ = scheduler_stage::open;
    instant latest_retry_ = never;
    bool is_driven_ = false;
};

}  // namespace nextfire::detail
