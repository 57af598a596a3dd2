#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <nextfire/store/chores.hpp>
#include <nextfire/store/worker.hpp>

namespace nextfire::detail {

/// A scheduler's standing in its store: its lease, what it has told the store that it can run, and the transactions
/// that it makes as a member. Its calls block on the database, so they are made with no lock held.
class membership {
public:
    membership(scheduler_core& core, const zone& fallback, std::shared_ptr<database> store,
               std::chrono::milliseconds lease_length)
        : core_{&core},
          database_{std::move(store)},
          lease_{*database_, lease_length, give_up_},
          worker_{std::make_shared<detail::worker>(core, fallback, database_, lease_, code_)} {}

    [[nodiscard]] scheduler_core& core() const { return *core_; }
    [[nodiscard]] database& store() const { return *database_; }
    [[nodiscard]] detail::lease& lease() { return lease_; }
    [[nodiscard]] stop_flag& give_up() { return give_up_; }

    /// These two are used under the scheduler's lock.
    [[nodiscard]] const std::shared_ptr<detail::worker>& worker() const { return worker_; }
    [[nodiscard]] listings& code() { return code_; }

    [[nodiscard]] transaction begin(transaction_kind kind, bool is_urgent = false) const {
        return database_->begin({kind, lease_.member(), &give_up_, is_urgent});
    }

    /// Returns `work(transaction, time_context)`, once that has committed and the worker has been told.
    template <class Work>
    auto transact(transaction_kind kind, Work work) {
        scheduler_lock held = core_->enter();
        const time_context own = worker_->present();
        const bool has_listener = core_->mail().has_listener;
        held.unlock();
        if (kind != transaction_kind::read && !own.clock_is_set) {
            raise("the clock is not set yet, and the store is not changed until it is");
        }
        return noting_failure([&] {
            transaction store = begin(kind);
            if (has_listener) {
                store.keep_all_events();
            }
            auto answer = work(store, agreed(store, own));
            commit_effects committed = store.commit();
            const scheduler_lock again = core_->lock();
            worker_->hear(committed.news);
            worker_->take_in(std::move(committed));
            return answer;
        });
    }

    /// Joins the store if need be, and tells it of the handlers and the adds that are waiting. Throws if it fails.
    void publish_listings() {
        if (const scheduler_lock held = core_->enter(); !core_->time().is_set || is_published()) {
            return;
        }
        const std::scoped_lock turn{publishing_};
        if (!lease_.has_joined()) {
            join();
        }
        scheduler_lock held = core_->lock();
        if (const std::uint64_t joins = lease_.joins(); joins != std::exchange(joins_, joins)) {
            code_.publish_all_again();
        }
        const unpublished waiting = code_.to_publish();
        held.unlock();
        if (!waiting.empty()) {
            publish(waiting);
        }
    }

    /// Frees the runs of the members that have gone. Gives how many others are at work.
    std::size_t remove_dead_members(const other_members& others) {
        for (const std::int64_t gone : others.gone) {
            database_->backend().end_transactions_of(gone, give_up_);
            transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
                remove_dead_member(store, gone, lease_.is_shared(), at);
                return true;
            });
        }
        return others.working;
    }

    /// Gives the lease up, so that nobody need wait for it to run out.
    void leave() {
        lease_.end();
        if (lease_.has_joined()) {
            transact(transaction_kind::write, [this](transaction& store, const time_context& at) {
                remove_member(store, lease_.member(), true, at);
                return true;
            });
        }
    }

    /// Lets go of the database, once no thread uses it.
    void release() { database_.reset(); }

private:
    template <class Work>
    std::invoke_result_t<Work> noting_failure(Work work) {
        try {
            return retrying_conflicts(work);
        } catch (const store_error& failure) {
            const scheduler_lock held = core_->enter();
            worker_->failures().fail(store_use::work, failure.what());
            worker_->hear(0);
            throw;
        }
    }

    [[nodiscard]] bool is_published() const {
        return lease_.has_joined() && lease_.joins() == joins_ && code_.to_publish().empty();
    }

    /// Where it is the only scheduler, what the last one listed must not be taken for a live member's.
    void join() {
        noting_failure([this] { lease_.renew(); });
        if (!lease_.is_shared()) {
            remove_dead_members(transact(transaction_kind::read, [this](transaction& store, const time_context&) {
                return read_other_members(store, lease_.member(), false);
            }));
        }
    }

    void publish(const unpublished& waiting) {
        const std::vector<result<std::int64_t>> rows =
            transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
                std::vector<result<std::int64_t>> defined;
                listed_jobs accepted = waiting.to_list;
                for (const auto& job : waiting.to_define) {
                    // It counts from when it was added, so the ticks of the outage are not lost.
                    const given_job given = job->as_given();
                    const time_context since = job->added_at ? agreed(store, *job->added_at) : at;
                    defined.push_back(job_definer{store, since, if_stored::adopt}.define({&given, 1}).front());
                    if (defined.back()) {
                        accepted.push_back(job);
                    } else {
                        store.post(load_failure(at.now, job->options.name, defined.back().error().message()));
                    }
                }
                list_abilities(store, lease_.member(), waiting.handlers, accepted);
                store.tell(news::all);
                return defined;
            });
        const scheduler_lock held = core_->lock();
        code_.note_published(waiting);
        for (std::size_t index = 0; index < rows.size(); ++index) {
            const listed_job& job = *waiting.to_define[index];
            if (rows[index]) {
                code_.note_defined(job, *rows[index]);
            } else {
                code_.remove_job(job.options.name, core_->mail().calls);
            }
        }
    }

    scheduler_core* core_;
    std::shared_ptr<database> database_;
    stop_flag give_up_;
    detail::lease lease_;
    listings code_;
    std::shared_ptr<detail::worker> worker_;  // The core shares it, since stale tokens may point into it.
    std::mutex publishing_;                   // Taken before the scheduler's lock.
    std::uint64_t joins_ = 1;                 // Of the lease, when the listings were last published.
};

}  // namespace nextfire::detail
