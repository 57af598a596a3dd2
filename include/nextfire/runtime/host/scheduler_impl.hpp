#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <nextfire/runtime/host/driver.hpp>
#include <nextfire/runtime/scheduler_options.hpp>

namespace nextfire::detail {

/// Owns the parts of a scheduler. It sends each call on jobs to the engine or to the store, and sees to the ending.
class scheduler_impl {
public:
    scheduler_impl(std::unique_ptr<any_clock> clock, std::unique_ptr<any_executor> runner,
                   const scheduler_options& options, instant clock_valid_from)
        : core_{std::make_shared<scheduler_core>(std::move(clock), *runner, clock_valid_from)},
          executor_{std::move(runner)},
          engine_{add_engine(*core_, options.zone)},
          store_{options.store ? options.store.state_->attach(*core_, options.zone) : nullptr},
          waiter_{*core_, store_.get()},
          driver_{*core_, *engine_, store_.get(), waiter_, options.clock_check} {}

    scheduler_impl(const scheduler_impl&) = delete;
    scheduler_impl& operator=(const scheduler_impl&) = delete;

    [[nodiscard]] scheduler_core& core() const { return *core_; }
    [[nodiscard]] detail::driver& driver() { return driver_; }

    /// Returns `call(engine)`, made under the lock, and publishes what it left.
    template <class Call>
    auto change_memory(Call call) {
        scheduler_lock held = core_->enter();
        auto answer = call(*engine_);
        core_->publish(held);
        return answer;
    }

    /// Returns `call(store)`, and publishes what it left, even if it throws.
    template <class Call>
    auto ask_store(Call call) {
        try {
            auto answer = call(*store_);
            publish();
            return answer;
        } catch (const exception&) {
            publish();
            throw;
        }
    }

    /// Returns `call(jobs)`, where `jobs` is whichever of the engine and the store has the job `id`.
    template <class Call>
    auto change_job(job_id id, Call call) {
        return is_in_store(id) ? ask_store(call) : change_memory(call);
    }

    /// The same, for a call that changes nothing.
    template <class Call>
    auto read_job(job_id id, Call call) {
        if (is_in_store(id)) {
            return ask_store(call);
        }
        const scheduler_lock held = core_->lock();
        return call(*engine_);
    }

    /// The lists that `call(jobs)` gives for the engine and for the store, one after the other.
    template <class Call>
    auto list_jobs(Call call) {
        auto all = read_job({}, call);
        if (store_) {
            auto stored = ask_store(call);
            all.insert(all.end(), std::make_move_iterator(stored.begin()), std::make_move_iterator(stored.end()));
        }
        return all;
    }

    /// Adds jobs that have passed `check_job`, and writes their ids to `ids`. All are named, or there is only one.
    result<void> add(std::span<job_draft> drafts, std::span<job_id> ids) {
        for (job_draft& draft : drafts) {
            if (result<void> resolved = resolve_handler(draft); !resolved) {
                return resolved;
            }
            if (result<void> checked = check_group(*draft.options, !draft.options->name.empty()); !checked) {
                return checked;
            }
        }
        if (!store_ || drafts.empty() || drafts.front().options->name.empty()) {
            return change_memory([&](engine& memory) { return memory.add(drafts, ids); });
        }
        return ask_store([&](stored_jobs& stored) { return stored.add(drafts, ids); });
    }

    /// A job with no name is not stored, so its runs would not count towards a limit that the store keeps.
    [[nodiscard]] result<void> check_group(const job_options& options, bool is_named) const {
        if (store_ && !is_named && !options.group.empty()) {
            return make_error("the job is in the group {}, but has no name; with a store, give it one",
                              {quote{options.group}});
        }
        return {};
    }

    void add_handler(const std::string& name, job_function work) {
        check_handler_name(name).value();
        const auto shared = std::make_shared<const job_function>(std::move(work));
        if (const scheduler_lock held = core_->lock(); !handlers_.try_emplace(name, shared).second) {
            raise("a handler named {} is registered already; choose another name", {quote{name}});
        }
        tell_store([&](stored_jobs& stored) { stored.handle(name, shared); });
    }

    std::optional<job_id> find(const std::string& name) {
        const auto call = [&](auto& jobs) { return jobs.find(name); };
        return store_ ? ask_store(call) : read_job({}, call);
    }

    void set_limit(const std::string& group, int limit) {
        tell_store([&](stored_jobs& stored) { stored.set_limit(group, limit); });
        scheduler_lock held = core_->enter();
        engine_->set_limit(group, limit);
        core_->publish(held);
    }

    /// Makes `fallback` the default zone or, if there is none, moves every zone to its newest data.
    void change_zones(std::optional<zone> fallback) {
        const zone chosen = change_memory([&](engine& memory) {
            memory.change_zones(fallback.value_or(memory.default_zone().reloaded()), !fallback);
            return memory.default_zone();
        });
        tell_store([&](stored_jobs& stored) { stored.set_zone(chosen); });
    }

    /// After a call that asks for runs of the job `id`: starts them before it returns, as the engine does.
    void start_runs_of(job_id id) {
        if (is_in_store(id)) {
            scheduler_lock held = core_->lock();
            waiter_.await_store(held, core_->clock().manual() != nullptr ? run_waiter::no_limit : store_patience);
        }
    }

    void wait(job_id id) {
        scheduler_lock held = core_->lock();
        if (is_in_store(id)) {
            wait_for_stored(held, id);
        } else {
            waiter_.await_attempts(held, [&] { return engine_->attempts_of(id); });
        }
        waiter_.await_events(held);
    }

    bool drain(std::chrono::milliseconds timeout) {
        const auto give_up = std::chrono::steady_clock::now() + (std::min)(timeout, run_waiter::no_limit);
        const auto time_left = [give_up] { return bounded_us(give_up - std::chrono::steady_clock::now()); };
        scheduler_lock held = core_->enter();
        const std::chrono::microseconds ends = core_->time().steady + bounded_us(timeout);
        core_->enter_stage(scheduler_stage::draining);
        engine_->give_up_retries_after(saturating_add(core_->time().now, timeout));
        core_->alarm().note_poll();
        const auto is_drained = [this] { return core_->unfinished() <= core_->attempts().own_calls(); };
        // Retries, timeouts and delays still need driving, and nobody else may be doing that.
        driver_.pass(held, never, drive_mode::once);
        while (!is_drained() && time_left().count() > 0 && core_->time().steady < ends) {
            core_->await_change(held, (std::min)(time_left(), driver_.sleep_before(core_->next_due())));
            core_->observe();
            driver_.pass(held, never, drive_mode::once);
        }
        const bool drained = is_drained();
        core_->enter_stage(scheduler_stage::stopped);
        core_->publish(held);
        if (drained) {
            waiter_.await_events(held);
        }
        return drained;
    }

    void wind_down() {
        scheduler_lock held = core_->enter();
        core_->enter_stage(scheduler_stage::draining);
        core_->stop_when_idle();
        core_->publish(held);
    }

    void stop_starting() {
        scheduler_lock held = core_->enter();
        core_->enter_stage(scheduler_stage::finishing);
        core_->publish(held);
    }

    void stop() {
        scheduler_lock held = core_->enter();
        const bool was_stopped = core_->is_stopped();
        core_->enter_stage(scheduler_stage::stopped);
        core_->publish(held);
        if (!was_stopped) {
            waiter_.await_store(held, store_patience);  // So that a kill which follows at once counts as no crash.
        }
    }

    /// Stops, waits until none of the user's code is being run, and destroys all of it.
    void close() {
        stop();
        driver_.join();
        scheduler_lock held = core_->lock();
        const auto is_quiet = [this] { return core_->is_quiet(); };
        waiter_.await(held, is_quiet);
        core_->observe();
        core_->cancel_deferred();
        if (store_) {
            held.unlock();
            store_->close();
            held.lock();
        }
        engine_->clear();
        for (auto& [name, work] : std::exchange(handlers_, {})) {
            core_->mail().calls.dispose(std::move(work));
        }
        waiter_.await(held, is_quiet);
        held.unlock();
        core_->set_event_handler(nullptr);
        core_->set_wakeup_handler(nullptr);
    }

private:
    /// How long a call that has done its own work waits, on the real clock, for the store's thread to follow it up.
    static constexpr std::chrono::milliseconds store_patience{250};

    static engine* add_engine(scheduler_core& core, const zone& fallback) {
        // From the time, so that a later process gives its runs other ids. In microseconds, so that JavaScript can
        // hold them exactly.
        const std::chrono::microseconds now = bounded_us(std::chrono::system_clock::now().time_since_epoch());
        const auto added = std::make_shared<engine>(core.time(), core.mail(), fallback, -1 - now.count());
        core.add_source(added);
        return added.get();
    }

    [[nodiscard]] bool is_in_store(job_id id) const { return store_ && is_stored(id); }

    void publish() {
        scheduler_lock held = core_->lock();
        core_->publish(held);
    }

    template <class Call>
    void tell_store(Call call) {
        if (store_) {
            ask_store([&](stored_jobs& stored) {
                call(stored);
                return true;
            });
        }
    }

    /// Makes a job that names a handler call it.
    result<void> resolve_handler(job_draft& draft) const {
        if (draft.call == nullptr) {
            return {};
        }
        const scheduler_lock held = core_->lock();
        const auto found = handlers_.find(draft.call->handler);
        if (found == handlers_.end()) {
            return make_error("no handler is named {}; register it with handle() before adding jobs that call it",
                              {quote{draft.call->handler}});
        }
        draft.work = [handler = found->second.get()](const run& current) { return (*handler)(current); };
        return {};
    }

    void wait_for_stored(scheduler_lock& held, job_id id) {
        constexpr std::chrono::seconds longest_save{5};
        const auto attempts = [&] { return store_->attempts_of(id); };
        // A job might be waiting for the caller on another member, and a manual clock's tests may have just one thread.
        const bool waits_for_fleet = core_->attempts().own_calls() == 0 && core_->clock().manual() == nullptr;
        for (bool is_running = true; is_running;) {
            waiter_.await_attempts(held, attempts);
            store_->await_saved(held, longest_save);
            core_->publish(held);
            is_running = waiter_.can_wait_for_any(attempts());
            if (!is_running && waits_for_fleet) {
                held.unlock();
                is_running = store_->is_running_anywhere(id);
                std::this_thread::sleep_for(std::chrono::milliseconds{is_running ? 20 : 0});
                held.lock();
            }
        }
    }

    std::shared_ptr<scheduler_core> core_;
    std::unique_ptr<any_executor> executor_;  // After the core, so that its threads have ended before that goes.
    engine* engine_;                          // The core's.
    std::unique_ptr<stored_jobs> store_;      // Null if there is none.
    run_waiter waiter_;
    detail::driver driver_;
    std::map<std::string, std::shared_ptr<const job_function>> handlers_;  // Under the lock.
};

}  // namespace nextfire::detail
