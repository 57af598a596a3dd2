#pragma once

#include <sqlite3.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <nextfire/store/backend.hpp>
#include <nextfire/store/sql_dialect.hpp>

// SQLite's C interface, with owners for its handles. Every failure is thrown as `store_error`.
namespace nextfire::detail::sqlite {

/// One writer at a time has the whole file, so nothing needs locking; and a call costs so little that a statement for
/// many rows is just run for each.
inline constexpr sql_dialect dialect{
    .key = "INTEGER PRIMARY KEY",
    .bytes = "TEXT",
    .timestamp = "INTEGER",
    .unique = "UNIQUE (%)",
    .setup = "PRAGMA user_version = 2;",
    .before_move = "",
    .after_move = "",
    .clock = "NULL",
    .now = "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
    .after_ms = "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER) + %",
    .as_time = "datetime(% / 1000, 'unixepoch')",
    .as_text = "%",
    .for_update = "",
    .skip_locked = "",
    .share_or_skip = "",
    .rows = "rowid IN (SELECT rowid %)",
    .index = "INDEXED BY %",
    .from_given = "",
    .using_given = "",
};

/// An open database, and the statements that have been prepared on it.
class connection {
public:
    /// `label` starts every error message.
    connection(const std::string& path, int flags, std::string label) : label_{std::move(label)} {
        sqlite3* opened = nullptr;
        const int status = sqlite3_open_v2(path.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
        handle_.reset(opened);
        if (status != SQLITE_OK) {
            throw store_error{
                compose("{} cannot be opened: {}; check the path, and that its folder exists and may be used",
                        {label_, sqlite3_errstr(status)})};
        }
    }

    [[nodiscard]] sqlite3* get() const { return handle_.get(); }
    [[nodiscard]] const std::string& label() const { return label_; }

    /// Runs statements that take no parameter, and returns SQLite's status.
    int try_execute(const char* script) const noexcept {
        return sqlite3_exec(get(), script, nullptr, nullptr, nullptr);
    }

    void execute(const char* script) const { check(try_execute(script)); }

    void check(int status) const {
        if (status != SQLITE_OK) {
            throw store_error{compose("{}: {}", {label_, sqlite3_errmsg(get())})};
        }
    }

    /// The statement, in the shared SQL, ready to `run`. It stays the connection's.
    sqlite3_stmt* prepare(std::string_view text) {
        auto found = statements_.find(text);
        if (found == statements_.end()) {
            const std::string own = sql_dialect::rename_parameters(dialect.expand(text), "?");
            sqlite3_stmt* prepared = nullptr;
            check(sqlite3_prepare_v3(get(), own.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr));
            found = statements_.emplace(text, prepared).first;
        }
        return found->second.get();
    }

    /// Runs `statement` with `value_at(0)`, `value_at(1)` and so on, and appends its rows to `rows`.
    template <class Values>
    void run(sqlite3_stmt* statement, const Values& value_at, sql_table& rows) const {
        // A statement that is not reset keeps its transaction open.
        const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> running{statement, sqlite3_reset};
        for (int index = 0, count = sqlite3_bind_parameter_count(statement); index < count; ++index) {
            check(bind(statement, index + 1, value_at(static_cast<std::size_t>(index))));
        }
        int status = sqlite3_step(statement);
        for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
            const int columns = sqlite3_column_count(statement);
            for (int column = 0; column < columns; ++column) {
                rows.add_value(read(sqlite3_column_value(statement, column)), static_cast<std::size_t>(columns));
            }
        }
        check(status == SQLITE_DONE ? SQLITE_OK : status);
    }

    sql_table query(std::string_view text, sql_values values = {}) {
        sql_table rows;
        run(prepare(text), [&](std::size_t index) { return values.begin()[index]; }, rows);
        return rows;
    }

private:
    struct closer {
        void operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }
        void operator()(sqlite3_stmt* handle) const { sqlite3_finalize(handle); }
    };

    static int bind(sqlite3_stmt* statement, int index, const sql_value& value) {
        if (value.type == sql_type::null) {
            return sqlite3_bind_null(statement, index);
        }
        if (value.type == sql_type::integer) {
            return sqlite3_bind_int64(statement, index, value.integer);
        }
        // A null pointer would bind NULL.
        const char* text = value.text.empty() ? "" : value.text.data();
        return sqlite3_bind_text64(statement, index, text, value.text.size(), SQLITE_STATIC, SQLITE_UTF8);
    }

    static sql_value read(sqlite3_value* value) {
        const int kind = sqlite3_value_type(value);
        if (kind == SQLITE_NULL || kind == SQLITE_INTEGER) {
            return kind == SQLITE_NULL ? sql_value{} : sql_value{sqlite3_value_int64(value)};
        }
        const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
        return std::string_view{bytes, bytes ? static_cast<std::size_t>(sqlite3_value_bytes(value)) : 0};
    }

    std::unique_ptr<sqlite3, closer> handle_;
    std::string label_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, closer>, std::less<>> statements_;
};

}  // namespace nextfire::detail::sqlite
