#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/run_source.hpp>
#include <nextfire/runtime/memory/job.hpp>

namespace nextfire::detail {

/// Accounts for what becomes of ticks: in the counts, the history and the events.
class recorder {
public:
    recorder(const scheduler_time& time, outbox& mail) : time_{&time}, mail_{&mail} {}

    void ended(job& owner, const tick& over, run_record&& record) {
        account(owner, std::move(record), over.id, over.trigger_name);
    }

    void missed(job& owner, const tick_stretch& ticks) {
        account(owner, record_of(ticks, time_->now), {}, ticks.trigger_name);
    }

    void missed(job& owner, const std::vector<tick_stretch>& stretches) {
        for (const tick_stretch& ticks : stretches) {
            missed(owner, ticks);
        }
    }

    void started(const active_run& run) {
        if (is_listened_to(*run.owner)) {
            post(event_kind::started, *run.owner, record_of(run.tick, outcome::succeeded, run.last_started_at),
                 run.tick.id);
        }
    }

    void retrying(const active_run& run, const run_record& failure) {
        post(event_kind::retrying, *run.owner, failure, run.tick.id);
    }

    /// Says so if the job has triggers and none of them will fire.
    void warn_if_spent(const job& owner) {
        if (has_no_fire_left(owner.triggers)) {
            post(event_kind::no_fire_left, owner, {}, {}).message = no_fire_left_message;
        }
    }

private:
    /// A delay is part of some other job's run, and no news in itself.
    [[nodiscard]] bool is_listened_to(const job& owner) const {
        return mail_->has_listener && owner.kind != job_kind::delay;
    }

    void account(job& owner, run_record&& record, run_id id, const shared_name& trigger) {
        if (is_listened_to(owner) || is_problem(record)) {
            post(event_kind::ended, owner, record, id);
        }
        owner.ensure_activity().history.add(std::move(record), trigger,
                                            static_cast<std::size_t>(owner.options->history));
    }

    event& post(event_kind kind, const job& owner, const run_record& record, run_id id) {
        return mail_->events.emplace_back(event{kind, time_->now, owner.id, std::string{owner.name()}, record, {}, id});
    }

    const scheduler_time* time_;
    outbox* mail_;
};

}  // namespace nextfire::detail
