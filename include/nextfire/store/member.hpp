#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <nextfire/store/job_adder.hpp>
#include <nextfire/store/job_reader.hpp>
#include <nextfire/store/member_threads.hpp>

namespace nextfire::detail {

/// A scheduler as a member of its store: each of its calls on a stored job is one transaction.
class store_member final : public stored_jobs, private local_scheduler {
public:
    store_member(scheduler_core& core, const zone& fallback, std::shared_ptr<database> store,
                 std::chrono::milliseconds lease_length)
        : core_{&core},
          membership_{core, fallback, std::move(store), lease_length},
          worker_{membership_.worker().get()} {
        membership_.store().set_scheduler(*this);
        try {
            core.add_source(membership_.worker());
            static_cast<void>(
                capture([this] { membership_.publish_listings(); }));  // If it fails, the rounds go on trying.
            threads_.emplace(membership_);
        } catch (...) {
            membership_.store().clear_scheduler();
            throw;
        }
    }

    result<void> add(std::span<job_draft> drafts, std::span<job_id> ids) override {
        return is_closed_ ? make_error("the scheduler is being destroyed") : adder_.add(drafts, ids);
    }

    void handle(const std::string& name, std::shared_ptr<const job_function> work) override {
        if (!is_closed_) {
            adder_.add_handler(name, std::move(work));
        }
    }

    bool edit(job_id id, const job_edit& change) override {
        return write(id, [&](transaction& store, const time_context& at, std::int64_t row) {
            return edit_job(store, at, row, change);
        });
    }

    bool set_payload(job_id id, const std::string& payload) override {
        return write(id, [&](transaction& store, const time_context&, std::int64_t row) {
            return !store
                        .query("UPDATE nextfire_jobs SET payload = $2, revision = $3 WHERE id = $1 RETURNING id",
                               {row, payload, store.new_id()})
                        .empty();
        });
    }

    bool remove(job_id id) override { return unlist(id, remove_job); }

    bool release(job_id id) override {
        return unlist(id, [this](transaction& store, const time_context&, std::int64_t row) {
            const sql_table own = store.query(
                "SELECT name FROM nextfire_jobs WHERE id = $1 AND " + is_listed("''", "nextfire_jobs.name", "$2"),
                {row, membership_.lease().member()});
            return own.empty() ? std::nullopt : std::optional{std::string{own[0][0].text}};
        });
    }

    bool run_now(job_id id) override { return ask_for_runs(id, run_job_now); }

    bool cancel(job_id id) override { return write(id, cancel_job); }

    std::optional<std::size_t> backfill(job_id id, instant from, instant to) override {
        return ask_for_runs(id, [&](transaction& store, const time_context& at, std::int64_t row) {
            return backfill_job(store, at, row, from, to);
        });
    }

    void set_limit(const std::string& group, int limit) override {
        if (!is_closed_) {
            membership_.transact(transaction_kind::write, [&](transaction& store, const time_context&) {
                store_group_limit(store, group, limit);
                return true;
            });
        }
    }

    void set_zone(const zone& fallback) override {
        const scheduler_lock held = core_->lock();
        worker_->set_zone(fallback);
    }

    std::optional<job_id> find(const std::string& name) override {
        return is_closed_ ? std::nullopt : reader_.find(name);
    }

    std::optional<std::string> name_of(job_id id) override {
        const std::optional<job_status> found = status(id);
        return found ? std::optional{found->name} : std::nullopt;
    }

    std::optional<job_status> status(job_id id) override { return is_closed_ ? std::nullopt : reader_.status(id); }

    std::vector<job_status> statuses() override { return is_closed_ ? std::vector<job_status>{} : reader_.statuses(); }

    std::vector<trigger_status> triggers(job_id id) override {
        return is_closed_ ? std::vector<trigger_status>{} : reader_.triggers(id);
    }

    std::vector<upcoming_fire> upcoming(std::size_t count) override {
        return is_closed_ ? std::vector<upcoming_fire>{} : reader_.upcoming(count);
    }

    std::vector<run_record> history(job_id id) override {
        return is_closed_ ? std::vector<run_record>{} : reader_.history(id);
    }

    bool is_running_anywhere(job_id id) override {
        return !is_closed_ && capture([&] { return reader_.is_running_anywhere(id); }).value_or(false);
    }

    void close() override {
        membership_.store().clear_scheduler();
        threads_.reset();
        const scheduler_lock held = core_->lock();
        is_closed_ = true;
        worker_->close();
        membership_.code().clear(core_->mail().calls);
        membership_.release();
    }

    void drive(drive_mode mode, instant horizon, busy_spell busy) override { worker_->drive(mode, horizon, busy); }

    void await_idle(scheduler_lock& held, std::chrono::milliseconds limit) override {
        worker_->await(held, limit, [this] { return core_->has_attempts_to_feed() && !core_->executor().is_inline; });
    }

    void await_saved(scheduler_lock& held, std::chrono::milliseconds limit) override {
        worker_->await_saved(held, limit);
    }

    [[nodiscard]] bool is_busy() const override { return worker_->is_busy(); }

    [[nodiscard]] std::vector<const attempt*> attempts_of(job_id id) const override {
        std::vector<const attempt*> found;
        for (const claimed_run& run : worker_->runs().all()) {
            if (run.job == id) {
                found.push_back(&run);
            }
        }
        return found;
    }

private:
    instant now() override { return instant{floor_ms(core_->clock().read().wall)}; }

    void hear(const commit_effects& committed) override {
        const scheduler_lock held = core_->enter();
        worker_->hear(committed.news);
        worker_->take_in(committed);
    }

    /// Returns `change(transaction, time_context, row)`; or the answer for a stale id, which is that type's default.
    template <class Change,
              class Answer = std::invoke_result_t<Change, transaction&, const time_context&, std::int64_t>>
    Answer write(job_id id, Change change) {
        if (is_closed_) {
            return {};
        }
        reader_.await_own_ends();
        membership_.publish_listings();
        return membership_.transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
            const std::optional<std::int64_t> row = reader_.row_of(id);
            return row ? change(store, at, *row) : Answer{};
        });
    }

    /// As `write`, for a `change` that gives the name of a job which this member is to run no more.
    template <class Change>
    bool unlist(job_id id, Change change) {
        const std::optional<std::string> name =
            write(id, [&](transaction& store, const time_context& at, std::int64_t row) {
                std::optional<std::string> given = change(store, at, row);
                if (given) {
                    store.query("DELETE FROM nextfire_listings WHERE handler = '' AND job_name = $1 AND member = $2",
                                {*given, membership_.lease().member()});
                }
                return given;
            });
        if (name) {
            const scheduler_lock held = core_->lock();
            membership_.code().remove_job(*name, core_->mail().calls);
        }
        return name.has_value();
    }

    /// As `write`, for a call that makes runs. This member then claims them, even if it is not driven.
    template <class Change,
              class Answer = std::invoke_result_t<Change, transaction&, const time_context&, std::int64_t>>
    Answer ask_for_runs(job_id id, Change change) {
        if (const scheduler_lock held = core_->lock(); core_->stage() != scheduler_stage::open) {
            return {};
        }
        Answer answer = write(id, change);
        if (const std::optional<std::int64_t> row = reader_.row_of(id); row && answer) {
            const scheduler_lock held = core_->lock();
            worker_->ask_for(*row);
        }
        return answer;
    }

    scheduler_core* core_;
    membership membership_;
    worker* worker_;
    job_adder adder_{membership_};
    job_reader reader_{membership_};
    std::optional<member_threads> threads_;
    std::atomic<bool> is_closed_ = false;
};

}  // namespace nextfire::detail
