#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include <nextfire/core/result.hpp>
#include <nextfire/runtime/store.hpp>
#include <nextfire/runtime/timespan.hpp>

namespace nextfire {

class store_backend;

/// How long a scheduler's lease on its store lasts, unless it is given another.
inline constexpr std::chrono::seconds default_lease{30};

/// What a store is opened for.
enum class store_access : std::uint8_t {
    schedule,  ///< For a scheduler. Tables that are missing are created, and older ones migrated.
    connect,   ///< For clients. Tables that are missing are created.
    inspect,   ///< Only for reading. Nothing is created.
};

/// A store on any database, given its `store_backend`, which <nextfire/store/backend.hpp> declares. A scheduler holds
/// a `lease` on it. It fails, and changes nothing, if the tables are of a version that it cannot use.
result<store> make_store(std::unique_ptr<store_backend> backend, store_access access = store_access::schedule,
                         timespan lease = default_lease);

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/store/make_store_impl.hpp>
#endif
