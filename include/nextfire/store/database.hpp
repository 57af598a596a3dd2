#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/runtime/store.hpp>
#include <nextfire/store/history_row.hpp>

namespace nextfire::detail {

inline error no_such_job(std::string_view name) {
    return make_error("the store has no job named {}", {quote{name}});
}

/// The scheduler that has a store, as the clients of that same store see it. Any thread may call it.
class local_scheduler {
public:
    virtual ~local_scheduler() = default;

    /// The time by its clock.
    virtual instant now() = 0;

    /// A client has committed.
    virtual void hear(const commit_effects& committed) = 0;
};

/// What the copies of a `store` share: the backend, and the scheduler that has it, if one does.
class database : public store_state {
public:
    explicit database(std::unique_ptr<store_backend> backend) : backend_{std::move(backend)} {}

    [[nodiscard]] store_backend& backend() const { return *backend_; }

    [[nodiscard]] transaction begin(const transaction_options& options) const {
        return {backend_->begin(options), options.member};
    }

    /// For a caller that is no member: returns `work(transaction, the time)`, once that has committed.
    template <class Work>
    auto transact(transaction_kind kind, Work work) {
        return capture([&] {
            return retrying_conflicts([&] {
                const instant asked_at = now();
                transaction store = begin({.kind = kind});
                const instant time = store.agreed_time(asked_at);
                if constexpr (std::is_void_v<decltype(work(store, time))>) {
                    work(store, time);
                    tell_scheduler(store.commit());
                } else {
                    auto answer = work(store, time);
                    tell_scheduler(store.commit());
                    return answer;
                }
            });
        });
    }

    /// Throws if another scheduler has the store.
    void set_scheduler(local_scheduler& attached) {
        const std::scoped_lock lock{mutex_};
        if (scheduler_) {
            raise("another scheduler is using this store; open one store for each scheduler");
        }
        scheduler_ = &attached;
    }

    void clear_scheduler() {
        const std::scoped_lock lock{mutex_};
        scheduler_ = nullptr;
    }

    result<std::vector<std::string>> job_names() override {
        return transact(transaction_kind::read, [](transaction& store, instant) {
            std::vector<std::string> names;
            for (const sql_table::row& row : store.query("SELECT name FROM nextfire_jobs ORDER BY revision")) {
                names.emplace_back(row[0].text);
            }
            return names;
        });
    }

    result<std::vector<run_record>> history(const std::string& name) override {
        return transact(transaction_kind::read,
                        [&](transaction& store, instant) { return history_of_job(store, require_job(store, name)); });
    }

    result<std::string> remember(std::string_view key, std::string_view value) override {
        return transact(transaction_kind::write, [&](transaction& store, instant) {
            store.query("INSERT INTO nextfire_facts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                        {store.new_id(), key, value});
            return std::string{store.query("SELECT value FROM nextfire_facts WHERE key = $1", {key})[0][0].text};
        });
    }

    /// The id of the job's row. Throws if there is none.
    static std::int64_t require_job(transaction& store, const std::string& name) {
        const sql_table found = store.query("SELECT id FROM nextfire_jobs WHERE name = $1", {name});
        if (found.empty()) {
            raise(no_such_job(name));
        }
        return found[0][0].integer;
    }

private:
    /// Beside a scheduler it goes by that one's clock, so that the two agree under a manual clock too.
    instant now() {
        const std::scoped_lock lock{mutex_};
        return scheduler_ ? scheduler_->now() : nextfire::now();
    }

    void tell_scheduler(const commit_effects& committed) {
        const std::scoped_lock lock{mutex_};
        if (scheduler_) {
            scheduler_->hear(committed);
        }
    }

    std::unique_ptr<store_backend> backend_;
    std::mutex mutex_;  // Taken before the scheduler's lock.
    local_scheduler* scheduler_ = nullptr;
};

}  // namespace nextfire::detail
