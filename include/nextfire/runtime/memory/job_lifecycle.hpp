#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <nextfire/runtime/detail/job_draft.hpp>
#include <nextfire/runtime/memory/run_table.hpp>
#include <nextfire/runtime/memory/trigger_queue.hpp>

namespace nextfire::detail {

/// Changes what the engine's jobs are: it sets them up, carries out what `policy/` makes of an edit or a new zone, and
/// erases them. It keeps the scheduler's zone.
class job_lifecycle {
public:
    job_lifecycle(const scheduler_time& time, outbox& mail, zone fallback, job_table& jobs, trigger_queue& triggers,
                  recorder& records, run_table& runs)
        : time_{&time},
          mail_{&mail},
          zone_{fallback},
          jobs_{&jobs},
          triggers_{&triggers},
          records_{&records},
          runs_{&runs} {}

    [[nodiscard]] time_context present() const { return {time_->now, time_->ceiling, zone_, time_->is_set}; }

    [[nodiscard]] const zone& default_zone() const { return zone_; }

    /// Gives a job that has just been inserted its triggers.
    void set_up(job& added, const job_draft& draft) {
        added.paused = !draft.options->enabled;
        if (draft.call && !draft.call->payload.empty()) {
            added.ensure_activity().payload = draft.call->payload;
        }
        std::vector<tick_stretch> missed;
        added.triggers.reserve(draft.triggers.size());
        for (const trigger& given : draft.triggers) {
            const auto key = static_cast<std::uint32_t>(added.triggers.size());
            added.triggers.push_back(as_unarmed(new_trigger(given, key, context_of(added), missed)));
        }
        triggers_->arm_all(added);
        records_->missed(added, missed);
        records_->warn_if_spent(added);
    }

    /// False if the edit names a trigger that the job lacks.
    /// All that may throw before the job changes comes first, so that a failure leaves it as it was.
    bool apply(job& owner, const job_edit& change) {
        job_timing timing = owner.timing();
        const std::optional<edit_effects> effects = apply_edit(timing, change, *owner.options, owner.load(), present());
        if (!effects) {
            return false;
        }
        std::vector<armed_trigger> edited;
        edited.reserve(timing.triggers.size());
        for (trigger_state& trigger : timing.triggers) {
            edited.push_back(as_unarmed(std::move(trigger)));
        }
        triggers_->reserve(edited.size());
        const std::chrono::milliseconds jitter = owner.jitter();
        if (const auto* update = std::get_if<update_edit>(&change)) {
            jobs_->set_options(owner, *update->options);
        }
        owner.paused = timing.paused;
        triggers_->replace(owner, std::move(edited), owner.jitter() == jitter);
        follow_up(owner, *effects);
        return true;
    }

    void change_zones(const zone& fallback, bool reload) {
        const zone before = std::exchange(zone_, fallback);
        jobs_->forget_shared();
        each_trigger([&](job& owner, armed_trigger& trigger, std::vector<tick_stretch>& missed) {
            if (reload || trigger.when.needs_zone()) {
                note_offset(trigger, before);
                trigger.when = reload ? jobs_->share(trigger.when.reloaded()) : trigger.when;
                follow_zone(trigger, context_of(owner), missed);
            }
        });
    }

    void follow_clock_setting() {
        each_trigger([this](job& owner, armed_trigger& trigger, std::vector<tick_stretch>& missed) {
            if (trigger.pace == pace::wall || trigger.pace == pace::mixed) {
                aim_anew(trigger, std::nullopt, context_of(owner), missed);
            }
        });
    }

    /// Arms or disarms the job, if whether it has reached `max_runs` has changed.
    void follow_max_runs(job& owner, bool was_finished) {
        const bool is_finished = owner.has_reached_max_runs();
        if (was_finished && !is_finished) {
            apply(owner, revive_edit{});
        } else if (is_finished && !was_finished) {
            triggers_->arm_all(owner);
        }
    }

    /// A job that was removed, or a timer that is spent, goes when its last run has ended.
    void erase_if_done(job& owner) {
        const bool is_spent_timer =
            owner.kind != job_kind::ordinary &&
            (owner.triggers.empty() || has_no_fire_left(owner.triggers) || owner.has_reached_max_runs());
        if ((owner.removed || is_spent_timer) && !owner.has_runs()) {
            mail_->calls.dispose(jobs_->erase(owner));
        }
    }

private:
    [[nodiscard]] edit_context context_of(const job& owner) const {
        const bool has_ticks = is_active(owner.paused, *owner.options, owner.load());
        return {owner.options, present(), has_ticks, has_ticks};
    }

    armed_trigger as_unarmed(trigger_state trigger) {
        trigger.when = jobs_->share(std::move(trigger.when));
        return {std::move(trigger)};
    }

    void follow_up(job& owner, const edit_effects& effects) {
        records_->missed(owner, effects.missed);
        if (effects.has_new_schedule) {
            records_->warn_if_spent(owner);
        }
        if (effects.switches_off) {
            const bool was_finished = owner.has_reached_max_runs();
            runs_->cancel(owner, run_scope::switched_off);
            follow_max_runs(owner, was_finished);
        }
    }

    /// Calls `visit(job, trigger, missed)` for every trigger, and then arms those that it has aimed anew.
    template <class Visitor>
    void each_trigger(Visitor visit) {
        jobs_->each([&](job& owner) {
            const bool was_spent = has_no_fire_left(owner.triggers);
            std::vector<tick_stretch> missed;
            for (armed_trigger& trigger : owner.triggers) {
                const instant before = trigger.due;
                visit(owner, trigger, missed);
                if (trigger.due != before) {
                    triggers_->arm(owner, trigger);
                }
            }
            records_->missed(owner, missed);
            if (!was_spent && !owner.removed) {
                records_->warn_if_spent(owner);
            }
            erase_if_done(owner);
        });
    }

    const scheduler_time* time_;
    outbox* mail_;
    zone zone_;
    job_table* jobs_;
    trigger_queue* triggers_;
    recorder* records_;
    run_table* runs_;
};

}  // namespace nextfire::detail
