#pragma once

// The definitions of `basic_scheduler`'s calls: each checks its input, and passes it on.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/core/compilation.hpp>
#include <nextfire/runtime/basic_scheduler.hpp>
#include <nextfire/runtime/detail/capture.hpp>
#include <nextfire/runtime/host/scheduler_impl.hpp>

namespace nextfire {
namespace detail {

inline constexpr const char* null_job_message = "the job is a null pointer or an empty function; pass one to call";

inline bool edit_job(scheduler_impl& impl, job_id id, const job_edit& change) {
    return impl.change_job(id, [&](auto& jobs) { return jobs.edit(id, change); });
}

/// Text is parsed with no lock held, since it may load a zone from disk.
inline bool reschedule_job(scheduler_impl& impl, job_id id, std::optional<std::string> trigger,
                           const schedule_argument& when) {
    std::optional<std::string> key{std::in_place};
    if (when.is_text()) {
        key = impl.read_job(id, [id](auto& jobs) { return jobs.name_of(id); });
    }
    return key && edit_job(impl, id, reschedule_edit{std::move(trigger), when.resolve(*key).value()});
}

}  // namespace detail

NEXTFIRE_DEFINITION basic_scheduler::basic_scheduler(std::unique_ptr<detail::any_clock> clock,
                                                     std::unique_ptr<detail::any_executor> runner,
                                                     const scheduler_options& options, instant clock_valid_from) {
    if (options.clock_check < detail::one_ms || options.clock_check > std::chrono::days{24}) {
        detail::raise("clock_check is {} ms; write a span from 1 ms to 24 days", {options.clock_check.count()});
    }
    impl_ = new detail::scheduler_impl{std::move(clock), std::move(runner), options,
                                       options.clock_valid_from.value_or(clock_valid_from)};
}

NEXTFIRE_DEFINITION basic_scheduler::~basic_scheduler() {
    impl_->close();
    delete impl_;
}

NEXTFIRE_DEFINITION result<job_id> basic_scheduler::add_job(job_triggers& when, detail::job_function work,
                                                            const handler_call* call, const job_options& options) {
    if (!work && call == nullptr) {
        return error{detail::null_job_message};
    }
    result<std::span<trigger>> triggers = when.resolve(options.name);
    if (!triggers) {
        return std::move(triggers).error();
    }
    if (result<void> checked = detail::check_job(*triggers, options, call); !checked) {
        return std::move(checked).error();
    }
    detail::job_draft draft{*triggers, &options, std::move(work), call};
    job_id id;
    result<void> added = impl_->add({&draft, 1}, {&id, 1});
    return added ? result<job_id>{id} : std::move(added).error();
}

NEXTFIRE_DEFINITION result<std::vector<job_id>> basic_scheduler::add_all(
    const std::vector<job_definition>& definitions) {
    if (result<void> checked = detail::check_batch(definitions); !checked) {
        return std::move(checked).error();
    }
    std::vector<detail::job_draft> drafts;
    drafts.reserve(definitions.size());
    for (const job_definition& definition : definitions) {
        drafts.push_back({definition.triggers, &definition.options, {}, &definition.call});
    }
    std::vector<job_id> ids(definitions.size());
    if (result<void> added = impl_->add(drafts, ids); !added) {
        return std::move(added).error();
    }
    return ids;
}

NEXTFIRE_DEFINITION void basic_scheduler::add_handler(const std::string& name, detail::job_function work) {
    if (!work) {
        detail::raise(detail::null_job_message);
    }
    impl_->add_handler(name, std::move(work));
}

NEXTFIRE_DEFINITION job_id basic_scheduler::add_timer(timespan span, detail::job_function work, bool is_delay) {
    if (!work) {
        detail::raise(detail::null_job_message);
    }
    const detail::job_kind kind = is_delay ? detail::job_kind::delay : detail::job_kind::timer;
    return impl_->change_memory([&](detail::engine& memory) { return memory.add_timer(span, work, kind); });
}

NEXTFIRE_DEFINITION bool basic_scheduler::remove(job_id id) {
    return impl_->change_job(id, [id](auto& jobs) { return jobs.remove(id); });
}

NEXTFIRE_DEFINITION bool basic_scheduler::release(job_id id) {
    return impl_->change_job(id, [id](auto& jobs) { return jobs.release(id); });
}

NEXTFIRE_DEFINITION bool basic_scheduler::pause(job_id id) {
    return detail::edit_job(*impl_, id, detail::pause_edit{.paused = true});
}

NEXTFIRE_DEFINITION bool basic_scheduler::resume(job_id id) {
    return detail::edit_job(*impl_, id, detail::pause_edit{.paused = false});
}

NEXTFIRE_DEFINITION bool basic_scheduler::enable(job_id id, std::string_view trigger_name, bool enabled) {
    return detail::edit_job(*impl_, id, detail::switch_edit{std::string{trigger_name}, enabled});
}

NEXTFIRE_DEFINITION bool basic_scheduler::reschedule(job_id id, const schedule_argument& when) {
    return detail::reschedule_job(*impl_, id, std::nullopt, when);
}

NEXTFIRE_DEFINITION bool basic_scheduler::reschedule(job_id id, std::string_view trigger_name,
                                                     const schedule_argument& when) {
    return detail::reschedule_job(*impl_, id, std::string{trigger_name}, when);
}

NEXTFIRE_DEFINITION bool basic_scheduler::update(job_id id, const std::vector<trigger>& triggers,
                                                 const job_options& options) {
    detail::check_job(triggers, options, nullptr).value();
    impl_->check_group(options, detail::is_stored(id)).value();
    return detail::edit_job(*impl_, id, detail::update_edit{triggers, &options});
}

NEXTFIRE_DEFINITION bool basic_scheduler::set_payload(job_id id, const std::string& payload) {
    detail::check_payload("payload", payload).value();
    return impl_->change_job(id, [&](auto& jobs) { return jobs.set_payload(id, payload); });
}

NEXTFIRE_DEFINITION bool basic_scheduler::run_now(job_id id) {
    const bool is_accepted = impl_->change_job(id, [id](auto& jobs) { return jobs.run_now(id); });
    impl_->start_runs_of(id);
    return is_accepted;
}

NEXTFIRE_DEFINITION result<std::size_t> basic_scheduler::backfill(job_id id, any_instant from, any_instant to) {
    const result<std::optional<std::size_t>> count = detail::capture([&] {
        detail::check_backfill(from, to).value();
        return impl_->change_job(id, [&](auto& jobs) { return jobs.backfill(id, from, to); });
    });
    if (!count || !*count) {
        return count ? error{"there is no such job, or the scheduler is stopping"} : count.error();
    }
    impl_->start_runs_of(id);
    return **count;
}

NEXTFIRE_DEFINITION bool basic_scheduler::cancel(job_id id) {
    return impl_->change_job(id, [id](auto& jobs) { return jobs.cancel(id); });
}

NEXTFIRE_DEFINITION void basic_scheduler::set_limit(const std::string& group, int limit) {
    detail::check_group_limit(group, limit).value();
    impl_->set_limit(group, limit);
}

NEXTFIRE_DEFINITION void basic_scheduler::set_zone(const zone& fallback) {
    impl_->change_zones(fallback);
}

NEXTFIRE_DEFINITION bool basic_scheduler::reload_zones() {
    const result<void> reloaded = zone::reload();
    if (!reloaded) {
        detail::scheduler_core& core = impl_->core();
        const detail::scheduler_lock held = core.enter();
        core.mail().events.push_back(
            {.kind = event_kind::zones_failed, .at = core.time().now, .message = reloaded.error().message()});
    }
    impl_->change_zones(std::nullopt);
    return reloaded.has_value();
}

NEXTFIRE_DEFINITION void basic_scheduler::start() {
    impl_->driver().start();
}

NEXTFIRE_DEFINITION void basic_scheduler::run() {
    impl_->driver().run_until(detail::never, false);
}

NEXTFIRE_DEFINITION void basic_scheduler::run_through(instant end) {
    impl_->driver().run_until(end, true);
}

NEXTFIRE_DEFINITION void basic_scheduler::poll() {
    impl_->driver().poll();
}

NEXTFIRE_DEFINITION std::chrono::milliseconds basic_scheduler::next_wakeup() {
    return impl_->driver().next_wakeup();
}

NEXTFIRE_DEFINITION void basic_scheduler::on_wakeup(task wake) {
    const bool is_cleared = !wake;
    impl_->core().set_wakeup_handler(is_cleared ? nullptr : std::make_shared<task>(std::move(wake)));
    if (is_cleared) {
        impl_->driver().rest();
    }
}

NEXTFIRE_DEFINITION void basic_scheduler::on_event(event_handler listen) {
    impl_->core().set_event_handler(listen ? std::make_shared<event_handler>(std::move(listen)) : nullptr);
}

NEXTFIRE_DEFINITION void basic_scheduler::wait(job_id id) {
    impl_->wait(id);
}

NEXTFIRE_DEFINITION bool basic_scheduler::drain(timespan timeout) {
    return impl_->drain(timeout);
}

NEXTFIRE_DEFINITION void basic_scheduler::wind_down() {
    impl_->wind_down();
}

NEXTFIRE_DEFINITION void basic_scheduler::stop_starting() {
    impl_->stop_starting();
}

NEXTFIRE_DEFINITION void basic_scheduler::stop() {
    impl_->stop();
}

NEXTFIRE_DEFINITION bool basic_scheduler::stopped() const {
    const detail::scheduler_lock held = impl_->core().lock();
    return impl_->core().is_stopped();
}

NEXTFIRE_DEFINITION instant basic_scheduler::now() const {
    return instant{detail::floor_ms(impl_->core().clock().read().wall)};
}

NEXTFIRE_DEFINITION std::optional<job_id> basic_scheduler::find(std::string_view name) const {
    return impl_->find(std::string{name});
}

NEXTFIRE_DEFINITION std::optional<job_status> basic_scheduler::status(job_id id) const {
    return impl_->read_job(id, [id](auto& jobs) { return jobs.status(id); });
}

NEXTFIRE_DEFINITION std::vector<job_status> basic_scheduler::statuses() const {
    return impl_->list_jobs([](auto& jobs) { return jobs.statuses(); });
}

NEXTFIRE_DEFINITION std::vector<trigger_status> basic_scheduler::triggers(job_id id) const {
    return impl_->read_job(id, [id](auto& jobs) { return jobs.triggers(id); });
}

NEXTFIRE_DEFINITION std::vector<upcoming_fire> basic_scheduler::upcoming(std::size_t count) const {
    std::vector<upcoming_fire> fires = impl_->list_jobs([count](auto& jobs) { return jobs.upcoming(count); });
    const auto is_sooner = [](const upcoming_fire& a, const upcoming_fire& b) { return a.at < b.at; };
    // Not `inplace_merge`, for which clang warns inside libstdc++ 12.
    const auto stored = std::is_sorted_until(fires.begin(), fires.end(), is_sooner);
    std::vector<upcoming_fire> merged(fires.size());
    std::merge(fires.begin(), stored, stored, fires.end(), merged.begin(), is_sooner);
    merged.resize((std::min)(merged.size(), count));
    return merged;
}

NEXTFIRE_DEFINITION std::vector<run_record> basic_scheduler::history(job_id id) const {
    return impl_->read_job(id, [id](auto& jobs) { return jobs.history(id); });
}

}  // namespace nextfire
