#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <nextfire/runtime/detail/run_source.hpp>
#include <nextfire/store/claim_pacer.hpp>
#include <nextfire/store/claims.hpp>
#include <nextfire/store/end_queue.hpp>
#include <nextfire/store/ends.hpp>

namespace nextfire::detail {

/// A stored run, from its claim to the end of its attempt.
struct claimed_run : attempt {
    using attempt::attempt;

    detail::claim claim{};
    std::shared_ptr<const job_function> work{};
    job_id job{};  ///< As callers know it.
    real_clock::time_point claimed_at{};
    bool has_told_of_lease = false;
    std::list<claimed_run>::iterator place{};

    [[nodiscard]] claim_id id() const { return {claim.row.tick.id, claim.row.tick.attempts}; }

    /// Of its job, or its own if it is a one-off.
    [[nodiscard]] const retry_policy& retry() const {
        return claim.options ? claim.options->retry : claim.row.rules.retry;
    }
    [[nodiscard]] std::optional<timespan> timeout() const {
        return claim.options ? claim.options->timeout : claim.row.rules.timeout;
    }
};

/// The runs that a member has claimed, until their ends go to its `end_queue`. Used under the scheduler's lock.
class claimed_runs {
public:
    claimed_runs(run_source& source, const scheduler_time& time, outbox& mail, claim_pacer& pacer, end_queue& ends)
        : source_{&source}, time_{&time}, mail_{&mail}, pacer_{&pacer}, ends_{&ends} {}

    [[nodiscard]] std::size_t size() const { return runs_.size(); }
    [[nodiscard]] std::size_t queued() const { return queued_; }
    [[nodiscard]] const std::list<claimed_run>& all() const { return runs_; }

    [[nodiscard]] std::vector<claim_id> ids() const {
        std::vector<claim_id> all;
        all.reserve(runs_.size());
        for (const claimed_run& run : runs_) {
            all.push_back(run.id());
        }
        return all;
    }

    /// Queues the run's attempt.
    claimed_run& add(claim taken, std::shared_ptr<const job_function> work, job_id job, real_clock::time_point now) {
        if (spare_.empty()) {
            spare_.emplace_front(*source_);
        }
        claimed_run& run = spare_.front();
        run.place = spare_.begin();
        runs_.splice(runs_.end(), spare_, run.place);
        run.claim = std::move(taken);
        run.work = std::move(work);
        run.job = job;
        run.claimed_at = now;
        run.has_told_of_lease = false;
        run.queue(mail_->ready, run.claim.row.priority);
        ++queued_;
        return run;
    }

    /// A worker is about to call the job, at `now` by the store's time. Nothing if the run has passed its deadline.
    std::optional<job_call> begin(claimed_run& run, instant now, const zone& fallback, nextfire::run& current) {
        run_row& row = run.claim.row;
        if (has_passed_its_deadline(run.claim, now)) {
            withdraw(run, end_kind::called_off, outcome::missed);
            return std::nullopt;
        }
        --queued_;
        row.tick.zone = row.zone_name.empty() ? fallback : zone::locate(row.zone_name).value_or(fallback);
        describe(row.tick, time_->now, current);
        current.iteration = (std::max)(current.iteration, std::uint64_t{1});
        current.job = run.job;
        current.job_name = row.job_name;
        current.payload = row.job ? std::move(run.claim.job_payload) : std::string{row.payload};
        current.resume_from = row.checkpoint;
        if (mail_->has_listener) {
            post(event_kind::started, run, record_of(row.tick, outcome::succeeded, current.started_at));
        }
        return job_call{run.work.get(), run.timeout()};
    }

    void finish(claimed_run& run, attempt_result&& ended) {
        pacer_->note_end(run.claim.row.tick.id, ended.duration);
        retire(run, end_kind::attempted, std::move(ended));
    }

    /// Takes back an attempt that is queued.
    void withdraw(claimed_run& run, end_kind kind, outcome why = outcome::cancelled) {
        run.withdraw();
        --queued_;
        pacer_->note_end(run.claim.row.tick.id, std::nullopt);
        retire(run, kind, {.outcome = why});
    }

    /// The executor will not make the attempt, so the run goes back to the store.
    void refuse(claimed_run& run, reported_end why) {
        post(event_kind::retrying, run, record_of(run.claim.row.tick, why.outcome, time_->now, std::move(why.error)));
        withdraw(run, end_kind::released);
    }

    /// Does what has been asked of some runs.
    void heed(const std::vector<std::pair<run_id, stop_request>>& stops) {
        if (stops.empty()) {
            return;
        }
        const std::map<run_id, stop_request> asked(stops.begin(), stops.end());
        each([&](claimed_run& run) {
            const auto found = asked.find(run.claim.row.tick.id);
            if (found != asked.end() && run.is_queued()) {
                withdraw(run, end_kind::called_off);
            } else if (found != asked.end() && found->second == stop_request::cancel) {
                run.ask_to_stop(stop_reason::cancelled, mail_->calls);
            }
        });
    }

    /// Gives back the runs that have not started, and asks the others to stop, so that they start again elsewhere.
    void interrupt_all() {
        each([this](claimed_run& run) { interrupt(run); });
    }

    /// The same, with an event, for those of them for which `is_lost(run)` holds: they may be another member's by now.
    template <class Predicate>
    void lose(Predicate is_lost) {
        each([&](claimed_run& run) {
            if (!is_lost(run)) {
                return;
            }
            if (run.has_started() && !std::exchange(run.has_told_of_lease, true)) {
                post(event_kind::lease_lost, run, {}).message =
                    "this member's lease ran out, so another may start the run again; it is asked to stop";
            }
            interrupt(run);
        });
    }

    /// Gives back the runs that were claimed before `time` and have not started, so that an idle member can have them.
    void release_queued_before(real_clock::time_point time) {
        if (queued_ == 0) {
            return;
        }
        each([&](claimed_run& run) {
            if (run.is_queued() && run.claimed_at < time) {
                withdraw(run, end_kind::released);
            }
        });
    }

    event& post(event_kind kind, const claimed_run& run, run_record record) {
        event& posted =
            mail_->events.emplace_back(change_set::event_about(kind, run.claim.row, std::move(record), time_->now));
        posted.job = run.job;
        return posted;
    }

private:
    static bool has_passed_its_deadline(const claim& taken, instant now) {
        const run_row& row = taken.row;
        if (!(taken.options ? taken.options->deadline : row.rules.deadline)) {
            return false;
        }
        const job_options options = taken.options ? *taken.options : row.rules.as_options();
        const tick before_claim{.at = row.tick.at, .kind = row.tick.kind, .attempts = row.tick.attempts - 1};
        return has_passed_deadline(options, jitter_of(options, stable_hash(row.job_name)), before_claim, now);
    }

    /// `visit` may end the run that it is given.
    template <class Visitor>
    void each(Visitor visit) {
        for (auto next = runs_.begin(); next != runs_.end();) {
            visit(*next++);
        }
    }

    void interrupt(claimed_run& run) {
        if (run.is_queued()) {
            withdraw(run, end_kind::released);
        } else {
            run.ask_to_stop(stop_reason::interrupted, mail_->calls);
        }
    }

    void retire(claimed_run& run, end_kind kind, attempt_result&& result) {
        ends_->push({std::move(run.claim.row), kind, std::move(result), run.has_told_of_lease});
        mail_->calls.dispose(std::move(run.work));
        spare_.splice(spare_.begin(), runs_, run.place);
    }

    run_source* source_;
    const scheduler_time* time_;
    outbox* mail_;
    claim_pacer* pacer_;
    end_queue* ends_;
    std::list<claimed_run> runs_;   // Oldest first.
    std::list<claimed_run> spare_;  // Never freed, since a stale `attempt_key` may point here.
    std::size_t queued_ = 0;
};

}  // namespace nextfire::detail
