#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/core/compilation.hpp>
#include <nextfire/core/result.hpp>
#include <nextfire/runtime/history.hpp>
#include <nextfire/zones/zone.hpp>

namespace nextfire {
namespace detail {

class scheduler_core;
class scheduler_impl;
class stored_jobs;

/// What the copies of a `store` share. Behind this interface, a program with no store compiles none of its code.
class store_state {
public:
    virtual ~store_state() = default;
    virtual result<std::vector<std::string>> job_names() = 0;
    virtual result<std::vector<run_record>> history(const std::string& name) = 0;
    virtual result<std::string> remember(std::string_view key, std::string_view value) = 0;

    /// Makes the scheduler a member. Throws if another has this store, or it was not opened for one.
    virtual std::unique_ptr<stored_jobs> attach(scheduler_core& core, const zone& fallback) = 0;
};

}  // namespace detail

/// Where named jobs and one-offs are kept: see `sqlite_store` and `postgres_store`, or `make_store` for another
/// database. Copies share their connections, which close with the last of them. It serves one scheduler at a time, and
/// any number of clients.
class store {
public:
    /// No store: jobs live in memory only.
    store() = default;
    store(const store&) = default;
    store(store&&) noexcept = default;
    store& operator=(const store&) = default;
    store& operator=(store&&) noexcept = default;
    // Inlined, it makes g++ 16 warn wrongly of an uninitialised value in callers that name a later option.
    NEXTFIRE_GNU(noinline) ~store() = default;

    /// For `make_store`.
    explicit store(std::shared_ptr<detail::store_state> state) : state_{std::move(state)} {}

    /// Whether there is a store.
    explicit operator bool() const noexcept { return state_ != nullptr; }

    /// The names of the stored jobs, from the least to the most recently edited.
    [[nodiscard]] result<std::vector<std::string>> job_names() const { return state_ ? state_->job_names() : none(); }

    /// The stored history of the job `name`, oldest first. An error if there is no such job.
    [[nodiscard]] result<std::vector<run_record>> history(const std::string& name) const {
        return state_ ? state_->history(name) : none();
    }

    /// The value that was first remembered under `key`; the first time, `value` itself. It is for facts that a host
    /// must keep with its jobs, and that a fleet must agree on, such as when a trigger was first deployed.
    [[nodiscard]] result<std::string> remember(std::string_view key, std::string_view value) const {
        return state_ ? state_->remember(key, value) : none();
    }

private:
    friend class detail::scheduler_impl;
    friend class client;

    static error none() { return error{"there is no store; open one with sqlite_store::open or postgres_store::open"}; }

    std::shared_ptr<detail::store_state> state_;
};

}  // namespace nextfire
