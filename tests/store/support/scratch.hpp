#pragma once

#include <libpq-fe.h>
#include <sqlite3.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "process.hpp"

// Real databases that last as long as a test does.
namespace store_support {

inline std::string read_file(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream{path, std::ios::binary}.rdbuf();
    return bytes.str();
}

/// A temporary folder.
class scratch_folder {
public:
    scratch_folder() : path_{std::filesystem::temp_directory_path() / "nextfire-XXXXXX"} {
        if (!mkdtemp(path_.data())) {
            throw std::runtime_error{"cannot make " + path_};
        }
    }

    scratch_folder(const scratch_folder&) = delete;
    scratch_folder& operator=(const scratch_folder&) = delete;
    ~scratch_folder() { std::filesystem::remove_all(path_); }

    std::string operator/(const std::string& name) const { return path_ + "/" + name; }

private:
    std::string path_;
};

/// A connection of the test's own to a SQLite file.
class sqlite_client {
public:
    explicit sqlite_client(const std::string& path) {
        sqlite3* opened = nullptr;
        sqlite3_open(path.c_str(), &opened);
        handle_.reset(opened);
        sqlite3_busy_timeout(opened, 30'000);
    }

    /// Runs `script`, and returns the first value of its last row.
    std::string operator()(const std::string& script) const {
        std::string last;
        const auto keep = [](void* out, int /*columns*/, char** values, char** /*names*/) {
            *static_cast<std::string*>(out) = values[0] ? values[0] : "";
            return 0;
        };
        if (sqlite3_exec(handle_.get(), script.c_str(), keep, &last, nullptr) != SQLITE_OK) {
            throw std::runtime_error{sqlite3_errmsg(handle_.get())};
        }
        return last;
    }

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

/// A connection of the test's own to a PostgreSQL database.
class postgres_client {
public:
    explicit postgres_client(const std::string& url) : handle_{PQconnectdb(url.c_str()), PQfinish} {
        (*this)("SET client_min_messages = error");
    }

    /// Runs `script`, and returns the first value of its last row.
    std::string operator()(const std::string& script) const {
        const std::unique_ptr<PGresult, void (*)(PGresult*)> rows{PQexec(handle_.get(), script.c_str()), PQclear};
        if (PQresultStatus(rows.get()) != PGRES_TUPLES_OK && PQresultStatus(rows.get()) != PGRES_COMMAND_OK) {
            throw std::runtime_error{PQerrorMessage(handle_.get())};
        }
        const char* last = PQntuples(rows.get()) > 0 ? PQgetvalue(rows.get(), PQntuples(rows.get()) - 1, 0) : "";
        return last ? last : "";
    }

    [[nodiscard]] PGconn* handle() const { return handle_.get(); }

private:
    std::unique_ptr<PGconn, void (*)(PGconn*)> handle_;
};

/// A server of this program's own, from scripts/lib/postgres.sh.
class scratch_postgres {
public:
    /// A server for one test, which may do to it what the others could not bear.
    scratch_postgres() : keeper_{shell({"postgres_serve", NEXTFIRE_POSTGRES_SETTING})}, folder_{keeper_.read_line()} {
        if (folder_.empty()) {
            throw std::runtime_error{"cannot start a scratch PostgreSQL server"};
        }
        url_ = call({"postgres_url", folder_});
    }

    /// The server that tests share, started when it is first wanted.
    static scratch_postgres& instance() {
        static scratch_postgres server;
        return server;
    }

    [[nodiscard]] const std::string& folder() const { return folder_; }

    /// The URL of its default database.
    [[nodiscard]] const std::string& url() const { return url_; }

    /// The URL of a new, empty store. It is a schema, since a database takes far longer to make.
    std::string fresh_url() {
        const std::string schema = "store_" + std::to_string(++schemas_);
        postgres_client{url_}("CREATE SCHEMA " + schema);
        return url_ + "&options=-csearch_path%3D" + schema;
    }

    void start() const { call({"postgres_start", folder_}); }

    /// `mode` is "fast" for a clean shutdown, or "immediate" for a crash.
    void stop(const std::string& mode) const { call({"postgres_stop", folder_, mode}); }

    /// The command that calls a function of the script.
    static std::vector<std::string> shell(std::vector<std::string> words) {
        words.insert(words.begin(), {"bash", "-c", R"(source "$0" && "$@")", NEXTFIRE_POSTGRES_SCRIPT});
        return words;
    }

private:
    static std::string call(const std::vector<std::string>& words) {
        process function{shell(words)};
        std::string line = function.read_line();
        if (!function.finish()) {
            throw std::runtime_error{words[0] + " failed"};
        }
        return line;
    }

    process keeper_;
    std::string folder_;
    std::string url_;
    int schemas_ = 0;
};

enum class engine { sqlite, postgres };

/// A place for a new store of either kind.
class scratch_database {
public:
    explicit scratch_database(store_support::engine kind)
        : kind_{kind},
          address_{kind == engine::sqlite ? folder_ / "jobs.db" : scratch_postgres::instance().fresh_url()} {}

    [[nodiscard]] bool is_sqlite() const { return kind_ == engine::sqlite; }
    [[nodiscard]] std::string name() const { return is_sqlite() ? "SQLite" : "PostgreSQL"; }

    /// A path or a URL.
    [[nodiscard]] const std::string& address() const { return address_; }

    /// For the test's other files.
    [[nodiscard]] const scratch_folder& folder() const { return folder_; }

    /// Runs `script` behind the store's back, and returns the first value of its last row.
    std::string sql(const std::string& script) const {
        return is_sqlite() ? sqlite_client{address_}(script) : postgres_client{address_}(script);
    }

private:
    store_support::engine kind_;
    scratch_folder folder_;
    std::string address_;
};

}  // namespace store_support
