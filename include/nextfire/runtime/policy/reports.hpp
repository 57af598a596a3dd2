#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/job_status.hpp>
#include <nextfire/runtime/policy/edit.hpp>

// What a dashboard asks of a job. Nothing here changes one.
namespace nextfire::detail {

/// What a report needs to know of one job. `Trigger` is, or derives from, a `trigger_state`.
template <class Trigger>
struct job_view {
    job_id id;
    std::string_view name;
    const std::vector<Trigger>& triggers;
    const job_options& options;
    const job_load& load;
    bool paused;
    bool is_armed;  ///< False if its scheduler admits no more ticks.

    /// The trigger's next tick, if it is to have one.
    [[nodiscard]] std::optional<instant> next_fire(const trigger_state& trigger) const {
        const bool is_live = is_armed && trigger.enabled && is_active(paused, options, load);
        return is_live && trigger.due != never ? std::optional{trigger.due} : std::nullopt;
    }
};

/// `held` is how many of the runs that have a slot wait for their group.
template <class Trigger>
job_status status_of(const job_view<Trigger>& job, const counts& ended, std::uint64_t held, bool is_driven) {
    job_status status{.id = job.id,
                      .name = std::string{job.name},
                      .state = is_driven ? job_state::waiting : job_state::idle,
                      .counts = ended,
                      .running = static_cast<std::size_t>(job.load.running - held),
                      .waiting = static_cast<std::size_t>(job.load.waiting + job.load.backfill_waiting + held)};
    for (const trigger_state& trigger : job.triggers) {
        const std::optional<instant> next = job.next_fire(trigger);
        status.next_fire = next && *next < status.next_fire.value_or(never) ? next : status.next_fire;
    }
    if (job.paused) {
        status.state = job_state::paused;
    } else if (status.running > 0) {
        status.state = job_state::running;
    } else if (held == 0 && (has_reached_max_runs(job.options, job.load) || has_no_fire_left(job.triggers))) {
        status.state = job_state::finished;
    }
    return status;
}

template <class Trigger>
std::vector<trigger_status> triggers_of(const job_view<Trigger>& job) {
    std::vector<trigger_status> all;
    all.reserve(job.triggers.size());
    for (const trigger_state& trigger : job.triggers) {
        all.push_back({std::string{trigger.name()}, trigger.when, trigger.enabled, job.next_fire(trigger)});
    }
    return all;
}

/// Merges the ticks of any number of triggers, in order, until it has `wanted` of them.
class fire_merger {
public:
    fire_merger(std::size_t wanted, const zone& fallback) : wanted_{wanted}, zone_{fallback} {}

    /// The job's name and the trigger must stay where they are until `finish`.
    template <class Trigger>
    void add(const job_view<Trigger>& job, const trigger_state& trigger) {
        if (const std::optional<instant> next = job.next_fire(trigger)) {
            heads_.emplace(*next, source{job.id, job.name, &trigger});
            if (job.options.max_runs != unlimited) {
                runs_left_.try_emplace(job.id, static_cast<std::uint64_t>(job.options.max_runs) - job.load.admitted);
            }
        }
    }

    /// Call when no trigger still to be added has a tick before `time`. Returns whether more ticks are wanted.
    bool list_until(instant time) {
        while (fires_.size() < wanted_ && !heads_.empty() && heads_.begin()->first <= time) {
            const auto [at, from] = *heads_.begin();
            heads_.erase(heads_.begin());
            if (take_run(from.job)) {
                fires_.push_back({at, from.job, std::string{from.job_name}, std::string{from.trigger->name()}});
                if (const instant next = from.trigger->next_after(at, zone_); next != never) {
                    heads_.emplace(next, from);
                }
            }
        }
        return fires_.size() < wanted_;
    }

    std::vector<upcoming_fire> finish() {
        list_until(never);
        return std::move(fires_);
    }

private:
    struct source {
        job_id job;
        std::string_view job_name;
        const trigger_state* trigger;
    };

    /// False if the job will have reached `max_runs`.
    bool take_run(job_id job) {
        const auto left = runs_left_.find(job);
        if (left == runs_left_.end() || left->second == 0) {
            return left == runs_left_.end();
        }
        --left->second;
        return true;
    }

    std::size_t wanted_;
    zone zone_;
    std::multimap<instant, source> heads_;
    std::map<job_id, std::uint64_t> runs_left_;
    std::vector<upcoming_fire> fires_;
};

/// The zone that a manual run is told of: that of the job's first trigger.
template <class Trigger>
zone zone_of_manual_run(const std::vector<Trigger>& triggers, const zone& fallback) {
    return triggers.empty() ? fallback : triggers.front().when.own_zone().value_or(fallback);
}

}  // namespace nextfire::detail
