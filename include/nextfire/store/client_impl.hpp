#pragma once

// The definitions of `client`'s calls: each checks its input, and makes one transaction.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nextfire/core/compilation.hpp>
#include <nextfire/store/client.hpp>
#include <nextfire/store/client_queries.hpp>
#include <nextfire/store/health_reader.hpp>
#include <nextfire/store/one_offs.hpp>
#include <nextfire/store/run_edits.hpp>

namespace nextfire {
namespace detail {

/// A client goes by the schedulers' default zone.
inline time_context client_time(transaction& store, instant now) {
    return {now, now, default_zone_of(store)};
}

inline void define_for_client(transaction& store, instant now, const job_definition& definition, if_stored choice) {
    const given_job given{definition.triggers, &definition.options, &definition.call};
    job_definer{store, client_time(store, now), choice}.define({&given, 1}).front().value();
}

}  // namespace detail

template <class Work>
auto client::read(Work work) const {
    auto* shared = static_cast<detail::database*>(store_.state_.get());
    return shared ? shared->transact(transaction_kind::read, work) : store::none();
}

template <class Work>
auto client::write(Work work) const {
    auto* shared = static_cast<detail::database*>(store_.state_.get());
    return shared ? shared->transact(transaction_kind::write, work) : store::none();
}

template <class Change>
result<void> client::change_job(const std::string& name, Change change) const {
    return write([&](detail::transaction& store, instant now) {
        if (!change(store, detail::client_time(store, now), detail::database::require_job(store, name))) {
            throw store_error{"the job was removed just now", true};
        }
    });
}

NEXTFIRE_DEFINITION bool client::is_deserted() const {
    return static_cast<detail::database*>(store_.state_.get())->backend().is_deserted();
}

NEXTFIRE_DEFINITION result<run_id> client::enqueue(handler_call call, enqueue_options options) const {
    const one_off given{std::move(call), std::move(options)};
    if (result<void> checked = detail::check_one_off(given); !checked) {
        return std::move(checked).error();
    }
    return write([&](detail::transaction& store, instant now) {
        return detail::one_off_writer{store, now}.write({&given, 1}).front();
    });
}

NEXTFIRE_DEFINITION result<std::vector<run_id>> client::enqueue_all(const std::vector<one_off>& one_offs) const {
    for (std::size_t index = 0; index < one_offs.size(); ++index) {
        if (const result<void> checked = detail::check_one_off(one_offs[index]); !checked) {
            return detail::make_error("one-off {} of the batch: {}", {index + 1, checked.error().message()});
        }
    }
    return write(
        [&](detail::transaction& store, instant now) { return detail::one_off_writer{store, now}.write(one_offs); });
}

NEXTFIRE_DEFINITION result<void> client::create(const job_definition& definition) const {
    const result<void> checked = detail::check_stored_job(definition.triggers, definition.options, &definition.call);
    return !checked ? checked : write([&](detail::transaction& store, instant now) {
        detail::define_for_client(store, now, definition, detail::if_stored::refuse);
    });
}

NEXTFIRE_DEFINITION result<void> client::put(const job_definition& definition) const {
    const result<void> checked = detail::check_stored_job(definition.triggers, definition.options, &definition.call);
    return !checked ? checked : write([&](detail::transaction& store, instant now) {
        detail::define_for_client(store, now, definition, detail::if_stored::replace);
    });
}

NEXTFIRE_DEFINITION result<job_info> client::job(const std::string& name) const {
    return read([&](detail::transaction& store, instant) {
        std::vector<job_info> found = detail::read_job_infos(store, "WHERE name = $1", {name}, is_deserted());
        if (found.empty()) {
            detail::raise(detail::no_such_job(name));
        }
        return std::move(found.front());
    });
}

NEXTFIRE_DEFINITION result<std::vector<job_info>> client::jobs(const job_query& query) const {
    if (result<void> checked = detail::check_page(query.limit); !checked) {
        return std::move(checked).error();
    }
    return read([&](detail::transaction& store, instant) { return detail::list_jobs(store, query, is_deserted()); });
}

NEXTFIRE_DEFINITION result<void> client::pause(const std::string& name) const {
    return change_job(name, [](auto&&... job) { return detail::edit_job(job..., detail::pause_edit{.paused = true}); });
}

NEXTFIRE_DEFINITION result<void> client::resume(const std::string& name) const {
    return change_job(name,
                      [](auto&&... job) { return detail::edit_job(job..., detail::pause_edit{.paused = false}); });
}

NEXTFIRE_DEFINITION result<void> client::remove(const std::string& name) const {
    return change_job(name, detail::remove_job);
}

NEXTFIRE_DEFINITION result<std::optional<run_id>> client::run_now(const std::string& name) const {
    std::optional<run_id> admitted;
    const auto ask = [&admitted](detail::locked_job& job) {
        admitted = job.run_now();
        return true;
    };
    result<void> done = change_job(name, [&](auto&&... job) { return detail::change_job(job..., ask); });
    return done ? result<std::optional<run_id>>{admitted} : std::move(done).error();
}

NEXTFIRE_DEFINITION result<void> client::cancel(const std::string& name) const {
    return change_job(name, detail::cancel_job);
}

NEXTFIRE_DEFINITION result<std::size_t> client::backfill(const std::string& name, any_instant from,
                                                         any_instant to) const {
    std::optional<std::size_t> count;
    result<void> done = detail::check_backfill(from, to);
    if (done) {
        done = change_job(name, [&](auto&&... job) { return count = detail::backfill_job(job..., from, to); });
    }
    return done ? result<std::size_t>{*count} : std::move(done).error();
}

NEXTFIRE_DEFINITION result<run_info> client::run(run_id id) const {
    return read([id](detail::transaction& store, instant) {
        return detail::locate_run(store, id).has_ended ? detail::info_of(detail::read_located_record(store, id))
                                                       : detail::info_of(detail::read_located_run(store, id));
    });
}

NEXTFIRE_DEFINITION result<std::vector<run_info>> client::runs(const run_query& query) const {
    if (result<void> checked = detail::check_page(query.limit); !checked) {
        return std::move(checked).error();
    }
    if (query.from && query.to && *query.from > *query.to) {
        return detail::make_error("the range is from {} to {}, which is backwards; write the earlier time first",
                                  {to_iso(instant{*query.from}), to_iso(instant{*query.to})});
    }
    return read([&](detail::transaction& store, instant) { return detail::list_runs(store, query); });
}

NEXTFIRE_DEFINITION result<run_state> client::cancel(run_id id) const {
    return write([id](detail::transaction& store, instant now) {
        return detail::cancel_run(store, detail::client_time(store, now), id);
    });
}

NEXTFIRE_DEFINITION result<void> client::retry(run_id id) const {
    return write([id](detail::transaction& store, instant now) {
        detail::retry_run(store, detail::client_time(store, now), id);
    });
}

NEXTFIRE_DEFINITION result<void> client::set_limit(const std::string& group, int limit) const {
    const result<void> checked = detail::check_group_limit(group, limit);
    return !checked
               ? checked
               : write([&](detail::transaction& store, instant) { detail::store_group_limit(store, group, limit); });
}

NEXTFIRE_DEFINITION result<store_health> client::health() const {
    return read([this](detail::transaction& store, instant now) {
        return detail::health_reader{store, now}.read(is_deserted());
    });
}

}  // namespace nextfire
