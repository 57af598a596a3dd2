#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/store/membership.hpp>

namespace nextfire::detail {

/// A member's `add` and `handle`. Code comes back with each start, so what is in code can wait out an outage.
/// A job made at run time cannot, so its add fails.
class job_adder {
public:
    explicit job_adder(membership& member) : member_{&member}, core_{&member.core()} {}

    void add_handler(const std::string& name, listings::shared_work work) {
        scheduler_lock held = core_->lock();
        member_->code().add_handler(name, std::move(work));
        member_->worker()->hear(news::all);
        const bool is_failing = member_->worker()->failures().is_failing();
        held.unlock();
        if (!is_failing) {
            static_cast<void>(
                capture([this] { member_->publish_listings(); }));  // If it fails, the rounds go on trying.
        }
    }

    /// There is one job in code, or any number that call handlers.
    result<void> add(std::span<job_draft> drafts, std::span<job_id> ids) {
        for (const job_draft& draft : drafts) {
            if (result<void> named = check_name("name", draft.options->name); !named) {
                return named;
            }
        }
        return capture([&] {
            if (drafts.front().call) {
                add_data(drafts, ids);
            } else {
                ids.front() = add_code(drafts.front());
            }
        });
    }

private:
    void add_data(std::span<const job_draft> drafts, std::span<job_id> ids) {
        std::vector<given_job> jobs;
        jobs.reserve(drafts.size());
        for (const job_draft& draft : drafts) {
            jobs.push_back({draft.triggers, draft.options, draft.call});
        }
        try {
            member_->publish_listings();
            member_->transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
                const std::vector<result<std::int64_t>> rows =
                    job_definer{store, at, if_stored::adopt, mark_.load()}.define(jobs);
                for (std::size_t index = 0; index < rows.size(); ++index) {
                    ids[index] = id_of_row(rows[index].value());
                }
                return true;
            });
        } catch (const store_error& failure) {
            // The commit may have gone through all the same, and adding the jobs again must then be no error.
            mark_ = new_member_id();
            raise("nothing was added: {}", {failure.error().message()});
        }
    }

    job_id add_code(job_draft& draft) {
        const std::string& name = draft.options->name;
        forget_if_removed(name);
        const auto work = std::make_shared<const job_function>(std::move(draft.work));
        scheduler_lock held = core_->enter();
        if (member_->code().has_job(name)) {
            raise(name_in_use(name));
        }
        const time_context at = member_->worker()->present();
        const auto job = std::make_shared<const listed_job>(draft.triggers, *draft.options,
                                                            at.clock_is_set ? std::optional{at} : std::nullopt);
        member_->code().add_job(job, work);
        if (at.clock_is_set && !member_->worker()->failures().is_failing()) {
            held.unlock();
            const std::optional<std::int64_t> row = define_or_unlist(job);
            held.lock();
            if (row) {
                member_->code().note_defined(*job, *row);
                return id_of_row(*row);
            }
        }
        member_->worker()->hear(news::all);
        return member_->code().define_later(name);
    }

    /// Gives nothing if the store fails. If the job is refused it throws, and the job is no longer listed.
    std::optional<std::int64_t> define_or_unlist(const std::shared_ptr<const listed_job>& job) {
        try {
            member_->publish_listings();
            const std::int64_t row =
                member_->transact(transaction_kind::write, [&](transaction& store, const time_context& at) {
                    const given_job given = job->as_given();
                    const std::int64_t defined =
                        job_definer{store, at, if_stored::adopt}.define({&given, 1}).front().value();
                    list_abilities(store, member_->lease().member(), {}, {job});
                    return defined;
                });
            // What is stored under the name may be waiting for just this code.
            const scheduler_lock held = core_->lock();
            member_->worker()->hear(news::due | news::ready | news::suspects);
            return row;
        } catch (const store_error&) {
            return std::nullopt;
        } catch (...) {
            const scheduler_lock held = core_->lock();
            member_->code().remove_job(job->options.name, core_->mail().calls);
            throw;
        }
    }

    /// A job that another member or a client has removed leaves its name free here too.
    void forget_if_removed(const std::string& name) {
        if (const scheduler_lock held = core_->lock(); !member_->code().row_of(name)) {
            return;
        }
        const bool is_stored = member_->transact(transaction_kind::read, [&](transaction& store, const time_context&) {
            return !store.query("SELECT id FROM nextfire_jobs WHERE name = $1", {name}).empty();
        });
        if (!is_stored) {
            const scheduler_lock held = core_->lock();
            member_->code().remove_job(name, core_->mail().calls);
        }
    }

    membership* member_;
    scheduler_core* core_;
    std::atomic<std::int64_t> mark_{new_member_id()};  // Goes with each job that this scheduler adds at run time.
};

}  // namespace nextfire::detail
