#pragma once

#include <nextfire/core/require_cpp20.hpp>

#include <filesystem>
#include <memory>
#include <utility>

#include <nextfire/ext/sqlite/backend.hpp>
#include <nextfire/nextfire.hpp>
#include <nextfire/runtime/make_store.hpp>

namespace nextfire {

/// Keeps one scheduler's named jobs in a SQLite file, so that they outlive the process. Link with SQLite 3.
///
///     nextfire::scheduler<> jobs{{.store = nextfire::sqlite_store::open("jobs.db").value()}};
class sqlite_store : public store {
public:
    /// Opens the file at `path`, or creates it. Every commit reaches the disk before a run starts.
    ///
    /// It fails if another scheduler has the file open, in this process or any other; that lock is on an empty file
    /// beside it, "jobs.db-lock", and ends with its process. It also fails, and leaves the file as it is, if nextfire
    /// did not write it or a newer release did.
    static result<sqlite_store> open(const std::filesystem::path& path) {
        return open_for(detail::sql::access::schedule, path);
    }

    /// Opens an existing file for `job_names` and `history` only, even while a scheduler is using it.
    static result<sqlite_store> inspect(const std::filesystem::path& path) {
        return open_for(detail::sql::access::inspect, path);
    }

private:
    explicit sqlite_store(store opened) : store{std::move(opened)} {}

    static result<sqlite_store> open_for(detail::sql::access access, const std::filesystem::path& path) {
        return detail::capture(
            [&] { return sqlite_store{make_store(std::make_unique<detail::sqlite::backend>(path, access))}; });
    }
};

}  // namespace nextfire
