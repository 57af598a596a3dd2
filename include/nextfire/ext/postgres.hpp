#pragma once

#include <nextfire/core/require_cpp20.hpp>

#include <chrono>
#include <string_view>
#include <utility>

#include <libpq-fe.h>

#include <nextfire/nextfire.hpp>
#include <nextfire/store/client.hpp>
#include <nextfire/store/make_store.hpp>

namespace nextfire {

/// How a member takes part in its fleet.
struct postgres_options {
    /// How long the others wait before they take over the runs of a member that has gone silent: 100 ms to a day.
    /// It is renewed every third of that, so it does not limit how long a run may last.
    timespan lease = default_lease;
};

/// Shares named jobs and one-offs among any number of schedulers, with no leader, through PostgreSQL. Link with
/// libpq 12+.
///
///     nextfire::scheduler<> jobs{{.store = nextfire::postgres_store::open("postgresql://db/app").value()}};
class postgres_store : public store {
public:
    /// Opens the store at `url`, which is a URL or "keyword=value" text as libpq takes it, for one scheduler. It
    /// creates the tables if there are none, and migrates those of an earlier release.
    ///
    /// It fails if the server cannot be reached. It also fails, and changes nothing, if tables of the same names were
    /// not written by nextfire or were by a newer release. No error shows the password.
    static result<postgres_store> open(std::string_view url, const postgres_options& options = {});

    /// The same, for a `client`. It migrates nothing.
    static result<postgres_store> connect(std::string_view url);

    /// Opens an existing store only to read it. It creates nothing, and needs only SELECT rights.
    static result<postgres_store> inspect(std::string_view url);

    /// As `client::enqueue`, in the transaction that `connection` is in: the one-off is there if and when that commits.
    /// Bad input, and a store that is not on the connection's `search_path`, leave the transaction usable.
    static result<run_id> enqueue(PGconn* connection, handler_call call, enqueue_options options = {});

private:
    explicit postgres_store(store opened) : store{std::move(opened)} {}

    static result<postgres_store> open_for(store_access access, std::string_view url, timespan lease);
};

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/ext/postgres/store_impl.hpp>
#endif
