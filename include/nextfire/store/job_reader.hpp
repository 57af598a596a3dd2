#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <nextfire/store/job_reports.hpp>
#include <nextfire/store/membership.hpp>

namespace nextfire::detail {

/// Answers a member's questions about stored jobs, from the store. Only a job whose add is still waiting for the store
/// is described from memory.
class job_reader {
public:
    explicit job_reader(membership& member) : member_{&member}, core_{&member.core()} {}

    /// So that a run which has ended here shows as ended.
    void await_own_ends() {
        scheduler_lock held = core_->lock();
        member_->worker()->await_saved(held, std::chrono::seconds{1});
    }

    [[nodiscard]] std::optional<std::int64_t> row_of(job_id id) const {
        const scheduler_lock held = core_->lock();
        return member_->code().row_of(id);
    }

    std::optional<job_id> find(const std::string& name) {
        if (const scheduler_lock held = core_->lock(); member_->code().has_job(name)) {
            const std::optional<std::int64_t> row = member_->code().row_of(name);
            if (!row || member_->worker()->failures().is_failing()) {
                return row ? member_->code().id_of(*row, name) : member_->code().early_id_of(name);
            }
        }
        const sql_table found = read([&](transaction& store, const time_context&) {
            return store.query("SELECT id FROM nextfire_jobs WHERE name = $1 AND " + has_a_member(), {name});
        });
        const scheduler_lock held = core_->lock();
        return found.empty() ? std::nullopt : std::optional{member_->code().id_of(found[0][0].integer, name)};
    }

    std::optional<job_status> status(job_id id) {
        const std::optional<job_snapshot> job = snapshot(id);
        const scheduler_lock held = core_->lock();
        return job ? std::optional{status_of(*job, id)} : std::nullopt;
    }

    std::vector<trigger_status> triggers(job_id id) {
        const std::optional<job_snapshot> job = snapshot(id);
        const scheduler_lock held = core_->lock();
        return job ? triggers_of(job->view(id, is_armed())) : std::vector<trigger_status>{};
    }

    std::vector<job_status> statuses() {
        const std::vector<job_snapshot> jobs = read([](transaction& store, const time_context& at) {
            return read_snapshots(store, store.query(select_jobs("WHERE " + has_a_member() + " ORDER BY id")), at.zone);
        });
        std::vector<job_status> all;
        all.reserve(jobs.size());
        const scheduler_lock held = core_->lock();
        for (const job_snapshot& job : jobs) {
            all.push_back(status_of(job, member_->code().id_of(job.row.id, job.row.name)));
        }
        for (const auto& [id, job] : member_->code().waiting_jobs()) {
            all.push_back(status_of(snapshot_of(*job), id));
        }
        return all;
    }

    std::vector<upcoming_fire> upcoming(std::size_t count) {
        const std::vector<job_snapshot> jobs = read([count](transaction& store, const time_context& at) {
            return read_snapshots(store, select_soonest_jobs(store, count), at.zone);
        });
        const scheduler_lock held = core_->lock();
        fire_merger merger{count, member_->worker()->present().zone};
        for (const job_snapshot& job : jobs) {
            for (const trigger_state& trigger : job.timing.triggers) {
                merger.add(job.view(member_->code().id_of(job.row.id, job.row.name), is_armed()), trigger);
            }
        }
        return merger.finish();
    }

    std::vector<run_record> history(job_id id) {
        const std::optional<std::int64_t> row = row_of(id);
        if (!row) {
            return {};
        }
        return read([&](transaction& store, const time_context&) { return history_of_job(store, *row); });
    }

    /// A run that no member has claimed counts if this one is sure to.
    bool is_running_anywhere(job_id id) {
        scheduler_lock held = core_->lock();
        const std::optional<std::int64_t> row = member_->code().row_of(id);
        const bool will_claim = member_->worker()->is_looping();
        if (!row || member_->worker()->failures().is_failing()) {
            return false;
        }
        held.unlock();
        sql_table asked;
        asked.add({*row, word_for(queue_state::ready), will_claim, member_->lease().member()});
        return read([&](transaction& store, const time_context&) {
            return !store
                        .query_each(
                            "SELECT 1 FROM nextfire_runs WHERE job = $1 AND state = $2 AND ("
                            "member IN (SELECT id FROM nextfire_members WHERE lease_until > {now}) OR member IS NULL "
                            "AND $3 <> 0 AND " +
                                is_run_listed("$4") + ") LIMIT 1",
                            asked)
                        .empty();
        });
    }

private:
    template <class Work>
    auto read(Work work) -> std::invoke_result_t<Work, transaction&, const time_context&> {
        await_own_ends();
        return member_->transact(transaction_kind::read, work);
    }

    std::optional<job_snapshot> snapshot(job_id id) {
        const std::optional<std::int64_t> row = row_of(id);
        if (!row) {
            const scheduler_lock held = core_->lock();
            const auto waiting = member_->code().waiting_jobs();
            return waiting.contains(id) ? std::optional{snapshot_of(*waiting.at(id))} : std::nullopt;
        }
        std::vector<job_snapshot> found = read([&](transaction& store, const time_context& at) {
            return read_snapshots(store, store.query(select_jobs("WHERE id = $1"), {*row}), at.zone);
        });
        return found.empty() ? std::nullopt : std::optional{std::move(found.front())};
    }

    // The rest need the lock.

    [[nodiscard]] job_snapshot snapshot_of(const listed_job& job) const {
        job_snapshot made{{.name = job.options.name, .paused = !job.options.enabled, .options = job.options}};
        apply_edit(made.timing, update_edit{job.triggers, &job.options}, job.options, {},
                   job.added_at.value_or(member_->worker()->present()));
        return made;
    }

    [[nodiscard]] bool is_armed() const { return core_->stage() == scheduler_stage::open && core_->time().is_set; }

    [[nodiscard]] job_status status_of(const job_snapshot& job, job_id id) const {
        const bool is_driven = member_->worker()->was_driven() && !core_->is_stopped();
        return detail::status_of(job.view(id, is_armed()), job.row.progress.counts, job.held, is_driven);
    }

    membership* member_;
    scheduler_core* core_;
};

}  // namespace nextfire::detail
