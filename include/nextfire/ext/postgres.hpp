#pragma once

#include <nextfire/core/require_cpp20.hpp>

#include <chrono>
#include <memory>
#include <string_view>
#include <utility>

#include <nextfire/ext/postgres/backend.hpp>
#include <nextfire/nextfire.hpp>
#include <nextfire/runtime/make_store.hpp>

namespace nextfire {

/// How a member takes part in its fleet.
struct postgres_options {
    /// How long the others wait before they take over the runs of a member that has gone silent: 100 ms to a day.
    /// It is renewed every third of that, so it does not limit how long a run may last.
    timespan lease = std::chrono::seconds{30};
};

/// Shares named jobs among any number of schedulers, with no leader, through PostgreSQL. Link with libpq 12+.
///
///     nextfire::scheduler<> jobs{{.store = nextfire::postgres_store::open("postgresql://db/app").value()}};
class postgres_store : public store {
public:
    /// Joins the fleet at `url`, which is a URL or "keyword=value" text as libpq takes it, and creates the tables if
    /// there are none. Each call makes one member, with two connections that it reopens when they break.
    ///
    /// It fails if the server cannot be reached. It also fails, and changes nothing, if tables of the same names were
    /// not written by nextfire or were by a newer release. No error shows the password.
    static result<postgres_store> open(std::string_view url, const postgres_options& options = {}) {
        const std::chrono::milliseconds lease = options.lease;
        if (lease < std::chrono::milliseconds{100} || lease > std::chrono::days{1}) {
            return detail::make_error("the lease is {} ms; write a span from 100 ms to a day, such as 30s",
                                      {lease.count()});
        }
        return open_for(detail::sql::access::schedule, url, lease);
    }

    /// Opens an existing store for `job_names` and `history` only. It creates nothing, and needs only SELECT rights.
    static result<postgres_store> inspect(std::string_view url) {
        return open_for(detail::sql::access::inspect, url, {});
    }

private:
    explicit postgres_store(store opened) : store{std::move(opened)} {}

    static result<postgres_store> open_for(detail::sql::access access, std::string_view url,
                                           std::chrono::milliseconds lease) {
        return detail::capture([&] {
            return postgres_store{make_store(std::make_unique<detail::postgres::backend>(url, access, lease))};
        });
    }
};

}  // namespace nextfire
