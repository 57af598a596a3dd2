#pragma once

// The definitions of `postgres_store`'s calls.

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <nextfire/core/compilation.hpp>
#include <nextfire/ext/postgres.hpp>
#include <nextfire/ext/postgres/backend.hpp>
#include <nextfire/store/one_offs.hpp>

namespace nextfire {
namespace detail::postgres {

inline result<void> check_callers_connection(const PGconn* handle) {
    if (PQstatus(handle) != CONNECTION_OK) {
        return make_error("the PostgreSQL connection is not open; pass one that is");
    }
    if (PQtransactionStatus(handle) == PQTRANS_INERROR) {
        return make_error("the connection's transaction has failed; roll it back, and enqueue in a new one");
    }
    if (PQtransactionStatus(handle) == PQTRANS_ACTIVE) {
        return make_error("the connection is busy with a statement; read all its results first");
    }
#if defined(LIBPQ_HAS_PIPELINING)
    if (PQpipelineStatus(handle) != PQ_PIPELINE_OFF) {
        return make_error("the connection is in pipeline mode; leave that with PQexitPipelineMode first");
    }
#endif
    return {};
}

/// The connection is the caller's, so it gets no deadline and no setting of ours.
inline run_id enqueue_on(PGconn* handle, const one_off& given) {
    auto borrowed = std::make_unique<statements>(connection{handle, std::nullopt, nullptr}, 0);
    require_current_schema(borrowed->schema_version());
    transaction store{std::move(borrowed), 0};
    const run_id id = one_off_writer{store, store.agreed_time(now())}.write({&given, 1}).front();
    store.commit();
    return id;
}

}  // namespace detail::postgres

NEXTFIRE_DEFINITION result<postgres_store> postgres_store::open_for(store_access access, std::string_view url,
                                                                    timespan lease) {
    return detail::capture([&] {
        auto backend = std::make_unique<detail::postgres::backend>(url, access == store_access::inspect, lease);
        return postgres_store{make_store(std::move(backend), access, lease).value()};
    });
}

NEXTFIRE_DEFINITION result<postgres_store> postgres_store::open(std::string_view url, const postgres_options& options) {
    return open_for(store_access::schedule, url, options.lease);
}

NEXTFIRE_DEFINITION result<postgres_store> postgres_store::connect(std::string_view url) {
    return open_for(store_access::connect, url, postgres_options{}.lease);
}

NEXTFIRE_DEFINITION result<postgres_store> postgres_store::inspect(std::string_view url) {
    return open_for(store_access::inspect, url, postgres_options{}.lease);
}

NEXTFIRE_DEFINITION result<run_id> postgres_store::enqueue(PGconn* connection, handler_call call,
                                                           enqueue_options options) {
    const one_off given{std::move(call), std::move(options)};
    for (const result<void>& checked :
         {detail::check_one_off(given), detail::postgres::check_callers_connection(connection)}) {
        if (!checked) {
            return checked.error();
        }
    }
    if (PQtransactionStatus(connection) != PQTRANS_IDLE) {
        return detail::capture([&] { return detail::postgres::enqueue_on(connection, given); });
    }
    // With no transaction of the caller's, it makes one, so that a failure leaves nothing half done.
    detail::postgres::connection line{connection, std::nullopt, nullptr};
    result<run_id> id = detail::capture([&] {
        line.execute("BEGIN");
        const run_id made = detail::postgres::enqueue_on(connection, given);
        line.execute("COMMIT");
        return made;
    });
    if (PQtransactionStatus(connection) != PQTRANS_IDLE) {
        static_cast<void>(detail::capture([&] { line.execute("ROLLBACK"); }));
    }
    return id;
}

}  // namespace nextfire
