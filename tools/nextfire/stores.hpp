#pragma once

#include <string>

#include <nextfire/runtime/store.hpp>

namespace cli {

/// What a store is opened for.
enum class store_use { schedule, inspect };

/// The store at `place`, a SQLite file or a postgresql:// URL. Throws an error that shows no password.
nextfire::store open_store(const std::string& place, store_use use);

}  // namespace cli
