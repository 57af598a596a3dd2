#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nextfire/ext/sqlite/file.hpp>
#include <nextfire/store/turnstile.hpp>

namespace nextfire::detail::sqlite {

class transaction : public sql_transaction {
public:
    transaction(connection& database, transaction_kind kind, turnstile::turn turn)
        : database_{&database}, turn_{std::move(turn)} {
        database.query(kind == transaction_kind::read ? "BEGIN" : "BEGIN IMMEDIATE");
    }

    transaction(const transaction&) = delete;
    transaction& operator=(const transaction&) = delete;

    ~transaction() override {
        if (sqlite3_get_autocommit(database_->get()) == 0) {
            database_->try_execute("ROLLBACK");
        }
    }

    sql_table query(std::string_view statement, sql_values values) override {
        return database_->query(statement, values);
    }

    sql_table query_each(std::string_view select, const sql_table& given) override {
        sql_table rows;
        sqlite3_stmt* statement = database_->prepare(select);
        for (const sql_table::row& values : given) {
            database_->run(statement, [&](std::size_t column) { return values[column]; }, rows);
        }
        return rows;
    }

    void change_each(std::string_view statement, const sql_table& given) override { query_each(statement, given); }

    std::vector<bool> try_each(std::string_view text, const sql_table& given) override {
        std::vector<bool> has_changed;
        sql_table none;
        sqlite3_stmt* statement = database_->prepare(text);
        for (const sql_table::row& values : given) {
            database_->run(statement, [&](std::size_t column) { return values[column]; }, none);
            has_changed.push_back(sqlite3_changes(database_->get()) > 0);
        }
        return has_changed;
    }

    void insert(std::string_view target, const sql_table& rows) override {
        std::string statement = compose("INSERT INTO {} VALUES (?", {target});
        for (std::size_t column = 1; column < rows.columns(); ++column) {
            statement += ", ?";
        }
        change_each(statement + ")", rows);
    }

    void execute(std::string_view script) override { database_->execute(dialect.expand(script).c_str()); }

    std::vector<std::int64_t> new_ids(std::size_t count) override {
        const sql_table first =
            query("UPDATE nextfire_store SET last_id = last_id + $1 RETURNING last_id - $1 + 1", {count});
        std::vector<std::int64_t> ids(count);
        std::iota(ids.begin(), ids.end(), first[0][0].integer);
        return ids;
    }

    std::int64_t schema_version() override {
        const bool has_tables = !query("SELECT 1 FROM sqlite_master WHERE name = 'nextfire_store'", {}).empty();
        return has_tables ? query("PRAGMA user_version", {})[0][0].integer : 0;
    }

    /// Other processes notice any commit, by `data_version`, so the news needs no sending.
    void commit(unsigned /*news*/) override { database_->query("COMMIT"); }

private:
    connection* database_;
    turnstile::turn turn_;
};

/// Reads a file that nobody has open. An ordinary reader would leave a log beside it, and fail if it may not write
/// there. This one takes no lock at all, so it checks afterwards that the file has not changed under it.
class reading_at_rest final : private connection, public transaction {
public:
    explicit reading_at_rest(file& source)
        : connection{uri_of(source.real_path()), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, source.database().label()},
          transaction{*this, transaction_kind::read, nullptr},
          source_{&source},
          written_at_{written_at()} {}

    void commit(unsigned /*news*/) override {
        if (source_->has_log() || written_at() != written_at_) {
            throw store_error{"the store was opened while it was being read", true};
        }
    }

private:
    static std::string uri_of(const std::filesystem::path& path) {
        std::string uri = "file:";
        for (const char c : utf8(path)) {
            constexpr std::array<std::string_view, 3> escapes{"%25", "%3F", "%23"};
            const std::size_t special = std::string_view{"%?#"}.find(c);
            uri += special == std::string_view::npos ? std::string_view{&c, 1} : escapes.at(special);
        }
        return uri + "?immutable=1";
    }

    [[nodiscard]] std::filesystem::file_time_type written_at() const {
        std::error_code is_gone;
        return std::filesystem::last_write_time(source_->real_path(), is_gone);
    }

    file* source_;
    std::filesystem::file_time_type written_at_;
};

/// One SQLite file, on one connection that its transactions take turns on.
class backend final : public store_backend {
public:
    backend(const std::filesystem::path& path, store_access access) : file_{path, access}, access_{access} {}

    [[nodiscard]] bool is_shared() const override { return false; }

    [[nodiscard]] bool is_deserted() const override { return file_.is_unlocked(); }

    std::unique_ptr<sql_transaction> begin(const transaction_options& options) override {
        turnstile::turn turn = turns_.enter(longest_wait, options.give_up);
        file_.require_in_place();
        if (access_ == store_access::inspect && options.kind != transaction_kind::read) {
            throw store_error{
                compose("{} was opened only to be read; use connect() to change it", {file_.database().label()})};
        }
        if (access_ == store_access::inspect && file_.is_at_rest()) {
            return std::make_unique<reading_at_rest>(file_);
        }
        return std::make_unique<transaction>(file_.database(), options.kind, std::move(turn));
    }

    unsigned await_news(const stop_flag& give_up) override {
        constexpr std::chrono::milliseconds poll_period{20};
        try {
            while (give_up.sleep_for(poll_period)) {
                const turnstile::turn turn = turns_.enter(longest_wait, &give_up);
                const std::int64_t version = file_.database().query("PRAGMA data_version")[0][0].integer;
                if (version != std::exchange(data_version_, version)) {
                    return ~0U;
                }
            }
        } catch (const store_error&) {  // NOLINT(bugprone-empty-catch): the member's own transactions report it.
        }
        return 0;
    }

    /// A transaction ends with its process.
    void end_transactions_of(std::int64_t /*member*/, const stop_flag& /*give_up*/) override {}

private:
    /// For this process's other transactions, such as one that adds a million jobs.
    static constexpr std::chrono::seconds longest_wait{60};

    file file_;
    store_access access_;
    turnstile turns_{1};
    std::optional<std::int64_t> data_version_;
};

}  // namespace nextfire::detail::sqlite
