#pragma once

#include <string>

#include <nextfire/runtime/store.hpp>
#include <nextfire/store/client.hpp>

namespace cli {

/// What a store is opened for. Only `schedule` creates one.
enum class store_use { schedule, control, inspect };

/// The store at `place`, a SQLite file or a postgresql:// URL. Throws an error that shows no password.
nextfire::store open_store(const std::string& place, store_use use);

/// The job of the workflow `name`. If the store has none, throws an error that offers the near names.
nextfire::job_info stored_workflow(const nextfire::store& store, const std::string& name);

}  // namespace cli
