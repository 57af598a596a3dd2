#pragma once

// The definitions of `sqlite_store`'s calls.

#include <filesystem>
#include <memory>

#include <nextfire/core/compilation.hpp>
#include <nextfire/ext/sqlite.hpp>
#include <nextfire/ext/sqlite/backend.hpp>
#include <nextfire/runtime/detail/capture.hpp>

namespace nextfire {

NEXTFIRE_DEFINITION result<sqlite_store> sqlite_store::open_for(store_access access,
                                                                const std::filesystem::path& path) {
    return detail::capture([&] {
        // It is not quoted, since it may hold a password.
        if (path.u8string().starts_with(u8"postgresql://") || path.u8string().starts_with(u8"postgres://")) {
            detail::raise("sqlite_store takes the path of a file; open a PostgreSQL URL with postgres_store");
        }
        return sqlite_store{make_store(std::make_unique<detail::sqlite::backend>(path, access), access).value()};
    });
}

NEXTFIRE_DEFINITION result<sqlite_store> sqlite_store::open(const std::filesystem::path& path) {
    return open_for(store_access::schedule, path);
}

NEXTFIRE_DEFINITION result<sqlite_store> sqlite_store::connect(const std::filesystem::path& path) {
    return open_for(store_access::connect, path);
}

NEXTFIRE_DEFINITION result<sqlite_store> sqlite_store::inspect(const std::filesystem::path& path) {
    return open_for(store_access::inspect, path);
}

}  // namespace nextfire
