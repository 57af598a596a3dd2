#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <utility>

#include <nextfire/core/compilation.hpp>
#include <nextfire/store/make_store.hpp>
#include <nextfire/store/member.hpp>
#include <nextfire/store/migration.hpp>

namespace nextfire {
namespace detail {

/// A `database` that a scheduler can join, if it was opened for one.
class opened_database final : public database, public std::enable_shared_from_this<opened_database> {
public:
    opened_database(std::unique_ptr<store_backend> backend, store_access access, std::chrono::milliseconds lease_length)
        : database{std::move(backend)}, access_{access}, lease_length_{lease_length} {}

    std::unique_ptr<stored_jobs> attach(scheduler_core& core, const zone& fallback) override {
        if (access_ != store_access::schedule) {
            raise("this store was opened with connect() or inspect(), which are for clients; a scheduler needs open()");
        }
        return std::make_unique<store_member>(core, fallback, shared_from_this(), lease_length_);
    }

private:
    store_access access_;
    std::chrono::milliseconds lease_length_;
};

/// Whether the tables have yet to be created or migrated. Throws if that may not be done.
inline bool needs_tables(std::int64_t version, store_access access) {
    if ((version == 0 && access != store_access::inspect) || (version == 1 && access == store_access::schedule)) {
        return true;
    }
    require_current_schema(version);
    return false;
}

inline void require_tables(store_backend& backend, store_access access) {
    if (!needs_tables(backend.begin({.kind = transaction_kind::read})->schema_version(), access)) {
        return;
    }
    transaction store{backend.begin({.kind = transaction_kind::schema})};
    // Another process may have been first.
    if (const std::int64_t version = store.schema_version_found(); needs_tables(version, access)) {
        version == 0 ? store.execute(create_tables) : migration{store, backend.is_shared()}.run();
    }
    store.commit();
}

}  // namespace detail

NEXTFIRE_DEFINITION result<store> make_store(std::unique_ptr<store_backend> backend, store_access access,
                                             timespan lease) {
    if (lease < std::chrono::milliseconds{100} || lease > std::chrono::days{1}) {
        return detail::make_error("the lease is {} ms; write a span from 100 ms to a day, such as 30s",
                                  {lease.count()});
    }
    return detail::capture([&] {
        detail::require_tables(*backend, access);
        return store{std::make_shared<detail::opened_database>(std::move(backend), access, lease)};
    });
}

}  // namespace nextfire
