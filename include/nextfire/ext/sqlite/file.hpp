#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <nextfire/ext/sqlite/connection.hpp>
#include <nextfire/store/make_store.hpp>
#include <nextfire/store/schema.hpp>

namespace nextfire::detail::sqlite {

/// Marks a database file as ours: "nxfr".
inline constexpr std::int64_t application_id = 0x6e786672;

inline std::string utf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

/// A store's file: known to be ours and, if it is for a scheduler, locked against other schedulers. A file that is
/// refused has not been written to.
///
/// It stays in WAL mode for good, since going back into that would have to wait for every reader.
class file {
public:
    file(const std::filesystem::path& path, store_access access)
        : is_new_{!exists(path)},
          database_{name_for_sqlite(path), access == store_access::inspect ? SQLITE_OPEN_READONLY : read_write_create,
                    "the SQLite store '" + printable(utf8(path)) + "'"},
          real_name_{sqlite3_db_filename(database_.get(), "main")},
          access_{access} {
        sqlite3_busy_handler(database_.get(), wait_for_writer, nullptr);
        checkpoint_on_close(false);
        const bool is_empty = check_header();
        if (access == store_access::inspect && is_empty) {
            raise("{} is empty; no scheduler has used it yet", {database_.label()});
        }
        if (access != store_access::inspect) {
            prepare_for_writing();
        }
    }

    [[nodiscard]] connection& database() { return database_; }

    /// With links followed. Empty for ":memory:".
    [[nodiscard]] std::filesystem::path real_path() const {
        return std::u8string{real_name_.begin(), real_name_.end()};
    }

    /// Whether the write-ahead log is there, as it is while the file is in use and after a crash.
    [[nodiscard]] bool has_log() const { return exists(real_path() += "-wal"); }

    /// Whether it is in WAL mode, and nobody has it open.
    [[nodiscard]] bool is_at_rest() const { return is_in_wal_mode_ && !has_log(); }

    /// Whether the schedulers' lock is known to be free. It asks without taking the lock, since a scheduler that
    /// started just then would be refused.
    [[nodiscard]] bool is_unlocked() const {
        if (lock_ || real_name_.empty()) {
            return false;
        }
        try {
            const connection lock_file = open_lock_file(SQLITE_OPEN_READONLY);
            sqlite3_file* raw = raw_file_of(lock_file);
            int is_held = 0;
            return raw->pMethods != nullptr && raw->pMethods->xCheckReservedLock(raw, &is_held) == SQLITE_OK &&
                   is_held == 0;
        } catch (const store_error&) {
            return false;  // The lock file is gone, or is not for this user to read.
        }
    }

    /// Throws if the file has been deleted or replaced. SQLite would go on writing to it, and all would be lost.
    void require_in_place() const {
        int has_moved = 0;
        sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
        if (has_moved != 0 || (has_own_log_ && !has_log())) {
            throw store_error{compose("{} has been deleted or replaced while it was open; put it back, or restart",
                                      {database_.label()})};
        }
    }

private:
    static constexpr int read_write_create = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;

    static bool exists(const std::filesystem::path& path) {
        std::error_code unreadable;
        return std::filesystem::exists(path, unreadable);
    }

    static std::string name_for_sqlite(const std::filesystem::path& path) {
        const std::string name = utf8(path);
        if (name.empty() || name.find('\0') != std::string::npos) {
            raise("{} is no path for a SQLite store; write one such as \"jobs.db\"", {quote{name}});
        }
        // Some builds of SQLite would take this for a URI, and others for a file's name.
        return name.starts_with("file:") ? "./" + name : name;
    }

    /// Tries every millisecond, for about two seconds. SQLite's own pauses grow, and so miss a busy scheduler's gaps.
    static int wait_for_writer(void* /*unused*/, int tries) {
        sqlite3_sleep(1);
        return tries < 2000 ? 1 : 0;
    }

    static sqlite3_file* raw_file_of(const connection& opened) {
        sqlite3_file* raw = nullptr;
        opened.check(sqlite3_file_control(opened.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&raw)));
        return raw;
    }

    [[nodiscard]] connection open_lock_file(int flags) const {
        return {real_name_ + "-lock", flags, "the lock file of " + database_.label()};
    }

    void checkpoint_on_close(bool wanted) {
        database_.check(sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1, nullptr));
    }

    /// Refuses a file by its first bytes, since even a query may write to a database: it recovers from a crash.
    /// They are read through SQLite's own descriptor, as closing another would drop this process's locks on the file.
    /// Returns whether the file is empty.
    bool check_header() {
        sqlite3_file* raw = raw_file_of(database_);
        std::array<unsigned char, 100> header{};
        // By reading, since SQLite gives the size of a file of one byte as 0.
        if (!raw->pMethods || raw->pMethods->xRead(raw, header.data(), 1, 0) == SQLITE_IOERR_SHORT_READ) {
            return true;
        }
        const auto number_at = [&](std::size_t at) {
            return std::int64_t{header[at]} << 24U | header[at + 1] << 16U | header[at + 2] << 8U | header[at + 3];
        };
        if (raw->pMethods->xRead(raw, header.data(), header.size(), 0) != SQLITE_OK ||
            number_at(68) != application_id) {
            raise("{} was not written by nextfire, and is left as it is; name a file that does not exist yet",
                  {database_.label()});
        }
        require_known_schema(number_at(60), database_.label());
        is_in_wal_mode_ = header[18] == 2;
        return false;
    }

    void prepare_for_writing() {
        if (!real_name_.empty() && sqlite3_db_readonly(database_.get(), "main") == 1) {
            raise("{} is read-only; make it writable for this user", {database_.label()});
        }
        if (is_new_ && !real_name_.empty()) {
            // Payloads may be private. The files that SQLite keeps beside it take their mode from this one.
            using std::filesystem::perms;
            std::error_code has_no_modes;
            std::filesystem::permissions(real_path(), perms::owner_read | perms::owner_write, has_no_modes);
        }
        if (access_ == store_access::schedule && !real_name_.empty()) {
            lock();
        }
        database_.execute("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -32768");
        // Before the switch to WAL, so that the header names the file as ours from its first write on.
        if (database_.query("PRAGMA page_count")[0][0].integer == 0) {
            database_.execute(compose("BEGIN IMMEDIATE; PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                      {application_id, schema_version})
                                  .c_str());
        }
        // Again, since after a crash the header may be older than the write-ahead log.
        const std::int64_t version = database_.query("PRAGMA user_version")[0][0].integer;
        require_known_schema(version, database_.label());
        if (access_ == store_access::schedule || version == schema_version) {
            start_log();
        }
    }

    void start_log() {
        for (int tries = 0; database_.try_execute("PRAGMA journal_mode = WAL") == SQLITE_BUSY && tries < 2; ++tries) {
            sqlite3_sleep(50);  // Two that switch at once make one give way, without waiting.
        }
        database_.execute(
            "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864; SELECT count(*) FROM sqlite_master");
        has_own_log_ = has_log();
        // Not for a client: if the scheduler has lost its locks, it would take itself for the last user, and delete the
        // log.
        checkpoint_on_close(access_ == store_access::schedule);
    }

    /// Holds a transaction on an empty database beside ours, so that readers of ours are not shut out. That lock is
    /// portable, ends with the process and does not pass to its children.
    void lock() {
        lock_.emplace(open_lock_file(read_write_create));
        if (sqlite3_db_readonly(lock_->get(), "main") == 1) {
            raise("{} is read-only; make it writable for this user", {lock_->label()});
        }
        const int status = lock_->try_execute("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
        if (status == SQLITE_BUSY) {
            raise("{} is in use by another scheduler; stop that one, or share the jobs through postgres_store",
                  {database_.label()});
        }
        lock_->check(status);
    }

    bool is_new_;
    std::optional<connection> lock_;  ///< Before the database, so that it is released last.
    connection database_;
    std::string real_name_;
    store_access access_;
    bool is_in_wal_mode_ = false;  // As it was opened.
    bool has_own_log_ = false;
};

}  // namespace nextfire::detail::sqlite
