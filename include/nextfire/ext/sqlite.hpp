#pragma once

#include <nextfire/core/require_cpp20.hpp>

#include <filesystem>
#include <utility>

#include <nextfire/nextfire.hpp>
#include <nextfire/store/client.hpp>
#include <nextfire/store/make_store.hpp>

namespace nextfire {

/// Keeps one scheduler's named jobs and one-offs in a SQLite file, so that they outlive the process. Link with
/// SQLite 3.35+.
///
///     nextfire::scheduler<> jobs{{.store = nextfire::sqlite_store::open("jobs.db").value()}};
class sqlite_store : public store {
public:
    /// Opens the file at `path` for a scheduler. It creates one that only its owner can read if there is none, and
    /// migrates that of an earlier release. Every commit reaches the disk before a run starts.
    ///
    /// It fails if another scheduler has the file open, in this process or any other; that lock is on an empty file
    /// beside it, "jobs.db-lock", and ends with its process. It also fails, and leaves the file as it is, if nextfire
    /// did not write it or a newer release did.
    static result<sqlite_store> open(const std::filesystem::path& path);

    /// The same, for a `client`, in any process and beside a scheduler. It takes no lock, and migrates nothing.
    static result<sqlite_store> connect(const std::filesystem::path& path);

    /// Opens an existing file only to read it, even while a scheduler is using it. It creates nothing.
    static result<sqlite_store> inspect(const std::filesystem::path& path);

private:
    explicit sqlite_store(store opened) : store{std::move(opened)} {}

    static result<sqlite_store> open_for(store_access access, const std::filesystem::path& path);
};

}  // namespace nextfire

#if !defined(NEXTFIRE_SEPARATE_COMPILATION)
#include <nextfire/ext/sqlite/store_impl.hpp>
#endif
